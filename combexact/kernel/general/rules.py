"""The rules for finite sets. docs/checker.md says why each is sound.

A proof shows its lemmas in turn. Then it compares sums term by term, or it draws facts from the
schemes below and leaves the rest to z3.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from combexact.errors import Rejected
from combexact.kernel.certificate import INLINE, Condition, Identifier
from combexact.kernel.general.definitions import ALGORITHM, INTEGER, OBJECT, OUTCOME, PRIMITIVES
from combexact.kernel.general.logic import STEPS, Fact, follows
from combexact.kernel.general.normal import is_positive, is_whole, normal, normalized
from combexact.kernel.general.values import for_all, has_value
from combexact.kernel.general.world import World, X, is_reserved, own_name
from combexact.kernel.identities.proposition import Proposition, oriented
from combexact.kernel.identities.replay import check_steps
from combexact.kernel.identities.rules import require
from combexact.kernel.proof import Step
from combexact.syntax.building import ONE, TRUE, ZERO, all_of, filled, implication, times
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Name,
    Node,
    avoiding,
    conjuncts,
    free_names,
    free_uses,
    spelled_names,
    substitute,
    unused,
)
from combexact.theory.family import FamilyDefinition
from combexact.theory.statement import ANY_MATRIX, NUMBERS_ALONE, Statement


@dataclass(frozen=True)
class Goal:
    """The formula holds wherever the facts do. `earlier` are the steps that are proved."""

    formula: Node
    facts: tuple[Fact, ...]
    variables: tuple[tuple[str, str], ...]
    world: World
    earlier: tuple[Statement, ...] = ()

    @property
    def given(self) -> tuple[Node, ...]:
        return tuple(fact.formula for fact in self.facts if not fact.variables)

    def declaring(self, each: Mapping[str, str]) -> Goal:
        for name, sort in each.items():
            is_taken = name in dict(self.variables) or (is_reserved(name) and name != X.name)
            require(not is_taken, f"{name} is not a new name")
            require(sort in (*self.world.sizes, INTEGER), f"there is no sort {sort!r}")
        return replace(self, variables=(*self.variables, *each.items()))

    def assuming(self, *facts: Fact) -> Goal:
        return replace(self, facts=(*self.facts, *facts))

    def stating(self, formula: Node, *given: Node) -> Goal:
        formula, *premises = map(self.world.unfolded, (formula, *given))
        for use in (use for node in (formula, *premises) for use in free_uses(node)):
            is_known = (
                isinstance(use, Call) or use.name in PRIMITIVES or use.name in dict(self.variables)
            )
            require(is_known, f"{use.name} has no meaning where the certificate uses it")
        return replace(self, formula=formula).assuming(*map(Fact, premises))


@dataclass(frozen=True, kw_only=True)
class Scheme:
    """It gives a fact, which holds for all values of the variables in `each`."""

    each: Mapping[Identifier, str] = field(default_factory=dict)

    def fact(self, goal: Goal) -> Node:
        raise NotImplementedError


@dataclass(frozen=True)
class OneTerm(Scheme):
    """A sum of terms that are not negative is at least any of them, and an extreme bounds each.

    With `at`, the term there may be negative. `scale` multiplies both sides if it is positive.
    """

    of: Node
    at: Node | None = None
    scale: Node = ONE

    def fact(self, goal: Goal) -> Node:
        fold, at = self.of, self.at or ZERO
        if not isinstance(fold, Fold) or fold.kind == "Product" or "provided" in free_names(fold):
            raise Rejected(f"{to_text(fold)} is no plain sum or extreme")
        require(is_whole(goal.world.unfolded(at)), "an index needs a whole value")
        fold = avoiding(fold, free_names(fold) | free_names(at) | free_names(self.scale))
        whole, term = times(self.scale, fold), times(self.scale, fold.term)
        bound = filled("f <= t" if fold.kind == "Min" else "f >= t", f=whole, t=term)
        needs = [filled("c > 0", c=self.scale)] * (self.scale != ONE)
        if fold.kind == "Sum":
            sign = "j == at or t >= 0" if self.at else "t >= 0"
            needs.append(for_all(fold, filled(sign, j=Name(fold.index), at=at, t=fold.term)))
        if self.at:
            needs.append(Compare((fold.low, at, fold.high), ("<=", "<=")))
            return implication(all_of(needs), substitute(bound, {fold.index: at}))
        signs = [filled("f >= 0", f=whole)] * (fold.kind == "Sum")
        return implication(all_of(needs), all_of([*signs, for_all(fold, bound)]))


@dataclass(frozen=True)
class Cell(Scheme):
    """The share of the splits with some objects in `train`, some in `test`, and few `marked`.

    The three terms are 1 on the objects `index` of their sets. With the `relation` <= or ==, the
    number of marked ones in train stands in it to the `threshold`.
    """

    index: Identifier
    train: Node = ZERO
    test: Node = ZERO
    marked: Node = ZERO
    relation: str = ""
    threshold: Node = ZERO

    def probability(self, world: World) -> Node:
        terms = self.train, self.test, self.marked, self.threshold, Name(self.index)
        outcome = unused("w", frozenset[str]().union(*map(spelled_names, terms)))
        inside = Call("train", (Name(self.index), Name(outcome)))
        placed = filled("[F <= x <= 1 - T]", F=self.train, T=self.test, x=inside)
        event: list[Node] = [world.over(OBJECT, "Min", self.index, placed)] * (
            terms[:2] != (ZERO, ZERO)
        )
        if self.relation:
            seen = world.over(OBJECT, "Sum", self.index, times(self.marked, inside))
            event.append(Bracket(Compare((seen, self.threshold), (self.relation,))))
        return Div(world.over(OUTCOME, "Sum", outcome, times(*event)), world.outcomes)

    def sizes(self, world: World) -> dict[str, Node]:
        terms = {"F": self.train, "T": self.test, "E": self.marked}
        return {name: world.over(OBJECT, "Sum", self.index, term) for name, term in terms.items()}

    def apart(self, world: World) -> Node:
        """That the terms mark sets, which share no object."""
        apart = filled(_APART, F=self.train, T=self.test, E=self.marked)
        return for_all(world.over(OBJECT, "Min", self.index, ZERO), apart)

    def fact(self, goal: Goal) -> Node:
        require(self.relation in _SHARES, f"a cell has no relation {self.relation!r}")
        world, sizes = goal.world, self.sizes(goal.world)
        shares = filled(
            _SHARES[self.relation], **sizes, z=self.threshold, p=self.probability(world)
        )
        return implication(self.apart(world), shares)


_APART = "(F == 0 or F == 1) and (T == 0 or T == 1) and (E == 0 or E == 1) and F + T + E <= 1"
_FITTING = "C(L - F - T, l - F)/C(L, l)"
_SHARES = {
    "": f"p == {_FITTING}",
    "<=": f"p == {_FITTING}*H(L - F - T, l - F, E, z)",
    "==": f"z != floor(z) or p == {_FITTING}*h(L - F - T, l - F, E, z)"
    " == C(E, z)*C(L - F - T - E, l - F - z)/C(L, l)",
}


@dataclass(frozen=True)
class Pigeonhole(Scheme):
    """Algorithms `a` that are `counted`, and that have different sets of objects `x`, are few."""

    counted: Condition
    marks: Condition

    def fact(self, goal: Goal) -> Node:
        over, b = (
            goal.world.over,
            Name(unused("b", spelled_names(all_of([self.counted, self.marks])))),
        )
        require("x" not in free_names(self.counted), "only the marks can speak of the object x")
        counted, marks = Bracket(self.counted), Bracket(self.marks)
        other, its = (substitute(x, {"a": b}) for x in (counted, marks))
        differ = over(OBJECT, "Max", "x", filled("[p != q]", p=marks, q=its))
        apart = filled("[a == b or p*q <= d]", b=b, p=counted, q=other, d=differ)
        always = over(ALGORITHM, "Min", "a", over(ALGORITHM, "Min", b.name, apart))
        return filled("p == 0 or n <= 2**L", p=always, n=over(ALGORITHM, "Sum", "a", counted))


@dataclass(frozen=True)
class AboutNumbers(Scheme):
    """A formula about numbers alone, with its proof, at some values."""

    claim: Proposition = field(metadata=INLINE)
    values: Mapping[str, Node]
    proofs: object

    def fact(self, goal: Goal) -> Node:
        claim, world = self.claim, goal.world
        given, formula = (world.translated(x) for x in (all_of(claim.given), claim.statement))
        return _instance(world, given, formula, self.values, claim.names, claim.real)


@dataclass(frozen=True)
class Earlier(Scheme):
    """A step of the theorem, by its number from 1, at some values of its indices, X and eps."""

    step: int
    values: Mapping[str, Node] = field(default_factory=dict)

    def fact(self, goal: Goal) -> Node:
        require(1 <= self.step <= len(goal.earlier), f"there is no step {self.step} before this")
        step, world = goal.earlier[self.step - 1], goal.world
        require(applies(step, world), f"step {self.step} is about other matrices or methods")
        given, formula = premises(step, world), world.translated(step.formula, step)
        values = {x: self.values.get(x, Name(x)) for x in map(own_name, step.indices)}
        if X.name in free_names(all_of([given, formula])):
            outcome = self.values.get(X.name, X)
            given = all_of([filled("0 <= X < n", n=world.outcomes), given])
            values[X.name] = outcome
        for name, value in values.items():
            require(is_whole(world.unfolded(value)), f"{name} needs a whole value")
        whole = implication(all_of([has_value(given, world), given]), formula)
        return substitute(whole, {**values, "eps": self.values.get("eps", Name("eps"))})


def _instance(
    world: World,
    given: Node,
    formula: Node,
    values: Mapping[str, Node],
    names: tuple[str, ...],
    real: frozenset[str],
) -> Node:
    require({*names} <= values.keys(), "each name of a formula about numbers needs a value")
    for name in {*names} - real:
        require(is_whole(world.unfolded(values[name])), f"{name} needs a whole value")
    given, formula = (
        substitute(x, {own_name(n): values[n] for n in names}) for x in (given, formula)
    )
    return implication(all_of([has_value(given, world), given]), formula)


def premises(statement: Statement, world: World) -> Node:
    """All its hypotheses, translated."""
    given = [*statement.given, *[statement.eps.condition] * statement.uses_eps]
    return world.translated(all_of(given), statement)


def applies(step: Statement, world: World) -> bool:
    """Whether the world's matrices and methods are among the step's."""
    own = world.statement
    is_wider = step.family.name in (ANY_MATRIX.name, NUMBERS_ALONE.name)
    is_wider &= not isinstance(step.family, FamilyDefinition)
    is_same = (step.family, step.parameters) == (own.family, own.parameters)
    has_methods = not step.uses_method or {*world.methods} <= {*step.methods}
    fits = World.of(step, world.methods).is_uniform or not world.is_uniform
    return (is_wider or is_same) and has_methods and fits and not step.others


@dataclass(frozen=True)
class Termwise:
    """The larger side less the smaller is a positive `scale` times a sum, term by term."""

    of: Node
    proof: Reasoning
    scale: Node = ONE

    def goal_left(self, goal: Goal) -> Goal:
        world, (large, relation, small) = goal.world, oriented(goal.formula)
        fold, scale = world.unfolded(self.of), world.unfolded(self.scale)
        if not isinstance(fold, Fold) or fold.kind != "Sum":
            raise Rejected(f"{to_text(fold)} is no sum")
        rest = normal(filled("a - b - c*s", a=large, b=small, c=scale, s=fold))
        require(not rest.terms, "the two sides do not differ by that sum")
        require(is_positive(scale), "the scale may not be positive")
        sort = next((x for x in world.sizes if world.is_over(x, fold)), INTEGER)
        require(sort != INTEGER or relation != ">", "an empty sum is not positive")
        inside = [Compare((fold.low, Name(fold.index), fold.high), ("<=", "<="))] * (
            sort == INTEGER
        )
        inner = goal.declaring({fold.index: sort})
        return inner.stating(Compare((fold.term, ZERO), (relation,)), *inside)


@dataclass(frozen=True)
class Lemma:
    """It holds for all values of `each` that meet `given`. One `alone` uses no other."""

    claim: Condition
    proof: Reasoning
    each: Mapping[Identifier, str] = field(default_factory=dict)
    given: tuple[Condition, ...] = ()
    alone: bool = False

    def goal(self, outer: Goal) -> Goal:
        return outer.declaring(self.each).stating(self.claim, *self.given)

    def fact(self, world: World) -> Fact:
        whole = implication(all_of(self.given), self.claim) if self.given else self.claim
        return Fact(world.unfolded(whole), (*self.each.items(),))


@dataclass(frozen=True)
class Reasoning:
    """z3 gets the facts `without` those at some places, and perhaps the `family`'s errors."""

    lemmas: tuple[Lemma, ...] = ()
    termwise: Termwise | None = None
    terms: tuple[OneTerm, ...] = ()
    cells: tuple[Cell, ...] = ()
    pigeonholes: tuple[Pigeonhole, ...] = ()
    numbers: tuple[AboutNumbers, ...] = ()
    steps: tuple[Earlier, ...] = ()
    family: bool = False
    without: frozenset[int] = frozenset()
    mode: str = ""

    def closes(self, goal: Goal, steps: int = STEPS) -> bool:
        """Whether the goal is among the facts, or z3 finds that it follows."""
        stated = {normalized(x) for x in conjuncts(*goal.given)}
        if all(normalized(x) in stated for x in conjuncts(goal.formula) if x != TRUE):
            return True
        facts = (
            *(x for n, x in enumerate(goal.facts) if n not in self.without),
            *self._facts(goal),
        )
        return follows(goal.formula, facts, dict(goal.variables), goal.world, self.mode, steps)

    def _facts(self, goal: Goal) -> Iterator[Fact]:
        for scheme in (*self.terms, *self.cells, *self.pigeonholes, *self.numbers, *self.steps):
            fact = goal.world.unfolded(scheme.fact(goal.declaring(scheme.each)))
            yield Fact(fact, (*scheme.each.items(),))
        if self.family:
            yield from _of_the_family(goal.world)


def _of_the_family(world: World) -> Iterator[Fact]:
    a, x = (unused(letter, {*map(own_name, world.statement.integers)}) for letter in "ax")
    errs = world.family_error(Name(a), Name(x))
    many = filled("n(a) == s", a=Name(a), s=world.over(OBJECT, "Sum", x, errs))
    same = filled("error(a, x) == e", a=Name(a), x=Name(x), e=errs)
    yield Fact(world.unfolded(many), ((a, ALGORITHM),))
    yield Fact(world.unfolded(same), ((a, ALGORITHM), (x, OBJECT)))


def check_reasoning(goal: Goal, reasoning: Reasoning) -> Step[Goal]:
    """If this returns, the goal holds."""
    then: list[Step[Any]] = []
    inner = goal
    for lemma in reasoning.lemmas:
        then.append(check_reasoning(lemma.goal(goal if lemma.alone else inner), lemma.proof))
        inner = inner.assuming(lemma.fact(goal.world))
    if termwise := reasoning.termwise:
        then.append(check_reasoning(termwise.goal_left(inner), termwise.proof))
    else:
        then += [check_steps(x.claim, x.proofs) for x in reasoning.numbers]
        require(reasoning.closes(inner), f"z3 does not find that {to_text(goal.formula)[:200]}")
    return Step(goal, reasoning, tuple(then))
