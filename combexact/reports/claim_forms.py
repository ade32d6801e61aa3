"""A claim as a bare formula, a theorem or a table. One that is refuted says so in every form."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from combexact import progress
from combexact.catalog.claims import Claim, Part
from combexact.documents.blocks import (
    Display,
    Math,
    Paragraph,
    Passage,
    Strong,
    Style,
    Words,
    paragraphs,
)
from combexact.documents.tex.displays import Lines
from combexact.documents.writers.latex import as_latex, latex_text, latex_words
from combexact.errors import InputError, TooLarge
from combexact.reports import examples
from combexact.reports.instances import Instance, instances_of
from combexact.reports.value_tables import Point, value_table
from combexact.syntax.tree import Logic
from combexact.verification.verdict import Verdict
from combexact.verification.verify import verify
from combexact.wording.claims import context_of, remarks, statement_of
from combexact.wording.notation import Notation, curly_quotes


def theorem_environment(notation: Notation) -> str:
    title, body = _title(notation.claim), latex_words(statement_of(notation), notation.binomials)
    return f"\\begin{{theorem}}[{{{latex_text(title)}}}]\n{body}\n\\end{{theorem}}"


def _title(claim: Claim) -> str:
    return curly_quotes(claim.title).removesuffix(".")


@dataclass(frozen=True)
class ClaimForms:
    """`is_trusted` means that the catalog vouches for the claim. Any other is verified first."""

    claim: Claim
    binomials: str
    method: str | None
    is_trusted: bool
    default = "theorem"

    @classmethod
    def of(cls, claim: Claim, binomials: str, method: str | None) -> ClaimForms:
        return cls(claim, binomials, method, claim.is_bundled and claim.expect == "holds")

    def conventions(self, form: str) -> Passage:
        """A theorem explains its own symbols, and the other forms need that done for them."""
        own = [] if form == "theorem" else [" ", *context_of(self._notation)]
        return [*self._notation.conventions(), *own]

    def theorem(self, point: Point) -> str:
        instances, style = self._worked(point), Style(self.binomials)
        with_notes = not (self.is_trusted and self.claim.is_bundled)
        after = paragraphs(remarks(self.claim, with_notes, in_full=True))
        if self._verdict is not None and self._verdict.counterexample:
            after += [
                Paragraph([Strong("Counterexample.")]),
                self._verdict.counterexample.facts(self.claim),
            ]
        if instances:
            after.append(Paragraph(examples.example(self._notation, instances)))
        if self._is_refuted(instances):
            heading = [Strong("Refuted statement"), f" ({_title(self.claim)}). "]
            stated = as_latex(paragraphs([*heading, *statement_of(self._notation)]), style)
        else:
            stated = self._comment() + theorem_environment(self._notation)
        text = "\n\n\\medskip\n".join([stated, *(as_latex([block], style) for block in after)])
        missing = instances[0].missing if instances else []
        return text + f"\n% A value for every side needs {', '.join(missing)}." * bool(missing)

    def bare(self, point: Point) -> Display:
        instances = self._worked(point)
        if instances:
            relations, definitions, sides = examples.example_rows(self._notation, instances)
            groups = [*relations, *([lines] for lines in definitions), *sides]
        else:
            shown = (short.definition for short in self.claim.abbreviations.values())
            groups = [*map(self._relation, self.claim.parts)]
            groups += [[self._notation.lines(node)] for node in shown]
        rows = examples.punctuated(groups, "")
        return Display([[r"\text{Refuted:}"]] * self._is_refuted(instances) + rows)

    def table(self, points: Sequence[Point]) -> str:
        found = [self._at(point) for point in points]
        # The first relation that speaks of every point; if none does, the first names the obstacle.
        parts = [i.part for i in found[0] if all(any(j.part is i.part for j in at) for at in found)]
        if not parts:
            lone = replace(self, claim=replace(self.claim, parts=(found[0][0].part,)))
            return lone.table(points)
        rows = [next(i for i in at if i.part is parts[0]) for at in found]
        first = rows[0]
        if first.missing:
            raise InputError(f"a table of {self.claim.id} needs {', '.join(first.missing)}")
        tracked = progress.track(rows, "computing", len(rows))
        is_equation = first.common_value is not None
        sides = [[row.common_value] if is_equation else row.side_values for row in tracked]
        places = [n for n in range(len(sides[0])) if all(s[n] is not None for s in sides)]
        values = [[x for n, x in enumerate(row) if n in places and x is not None] for row in sides]
        if not places:
            raise InputError(f"no side of {self.claim.id} has a value that its parameters decide")
        labels = [self._label(first, place) for place in places]
        return value_table(self._caption(rows), points, labels, values)

    @cached_property
    def _notation(self) -> Notation:
        return Notation(self.claim, self.binomials)

    @cached_property
    def _verdict(self) -> Verdict | None:
        with suppress(TooLarge):
            return None if self.is_trusted else verify(self.claim, prove=False)
        return None

    def _is_refuted(self, instances: Sequence[Instance]) -> bool:
        if self.claim.expect == "refuted" or any(instance.fails for instance in instances):
            return True
        return self._verdict is not None and self._verdict.verdict == "refuted"

    def _comment(self) -> str:
        """What is known of a user's claim, for whoever pastes it."""
        if self.is_trusted:
            return ""
        if not self._verdict:
            return "% Undecided: `combexact verify` neither confirms nor refutes this.\n"
        return f"% Holds in {self._verdict.cases:,} cases: {self._verdict.covered}.\n"

    def _at(self, point: Point) -> list[Instance]:
        return instances_of(self.claim, point, self.method, self.is_trusted)

    def _worked(self, point: Point) -> list[Instance]:
        """The relations to work out. Without values there are none, but the method must fit."""
        instances = self._at(point)
        return instances if point else []

    def _relation(self, part: Part) -> list[Lines]:
        """The relation, with the hypotheses that it does not share with the others."""
        lines = self._notation.lines(part.relation.tree, part)
        own = [
            f.tree for f in part.given if any(f not in other.given for other in self.claim.parts)
        ]
        if not own:
            return [lines]
        condition = self._notation.lines(Logic("and", tuple(own)) if own[1:] else own[0])
        return Display.of([lines, condition], "").lines()

    def _label(self, instance: Instance, place: int) -> str:
        side = instance.sides[place]
        if examples.is_symbol(instance, side):
            return Math(self._notation.inline(side))
        return examples.side_name(instance, place)

    def _caption(self, rows: Sequence[Instance]) -> Words:
        part, words = rows[0].part, _title(self.claim)
        if self._is_refuted(rows):
            words = f"Refuted: {words}"
        if part.statement.uses_method and (method := self.method or part.methods[0]) not in words:
            words += f" ({method} method)"
        return [words]
