"""What a derivation is laid out as, whichever format it is written in."""

from collections.abc import Sequence
from dataclasses import dataclass

from combexact.derivations.notation import Notated

# Words, with formulas among them.
Prose = tuple[str | Notated, ...]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    prose: Prose
    label: str = ""


@dataclass(frozen=True)
class Note:
    """A remark in small print."""

    text: str


@dataclass(frozen=True)
class Table:
    """`wrapping` has the numbers of the columns whose text may be long."""

    header: tuple[str | Notated, ...]
    rows: tuple[tuple[str | Notated, ...], ...]
    wrapping: tuple[int, ...] = ()


# A formula that stands alone is displayed.
Block = Heading | Paragraph | Note | Table | Notated


def joined(formulas: Sequence[Notated]) -> Prose:
    """The formulas as a list in words: a, b and c."""
    *others, last = formulas
    listed = [part for formula in others for part in (formula, ", ")]
    return (*listed[:-1], " and ", last) if others else (last,)
