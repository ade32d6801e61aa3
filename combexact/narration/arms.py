"""The law of any number of arms, as a paper tells it: one arm, then all, then the count."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from combexact.algebra.hypotheses import cleaned
from combexact.algebra.polynomials import collect
from combexact.documents.blocks import Block, Display, Inline, Paragraph, listing
from combexact.kernel.theorems.arm_laws import ArmsLaw
from combexact.kernel.theorems.reasons import ALL, BUDGET, COUNT, TEST_RUN, Link, Statistic
from combexact.syntax.building import ONE, ZERO, equal, filled, fresh, times
from combexact.syntax.tree import Call, Fold, Name, Node, VectorSum, substitute, walk
from combexact.theory.term_formulas import totals_of
from combexact.wording.printed import Printed

_ARMS = """The family has `p` arms of `n` objects each. An algorithm is in some state on each arm,
and what it errs on there depends on that state alone."""
_COMMON = " Elsewhere all the algorithms err on the same `m` objects."
_INDEPENDENT = """ Any states go together, and errors add up over the arms. So the method treats
each arm as if it were alone."""
_ONE_ARM = " An algorithm errs on one arm at most, so the choice is the best of those of the arms."
_BUDGET = " The states are depths, which together take at most `b` steps."
_ALONE = " If this arm were alone, the choice would make `n` errors on it"
_TIES = """ The states with the fewest train errors are those with `a <= d <= b`, so there are `x`
of them. Such a state makes `n` errors on the arm"""
_CAPPED = """A step back adds no error. So the algorithms with no train error on the arms reach
every depth up to that of these choices together, and the budget cuts it off."""
_SHARED = {
    ALL: "The algorithms that tie combine any of these states, and each gets an equal share.",
    BUDGET: "The algorithms that tie combine these states within the budget, and share equally.",
}
_TIED_ARMS = """The ties of all the arms tie with each other, and each gets an equal share. The
arms are alike, so count those of the first arm, and multiply by their number."""
_ROOT = " The root belongs to every arm, and is counted once."
_PLACED = """ These numbers put `F` objects of the arms into the train set and `S` into the test
set"""
_FREE = """. The other objects are free, so each way has the probability
`C(L - S - F, l - F)/C(L, l)`. The choice makes `n` errors, and its errors on free objects fall into
the train set by the hypergeometric law."""
_LONGEST = """The method follows the chain that has the most steps wholly in the test set. So the
choice takes step `d` exactly when some chain has its first `d` steps there. For `i` given chains
that puts `S` objects into the test set, and inclusion and exclusion over those chains counts the
splits on which some chain does. On them the choice goes from `a` errors to `b`."""
_IN_TURN = """Follow the chains in turn, each for as long as its steps lie wholly in the test set.
If all `p` chains stop after `d` steps in all, with `d < b`, the choice has `n` errors, and the
steps are shared among the chains in `C(p + d - 1, d)` ways. Otherwise the budget runs out on some
chain `q`, in `x` ways, after `q - 1` chains have stopped. The choice then has `y` errors."""
_MIRRORED = """ Exchanging the two sides of an arm turns each state into its mirror image and keeps
the probability, so one of the two may stand for both."""
_STOPS = " A chain stops at a train object."
_STOPS_IN_A_STEP = """ A chain stops at a step that is not wholly in the test set, which inclusion
and exclusion over the stopped chains takes into account."""


def _said(text: str, **values: Node) -> list[Inline]:
    """Words with formulas between backticks, in which these names have values."""
    runs = enumerate(text.replace("\n", " ").split("`"))
    return [Printed(filled(x, **values)) if n % 2 else x for n, x in runs if x]


def why_equal(link: Link) -> str:
    """What a sum over vectors may add to the law's."""
    is_mirrored = any(n < 0 for image in link.images for n in image)
    return _MIRRORED.replace("\n", " ") * is_mirrored


def letters_of(law: ArmsLaw, link: Link, stated: Node) -> dict[str, str]:
    """By a change of indices that the link names, and that has no minus."""
    vectors = [x.vector for x in walk(stated) if isinstance(x, VectorSum)]
    arms, plain = law.terms[0].arms, [x for x in link.images if min(x) > 0]
    if not (arms and plain):
        return {}
    return {arms.each[n - 1].name: x for n, x in zip(plain[0], vectors, strict=True)}


@dataclass(frozen=True)
class ByArms:
    """Every formula here is a part of the law that the kernel accepted.

    `letters` are the theorem's names for the law's vectors.
    """

    law: ArmsLaw
    letters: Mapping[str, str]

    def blocks(self) -> Iterator[Block]:
        family = self.law.family
        layout = family.layout
        words = _said(_ARMS, p=layout.count, n=family.size)
        words += _said(_COMMON, m=family.common) * (family.common != ZERO)
        joined = {ALL: _INDEPENDENT, BUDGET: _BUDGET}.get(layout.joining, _ONE_ARM)
        yield Paragraph([*words, *_said(joined, b=layout.budget)], "The arms.", topic="The arms")
        if layout.collapsed:
            yield Paragraph(self._chains(), "Counting.", topic="Counting")
            return
        yield Paragraph([*self._one_arm()], "One arm.", topic="One arm")
        yield Paragraph([*self._all_arms()], "Counting.", topic="Counting")

    @cached_property
    def _index(self) -> Name:
        arms = self.law.terms[0].arms
        return Name(arms.index if arms else fresh("jiq", self.law.setting.declared))

    def _on_arm(self, node: Node) -> Node:
        """With the number of the arm as a subscript."""
        outer = {x.name for x in self.law.terms[0].each}
        names = {x: self.letters.get(x, x) for x, *_ in self.law.cell.each if x not in outer}
        return substitute(node, {x: Call(f"{y}_", (self._index,)) for x, y in names.items()})

    def _statistic(self, x: Statistic) -> list[Inline]:
        part = self.law.argument.parts[x.part]
        places = (x.first, collect("a + n - 1", a=x.first, n=x.size))
        first, last = (collect("i + 1", i=part.object_at(t)) for t in places)
        side = "test" if x.kind == TEST_RUN else "train"
        text = f"`x` be the number of {side} objects at the start of its objects `a` to `b`"
        if x.kind == COUNT:
            text = "`x` of its objects `a` to `b` be in the train set"
        words = _said(text, x=self._on_arm(Name(x.name)), a=first, b=last)
        if x.stages and any(span.name == x.stages.name for span in self.law.cell.each):
            words += _said(", with `j` whole steps among them", j=self._on_arm(Name(x.stages.name)))
        return words

    def _one_arm(self) -> Iterator[Inline | Display]:
        cell, argument = self.law.cell, self.law.argument
        if argument.statistics:
            yield from _said("On arm `j`, let ", j=self._index)
            yield from (
                *listing([*map(self._statistic, argument.statistics)], ", and let ", ", let "),
                ".",
            )
        else:
            yield "The choice on an arm does not depend on the split."
        errors, states = self._on_arm(cell.errors), cell.each[-1:]
        if argument.shared and len(argument.events[0].each) == 1:
            ((name, low, high),) = states
            values = {"a": low, "d": Name(name), "b": high, "x": self.law.ties}
            yield from _said(_TIES, n=errors, **{x: self._on_arm(y) for x, y in values.items()})
        elif argument.shared:
            text = " Then `x` states have the fewest train errors. One makes `n` errors on the arm"
            yield from _said(text, x=self._on_arm(self.law.ties), n=errors)
        else:
            yield from _said(_ALONE, n=errors)
        if cell.train_errors == ZERO:
            yield (
                "."
                if cell.errors == ZERO or cell.neutral_errors != ZERO
                else ", all in the test set."
            )
        else:
            yield from _said(
                ", `s` of them on these train objects.", s=self._on_arm(cell.train_errors)
            )

    def _all_arms(self) -> Iterator[Inline | Display]:
        (term,), layout, argument = self.law.terms, self.law.family.layout, self.law.argument
        if not term.arms:
            text = "So the choice always makes `n` errors, and its train errors are hypergeometric."
            yield from _said(text, n=cleaned(term.errors))
            return
        if argument.shared:
            yield (_SHARED.get(layout.joining) or _TIED_ARMS + _ROOT * layout.rooted).replace(
                "\n", " "
            )
        elif layout.joining == BUDGET:
            yield from _said(_CAPPED)
        else:
            yield "Now take all the arms together."
        yield from _said(_PLACED, F=term.train, S=term.test)
        counts = [x for x in argument.statistics if x.kind == COUNT]
        if counts:
            ways = times(*(filled("C(n, s)", n=x.size, s=Name(x.name)) for x in counts))
            product = Fold("Product", self._on_arm(ways), self._index.name, ONE, layout.count)
            yield from _said(", in `x` ways", x=product)
        free = collect("L - S - F", S=term.test, F=term.train)
        text = _FREE.replace("L - S - F", "x").replace("each way", "each way" if counts else "that")
        yield from _said(text, x=free, F=term.train, n=cleaned(term.errors))
        if term.train_errors != ZERO:
            yield from _said(" It has `s` more train errors on the arms.", s=term.train_errors)
        on_arms = {x: self._on_arm(y) for x, y in term.arms.totals.items()}
        folds = totals_of(replace(term.arms, totals=on_arms, each=()))
        totals = [Printed(equal(Name(x), y)) for x, y in folds.items()]
        yield from (" Here", Display(totals, ".")) if totals else ()

    def _chains(self) -> list[Inline]:
        layout, (*_, first, second) = self.law.family.layout, self.law.terms
        d = Name(first.each[0].name)
        if layout.joining != BUDGET:
            i, before = Name(first.each[1].name), second.errors
            return _said(_LONGEST, d=d, i=i, S=first.test, a=before, b=first.errors)
        q = Name(second.each[0].name)
        ways = cleaned(filled("C(b + q - 2, q - 1)", b=layout.budget, q=q))
        values = {"p": layout.count, "b": layout.budget, "n": first.errors, "y": second.errors}
        stops = _STOPS if layout.step == ONE else _STOPS_IN_A_STEP
        return _said(_IN_TURN + stops, d=d, q=q, x=ways, **values)
