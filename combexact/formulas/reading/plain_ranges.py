"""The plain notation's folds over a set, as in Sum(P(a), (a, A), n(a) == m)."""

from collections.abc import Callable

from combexact.errors import InputError
from combexact.formulas.reading import ranges
from combexact.formulas.reading.context import Context
from combexact.formulas.reading.ranges import Range
from combexact.syntax.plain import RANGE, SET, UNRESOLVED
from combexact.syntax.tree import Call, Name, Node, children

# Gives the names in a part of the formula their meanings.
_Resolver = Callable[[Node, Context], Node]


def resolved_fold(fold: Call, context: Context, resolved: _Resolver) -> Node:
    kind, (term, *rest) = UNRESOLVED[fold.name], fold.arguments
    written = [children(x) for x in rest if isinstance(x, Call) and x.name == RANGE]
    is_over_splits = any(x[1:] == (Name("splits"),) for x in written) and not context.hides(
        "splits"
    )
    if is_over_splits and not (written == [(Name("X"), Name("splits"))] and context.offers("X")):
        raise InputError(
            "write (X, splits) as the only range, in a claim that leaves X its meaning"
        )
    inner, found = context, list[Range]()
    for index, *limits in [] if is_over_splits else reversed(written):
        assert isinstance(index, Name)
        found.append(_range(index.name, limits, inner, resolved))
        inner = found[-1].inside(inner)
    term, *conditions = (resolved(x, inner) for x in (term, *rest[len(written) :]))
    if is_over_splits:
        return ranges.over_splits(context, kind, term, conditions)
    if kind != SET:
        return ranges.folded(context, kind, term, found, conditions)
    if found[1:]:
        raise InputError("a Set takes one range")
    return ranges.set_of(context, found[0], conditions)


def _range(index: str, limits: list[Node], context: Context, resolved: _Resolver) -> Range:
    def whole(node: Node) -> Node:
        is_family = node == Name("A") and not context.hides("A")
        return context.call("all_algorithms") if is_family else resolved(node, context)

    match limits:
        case [low, high]:
            return Range(index, resolved(low, context), resolved(high, context))
        case _ if not context.has_sets:
            raise InputError(f"the range of {index} needs two limits; write ({index}, low, high)")
        case [Call("subsets", (among,))] if not context.hides("subsets"):
            return ranges.subsets(context, index, whole(among))
    return ranges.members(context, index, whole(limits[0]))
