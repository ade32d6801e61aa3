r"""The limits of a sum that is printed without them, as in \sum_k \binom{n}{k}.

A term vanishes unless certain linear inequalities hold: 0 <= j <= n for C(n, j), and those of its
brackets. Limits that follow from them leave out nothing but zeros.
"""

from __future__ import annotations

from itertools import product
from math import ceil

from gmpy2 import mpq

from combexact.algebra.polynomials import Polynomial, collected, nonnegative_forms
from combexact.algebra.projection import shadows
from combexact.syntax.building import number
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Pow,
    conjuncts,
    free_names,
)

# More inequalities or alternatives than this are dropped, which can only lose a limit.
_MOST = 32


def limit(term: Node, index: str, side: int) -> Node | None:
    """A bound below (`side` is 1) or above (-1) on the index wherever the term is not 0.

    >>> from combexact.formulas.parse import parse
    >>> from combexact.syntax.text import to_text
    >>> term = parse("C(r, k)*C(s, n - k) + C(n, k - 1)")
    >>> [to_text(limit(term, "k", side)) for side in (1, -1)]
    ['0', 'max(r, n + 1)']
    """
    bounds = [_best(forms, index, side) for forms in _alternatives(term)]
    found = list(dict.fromkeys(bound for bound in bounds if bound))
    if not all(bounds):
        return None
    if all(isinstance(bound, Number) for bound in found):
        return min(found, key=lambda bound: side * (collected(bound).value or 0))
    return Call("min" if side > 0 else "max", tuple(found)) if len(found) > 1 else found[0]


def _alternatives(node: Node) -> list[list[Polynomial]]:
    """Lists of forms that are at least 0, one of which holds wherever the node is not 0."""
    match node:
        case Neg(inner) | Div(inner, _):
            return _alternatives(inner)
        case Pow(base, Number(exponent)) if exponent > 0:
            return _alternatives(base)
        case Add(terms):
            found = [forms for term in terms for forms in _alternatives(term)]
            return found if all(found) and len(found) <= _MOST else [[]]
        case Mul(factors):
            found = [[]]
            for factor in map(_alternatives, factors):
                if len(found) * len(factor) <= _MOST:
                    found = [(left + right)[:_MOST] for left, right in product(found, factor)]
            return found
        case Call("C", (n, j)):
            return [[collected(j), _less(j, n), collected(n)]]
        case Call("h", (_, l, m, s)):
            return [[collected(s), _less(s, m), _less(s, l)]]
        case Bracket(condition):
            links = (x for x in conjuncts(condition) if isinstance(x, Compare))
            return [[form for link in links for form, _ in nonnegative_forms(link)]]
        case Fold("Sum", term, index, low, high) if index not in free_names(Add((low, high))):
            limits = [_less(low, Name(index)), _less(Name(index), high)]
            return [_eliminated([*forms, *limits], index) for forms in _alternatives(term)]
    return [[]]


def _less(low: Node, high: Node) -> Polynomial:
    return collected(Add((high, Neg(low))))


def _eliminated(forms: list[Polynomial], index: str) -> list[Polynomial]:
    """What follows without the index."""
    whole = [form * form.denominator for form in forms]
    kept = (form for form in forms if index not in form.names)
    return [*kept, *shadows(whole, lambda form: form.slope(index) or 0)][:_MOST]


def _best(forms: list[Polynomial], index: str, side: int) -> Node | None:
    """The tightest constant bound, or else the first that needs no rounding, or else the first."""
    bounds = [
        collected(Name(index)) - form * (1 / mpq(slope))
        for form in forms
        if (slope := form.slope(index) or 0) * side > 0
    ]
    if constants := [bound.value for bound in bounds if bound.value is not None]:
        return number(side * max(ceil(side * value) for value in constants))
    if not bounds:
        return None
    bound = next(filter(_is_whole, bounds), bounds[0])
    return bound.node if _is_whole(bound) else Call("ceil" if side > 0 else "floor", (bound.node,))


def _is_whole(form: Polynomial) -> bool:
    """Whether it is whole if its names are. If they are not, the sum is refused when evaluated."""
    whole_atoms = all(isinstance(atom, Name) and atom != Name("eps") for atom in form.atoms)
    return whole_atoms and form.denominator == 1
