"""A proved law as the steps of a paper: the cells, the method's choice in each, their counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from combexact.algebra.hypotheses import Hypotheses, cleaned
from combexact.algebra.polynomials import collect
from combexact.catalog.claims import Part as ClaimPart
from combexact.documents.blocks import Reference, listed
from combexact.formulas.abbreviations import Abbreviation, Abbreviations
from combexact.formulas.formula import Formula
from combexact.formulas.simplifying.tidy import tidy
from combexact.kernel.theorems.choice import region
from combexact.kernel.theorems.counting import MEASURED, Count, added, beyond, needed_bounds
from combexact.kernel.theorems.reasons import COUNT, TEST_RUN, Event, Statistic
from combexact.narration.argument import Assertion, Index
from combexact.narration.notation import Notated
from combexact.syntax.building import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Span,
    all_of,
    equal,
    filled,
    fresh,
    summed,
    times,
    total,
    within,
)
from combexact.syntax.tree import (
    Bracket,
    Call,
    Compare,
    Fold,
    Name,
    Neg,
    Node,
    free_names,
    substitute,
)
from combexact.theory.methods import RULES
from combexact.theory.term_formulas import term_formula
from combexact.theory.terms import Term
from combexact.wording.numbering import labels_of, with_names

_X, _XBAR = Name("X"), Name("Xbar")
Words = Sequence[str | Node | Reference]


def _call(name: str, *arguments: Node) -> Node:
    return Call(name, arguments)


@dataclass(frozen=True)
class Telling:
    """`part` is one of the claim's, and `own` are the claim's abbreviations."""

    law: Count
    part: ClaimPart
    own: Abbreviations

    @cached_property
    def labels(self) -> Abbreviations:
        objects = Abbreviation("x_", ("j",), collect("j - 1"))
        return {"x_": objects, **labels_of(self.law.choice.setting.definition)}

    @cached_property
    def _symbols(self) -> dict[str, str]:
        """For each statistic and stage, the name of its value on the split X."""
        taken, names = {*self.own, *self.law.choice.setting.declared, "sigma"}, dict[str, str]()
        statistics = self.law.choice.cells.statistics
        letters = {
            "sigma": [x.name for x in statistics if x.kind == COUNT],
            "tau": [x.name for x in statistics if x.kind != COUNT],
            "kappa": [x.stages.name for x in statistics if x.stages],
        }
        for letter, own in letters.items():
            for n, name in enumerate(own, 1):
                names[name] = fresh(
                    [f"{letter}{n}" if own[1:] else letter], {*taken, *names.values()}
                )
        return {x.name: names[x.name] for x in self.law.choice.cells.spans}

    @cached_property
    def abbreviations(self) -> Abbreviations:
        values: dict[str, Node] = {name: Name(x) for name, x in self._symbols.items()}
        bodies = (
            pair
            for statistic in self.law.choice.cells.statistics
            for pair in self._measures(statistic)
        )
        found = (Abbreviation(self._symbols[x], (), substitute(body, values)) for x, body in bodies)
        return {**self.own, **self.labels, **{x.name: x for x in found}}

    def _measures(self, statistic: Statistic) -> Iterator[tuple[str, Node]]:
        if statistic.kind == COUNT:
            yield (
                statistic.name,
                _call("size", _call("common", self._objects(statistic, statistic.size), _X)),
            )
            return
        j = fresh(["j"], {*self._symbols, *self.law.choice.setting.declared})
        if stages := statistic.stages:
            reach = substitute(stages.reach, {stages.name: Name(j)})
            yield stages.name, Fold("Sum", self._reaches(statistic, reach), j, ONE, stages.last)
        yield statistic.name, Fold("Sum", self._reaches(statistic, Name(j)), j, ONE, statistic.size)

    def _object(self, statistic: Statistic, place: Node) -> Node:
        part = self.law.choice.marks.parts[statistic.part]
        index = part.object_at(collect("a + t", a=statistic.first, t=place))
        return _call("x_", collect("i + 1", i=self.law.choice.setting.at(index)))

    def _objects(self, statistic: Statistic, many: Node) -> Node:
        """The first so many of the statistic's objects."""
        step = self.law.choice.marks.parts[statistic.part].step
        ends = [self._object(statistic, x) for x in (ZERO, collect("n - 1", n=many))]
        if abs(step) > 1:
            return _call("spaced", ends[0], self._object(statistic, ONE), ends[1])
        return _call("objects", *ends[::step])

    def _reaches(self, statistic: Statistic, length: Node) -> Node:
        """The bracket that the run is at least so long."""
        side = _XBAR if statistic.kind == TEST_RUN else _X
        if length == ONE:
            return _call("member", self._object(statistic, ZERO), side)
        return ONE if length == ZERO else _call("within", self._objects(statistic, length), side)

    def _algorithm(self, number: Node, spans: Sequence[Span]) -> Node:
        """By the family's name for it."""
        asked, given = _call("P", number), [Formula(within([span])) for span in spans]
        part = replace(self.part, relation=Formula(equal(asked, ZERO)), given=(*given,))
        named = with_names(asked, replace(part, each=tuple(span.name for span in spans)))
        assert isinstance(named, Call)
        (name,) = named.arguments
        if isinstance(name, Call) and name.name in self.labels:
            return name
        return number if self.law.choice.setting.definition.labels else _call("a_", number)

    def step(
        self,
        words: Words,
        formula: Node,
        spans: Sequence[Span] = (),
        when: Node = TRUE,
        label: str = "",
    ) -> Assertion:
        """The length of a lone run is called d, as in the papers."""
        taken = {*self.abbreviations, *self.law.choice.setting.declared, *self._symbols}
        counts = [x.name for x in self.law.choice.cells.statistics if x.kind == COUNT]
        runs = [x.name for x in spans if x.name in self._symbols and x.name not in counts]
        letters: dict[str, Node] = {x: Name(fresh("d", taken - {x})) for x in runs if not runs[1:]}

        def shown(node: Node) -> Notated:
            return Notated(substitute(node, letters), self.abbreviations)

        ranges = (shown(_range(span)).tree for span in spans)
        indices = (Index(x.operands[1].name, x) for x in ranges)  # type: ignore[union-attr,arg-type]
        prose = (x if isinstance(x, str) else shown(x) for x in words)
        given = [shown(when)] * (when != TRUE)
        return Assertion((*prose,), shown(formula), (*indices,), (*given,), label=label)

    def steps(self, with_tails: bool) -> Iterator[Assertion]:
        """With `with_tails`, as far as the parts of Q."""
        if with_tails:
            yield self._overfitting()
        if self.is_forced:
            yield from self._forced_steps(with_tails)
        else:
            yield from self._cell_steps()

    def _overfitting(self) -> Assertion:
        choice, index = self.law.choice, fresh(["a"], self.abbreviations)
        a: Node = Name(index)
        last = collect("algorithms - 1")
        if choice.setting.is_indexed:
            last = choice.marks.limits[0].high
        everyone = [Span(index, ZERO, last)]
        # Where algorithms have names, their numbers would be a second way to call them.
        if choice.setting.definition.labels and not RULES[choice.method].shared:
            a, everyone = _call("mu", _X), []
        words = [
            *("Let ", a, " make ", _call("all_errors", a), " errors in all. "),
            "Those that are not in the train set are in the test set, so its deviation falls as "
            "its train errors grow. It overfits exactly when they are few enough.",
        ]
        few = filled("[s <= l/L*(n - eps*k)]", s=_call("errors", a, _X), n=_call("all_errors", a))
        return self.step(words, equal(self._overfits(a), few), everyone, label="overfits")

    def _overfits(self, algorithm: Node) -> Node:
        return filled("[x >= eps]", x=_call("deviation", algorithm, _X))

    # With runs alone, an algorithm is chosen just when some objects are in each set.

    @cached_property
    def is_forced(self) -> bool:
        choice = self.law.choice
        events, statistics = choice.argument.events, choice.cells.statistics
        if choice.argument.shared or any(statistic.kind == COUNT for statistic in statistics):
            return False
        terms = [self.law.terms_of(event)[0] for event in events]
        if not all(x.first and x.algorithms == ONE and x.train_errors == ZERO for x in terms):
            return False
        used = (free_names(x.first or ZERO) & self._symbols.keys() for x in terms)
        is_named = all(
            x == {y.name for y in term.each} for x, term in zip(used, terms, strict=True)
        )
        if not (is_named and all(len(x.each) < 2 for x in terms) and self._are_apart(events)):
            return False
        return all(
            self._sharing(event, event).shows(equal(Name(name), Name(f"#{name}")))
            for event, term in zip(events, terms, strict=True)
            for name, *_ in term.each
        )

    def _are_apart(self, events: Sequence[Event]) -> bool:
        """Whether no two events have the same algorithm."""
        return all(self._sharing(*pair).shows(FALSE) for pair in combinations(events, 2))

    def _sharing(self, x: Event, y: Event) -> Hypotheses:
        """A cell of each event, with one algorithm. The second one's statistics begin with #."""
        primed: dict[str, Node] = {name: Name(f"#{name}") for name in self._symbols}
        same = equal(x.algorithm[0], substitute(y.algorithm[0], primed))
        return self.law.choice.setting.known.given(region(x), substitute(region(y), primed), same)

    @cached_property
    def _forced(self) -> list[tuple[Event, Sequence[Term], Node]]:
        events = self.law.choice.argument.events
        pairs = ((event, self.law.terms_of(event)) for event in events)
        return [
            (event, xs, self._algorithm(xs[0].first or ZERO, xs[0].each)) for event, xs in pairs
        ]

    def _forced_steps(self, with_tails: bool) -> Iterator[Assertion]:
        method = self.law.choice.method
        for n, (event, terms, a) in enumerate(self._forced):
            happens, words = self._event(event, terms[0].each), list[str | Node]()
            if happens == ONE:
                words += ["The method always chooses ", a, ": no other makes fewer train errors"]
                words += [", and it wins any tie."]
            elif n == 0:
                words += ["The algorithms with the fewest train errors are those whose own errors "]
                words += [f"all lie in the test set. Of these, the {method} method takes ", a]
                words += [" exactly when some objects are in the train set, which generate it, "]
                words += ["and some are in the test set, which would otherwise destroy it."]
            else:
                words += ["In the same way for ", a, "."]
            words += [" A factor with a minus rules out a longer run."] * (
                len(terms) > 1 and n == 0
            )
            chosen = equal(_call("chosen", a, _X), happens)
            yield self.step(words, chosen, terms[0].each, event.when, f"choice{n}")
        for n, (event, terms, a) in enumerate(self._forced):
            words = ["Likewise, by ", Reference(label=f"choice{n}"), "."]
            if n == 0:
                words = ["Count the splits that choose ", a, ". "]
                words += ["Multiplied out, each term of " if terms[1:] else "The condition "]
                words += [Reference(label="choice0"), " fixes the places of some objects, and the "]
                words += ["rest of the train set is drawn from the free ones."]
            counted = self._added(terms, "C(L - F - T, l - F)", event)
            formula = equal(_call("count", _call("chosen", a, _X)), counted)
            if event.cells:
                yield self.step(words, formula, terms[0].each, event.when, f"count{n}")
        yield from self._tails() if with_tails else ()

    def _tails(self) -> Iterator[Assertion]:
        for n, (event, terms, a) in enumerate(self._forced):
            chosen, each, common = _call("chosen", a, _X), terms[0].each, terms[0].neutral_errors
            errors = terms[0].errors
            words: list[str | Node] = ["Likewise for ", a, ", which has ", errors, " errors."]
            if n == 0 and common != ZERO:
                s = Name(fresh("sr", {*self.abbreviations, *self.law.choice.setting.declared}))
                words = ["When ", a, " is chosen, its train errors are among ", common]
                words += [" objects whose places are free. Count the splits with ", s, " of them."]
                some = times(chosen, Bracket(equal(_call("errors", a, _X), s)))
                ways = self._added(
                    terms, f"C(M, {s.name})*C(L - F - T - M, l - F - {s.name})", event
                )
                spans = [*each, Span(s.name, ZERO, Name("l"))]
                yield self.step(
                    words, equal(_call("count", some), ways), spans, event.when, "joint"
                )
                words = ["Divide ", Reference(label="joint"), " by ", filled("C(L, l)")]
                words += [" and add over the values at which ", a, " overfits. By "]
                words += [Reference(label="overfits"), ", with its ", errors, " errors, "]
                words += ["that is a hypergeometric tail."]
            elif n == 0:
                words = ["When ", a, " is chosen it has ", errors, " errors, all in the "]
                words += ["test set. Apply ", Reference(label="overfits"), "."]
            tail = added(_summands(terms), lambda x: term_formula(x, MEASURED["Q"]))
            formula = equal(
                _call("Pr", times(chosen, self._overfits(a))), self._tidied(tail, event)
            )
            yield self.step(words, formula, each, event.when, f"tail{n}")

    def sum_of_tails(self) -> Assertion:
        parts = []
        for event, terms, a in self._forced:
            tail = _call("Pr", times(_call("chosen", a, _X), self._overfits(a)))
            step = self.step([], tail, terms[0].each)
            spans = [Span(x.name, *x.limits.operands[::2]) for x in step.indices]
            ends = [
                span._replace(high=own.high) for span, own in zip(spans, terms[0].each, strict=True)
            ]
            parts.append(times(Bracket(event.when), summed(step.formula.tree, ends)))
        tails = [Reference(label=f"tail{n}") for n in range(len(parts))]
        so, Q = "Each split chooses exactly one algorithm, so ", Name("Q")
        return self.step(
            [so, Q, " is made of ", *listed(tails), "."], equal(Q, total(parts)), label="sum"
        )

    def _event(self, event: Event, each: Sequence[Span]) -> Node:
        known = self.law.choice.setting.known.given(within(each), event.when)
        values: dict[str, Node] = {}
        for name, low, high in event.cells:
            values |= {name: cleaned(substitute(low, values))} if low == high else {}
        limits = {name: ends for name, *ends in event.cells}
        limits |= {name: [Name(name)] * 2 for name, *_ in each}
        factors = (
            self._between(
                known,
                statistic,
                *(substitute(x, values) for x in (*limits[statistic.name], statistic.size)),
            )
            for statistic in self.law.choice.cells.statistics
        )
        return times(*factors)

    def _between(
        self, known: Hypotheses, statistic: Statistic, low: Node, high: Node, size: Node
    ) -> Node:
        short, longer = beyond(known, high, size)
        some = known.settled(filled("[a <= b]", a=low, b=high))
        begun = times(some, self._reaches(statistic, cleaned(low)))
        if short == ZERO:
            return begun
        if low != high:
            return times(begun, total([ONE, Neg(times(short, self._reaches(statistic, longer)))]))
        sides = (_X, _XBAR) if statistic.kind == TEST_RUN else (_XBAR, _X)
        stops, goes_on = (_call("member", self._object(statistic, low), side) for side in sides)
        return times(begun, stops if short == ONE else total([ONE, Neg(times(short, goes_on))]))

    def _added(self, terms: Sequence[Term], template: str, event: Event) -> Node:
        def one(x: Term) -> Node:
            return times(
                x.weight, cleaned(filled(template, F=x.train, T=x.test, M=x.neutral_errors))
            )

        return self._tidied(added(_summands(terms), one), event)

    def _tidied(self, node: Node, event: Event) -> Node:
        return tidy(
            node, [event.when], [*self.law.choice.setting.declared, "l", "k", *self._symbols]
        )

    # In general, a cell is given by the values of the statistics.

    def _on_split(self, node: Node) -> Node:
        return substitute(node, {name: Name(symbol) for name, symbol in self._symbols.items()})

    def _cell_steps(self) -> Iterator[Assertion]:
        choice = self.law.choice
        cells, argument = choice.cells, choice.argument
        if cells.statistics:
            yield self._cell_count()
        if argument.shared:
            members = [x for event in argument.events for x in self._members(event)]
            words = ["The cell fixes which algorithms have the fewest train errors. ", *members]
            ties = self._on_split(argument.ties or self.law.counted_ties)
            words += ["The method takes each of them with the same probability. Count them."]
            yield self.step(words, equal(_call("ties", _X), ties))
            return
        for n, event in enumerate(argument.events):
            inside = Bracket(self._on_split(all_of(needed_bounds(cells.known, event))))
            errors, forced = map(self._on_split, (event.errors, event.train_errors))
            words = ["In other cells the chosen algorithm has ", errors, " errors, with ", forced]
            if n == 0:
                words = [
                    "The cell fixes how the train errors of any two algorithms compare, and so "
                ]
                words += ["the choice. In the first kind of cell the chosen algorithm has ", errors]
                words += [" errors, with ", forced]
            words += [" train errors on the objects that the cell places."]
            fact = times(inside, _call("all_errors", _call("mu", _X))), times(inside, errors)
            formula = equal(*fact)
            if event.algorithm and not free_names(event.algorithm[0]) & self._symbols.keys():
                chosen = _call("chosen", self._algorithm(event.algorithm[0], ()), _X)
                sign = "==" if self._are_apart(argument.events) else ">="
                formula = Compare((chosen, cleaned(inside)), (sign,))
            yield self.step(words, formula)

    def _members(self, event: Event) -> Iterator[str | Node]:
        bounds = needed_bounds(self.law.choice.cells.known, event)
        yield from ("If ", self._on_split(all_of(bounds)), ", some") if bounds else ("Some",)
        yield from (" have ", self._on_split(event.errors), " errors")
        if event.each:
            yield from (", for ", *listed(self._on_split(_range(span)) for span in event.each))
        yield ". "

    def _cell_count(self) -> Assertion:
        cells, words = self.law.choice.cells, list[str | Node](["On a split, let "])
        meanings = {
            COUNT: " count the train objects among ",
            TEST_RUN: " be the number of test objects at the start of ",
        }
        for n, statistic in enumerate(cells.statistics):
            meaning = meanings.get(
                statistic.kind, " be the number of train objects at the start of "
            )
            words += [", and " if n else "", Name(self._symbols[statistic.name]), meaning]
            words += [self._on_split(self._objects(statistic, statistic.size))]
            if statistic.stages:
                words += [
                    ", with ",
                    Name(self._symbols[statistic.stages.name]),
                    " whole steps among them",
                ]
        words += [
            ". A cell is a set of splits with the same such numbers, so each split is in one. "
        ]
        words += ["To count a cell, place the objects that it speaks of, and then the others."]
        equations = (Bracket(equal(Name(x), Name(name))) for name, x in self._symbols.items())
        ways = [
            filled("C(n, s)", n=x.size, s=x.train)
            for x in cells.blocks
            if x.statistic.kind == COUNT
        ]
        seen = total(x.size for x in cells.blocks)
        count = times(*ways, cleaned(filled("C(L - n, l - s)", n=seen, s=cells.train)))
        spans = [span._replace(high=tidy(span.high)) for span in cells.spans]
        return self.step(words, equal(_call("count", times(*equations)), count), spans)


def _summands(terms: Sequence[Term]) -> list[Term]:
    return [replace(term, each=()) for term in terms]


def _range(span: Span) -> Compare:
    """With d < D for d <= D - 1."""
    above = collect("b + 1", b=span.high)
    is_shorter = len(str(Formula(above))) < len(str(Formula(span.high))) - 2
    signs = ("<=", "<" if is_shorter else "<=")
    return Compare((span.low, Name(span.name), above if is_shorter else span.high), signs)
