"""The normal form: a polynomial over atoms, in which sums are linear and in a fixed order.

Here every formula has a value: 1/0 is 0. Where it has one in the usual sense, the two agree.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache, reduce

from gmpy2 import mpq

from combexact.algebra.polynomials import HIGHEST_POWER, Monomial, Polynomial, constant
from combexact.budget import tick
from combexact.errors import Rejected
from combexact.kernel.general.definitions import BIT, PRIMITIVES
from combexact.syntax.building import ONE, ZERO, filled, number, times, total
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Div,
    Fold,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Pow,
    children,
    free_names,
    is_condition,
    map_children,
    spelled_names,
    substitute,
    unused,
)

_MOST_TERMS = 2000
# A sum over so many values stands inside those that come earlier here, and all inside any other.
_NESTING = [*map(filled, ("algorithms", "L", "outcomes", "C(L, l)"))]
_POSITIVE = {*_NESTING, Name("l"), Name("k")}
_WHOLE = ("floor", "ceil", "C", "factorial")


@lru_cache(maxsize=2**16)
def normal(node: Node) -> Polynomial:
    tick()
    match node:
        case Number(value):
            return constant(value)
        case Neg(operand):
            return -normal(operand)
        case Add(terms):
            found = _added(map(normal, terms))
            return _atom(Name("k")) if found.terms == {(Name("L"),): 1, (Name("l"),): -1} else found
        case Mul(factors):
            return _product(map(normal, factors))
        case Div(top, bottom):
            return _product([normal(top), _reciprocal(normal(bottom))])
        case Pow(base, Number(int(n))) if 0 <= n <= HIGHEST_POWER:
            return _product([normal(base)] * n)
        case Fold("Sum"):
            return _sum(node)
        case Fold():
            return _atom(_with_named_index(map_children(_apart(node), normalized)))
    return _atom(map_children(node, normalized))


def normalized(node: Node) -> Node:
    """The normal form of a number as a formula, or a condition on such."""
    return map_children(node, normalized) if is_condition(node) else formula_of(normal(node))


def formula_of(polynomial: Polynomial) -> Node:
    ordered = sorted(
        polynomial.terms.items(), key=lambda pair: (not pair[0], [*map(to_text, pair[0])])
    )
    sized = ((times(number(max(c, -c)), *atoms), c) for atoms, c in ordered)
    return total(term if c > 0 else Neg(term) for term, c in sized)


def is_bit(atom: Node) -> bool:
    """Whether it is 0 or 1. So is an extreme of such, where `Min` of none is 1 and `Max` is 0."""
    if isinstance(atom, Fold):
        return atom.kind in ("Min", "Max") and is_bit(atom.term)
    sort = PRIMITIVES.get(atom.name, "  ")[1] if isinstance(atom, Name | Call) else ""
    return isinstance(atom, Bracket) or sort == BIT


def is_whole(node: Node) -> bool:
    """Whether its form shows that. Only eps is a real variable."""

    def is_whole_atom(atom: Node) -> bool:
        match atom:
            case Call("min" | "max" | "abs" | "provided", parts):
                return all(map(is_whole, parts))
            case Call(name):
                return name in (*PRIMITIVES, *_WHOLE) or name.startswith("choice_")
            case Pow(Number(2), Name("algorithms")):
                return True
            case Fold():
                return is_whole(atom.term)
        return isinstance(atom, Name | Bracket) and atom != Name("eps")

    return normal(node).denominator == 1 and all(map(is_whole_atom, normal(node).atoms))


def _atom(node: Node) -> Polynomial:
    return Polynomial({(node,): 1})


def _added(polynomials: Iterable[Polynomial]) -> Polynomial:
    return reduce(Polynomial.__add__, polynomials, constant(0))


def _product(factors: Iterable[Polynomial]) -> Polynomial:
    found = constant(1)
    for factor in factors:
        if len(found.terms) * len(factor.terms) > _MOST_TERMS:
            raise Rejected("a product has too many terms")
        found = _added(Polynomial({_reduced(x): c}) for x, c in (found * factor).terms.items())
    return found


def _reduced(atoms: Monomial) -> Monomial:
    """A bit is its own square, and a size cancels against its reciprocal."""
    kept: list[Node] = []
    for atom in atoms:
        inverse = atom.denominator if isinstance(atom, Div) else Div(ONE, atom)
        if inverse in kept and not _POSITIVE.isdisjoint([atom, inverse]):
            kept.remove(inverse)
        elif not (is_bit(atom) and atom in kept):
            kept.append(atom)
    return tuple(kept)


def _reciprocal(polynomial: Polynomial) -> Polynomial:
    if len(polynomial.terms) != 1:
        return _atom(Div(ONE, formula_of(polynomial))) if polynomial.terms else polynomial
    ((atoms, c),) = polynomial.terms.items()
    inverses = (normal(x.denominator) if isinstance(x, Div) else _atom(Div(ONE, x)) for x in atoms)
    return _product(inverses) * (1 / mpq(c))


def _apart(fold: Fold, taken: frozenset[str] = frozenset()) -> Fold:
    """With an index that the normal form gives no other sum."""
    index = unused("#index", spelled_names(fold) | taken)
    return replace(fold, index=index, term=substitute(fold.term, {fold.index: Name(index)}))


def _with_named_index(fold: Node) -> Fold:
    """An index is named after the depth of the sums within, so that equal sums are equal trees."""
    assert isinstance(fold, Fold)
    index = f"bound{_depth(fold.term) + 1}"
    while index in free_names(fold.term):
        index += "0"
    return replace(
        fold, index=index, term=normalized(substitute(fold.term, {fold.index: Name(index)}))
    )


def _depth(node: Node) -> int:
    return isinstance(node, Fold) + max(map(_depth, children(node)), default=0)


def _sum(fold: Fold) -> Polynomial:
    fold = _apart(replace(fold, low=normalized(fold.low), high=normalized(fold.high)))
    parts = []
    for atoms, c in normal(fold.term).terms.items():
        varying = [atom for atom in atoms if fold.index in free_names(atom)]
        fixed = [_atom(atom) for atom in atoms if atom not in varying]
        parts.append(_product([*fixed, _sum_of_product(fold, varying)]) * c)
    return _added(parts)


def _sum_of_product(fold: Fold, factors: list[Node]) -> Polynomial:
    if not factors and is_whole(fold.low) and is_whole(fold.high):
        many = length(fold)
        return normal(many if many in _POSITIVE else Call("max", (many, ZERO)))
    for n, inner in enumerate(factors):
        if not (isinstance(inner, Fold) and inner.kind == "Sum" and _rank(inner) < _rank(fold)):
            continue
        if fold.index not in free_names(inner.low) | free_names(inner.high):
            others = times(*factors[:n], *factors[n + 1 :])
            inner = _apart(inner, spelled_names(others) | spelled_names(fold))
            return normal(replace(inner, term=replace(fold, term=times(others, inner.term))))
    return _atom(_with_named_index(replace(fold, term=times(*factors))))


def length(fold: Fold) -> Node:
    return normalized(filled("b - a + 1", a=fold.low, b=fold.high))


def _rank(fold: Fold) -> int:
    return _NESTING.index(length(fold)) if length(fold) in _NESTING else -1


def is_size(atom: Node) -> bool:
    """Whether it is one of the sizes that are always positive, or the reciprocal of one."""
    return (atom.denominator if isinstance(atom, Div) else atom) in _POSITIVE


def is_positive(node: Node) -> bool:
    """Whether its form shows that."""
    form = normal(node)
    return all(map(is_size, form.atoms)) and min(form.terms.values(), default=0) > 0
