"""The terms of a Fourier sum, for the `enclose` engine; `enclosing.fourier` explains them.

A path names a harmonic for each of the first rivals. A block's phase is the product of the roots
of unity of those rivals who differ from the winner on it.
"""

from typing import Any

import numpy as np

from combexact.engines.kernels import kernel
from combexact.engines.kernels.instructions import FLOATS, load, minus, plus, repeated, store, times
from combexact.engines.residues import Array

# How many vectors of paths are added to the table in one sweep.
_VECTORS = 4


@kernel
def _phases(path: Array, differs: Array, roots: Array, phases: Array) -> None:
    phases[:] = 1
    for rival in range(len(path)):
        root, row = roots[rival, path[rival]], differs[rival]
        for block in range(len(phases)):
            phases[block] *= root if row[block] else 1 + 0j


@kernel
def bound_children(
    paths: Array,
    differs: Array,
    roots: Array,
    sizes: Array,
    groups: Array,
    group_sizes: Array,
    spread: float,
    bounds: Array,
) -> None:
    """Bound the modulus of the generating function, for each path with each next harmonic.

    The blocks of a group get the same phase from the later rivals. `spread` is 2pq.
    """
    rival, count = paths.shape[1], bounds.shape[1]
    phases, sums = (
        np.empty(len(sizes), np.complex128),
        np.empty((len(group_sizes), 2), np.complex128),
    )
    cosines, sines = roots[rival].real.copy(), roots[rival].imag.copy()
    bases = np.empty(count)
    for i in range(len(paths)):
        _phases(paths[i], differs, roots, phases)
        sums[:] = 0
        for block in range(len(sizes)):
            sums[groups[block], differs[rival, block]] += sizes[block] * phases[block]
        own = bounds[i]
        own[:] = 1
        for group in range(len(group_sizes)):
            x, y, size = sums[group, 0], sums[group, 1], group_sizes[group]
            scale = spread / size
            for j in range(count):
                real = x.real + cosines[j] * y.real - sines[j] * y.imag
                imaginary = x.imag + cosines[j] * y.imag + sines[j] * y.real
                bases[j] = np.sqrt(1 - spread + scale * np.sqrt(real**2 + imaginary**2))
            while size:
                if size & 1:
                    for j in range(count):
                        own[j] *= bases[j]
                for j in range(count):
                    bases[j] *= bases[j]
                size >>= 1


@kernel
def _aligned(vectors: int) -> Array:
    """Zeroed vectors, none of which straddles two cache lines."""
    space = np.zeros((vectors + 1) * FLOATS)
    skip = np.int64(space.ctypes.data) // -8 % FLOATS
    return space[skip : skip + vectors * FLOATS].reshape(vectors, FLOATS)


@kernel
def _at(cells: Array, place: int) -> Any:
    """A vector of complex numbers, whose two parts are stored one after the other."""
    return load(cells, 2 * place), load(cells, 2 * place + 1)


@kernel
def _put(cells: Array, place: int, z: Any) -> None:
    store(cells, 2 * place, z[0])
    store(cells, 2 * place + 1, z[1])


@kernel
def _fused(x: Any, y: Any, z: Any) -> Any:
    """x + y*z."""
    real = minus(plus(x[0], times(y[0], z[0])), times(y[1], z[1]))
    return real, plus(plus(x[1], times(y[0], z[1])), times(y[1], z[0]))


@kernel
def _expand(odds: Array, objects: Array, q: float, low: int, high: int, cells: Array) -> None:
    """The coefficients from `low` up to `high` of the product of q*(1 + z*x) over the objects.

    An object's z is at its block's place in `odds`, and the last place holds 0. Each sweep takes
    four objects, whose previous inputs stay in registers.
    """
    n, zero, none = len(objects), (repeated(0.0), repeated(0.0)), len(odds) // 2 - 1
    for j in range(high):
        _put(cells, j, zero)
    store(cells, 0, repeated(1.0))
    for start in range(0, n, 4):
        left = n - start
        z1, z2 = _at(odds, objects[start]), _at(odds, objects[start + 1] if left > 1 else none)
        z3 = _at(odds, objects[start + 2] if left > 2 else none)
        z4 = _at(odds, objects[start + 3] if left > 3 else none)
        scale, x1, x2, x3, x4 = repeated(q ** min(left, 4)), zero, zero, zero, zero
        # The coefficients before the first, and those that lack them, cannot reach `low`.
        for j in range(max(low - left, 0), min(start + 5, high)):
            y0 = _at(cells, j)
            y1 = _fused(y0, z1, x1)
            y2 = _fused(y1, z2, x2)
            y3 = _fused(y2, z3, x3)
            y4 = _fused(y3, z4, x4)
            _put(cells, j, (times(scale, y4[0]), times(scale, y4[1])))
            x1, x2, x3, x4 = y0, y1, y2, y3


@kernel
def add_terms(
    paths: Array,
    weights: Array,
    differs: Array,
    roots: Array,
    wrong: Array,
    right: Array,
    p: float,
    q: float,
    e: int,
    g: int,
    table: Array,
) -> None:
    """Add the real parts of the paths' terms to a table that begins at (e, g).

    `wrong` and `right` list the blocks of the objects on which the winner errs, and of the others.
    Each lane has its own path.
    """
    (rivals, blocks), (rows, columns) = differs.shape, table.shape
    zero = repeated(0.0), repeated(0.0)
    odds, chosen = _aligned(2 * blocks + 2), _aligned(2 * rivals + 2)
    cells, sums = _aligned(2 * max(e + rows, g + columns)), _aligned(rows * columns)
    errs, rights = _aligned(2 * _VECTORS * rows), _aligned(2 * _VECTORS * columns)
    for sweep in range(0, len(paths), _VECTORS * FLOATS):
        for vector in range(_VECTORS):
            for lane in range(FLOATS):
                path = sweep + vector * FLOATS + lane
                weight, path = (weights[path], path) if path < len(paths) else (0j, 0)
                for rival in range(rivals + 1):
                    z = roots[rival, paths[path, rival]] if rival < rivals else weight
                    chosen[2 * rival, lane], chosen[2 * rival + 1, lane] = z.real, z.imag
            for block in range(blocks):
                _put(odds, block, (repeated(p / q), zero[1]))
            for rival in range(rivals):
                for block in range(blocks):
                    if differs[rival, block]:
                        _put(odds, block, _fused(zero, _at(odds, block), _at(chosen, rival)))
            _expand(odds, wrong, q, e, e + rows, cells)
            for row in range(rows):
                _put(errs, row * _VECTORS + vector, _at(cells, e + row))
            _expand(odds, right, q, g, g + columns, cells)
            for column in range(columns):
                term = _fused(zero, _at(cells, g + column), _at(chosen, rivals))
                _put(rights, column * _VECTORS + vector, term)
        _add_products(errs, rights, sums)
    for row in range(rows):
        for column in range(columns):
            total = 0.0
            for lane in range(FLOATS):
                total += sums[row * columns + column, lane]
            table[row, column] += total


@kernel
def _add_products(errs: Array, rights: Array, sums: Array) -> None:
    """The winner's errors lower a rival's lead, so their polynomial enters as its conjugate."""
    rows, columns = len(errs) // (2 * _VECTORS), len(rights) // (2 * _VECTORS)
    for row in range(rows):
        at = row * _VECTORS
        own = _at(errs, at), _at(errs, at + 1), _at(errs, at + 2), _at(errs, at + 3)
        for column in range(columns):
            total = load(sums, row * columns + column)
            for vector in range(_VECTORS):
                x, y = own[vector], _at(rights, column * _VECTORS + vector)
                total = plus(plus(total, times(x[0], y[0])), times(x[1], y[1]))
            store(sums, row * columns + column, total)
