"""Values that are counted: those of a matrix, of a law, or of a family with no closed form."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from combexact import progress
from combexact.catalog.quantities import QUANTITIES
from combexact.documents.blocks import Display, Math, Passage, Words
from combexact.engines.select import law
from combexact.errors import CombexactError, InputError, NotApplicable, unknown
from combexact.exact.rational import Exact, Rational, exact
from combexact.model.at_point import require_values
from combexact.model.family import family_at
from combexact.model.law import Law
from combexact.model.matrix import ErrorMatrix
from combexact.reports.value_tables import Point, choice_table, value_table
from combexact.syntax.tree import Name
from combexact.syntax.values import vector_entry
from combexact.theory.family import FamilyDefinition
from combexact.theory.measures import FUNCTIONALS
from combexact.wording import amounts
from combexact.wording.notation import conventions, curly_quotes, marked_up
from combexact.wording.printed import Printed

# A summary lists the choice probabilities of at most this many algorithms.
_LISTED = 40


@dataclass(frozen=True)
class CountedForms:
    """`law_at` takes the train size and the other sizes. `refusal` says why there is no formula.

    Without a `quantity`, the values are those of Q if eps is given, and otherwise a summary.
    """

    subject: str
    quantity: str | None
    method: str
    law_at: Callable[[Exact, Point], Law]
    refusal: CombexactError
    default: str = "table"

    @classmethod
    def of_family(
        cls, family: FamilyDefinition, quantity: str, method: str, refusal: NotApplicable
    ) -> CountedForms:
        def law_at(l: Exact, sizes: Point) -> Law:
            return law(family_at(family, sizes), l, method)

        title = curly_quotes(family.title).removesuffix(".")
        return cls(title, quantity, method, law_at=law_at, refusal=refusal, default="formula")

    @classmethod
    def of_matrix(cls, known: ErrorMatrix | Law, quantity: str | None, method: str) -> CountedForms:
        def law_at(l: Exact, sizes: Point) -> Law:
            for name in sizes:
                raise unknown("name", name, ("train", "eps"), "a matrix takes only train and eps")
            return known if isinstance(known, Law) else law(known, l, method)

        if quantity not in (None, *FUNCTIONALS):
            raise unknown("quantity", str(quantity), FUNCTIONALS)
        plural = "s" * (known.algorithms > 1)
        subject = (
            f"A choice among {known.algorithms:,} algorithm{plural} on {known.objects:,} objects"
        )
        refusal = InputError("a matrix has values and no theorem; `combexact derive` gives its Q")
        return cls(subject, quantity, method, law_at=law_at, refusal=refusal)

    def conventions(self, form: str) -> Passage:
        shown = QUANTITIES[self.quantity or "Q"]
        meaning = [Printed(shown.written), " ", *marked_up(shown.meaning), "."]
        return [*conventions([Name("l"), shown.written]), *[" ", *meaning] * bool(shown.meaning)]

    def theorem(self, point: Point) -> str:
        raise self.refusal

    def bare(self, point: Point) -> Display:
        if not point:
            raise self.refusal
        return Display(amounts.equated([_symbol(self.quantity or "Q")], self._values([point])[0]))

    def table(self, points: Sequence[Point]) -> str:
        caption: Words = [f"{self.subject} ({self.method} method)"]
        if self.quantity not in (None, "P") or points[0].keys() != {"l"}:
            values = [[value] for value in self._values(points)]
            return value_table(caption, points, [_symbol(self.quantity or "Q")], values)
        laws = [self.law_at(x["l"], {}) for x in progress.track(points, "computing", len(points))]
        if self.quantity == "P":
            return choice_table(caption, laws)
        means = [[exact(counted.ccv()), exact(counted.mean_deviation())] for counted in laws]
        summary = value_table(caption, points, ["mean test error rate", "mean deviation"], means)
        is_few = laws[0].algorithms <= _LISTED
        return f"{summary}\n\n{choice_table(caption, laws)}" if is_few else summary

    def _values(self, points: Sequence[Point]) -> list[Exact]:
        quantity = QUANTITIES[self.quantity or "Q"]
        require_values(quantity.name, ("l", *quantity.arguments), points[0])
        values: list[Exact] = []
        # Only the last law is kept, since eps changes fastest.
        law_at = lru_cache(1)(lambda l, sizes: self.law_at(l, dict(sizes)))
        for point in progress.track(points, "computing", len(points)):
            others = ("l", "eps", *quantity.arguments)
            sizes = tuple((name, x) for name, x in point.items() if name not in others)
            values.append(_value(quantity.name, law_at(point["l"], sizes), point))
        return values


def _symbol(quantity: str) -> Math:
    return Math(Printed(QUANTITIES[quantity].written).latex())


def _value(quantity: str, counted: Law, point: Point) -> Exact:
    if quantity == "P":
        return exact(vector_entry("P", range(counted.algorithms), counted.choice())(point["a"]))
    if quantity == "CCV":
        return exact(counted.ccv())
    tail = counted.overfitting if quantity.startswith("Q") else counted.risk
    return exact(tail(Rational(point["eps"]), quantity.endswith("strict")))
