"""Reading a formula in a place where only certain names have a meaning."""

from dataclasses import dataclass, field, replace

from combexact.errors import InputError, unknown
from combexact.formulas.abbreviations import Abbreviations, context_of, read_in, with_loose_names
from combexact.formulas.formula import Formula
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    FOLDS,
    FUNCTIONS,
    Call,
    Name,
    Node,
    children,
    free_names,
    free_uses,
    is_condition,
)
from combexact.theory.family import FamilyDefinition, Label, VectorAlgorithms
from combexact.theory.fields import Arities


@dataclass(frozen=True)
class Vocabulary:
    """Brackets after one of the `quantities` are never a factor, even if it takes no arguments.

    `sizes`, `sets` and `labels` are as in `Context`.
    """

    arities: Arities
    abbreviations: Abbreviations = field(default_factory=dict)
    quantities: frozenset[str] = frozenset()
    sizes: frozenset[str] = frozenset()
    sets: frozenset[str] = frozenset()
    labels: tuple[Label, ...] | None = None

    @property
    def functions(self) -> frozenset[str]:
        return (
            frozenset(name for name, arity in self.arities.items() if max(arity)) | self.quantities
        )

    def including(self, arities: Arities) -> "Vocabulary":
        quantities = self.quantities - arities.keys()
        return replace(self, arities={**self.arities, **arities}, quantities=quantities)

    def naming(self, family: object) -> "Vocabulary":
        """The same, where a_d is the algorithm that the family calls so."""
        if not isinstance(family, FamilyDefinition):
            return replace(self, labels=())
        is_numbered = not isinstance(family.algorithms, VectorAlgorithms)
        return replace(self, labels=family.labels if is_numbered else None)

    def condition(self, text: str) -> Formula:
        formula = self.read(text)
        if not is_condition(formula.tree):
            raise InputError(f"{text!r} must be a relation, with ==, !=, <, <=, > or >=")
        return formula

    def number(self, text: str) -> Formula:
        formula = self.read(text)
        if is_condition(formula.tree):
            raise InputError(f"{text!r} must be a number, not a relation")
        return formula

    def ranged(self, text: str) -> tuple[str, ...]:
        r"""The new names that a relation's own clauses list, as d = 1, \dots, D does."""
        if not (new := free_names(self._tree(text)) - {*self.arities, *self.abbreviations}):
            return ()
        from combexact.formulas.reading.printed.displays import listed_names

        return tuple(sorted(new & listed_names(text)))

    def _tree(self, text: str) -> Node:
        known = context_of(self.abbreviations, self.functions, self.arities.keys() - self.functions)
        return read_in(text, replace(known, sizes=self.sizes, sets=self.sets, labels=self.labels))

    def read(self, text: str) -> Formula:
        tree = self._tree(text)
        formula = Formula(tree, self.abbreviations)
        if not formula.names <= self.arities.keys():
            formula = Formula(tree, with_loose_names(self.abbreviations, self.arities))
        for use in free_uses(formula.expanded):
            if use.name not in self.arities:
                raise self._unknown(use, tree)
            wanted, got = self.arities[use.name], len(children(use))
            if got not in wanted:
                advice = f"; write {use.name}*(...) for a product" * (wanted == (0,))
                counts = " or ".join(map(str, wanted))
                place = self._place(use.name, tree)
                raise InputError(f"{use.name}{place} takes {counts} arguments, not {got}{advice}")
        return formula

    def _unknown(self, use: Name | Call, tree: Node) -> InputError:
        kind, known = "name", [*self.arities, *self.abbreviations]
        if isinstance(use, Call):
            kind, known = "function", [*self.functions, *FUNCTIONS, *FOLDS, *self.abbreviations]
        place = self._place(use.name, tree)
        advice = "no sum around that use binds it" if place else "declare it, or define it"
        problem, _, advice = str(unknown(kind, use.name, known, advice)).partition("; ")
        return InputError(f"{problem}{place}; {advice}")

    def _place(self, name: str, tree: Node) -> str:
        """Words for the abbreviation that brings this name into the formula, if one does."""
        used = set(free_names(tree))
        if name in used:
            return ""
        for other, short in reversed(list(self.abbreviations.items())):
            if other in used:
                used |= short.uses
                if name in used:
                    return f" in the abbreviation {to_text(short.head, self.abbreviations)}"
        return ""
