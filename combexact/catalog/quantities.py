"""The quantities that a claim can name, and the collections of cases that it can range over."""

from collections.abc import Mapping
from dataclasses import dataclass

from combexact.catalog.family_format import method_symbol
from combexact.catalog.vocabulary import Arities
from combexact.model.methods import METHODS

# These are taken at the threshold eps, unless they are called with another.
AT_THRESHOLD = (0, 1)
_NUMBER, _VECTOR, _TABLE = (0,), (1,), (2,)

# The names that a claim cannot give another meaning.
RESERVED = ("L", "l", "k", "eps", "Q", "Q_strict", "R", "R_strict", "CCV", "P")

# Two deterministic methods that minimize nothing, for statements about any method.
NON_MINIMIZERS = ("worst", "arbitrary")
ANY_METHOD = (*(name for name in METHODS if name != "randomized"), *NON_MINIMIZERS)

OF_LAW: Arities = {
    **dict.fromkeys(("Q", "Q_strict", "R", "R_strict"), AT_THRESHOLD),
    **dict.fromkeys(("CCV", "mean_deviation", "Delta_local", "sigma"), _NUMBER),
    "P": _VECTOR,
}
# Q_optimistic is Q under the optimistic method, whichever method the claim names.
UNDER_METHOD: Mapping[str, tuple[str, str]] = {
    f"{name}_{method_symbol(method)}": (name, method) for name in OF_LAW for method in METHODS
}
SET_SIZES = ("generating", "destroying", "generating_errors", "destroying_errors")

_OF_COLUMNS: Arities = {
    **dict.fromkeys(("algorithms", "Delta", "shattered"), _NUMBER),
    **dict.fromkeys(("n", "upper", "lower", "inferiority"), _VECTOR),
    **dict.fromkeys(("rho", "error"), _TABLE),
}
_OF_SETS: Arities = {
    **dict.fromkeys(("conjecture1", "conjecture2"), _NUMBER),
    **dict.fromkeys(("terms", *SET_SIZES), _VECTOR),
    **dict.fromkeys(("coefficient", *(f"term_{name}" for name in SET_SIZES)), _TABLE),
}
_OF_MATRIX: Arities = {
    **OF_LAW,
    **{full: OF_LAW[name] for full, (name, _) in UNDER_METHOD.items()},
    **_OF_COLUMNS,
    **_OF_SETS,
}
_OF_ORDER: Arities = {
    **dict.fromkeys(("delta", "monotone", "linear", "antichain"), _NUMBER),
    "wedge": _VECTOR,
}
_OF_DISTRIBUTION: Arities = {
    **dict.fromkeys(("expected_CCV", "error_probability"), _NUMBER),
    **dict.fromkeys(("expected_Q_strict", "expected_R_strict"), AT_THRESHOLD),
    **dict.fromkeys(("holdout_Q_strict", "holdout_R_strict", "uniform_Q_strict"), AT_THRESHOLD),
}


@dataclass(frozen=True)
class Universe:
    """Cases that no formula lists, such as every small matrix. `max_size` is the default."""

    name: str
    title: str
    max_size: int
    parameters: tuple[str, ...] = ()


UNIVERSES: Mapping[str, Universe] = {
    universe.name: universe
    for universe in (
        Universe("any-matrix", "any error matrix", 8),
        Universe("any-unimodal-chain", "any two monotone chains from one algorithm", 6, ("m", "D")),
        Universe("any-order", "the monotone rules on any labelled partial order", 8),
        Universe("any-points", "the nearest-neighbor rule on any points without ties", 8),
        Universe("any-distribution", "any independent sample from a finite space", 4),
        Universe("numbers", "whole numbers alone", 12),
    )
}


def quantities_of(family: str) -> Arities:
    """What a claim about this family or universe can name."""
    special: Mapping[str, Arities] = {
        "any-order": {**_OF_MATRIX, **_OF_ORDER},
        "any-points": {**OF_LAW, "K": _VECTOR},
        "any-distribution": _OF_DISTRIBUTION,
        "numbers": {},
    }
    return special.get(family, _OF_MATRIX)


def depends_on_method(quantity: str) -> bool:
    """Whether the quantity changes with the claim's method."""
    return depends_on_split(quantity) and quantity not in UNDER_METHOD


def depends_on_split(quantity: str) -> bool:
    """Whether the quantity changes with the train size."""
    return quantity not in (*_OF_COLUMNS, *_OF_ORDER, "K")
