"""`combexact monotone`."""

from typing import Annotated

from typer import Argument, Option

from combexact.cli import matrix_options, options
from combexact.cli.output import print_json, print_table

# The bounds are worth having at once, so the exact value gets less time than in other commands.
_MAX_SECONDS = "20"


@matrix_options.reads(matrix_options.OF_FEATURES)
def command(
    file: Annotated[str, Argument(metavar="FILE", help="A row of features for each object.")],
    *,
    label: Annotated[str, Option("--label", metavar="COLUMN", help="The column of labels.")],
    train: Annotated[int, options.TRAIN],
    method: Annotated[str, options.METHOD] = "pessimistic",
    as_json: options.Json = False,
    max_seconds: options.MaxSeconds = _MAX_SECONDS,
    max_memory: options.MaxMemory = options.MAX_MEMORY,
    reading: matrix_options.FeatureReading,
) -> None:
    """Show the CCV of monotone classifiers, exact or enclosed, beside each bound that applies."""
    from combexact.bounds.monotone import compare_monotone_bounds
    from combexact.exact.rational import with_decimal
    from combexact.inputs.features import read_ordered_sample

    budget = options.budget(max_seconds, max_memory)
    sample = read_ordered_sample(file, label, **reading)
    comparison = compare_monotone_bounds(sample, train, method, budget=budget)
    delta, antichain = sample.nonmonotonicity(), len(sample.longest_antichain())
    if as_json:
        facts = {
            "features": sample.features,
            "decreasing": sample.decreasing,
            "positives": sum(sample.labels),
            "delta": delta,
            "longest_antichain": antichain,
            "wedge_profile": sample.wedge_profile(),
            "ccv": comparison.exact["CCV"],
        }
        print_json(comparison.json() | facts)
    else:
        names = (name + " (decreasing)" * (name in sample.decreasing) for name in sample.features)
        print_table(
            [
                ("objects", f"{sample.objects}, of which {sum(sample.labels)} in class 1"),
                ("features", ", ".join(names)),
                ("nonmonotonicity δ", with_decimal(delta)),
                ("longest antichain", antichain),
                ("empty wedges", sample.wedge_profile().get(0, 0)),
            ]
        )
        print(f"\n{comparison.text()}")
