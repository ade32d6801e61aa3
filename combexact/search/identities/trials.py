"""Inductions for an inequality, tried on samples first, and the steps that prepare one.

An induction takes the goal minus a multiple of itself one step back. If the multiple is the ratio
of one of the terms, that term goes; so the goals shrink until each summand shows its sign.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

from combexact.algebra.linear import INDICES, Linear
from combexact.algebra.projection import feasible
from combexact.algebra.rings import Poly, distinct, factors, positions
from combexact.errors import Rejected
from combexact.exact.rational import Exact
from combexact.kernel.identities.goals import Goal
from combexact.kernel.identities.rules import (
    Bound,
    Cases,
    Difference,
    Induction,
    Rule,
    Split,
    subgoals,
)
from combexact.kernel.identities.terms import Term, tidy
from combexact.search.identities import moves
from combexact.search.identities.samples import Sample, Samples, at, moved, polynomial_at

# Of a parameter, that may be taken one by one.
MOST_VALUES = 200
_TAIL_MULTIPLES = (1, 2, 4, 16)


@dataclass
class Trial:
    """An induction, and the value of its step at the samples that have an earlier point."""

    rule: Induction
    steps: dict[Sample, Exact]
    has_signs: bool

    @property
    def may_work(self) -> bool:
        return self.has_signs and all(value >= 0 for value in self.steps.values())


def trials_along(samples: Samples, directions: Iterable[Linear]) -> list[Trial]:
    goal, one = samples.goal, samples.goal.space.ring.one
    parts = [Term(one), *goal.terms, *map(_fixed_part, goal.terms)]
    found = []
    for direction in directions:
        rules: list[Induction] = []
        for term in (term for term in parts if not term.depth):
            with suppress(Rejected):
                if (rule := moves.by_ratio(term, direction)) and rule not in rules:
                    rules.append(rule)
        found += [trial_of(samples, rule) for rule in rules]
    return found


def _fixed_part(term: Term) -> Term:
    """The factorials, powers and products that are free of indices."""
    return Term(
        term.top.ring.one,
        factorials=tuple(x for x in term.factorials if not x[0].has_index),
        powers=tuple(x for x in term.powers if not x[1].has_index),
        products=tuple(x for x in term.products if not x.count.has_index),
    )


def trial_of(samples: Samples, rule: Induction) -> Trial:
    """The rule, turned so that its leading coefficient is positive."""
    order, steps, weights = len(rule.coefficients) - 1, {}, []
    for point in samples.points:
        earlier = [moved(point, rule.direction, -i) for i in range(order + 1)]
        if all(at(form, earlier[-1]) >= 0 for form in samples.goal.context):
            values = [x for x in map(samples.value, earlier) if x is not None]
            if len(values) > order:
                weights.append([polynomial_at(a, point) for a in rule.coefficients])
                steps[point] = sum(a * x for a, x in zip(weights[-1], values, strict=True))
    sign = -1 if any(lead < 0 for lead, *_ in weights) else 1
    turned = replace(
        rule,
        coefficients=tuple(a * sign for a in rule.coefficients),
        differences=tuple(Difference(d.term.scaled(sign), d.images) for d in rule.differences),
    )
    has_signs = all(sign * lead >= 0 >= sign * a for lead, *rest in weights for a in rest)
    return Trial(turned, {point: sign * x for point, x in steps.items()}, has_signs)


def _step(goal: Goal, rule: Induction) -> Goal | None:
    """What the recurrence leaves, whatever the signs."""
    with suppress(Rejected):
        left = subgoals(replace(goal, relation="=="), rule)
        return next((later for later in left if later.name == "step"), None)
    return None


def _size(goal: Goal) -> tuple[int, int, int]:
    tops = sum(len(term.top) for term in goal.terms)
    return sum(term.depth for term in goal.terms), len(goal.terms), tops


def inductions(samples: Samples, trials: list[Trial]) -> Iterator[Rule]:
    """Those that the samples allow, by how little they leave."""
    goal, ranked = samples.goal, []
    for trial in (trial for trial in trials if trial.may_work):
        if (step := _step(goal, trial.rule)) and _size(step) < _size(goal):
            ranked.append((_size(step), trial))
    for _, trial in sorted(ranked, key=lambda pair: pair[0]):
        for forget, strict in product((False, True)[: 1 + bool(goal.facts)], (False, True)):
            rule = replace(trial.rule, forget=forget, strict=strict)
            with suppress(Rejected):
                if goal.relation == ">" or not strict:
                    subgoals(goal, rule)
                    yield rule
                    break


def turning_points(samples: Samples, trials: list[Trial]) -> Iterator[Rule]:
    """Cases in each of which an induction may work: rising on one side, falling on the other."""
    goal, found = samples.goal, []
    for trial in (trial for trial in trials if trial.has_signs):
        direction = trial.rule.direction
        # An induction with nowhere to start is tried from a start of its own.
        starts = any(form.along(direction) > 0 for form in goal.context)
        step = _step(goal if starts else goal.assuming(direction + MOST_VALUES), trial.rule)
        if not step or _size(step) >= _size(goal):
            continue
        rules = list(sign_cases(samples, step, [t.top for t in step.terms] * (len(step.terms) < 3)))
        rules += _threshold(samples, direction, [p for p, x in trial.steps.items() if x < 0])
        rules += [Cases(direction, 0)] * (not starts and trial.may_work)
        found += [(_size(step), rule) for rule in rules]
    seen = []
    for _, rule in sorted(found, key=lambda pair: pair[0]):
        if rule not in seen:
            seen.append(rule)
            yield rule


def sign_cases(samples: Samples, goal: Goal, polynomials: list[Poly]) -> Iterator[Rule]:
    """Split where one of their factors changes its sign within the context of a related goal."""
    space = goal.space
    for factor in distinct(f for polynomial in polynomials for f in factors(polynomial)):
        if not positions(factor).isdisjoint(range(INDICES)):
            continue
        if linear := space.cleared(factor):
            form = linear[0]
            if feasible(*goal.context, form - 1) and feasible(*goal.context, ~form):
                yield Cases(form, 0)
        elif space.is_generic(factor):
            values = [polynomial_at(factor, point) for point in samples.points]
            if min(values, default=0) < 0 < max(values):
                yield Split(factor)


def _threshold(samples: Samples, direction: Linear, failures: list[Sample]) -> list[Rule]:
    """Set apart the first few values, if something fails only there."""
    last = max((at(direction, point) for point in failures), default=None)
    beyond = {
        x for point in samples.points if last is not None and (x := at(direction, point)) > last
    }
    bounded = last is not None and not feasible(
        *samples.goal.context, -direction + last - MOST_VALUES
    )
    return [Cases(direction - last, 0)] if last is not None and bounded and len(beyond) > 3 else []


def tails(samples: Samples, trials: list[Trial]) -> Iterator[Rule]:
    """Where a goal falls to a limit, as in Σ 1/j² <= 2, keep a multiple of its loss in hand."""
    goal, space = samples.goal, samples.goal.space
    for trial in trials:
        direction, (lead, trail) = trial.rule.direction, trial.rule.coefficients
        falls = trial.has_signs and trial.steps and all(x <= 0 for x in trial.steps.values())
        if not (falls and (step := _step(goal, trial.rule)) and _size(step)[:2] == (0, 1)):
            continue
        loss = replace(step.terms[0].scaled(-1), divisors=(*step.terms[0].divisors, lead))
        (position,) = direction.variables
        for growth, multiple in product((1, space.ring.gens[position]), _TAIL_MULTIPLES):
            bound, failures = tidy(loss.scaled(growth * multiple)), []
            surplus = samples.sum_of([*goal.terms, bound.scaled(-1)])
            for point in samples.points:
                earlier = moved(point, direction, -1)
                here, there = surplus(point), surplus(earlier) if samples.allows(earlier) else None
                if here is None or here < 0:
                    failures.append(moved(point, direction, 1))
                elif (
                    there is not None
                    and polynomial_at(lead, point) * here < -polynomial_at(trail, point) * there
                ):
                    failures.append(point)
            yield from (
                _threshold(samples, direction, failures)
                if failures
                else [Bound(bound, bound.depth)]
            )
