"""Pruning the decision diagram and evaluating it in floats, for the `enclose` engine."""

import numpy as np

from combexact.engines.blocks.entries import CONTESTANT, DEMAND, FIELD
from combexact.engines.kernels import kernel
from combexact.engines.residues import Array


@kernel
def prune(
    entries: Array,
    starts: Array,
    masses: Array,
    reaches: Array,
    misses: Array,
    pairs: Array,
    leads: Array,
    slack: int,
    threshold: float,
) -> float:
    """Kill states and drop demands, in place, where that changes the roots by less than the
    threshold. Return a bound on the sum of the changes.

    `masses` holds the chances to reach each state, added over the roots. On the remaining objects,
    a makes at least d errors with the chance `reaches[a, d]`, and fewer with `misses[a, d]`. It
    makes at most g more than b with the chance `leads[pairs[a, b], g + middle]`.
    """
    changed, middle = 0.0, leads.shape[1] // 2
    who, demands = np.empty(len(pairs), np.int64), np.empty(len(pairs), np.int64)
    holds = np.empty(len(pairs))
    for state in range(len(masses)):
        own, mass, success = entries[starts[state] : starts[state + 1]], masses[state], 1.0
        for i in range(len(own)):
            who[i] = own[i] >> CONTESTANT
            demands[i] = min(own[i] >> DEMAND & FIELD, reaches.shape[1] - 1 + slack)
            holds[i] = reaches[who[i], demands[i] - slack]
            success = min(success, holds[i])
        if len(own) and mass * success < threshold:
            changed += mass * success
            # A demand that nobody can meet leaves the state no children.
            own[0] |= FIELD << DEMAND
            continue
        for i in range(len(own)):
            # The chance that only this demand fails. By Harris's inequality, its failure makes
            # the others no likelier to hold.
            alone = miss = misses[who[i], demands[i]]
            for j in range(len(own)):
                if j != i and demands[j]:
                    gap = min(max(demands[i] - 1 - demands[j] + slack, -middle), middle)
                    behind = leads[pairs[who[i], who[j]], gap + middle]
                    alone = min(alone, miss * holds[j], behind)
            if mass * alone < threshold:
                changed += mass * alone
                demands[i] = 0
                own[i] &= ~(FIELD << DEMAND)
    return changed


@kernel
def descend(edges: Array, masses: Array, p: float, q: float, below: Array) -> None:
    """Pass each state's mass on to its children. `below[0]` is the dead state's."""
    for state in range(len(masses)):
        below[edges[2 * state]] += q * masses[state]
        below[edges[2 * state + 1]] += p * masses[state]


@kernel
def ascend(edges: Array, below: Array, taken: complex, left_out: float, values: Array) -> None:
    """Each node's value from its children's. `below[0]` is the dead node's."""
    for node in range(len(values)):
        values[node] = left_out * below[edges[2 * node]] + taken * below[edges[2 * node + 1]]
