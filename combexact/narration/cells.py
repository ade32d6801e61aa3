"""A law told by its cells: a few numbers that a split gives, and the choice that they fix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from combexact.algebra.hypotheses import Hypotheses, cleaned
from combexact.algebra.polynomials import Polynomial, collect, collected, nonnegative_forms
from combexact.algebra.smtlib import is_arithmetic
from combexact.catalog.claims import Part
from combexact.documents.blocks import (
    Block,
    Display,
    Inline,
    Paragraph,
    Passage,
    Phrase,
    Table,
    listed,
    listing,
)
from combexact.documents.pictures import Patch, Picture, Shade
from combexact.formulas.abbreviations import Abbreviation, Abbreviations
from combexact.formulas.simplifying.tidy import tidy
from combexact.kernel.theorems.choice import region
from combexact.kernel.theorems.counting import needed_bounds
from combexact.kernel.theorems.reasons import COUNT, TEST_RUN, Event, Statistic
from combexact.narration.argument import Assertion, Words
from combexact.narration.cases import TEST, TRAIN, objects_of
from combexact.narration.laws import PAPER, Telling
from combexact.narration.steps import relations_in
from combexact.syntax.building import (
    ONE,
    TRUE,
    ZERO,
    Span,
    all_equal,
    all_of,
    any_of,
    equal,
    filled,
    times,
    total,
    within,
)
from combexact.syntax.tree import (
    OPPOSITE,
    Add,
    Bracket,
    Call,
    Compare,
    Fold,
    Name,
    Node,
    free_names,
    substitute,
    walk,
)
from combexact.wording.notation import marked_up
from combexact.wording.objects import Objects, index_range
from combexact.wording.printed import Printed

_MU = Call("mu", (TRAIN,))
_MOST_STEPS, _MOST_ROWS = 4, 6
_PREFERRED = {
    "pessimistic": "the first with the most errors in all",
    "optimistic": "the first with the fewest errors in all",
    "first": "the first",
    "randomized": "any, since they all have the same errors",
}
_OVERFITS = "An algorithm with `n_a` errors overfits when at most `l/L*(n_a - eps*k)` are in train."
_THEOREM = """`L_a` objects free. Of these, `l_a` complete the train set, and `m_a` are errors. Such
a placing has the probability `C(L_a, l_a)/C(L, l)`. A chosen algorithm with `n_a` errors{} then
overfits with the probability `H(L_a, l_a, m_a, l/L*(n_a - eps*k){})`."""
_FORCED = ", `f_a` of them on placed train objects,", " - f_a"
_RUNS = "An error within a run of test objects is no train error, but one on the next object is. "
_BITS = "Within a group, the best algorithm has as many of its errors as it can in the test set. "
# A title, a sentence and the relations.
_Told = tuple[Words, Words, tuple[Part, ...]]


@dataclass(frozen=True)
class ByCells:
    telling: Telling

    @property
    def _statistics(self) -> Sequence[Statistic]:
        """The whole sample has l train objects on any split."""
        every = self.telling.choice.cells.statistics
        return [x for x in every if (x.kind, x.size) != (COUNT, Name("L"))]

    @cached_property
    def _known(self) -> Hypotheses:
        return self.telling.known.given(self.telling.choice.cells.is_cell)

    @cached_property
    def _symbols(self) -> dict[str, Node]:
        """The law's own letters, where the claim leaves them free."""
        symbols: dict[str, Node] = {}
        for name in (*(span.name for span in self.telling.choice.cells.spans), "s0"):
            taken = (x.name for x in symbols.values() if isinstance(x, Name))
            symbols[name] = Name(self.telling.fresh([name], *taken))
        return symbols

    def _on_split(self, node: Node) -> Node:
        return substitute(node, self._symbols)

    def _objects(self, statistic: Statistic, many: Node) -> Objects:
        return objects_of(self.telling.choice, statistic, ZERO, many).at(self._symbols)

    @cached_property
    def _common(self) -> list[Objects]:
        """The objects on which all err, and that no statistic sees."""
        seen, parts = {x.part for x in self._statistics}, self.telling.choice.marks.parts
        unseen = (x for n, x in enumerate(parts) if x.wrong and n not in seen)
        return [Objects(x.start, x.object_at(collect("n - 1", n=x.size)), x.step) for x in unseen]

    @cached_property
    def _abbreviations(self) -> Abbreviations:
        j = Name(self.telling.fresh("jin", *self._symbols))
        bodies = {"s0": total(map(_in_train, self._common))} if self._common else {}
        for x in self._statistics:
            side = TEST if x.kind == TEST_RUN else TRAIN
            lengths: dict[str, tuple[Node, Node]] = {x.name: (j, x.size)}
            if x.stages:
                lengths[x.stages.name] = (
                    substitute(x.stages.reach, {x.stages.name: j}),
                    x.stages.last,
                )
            for name, (length, last) in lengths.items():
                reaches = Call("within", (self._objects(x, length).tree, side))
                bodies[name] = Fold("Sum", reaches, j.name, ONE, self._on_split(last))
            if x.kind == COUNT:
                bodies[x.name] = _in_train(self._objects(x, x.size))
        named = ((str(Printed(self._symbols[name])), body) for name, body in bodies.items())
        return {name: Abbreviation(name, (), body) for name, body in named}

    def _stating(self, *relations: Node, index: Sequence[Span] = ()) -> tuple[Part, ...]:
        """All of them, or none if the kernel would not accept some."""
        trees = map(self._on_split, relations)
        parts = tuple(self.telling.stating(x, index, (), self._abbreviations) for x in trees)
        return parts if all(map(self.telling.accepts, parts)) else ()

    @cached_property
    def _told(self) -> list[_Told]:
        is_shared = self.telling.choice.argument.shared
        return [self._ties()] if is_shared else [self._scores(), *self._choices()]

    def steps(self) -> Iterator[Assertion]:
        used = (free_names(part.relation.tree) for *_, parts in self._told for part in parts)
        has_common = not free_names(self._symbols["s0"]).isdisjoint(chain(*used))
        for number, (title, words, parts) in enumerate(x for x in self._told if x[2]):
            if number:
                yield Assertion(title, words, parts, defined=(*self._abbreviations,))
                continue
            sentence = [*self._definitions(has_common), *words]
            picture = self._strip(has_common) if self._statistics else None
            yield Assertion(
                title, sentence, parts, picture=picture, defined=(*self._abbreviations,)
            )

    def _definitions(self, with_common: bool) -> Words:
        clauses: list[Words] = []
        for x in self._statistics:
            objects, side = (
                self._objects(x, x.size).listed(),
                "test" if x.kind == TEST_RUN else "train",
            )
            meaning = [" of ", objects, " be in the train set"]
            if x.kind != COUNT:
                meaning = [f" be the number of {side} objects at the start of ", objects]
            steps = (
                [", with ", self._symbols[x.stages.name], " whole steps among them"]
                if x.stages
                else []
            )
            clauses.append([self._symbols[x.name], *meaning, *steps])
        if with_common:
            clauses.insert(0, [self._symbols["s0"], " of the common errors be in the train set"])
        return ["On a split, let ", *listing(clauses, ", and let ", ", let "), ". "] * bool(clauses)

    def _strip(self, with_common: bool) -> Picture:
        columns: list[Inline] = []
        patches = []
        for x in self._statistics:
            symbol = self._symbols[x.name]
            if x.kind == COUNT:
                columns.append(self._objects(x, x.size).listed(is_compact=True))
                patches.append(Patch(Shade.MIXED, Phrase(Printed(symbol), " in train")))
                continue
            run, end = (Shade.TEST, Shade.TRAIN)[:: 1 if x.kind == TEST_RUN else -1]
            columns += [self._objects(x, Name(x.name)).listed(is_compact=True), "the next, if any"]
            patches += [Patch(run, run.sign), Patch(end, end.sign)]
        if with_common:
            columns.append("common errors")
            patches.append(Patch(Shade.MIXED, Phrase(Printed(self._symbols["s0"]), " in train")))
        return Picture([*columns, "the others"], [("", [*patches, Patch(Shade.BLANK, "free")])])

    @cached_property
    def _candidates(self) -> dict[Node, list[Event]]:
        """The events by their algorithm, if each names one."""
        choice, found = self.telling.choice, dict[Node, list[Event]]()
        if choice.setting.is_indexed and all(x.algorithm for x in choice.argument.events):
            for event in choice.argument.events:
                found.setdefault(event.algorithm[0], []).append(event)
        return found

    def _with_common(self, score: Node) -> Node:
        return total([Name("s0") if self._common else ZERO, score])

    def _scores(self) -> _Told:
        scores = {a: self._with_common(x[0].train_errors) for a, x in self._candidates.items()}
        relations = (equal(Call("errors", (a, TRAIN)), x) for a, x in scores.items())
        is_plain = all(free_names(a).isdisjoint(self._symbols) for a in scores)
        parts = self._stating(*relations) if is_plain and len({*scores.values()}) > 1 else ()
        return ["The train errors"], ["These numbers give each algorithm's train errors."], parts

    def _condition(self, events: Sequence[Event], known: Hypotheses) -> Node:
        """Without an `or`, if the bounds that hold in all the events say as much."""
        either, cases = any_of(map(region, events)), [needed_bounds(known, x) for x in events]
        common = [x for x in dict.fromkeys(chain(*cases)) if known.given(either).shows(x)]
        if known.given(*common).shows(either):
            cases = [common]
        return any_of(all_of(_with_equations(bounds)) for bounds in cases)

    def _choices(self) -> list[_Told]:
        """A step for each run of algorithms, or else one for the errors of whichever is chosen."""
        choice = self.telling.choice
        kinds = [(x.kind, choice.marks.parts[x.part]) for x in self._statistics]
        has_runs = any(kind == TEST_RUN and not part.wrong for kind, part in kinds)
        words = [_RUNS] * has_runs + [_BITS] * any(part.segment for part in choice.marks.parts)
        words += ["The method takes the fewest train errors, and of several algorithms "]
        words += [f"{_PREFERRED[choice.method]}. "]
        runs: dict[tuple[Span, ...], list[tuple[Words, Words, Node]]] = {}
        for algorithm, events in self._candidates.items():
            index, name, count, relation = self._chosen(algorithm, events)
            runs.setdefault(index, []).append((name, count, relation))
        steps: list[_Told] = []
        for index, own in runs.items():
            names, counts, relations = zip(*own, strict=True)
            title = ["When ", *listing(names, " or "), " is chosen"]
            opening = ["The same rule settles the next run. "] if steps else words
            sentence = [
                *opening,
                "Here ",
                *listing(counts, ", and " if counts[2:] or index else " and "),
                ".",
            ]
            steps.append((title, sentence, self._stating(*relations, index=index)))
        if steps and len(steps) <= _MOST_STEPS and all(parts for *_, parts in steps):
            return steps
        errors = self._by_event([x.errors for x in choice.argument.events])
        score = self._by_event([x.train_errors for x in choice.argument.events])
        in_all = equal(Call("errors", (_MU, Name("all_objects"))), errors)
        in_train = equal(Call("errors", (_MU, TRAIN)), self._with_common(score))
        words += ["That fixes the errors of the chosen one."]
        parts = self._stating(in_train, in_all) or self._stating(in_all)
        return [(["The errors of the choice"], words, parts)]

    def _chosen(
        self, algorithm: Node, events: Sequence[Event]
    ) -> tuple[tuple[Span, ...], Words, Words, Node]:
        """The algorithm's index, its name, its errors in words, and the condition of its choice.

        A statistic in its number becomes the index.
        """
        spans = (self._hull(x.name, events) for x in events[0].cells)
        own = [x for x in spans if x.name in free_names(algorithm) and x.low != x.high][:1]
        d = Name(self.telling.fresh("dtjn", *self._symbols)) if own else ZERO
        values: dict[str, Node] = {x.name: d for x in own}
        values |= {
            x.name: x.low
            for x in events[0].cells
            if x.low == x.high and x.name in free_names(algorithm) and not events[1:]
        }
        index = tuple(x._replace(name=str(Printed(d))) for x in own)
        known = self._known.given(within(own))
        rest = substitute(self._condition(events, known), {x.name: d for x in own})
        condition = all_of([*(equal(Name(x.name), d) for x in own), *relations_in(rest)])
        number = substitute(algorithm, values)
        name = self.telling.name(number, self.telling.known.given(within(index)))
        errors, score = (
            self._on_split(substitute(x, values))
            for x in (events[0].errors, events[0].train_errors)
        )
        placed = [", ", score, " of them on placed train objects"] * (score != ZERO and bool(own))
        relation = equal(Call("chosen", (number, TRAIN)), cleaned(Bracket(condition)))
        return index, [name], [name, " has ", errors, " errors", *placed], relation

    def _hull(self, name: str, events: Sequence[Event]) -> Span:
        """Limits of a statistic that hold in all these events."""
        spans = [x for event in events for x in event.cells if x.name == name]
        (whole,) = (x for x in self.telling.choice.cells.spans if x.name == name)

        def outermost(ends: Sequence[Node], relation: str, default: Node) -> Node:
            def is_past_all(x: Node) -> bool:
                past = (Compare((x, y), (relation,)) for y in ends if y != x)
                return self.telling.known.shows(all_of(past))

            return next(filter(is_past_all, ends), default)

        low = outermost([x.low for x in spans], "<=", whole.low)
        return Span(name, low, outermost([x.high for x in spans], ">=", whole.high))

    def _by_event(self, values: Sequence[Node]) -> Node:
        events = dict[Node, list[Event]]()
        for value, event in zip(values, self.telling.choice.argument.events, strict=True):
            events.setdefault(value, []).append(event)
        return total(
            times(Bracket(self._condition(x, self._known)), value)
            for value, x in events.items()
            if value != ZERO
        )

    def _ties(self) -> tuple[str, Words, tuple[Part, ...]]:
        law, kinds = self.telling.law, dict[object, list[Event]]()
        for event in law.choice.argument.events:
            alike = (key for key, (x, *_) in kinds.items() if self._has_same_members(x, event))
            kinds.setdefault(next(alike, event), []).append(event)
        members = listing([*map(self._members, kinds.values())], "; and ", "; ")
        words = ["The fewest train errors are made by ", *members, ". "]
        words += ["The method takes each of these with the same probability, so count them."]
        ties = law.choice.argument.ties or law.counted_ties
        shown = tidy(ties, self._known.premises, free_names(ties)) if is_arithmetic(ties) else ties
        return "Who ties", words, self._stating(equal(Call("ties", (TRAIN,)), shown))

    def _has_same_members(self, first: Event, other: Event) -> bool:
        if (first.algorithm, first.errors, first.spread) != (
            other.algorithm,
            other.errors,
            other.spread,
        ):
            return False
        ends = ([end for span in x.each for end in span[1:]] for x in (first, other))
        is_alike = [x.name for x in first.each] == [x.name for x in other.each]
        return is_alike and self._known.given(region(other)).shows(all_equal(*ends))

    def _members(self, events: Sequence[Event]) -> Words:
        event = events[0]
        inside = self._known.given(within(event.each))
        who: list[Inline | Node] = ["algorithms with ", self._on_split(event.errors), " errors"]
        if self.telling.choice.setting.is_indexed:
            who = [self.telling.name(event.algorithm[0], inside.given(region(event)))]
        ranges = (self._on_split(index_range(low, name, high)) for name, low, high in event.each)
        who += [" for ", *listed(ranges)] * bool(event.each)
        if event.spread:
            side = (
                "train"
                if self.telling.choice.cells.count_named(event.spread).part.wrong
                else "test"
            )
            return [
                *who,
                *self._provided(events, inside, event.spread),
                f", if its own object is in the {side} set",
            ]
        return [*who, *self._provided(events, inside, "")]

    def _provided(self, events: Sequence[Event], inside: Hypotheses, spread: str) -> Words:
        """The condition on the cell, but for what the members' own ranges say."""
        if inside.shows(any_of(map(region, events))):
            return []
        bounds = (
            [x for x in needed_bounds(inside, e) if spread not in free_names(x)] for e in events
        )
        condition = any_of(map(all_of, bounds))
        return [" when ", self._on_split(condition)] * (condition != TRUE)

    @property
    def has_tails(self) -> bool:
        """Whether the claim leaves the common errors to a hypergeometric tail."""
        calls = (x for part in self.telling.claim.parts for x in walk(part.relation.expanded))
        has_runs = any(x.kind != COUNT for x in self._statistics)
        return has_runs or any(isinstance(x, Call) and x.name in "Hh" for x in calls)

    def counting(self) -> Iterator[Block]:
        """How many splits a cell has, and when the choice overfits in it."""
        if not any(parts for *_, parts in self._told):
            # The choice has no formula that could be a step, so only words tell the law's events.
            told = [*self._definitions(with_common=False), *self._told[-1][1]]
            shown = [Printed(x) if isinstance(x, Node) else x for x in told]
            yield Paragraph(shown, "The choice.", topic="The choice")
        shares = [" Each tied algorithm gets an equal share."] * self.telling.choice.argument.shared
        words = self._by_theorem() if self.has_tails else self._by_groups()
        yield Paragraph([*words, *shares], "Counting.", topic="Count the splits")
        yield from self._table() if self.has_tails else ()

    def _by_groups(self) -> Passage:
        groups: list[tuple[Node, Node]] = [(x.size, Name(x.name)) for x in self._statistics]
        groups[:0] = [(total(x.size for x in self._common), Name("s0"))] * bool(self._common)
        if not groups:
            return marked_up(_OVERFITS)
        size, train = map(total, zip(*groups, strict=True))
        groups.append((collect("L - n", n=size), collect("l - s", s=train)))
        ways = times(*(Call("C", (collected(n).node, s)) for n, s in groups if n != ZERO))
        opening = "Choose the train objects within each group, and then among the others. So"
        closing = marked_up(f"of the `C(L, l)` splits give these numbers. {_OVERFITS}")
        return [opening, Display([Printed(self._on_split(ways))], ""), *closing]

    def _by_theorem(self) -> Passage:
        counts = [x for x in self._statistics if x.kind == COUNT]
        ways = times(*(filled("C(n, s)", n=x.size, s=Name(x.name)) for x in counts))
        words: Passage = [f"Now count as in Theorem 2 of {PAPER}. "]
        if len(counts) < len(self._statistics):
            words += ["A run places its own objects, and the next one unless it is at its end. "]
        if counts:
            words += ["The counted objects can be placed in ", Printed(self._on_split(ways))]
        words += [" ways, and each leaves" if counts else "That leaves"]
        forced = _FORCED if self._has_forced_errors else ("", "")
        return [*words, " ", *marked_up(" ".join(_THEOREM.format(*forced).split()))]

    @property
    def _has_forced_errors(self) -> bool:
        return any(x.train_errors != ZERO for x in self.telling.law.terms)

    def _table(self) -> Iterator[Table]:
        """Only if it is small, and has no bracket."""
        rows: dict[tuple[Node, ...], None] = {}
        for x in self.telling.law.terms:
            free = collect("L - t - f", f=x.train, t=x.test), collect("l - f", f=x.train)
            forced = [x.train_errors] * self._has_forced_errors
            rows[x.errors, *forced, *free, x.neutral_errors] = None
        is_plain = not any(isinstance(x, Bracket) for row in rows for x in walk(Add(row)))
        if is_plain and len(rows) <= _MOST_ROWS and any(row[-3] != ZERO for row in rows):
            header = "n_a", *["f_a"] * self._has_forced_errors, "L_a", "l_a", "m_a"
            cells = [[Printed(self._on_split(x)) for x in row] for row in rows]
            yield Table([Printed(Name(x)) for x in header], cells, is_compact=True)


def _in_train(objects: Objects) -> Node:
    return Call("size", (Call("common", (objects.tree, TRAIN)),))


def _with_equations(bounds: Sequence[Node]) -> Iterator[Node]:
    """Two limits that agree are one equation."""
    for bound in bounds:
        match bound:
            case Compare(sides, (">=",)) if Compare(sides, ("<=",)) in bounds:
                yield equal(*sides)
            case Compare(sides, ("<=",)) if Compare(sides, (">=",)) in bounds:
                pass
            case _:
                yield _readable(bound)


def _readable(bound: Node) -> Node:
    """x + 1 <= y is x < y, and x + [c] <= y is that, or x == y and not c."""
    forms = [*nonnegative_forms(bound)] if isinstance(bound, Compare) else []
    if len(forms) != 1 or forms[0][1]:
        return bound
    ((form, _),) = forms
    if form.terms.get(()) == -1 and len(form.terms) > 2:
        return Compare(_sides(form + 1), ("<",))
    for atom in form.atoms:
        match atom, form.apart(atom):
            case Bracket(Compare(sides, (sign,))), (slope, rest) if slope.value == -1:
                tie = all_of([equal(*_sides(rest)), Compare(sides, (OPPOSITE[sign],))])
                return any_of([Compare(_sides(rest), ("<",)), tie])
    return bound


def _sides(form: Polynomial) -> tuple[Node, Node]:
    """What it takes away, and what it adds."""
    added = Polynomial({atoms: c for atoms, c in form.terms.items() if c > 0})
    return (added - form).node, added.node
