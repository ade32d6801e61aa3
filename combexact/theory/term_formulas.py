"""The terms of a law as formulas for Q, R, P and CCV."""

from combexact.algebra.hypotheses import cleaned
from combexact.syntax.plain import read_plain
from combexact.syntax.tree import (
    Add,
    Call,
    Div,
    Fold,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    VectorSum,
    free_names,
    substitute,
)
from combexact.theory.measures import FUNCTIONALS, Functional
from combexact.theory.terms import Arms, Term

# A block's share of the splits, and its part of the mean train errors on the neutral objects. The
# names that start with "the" stand for the term's formulas.
_BLOCK = "C(L - theTrain - theTest, l - theTrain)/C(L, l)"
_TRAIN_ERRORS = "theNeutral*C(L - theTrain - theTest - 1, l - theTrain - 1)/C(L, l)"


def term_formula(term: Term, functional: Functional) -> Node:
    """What all the blocks of one term add to the functional."""
    parts = {
        "theTrain": term.train,
        "theTest": term.test,
        "n": term.errors,
        "s": term.train_errors,
        "theNeutral": term.neutral_errors,
    }
    many = term.algorithms
    if functional == FUNCTIONALS["P"] and term.first:
        chosen = "[a == theFirst]" if many == Number(1) else "[theFirst <= a < theFirst + theMany]"
        many = substitute(read_plain(chosen), {"theFirst": term.first, "theMany": many})
    total: Node = Mul((many, term.weight, substitute(_summand(functional, term), parts)))
    if term.arms:
        total = _over_vectors(total, term.arms)
    for name, low, high in reversed(term.each):
        total = Fold("Sum", total, name, low, high)
    return total


def _summand(functional: Functional, term: Term) -> Node:
    """What one algorithm gets from one block, if it has n errors and s forced train errors."""
    has_neutral = term.neutral_errors != Number(0)
    if functional.relation and not has_neutral:
        sign = functional.relation.replace(">", "<")
        return read_plain(f"{_BLOCK}*[s {sign} {functional.measure.limit}]")
    if functional.relation:
        top = f"{functional.most_train_errors} - s"
        return read_plain(f"{_BLOCK}*H(L - theTrain - theTest, l - theTrain, theNeutral, {top})")
    value = functional.measure.value
    forced = read_plain(f"({value})*{_BLOCK}")
    if not has_neutral or "s" not in free_names(forced):
        return forced
    # The value is linear, so the neutral objects enter through their mean train errors.
    neutral = substitute(read_plain(value), {"n": Number(0), "s": Neg(read_plain(_TRAIN_ERRORS))})
    return Add((forced, Neg(neutral)))


def totals_of(arms: Arms, suffix: str = "") -> dict[str, Node]:
    """Each total as a fold over the arms. With the suffix "_", t(j) prints as t_j anywhere."""
    kinds = dict([arms.extreme] if arms.extreme else [])
    return {x: _across(arms, kinds.get(x, "Sum"), y, suffix) for x, y in arms.totals.items()}


def _across(arms: Arms, kind: str, node: Node, suffix: str = "") -> Node:
    return Fold(kind, _by_entries(arms, node, suffix), arms.index, Number(1), arms.count)


def _by_entries(arms: Arms, node: Node, suffix: str = "") -> Node:
    return substitute(node, {x.name: Call(x.name + suffix, (Name(arms.index),)) for x in arms.each})


def _over_vectors(summand: Node, arms: Arms) -> Node:
    total = substitute(cleaned(summand), totals_of(arms))
    if isinstance(arms.weight, Div) and arms.weight.numerator == Number(1):
        total = Div(total, _across(arms, "Product", arms.weight.denominator))
    elif arms.weight != Number(1):
        total = Mul((_across(arms, "Product", arms.weight), total))
    for name, low, high in reversed(arms.each):
        limits = _by_entries(arms, low), _by_entries(arms, high)
        total = VectorSum(total, name, limits[0], limits[1], arms.index, Number(1), arms.count)
    return total
