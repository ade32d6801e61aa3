"""The pessimistic law of any number of chains from one root, with binomials for its vectors."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from combexact.algebra.hypotheses import cleaned
from combexact.algebra.polynomials import collect
from combexact.kernel.theorems.arms import ArmedFamily
from combexact.syntax.building import ONE, ZERO, Span, any_of, equal, filled, fresh, times, total
from combexact.syntax.tree import Bracket, Name, Neg, Node
from combexact.theory.terms import Term


@dataclass(frozen=True)
class Chains:
    """Each arm is a chain of `length` steps, and its state d errs on the first d of them."""

    family: ArmedFamily
    length: Node

    def longest(self) -> Iterator[Term]:
        """One arm at a time. The choice gains step d if some arm has its first d steps in test.

        That is counted by inclusion and exclusion over i such arms.
        """
        d, i, p = self._index("dn"), self._index("iq"), self.family.layout.count
        each = Span(d.name, ONE, self.length), Span(i.name, ONE, p)
        weight = filled("(-1)**(i - 1)*C(p, i)", i=i, p=p)
        yield self._term((), ONE, ZERO, ZERO)
        yield self._term(each, weight, times(i, d), d)
        yield self._term(each, Neg(weight), times(i, d), collect("d - 1", d=d))

    def in_turn(self) -> Iterator[Term]:
        """Within a budget. All arms stop after d steps in all, or the budget runs out on arm q."""
        d, q = self._index("dn"), self._index("qc")
        p, budget = self.family.layout.count, self.family.layout.budget
        values = {"p": p, "n": budget, "d": d, "q": q}
        known = self.family.setting.known
        zeros = [equal(x, ZERO) for x in (p, budget) if not known.shows(filled("x > 0", x=x))]
        if zeros:
            yield self._term((), Bracket(any_of(zeros)), ZERO, ZERO)
        below, arms = Span(d.name, ZERO, collect("n - 1", n=budget)), Span(q.name, ONE, p)
        yield self._stopped(below, filled("C(p + d - 1, d)", **values), d, p)
        ways = filled("C(n + q - 2, q - 1)", **values)
        yield self._stopped(arms, ways, budget, collect("q - 1", q=q))

    def _stopped(self, span: Span, ways: Node, depth: Node, stopped: Node) -> Term:
        """So many arms are `stopped` by a step that is not wholly in the test set."""
        if self.family.layout.step == ONE:
            return replace(self._term((span,), cleaned(ways), depth, depth), train=stopped)
        i = self._index("ib")
        weight = times(cleaned(ways), filled("(-1)**i*C(f, i)", i=i, f=stopped))
        return self._term((span, Span(i.name, ZERO, stopped)), weight, total([depth, i]), depth)

    def _term(self, each: tuple[Span, ...], weight: Node, test: Node, depth: Node) -> Term:
        """`test` steps are in the test set, and the choice has the errors of `depth` steps."""
        common, step = self.family.common, self.family.layout.step
        return Term(
            each=each,
            weight=weight,
            test=collect("r*d", r=step, d=test),
            errors=collect("m + r*d", m=common, r=step, d=depth),
            train_errors=ZERO,
            neutral_errors=common,
        )

    def _index(self, letters: str) -> Name:
        return Name(fresh(letters, self.family.setting.declared))
