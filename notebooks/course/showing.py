"""Tables and sliders."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence, Set
from html import escape
from inspect import signature
from io import BytesIO

import ipywidgets
from IPython.display import HTML, display
from matplotlib.figure import Figure


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> HTML:
    """A table in which exact numbers, formulas and text between dollar signs are typeset."""

    def line(cells: Sequence[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{_cell(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "\n".join(line(row, "td") for row in rows)
    return HTML(f"<table><thead>{line(header, 'th')}</thead><tbody>\n{body}\n</tbody></table>")


def _cell(value: object) -> str:
    if isinstance(value, Set):
        return "{" + ", ".join(map(str, sorted(value))) + "}"
    text = escape(value._repr_latex_() if hasattr(value, "_repr_latex_") else str(value))
    # In exported HTML, MathJax would otherwise break a formula to fit the still empty column.
    return (
        f'<div style="width: max-content; margin-left: auto">{text}</div>' if "$" in text else text
    )


def sliders(draw: Callable[..., object], **options: Sequence[object]) -> None:
    """Show `draw(ax, ...)`, with a slider for each keyword that starts at its default."""
    parameters = signature(draw).parameters
    controls = {
        name: ipywidgets.SelectionSlider(
            options=values,
            value=parameters[name].default,
            description=name,
            continuous_update=False,
            layout={"width": "520px"},
        )
        for name, values in options.items()
    }
    picture = ipywidgets.Image(format="png", layout={"align_self": "flex-start"})

    def redraw(_change: object = None) -> None:
        figure, png = Figure(figsize=(6.4, 4), layout="constrained"), BytesIO()
        draw(figure.subplots(), **{name: control.value for name, control in controls.items()})
        figure.savefig(png, format="png")
        picture.value = png.getvalue()

    redraw()
    for control in controls.values():
        control.observe(redraw, "value")
    # One output holds both forms. A front end without the widget shows the picture.
    live = ipywidgets.VBox([*controls.values(), picture])._repr_mimebundle_()
    static = {
        "image/png": b64encode(picture.value).decode(),
        "text/plain": f"<Picture with sliders for {', '.join(controls)}>",
    }
    display(live | static, raw=True)
