"""Deciding one relation at one point of its parameters, for every eps.

If it is made of step functions of eps, one merge of those decides it. Otherwise eps sweeps over its
interval, and only the sums are worked out as step functions beforehand.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Any

from combexact.catalog.quantities import QUANTITIES
from combexact.errors import Undecided, Undefined
from combexact.formulas.evaluator.generated import generated
from combexact.formulas.evaluator.ramps import EPS, varies
from combexact.formulas.evaluator.steps import Steps, Unfit, Window, extent
from combexact.syntax.building import all_of
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Fold,
    Node,
    Number,
    VectorSum,
    free_names,
    map_children,
)
from combexact.theory.statement import Statement, Thresholds
from combexact.verification.thresholds import Outcome, decide

Values = Mapping[str, Any]

_NOT_ADMITTED, _HOLDS, _FAILS = Outcome(), Outcome(tried=True), Outcome(tried=True, failure={})
_OF_ONE_CASE = ("split", "choice", "part of a law")
_STANDING = Call("standing", (EPS,))
_IS_ADMITTED, _IS_TRUE = (Compare((_STANDING, Number(n)), (">",)) for n in (0, 1))


class Condition:
    """One that is to hold for every eps that meets `varying`. Equal values decide it once."""

    def __init__(self, statement: Statement, tree: Node, varying: tuple[Node, ...] = ()) -> None:
        self.tree, self.varying, self.thresholds = tree, varying, statement.eps
        names = free_names(tree).union(*map(free_names, varying))
        measured = sorted(names.intersection(statement.quantities))
        own = sorted(names - {"eps", *measured})
        self.names, self.uses_eps = (*own, *measured), "eps" in names
        self._own, self._measured = _getter(own), _getter(measured)
        # Functions of a case's splits or subsets are new for each case.
        recurs = all(x in QUANTITIES and QUANTITIES[x].kind not in _OF_ONE_CASE for x in measured)
        self._remembered = lru_cache(maxsize=2**13 * recurs)(self.within)

    def arguments(self, values: Values, seen: Values) -> tuple[Any, ...]:
        """The values of its `names`, from those of a point and from the quantities."""
        return self._own(values) + self._measured(seen)

    def at(self, values: Values, seen: Values) -> Outcome:
        return self._remembered(self._own(values) + self._measured(seen))

    def within(self, arguments: tuple[Any, ...], interval: Thresholds | None = None) -> Outcome:
        """The outcome for an interval of eps, by default the statement's."""
        interval = interval or self.thresholds
        window = (interval.low, not interval.with_low), (interval.high, interval.with_high)
        try:
            standing = self._standing(*arguments, window)
        except Unfit:
            return self._swept(arguments, interval, window)
        if not self.uses_eps:
            return _HOLDS if standing == 2 else _FAILS
        if 1 not in extent(standing):
            return _HOLDS if standing else _NOT_ADMITTED
        return decide(_IS_TRUE, {"standing": _as_function(standing)}, interval, [_IS_ADMITTED])

    @cached_property
    def _standing(self) -> Callable[..., Any]:
        """At each eps, 0 if the hypotheses fail, 1 if the relation does, and 2 if it holds."""
        tree = Add((Bracket(all_of(self.varying)), Bracket(all_of([*self.varying, self.tree]))))
        return generated(tree, (*self.names, "eps")) or _unfit

    def _swept(self, arguments: tuple[Any, ...], interval: Thresholds, window: Window) -> Outcome:
        tree, scope = self.tree, dict(zip(self.names, arguments, strict=True))
        outline, sums = self._separated
        with suppress(Unfit):
            scope |= {name: _as_function(f(*arguments, window)) for name, f in sums.items()}
            tree = outline
        return decide(tree, scope, interval if self.uses_eps else None, self.varying)

    @cached_property
    def _separated(self) -> tuple[Node, dict[str, Callable[..., Any]]]:
        """The tree with a call for each fold that is a step function, and what gives those."""
        sums: dict[str, Callable[..., Any]] = {}

        def replaced(node: Node) -> Node:
            if not isinstance(node, Fold | VectorSum):
                return map_children(node, replaced)
            if not (function := generated(node, (*self.names, "eps"))):
                return node
            sums[name := f"#fold {len(sums)}"] = function
            return Call(name, (EPS,) * varies(node))

        return replaced(self.tree), sums


class Relation(Condition):
    """A statement's relation, or another `tree`, under the statement's hypotheses."""

    def __init__(self, statement: Statement, tree: Node | None = None) -> None:
        varying = tuple(filter(varies, statement.stated))
        super().__init__(statement, tree or statement.formula, varying)
        fixed = [node for node in statement.stated if node not in varying]
        # Those that need no enumeration go first.
        fixed.sort(key=lambda node: not free_names(node).isdisjoint(statement.quantities))
        self.fixed = [Condition(statement, node) for node in fixed]

    @property
    def hypotheses(self) -> Sequence[Node]:
        return (*(hypothesis.tree for hypothesis in self.fixed), *self.varying)

    def admits(self, values: Values, seen: Values) -> bool:
        """Whether the hypotheses without eps hold."""
        return all(x.at(values, seen).failure is None for x in self.fixed)

    def decide(self, values: Values, seen: Values) -> Outcome:
        try:
            for hypothesis in self.fixed:
                if hypothesis.at(values, seen).failure is not None:
                    return _NOT_ADMITTED
            return self.at(values, seen)
        except (Undefined, Undecided) as error:
            return Outcome(problem=str(error), is_undefined=isinstance(error, Undefined))


def _getter(names: Sequence[str]) -> Callable[[Values], tuple[Any, ...]]:
    if names[1:]:
        return itemgetter(*names)
    return (lambda values: (values[names[0]],)) if names else (lambda values: ())


def _as_function(steps: Any) -> Callable[..., Any]:
    return steps if type(steps) is Steps else lambda *eps: steps


def _unfit(*arguments: Any) -> None:
    raise Unfit
