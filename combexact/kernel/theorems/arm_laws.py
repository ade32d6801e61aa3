"""The law of any number of arms, from the law of one."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from combexact.algebra.hypotheses import Hypotheses, cleaned
from combexact.algebra.polynomials import Polynomial, collect, collected
from combexact.algebra.smtlib import is_total
from combexact.errors import Rejected
from combexact.kernel.theorems.arms import ArmedFamily
from combexact.kernel.theorems.chains import Chains
from combexact.kernel.theorems.choice import Choice, require_only
from combexact.kernel.theorems.counting import Count, checked_law, law_formula
from combexact.kernel.theorems.family import Setting
from combexact.kernel.theorems.reasons import ALL, BUDGET, COUNT, Argument, Event
from combexact.syntax.building import (
    ONE,
    TRUE,
    ZERO,
    Span,
    all_of,
    equal,
    filled,
    fresh,
    replaced,
    total,
    within,
)
from combexact.syntax.tree import (
    Bracket,
    Call,
    Div,
    Fold,
    Name,
    Node,
    VectorSum,
    free_names,
    substitute,
)
from combexact.theory.terms import Arms, Term

Totals = dict[str, Node]


@dataclass(frozen=True)
class ArmsLaw:
    """`arm` is the law of one arm. A cell of the family is a cell on each of its arms."""

    setting: Setting
    method: str
    argument: Argument
    family: ArmedFamily
    arm: Count

    def formula(self, quantity: str) -> Node:
        return cleaned(replaced(law_formula(self.terms, quantity), filled("C(L, l)/C(L, l)"), ONE))

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """The side conditions of each way to join the arms are shown on the way."""
        layout, shared = self.family.layout, self.argument.shared
        if layout.collapsed:
            chains = self._chains()
            return tuple(chains.in_turn() if layout.joining == BUDGET else chains.longest())
        if layout.joining == ALL:
            return (self._independent(),)
        if layout.joining == BUDGET:
            return (self._tied_within_budget() if shared else self._within_budget(),)
        is_idle = self.cell.errors == self.cell.train_errors == ZERO
        if not (layout.rooted and (shared or is_idle)):
            self.setting.known.require(filled("p >= 1", p=layout.count), "there may be no arm")
        return (self._tied_arms() if shared else self._best_arm(),)

    # One arm.

    @cached_property
    def cell(self) -> Term:
        """A cell of one arm with its count, and what the method chooses on that arm alone."""
        cells, event = self.arm.choice.cells, self._event
        known, seen = self._cells.given(within(event.each)), total(x.size for x in cells.blocks)
        spans = {x.name: x for x in (*event.cells, *event.each) if x.name not in self._stages}
        for x in cells.statistics:
            if x.stages and x.stages.name in self._stages:
                spans[x.name] = Span(x.name, ZERO, x.size)
        return Term(
            each=tuple(Span(x, *map(self._by_runs, limits)) for x, *limits in spans.values()),
            weight=self._by_runs(self.arm.weight_of(event, known)),
            train=known.settled(cells.train),
            test=known.settled(collect("n - s", n=seen, s=cells.train)),
            errors=self._by_runs(event.errors),
            train_errors=self._by_runs(event.train_errors),
            neutral_errors=known.settled(cells.neutral_errors),
        )

    @cached_property
    def ties(self) -> Node:
        """How many states of an arm share its cell."""
        return self._by_runs(self.arm.ties_in(self._event))

    @property
    def _event(self) -> Event:
        return self.argument.events[0]

    @property
    def _cells(self) -> Hypotheses:
        return self.arm.choice.cells.known

    @property
    def _state(self) -> Span:
        if len(limits := self.arm.choice.marks.limits) != 1:
            raise Rejected("the state of an arm must be one number here")
        return limits[0]

    @cached_property
    def _stages(self) -> dict[str, Node]:
        """Where stages of one positive length fill a run, its length says which stage it is in."""
        found = {}
        for x in self.argument.statistics:
            if stages := x.stages:
                r = cleaned(substitute(stages.reach, {stages.name: ONE}))
                values = {"a": stages.reach, "j": Name(stages.name), "d": stages.last}
                even = filled("r >= 1 and a == r*j and n == r*d", r=r, n=x.size, **values)
                if self.family.arm.known.shows(even):
                    found[stages.name] = filled("floor(t/r)", t=Name(x.name), r=r)
        return found

    def _by_runs(self, node: Node) -> Node:
        return substitute(cleaned(node), self._stages)

    # Totals over the arms.

    def _fresh(self, letters: str) -> Name:
        return Name(fresh(letters, {*self.setting.declared, *(x.name for x in self.cell.each)}))

    def _varies(self, node: Node) -> bool:
        """From cell to cell. What may have no value is evaluated only on an arm."""
        return not is_total(node) or any(x.name in free_names(node) for x in self.cell.each)

    def _summed(self, totals: Totals, letter: str, node: Node) -> Node:
        """The sum over the arms. What varies gets a name in `totals`, unless it has one."""
        form = collected(node)
        varying = Polynomial({x: c for x, c in form.terms.items() if self._varies(total(x))})
        varying = varying if varying.denominator == 1 else form
        steady = collect("p*x", p=self.family.layout.count, x=(form - varying).node)
        if not varying.terms:
            return steady
        for name, part in totals.items():
            for sign in (1, -1):
                if collected(part) == varying * sign:
                    return collect("a + c*x", a=steady, c=sign, x=Name(name))
        totals[name := self._fresh(letter).name] = varying.node
        return collect("a + x", a=steady, x=Name(name))

    def _all_cells(self, totals: Totals, each: tuple[Span, ...], weight: Node = ONE) -> Term:
        """Those of the family, with only the common errors. Its arms keep the `totals`."""
        return Term(
            arms=Arms(self.family.layout.count, each, weight, totals, self._fresh("jiq").name),
            train=self._summed(totals, "F", self.cell.train),
            test=self._summed(totals, "S", self.cell.test),
            errors=self.family.common,
            train_errors=ZERO,
            neutral_errors=self.family.common,
        )

    # The ways to join the arms.

    def _independent(self) -> Term:
        """Each arm is chosen as if it were alone, so the weights multiply and the rest adds."""
        cell, totals = self.cell, Totals()
        term = self._all_cells(totals, cell.each, cell.weight)
        return replace(
            term,
            errors=total([term.errors, self._summed(totals, "E", cell.errors)]),
            train_errors=self._summed(totals, "G", cell.train_errors),
            neutral_errors=total([term.errors, self._summed(totals, "M", cell.neutral_errors)]),
            arms=term.arms if cell.each or totals or cell.weight != ONE else None,
        )

    def _within_budget(self) -> Term:
        """A step back adds no error, so the states with no train error reach every lower cost."""
        marks, r, w = self.arm.choice.marks, self.family.layout.step, Name(self._state.name)
        self._require_steps(filled("n == r*abs(w)", n=marks.errors, r=r, w=w))
        for part in marks.parts:
            before = substitute(part.stop, {w.name: filled("w - [w > 0] + [w < 0]", w=w)})
            self._require_steps(filled("a == 0 and c <= b", a=part.first, b=part.stop, c=before))
        if self.method != "pessimistic":
            self._cells.require(equal(self._event.errors, ZERO), "the choice may exceed the budget")
            return self._independent()
        term = self._all_cells(totals := Totals(), self.cell.each, self.cell.weight)
        most = collect("r*n", r=r, n=self.family.layout.budget)
        capped = filled("min(x, n)", x=self._summed(totals, "E", self.cell.errors), n=most)
        return replace(term, errors=total([term.errors, capped]))

    def _tied_within_budget(self) -> Term:
        """Of the vectors whose states tie on every arm, those within the budget tie."""
        layout, j, b = self.family.layout, self._fresh("qc"), self._fresh("bv")
        d, (*cells, states) = self._tying, self.cell.each
        size, totals = "w" if self._state.low == ZERO else "abs(w)", Totals()
        term = self._all_cells(totals, self.cell.each)
        errors = total([term.errors, self._summed(totals, "E", self.cell.errors)])
        rival = Fold("Sum", filled(size, w=Call(b.name, (j,))), j.name, ONE, layout.count)
        costs = self._summed(totals, "K", filled(size, w=d)), rival
        fits, rival_fits = (filled("[x <= n]", x=x, n=layout.budget) for x in costs)
        entries = {x.name: Call(x.name, (j,)) for x in cells}
        low, high = substitute(states.low, entries), substitute(states.high, entries)
        ties = VectorSum(rival_fits, b.name, low, high, j.name, ONE, layout.count)
        return replace(term, weight=Div(fits, ties), errors=errors)

    def _best_arm(self) -> Term:
        """The choice is the best of those of the arms."""
        cell, common, best = self.cell, self.family.common, self._fresh("BV")
        n, s, kind = cell.errors, cell.train_errors, "Min"
        self._cells.require(equal(cell.neutral_errors, ZERO), "the cell may not fix train errors")
        if not (self._varies(n) or self._varies(s)):
            return Term(errors=total([common, n]), train_errors=s, neutral_errors=common)
        if not self._varies(n):
            rank, s = s, best
        elif self.method not in ("pessimistic", "optimistic"):
            raise Rejected(f"the {self.method} method does not rank the arms by their errors")
        elif not self._varies(s):
            rank, n, kind = n, best, "Max" if self.method == "pessimistic" else "Min"
        else:
            # The train errors, and what breaks their ties, are the two digits of one number.
            size, tie = self.family.size, "n - x" if self.method == "pessimistic" else "x"
            rank = collect("s*(n + 1) + x", s=s, n=size, x=filled(tie, n=size, x=n))
            s = filled("floor(x/b)", x=best, b=collect("n + 1", n=size))
            n = filled(tie, n=size, x=filled("x - (n + 1)*s", x=best, n=size, s=s))
        term = self._all_cells(totals := Totals(), cell.each, cell.weight)
        totals[best.name] = rank
        arms = term.arms and replace(term.arms, extreme=(best.name, kind))
        return replace(term, arms=arms, errors=total([common, n]), train_errors=s)

    def _tied_arms(self) -> Term:
        """The ties of all the arms tie, with the root once. By symmetry arm 1 stands for each."""
        event, layout, d, j = self._event, self.family.layout, self._tying, self._fresh("jiq")
        states, parts = self._state._replace(name=d.name), self.argument.parts
        known = self.family.arm.known.given(within([states]))
        stops = {
            x.name: known.settled(substitute(parts[x.part].stop, {self._state.name: d}))
            for x in self.argument.statistics
        }
        fits = all_of(filled("t >= b", t=Name(t), b=stop) for t, stop in stops.items())
        same = equal(Bracket(within(event.each)), Bracket(fits))
        self._cells.given(within([states])).require(same, "a state within the runs may not tie")
        require_only({*self.setting.parameters, d.name}, event.errors)
        self.setting.known.require_whole([states.low, states.high, event.errors])
        if root := int(layout.rooted):
            self.setting.known.given(equal(d, ZERO)).require(equal(event.errors, ZERO), _UNEVEN)

        def on_first_arm(span: Span) -> Span:
            low = filled("b*[j == 1]", b=stops.get(span.name, ZERO), j=j)
            low = low if span.low == ZERO else filled("max(a, b)", a=span.low, b=low)
            return span._replace(low=low) if span.name in stops else span

        term = self._all_cells(totals := Totals(), (*map(on_first_arm, self.cell.each[:-1]),))
        others = self._summed(totals, "T", collect("n - x", n=self.ties, x=root))
        copies = "p**[d > 0]" if states.low == ZERO else "p**[d != 0]"
        many = filled(copies if root else "p", p=layout.count, d=d)
        weight = Div(many, collect("n + x", n=others, x=root))
        errors = total([term.errors, event.errors])
        return replace(term, each=(states,), weight=weight, errors=errors)

    @property
    def _tying(self) -> Name:
        """The index of the states that tie. They make no train error, and runs tell them."""
        event, argument = self._event, self.argument
        names = tuple(Name(x.name) for x in event.each)
        if len(names) != 1 or event.algorithm != names or self.family.arm.definition.where:
            raise Rejected("the ties of an arm must be listed by their state")
        has_counts = any(x.kind == COUNT for x in argument.statistics)
        if has_counts or event.train_errors != ZERO or any(x.wrong for x in argument.parts):
            raise Rejected("the ties of an arm must be the states that err within its runs")
        return names[0]

    def _chains(self) -> Chains:
        layout, state, parts = self.family.layout, self._state, self.argument.parts
        has_root = layout.rooted or layout.joining == BUDGET
        if self.method != "pessimistic" or not has_root or len(parts) != 1:
            raise Rejected("only the pessimistic law of chains from one root is collapsed")
        values = {"a": parts[0].first, "b": parts[0].stop, "d": Name(state.name)}
        self._require_steps(filled("a == 0 and b == r*d", r=layout.step, **values))
        long = filled("a == 0 and n <= b", a=state.low, n=layout.budget, b=state.high)
        self.setting.known.require(long, "a chain may be shorter than the budget")
        self.setting.known.require_whole([state.high])
        return Chains(self.family, state.high)

    def _require_steps(self, condition: Node) -> None:
        """It holds of each state, and the states err on what they mark."""
        if any(part.wrong for part in self.argument.parts):
            raise Rejected(_UNEVEN)
        require_only({*self.family.arm.parameters}, self.family.layout.step)
        self.family.arm.known.given(self.arm.choice.marks.is_algorithm).require(condition, _UNEVEN)


Law = Count | ArmsLaw
_UNEVEN = "an arm may not add its errors step by step"


@lru_cache(maxsize=256)
def checked_any_law(setting: Setting, method: str, argument: Argument) -> Law:
    """If this returns, its terms are the family's law wherever the setting's hypotheses hold."""
    if not argument.arms:
        return checked_law(Choice(setting, method, argument))
    family = ArmedFamily(setting, argument.arms)
    family.check()
    arm = checked_law(Choice(family.arm, method, replace(argument, arms=None, given=())))
    if [(x.cells, x.when, x.spread) for x in argument.events] != [
        (arm.choice.cells.spans, TRUE, "")
    ]:
        raise Rejected("an arm needs one event for all its cells")
    law = ArmsLaw(setting, method, argument, family, arm)
    if not law.terms:
        raise Rejected("a law needs a term")
    return law
