"""A step of a derivation, with the record of its check."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from combexact.documents.blocks import (
    Block,
    Display,
    Note,
    Paragraph,
    Passage,
    Phrase,
    Reference,
    Table,
    listed,
    listing,
)
from combexact.documents.shown import Shown
from combexact.documents.tex.widths import width_of
from combexact.errors import unknown
from combexact.formulas.formula import Formula
from combexact.narration.argument import Argument, Assertion
from combexact.narration.notation import Notated, Prose
from combexact.syntax.tree import Compare, Node, free_uses
from combexact.wording.claims import definition
from combexact.wording.printed import WIDEST_INLINE

PROVED, ENUMERATED = "proved", "checked by enumeration"


@dataclass(frozen=True)
class Check:
    """`status` is "proved", with the prover's certificate, or "checked by enumeration".

    `covers` has a phrase for each thing that the check went over.
    """

    status: str
    covers: tuple[str, ...] = ("for all admissible parameters",)
    cases: int = 0
    certificate: Mapping[str, Any] | None = field(default=None, repr=False, hash=False)

    @property
    def covered(self) -> str:
        return ", ".join(self.covers)

    @property
    def words(self) -> Phrase:
        """What follows "is" in a sentence about the step."""
        covered = listed(self.covers, ", ")
        if self.status == PROVED:
            return Phrase("proved ", *covered)
        cases = f"{self.cases:,} case{'s' * (self.cases > 1)}"
        return Phrase(f"checked by enumeration in {cases}: ", *covered)

    @property
    def sentence(self) -> Phrase:
        first, *others = self.words.items
        return Phrase(str(first).capitalize(), *others, ".")

    def __str__(self) -> str:
        return str(self.sentence)


@dataclass(frozen=True, repr=False)
class Step(Shown):
    """A sentence and a formula, which holds under the `conditions` on its indices.

    The prose of another step may hold this one's `reference`. The derivation then numbers it.
    """

    prose: Prose
    formula: Formula
    check: Check
    conditions: tuple[Formula, ...] = ()
    # The abbreviations that the formula is the first to use.
    definitions: tuple[Formula, ...] = ()
    # The formula with a worked example's numbers filled in.
    examples: tuple[Formula, ...] = ()
    table: Table | None = None
    reference: Reference | None = None

    @property
    def sentence(self) -> str:
        return "".join(map(str, self.prose))

    @property
    def status(self) -> str:
        return self.check.status

    def layout(self, name: str = "", with_check: bool = True) -> Iterator[Block]:
        formula, definitions = _chained(self.formula, self.definitions)
        after = _qualifications(self.conditions, definitions)
        end = "." if not after else "" if self.conditions else ","
        display = Display([formula], end, self.reference or None)
        yield Paragraph((*self.prose, display, *after), name and f"{name}.")
        yield from [self.table] if self.table else []
        yield from [Note(self.check.sentence)] * with_check
        if self.examples:
            lines = Display(self.examples, ".")
            yield Paragraph(("In the example:", lines), topic=f"{name}: example")

    def __repr__(self) -> str:
        return f"<Step, {self.status}: {self.formula}>"


def _chained(formula: Formula, definitions: Sequence[Formula]) -> tuple[Formula, Sequence[Formula]]:
    """x = y, where y = z, reads better as x = y = z."""
    match formula.tree, [x.tree for x in definitions[:1]]:
        case Compare((x, y), ("==",)), [Compare((head, z))] if head == y:
            return replace(formula, tree=Compare((x, y, z), ("==", "=="))), definitions[1:]
    return formula, definitions


def _qualifications(conditions: Sequence[Formula], definitions: Sequence[Formula]) -> Passage:
    words: Passage = ["for ", *listed(conditions)] if conditions else []
    if definitions:
        words += [", where" if words else "where"]
        if not all(map(_fits_in_text, definitions)):
            return [*words, Display(definitions, ".")]
        words += [" ", *listed(definitions)]
    return [*words, "."] if words else []


def _fits_in_text(definition: Formula) -> bool:
    latex = definition.latex(width=None)
    return r"\frac{C" not in latex and width_of(latex) < WIDEST_INLINE


def checks_in_words(steps: Sequence[Step]) -> Passage:
    """Which steps are proved and which only checked, with all that the checks went over."""
    sentences: list[Passage] = []
    for status in PROVED, ENUMERATED:
        if checks := {n: x.check for n, x in enumerate(steps, 1) if x.status == status}:
            covers = dict.fromkeys(phrase for check in checks.values() for phrase in check.covers)
            total = Check(status, tuple(covers), sum(check.cases for check in checks.values()))
            verb = " are " if len(checks) > 1 else " is "
            sentences.append([_numbers([*checks]), verb, total.words, "."])
            sentences[-1] += [" That is evidence, and no proof."] * (status == ENUMERATED)
    return listing(sentences, " ")


def _numbers(numbers: Sequence[int]) -> str:
    """
    >>> _numbers([1, 2, 3, 5, 6, 9])
    'Steps 1–3, 5, 6 and 9'
    """
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda x: x[1] - x[0]))
    parts = [x for run in runs for x in ([f"{run[0]}–{run[-1]}"] if run[2:] else map(str, run))]
    return f"Step{'s' * (len(numbers) > 1)} {''.join(listed(parts))}"


def steps_of(argument: Argument, checks: Iterable[Check]) -> Iterator[Step]:
    """Each assertion with its check, and with the definitions that it is the first to need."""
    introduced = set(argument.labels)
    for assertion, check in zip(argument.assertions, checks, strict=True):
        yield Step(
            prose=assertion.sentence,
            formula=assertion.formula,
            check=check,
            conditions=_shown_conditions(assertion),
            definitions=tuple(_definitions(assertion.formula.tree, argument, introduced)),
            reference=Reference(label=assertion.label),
        )


def setting_of(argument: Argument) -> list[Paragraph]:
    first, *others = argument.setting
    return [Paragraph(first, topic="Notation"), *map(Paragraph, others)]


def _shown_conditions(assertion: Assertion) -> tuple[Notated, ...]:
    """Without a hypothesis of the statement that only repeats the upper end of a range."""
    ends = [Compare(x.limits.operands[1:], x.limits.operators[1:]) for x in assertion.indices]
    return tuple(Notated(node) for node in assertion.conditions if node not in ends)


def _definitions(node: Node, argument: Argument, introduced: set[str]) -> Iterator[Notated]:
    """Those of the abbreviations in the formula that are new, and of the ones that they use."""
    for use in free_uses(node):
        if use.name in argument.abbreviations and use.name not in introduced:
            introduced.add(use.name)
            short = argument.abbreviations[use.name]
            yield Notated(definition(short), argument.abbreviations)
            yield from _definitions(short.body, argument, introduced)


def numbered(steps: Sequence[Step], title: str) -> tuple[Step, ...]:
    """Only an equation that is referred to gets a number. Its label starts with the title."""

    def name(reference: Reference) -> str:
        return reference.label.rpartition(":")[2]

    cited = {name(x) for step in steps for x in step.prose if isinstance(x, Reference)}
    own = [None if step.reference is None else name(step.reference) for step in steps]
    prefix = "-".join(re.findall("[a-z0-9]+", title.lower())[:8])
    numbers = {
        label: Reference(f"({n})", f"{prefix}:{label}")
        for n, label in enumerate((x for x in own if x in cited), 1)
    }
    for label in sorted(cited - numbers.keys()):
        raise unknown("label", label, filter(None, own))
    return tuple(
        replace(
            step,
            prose=tuple(numbers[name(x)] if isinstance(x, Reference) else x for x in step.prose),
            reference=numbers.get(label or ""),
        )
        for step, label in zip(steps, own, strict=True)
    )
