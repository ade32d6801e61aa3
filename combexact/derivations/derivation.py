"""The derivation that users hold: a handout or slides, from any list of steps."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from combexact.catalog.claims import Claim
from combexact.documents.blocks import Block, Heading, Note, Paragraph, Passage, Phrase, Style
from combexact.documents.shown import Shown, write
from combexact.errors import InputError, unknown
from combexact.files import PathLike
from combexact.narration.steps import PROVED, Step, checks_in_words, numbered
from combexact.narration.theorems import algebra_of
from combexact.proving.corollaries import Corollary, corollaries_shown
from combexact.search.theorem_proofs import TheoremProof
from combexact.wording.claims import remarks, statement_of
from combexact.wording.notation import Notation, curly_quotes

CHECKS = ("each", "gathered")


@dataclass(frozen=True, repr=False)
class Derivation(Shown):
    """Checked steps, after the `setting` that introduces their notation and the `theorem`.

    `example` introduces the numbers that the steps' examples use.
    """

    title: str
    setting: tuple[Block, ...]
    steps: tuple[Step, ...]
    theorem: tuple[Block, ...] = ()
    example: tuple[Block, ...] = ()
    proof: TheoremProof | None = field(default=None, compare=False)
    corollaries: tuple[Corollary, ...] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", numbered(self.steps, self.title))

    @classmethod
    def of(
        cls,
        claim: Claim,
        steps: Iterable[Step],
        setting: Sequence[Block] = (),
        statement: Passage | None = None,
    ) -> Derivation:
        """The derivation of a claim. By default its setting is the notation that it all uses."""
        notation, steps = Notation(claim), tuple(steps)
        trees = [x.tree for step in steps for x in (step.formula, *step.definitions)]
        setting = setting or [Paragraph(notation.conventions(trees), topic="Notation")]
        kind = re.fullmatch(r"(Theorem|Corollary|Lemma|Proposition)s? .*", claim.place)
        name, title = kind[1] if kind else "Theorem", curly_quotes(claim.title)
        stated = Paragraph(statement or statement_of(notation), f"{name}.")
        source = [x for x in remarks(claim, with_notes=False, in_full=True) if isinstance(x, str)]
        return cls(title, tuple(setting), steps, (stated, *[Note(Phrase(*source))] * bool(source)))

    def save(self, path: PathLike) -> None:
        """Write the theorem as a claim file, and its certificate beside it as JSON."""
        if not self.proof:
            raise InputError("only a proved theorem can be saved with its certificate")
        self.proof.save_with_claim(path)

    def text(self, checks: str | None = None) -> str:
        """Plain text."""
        return self.written("text", checks=checks) + "\n"

    def markdown(self, binomials: str = "C", checks: str | None = None) -> str:
        """Markdown with its mathematics between dollar signs."""
        return self.written("markdown", binomials=binomials, checks=checks) + "\n"

    def latex(
        self, standalone: bool = False, binomials: str = "C", checks: str | None = None
    ) -> str:
        """A handout: a section of a LaTeX document, or a whole document."""
        text = self.written("latex", binomials=binomials, standalone=standalone, checks=checks)
        return text.rstrip() + "\n"

    def beamer(
        self, standalone: bool = False, binomials: str = "C", checks: str | None = None
    ) -> str:
        """Slides: frames for a presentation, or a whole one."""
        text = self.written("beamer", binomials=binomials, standalone=standalone, checks=checks)
        return text.rstrip() + "\n"

    def written(
        self,
        format: str = "text",
        *,
        binomials: str = "C",
        standalone: bool = False,
        checks: str | None = None,
        steps: bool = False,
    ) -> str:
        """`checks` is "each", to follow each step with its check, or "gathered", for one remark.

        By default only plain text has "each". With `steps`, the routine algebra follows.
        """
        if checks not in (None, *CHECKS):
            raise unknown("place for the checks", str(checks), CHECKS)
        is_gathered = checks == "gathered" if checks else format != "text"
        algebra = algebra_of(self.proof) if steps and self.proof else ()
        return write(
            [*self.layout(is_gathered, format == "beamer"), *algebra],
            format,
            Style(binomials, standalone),
        )

    def layout(self, is_gathered: bool = True, is_slides: bool = False) -> Iterator[Block]:
        yield Heading(self.title)
        yield from (*self.setting, *self.theorem, *self.example)
        yield from [Heading("Proof", is_minor=True)] * bool(self.theorem)
        for number, step in enumerate(self.steps, 1):
            # The last slide then refers to the steps by their numbers.
            if is_slides and step.title and len({x.status for x in self.steps}) > 1:
                step = replace(step, title=Phrase(f"{number}. ", *step.title.items))
            yield from step.layout(f"Step {number}", not is_gathered, is_slides)
        if is_gathered:
            checks = checks_in_words(self.steps)
            yield Note(Phrase(*checks)) if is_slides else Paragraph(checks, "Remark.")
        if self.corollaries is not None:
            yield from corollaries_shown(self.corollaries)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        proved = sum(step.status == PROVED for step in self.steps)
        return f"<Derivation: {self.title}; {len(self.steps)} steps, {proved} proved>"
