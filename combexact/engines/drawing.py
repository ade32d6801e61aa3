"""The `sample` engine's random splits. They depend on the seed, and not on the workers."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from combexact.engines.budget import Cost, seconds_for
from combexact.engines.job import Job
from combexact.engines.residues import Array
from combexact.errors import InputError
from combexact.model.matrix import ErrorMatrix

# Words that one piece reads or draws, and bounds on its number of splits.
_PIECE_WORDS = 10**8
_LARGEST_PIECE = 2**16
_SECONDS_PER_WORD = 5e-10


@dataclass(frozen=True)
class _Urn:
    objects: int
    l: int
    digits: Array
    columns: Array
    handicaps: Array
    shared: bool
    seed: int


def hits(job: Job, samples: int, seed: int) -> dict[tuple[int, int], int]:
    """How many of the random splits gave each (algorithm, train errors)."""
    if samples < 1 or seed < 0:
        raise InputError(f"needs samples >= 1 and seed >= 0; got {samples} and {seed}")
    contest, L = job.contest, job.contest.matrix.objects
    entrants = [(c, a) for c in range(contest.size) for a in contest.winners(c)]
    table = contest.matrix.array()
    # The objects on which nobody errs can come last, where no column needs to be read.
    table = table[table.any(axis=1)]
    packed = np.packbits(table.T, axis=1, bitorder="little")
    packed = np.pad(packed, [(0, 0), (0, -packed.shape[1] % 8)])
    contestants = [contestant for contestant, _ in entrants]
    columns = np.ascontiguousarray(packed[contestants]).view("<u8").astype(np.uint64)

    # The probability need only be within the spread of the part's size.
    places = L.bit_length() // 2 + 3
    digits = f"{(min(job.l, L - job.l) << places) // L:0{places}b}".rstrip("0")[::-1]
    handicaps = np.array(contest.handicaps)[contestants]
    ones = np.array([digit == "1" for digit in digits], bool)
    urn = _Urn(L, job.l, ones, columns, handicaps, shared=contest.shared, seed=seed)

    words = _words(L, len(columns), columns.shape[1], len(digits))
    seconds = seconds_for(samples, words * _SECONDS_PER_WORD) / job.workers
    job.require("sample", Cost(seconds, 3 * table.size))
    starts = range(0, samples, min(_PIECE_WORDS // words + 1, _LARGEST_PIECE))
    totals = job.total(partial(_draw, urn, starts), starts, "drawing splits")
    return {(entrants[key // (job.l + 1)][1], key % (job.l + 1)): n for key, n in totals.items()}


def draws_within(matrix: ErrorMatrix, seconds: float) -> int:
    """About how many splits one core draws in this time."""
    L = matrix.objects
    return int(seconds / _SECONDS_PER_WORD / _words(L, matrix.algorithms, L // 64 + 1, 8))


def _words(L: int, columns: int, length: int, digits: int) -> int:
    return columns * (length + 4) + (digits + 1) * L // 16 + 8 * int(L**0.5)


def _draw(urn: _Urn, starts: range, start: int) -> dict[int, int]:
    from combexact.engines.kernels.draws import draw

    stream = np.random.SFC64(np.random.SeedSequence(urn.seed, spawn_key=[start]))
    state = np.array(stream.state["state"]["state"], np.uint64)
    outcomes = np.empty(min(starts.step, starts.stop - start), np.int64)
    draw(state, urn.objects, urn.l, urn.digits, urn.columns, urn.handicaps, urn.shared, outcomes)
    keys, counts = np.unique(outcomes, return_counts=True)
    return dict(zip(keys.tolist(), counts.tolist(), strict=True))
