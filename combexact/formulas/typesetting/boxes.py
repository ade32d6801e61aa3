"""Typeset mathematics as a row of boxes, between which a line may break."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum

from combexact.documents.tex.widths import width_of

_DIGITS_PER_BOX = 10
_TALL = re.compile(r"\\(frac|binom|sum|prod|max_|min_)")
_SCRIPT = re.compile(r"[_^]\{(?:[^{}]|\{[^{}]*\})*\}")


class Break(IntEnum):
    """The places where a line may start, by how much a reader minds it."""

    LOGIC = 0
    RELATION = 1
    TERM = 4
    ARGUMENT = 9
    FACTOR = 20
    DIGITS = 21
    LAST_RESORT = 60


@dataclass(frozen=True)
class Box:
    """LaTeX that is never broken. `joint` precedes it within a line, and `lead` at its start."""

    latex: str
    place: Break = Break.LAST_RESORT
    joint: str = ""
    lead: str = ""
    depth: int = 0


Row = list[Box]


def flat(row: Row) -> str:
    return row[0].latex + "".join(box.joint + box.latex for box in row[1:])


def after(place: Break, joint: str, row: Row, lead: str | None = None) -> Row:
    """The row as it continues another one."""
    first = replace(row[0], place=place, joint=joint, lead=joint.lstrip() if lead is None else lead)
    return [first, *row[1:]]


def deeper(row: Row) -> Row:
    return [replace(box, depth=box.depth + 1) for box in row]


def prefixed(latex: str, row: Row) -> Row:
    return [replace(row[0], latex=latex + row[0].latex), *row[1:]]


def suffixed(row: Row, latex: str) -> Row:
    return [*row[:-1], replace(row[-1], latex=row[-1].latex + latex)]


def listed(rows: Iterable[Row], mark: str = ",") -> Row:
    joined: Row = []
    for row in rows:
        if joined:
            joined[-1:] = suffixed(joined[-1:], mark) + after(Break.ARGUMENT, " ", row)
        else:
            joined = list(row)
    return joined


def digits(text: str) -> Row:
    first, *others = (text[i : i + _DIGITS_PER_BOX] for i in range(0, len(text), _DIGITS_PER_BOX))
    return [Box(first), *(Box(run, Break.DIGITS) for run in others)]


def fits(latex: str, room: float | None) -> bool:
    return room is None or width_of(latex) <= room


def fenced(opening: str, row: Row, closing: str, room: float | None) -> Row:
    r"""The row in brackets. Beyond `room` they get a fixed size, as \left cannot span lines."""
    inner = flat(row)
    tall = _TALL.search(_SCRIPT.sub(lambda script: script[0][0], inner))
    opening += " " * opening[-1].isalpha()
    space = " " * closing[-1].isalpha()
    if fits(inner, room):
        left, right = (r"\left", r"\right") if tall else ("", "")
        return [Box(f"{left}{opening}{inner}{space}{right}{closing}")]
    left, right = (r"\biggl", r"\biggr") if tall else (r"\bigl", r"\bigr")
    inside = deeper(after(Break.LAST_RESORT, "", row))
    return [Box(left + opening), *inside, Box(right + closing, joint=space, depth=1)]
