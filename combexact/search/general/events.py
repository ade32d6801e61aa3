"""A bound spells out its own event: the arguments of C and H name the objects on each side."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from combexact.algebra.polynomials import Monomial, Polynomial
from combexact.kernel.general.definitions import ALGORITHM, INTEGER, OBJECT
from combexact.kernel.general.normal import normal, normalized
from combexact.kernel.general.rules import Cell, Goal, Lemma, OneTerm, Reasoning, Termwise
from combexact.search.general.hints import Hints
from combexact.search.general.leaves import (
    BARE,
    NONLINEAR,
    Draft,
    Open,
    by_formula_prover,
    by_numbers,
    first_closing,
    solved,
)
from combexact.search.general.sums import (
    as_one_sum,
    at,
    difference,
    factors,
    is_sum,
    new_variable,
    object_term,
    sort_of,
    variables_of,
)
from combexact.syntax.building import (
    ONE,
    TRUE,
    ZERO,
    all_of,
    equal,
    filled,
    number,
    replaced,
    times,
    total,
)
from combexact.syntax.tree import Bracket, Call, Compare, Div, Fold, Name, Node, free_names, walk

# A bound may have a term for each of so many algorithms.
_MOST_NAMED = 4
_SPLITS = filled("C(L, l)")
# The number of splits over those without one object, in test or in train.
_RATIOS = {
    normalized(filled("1/C(L - 1, l)")): ("L/k/C(L, l)", "L*C(L - 1, l) == k*C(L, l)"),
    normalized(filled("1/C(L - 1, l - 1)")): ("L/l/C(L, l)", "L*C(L - 1, l - 1) == l*C(L, l)"),
}


class _Mean(NamedTuple):
    """A product is equal to `value`, or at least that. The proof is of their difference."""

    value: Node
    relation: str
    proof: Reasoning


def has_counts(node: Node) -> bool:
    """Whether it has a binomial or a hypergeometric count that may be a probability."""
    calls = (x for x in walk(node) if isinstance(x, Call))
    return any(x.name in ("H", "h") or (x.name == "C" and _has_folds(x)) for x in calls)


def _has_folds(node: Node) -> bool:
    return any(isinstance(x, Fold) for x in walk(node))


def with_means(polynomial: Polynomial, relation: str, draft: Draft) -> Node:
    """A formula that is no larger, with means over the splits. The draft gets lemmas for that."""
    terms = []
    for atoms, c in polynomial.terms.items():
        term = times(*atoms)
        with suppress(Open):
            if has_counts(term):
                mean = _as_mean(atoms, draft.goal, may_fall=c > 0 and relation != "==")
                draft.add(Lemma(_claim(term, mean), mean.proof))
                term = mean.value
        terms.append(times(number(c), term))
    return total(terms)


def _claim(product: Node, mean: _Mean) -> Node:
    return Compare((filled("a - b", a=product, b=mean.value), ZERO), (mean.relation,))


def _as_mean(atoms: Monomial, goal: Goal, may_fall: bool) -> _Mean:
    world = goal.world
    largest = [x for x in atoms if isinstance(x, Fold) and x.kind == "Max" and has_counts(x)]
    for way in _cells(atoms, goal):
        with suppress(Open):
            return _of_cell(atoms, *way, goal)
    for count in (x for x in atoms if isinstance(x, Call) and x.name == "h"):
        if Name("k") in normal(count.arguments[1]).atoms:
            return _on_the_train_set(atoms, count, goal)
    for atom in atoms:
        others = [*atoms]
        others.remove(atom)
        fold = world.over(ALGORITHM, "Sum", "a", ONE) if atom == Name("algorithms") else atom
        if isinstance(fold, Fold) and is_sum(fold, world):
            is_outer = sort_of(fold, world) == ALGORITHM and not variables_of(goal, ALGORITHM)
            if has_counts(fold) or is_outer:
                return _term_by_term(others, fold, goal, may_fall)
    for a in variables_of(goal, ALGORITHM)[:1]:
        if largest and may_fall:
            return _of_largest(atoms, largest[0], a, goal)
        return _with_own_errors(atoms, a, goal)
    size = normal(world.declared_size).value if world.declared_size else None
    for a in map(number, range(min(int(size or 0), _MOST_NAMED))):
        with suppress(Open):
            return _with_own_errors(atoms, a, goal)
    raise Open(goal)


def _term_by_term(others: list[Node], fold: Fold, goal: Goal, may_fall: bool) -> _Mean:
    sort = sort_of(fold, goal.world)
    index = Name(new_variable(sort, goal, fold, *others))
    term = normalized(times(*others, at(fold, index)))
    inside = Compare((fold.low, index, fold.high), ("<=", "<="))
    inner = goal.declaring({index.name: sort}).stating(TRUE, *[inside] * (sort == INTEGER))
    mean = _as_mean(factors(term), inner, may_fall)
    opened = replace(fold, index=index.name, term=mean.value)
    gaps = replace(opened, term=filled("a - b", a=term, b=mean.value))
    return _Mean(opened, mean.relation, Reasoning(termwise=Termwise(gaps, mean.proof)))


def _via(atoms: Monomial, middle: Node, relation: str, draft: Draft) -> _Mean:
    """The draft shows that the product stands in the relation to the middle."""
    mean = _as_mean(factors(middle), draft.goal, relation != "==")
    draft.add(Lemma(_claim(middle, mean), mean.proof))
    whole = mean._replace(relation=">=" if ">=" in (relation, mean.relation) else "==")
    draft.goal = draft.goal.stating(_claim(times(*atoms), whole))
    return whole._replace(proof=draft.closed(NONLINEAR))


def _on_the_train_set(atoms: Monomial, count: Call, goal: Goal) -> _Mean:
    """Whoever counts the marked objects in the test set counts those in the train set too."""
    L, k, m, s = count.arguments
    l = filled("n - x - L + l + k", n=L, x=k)
    mirrored, draft = normalized(filled("h(n, x, m, m - s)", n=L, x=l, m=m, s=s)), Draft(goal)
    draft.add(Lemma(claim := equal(count, mirrored), by_numbers(goal.stating(claim))))
    return _via(atoms, normalized(replaced(times(*atoms), count, mirrored)), "==", draft)


def chance_of_training(mean: Fold, x: Node, goal: Goal) -> Reasoning:
    """For the goal that l/L of the outcomes have the object x in train. `mean` counts those."""
    index, draft = new_variable(OBJECT, goal, mean), Draft(goal)
    cell = Cell(index, train=filled("[y == x]", y=Name(index), x=x))
    share, outcomes = filled("C(L - 1, l - 1)/C(L, l)"), goal.world.outcomes
    found = _of_cell(factors(share), cell, share, goal)
    draft.add(Lemma(_claim(share, found), found.proof))
    same = goal.stating(equal(found.value, Div(mean, outcomes)))
    rule = sum_rule(same, mean)
    proof = Reasoning(termwise=replace(rule, proof=solved(rule.goal_left(same))))
    draft.add(Lemma(same.formula, proof, alone=True))
    identity = filled(_RATIOS[normalized(filled("1/C(L - 1, l - 1)"))][1])
    draft.add(Lemma(identity, by_formula_prover(goal.stating(identity), ()), alone=True))
    return draft.closed(NONLINEAR)


def sum_rule(goal: Goal, like: Fold) -> Termwise:
    """The comparison as one sum with these limits. Its proof is still to come."""
    if not (found := as_one_sum(difference(goal.formula)[0], like, goal)):
        raise Open(goal)
    return Termwise(found[1], Reasoning(), found[0])


def _of_largest(atoms: Monomial, largest: Fold, a: Node, goal: Goal) -> _Mean:
    """A Max is at least its term for the algorithm at hand, or for its number of errors."""
    draft, others = Draft(goal), times(*(x for x in atoms if x != largest))
    place, inside = a, TRUE
    if sort_of(largest, goal.world) != ALGORITHM:
        place = goal.world.unfolded(Call("n", (a,)))
        inside = Compare((largest.low, place, largest.high), ("<=", "<="))
    term = times(Bracket(inside), at(largest, place))
    claim, hint = (
        filled("x <= y", x=term, y=largest),
        replace(BARE, terms=(OneTerm(largest, place),)),
    )
    draft.add(Lemma(claim, first_closing(goal.stating(claim), hint)))
    claim = filled("x >= 0", x=others)
    draft.add(Lemma(claim, solved(goal.stating(claim)), alone=True))
    return _via(atoms, normalized(times(others, term)), ">=", draft)


def _with_own_errors(atoms: Monomial, a: Node, goal: Goal) -> _Mean:
    """A count of m marked objects, where m is known to be the errors of the algorithm at hand."""
    for count in (x for x in atoms if isinstance(x, Call) and x.name in ("H", "h")):
        L, l, m, z = count.arguments
        errors, draft = normalized(goal.world.unfolded(Call("n", (a,)))), Draft(goal)
        if _has_folds(m) and m == errors:
            break
        claim = equal(errors, m)
        if not {Bracket(claim), Bracket(equal(m, errors))} & {*atoms}:
            draft.add(Lemma(claim, _errors_are(errors, m, a, goal.stating(claim))))
        shifted = normalized(filled("z + l/L*(n - m)", z=z, n=errors, m=m))
        z = shifted if free_names(shifted) & free_names(m) < free_names(z) & free_names(m) else z
        own = Call(count.name, (L, l, errors, z))
        return _via(atoms, normalized(times(own, *(x for x in atoms if x != count))), "==", draft)
    raise Open(goal)


def _errors_are(errors: Node, m: Node, a: Node, goal: Goal) -> Reasoning:
    world = goal.world
    if not world.declared_size:
        return solved(goal)
    draft, index = Draft(goal), new_variable(OBJECT, goal, m)
    if not free_names(a):
        # The family's errors are a fact about a variable, whose sums z3 tells from a number's.
        b = Name(new_variable(ALGORITHM, goal, m))
        its = normalized(world.unfolded(Call("n", (b,))))
        lemma = Lemma(equal(its, m), Reasoning(), {b.name: ALGORITHM}, (equal(b, a),))
        draft.add(replace(lemma, proof=_errors_are(its, m, b, lemma.goal(goal))))
        return draft.closed()
    inside = filled("0 <= a < n", a=a, n=world.declared_size)
    draft.add(Lemma(inside, first_closing(goal.stating(inside), BARE)))
    claim = equal(world.over(OBJECT, "Sum", index, world.family_error(a, Name(index))), m)
    draft.add(Lemma(claim, by_numbers(draft.goal.stating(claim))))
    return draft.closed(Reasoning(family=True))


def _cells(atoms: Monomial, goal: Goal) -> Iterator[tuple[Cell, Node]]:
    """Each cell that some factors may count, with its probability in their terms."""
    calls = [x for x in atoms if isinstance(x, Call)]
    binomials = [x.arguments for x in calls if x.name == "C"]
    ways: list[tuple[Node, Node, Node, str, Node, Node]] = []
    for call in (x for x in calls if x.name in ("H", "h")):
        L, l, m, z = call.arguments
        ways.append(
            (L, l, m, "<=" if call.name == "H" else "==", z, times(Call("C", (L, l)), call))
        )
    for (m, s), (rest, others) in permutations(binomials, 2):
        L, l = filled("a + b", a=m, b=rest), filled("a + b", a=s, b=others)
        if "L" not in {x.name for x in normal(m).atoms if isinstance(x, Name)}:
            ways.append((L, l, m, "==", s, times(Call("C", (m, s)), Call("C", (rest, others)))))
    ways = ways or [
        (L, l, ZERO, "", ZERO, Call("C", (L, l))) for L, l in binomials if _has_folds(L)
    ]
    index = Name(new_variable(OBJECT, goal, *atoms))
    for L, l, m, relation, z, many in ways:
        sizes = filled("l - x", x=l), filled("L - n - l + x", n=L, x=l), m
        train, test, marked = (object_term(normal(size), index, goal) for size in sizes)
        if train and test and marked:
            cell = Cell(
                index.name, train=train, test=test, marked=marked, relation=relation, threshold=z
            )
            yield cell, Div(many, _SPLITS)


def _of_cell(atoms: Monomial, cell: Cell, share: Node, goal: Goal) -> _Mean:
    draft, probability, rest = Draft(goal), cell.probability(goal.world), [*atoms, _SPLITS]
    apart, claim = cell.apart(goal.world), equal(share, probability)
    counting = Draft(goal.stating(claim))
    counting.add(Lemma(apart, first_closing(goal.stating(apart), BARE, Reasoning())))
    sizes = replace(goal, facts=()).stating(
        all_of(equal(x, ZERO) for x in cell.sizes(goal.world).values())
    )
    terms = Hints(sizes, is_thorough=False).terms()
    draft.add(
        Lemma(claim, counting.closed(*(replace(BARE, cells=(cell,), terms=x) for x in ((), terms))))
    )
    for factor in factors(times(share, _SPLITS)):
        if factor in rest:
            rest.remove(factor)
        else:
            rest.append(normalized(Div(ONE, factor)))
    for factor in [x for x in rest if x in _RATIOS]:
        ratio, identity = map(filled, _RATIOS[factor])
        draft.add(Lemma(identity, by_formula_prover(goal.stating(identity), ()), alone=True))
        rest[rest.index(factor)] = ratio
    mean = _Mean(times(normalized(times(*rest)), probability), "==", Reasoning())
    draft.goal = draft.goal.stating(_claim(times(*atoms), mean))
    return mean._replace(proof=draft.closed(NONLINEAR))
