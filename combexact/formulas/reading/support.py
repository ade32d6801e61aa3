r"""The limits of a sum that is printed without them, as in \sum_k \binom{n}{k}.

A term vanishes unless certain linear inequalities hold: 0 <= j <= n for C(n, j), and those of its
brackets. Limits that follow from them leave out nothing but zeros.
"""

from __future__ import annotations

from itertools import product
from math import ceil, lcm

from gmpy2 import mpq

from combexact.formulas.known import ONE, Form, bounds_of, combined, linear_form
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
    sum_of,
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
    bounds = [_best(forms, Name(index), side) for forms in _alternatives(term)]
    found = list(dict.fromkeys(bound for bound in bounds if bound))
    if not all(bounds):
        return None
    if all(isinstance(bound, Number) for bound in found):
        return min(found, key=lambda bound: side * linear_form(bound).get(ONE, 0))
    return Call("min" if side > 0 else "max", tuple(found)) if len(found) > 1 else found[0]


def _alternatives(node: Node) -> list[list[Form]]:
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
            return [[linear_form(j), _less(j, n), linear_form(n)]]
        case Call("h", (_, l, m, s)):
            return [[linear_form(s), _less(s, m), _less(s, l)]]
        case Bracket(condition):
            links = (x for x in conjuncts(condition) if isinstance(x, Compare))
            return [[form for link in links for form, _ in bounds_of(link)]]
        case Fold("Sum", term, index, low, high) if index not in free_names(Add((low, high))):
            limits = [_less(low, Name(index)), _less(Name(index), high)]
            return [_eliminated([*forms, *limits], Name(index)) for forms in _alternatives(term)]
    return [[]]


def _less(low: Node, high: Node) -> Form:
    return linear_form(Add((high, Neg(low))))


def _linear(forms: list[Form], index: Name) -> list[Form]:
    return [f for f in forms if all(a == index or index.name not in free_names(a) for a in f)]


def _eliminated(forms: list[Form], index: Name) -> list[Form]:
    """What follows without the index, by Fourier and Motzkin's method."""
    forms = _linear(forms, index)
    lows, highs = ([f for f in forms if f.get(index, 0) * side > 0] for side in (1, -1))
    pairs = [combined((-h[index], low), (low[index], h)) for low, h in product(lows, highs)]
    return [*(form for form in forms if index not in form), *pairs][:_MOST]


def _best(forms: list[Form], index: Name, side: int) -> Node | None:
    """The tightest constant bound, or else the first that needs no rounding, or else the first."""
    bounds = [
        combined((mpq(-1) / form[index], {atom: c for atom, c in form.items() if atom != index}))
        for form in _linear(forms, index)
        if form.get(index, 0) * side > 0
    ]
    if constants := [bound for bound in bounds if bound.keys() <= {ONE}]:
        value = max(ceil(side * bound.get(ONE, 0)) for bound in constants)
        return _written(linear_form(Number(side * value)))
    if not bounds:
        return None
    bound = next(filter(_is_whole, bounds), bounds[0])
    scale = lcm(*(int(coefficient.denominator) for coefficient in bound.values()))
    total = _written(combined((scale, bound)))
    if _is_whole(bound):
        return total
    return Call(
        "ceil" if side > 0 else "floor", (Div(total, Number(scale)) if scale > 1 else total,)
    )


def _is_whole(form: Form) -> bool:
    """Whether it is whole if its names are. If they are not, the sum is refused when evaluated."""
    whole_atoms = all(isinstance(atom, Name | Number) and atom != Name("eps") for atom in form)
    return whole_atoms and all(coefficient.denominator == 1 for coefficient in form.values())


def _written(form: Form) -> Node:
    terms: list[Node] = []
    for atom, coefficient in sorted(form.items(), key=lambda item: (item[0] == ONE, item[1] < 0)):
        size = Number(abs(int(coefficient)))
        term = size if atom == ONE else atom if size == ONE else Mul((size, atom))
        terms.append(term if coefficient > 0 else Neg(term))
    return sum_of(terms)
