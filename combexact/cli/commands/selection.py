"""combexact selection"""

from __future__ import annotations

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument

from combexact.cli import matrix_options, options, sources
from combexact.cli.options import output_option, valued
from combexact.cli.output import print_json

File = Annotated[
    str, Argument(metavar="FILE", help="Models' errors, or with --truth their predictions.")
]
Train = Annotated[int, valued("N", "How many of the objects the winner is chosen on.")]
Margin = Annotated[str | None, valued("M", "Find the size that reaches this margin, such as 2%.")]
Confidence = Annotated[str, valued("P", "The share of the splits that a margin covers.")]
TieRule = Annotated[str, valued("M", "The tie rule: first, randomized, pessimistic or optimistic.")]
Sizes = Annotated[str | None, valued("RANGE", "The sizes to compare, such as 100..900..100.")]
Plot = Annotated[Path | None, output_option("Draw the margin against size: .png, .svg or .pdf.")]
MaxSeconds = Annotated[str, valued("SECONDS", "About how long to take, at most.")]


@matrix_options.reads(matrix_options.OF_MATRIX)
def command(
    file: File,
    train: Train,
    margin: Margin = None,
    confidence: Confidence = "95%",
    method: TieRule = "first",
    sizes: Sizes = None,
    plot: Plot = None,
    as_json: options.Json = False,
    max_seconds: MaxSeconds = "60",
    max_memory: options.MaxMemory = options.MAX_MEMORY,
    seed: options.Seed = options.SEED,
    *,
    reading: matrix_options.Reading,
) -> None:
    """Say how much too good the winner of a model selection looks, and how much data it needs."""
    from combexact.cli.results import plain
    from combexact.inputs.matrices import read_matrix
    from combexact.reports import plots
    from combexact.reports.plots import canvas
    from combexact.reports.selection import selection

    with canvas.drawing(plot) if plot else nullcontext() as ax:
        report = selection(
            read_matrix(file, **reading),
            train=train,
            margin=margin,
            confidence=confidence,
            method=method,
            sizes=None if sizes is None else sources.sweep("--sizes", sizes),
            budget=options.budget(max_seconds, max_memory),
            seed=seed,
        )
        if ax:
            plots.margins(report, ax=ax)
    if as_json:
        print_json(plain(report.json()))
    else:
        print(report)
