"""Connectedness and Definitions 1 to 4 of the 2009 paper, as tests on any error matrix.

The definitions speak of sets of algorithms, so only `is_chain` depends on the order of columns.
"""

from itertools import pairwise

from combexact.model.matrix import ErrorMatrix


def is_connected(matrix: ErrorMatrix) -> bool:
    """Whether each algorithm has another that differs from it on a single object."""
    present = set(matrix.masks)
    return all(any(mask ^ 1 << i in present for i in range(matrix.objects)) for mask in present)


def is_chain(matrix: ErrorMatrix) -> bool:
    """Definition 1: each column differs from the one before it on a single object."""
    return all(matrix.distance(a, b) == 1 for a, b in pairwise(range(matrix.algorithms)))


def is_monotone_chain(matrix: ErrorMatrix) -> bool:
    """Definition 2: from the best algorithm on, each makes one more error than the last."""
    found = branches(matrix)
    return found is not None and not found[2]


def is_unimodal_chain(matrix: ErrorMatrix) -> bool:
    """Definition 3: two monotone chains from one algorithm. They may add the same errors."""
    found = branches(matrix)
    return found is not None and bool(found[2])


def is_unit_neighborhood(matrix: ErrorMatrix) -> bool:
    """Definition 4: distinct algorithms, each making the best one's errors and one more."""
    root = best(matrix)
    others = (a for a in range(matrix.algorithms) if a != root)
    return matrix.diversity == matrix.algorithms and all(_follows(matrix, root, a) for a in others)


def best(matrix: ErrorMatrix) -> int:
    return matrix.errors.index(min(matrix.errors))


def branches(matrix: ErrorMatrix) -> tuple[int, list[int], list[int]] | None:
    """The best algorithm and at most two monotone chains from it, if they are all the columns.

    The left branch is the one that starts at the lower index.
    """
    root, *others = sorted(range(matrix.algorithms), key=matrix.errors.__getitem__)
    layers: dict[int, list[int]] = {}
    for a in others:
        layers.setdefault(matrix.errors[a], []).append(a)
    left, right = [root], [root]
    for layer in layers.values():
        for order in ((0, 1), (1, 0)):
            placed = list(zip(((left, right)[side] for side in order), layer, strict=False))
            if len(layer) <= 2 and all(_follows(matrix, branch[-1], a) for branch, a in placed):
                break
        else:
            return None
        for branch, a in placed:
            branch.append(a)
    return root, left[1:], right[1:]


def _follows(matrix: ErrorMatrix, a: int, b: int) -> bool:
    return matrix.errors[b] == matrix.errors[a] + 1 and matrix.distance(a, b) == 1
