"""Formulas that should equal a sum, and recurrences that it should satisfy. Nothing is proved."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count

from combexact.algebra.linear import Linear, Region, moving, region
from combexact.algebra.projection import essential, implies
from combexact.algebra.rings import Poly, compose, distinct
from combexact.errors import Rejected
from combexact.formulas.simplifying.tidy import tidy
from combexact.kernel.identities.formulas import term_as_formula
from combexact.kernel.identities.goals import Goal, simplify_goal
from combexact.kernel.identities.terms import Term
from combexact.kernel.identities.zeros import may_vanish
from combexact.search import as_formulas
from combexact.search.sums.binomials import Writing
from combexact.search.sums.closing import SOLVED_ORDER, Closer, recurrences, telescoped
from combexact.search.sums.cover import cover
from combexact.search.sums.hypergeometric import NoClosedForm
from combexact.search.sums.recurrences import applied
from combexact.search.sums.setting import Setting
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Add,
    Call,
    Compare,
    Div,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    substitute,
    sum_of,
)

_MOST_QUOTIENTS = _MOST_WIDENED = 3
_HIGHEST_ORDER = 6


class NeedsConditions(NoClosedForm):
    """The closed form divides by something real that the conditions allow to be 0."""

    def __init__(self, conditions: tuple[Node, ...]) -> None:
        self.conditions = conditions


def equal_formulas(
    node: Node,
    given: tuple[Node, ...],
    real: frozenset[str],
    quotients: int = _MOST_QUOTIENTS,
    order: int = SOLVED_ORDER,
) -> Iterator[Node]:
    """The formula with as few sums as can be found, then the same by residue classes."""
    setting = Setting.of(node, given, real)
    space, goal = setting.space, setting.goal(node)
    terms = Closer(setting, order).closed(goal)
    sums = simplify_goal(replace(goal, terms=tuple(term for term in terms if term.depth)))
    rest = replace(goal, terms=tuple(term for term in terms if not term.depth))
    if not goal.depth:
        with suppress(NoClosedForm):
            halved = (_without_halves(term, goal.context) for term in goal.terms)
            yield tidy(_assembled(setting, [], replace(goal, terms=tuple(halved))))
    elif sums.terms != goal.terms:
        with suppress(NoClosedForm):
            yield _assembled(setting, list(sums.terms), rest)
    if setting.poles:
        sides = (_sides(pole, goal) for pole in distinct(setting.poles))
        raise NeedsConditions(tuple(Compare(pair, ("!=",)) for pair in sides))
    wanted = [pair for pair in setting.residues if pair[0].variables.isdisjoint(setting.spare)]
    if wanted and quotients:
        dividend, modulus = space.formula(wanted[0][0]), Number(wanted[0][1])
        q = next(name for i in count() if (name := f"q{i}") not in space.names)
        remainder = Add((dividend, Neg(Mul((modulus, Name(q))))))
        bounds = Compare((Number(0), remainder, modulus), ("<=", "<"))
        for found in equal_formulas(node, (*given, bounds), real, quotients - 1, order):
            yield substitute(found, {q: Call("floor", (Div(dividend, modulus),))})


def _without_halves(term: Term, context: Region) -> Term:
    """By Legendre's duplication formula, (1/2)·(3/2)···(n - 1/2) is (2n)!/(4**n·n!)."""
    ring = term.top.ring
    for product in term.products:
        factor, n, e = product
        if 2 * factor == 2 * ring.gens[0] + 1 and implies(region(*context, *term.region), n):
            rest = replace(term, products=tuple(x for x in term.products if x != product))
            term = rest.times(Term(ring.one, (), ((n * 2, e), (n, -e)), ((ring(2), n * -2 * e),)))
    return term


def _assembled(setting: Setting, sums: list[Term], rest: Goal) -> Node:
    """The formula, with the limits of each sum widened while that makes it shorter."""

    def formula(sums: list[Term], rest: Goal) -> Node:
        plain = cover(setting, rest)[0]
        parts = plain.terms if isinstance(plain, Add) else [plain] * (plain != Number(0))
        return sum_of([*(_summed(term, rest) for term in sums), *parts])

    best = formula(sums, rest)
    for i in range(len(sums) if len(sums) <= _MOST_WIDENED else 0):
        for form in sums[i].region if sums[i].depth == 1 else ():
            term, left = sums[i], rest
            for slack in range(1, _MOST_WIDENED + 1):
                others = [other for other in term.region if other != form + (slack - 1)]
                wider = replace(term, region=region(*others, form + slack))
                added = replace(rest, terms=(wider.within(-form - slack).scaled(-1),))
                if not _is_defined(wider, rest) or (added := simplify_goal(added)).depth:
                    break
                term, left = wider, replace(left, terms=(*left.terms, *added.terms))
                tried = [*sums[:i], term, *sums[i + 1 :]]
                if len(to_text(found := formula(tried, left))) < len(to_text(best)):
                    best, sums, rest = found, tried, left
    return best


def _is_defined(term: Term, goal: Goal) -> bool:
    where = region(*goal.context, *term.region)
    whole = all(implies(where, form) for form, exponent in term.factorials if exponent > 0)
    return whole and not any(may_vanish(goal.space, divisor, where) for divisor in term.divisors)


def _summed(term: Term, goal: Goal) -> Node:
    term = replace(term, region=essential(term.support, goal.context))
    valid = region(*goal.context, *term.region)
    evaluated = region(*goal.context, *(form for form in term.region if form.has_index))
    summand = Writing(term, goal.space, valid, evaluated).formulas()[0]
    return term_as_formula(term, goal.space, goal.context, summand)


def _sides(polynomial: Poly, goal: Goal) -> tuple[Node, Node]:
    """The polynomial as a difference of two with no minus sign, where that is possible."""
    plus = polynomial.ring.from_dict({m: c for m, c in polynomial.items() if c > 0 and any(m)})
    left, right = (goal.space.formula(side) for side in (plus, plus - polynomial))
    return left, right


def recurrence(
    node: Node, given: tuple[Node, ...], real: frozenset[str]
) -> tuple[str, list[Node], Node] | None:
    """A name n, coefficients a_i and a formula with no sum that is Σ a_i·node(n + i)."""
    setting = Setting.of(node, given, real)
    goal = setting.goal(node)
    for direction, _ in recurrences(goal, _HIGHEST_ORDER) if goal.depth else ():
        with suppress(NoClosedForm, Rejected):
            a, right = _annihilated(Closer(setting), goal, direction)
            # Backward from n along the direction becomes forward from the lowest point.
            (n,), upward = direction.variables, max(direction.slope) > 0
            lowest = moving(direction, (len(a) - 1) * upward)
            a = [compose(coefficient, lowest) for coefficient in a[:: -1 if upward else 1]]
            sign = 1 if a[-1].LC > 0 else -1
            right = replace(right, terms=tuple(term.scaled(sign) for term in right.terms))
            formulas = [as_formulas.factored(c * sign, goal.space) for c in a]
            return goal.space.names[n], formulas, cover(setting, right.substitute(lowest))[0]
    return None


def _annihilated(closer: Closer, goal: Goal, direction: Linear) -> tuple[list[Poly], Goal]:
    """Compose the recurrences of the sums that are left, until none is."""
    a, zero = [goal.space.ring.one], goal.space.ring.zero
    while goal.depth:
        options = recurrences(goal, _HIGHEST_ORDER + 1 - len(a), [direction])
        if not (option := next(options, None)):
            raise NoClosedForm
        b, rest = telescoped(goal, *option)
        composed = [zero] * (len(a) + len(b) - 1)
        for i, outer in enumerate(b):
            for k, inner in enumerate(a):
                composed[i + k] += outer * compose(inner, moving(direction, -i))
        a, terms = composed, tuple(closer.closed(rest))
        goal = simplify_goal(replace(applied(goal, b, direction), terms=terms))
    return a, goal
