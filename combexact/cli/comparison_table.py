"""Printing exact values beside their bounds."""

from combexact.bounds.comparison import FACTORS_HEADER, HEADER, Comparison
from combexact.cli.output import print_json, print_table
from combexact.plaintext import printable


def print_comparison(comparison: Comparison, as_json: bool = False) -> None:
    if as_json:
        print_json(comparison.json())
        return
    print(printable(comparison.heading()), end="\n\n")
    print_table(comparison.rows(), HEADER)
    if comparison.factors:
        print()
        print_table(comparison.factor_rows(), FACTORS_HEADER)
    if comparison.notes:
        print("", *map(printable, comparison.notes), sep="\n")
