"""Sums, products and extremes over a range. A long one is refused once it looks hopeless."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import TypeAlias

from combexact import limits, progress
from combexact.errors import TooLarge, Undefined
from combexact.exact.rational import short
from combexact.exact.real import Value, is_rational
from combexact.formulas.evaluator.columns import Unsuited
from combexact.formulas.evaluator.products import ProductSum
from combexact.formulas.evaluator.run import Code, Run, is_small, size
from combexact.syntax import tree as syntax
from combexact.syntax.values import check_terms, vector_entry, whole

Combine: TypeAlias = Callable[[Run, Value, Value], Value]

COMBINE: Mapping[str, Combine] = {
    "Sum": Run.add,
    "Product": Run.multiply,
    "Max": lambda run, first, second: run.apply(max, first, second),
    "Min": lambda run, first, second: run.apply(min, first, second),
}
_REPEATED: Mapping[str, Combine] = {"Sum": Run.multiply, "Product": Run.power}

# A fold of fewer terms is a plain loop.
LONG = 20
_TERM_WORK = 1000
# From this much work on, a fold shows progress and has its total forecast.
_NOTABLE_WORK = 30_000_000
# The forecast for all the repeats of an inner fold is rough, so it must be far over the limit.
_ROUGH_FROM, _ROUGH_MARGIN = 1_000_000_000, 20
_FIRST_BATCH, _LARGEST_BATCH, _BATCH_BITS_PER_TERM = 512, 1 << 16, 24
_UNBOUND = object()


class Total:
    """Combines values pairwise, so that long numbers meet seldom and expressions stay shallow."""

    def __init__(self, run: Run, combine: Combine) -> None:
        self.run, self.combine = run, combine
        self.partials: list[Value] = []
        self.count = 0
        # For each divisor in a sum, the total that it is yet to divide.
        self.undivided: dict[object, tuple[Value, Value]] = {}

    def include(self, value: Value) -> None:
        self.count += 1
        carries = self.count
        while not carries & 1:
            value = self.combine(self.run, self.partials.pop(), value)
            carries >>= 1
        self.partials.append(value)

    def include_quotient(self, top: Value, bottom: Value, place: object) -> None:
        """Add `top/bottom`. While one place gives the same `bottom`, nothing is divided."""
        earlier, divisor = self.undivided.get(place, (0, bottom))
        if not (is_rational(divisor) and is_rational(bottom) and divisor == bottom):
            self.include(self.run.divide(earlier, divisor))
            earlier = 0
        self.undivided[place] = self.run.add(earlier, top), bottom

    def value(self) -> Value:
        quotients, self.undivided = self.undivided, {}
        for top, bottom in quotients.values():
            self.include_quotient(top, bottom, None)
        for top, bottom in self.undivided.values():
            self.include(self.run.divide(top, bottom))
        value = self.partials.pop() if self.partials else 0
        while self.partials:
            value = self.combine(self.run, self.partials.pop(), value)
        return value


@dataclass(frozen=True, eq=False)
class Loop:
    """A compiled `Fold`."""

    node: syntax.Fold
    term: Code
    low: Code
    high: Code
    # Whether the enclosing fold runs this one anew for each of its terms.
    repeated: bool
    products: Callable[[], ProductSum | None]
    with_large_index: Callable[[], Code]

    def value(self, run: Run, total: Total | None = None) -> Value:
        """The fold's value. A long sum may instead add its terms to `total`, and give 0."""
        kind, index = self.node.kind, self.node.index
        indices = _span(run, self.low, self.high)
        count = indices.stop - indices.start
        if count <= 0:
            if kind in ("Max", "Min"):
                raise Undefined(f"{kind} over an empty range")
            return int(kind == "Product")
        check_terms(count)
        term = self.term if is_small(indices.start) else self.with_large_index()
        outer = run.get(index, _UNBOUND), run.constants, run.repeats
        run.constants, run.repeats = {}, count * run.repeats if self.repeated else count
        if count < LONG:
            run.spend(count * (term.weight + _TERM_WORK))
            combine, term_value = COMBINE[kind], term.value
            run[index] = indices.start
            value = term_value(run)
            for run[index] in indices[1:]:
                value = combine(run, value, term_value(run))
        else:
            own = total or Total(run, COMBINE[kind])
            _pace(run, self._batches(run, term, indices, own), count, self._easing)
            value = 0 if total else own.value()
        run[index], run.constants, run.repeats = outer
        if run[index] is _UNBOUND:
            del run[index]
        return value

    @cached_property
    def _easing(self) -> int:
        """How much cheaper the later terms may be, as they are once H has reached 0 or 1."""
        calls = (part for part in syntax.walk(self.node.term) if isinstance(part, syntax.Call))
        return 3 if not self.term.nested and any(call.name == "H" for call in calls) else 1

    def _batches(self, run: Run, term: Code, indices: range, total: Total) -> Iterator[int]:
        is_sum, index = self.node.kind == "Sum", self.node.index
        if index not in term.names:
            run.spend(term.weight)
            value, repeated = term.value(run), _REPEATED.get(self.node.kind)
            total.include(repeated(run, value, len(indices)) if repeated else value)
            return
        products = self.products() if is_sum and term is self.term else None
        # An `Operand` that outranks `Real` watches what is done to it, so its terms go one by one.
        if products and not any(getattr(run.get(name), "rank", 0) for name in term.names):
            indices = yield from _product_batches(run, products, indices, total)
        if is_sum and term.loop and term.loop.node.kind == "Sum":
            values: Iterator[Value] = (term.loop.value(run, total) for run[index] in indices)
        else:
            values = (term.value(run) for run[index] in indices)
        yield from _plain_batches(run, values, len(indices), term.weight, total)


def _product_batches(
    run: Run, products: ProductSum, indices: range, total: Total
) -> Generator[int, None, range]:
    """Add batches of terms for as long as they suit, and return the indices that are left."""
    length = _FIRST_BATCH
    while indices:
        batch, before = indices[:length], run.spent
        try:
            quotients = products.over(run, batch)
        except Unsuited:
            break
        for place, (top, bottom) in enumerate(quotients):
            total.include_quotient(top, bottom, (products, place))
        indices = indices[length:]
        # A batch's ratios should be about as long as the numbers that they multiply.
        wanted = max(size(top) for top, _ in quotients) // _BATCH_BITS_PER_TERM
        cheap = run.spent - before < _NOTABLE_WORK
        length = min(_LARGEST_BATCH, max(wanted, 2 * length if cheap else length))
        yield len(batch)
    return indices


def _plain_batches(
    run: Run, values: Iterator[Value], count: int, weight: int, total: Total
) -> Iterator[int]:
    weight += _TERM_WORK
    while count:
        # Take terms until their work is worth a forecast.
        done, enough = 0, run.spent + _NOTABLE_WORK
        for value in islice(values, count):
            run.spend(weight)
            total.include(value)
            done += 1
            if run.spent > enough:
                break
        count -= done
        yield done


def _pace(run: Run, batches: Iterator[int], count: int, easing: int = 1) -> None:
    """Run through batches of a fold's `count` terms, each of which tells how many it took."""
    start = before = run.spent
    repeats = run.repeats // count
    left, last_rate, advance = count, 0, None
    with ExitStack() as stack:
        for done in batches:
            left -= done
            rate, before = (run.spent - before) // done, run.spent
            if run.spent - start < _NOTABLE_WORK:
                continue
            # One costly batch may be a start from scratch, so two must agree.
            ahead, last_rate = left * min(rate, last_rate) // easing, rate
            in_all = repeats * (run.spent - start + ahead) if run.spent > _ROUGH_FROM else 0
            if run.spent + ahead > run.most or in_all > _ROUGH_MARGIN * run.most:
                raise TooLarge(
                    f"{count * repeats:,} terms of this kind take more work than the limit of "
                    f"{run.most:,} operations; try smaller values"
                )
            run.extend()
            if advance:
                advance(done)
            elif left:
                advance = stack.enter_context(progress.task("evaluating terms", count))
                advance(count - left)


def vector_sum(node: syntax.VectorSum, parts: Sequence[Code], run: Run) -> Value:
    term, low, high, first, last = parts
    positions = _span(run, first, last)
    check_terms(positions.stop - positions.start)
    run.spend(len(positions) * (low.weight + high.weight + 4 * _TERM_WORK))
    outer, constants, repeats = dict(run), run.constants, run.repeats

    def restore(name: str) -> None:
        run.pop(name, None)
        if name in outer:
            run[name] = outer[name]

    spans, count = [], 1
    for run[node.index] in positions:
        if not is_small(run[node.index]):
            raise TooLarge(f"{node.vector}({short(run[node.index])}) is too far along a vector")
        spans.append(_span(run, low, high))
        count = min(count * max(0, spans[-1].stop - spans[-1].start), limits.SUM_TERMS + 1)
    restore(node.index)
    if not count:
        return 0
    check_terms(count)

    def values() -> Iterator[Value]:
        for entries in product(*spans):
            run[node.vector] = vector_entry(node.vector, positions, entries)
            yield term.value(run)

    run.constants, run.repeats = {}, count
    total = Total(run, Run.add)
    weight = term.weight + _TERM_WORK + 10 * len(spans)
    _pace(run, _plain_batches(run, values(), count, weight, total), count)
    restore(node.vector)
    run.constants, run.repeats = constants, repeats
    return total.value()


def _span(run: Run, low: Code, high: Code) -> range:
    role = "the limit of a sum"
    return range(whole(low.value(run), role), whole(high.value(run), role) + 1)
