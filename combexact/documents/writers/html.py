"""Blocks as HTML for Jupyter."""

from collections.abc import Iterable, Sequence
from html import escape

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
    captioned,
    inline_latex,
)
from combexact.documents.pictures import Patch, Picture

_CELL = "text-align: center; padding: 0.15em 0.4em; min-width: 1.2em; height: 1.4em"


def as_html(blocks: Iterable[Block], style: Style = USUAL) -> str:
    def item(part: Cell | Display | Table) -> str:
        if isinstance(part, Table):
            return written(part)
        if isinstance(part, Title):
            return f"<b>{item(Phrase(*part.items))}</b>"
        if isinstance(part, Phrase):
            return "".join(map(item, part.items))
        if isinstance(part, Display):
            return f"<div>$${escape(part.tagged(style.binomials))}$$</div>"
        if isinstance(part, Math | Typeset):
            return f"${escape(inline_latex(part, style.binomials))}$"
        tag = "b" if isinstance(part, Strong) else "code" * isinstance(part, Code)
        return f"<{tag}>{_literal(str(part))}</{tag}>" if tag else _literal(str(part))

    def row(cells: Sequence[Cell | Display | Table], tag: str = "td") -> str:
        inner = "".join(f'<{tag} style="text-align: left">{item(c)}</{tag}>' for c in cells)
        return f"<tr>{inner}</tr>"

    def patch(shaded: Patch) -> str:
        colors = f"border: 1px solid #999; color: black; background: rgb{shaded.shade.color}"
        return f'<td style="{_CELL}; {colors}">{item(shaded.text)}</td>'

    def written(block: Block) -> str:
        match block:
            case Heading(text, is_minor):
                return f"<h{3 + is_minor}>{item(text)}</h{3 + is_minor}>"
            case Paragraph(items, label, level):
                words = f"{item(Strong(label))} " * bool(label) + "".join(map(item, items))
                # A <p> could not hold a display.
                return f'<div style="margin: 0 0 0.7em {level}em">{words}</div>'
            case Note(text):
                return f"<p><small><i>{item(text)}</i></small></p>"
            case Table(header, rows):
                head = f"<thead>{row(header, 'th')}</thead>"
                return f"<table>{head}<tbody>{''.join(map(row, rows))}</tbody></table>"
            case Facts(facts):
                return f"<table><tbody>{''.join(map(row, facts))}</tbody></table>"
            case Picture(columns, rows, caption, is_repeated):
                lines = ["".join(f'<td style="{_CELL}">{item(x)}</td>' for x in ("", *columns))]
                for name, patches in rows:
                    cells = "".join(map(patch, patches))
                    lines.append(f'<td style="{_CELL}">{item(name)}</td>{cells}')
                body = "".join(f'<tr style="background: none">{line}</tr>' for line in lines)
                grid = f'<table style="border-collapse: collapse; margin: auto">{body}</table>'
                note = written(Note(Phrase(*caption))) if caption else ""
                return "" if is_repeated else grid + note

    return "\n".join(map(written, captioned(blocks)))


def _literal(text: str) -> str:
    """Text that MathJax leaves alone. It matches a delimiter only within one text node."""
    literal = escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
    return f'<span class="tex2jax_ignore mathjax_ignore">{literal}</span>'
