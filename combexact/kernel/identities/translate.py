"""From a claim to goals, showing on the way that the claim is defined wherever it is made."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import prod

from combexact.algebra.linear import INDICES, Linear, Region, outside, zero
from combexact.algebra.projection import feasible
from combexact.algebra.rings import LARGEST_DEGREE, Poly, factors, positions
from combexact.errors import Rejected
from combexact.kernel.identities.facts import facts_of
from combexact.kernel.identities.goals import Goal, simplify_goal
from combexact.kernel.identities.piecewise import Scope, cases, first_piece
from combexact.kernel.identities.products import power, product_over, reciprocal
from combexact.kernel.identities.proposition import Proposition, conjuncts, oriented
from combexact.kernel.identities.space import MaybeUndefined
from combexact.kernel.identities.terms import Term, add, tidy
from combexact.kernel.identities.zeros import may_vanish_at_values
from combexact.syntax.building import replaced
from combexact.syntax.plain import read_plain
from combexact.syntax.text import to_text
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
    Not,
    Number,
    Pow,
    free_names,
    substitute,
    walk,
)

# Takes a bracket and a formula, which it evaluates only if the bracket is 1.
_ONLY_IF = "only if"
# A sum or product of at most this many terms is written out, if nothing else translates it.
_FEW = 40
_SPLITS_EXIST = read_plain("[0 <= l <= L]")
_HYPERGEOMETRIC = {
    "h": read_plain("C(m, z)*C(L - m, l - z)/C(L, l)"),
    "H": read_plain("Sum([s <= z]*C(m, s)*C(L - m, l - s)/C(L, l), (s, 0, m))"),
}


def goals(claim: Proposition) -> list[Goal]:
    """One goal for each part of the claim; together they imply it."""
    return [simplify_goal(goal_of(claim, part)) for part in conjuncts(claim.statement)]


def goal_of(claim: Proposition, part: Node) -> Goal:
    """The goal of one part, before simplification."""
    large, relation, small = oriented(part)
    space, (scope, guards, left_out) = claim.space, hypotheses(claim)
    node: Node = Add((large, Neg(small)))
    for guard in guards:
        node = Call(_ONLY_IF, (guard, node))
        if relation == ">":
            node = Add((node, Bracket(Not(guard.condition))))
    terms = _Translation(claim.conditions).terms(node, scope) if feasible(*scope.known) else []
    parameters = tuple(map(space.origin.variable, space.parameters))
    facts = facts_of(left_out, space, scope.values) if relation != "==" else ()
    return Goal(space, scope.known, tuple(terms), parameters, relation=relation, facts=facts)


def hypotheses(claim: Proposition) -> tuple[Scope, list[Bracket], list[Node]]:
    """The conditions as a convex scope, brackets for the other linear ones, and those left out."""
    translation = _Translation(claim.conditions)
    scope, guards, left_out = Scope(claim.space, _solved(claim)), [], []
    for condition in claim.conditions:
        try:
            pieces = translation.terms(Bracket(condition), scope)
        except Rejected:
            left_out.append(condition)  # Without a condition the goals only say more.
            continue
        if len(pieces) == 1 and pieces[0].depth == 0:
            scope = scope.assuming(*pieces[0].region)
        else:
            guards.append(Bracket(condition))
    return scope, guards, left_out


def _solved(claim: Proposition) -> dict[str, Poly]:
    """The value of each name, once linear equations among generic names are used."""
    space = claim.space
    values = {name: space.variables[name] for name in claim.names}
    for node in claim.conditions:
        if isinstance(node, Compare) and node.operators == ("==",):
            try:
                left, right = (space.polynomial(side, values) for side in node.operands)
            except Rejected:
                continue
            equation = left - right
            if equation.is_linear and not equation.is_ground and space.is_generic(equation):
                x = space.ring.gens[max(positions(equation))]
                root = x - equation / equation.coeff(x)
                values = {name: value.compose(x, root) for name, value in values.items()}
    return values


@dataclass(frozen=True)
class _Translation:
    """A term made within a scope sums over the indices that follow the scope's own."""

    given: Sequence[Node]

    def terms(self, node: Node, scope: Scope) -> list[Term]:
        if isinstance(node, Call) and node.name == _ONLY_IF:
            guard, body = node.arguments
            if isinstance(guard, Number):
                return self.terms(body, scope) if guard.value else []
        if not free_names(node):
            return _collected([Term(scope.space.polynomial(node, {}))], scope)
        if not isinstance(node, Add | Neg) and (piece := first_piece(node)):
            return [
                term
                for value, where, inner in cases(piece, scope)
                for term in self.inside(replaced(node, piece, value), where, inner, scope)
            ]
        return _collected(self.smooth(node, scope), scope)

    def inside(self, node: Node, where: Region, inner: Scope, outer: Scope) -> list[Term]:
        """The node within a region, summed over the index that `inner` may add."""
        inner, added = inner.assuming(*where), inner.level - outer.level
        terms = self.terms(node, inner) if feasible(*inner.known) else []
        return [replace(term.within(*where), depth=term.depth + added) for term in terms]

    def smooth(self, node: Node, scope: Scope) -> list[Term]:
        one = Term(scope.space.ring.one)
        match node:
            case Name(name):
                return [Term(scope.values[name])]
            case Neg(operand):
                return [term.scaled(-1) for term in self.terms(operand, scope)]
            case Add(parts):
                return [term for part in parts for term in self.terms(part, scope)]
            case Mul(parts):
                return _product([self.terms(part, scope) for part in parts], scope)
            case Div(top, bottom):
                inverse = self.one_over(bottom, node, scope)
                return _product([self.terms(top, scope), inverse], scope)
            case Pow():
                return self.power(node, scope)
            case Fold("Sum" | "Product"):
                return self.fold(node, scope)
            case Call("C", arguments):
                n, j = map(scope.linear, arguments)
                return [replace(one, factorials=((n, 1), (j, -1), (n - j, -1))).within(n)]
            case Call("factorial", (argument,)):
                n = scope.linear(argument)
                _require_nonnegative(node, [n], scope)
                return [replace(one, factorials=((n, 1),))]
            case Call("h" | "H" as name, arguments):
                for argument in arguments[:3]:
                    scope.linear(argument)
                (scope.linear if name == "h" else scope.fraction)(arguments[3])
                meaning = Call(_ONLY_IF, (_SPLITS_EXIST, _HYPERGEOMETRIC[name]))
                values = dict(zip("Llmz", arguments, strict=True))
                return self.terms(substitute(meaning, values), scope)
        raise Rejected(f"{to_text(node)} is not built from hypergeometric terms")

    def fold(self, node: Fold, scope: Scope) -> list[Term]:
        low, high = scope.linear(node.low), scope.linear(node.high)
        try:
            if node.kind == "Product":
                return self.product(node, low, high, scope)
            limits = scope.index() - low, high - scope.index()
            return self.inside(node.term, limits, scope.binding(node.index), scope)
        except MaybeUndefined:
            raise
        except Rejected:
            if feasible(*scope.known, high - low - _FEW):
                raise
        operands, nothing = [], Term(scope.space.ring(int(node.kind == "Product")))
        for i in range(_FEW):
            term = substitute(node.term, {node.index: Add((node.low, Number(i)))})
            terms = self.inside(term, (high - low - i,), scope, scope)
            operands.append(_collected([*terms, nothing.within(~(high - low - i))], scope))
        return _product(operands, scope) if nothing.top else [t for ts in operands for t in ts]

    def product(self, node: Fold, low: Linear, high: Linear, scope: Scope) -> list[Term]:
        """The product of a rational function, factor by factor."""
        some, one = scope.assuming(high - low), Term(scope.space.ring.one)
        limits = scope.index() - low, high - scope.index()
        inner = scope.binding(node.index).assuming(*limits)
        terms = self.terms(node.term, inner) if feasible(*inner.known) else [one]
        if len(terms) != 1 or terms != [Term(terms[0].top, terms[0].divisors)]:
            raise Rejected(f"{to_text(node)} is not the product of a rational function")
        operands = [[one.within(high - low)]]
        for polynomial, inverted in [
            (terms[0].top, False),
            *((d, True) for d in terms[0].divisors),
        ]:
            parts, fixed = [], scope.space.ring(polynomial.LC)
            for factor in factors(polynomial):
                if scope.level in positions(factor):
                    parts += product_over(factor, low, high, some)
                else:
                    fixed *= factor
            parts.append(power(fixed, high - low + 1, some))
            operands += [list(map(reciprocal, part)) if inverted else part for part in parts]
        return [*_product(operands, scope), one.within(~(high - low))]

    def one_over(self, bottom: Node, node: Node, scope: Scope) -> list[Term]:
        """A Product is inverted factor by factor, so that each is shown not to be 0."""
        if any(isinstance(x, Fold) and x.kind == "Product" for x in walk(bottom)):
            match bottom:
                case Fold("Product", term):
                    return self.terms(replace(bottom, term=Div(Number(1), term)), scope)
                case Mul(parts):
                    return _product([self.one_over(part, node, scope) for part in parts], scope)
                case Pow(base, Number(int(exponent))) if 0 < exponent <= LARGEST_DEGREE:
                    return _product([self.one_over(base, node, scope)] * exponent, scope)
        terms = self.terms(bottom, scope)
        # A power whose base may be 0 is one term in each of some regions, and so is its inverse.
        if isinstance(bottom, Pow | Mul) and len(terms) > 1 and _partition(terms, scope):
            inverses = (self.inverse(node, [t], scope.assuming(*t.region)) for t in terms)
            return [x.within(*t.region) for x, t in zip(inverses, terms, strict=True)]
        return [self.inverse(node, terms, scope)]

    def inverse(self, node: Node, terms: list[Term], scope: Scope) -> Term:
        if not terms:
            raise MaybeUndefined(node, scope.known)
        term, *others = terms
        if others or term.depth or term.products:
            raise Rejected(f"{to_text(node)} divides by more than one hypergeometric term")
        _require_nonnegative(node, term.support, scope)
        self.require_nonzero(node, term, scope)
        return Term(
            prod(term.divisors, start=scope.space.ring.one),
            (term.top,),
            tuple((form, -exponent) for form, exponent in term.factorials),
            tuple((base, -form) for base, form in term.powers),
        )

    def require_nonzero(self, node: Node, term: Term, scope: Scope) -> None:
        for polynomial in (term.top, *term.divisors, *(base for base, _ in term.powers)):
            if may_vanish_at_values(scope.space, polynomial, scope.known, self.given):
                raise MaybeUndefined(node, scope.known, polynomial)

    def power(self, node: Pow, scope: Scope) -> list[Term]:
        terms, exponent = self.terms(node.base, scope), scope.linear(node.exponent)
        one = Term(scope.space.ring.one)
        if exponent.is_constant and abs(exponent.constant) <= LARGEST_DEGREE:
            terms = terms if exponent.constant >= 0 else self.one_over(node.base, node, scope)
            return _product([terms] * abs(exponent.constant), scope)
        if not terms:
            _require_nonnegative(node, [exponent], scope)
            return [one.within(*zero(exponent))]
        base = terms[0]
        polynomials = (base.top, *base.divisors)
        if terms != [Term(base.top, base.divisors)] or any(
            i < INDICES for polynomial in polynomials for i in positions(polynomial)
        ):
            raise Rejected(f"in {to_text(node)} the base varies along with the exponent")
        if feasible(*scope.known, ~exponent):
            self.require_nonzero(node, base, scope.assuming(~exponent))
        below = replace(one, powers=tuple((divisor, -exponent) for divisor in base.divisors))
        return [term.times(below) for term in power(base.top, exponent, scope)]


def _partition(terms: list[Term], scope: Scope) -> bool:
    """Whether each point of the scope is in the region of exactly one term, and none is a sum."""
    left = [scope.known]
    for term in terms:
        left = [(*a, *b) for a in left for b in outside(term.region) if feasible(*a, *b)]
    meetings = (feasible(*scope.known, *a.region, *b.region) for a, b in combinations(terms, 2))
    return not (left or any(term.depth for term in terms) or any(meetings))


def _require_nonnegative(node: Node, forms: Iterable[Linear], scope: Scope) -> None:
    for form in forms:
        if feasible(*scope.known, ~form):
            raise MaybeUndefined(node, scope.assuming(~form).known)


def _product(operands: list[list[Term]], scope: Scope) -> list[Term]:
    def beside(first: Term, second: Term) -> Term:
        fresh = {scope.level + i: scope.index(first.depth + i) for i in range(second.depth)}
        return first.times(second.substitute(fresh))

    result = [Term(scope.space.ring.one)]
    for terms in operands:
        result = _collected([beside(first, second) for first in result for second in terms], scope)
    return result


def _collected(terms: Iterable[Term], scope: Scope) -> list[Term]:
    """Tidy terms, with those of one shape and region added and the zeros left out."""
    sums: dict[Hashable, Term] = {}
    for term in terms:
        if feasible(*scope.known, *term.support):
            term = tidy(term)
            key = term.shape, term.region
            sums[key] = add(sums[key], term) if key in sums else term
    return [term for term in sums.values() if term.top]
