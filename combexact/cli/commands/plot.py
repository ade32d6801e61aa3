"""`combexact plot`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from combexact.cli import matrix_options, options, sources
from combexact.cli.options import output_option, valued
from combexact.errors import InputError, unknown

if TYPE_CHECKING:
    from combexact.model.ordered import OrderedSample

_MATRIX_FILE = (*matrix_options.OF_MATRIX,)
_LAW = (*_MATRIX_FILE, "method", "log")
# The options that each kind needs, and the others that it takes.
_KINDS = {
    "overfitting": (("train",), (*_LAW, "strict", "bounds")),
    "choice": (("train",), (*_LAW, "by_errors")),
    "shares": (("train", "eps"), (*_LAW, "strict", "by_errors")),
    "algorithms": (("train", "eps"), (*_LAW, "strict")),
    "matrix": ((), _MATRIX_FILE),
    "graph": ((), _MATRIX_FILE),
    "wedge": (("label",), (*matrix_options.OF_FEATURES, "object")),
}


@matrix_options.reads(matrix_options.OF_MATRIX | matrix_options.OF_FEATURES)
def command(
    kind: Annotated[str, Argument(metavar="KIND", help=f"{', '.join(_KINDS)}.")],
    source: options.Source,
    values: options.Assignments = None,
    *,
    output: Annotated[Path, output_option("A .png, .svg or .pdf file to write.", "--output", "-o")],
    train: Annotated[int | None, options.TRAIN] = None,
    eps: Annotated[str | None, options.EPS] = None,
    method: Annotated[str | None, options.METHOD] = None,
    strict: options.Strict = False,
    bounds: Annotated[bool, Option("--bounds", help="Add the bounds, on a log scale.")] = False,
    log: Annotated[bool, Option("--log", help="Use a log scale for probabilities.")] = False,
    by_errors: Annotated[
        bool, Option("--by-errors", help="One bar for all algorithms with as many errors.")
    ] = False,
    title: Annotated[str | None, valued("TEXT", "A title above the plot.")] = None,
    label: Annotated[str | None, valued("COLUMN", "The column of labels.")] = None,
    of: Annotated[int | None, valued("N", "Whose wedge to show, from 0.", "--object")] = None,
    max_seconds: options.MaxSeconds = options.MAX_SECONDS,
    max_memory: options.MaxMemory = options.MAX_MEMORY,
    reading: matrix_options.EitherReading,
) -> None:
    """Draw Q, choice probabilities, the error matrix, its graph or a wedge into a file."""
    from combexact.engines.best import exact_or_enclosed
    from combexact.engines.select import law
    from combexact.reports import plots
    from combexact.reports.plots import canvas

    given = {"train": train, "eps": eps, "method": method, "strict": strict, "bounds": bounds}
    given |= {"log": log, "by_errors": by_errors, "label": label, "object": of}
    asked: dict[str, Any] = {k: x for k, x in given.items() if x is not None and x is not False}
    _check(kind, [*asked, *reading])
    if eps is not None:
        asked["eps"] = sources.threshold(eps)
    budget = options.budget(max_seconds, max_memory)
    with canvas.drawing(output) as ax:
        if kind == "wedge":
            plots.wedge(_plane(source, values, asked["label"], reading), of=of, ax=ax)
        elif kind == "algorithms":
            cases = list(sources.subjects(source, values, reading))
            plots.algorithms(cases if cases[1:] else cases[0], **asked, budget=budget, ax=ax)
        else:
            subject: Any = sources.load(source, values, reading)
            if "train" in asked:
                l, method = asked.pop("train"), asked.pop("method", "pessimistic")
                counted = exact_or_enclosed if kind == "overfitting" else law
                subject = counted(subject, l, method, budget=budget)
            with budget.holding("the plot cannot be drawn"):
                getattr(plots, kind)(subject, **asked, ax=ax)
        if title:
            ax.set_title(title, **canvas.LITERAL)


def _check(kind: str, asked: list[str]) -> None:
    """The options that were given must be the ones that this kind of plot takes."""
    if kind not in _KINDS:
        raise unknown("kind of plot", kind, _KINDS)
    needed, optional = _KINDS[kind]
    for name in needed:
        if name not in asked:
            raise InputError(f"the {kind} plot needs --{name}")
    for name in asked:
        if name not in (*needed, *optional):
            raise InputError(f"the {kind} plot does not take --{name.replace('_', '-')}")


def _plane(
    file: str, values: list[str] | None, label: str, reading: matrix_options.FeatureReading
) -> OrderedSample:
    from combexact.inputs.features import read_ordered_sample

    if values:
        raise InputError(f"{values[0]!r}: the wedge plot takes no NAME=VALUE")
    sample = read_ordered_sample(file, label, **reading)
    if (count := len(sample.features)) != 2:
        raise InputError(f"the wedge plot needs two features, not {count}; name them in --features")
    return sample
