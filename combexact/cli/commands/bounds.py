"""`combexact bounds`."""

from typing import Annotated

from combexact.cli import matrix_options, options, sources
from combexact.cli.output import print_json


@matrix_options.reads(matrix_options.OF_MATRIX)
def command(
    source: options.Source,
    values: options.Assignments = None,
    *,
    train: Annotated[int, options.TRAIN],
    eps: Annotated[str, options.EPS],
    method: Annotated[str, options.METHOD] = "pessimistic",
    as_json: options.Json = False,
    max_seconds: options.MaxSeconds = options.MAX_SECONDS,
    max_memory: options.MaxMemory = options.MAX_MEMORY,
    reading: matrix_options.Reading,
) -> None:
    """Show the exact probability of overfitting beside each bound that applies."""
    from combexact.bounds.comparison import compare_bounds

    threshold, budget = sources.threshold(eps), options.budget(max_seconds, max_memory)
    loaded = sources.load(source, values, reading)
    comparison = compare_bounds(loaded, train, threshold, method, budget=budget)
    if as_json:
        print_json(comparison.json())
    else:
        print(comparison.text())
