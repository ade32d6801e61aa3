"""The plain notation, by an LALR(1) parser (Aho et al., Compilers, section 4.7) for `plain.lark`.

It looks like Python. Names are left as they were written.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args
from lark.lark import PostLex

from combexact import limits
from combexact.errors import TooLarge
from combexact.exact.rational import exact
from combexact.plaintext import printable
from combexact.syntax.checks import (
    DECIMAL_COMMA,
    INFINITY,
    Misplaced,
    check_arity,
    check_brackets,
    check_conditions,
    checked_size,
    infinite,
    too_deep,
)
from combexact.syntax.spelling import NAME_OF_LETTER, canonical
from combexact.syntax.tree import (
    FOLDS,
    FUNCTIONS,
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Logic,
    Name,
    Neg,
    Node,
    Not,
    Number,
    Pow,
    VectorSum,
    is_condition,
    product_of,
    spelled_names,
)

_CLOSERS = {"(": ")", "[": "]", "⌊": "⌋", "⌈": "⌉"}
_RELATIONS = {"=": "==", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!="}
_IN_DOLLARS = "put LaTeX between $ signs"
_ADVICE = {
    **dict.fromkeys("\\{}_", _IN_DOLLARS),
    "|": "write abs(x) for |x|, and 'or' between conditions",
    "&": "write 'and' between conditions",
    "√": "write sqrt(x)",
    **dict.fromkeys("∑Σ", "write Sum(term, (index, low, high))"),
}
_OPERANDS = ("NAME", "NUMBER", "LATEX", "LPAR", "OPEN_BRACKET")


@dataclass(frozen=True, slots=True)
class Latex(Name):
    """Holds the place of the LaTeX at this span of the text."""

    span: range


@dataclass(frozen=True)
class _Range:
    """Without `high`, `low` is the set that the index runs over."""

    index: Node
    low: Node
    high: Node | None = None


# A fold over a set or under conditions is a call, until the names have their meanings. Its
# arguments are the term, each range as a call, and the conditions.
RANGE, SET = "#range", "Set"
UNRESOLVED = {f"#{kind}": kind for kind in (*FOLDS, SET)}


@lru_cache(maxsize=4096)
def read_plain(text: str) -> Node:
    """The tree of a formula that has no LaTeX and no abbreviation, as in a certificate."""
    limits.check("the formula", len(text), limits.FORMULA_CHARACTERS, "characters")
    try:
        if "$" in text:
            raise _unexpected("$", "write this formula in the plain notation", text.index("$"))
        tree = parse_plain(text)
        checked_size(tree)
        for name in sorted(spelled_names(tree) & {*INFINITY, RANGE}):
            if name == RANGE:
                raise Misplaced("a sum needs its two limits here, and no condition", 0)
            raise infinite(text.index(name))
    except Misplaced as error:
        raise error.pointing(text) from None
    except RecursionError:
        raise too_deep() from None
    check_conditions(tree)
    return tree


def parse_plain(text: str) -> Node:
    """The tree of a text whose LaTeX is blanked out as in $  $, with a `Latex` for each."""
    try:
        tokens = list(_parser().lex(text))
        check_brackets(((str(token), token.start_pos or 0) for token in tokens), _CLOSERS)
        _check_exponents(tokens)
        _check_factorials(tokens)
        return _parser().parse(text)  # type: ignore[return-value]
    except UnexpectedCharacters as error:
        position = error.pos_in_stream or 0
        if text[position] == "∞" or text.startswith(r"\infty", position):
            raise infinite(position) from None
        advice = _ADVICE.get(text[position])
        raise _unexpected(text[position], advice, position) from None
    except UnexpectedToken as error:
        raise _explained(text, error.token) from None


def _unexpected(found: str, advice: str | None, position: int) -> Misplaced:
    shown = f"'{printable(found[:20])}'"
    return Misplaced(f"unexpected {shown}" + (f"; {advice}" if advice else ""), position)


def _explained(text: str, token: Token) -> Misplaced:
    if token.type == "$END":
        problem = "the formula ends too soon" if text.strip() else "the formula is empty"
        return Misplaced(problem, len(text.rstrip()))
    position, advice = token.start_pos or 0, None
    if token.type in _OPERANDS:
        advice = "write * between factors"
    elif re.fullmatch(r"\d,\d", text[position - 1 : position + 2]):
        advice = DECIMAL_COMMA
    return _unexpected(str(token), advice, position)


def _check_exponents(tokens: list[Token]) -> None:
    """Numbers such as 1e9999999 are short to write, so all of them share one limit."""
    numbers = (token.lower().rstrip("%") for token in tokens if token.type == "NUMBER")
    digits = sum(abs(exact(number.partition("e")[2] or 0)) for number in numbers)
    if digits * 10 > limits.NUMBER_BITS * 3:
        raise TooLarge(f"the numbers exceed the limit of {limits.NUMBER_BITS:,} bits")


def _check_factorials(tokens: list[Token]) -> None:
    if not any(token.type == "FACTORIAL" for token in tokens):
        return
    for before, token in pairwise(tokens):
        if before.type == token.type == "FACTORIAL":
            raise Misplaced("!! is ambiguous; write (n!)! or a product", before.start_pos)
        if token == "!=" and before.end_pos == token.start_pos:
            raise Misplaced("!= is ambiguous; write n! == x, or n != x", token.start_pos)


class _GreekProducts(PostLex):
    """Reads pasted εk and 2ℓ as products, except after / or ^, where they are ambiguous."""

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        last, ambiguous = Token("START", ""), False
        for token in stream:
            if _is_greek_product(last, token) and not ambiguous:
                yield Token.new_borrow_pos("TIMES", "*", token)
            yield token
            if token.type in ("OVER", "_POWER"):
                ambiguous = True
            elif token.type not in ("NAME", "NUMBER", "SUPERSCRIPT"):
                ambiguous &= last.type in ("OVER", "_POWER") and token.type in ("PLUS", "MINUS")
            last = token


def _is_greek_product(left: Token, right: Token) -> bool:
    if right.type != "NAME" or left.type not in ("NAME", "NUMBER", "SUPERSCRIPT"):
        return False
    greek = left.type == "SUPERSCRIPT" or bool({left[0], right[0]} & NAME_OF_LETTER.keys())
    return greek and left.end_pos == right.start_pos


@v_args(inline=True)
class _Builder(Transformer[Token, Node]):
    def number(self, token: Token) -> Node:
        if re.match(r"0\d", token):
            raise Misplaced(f"a number starts with 0; {DECIMAL_COMMA}", token.start_pos)
        value = exact(str(token))
        return Number(int(value) if value.denominator == 1 else value, str(token))

    def name(self, token: Token) -> Node:
        return Name(_name(token))

    def latex(self, token: Token) -> Node:
        span = range(token.start_pos or 0, token.end_pos or 0)
        return Latex(str(span), span)

    def span(self, index: Node, low: Node, high: Node) -> _Range:
        return _Range(index, low, high)

    def among(self, index: Node, whole: Node) -> _Range:
        return _Range(index, whole)

    def call(self, token: Token, *arguments: Any) -> Node:
        name = _name(token)
        if name in FOLDS:
            return _fold(token, *arguments)
        if name == SET and isinstance(arguments[0], _Range):
            return _fold(token, Number(1), *arguments)
        if any(isinstance(argument, _Range) for argument in arguments):
            raise Misplaced(f"only {', '.join(FOLDS)} take (index, low, high)", token.start_pos)
        check_arity(name, len(arguments), token.start_pos)
        return Call(name, arguments)

    def bracket(self, token: Token, condition: Node) -> Node:
        if not (is_condition(condition) or isinstance(condition, Latex)):
            raise Misplaced("square brackets hold a condition; group with ( )", token.start_pos)
        return Bracket(condition)

    def factorial(self, operand: Node, _: Token) -> Node:
        return Call("factorial", (operand,))

    def floor(self, operand: Node) -> Node:
        return Call("floor", (operand,))

    def ceil(self, operand: Node) -> Node:
        return Call("ceil", (operand,))

    def power(self, base: Node, exponent: Node) -> Node:
        return Pow(base, exponent)

    def raised(self, base: Node, token: Token) -> Node:
        return Pow(base, Number(int(exact(unicodedata.normalize("NFKC", token)))))

    def negative(self, _: Token, operand: Node) -> Node:
        return Neg(operand)

    def positive(self, _: Token, operand: Node) -> Node:
        return operand

    def product(self, first: Node, *rest: Any) -> Node:
        factors = [first]
        for operator, operand in zip(rest[::2], rest[1::2], strict=True):
            if operator.type == "TIMES":
                factors.append(operand)
            else:
                factors = [Div(product_of(factors), operand)]
        return product_of(factors)

    def addition(self, first: Node, *rest: Any) -> Node:
        signed = zip(rest[::2], rest[1::2], strict=True)
        return Add((first, *(term if sign == "+" else Neg(term) for sign, term in signed)))

    def comparison(self, *parts: Any) -> Node:
        return Compare(parts[::2], tuple(_RELATIONS.get(sign, str(sign)) for sign in parts[1::2]))

    def negated(self, operand: Node) -> Node:
        return Not(operand)

    def conjunction(self, *operands: Node) -> Node:
        return Logic("and", operands)

    def disjunction(self, *operands: Node) -> Node:
        return Logic("or", operands)


def _name(token: Token) -> str:
    name = canonical(token)
    if not name.isascii():
        raise _unexpected(token, "write the name in Latin letters", token.start_pos or 0)
    return name


def _fold(token: Token, term: Node | _Range, *arguments: Node | _Range) -> Node:
    kind = str(token)
    message = f"malformed {kind}; write {kind}(term, (index, low, high))"
    if kind == SET:
        message = "malformed Set; write Set((a, A), condition)"
    if isinstance(term, _Range) or not arguments:
        raise Misplaced(message, token.start_pos)
    ranges = [x for x in arguments if isinstance(x, _Range)]
    conditions = [x for x in arguments[len(ranges) :] if not isinstance(x, _Range)]
    if kind == SET or conditions or not all(x.high for x in ranges):
        is_whole = ranges and len(ranges) + len(conditions) == len(arguments)
        is_whole = is_whole and all(is_condition(x) or isinstance(x, Latex) for x in conditions)
        if not is_whole or any(type(x.index) is not Name for x in ranges):
            raise Misplaced(message, token.start_pos)
        parts = (Call(RANGE, tuple(filter(None, (x.index, x.low, x.high)))) for x in ranges)
        return Call(f"#{kind}", (term, *parts, *conditions))
    match arguments:
        case [_Range(Call(vector, (Name(entry),)), low, high), _Range(Name(j), first, last)]:
            if kind == "Sum" and high and last and entry == j != vector and vector not in FUNCTIONS:
                return VectorSum(
                    term, vector=vector, low=low, high=high, index=j, first=first, last=last
                )
    for argument in arguments:
        match argument:
            case _Range(Name() as index, low, high) if high and not isinstance(index, Latex):
                term = Fold(kind, term, index=index.name, low=low, high=high)
            case _:
                raise Misplaced(message, token.start_pos)
    return term


@cache
def _parser() -> Lark:
    return Lark.open(
        "plain.lark",
        rel_to=__file__,
        parser="lalr",
        lexer="basic",
        postlex=_GreekProducts(),
        transformer=_Builder(),
    )
