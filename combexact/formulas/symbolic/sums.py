"""Sums, products and extremes for SymPy. An empty sum is 0, and no closed form is ever guessed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import count, product
from typing import ClassVar, TypeAlias

from sympy import Add, Integer, Mul, Symbol, Tuple, nan

from combexact import limits
from combexact.errors import Undefined
from combexact.formulas.symbolic.functions import (
    ExactFunction,
    Expr,
    Greatest,
    Least,
    Printer,
    value_of,
    without_floats,
)
from combexact.syntax.values import whole

_Rule: TypeAlias = Mapping[Expr, Expr]


class _Binder(ExactFunction):
    """A function of (term, variable, ...) that is written out once nothing in it is unknown."""

    # For each argument that declares a variable, the arguments in which it is bound.
    scopes: ClassVar[dict[int, tuple[int, ...]]]

    @classmethod
    def eval(cls, *arguments: Expr) -> Expr | None:
        return None if cls.unknowns(arguments) else cls.written_out(*arguments)

    @classmethod
    def written_out(cls, *arguments: Expr) -> Expr | None:
        try:
            terms = cls.terms(*arguments)
            return None if terms is None else cls.combine(*terms)
        except Undefined:
            return nan

    @classmethod
    def terms(cls, *arguments: Expr) -> Iterator[Expr] | None:
        """None while the limits are not numbers."""
        term, index, low, high = arguments
        if not (low.is_number and high.is_number):
            return None
        return (term.xreplace({index: Integer(j)}) for j in _span(low, high))

    combine: ClassVar[Callable[..., Expr]] = Add

    @classmethod
    def unknowns(cls, arguments: tuple[Expr, ...]) -> set[Expr]:
        return {
            symbol
            for place, argument in enumerate(arguments)
            for symbol in argument.free_symbols - cls.bound_at(place, arguments)
        }

    @classmethod
    def bound_at(cls, place: int, arguments: tuple[Expr, ...]) -> set[Expr]:
        return {arguments[i] for i, scope in cls.scopes.items() if place in (i, *scope)}

    @property
    def free_symbols(self) -> set[Expr]:
        return self.unknowns(self.args)

    def doit(self, **hints: bool) -> Expr:
        written = self.written_out(*self.args)
        return super().doit(**hints) if written is None else written.doit(**hints)

    def _eval_subs(self, old: Expr, new: Expr) -> Expr:
        return self._replaced({old: new}, lambda x, rule: x._subs(old, rule[old]) if rule else x)

    def _xreplace(self, rule: _Rule) -> tuple[Expr, bool]:
        if self in rule or not isinstance(rule, Mapping):
            return super()._xreplace(rule)
        replaced = self._replaced(rule, lambda x, visible: x.xreplace(visible))
        return replaced, replaced != self

    def _replaced(self, rule: _Rule, apply: Callable[[Expr, _Rule], Expr]) -> Expr:
        """The rule applied outside the variables' reach; one that would capture is renamed."""
        rule = {old: without_floats(new) for old, new in rule.items()}
        incoming = {symbol for new in rule.values() for symbol in new.free_symbols}
        arguments = list(self.args)
        for i, scope in self.scopes.items():
            if (variable := arguments[i]) in incoming:
                names = (Symbol(f"{variable}{n}") for n in count(1))
                fresh = next(x for x in names if x not in incoming and not Tuple(*arguments).has(x))
                for place in (i, *scope):
                    arguments[place] = arguments[place].xreplace({variable: fresh})
        hidden = [self.bound_at(place, tuple(arguments)) for place in range(len(arguments))]
        return self.func(
            *(
                apply(x, {old: new for old, new in rule.items() if not old.free_symbols & bound})
                for x, bound in zip(arguments, hidden, strict=True)
            )
        )

    def typeset(self, printer: Printer) -> str:
        term, *others = (printer._print(argument) for argument in self.args)
        if self.args[0].is_Add or self.args[0].could_extract_minus_sign():
            term = rf"\left({term}\right)"
        written = f"{self.tex.format(*others)} {term}"
        return written if printer._print_level <= 1 else rf"\left({written}\right)"


def _span(low: Expr, high: Expr) -> range:
    first, last = (whole(value_of(limit), "the limit of a sum") for limit in (low, high))
    limits.check("a sum or product", last - first + 1, limits.SUM_TERMS, "terms")
    return range(first, last + 1)


class SumOver(_Binder):
    scopes: ClassVar = {1: (0,)}
    text, tex = "Sum({}, ({}, {}, {}))", r"\sum_{{{}={}}}^{{{}}}"


class ProductOver(_Binder):
    scopes = SumOver.scopes
    text, tex = "Product({}, ({}, {}, {}))", r"\prod_{{{}={}}}^{{{}}}"
    combine = Mul


class MaxOver(_Binder):
    scopes = SumOver.scopes
    text, tex = "Max({}, ({}, {}, {}))", r"\max_{{{}={},\dots,{}}}"
    combine = staticmethod(lambda *terms: Greatest(*terms) if terms else nan)


class MinOver(_Binder):
    scopes = SumOver.scopes
    text, tex = "Min({}, ({}, {}, {}))", r"\min_{{{}={},\dots,{}}}"
    combine = staticmethod(lambda *terms: Least(*terms) if terms else nan)


class VectorSum(_Binder):
    """The arguments are those of `syntax.VectorSum`."""

    scopes: ClassVar = {1: (0,), 4: (2, 3)}
    text = "Sum({0}, ({1}({4}), {2}, {3}), ({4}, {5}, {6}))"
    tex = r"\sum_{{\substack{{{1} \le {0}_{{{3}}} \le {2} \\ {3}={4},\dots,{5}}}}}"

    @classmethod
    def terms(cls, *arguments: Expr) -> Iterator[Expr] | None:
        term, vector, low, high, index, first, last = arguments
        if Tuple(first, last).free_symbols or Tuple(low, high).free_symbols - {index}:
            return None
        spans = [
            _span(*Tuple(low, high).xreplace({index: Integer(j)}).args) for j in _span(first, last)
        ]
        limits.check("a sum or product", math.prod(map(len, spans)), limits.SUM_TERMS, "terms")
        return (term.xreplace({vector: Tuple(first, *entries)}) for entries in product(*spans))


class Entry(ExactFunction):
    """An entry of a vector, which is a symbol or the tuple (first position, *entries)."""

    text, tex = "{}({})", "{}_{{{}}}"

    @classmethod
    def eval(cls, *arguments: Expr) -> Expr | None:
        vector, position = arguments
        if not (isinstance(vector, Tuple) and position.is_number):
            return None
        offset = position - vector[0]
        return vector[offset + 1] if offset.is_Integer and 0 <= offset < len(vector) - 1 else nan
