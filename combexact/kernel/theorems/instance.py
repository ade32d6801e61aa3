"""One statement under one method, with the laws in the place of its quantities."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import collect
from combexact.algebra.smtlib import is_arithmetic
from combexact.errors import Rejected
from combexact.kernel.identities.proposition import conjuncts
from combexact.kernel.theorems.arm_laws import Law
from combexact.kernel.theorems.counting import MEASURED, Count
from combexact.kernel.theorems.family import Marks, Setting
from combexact.kernel.theorems.folds import unshadowed, written_out
from combexact.kernel.theorems.reasons import Argument
from combexact.kernel.theorems.subjects import OF_A_PART, Subject, law_in, subject_of
from combexact.syntax.building import FALSE, ONE, Span, filled, within
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Add,
    Call,
    Fold,
    Name,
    Node,
    children,
    free_names,
    map_children,
    substitute,
    walk,
    with_children,
)
from combexact.theory.family import FamilyDefinition
from combexact.theory.methods import RULES, method_symbol
from combexact.theory.statement import Statement

# Each quantity that a law gives: the method in its name, if any, and what it measures.
OF_A_LAW = {
    **{name: ("", name) for name in MEASURED},
    **{f"{name}_{method_symbol(x)}": (x, name) for name in MEASURED for x in RULES},
}
_NO_FAMILY = FamilyDefinition(
    name="", title="", parameters=(), optional=(), given=(), algorithms=ONE, error=FALSE
)
_TEST_SIZE = {"k": filled("L - l")}


@dataclass(frozen=True)
class Instance:
    statement: Statement
    method: str
    fixed: tuple[tuple[str, Node], ...] = ()

    @property
    def family(self) -> FamilyDefinition:
        family = self.statement.family
        return family if isinstance(family, FamilyDefinition) else _NO_FAMILY

    @cached_property
    def setting(self) -> Setting:
        names = {"L", *self.statement.parameters}
        for name, value in self.fixed:
            names.discard(name)
            if name not in self.statement.parameters or free_names(value) - names:
                raise Rejected(f"{name} cannot be fixed to {to_text(value)}")
        return Setting(self.family, (*self.statement.defaults.items(), *self.fixed))

    @property
    def integers(self) -> frozenset[str]:
        return frozenset({"l", *self.setting.declared, *self.statement.indices})

    @cached_property
    def hypotheses(self) -> tuple[Node, ...]:
        """Leaving out one that names a quantity of a law only makes the theorem say more."""
        links = conjuncts(*map(self.filled, self.statement.given))
        return tuple(dict.fromkeys(x for x in links if free_names(x) <= {*self.integers, "eps"}))

    @cached_property
    def known(self) -> Hypotheses:
        on_integers = (x for x in self.hypotheses if "eps" not in free_names(x))
        return Hypotheses(tuple(filter(is_arithmetic, on_integers)))

    @cached_property
    def methods(self) -> tuple[str, ...]:
        """Those whose laws the relation needs."""
        names = free_names(self._without_parts(self.relation)) & {*self.statement.quantities}
        if unknown := names - {*OF_A_LAW, "n"}:
            raise Rejected(f"no rule gives a formula for {min(unknown)}")
        return tuple(sorted({OF_A_LAW.get(name, ("",))[0] or self.method for name in names}))

    def _without_parts(self, node: Node) -> Node:
        if self._is_of_a_part(node):
            node = Add(children(node)[1:])
        return map_children(node, self._without_parts)

    def _is_of_a_part(self, node: Node) -> bool:
        return getattr(node, "name", "") in OF_A_PART.keys() & self.statement.quantities

    @cached_property
    def subjects(self) -> dict[Node, Subject]:
        """The other families and the spans whose laws the relation needs."""
        parts = (children(x)[0] for x in walk(self.relation) if self._is_of_a_part(x))
        return {part: subject_of(part, self.statement, self.setting) for part in parts}

    @cached_property
    def relation(self) -> Node:
        return self.filled(self.statement.formula)

    def filled(self, node: Node) -> Node:
        """With the fixed values, `k`, and the number of algorithms where the family states it."""
        values = dict(_TEST_SIZE)
        if "algorithms" in self.statement.quantities and self.setting.is_indexed:
            values["algorithms"] = filled("max(n, 0)", n=self._algorithms)
        names = ("k", "eps", *self.integers, *self.statement.quantities)
        return unshadowed(self.setting.at(substitute(node, values)), names)

    @property
    def _algorithms(self) -> Node:
        return collect("n + 1", n=Marks(self.setting, ()).limits[0].high)

    def law(self, method: str, argument: Argument) -> Law:
        """The law that the argument proves, if the claim's hypotheses imply the argument's."""
        for node in argument.given:
            self.known.require(node, "a law's hypothesis may fail")
        return law_in(self.setting, method, argument)

    def comparisons(self, laws: Mapping[str, Law]) -> Iterator[tuple[Node, Node]]:
        """Each comparison of the relation, as it is stated and with the laws in it.

        The family's own laws go by their methods, and the others by the `key` of their subject.
        """

        def valued(node: Node, known: Hypotheses) -> Node:
            if isinstance(node, Fold):
                limits = valued(node.low, known), valued(node.high, known)
                span = within([Span(node.index, *limits)])
                is_usable = is_arithmetic(span) and "eps" not in free_names(span)
                term = valued(node.term, known.given(span) if is_usable else known)
                return with_children(node, (term, *limits))
            if isinstance(node, Call) and self._is_of_a_part(node):
                subject, threshold = self.subjects[node.arguments[0]], (*node.arguments, ONE)[1]
                law, quantity = laws[subject.key], OF_A_PART[node.name]
                return subject.value(law, quantity, valued(threshold, known), known)
            node = map_children(node, lambda child: valued(child, known))
            if isinstance(node, Name | Call) and node.name in self.statement.quantities:
                return self._value(node.name, children(node), laws, known)
            return node

        for comparison in conjuncts(self.relation):
            names = ("k", "eps", *self.integers)
            yield comparison, unshadowed(valued(comparison, self.known), names)

    def _value(
        self, name: str, arguments: tuple[Node, ...], laws: Mapping[str, Law], known: Hypotheses
    ) -> Node:
        method, quantity = OF_A_LAW.get(name, ("", name))
        law = laws[method or self.method]
        if quantity not in ("P", "n"):
            values = dict(zip(["eps"], arguments, strict=False))
            formula = law.formula(quantity)
            formula = formula if isinstance(law, Count) else written_out(formula)
            return substitute(formula, {**_TEST_SIZE, **values})
        is_whole = "eps" not in free_names(arguments[0])
        if not (self.setting.is_indexed and isinstance(law, Count) and is_whole):
            raise Rejected(f"{name} needs a family whose algorithms have an index")
        inside = filled("0 <= a < n and a == floor(a)", a=arguments[0], n=self._algorithms)
        known.require(inside, f"{name}({to_text(arguments[0])}) may name no algorithm")
        formula = law.choice.marks.errors if quantity == "n" else law.formula(quantity)
        return substitute(formula, {**_TEST_SIZE, "a": arguments[0]})
