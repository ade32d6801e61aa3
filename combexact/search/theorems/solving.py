"""Asking z3 for points, the more typical the better."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import TypeVar

import z3

from combexact.budget import tick
from combexact.kernel.theorems.arithmetic import Z3, as_z3, new_solver
from combexact.kernel.theorems.building import filled
from combexact.search.identities.strategy import Stuck
from combexact.syntax.tree import Name, Node

Point = dict[str, int]
Result = TypeVar("Result")
Finding = tuple[Result, Sequence[Node]]
_SMALL, _MOVES = 60, 2


class Solver:
    """The integer points that meet some conditions. Its caller holds `arithmetic.LOCK`."""

    def __init__(self, conditions: Iterable[Node]) -> None:
        self._z3 = new_solver()
        for condition in conditions:
            self.add(condition)

    def add(self, condition: Node) -> None:
        self._z3.add(as_z3(condition))

    def excludes(self, conditions: Iterable[Node]) -> bool:
        """True only if no point meets these too."""
        tick()
        return bool(self._z3.check(*map(as_z3, conditions)) == z3.unsat)

    def point(self, names: Iterable[str], wishes: Sequence[Node] = ()) -> Point | None:
        """A point that meets many of the wishes, the earlier ones above all."""
        if not self._has([]):
            return None
        wanted = [*map(as_z3, wishes)]
        while not self._has(wanted):
            core = {x.get_id() for x in self._z3.unsat_core()}
            del wanted[max(n for n, x in enumerate(wanted) if x.get_id() in core)]
        return {name: self._value(as_z3(Name(name))) for name in names}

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
                if not (new := [x for x in far if x not in apart and not self.excludes([x])]):
                    break
                apart += new
                result, close = examine(self.point(names, [*apart, *wishes]) or point)
            yield result

    def lowest(self, point: Point, variables: Sequence[str], rank: Sequence[Node]) -> Point:
        """The point with those values of the variables that have the least rank."""
        fixed = [as_z3(Name(name)) == x for name, x in point.items() if name not in variables]
        for cost in map(as_z3, rank):
            self._has(fixed)
            least, stride = self._value(cost), 1
            while stride:
                if self._has([*fixed, cost <= least - stride]):
                    least, stride = self._value(cost), 2 * stride
                else:
                    stride //= 2
            fixed.append(cost == least)
        self._has(fixed)
        return point | {name: self._value(as_z3(Name(name))) for name in variables}

    def _has(self, conditions: list[Z3]) -> bool:
        tick()
        if (answer := self._z3.check(*conditions)) == z3.unknown:
            raise Stuck("z3 cannot settle the family's conditions, which are far from linear")
        return bool(answer == z3.sat)

    def _value(self, term: Z3) -> int:
        return int(self._z3.model().eval(term, True).as_long())


def typical(names: Sequence[str]) -> list[Node]:
    """Wishes for a point where no two bounds meet by chance."""
    nodes = [*map(Name, names)]
    wishes = [filled("x <= c", x=x, c=_SMALL) for x in nodes if x.name not in ("L", "l")]
    wishes += [filled("x >= 2", x=x) for x in nodes]
    return wishes + [filled("x > y + 1 or y > x + 1", x=x, y=y) for x, y in combinations(nodes, 2)]
