"""The search for a proof about any matrix: backward chaining over a few tactics."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from gmpy2 import mpq

from combexact.algebra.polynomials import Polynomial
from combexact.errors import Rejected
from combexact.kernel.general.definitions import ALGORITHM, INTEGER, OBJECT, OUTCOME
from combexact.kernel.general.normal import formula_of, is_bit, normalized
from combexact.kernel.general.rules import (
    Earlier,
    Goal,
    Lemma,
    OneTerm,
    Pigeonhole,
    Reasoning,
    Termwise,
)
from combexact.search.general.events import has_counts, with_means
from combexact.search.general.hints import Hints, earlier_steps
from combexact.search.general.leaves import (
    BARE,
    Draft,
    Open,
    by_numbers,
    first_closing,
    solved,
    solved_somehow,
)
from combexact.search.general.sums import (
    as_one_sum,
    at,
    difference,
    factors,
    is_sum,
    new_variable,
    sort_of,
    sums_in,
)
from combexact.syntax.building import ONE, TRUE, ZERO, equal, filled, replaced, times
from combexact.syntax.tree import (
    Bracket,
    Compare,
    Fold,
    Logic,
    Name,
    Neg,
    Node,
    Not,
    Number,
    Pow,
    conjuncts,
    free_names,
    substitute,
)

# How many earlier steps one comparison may be rewritten with.
_DEPTH = 2
Tactic = Callable[[], Reasoning]


def find_reasoning(goal: Goal, depth: int = _DEPTH) -> Reasoning:
    """A proof that the kernel accepts, unless this raises `Open`."""
    stated = {normalized(x) for x in conjuncts(TRUE, *goal.given)}
    parts = [x for x in dict.fromkeys(conjuncts(goal.formula)) if normalized(x) not in stated]
    if parts != [goal.formula]:
        draft = Draft(goal)
        for part in parts:
            _show(draft, part, depth)
        return draft.ended(Reasoning())
    deepest = Open(goal)
    for tactic in _tactics(goal, depth):
        try:
            return tactic()
        except Open as stuck:
            deepest = max(deepest, stuck, key=lambda x: len(x.goal.variables))
        except Rejected:
            continue
    raise deepest


def _show(draft: Draft, claim: Node, depth: int, *given: Node, **each: str) -> None:
    lemma = Lemma(claim, Reasoning(), each, given)
    draft.add(replace(lemma, proof=find_reasoning(lemma.goal(draft.goal), depth)))


def _tactics(goal: Goal, depth: int) -> Iterator[Tactic]:
    match goal.formula:
        case Compare((Fold("Min", Bracket()) as fold, Number(1)), ("==",)):
            yield partial(solved, goal)
            yield partial(_for_each, goal, fold, getattr(fold.term, "condition", TRUE), depth)
        case Compare((_, _), (sign,)) if sign != "!=":
            yield from _for_comparison(goal, depth)
        case _:
            yield partial(solved, goal)
            yield from _for_logic(goal, depth)
            yield partial(solved, goal, True)
            yield partial(by_numbers, goal)


def _for_logic(goal: Goal, depth: int) -> Iterator[Tactic]:
    def by(claim: Node, *given: Node) -> Reasoning:
        _show(draft := Draft(goal), claim, depth, *given)
        return draft.closed()

    match goal.formula:
        case Logic("or", (*others, last)):
            yield partial(by, last, *(x.operand if isinstance(x, Not) else Not(x) for x in others))
        case Compare(sides, ("!=",)):
            yield partial(by, Compare(sides, (">",)))


def _for_each(goal: Goal, fold: Fold, claim: Node, depth: int) -> Reasoning:
    sort, draft = sort_of(fold, goal.world), Draft(goal)
    index = new_variable(sort, goal, goal.formula)
    inside = [Compare((fold.low, Name(index), fold.high), ("<=", "<="))] * (sort == INTEGER)
    _show(draft, substitute(claim, {fold.index: Name(index)}), depth, *inside, **{index: sort})
    return draft.closed()


def _for_comparison(goal: Goal, depth: int) -> Iterator[Tactic]:
    (polynomial, relation), world = difference(goal.formula), goal.world
    sums = {(x.low, x.high): x for x in sums_in(polynomial)}.values()
    means = [x for x in sums if sort_of(x, world) == OUTCOME]
    steps = [*earlier_steps(goal)]
    if not polynomial.terms:
        yield partial(first_closing, goal, BARE)
    if steps:
        yield partial(first_closing, goal, replace(BARE, steps=tuple(x for x, _ in steps)))
    yield from _by_pigeonhole(goal, polynomial)
    if means and free_names(goal.formula) & {x for x, sort in goal.variables if sort == OUTCOME}:
        yield from _by_witnesses(goal, polynomial, relation, depth, is_thorough=False)
    if means and has_counts(formula_of(polynomial)):
        yield partial(_by_means, goal, depth)
    elif means:
        yield partial(_termwise, goal, means[0], depth)
    else:
        yield from _by_witnesses(goal, polynomial, relation, depth, is_thorough=False)
        yield from _by_factors(goal, polynomial, relation)
        yield partial(solved, goal)
    for like in sums:
        if like not in means and _is_shared(polynomial, like, goal):
            yield partial(_termwise, goal, like, depth)
    yield from _of_extremes(goal, polynomial, relation, depth)
    yield partial(solved, goal, True)
    yield from _by_witnesses(goal, polynomial, relation, depth, is_thorough=True)
    if not means and has_counts(formula_of(polynomial)):
        yield partial(_by_means, goal, depth)
    yield partial(by_numbers, goal)
    for scheme, instance in steps if depth else ():
        for link in conjuncts(instance):
            if rest := _rest(polynomial, relation, link):
                yield partial(_by_step, goal, scheme, link, rest, depth - 1)
    if relation == "==" and depth:
        yield partial(_both_ways, goal, depth - 1)


def _is_shared(polynomial: Polynomial, like: Fold, goal: Goal) -> bool:
    """Whether each term has a sum with these limits, or is a number that its terms can share."""
    parts = (Polynomial({atoms: 1}) for atoms in polynomial.terms)
    others = [x for x in parts if all((y.low, y.high) != (like.low, like.high) for y in sums_in(x))]
    if sort_of(like, goal.world) == ALGORITHM:
        return all(Name("algorithms") in x.atoms for x in others)
    return not any("train" in x.names or [*sums_in(x)] for x in others)


def _termwise(goal: Goal, like: Fold, depth: int) -> Reasoning:
    if not (found := as_one_sum(difference(goal.formula)[0], like, goal)):
        raise Open(goal)
    rule = Termwise(found[1], Reasoning(), found[0])
    return Reasoning(termwise=replace(rule, proof=find_reasoning(rule.goal_left(goal), depth)))


def _by_means(goal: Goal, depth: int) -> Reasoning:
    (polynomial, relation), draft = difference(goal.formula), Draft(goal)
    claim = Compare((with_means(polynomial, relation, draft), ZERO), (relation,))
    means = [x for x in sums_in(difference(claim)[0]) if sort_of(x, goal.world) == OUTCOME]
    if not means:
        raise Open(goal)
    draft.add(Lemma(claim, _termwise(goal.stating(claim), means[0], depth)))
    return draft.closed()


def _by_witnesses(
    goal: Goal, polynomial: Polynomial, relation: str, depth: int, is_thorough: bool
) -> Iterator[Tactic]:
    """A lone sum is at least its term for the chosen algorithm, or has no other term."""
    sums = [x for x in polynomial.atoms if isinstance(x, Fold) and x.kind == "Sum"]
    sums = [x for x in sums if sort_of(x, goal.world) != OBJECT]
    for fold in sums[: len(sums) == 1]:
        slope = polynomial.apart(fold)[0]
        if relation == "==" or all(c > 0 for c in slope.terms.values()):
            usual, every = (Hints(goal, x).places(fold) for x in (False, is_thorough))
            for place in (x for x in every if not is_thorough or x not in usual):
                yield partial(_by_witness, goal, fold, place, depth)


def _by_witness(goal: Goal, fold: Fold, place: Node, depth: int) -> Reasoning:
    (polynomial, relation), draft = difference(goal.formula), Draft(goal)
    sort, is_equation = sort_of(fold, goal.world), relation == "=="
    index = Name(new_variable(sort, goal, goal.formula))
    inside = [Compare((fold.low, index, fold.high), ("<=", "<="))] * (sort == INTEGER)
    term = times(*(Bracket(substitute(x, {index.name: place})) for x in inside), at(fold, place))
    _show(draft, Compare((replaced(formula_of(polynomial), fold, term), ZERO), (relation,)), depth)
    sign, others = "==" if is_equation else ">=", [filled("a != b", a=index, b=place)] * is_equation
    if is_equation or not all(map(is_bit, factors(fold.term))):
        claim = Compare((at(fold, index), ZERO), (sign,))
        _show(draft, claim, depth, *others, *inside, **{index.name: sort})
    ways = [fold, replace(fold, term=Neg(fold.term))][: 1 + is_equation]
    hints = tuple(OneTerm(way, x) for way in ways for x in [place, *[None] * len(inside)])
    claim = Compare((fold, term), (sign,))
    draft.add(Lemma(claim, first_closing(draft.goal.stating(claim), replace(BARE, terms=hints))))
    return draft.closed()


def _by_factors(goal: Goal, polynomial: Polynomial, relation: str) -> Iterator[Tactic]:
    """One event lies within another if it implies each of its conditions."""
    events = sorted(polynomial.terms, key=lambda atoms: polynomial.terms[atoms])
    is_pair = sorted(polynomial.terms.values()) == [-1, 1] and all(map(is_bit, polynomial.atoms))
    if not (is_pair and any(atoms[1:] for atoms in events)) or relation == ">":
        return

    def by_implications() -> Reasoning:
        draft = Draft(goal)
        for small, large in [events, *[events[::-1]] * (relation == "==")]:
            given = tuple(equal(x, ONE) for x in small)
            for claim in (equal(x, ONE) for x in large if x not in small):
                lemma = Lemma(claim, Reasoning(), given=given)
                draft.add(replace(lemma, proof=solved_somehow(lemma.goal(goal))))
        return draft.closed()

    yield by_implications


def _of_extremes(goal: Goal, polynomial: Polynomial, relation: str, depth: int) -> Iterator[Tactic]:
    """A Max on the smaller side is bounded term by term, and so is a Min on the larger."""
    for atoms, c in polynomial.terms.items() if relation != "==" else ():
        for fold in (x for x in atoms if isinstance(x, Fold) and not is_bit(x)):
            if fold.kind == ("Min" if c > 0 else "Max") and "provided" not in free_names(fold):
                own = Polynomial({atoms: c})
                term = replaced(formula_of(own), fold, at(fold, Name("#each")))
                claim = Compare(
                    (filled("a + b", a=formula_of(polynomial - own), b=term), ZERO), (relation,)
                )
                yield partial(_for_each, goal, replace(fold, index="#each"), claim, depth)


def _by_pigeonhole(goal: Goal, polynomial: Polynomial) -> Iterator[Tactic]:
    if Pow(Number(2), Name("L")) in polynomial.atoms:
        for fold in (x for x in polynomial.atoms if is_sum(x, goal.world, ALGORITHM)):
            assert isinstance(fold, Fold)
            counted = at(fold, Name("a"))
            holds = counted.condition if isinstance(counted, Bracket) else equal(counted, ONE)
            scheme = Pigeonhole(holds, filled("error(a, x) == 1"))
            yield partial(first_closing, goal, Reasoning(pigeonholes=(scheme,)))


def _rest(polynomial: Polynomial, relation: str, link: Node) -> Node | None:
    """What is left to show once a multiple of the link has removed one of the sums."""
    with suppress(Rejected):
        known, sign = difference(link)
        for atoms, c in known.terms.items():
            if atoms in polynomial.terms and any(isinstance(x, Fold) for x in atoms):
                ratio = mpq(polynomial.terms[atoms]) / c
                if sign == "==" or (ratio > 0 and relation != "=="):
                    return Compare((formula_of(polynomial - known * ratio), ZERO), (relation,))
    return None


def _by_step(goal: Goal, scheme: Earlier, link: Node, rest: Node, depth: int) -> Reasoning:
    draft = Draft(goal)
    draft.add(
        Lemma(
            link,
            first_closing(
                goal.stating(link), *(replace(x, steps=(scheme,)) for x in (BARE, Reasoning()))
            ),
        )
    )
    draft.add(Lemma(rest, find_reasoning(goal.stating(rest), depth)))
    return draft.closed()


def _both_ways(goal: Goal, depth: int) -> Reasoning:
    draft, formula = Draft(goal), formula_of(difference(goal.formula)[0])
    for sign in (">=", "<="):
        _show(draft, Compare((formula, ZERO), (sign,)), depth)
    return draft.closed()
