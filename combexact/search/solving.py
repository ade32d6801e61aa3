"""Asking z3 for points: the least, or the most typical."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import TypeVar

from combexact.algebra.hypotheses import rising_products
from combexact.algebra.smt import Solver
from combexact.errors import CombexactError
from combexact.exact.rational import Exact, exact
from combexact.syntax.building import all_of, equal, filled, number, total
from combexact.syntax.tree import Call, Name, Node
from combexact.syntax.values import value_of

Point = dict[str, int]
Result = TypeVar("Result")
# A result at a point, and the quantities that are near 0 there.
Finding = tuple[Result, Sequence[Node]]

_SMALL, _MOVES = 60, 2
_FARTHEST = 10**100
_COST = "#cost"


class Stuck(CombexactError):
    """The search has nothing more to try."""

    exit_status = 3


def smallest(solver: Solver, names: Sequence[str]) -> dict[str, Exact] | None:
    """A rational point whose integers have the least sum of absolute values that z3 finds."""
    sizes = (Call("abs", (Name(name),)) for name in names if name not in solver.real)
    return _least(solver, names, total(sizes), [], floor=0)


def _least(
    solver: Solver,
    names: Sequence[str],
    cost: Node,
    fixed: Sequence[Node],
    floor: int | None = None,
) -> dict[str, Exact] | None:
    """By steps that double while they lower the cost, and halve when they do not."""
    fixed, names = [*fixed, equal(Name(_COST), cost)], [*names, _COST]
    if not (solver.check(*fixed) and (best := solver.values(names))) or best[_COST] > _FARTHEST:
        return None
    stride = 1
    while stride:
        lower = int(best[_COST]) - stride
        may_be = floor is None or lower >= floor
        is_met = may_be and solver.check(*fixed, filled("x <= c", x=cost, c=lower))
        found = solver.values(names) if is_met else None
        best, stride = (found, 2 * stride) if found else (best, stride // 2)
    del best[_COST]
    return best


class Finder(Solver):
    """A solver over the integers that gives up, with `Stuck`, where z3 cannot tell."""

    def add(self, *conditions: Node) -> None:
        super().add(*conditions, *rising_products(all_of(conditions)))

    def point(self, names: Iterable[str], wishes: Sequence[Node] = ()) -> Point | None:
        """A point that meets many of the wishes, the earlier ones above all."""
        if not self._has():
            return None
        wanted = [*wishes]
        while not self._has(*wanted):
            del wanted[max(self.conflicting(wanted))]
        return _whole(self.values(names))

    def examined(
        self,
        names: Sequence[str],
        wishes: Sequence[Node],
        examine: Callable[[Point], Finding[Result]],
    ) -> Iterator[Result]:
        """What `examine` finds at a point, for as long as the caller's additions leave one.

        It also says which quantities are near 0 there. If that may be by chance, the point moves.
        """
        while (point := self.point(names, wishes)) is not None:
            result, close = examine(point)
            apart: list[Node] = []
            for _ in range(_MOVES):
                far = (filled("x > 1 or x < -2", x=x) for x in close)
                if not (new := [x for x in far if x not in apart and not self.excludes(x)]):
                    break
                apart += new
                result, close = examine(self.point(names, [*apart, *wishes]) or point)
            yield result

    def lowest(self, point: Point, variables: Sequence[str], rank: Sequence[Node]) -> Point:
        """The point with those values of the variables that have the least rank."""
        fixed = [equal(Name(name), number(x)) for name, x in point.items() if name not in variables]
        for cost in rank:
            point = point | _whole(_least(self, variables, cost, fixed))
            fixed.append(equal(cost, number(exact(value_of(cost, point)))))
        return point

    def _has(self, *conditions: Node) -> bool:
        if (answer := self.check(*conditions)) is None:
            raise Stuck(_UNSETTLED)
        return answer


_UNSETTLED = "z3 cannot settle the family's conditions, which are far from linear"


def _whole(values: dict[str, Exact] | None) -> Point:
    if values is None:
        raise Stuck(_UNSETTLED)
    return {name: int(x) for name, x in values.items()}


def typical(names: Sequence[str]) -> list[Node]:
    """Wishes for a point where no two bounds meet by chance."""
    nodes = [*map(Name, names)]
    wishes = [filled("x <= c", x=x, c=_SMALL) for x in nodes if x.name not in ("L", "l")]
    wishes += [filled("x >= 2", x=x) for x in nodes]
    return wishes + [filled("x > y + 1 or y > x + 1", x=x, y=y) for x, y in combinations(nodes, 2)]
