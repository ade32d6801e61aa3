"""A term as a person would write it: with binomials, and with a value wherever it is evaluated."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement, islice, pairwise, product
from math import factorial, gcd, prod

from gmpy2 import mpq

from combexact.algebra.linear import Linear, Region, zero
from combexact.algebra.projection import feasible, implies
from combexact.algebra.rings import Poly, as_polynomial, factors, without
from combexact.kernel.identities.formulas import condition
from combexact.kernel.identities.space import Space
from combexact.kernel.identities.terms import Term
from combexact.search.sums.products import with_products
from combexact.syntax.building import quotient, raised_to
from combexact.syntax.tree import Add, Bracket, Call, Neg, Node, Number, Pow

# The arguments (a, b) of C(a + b, a), or the one argument of a factorial, with an exponent of ±1.
Atom = tuple[tuple[Linear, ...], int]

_MOST_PAIRINGS, _KEPT = 12, 3
_NUDGES = range(-3, 4)
_FARTHEST = 40
_SHORTEST_RUN = 3
# The costs of a binomial, a factorial, a linear factor, a linear divisor, and a part that needs
# protection from having no value.
_BINOMIAL, _FACTORIAL, _FACTOR, _DIVISOR, _UNSAFE = 20, 28, 20, 26, 80
_WRONG = 10_000


@dataclass(frozen=True)
class Writing:
    """The formulas equal the term on `valid`, and have a value on the larger region `evaluated`."""

    term: Term
    space: Space
    valid: Region
    evaluated: Region
    # Terms that are added keep their divisors as they are, so as to share them.
    alone: bool = True
    # The products that were taken out of the term, with their exponents.
    products: tuple[tuple[Node, int], ...] = ()

    def formulas(self) -> list[Node]:
        """A few ways to write it, the best first."""
        if self.term.products:
            term, products = with_products(self.term, self.space)
            return replace(self, term=term, products=tuple(products.items())).formulas()
        single: list[Atom] = [
            ((form,), 1 if e > 0 else -1) for form, e in self.term.factorials for _ in range(abs(e))
        ]
        starts = [single, *_with_a_cancelled_factorial(single)]
        found = (pairing for atoms in starts for pairing in islice(_pairings(atoms), 200))
        pairings = dict.fromkeys(tuple(sorted(pairing)) for pairing in found)
        shortest = sorted(pairings, key=len)[:_MOST_PAIRINGS]
        improved = {self._improved(pairing) for pairing in [*shortest, tuple(single)]}
        best = sorted(improved, key=lambda atoms: (self._cost(atoms), atoms))[:_KEPT]
        return [self._formula(atoms) for atoms in best]

    @cached_property
    def _parts(self) -> tuple[mpq, Counter[Linear], list[Poly], list[Poly]]:
        """A constant, the linear factors with their exponents, and the other factors, divisors."""
        constant, linear = mpq(self.term.top.LC), Counter[Linear]()
        others: dict[int, list[Poly]] = {1: [], -1: []}
        for sign, side in (1, factors(self.term.top)), (-1, self.term.divisors):
            for factor in side:
                if cleared := self.space.cleared(factor):
                    linear[cleared[0]] += sign
                    constant /= mpq(cleared[1]) ** sign
                else:
                    others[sign].append(factor)
        return constant, linear, others[1], others[-1]

    def _rest(self, atoms: tuple[Atom, ...]) -> tuple[mpq, Counter[Linear]] | None:
        """The constant and the linear factors that are left when the atoms are taken out."""
        exponents = Counter(dict(self.term.factorials))
        for forms, sign in atoms:
            exponents[sum(forms[1:], forms[0])] -= sign
            for form in forms if len(forms) > 1 else ():
                exponents[form] += sign
        constant, linear = self._parts[0], self._parts[1].copy()
        left = sorted((form for form, exponent in exponents.items() if exponent), reverse=True)
        for high, low in pairwise(left):
            if exponent := exponents[high]:
                if high.constant - low.constant > _FARTHEST:
                    return None
                exponents[low] += exponent
                for i in range(high.constant - low.constant):
                    scale, primitive = _primitive(high - i)
                    linear[primitive] += exponent
                    constant *= mpq(scale) ** exponent
        return constant, linear

    def _cost(self, atoms: tuple[Atom, ...]) -> int:
        if (rest := self._rest(atoms)) is None:
            return _WRONG**2
        cost, risks = 0, list[Region]()
        for forms, sign in atoms:
            cost += _BINOMIAL if len(forms) > 1 else _FACTORIAL
            cost += _offset(forms[0]) if len(forms) == 1 else _offset(forms[0] + forms[1])
            cost += min(map(_offset, forms)) if len(forms) > 1 else 0
            risks += [(~form,) for form in forms if sign < 0 or len(forms) == 1]
        for form, exponent in rest[1].items():
            cost += exponent * _FACTOR if exponent >= 0 else -exponent * _DIVISOR
            cost += _offset(form) if exponent else 0
            risks += [zero(form)] * (exponent < 0)
        return cost + sum(map(self._risk, risks))

    @cached_property
    def _risks(self) -> dict[Region, int]:
        return {}

    def _risk(self, where: Region) -> int:
        if where not in self._risks:
            met = feasible(*self.evaluated, *where)
            self._risks[where] = met and (_WRONG if feasible(*self.valid, *where) else _UNSAFE)
        return self._risks[where]

    def _improved(self, atoms: tuple[Atom, ...]) -> tuple[Atom, ...]:
        """Move the arguments of one atom at a time by small constants, while that helps."""
        while True:
            before = atoms
            for i, (forms, sign) in enumerate(before):
                nudges = sorted(product(_NUDGES, repeat=len(forms)), key=lambda x: sum(map(abs, x)))
                moved = (tuple(map(Linear.__add__, forms, nudge)) for nudge in nudges)
                options = ((*atoms[:i], (new, sign), *atoms[i + 1 :]) for new in moved)
                atoms = min(options, key=self._cost)
            if atoms == before:
                return tuple(sorted(atoms))

    def _formula(self, atoms: tuple[Atom, ...]) -> Node:
        space, (_, _, top, bottom) = self.space, self._parts
        constant, linear = self._rest(atoms) or (mpq(0), Counter[Linear]())
        named = Counter[Node]()
        for forms, sign in sorted(atoms, reverse=True):
            named[self._atom(forms, sign)] += sign
        for high, length in self._runs(linear, constant):
            named[Call("C", (space.formula(high), Number(length)))] += 1
            constant *= factorial(length)
        constant, powers, top, bottom = self._powers(constant, top, bottom)
        written = Counter[Node]()
        polynomials = [
            (p.clear_denoms()[1], e) for e, side in ((1, top), (-1, bottom)) for p in side
        ]
        constant /= prod(mpq(p.LC) ** e for p, e in polynomials)
        for form, exponent in sorted(linear.items(), key=_in_reading_order):
            turn = -1 if implies(self.valid, -form) else 1
            constant *= turn ** abs(exponent)
            if exponent < 0 and feasible(*self.evaluated, *zero(form)):
                written[self._nonzero(form * turn)] += exponent
            elif exponent:
                polynomials.append((as_polynomial(form * turn, space.ring), exponent))
        polynomials.sort(key=lambda pair: len(pair[0]))
        # A minus sign goes into a difference whose sign is not known.
        for polynomial in [p for p, e in polynomials if constant < 0 and (self.alone or e > 0)]:
            odd = sum(exponent for other, exponent in polynomials if other == polynomial) % 2
            known = (cleared := space.cleared(polynomial)) and implies(self.valid, cleared[0])
            if odd and not known and min(polynomial.values()) < 0:
                polynomials = [(-p if p == polynomial else p, e) for p, e in polynomials]
                constant = -constant
                break
        for polynomial, exponent in polynomials:
            written[space.formula(polynomial)] += exponent
        signs = [
            pair for pair in powers if isinstance(pair[0], Pow) and isinstance(pair[0].base, Neg)
        ]
        others = [pair for pair in powers if pair not in signs]
        parts = [*signs, *written.items(), *others, *named.items(), *self.products]
        above, below = (
            [raised_to(node, abs(e)) for node, e in parts if e * side > 0] for side in (1, -1)
        )
        return quotient(constant, above, below)

    def _atom(self, forms: tuple[Linear, ...], sign: int) -> Node:
        if len(forms) == 1:
            return Call("factorial", (self._at_least(forms[0], 0),))
        lower = min(forms, key=lambda form: (len(form.variables), abs(form.constant), -form))
        arguments = (forms[0] + forms[1], lower)
        node: Node = Call("C", tuple(self.space.formula(form) for form in arguments))
        if sign < 0 and not all(implies(self.evaluated, form) for form in forms):
            gaps = [~form for form in forms if not implies(self.evaluated, form)]
            node = Add((node, *(Bracket(condition((f,), self.space)) for f in gaps)))
        return node

    def _at_least(self, form: Linear, least: int) -> Node:
        node = self.space.formula(form)
        return node if implies(self.evaluated, form - least) else Call("max", (node, Number(least)))

    def _nonzero(self, form: Linear) -> Node:
        if implies(self.valid, form - 1):
            return self._at_least(form, 1)
        at_zero = Bracket(condition(zero(form), self.space))
        return Add((self.space.formula(form), at_zero))

    def _runs(self, linear: Counter[Linear], constant: mpq) -> Iterator[tuple[Linear, int]]:
        """Take x(x - 1)(x - 2)/6 and the like out of the linear factors."""
        for high in sorted(linear, reverse=True):
            length = 0
            while linear[high - length] > 0:
                length += 1
            fits = length >= _SHORTEST_RUN and constant.denominator % factorial(length) == 0
            if fits and implies(self.valid, high):
                linear.subtract(high - i for i in range(length))
                yield high, length

    def _powers(
        self, constant: mpq, top: list[Poly], bottom: list[Poly]
    ) -> tuple[mpq, list[tuple[Node, int]], list[Poly], list[Poly]]:
        """The powers, each above or below, with the factors that equal their bases taken in."""
        space, origin = self.space, self.space.origin
        parity = next((form for base, form in self.term.powers if base == -1), origin)
        numbers: dict[tuple[Linear, int], int] = {}
        found: list[tuple[Node, int]] = []
        for base, form in self.term.powers:
            side = -1 if max(form.slope) <= 0 else 1
            if base.is_ground and base != -1:
                prime, times = int(base.LC), gcd(*form.slope)
                while constant.numerator % prime == 0 or constant.denominator % prime == 0:
                    step = 1 if constant.numerator % prime == 0 else -1
                    form, constant = form + step, constant / mpq(prime) ** step
                times = gcd(times, form.constant)
                form = Linear(tuple(a // times for a in form.slope), form.constant // times)
                numbers[form * side, side] = numbers.get((form * side, side), 1) * prime**times
            elif base != -1:
                for factors_here, step in (top, 1), (bottom, -1):
                    form += step * factors_here.count(base) * (side > 0 or step < 0)
                top = top if side < 0 else without(top, [base] * len(top))
                bottom = without(bottom, [base] * len(bottom))
                if base.coeff(1) < 0 and _odd(parity) == _odd(form) and not parity.is_constant:
                    base, parity, constant = -base, origin, constant * (1 - form.constant % 2 * 2)
                clamped = side > 0 and implies(self.valid, form)
                exponent = self._at_least(form, 0) if clamped else space.formula(form * side)
                found.append((Pow(space.formula(base), exponent), side))
        signs = [] if parity.is_constant else [((parity, 1), -1)]
        bases = [
            (
                Pow(space.formula(space.ring(base)), space.formula(form)),
                side,
            )
            for (form, side), base in [*signs, *numbers.items()]
        ]
        return constant, [*bases, *found], top, bottom


def _with_a_cancelled_factorial(single: list[Atom]) -> Iterator[list[Atom]]:
    """Both sides of the line times x!, where that may give a ratio such as C(L - m, l)/C(L, l)."""
    above, below = ([forms[0] for forms, sign in single if sign == side] for side in (1, -1))
    gaps = Counter(Linear((a - b).slope) for a in set(above) for b in set(below))
    for gap in sorted(gaps):
        if -gap in gaps and not gap.is_constant:
            yield [*single, ((gap,), 1), ((gap,), -1)]


def _pairings(single: list[Atom]) -> Iterator[list[Atom]]:
    """Ways to join factorials into binomials, if the arguments may be off by constants."""
    joined = False
    for whole in dict.fromkeys(single):
        (n,), sign = whole
        parts = [atom for atom in dict.fromkeys(single) if atom[1] != sign]
        for first, second in combinations_with_replacement(parts, 2):
            (a,), (b,) = first[0], second[0]
            rest = Counter(single) - Counter([whole, first, second])
            if (a + b - n).is_constant and rest.total() == len(single) - 3:
                joined = True
                yield from ([((a, b), sign), *more] for more in _pairings(list(rest.elements())))
    if not joined:
        yield single


def _primitive(form: Linear) -> tuple[int, Linear]:
    """The form as a multiple of one with no common factor and a positive first coefficient."""
    scale = gcd(*form.slope, form.constant) * (1 if next(filter(None, form.slope)) > 0 else -1)
    return scale, Linear(tuple(a // scale for a in form.slope), form.constant // scale)


def _offset(form: Linear) -> int:
    """The cost of a constant in an argument."""
    return min(abs(form.constant), 3) + (form.constant != 0)


def _in_reading_order(pair: tuple[Linear, int]) -> tuple[list[int], int]:
    return sorted(pair[0].variables), abs(pair[0].constant)


def _odd(form: Linear) -> list[int]:
    return [a % 2 for a in form.slope]
