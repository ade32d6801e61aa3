"""Visiting every split, for the `enumerate` engine, in the order of Knuth, "The Art of Computer
Programming", section 7.2.1.3.

Subsets are numbered in colex order. `tables[j]` holds the keys of the first subsets of size j,
with a row for each contestant. A run of consecutive splits shares its larger objects and takes the
rest from one table, so the loops over a run compile to vector instructions.
"""

import numpy as np

from combexact.engines.kernels import kernel
from combexact.engines.kernels.instructions import lowest_one
from combexact.engines.residues import Array

# Neighboring splits often have the same winner, so they take turns among several tallies.
TALLIES = 4
_GROUP = 16


@kernel
def _next_run(
    rank: int, binomials: Array, rows: Array, sums: Array, length: int
) -> tuple[int, int, int]:
    """The size and the number of the table's part of this split, and where its run ends.

    `sums[j]` becomes the keys of the objects that precede a part of size j.
    """
    j, top = len(binomials) - 1, len(rows)
    while rank >= length:
        low = 0
        while top - low > 1:
            middle = (low + top) // 2
            low, top = (middle, top) if binomials[j, middle] <= rank else (low, middle)
        top = low
        rank -= binomials[j, top]
        j -= 1
        for a in range(rows.shape[1]):
            sums[j, a] = sums[j + 1, a] + rows[top, a]
    return j, rank, min(binomials[j, top], length)


@kernel
def _least_keys(table: Array, offsets: Array, first: int, least: Array) -> None:
    key = least.dtype.type
    for i in range(len(least)):
        least[i] = np.iinfo(least.dtype).max
    for a in range(len(table)):
        row, offset = table[a, first:], offsets[a]
        for i in range(len(least)):
            least[i] = min(least[i], key(row[i] + offset))


@kernel
def tally_winners(
    start: int, stop: int, binomials: Array, rows: Array, tables: Array, sums: Array, tally: Array
) -> None:
    """Count these splits by their least key, in `TALLIES` counters for each key."""
    room = np.empty(tables.shape[2], tables.dtype)
    while start < stop:
        j, first, end = _next_run(start, binomials, rows, sums, len(room))
        least = room[: min(end - first, stop - start)]
        _least_keys(tables[j], sums[j], first, least)
        for i in range(len(least)):
            tally[np.uint64(least[i] * TALLIES + i % TALLIES)] += 1
        start += len(least)


@kernel
def tally_ties(
    start: int,
    stop: int,
    binomials: Array,
    rows: Array,
    tables: Array,
    sums: Array,
    copies: Array,
    tally: Array,
) -> None:
    """Count the splits by (least key, how many algorithms have it, a contestant who has it)."""
    length, key = tables.shape[2], tables.dtype.type
    room, ties = np.empty(length, tables.dtype), np.empty(length, tables.dtype)
    # A bit for each contestant who ties, in groups of 16; the groups are read in pairs.
    members = np.zeros(((len(copies) - 1) // (2 * _GROUP) * 2 + 2, length), tables.dtype)
    places, waiting = np.empty(length, np.uint64), np.empty(length, np.uint64)
    counters, (_, sharers, contestants) = tally.ravel(), tally.shape
    while start < stop:
        j, first, end = _next_run(start, binomials, rows, sums, length)
        least = room[: min(end - first, stop - start)]
        _least_keys(tables[j], sums[j], first, least)
        for a in range(contestants):
            row, offset, group = tables[j, a, first:], sums[j, a], members[a // _GROUP]
            bit, weight = key(1 << a % _GROUP), key(copies[a])
            # The first contestant of all, or of a group, overwrites what the last run left.
            old_ties, old_group = key(-(a > 0)), key(bit - 1)
            for i in range(len(least)):
                tied = key(-(key(row[i] + offset) == least[i]))
                ties[i] = (ties[i] & old_ties) + (tied & weight)
                group[i] = group[i] & old_group | tied & bit
        for pair in range(0, len(members), 2):
            for i in range(len(least)):
                places[i] = (least[i] * sharers + np.int64(ties[i])) * contestants + pair * _GROUP
                waiting[i] = members[pair, i] | np.int64(members[pair + 1, i]) << _GROUP
            _tally_bits(places, waiting, len(least), counters)
        start += len(least)


@kernel
def _tally_bits(places: Array, words: Array, count: int, counters: Array) -> None:
    """Count each word's bits from its place on. Rounds of one bit each spare a branch per word."""
    while count:
        left = np.uint64(0)
        for i in range(count):
            place, word = places[i], words[i]
            counters[place + np.uint64(lowest_one(word) & 63)] += word != 0
            word &= word - np.uint64(1)
            places[left], words[left] = place, word
            left += np.uint64(word != 0)
        count = int(np.int64(left))
