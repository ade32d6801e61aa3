"""Deciding one relation at one point of its parameters, for every eps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from combexact.errors import Undecided, Undefined
from combexact.formulas.evaluate import evaluate
from combexact.syntax.text import to_text
from combexact.syntax.tree import Node, free_names
from combexact.theory.statement import Statement, Thresholds
from combexact.verification.collecting import separate
from combexact.verification.thresholds import Outcome, decide

_NOT_ADMITTED = Outcome()


@dataclass(frozen=True)
class Relation:
    """A statement's relation and hypotheses, in the order of their evaluation."""

    # Trees are slow to hash, so their text stands for them.
    text: str
    thresholds: Thresholds = field(compare=False)
    tree: Node = field(compare=False)
    # The hypotheses in the order that they are tested in, each with the names that it uses.
    fixed: tuple[tuple[Node, frozenset[str]], ...] = field(compare=False)
    varying: tuple[Node, ...] = field(compare=False)
    names: tuple[str, ...] = field(compare=False)
    uses_eps: bool = field(compare=False)

    @classmethod
    def of(cls, statement: Statement, tree: Node | None = None) -> "Relation":
        """The statement's own relation, or another `tree` under its hypotheses."""
        tree, given = tree or statement.formula, statement.stated
        varying = tuple(node for node in given if "eps" in free_names(node))
        fixed = [(node, free_names(node)) for node in given if node not in varying]
        # Those that need no enumeration go first.
        fixed.sort(key=lambda pair: not pair[1].isdisjoint(statement.quantities))
        names = free_names(tree).union(*map(free_names, varying))
        text = "; ".join([*map(to_text, (tree, *varying)), str(statement.eps)])
        ordered = tuple(sorted(names - {"eps"}))
        return cls(text, statement.eps, tree, tuple(fixed), varying, ordered, "eps" in names)

    @property
    def hypotheses(self) -> Sequence[Node]:
        return (*(node for node, _ in self.fixed), *self.varying)

    def admits(self, value_of: Callable[[str], Any]) -> bool:
        """Whether the hypotheses without eps hold. `value_of` gives the value of each name."""
        for hypothesis, names in self.fixed:
            if not evaluate(hypothesis, {name: value_of(name) for name in names}):
                return False
        return True

    def decide(self, value_of: Callable[[str], Any]) -> Outcome:
        try:
            if not self.admits(value_of):
                return _NOT_ADMITTED
            return _decide(self, tuple(map(value_of, self.names)))
        except (Undefined, Undecided) as error:
            return Outcome(problem=str(error), is_undefined=isinstance(error, Undefined))


# The folds of the first copy of a relation have the memory.
_separated = lru_cache(maxsize=2**8)(lambda relation: separate(relation.tree))


@lru_cache(maxsize=2**15)
def _decide(relation: Relation, values: tuple[Any, ...]) -> Outcome:
    scope = dict(zip(relation.names, values, strict=True))
    if not relation.uses_eps:
        return decide(relation.tree, scope, None)
    tree, folds = _separated(relation)
    scope |= {name: fold(scope, relation.thresholds.high) for name, fold in folds.items()}
    return decide(tree, scope, relation.thresholds, relation.varying)
