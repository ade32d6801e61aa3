"""A family at given values, wherever its definition comes from."""

from combexact.catalog.claim_format import load_family
from combexact.model.family import Family, family_at


def family(source: object, /, **parameters: object) -> Family:
    """A family with values for L and its parameters. No matrix is built.

    `source` is a bundled family's name, the path of a family file, or a `[family]` table.

    >>> family("monotone-chain", L=4, m=1, D=2).matrix().rows()
    [[0, 1, 1], [0, 0, 1], [0, 0, 0], [1, 1, 1]]
    >>> family({"algorithms": 2, "error": "i <= a"}, L=3).matrix().rows()
    [[1, 1], [0, 1], [0, 0]]
    """
    return family_at(load_family(source), parameters)
