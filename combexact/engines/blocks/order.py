"""In which order to decide the blocks of like objects. It affects the work, never the counts.

The states of a layer are the vectors of train errors that the earlier objects can produce and the
later ones can tell apart. Each side spans an ellipsoid, and the product of the two volumes is
roughly proportional to the layer's width. A local search lowers the sum of those products.
"""

from dataclasses import dataclass

import numpy as np

from combexact.engines.residues import Array

# The variance of a lattice cell, and that of the roots along the diagonal, in units of one object.
_CELL = 0.5
_ROOTS = 30.0
# With shared ties, by what part each further twin in a class multiplies the states.
_SPLITTING = 0.2
_SEARCH_FLOPS = 10**8
_MODELLED_BLOCKS = 500


@dataclass(frozen=True)
class Order:
    """The disputed objects' rows, and the logarithm of each layer's width, up to a constant."""

    rows: Array
    profile: Array

    def with_shared_ties(self) -> "Order":
        """Then each class of twins has a node, and how many of them tie splits the states."""
        classes, factors = np.zeros(self.rows.shape[1], np.int64), []
        for row in [0, *self.rows[::-1]]:
            sizes = np.bincount(keys := 2 * classes + row)
            classes, sizes = (sizes > 0).cumsum()[keys] - 1, sizes[sizes > 0]
            factors.append(np.log(len(sizes)) + np.log1p(_SPLITTING * (sizes - 1)).sum())
        return Order(self.rows, self.profile + factors[::-1])


class Blocks:
    """The distinct rows on which the contestants differ, and how many objects have each."""

    def __init__(self, table: Array) -> None:
        disputed = table[table.min(axis=1) < table.max(axis=1)]
        packed = np.packbits(disputed, axis=1)
        keys = packed.view(f"V{packed.shape[1]}").ravel()
        _, first, self.sizes = np.unique(keys, return_index=True, return_counts=True)
        self.rows = disputed[first].astype(np.int64)

    def plain_order(self) -> Order:
        """An order that costs next to nothing to find. Its widths are guessed to peak midway."""
        blocks = self._by_elimination()
        rows = np.repeat(self.rows[blocks], self.sizes[blocks], axis=0)
        layers = np.arange(len(rows) + 1)
        return Order(rows, 2 * np.log1p(np.minimum(layers, layers[::-1])))

    def searched_orders(self) -> list[Order]:
        """Local optima from several starts."""
        if not 1 < len(self.rows) <= _MODELLED_BLOCKS:
            return []
        model = _WidthModel(self.rows, self.sizes)
        starts = [self._by_elimination(), model.greedy(), model.greedy(backward=True)]
        found = {tuple(model.improve(start[::way])) for start in starts for way in (1, -1)}
        return [model.order(np.array(blocks)) for blocks in sorted(found)]

    def _by_elimination(self) -> Array:
        """Finish the contestant with the fewest errors left, whose demand then leaves."""
        waiting = np.argsort(-self.rows.sum(axis=1), kind="stable")
        supply, order = self.sizes @ self.rows, [waiting[:0]]
        while len(waiting):
            chosen = self.rows[waiting, np.where(supply, supply, supply.max() + 1).argmin()] == 1
            order.append(waiting[chosen])
            supply -= self.sizes[order[-1]] @ self.rows[order[-1]]
            waiting = waiting[~chosen]
        return np.concatenate(order)


class _WidthModel:
    """A side's squared volume is the principal minor of its blocks in `earlier` or `later`."""

    def __init__(self, rows: Array, sizes: Array) -> None:
        self.rows, self.sizes = rows, sizes
        scaled = rows * np.sqrt(sizes / _CELL)[:, None]
        self.later = np.eye(len(rows)) + scaled @ scaled.T
        sums = scaled.sum(axis=1)
        self.earlier = self.later - np.outer(sums, sums) / (_CELL / _ROOTS + rows.shape[1])

    def order(self, blocks: Array) -> Order:
        earlier, later = self._factors(blocks)
        cuts = np.append(0, self.sizes[blocks].cumsum())
        profile = np.interp(np.arange(cuts[-1] + 1), cuts, _profile(earlier, later))
        return Order(np.repeat(self.rows[blocks], self.sizes[blocks], axis=0), profile)

    def greedy(self, backward: bool = False) -> Array:
        """From one end, always take the block that leaves the narrowest layer."""
        near, far = (self.later, self.earlier) if backward else (self.earlier, self.later)
        near, far, order = near.copy(), np.linalg.inv(far), []
        waiting = list(range(len(near)))
        while waiting:
            block = waiting.pop((near.diagonal() * far.diagonal())[waiting].argmin())
            order.append(block)
            for side in near, far:
                side -= np.outer(side[block], side[block] / side[block, block])
        return np.array(order[::-1] if backward else order)

    def improve(self, blocks: Array) -> Array:
        """Move one block at a time to where it saves most."""
        for _ in range(min(4 * len(blocks), _SEARCH_FLOPS // len(blocks) ** 3)):
            costs = self._costs_of_moves(blocks)
            source, target = divmod(int(costs.argmin()), len(blocks))
            if costs[source, target] > 0.999 * costs[0, 0]:
                break
            blocks = np.insert(np.delete(blocks, source), target, blocks[source])
        return blocks

    def _factors(self, blocks: Array) -> tuple[Array, Array]:
        forward, backward = np.ix_(blocks, blocks), np.ix_(blocks[::-1], blocks[::-1])
        return np.linalg.cholesky(self.earlier[forward]), np.linalg.cholesky(self.later[backward])

    def _costs_of_moves(self, blocks: Array) -> Array:
        """The sum of all widths after the block at place i moves to place j."""
        earlier, later = self._factors(blocks)
        profile, sizes, count = _profile(earlier, later), self.sizes[blocks], len(blocks)
        widths = np.exp(profile - profile.max())
        # The width at each cut with block i on the other side of it.
        crossed = widths * np.sqrt(_crossings(earlier) * _crossings(later)[::-1, ::-1])
        # The cuts of the order without block i, with that block after them and before them.
        early = np.arange(count) <= np.arange(count)[:, None]
        after = np.where(early, widths[:-1], crossed[:, 1:])
        before = np.where(early, crossed[:, :-1], widths[1:])
        others = np.where(early[:, 1:], sizes[:-1], sizes[1:])

        def running(cuts: Array) -> Array:
            steps = (cuts[:, :-1] + cuts[:, 1:]) * others
            return np.hstack([np.zeros((count, 1)), steps.cumsum(axis=1)])

        passed = running(before)
        costs: Array = running(after) + (after + before) * sizes[:, None] + passed[:, -1:] - passed
        return costs


def _profile(earlier: Array, later: Array) -> Array:
    steps = np.log(earlier.diagonal() / later.diagonal()[::-1])
    return np.append(0, steps.cumsum())


def _crossings(factor: Array) -> Array:
    """By what factor the minor of the first j blocks changes when block i joins or leaves them."""
    count = len(factor)
    none = np.zeros((count, 1))
    joins = np.hstack([(factor**2)[:, ::-1].cumsum(axis=1)[:, ::-1], none])
    leaves = np.hstack([none, (np.linalg.inv(factor).T ** 2).cumsum(axis=1)])
    return np.where(np.arange(count + 1) <= np.arange(count)[:, None], joins, leaves)
