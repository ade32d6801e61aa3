"""Linear dependence among polynomials, with coefficients that are free of the indices."""

from collections.abc import Collection, Sequence
from functools import reduce
from math import lcm
from typing import Any

from sympy import ZZ
from sympy.polys.matrices import DomainMatrix

from combexact.prover.checker.space import Polynomial, positions
from combexact.prover.clock import tick

_PRIME = 2**61 - 1
Monomial = tuple[int, ...]


def modular_dependence(columns: Sequence[Polynomial]) -> tuple[list[int], list[Monomial]] | None:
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
    columns: Sequence[Polynomial], indices: Collection[int], monomials: Sequence[Monomial]
) -> list[Polynomial] | None:
    """Coprime multipliers that cancel the columns' coefficients of these monomials in `indices`."""
    ring = columns[0].ring
    others = sorted(set().union(*map(positions, columns)).difference(indices)) or [min(indices)]
    domain = ZZ[tuple(ring.symbols[i] for i in others)]
    scale = lcm(*(int(c.denominator) for column in columns for c in column.values()))
    rows: dict[Monomial, list[dict[Monomial, int]]] = {m: [{} for _ in columns] for m in monomials}
    for number, column in enumerate(columns):
        for degrees, coefficient in column.items():
            monomial = tuple(d * (i in indices) for i, d in enumerate(degrees))
            if monomial in rows:
                rest = tuple(degrees[i] * (i not in indices) for i in others)
                rows[monomial][number][rest] = int(coefficient * scale)
    entries = [[domain.ring.from_dict(entry) for entry in row] for row in rows.values()]
    matrix = DomainMatrix(entries, (len(entries), len(columns)), domain)
    for vector in matrix.to_sparse().nullspace().to_list():
        if vector[-1]:
            common = reduce(lambda a, b: a.gcd(b), sorted(filter(None, vector), key=len))
            common = common if vector[-1].LC * common.LC > 0 else -common
            return [entry.exquo(common).set_ring(ring) for entry in vector]
    return None
