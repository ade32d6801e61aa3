"""The law of a model family, declared as hypergeometric terms.

A term stands for the splits that have `train` given objects in the train set and `test` given
objects in the test set. The other objects are neutral, so the chosen algorithm's errors on the
neutral part of the train set are hypergeometric.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from combexact.syntax.building import ONE, ZERO, Span
from combexact.syntax.tree import Node


@dataclass(frozen=True)
class Arms:
    """Independent choices on the arms `index` = 1..count, whose weights multiply.

    Each of the `totals` adds up over the arms, but for one whose `extreme` "Max" or "Min" is taken.
    """

    count: Node
    each: tuple[Span, ...]
    weight: Node
    totals: Mapping[str, Node]
    index: str = "j"
    extreme: tuple[str, str] | None = None


@dataclass(frozen=True, kw_only=True)
class Term:
    """For each value of the indices, a block of splits for each of `algorithms` algorithms.

    They are the columns from `first` on or, in a family of vectors, the whole layer `first`.
    Without `first`, the term does not say which algorithms it counts.
    """

    each: tuple[Span, ...] = ()
    arms: Arms | None = None
    first: Node | None = None
    algorithms: Node = ONE
    weight: Node = ONE
    train: Node = ZERO
    test: Node = ZERO
    errors: Node
    train_errors: Node
    neutral_errors: Node


@dataclass(frozen=True)
class DeclaredLaw:
    """The terms under one method. `own` are those of one algorithm, given by its vectors."""

    method: str
    terms: tuple[Term, ...]
    own: tuple[Term, ...]
