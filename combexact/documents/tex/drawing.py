"""A picture in TikZ."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from combexact.documents.blocks import Inline
from combexact.documents.pictures import Picture, Shade

# In em of the script size in which a picture is set. Small type is wider than its size.
_ROW, _NARROWEST, _PADDING, _WIDER = 1.45, 1.7, 0.6, 1.08
# The script size over that of the text.
_SMALLER = 0.8


@dataclass(frozen=True)
class Drawing:
    """For a line of `room` em of 10 points. Columns that do not fit it continue below."""

    picture: Picture
    room: float
    written: Callable[[Inline], str]
    width: Callable[[Inline], float]

    @property
    def height(self) -> float:
        """In em of the text."""
        return len([*self._bands()]) * (len(self.picture.rows) + 1.3) * _ROW * _SMALLER

    def latex(self) -> str:
        lines, top = list[str](), 0.0
        for band in self._bands():
            lines += self._band(band, top)
            top -= (len(self.picture.rows) + 1.3) * _ROW
        opening = r"{\scriptsize\begin{tikzpicture}[x=1em, y=1em, inner sep=1pt]"
        return "\n".join([opening, *lines, r"\end{tikzpicture}}"])

    @property
    def _widths(self) -> list[float]:
        texts = ([x.text for x in patches] for _, patches in self.picture.rows)
        columns = zip(self.picture.columns, *texts, strict=True)
        return [max(_NARROWEST, _WIDER * max(map(self.width, x)) + _PADDING) for x in columns]

    def _bands(self) -> Iterator[list[int]]:
        widths, band = self._widths, list[int]()
        room = (
            self.room / _SMALLER
            - _WIDER * max(self.width(name) for name, _ in self.picture.rows)
            - 1
        )
        for column, width in enumerate(widths):
            if band and sum(widths[n] for n in band) + width > room:
                yield band
                band = []
            band.append(column)
        yield band

    def _band(self, columns: Sequence[int], top: float) -> Iterator[str]:
        widths = self._widths
        edges = [*accumulate((widths[n] for n in columns), initial=0.0)]
        for n, left, right in zip(columns, edges, edges[1:], strict=False):
            middle = (left + right) / 2
            yield from self._text(self.picture.columns[n], middle, top + 0.5, "base")
            for row, (_, patches) in enumerate(self.picture.rows):
                (shade, text), high = patches[n], top - row * _ROW
                corners = f"({left:.2f},{high:.2f}) rectangle ({right:.2f},{high - _ROW:.2f})"
                yield rf"\draw[gray, fill={_color(shade)}] {corners};"
                yield from self._text(text, middle, high - 1, "base")
        for row, (name, _) in enumerate(self.picture.rows):
            yield from self._text(name, -0.2, top - row * _ROW - 1, "base east")

    def _text(self, text: Inline, x: float, y: float, anchor: str) -> Iterator[str]:
        if text != "":
            yield rf"\node[anchor={anchor}] at ({x:.2f},{y:.2f}) {{{self.written(text)}}};"


def _color(shade: Shade) -> str:
    return "{{rgb,255:red,{};green,{};blue,{}}}".format(*shade.color)
