"""An argument: the relations that a derivation states, each with the words that lead to it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from combexact.catalog.claims import Claim, Part
from combexact.catalog.quantities import quantities_of
from combexact.catalog.vocabulary import Vocabulary
from combexact.documents.blocks import Block, Inline, Reference
from combexact.documents.pictures import Picture
from combexact.formulas.abbreviations import read
from combexact.syntax.tree import Node
from combexact.theory.fields import within
from combexact.wording.notation import curly_quotes

# The derivation's notation prints each node.
Words: TypeAlias = Sequence[Inline | Node]


@dataclass(frozen=True)
class Assertion:
    """The kernel has accepted its `parts` in the certificate, if it has one."""

    title: Words
    sentence: Words
    parts: tuple[Part, ...]
    certificate: Mapping[str, Any] | None = field(default=None, repr=False)
    # The name by which other steps refer to its formula.
    label: str = ""
    picture: Picture | None = None
    # What stands before it, such as a table that it sums up.
    introduction: tuple[Block, ...] = ()
    # Abbreviations that its words define.
    defined: tuple[str, ...] = ()


def written_steps(claim: Claim) -> Iterator[Assertion]:
    """Those that the claim's file lists. Of a cited statement, its first relation is shown."""
    for number, step in enumerate(claim.steps, 1):
        parts = step.parts[:1] if step.cited else step.parts
        title = step.title or (step.cited.title if step.cited else "A lemma")
        says = step.says or ("We cite this statement." if step.cited else "")
        with within(f"step {number}"):
            sentence = prose(says, parts[0])
        yield Assertion([curly_quotes(title)], sentence, parts, label=step.label)


def prose(text: str, part: Part) -> Words:
    """Words in which a formula stands between backticks, and a step's label between braces."""
    known = part.relation.abbreviations
    functions = Vocabulary(quantities_of(part.family.name), known).functions

    def item(run: str) -> str | Node:
        if run[0] == "`" == run[-1] and run[2:]:
            with within("says"):
                return read(run[1:-1], known, functions)
        return Reference(label=run[1:-1]) if _LABEL.fullmatch(run) else curly_quotes(run)

    return [*map(item, filter(None, re.split(rf"(`.*?`|{_LABEL.pattern})", text)))]


_LABEL = re.compile(r"\{[A-Za-z][\w-]*\}")
