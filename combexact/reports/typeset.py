"""LaTeX for an author to paste: a formula, a theorem or a table of values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from math import prod
from typing import Any

from combexact import limits
from combexact.catalog.claim_format import load_family
from combexact.catalog.claims import Claim
from combexact.catalog.resolving import Kind, kinds_of
from combexact.catalog.statements import statement, statements
from combexact.derivations.family_claims import family_claim
from combexact.documents.blocks import Paragraph, Passage, Style
from combexact.documents.shown import Shown
from combexact.documents.tex import document
from combexact.documents.writers.latex import as_latex, latex_words
from combexact.errors import InputError, NotApplicable, TooLarge, unknown
from combexact.exact.rational import Exact, exact
from combexact.formulas.formula import formula
from combexact.formulas.typesetting.latex import check_binomials
from combexact.inputs.matrices import opened
from combexact.model.family import Family, as_matrix
from combexact.model.law import Law
from combexact.model.matrix import ErrorMatrix
from combexact.plaintext import printable
from combexact.reports.claim_forms import ClaimForms
from combexact.reports.counted_forms import CountedForms
from combexact.reports.formula_forms import FormulaForms
from combexact.reports.value_tables import Point
from combexact.syntax.spelling import canonical_keys
from combexact.theory.methods import method_named
from combexact.wording.families import definition_of
from combexact.wording.sources import bibtex

FORMS = ("formula", "theorem", "table", "definition", "bibtex")
KINDS: tuple[Kind, ...] = ("statement", "family", "matrix", "formula")

_Forms = ClaimForms | CountedForms | FormulaForms


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of `latex`."""

    form: str | None = None
    binomials: str = "C"
    standalone: bool = False
    method: str | None = None
    quantity: str | None = None
    given: Sequence[str] = ()

    def refuse(self, subject: str, *options: str) -> None:
        if used := [option for option in options if getattr(self, option)]:
            raise InputError(f"{subject} takes no {used[0]}")

    def finished(self, text: str, notation: Passage | None = None) -> str:
        """The text, which as a whole document first explains its notation."""
        if not self.standalone:
            return text
        opening = as_latex([Paragraph(notation or (), "Notation.")], Style(self.binomials))
        return document.standalone(f"{opening}\n\n{text}" if notation else text)


def latex(
    subject: Any,
    /,
    *,
    form: str | None = None,
    binomials: str = "C",
    standalone: bool = False,
    method: str | None = None,
    quantity: str | None = None,
    given: Iterable[str] | str = (),
    **values: Any,
) -> str:
    r"""A catalog id, a claim, a family, a formula, an error matrix or a result, as LaTeX.

    `form` is "formula" (for math mode), "theorem", "table" or "bibtex". By default a formula stays
    bare, a claim is a theorem, and a list or range among the `values` makes a table, in which
    `train` is `l`. A family gives the closed form of `quantity`, by default Q, under `method` and
    the hypotheses `given`; the form "definition" puts it in words. A matrix or a law gives tables.

    >>> print(latex("C(L-1, l-1)/C(L, l)", L=10, l=4))
    \frac{C_{9}^{3}}{C_{10}^{4}} = \frac{2}{5} = 0.4
    """
    asked = Request(
        form=form,
        binomials=binomials,
        standalone=standalone,
        method=method,
        quantity=quantity,
        given=[given] if isinstance(given, str) else [*given],
    )
    if values.keys() >= {"train", "l"}:
        raise InputError("l is given twice")
    return typeset(subject, {"l" if x == "train" else x: n for x, n in values.items()}, asked)


def typeset(subject: Any, values: Mapping[str, Any], asked: Request) -> str:
    """`latex` with the values apart, so that they may have any names."""
    if asked.form not in (None, *FORMS):
        raise unknown("form", str(asked.form), FORMS)
    check_binomials(asked.binomials)
    if asked.method is not None:
        method_named(asked.method)
    is_result = isinstance(subject, Shown) and not isinstance(subject, Claim | Law | ErrorMatrix)
    if asked.form in ("definition", "bibtex") or is_result:
        return _without_values(subject, values, asked)
    if isinstance(subject, Family):
        subject, values = subject.definition, {**subject.parameters, **values}
    if isinstance(subject, Law):
        if asked.method or "l" in values:
            raise InputError("a law has its own train size and method")
        values = {"l": subject.train, **values}
    points = _points(values)
    forms = _forms(subject, asked, points)
    form = asked.form or ("table" if points[1:] else forms.default)
    if isinstance(forms, CountedForms) and not values and form == "table" == forms.default:
        raise InputError("a table of a matrix needs the train size, as in --train 50,100")
    if isinstance(forms, CountedForms) and not (
        asked.form or values or asked.method or asked.quantity
    ):
        remark = " ".join(printable(str(forms.refusal)).split())
        return f"% {remark}\n" + _without_values(subject, {}, replace(asked, form="definition"))
    if form == "table":
        if not values:
            raise InputError("a table needs values, such as D=1..10")
        text = forms.table(points)
    elif points[1:]:
        raise InputError(f"a {form} takes one value for each name; a range makes a table")
    elif form == "theorem":
        text = forms.theorem(points[0])
    else:
        shown = forms.bare(points[0])
        text = latex_words([shown]) if asked.standalone else shown.math()
    return asked.finished(text, forms.conventions(form))


def _without_values(subject: Any, values: Mapping[str, Any], asked: Request) -> str:
    what = {"definition": "a family's definition", "bibtex": "BibTeX"}.get(
        asked.form or "", "a result"
    )
    if values or asked.method or asked.quantity or asked.given:
        raise InputError(f"{what} takes no values, method, quantity or hypothesis")
    if asked.form == "definition":
        words = definition_of(load_family(getattr(subject, "definition", subject)))
        return asked.finished(as_latex([Paragraph(words)], Style(asked.binomials)))
    if asked.form == "bibtex":
        asked.refuse(what, "standalone")
        claims = statements() if subject == "all" else [statement(subject)]
        if not (entries := bibtex(claims)):
            raise InputError(f"{claims[0].id} cites none of the catalog's sources")
        return entries
    asked.refuse(what, "form")
    assert isinstance(subject, Shown)
    return subject.written("latex", binomials=asked.binomials, standalone=asked.standalone)


def _forms(subject: Any, asked: Request, points: Sequence[Point]) -> _Forms:
    method, quantity = asked.method or "pessimistic", asked.quantity
    kind, *others = kinds_of(subject, *KINDS)
    if kind == "matrix":
        asked.refuse("an error matrix", "given")
        if isinstance(subject, Law):
            return CountedForms.of_matrix(subject, quantity, subject.method)
        return CountedForms.of_matrix(as_matrix(opened(subject)), quantity, method)
    if kind == "family" or (others and _is_beyond(subject, asked, points[0])):
        family = load_family(subject)
        try:
            closed = family_claim(family, quantity or "Q", method, asked.given, points)
        except NotApplicable as refusal:
            if asked.given:
                raise
            return CountedForms.of_family(family, quantity or "Q", method, refusal)
        return ClaimForms(closed, asked.binomials, None, is_trusted=True)
    if quantity is not None:
        raise InputError("only a model family or a matrix has a choice of quantity")
    if kind == "statement":
        if asked.given:
            raise InputError("only a family takes further hypotheses; a claim has its own")
        return ClaimForms.of(statement(subject), asked.binomials, asked.method)
    asked.refuse("a formula", "method", "given")
    return FormulaForms(formula(subject) if isinstance(subject, str) else subject, asked.binomials)


def _is_beyond(source: str, asked: Request, names: Iterable[str]) -> bool:
    """A source that is both a statement and a family means the statement, if that can answer."""
    if asked.quantity or asked.given:
        return True
    said = statement(source).parts[0].statement
    return asked.method not in (None, *said.methods) or any(x in said.defaults for x in names)


def _points(values: Mapping[str, Any]) -> list[dict[str, Exact]]:
    """Every combination of the values, in which eps changes fastest."""
    ranges: dict[str, Sequence[Exact]] = {}
    for name, value in canonical_keys(values).items():
        is_many = isinstance(value, Iterable) and not isinstance(value, str)
        listed = list(islice(value, limits.LONGEST_SWEEP + 1)) if is_many else [value]
        if not listed:
            raise InputError(f"there is no value for {name}")
        numbers = dict.fromkeys(map(exact, listed))
        ranges[name] = [int(x) if x.denominator == 1 else x for x in numbers]
    if prod(map(len, ranges.values())) > limits.LONGEST_SWEEP:
        raise TooLarge(f"a table may have {limits.LONGEST_SWEEP:,} values at most")
    names = sorted(ranges, key=lambda name: {"L": 0, "l": 1, "k": 2, "eps": 4}.get(name, 3))
    return [dict(zip(names, point, strict=True)) for point in product(*(ranges[x] for x in names))]
