"""The sign of a smooth function of eps on an interval, certified by interval arithmetic.

It is bisection with a test of monotonicity, as in Moore, "Interval Analysis". A curve is a formula
in eps of sums, products, powers, exp and log. Curves are analytic inside the intervals where they
are used, so one that is monotone and not constant is strictly monotone.
"""

from functools import lru_cache
from math import prod
from typing import TYPE_CHECKING, Any

from gmpy2 import mpq

from combexact.errors import Undecided, Undefined
from combexact.exact import real
from combexact.exact.enclosures import Interval, interval_operation, interval_sign, intervals
from combexact.exact.rational import Exact, simplest_between
from combexact.syntax.tree import Add, Call, Mul, Name, Node, Number, Pow, children, walk
from combexact.syntax.values import value_of, whole

if TYPE_CHECKING:
    from mpmath.ctx_iv import MPIntervalContext

_PRECISION = 128
_SLIVER = mpq(1, 2**60)
_MOST_PIECES = 300
_EXPANDED_POWERS = range(-99, 100)


@lru_cache(maxsize=10_000)
def first_run(curve: Node, low: Exact, high: Exact) -> tuple[int | None, Exact]:
    """(s, end), where the curve certainly has the sign s strictly between `low` and `end`.

    If s is None, the sign could not be certified there.
    """
    run, start, ends = None, low, [high]
    for _ in range(_MOST_PIECES):
        end = ends[-1]
        found = _sign_between(curve, start, end)
        if found is None:
            if end - start < _SLIVER:
                return (None, end) if run is None else (run, start)
            # A simple dividing point sooner or later hits a rational root exactly.
            quarter = mpq(end - start, 4)
            ends.append(simplest_between(start + quarter, end - quarter))
            continue
        if run is not None and found != run:
            return run, start
        run, start = found, ends.pop()
        if not ends or _sign_at(curve, start) != run:
            return run, start
    return (None, high) if run is None else (run, start)


def _sign_at(curve: Node, eps: Exact) -> int | None:
    try:
        return real.sign(value_of(curve, {"eps": eps}))
    except (Undefined, Undecided):
        return None


def _sign_between(curve: Node, low: Exact, high: Exact) -> int | None:
    if found := interval_sign(_values(curve, low, high)):
        return found
    slopes = _slopes(curve, low, high)
    if slopes.a >= 0 or slopes.b <= 0:
        # The extremes are at the ends.
        least, most = (_sign_at(curve, x) for x in ((low, high) if slopes.a >= 0 else (high, low)))
        if least in (0, 1) or most in (0, -1):
            return _sign_at(curve, simplest_between(low, high))
    return 0 if _cancels(curve) else None


@lru_cache(maxsize=2**13)
def _values(curve: Node, low: Exact, high: Exact) -> Interval:
    """An interval that holds them. The cases of a bound mostly differ only in its outer parts."""
    context = intervals(_PRECISION)
    if isinstance(curve, Number):
        return _constant(curve.value)
    if isinstance(curve, Name):
        return context.mpf([_constant(low).a, _constant(high).b])
    first, *others = parts = [_values(part, low, high) for part in children(curve)]
    if isinstance(curve, Add | Mul):
        return sum(others, first) if isinstance(curve, Add) else first * parts[-1]
    return _operation(curve.name if isinstance(curve, Call) else "**", parts, context)


@lru_cache(maxsize=2**10)
def _constant(value: Exact) -> Interval:
    return real.enclose(value, intervals(_PRECISION))


def _slopes(curve: Node, low: Exact, high: Exact) -> Interval:
    """The same for the derivative."""
    context = intervals(_PRECISION)
    if isinstance(curve, Number | Name):
        return context.one if isinstance(curve, Name) else context.zero
    parts = [(_values(part, low, high), _slopes(part, low, high)) for part in children(curve)]
    (x, dx), (y, dy), value = parts[0], parts[-1], _values(curve, low, high)
    match curve:
        case Add():
            return sum((dz for _, dz in parts[1:]), dx)
        case Mul():
            return dx * y + x * dy
        case Call(name):
            return value * dx if name == "exp" else dx / x
        case Pow(_, Number(exponent)):
            return y * _operation("**", [x, _constant(exponent - 1)], context) * dx
    return value * (dy * _operation("log", [x], context) + y * dx / x)


def _operation(operation: str, operands: list[Interval], context: "MPIntervalContext") -> Interval:
    """An interval operation that is sharp at 0, where bounds often touch what they bound."""
    x, y = operands[0], operands[-1]
    if operation == "**" and x.a == 0 < x.b < context.inf and interval_sign(y):
        at_top = interval_operation("**", [x.b, y], context)
        return context.mpf([0, at_top.b] if y.a > 0 else [at_top.a, "inf"])
    value = interval_operation(operation, operands, context)
    if operation == "exp" and 0 in (x.a, x.b):
        return context.mpf([1 if x.a == 0 else value.a, 1 if x.b == 0 else value.b])
    return value


@lru_cache(maxsize=10_000)
def _cancels(curve: Node) -> bool:
    """Whether the curve is 0 as a rational function of eps and of its transcendental parts."""
    if _sign_at(curve, mpq(1_000_003, 3_000_017)):
        return False
    # SymPy is slow to load, and few claims get this far.
    from combexact.algebra.rings import ring_of

    atoms = [*dict.fromkeys(node for node in walk(curve) if not _is_rational_operation(node))]
    fractions = ring_of(len(atoms)).to_field()

    def fraction(node: Node) -> Any:
        if isinstance(node, Number):
            return fractions(mpq(node.value))
        if not _is_rational_operation(node):
            return fractions.gens[atoms.index(node)]
        if isinstance(node, Pow):
            return fraction(node.base) ** whole(value_of(node.exponent, {}), "an exponent")
        return (sum if isinstance(node, Add) else prod)(map(fraction, children(node)))

    return not fraction(curve)


def _is_rational_operation(node: Node) -> bool:
    if isinstance(node, Pow):
        return isinstance(node.exponent, Number) and node.exponent.value in _EXPANDED_POWERS
    return isinstance(node, Number | Add | Mul)
