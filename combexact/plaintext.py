"""Text for a terminal or a label, in which users' text stays text."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len


def printable(text: object) -> str:
    r"""The text with its control characters, which a terminal would obey, spelled out.

    >>> print(printable("a\tb"))
    a\tb
    """
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def blanked(text: str) -> str:
    r"""The text on one line and no longer, with a space for each control character.

    >>> blanked("a\tb")
    'a b'
    """
    return "".join(c if c.isprintable() else " " for c in text)


def aligned(rows: Iterable[Sequence[object]], header: Sequence[object] = ()) -> list[str]:
    """Left-aligned columns. No cell is cut or wrapped, so an exact value can be copied.

    >>> aligned([["Q", "1/252"], ["CCV", "1/2"]], ["of", "is"])
    ['of   is', '---  --', 'Q    1/252', 'CCV  1/2']
    """
    lines = [[printable(cell) for cell in row] for row in ([header] if header else []) + list(rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    if header:
        lines.insert(1, ["-" * width for width in (*widths[:-1], cell_len(lines[0][-1]))])
    return ["  ".join(map(_padded, line, widths)).rstrip() for line in lines]


def _padded(cell: str, width: int) -> str:
    return cell + " " * (width - cell_len(cell))
