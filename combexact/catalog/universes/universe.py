"""What a collection of cases declares."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from combexact.documents.blocks import Math, Phrase
from combexact.model.family import Family
from combexact.model.matrix import ErrorMatrix
from combexact.model.ordered import OrderedSample
from combexact.theory.statement import Domain


class StandIn(NamedTuple):
    """The subject of a worked example, which `make` gives for L and these `parameters`.

    `words` introduce it. A user's own must be of the type `kind`, which is `called` so.
    """

    parameters: tuple[str, ...]
    make: Callable[..., Family | OrderedSample]
    words: str
    kind: type[ErrorMatrix | OrderedSample]
    called: str


@dataclass(frozen=True, kw_only=True)
class Universe(Domain):
    """`words` are what a statement takes, with backticks around formulas.

    `cases` gives the subjects for L and the parameters, and `describe` says which those are up to
    a size. `draw` takes a `Random` and a width before them, and gives one subject of any size, or
    None. `details` has words for one subject, and `kinds` says which quantities it has. Each of
    the `extremes` gives for any L a subject that a draw would hardly find.
    """

    words: str
    max_size: int
    kinds: tuple[str, ...]
    cases: Callable[..., Iterable[object]] = field(compare=False, repr=False)
    draw: Callable[..., object] = field(compare=False, repr=False)
    describe: Callable[[int], str] = field(compare=False, repr=False)
    details: Callable[..., str] = field(default="".format, compare=False, repr=False)
    noun: str = "cases"
    extremes: tuple[Callable[..., object], ...] = field(default=(), compare=False, repr=False)
    stand_in: StandIn | None = field(default=None, compare=False, repr=False)


OF_A_MATRIX = ("law", "named method", "part of a law", "matrix", "sets", "split", "choice")


def at_most(size: int) -> Math:
    return Math(rf"L \le {size}", f"L <= {size}")


def up_to(words: str) -> Callable[[int], str]:
    """The description that is these words and then the largest size."""
    return partial(_up_to, words)


def _up_to(words: str, size: int) -> str:
    return Phrase(words, " ", at_most(size))
