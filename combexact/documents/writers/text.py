"""Blocks as plain text."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, pairwise

from combexact.documents.blocks import (
    USUAL,
    Block,
    Display,
    Facts,
    Heading,
    Inline,
    Math,
    Note,
    Paragraph,
    Phrase,
    Style,
    Table,
    plain,
    tabulated,
)
from combexact.plaintext import aligned

_COLUMNS = 96
_INDENT, _DISPLAY_INDENT, _RUNOVER_INDENT = " " * 3, " " * 7, " " * 11
_SHORT_SIDE, _LABEL_COLUMNS = 8, 12
# Stands for a space at which no line may break.
_TIE = "\0"


def as_text(blocks: Iterable[Block], style: Style = USUAL, *, compact: bool = False) -> str:
    """Lines of a page, on which whatever follows an indented line is indented until a label.

    `compact` paragraphs have no blank lines, and break no line, so a formula can be copied whole.
    """
    lines: list[str] = []
    for before, block in pairwise([None, *tabulated(blocks)]):
        continues = bool(lines) and lines[-1].startswith(" ")
        match block:
            case Heading(text, is_minor):
                lines += [*[""] * bool(lines), plain(text), "=-"[is_minor] * len(plain(text))]
            case Paragraph() if compact:
                lines += [""] * isinstance(before, Table) + [*_compact(block)]
            case Paragraph():
                lines += _paragraph(block, continues and not block.label)
            case Note(text):
                tied = re.sub(r"(?<![,:]) | (?=\d+[)\]])", _TIE, plain(text))
                lines += _wrapped(tied, _INDENT, _INDENT)
            case Table():
                lines += [""] * (not continues and bool(lines))
                lines += [_DISPLAY_INDENT * continues + line for line in _table(block)]
            case Facts():
                lines += _facts(block)
    return "\n".join(lines)


def _table(table: Table) -> list[str]:
    return aligned(([*map(plain, row)] for row in table.rows), [*map(plain, table.header)])


def _facts(block: Facts) -> Iterator[str]:
    """Only words wrap, so that a value or a command can be copied."""
    width = max([_LABEL_COLUMNS, *(len(label) + 2 for label, _ in block.facts)])
    for label, value in block.facts:
        if isinstance(value, Table):
            lines = _table(value)
        elif isinstance(value, Display):
            lines = [*map(str, value.formulas)]
        else:
            lines = _wrapped(plain(value), "", "") if type(value) is str else [plain(value)]
        yield from (f"  {label * (i == 0):<{width}}{line}" for i, line in enumerate(lines))


def _runs(paragraph: Paragraph) -> Iterator[tuple[bool, str]]:
    """Each displayed formula, marked True, and the words between them, with formulas tied."""
    for is_displayed, group in groupby(paragraph.items, lambda item: isinstance(item, Display)):
        run = list(group)
        if is_displayed:
            for display in (x for x in run if isinstance(x, Display)):
                *others, last = map(str, display.formulas)
                number = f"    {display.reference}" * bool(display.reference)
                yield from ((True, text) for text in (*others, last + number))
        else:
            tied = map(_unbroken, run)
            yield False, "".join(tied)


def _unbroken(item: Inline | Display) -> str:
    if isinstance(item, Phrase):
        return "".join(map(_unbroken, item.items))
    if isinstance(item, Math):
        return plain(item).replace(" ", _TIE)
    return plain(item) if isinstance(item, str) else str(item).replace(" ", _TIE)


def _compact(paragraph: Paragraph) -> Iterator[str]:
    for is_displayed, text in _runs(paragraph):
        yield "  " * (paragraph.level + 2 * is_displayed) + text.replace(_TIE, " ")


def _paragraph(paragraph: Paragraph, continues: bool) -> Iterator[str]:
    indent = _INDENT if continues or paragraph.label else ""
    opening = f"{paragraph.label} " if paragraph.label else indent
    if not continues:
        yield ""
    for is_displayed, text in _runs(paragraph):
        if is_displayed:
            yield from _wrapped(_tied(text), _DISPLAY_INDENT, _RUNOVER_INDENT)
        else:
            yield from _wrapped(text.lstrip(), opening, indent)
        opening = indent


def _tied(formula: str, level: int = 0, depth: int = 0) -> str:
    """The formula with spaces only where a line may break: within as few brackets as let it fit."""
    depths = list(accumulate(((c in "([{") - (c in ")]}") for c in formula), initial=depth))
    places = (x.start() for x in re.finditer(" (?=[-+=<>]|and |or )|(?<=,) ", formula))
    breaks = [i for i in places if depths[i] <= level and i > _SHORT_SIDE]
    runs = []
    for i, j in pairwise([-1, *breaks, len(formula)]):
        is_long = j - i > _COLUMNS - len(_RUNOVER_INDENT) and level < max(depths)
        run = formula[i + 1 : j]
        runs.append(_tied(run, level + 1, depths[i + 1]) if is_long else run.replace(" ", _TIE))
    return " ".join(runs)


def _wrapped(text: str, opening: str, indent: str) -> list[str]:
    wrapper = textwrap.TextWrapper(
        _COLUMNS, opening, indent, break_long_words=False, break_on_hyphens=False
    )
    return [line.replace(_TIE, " ") for line in wrapper.wrap(text)]
