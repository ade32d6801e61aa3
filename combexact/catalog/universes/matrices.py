"""What "any matrix" means: every small one, seeded larger ones, and the bundled families'."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, combinations_with_replacement, groupby, pairwise, permutations
from math import comb
from random import Random

from combexact.catalog.families import extreme_members, family_definition
from combexact.catalog.universes.universe import OF_A_MATRIX, StandIn, Universe, up_to
from combexact.model.family import Family, family_at
from combexact.model.matrix import ErrorMatrix

_MOST_OF_ONE_SHAPE = 800
_MOST_ALGORITHMS = 4
_SEEDED = 12
_MOST_SEEDED_ALGORITHMS = 10
# The small cases have no budget, so by default only the probes take the wide bundled matrices.
_MAX_SIZE, _MOST_BUNDLED_ALGORITHMS = 8, 256


def _exhausted(L: int) -> int:
    """Up to how many algorithms every matrix with L objects is listed."""
    widths = range(1, _MOST_ALGORITHMS + 1)
    return max(D for D in widths if D == 1 or comb(L + 2**D - 1, L) <= _MOST_OF_ONE_SHAPE)


def _describe(max_size: int) -> str:
    sizes = groupby(range(2, max_size + 1), _exhausted)
    shapes = ", ".join(f"{max(group)}×{algorithms}" for algorithms, group in sizes)
    others = "seeded and bundled" if max_size > _MAX_SIZE else "seeded"
    return f"every matrix up to {shapes}, and {others} wider ones"


@cache
def any_matrices(L: int) -> Sequence[ErrorMatrix]:
    return list(_listed(L))


def _listed(L: int) -> Iterator[ErrorMatrix]:
    # The order of columns matters to the methods, so only that of the rows is left out.
    for D in range(1, _exhausted(L) + 1):
        for rows in combinations_with_replacement(range(2**D), L):
            masks = (sum((row >> a & 1) << i for i, row in enumerate(rows)) for a in range(D))
            yield ErrorMatrix.from_masks(L, masks)
    random = Random(f"matrices {L}")
    for number in range(_SEEDED):
        D = random.randint(_exhausted(L) + 1, _MOST_SEEDED_ALGORITHMS)
        yield ErrorMatrix.from_masks(L, _seeded_columns(random, L, D, number))
    for family in (member(L) for member in extreme_members() if L > _MAX_SIZE):
        if family.algorithms <= _MOST_BUNDLED_ALGORITHMS:
            yield family.matrix()


def _chain(**sizes: int) -> Family:
    return family_at(family_definition("monotone-chain"), sizes)


def _details(subject: ErrorMatrix | Family) -> str:
    return f"the matrix of {subject}" if isinstance(subject, Family) else ""


def _seeded_columns(random: Random, L: int, D: int, number: int) -> list[int]:
    """Independent, sparse or connected columns in turn; every other matrix has no equal ones."""
    masks = [random.getrandbits(L) & random.getrandbits(L)]
    while len(masks) < D:
        dense, sparse = random.getrandbits(L), random.getrandbits(L) & random.getrandbits(L)
        masks.append((dense, sparse, random.choice(masks) ^ 1 << random.randrange(L))[number % 3])
    random.shuffle(masks)
    return list(dict.fromkeys(masks)) if number % 2 else masks


def _drawn_matrix(random: Random, width: int, L: int) -> ErrorMatrix:
    """Columns of one of several kinds on some objects. On the rest, all err or none does."""
    kind, most = random.randrange(8), min(L, max(8, width + 2))
    disputed = random.choice([L, most, random.randint(1, most), random.randint(1, L)])
    cuts = sorted(random.randint(0, disputed) for _ in range(width - 1))
    steps = [(1 << cut) - 1 for cut in [0, *(cuts if kind % 2 else range(1, min(width, L + 1)))]]
    disputed = max(disputed, steps[-1].bit_length())
    if kind < 3:
        masks = _seeded_columns(random, disputed, width, kind + 3 * random.randrange(2))
    elif kind < 5:
        # A chain, which may mend errors as well as add them.
        start = random.getrandbits(disputed) * random.randrange(2)
        masks = [start ^ step for step in steps]
    elif kind < 7:
        masks = [*[0] * random.randrange(2), *(x ^ y for x, y in pairwise(steps))] or [0]
    else:
        masks = list(range(min(width, 1 << disputed)))
    noisy = random.choice([0, 1, (L - disputed) // 2, random.randint(0, L - disputed), L])
    common = (1 << L) - (1 << max(disputed, L - noisy))
    return ErrorMatrix.from_masks(L, (mask | common for mask in masks))


def _drawn_chains(random: Random, width: int, L: int, m: int, D: int) -> ErrorMatrix | None:
    if m + D > L:
        return None
    pool = range(random.choice([0, 1, D]) * (m + 2 * D <= L), L - m)
    return _two_chains(L, m, random.sample(pool, D))


def _two_chains(L: int, m: int, added: Sequence[int]) -> ErrorMatrix | None:
    root = (1 << m) - 1 << L - m
    left = [root | (1 << d) - 1 for d in range(1, len(added) + 1)]
    right = list(accumulate((1 << i for i in added), initial=root))[1:]
    return None if {*left} & {*right} else ErrorMatrix.from_masks(L, [root, *left, *right])


def unimodal_chains(L: int, m: int, D: int) -> Iterator[ErrorMatrix]:
    """Definition 3 with distinct error vectors: the branches may add the same objects."""
    for added in permutations(range(L - m), D) if m <= L else ():
        fresh = [i for i in added if i >= D]
        if fresh == list(range(D, D + len(fresh))) and (matrix := _two_chains(L, m, added)):
            yield matrix


ANY_MATRIX = Universe(
    "any-matrix",
    words="any error matrix",
    max_size=_MAX_SIZE,
    kinds=OF_A_MATRIX,
    cases=any_matrices,
    draw=_drawn_matrix,
    describe=_describe,
    details=_details,
    noun="matrices",
    extremes=tuple(extreme_members()),
    stand_in=StandIn(
        parameters=("m", "D"),
        make=_chain,
        words="Take a monotone chain: an algorithm with `m` errors and `D` more, each of which "
        "adds an error to those of the one before. Let",
        kind=ErrorMatrix,
        called="an error matrix",
    ),
)
ANY_UNIMODAL_CHAIN = Universe(
    "any-unimodal-chain",
    words="any two monotone chains of length `D` from one algorithm with `m` errors",
    max_size=6,
    kinds=OF_A_MATRIX,
    cases=unimodal_chains,
    draw=_drawn_chains,
    describe=up_to("every pair of branches with"),
    parameters=("m", "D"),
)
