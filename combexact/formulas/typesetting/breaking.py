"""Optimal line breaking by dynamic programming, so that a formula fits a standard article.

After Knuth and Plass, "Breaking paragraphs into lines" (1981).
"""

import math
from collections.abc import Collection
from itertools import accumulate

from combexact.documents.tex.displays import WIDTH
from combexact.documents.tex.widths import width_of
from combexact.errors import InputError
from combexact.formulas.typesetting.boxes import Box, Break, Row, flat
from combexact.formulas.typesetting.latex import to_boxes, to_latex
from combexact.syntax.tree import Node

_NARROWEST = 16
_SHORT_LEFT_SIDE = 4.5
_INDENT = 2.0
# Room for a box's surroundings: the left side, the indent and an operator.
_MARGIN = _SHORT_LEFT_SIDE + _INDENT + 1.5
_LINE_COST, _DEPTH_COST, _SLACK_COST, _OVERFULL_COST = 12, 7, 6, 10_000


def break_lines(
    node: Node, binomials: str = "C", *, width: float = WIDTH, defined: Collection[str] = ()
) -> list[str]:
    """One line if the formula fits in `width` em, or else rows that each hold one `&`."""
    if not width >= _NARROWEST:
        raise InputError(f"the width of a formula is at least {_NARROWEST} em; got {width}")
    line = to_latex(node, binomials, defined=defined)
    if width_of(line) <= width:
        return [line]
    left, row = _split_left_side(to_boxes(node, binomials, defined, width - _MARGIN))
    starts = _line_starts(row, width - width_of(left))
    lines = [_line(row, *ends) for ends in zip(starts, [*starts[1:], len(row)], strict=True)]
    return [f"{left} &{lines[0]}".lstrip(), *(f"&{line}" for line in lines[1:])]


def _split_left_side(row: Row) -> tuple[str, Row]:
    """A short left side stands in front, and every line is aligned at its relation sign."""
    for i, box in enumerate(row):
        if box.place == Break.RELATION and box.depth == 0:
            if width_of(flat(row[:i])) <= _SHORT_LEFT_SIDE:
                return flat(row[:i]), row[i:]
            break
    return "", row


def _starts_side(box: Box) -> bool:
    return box.place <= Break.RELATION and box.depth == 0


def _opening(box: Box, first: bool) -> str:
    if first or _starts_side(box):
        return box.lead
    return (r"\qquad " if box.depth else r"\quad ") + box.lead


def _line(row: Row, start: int, end: int) -> str:
    continued = end < len(row) and row[end].place == Break.DIGITS
    return _opening(row[start], start == 0) + flat(row[start:end]) + r"\backslash" * continued


def _line_starts(row: Row, width: float) -> list[int]:
    """The cheapest breaks: few lines, outside brackets, at weak operators, and evenly filled."""
    own = [width_of(box.latex) for box in row]
    joints = [width_of(box.joint) for box in row]
    whole = [True, *map(_starts_side, row[1:]), True]
    sides = list(accumulate(whole))
    costs, following = [math.inf] * len(row) + [0.0], [len(row)] * len(row)
    for start in reversed(range(len(row))):
        box = row[start]
        used = width_of(_opening(box, start == 0)) - joints[start] + width_of("0")
        for end in range(start + 1, len(row) + 1):
            used += joints[end - 1] + own[end - 1]
            if used > width and end > start + 1:
                break
            slack = _OVERFULL_COST if used > width else _SLACK_COST * (1 - used / width) ** 2
            cost = _LINE_COST + box.place + _DEPTH_COST * box.depth + slack + costs[end]
            # Two sides share a line only if both are on it in full.
            if sides[end - 1] > sides[start] and not (whole[start] and whole[end]):
                cost += 2 * _LINE_COST
            if cost <= costs[start]:
                costs[start], following[start] = cost, end
    starts = [0]
    while following[starts[-1]] < len(row):
        starts.append(following[starts[-1]])
    return starts
