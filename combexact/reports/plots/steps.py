"""Q against eps, and the bounds on it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gmpy2 import mpq

from combexact import progress
from combexact.bounds.arguments import exact_law, source_of
from combexact.bounds.comparison import bounds_on
from combexact.errors import NotApplicable, TooLarge
from combexact.exact.rational import Exact, decimal, result
from combexact.model.enclosed import EnclosedLaw
from combexact.model.law import Law
from combexact.reports.plots import canvas
from combexact.reports.plots.staircase import FAINT_LINEAR, FAINT_LOG, Step, staircase, unit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKED_STEPS = 80
# The more objects, the smoother the bounds are, and the longer each value takes.
_FEWEST_POINTS, _MOST_POINTS, _POINTS_TIMES_OBJECTS = 14, 80, 160_000
# Bounds often coincide, and then each shows through the other's gaps.
_DASHES = {"SC": "-", "UC": "--", "VC": "-.", "local growth": ":", "uniform VC": "-"}


def overfitting(
    law: Law | EnclosedLaw,
    *,
    strict: bool = False,
    bounds: bool = False,
    log: bool | None = None,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Q, or Q_strict, against eps from 0 on. A filled dot belongs to its step, an open one not.

    `bounds` adds the bounds that apply, on a log scale unless `log` is False. `label` names the
    curve in the legend, for several laws on the same axes. An enclosed law, or a formula whose
    whole table is too long, gives a band that certainly holds Q, and the legend says so.
    """
    known, ax = law if isinstance(law, EnclosedLaw) else exact_law(law), canvas.axes(ax)
    log = bounds if log is None else log
    steps = staircase(known, log)
    floor = steps[0].low * (FAINT_LOG if log else FAINT_LINEAR)
    clear = [step for step in steps if step.low > floor] or steps
    width = max(step.high - step.low for step in steps)
    right = max(clear[-1].end, 0) * mpq(11, 10) or 1
    # Curves that are there already keep their part of the picture.
    earlier = ax.get_xlim()[1] if ax.lines else 0
    lowest = min(canvas.height(clear[-1].value) * 0.6, ax.get_ylim()[0] if ax.lines else 1)
    drawn = [step for step in steps if step.value or not log]
    if width:
        _draw_band(ax, drawn, label, width)
    else:
        _draw_steps(ax, drawn, strict, len(clear), label or ("exact" if bounds else None))
    absent = _draw_bounds(ax, known, strict, min(right, 1)) if bounds else []
    if log:
        ax.set_yscale("log")
        ax.set_ylim(lowest if lowest > 0 else None, 2 * max(1, ax.dataLim.y1))
    else:
        ax.set_ylim(-0.03 * ax.dataLim.y1 or -0.03, 1.05 * ax.dataLim.y1 or 1)
    right_edge = max(float(right), earlier)
    ax.set_xlim(-0.02 * right_edge, right_edge)
    ax.set_xlabel(r"threshold $\varepsilon$")
    ax.set_ylabel(f"probability of overfitting ${canvas.tail_symbol(None, strict)}$")
    ax.grid(alpha=0.25)
    if label or bounds or width:
        note = f"out of reach: {', '.join(absent)}" if absent else None
        ax.legend(title=note, fontsize=9, title_fontsize=8)
    return ax


def _draw_steps(ax: Axes, steps: list[Step], strict: bool, seen: int, label: str | None) -> None:
    marked = seen <= _MARKED_STEPS
    xs: list[float] = []
    ys: list[float] = []
    for start, end, value, _ in steps:
        # A gap keeps the line from joining two steps, unless they are too close to tell apart.
        gap = [float("nan")] * marked
        xs += [float(max(start, 0)), float(end), *gap]
        ys += [float(value), float(value), *gap]
    (line,) = ax.plot(xs, ys, label=label, linewidth=1.6, solid_capstyle="butt", zorder=3)
    if not marked:
        return
    starts = [(step.start, step.value) for step in steps if step.start >= 0]
    ends = [(step.end, step.value) for step in steps if step.end <= 1]
    closed, opened = (starts, ends) if strict else (ends, starts)
    color, size = line.get_color(), 5 if seen <= 16 else 3.5 if seen <= 40 else 2.5
    for points, face, name in ((opened, "white", "open"), (closed, color, "closed")):
        places = [[float(point[i]) for point in points] for i in (0, 1)]
        ax.plot(
            *places, "o", color=color, markerfacecolor=face, markersize=size, gid=name, zorder=4
        )


def _draw_band(ax: Axes, steps: list[Step], label: str | None, width: Exact) -> None:
    xs = [float(max(x, 0)) for step in steps for x in (step.start, step.end)]
    lows, values, highs = (
        [float(getattr(step, name)) for step in steps for _ in range(2)]
        for name in ("low", "value", "high")
    )
    # Rounded up, like any bound.
    words = f"enclosed: guaranteed bounds at most {decimal(width * mpq(21, 20), 2)} apart"
    (line,) = ax.plot(xs, values, label=f"{label}, {words}" if label else words, lw=1.2, zorder=3)
    ax.fill_between(xs, lows, highs, color=line.get_color(), alpha=0.3, lw=0, gid="enclosure")


def _draw_bounds(ax: Axes, law: Law | EnclosedLaw, strict: bool, right: Exact) -> list[str]:
    """Draw each bound that applies, and name those that are out of reach."""
    last = int(-(-right // unit(law)))
    points = min(max(_POINTS_TIMES_OBJECTS // law.objects, _FEWEST_POINTS), _MOST_POINTS)
    places = canvas.spread(range(last + 1), last + 1, points)
    grid = [result(min(i * unit(law), mpq(1))) for i in places]
    absent = []
    source, counted = (source_of(law), law) if isinstance(law, Law) else (law.matrix, None)
    for name, quantity, bound in bounds_on(source, law.train, law.method, counted):
        if name not in _DASHES or (quantity == "Q_strict" and not strict):
            continue
        try:
            tracked = progress.track(grid, f"the {name} bound", len(grid))
            values = [canvas.height(bound(eps)) for eps in tracked]
        except NotApplicable:
            continue
        except TooLarge:
            absent.append(name)
            continue
        style = "default" if name == "uniform VC" or len(grid) <= last else "steps-pre"
        ax.plot(
            [*map(float, grid)], values, ds=style, ls=_DASHES[name], lw=1.1, label=f"{name} bound"
        )
    return absent
