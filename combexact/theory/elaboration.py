"""From a relation as it is written to its statement. Only here do names get their ranges."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from math import inf

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.intervals import FAR, Interval, may_hold
from combexact.algebra.polynomials import collected
from combexact.syntax.building import filled, number
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Add,
    Call,
    Compare,
    Fold,
    Name,
    Neg,
    Node,
    VectorSum,
    children,
    conjuncts,
    free_names,
    map_children,
    substitute,
)
from combexact.theory.blocks import is_count
from combexact.theory.family import FamilyDefinition
from combexact.theory.others import OtherFamily
from combexact.theory.outcomes import rewritten
from combexact.theory.signatures import Signature
from combexact.theory.sorts import check_sorts
from combexact.theory.statement import (
    Domain,
    Statement,
    SubsetName,
    Thresholds,
    at_least_zero,
    at_most_size,
)

# Whatever its parameters are, a hypothesis that bounds an index does so when they are this small.
_MODERATE = (0, 2**8)
_NATURAL, _ANY = (0, inf), (-inf, inf)


def elaborate(
    relation: Node,
    *,
    family: FamilyDefinition | Domain,
    methods: Sequence[str],
    given: Sequence[Node],
    indices: Sequence[str],
    eps: Thresholds,
    offered: Mapping[str, Signature],
    subsets: Sequence[SubsetName] = (),
    others: Sequence[OtherFamily] = (),
) -> Statement:
    """A name of the user's hides the quantity that is `offered` under it.

    A parameter that only the `others` have becomes an index.
    """
    conditions = (free_names(x.condition) - {"a"} for x in subsets if x.condition)
    values = (x for other in others for _, x in other.values)
    names = free_names(relation).union(*map(free_names, (*given, *values)), *conditions)
    declared = {*family.parameters, *family.defaults, *indices}
    needed = (x for other in others for x in other.shared if x in names or x not in other.defaults)
    further = [name for name in dict.fromkeys(needed) if name not in declared]
    declared |= {*further, *(x.name for x in subsets), *(x.name for x in others)}
    ours = {name: offered[name] for name in sorted(names - declared) if name in offered}
    parameters = (*family.parameters, *(name for name in family.defaults if name in names))
    defaults = {x: value for x, value in family.defaults.items() if x not in parameters}
    varying = (*parameters, *indices, *further)
    others = [other.completed(varying, defaults) for other in others]

    def explicit(node: Node) -> Node:
        return substitute(with_thresholds(node, ours), {x.name: x.call for x in others})

    formula, *stated = map(explicit, (relation, *given))
    uses_split = bool(names & {"l", "k"}) or any(x.depends_on_split for x in ours.values())
    has_split = uses_split or not (isinstance(family, Domain) and family.least_size < 2)
    chooses = not isinstance(family, Domain) or family.has_methods
    signed = _signed(indices, [*conjuncts(*stated)], ours)
    joined = [node for other in others for node in _hypotheses(other, signed)]
    indices, links = (*indices, *further), [*conjuncts(*stated, *joined)]
    ranges = (
        filled("1 <= l < L" if has_split else "L >= 1"),
        *map(at_least_zero, parameters),
        *(substitute(node, defaults) for node in family.given),
        *(at_least_zero(name) for name in indices if name not in signed),
        *(at_most_size(name) for name in indices if all(_allows_more(x, name) for x in links)),
    )
    said = {*map(to_text, (*ranges, *stated))} if joined else ()
    stated += {text: x for x in joined if (text := to_text(x)) not in said}.values()
    statement = Statement(
        family=family,
        methods=tuple(methods),
        has_split=has_split,
        parameters=parameters,
        indices=tuple(indices),
        subsets=tuple(x._replace(condition=x.condition and explicit(x.condition)) for x in subsets),
        others=tuple(other for other in others if other.name in names),
        eps=eps,
        quantities=tuple(ours),
        ranges=ranges,
        stated=tuple(stated),
        formula=formula,
        uses_split=uses_split,
        uses_method=chooses and any(x.depends_on_method for x in ours.values()),
    )
    check_sorts(statement, ours)
    return statement


def with_thresholds(node: Node, quantities: Mapping[str, Signature]) -> Node:
    """The tree with the threshold written out in each of these quantities: Q becomes Q(eps)."""

    def completed(node: Node, ours: Set[str]) -> Node:
        if not (isinstance(node, Name | Call) and node.name in ours):
            return node
        own = quantities[node.name]
        lacks_it = own.has_threshold and len(children(node)) < len(own.arguments)
        return Call(node.name, (*children(node), Name("eps"))) if lacks_it else node

    return rewritten(node, quantities.keys(), completed)


def _hypotheses(other: OtherFamily, signed: Iterable[str]) -> Iterator[Node]:
    """In the claim's names, of which only the `signed` ones may be negative."""
    for _, value in other.values:
        yield from is_count(value, substitute(value, dict.fromkeys(signed, number(-1))))
    for node in other.definition.given:
        yield substitute(substitute(node, other.defaults), dict(other.values))


def _allows_more(link: Node, index: str) -> bool:
    """True only if the hypothesis sets the index no upper limit. It then runs up to L."""
    if index not in free_names(link):
        return True
    if isinstance(link, Compare):
        slope = collected(Add((link.operands[0], Neg(link.operands[1])))).slope(index)
        if slope is not None:
            return not slope or link.operators[0][0] in ("!>" if slope > 0 else "!<")
    larger = substitute(link, {index: filled("x + 1", x=Name(index))})
    return "eps" not in free_names(link) and Hypotheses((link,)).shows(larger)


def _signed(indices: Sequence[str], links: Sequence[Node], ours: Iterable[str]) -> set[str]:
    """The indices whose stated lower limit may be below 0."""
    links = [_with_unknowns(link, {*ours}) for link in links]

    def is_limited(index: str, by: Sequence[Node], finite: Iterable[str] = ()) -> bool:
        """`finite` are the other indices that may set the limit, however they stand in it."""
        spans: dict[str, Interval] = dict.fromkeys(
            frozenset[str]().union(*map(free_names, by)), _MODERATE
        )
        spans |= {x: _NATURAL for x in indices if x not in finite} | {index: (-inf, -FAR)}
        own = [link for link in by if index in free_names(link)]
        return any(_limited_by(x, indices) == index or not may_hold(x, {}, spans) for x in own)

    def others_with_limits(index: str) -> Iterator[str]:
        apart = [link for link in links if index not in free_names(link)]
        return (other for other in indices if is_limited(other, apart))

    signed = {x for x in indices if is_limited(x, links, [*others_with_limits(x)])}
    for index in [*indices] * len(indices):
        spans: dict[str, Interval] = dict.fromkeys(
            frozenset[str]().union(*map(free_names, links)), _NATURAL
        )
        spans |= dict.fromkeys([*signed, "eps", _UNKNOWN.name], _ANY) | {index: (-inf, -1)}
        if not all(may_hold(x, {}, spans) for x in links if index in free_names(x)):
            signed.discard(index)
    return signed


def _limited_by(link: Node, indices: Sequence[str]) -> str | None:
    """The index that stands alone on the larger side of a comparison, or in an equation."""
    if not isinstance(link, Compare):
        return None
    sides = {">": [0], "<": [1], "=": [0, 1], "!": []}[link.operators[0][0]]
    for side, other in ((link.operands[n], link.operands[1 - n]) for n in sides):
        if isinstance(side, Name) and side.name in indices and side.name not in free_names(other):
            return side.name
    return None


_UNKNOWN = Name("#unknown")


def _with_unknowns(node: Node, ours: set[str]) -> Node:
    """With a name for each quantity and sum, of which interval arithmetic knows nothing."""
    is_quantity = isinstance(node, Name | Call) and node.name in ours
    if is_quantity or isinstance(node, Fold | VectorSum):
        return _UNKNOWN
    return map_children(node, lambda part: _with_unknowns(part, ours))
