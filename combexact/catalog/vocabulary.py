"""Reading a formula in a place where only certain names have a meaning."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from combexact.errors import InputError, unknown
from combexact.formulas.abbreviations import Abbreviations, read
from combexact.formulas.formula import Formula
from combexact.formulas.syntax import FOLDS, FUNCTIONS, Call, children, free_uses, is_condition

# Maps a name to the numbers of arguments that it takes; a symbol takes 0.
Arities = Mapping[str, tuple[int, ...]]


def symbols(names: Iterable[str]) -> Arities:
    return dict.fromkeys(names, (0,))


@dataclass(frozen=True)
class Vocabulary:
    arities: Arities
    abbreviations: Abbreviations = field(default_factory=dict)

    @property
    def functions(self) -> frozenset[str]:
        return frozenset(name for name, arity in self.arities.items() if max(arity))

    def including(self, arities: Arities) -> "Vocabulary":
        return Vocabulary({**self.arities, **arities}, self.abbreviations)

    def condition(self, text: str) -> Formula:
        formula = self._read(text)
        if not is_condition(formula.tree):
            raise InputError(f"{text!r} must be a relation, with ==, !=, <, <=, > or >=")
        return formula

    def number(self, text: str) -> Formula:
        formula = self._read(text)
        if is_condition(formula.tree):
            raise InputError(f"{text!r} must be a number, not a relation")
        return formula

    def _read(self, text: str) -> Formula:
        tree = read(text, self.abbreviations, self.functions, self.arities.keys() - self.functions)
        formula = Formula(tree, self.abbreviations)
        for use in free_uses(formula.expanded):
            if use.name not in self.arities:
                if isinstance(use, Call):
                    known = [*self.functions, *FUNCTIONS, *FOLDS, *self.abbreviations]
                    raise unknown("function", use.name, known)
                raise unknown("name", use.name, [*self.arities, *self.abbreviations])
            wanted, got = self.arities[use.name], len(children(use))
            if got not in wanted:
                advice = f"; write {use.name}*(...) for a product" * (wanted == (0,))
                counts = " or ".join(map(str, wanted))
                raise InputError(f"{use.name} takes {counts} arguments, not {got}{advice}")
        return formula
