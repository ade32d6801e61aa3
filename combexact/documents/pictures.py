"""A grid of shaded cells: an error matrix, or a strip of objects marked train and test."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from combexact.documents.blocks import Inline


class Shade(Enum):
    """Each with its color as red, green and blue, and the sign that plain text has for it."""

    BLANK = (255, 255, 255), "·"
    ERROR = (70, 70, 70), "■"
    TRAIN = (176, 208, 240), "train"
    TEST = (250, 205, 150), "test"
    MIXED = (228, 228, 228), "some"

    def __init__(self, color: tuple[int, int, int], sign: str) -> None:
        self.color, self.sign = color, sign


class Patch(NamedTuple):
    shade: Shade
    text: Inline = ""


@dataclass(frozen=True)
class Picture:
    """Each row has a label and a patch for each column.

    Only slides show a picture that `is_repeated`, since a page still has the first in sight.
    """

    columns: Sequence[Inline]
    rows: Sequence[tuple[Inline, Sequence[Patch]]]
    caption: Sequence[Inline] = ()
    is_repeated: bool = False
