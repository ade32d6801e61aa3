"""What generated code calls: operations on numbers of moderate size. Others are `Unfit`."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import product
from math import prod
from typing import Any, NamedTuple

from combexact.budget import tick
from combexact.errors import Undefined
from combexact.exact import counts
from combexact.exact.rational import Exact, power_bits, whole_power
from combexact.exact.real import Value
from combexact.exact.work import bits
from combexact.formulas.evaluator.steps import Ramp, Unfit, extent, merged
from combexact.syntax.values import whole

# Past so many objects or terms of one sum, the ordinary evaluator has quicker ways.
_MOST_OBJECTS = 1_100
_MOST_BITS, _MOST_TERMS, _TERMS_BETWEEN_TICKS = 2**14, 2**21, 2**12
remembering = lru_cache(maxsize=2**12)


class _Terms(threading.local):
    """How many this thread's evaluation has taken."""

    count = 0


terms = _Terms()


class Entries(NamedTuple):
    """A function of whole numbers, the first of which is `start`. Entries may be `Entries`."""

    name: str
    start: int
    entries: tuple[Any, ...]

    def __call__(self, first: Value, *rest: Value) -> Any:
        name, start, entries = self
        index = first if type(first) is int else whole(first, f"the argument of {name}")
        if not 0 <= index - start < len(entries):
            raise Undefined(f"{name} takes {start} to {start + len(entries) - 1} here, not {index}")
        return entries[index - start](*rest) if rest else entries[index - start]


def span(low: Value, high: Value) -> range:
    if type(low) is not int or type(high) is not int:
        low, high = whole(low, "a limit"), whole(high, "a limit")
    _take(high - low + 1, _MOST_OBJECTS)
    return range(low, high + 1)


def vectors(first: Value, limits: Sequence[tuple[Value, Value]]) -> Iterable[Entries]:
    """Those whose entries, numbered from `first`, lie within these limits."""
    spans = [span(low, high) for low, high in limits]
    _take(prod(map(len, spans)), _MOST_TERMS)
    return map(partial(Entries, "a vector", whole(first, "a limit")), product(*spans))


def _take(count: int, most: int) -> None:
    before = terms.count
    terms.count = after = before + count * (count > 0)
    if count > most or after > _MOST_TERMS:
        raise Unfit
    if after ^ before >= _TERMS_BETWEEN_TICKS:
        tick()


def _short(value: Exact) -> Exact:
    if bits(value) > _MOST_BITS:
        raise Unfit
    return value


def stepped_fold(fold: Callable[..., Any], term: Callable[[int], Any], low: Any, high: Any) -> Any:
    """A fold whose terms and limits may be step functions."""
    indices = span(min(extent(low)), max(extent(high)))

    def within(low: Value, high: Value, *values: Value) -> Any:
        first, last = (whole(limit, "a limit") - indices.start for limit in (low, high))
        return fold(values[first : max(0, last + 1)])

    return merged(within, low, high, *map(term, indices))


def _power(base: Exact, exponent: Exact) -> Exact:
    if power_bits(base, exponent := whole(exponent, "an exponent")) > _MOST_BITS:
        raise Unfit
    value = whole_power(base, exponent)
    return int(value) if value.denominator == 1 else value


def _counting(function: Callable[..., Exact]) -> Callable[..., Exact]:
    def count(objects: Value, *others: Value) -> Exact:
        if objects > _MOST_OBJECTS:
            raise Unfit
        return function(*[whole(x, "a count") for x in (objects, *others)])

    return lru_cache(maxsize=2**16)(count)


FOLDS: Mapping[str, Callable[..., Any]] = {
    "Sum": lambda values: _short(sum(values)),
    "Product": lambda values: _short(prod(values)),
    "Max": max,
    "Min": min,
    "Tuple": tuple,
}
# H's last argument comes rounded down. No formula can spell a name with @ or *.
OPERATIONS: Mapping[str, Callable[..., Any]] = {
    **{x.__name__: _counting(x) for x in (counts.C, counts.H, counts.h, counts.factorial)},
    **{x.__name__: x for x in (min, max, abs)},
    "floor": lambda x: int(x // 1),
    "ceil": lambda x: -int(-x // 1),
    "**": remembering(_power),
    "@pair": lambda *pair: pair,
    "@ramp": Ramp,
    "@floors": remembering(lambda *ramp: Ramp(*ramp).floors()),
    "@signs": remembering(lambda *ramp: Ramp(*ramp).signs()),
}
