"""Lattice paths along a chain, for the `chain` engine. Each lane has its own prime.

A side's table counts the ways to take e objects on which the winner errs and g on which it does
not, in row e and column g. `spans[e]` holds the first and last column that can be nonzero.
"""

from combexact.engines.kernels import kernel
from combexact.engines.kernels.instructions import add, load, multiply, store, zeros
from combexact.engines.residues import Array


@kernel
def walk(
    losses: Array,
    leads: Array,
    least: int,
    most: int,
    moduli: Array,
    cells: Array,
    stride: int,
    spans: Array,
) -> int:
    """Fill one side's table, and return how many of its rows are in use.

    Each step decides one object, on which the winner errs if `losses` says so. After it, g - e
    must be at least its entry of `leads`. In the end, e + g must be from `least` to `most`.
    """
    p, rows, steps = load(moduli, 0), 1, len(losses)
    for lane in range(cells.shape[1]):
        cells[0, lane] = 1
    spans[0, 0] = spans[0, 1] = 0
    for step in range(steps):
        loss = losses[step]
        if loss and rows < len(spans):
            spans[rows, 0], spans[rows, 1] = stride, -1
            rows += 1
        for e in range(rows - 1, -1, -1):
            row, first, last = e * stride, spans[e, 0], spans[e, 1]
            # The cells that gain are those from `low` to `high`, from the cell `back` before each.
            low, high, back = first + 1, last + 1, 1
            if loss:
                low, high, back = spans[max(e - 1, 0), 0], spans[e - 1, 1] if e else -1, stride
            floor, ceiling = max(e + leads[step], least - (steps - 1 - step) - e), most - e
            low, high = max(low, floor), min(high, ceiling)
            first, last = max(first, floor), min(last, ceiling)
            if low <= high:
                if first > last:
                    first, last = low, low - 1
                for g in range(low, first):
                    store(cells, row + g, zeros())
                for g in range(last + 1, high + 1):
                    store(cells, row + g, zeros())
                first, last = min(first, low), max(last, high)
                for at in range(row + high, row + low - 1, -1):
                    store(cells, at, add(load(cells, at), load(cells, at - back), p))
            spans[e, 0], spans[e, 1] = (first, last) if first <= last else (stride, -1)
        while rows and spans[rows - 1, 1] < 0:
            rows -= 1
        if not rows:
            break
    return rows


@kernel
def join(
    left: Array,
    left_spans: Array,
    right: Array,
    right_spans: Array,
    stride: int,
    least: int,
    easy: Array,
    noisy: Array,
    moduli: Array,
    sums: Array,
    counts: Array,
) -> None:
    """Add the splits to `counts`, by the winner's train errors. Each has three Montgomery products.

    With `least + u` disputed objects, there are `noisy[x] * easy[u + x]` ways to fill a train set
    up with x objects on which everybody errs. `sums` is room for one vector for each u.
    """
    p, q = load(moduli, 0), load(moduli, 1)
    for s in range(min(len(left_spans) + len(right_spans) - 1, len(counts) - len(noisy) + 1)):
        for u in range(len(sums)):
            total, gains = zeros(), least + u - s
            for e in range(max(s - len(right_spans) + 1, 0), min(s + 1, len(left_spans))):
                here, there = e * stride, (s - e) * stride + gains
                low = max(left_spans[e, 0], gains - right_spans[s - e, 1])
                high = min(left_spans[e, 1], gains - right_spans[s - e, 0])
                for g in range(low, high + 1):
                    product = multiply(load(left, here + g), load(right, there - g), p, q)
                    total = add(total, product, p)
            store(sums, u, total)
        for x in range(len(noisy)):
            total = zeros()
            for u in range(len(sums)):
                total = add(total, multiply(load(sums, u), load(easy, u + x), p, q), p)
            total = multiply(total, load(noisy, x), p, q)
            store(counts, s + x, add(load(counts, s + x), total, p))
