"""Building and evaluating the decision diagram of the `blocks` engine.

A state is a run of entries, sorted by contestant; `starts` says where each state begins.
`blocks.diagram` explains the entries.
"""

import numpy as np

from combexact.engines.blocks.entries import CONTESTANT, DEMAND, FIELD, TIES
from combexact.engines.kernels import kernel
from combexact.engines.kernels.instructions import (
    add,
    load,
    multiply,
    prefetch,
    raise_to_gap,
    store,
    zeros,
)
from combexact.engines.residues import LANES, Array

_MIXER = 0x2545F4914F6CDD1D
_AHEAD = 16


@kernel
def branch(
    entries: Array,
    starts: Array,
    errs: Array,
    twin: Array,
    supply: Array,
    spare: Array,
    slack: int,
    children: Array,
    child_starts: Array,
    hashes: Array,
) -> None:
    """Write each state's two children: with the next object left out, and with it taken.

    `errs` is that object's row. `twin`, `supply` and `spare` describe the objects after it;
    `spare[a, b]` counts those on which a errs and b does not, in rows of whole vectors.
    A child that can no longer be completed gets the hash 0.
    """
    end = child_starts[0] = 0
    implied, row = np.empty(spare.shape[1], np.int32), spare.shape[1] // LANES
    for child in range(len(hashes)):
        first, taken, alive = end, child & 1, True
        for i in range(starts[child >> 1], starts[(child >> 1) + 1]):
            entry = entries[np.uint64(i)]
            a = np.uint64(entry >> CONTESTANT)
            demand = (entry >> DEMAND & FIELD) - taken * errs[a]
            alive &= demand <= supply[a] + slack
            entry = twin[a] << CONTESTANT | demand << DEMAND | entry & TIES
            # Keep the entries sorted. Twins become one entry, with the larger demand.
            place = end
            while place > first and children[np.uint64(place - 1)] >> CONTESTANT >= twin[a]:
                place -= 1
            if place == end:
                children[np.uint64(end)] = entry
                end += demand > 0
            elif children[place] >> DEMAND == entry >> DEMAND:
                children[place] += entry & TIES
            elif children[place] >> CONTESTANT == twin[a]:
                children[place] = max(children[place], entry)
            elif demand > 0:
                for j in range(end, place, -1):
                    children[j] = children[j - 1]
                children[place] = entry
                end += 1

        # Drop each demand that is met whenever another is. The spare errors obey the triangle
        # inequality, so what a dropped demand implies is also implied by one that stays.
        stop, end, digest = end if alive else first, first, 0
        for vector in range(row):
            most = zeros()
            for i in range(first, stop):
                entry = children[np.uint64(i)]
                others = load(spare, (entry >> CONTESTANT) * row + vector)
                most = raise_to_gap(most, np.int32(entry >> DEMAND & FIELD), others)
            store(implied, vector, most)
        for i in range(first, stop):
            entry = children[np.uint64(end)] = children[np.uint64(i)]
            kept = (entry >> DEMAND & FIELD) + slack > implied[np.uint64(entry >> CONTESTANT)]
            end += kept
            mixed = entry * _MIXER
            digest += (mixed ^ mixed >> 32) * _MIXER * kept
        # With shared ties, somebody must be left to tie.
        alive &= end - first >= slack
        end = end if alive else first
        hashes[child] = digest | 1 if alive else 0
        child_starts[child + 1] = end


@kernel
def merge(entries: Array, starts: Array, hashes: Array, table: Array, numbers: Array) -> int:
    """Keep one of each group of equal states, in place, and return how many remain.

    `numbers` gets each state's new number, from 1, or 0 if it is dead. `table` is an empty hash
    table whose size is a power of 2; a slot holds half of a hash and a state's number.
    """
    mask, kept, first = len(table) - 1, 0, 0
    for i in range(len(hashes)):
        if i + _AHEAD < len(hashes):
            prefetch(table, hashes[i + _AHEAD] >> 32 & mask)
        size, tag, number = starts[i + 1] - first, hashes[i] >> 32, 0
        slot = tag & mask
        while hashes[i] and not number:
            if not table[slot]:
                at = starts[kept]
                for j in range(size):
                    entries[np.uint64(at + j)] = entries[np.uint64(first + j)]
                kept += 1
                starts[kept], table[slot], number = at + size, tag << 32 | kept, kept
            elif table[slot] >> 32 == tag:
                found = table[slot] & 0xFFFFFFFF
                at = starts[found - 1]
                if starts[found] - at == size:
                    differences = 0
                    for j in range(size):
                        differences |= entries[np.uint64(at + j)] ^ entries[np.uint64(first + j)]
                    number = 0 if differences else found
            slot = (slot + 1) & mask
        numbers[i] = number
        first += size
    return kept


@kernel
def link(
    entries: Array,
    starts: Array,
    errs: Array,
    twin: Array,
    numbers: Array,
    children: Array,
    child_starts: Array,
    edges: Array,
) -> None:
    """Lead each entry to the one in each child that has its twin and its demand, if there is one.

    The children are those that `merge` has numbered, and `edges` starts as zeros.
    """
    places = np.zeros(len(twin), np.int64)
    for child in range(len(numbers)):
        if not numbers[child]:
            continue
        first, stop, taken = (
            child_starts[numbers[child] - 1],
            child_starts[numbers[child]],
            child & 1,
        )
        for j in range(first, stop):
            places[np.uint64(children[np.uint64(j)] >> CONTESTANT)] = j
        for i in range(starts[child >> 1], starts[(child >> 1) + 1]):
            entry = entries[np.uint64(i)]
            a = np.uint64(entry >> CONTESTANT)
            j, demand = places[np.uint64(twin[a])], (entry >> DEMAND & FIELD) - taken * errs[a]
            is_kept = (first <= j < stop) & (children[np.uint64(j)] >> DEMAND & FIELD == demand)
            edges[np.uint64(2 * i + taken)] = is_kept * (j + 1)


@kernel
def evaluate(edges: Array, widths: Array, points: Array, moduli: Array, values: Array) -> None:
    """Evaluate every state's polynomial at a vector of points, from the last layer to the roots.

    `values` has two halves, which layers use in turn; the roots use the first. Row 0 of each is
    the dead state's and stays zero. The last layer's values are given.
    """
    z, p, q = load(points, 0), load(moduli, 0), load(moduli, 1)
    half, end = len(values) // 2, len(edges)
    for layer in range(len(widths) - 2, -1, -1):
        here = layer % 2 * half
        below = half - here
        end -= 2 * widths[layer]
        for state in range(widths[layer]):
            at = end + 2 * state
            if state + _AHEAD < widths[layer]:
                prefetch(values, below + edges[np.uint64(at + 2 * _AHEAD)])
                prefetch(values, below + edges[np.uint64(at + 2 * _AHEAD + 1)])
            without = load(values, below + edges[np.uint64(at)])
            taken = multiply(load(values, below + edges[np.uint64(at + 1)]), z, p, q)
            store(values, here + state + 1, add(without, taken, p))


@kernel
def transform(values: Array, powers: Array, moduli: Array, sums: Array) -> None:
    """The discrete Fourier transform: sums[u] is the sum of values[j] * powers[u * j mod N]."""
    p, q, size = load(moduli, 0), load(moduli, 1), len(powers)
    for u in range(size):
        total, exponent = zeros(), 0
        for j in range(size):
            total = add(total, multiply(load(values, j), load(powers, exponent), p, q), p)
            exponent += u if exponent + u < size else u - size
        store(sums, u, total)
