"""Sums and extremes over sets, subsets and splits, as folds over numbers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from combexact.errors import InputError
from combexact.formulas.quantity_symbols import ALL_OBJECTS, is_object_name, shifted
from combexact.formulas.reading.context import Context
from combexact.syntax.building import ONE, ZERO, all_of, equal, filled, replaced
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    ALL_ALGORITHMS,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Mul,
    Name,
    Node,
    Number,
    Pow,
    bound_names,
    children,
    free_names,
    joined,
    product_of,
    spelled_names,
    substitute,
    unused,
    walk,
)
from combexact.theory.outcomes import OVER_SPLITS
from combexact.theory.signatures import ALGORITHMS, DEFINED, EITHER, OBJECTS
from combexact.theory.sorts import common_members, members_of

ALL_SUBSETS = (ZERO, filled("2**algorithms - 1"))
WHOLE = {ALGORITHMS: Name("all_algorithms"), OBJECTS: Name("all_objects")}
_LIMITS = {ALGORITHMS: ALL_ALGORITHMS, OBJECTS: ALL_OBJECTS}
_BY_DIGITS = {ALGORITHMS: "subset", OBJECTS: "object_subset"}
_SIZES = {"all_algorithms": "algorithms", "all_objects": "L", "X": "l", "Xbar": "k"}
_TRUTHS = ("member", "within", "local", "distinct", "local_distinct", "precedes")
# These have a value at all arguments that they take.
_TOTAL = ("C", "H", "h", "min", "max", "floor", "ceil", "abs", "exp")


@dataclass(frozen=True)
class Range:
    """A limit of None is left to the term. A `condition` picks some of the values.

    An index that `is_subset` stands for the subset with its number. Where it `counts_from_one`, the
    term and the conditions do, while the limits and the `condition` count from 0.
    """

    index: str
    low: Node | None = None
    high: Node | None = None
    condition: Node | None = None
    is_subset: bool = False
    counts_from_one: bool = False
    # Whether the limits are those of some algorithms in a row.
    is_span: bool = False

    def inside(self, context: Context) -> Context:
        """What the names mean in the term."""
        inner = context.with_index(self.index)
        if self.is_subset:
            return inner.with_value(self.index, WHOLE[ALGORITHMS])
        if self.counts_from_one or not (self.low and self.high):
            return inner
        return replace(
            inner, ranges=inner.ranges | {between(self.low, Name(self.index), self.high)}
        )

    def from_zero(self, node: Node, context: Context) -> Node:
        """The term or a condition, for the index as the limits count it."""
        if not self.counts_from_one:
            return node
        if context.reaches(self.index, node):
            raise InputError(f"an abbreviation uses {self.index}; make {self.index} its parameter")
        index, same = Name(self.index), Name("#same")
        node = substitute(replaced(node, shifted(index, -1), same), {self.index: shifted(index, 1)})
        return substitute(node, {same.name: index})


def between(low: Node, value: Node, high: Node) -> Node:
    return Compare((low, value, high), ("<=", "<="))


@lru_cache(maxsize=2**8)
def _sorts(context: Context) -> Mapping[str, str]:
    sorts = {name: x.gives for name, x in DEFINED.items() if x.gives and not context.hides(name)}
    sorts |= dict.fromkeys(context.sets - context.indices, ALGORITHMS)
    for name, value in context.values:
        is_open = sorts.get(getattr(value, "name", "")) == EITHER and context.arity(name)
        sorts[name] = (
            common_members(value, sorts) or EITHER if is_open else members_of(value, sorts)
        )
    return sorts


def sort_of(node: Node, context: Context) -> str:
    """That of a set's members, or "" for a number and for whatever is no part of a claim."""
    return members_of(node, _sorts(context)) if context.has_sets else ""


def holds(truth: Node) -> Node:
    return equal(truth, ONE)


def indicator(condition: Node, context: Context) -> Node:
    """The bracket of the condition, or the quantity that is just that."""
    match condition:
        case Compare((Call(name) as truth, Number(1)), ("==",)):
            if name in _TRUTHS and context.offers(name):
                return truth
    return Bracket(condition)


def set_of(context: Context, among: Range, conditions: Sequence[Node]) -> Node:
    """The members that meet the conditions, which are the binary digits of one number."""
    if among.low and among.high and among.is_span:
        inside = between(among.low, Name(among.index), among.high)
        among = Range(among.index, *ALL_ALGORITHMS, inside)
    sort = next((x for x in _LIMITS if _LIMITS[x] == (among.low, among.high)), None)
    if sort is None or among.is_subset:
        raise InputError(f"in a set, {among.index} must run over algorithms or over objects")
    own = (among.from_zero(x, context) for x in conditions)
    condition = all_of(filter(None, [among.condition, *own]))
    digit = Mul((Pow(Number(2), Name(among.index)), Bracket(condition)))
    return context.call(_BY_DIGITS[sort], Fold("Sum", digit, among.index, *_LIMITS[sort]))


def fewest_errors(context: Context, train: Node) -> Node:
    """The set of the algorithms that have them on these objects."""
    a = Name(unused("a", free_names(train)))
    errors = context.call("errors", a, train)
    fewest = equal(errors, Fold("Min", errors, a.name, *ALL_ALGORITHMS))
    return set_of(context, Range(a.name, *ALL_ALGORITHMS), [fewest])


def builder_of(node: Node) -> Fold | None:
    """The sum of the condition's bracket, if this is such a set."""
    match node:
        case Call(name, (Fold("Sum", Mul((power, Bracket() as meets)), index, low, high) as fold,)):
            is_whole = any((name, (low, high)) == (_BY_DIGITS[x], _LIMITS[x]) for x in _LIMITS)
            if is_whole and power == Pow(Number(2), Name(index)):
                return replace(fold, term=meets)
    return None


def membership(context: Context, value: Node, among: Node) -> Node:
    """The condition that the value is in the set."""
    if context.offers(getattr(among, "name", "")):
        if (fold := builder_of(among)) and not context.reaches(fold.index, fold.term):
            return substitute(children(fold.term)[0], {fold.index: value})
        match among:
            case Call("span", (low, high)):
                return between(low, value, high)
            case Name("all_algorithms" | "all_objects" as name):
                return Compare((ZERO, value, Name(_SIZES[name])), ("<=", "<"))
    return holds(context.call("member", value, among))


def size_of(context: Context, among: Node) -> Node:
    match among:
        case Name(name) if name in _SIZES and context.offers(name):
            if _SIZES[name] not in context.indices and context.arity(_SIZES[name]) is None:
                return Name(_SIZES[name])
        case Call("span", (Number(1), Call("terms") as terms)) if context.offers("terms"):
            return terms
        case Call(name) if context.offers(name) and (fold := builder_of(among)):
            match fold.term:
                case Bracket(Compare((Call("errors", (_, Name("X") as train)), _))):
                    if context.offers("X") and among == fewest_errors(context, train):
                        return context.call("ties", train)
            return replace(fold, term=indicator(children(fold.term)[0], context))
    return context.call("size", among)


def members(context: Context, index: str, among: Node, likely: str = "") -> Range:
    """The range of an index over a set. A definition's set may only have a `likely` sort yet."""
    if isinstance(among, Call) and among.name == "span" and context.offers("span"):
        low, high = among.arguments
        return Range(index, low, high, is_span=True)
    if not (sort := sort_of(among, context)):
        if not context.is_pending(getattr(among, "name", "")):
            raise InputError(f"{index} must run over a set, and {to_text(among)} is none")
        sort = likely or (OBJECTS if is_object_name(index) else ALGORITHMS)
        among = context.call("common", among, WHOLE[sort])
    if _is_listed(among, context):
        raise InputError(f"give {index} two limits and a condition, not a list of numbers")
    if index in free_names(among):
        raise InputError(f"the set that {index} runs over cannot depend on {index}")
    if sort == OBJECTS and "L" in context.indices:
        raise InputError("a sum over objects cannot stand where L is an index")
    context.call("algorithms" if sort == ALGORITHMS else "all_objects")
    condition = None if among == WHOLE[sort] else membership(context, Name(index), among)
    return Range(index, *_LIMITS[sort], condition)


def _is_listed(among: Node, context: Context) -> bool:
    """Whether its members are given by numbers, which need not be those of algorithms."""
    match among:
        case Call("without", (whole, _)):
            return _is_listed(whole, context)
        case Call("union" | "common", parts):
            return all(_is_listed(part, context) for part in parts)
    return getattr(among, "name", "") == "span" or not sort_of(among, context)


def subsets(context: Context, index: str, among: Node) -> Range:
    """The range of an index over the subsets of a set of algorithms, the empty one included."""
    if not sort_of(among, context):
        members(context, index, among)
    if sort_of(among, context) == OBJECTS:
        raise InputError("a sum may run over the subsets of algorithms, but not of objects")
    is_all = among == WHOLE[ALGORITHMS]
    condition = None if is_all else holds(context.call("within", Name(index), among))
    return Range(index, *ALL_SUBSETS, condition, is_subset=True)


def folded(
    context: Context,
    kind: str,
    term: Node,
    ranges: Sequence[Range],
    conditions: Sequence[Node],
    limits: Callable[[Node, Range], tuple[Node, Node]] | None = None,
) -> Node:
    """The ranges come outermost first. `limits` finds those that are left to the term."""
    ranges = [*ranges]
    for place, each in enumerate(ranges, 1):
        moved = partial(each.from_zero, context=context)
        term, *conditions = map(moved, (term, *conditions))
        for later, x in enumerate(ranges[place:], place):
            low, high, condition = (y and moved(y) for y in (x.low, x.high, x.condition))
            ranges[later] = replace(x, low=low, high=high, condition=condition)
    conditions = [*(x.condition for x in ranges if x.condition), *conditions]
    indices = {x.index for x in ranges}
    is_bounded = all(x.low and x.high for x in ranges)
    counted = product_of([indicator(x, context) for x in conditions]) if conditions else ONE
    needs_them = is_bounded and context.offers("provided") and _may_lack_value(term, indices)
    inner = term
    if conditions and (needs_them or kind in ("Max", "Min")):
        inner = _provided(context, term, joined("and", conditions))
    elif conditions and kind == "Sum":
        inner = Mul((*(indicator(x, context) for x in conditions), term))
    elif conditions:
        inner = only_if(joined("and", conditions), term, kind)
    for place, each in enumerate(reversed(ranges)):
        if place and conditions and kind in ("Max", "Min"):
            # An inner extreme that is empty adds nothing to the outer one.
            inner = _provided(context, inner, Compare((counted, ZERO), (">",)))
        low, high = limits(inner, each) if limits else (each.low or ZERO, each.high or ZERO)
        if each.is_subset:
            low = ONE if _is_chosen_from(each.index, term) else low
            inner, counted = (_with_subset(context, each.index, x) for x in (inner, counted))
        inner = Fold(kind, inner, each.index, low, high)
        counted = Fold("Sum", counted, each.index, low, high)
    return inner


def over_splits(context: Context, kind: str, term: Node, conditions: Sequence[Node]) -> Node:
    name = {"Sum": "count", **{x: name for name, x in OVER_SPLITS.items() if x != "Sum"}}.get(kind)
    if name is None:
        raise InputError("a sum or an extreme may run over the splits, but not a product")
    if conditions and kind != "Sum":
        term = _provided(context, term, joined("and", conditions))
    elif conditions and _may_lack_value(term, {"X", "Xbar", *dict(context.abbreviations)}):
        term = only_if(joined("and", conditions), term)
    elif conditions:
        term = Mul((*(indicator(x, context) for x in conditions), term))
    return context.call(name, term)


def depends_on_split(node: Node, context: Context) -> bool:
    """Whether it may speak of a split X that nothing in it runs over."""
    if isinstance(node, Call) and node.name in OVER_SPLITS and context.offers(node.name):
        return False
    name = getattr(node, "name", "")
    if any(context.offers(x) and (name == x or (name, x) in context.loose) for x in ("X", "Xbar")):
        return True
    return any(depends_on_split(part, context) for part in children(node))


def _provided(context: Context, term: Node, condition: Node) -> Node:
    if not context.has_sets:
        raise InputError("an extreme under a condition needs a claim about a matrix or a family")
    return context.call("provided", term, Bracket(condition))


def _with_subset(context: Context, index: str, term: Node) -> Node:
    if context.reaches(index, term):
        raise InputError(f"an abbreviation uses the subset {index}; make {index} its parameter")
    return substitute(term, {index: context.call("subset", Name(index))})


def _is_chosen_from(subset: str, term: Node) -> bool:
    """Whether a method chooses from it, so that it cannot be empty."""
    is_part = isinstance(term, Call) and term.name in DEFINED and term.name.endswith("_of")
    if is_part and children(term)[0] == Name(subset):
        return True
    parts = zip(children(term), bound_names(term), strict=True)
    return any(_is_chosen_from(subset, part) for part, bound in parts if bound != subset)


def _may_lack_value(term: Node, indices: set[str]) -> bool:
    """Whether that may be so at some values of the indices and not at others."""

    def matters(node: Node) -> Node:
        match node:
            case Div(_, bottom):
                return bottom
            case Call(name, parts) if name in DEFINED and name != "rate" and name[-3:] != "_of":
                return Mul(tuple(x for x in parts if not isinstance(x, Name | Call)))
        return node

    doubtful = filter(_may_be_undefined, walk(term))
    return any(free_names(matters(node)) & indices for node in doubtful)


def only_if(condition: Node, value: Node, kind: str = "Sum") -> Node:
    """The value where the condition holds, and elsewhere an empty sum or product.

    Every factor of a product is evaluated, so a value that may be undefined becomes a sum with
    one term or none.
    """
    if kind == "Sum" and not any(map(_may_be_undefined, walk(value))):
        return Bracket(condition) if value == ONE else Mul((Bracket(condition), value))
    index = unused("once", spelled_names(value) | spelled_names(condition))
    return Fold(kind, value, index=index, low=ONE, high=Bracket(condition))


def _may_be_undefined(node: Node) -> bool:
    match node:
        case Div(_, bottom):
            return not (isinstance(bottom, Number) and bottom.value)
        case Pow(base, exponent):
            whole = isinstance(exponent, Number) and isinstance(exponent.value, int)
            return not (whole or (isinstance(base, Number) and base.value))
        case Call(name):
            return name not in _TOTAL
    return isinstance(node, Fold) and node.kind in ("Max", "Min")
