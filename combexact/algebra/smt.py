"""Conditions put to z3. Only the answer "nothing meets them" is relied on.

Each solver has a z3 context of its own, so no answer depends on what the process asked before, and
threads share nothing. z3 counts its own steps, so the machine's load matters only to a timeout.
"""

from collections.abc import Collection, Iterable, Sequence
from time import monotonic
from typing import Any

import z3
from gmpy2 import mpq

from combexact.algebra.smtlib import BITS, meaning_of, unknown_name
from combexact.budget import seconds_left, tick
from combexact.errors import Rejected
from combexact.exact.rational import Exact
from combexact.syntax.tree import Node, free_names

_STEPS, _POLYNOMIAL_STEPS = 20_000_000, 2_000_000
# Its procedures for polynomials and for Diophantine equations count their steps too rarely.
_POLYNOMIAL_SECONDS, _LONGEST_WAIT = 5, 30


class Solver:
    """The points at which some conditions are defined and true. Names are integers, or `real`.

    A `polynomial` solver takes z3's procedures for polynomial inequalities, which are complete
    where all names are real.
    """

    def __init__(
        self,
        conditions: Iterable[Node],
        real: Collection[str] = (),
        polynomial: bool = False,
        steps: int = 0,
    ) -> None:
        self.real, self._context = real, z3.Context()
        self._terms: dict[Node, Any] = {}
        self._seconds = _POLYNOMIAL_SECONDS if polynomial else _LONGEST_WAIT
        conditions = [*conditions]
        if not polynomial:
            self._z3 = z3.SimpleSolver(ctx=self._context)
        elif real and all(free_names(x) <= {*real} for x in conditions):
            self._z3 = z3.SolverFor("QF_NRA", ctx=self._context)
        else:
            self._z3 = z3.Solver(ctx=self._context)
        self._z3.set(rlimit=steps or (_POLYNOMIAL_STEPS if polynomial else _STEPS), ctrl_c=False)
        self.add(*conditions)

    def add(self, *conditions: Node) -> None:
        self._z3.add(*self._parsed(conditions))

    def add_script(self, text: str) -> None:
        """Declarations and assertions in SMT-LIB."""
        self._z3.add(z3.parse_smt2_string(text, ctx=self._context))

    def excludes(self, *conditions: Node) -> bool:
        """True only if no point meets these too."""
        return self.check(*conditions) is False

    def check(self, *conditions: Node) -> bool | None:
        """Whether a point meets these too, or None if z3 cannot tell."""
        assumptions = self._parsed(conditions)
        while True:
            tick()
            seconds, started = min(self._seconds, seconds_left()), monotonic()
            self._z3.set(timeout=max(int(1000 * seconds), 0) + 1)
            if (answer := str(self._z3.check(*assumptions))) != "unknown":
                return answer == "sat"
            # z3 reads the wall clock, so on a busy machine a deadline may still have time left.
            if seconds == self._seconds or monotonic() - started < seconds:
                return None

    def values(self, names: Iterable[str]) -> dict[str, Exact] | None:
        """Those at the point that the last check found, unless one is irrational."""

        model, found = self._z3.model(), dict[str, Exact]()
        for name in names:
            unknown = (z3.Real if name in self.real else z3.Int)(unknown_name(name), self._context)
            if z3.is_algebraic_value(value := model.eval(unknown, model_completion=True)):
                return None
            rational = mpq(value.as_string())
            found[name] = int(rational) if rational.denominator == 1 else rational
        return found

    def conflicting(self, conditions: Sequence[Node]) -> list[int]:
        """The places of some of these that no point meets together, after a check of them all."""
        core = {term.get_id() for term in self._z3.unsat_core()}
        return [n for n, term in enumerate(self._parsed(conditions)) if term.get_id() in core]

    def _parsed(self, conditions: Sequence[Node]) -> list[Any]:

        terms = [self._terms.get(condition) for condition in conditions]
        if new := [x for x, term in zip(conditions, terms, strict=True) if term is None]:
            meanings = [*map(meaning_of, new)]
            if any(not meaning.floored.isdisjoint(self.real) for meaning in meanings):
                raise Rejected("z3 is not asked about the floor of a real")
            names = sorted(frozenset[str]().union(*(meaning.names for meaning in meanings)))
            text = [*map(self._declaration, names)]
            text += [f"(assert {meaning.holds})" for meaning in meanings]
            parsed = z3.parse_smt2_string("".join(text), ctx=self._context)
            self._terms.update(zip(new, parsed, strict=True))
            terms = [self._terms[condition] for condition in conditions]
        return terms

    def _declaration(self, name: str) -> str:
        kind = "(Int) Bool" if name.endswith(BITS) else "() Real" if name in self.real else "() Int"
        return f"(declare-fun |{unknown_name(name)}| {kind})"
