"""Regions and terms as formulas, which is how the proof tree shows a goal."""

from combexact.algebra.linear import Linear, Region, region
from combexact.algebra.projection import essential, projected
from combexact.kernel.identities.space import Space
from combexact.kernel.identities.terms import Term
from combexact.syntax.building import ONE, ZERO, quotient, raised_to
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
    joined,
    substitute,
    unused,
)


def condition(forms: Region, space: Space) -> Node:
    """A region as comparisons without minus signs, an equation where two forms are opposite."""
    links = []
    for form in reversed(forms):
        if -form in forms and form < -form:
            continue
        plus = Linear(tuple(max(a, 0) for a in form.slope))
        if plus.is_constant:
            sides, sign = (-form + form.constant, plus + form.constant), "<="
        else:
            sides, sign = (plus, plus - form), ">="
        operands = tuple(space.formula(side) for side in sides)
        links.append(Compare(operands, ("==" if -form in forms else sign,)))
    return joined("and", links)


def term_as_formula(term: Term, space: Space, context: Region, node: Node | None = None) -> Node:
    """The term with its sums, and with its guard as a bracket. `node` may give the summand."""
    node, forms = node or _summand(term, space), term.region if node else term.support
    negative = isinstance(node, Neg)
    node = node.operand if isinstance(node, Neg) else node
    for i in reversed(range(term.depth)):
        lower, upper = ([f for f in forms if f.slope[i] * sign > 0] for sign in (1, -1))
        node = Fold("Sum", node, space.indices[i], _limit(lower, i, space), _limit(upper, i, space))
        # Where a lower limit exceeds an upper one the sum is empty, which limits the outer indices.
        outer = projected(forms, [i], region)[0]
        forms = essential(tuple(f for f in outer if f.has_index or f in forms), context)
    node = Mul((Bracket(condition(forms, space)), node)) if forms else node
    return Neg(node) if negative else node


def _limit(forms: list[Linear], index: int, space: Space) -> Node:
    rounding, extreme = ("ceil", "max") if forms[0].slope[index] > 0 else ("floor", "min")
    limits = []
    for form in forms:
        step = form.slope[index]
        value = space.formula((form.variable(index) * step - form) * (1 if step > 0 else -1))
        limits.append(value if abs(step) == 1 else Call(rounding, (Div(value, Number(abs(step))),)))
    return limits[0] if len(limits) == 1 else Call(extreme, tuple(limits))


def _summand(term: Term, space: Space) -> Node:
    """Its value within its support."""
    parts: list[tuple[Node, int]] = [(space.formula(term.top), 1)]
    parts += [(space.formula(divisor), -1) for divisor in term.divisors]
    parts += [(Call("factorial", (space.formula(x),)), e) for x, e in term.factorials]
    parts += [(Pow(space.formula(base), space.formula(x)), 1) for base, x in term.powers]
    t = unused("t", space.names)
    for factor, count, exponent in term.products:
        p, n = substitute(space.formula(factor), {space.indices[0]: Name(t)}), space.formula(count)
        parts += [(Fold("Product", p, t, ZERO, Add((n, Neg(ONE)))), exponent)]
        parts += [(Fold("Product", p, t, n, Neg(ONE)), -exponent)]
    above, below = ([raised_to(x, abs(e)) for x, e in parts if e * side > 0] for side in (1, -1))
    return quotient(1, above, below)
