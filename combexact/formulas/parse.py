"""From text to a tree. Nothing in the text is ever executed."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from combexact import limits
from combexact.errors import InputError, TooLarge
from combexact.exact.rational import exact
from combexact.formulas.syntax import (
    FOLDS,
    FUNCTIONS,
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Logic,
    Mul,
    Name,
    Neg,
    Node,
    Not,
    Number,
    Pow,
    VectorSum,
    children,
    is_condition,
)


class _Misplaced(Exception):
    def __init__(self, message: str, token: Token) -> None:
        self.message, self.position = message, token.start_pos or 0


@dataclass(frozen=True)
class _Span:
    index: Node
    low: Node
    high: Node


@v_args(inline=True)
class _Builder(Transformer[Token, Node]):
    def number(self, token: Token) -> Node:
        value = exact(str(token))
        return Number(int(value) if value.denominator == 1 else value, str(token))

    def name(self, token: Token) -> Node:
        return Name(str(token))

    def span(self, index: Node, low: Node, high: Node) -> _Span:
        return _Span(index, low, high)

    def call(self, token: Token, *arguments: Any) -> Node:
        name = str(token)
        if name in FOLDS:
            return _fold(token, *arguments)
        if any(isinstance(argument, _Span) for argument in arguments):
            raise _Misplaced(f"only {', '.join(FOLDS)} take (index, low, high)", token)
        wanted = FUNCTIONS.get(name, len(arguments))
        if len(arguments) != (wanted or max(2, len(arguments))):
            message = f"{name} takes {wanted or 'at least 2'} arguments, not {len(arguments)}"
            raise _Misplaced(message, token)
        return Call(name, arguments)

    def bracket(self, token: Token, condition: Node) -> Node:
        if not is_condition(condition):
            raise _Misplaced("square brackets hold a condition; group with ( )", token)
        return Bracket(condition)

    def power(self, base: Node, exponent: Node) -> Node:
        return Pow(base, exponent)

    def negative(self, _: Token, operand: Node) -> Node:
        return Neg(operand)

    def positive(self, _: Token, operand: Node) -> Node:
        return operand

    def product(self, first: Node, *rest: Any) -> Node:
        factors = [first]
        for operator, operand in zip(rest[::2], rest[1::2], strict=True):
            factors = [*factors, operand] if operator == "*" else [Div(_product(factors), operand)]
        return _product(factors)

    def addition(self, first: Node, *rest: Any) -> Node:
        signed = zip(rest[::2], rest[1::2], strict=True)
        return Add((first, *(term if sign == "+" else Neg(term) for sign, term in signed)))

    def comparison(self, *parts: Any) -> Node:
        return Compare(parts[::2], tuple("==" if op == "=" else str(op) for op in parts[1::2]))

    def negated(self, operand: Node) -> Node:
        return Not(operand)

    def conjunction(self, *operands: Node) -> Node:
        return Logic("and", operands)

    def disjunction(self, *operands: Node) -> Node:
        return Logic("or", operands)


def _product(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else Mul(tuple(factors))


def _fold(token: Token, term: Any, *spans: Any) -> Node:
    match str(token), spans:
        case _ if isinstance(term, _Span):
            pass
        case kind, [_Span(Name(index), low, high)]:
            return Fold(kind, term, index, low, high)
        case "Sum", [_Span(Call(vector, (Name(entry),)), low, high), _Span(Name(j), first, last)]:
            if entry == j != vector and vector not in FUNCTIONS:
                return VectorSum(term, vector, low, high, j, first, last)
        case _, [inner, *outer] if outer:
            return _fold(token, _fold(token, term, inner), *outer)
    raise _Misplaced(f"write {token}(term, (index, low, high))", token)


@cache
def _parser() -> Lark:
    return Lark.open("plain.lark", rel_to=__file__, parser="lalr", transformer=_Builder())


@lru_cache(maxsize=4096)
def parse(text: str) -> Node:
    """The tree of a formula, or an error that points at its column."""
    if len(text) > limits.FORMULA_CHARACTERS:
        raise TooLarge(f"a formula may have {limits.FORMULA_CHARACTERS:,} characters at most")
    try:
        tree: Any = _parser().parse(text)
    except _Misplaced as error:
        raise _pointing(text, error.position, error.message) from None
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            raise _pointing(text, len(text.rstrip()), "the formula ends too soon") from None
        position = error.pos_in_stream or 0
        found = str(token or text[position])
        raise _pointing(text, position, f"unexpected {found!r}") from None
    _check_shape(tree)
    return tree  # type: ignore[no-any-return]


def _pointing(text: str, position: int, message: str) -> InputError:
    start = max(0, position - 60)
    excerpt = "".join(" " if c.isspace() else c for c in text[start : position + 30])
    caret = " " * (position - start) + "^"
    return InputError(f"{message} at column {position + 1}\n  {excerpt}\n  {caret}")


def _check_shape(tree: Node) -> None:
    pending = [(tree, 1)]
    while pending:
        node, depth = pending.pop()
        if depth > limits.FORMULA_DEPTH:
            raise TooLarge(f"a formula may nest {limits.FORMULA_DEPTH} levels deep at most")
        wants_condition = isinstance(node, Bracket | Logic | Not)
        for child in children(node):
            if is_condition(child) != wants_condition:
                raise InputError(
                    "'and', 'or' and 'not' take conditions, such as x > 0"
                    if wants_condition
                    else "a condition stands where a number should; write [condition] for 0 or 1"
                )
            pending.append((child, depth + 1))
