"""Under the pessimistic method, a family overfits no less than one that it holds a copy of.

Both must have the same best algorithm, whose errors are among those of every other.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from combexact.errors import Rejected
from combexact.kernel.identities.proposition import oriented
from combexact.kernel.identities.rules import require
from combexact.kernel.theorems.arm_laws import Law
from combexact.kernel.theorems.counting import Count
from combexact.kernel.theorems.family import marked
from combexact.kernel.theorems.instance import OF_A_LAW, Instance
from combexact.kernel.theorems.reasons import Embedding
from combexact.kernel.theorems.subjects import OF_A_PART
from combexact.syntax.building import FALSE, ZERO, all_of, any_of, equal, fresh, total
from combexact.syntax.tree import Call, Compare, Name, Node, Number, children, substitute

EMBEDDING = "embedding"


class Marked(NamedTuple):
    """A part, of which an algorithm marks `many` from `first` on, or anywhere if that is None."""

    size: Node
    many: Node
    first: Node | None


@dataclass(frozen=True)
class Side:
    """A side's family in the claim's names. `common` are its wrong parts."""

    asked: tuple[str, tuple[Node, ...]]
    variables: tuple[str, ...]
    is_algorithm: Node
    parts: tuple[Marked, ...]
    common: tuple[Marked, ...]

    def at(self, values: Sequence[Node], node: Node) -> Node:
        require(len(values) == len(self.variables), "an algorithm needs a value for each variable")
        return substitute(node, dict(zip(self.variables, values, strict=True)))


def sides_of(instance: Instance, stated: Node, laws: Mapping[str, Law]) -> tuple[Side, Side]:
    """The smaller and the larger, if they ask one question under the pessimistic method."""
    large, relation, small = oriented(stated)
    one = _side(instance, small, laws, instance.integers)
    other = _side(instance, large, laws, {*instance.integers, *one.variables})
    require(relation == ">=" and one.asked == other.asked, "an embedding compares like with like")
    return one, other


def _side(instance: Instance, node: Node, laws: Mapping[str, Law], taken: Collection[str]) -> Side:
    name = node.name if isinstance(node, Name | Call) else ""
    require(name in instance.statement.quantities, "a side is no quantity")
    threshold, values = children(node), dict[str, Node]()
    if name in OF_A_PART:
        subject, threshold = instance.subjects[threshold[0]], threshold[1:]
        quantity, law, values = OF_A_PART[name], laws[subject.key], {**subject.values}
    elif name in OF_A_LAW and OF_A_LAW[name][1] != "P":
        quantity, law = OF_A_LAW[name][1], laws[OF_A_LAW[name][0] or instance.method]
    else:
        raise Rejected(f"an embedding says nothing of {name}")
    if not isinstance(law, Count):
        raise Rejected("an embedding needs a fixed number of arms")
    require(law.choice.method == "pessimistic", "an embedding needs the pessimistic method")
    require(all(isinstance(x, Name | Number) for x in threshold), "a threshold may have no value")
    marks, variables = law.choice.marks, list[str]()
    for variable in marks.variables:
        variables.append(fresh([variable], {*taken, *variables}))
        values[variable] = Name(variables[-1])
    parts: dict[bool, list[Marked]] = {False: [], True: []}
    for part in marks.parts:
        size, many, first = (substitute(x, values) for x in (part.size, marked(part), part.first))
        parts[part.wrong].append(Marked(size, many, None if part.segment else first))
    is_algorithm = substitute(marks.is_algorithm, values)
    return Side(
        (quantity, threshold), (*variables,), is_algorithm, (*parts[False],), (*parts[True],)
    )


def is_copy(small: Side, large: Side, places: Sequence[int]) -> Node:
    """That the larger's algorithm errs as the smaller's does, whose parts lie at these places."""
    are_places = len({*places} & {*range(len(large.parts))}) == len(places) == len(small.parts)
    require(are_places, "each part needs a part of its own to lie in")
    own = dict(zip(places, small.parts, strict=True))
    same = (_is_same(own.get(n, Marked(ZERO, ZERO, ZERO)), x) for n, x in enumerate(large.parts))
    return all_of([large.is_algorithm, *same])


def _is_same(part: Marked, around: Marked) -> Node:
    conditions = [Compare((part.size, around.size), ("<=",)), equal(part.many, around.many)]
    if around.first:
        starts = equal(part.first, around.first) if part.first else FALSE
        conditions.append(any_of([equal(part.many, ZERO), starts]))
    return all_of(conditions)


def unmarked(parts: Sequence[Marked]) -> Node:
    return all_of(equal(part.many, ZERO) for part in parts)


def check_embedding(instance: Instance, small: Side, large: Side, embedding: Embedding) -> None:
    known = instance.known
    sizes = (total(part.size for part in side.common) for side in (small, large))
    known.require(equal(*sizes), "the families may differ in their common errors")
    for side in (small, large):
        every = known.given(side.is_algorithm)
        every.require(unmarked(side.common), "an algorithm may lack a common error")
    known.require_whole(embedding.best)
    best = small.at(embedding.best, all_of([small.is_algorithm, unmarked(small.parts)]))
    known.require(best, "the smaller family may have no best algorithm")
    every = known.given(small.is_algorithm)
    every.require_whole(embedding.image)
    copy = large.at(embedding.image, is_copy(small, large, embedding.places))
    every.require(copy, "an algorithm may have no copy in the larger family")
