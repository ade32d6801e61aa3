"""Deciding one relation at one point of its parameters, for every eps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from combexact.catalog.claims import Part, Thresholds
from combexact.catalog.quantities import AT_THRESHOLD
from combexact.errors import Undecided, Undefined
from combexact.exact.rational import Exact
from combexact.exact.real import Value
from combexact.formulas.evaluate import evaluate
from combexact.formulas.formula import Formula
from combexact.formulas.syntax import Call, Name, Node, free_names, substitute
from combexact.formulas.text import to_text
from combexact.verification.collecting import separate
from combexact.verification.thresholds import Piece, sweep

_NOT_ADMITTED = "not admitted"


class Outcome(NamedTuple):
    """`failure` holds the simplest eps at which the relation is false, if it depends on eps."""

    tried: bool = False
    every_eps: bool = True
    failure: Mapping[str, Exact] | None = None
    problem: str = ""


@dataclass(frozen=True)
class Relation:
    """A part of a claim with its abbreviations written out, and Q written as Q(eps)."""

    # Trees are slow to hash, so their text stands for them.
    text: str
    thresholds: Thresholds
    tree: Node = field(compare=False)
    # The hypotheses in the order that they are tested in, each with the names that it uses.
    fixed: tuple[tuple[Node, frozenset[str]], ...] = field(compare=False)
    varying: tuple[Node, ...] = field(compare=False)
    names: tuple[str, ...] = field(compare=False)
    uses_eps: bool = field(compare=False)

    @classmethod
    def of(cls, part: Part) -> "Relation":
        at_eps = (name for name, arity in part.quantities.items() if arity == AT_THRESHOLD)
        calls = {name: Call(name, (Name("eps"),)) for name in at_eps}

        def written_out(formula: Formula) -> Node:
            return substitute(formula.expanded, calls)

        tree, given = written_out(part.relation), list(map(written_out, part.given))
        varying = tuple(node for node in given if "eps" in free_names(node))
        fixed = [(node, free_names(node)) for node in given if node not in varying]
        # Those that need no enumeration go first.
        fixed.sort(key=lambda pair: not pair[1].isdisjoint(part.quantities))
        names = free_names(tree).union(*map(free_names, varying))
        text = "; ".join(map(to_text, (tree, *varying)))
        ordered = tuple(sorted(names - {"eps"}))
        return cls(text, part.eps, tree, tuple(fixed), varying, ordered, "eps" in names)

    def decide(self, value_of: Callable[[str], Any]) -> Outcome:
        """`value_of` gives the value of each name."""
        try:
            for hypothesis, names in self.fixed:
                if not evaluate(hypothesis, {name: value_of(name) for name in names}):
                    return Outcome()
            return _decide(self, tuple(map(value_of, self.names)))
        except (Undefined, Undecided) as error:
            return Outcome(problem=str(error))


# Each batch brings a copy of the relation, and the folds of the first copy have the memory.
_separated = lru_cache(maxsize=2**8)(lambda relation: separate(relation.tree))


@lru_cache(maxsize=2**14)
def _decide(relation: Relation, values: tuple[Any, ...]) -> Outcome:
    scope = dict(zip(relation.names, values, strict=True))
    if not relation.uses_eps:
        return Outcome(tried=True, failure=None if evaluate(relation.tree, scope) else {})

    tree, folds = _separated(relation)
    scope |= {name: fold(scope, relation.thresholds.high) for name, fold in folds.items()}

    def answer(eps: Value) -> bool | str | Exception:
        point = {**scope, "eps": eps}
        try:
            if not all(evaluate(hypothesis, point) for hypothesis in relation.varying):
                return _NOT_ADMITTED
            return bool(evaluate(tree, point))
        except (Undefined, Undecided) as error:
            return error

    answers = list(sweep(relation.thresholds, answer))
    failing = [piece for piece, found in answers if found is False]
    simplest = min(map(Piece.simplest, failing), key=lambda eps: eps.denominator, default=None)
    problems = (
        f"{found} (eps = {piece.simplest()})"
        for piece, found in answers
        if isinstance(found, Exception)
    )
    return Outcome(
        tried=any(isinstance(found, bool) for _, found in answers),
        every_eps=all(found is not None for _, found in answers),
        failure={"eps": simplest} if failing else None,
        problem=next(problems, ""),
    )
