"""A law told as the 2009 paper does: generating and destroying sets, and then Theorem 1 or 2."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import collect
from combexact.catalog.claims import Part
from combexact.documents.blocks import (
    Block,
    Cell,
    Inline,
    Math,
    Paragraph,
    Phrase,
    Table,
    listed,
    listing,
)
from combexact.documents.pictures import Patch, Picture, Shade
from combexact.kernel.theorems.family import marked
from combexact.narration.argument import Assertion, Words
from combexact.narration.cases import (
    TEST,
    TRAIN,
    Case,
    Placement,
    Unsuited,
    cases_of,
    condition_of,
    how_many,
    objects_of,
)
from combexact.narration.laws import PAPER, Telling
from combexact.syntax.building import (
    FALSE,
    ONE,
    ZERO,
    any_of,
    equal,
    filled,
    total,
    within,
)
from combexact.syntax.tree import Bracket, Call, Fold, Name, Node, free_names, substitute, walk
from combexact.wording.notation import marked_up
from combexact.wording.printed import Printed

# With more kinds of case than this, the cells are the shorter story.
_MOST_CASES = 5
_SETS = {TRAIN: "train", TEST: "test"}
_RIVAL = Name("#rival")
_PREFERRED = {"pessimistic": "the most errors in all", "optimistic": "the fewest errors in all"}
_THEOREM = """. Besides its generating objects `X_a` and its destroying objects `Xprime_a`, {} has
`L_a` free objects. Of these, `l_a` complete the train set, and `m_a` are errors. So it {} with the
probability `C(L_a, l_a)/C(L, l)`, and an algorithm with `n` errors then overfits with the
probability `H(L_a, l_a, m_a, l/L*(n - eps*k))`."""


@dataclass(frozen=True)
class BySets:
    """It raises `Unsuited` where the sets do not tell the story."""

    telling: Telling

    @cached_property
    def groups(self) -> list[list[Case]]:
        """Each case with its mirror images."""
        telling, groups = self.telling, dict[object, list[Case]]()
        # The cases count as the claim's sums do.
        sums = [x for x in walk(telling.claim.parts[0].relation.expanded) if isinstance(x, Fold)]
        from_one = sum(x.low == ZERO for x in sums) < len([x for x in telling.law.terms if x.each])
        for case in cases_of(telling.choice, telling.known, telling.fresh("dtjsn"), from_one):
            groups.setdefault(case.shape, []).append(case)
        parts = (self._part(case) for group in groups.values() for case in group)
        if len(groups) > _MOST_CASES or not all(map(telling.accepts, parts)):
            raise Unsuited
        return [*groups.values()]

    def steps(self) -> Iterator[Assertion]:
        for number, (case, *mirrors) in enumerate(self.groups):
            names = listed(map(self._name, (case, *mirrors)), " or ")
            sentence = [
                *self._why(case),
                *self._mirrored(case, mirrors),
                *self._room(case, mirrors),
            ]
            yield Assertion(
                ["When ", *names, " is chosen"],
                sentence,
                tuple(map(self._part, (case, *mirrors))),
                label=f"case{number}",
                picture=self._strip(case) if case.placements else None,
            )

    def _part(self, case: Case) -> Part:
        chosen = Call("chosen", (case.algorithm, TRAIN))
        relation = equal(chosen, condition_of(self.telling.choice, case))
        return self.telling.stating(relation, case.index, case.conditions)

    def _name(self, case: Case) -> Math:
        return self.telling.name(case.algorithm, case.known)

    def _objects(self, placement: Placement, is_compact: bool = False) -> Math:
        return objects_of(self.telling.choice, *placement[:3]).listed(is_compact)

    def _lying(self, case: Case, placements: Sequence[Placement]) -> Words:
        many = how_many(placements)
        noun, verb = ("The object ", " is") if many == ONE else ("The objects ", " are")
        doubt = ", if any," * (not case.known.shows(filled("n >= 1", n=many)))
        place = f"{doubt}{verb} in the {_SETS[placements[0].side]} set"
        return [noun, *listed(map(self._objects, placements)), place]

    def _why(self, case: Case) -> Iterator[Inline | Node]:
        name, marks = self._name(case), self.telling.choice.marks
        tested, trained = (
            [x for x in case.placements if x.side == side and not x.not_all]
            for side in (TEST, TRAIN)
        )
        if tested:
            own = substitute(total(map(marked, marks.parts)), {"a": ZERO})
            best = ["makes no more train errors than ", self.telling.name(ZERO, case.known)]
            cost = best if case.known.shows(equal(own, ZERO)) else ["has no train error there"]
            yield from (*self._lying(case, tested), ", so ", name, " ", *cost, ". ")
        if trained:
            more = ["makes more"] if tested else ["makes more train errors than ", name]
            yield from (
                *self._lying(case, trained),
                f", so {self._rivals(case, trained)} ",
                *more,
                ". ",
            )
        if not case.placements:
            yield from ("On any split, no algorithm makes fewer train errors than ", name, ". ")
        for placement in (x for x in case.placements if x.not_all):
            yield from (
                "Not all of ",
                self._objects(placement),
                f" are in the {_SETS[placement.side]} set",
            )
            yield from (", or else the method would prefer ", self._instead(case, placement), ". ")
        yield from self._tie(case)
        if self._is_end(case):
            yield "The chain ends here, so no next object has to be in the train set. "

    def _is_end(self, case: Case) -> bool:
        """Whether the last objects that it places are a whole chain, in the test set."""
        last = case.placements[-1:]
        return any(x.side == TEST and (x.first, x.many) == (ZERO, x.statistic.size) for x in last)

    def _in_cell(self, case: Case, node: Node) -> Node:
        """A formula of the law, for the rival on a split of the case."""
        names: dict[str, Node] = {x.name.removeprefix("#"): Name(x.name) for x in case.cell}
        return substitute(node, {**names, "a": _RIVAL})

    def _among_rivals(self, case: Case) -> Hypotheses:
        is_algorithm = self._in_cell(case, self.telling.choice.marks.is_algorithm)
        return case.known.given(within(case.cell), is_algorithm)

    def _rivals(self, case: Case, trained: Sequence[Placement]) -> str:
        """Those that err on some of these objects."""
        overlaps = []
        for statistic, first, many, *_ in trained:
            part, start = (
                self.telling.choice.marks.parts[statistic.part],
                collect("a + t", a=statistic.first, t=first),
            )
            ends = {"a": self._in_cell(case, part.first), "b": self._in_cell(case, part.stop)}
            overlaps.append(filled("max(a, t) < min(b, t + n)", t=start, n=many, **ends))
        for sign, words in (("!=", "every other algorithm"), (">", "every later algorithm")):
            described = filled(f"[b {sign} a]", a=case.algorithm, b=_RIVAL)
            if self._among_rivals(case).shows(equal(Bracket(any_of(overlaps)), described)):
                return words
        return f"each algorithm that errs on {'it' if how_many(trained) == ONE else 'one of them'}"

    def _instead(self, case: Case, placement: Placement) -> Inline:
        """The one that is chosen where the run is just too long."""
        choice, name = self.telling.choice, f"#{placement.statistic.name}"
        length = collect("a + n", a=placement.first, n=placement.many)
        known = case.known.given(within(x for x in case.cell if x.name != name))
        lone = {x.name: x.low for x in case.cell if x.low == x.high and x.name != name}
        best = substitute(self._in_cell(case, choice.argument.best[0]), {**lone, name: length})
        if any(x.stages for x in choice.cells.statistics):
            return "a later algorithm"
        best = known.settled(best)
        is_plain = all("#" not in x for x in free_names(best)) and best != case.algorithm
        return self.telling.name(best, known) if is_plain else "another algorithm"

    def _tie(self, case: Case) -> Words:
        choice = self.telling.choice
        score, errors = (self._in_cell(case, x) for x in (choice.cells.score, choice.marks.errors))
        other = filled("b != a and s <= 0", a=case.algorithm, b=_RIVAL, s=score)
        tied = self._among_rivals(case).given(other)
        if tied.shows(FALSE):
            return []
        reason = "comes first"
        if preferred := _PREFERRED.get(choice.method):
            is_alone = tied.shows(filled("x != y", x=errors, y=case.errors))
            reason = f"has {preferred}" if is_alone else f"is the first with {preferred}"
        return ["Of those with the fewest train errors, ", self._name(case), f" {reason}. "]

    def _mirrored(self, case: Case, mirrors: Sequence[Case]) -> Words:
        if not mirrors:
            return []
        own = [x.many for x in case.placements if x.not_all]
        is_exact = all(own == [x.many for x in other.placements if x.not_all] for other in mirrors)
        names, subject = (
            listed(map(self._name, mirrors)),
            "they lose" if mirrors[1:] else "it loses",
        )
        unless = [] if is_exact else [f", except that {subject} a tie with ", self._name(case)]
        return ["Exchanging the branches gives ", *names, *unless, ". "]

    def is_full(self, case: Case) -> bool:
        """Whether the hypotheses leave the test set no room for another object."""
        return case.known.shows(filled("n >= L - l", n=case.count_on(TEST)))

    def _room(self, case: Case, mirrors: Sequence[Case]) -> Words:
        reasons = [x.tree for x in self.telling.supposed if x.names & {"k", "l"}]
        if not (reasons and self.is_full(case)):
            return []
        rest = ", and so the other branch cannot compete" * any(
            x.lacks_room for x in (case, *mirrors)
        )
        opening: Words = ["Here we use ", *listed(reasons), ": these objects fill the test set"]
        return [
            *opening,
            f"{rest}. The case occurs only if ",
            equal(case.count_on(TEST), Name("k")),
            ". ",
        ]

    def _strip(self, case: Case) -> Picture:
        patches = [
            Patch(Shade.MIXED, f"not all {_SETS[x.side]}")
            if x.not_all
            else Patch(Shade[_SETS[x.side].upper()], _SETS[x.side])
            for x in case.placements
        ]
        columns = [*(self._objects(x, is_compact=True) for x in case.placements), "the others"]
        return Picture(columns, [(self._name(case), [*patches, Patch(Shade.BLANK, "free")])])

    def telescoping(self, formula: Node) -> Words:
        """Words for the runs of algorithms whose sums the formula has closed."""
        runs = [case for case, *_ in self.groups if case.index]
        level = [x for x in runs if x.index[0].name not in free_names(x.errors)]
        if not level or sum(isinstance(x, Fold) for x in walk(formula)) >= len(runs):
            return []
        names = listed(map(self._name, level))
        return [" All the ", *names, " have equally many errors, so their terms telescope."]

    @property
    def has_signs(self) -> bool:
        return any(x.not_all for group in self.groups for case in group for x in case.placements)

    def counting(self) -> Iterator[Block]:
        """The sets with their sizes, and the theorem that takes them."""
        number, what = ("2", "a row") if self.has_signs else ("1", "an algorithm")
        said = _THEOREM.format(what, "applies" if self.has_signs else "is chosen")
        words = [f"Now apply Theorem {number} of {PAPER}", *marked_up(" ".join(said.split()))]
        words += [
            " A row with a minus takes away the splits that “not all” excludes."
        ] * self.has_signs
        yield Paragraph(words, "Counting.", topic="Generating and destroying sets")
        header = ("a", *["c"] * self.has_signs, "X_a", "Xprime_a", "L_a", "l_a", "m_a")
        rows = [row for group in self.groups for case in group for row in self._rows(case)]
        yield Table([Printed(Name(x)) for x in header], rows, is_compact=True)

    def _rows(self, case: Case) -> Iterator[list[Cell]]:
        neutral = Printed(self.telling.choice.cells.neutral_errors)
        for number, (sign, *sets) in enumerate(case.pairs):
            train, test = map(how_many, sets)
            sizes = collect("L - t - f", f=train, t=test), collect("l - f", f=train)
            yield [
                "" if number else self._name(case),
                *[Math("+" if sign > 0 else "-")] * self.has_signs,
                *map(self._set, sets),
                *map(Printed, sizes),
                neutral,
            ]

    def _set(self, placements: Sequence[Placement]) -> Inline:
        ranges = [[self._objects(x, is_compact=True)] for x in placements]
        return Phrase(*listing(ranges, ", ")) if ranges else Math(r"\emptyset", "∅")
