"""Counting the splits of each event, which gives the law of the family."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import groupby, product
from typing import Any, NamedTuple

from combexact.algebra.hypotheses import Hypotheses, cleaned
from combexact.algebra.polynomials import collect, collected
from combexact.errors import Rejected
from combexact.kernel.identities.proposition import Proposition, conjuncts
from combexact.kernel.identities.replay import check_steps
from combexact.kernel.theorems.cells import Block
from combexact.kernel.theorems.choice import Choice, region
from combexact.kernel.theorems.family import Setting
from combexact.kernel.theorems.folds import unshadowed
from combexact.kernel.theorems.reasons import COUNT, TEST_RUN, Argument, Event, Statistic
from combexact.syntax.building import (
    ONE,
    ZERO,
    Span,
    all_of,
    equal,
    filled,
    summed,
    times,
    total,
    within,
)
from combexact.syntax.tree import (
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Name,
    Neg,
    Node,
    Not,
    free_names,
    substitute,
    walk,
)
from combexact.theory.measures import DEVIATION, FUNCTIONALS, Functional
from combexact.theory.term_formulas import term_formula
from combexact.theory.terms import Term

MEASURED = {**FUNCTIONALS, "mean_deviation": Functional(DEVIATION)}


@lru_cache(maxsize=256)
def checked_law(choice: Choice) -> "Count":
    """If this returns, its terms are the family's law wherever the setting's hypotheses hold."""
    choice.check()
    count = Count(choice)
    if count.lemma:
        check_steps(count.lemma, choice.argument.lemma)
    return count


@dataclass(frozen=True)
class Count:
    choice: Choice

    @property
    def setting(self) -> Setting:
        return self.choice.setting

    @property
    def method(self) -> str:
        return self.choice.method

    @property
    def argument(self) -> Argument:
        return self.choice.argument

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return tuple(term for event in self.choice.argument.events for term in self.terms_of(event))

    def formula(self, quantity: str) -> Node:
        return law_formula(self.terms, quantity)

    @cached_property
    def counted_ties(self) -> Node:
        """How many algorithms share a split of the cell."""
        return self._ties(self.choice.cells.known)

    @property
    def lemma(self) -> Proposition | None:
        argument, given = self.choice.argument, self.choice.cells.known.premises
        if not (argument.shared and argument.ties):
            return None
        return Proposition(equal(self.counted_ties, argument.ties), given, frozenset())

    def ties_in(self, event: Event) -> Node:
        """Their number, as it can be written in the cells of the event."""
        known = self.choice.cells.known.given(within(event.cells))
        short = self.choice.argument.ties
        ties = known.settled(short) if short else self._ties(known)
        return unshadowed(ties, [span.name for span in (*event.cells, *event.each)])

    def _ties(self, known: Hypotheses) -> Node:
        events = (x for x in self.choice.argument.events if not known.shows(Not(region(x))))
        return cleaned(total(self._members(event, known) for event in events))

    def _members(self, event: Event, cells: Hypotheses) -> Node:
        needed = needed_bounds(cells, event)
        known = cells.given(*needed)
        many, each = times(*self._orderings(event)), event.each
        if event.spread:
            many, each = self.choice.cells.count_named(event.spread).suitable, each[:-1]
        for n, (name, low, high) in reversed([*enumerate(each)]):
            if name in free_names(many):
                many = Fold("Sum", many, name, low, high)
            else:
                many = times(_length(known.given(within(each[:n])), low, high), many)
        inside = times(Bracket(all_of(needed)), many)
        return many if cells.shows(equal(inside, many)) else inside

    def _orderings(self, event: Event) -> Iterator[Node]:
        """For each segment, how many orders of the event's bits suit a split best."""
        known = self.choice.cells.known.given(region(event), within(event.each))
        values = dict(zip(self.choice.marks.variables, event.algorithm, strict=True))
        for block in self.choice.cells.blocks:
            if block.part.segment:
                e, x = (substitute(node, values) for node in (block.marked, block.at_best))
                n, s = block.size, block.train
                yield _binomial(known, s, x)
                yield _binomial(known, collect("n - s", n=n, s=s), collect("e - x", e=e, x=x))

    @lru_cache(maxsize=1024)  # noqa: B019
    def terms_of(self, event: Event) -> tuple[Term, ...]:
        """A run that nothing else depends on is summed at once, which may give a negative term."""
        cells, setting = self.choice.cells, self.choice.setting
        known = cells.known.given(region(event), within(event.each))
        by_index = event.algorithm and setting.is_indexed
        first = event.algorithm[0] if by_index else None
        whole = Term(
            first=first,
            weight=self.weight_of(event, known),
            errors=event.errors,
            train_errors=event.train_errors,
            neutral_errors=known.settled(cells.neutral_errors),
        )
        spans = {span.name: span for span in (*event.cells, *event.each)}
        limits = [x for span in spans.values() for x in span[1:]]
        limits += [x for statistic in cells.statistics for x in (statistic.first, statistic.size)]
        used = free_names(total([*_formulas(whole).values(), *limits]))
        runs = {x.name: spans[x.name] for x in cells.statistics if x.kind != COUNT}
        free = {x.name for x in runs.values() if x.name not in used and x.low != x.high}
        each, ways = tuple(x for x in spans.values() if x.name not in free), []
        for statistic in cells.statistics:
            if statistic.name in free:
                outer = setting.known.given(within(each), event.when)
                ways.append([*_between(outer, statistic, *runs[statistic.name][1:])])
            else:
                blocks = [block for block in cells.blocks if block.statistic == statistic]
                train, size = total(x.train for x in blocks), total(x.size for x in blocks)
                train, test = known.settled(train), known.settled(collect("n - s", n=size, s=train))
                ways.append([_Forced(train, test)])
        terms = []
        for chosen in product(*ways):
            weight = times(*(x.weight for x in chosen), whole.weight)
            weight = Neg(weight) if sum(x.is_negative for x in chosen) % 2 else weight
            train, test = total(x.train for x in chosen), total(x.test for x in chosen)
            term = replace(whole, each=each, weight=weight, train=train, test=test)
            terms.append(_shortened(term, setting.known))
        return tuple(terms)

    def weight_of(self, event: Event, known: Hypotheses) -> Node:
        counts = (block for block in self.choice.cells.blocks if block.statistic.kind == COUNT)
        weight = times(Bracket(event.when), *(_placements(known, x, event.spread) for x in counts))
        if not self.choice.argument.shared:
            return weight
        orders, ties = times(*self._orderings(event)), self.ties_in(event)
        return weight if orders == ties else Div(times(weight, orders), ties)


def law_formula(terms: Sequence[Term], quantity: str) -> Node:
    """In L, l, k, the parameters, and `eps` or the algorithm `a`."""
    if quantity == "P" and not all(term.first for term in terms):
        raise Rejected("P needs algorithms that have an index, and events that name them")
    return added(terms, lambda term: term_formula(term, MEASURED[quantity]))


def added(terms: Iterable[Term], summand: Callable[[Term], Node]) -> Node:
    """Terms with the same indices stand under one sum."""

    def signed(term: Term) -> Node:
        is_negative = isinstance(term.weight, Neg)
        weight = term.weight.operand if isinstance(term.weight, Neg) else term.weight
        node = cleaned(summand(replace(term, each=(), weight=weight)))
        return Neg(node) if is_negative else node

    groups = groupby(terms, lambda term: term.each)
    return total(summed(total(map(signed, group)), each) for each, group in groups)


class _Forced(NamedTuple):
    """How many objects a statistic puts into each set."""

    train: Node
    test: Node
    weight: Node = ONE
    is_negative: bool = False


def _between(known: Hypotheses, statistic: Statistic, low: Node, high: Node) -> Iterator[_Forced]:
    """The run is at least `low`, less the splits where it is more than `high`."""

    def at_least(length: Node) -> tuple[Node, Node]:
        return (ZERO, length) if statistic.kind == TEST_RUN else (length, ZERO)

    some, size = known.settled(filled("[a <= b]", a=low, b=high)), statistic.size
    yield _Forced(*at_least(known.settled(low)), some)
    short, longer = beyond(known, high, size)
    if short != ZERO:
        yield _Forced(*at_least(longer), times(some, short), True)


def beyond(known: Hypotheses, high: Node, size: Node) -> tuple[Node, Node]:
    """The bracket that a run can be longer than `high`, and the next length if it can."""
    if known.shows(filled("b >= n", b=high, n=size)):
        return ZERO, ZERO
    end = known.given(filled("b < n", b=high, n=size)).settled(high)
    longer = collect("b + 1", b=end)
    options = filled("[b < n]", b=end, n=size), filled("[b <= n]", b=longer, n=size)
    plain, short = filled("[b < n]", b=high, n=size), min(options, key=lambda x: len([*walk(x)]))
    return known.settled(short if known.shows(equal(short, plain)) else plain), longer


def needed_bounds(cells: Hypotheses, event: Event) -> list[Node]:
    """Conditions that tell the event's cells from these others."""
    needed = [*conjuncts(event.when), *(x for span in event.cells for x in _bounds(span))]
    for bound in needed[::-1]:
        others = [x for x in needed if x is not bound]
        needed = others if cells.given(*others).shows(bound) else needed
    return needed


def _bounds(span: Span) -> Iterator[Node]:
    for limit, outer, sign in ((span.low, "max", ">="), (span.high, "min", "<=")):
        ends = limit.arguments if isinstance(limit, Call) and limit.name == outer else (limit,)
        yield from (Compare((Name(span.name), end), (sign,)) for end in ends)


def _formulas(term: Term) -> dict[str, Any]:
    """Those that may depend on its indices, by the name of their field."""
    names = "first", "weight", "train", "test", "errors", "train_errors", "neutral_errors"
    return {name: node for name in names if (node := getattr(term, name))}


def _shortened(term: Term, known: Hypotheses) -> Term:
    """Without sums of one term, and without a last sum that only counts algorithms."""
    values: dict[str, Node] = {}
    each = []
    for name, *limits in term.each:
        low, high = (cleaned(substitute(x, values)) for x in limits)
        if low == high:
            values[name] = low
        else:
            each.append(Span(name, low, high))
    formulas: dict[str, Any] = {
        key: cleaned(substitute(x, values)) for key, x in _formulas(term).items()
    }
    if isinstance(term.weight, Neg):
        formulas["weight"] = Neg(cleaned(substitute(term.weight.operand, values)))
    term = replace(term, each=tuple(each), **formulas)
    if not each or each[-1].name in free_names(
        total(_formulas(replace(term, first=None)).values())
    ):
        return term
    *outer, (name, low, high) = each
    if term.first and collected(term.first).slope(name) != 1:
        return term
    first = term.first and collected(substitute(term.first, {name: low})).node
    many = _length(known.given(within(outer)), low, high)
    return replace(term, each=tuple(outer), first=first, algorithms=many)


def _length(known: Hypotheses, low: Node, high: Node) -> Node:
    return known.settled(filled("max(b - a + 1, 0)", a=low, b=high))


def _binomial(known: Hypotheses, n: Node, j: Node) -> Node:
    """C(n, j), written as 1 where that is all it can be."""
    n, j = known.settled(n), known.settled(j)
    is_one = known.shows(filled("n >= 0 and (j == 0 or j == n)", n=n, j=j))
    return ONE if is_one else filled("C(n, j)", n=n, j=j)


def _placements(known: Hypotheses, block: Block, spread: str) -> Node:
    """The ways to choose a block's train objects; if it is spread, those that suit one member."""
    n, s = block.size, block.train
    if block.statistic.name == spread:
        n, s = collect("n - 1", n=n), collect("s - x", s=s, x=int(block.part.wrong))
    return _binomial(known, n, s)
