"""Random formula trees, and their values at a few points."""

from random import Random

from gmpy2 import mpq
from hypothesis import strategies as st

from combexact.errors import TooLarge, Undecided, Undefined
from combexact.exact.real import is_rational
from combexact.formulas.abbreviations import define, expand
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.syntax.tree import (
    FOLDS,
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Logic,
    Mul,
    Name,
    Neg,
    Not,
    Number,
    Pow,
    VectorSum,
    map_children,
)
from combexact.syntax.values import RELATIONS

SYMBOLS = ("L", "l", "m", "eps", "x", "j")
# Names whose spelling could be mistaken for something else in print.
AWKWARD = (
    "m0", "s0", "D2", "e", "h", "C", "H", "C1", "h1", "Q1", "t1", "c", "ell", "epsilon", "delta",
    "Delta", "Delta_L", "Delta_local", "sigma", "CCV", "Q", "Q_strict", "R", "R_strict",
    "Q_max_deviation", "mean_deviation", "xprime", "x_max", "a_b_c", "x1y",
)  # fmt: skip
ARITIES = {
    "C": 2, "H": 4, "h": 4, "min": 2, "max": 3, "factorial": 1, "floor": 1, "ceil": 1, "abs": 1,
    "exp": 1, "log": 1, "sqrt": 1,
}  # fmt: skip
FUNCTIONS = {"P": 1, "n": 1, "Q": 1, "Q_strict": 1, "rho": 2, "Gamma": 2}
ABBREVIATIONS = define(
    {
        "s_d(eps)": "m + d - 2*eps",
        "P_0": "7",
        "P_d": "d**2 + L",
        "Pprime_d": "3 - d",
        "W(a, b)": "a - b",
    }
)
_USES = {"s_": 2, "P_": 1, "Pprime_": 1, "W": 2}
_NUMBERS = [
    *map(Number, (0, 1, 2, 3, 12, -2, mpq(2, 3))),
    *map(parse, ("1.5", ".5", "5%", "2e1", "1e-1")),
]


class Grower:
    """Grows trees from a seed, which gives far more variety per example than shrinking does."""

    def __init__(self, seed, awkward):
        self.random = Random(seed)
        self.awkward = awkward
        self.names = SYMBOLS + tuple(self.random.sample(AWKWARD, 5) if awkward else ())
        self.arities = ARITIES | (FUNCTIONS | _USES if awkward else {})

    def several(self, grow, depth, vectors):
        return tuple(grow(depth - 1, vectors) for _ in range(self.random.randint(2, 3)))

    def whole(self):
        choice = self.random.choice
        base = choice([Number(0), Number(1), Number(3), Name("l"), Name("m"), Name("L")])
        return choice([base, base, Add((base, Neg(Number(1))))])

    def number(self, depth, vectors=()):
        choice = self.random.choice
        if depth <= 0 or self.random.random() < 0.1:
            entries = [Call(vector, (Number(1),)) for vector in vectors]
            return choice([choice(_NUMBERS), *[Name(choice(self.names))] * 2, *entries])

        def below(scope=vectors):
            return self.number(depth - 1, scope)

        match choice("++***//-^[SSVfff"):
            case "+":
                return Add(self.several(self.number, depth, vectors))
            case "*":
                return Mul(self.several(self.number, depth, vectors))
            case "/":
                return Div(below(), below())
            case "-":
                return Neg(below())
            case "^":
                return Pow(below(), self.whole())
            case "[":
                return Bracket(self.condition(depth - 1, vectors))
            case "S":
                return Fold(choice(FOLDS), below(), choice(self.names), Number(1), self.whole())
            case "V":
                vector = choice(["t", "u1", "R", "s"] if self.awkward else ["t"])
                term = below((*vectors, vector)) if vector not in self.names else below()
                return VectorSum(
                    term,
                    vector + "z" * (vector in self.names),
                    Name("j"),
                    Number(2),
                    "j",
                    Number(1),
                    Number(2),
                )
        name = choice(list(self.arities))
        counted = name in ("C", "H", "h", "factorial", "exp")
        arguments = [self.whole() if counted else below() for _ in range(self.arities[name])]
        if name == "H":
            arguments[-1] = below()
        return Call(name, tuple(arguments))

    def condition(self, depth, vectors=()):
        kind = self.random.random()
        if depth > 1 and kind < 0.3:
            return Logic(
                self.random.choice(["and", "or"]), self.several(self.condition, depth, vectors)
            )
        if depth > 1 and kind < 0.4:
            return Not(self.condition(depth - 1, vectors))
        operands = self.several(self.number, depth, vectors)
        return Compare(operands, tuple(self.random.choice(list(RELATIONS)) for _ in operands[1:]))


def grow(seed, depth, awkward=True):
    grower = Grower(seed, awkward)
    return grower.condition(depth) if seed % 5 == 0 else grower.number(depth)


def trees(depth, awkward=True):
    return st.integers(0, 2**32).map(lambda seed: grow(seed, depth, awkward))


def point(seed):
    """Values for every symbol, all different but the sizes."""
    random = Random(seed)
    values = {name: mpq(random.randint(1, 99), 7) for name in AWKWARD}
    sizes = {"L": 4, "l": random.randint(1, 3), "m": random.randint(0, 3)}
    return values | sizes | {"eps": mpq(1, 4), "x": mpq(-5, 3), "j": 2}


def value(tree, seed):
    """The exact value, 30 digits of an irrational one, or None."""
    scope = point(seed)

    def apart(node):
        # Q is both a symbol and a function, and Q(eps) is Q.
        node = map_children(node, apart)
        return (
            Call(f"{node.name}()", node.arguments)
            if isinstance(node, Call) and node.name in FUNCTIONS
            else node
        )

    for i, name in enumerate(FUNCTIONS):
        offset = scope.get(name, 0)
        scope[f"{name}()"] = lambda x, y=0, i=i, offset=offset: (
            (i + 2) * (x - mpq(1, 4)) + 9 * y + offset
        )
    try:
        result = evaluate(apart(expand(tree, ABBREVIATIONS)), scope)
        return result if is_rational(result) else result.decimal(30)
    except (Undefined, Undecided, TooLarge):
        return None
