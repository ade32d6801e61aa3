"""The conditions under which formulas are turned into terms."""

from dataclasses import dataclass, field, replace
from itertools import count, islice

from combexact.algebra.linear import INDICES, Linear, Region
from combexact.algebra.rings import Poly
from combexact.kernel.identities.formulas import condition
from combexact.kernel.identities.goals import Goal, simplify_goal
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.space import Space
from combexact.kernel.identities.translate import goal_of
from combexact.syntax.tree import Compare, Node, Number


@dataclass(frozen=True)
class _InSpace(Proposition):
    """A proposition whose polynomials lie in a ring that was chosen beforehand."""

    chosen: Space

    @property
    def space(self) -> Space:
        return self.chosen


@dataclass(frozen=True)
class Setting:
    """A space with `spare` parameters, which stand for outer indices inside an inner sum."""

    space: Space
    given: tuple[Node, ...]
    spare: range
    # What would have let some step go on: the remainder of a form by a modulus, or knowing that a
    # polynomial in real names is not 0.
    residues: list[tuple[Linear, int]] = field(default_factory=list)
    poles: list[Poly] = field(default_factory=list)

    @staticmethod
    def of(node: Node, given: tuple[Node, ...], real: frozenset[str]) -> "Setting":
        claim = Proposition(is_zero(node), given, real)
        space, depth = claim.space, goal_of(claim, claim.statement).depth
        unused = (name for i in count() if (name := f"w{i}") not in space.names)
        wider = replace(space, integers=space.integers + tuple(islice(unused, max(depth - 1, 0))))
        return Setting(wider, given, range(INDICES + len(space.integers), wider.parameters.stop))

    def goal(self, node: Node, context: Region = ()) -> Goal:
        """The formula as terms. It is `Rejected` unless it is defined throughout."""
        conditions = (condition(context, self.space),) if context else ()
        claim = _InSpace(is_zero(node), self.given + conditions, frozenset(), self.space)
        return simplify_goal(goal_of(claim, claim.statement))


def is_zero(node: Node) -> Node:
    return Compare((node, Number(0)), ("==",))
