"""A step of a derivation, with the record of its check."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from combexact.derivations.blocks import Block, Note, Paragraph, Prose, Table, joined
from combexact.derivations.notation import Notated
from combexact.derivations.writers import as_html, plain
from combexact.formulas.typesetting.widths import width_of

PROVED, ENUMERATED = "proved", "checked by enumeration"

# In em. A wider definition, or a fraction of binomials, is displayed.
_INLINE_WIDTH = 17


@dataclass(frozen=True)
class Check:
    """`status` is "proved", with the prover's certificate, or "checked by enumeration"."""

    status: str
    covered: str
    cases: int = 0
    certificate: Mapping[str, Any] | None = field(default=None, repr=False, hash=False)

    def __str__(self) -> str:
        if self.status == PROVED:
            return f"Proved {self.covered}."
        cases = f"{self.cases:,} case{'s' * (self.cases > 1)}"
        return f"Checked by enumeration in {cases}: {self.covered}."


@dataclass(frozen=True, repr=False)
class Step:
    """A sentence and a formula, which holds under the `conditions` on its indices."""

    prose: Prose
    formula: Notated
    check: Check
    conditions: tuple[Notated, ...] = ()
    # The abbreviations that the formula is the first to use.
    definitions: tuple[Notated, ...] = ()
    # The formula with a worked example's numbers filled in.
    examples: tuple[Notated, ...] = ()
    table: Table | None = None

    @property
    def sentence(self) -> str:
        return plain(self.prose)

    @property
    def status(self) -> str:
        return self.check.status

    def blocks(self, label: str = "") -> Iterator[Block]:
        yield Paragraph(self.prose, label)
        yield self.formula
        inline = all(map(_fits_in_text, self.definitions))
        words: Prose = ("for ", *joined(self.conditions)) if self.conditions else ()
        if self.definitions:
            words += (", where" if words else "where",)
            words += (" ", *joined(self.definitions)) if inline else ()
        if words:
            yield Paragraph((*words, ".") if inline else words)
        yield from () if inline else self.definitions
        yield from [self.table] if self.table else []
        yield Note(str(self.check))
        if self.examples:
            yield Paragraph(("In the example:",))
            yield from self.examples

    def __repr__(self) -> str:
        return f"<Step, {self.status}: {self.formula}>"

    def _repr_html_(self) -> str:
        return as_html(self.blocks())


def _fits_in_text(definition: Notated) -> bool:
    latex = definition.latex(width=None)
    return r"\frac{C" not in latex and width_of(latex) <= _INLINE_WIDTH
