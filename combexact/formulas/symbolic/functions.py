"""SymPy functions that keep our conventions, which SymPy's own binomial and Sum do not.

Each waits until its arguments are numbers and then takes its exact value, or nan if it has none.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import ClassVar, Protocol, Self, TypeAlias, cast

import sympy
from sympy import Add, Float, Function, Integer, Mul, nan

from combexact.errors import Undefined
from combexact.exact import real
from combexact.exact.rational import Exact, exact
from combexact.formulas.evaluate import evaluate
from combexact.syntax import tree as syntax
from combexact.syntax.values import RELATIONS

Expr: TypeAlias = sympy.Expr


class Printer(Protocol):
    _print_level: int

    def _print(self, expr: Expr) -> str: ...


def number(value: Exact) -> Expr:
    return sympy.Rational(int(value.numerator), int(value.denominator))


def without_floats(expr: Expr) -> Expr:
    expr = sympy.sympify(expr, strict=True)
    floats = {x: number(exact(float(x))) for x in expr.atoms(Float)}
    return expr.xreplace(floats) if floats else expr


def value_of(expr: Expr) -> real.Value:
    """A SymPy number as one of ours, so that no rounding decides a comparison or a floor."""
    if expr.is_Rational:
        return expr.p if expr.q == 1 else exact(expr)
    rules: dict[type, object] = {
        Add: lambda *terms: sum(terms),
        Mul: lambda *factors: math.prod(factors),
        sympy.Pow: real.power,
        sympy.exp: real.exp,
        sympy.log: real.log,
        sympy.Abs: abs,
        type(sympy.E): lambda: real.exp(1),
    }
    if expr.func not in rules:
        raise Undefined(f"{expr} has no exact value")
    return cast(Callable[..., real.Value], rules[expr.func])(*map(value_of, expr.args))


class ExactFunction(Function):
    """`text` and `tex` are patterns over the printed arguments."""

    is_commutative = True
    text: ClassVar[str] = ""
    tex: ClassVar[str]

    def __new__(cls, *arguments: Expr, **options: bool) -> Self:
        return super().__new__(cls, *map(without_floats, arguments), **options)

    @classmethod
    def eval(cls, *arguments: Expr) -> Expr | None:
        if not all(argument.is_number for argument in arguments):
            return None
        try:
            return cls.at(*arguments)
        except Undefined:
            return nan

    @classmethod
    def at(cls, *numbers: Expr) -> Expr:
        scope = {f"x{i}": value_of(x) for i, x in enumerate(numbers)}
        call = syntax.Call(cls.__name__, tuple(map(syntax.Name, scope)))
        return number(exact(evaluate(call, scope)))

    # A float becomes a fraction on its way in, before any arithmetic can round it.
    def _eval_subs(self, old: Expr, new: Expr) -> Expr:
        return self.func(*(argument._subs(old, without_floats(new)) for argument in self.args))

    def _xreplace(self, rule: Mapping[Expr, Expr]) -> tuple[Expr, bool]:
        if isinstance(rule, Mapping):
            rule = {old: without_floats(new) for old, new in rule.items()}
        return super()._xreplace(rule)

    def _eval_evalf(self, precision: int) -> None:
        return None

    def _sympystr(self, printer: Printer) -> str:
        printed = [printer._print(argument) for argument in self.args]
        return self.text.format(*printed) or f"{self.func.__name__}({', '.join(printed)})"

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        written = self.typeset(printer)
        return written if exp is None else rf"\left({written}\right)^{{{exp}}}"

    def typeset(self, printer: Printer) -> str:
        printed = [printer._print(argument) for argument in self.args]
        return self.tex.format(*printed, all=", ".join(printed))


class C(ExactFunction):
    tex = "C_{{{}}}^{{{}}}"


class H(ExactFunction):
    tex = r"H_{{{}}}^{{{},{}}}\left({}\right)"


class h(ExactFunction):
    tex = r"h_{{{}}}^{{{},{}}}\left({}\right)"


class floor(ExactFunction):
    tex = r"\left\lfloor {} \right\rfloor"


class ceil(ExactFunction):
    tex = r"\left\lceil {} \right\rceil"


class Least(ExactFunction):
    tex = r"\min\left({all}\right)"

    @classmethod
    def at(cls, *numbers: Expr) -> Expr:
        return min(numbers, key=value_of)


class Greatest(ExactFunction):
    tex = r"\max\left({all}\right)"

    @classmethod
    def at(cls, *numbers: Expr) -> Expr:
        return max(numbers, key=value_of)


class _Bracket(ExactFunction):
    """1 if the relation holds between the two arguments, or else 0."""

    relation: ClassVar[str]

    @classmethod
    def at(cls, *numbers: Expr) -> Expr:
        return Integer(int(RELATIONS[cls.relation](*map(value_of, numbers))))


class IsEqual(_Bracket):
    relation, text, tex = "==", "[{} == {}]", r"\left[{} = {}\right]"


class IsLess(_Bracket):
    relation, text, tex = "<", "[{} < {}]", r"\left[{} < {}\right]"


class IsAtMost(_Bracket):
    relation, text, tex = "<=", "[{} <= {}]", r"\left[{} \le {}\right]"


class Both(ExactFunction):
    """The product of two brackets, of which the second needs no value if the first is 0."""

    text, tex = "(({})*({}))", r"\left({}\right) \left({}\right)"

    @classmethod
    def eval(cls, *arguments: Expr) -> Expr | None:
        first, second = arguments
        return (second if first == 1 else first) if first.is_number else None
