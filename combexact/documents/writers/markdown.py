"""Blocks as Markdown."""

import re
from collections.abc import Iterable

from combexact.documents.blocks import (
    USUAL,
    Block,
    Cell,
    Code,
    Display,
    Facts,
    Heading,
    Math,
    Note,
    Paragraph,
    Phrase,
    Strong,
    Style,
    Table,
    Title,
    Typeset,
    inline_latex,
    tabulated,
)
from combexact.plaintext import blanked

_SIGNS = re.compile(r"[\\`*_\[\]<>#|$&~!@]|:(?=\S)|(?<=www)\.")


def as_markdown(blocks: Iterable[Block], style: Style = USUAL, *, github: bool = False) -> str:
    """Math stands between dollar signs, or in `github`'s backticks, where nothing is changed."""

    def item(part: Cell | Display | Table) -> str:
        if isinstance(part, Table):
            return f"\n\n{written(part)}\n\n"
        if isinstance(part, Title):
            return f"**{item(Phrase(*part.items)).strip()}** "
        if isinstance(part, Phrase):
            return "".join(map(item, part.items))
        if isinstance(part, Display):
            latex = part.tagged(style.binomials)
            shown = f"```math\n{_for_github(latex)}\n```" if github else f"$$\n{latex}\n$$"
            return f"\n\n{shown}\n\n"
        if isinstance(part, Math | Typeset):
            latex = inline_latex(part, style.binomials)
            return f"$`{_for_github(latex)}`$" if github else f"${latex}$"
        if isinstance(part, Code):
            return f"`{part}`"
        text = _SIGNS.sub(r"\\\g<0>", blanked(str(part)))
        return f"**{text}**" if isinstance(part, Strong) else text

    def written(block: Block) -> str:
        match block:
            case Heading(text, is_minor):
                return f"##{'#' * is_minor} {item(text)}"
            case Paragraph(items, label):
                text = f"{item(Strong(label))} " * bool(label) + "".join(map(item, items))
                return re.sub(r" *\n\n\s*", "\n\n", text).strip()
            case Note(text):
                return f"*{item(text)}*"
            case Table(header, rows):
                head, *body = (f"| {' | '.join(map(item, row))} |" for row in (header, *rows))
                return "\n".join([head, "|---" * len(header) + "|", *body])
            case Facts(facts):
                lines = (f"- {item(label)}: {item(value)}" for label, value in facts)
                return re.sub(r" *\n\n\s*", "\n\n", "\n".join(lines)).strip()
        raise AssertionError(block)

    return "\n\n".join(map(written, tabulated(blocks)))


def _for_github(latex: str) -> str:
    # GitHub can take < and > in math for the ends of an HTML tag.
    return re.sub(r"([<>]) ?", lambda sign: r"\lt " if sign[1] == "<" else r"\gt ", latex)
