r"""\sum, \prod, \max and \min with their ranges."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

from combexact.formulas.reading.context import Context
from combexact.formulas.reading.printed.cases import only_if
from combexact.formulas.reading.printed.reader import Reader
from combexact.formulas.reading.printed.sets import (
    between,
    is_family,
    is_member,
    listed_limits,
    shifted,
)
from combexact.formulas.reading.printed.tokens import Token, Tokens
from combexact.formulas.reading.support import limit
from combexact.syntax.checks import Misplaced
from combexact.syntax.spelling import TAILS, split_subscript
from combexact.syntax.tree import (
    ALL_ALGORITHMS,
    FOLDS,
    FUNCTIONS,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Name,
    Node,
    Number,
    VectorSum,
    children,
    is_condition,
    joined,
    product_of,
    walk,
)

SIGNS = {r"\sum": "Sum", r"\prod": "Product", r"\max": "Max", r"\min": "Min"}
_TermReader = Callable[[Reader], Node]
_NAMING = Context(naming=True)


@dataclass(frozen=True)
class _Range:
    """A limit of None is left to the term. A `condition` picks some of the values."""

    variable: Node
    low: Node | None = None
    high: Node | None = None
    condition: Node | None = None


def read_fold(reader: Reader, sign: Token) -> Node:
    """The term runs to the next + or - outside brackets, as in print."""
    lower, upper = reader.tokens.scripts()
    if lower is None:
        raise _malformed(sign)
    kind = SIGNS[sign.text]
    under = "" if kind == "Sum" else sign.text
    return _fold(reader, sign, kind, _rows(lower), upper, lambda inner: inner.term(under))


def read_spelled_out_fold(reader: Reader) -> Node | None:
    r"""\mathrm{Sum}(j = 0, \dots, n; term), if that comes next."""
    sign = reader.tokens.peek()
    if sign.name not in FOLDS or reader.tokens.peek(1).text != "(":
        return None
    reader.tokens.take()
    *rows, term = reader.tokens.enclosed().split([";"])[0]
    if not rows:
        raise _malformed(sign)
    return _fold(reader, sign, sign.name, rows, None, lambda inner: inner.read(term))


def _fold(
    reader: Reader,
    sign: Token,
    kind: str,
    rows: list[Tokens],
    upper: Tokens | None,
    read_term: _TermReader,
) -> Node:
    """The first row is the range; the others are conditions, or the positions of a vector."""
    first, *others = rows
    if kind == "Sum" and len(others) == 1 and len(others[0].listed()) > 1 and upper is None:
        return _vector_sum(reader, sign, first, others[0], read_term)
    ranges = _ranges(reader, sign, first, upper)
    indices = [limits.variable.name for limits in ranges if isinstance(limits.variable, Name)]
    context = reduce(Context.with_index, indices, reader.context)
    known = (between(x.low, x.variable, x.high) for x in ranges if x.low and x.high)
    inner = replace(reader, context=replace(context, ranges=context.ranges.union(known)))
    conditions = [inner.read(row) for row in others]
    conditions += [limits.condition for limits in ranges if limits.condition]
    if len({*indices}) < len(ranges) or not all(map(is_condition, conditions)):
        raise _malformed(sign)
    if conditions and kind not in ("Sum", "Product"):
        raise _malformed(sign)
    ranges[-1], conditions = _narrowed(ranges[-1], conditions)
    term = read_term(inner)
    if kind == "Sum":
        term = product_of([*map(Bracket, conditions), term])
    elif conditions:
        term = only_if(joined("and", conditions), term, kind)
    for index, limits in reversed([*zip(indices, ranges, strict=True)]):
        low, high = _limits(sign, kind, term, index, limits)
        term = Fold(kind, term, index=index, low=low, high=high)
        if limits.high == ALL_ALGORITHMS[1]:
            _check_thresholds(sign, term, index)
    return term


def _narrowed(limits: _Range, conditions: list[Node]) -> tuple[_Range, list[Node]]:
    r"""A condition such as i \ge 0 moves the limit, since the term may have no value beyond it."""
    others = []
    for condition in conditions:
        match condition:
            case Compare((limits.variable, Number(int()) as least), (">=",)):
                low = Call("max", (limits.low, least)) if limits.low else least
                limits = replace(limits, low=low)
            case _:
                others.append(condition)
    return limits, others


def _limits(sign: Token, kind: str, term: Node, index: str, given: _Range) -> tuple[Node, Node]:
    low, high = given.low, given.high
    if kind == "Sum":
        low, high = low or limit(term, index, 1), high or limit(term, index, -1)
    if low and high:
        return low, high
    if kind != "Sum":
        raise _malformed(sign)
    advice = "give its limits, since infinite sums are out of scope"
    raise Misplaced(rf"\sum needs a range, as no binomial bounds {index}; {advice}", sign.position)


def _check_thresholds(sign: Token, term: Node, algorithm: str) -> None:
    for use in walk(term):
        if isinstance(use, Call) and use.name in TAILS and use.arguments == (Name(algorithm),):
            advice = rf"write {use.name}_\varepsilon({algorithm}) for an algorithm's own"
            message = f"{use.name}({algorithm}) would be at the threshold {algorithm}; {advice}"
            raise Misplaced(message, sign.position)


def _malformed(sign: Token) -> Misplaced:
    forms = r"_{j=0}^{n}, _{j=0,\dots,n} or _{0 \le j \le n}"
    return Misplaced(f"{sign.text} needs a range; write {forms}", sign.position)


def _rows(lower: Tokens) -> list[Tokens]:
    if not lower.skip(r"\substack"):
        return [row.trimmed() for row in lower.split([r"\atop", ";", ":"])[0]]
    stack = lower.argument()
    if lower:
        raise lower.unexpected()
    return stack.rows()


def _ranges(reader: Reader, sign: Token, lower: Tokens, upper: Tokens | None) -> list[_Range]:
    """The range of each index, the outermost first."""
    parts, relations = lower.split(["=", "<", r"\le", ">", r"\ge", r"\in"])
    signs = [relation.text for relation in relations]
    if len(signs) > 1:
        if upper or not {*signs} <= {"<", r"\le"}:
            raise _malformed(sign)
        return _chain(reader, parts, signs)
    variables = [reader.read(part, _NAMING) for part in parts[0].listed()]
    if signs == ["="]:
        limits = _listed(reader, sign, parts[1], upper)
    elif signs == [r"\in"] and upper is None:
        return [_member(reader, sign, variable, parts[1].trimmed()) for variable in variables]
    elif signs in ([">"], [r"\ge"]):
        limits = _low(reader, parts[1], signs[0]), _high(reader, upper)
    elif upper:
        raise _malformed(sign)
    elif not signs:
        limits = None, None
    elif isinstance(variables[0], Number) and len(variables) == 1:
        low = shifted(variables[0], 1) if signs == ["<"] else variables[0]
        return [_Range(reader.read(parts[1], _NAMING), low)]
    else:
        limits = None, _high(reader, parts[1], signs[0])
    # Inside a sum over j, \sum_{j \le k} may be meant as a sum over k.
    if signs not in ([], ["="]) and {*variables} & {*map(Name, reader.context.indices)}:
        raise Misplaced("it is unclear which name is the index; give both limits", sign.position)
    return [_Range(variable, *limits) for variable in variables]


def _low(reader: Reader, tokens: Tokens, sign: str = "=") -> Node | None:
    return None if tokens.spelled() == r"-\infty" else _whole(reader.read(tokens), sign, 1)


def _high(reader: Reader, tokens: Tokens | None, sign: str = "=") -> Node | None:
    if tokens is None or tokens.spelled() in (r"\infty", r"+\infty"):
        return None
    return _whole(reader.read(tokens), sign, -1)


def _whole(bound: Node, sign: str, inward: int) -> Node:
    """The last whole number that an inequality allows, as in k < n/2."""
    strict = sign in ("<", ">")
    if sign != "=" and _may_be_fraction(bound):
        bound = Call("floor" if strict == (inward > 0) else "ceil", (bound,))
    return shifted(bound, inward) if strict else bound


def _may_be_fraction(node: Node) -> bool:
    if isinstance(node, Call) and node.name in ("floor", "ceil"):
        return False
    is_source = isinstance(node, Div) or node == Name("eps")
    return is_source or any(map(_may_be_fraction, children(node)))


def _listed(
    reader: Reader, sign: Token, values: Tokens, upper: Tokens | None
) -> tuple[Node | None, Node | None]:
    r"""The limits in =0^n, or in =0,\dots,n."""
    if upper and len(values.listed()) == 1:
        return _low(reader, values), _high(reader, upper)
    if upper or not (limits := listed_limits(reader, values)):
        raise _malformed(sign)
    return limits


def _member(reader: Reader, sign: Token, variable: Node, among: Tokens) -> _Range:
    r"""An index in \{0, \dots, n\}, in the integers, in the family or in a subset of it."""
    if (listed := among.within(r"\{")) is not None:
        return _Range(variable, *_listed(reader, sign, listed, None))
    if among.spelled() == "Zbb":
        return _Range(variable)
    if is_family(among, reader.context):
        return _Range(variable, *ALL_ALGORITHMS)
    if among.peek().font or not among.peek().name or not reader.context.knows("algorithms"):
        raise _malformed(sign)
    return _Range(variable, *ALL_ALGORITHMS, condition=is_member(reader, variable, among))


def _chain(reader: Reader, parts: list[Tokens], signs: list[str]) -> list[_Range]:
    r"""0 \le j \le n, or 0 \le i < j \le n, where each index starts from the one before it."""
    strict = [sign == "<" for sign in signs]
    low, high = _low(reader, parts[0], signs[0]), _high(reader, parts[-1], signs[-1])
    ranges = []
    for part, step in zip(parts[1:-1], strict[1:], strict=True):
        variables = [reader.read(name, _NAMING) for name in part.listed()]
        if len(parts) > 3 and (len(variables) > 1 or part.spelled() in reader.context.indices):
            raise Misplaced("it is unclear which names are indices", part.items[0].position)
        ranges += [_Range(variable, low, high) for variable in variables]
        low = shifted(variables[0], 1) if step else variables[0]
    return ranges


def _vector_sum(
    reader: Reader, sign: Token, entries: Tokens, positions: Tokens, read_term: _TermReader
) -> Node:
    r"""\sum_{\substack{0 \le t_j \le D \\ j=1,\dots,p}}"""
    outer, *others = _ranges(reader, sign, positions, None)
    if others or not (isinstance(outer.variable, Name) and outer.low and outer.high):
        raise _malformed(sign)
    index = outer.variable.name
    at_index = replace(reader, context=reader.context.with_index(index))
    inner, *others = _ranges(at_index, sign, entries, None)
    if others or not (inner.low and inner.high) or inner.condition or outer.condition:
        raise _malformed(sign)
    match inner.variable:
        case Name(name) if split_subscript(name)[1] == index:
            vector = split_subscript(name)[0]
        case Call(name, (Name(entry),)) if entry == index:
            vector = name.removesuffix("_")
        case _:
            raise _malformed(sign)
    if vector in (index, *FUNCTIONS):
        raise _malformed(sign)
    term = read_term(replace(reader, context=reader.context.with_vector(vector)))
    return VectorSum(
        term,
        vector=vector,
        low=inner.low,
        high=inner.high,
        index=index,
        first=outer.low,
        last=outer.high,
    )
