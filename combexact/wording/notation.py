"""A claim's formulas in the papers' symbols, and words for what the symbols mean."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from combexact.catalog.claims import Claim, Part
from combexact.catalog.fields import read_toml
from combexact.catalog.quantities import QUANTITIES
from combexact.documents.blocks import Display, Math, Passage
from combexact.documents.tex.displays import WIDTH, Lines
from combexact.formulas.formula import Formula
from combexact.formulas.parse import parse
from combexact.formulas.typesetting.latex import to_latex
from combexact.syntax.tree import (
    Call,
    Compare,
    Name,
    Node,
    Number,
    Sign,
    bound_names,
    children,
    free_names,
    map_children,
    spelled_names,
    walk,
)
from combexact.theory.family import FamilyDefinition
from combexact.wording.numbering import ALGORITHM, arguments_in_role, objects_from_one, with_names
from combexact.wording.printed import Printed

# Punctuation follows a displayed formula.
LINE_WIDTH = WIDTH - 0.5


@cache
def _conventions() -> dict[str, str]:
    return read_toml(Path(__file__).with_name("notation.toml"))


def marked_up(text: str) -> Passage:
    """Text of our own, in which backticks hold formulas."""
    runs = enumerate(text.split("`"))
    return [Printed(parse(run)) if number % 2 else run for number, run in runs if run]


def conventions(trees: Iterable[Node] | None = None) -> Passage:
    """The notation that statements take for granted: all of it, or what these formulas use."""
    parts = [part for tree in trees or () for part in walk(tree)]
    used = {getattr(part, "name", type(part).__name__).partition("_")[0] for part in parts}
    kept = (x for key, x in _conventions().items() if trees is None or used & {*key.split()})
    return marked_up(" ".join(" ".join(kept).split()))


def curly_quotes(text: str) -> str:
    return re.sub(r'"([^"]*)"', r"“\1”", text)


@dataclass(frozen=True)
class _InSymbols(Formula):
    symbols: Node = field(kw_only=True)

    def _for_latex(self, binomials: str) -> Node:
        return self.symbols


@dataclass(frozen=True)
class Notation:
    """Typesets the formulas of one claim."""

    claim: Claim
    binomials: str = "C"

    def printed(self, node: Node, part: Part | None = None) -> Printed:
        """Algorithms get their names if the hypotheses of the formula's `part` decide them."""
        return Printed(self._in_symbols(self._numbered(node, part)), self._defined)

    def inline(self, node: Node) -> Math:
        printed = self.printed(node)
        return Math(printed.latex(self.binomials), str(printed))

    def lines(self, node: Node, part: Part | None = None) -> Lines:
        return self.printed(node, part).lines(self.binomials, LINE_WIDTH)

    def display(self, formula: Formula) -> Display:
        """The formula in the papers' symbols, which in plain text stays as it was written."""
        symbols = self.printed(formula.tree).tree
        return Display([_InSymbols(formula.tree, formula.abbreviations, symbols=symbols)])

    def in_words(self, condition: Node) -> str | None:
        """Words for a condition such as `monotone == 1`."""
        match condition:
            case Compare((Name(name), Number(1)), ("==",)) if name in self._quantities:
                return QUANTITIES[name].as_condition
        return None

    def glossary(self) -> list[Passage]:
        """A clause for each quantity that the formulas show."""
        shown = {
            name for tree in self._trees if not self.in_words(tree) for name in free_names(tree)
        }
        shown &= self._quantities
        clauses: list[Passage] = [
            [
                Printed(self._in_symbols(quantity.written), self._defined),
                " ",
                *marked_up(quantity.meaning),
            ]
            for name, quantity in QUANTITIES.items()
            if name in shown and quantity.meaning
        ]
        if any(QUANTITIES[name].kind == "named method" for name in shown):
            clauses.append(["a quantity that is marked with a method is taken under that method"])
        if any(map(self._counts_algorithms, self.claim.parts)):
            clauses.append(["the algorithms are numbered from 0"])
        return clauses

    def conventions(self, others: Iterable[Node] = ()) -> Passage:
        """Those that the statement and these other formulas rely on."""
        of_splits = any(
            part.statement.uses_split or part.statement.uses_eps for part in self.claim.parts
        )
        return conventions([*self._trees, *others, *[Name("l")] * of_splits])

    def _counts_algorithms(self, part: Part) -> bool:
        tree = self._numbered(part.relation.expanded, part)
        is_family = isinstance(part.family, FamilyDefinition)
        return any(
            not isinstance(x, Call) and (is_family or not isinstance(x, Name))
            for x in arguments_in_role(tree, part.statement.quantities, ALGORITHM)
        )

    def _numbered(self, node: Node, part: Part | None) -> Node:
        """A claim that gives a_d a meaning of its own keeps its numbers."""
        own = set(self.claim.abbreviations).union(*map(spelled_names, self._trees))
        if part and not any(re.fullmatch(r"a(prime)*(_.*|\d+)", name) for name in own):
            node = with_names(node, part)
        return objects_from_one(node, self._symbols)

    @cached_property
    def _quantities(self) -> set[str]:
        return {name for part in self.claim.parts for name in part.statement.quantities}

    @cached_property
    def _trees(self) -> list[Node]:
        formulas = [f.tree for part in self.claim.parts for f in (part.relation, *part.given)]
        return formulas + [short.body for short in self.claim.abbreviations.values()]

    @cached_property
    def _defined(self) -> frozenset[str]:
        functions = (name for name in self._quantities if min(QUANTITIES[name].arities))
        return frozenset({*self.claim.abbreviations, *functions})

    @cached_property
    def _symbols(self) -> set[str]:
        """The symbols that cannot be confused with a name of the claim's own."""
        local = {name for tree in self._trees for node in walk(tree) for name in bound_names(node)}
        local |= {name for short in self.claim.abbreviations.values() for name in short.parameters}
        local |= {
            name for part in self.claim.parts for name in (*part.each, *part.family.parameters)
        }
        spelled = set(self.claim.abbreviations).union(*map(spelled_names, self._trees))
        taken = spelled - self._quantities
        taken |= {name.rpartition("_")[0] + "_" for name in taken}
        quantities = (QUANTITIES[name] for name in self._quantities - local)
        return {
            q.name
            for q in quantities
            if q.symbol and not taken & (free_names(parse(q.symbol)) - {*q.arguments})
        }

    def _in_symbols(self, node: Node) -> Node:
        node = map_children(node, self._in_symbols)
        if isinstance(node, Name | Call) and node.name in self._symbols:
            return _with_double_subscripts(QUANTITIES[node.name].in_symbols(children(node)))
        return node


def _with_double_subscripts(symbol: Node) -> Node:
    """In a quantity's symbol, X_(a, v) has both below the line."""
    match symbol:
        case Call(stem, (Name() as a, Name() as v)) if stem.endswith("_"):
            return Call(stem, (Sign(f"{to_latex(a)},{to_latex(v)}"),))
    return map_children(symbol, _with_double_subscripts)
