"""An ordered binary decision diagram over the disputed objects, whose paths are train sets: Bryant,
"Graph-based algorithms for Boolean function manipulation".

Each layer decides one object. A state lists demands: how many more train errors each contestant
must make. A root demands that nobody beat a given score, so the difference between two neighboring
roots is the set of splits that one contestant wins with one score. All the roots share their
states, and three rules make equivalent states equal:

- a demand that the remaining objects cannot supply kills the state;
- a demand that another implies is dropped;
- twins, who agree on all the remaining objects, keep only their largest demand.

When ties are shared, a state's ancestor in the first layer demands one error more than its score of
everybody, and whoever ends one short has tied. An entry's third field is then the number of
algorithms that it stands for. The nodes of the diagram are now the entries: an entry's child is the
entry that stands for it in the next state, and it has none once it can no longer tie.
"""

from dataclasses import dataclass

import numpy as np

from combexact.engines.blocks.entries import CONTESTANT, DEMAND, FIELD, TIES
from combexact.engines.contest import Contest
from combexact.engines.residues import LANES, Array


@dataclass(frozen=True)
class Diagram:
    """`edges` holds two children for each node, layer by layer. They are numbered from 1."""

    edges: Array
    widths: Array
    # For each node of the last layer, how many algorithms share its splits.
    sharers: list[int]


def outcomes(contest: Contest, l: int) -> list[tuple[int, int]]:
    """The (contestant, train errors on disputed objects) that may win, from the lowest score up."""
    found = []
    for score in range(contest.worst_winning_score(l) + 1):
        for a, handicap in enumerate(contest.handicaps):
            if score >= handicap:
                found.append((a, score - handicap))
            # Nobody after this can beat a contestant who has made all the errors that it can.
            most = min(contest.matrix.errors[a] - contest.noisy, l)
            if score - handicap == most and not contest.shared:
                return found
    return found


def most_roots(contest: Contest, l: int) -> int:
    """A bound on the number of outcomes."""
    scores = contest.worst_winning_score(l) + 1
    return sum(max(scores - handicap, 0) for handicap in contest.handicaps)


class Builder:
    """Grows the diagram for these rows, a layer at a time. It has one root for each outcome."""

    def __init__(self, contest: Contest, l: int, rows: Array) -> None:
        self.rows, self.slack = rows, int(contest.shared)
        self.entries, self.starts = _roots(contest, l)
        self.edges: list[Array] = []
        self.widths = [len(self.entries) if self.slack else self.states]
        self.supply = rows.sum(axis=0)
        # spare[a, b] counts the remaining objects on which a errs and b does not.
        self.spare = (rows.T @ (1 - rows)).astype(np.int32)

    @property
    def layers_left(self) -> int:
        return len(self.rows) + 1 - len(self.widths)

    @property
    def states(self) -> int:
        """In the newest layer."""
        return len(self.starts) - 1

    def grow(self) -> Array:
        """Add a layer, and return the two children of each state of the one before."""
        from combexact.engines.kernels.diagram import branch, link, merge

        errs = self.rows[len(self.edges)]
        self.supply -= errs
        self.spare -= errs < errs[:, None]
        twin = (self.spare + self.spare.T).argmin(axis=1)
        spare = np.zeros((len(errs), len(errs) + -len(errs) % LANES), np.int32)
        spare[:, : len(errs)] = self.spare
        # No demand implies itself.
        np.fill_diagonal(spare, FIELD)

        count = 2 * self.states
        children = np.empty(2 * len(self.entries) + 1, np.int64)
        starts, hashes = np.empty(count + 1, np.int64), np.empty(count, np.int64)
        rest = twin, self.supply, spare, self.slack
        branch(self.entries, self.starts, errs, *rest, children, starts, hashes)
        table = np.zeros(1 << (count * 5 // 4).bit_length(), np.int64)
        numbers = np.empty(count, np.uint32)
        states = merge(children, starts, hashes, table, numbers)
        edges = np.zeros(2 * len(self.entries), np.uint32) if self.slack else numbers
        if self.slack:
            link(self.entries, self.starts, errs, twin, numbers, children, starts, edges)
        self.entries, self.starts = children[: starts[states]], starts[: states + 1]
        self.edges.append(edges)
        self.widths.append(len(self.entries) if self.slack else states)
        return numbers

    def finish(self) -> Diagram:
        while self.layers_left:
            self.grow()
        sharers = (self.entries & TIES).tolist() if self.slack else [1]
        end = 2 * sum(self.widths[:-1])
        edges = np.empty(end, np.uint32)
        # Free each layer as it is copied, so that the edges are never held twice.
        while self.edges:
            layer = self.edges.pop()
            edges[end - len(layer) : end] = layer
            end -= len(layer)
        return Diagram(edges, np.array(self.widths), sharers)


def _roots(contest: Contest, l: int) -> tuple[Array, Array]:
    everybody, handicaps = np.arange(contest.size), np.array(contest.handicaps)
    if contest.shared:
        scores = np.arange(contest.worst_winning_score(l) + 1)
        demands = np.repeat(scores[:, None] + 1, contest.size, axis=1)
        ties = np.array([len(copies) for copies in contest.copies])
    else:
        winner, errors = np.array(outcomes(contest, l)).T[:, :, None]
        demands = errors + handicaps[winner] - handicaps + (everybody < winner)
        ties = np.zeros_like(demands)
    entries = everybody << CONTESTANT | demands << DEMAND | ties
    return entries[demands > 0], np.append(0, (demands > 0).sum(axis=1).cumsum())
