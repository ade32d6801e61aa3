"""The formula that users hold: written once, then evaluated, converted and typeset."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from combexact.documents.tex.displays import WIDTH, in_math
from combexact.errors import InputError, unknown
from combexact.exact.rational import NumberLike, exact
from combexact.exact.real import public
from combexact.files import PathLike
from combexact.formulas.abbreviations import Abbreviations, define, expand, read, with_loose_names
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.formulas.typesetting.breaking import break_lines
from combexact.formulas.typesetting.latex import to_latex
from combexact.syntax.spelling import canonical_keys
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    FOLDS,
    FUNCTIONS,
    Call,
    Node,
    free_names,
    free_uses,
    is_condition,
    substitute,
)


@dataclass(frozen=True)
class Formula:
    """A tree as it was written, with the abbreviations that it may use.

    `about_splits` says that `k` is `L - l` even where the formula does not name both.
    """

    tree: Node
    abbreviations: Abbreviations = field(default_factory=dict, hash=False)
    about_splits: bool = field(default=False, compare=False)

    @cached_property
    def expanded(self) -> Node:
        return expand(self.tree, self.abbreviations)

    @cached_property
    def names(self) -> frozenset[str]:
        """The symbols and functions that need a value."""
        return free_names(self.expanded)

    def evaluate(self, /, **values: NumberLike) -> Any:
        """The exact value: a `Rational`, a `Real` if it is irrational, or a condition's truth.

        `k` is `L - l` unless it is given.
        """
        given = {name: exact(value) for name, value in canonical_keys(values).items()}
        scope = {name: int(x) if x.denominator == 1 else x for name, x in given.items()}
        if "L" in scope and "l" in scope:
            scope.setdefault("k", scope["L"] - scope["l"])
        tree = self.expanded
        if not self.names <= scope.keys():
            tree = expand(self.tree, with_loose_names(self.abbreviations, scope))
        for use in free_uses(tree):
            if isinstance(use, Call):
                raise unknown("function", use.name, [*FUNCTIONS, *FOLDS, *self.abbreviations])
        if missing := sorted(free_names(tree) - scope.keys()):
            raise InputError(f"no value for {', '.join(missing)}; give one as {missing[0]}=1")
        value = evaluate(tree, scope)
        return bool(value) if is_condition(self.tree) else public(value)

    def latex(self, binomials: str = "C", width: float | None = WIDTH) -> str:
        r"""LaTeX for math mode, broken into lines of `width` em unless that is None.

        >>> print(formula("C(L-1, l-1)/C(L, l)").latex(binomials="binom"))
        \frac{\binom{L - 1}{\ell - 1}}{\binom{L}{\ell}}
        """
        if width is None:
            return to_latex(self._for_latex(binomials), binomials, defined=self.abbreviations)
        return in_math(self.lines(binomials, width))

    def lines(self, binomials: str = "C", width: float = WIDTH) -> list[str]:
        """The same as a single line, or as rows that each hold one `&`."""
        tree = self._for_latex(binomials)
        return break_lines(tree, binomials, width=width, defined=self.abbreviations)

    def _for_latex(self, binomials: str) -> Node:
        """The tree to typeset, in which a subclass may put a `Sign` for notation of its own."""
        return self.tree

    def sympy(self) -> Any:
        """A SymPy expression whose `subs` and `doit` give the exact value.

        >>> tail = formula("H(L, l, m, l/L*(m - eps*k))").sympy()
        >>> tail.subs({"L": 6, "l": 3, "m": 3, "eps": 1/3})
        1/2
        """
        from combexact.formulas.symbolic.conversion import to_sympy

        if self.about_splits or {"L", "l"} <= self.names:
            return to_sympy(substitute(self.expanded, {"k": parse("L - l")}))
        return to_sympy(self.expanded)

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"

    def __str__(self) -> str:
        return to_text(self.tree, self.abbreviations)

    def __repr__(self) -> str:
        return f"formula({str(self)!r})"


def formula(
    text: str, where: Mapping[str, str] | None = None, preamble: PathLike | None = None
) -> Formula:
    """Parse a formula. `where` defines abbreviations, and the TeX file `preamble` macros.

    >>> formula("C(L-1, l-1)/C(L, l)").evaluate(L=10, l=4)
    2/5
    >>> formula("Sum(P_d, (d, 0, k))", {"P_d": "C(L-d-1, l-1)/C(L, l)"}).evaluate(L=10, l=4)
    1
    """
    if preamble is not None:
        from combexact.formulas.reading.preamble import read_preamble

        text, where = read_preamble(preamble).throughout((text, where))
    abbreviations = define(where or {})
    return Formula(read(text, abbreviations), abbreviations)
