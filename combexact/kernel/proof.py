"""The tree of what the kernel accepted."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from combexact.exact.rational import Exact
from combexact.syntax.tree import Node


class Claimed(Protocol):
    """That `formula` is defined and true wherever the conditions `given` hold."""

    @property
    def formula(self) -> Node: ...
    @property
    def given(self) -> tuple[Node, ...]: ...


class Judgment(NamedTuple):
    """One that needs nothing more than its formulas."""

    formula: Node
    given: tuple[Node, ...] = ()


ClaimKind = TypeVar("ClaimKind", bound=Claimed, covariant=True)


@dataclass(frozen=True)
class Conjunction:
    """The rule that a conjunction holds if each of its parts does."""


@dataclass(frozen=True)
class Step(Generic[ClaimKind]):
    """A claim follows by a rule from the claims of the steps in `then`.

    `name` is what a certificate calls it among those of the step before.
    """

    claim: ClaimKind
    rule: object
    then: tuple[Step[Any], ...] = ()
    name: str = ""

    @property
    def formula(self) -> Node:
        return self.claim.formula

    @property
    def given(self) -> tuple[Node, ...]:
        return self.claim.given

    def walk(self) -> Iterator[Step[Any]]:
        """This step and all below it, parents first."""
        yield self
        for step in self.then:
            yield from step.walk()


@dataclass(frozen=True, kw_only=True)
class Proof(Step[Any]):
    """The root, which only `kernel.check` makes. A witness is a point that meets the hypotheses."""

    # One for a formula, and one for each step in `then` for a theorem.
    witnesses: tuple[Mapping[str, Exact], ...]
