r"""\sum, \prod, \max and \min with their ranges."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from combexact.formulas.quantity_symbols import shifted
from combexact.formulas.reading.context import Context
from combexact.formulas.reading.printed.means import conditions_on_splits
from combexact.formulas.reading.printed.reader import Reader
from combexact.formulas.reading.printed.sets import (
    FAMILY,
    SUCH_THAT,
    is_family,
    listed,
    listed_limits,
    object_of,
    read_condition,
    read_index,
    read_members,
    read_set,
)
from combexact.formulas.reading.printed.tokens import Token, Tokens
from combexact.formulas.reading.ranges import Range, folded, over_splits, subsets
from combexact.formulas.reading.support import limit
from combexact.syntax.building import ONE, ZERO
from combexact.syntax.checks import Misplaced
from combexact.syntax.spelling import TAILS, split_subscript, subscripted
from combexact.syntax.tree import (
    ALL_ALGORITHMS,
    FOLDS,
    FUNCTIONS,
    Bracket,
    Call,
    Compare,
    Div,
    Mul,
    Name,
    Node,
    Number,
    VectorSum,
    children,
    is_condition,
    walk,
)
from combexact.theory.signatures import ALGORITHMS, DEFINED

SIGNS = {r"\sum": "Sum", r"\prod": "Product", r"\max": "Max", r"\min": "Min"}
# Over anything but a set, these may be meant over the reals.
BOUNDS = {r"\sup": "Max", r"\inf": "Min"}
SIGNS |= BOUNDS
_TermReader = Callable[[Reader], Node]
_IN_A_SET = (r"\in", r"\subseteq", r"\subset")
_NAMING = Context(naming=True)

# What takes the number of an object or a split, which print counts from 1.
_FROM_ONE = ("error", "wedge", "wedge_set", "label", "precedes", "member", "only", "split")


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
    context, (first, *others) = reader.context, rows
    if upper is None and (on_splits := conditions_on_splits(rows, context)) is not None:
        conditions = [read_condition(reader, row) for row in on_splits]
        return over_splits(context, kind, read_term(reader), conditions)
    is_vector = (
        others[:1] and others[0].split([r"\dots"])[1] and "_" in first.up_to(_IN_A_SET).shape
    )
    if first.split(_IN_A_SET)[1] and upper is None and not is_vector:
        ranges, others = _over_sets(reader, sign, rows)
    elif sign.text in BOUNDS:
        raise Misplaced(rf"{sign.text} needs a finite set; write \max or \min", sign.position)
    elif kind == "Sum" and len(others) == 1 and len(others[0].listed()) > 1 and upper is None:
        return _vector_sum(reader, sign, first, others[0], read_term)
    elif (sides := first.split([r"\ne"])[0])[1:] and upper is None:
        ranges, others = [Range(_index(reader, sign, sides[0]))], rows
    else:
        ranges = _ranges(reader, sign, first, upper)
    inner = replace(reader, context=reduce(lambda c, x: x.inside(c), ranges, context))
    conditions = [inner.read(row) for row in others]
    if len({x.index for x in ranges}) < len(ranges) or not all(map(is_condition, conditions)):
        raise _malformed(sign)
    ranges[-1], conditions = _narrowed(ranges[-1], conditions)
    term = read_term(inner)
    for x in ranges:
        if x.high == ALL_ALGORITHMS[1]:
            _check_thresholds(sign, term, x.index)
    whole = Mul((term, *map(Bracket, conditions)))
    ranges = [_from_zero(x, whole, context) for x in ranges]
    return folded(context, kind, term, ranges, conditions, partial(_limits, context, sign, kind))


def _over_sets(reader: Reader, sign: Token, rows: list[Tokens]) -> tuple[list[Range], list[Tokens]]:
    r"""The ranges in a, b \in A and B \subseteq A, and the conditions that follow them."""
    names, *_ = rows[0].split(_IN_A_SET)[0]
    first, *rest = Tokens(rows[0].items[len(names.items) :], rows[0].end).listed()
    clauses = [Tokens([*names.items, *first.items], first.end), *rest]
    ranges: list[Range] = []
    conditions = []
    later = [x for row in rows[1:] for x in listed(row)]
    for clause in (*clauses, *later):
        (left, *among), signs = clause.split(_IN_A_SET)
        # In a definition, a name may belong to a sum around its use.
        may_be_new = len(among) == 1 and not (reader.context.own and clause in later)
        if ranges and not (may_be_new and _is_new(left, reader.context)):
            conditions.append(clause)
            continue
        if len(among) != 1:
            raise _malformed(sign)
        if signs[0].text == r"\in":
            own = [_member(reader, sign, x, among[0].trimmed()) for x in left.listed()]
        else:
            own = [_subsets(reader, signs[0], x, among[0].trimmed()) for x in left.listed()]
        ranges += own
        reader = replace(reader, context=reduce(lambda c, x: x.inside(c), own, reader.context))
    return ranges, conditions


def _is_new(variable: Tokens, context: Context) -> bool:
    """Whether it is a letter, or an object such as x_i, that has no meaning yet."""
    name = variable.spelled().removeprefix("x_").replace("'", "prime")
    is_letter = re.fullmatch(r"a'*", variable.shape) or (variable.shape, variable.spelled(1)) == (
        "a_a",
        "x",
    )
    return bool(is_letter) and not (context.knows(name) or context.hides(name) or name in FAMILY)


def _subsets(reader: Reader, sign: Token, variable: Tokens, among: Tokens) -> Range:
    r"""B \subseteq A, or \emptyset \ne B \subseteq A."""
    if sign.text == r"\subset":
        advice = r"write \subseteq, and add B \ne A if the whole is left out"
        raise Misplaced(rf"\subset has two readings; {advice}", sign.position)
    if not reader.context.has_sets:
        raise Misplaced("subsets need a claim about a matrix or a family", sign.position)
    is_not_empty = variable.spelled(2) == r"\emptyset\ne"
    variable.at += 2 * is_not_empty
    found = subsets(
        reader.context, read_index(reader, variable), read_set(reader, among, ALGORITHMS)
    )
    return replace(found, low=ONE) if is_not_empty else found


def _from_zero(limits: Range, term: Node, context: Context) -> Range:
    """A sum over x_1 to x_L has the limits that the plain notation gives it, for the prover."""
    number = shifted(Name(limits.index), -1)
    uses = (x for x in walk(term) if isinstance(x, Call) and number in x.arguments)
    is_numbered = any(x.name in _FROM_ONE and context.offers(x.name) for x in uses)
    if (
        limits.low != ONE
        or not (limits.high and is_numbered)
        or context.reaches(limits.index, term)
    ):
        return limits
    return replace(limits, low=ZERO, high=shifted(limits.high, -1), counts_from_one=True)


def _narrowed(limits: Range, conditions: list[Node]) -> tuple[Range, list[Node]]:
    r"""A condition such as i \ge 0 moves the limit, since the term may have no value beyond it."""
    others = []
    for condition in conditions:
        match condition:
            case Compare((Name(limits.index), Number(int()) as least), (">=",)) if not (
                limits.counts_from_one or limits.condition
            ):
                low = Call("max", (limits.low, least)) if limits.low else least
                limits = replace(limits, low=low)
            case _:
                others.append(condition)
    return limits, others


def _limits(
    context: Context, sign: Token, kind: str, term: Node, given: Range
) -> tuple[Node, Node]:
    low, high, index = given.low, given.high, given.index
    if kind == "Sum":
        low, high = low or limit(term, index, 1), high or limit(term, index, -1)
    if low and high:
        return low, high
    if not (given.low or given.high) and _is_algorithm(index, term, context):
        return ALL_ALGORITHMS
    if kind != "Sum":
        raise _malformed(sign)
    advice = "give its limits, since infinite sums are out of scope"
    raise Misplaced(rf"\sum needs a range, as no binomial bounds {index}; {advice}", sign.position)


def _is_algorithm(index: str, term: Node, context: Context) -> bool:
    calls = (
        x
        for x in walk(term)
        if isinstance(x, Call) and x.name in DEFINED and context.offers(x.name)
    )
    pairs = (
        pair for x in calls for pair in zip(x.arguments, DEFINED[x.name].arguments, strict=False)
    )
    return any(part == Name(index) and role in ("a", "b", "B") for part, role in pairs)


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
        return [row.trimmed() for row in lower.split([r"\atop", *SUCH_THAT])[0]]
    stack = lower.argument()
    if lower:
        raise lower.unexpected()
    return stack.rows()


def _ranges(reader: Reader, sign: Token, lower: Tokens, upper: Tokens | None) -> list[Range]:
    """The range of each index, the outermost first."""
    parts, relations = lower.split(["=", "<", r"\le", ">", r"\ge"])
    signs = [relation.text for relation in relations]
    if lower.split(_IN_A_SET)[1] and not upper:
        return _over_sets(reader, sign, [lower])[0]
    if len(signs) > 1:
        if upper or not {*signs} <= {"<", r"\le"}:
            raise _malformed(sign)
        return _chain(reader, sign, parts, signs)
    if signs in (["<"], [r"\le"]) and not upper and not parts[0].shape.strip("0"):
        return [Range(_index(reader, sign, parts[1]), _low(reader, parts[0], signs[0]))]
    indices = [_index(reader, sign, part) for part in parts[0].listed()]
    if signs == ["="]:
        limits = _listed(reader, sign, parts[1], upper)
    elif signs in ([">"], [r"\ge"]):
        limits = _low(reader, parts[1], signs[0]), _high(reader, upper)
    elif upper:
        raise _malformed(sign)
    elif not signs:
        limits = None, None
    else:
        limits = None, _high(reader, parts[1], signs[0])
    # Inside a sum over j, \sum_{j \le k} may be meant as a sum over k.
    if signs not in ([], ["="]) and {*indices} & reader.context.indices:
        raise Misplaced("it is unclear which name is the index; give both limits", sign.position)
    return [Range(index, *limits) for index in indices]


def _index(reader: Reader, sign: Token, tokens: Tokens) -> str:
    """A name. That of a vector's entry is spelled t_j, however it is written."""
    match reader.read(tokens.trimmed(), _NAMING):
        case Name(name):
            return name
        case Call(name, (Name(entry),)):
            return subscripted(name.removesuffix("_"), entry)
    raise _malformed(sign)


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


def _member(reader: Reader, sign: Token, variable: Tokens, among: Tokens) -> Range:
    r"""An index in \{0, \dots, n\}, in the integers, or in a set of algorithms or objects."""
    context, values = reader.context, among.within(r"\{")
    if (
        values is not None
        and not values.split([r"\in"])[1]
        and not object_of(reader, values.listed()[0])
    ):
        return Range(_index(reader, sign, variable), *_listed(reader, sign, values, None))
    if among.spelled() == "Zbb":
        return Range(_index(reader, sign, variable))
    if among.peek().text == "[" and context.offers("X"):
        raise Misplaced("the train set of a split must be called X", variable.peek().position)
    if not (context.has_sets or is_family(among, context)):
        raise _malformed(sign)
    return read_members(reader, variable, among)


def _chain(reader: Reader, start: Token, parts: list[Tokens], signs: list[str]) -> list[Range]:
    r"""0 \le j \le n, or 0 \le i < j \le n, where each index starts from the one before it."""
    strict = [sign == "<" for sign in signs]
    low, high = _low(reader, parts[0], signs[0]), _high(reader, parts[-1], signs[-1])
    ranges = []
    for part, step in zip(parts[1:-1], strict[1:], strict=True):
        variables = [_index(reader, start, name) for name in part.listed()]
        if len(parts) > 3 and (len(variables) > 1 or part.spelled() in reader.context.indices):
            raise Misplaced("it is unclear which names are indices", part.items[0].position)
        ranges += [Range(variable, low, high) for variable in variables]
        low = shifted(Name(variables[0]), int(step))
    return ranges


def _vector_sum(
    reader: Reader, sign: Token, entries: Tokens, positions: Tokens, read_term: _TermReader
) -> Node:
    r"""\sum_{\substack{0 \le t_j \le D \\ j=1,\dots,p}}"""
    outer, *others = _ranges(reader, sign, positions, None)
    if others or not (outer.low and outer.high):
        raise _malformed(sign)
    index = outer.index
    at_index = replace(reader, context=reader.context.with_index(index))
    inner, *others = _ranges(at_index, sign, entries, None)
    if others or not (inner.low and inner.high) or inner.condition or outer.condition:
        raise _malformed(sign)
    vector, entry = split_subscript(inner.index)
    if entry != index or vector in (index, *FUNCTIONS):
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
