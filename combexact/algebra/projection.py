"""Fourier-Motzkin elimination, and by it the question whether a region has an integer point.

Where elimination is exact is as in Pugh, "The Omega test: a fast and practical integer programming
algorithm for dependence analysis". z3 takes the other cases.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import TypeVar

from combexact.algebra.linear import Linear, Region, region
from combexact.algebra.polynomials import Polynomial
from combexact.budget import tick
from combexact.exact.rational import Exact
from combexact.syntax.building import total
from combexact.syntax.tree import Compare, Mul, Name, Node, Number

Form = TypeVar("Form", Linear, Polynomial)
# Beyond this many inequalities, elimination gives up.
_MOST_FORMS = 60


def shadows(forms: Sequence[Form], slope: Callable[[Form], Exact]) -> list[Form]:
    """That each lower bound on a variable is at most each upper one. All forms are at least 0."""
    sloped = [(form, int(a)) for form in forms if (a := slope(form))]
    lower, upper = [x for x in sloped if x[1] > 0], [x for x in sloped if x[1] < 0]
    return [low * -b + high * a for (low, a), (high, b) in product(lower, upper)]


def projected(
    forms: Region, variables: Iterable[int], normal: Callable[..., Region]
) -> tuple[Region, bool]:
    """What follows without the variables, and whether each integer point of that has one above it.

    `normal` tidies the forms after each step, and keeps a constant only if it is negative.
    """
    left, is_exact = set(variables), True
    while forms and left and not any(form.is_constant for form in forms):
        columns = [*zip(*[form.slope for form in forms], strict=True)]
        (_, is_inexact, _), i = min([(_elimination_cost(columns[i]), i) for i in left])
        left = {j for j in left if j != i and any(columns[j])}
        kept, new = [f for f in forms if not f.slope[i]], shadows(forms, _slope_at(i))
        if len(new) > _MOST_FORMS:
            new, is_exact = [], False
        forms, is_exact = normal(*kept, *new), is_exact and not is_inexact
    return forms, is_exact


def _slope_at(position: int) -> Callable[[Linear], int]:
    return lambda form: form.slope[position]


@lru_cache(maxsize=2**14)
def _elimination_cost(column: tuple[int, ...]) -> tuple[bool, bool, int]:
    above = len([a for a in column if a > 0])
    below = len(column) - above - column.count(0)
    return not above + below, max(column) > 1 and min(column) < -1, above * below


def feasible(*forms: Linear) -> bool:
    """False only if no integer point makes all the forms nonnegative."""
    tick()
    return _feasible(region(*forms))


def implies(known: Region, form: Linear) -> bool:
    return not feasible(*known, ~form)


def essential(forms: Region, known: Region = ()) -> Region:
    """The same points of `known`, described without the forms that the others imply."""
    kept = list(forms)
    for form in forms:
        others = [other for other in kept if other != form]
        if implies((*known, *others), form):
            kept = others
    return tuple(kept)


@lru_cache(maxsize=100_000)
def _feasible(forms: Region) -> bool:
    columns = zip(*[form.slope for form in forms], strict=True)
    variables = [i for i, column in enumerate(columns) if any(column)]
    contradiction, is_exact = projected(forms, variables, region)
    if contradiction or is_exact:
        return not contradiction
    from combexact.algebra.smt import Solver

    return not Solver(map(_as_condition, forms)).excludes()


def _as_condition(form: Linear) -> Node:
    terms = (Mul((Number(a), Name(f"x{i}"))) for i, a in enumerate(form.slope) if a)
    return Compare((total(terms), Number(-form.constant)), (">=",))
