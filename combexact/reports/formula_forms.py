"""A plain formula, bare or as a table of values."""

from collections.abc import Sequence
from dataclasses import dataclass

from combexact import progress
from combexact.documents.blocks import Display, Math, Passage, ended
from combexact.documents.tex.displays import Lines
from combexact.documents.tex.widths import width_of
from combexact.errors import InputError, unknown
from combexact.exact.rational import result
from combexact.exact.real import Value
from combexact.formulas.formula import Formula
from combexact.formulas.typesetting.breaking import break_lines
from combexact.reports.value_tables import Point, value_table
from combexact.syntax.tree import Node
from combexact.wording import amounts
from combexact.wording.notation import LINE_WIDTH, conventions

_WIDEST_LABEL = 10


@dataclass(frozen=True)
class FormulaForms:
    formula: Formula
    binomials: str
    default = "formula"

    def bare(self, point: Point) -> Display:
        values = self._values(point)
        rows = [
            self._lines(amounts.filled(self.formula.tree, values) if point else self.formula.tree)
        ]
        if point and self.formula.names <= values.keys():
            value = self._value(point)
            if isinstance(value, bool):
                rows.append([rf"\text{{({str(value).lower()})}}"])
            else:
                rows = amounts.equated(rows[0], value)
        for short in self.formula.abbreviations.values():
            rows[-1] = ended(rows[-1], ",")
            rows.append(self._lines(amounts.filled_definition(short, values)))
        return Display(rows)

    def conventions(self, form: str) -> Passage:
        return conventions([self.formula.expanded])

    def theorem(self, point: Point) -> str:
        raise InputError("a formula has no hypotheses to make a theorem of; write a claim file")

    def table(self, points: Sequence[Point]) -> str:
        self._values(points[0])
        values = [
            [self._value(point)] for point in progress.track(points, "computing", len(points))
        ]
        shown = self.formula.latex(self.binomials, width=None)
        if width_of(shown) <= _WIDEST_LABEL:
            return value_table(["Values"], points, [Math(rf"\displaystyle {shown}")], values)
        return value_table(["Values of the formula"], points, ["value"], values)

    def _lines(self, node: Node) -> Lines:
        defined = self.formula.abbreviations
        return break_lines(node, self.binomials, width=LINE_WIDTH, defined=defined)

    def _values(self, point: Point) -> Point:
        known = self.formula.names | ({"L", "l"} if "k" in self.formula.names else set())
        for name in point.keys() - known:
            raise unknown("name", name, known, "the formula does not use it")
        return {"k": point["L"] - point["l"], **point} if {"L", "l"} <= point.keys() else point

    def _value(self, point: Point) -> Value:
        value: Value = self.formula.evaluate(**{name: result(x) for name, x in point.items()})
        return value
