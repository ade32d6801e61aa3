"""Closing a goal by z3, with lemmas for what is not linear."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from gmpy2 import mpq

from combexact.algebra.polynomials import Polynomial
from combexact.errors import Rejected
from combexact.kernel.general import logic
from combexact.kernel.general.definitions import ALGORITHM, OBJECT, OUTCOME, PRIMITIVES
from combexact.kernel.general.logic import Fact
from combexact.kernel.general.normal import formula_of, is_bit, is_whole, normal, normalized
from combexact.kernel.general.rules import AboutNumbers, Goal, Lemma, Reasoning
from combexact.kernel.general.world import CHOICES
from combexact.kernel.identities.proposition import Proposition
from combexact.search.general.citing import Citation, citations, universal_steps
from combexact.search.general.hints import Hints, is_closed
from combexact.search.general.models import is_false
from combexact.search.general.sums import is_sum, new_variable, variables_of
from combexact.search.identities.proofs import find_proof
from combexact.search.solving import Stuck
from combexact.syntax.building import ONE, all_of, filled, fresh
from combexact.syntax.tree import (
    Call,
    Compare,
    Div,
    Fold,
    Name,
    Node,
    Pow,
    conjuncts,
    free_names,
    map_children,
    walk,
)

# z3's steps for one question. The checker allows many times as much.
_STEPS, _THOROUGH_STEPS, _FORMULA_SECONDS = 250_000, 1_000_000, 3
_ROUNDS_OF_CITING = 2
_SIZES = ("L", "l", "k")
_OF_THE_MATRIX = {*PRIMITIVES, *CHOICES} - {*_SIZES}
_PER_RATE = [Div(ONE, Name(size)) for size in "lk"]
# A rate against a threshold z, and the same for a number of errors.
_BRIDGES = [
    f"[deviation(a, split(w)) {over} z] == [errors(a, split(w)) {under} l/L*(n(a) - z*k)] and "
    f"[test_rate(a, w) {over} z] == [errors(a, test(w)) {over} z*k] and "
    f"[errors(a, split(w))/l {over} z] == [errors(a, split(w)) {over} z*l]"
    for over, under in ((">=", "<="), (">", "<"))
]
_BOUNDS = ("x >= 1", "x >= 0"), ("x <= 0", "x < L", "x <= L")


BARE, NONLINEAR = Reasoning(mode=logic.BARE), Reasoning(mode=logic.NONLINEAR)


class Open(Stuck):
    """The goal that the search could not close."""

    def __init__(self, goal: Goal) -> None:
        super().__init__(
            "the rules on sets gave no proof; steps in the claim file can supply an idea"
        )
        self.goal = goal


@dataclass
class Draft:
    """A proof in the making: the goal with the lemmas so far."""

    goal: Goal
    lemmas: list[Lemma] = field(default_factory=list)

    def add(self, lemma: Lemma) -> None:
        self.lemmas.append(lemma)
        self.goal = self.goal.assuming(lemma.fact(self.goal.world))

    def ended(self, last: Reasoning) -> Reasoning:
        return replace(last, lemmas=(*self.lemmas, *last.lemmas))

    def closed(self, *tries: Reasoning) -> Reasoning:
        return self.ended(first_closing(self.goal, *tries or (BARE, NONLINEAR, Reasoning())))


def first_closing(goal: Goal, *tries: Reasoning, steps: int = _STEPS) -> Reasoning:
    for reasoning in tries:
        with suppress(Rejected):
            if reasoning.closes(goal, steps):
                return reasoning
    raise Open(goal)


def solved(goal: Goal, is_thorough: bool = False) -> Reasoning:
    """Unless the search is thorough, z3 does not get facts that look beside the point."""
    draft, named = _with_steps(goal) if is_thorough else Draft(goal), free_names(goal.formula)
    facts = draft.goal.facts
    idle = [] if is_thorough else [n for n, x in enumerate(facts) if _is_idle(x, named)]
    lean = replace(goal, facts=tuple(x for n, x in enumerate(facts) if n not in idle))
    for lemma in _bridges(lean):
        unaided = replace(NONLINEAR, without=frozenset(range(len(draft.goal.facts))))
        draft.add(replace(lemma, proof=unaided))
    terms, steps = Hints(lean, is_thorough).terms(), (*universal_steps(goal),) * is_thorough
    hinted = Reasoning(terms=terms, steps=steps, without=frozenset(idle))
    return draft.ended(
        first_closing(draft.goal, hinted, steps=_THOROUGH_STEPS if is_thorough else _STEPS)
    )


def _is_idle(fact: Fact, named: frozenset[str]) -> bool:
    """Whether it has a fold of numbers alone, or of something unnamed that no split changes."""
    about = free_names(fact.formula) & (_OF_THE_MATRIX - {"algorithms", "outcomes"})
    unnamed = "train" not in about and about - named - {"error", *CHOICES}
    return any(isinstance(x, Fold) for x in walk(fact.formula)) and bool(not about or unnamed)


def solved_somehow(goal: Goal) -> Reasoning:
    with suppress(Open):
        return first_closing(goal, BARE)
    with suppress(Open):
        return solved(goal)
    return solved(goal, is_thorough=True)


def _bridges(goal: Goal) -> Iterator[Lemma]:
    """Where a goal compares both rates and numbers of errors with what is not linear."""
    whole, world = normalized(all_of([goal.formula, *goal.given])), goal.world
    links = (link.operands for x in walk(whole) if isinstance(x, Compare) for link in x.links)
    forms = [normal(left) - normal(right) for left, right in links]
    if not any(_is_scaled_count(form, goal) for form in forms):
        return
    largest = (x for x in walk(whole) if isinstance(x, Fold) and x.kind == "Max")
    thresholds = [z for form in forms for z in _thresholds(form, goal)]
    thresholds += [x for x in largest if world.is_over(OUTCOME, x) and not is_bit(x)]
    for z in (z for z in dict.fromkeys(thresholds) if is_closed(z)):
        for w in variables_of(goal, OUTCOME)[:1]:
            a = new_variable(ALGORITHM, goal, z)
            claim = all_of(filled(text, a=Name(a), w=w, z=z) for text in _BRIDGES)
            lemma = Lemma(claim, NONLINEAR, {a: ALGORITHM})
            if lemma.fact(world) not in goal.facts:
                with suppress(Open):
                    first_closing(lemma.goal(replace(goal, facts=())), NONLINEAR)
                    yield lemma


def _apart(form: Polynomial, goal: Goal) -> tuple[Polynomial, Polynomial]:
    """Its terms that count objects, and the others."""
    counts = {x: c for x, c in form.terms.items() if any(is_sum(y, goal.world, OBJECT) for y in x)}
    return Polynomial(counts), form - Polynomial(counts)


def _is_scaled_count(form: Polynomial, goal: Goal) -> bool:
    counts, _ = _apart(form, goal)
    inner = (normal(y) for x in form.atoms if isinstance(x, Call) for y in x.arguments)
    has_products = any(atoms[1:] for x in (form, *inner) for atoms in x.terms)
    return has_products and bool(counts.terms) and {*_PER_RATE}.isdisjoint(counts.atoms)


def _thresholds(form: Polynomial, goal: Goal) -> Iterator[Node]:
    """What the form compares a rate with. It is taken to have a positive term."""
    counts, rest = _apart(form, goal)
    if rates := [c for x, c in counts.terms.items() if not {*_PER_RATE}.isdisjoint(x)]:
        scaled = rest * (1 / mpq(max(rates[0], -rates[0])))
        either = (x for x in (scaled, -scaled) if max(x.terms.values(), default=1) > 0)
        yield from map(formula_of, either)


def cited(goal: Goal, citation: Citation, claim: Node) -> Lemma:
    """A part of the step's instance. Its hypotheses may need facts about sums."""
    if is_false(premise := goal.stating(citation.premise)):
        raise Open(goal)
    own = goal.stating(claim)
    with suppress(Open):
        return Lemma(claim, first_closing(own, replace(BARE, steps=(citation.scheme,))))
    terms = Hints(replace(premise, facts=()), is_thorough=False).terms()
    hinted = Reasoning(steps=(citation.scheme,), terms=terms)
    return Lemma(claim, first_closing(own, hinted, steps=_STEPS // 2))


def _with_steps(goal: Goal) -> Draft:
    """With the steps that bear on the goal as lemmas, and those that bear on what is then known."""
    draft, found = Draft(goal), [*citations(goal)]
    for _ in range(_ROUNDS_OF_CITING):
        whole = all_of([goal.formula, *goal.given, *(x.instance for x in found)])
        found += [x for x in citations(goal.stating(whole)) if not x.scheme.values]
    for instance, citation in {x.instance: x for x in found}.items():
        with suppress(Open):
            if instance not in map(normalized, goal.given):
                draft.add(replace(cited(goal, citation, instance), alone=True))
    return draft


def by_algebra(goal: Goal) -> Reasoning:
    """From the earlier steps alone."""
    return _with_steps(goal).closed(NONLINEAR)


def by_numbers(goal: Goal) -> Reasoning:
    """Forget what the quantities are, but for their bounds and the hypotheses."""
    draft, names = _with_steps(goal), dict[Node, Name]()
    _generalized(normalized(goal.formula), names, goal)
    for atom in names:
        for options in _BOUNDS[: 0 if is_bit(atom) else None]:
            claims = (filled(text, x=atom) for text in options)
            for claim in (x for x in claims if not is_false(goal.stating(x))):
                with suppress(Open):
                    own = draft.goal.stating(claim)
                    hinted = Reasoning(terms=Hints(own, is_thorough=False).terms())
                    draft.add(Lemma(claim, first_closing(own, hinted, steps=_STEPS // 2)))
                    break
    with suppress(Open):
        return draft.closed(NONLINEAR)
    return draft.ended(by_formula_prover(draft.goal, draft.goal.given))


def by_formula_prover(goal: Goal, hypotheses: tuple[Node, ...]) -> Reasoning:
    names: dict[Node, Name] = {}
    formula = _generalized(normalized(goal.formula), names, goal)
    if not any(isinstance(x, Fold | Pow | Call) for x in walk(formula)):
        raise Open(goal)
    given, atoms = [*map(filled, ("1 <= l < L", "k == L - l"))], len(names)
    for link in conjuncts(*map(normalized, hypotheses)):
        known = dict(names)
        general = _generalized(link, known, goal)
        if len(known) == atoms and not any(isinstance(x, Fold) for x in walk(general)):
            given.append(general)
    values = {name.name: atom for atom, name in names.items()}
    free = free_names(all_of([formula, *given]))
    values = {name: values.get(name, Name(name)) for name in sorted(free)}
    real = frozenset(name for name, value in values.items() if not is_whole(value))
    lemma = Proposition(formula, tuple(dict.fromkeys(given)), real)
    try:
        proofs = find_proof(lemma, _FORMULA_SECONDS)
    except Stuck:
        raise Open(goal) from None
    return first_closing(goal, replace(BARE, numbers=(AboutNumbers(lemma, values, proofs),)))


def _generalized(node: Node, names: dict[Node, Name], goal: Goal) -> Node:
    """With a name for each largest part that speaks of the matrix."""
    is_own = isinstance(node, Name | Call) and node.name in _OF_THE_MATRIX
    if isinstance(node, Fold):
        inner = (x for x in walk(node.term) if isinstance(x, Call) and x.name in _OF_THE_MATRIX)
        is_own = any(node.index in free_names(x) for x in inner)
    if not is_own:
        return map_children(node, lambda part: _generalized(part, names, goal))
    if node not in names:
        taken = {*dict(goal.variables), *(x.name for x in names.values())}
        names[node] = Name(fresh("uvwpqr", taken))
    return names[node]
