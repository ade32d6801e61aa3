"""A step of a derivation, with the record of its check."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from combexact.documents.blocks import (
    Block,
    Display,
    Inline,
    Note,
    Paragraph,
    Passage,
    Phrase,
    Reference,
    Table,
    Title,
    listed,
    listing,
)
from combexact.documents.shown import Shown
from combexact.documents.tex.widths import width_of
from combexact.errors import CombexactError, unknown
from combexact.formulas.formula import Formula
from combexact.narration.notation import Prose
from combexact.syntax.tree import Compare, Logic, Node, children
from combexact.wording.printed import WIDEST_INLINE

PROVED, ENUMERATED = "proved", "checked by enumeration"


class StepFailed(CombexactError):
    """A step of a derivation is false."""

    exit_status = 1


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
    title: Phrase = field(default_factory=Phrase, kw_only=True)
    # The conditions in words, and then the meaning of each symbol that the step brings in.
    scope: Sequence[Inline | Display] = field(default=(), kw_only=True, hash=False)
    symbols: Sequence[Inline | Display] = field(default=(), kw_only=True, hash=False)
    # Definitions that the theorem has, and that only slides repeat.
    recalled: tuple[Formula, ...] = field(default=(), kw_only=True)
    # What stands before the step, and what stands below its formula.
    introduction: Sequence[Block] = field(default=(), kw_only=True, hash=False)
    figures: Sequence[Block] = field(default=(), kw_only=True, hash=False)

    @property
    def sentence(self) -> str:
        return str(Phrase(*self.prose))

    @property
    def status(self) -> str:
        return self.check.status

    def layout(
        self, name: str = "", with_check: bool = True, is_slide: bool = False
    ) -> Iterator[Block]:
        formulas, definitions = _chained(self.formula, self.definitions)
        definitions = [x for x in definitions if is_slide or x not in self.recalled]
        scope = self.scope or ["for ", *listed(self.conditions)] * bool(self.conditions)
        after = _qualifications(scope, definitions)
        end = "." if not after else "" if scope else ","
        display = Display(formulas, end, self.reference or None)
        heading = [Title(*self.title.items, ". ")] * bool(self.title)
        yield from self.introduction
        words = (*heading, *self.prose, display, *after, *self.symbols)
        yield Paragraph(words, name and f"{name}.", topic=self.title)
        yield from [self.table] if self.table else []
        yield from self.figures
        yield from [Note(self.check.sentence)] * with_check
        if self.examples:
            lines = Display(self.examples, ".")
            topic = Phrase(*(self.title.items or [name]), ": example")
            yield Paragraph(("In the example:", lines), topic=topic)

    def __repr__(self) -> str:
        return f"<Step, {self.status}: {self.formula}>"


def relations_in(node: Node) -> list[Node]:
    """Those that "and" joins."""
    is_list = isinstance(node, Logic) and node.operator == "and"
    return [x for part in children(node) for x in relations_in(part)] if is_list else [node]


def _chained(
    formula: Formula, definitions: Sequence[Formula]
) -> tuple[list[Formula], list[Formula]]:
    """A line for each relation. x = y, where y = z, reads better as x = y = z."""
    lines, left = [], [*definitions]
    for tree in relations_in(formula.tree):
        if isinstance(tree, Compare) and tree.operators == ("==",):
            for definition in [x for x in left if children(x.tree)[0] == tree.operands[1]][:1]:
                tree = Compare((*tree.operands, children(definition.tree)[1]), ("==", "=="))
                left.remove(definition)
        lines.append(replace(formula, tree=tree))
    return lines, left


def _qualifications(scope: Sequence[Inline | Display], definitions: Sequence[Formula]) -> Passage:
    words: Passage = [*scope]
    if definitions:
        words += [", where" if words else "where"]
        if not all(map(_fits_in_text, definitions)):
            return [*words, Display(definitions, ".")]
        words += [" ", *listed(definitions)]
    return [*words, "."] if words else []


def _fits_in_text(definition: Formula) -> bool:
    latex = definition.latex(width=None)
    return r"\frac{C" not in latex and width_of(latex) < WIDEST_INLINE


def checks_in_words(steps: Sequence[Step]) -> list[Inline]:
    """Which steps are proved and which only checked, with all that the checks went over."""
    sentences: list[list[Inline]] = []
    for status in PROVED, ENUMERATED:
        if checks := {n: x.check for n, x in enumerate(steps, 1) if x.status == status}:
            covers = dict.fromkeys(phrase for check in checks.values() for phrase in check.covers)
            total = Check(status, tuple(covers), sum(check.cases for check in checks.values()))
            verb = " are " if len(checks) > 1 else " is "
            subject = "Every step is " if len(checks) == len(steps) else _numbers([*checks]) + verb
            sentences.append([subject, total.words, "."])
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
