"""Linear dependence among polynomials, with coefficients that are free of the indices.

It is Gaussian elimination without fractions, with the pivots of Markowitz, "The elimination form of
the inverse and its application to linear programming". SymPy's own takes up to ten times as long.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from math import lcm
from typing import Any

from sympy import ZZ

from combexact.algebra.rings import Poly, positions
from combexact.budget import tick

_PRIME = 2**61 - 1
Monomial = tuple[int, ...]
Row = dict[int, Poly]


def modular_dependence(columns: Sequence[Poly]) -> tuple[list[int], list[Monomial]] | None:
    """Which earlier columns give the last one modulo a prime, and the monomials that decide it."""
    # Each reduced column carries the combination that made it, under integer keys.
    pivots: dict[Monomial, dict[Any, int]] = {}
    for number, column in enumerate(columns):
        tick()
        vector: dict[Any, int] = {
            monomial: int(c.numerator) * pow(int(c.denominator), -1, _PRIME) % _PRIME
            for monomial, c in column.items()
        }
        vector[number] = 1
        for monomial, pivot in pivots.items():
            if factor := vector.get(monomial):
                for key, value in pivot.items():
                    vector[key] = (vector.get(key, 0) - factor * value) % _PRIME
        vector = {key: value for key, value in vector.items() if value}
        if monomials := [key for key in vector if isinstance(key, tuple)]:
            inverse = pow(vector[max(monomials)], -1, _PRIME)
            pivots[max(monomials)] = {key: v * inverse % _PRIME for key, v in vector.items()}
        elif number == len(columns) - 1:
            return sorted(vector), list(pivots)
    return None


def dependence(
    columns: Sequence[Poly], indices: Collection[int], monomials: Sequence[Monomial]
) -> list[Poly] | None:
    """Coprime multipliers that cancel the columns' coefficients of these monomials in `indices`."""
    ring = columns[0].ring
    others = sorted(set().union(*map(positions, columns)).difference(indices)) or [min(indices)]
    narrow = ring.clone(symbols=tuple(ring.symbols[i] for i in others), domain=ZZ)
    scale = lcm(*(int(c.denominator) for column in columns for c in column.values()))
    rows: dict[Monomial, list[dict[Monomial, int]]] = {m: [{} for _ in columns] for m in monomials}
    for number, column in enumerate(columns):
        for degrees, coefficient in column.items():
            monomial = tuple(d * (i in indices) for i, d in enumerate(degrees))
            if monomial in rows:
                rest = tuple(degrees[i] * (i not in indices) for i in others)
                rows[monomial][number][rest] = int(coefficient * scale)
    sparse = [
        {number: narrow.from_dict(entry) for number, entry in enumerate(row) if entry}
        for row in rows.values()
    ]
    solution = _null_vector([_primitive(row) for row in sparse if row], len(columns) - 1, narrow)
    if solution is None:
        return None
    sign = 1 if solution[len(columns) - 1].LC > 0 else -1
    return [sign * solution.get(i, narrow.zero).set_ring(ring) for i in range(len(columns))]


def _null_vector(rows: list[Row], last: int, ring: Any) -> Row | None:
    """A solution that uses the last column, by elimination with the cheapest pivots first."""
    eliminated = []
    while rows:
        heights = Counter(column for row in rows for column in row)
        costs = [
            ((heights[column] - 1) * len(entry) * size, len(entry), number, column)
            for number, row in enumerate(rows)
            for size in [sum(map(len, row.values()))]
            for column, entry in row.items()
            if column != last
        ]
        if not costs:
            return None
        *_, number, column = min(costs)
        pivot = rows.pop(number)
        eliminated.append((column, pivot))
        rows = [rest for row in rows if (rest := _without(row, column, pivot))]
    solution = {last: ring.one}
    for column, pivot in reversed(eliminated):
        tick()
        known = (entry * solution[i] for i, entry in pivot.items() if i in solution)
        if total := sum(known, ring.zero):
            _, value, scale = total.cofactors(pivot[column])
            solution = {i: entry * scale for i, entry in solution.items()} | {column: -value}
    return solution


def _without(row: Row, column: int, pivot: Row) -> Row:
    if column not in row:
        return row
    tick()
    _, a, b = pivot[column].cofactors(row[column])
    others = (row.keys() | pivot.keys()) - {column}
    combined = {i: a * row.get(i, 0) - b * pivot.get(i, 0) for i in sorted(others)}
    return _primitive({i: entry for i, entry in combined.items() if entry})


def _primitive(row: Row) -> Row:
    """The row divided by the greatest common divisor of its entries."""
    common, *others = sorted(row.values(), key=len) or [1]
    for entry in others:
        if common == 1:
            return row
        common = common.gcd(entry)
    return {i: entry.quo(common) for i, entry in row.items()}
