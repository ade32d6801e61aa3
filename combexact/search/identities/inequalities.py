"""The search for the proof of an inequality, as in Korf, "Depth-first iterative-deepening".

A true inequality leads to many false ones, so samples of each goal prune the search.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, combinations, islice, product

from combexact.algebra.projection import feasible
from combexact.errors import Rejected
from combexact.kernel.identities.goals import Goal
from combexact.kernel.identities.rules import (
    Cancel,
    Cases,
    Equality,
    Induction,
    Residues,
    Rule,
    Signs,
    subgoals,
)
from combexact.kernel.identities.signs import points_of
from combexact.kernel.proof import Step
from combexact.search.identities import moves, strategy
from combexact.search.identities.completions import completions, spreads
from combexact.search.identities.samples import Samples, polynomial_at
from combexact.search.identities.trials import (
    MOST_VALUES,
    inductions,
    sign_cases,
    tails,
    trial_of,
    trials_along,
    turning_points,
)
from combexact.search.solving import Stuck

# How many choices a proof may make on the way to one goal, and how many goals a search may visit.
_DEPTHS, _GOALS = (2, 4, 7), 400


def find_proof(goal: Goal, brief: bool = False) -> Step[Goal]:
    """A `brief` search takes only the steps that involve no choice."""
    search = _Search()
    for depth in (0,) if brief else _DEPTHS:
        if step := search.proof(goal, depth):
            return step
    raise Stuck("no proof of the inequality was found")


@dataclass
class _Node:
    """What is known of a goal, kept from one round of the search to the next."""

    choices: Iterator[tuple[Rule, int]]
    tried: list[tuple[Rule, int, list[Goal]]]
    proof: Step[Goal] | None = None
    failed_at: int = -1


class _Search:
    def __init__(self) -> None:
        self.nodes: dict[str, _Node] = {}

    def proof(self, goal: Goal, depth: int) -> Step[Goal] | None:
        if goal.cancels:
            return Step(goal, Cancel(), name=goal.name)
        name = repr((goal.context, goal.relation, goal.facts, goal.terms))
        if name not in self.nodes:
            if len(self.nodes) == _GOALS:
                return None
            self.nodes[name] = node = _Node(iter(()), [])
            if goal.relation == "==":
                with suppress(Stuck, Rejected):
                    node.proof = strategy.find_proof(goal)
            else:
                node.choices = _choices(Samples(goal))
        node = self.nodes[name]
        if not node.proof and depth > node.failed_at:
            node.failed_at = depth  # It also stops a proof from going in a circle.
            node.proof = self._by_some_rule(goal, node, depth)
        return node.proof and replace(node.proof, claim=goal, name=goal.name)

    def _by_some_rule(self, goal: Goal, node: _Node, depth: int) -> Step[Goal] | None:
        def fresh() -> Iterator[tuple[Rule, int, list[Goal]]]:
            for rule, cost in node.choices:
                if cost < 0:
                    if not depth:
                        return
                    continue
                with suppress(Rejected):
                    node.tried.append((rule, cost, list(subgoals(goal, rule))))
                    yield node.tried[-1]

        for rule, cost, left in chain(node.tried[:], fresh()):
            if cost > depth:
                return None
            then = []
            for later in left:
                if not (step := self.proof(later, depth - cost)):
                    break
                then.append(step)
            else:
                return Step(goal, rule, tuple(then), goal.name)
        return None


def _choices(samples: Samples) -> Iterator[tuple[Rule, int]]:
    """The rules worth trying, each with its cost in depth. The costly ones follow a pause."""
    goal = samples.goal
    if samples.contradict():
        return
    if not any(map(samples.has_negative_summand, goal.terms)):
        yield Signs(), 0
    if forced := _preparation(samples):
        yield forced, 0
        return
    if goal.relation == ">=" and not any(map(samples.value, samples.points)):
        yield Equality(), 0
    sums = [term for term in goal.terms if term.depth == goal.depth > 0]
    if sums:
        yield from ((rule, 0) for rule in islice(moves.antidifferences(goal, sums), 1))
    yield Cancel(), -1
    yield from ((rule, 1) for rule in chain(completions(samples, sums), _moves(samples)))


def _preparation(samples: Samples) -> Rule | None:
    """Cases after which no term has a guard, and the context has the signs that facts imply."""
    goal = samples.goal
    for term in goal.terms:
        if forced := moves.preparation(replace(goal, terms=(term,))):
            return forced
    axes = map(goal.space.origin.variable, samples.parameters if goal.facts else ())
    for form in axes:
        if feasible(*goal.context, ~form) and points_of(goal).within(~form).are_none():
            return Cases(form, 0)
    return None


def _moves(samples: Samples) -> Iterator[Rule]:
    goal = samples.goal
    axes = [goal.space.origin.variable(i) * way for i in samples.parameters for way in (1, -1)]
    diagonals = [a + b for a, b in combinations(axes, 2) if not (a + b).is_constant]
    yield from spreads(samples, axes + diagonals)
    trials = trials_along(samples, axes)
    yield from inductions(samples, trials)
    yield from _alternations(samples)
    yield from turning_points(samples, trials)
    yield from inductions(samples, trials_along(samples, diagonals))
    for rule in islice(moves.moves(goal), 3):
        if isinstance(rule, Induction):
            yield from inductions(samples, [trial_of(samples, rule)])
        elif not isinstance(rule, Cases) or rule.count <= MOST_VALUES:
            yield rule
    yield from tails(samples, trials)


def _alternations(samples: Samples) -> Iterator[Rule]:
    """Cases for the sign of a base, and for the parity of an exponent whose base is negative."""
    goal = samples.goal
    powers = [pair for term in goal.terms for pair in term.powers]
    yield from sign_cases(samples, goal, [base for base, _ in powers])
    for position in samples.parameters:
        for term, point in product(goal.terms, samples.points):
            odd = (base for base, form in term.powers if form.slope[position] % 2)
            if sum(polynomial_at(base, point) < 0 for base in odd) % 2:
                yield Residues(goal.space.names[position], 2)
                break
    for term in goal.terms:
        for form in (
            term.region if any(f.has_index for base, f in term.powers if base == -1) else ()
        ):
            yield from (
                Residues(goal.space.names[i], 2) for i in samples.parameters if form.slope[i] % 2
            )
