"""The rules worth trying on a goal, most promising first."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, combinations, islice, permutations, product
from math import gcd

from combexact.algebra.linear import INDICES, Linear, Region, moving, zero
from combexact.algebra.projection import feasible
from combexact.algebra.rings import Poly, factors, positions
from combexact.kernel.identities.goals import NARROW, Goal
from combexact.kernel.identities.rules import (
    MOST_CASES,
    Cases,
    Difference,
    Induction,
    Residues,
    Rewrite,
    Rule,
    Unroll,
)
from combexact.kernel.identities.terms import Term, over_common_part, tidy
from combexact.search.identities.telescoping import Ansatz, Recurrence, ansatz, regular

_HIGHEST_ORDER = 6
_STRIP = 64
_MOST_CHANGES = 1000


def preparation(goal: Goal) -> Rule | None:
    """A case split that has to come before anything else."""
    return next(_preparations(goal, _deepest(goal)), None)


def moves(goal: Goal) -> Iterator[Rule]:
    """Each move removes a sum or a parameter from what is left to prove."""
    deepest = _deepest(goal)
    if goal.depth:
        yield from _matchings(goal, deepest)
        yield from antidifferences(goal, deepest)
        # A recurrence leaves strips along the limits that move, and more of them at each use.
        yield from unrollings(deepest, (), _STRIP, lambda form: any(form.slope[INDICES:]))
        yield from _inductions(goal, deepest)
        yield from unrollings(deepest, goal.context, MOST_CASES)
    else:
        yield from _product_inductions(goal)
    yield from _enumerations(goal, MOST_CASES)


def by_ratio(term: Term, direction: Linear) -> Induction | None:
    """The induction that removes a term with no sum, if it changes by a rational factor."""
    now, earlier = tidy(term), tidy(term.substitute(moving(direction, -1)))
    if now.shape != earlier.shape:
        return None
    here, before = over_common_part([now, earlier])[0]
    above, below = here.cancel(before)
    return Induction(direction, (below, -above), ())


def _product_inductions(goal: Goal) -> Iterator[Rule]:
    """A product may equal a term of another shape, as 1·3···(2n - 1) does."""
    for term in [term for term in goal.terms if term.products and len(goal.terms) > 1][:1]:
        counted = {i for _, form, _ in term.products for i in form.variables}
        axes = map(goal.space.origin.variable, sorted(counted))
        bases, direction = min((_base_cases(goal, d), d) for x in axes for d in (x, -x))
        if rule := Cases(direction, 0) if bases > MOST_CASES else by_ratio(term, direction):
            yield rule


def _deepest(goal: Goal) -> list[Term]:
    return [term for term in goal.terms if term.depth == goal.depth]


def _preparations(goal: Goal, terms: list[Term]) -> Iterator[Rule]:
    """Case splits after which the terms have no guard and the context has no thin direction."""
    for term in terms:
        yield from (Cases(form, 0) for form in term.region if not form.has_index)
    for form in goal.context:
        if not feasible(*goal.context, form - 1):
            smallest = min(abs(a) for a in form.slope if a)
            yield from _residues(goal, form, smallest)
    yield from _enumerations(goal, 3)
    for term in terms:
        for form in term.support:
            if not form.has_index:
                width = extent(goal.context, form, NARROW) if term.depth else 0
                if width is not None and feasible(*goal.context, ~form):
                    yield Cases(form, width)
            elif not feasible(
                *goal.context, *term.support, form - NARROW * gcd(*form.slope[:INDICES])
            ):
                yield from _straightenings(goal, term, form)


def _straightenings(goal: Goal, term: Term, form: Linear) -> Iterator[Rule]:
    """A step toward an index with coefficient ±1 in a narrow form, so that it can be sliced."""
    used = sorted((abs(a), i) for i, a in enumerate(form.slope[:INDICES]) if a)
    if len(used) == 1 or used[0][0] == 1:
        yield from _residues(goal, form, used[0][0])
        return
    # One step of Euclid's algorithm on two coefficients.
    (_, small), (_, large) = used[:2]
    images = [form.variable(i) for i in range(term.depth)]
    images[small] -= images[large] * (form.slope[large] // form.slope[small])
    yield Rewrite((Difference(term.scaled(-1), tuple(images)),))


def _residues(goal: Goal, form: Linear, modulus: int) -> Iterator[Rule]:
    for position in goal.space.parameters:
        if form.slope[position] % modulus:
            yield Residues(
                goal.space.names[position], modulus // gcd(modulus, form.slope[position])
            )


def extent(where: Region, form: Linear, limit: int) -> int | None:
    """How many values from 0 up the form can take, if that is within the limit."""
    if feasible(*where, form - limit):
        return None
    return bisect_left(range(limit), True, key=lambda width: not feasible(*where, form - width))


def unrollings(
    terms: list[Term], context: Region, limit: int, wanted: Callable[[Linear], bool] | None = None
) -> Iterator[Rule]:
    widths = (
        extent((*context, *term.support), form, limit)
        for term in terms
        for form in filter(wanted, term.support)
        if form.unit(range(term.depth)) is not None
    )
    if width := max(filter(None, widths), default=None):
        yield Unroll(width)


def _enumerations(goal: Goal, limit: int) -> Iterator[Rule]:
    widths = [(extent(goal.context, form, limit), form) for form in goal.context]
    if narrow := [(width, form) for width, form in widths if width and width > 1]:
        width, form = min(narrow)
        yield Cases(form, width)


def _matchings(goal: Goal, terms: list[Term]) -> Iterator[Rule]:
    """A change of indices that gives one sum the shape of another, and overlaps the two."""
    for first, second in combinations(terms, 2):
        # Sums of one shape already lie apart. If it is symmetric, they may cancel in another order.
        if first.shape == second.shape and (first.depth < 2 or first.top.LC * second.top.LC > 0):
            continue
        for images in _changes_of_indices(goal, first, second):
            moved = tidy(first.substitute(dict(enumerate(images))))
            if moved.shape == second.shape and feasible(
                *goal.context, *moved.region, *second.region
            ):
                yield Rewrite((Difference(first.scaled(-1), images),))
                return


def _changes_of_indices(goal: Goal, first: Term, second: Term) -> Iterable[tuple[Linear, ...]]:
    if first.depth > 1:
        indices = [*map(goal.space.origin.variable, range(first.depth))]
        return chain(permutations(indices), _affine_changes(indices, first, second))
    j = goal.space.origin.variable(0)
    sources, targets = ((*(f for f, _ in t.factorials), *t.region) for t in (first, second))
    # The image of j that turns a form of the first sum into a form of the second.
    return dict.fromkeys(
        (j + (target - source) * source.slope[0],)
        for source, target in product(sources, targets)
        if abs(source.slope[0]) == abs(target.slope[0]) == 1
    )


def _affine_changes(
    indices: list[Linear], first: Term, second: Term
) -> Iterator[tuple[Linear, ...]]:
    """Those that take a factorial in one index each to factorials of the second sum, and so all."""
    sources, targets = ([x for x in term.factorials if x[0].has_index] for term in (first, second))
    wanted = sorted((form.slope, exponent) for form, exponent in targets)
    if first.shape == second.shape or sorted(e for _, e in sources) != sorted(
        e for _, e in targets
    ):
        return
    options = []
    for i, j in enumerate(indices):
        alone = [
            (x, e) for x, e in sources if sum(map(abs, x.slope[:INDICES])) == abs(x.slope[i]) == 1
        ]
        options.append(
            [j + (y - x) * x.slope[i] for x, e in alone[:1] for y, f in targets if e == f]
        )
    for images in islice(product(*options), _MOST_CHANGES):
        moved = ((form.substitute(dict(enumerate(images))), e) for form, e in sources)
        if sorted((form.slope, exponent) for form, exponent in moved) == wanted:
            yield images


def antidifferences(goal: Goal, terms: list[Term]) -> Iterator[Rule]:
    """Gosper's algorithm in one index, or the same problem in all of them."""
    space, depth = goal.space, terms[0].depth
    choices = [[index] for index in reversed(range(depth))] + [list(range(depth))] * (depth > 1)
    for indices, term in product(choices, terms):
        found = ansatz(space, term, indices, space.origin, 0)
        if recurrence := found and found.solve():
            (lead,) = recurrence.coefficients
            poles = [f for f in _zeros(goal, [lead], goal.context) if not f.has_index]
            yield Cases(poles[0], 1) if poles else Rewrite(differences(goal, recurrence, lead))


def _inductions(goal: Goal, terms: list[Term]) -> Iterator[Rule]:
    """Creative telescoping along each parameter, lowest order first."""
    space = goal.space
    pending = [
        (term, space.origin.variable(i))
        for term, i in product(terms, space.parameters)
        if i in term.variables
    ]
    for order in range(1, _HIGHEST_ORDER + 1):
        options: list[tuple[tuple[int, ...], Linear, Ansatz]] = []
        for term, axis in list(pending):
            bases, direction = min((_base_cases(goal, d), -d) for d in (axis, -axis))
            if found := ansatz(space, term, range(term.depth), -direction, order):
                pending.remove((term, axis))
                options.append(((bases, len(found.unknowns)), -direction, found))
        singular = []
        for (bases, _), direction, found in sorted(options, key=lambda option: option[0]):
            if bases > MOST_CASES:
                yield Cases(direction, 0)
            elif recurrence := found.solve():
                if _is_singular(goal, recurrence):
                    singular.append((found, direction, recurrence))
                else:
                    yield _induction(goal, direction, recurrence)
        singular.sort(key=lambda option: option[2].coefficients[0].degree(*option[1].variables))
        for found, direction, recurrence in singular:
            if longer := regular(found, direction, recurrence):
                yield _induction(goal, direction, longer)
            yield _induction(goal, direction, recurrence)


def _induction(goal: Goal, direction: Linear, recurrence: Recurrence) -> Rule:
    added = differences(goal, recurrence, goal.space.ring.one)
    return Induction(direction, recurrence.coefficients, added)


def _is_singular(goal: Goal, recurrence: Recurrence) -> bool:
    """Whether the leading coefficient may have zeros that are on no hyperplane."""
    curved = (f for f in factors(recurrence.coefficients[0]) if not goal.space.cleared(f))
    return len(recurrence.coefficients) == 2 and any(
        len(positions(factor)) > 1 and not goal.space.has_generic(factor) for factor in curved
    )


def _base_cases(goal: Goal, direction: Linear) -> int:
    """How many a first-order induction has; more than is allowed if it has nowhere to start."""
    return sum(max(form.along(direction), 0) for form in goal.context) or MOST_CASES + 1


def _zeros(goal: Goal, polynomials: Iterable[Poly], where: Region) -> list[Linear]:
    cleared = (goal.space.cleared(f) for polynomial in polynomials for f in factors(polynomial))
    forms = dict.fromkeys(pair[0] for pair in cleared if pair)
    return [form for form in forms if feasible(*where, *zero(form))]


def differences(goal: Goal, recurrence: Recurrence, divisor: Poly) -> tuple[Difference, ...]:
    """The antidifferences over a divisor, cut so as to leave out their poles."""
    found = []
    for index, term in recurrence.antidifferences.items():
        pieces = [tidy(replace(term, divisors=(*term.divisors, divisor)))]
        for pole in _zeros(goal, pieces[0].divisors, (*goal.context, *term.region)):
            sides = (piece.within(side) for piece in pieces for side in (pole - 1, ~pole))
            pieces = [piece for piece in sides if feasible(*goal.context, *piece.support)]
        images = tuple(goal.space.origin.variable(i) + int(i == index) for i in range(term.depth))
        found += [Difference(piece, images) for piece in pieces]
    return tuple(found)
