"""The collections that a claim can range over."""

from collections.abc import Mapping

from combexact.catalog.universes.distributions import ANY_DISTRIBUTION
from combexact.catalog.universes.matrices import ANY_MATRIX, ANY_UNIMODAL_CHAIN
from combexact.catalog.universes.samples import ANY_ORDER, ANY_POINTS
from combexact.catalog.universes.universe import Universe, up_to


def _none(*_: object, L: int) -> None:
    return None


def _no_subject(L: int) -> list[None]:
    return [None]


NUMBERS = Universe(
    "numbers",
    words="",
    max_size=12,
    kinds=(),
    cases=_no_subject,
    draw=_none,
    describe=up_to("every"),
    least_size=1,
)
UNIVERSES: Mapping[str, Universe] = {
    universe.name: universe
    for universe in (
        *(ANY_MATRIX, ANY_UNIMODAL_CHAIN, ANY_ORDER, ANY_POINTS, ANY_DISTRIBUTION, NUMBERS),
    )
}
