"""One table with the exact value, each bound that applies, and how many times too large it is."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, TypeVar

from combexact.bounds import growth, losses, splitting
from combexact.bounds.arguments import sizes
from combexact.documents.blocks import Block, Paragraph, Table, paragraphs
from combexact.documents.shown import Shown
from combexact.documents.writers.text import as_text
from combexact.engines import best, learners, select
from combexact.engines.budget import Budget, Clock, read_budget, reason_of
from combexact.errors import NotApplicable, TooLarge
from combexact.exact.rational import NumberLike, Rational, exact, result, short, with_decimal
from combexact.exact.real import Real, public
from combexact.model.enclosed import Enclosure
from combexact.model.family import Family, algorithms_in, as_matrix
from combexact.model.graph import splitting_graph
from combexact.model.law import Law
from combexact.model.matrix import ErrorMatrix
from combexact.model.sample import Sample

Number = Rational | Real
Found = TypeVar("Found")

HEADER = ("quantity", "bound", "value", "times too large")
# The similarity loss needs a second law, which gets this part of the time.
_SIDE_SHARE = 30
_RATIO_DIGITS = 4
_STRICT = {"Q": False, "Q_strict": True}


@dataclass(frozen=True)
class Bound:
    """An upper bound on a quantity, whose `exact` value is None when it is out of reach."""

    name: str
    quantity: str
    value: Number
    exact: Rational | None

    @property
    def ratio(self) -> Number | None:
        """How many times too large it is; None if the exact value is 0 or unknown."""
        return public(self.value / exact(self.exact)) if self.exact else None


@dataclass(frozen=True, repr=False)
class Comparison(Shown):
    """`exact` maps each quantity, such as "Q" or "CCV", to its value, or None if out of reach."""

    # What was asked and found, such as L and the train size, under the keys that JSON uses.
    setting: Mapping[str, object]
    exact: Mapping[str, Rational | None]
    bounds: tuple[Bound, ...]
    factors: Mapping[str, Number] = field(default_factory=dict)
    # Why a value or a bound is absent.
    notes: tuple[str, ...] = ()
    # What the VC bound loses by ignoring "splitting" and "similarity".
    losses: Mapping[str, Number] = field(default_factory=dict)
    # Guaranteed bounds on the quantities whose exact values are out of reach.
    enclosed: Mapping[str, Enclosure] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Bound:
        return {bound.name: bound for bound in self.bounds}[name]

    def heading(self) -> str:
        shown = {key: short(x) if type(x) is int else x for key, x in self.setting.items()}
        return ", ".join(f"{key.replace('_', ' ')} = {x}" for key, x in shown.items())

    def rows(self) -> Iterator[tuple[str, str, str, str]]:
        """The cells under `HEADER`: each exact value, then only the bounds on that quantity."""
        for quantity, value in self.exact.items():
            yield quantity, "exact", "out of reach" if value is None else _text(value), ""
            if quantity in self.enclosed:
                yield quantity, "enclosed", str(self.enclosed[quantity]), ""
            for bound in self.bounds:
                if bound.quantity == quantity:
                    yield quantity, bound.name, _text(bound.value), self._times_too_large(bound)

    def _times_too_large(self, bound: Bound) -> str:
        if bound.ratio is not None:
            return _ratio_text(bound.ratio)
        near = self.enclosed.get(bound.quantity)
        if near and near.width * 10**_RATIO_DIGITS < near.low:
            return f"≈ {public(bound.value / exact(near.value)).decimal(_RATIO_DIGITS)}"
        return "unknown" if bound.exact is None else "undefined"

    def json(self) -> dict[str, Any]:
        """Values are exact text: a rational, or an expression with exp."""

        def text(value: Number | None) -> str | None:
            return None if value is None else str(value)

        bounds = [
            {
                "name": bound.name,
                "quantity": bound.quantity,
                "value": text(bound.value),
                "decimal": bound.value.decimal(),
                "ratio": text(bound.ratio),
            }
            for bound in self.bounds
        ]
        return {
            **self.setting,
            "exact": {quantity: text(value) for quantity, value in self.exact.items()},
            "enclosed": {
                quantity: {"low": text(near.low), "high": text(near.high)}
                for quantity, near in self.enclosed.items()
            },
            "bounds": bounds,
            "factors": {name: text(value) for name, value in self.factors.items()},
            "losses": {name: text(value) for name, value in self.losses.items()},
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        values = [f"{quantity}, {name}: {value}" for quantity, name, value, _ in self.rows()]
        return "\n".join([self.heading(), *values, *self.notes])

    def text(self) -> str:
        return as_text(self.layout(), compact=True)

    def layout(self) -> Iterator[Block]:
        yield Paragraph([self.heading()])
        yield Table(HEADER, [*self.rows()], wrapping=(1, 2))
        if self.factors:
            rows = [(name, _text(value)) for name, value in self.factors.items()]
            yield Table(("factor of overestimation", "value"), rows, wrapping=(0, 1))
        if self.losses:
            rows = [(f"ignoring {name}", _text(value)) for name, value in self.losses.items()]
            yield Table(("loss of the VC bound", "factor"), rows, wrapping=(0, 1))
        yield from paragraphs(*([note] for note in self.notes))


def compare_bounds(
    source: object,
    train: int,
    eps: NumberLike,
    method: Any = "pessimistic",
    *,
    budget: Budget | None = None,
) -> Comparison:
    """Q and Q_strict of a matrix, a family or a labelled sample, beside the bounds on each.

    The exact values have the budget, and then the bounds have its seconds. What exceeds them, or
    a limit, is left out with a note. In place of exact values come enclosures, if they fit.
    """
    known = source if isinstance(source, Sample) else algorithms_in(source)
    scope = sizes(known.objects, train, eps)
    l, threshold = scope["l"], result(scope["eps"])
    absent = _Absences()
    law: Law | None
    if isinstance(known, Sample):
        # Only training shows which algorithms a learner has.
        law = learners.law(known, l, method, budget or Budget())
        known = law.matrix
    else:
        law = absent.attempt("exact value", select.law, known, l, method, budget=budget)
    values = {
        quantity: absent.attempt("exact value", law.overfitting, threshold, strict) if law else None
        for quantity, strict in _STRICT.items()
    }
    near = None if law else best.enclosed(known, l, method, budget)
    enclosed = {x: near.overfitting(threshold, strict) for x, strict in _STRICT.items() if near}
    absent.clock = Clock(read_budget(budget))
    bounds = tuple(
        Bound(name, quantity, value, values[quantity])
        for name, quantity, bound in bounds_on(known, l, method, law)
        if (value := absent.attempt(f"{name} bound", bound, threshold)) is not None
    )
    factors = absent.attempt("factors", _of_law, growth.overestimation_factors, law, threshold)
    setting = {"L": known.objects, "train": l, "eps": threshold, "method": method}
    if law:
        setting |= {"method": law.method, "engine": law.engine}
    side = replace(budget or Budget(), seconds=(budget or Budget()).seconds / _SIDE_SHARE)
    lost = {
        name: value
        for name, loss in (
            ("splitting", losses.splitting_loss),
            ("similarity", partial(losses.similarity_loss, budget=side)),
        )
        if (value := absent.attempt(f"{name} loss", loss, known, l, threshold)) is not None
    }
    named = factors._asdict() if factors else {}
    return Comparison(setting, values, bounds, named, absent.notes(), lost, enclosed)


def bounds_on(
    source: ErrorMatrix | Family, l: int, method: object, law: Law | None
) -> Iterator[tuple[str, str, Callable[[Rational], Number]]]:
    """Each bound's name, its quantity, and its value at eps or else the reason why it has none."""
    graph = cache(lambda: splitting_graph(as_matrix(source)))

    def sc_bound(eps: Rational) -> Number:
        if method not in splitting.SC_METHODS:
            raise NotApplicable("needs a method that minimizes train errors among the columns")
        return splitting.sc_bound(graph(), l, eps)

    yield "SC", "Q", sc_bound
    yield "UC", "Q", lambda eps: splitting.uc_bound(graph(), l, eps)
    yield "VC", "Q", partial(growth.vc_bound, source, l)
    yield "local growth", "Q_strict", lambda eps: _of_law(growth.local_growth_bound, law, eps)
    yield "local VC", "Q_strict", lambda eps: _of_law(growth.local_vc_bound, law, eps)
    yield "uniform VC", "Q_strict", partial(growth.uniform_vc_bound, source, l)


def _of_law(compute: Callable[[Law, Rational], Found], law: Law | None, eps: Rational) -> Found:
    if law is None:
        raise NotApplicable("needs the exact law")
    return compute(law, eps)


class _Absences:
    """What the table lacks, grouped by the reason."""

    def __init__(self) -> None:
        self._by_reason: dict[str, dict[str, None]] = defaultdict(dict)
        self.clock: Clock | None = None

    def attempt(
        self, what: str, compute: Callable[..., Found], *arguments: object, **options: object
    ) -> Found | None:
        try:
            with self.clock.holding("it cannot be computed") if self.clock else nullcontext():
                return compute(*arguments, **options)
        except (NotApplicable, TooLarge) as error:
            self._by_reason[reason_of(error)][what] = None
            return None

    def notes(self) -> tuple[str, ...]:
        return tuple(
            f"Left out: {', '.join(what)} ({why})." for why, what in self._by_reason.items()
        )


def _text(value: Number) -> str:
    """The fraction and its decimal, or the decimal alone where the fraction is too long to read."""
    if isinstance(value, Real) or max(value.numerator, value.denominator) >= 10**12:
        return f"≈ {value.decimal(6)}"
    return with_decimal(value)


def _ratio_text(ratio: Number) -> str:
    """Marked when it is rounded, so that a bare 1 means that the bound is attained."""
    rounded = ratio.decimal(_RATIO_DIGITS)
    return rounded if isinstance(ratio, Rational) and exact(rounded) == ratio else f"≈ {rounded}"
