"""One table with the exact value, each bound that applies, and how many times too large it is."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from combexact import display
from combexact.exact.rational import Rational, decimal, exact, short, with_decimal
from combexact.exact.real import Real, divide, public

Number = Rational | Real

HEADER = ("quantity", "bound", "value", "times too large")
FACTORS_HEADER = ("factor of overestimation", "value")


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
        return public(divide(self.value, exact(self.exact))) if self.exact else None


@dataclass(frozen=True, repr=False)
class Comparison:
    """`exact` maps each quantity, such as "Q" or "CCV", to its value, or None if out of reach."""

    # What was asked and found, such as L and the train size, under the keys that JSON uses.
    setting: Mapping[str, object]
    exact: Mapping[str, Rational | None]
    bounds: tuple[Bound, ...]
    factors: Mapping[str, Number] = field(default_factory=dict)
    # Why a value or a bound is absent.
    notes: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Bound:
        return {bound.name: bound for bound in self.bounds}[name]

    def heading(self) -> str:
        shown = {key: short(x) if type(x) is int else x for key, x in self.setting.items()}
        return ", ".join(f"{key.replace('_', ' ')} = {x}" for key, x in shown.items())

    def rows(self) -> Iterator[tuple[str, str, str, str]]:
        """The cells under `HEADER`: each exact value, then only the bounds on that quantity."""
        for quantity, value in self.exact.items():
            yield quantity, "exact", "out of reach" if value is None else _text(value), ""
            no_ratio = "unknown" if value is None else "undefined"
            for bound in self.bounds:
                if bound.quantity == quantity:
                    ratio = no_ratio if bound.ratio is None else _decimal(bound.ratio, 4)
                    yield quantity, bound.name, _text(bound.value), ratio

    def factor_rows(self) -> list[tuple[str, str]]:
        return [(name, _text(value)) for name, value in self.factors.items()]

    def json(self) -> dict[str, Any]:
        """Values are exact text: a rational, or an expression with exp."""

        def text(value: Number | None) -> str | None:
            return None if value is None else str(value)

        bounds = [
            {
                "name": bound.name,
                "quantity": bound.quantity,
                "value": text(bound.value),
                "decimal": _decimal(bound.value, 16),
                "ratio": text(bound.ratio),
            }
            for bound in self.bounds
        ]
        return {
            **self.setting,
            "exact": {quantity: text(value) for quantity, value in self.exact.items()},
            "bounds": bounds,
            "factors": {name: text(value) for name, value in self.factors.items()},
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        values = [f"{quantity}, {name}: {value}" for quantity, name, value, _ in self.rows()]
        return "\n".join([self.heading(), *values, *self.notes])

    def _repr_html_(self) -> str:
        factors = display.table(self.factor_rows(), FACTORS_HEADER) if self.factors else ""
        heading, *notes = (f"<p>{display.text(line)}</p>" for line in (self.heading(), *self.notes))
        return "".join([heading, display.table(self.rows(), HEADER), factors, *notes])


def _decimal(value: Number, digits: int) -> str:
    return value.decimal(digits) if isinstance(value, Real) else decimal(value, digits)


def _text(value: Number) -> str:
    """The fraction and its decimal, or the decimal alone where the fraction is too long to read."""
    if isinstance(value, Real) or max(value.numerator, value.denominator) >= 10**12:
        return f"≈ {_decimal(value, 6)}"
    return with_decimal(value)
