"""The formula language by its definition, term by term in `Fraction`s, and random formulas."""

import math
import operator
from fractions import Fraction
from itertools import pairwise, product

from combexact.errors import Undefined
from combexact.syntax import tree as syntax

RELATIONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def whole(value):
    if value.denominator != 1:
        raise Undefined
    return int(value)


def C(n, j):
    n, j = whole(n), whole(j)
    return math.comb(n, j) if 0 <= j <= n else 0


def h(L, l, m, s):
    top = C(m, s) * C(L - m, l - s)
    return Fraction(top, C(L, l)) if C(L, l) else 0


def H(L, l, m, z):
    L, l, m = whole(L), whole(l), whole(m)
    top = sum(C(m, s) * C(L - m, l - s) for s in range(min(math.floor(z), m) + 1))
    return Fraction(top, C(L, l)) if C(L, l) else 0


def factorial(n):
    if whole(n) < 0:
        raise Undefined
    return math.factorial(int(n))


FUNCTIONS = {
    **{function.__name__: function for function in (C, h, H, factorial, abs, min, max)},
    "floor": math.floor,
    "ceil": math.ceil,
}


def naive(node, scope):
    """The value of a formula whose exponents are whole."""

    def value(part):
        return naive(part, scope)

    def span(low, high, scope=scope):
        return range(whole(naive(low, scope)), whole(naive(high, scope)) + 1)

    match node:
        case syntax.Number(number):
            return Fraction(int(number.numerator), int(number.denominator))
        case syntax.Name(name):
            return scope[name]
        case syntax.Call(name, arguments):
            return (FUNCTIONS.get(name) or scope[name])(*map(value, arguments))
        case syntax.Add(terms):
            return sum(map(value, terms))
        case syntax.Mul(factors):
            return math.prod(map(value, factors))
        case syntax.Neg(operand):
            return -value(operand)
        case syntax.Div(left, right) | syntax.Pow(left, right):
            left, right = Fraction(value(left)), value(right)
            try:
                return left / right if isinstance(node, syntax.Div) else left ** whole(right)
            except ZeroDivisionError:
                raise Undefined from None
        case syntax.Bracket(condition):
            return int(value(condition))
        case syntax.Compare(operands, operators):
            links = zip(operators, pairwise(map(value, operands)), strict=True)
            return all(RELATIONS[relation](*pair) for relation, pair in links)
        case syntax.Logic(word, operands):
            return (all if word == "and" else any)(map(value, operands))
        case syntax.Not(operand):
            return not value(operand)
        case syntax.Fold(kind, term, index, low, high):
            terms = [naive(term, {**scope, index: i}) for i in span(low, high)]
            if not terms and kind in ("Max", "Min"):
                raise Undefined
            return {"Sum": sum, "Product": math.prod, "Max": max, "Min": min}[kind](terms)
        case syntax.VectorSum(term, vector, low, high, index, first, last):
            spans = {j: span(low, high, {**scope, index: j}) for j in span(first, last)}
            vectors = (dict(zip(spans, x, strict=True)) for x in product(*spans.values()))
            return sum(naive(term, {**scope, vector: x.__getitem__}) for x in vectors)


def outcome(evaluator, node, scope):
    """The value as a `Fraction`, or the word "undefined"."""
    try:
        value = evaluator(node, scope)
    except Undefined:
        return "undefined"
    return Fraction(int(value.numerator), int(value.denominator))


def random_sum(random):
    """A fold over d of binomials and tails that enter and leave their supports, and its scope."""
    pick = random.choice
    L = pick([random.randint(4, 40), random.randint(64, 100)])
    scope = {
        "L": L,
        "l": random.randint(0, L),
        "m": random.randint(0, L),
        "e": random.randint(0, 3),
    }
    scope["eps"] = Fraction(random.randint(0, 20), 40)

    def shift():
        usual = ["0", "d", "d", "-d", "-d", "-2*d", "2*d", "1 - d", "e", "-d - e", "[d < 9]"]
        odd = ["floor(d/2)", "-ceil(d/3)", "min(d, 11)", "abs(d - 12)", "d*(d - 20)", "70*d", "d/2"]
        return pick(odd if random.random() < 0.12 else usual)

    def table():
        return f"L + {shift()}, l + {pick(['0', '-1', shift()])}, m + {pick(['0', '0', shift()])}"

    def small():
        return pick(
            [
                *(
                    "2",
                    "eps",
                    "(m + d)",
                    "(d - 7)",
                    "(d + 1/2)",
                    "(d**2 + 1)",
                    "1/(d + 9)",
                    "(-1)**d",
                ),
                *(
                    "[d <= l/L*(m - eps)]",
                    "[d != e]",
                    "[3 < d < 15]",
                    "[d > 0 and 6/d < 1]",
                    "f(d)",
                ),
                *("[C(L, d) > 500]", "max(d, 4)", "(e - 2)**(d + 4)", "eps**(2*d)", "d**(d + 4)"),
            ]
        )

    def factor():
        z = f"l/L*(m + {shift()} - eps*(L - l))"
        return pick(
            [
                *[f"H({table()}, {pick([z, z, f'ceil({z}) - 1', f'floor({z})', shift()])})"] * 3,
                *[f"C(L + {shift()}, l + {shift()})"] * 3,
                f"C({pick(['L', 'm', 'L + d + 5'])}, d + {pick('045')})**{pick('112')}",
                f"h({table()}, floor(l*m/L) + {shift()})",
                f"factorial({pick(['d + 4', 'L - d', '2*d + 9', 'abs(d - 9)'])})",
                f"(C(L - d, l) - {small()}*C(L - 2*d, l - 1))",
                pick(["C(L, l)", "Sum(C(d, j), (j, e, 3))"]),
                *[small()] * 3,
            ]
        )

    def term():
        text = "*".join(factor() for _ in range(random.randint(1, 3)))
        return text + pick(
            ["", "", "", "/C(L, l)", "/C(L, l)", f"/({factor()})", f"/(2/{factor()})"]
        )

    terms = term() if random.random() < 0.7 else f"{term()} - {term()}"
    kind = pick(["Sum"] * 12 + ["Max", "Min"])
    text = f"{kind}({terms}, (d, {random.randint(-4, 2)}, {random.randint(15, 45)}))"
    if random.random() < 0.03:
        text = f"Sum({text}, (e, 0, 20))"
    return text, {**scope, "f": lambda d: Fraction(d % 3, 2)}
