"""A witness: a point that meets all the hypotheses of a statement, so that it says something."""

from collections.abc import Iterator, Mapping
from random import Random

from gmpy2 import mpq

from combexact.algebra.smt import Solver
from combexact.algebra.smtlib import is_arithmetic, meaning_of
from combexact.errors import Rejected, TooLarge, Undecided, Undefined
from combexact.exact.rational import Exact
from combexact.syntax.building import equal, filled, number
from combexact.syntax.tree import Name, conjuncts, free_names, substitute
from combexact.syntax.values import value_of
from combexact.theory.points import coordinates, scope_at
from combexact.theory.statement import Statement

Witness = Mapping[str, Exact]

# The sizes within which one is looked for, and the points that are tried within each.
_SIZES, _TRIES = (2, 3, 4, 6, 9, 16, 64, 2**8, 2**10, 2**12, 2**16, 2**24, 2**64), 24


def witness_names(statement: Statement) -> tuple[str, ...]:
    return (
        *statement.evaluable.integers,
        *["eps"] * statement.uses_eps,
        *coordinates(statement, 1),
    )


def is_witness(statement: Statement, method: str, point: Witness) -> bool:
    """By the plain evaluator, with any quantity counted by its definition."""
    if any(point[name].denominator != 1 for name in witness_names(statement) if name != "eps"):
        return False
    statement = statement.evaluable
    hypotheses = [*statement.given, *[statement.eps.condition] * statement.uses_eps]
    try:
        # Every subset must have a member, even one that no hypothesis names.
        if statement.subsets:
            scope_at(statement, method, point, [x.name for x in statement.subsets])
        return all(
            value_of(x, scope_at(statement, method, point, free_names(x))) for x in hypotheses
        )
    except (Undefined, Undecided, TooLarge):
        return False


def find_witness(statement: Statement, method: str) -> Witness:
    """A small one, unless this raises `Rejected`."""
    for point in _candidates(statement.evaluable):
        if is_witness(statement, method, point):
            return point
    raise Rejected("no values were found that meet the hypotheses, so the claim may say nothing")


def _candidates(statement: Statement) -> Iterator[Witness]:
    """Seeded points that meet those hypotheses which z3 can take."""
    names, random = (*statement.integers, *["eps"] * statement.uses_eps), Random(0)
    given = (
        substitute(x, {"k": filled("L - l")}) for x in (*statement.given, statement.eps.condition)
    )
    # Where eps is rounded, z3 leaves it to chance.
    usable = (x for x in conjuncts(*given) if free_names(x) <= {*names} and is_arithmetic(x))
    solver = Solver([x for x in usable if "eps" not in meaning_of(x).floored], real=["eps"])
    if solver.excludes():
        raise Rejected("no values meet the hypotheses, so the claim says nothing")
    low, high = statement.eps.low, statement.eps.high
    for size in _SIZES:
        small = [filled("-c <= x <= c", x=Name(x), c=size) for x in statement.integers]
        for attempt in range(_TRIES if solver.check(*small) else 0):
            values: dict[str, Exact] = {x: random.randint(0, size) for x in statement.integers}
            values["eps"] = low + (high - low) * mpq(random.randint(0, 24), 24)
            chosen = random.sample(names, random.randint(1, len(names))) if attempt else []
            wishes = [equal(Name(x), number(values[x])) for x in chosen]
            while not solver.check(*small, *wishes) and wishes:
                wishes.pop()
            if solver.check(*small, *wishes) and (point := solver.values(names)):
                ranges = coordinates(statement, min(int(point["L"]), _SIZES[4]))
                for _ in range(_TRIES if ranges else 1):
                    yield point | {x: random.randrange(r.start, r.stop) for x, r in ranges.items()}
