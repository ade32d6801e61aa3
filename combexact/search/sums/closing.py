"""Taking the sums out of terms: by Gosper's algorithm, from the inside, or by a recurrence."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, product
from math import gcd

from combexact.algebra.linear import INDICES, Linear, Region, region
from combexact.algebra.projection import essential, shadows
from combexact.algebra.rings import Poly, compose, factors, positions
from combexact.errors import Rejected
from combexact.kernel.identities.goals import Goal, simplify_goal
from combexact.kernel.identities.rules import Residues, Rewrite, Rule, subgoals
from combexact.kernel.identities.terms import Term
from combexact.search.identities.moves import (
    antidifferences,
    differences,
    extent,
    preparation,
    unrollings,
)
from combexact.search.identities.telescoping import Ansatz, ansatz
from combexact.search.sums.cover import cover
from combexact.search.sums.hypergeometric import NoClosedForm
from combexact.search.sums.recurrences import applied, solved
from combexact.search.sums.setting import Setting

# The highest of a recurrence that is solved.
SOLVED_ORDER = 4
_STRIP = 64
_PERIODS = (2, 3, 4, 6)

Way = Callable[[], list[Term]]


@dataclass(frozen=True)
class Closer:
    setting: Setting
    order: int = SOLVED_ORDER
    _known: dict[object, list[Term]] = field(default_factory=dict)

    def closed(self, goal: Goal, ceiling: int = INDICES + 1) -> list[Term]:
        """Equal terms with as few indices as can be found.

        Only terms with fewer than `ceiling` indices are given a recurrence, so that solving one
        does not lead to the next for ever.
        """
        if not goal.depth:
            return list(goal.terms)
        key = goal.terms, goal.context, ceiling > goal.depth or ceiling
        if key not in self._known:
            self._known[key] = self._closed(goal, ceiling)
        return self._known[key]

    def below(self, depth: int, goal: Goal, ceiling: int = INDICES + 1) -> list[Term]:
        """Equal terms, all with fewer than `depth` indices."""
        terms = self.closed(goal, ceiling)
        if any(term.depth >= depth for term in terms):
            raise NoClosedForm
        return terms

    def _closed(self, goal: Goal, ceiling: int) -> list[Term]:
        if len(goal.terms) == 1:
            return _first(self._ways(goal, ceiling), goal.terms)
        apart = (self.closed(replace(goal, terms=(term,)), ceiling) for term in goal.terms)
        terms = [term for part in apart for term in part]
        sums = simplify_goal(replace(goal, terms=tuple(term for term in terms if term.depth)))
        # Sums that have no closed form may have one together.
        together = len(sums.terms) > 1 and sums.depth < ceiling
        rest = _first(self._together(sums, ceiling) if together else (), sums.terms)
        return [term for term in terms if not term.depth] + rest

    def _together(self, goal: Goal, ceiling: int) -> Iterator[Way]:
        if rule := preparation(goal):
            yield partial(self._after, goal, rule, ceiling)
        else:
            yield from self._by_recurrence(goal)

    def _ways(self, goal: Goal, ceiling: int) -> Iterator[Way]:
        (term,), depth = goal.terms, goal.depth
        if plain := _without_floor(term):
            yield lambda: self.closed(simplify_goal(replace(goal, terms=(plain,))), ceiling)
            return
        if needed := essential(shadow(term.support, range(depth)), goal.context):
            inside = simplify_goal(goal.assuming(*needed))
            yield lambda: [t.within(*needed) for t in self.below(depth, inside, ceiling)]
            return
        if rule := preparation(goal):
            yield partial(self._after, goal, rule, ceiling)
            return
        for rule in chain(antidifferences(goal, [term]), unrollings([term], goal.context, _STRIP)):
            yield partial(self._after, goal, rule, ceiling)
        if depth < ceiling:
            for index in reversed(range(depth) if depth > 1 else ()):
                yield partial(self._from_inside, goal, index)
            yield from self._by_recurrence(goal)

    def _after(self, goal: Goal, rule: Rule, ceiling: int) -> list[Term]:
        if isinstance(rule, Residues):
            self.setting.residues.append(_dividend(goal, rule))
            raise NoClosedForm
        return [
            term.within(*case.assumed)
            for case in subgoals(goal, rule)
            for term in self.below(goal.depth, case, ceiling)
        ]

    def _from_inside(self, goal: Goal, index: int) -> list[Term]:
        """Sum over one index, with the others as parameters, and then over those."""
        (term,), variable = goal.terms, goal.space.origin.variable
        used = term.variables.union(*(form.variables for form in goal.context))
        free = [position for position in self.setting.spare if position not in used]
        outer = dict(zip((i for i in range(term.depth) if i != index), free, strict=False))
        if len(outer) < term.depth - 1:
            raise NoClosedForm
        images = {index: variable(0)} | {i: variable(spare) for i, spare in outer.items()}
        inner = replace(term.substitute(images), depth=1)
        around = shadow(inner.support, [0])
        inside = simplify_goal(replace(goal.assuming(*around), terms=(inner,)))
        value = replace(inside, terms=tuple(self.below(1, inside)))
        back = {spare: variable(i) for i, spare in enumerate(outer.values())}
        terms = (
            replace(part.within(*around).substitute(back), depth=term.depth - 1)
            for part in cover(self.setting, value)[1]
        )
        return self.closed(simplify_goal(replace(goal, terms=tuple(terms))))

    def _by_recurrence(self, goal: Goal) -> Iterator[Way]:
        for direction, found in recurrences(goal, self.order):
            yield partial(self._solved, goal, direction, found)

    def _solved(self, goal: Goal, direction: Linear, found: Ansatz) -> list[Term]:
        (n,), depth = direction.variables, goal.depth
        coefficients, rest = telescoped(goal, direction, found)
        right = self.below(depth, rest, ceiling=depth)
        # Mirrored, the direction is upward. Mirroring twice changes nothing.
        mirror = {n: direction}
        a = [compose(coefficient, mirror) for coefficient in coefficients]

        def close(case: Goal, ceiling: int = INDICES + 1) -> list[Term]:
            return self.below(depth, case, ceiling)

        try:
            right = [term.substitute(mirror) for term in right]
            finish = partial(close, ceiling=depth)
            terms = solved(goal.substitute(mirror), a, right, n, close, finish)
        except NoClosedForm:
            axis = direction.variable(n)
            self.setting.residues.extend((axis, period) for period in _periods(a, n))
            raise
        return [term.substitute(mirror) for term in terms]


def _first(ways: Iterable[Way], otherwise: Sequence[Term]) -> list[Term]:
    with suppress(Rejected):
        for way in ways:
            with suppress(NoClosedForm, Rejected):
                return way()
    return list(otherwise)


def recurrences(
    goal: Goal, highest: int, directions: Sequence[Linear] = ()
) -> Iterator[tuple[Linear, Ansatz]]:
    """Zeilberger's algorithm on a deepest sum, along each parameter that has a first value."""
    space, term = goal.space, max(goal.terms, key=lambda term: term.depth)

    def entries(direction: Linear) -> tuple[int, int]:
        steps = [step for form in goal.context if (step := form.along(direction)) > 0]
        return max(steps), len(steps)

    pending = []
    for axis in (space.origin.variable(i) for i in space.parameters if i in term.variables):
        starting = [d for d in (axis, -axis) if any(f.along(d) > 0 for f in goal.context)]
        pending += sorted(starting, key=entries)[:1]
    pending = list(directions) or pending
    for order in range(1, highest + 1):
        tried = ((d, ansatz(space, term, range(term.depth), d, order)) for d in pending)
        options = {direction: found for direction, found in tried if found}
        pending = [direction for direction in pending if direction not in options]
        yield from sorted(options.items(), key=lambda x: (entries(x[0]), len(x[1].unknowns)))


def telescoped(goal: Goal, direction: Linear, found: Ansatz) -> tuple[list[Poly], Goal]:
    """The coefficients of a recurrence, and what it leaves of the goal's terms."""
    recurrence = found.solve()
    if recurrence is None or not recurrence.coefficients[-1]:
        raise NoClosedForm
    left = applied(goal, recurrence.coefficients, direction)
    rule = Rewrite(differences(left, recurrence, goal.space.ring.one))
    return list(recurrence.coefficients), next(subgoals(left, rule), replace(left, terms=()))


def shadow(forms: Region, indices: Iterable[int]) -> Region:
    """Conditions on the other variables without which the region has no point."""
    for i in indices:
        crossed = shadows(forms, partial(_slope, i))
        forms = essential(region(*(form for form in forms if not form.slope[i]), *crossed))
    return forms


def _slope(index: int, form: Linear) -> int:
    return form.slope[index]


def _without_floor(term: Term) -> Term | None:
    """The term without an index that is the floor of a quotient and serves only as a limit."""
    used = replace(term, region=()).variables
    for i, low, high in product(range(term.depth), term.region, term.region):
        step, others = low.slope[i], [form for form in term.region if form not in (low, high)]
        pinned = step > 1 and low + high == Linear((0,) * len(low.slope), step - 1)
        if pinned and i not in used and all(abs(form.slope[i]) <= 1 for form in others):
            forms = (
                (high if form.slope[i] > 0 else low) + form * step if form.slope[i] else form
                for form in others
            )
            renumbered = {k: low.variable(k - 1) for k in range(i + 1, term.depth)}
            return replace(term, region=region(*forms), depth=term.depth - 1).substitute(renumbered)
    return None


def _dividend(goal: Goal, rule: Residues) -> tuple[Linear, int]:
    """The form and the modulus for whose sake a parameter is split."""
    support = max(goal.terms, key=lambda term: term.depth).support
    for form in support:
        modulus, rest = gcd(*form.slope[:INDICES]), Linear((0,) * INDICES + form.slope[INDICES:])
        narrow = modulus > 1 and extent((*goal.context, *support), form, modulus + 1)
        if narrow and abs(rest.slope[goal.space.position(rule.name)]) == 1:
            return max(rest, -rest), modulus
    return goal.space.origin.variable(goal.space.position(rule.name)), rule.modulus


def _periods(a: Sequence[Poly], n: int) -> list[int]:
    """A modulus in whose classes a recurrence with no hypergeometric solution may have some."""
    if (gap := gcd(*(i for i, coefficient in enumerate(a) if coefficient))) > 1:
        return [gap]
    if len(a) == 2 or any(map(positions, a)):
        return []
    x = a[0].ring.gens[n]
    parts = factors(sum((c * x**i for i, c in enumerate(a)), a[0].ring.zero))
    return [m for m in _PERIODS if all((x**m).div(part)[1].is_ground for part in parts)][:1]
