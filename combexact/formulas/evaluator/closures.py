"""What a tree is compiled to."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from combexact.exact.real import Value
from combexact.syntax import tree as syntax

# Takes a `Run`, or any mapping of the names to their values if its code is not metered.
Closure: TypeAlias = Callable[[Any], Value]


class Code(NamedTuple):
    value: Closure
    # The symbols and functions that it takes from the run.
    names: frozenset[str]
    # The work of one evaluation on small numbers, apart from the terms of sums.
    weight: int
    # Whether its value is certainly small.
    light: bool
    # Whether it needs more of the run than the values of names.
    metered: bool = False
    # Whether it holds a sum or another fold.
    nested: bool = False
    # The `folds.Loop`, if it is one.
    loop: Any = None


def is_light_power(node: syntax.Pow) -> bool:
    return isinstance(node.exponent, syntax.Number) and node.exponent.value in (0, 1, 2, 3, 4)
