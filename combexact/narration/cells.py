"""A law told by its cells: a few numbers that a split gives, and the choice that they fix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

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
from combexact.syntax.building import (
    ONE,
    TRUE,
    ZERO,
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
_MOST_NAMED, _MOST_ROWS = 4, 6
_PREFERRED = {
    "pessimistic": "the one with the most errors in all, and then the first",
    "optimistic": "the one with the fewest errors in all, and then the first",
    "first": "the first",
    "randomized": "any, since they all have the same errors",
}
_THEOREM = """. Each way leaves `L_a` objects free. Of these, `l_a` complete the train set, and
`m_a` are errors. So it has the probability `C(L_a, l_a)/C(L, l)`. A chosen algorithm with `n`
errors, `s` of them on placed train objects, then overfits with the probability
`H(L_a, l_a, m_a, l/L*(n - eps*k) - s)`."""
_BY_COUNTS = """of the `C(L, l)` splits give these numbers. An algorithm with `n` errors, `s` of
them in the train set, overfits when `s <= l/L*(n - eps*k)`."""
_RUNS = "An error within a run of test objects is no train error, but one on the next object is. "


@dataclass(frozen=True)
class ByCells:
    telling: Telling

    @property
    def _statistics(self) -> Sequence[Statistic]:
        return self.telling.choice.cells.statistics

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

    def _stating(self, *relations: Node) -> tuple[Part, ...]:
        """All of them, or none if the kernel would not accept some."""
        trees = map(self._on_split, relations)
        parts = tuple(self.telling.stating(x, abbreviations=self._abbreviations) for x in trees)
        return parts if all(map(self.telling.accepts, parts)) else ()

    def steps(self) -> Iterator[Assertion]:
        is_shared = self.telling.choice.argument.shared
        told = [self._ties()] if is_shared else [self._scores(), self._choice()]
        for number, (title, words, parts) in enumerate(x for x in told if x[2]):
            if number:
                yield Assertion([title], words, parts)
                continue
            has_common = any(
                free_names(self._symbols["s0"]) & free_names(x.relation.tree) for x in parts
            )
            sentence = [*self._definitions(has_common), *words]
            picture = self._strip(has_common) if self._statistics else None
            yield Assertion(
                [title], sentence, parts, picture=picture, defined=(*self._abbreviations,)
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
            clauses.append([self._symbols["s0"], " of the common errors be in the train set"])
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

    def _scores(self) -> tuple[str, Words, tuple[Part, ...]]:
        scores = {a: events[0].train_errors for a, events in self._candidates.items()}
        relations = (
            equal(Call("errors", (a, TRAIN)), self._with_common(x)) for a, x in scores.items()
        )
        parts = self._stating(*relations) if len({*scores.values()}) > 1 else ()
        return "The train errors", ["These numbers give the train errors of the candidates."], parts

    def _condition(self, events: Sequence[Event]) -> Node:
        cases = (all_of(map(_without_bracket, needed_bounds(self._known, x))) for x in events)
        return TRUE if self._known.shows(any_of(map(region, events))) else any_of(cases)

    def _choice(self) -> tuple[str, Words, tuple[Part, ...]]:
        choice = self.telling.choice
        words: list[Inline | Node] = []
        if any(
            x.kind == TEST_RUN and not choice.marks.parts[x.part].wrong for x in self._statistics
        ):
            words += [_RUNS]
        words += ["The method takes an algorithm with the fewest train errors"]
        words += [f", and of several {_PREFERRED[choice.method]}. "]
        conditions = {a: cleaned(Bracket(self._condition(x))) for a, x in self._candidates.items()}
        for sign in ("==", ">=") * bool(conditions):
            chosen = (
                Compare((Call("chosen", (a, TRAIN)), x), (sign,)) for a, x in conditions.items()
            )
            if parts := self._stating(*chosen):
                return "Who is chosen", [*words, *self._errors_in_all()], parts
        errors = self._by_event([x.errors for x in choice.argument.events])
        score = self._by_event([x.train_errors for x in choice.argument.events])
        in_all = equal(Call("errors", (_MU, Name("all_objects"))), errors)
        in_train = equal(Call("errors", (_MU, TRAIN)), self._with_common(score))
        words += ["That fixes the errors of the chosen one, in all and in the train set."]
        return (
            "The errors of the choice",
            words,
            self._stating(in_train, in_all) or self._stating(in_all),
        )

    def _errors_in_all(self) -> Words:
        counts: list[Words] = []
        for a, (event, *_) in self._candidates.items():
            name = self.telling.name(
                self._on_split(a),
                Hypotheses(tuple(map(self._on_split, self._known.given(region(event)).premises))),
            )
            counts.append([name, " has ", self._on_split(event.errors)])
        return ["In all, ", *listing(counts), " errors."] if len(counts) <= _MOST_NAMED else []

    def _by_event(self, values: Sequence[Node]) -> Node:
        events = dict[Node, list[Event]]()
        for value, event in zip(values, self.telling.choice.argument.events, strict=True):
            events.setdefault(value, []).append(event)
        return total(
            times(Bracket(self._condition(x)), value)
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
        is_counted = all(x.kind == COUNT for x in self._statistics) and self._statistics
        return not is_counted or any(isinstance(x, Call) and x.name in "Hh" for x in calls)

    def counting(self) -> Iterator[Block]:
        """How many splits a cell has, and when the choice overfits in it."""
        if self.has_tails:
            yield from self._counting_with_tails()
            return
        blocks: list[tuple[Node, Node]] = [(x.size, Name(x.name)) for x in self._statistics]
        blocks += [(total(x.size for x in self._common), Name("s0"))] * bool(self._common)
        size, train = map(total, zip(*blocks, strict=True))
        blocks.append((collect("L - n", n=size), collect("l - s", s=train)))
        ways = times(*(Call("C", (collected(n).node, s)) for n, s in blocks if n != ZERO))
        words: Passage = [
            "Choose the train objects within each group, and then among the others. So"
        ]
        words += [
            Display([Printed(self._on_split(ways))], ""),
            *marked_up(" ".join(_BY_COUNTS.split())),
        ]
        words += [" Each tied algorithm gets an equal share."] * self.telling.choice.argument.shared
        yield Paragraph(words, "Counting.", topic="Count the splits")

    def _counting_with_tails(self) -> Iterator[Block]:
        law = self.telling.law
        counts = [x for x in self._statistics if x.kind == COUNT]
        ways = times(*(filled("C(n, s)", n=x.size, s=Name(x.name)) for x in counts))
        words: Passage = [f"Now count as in Theorem 2 of {PAPER}. "]
        words += ["Given these numbers, there ", "are " if counts else "is one way"]
        words += [Printed(self._on_split(ways)), " ways"] * bool(counts)
        words += [" to place the objects that they speak of"]
        words += marked_up(" ".join(_THEOREM.split()))
        if len(counts) < len(self._statistics):
            words += [
                " A run places its own objects, and the next one unless it has reached its end."
            ]
        if law.choice.argument.shared:
            words += [" Each tied algorithm gets an equal share."]
        yield Paragraph(words, "Counting.", topic="Count the splits")
        rows = [
            (
                x.errors,
                x.train_errors,
                collect("L - t - f", f=x.train, t=x.test),
                collect("l - f", f=x.train),
                x.neutral_errors,
            )
            for x in law.terms
        ]
        rows = [*dict.fromkeys(rows)]
        if len(rows) <= _MOST_ROWS and not any(
            isinstance(x, Bracket) for row in rows for cell in row for x in walk(cell)
        ):
            header = [Printed(Name(x)) for x in ("n", "s", "L_a", "l_a", "m_a")]
            yield Table(
                header, [[Printed(self._on_split(x)) for x in row] for row in rows], is_compact=True
            )


def _in_train(objects: Objects) -> Node:
    return Call("size", (Call("common", (objects.tree, TRAIN)),))


def _without_bracket(bound: Node) -> Node:
    """x + [c] <= y is x < y, or x == y and not c."""
    forms = [*nonnegative_forms(bound)] if isinstance(bound, Compare) else []
    for form, is_strict in forms[: len(forms) == 1]:
        for atom in (x for x in form.atoms if isinstance(x, Bracket) and not is_strict):
            slope, rest = form.apart(atom)
            if (
                slope.value == -1
                and isinstance(c := atom.condition, Compare)
                and len(c.operators) == 1
            ):
                large, small = (
                    Polynomial({x: s * n for x, n in rest.terms.items() if s * n > 0})
                    for s in (1, -1)
                )
                tie = all_of(
                    [
                        equal(small.node, large.node),
                        Compare(c.operands, (OPPOSITE[c.operators[0]],)),
                    ]
                )
                return any_of([Compare((small.node, large.node), ("<",)), tie])
    return bound
