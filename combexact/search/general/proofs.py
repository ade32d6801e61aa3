"""The search for a proof about any matrix: backward chaining over a few tactics."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product

from gmpy2 import mpq

from combexact.algebra.polynomials import Polynomial
from combexact.errors import Rejected
from combexact.kernel.general.definitions import ALGORITHM, INTEGER, OBJECT, OUTCOME
from combexact.kernel.general.logic import Fact
from combexact.kernel.general.normal import (
    formula_of,
    is_bit,
    is_size,
    is_whole,
    length,
    normalized,
)
from combexact.kernel.general.rules import Goal, Lemma, OneTerm, Pigeonhole, Reasoning
from combexact.search.general.citing import Citation, citations
from combexact.search.general.events import chance_of_training, has_counts, sum_rule, with_means
from combexact.search.general.hints import Hints
from combexact.search.general.leaves import (
    BARE,
    NONLINEAR,
    Draft,
    Open,
    by_algebra,
    by_numbers,
    cited,
    first_closing,
    solved,
    solved_somehow,
)
from combexact.search.general.models import is_false
from combexact.search.general.sums import (
    at,
    difference,
    factors,
    is_sum,
    new_variable,
    outside_folds,
    sort_of,
    sums_in,
    variables_of,
)
from combexact.syntax.building import ONE, TRUE, ZERO, equal, filled, number, replaced, times
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Bracket,
    Call,
    Compare,
    Div,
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
    walk,
)

# How many earlier steps one comparison may be rewritten with.
_DEPTH = 4
_PARTS = [*map(Name, "lk")]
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
    if is_false(goal):
        raise Rejected("it fails in a small model")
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
    if sort != INTEGER or is_bit(fold) or not is_whole(fold.low):
        return draft.closed()
    # An extreme is attained if its range has a member, which z3 must be shown.
    some = OneTerm(replace(fold, kind="Max", index=index, term=Bracket(TRUE)), fold.low)
    return draft.closed(BARE, NONLINEAR, Reasoning(), Reasoning(terms=(some,)))


def _for_comparison(goal: Goal, depth: int) -> Iterator[Tactic]:
    (polynomial, relation), world = difference(goal.formula), goal.world
    sums = {(x.low, x.high): x for x in sums_in(polynomial)}.values()
    means = [x for x in sums if sort_of(x, world) == OUTCOME]
    steps = [*citations(goal)]
    if not polynomial.terms:
        yield partial(first_closing, goal, BARE)
    if steps:
        yield partial(first_closing, goal, replace(BARE, steps=tuple(x.scheme for x in steps)))
    binomials = (x for x in walk(goal.formula) if isinstance(x, Call) and x.name == "C")
    if steps and not variables_of(goal, OUTCOME) and all(map(is_size, binomials)):
        yield partial(by_algebra, goal)
    if depth:
        yield from _by_steps(goal, steps, depth - 1)
    for like in (x for x in sums if x not in means and _is_shared(polynomial, x, goal)):
        with suppress(Open, Rejected):
            if goal.earlier and any(citations(sum_rule(goal, like).goal_left(goal))):
                yield partial(_termwise, goal, like, depth)
    if _is_about_numbers(formula_of(polynomial), goal):
        yield partial(by_numbers, goal)
    yield from _by_pigeonhole(goal, polynomial)
    yield from _by_chances(goal, polynomial, relation, depth)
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
    if means and any(getattr(x, "kind", "") == "Max" and not is_bit(x) for x in polynomial.atoms):
        yield from _by_witnesses(goal, polynomial, relation, depth, is_thorough=False)
    yield partial(solved, goal, True)
    yield from _by_witnesses(goal, polynomial, relation, depth, is_thorough=True)
    if not means and has_counts(formula_of(polynomial)):
        yield partial(_by_means, goal, depth)
    yield partial(by_numbers, goal)
    if sizes := {x.denominator for x in polynomial.atoms if isinstance(x, Div)} & {*_PARTS}:
        cleared = times(formula_of(polynomial), *(x for x in _PARTS if x in sizes))
        yield partial(_by_equivalent, Draft(goal), Compare((cleared, ZERO), (relation,)), 0)
    if relation == "==" and depth:
        yield partial(_both_ways, goal, 0)


def _is_shared(polynomial: Polynomial, like: Fold, goal: Goal) -> bool:
    """Whether each term has a sum with these limits, or is a number that its terms can share."""
    parts = (Polynomial({atoms: 1}) for atoms in polynomial.terms)
    others = [x for x in parts if all((y.low, y.high) != (like.low, like.high) for y in sums_in(x))]
    if sort_of(like, goal.world) != OBJECT:
        return all(length(like) in x.atoms for x in others)
    is_mean = Div(ONE, length(like)) in polynomial.atoms
    is_shared = is_mean or all(length(like) in x.atoms for x in others)
    return is_shared and not any("train" in x.names or [*sums_in(x)] for x in others)


def _is_about_numbers(formula: Node, goal: Goal) -> bool:
    """Whether it has a binomial, and no sum over algorithms, objects or splits has one within."""
    folds = [x for x in outside_folds(formula) if isinstance(x, Fold)]
    inside = (x for x in folds if sort_of(x, goal.world) != INTEGER)
    has_binomials = has_counts(formula) and not any(map(has_counts, inside))
    return has_binomials and "train" not in free_names(formula)


def _termwise(goal: Goal, like: Fold, depth: int) -> Reasoning:
    rule = sum_rule(goal, like)
    return Reasoning(termwise=replace(rule, proof=find_reasoning(rule.goal_left(goal), depth)))


def _by_means(goal: Goal, depth: int) -> Reasoning:
    (polynomial, relation), draft = difference(goal.formula), Draft(goal)
    claim = Compare((with_means(polynomial, relation, draft), ZERO), (relation,))
    means = [x for x in sums_in(difference(claim)[0]) if sort_of(x, goal.world) == OUTCOME]
    if means:
        draft.add(Lemma(claim, _termwise(goal.stating(claim), means[0], depth), alone=True))
    return draft.closed()


def _by_witnesses(
    goal: Goal, polynomial: Polynomial, relation: str, depth: int, is_thorough: bool
) -> Iterator[Tactic]:
    """A lone sum is at least its term for the chosen algorithm, or has no other term."""
    folds = [*dict.fromkeys(x for x in polynomial.atoms if isinstance(x, Fold))]
    sums = [x for x in folds if x.kind == "Sum" and sort_of(x, goal.world) != OBJECT]
    largest = [x for x in folds if x.kind == "Max" and not is_bit(x) and relation != "=="]
    for fold in sums[: len(sums) == 1] + [x for x in largest if "provided" not in free_names(x)]:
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
    term = at(fold, place)
    for limits in (substitute(x, {index.name: place}) for x in inside):
        try:
            _show(draft, limits, 0)
        except (Open, Rejected):
            term = times(Bracket(limits), term)
    _show(draft, Compare((replaced(formula_of(polynomial), fold, term), ZERO), (relation,)), depth)
    sign, others = "==" if is_equation else ">=", [filled("a != b", a=index, b=place)] * is_equation
    if fold.kind == "Sum" and (is_equation or not all(map(is_bit, factors(fold.term)))):
        claim = Compare((at(fold, index), ZERO), (sign,))
        _show(draft, claim, depth, *others, *inside, **{index.name: sort})
    ways = [fold, replace(fold, term=Neg(fold.term))][: 1 + is_equation]
    hints = tuple(OneTerm(way, x) for way in ways for x in [place, *[None] * len(inside)])
    claim = Compare((fold, term), (sign,))
    tries = (replace(x, terms=hints) for x in (BARE, Reasoning()))
    draft.add(Lemma(claim, first_closing(draft.goal.stating(claim), *tries)))
    return draft.closed()


def _by_factors(goal: Goal, polynomial: Polynomial, relation: str) -> Iterator[Tactic]:
    """One event lies within another if it implies each of its conditions."""
    terms = sorted(polynomial.terms, key=lambda atoms: polynomial.terms[atoms])
    events = [[*filter(is_bit, atoms)] for atoms in terms]
    weights = {tuple(x for x in atoms if not is_bit(x)) for atoms in terms}
    is_alike = weights == {()} or (len(weights) == 1 and relation == "==")
    is_pair = sorted(polynomial.terms.values()) == [-1, 1] and is_alike
    if not (is_pair and any(atoms[1:] for atoms in events)) or relation == ">":
        return

    def by_implications() -> Reasoning:
        draft = Draft(goal)
        for small, large in [events, *[events[::-1]] * (relation == "==")]:
            given = tuple(equal(x, ONE) for x in small)
            for claim in (equal(x, ONE) for x in large if x not in small):
                lemma = Lemma(claim, Reasoning(), given=given, alone=True)
                draft.add(replace(lemma, proof=solved_somehow(lemma.goal(goal))))
        return draft.closed()

    yield by_implications


def _of_extremes(goal: Goal, polynomial: Polynomial, relation: str, depth: int) -> Iterator[Tactic]:
    """A Max on the smaller side is bounded term by term, and so is a Min on the larger."""
    for atoms, c in polynomial.terms.items() if relation != "==" else ():
        for fold in (x for x in atoms if isinstance(x, Fold)):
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


def _by_chances(goal: Goal, polynomial: Polynomial, relation: str, depth: int) -> Iterator[Tactic]:
    """The mean over the splits that one object is in train."""

    def by_chance(mean: Fold, x: Node) -> Reasoning:
        draft, value = Draft(goal), filled("l/L*n", n=goal.world.outcomes)
        draft.add(
            Lemma(claim := equal(mean, value), chance_of_training(mean, x, goal.stating(claim)))
        )
        rest = Compare((replaced(formula_of(polynomial), mean, value), ZERO), (relation,))
        return _by_equivalent(draft, rest, depth)

    for atom in polynomial.atoms:
        match atom:
            case Fold("Sum", Call("train", (x, Name(index)))) if index == atom.index:
                yield partial(by_chance, atom, x)
                return


def _by_equivalent(draft: Draft, claim: Node, depth: int) -> Reasoning:
    _show(draft, normalized(claim), depth)
    return draft.closed(NONLINEAR)


def _by_steps(goal: Goal, steps: list[Citation], depth: int) -> Iterator[Tactic]:
    """Rewriting with a step or a hypothesis, so that the shortest goal is left."""
    (polynomial, relation), known = difference(goal.formula), [*map(normalized, goal.given)]
    links = [(x, link) for x in steps for link in conjuncts(x.instance) if link not in known]
    ways = [(*x, rest) for x in links for rest in _rests(polynomial, relation, x[1])]
    for citation, link, rest in sorted(ways, key=lambda way: len(to_text(way[2]))):
        yield partial(_by_step, goal, citation, link, rest, depth)


def _rests(polynomial: Polynomial, relation: str, link: Node) -> Iterator[Node]:
    """What is left to show once a multiple of the link has removed one of the terms."""
    with suppress(Rejected):
        known, sign = difference(link)
        for (atoms, c), (own, d) in product(known.terms.items(), polynomial.terms.items()):
            others = [*(Counter(own) - Counter(atoms)).elements()]
            divides = len(others) + len(atoms) == len(own) and not all(map(is_size, atoms))
            if divides and all(is_bit(x) or is_size(x) for x in others):
                factor = times(number(mpq(d) / c), *others)
                is_kept = relation != "==" and d * c > 0
                rest = normalized(
                    filled("p - f*q", p=formula_of(polynomial), f=factor, q=formula_of(known))
                )
                if sign == "==" or is_kept:
                    yield Compare((rest, ZERO), (">=" if sign == relation == ">" else relation,))
                    return


def _by_step(goal: Goal, citation: Citation, link: Node, rest: Node, depth: int) -> Reasoning:
    draft = Draft(goal)
    if is_false(goal.stating(rest)):
        raise Open(goal)
    draft.add(cited(goal, citation, link))
    closing = first_closing(draft.goal.assuming(Fact(rest)), BARE, NONLINEAR, Reasoning())
    _show(draft, rest, depth)
    return draft.ended(closing)


def _both_ways(goal: Goal, depth: int) -> Reasoning:
    draft, formula = Draft(goal), formula_of(difference(goal.formula)[0])
    for sign in (">=", "<="):
        _show(draft, Compare((formula, ZERO), (sign,)), depth)
    return draft.closed()
