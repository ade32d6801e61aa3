"""From a comparison that holds for every eps to goals about whole numbers."""

from collections.abc import Iterator
from dataclasses import replace

from combexact.errors import Rejected
from combexact.kernel.identities.proposition import Proposition, oriented
from combexact.kernel.theorems.choice import require_only
from combexact.kernel.theorems.folds import written_out
from combexact.kernel.theorems.instance import OF_A_LAW, Instance
from combexact.kernel.theorems.outline import outline
from combexact.kernel.theorems.reasons import Link
from combexact.kernel.theorems.thresholds import Overfits, Summand, summands
from combexact.kernel.theorems.unknowns import (
    Goal,
    by_steps,
    divides_by_sum,
    equal_divisors,
    in_cell,
    positive_divisors,
)
from combexact.kernel.theorems.vector_sums import OverArms, over_arms, require_equal
from combexact.syntax.building import FALSE, ZERO, all_of, equal, filled, fresh, total
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Name,
    Neg,
    Node,
    Not,
    children,
    free_names,
    spelled_names,
)

SAME, ARMS, DIRECT, PAIRS = "same", "arms", "direct", "pairs"
# On a line of pairs: (n, s) overfits whenever (N, S) does. x is 1 if only (n, s) has to be strict.
LINES = {
    PAIRS: "n == N and s == S and x == 0",
    "errors": "n - x >= N and s == S",
    "train errors": "n == N and s + x <= S",
    "both": "n - s == N - S and s + x <= S",
}
_ANOTHER = "the formula is not the law as it stands"
_NEVER = "(t <= 0 and s >= 0 and s - t >= x) or (t <= L - l and s >= l and L - t + s - 2*l >= x)"
_ALWAYS = "t >= L - l and s <= 0 and t - s - L + l >= x"


def goals_left(
    instance: Instance, stated: Node, valued: Node, link: Link
) -> Iterator[tuple[str, Proposition]]:
    """Goals that together imply the comparison, of which `valued` has the laws in it."""
    for fact in link.facts:
        require_only({*instance.integers}, fact)
        instance.known.require(fact, "a fact may not follow from the hypotheses")
    given = (*instance.known.premises, *link.facts)
    if link.route == SAME:
        _require_same(instance, stated, valued)
    elif link.route == ARMS:
        require_equal(*sums_over_arms(instance, stated, valued), link.images)
    elif link.route == DIRECT and "eps" in free_names(valued):
        given = (*instance.hypotheses, *link.facts, instance.statement.eps.condition)
        yield "formula", Proposition(valued, given, frozenset(["eps"]))
    elif link.route == DIRECT:
        yield "formula", Proposition(valued, given, frozenset())
    elif link.route in LINES:
        for name, goal, more in _by_pairs(instance, stated, valued, link):
            yield name, Proposition(goal, (*given, *more), frozenset())
    else:
        raise Rejected(f"there is no route {link.route!r}")


def _formula_and_law(instance: Instance, stated: Node, valued: Node) -> tuple[Node, Node]:
    """One side is a quantity, which has a value. It is enough that the other one equals it."""
    laws, sides = {*instance.statement.quantities} & {*OF_A_LAW}, children(valued)
    for n, side in enumerate(children(stated) if oriented(valued)[1] != ">" else ()):
        is_quantity = isinstance(side, Name | Call) and side.name in laws
        if is_quantity and all(isinstance(x, Name) for x in children(side)):
            return sides[1 - n], sides[n]
    raise Rejected(_ANOTHER)


def _require_same(instance: Instance, stated: Node, valued: Node) -> None:
    if len({outline(written_out(x)) for x in _formula_and_law(instance, stated, valued)}) > 1:
        raise Rejected(_ANOTHER)


def sums_over_arms(instance: Instance, stated: Node, valued: Node) -> tuple[OverArms, OverArms]:
    formula, law = _formula_and_law(instance, stated, valued)
    return over_arms(instance.known, formula), over_arms(instance.known, law)


def _by_pairs(instance: Instance, stated: Node, valued: Node, link: Link) -> Iterator[Goal]:
    large, relation, small = oriented(valued)
    taken = spelled_names(valued) | instance.integers
    N, S, cell, *steps = names = [Name(fresh([x], taken)) for x in "NScABTE"]
    if not instance.known.shows(filled("1 <= l < L")):
        raise Rejected("eps is not a threshold of overfitting without a split")
    difference = Add((large, Neg(small)))
    parts = [summand.counted() for summand in summands(difference, taken | {x.name for x in names})]
    if (link.step or link.corner) and (relation, link.route, link.complement) != (
        "==",
        PAIRS,
        False,
    ):
        raise Rejected("only an equation may have unknown factors, and only pair by pair")
    if link.step:
        if link.trimmed or link.step not in instance.integers:
            raise Rejected(f"the pairs cannot be taken apart by {link.step}")
        parts = [by_steps(summand, link.step, steps) for summand in parts]
    if link.corner:
        formula, _ = _formula_and_law(instance, stated, valued)
        yield from positive_divisors(instance.known, formula, link.corner)
        cells = [in_cell(instance.known, x, cell) for x in parts if _divides(x)]
        yield from equal_divisors(cells)
        for name, goal in _weighed(instance, [x.summand for x in cells], relation, link, N, S):
            yield f"{name} in a cell", goal, ()
        parts = [x for x in parts if not _divides(x)]
    for name, goal in _weighed(instance, parts, relation, link, N, S):
        yield name, goal, ()


def _divides(summand: Summand) -> bool:
    return any(map(divides_by_sum, summand.chain))


def _weighed(
    instance: Instance, parts: list[Summand], relation: str, link: Link, N: Node, S: Node
) -> Iterator[tuple[str, Node]]:
    constant = [summand.formula() for summand in parts if not summand.pair]
    varying = [(summand, summand.pair) for summand in parts if summand.pair]
    if link.trimmed:
        ends = [(summand, pair, *_ends(instance, pair)) for summand, pair in varying]
        constant += [summand.formula(Bracket(always)) for summand, _, _, always in ends]
        varying = [(_only(x, all_of([Not(a), Not(b)])), pair) for x, pair, a, b in ends]
    if link.complement:
        constant += [summand.formula() for summand, _ in varying]
    yield "constant", Compare((total(constant), ZERO), (relation,))
    for strict in sorted({pair.strict for _, pair in varying}):
        weight = total(_weight(*x, Overfits(N, S, strict), link) for x in varying)
        goal = Compare((Neg(weight) if link.complement else weight, ZERO), (">=",))
        yield (
            "strict weights" if strict else "weights",
            (equal(weight, ZERO) if relation == "==" else goal),
        )


def _weight(summand: Summand, pair: Overfits, least: Overfits, link: Link) -> Node:
    """What the summand gives to the pairs from `least` on or, for the complement, up to it."""
    (n, s, strict), (N, S, strict_too) = (least, pair) if link.complement else (pair, least)
    x = int(strict and not strict_too)
    if link.route == PAIRS:
        return ZERO if x else summand.weight(least.errors, least.train_errors)
    return summand.formula(Bracket(filled(LINES[link.route], n=n, s=s, N=N, S=S, x=x)))


def _ends(instance: Instance, pair: Overfits) -> tuple[Node, Node]:
    """That the pair overfits at no eps of the claim's range, and that it does at every one."""
    eps, s = instance.statement.eps, pair.train_errors
    t = filled("n - s", n=pair.errors, s=s)
    at_zero = eps.low == 0 and eps.with_low and not pair.strict
    at_one = eps.high == 1 and eps.with_high and pair.strict
    never = filled(_NEVER, t=t, s=s, x=int(at_zero)) if eps.low >= 0 else FALSE
    return never, filled(_ALWAYS, t=t, s=s, x=int(at_one)) if eps.high <= 1 else FALSE


def _only(summand: Summand, condition: Node) -> Summand:
    return replace(summand, chain=(*summand.chain, Bracket(condition)))
