"""Blocks as slides. A paragraph with a label or a topic starts a frame, and a full one continues.

Beamer can break neither a display nor a table, so frames are filled here, by estimated heights.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from math import ceil
from typing import NamedTuple

from combexact.documents.blocks import (
    USUAL,
    Block,
    Display,
    Heading,
    Inline,
    Note,
    Paragraph,
    Phrase,
    Style,
    Table,
    Title,
    captioned,
    plain,
)
from combexact.documents.pictures import Picture
from combexact.documents.tex.displays import Lines
from combexact.documents.tex.document import SLIDES, standalone
from combexact.documents.writers.latex import LatexWriter

# What a 4:3 slide holds in \small type: a line's em, and the characters of three kinds of line.
_WIDTH, _CHARACTERS, _TITLE, _NOTE = 30.5, 62, 44, 76
# In lines of text: a frame, and the space around a display and around a table.
_HEIGHT, _AROUND_DISPLAY, _AROUND_TABLE = 19.0, 1.5, 4.5
# The height of a displayed row is that of the first of these that it holds.
_ROWS = {r"\substack": 3.8, r"\sum": 3.1, r"\prod": 3.1, r"\frac{C": 2.8, r"\frac": 2.3, "": 1.4}
_BINOMIAL = 0.5
# How much more a frame holds in each size of type. Formulas shrink if that saves them a frame.
_SIZES = {r"\small": 1.0, r"\footnotesize": 1.08, r"\scriptsize": 1.19}
_CONTINUED = " (continued)"
# No line of text ends inside a formula.
_WHOLE_FORMULAS = r"\raggedright\binoppenalty=10000 \relpenalty=10000 "
# A formula shrinks by one of these factors rather than break inside a product or after a sign.
_SHRINKING = (1.0, 1.1, 1.2, 1.35, 1.5, 1.7)
_BAD_BREAK = re.compile(r"&(\\q?quad )?(\\times|\\bigg?r)|\\bigg?l[(\[]$|\\(sum|prod|max|min)_\S*$")
_SENTENCE_END = re.compile(r"(?<![A-Z]\.)(?<=\.) (?=[A-Z]|$)")
# A line of text, in em.
_LINE = 1.2


class _Piece(NamedTuple):
    """What stays on one frame. A piece that `leads` stays with the next one too, if it can."""

    latex: str
    height: float
    leads: bool = False


def as_beamer(blocks: Iterable[Block], style: Style = USUAL) -> str:
    topics: list[tuple[str, list[Block]]] = []
    heading = ""
    for block in captioned(blocks):
        if isinstance(block, Heading):
            heading = block.text
            continue
        if isinstance(block, Paragraph) and (block.topic or block.label):
            topics.append((block.topic or block.label.removesuffix("."), []))
        topics = topics or [(heading, [])]
        topics[-1][1].append(block)
    text = "\n\n".join(frame for topic in topics for frame in _fewest_frames(*topic, style))
    return standalone(text, preamble=SLIDES) if style.standalone else text


def _fewest_frames(title: str, blocks: list[Block], style: Style) -> list[str]:
    versions: list[list[str]] = []
    for size, scale in _SIZES.items():
        lines = int(scale * _HEIGHT - _AROUND_TABLE - 2)
        writer = LatexWriter(style.binomials, scale * _WIDTH, lines, scale * _WIDTH - 1, _WIDTH)
        if not versions:
            airy = (
                x
                for block in blocks
                for part in _by_sentence(block)
                for x in _pieces(part, writer, scale)
            )
            if len(frames := [*_frames(writer.item(title), len(title), [*airy], size)]) == 1:
                return frames
        pieces = [piece for block in blocks for piece in _pieces(block, writer, scale)]
        versions.append([*_frames(writer.item(title), len(title), pieces, size)])
        is_prose = not any(r"\begin" in piece.latex for piece in pieces)
        if is_prose or len(versions[-1]) == 1 or len(versions[0]) > 3:
            break
    return min(versions, key=len)


def _by_sentence(block: Block) -> Iterator[Block]:
    """Where a frame has room, each sentence begins a line."""
    if not isinstance(block, Paragraph):
        yield block
        return
    sentence: list[Inline | Display] = []
    for item in (x for x in block.items if not isinstance(x, Title)):
        has_ended = type(item) is str and sentence and str(sentence[-1]).endswith(".")
        first, *others = (
            _SENTENCE_END.split("." * bool(has_ended) + item) if type(item) is str else [item]
        )
        sentence.append(first[1:] if has_ended and isinstance(first, str) else first)
        for other in others:
            yield Paragraph(sentence)
            sentence = [other] * bool(other)
    yield from [Paragraph(sentence)] * bool(sentence)


def _frames(title: str, length: int, pieces: list[_Piece], size: str) -> Iterator[str]:
    while pieces:
        room, count = _SIZES[size] * (_HEIGHT - 1.5 * (length // _TITLE)), 1
        while count < len(pieces) and sum(x.height for x in pieces[: count + 1]) <= room:
            count += 1
        count -= 1 < count < len(pieces) and pieces[count - 1].leads
        body = "".join(piece.latex for piece in pieces[:count]).strip()
        # Beamer's own break is for a paragraph that fills more than a frame.
        option = "[allowframebreaks]" * (pieces[0].height > room)
        opening = f"\\begin{{frame}}{option}{{{title}}}\n{size}{_WHOLE_FORMULAS}"
        yield f"{opening}\n{body}\n\\end{{frame}}"
        length += len(_CONTINUED) * (not title.endswith(_CONTINUED))
        title, pieces = title.removesuffix(_CONTINUED) + _CONTINUED, pieces[count:]


def _pieces(block: Block, writer: LatexWriter, scale: float) -> Iterator[_Piece]:
    match block:
        case Paragraph(items):
            opening, items = "\n\n\\medskip\n", [x for x in items if not isinstance(x, Title)]
            for is_displayed, group in groupby(items, lambda item: isinstance(item, Display)):
                run = list(group)
                for display in (x for x in run if isinstance(x, Display)):
                    yield from _displayed(display, writer, scale)
                if not is_displayed:
                    words = "".join(plain(x) for x in run if not isinstance(x, Display))
                    lines = ceil(len(words) / (scale * _CHARACTERS)) + 0.5 * (len(opening) > 1)
                    yield _Piece(opening + writer.words(run), lines, run[-1] is not items[-1])
                opening = "\n"
        case Table():
            for part in writer.parts(replace(block, caption=())):
                lines = sum(writer.height(part, row) for row in part.rows)
                yield _Piece(f"\n\n{writer.table(part)}", lines + _AROUND_TABLE)
        case Picture(caption=caption):
            lines = ceil(len(Phrase(*caption)) / _NOTE) * 0.8 * scale
            height = writer.drawing(block).height / _LINE * scale + lines + 1
            yield _Piece(f"\n{writer.picture(block)}\n", height)
        case Note(text):
            lines = ceil(len(text) / _NOTE) * 0.8 * scale + 0.3
            yield _Piece(f"\n\n\\smallskip{{\\scriptsize {writer.item(text)}\\par}}", lines)
        case _:
            yield _Piece(f"\n\n{writer.blocks([block])}", 2 * _HEIGHT)


def _displayed(display: Display, writer: LatexWriter, scale: float) -> Iterator[_Piece]:
    """In parts that leave room for a few lines of words. A formula is cut only if it must be."""
    shrinking, formulas = _well_broken(display, writer)
    most = shrinking * (scale * _HEIGHT - _AROUND_DISPLAY - 3)
    parts: list[list[Lines]] = [[]]
    for lines in formulas:
        for cut in _cuts(lines, most):
            if parts[-1] and _height(*parts[-1], cut) > most:
                parts.append([])
            parts[-1].append(cut)
    for part in parts:
        shown = Display(part, reference=display.reference if part is parts[-1] else None)
        if shrinking > 1:
            small = rf"\scalebox{{{1 / shrinking:.2f}}}{{$\displaystyle {Display(part).math()}$}}"
            shown = replace(shown, formulas=[[small]])
        yield _Piece(f"\n{writer.words([shown])}", _height(*part) / shrinking + _AROUND_DISPLAY)


def _well_broken(display: Display, writer: LatexWriter) -> tuple[float, list[Lines]]:
    """The least shrinking that needs no bad break, and the lines then."""
    for shrinking in _SHRINKING:
        formulas = display.lines(writer.binomials, shrinking * writer.room_for(display))
        if not any(_BAD_BREAK.search(line) for lines in formulas for line in lines):
            break
    return shrinking, formulas


def _cuts(lines: Lines, most: float) -> Iterator[Lines]:
    cut: list[str] = []
    for line in lines:
        if cut and _height([*cut, line]) > most:
            yield cut
            cut = []
        cut.append(line)
    yield cut


def _height(*formulas: Lines) -> float:
    def of(row: str) -> float:
        least = next(height for sign, height in _ROWS.items() if sign in row)
        return max(least, _ROWS[r"\frac"]) + _BINOMIAL if r"\binom" in row else least

    return sum(of(row) for lines in formulas for row in lines)
