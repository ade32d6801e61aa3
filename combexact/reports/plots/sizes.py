"""Q against the number of algorithms."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING

from combexact import progress
from combexact.engines import select
from combexact.engines.budget import Budget, read_budget
from combexact.errors import InputError
from combexact.exact.rational import NumberLike
from combexact.formulas.evaluate import evaluate
from combexact.model.family import Family, algorithms_in, as_matrix, family_at
from combexact.model.law import train_size
from combexact.model.matrix import ErrorMatrix
from combexact.reports.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINTS = 64
_LINEAR_UP_TO = 2000


def algorithms(
    source: object,
    train: int,
    eps: NumberLike,
    method: str = "pessimistic",
    *,
    strict: bool = False,
    log: bool = False,
    label: str | None = None,
    budget: Budget | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Q as algorithms are added: a matrix's columns in order, or a family's size up to its own.

    `source` may also be a list of families or matrices, each of which gives one point.
    """
    ax = canvas.axes(ax)
    with read_budget(budget).holding("the algorithms cannot be listed"):
        cases = _cases(source, train)
    points = []
    for case in progress.track(cases, "adding algorithms", len(cases)):
        law = select.law(case, train, method, budget=budget)
        points.append((canvas.height(law.algorithms), float(law.overfitting(eps, strict))))
    sizes, values = zip(*points, strict=True)
    ax.plot(sizes, values, marker="o", markersize=3.5, linewidth=1.2, label=label, clip_on=log)
    if max(sizes) > _LINEAR_UP_TO:
        ax.set_xscale("log")
    elif ax.get_xscale() == "linear":
        canvas.whole_ticks(ax.xaxis)
    if log and any(values):
        ax.set_yscale("log")
    else:
        ax.set_ylim(0, 1.05 * ax.dataLim.y1 or 1)
    ax.set_xlabel("number of algorithms")
    ax.set_ylabel(f"probability of overfitting ${canvas.tail_symbol(eps, strict)}$")
    ax.grid(alpha=0.25)
    if label:
        ax.legend(fontsize=9)
    return ax


def _cases(source: object, train: int) -> Sequence[Family | ErrorMatrix]:
    if isinstance(source, list | tuple) and source and isinstance(source[0], Family | ErrorMatrix):
        return list(map(algorithms_in, source))
    known = algorithms_in(source)
    l = train_size(train, known.objects)
    if isinstance(known, Family):
        for name in reversed(("L", *known.definition.parameters)):
            members = _members(known, name, l + 1 if name == "L" else 0)
            if any(member.algorithms != known.algorithms for member in members):
                return members
    matrix = as_matrix(known)
    sizes = canvas.spread(range(1, matrix.algorithms + 1), matrix.algorithms, _POINTS)
    return [matrix.columns(range(size)) for size in sizes]


def _members(family: Family, name: str, lowest: int) -> list[Family]:
    """The family at smaller values of one parameter. Optional ones keep following their default."""
    defaults, scope = family.definition.defaults, family.parameters
    fixed = {
        n: x for n, x in scope.items() if n not in defaults or x != evaluate(defaults[n], scope)
    }

    def member(value: int) -> Family | None:
        try:
            return family_at(family.definition, {**fixed, name: value})
        except InputError:
            return None

    values = range(lowest, scope[name] + 1)
    values = values[bisect_left(values, True, key=lambda value: member(value) is not None) :]
    return list(filter(None, map(member, canvas.spread(values, len(values), _POINTS))))
