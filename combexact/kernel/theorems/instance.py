"""One relation of a claim under one method, with the laws in the place of its quantities."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.intervals import negative_limits
from combexact.algebra.polynomials import collect
from combexact.algebra.smtlib import is_arithmetic
from combexact.catalog.claims import Part
from combexact.catalog.law_format import method_symbol
from combexact.catalog.quantities import at_eps
from combexact.catalog.universes.registry import NUMBERS
from combexact.errors import Rejected
from combexact.kernel.identities.proposition import conjuncts
from combexact.kernel.theorems.choice import Choice
from combexact.kernel.theorems.counting import MEASURED, Count, checked_law
from combexact.kernel.theorems.family import Marks, Setting
from combexact.kernel.theorems.folds import unshadowed
from combexact.kernel.theorems.reasons import Argument
from combexact.model.family import FamilyDefinition
from combexact.syntax.building import FALSE, ONE, Span, filled, number, within
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Call,
    Fold,
    Name,
    Node,
    children,
    free_names,
    map_children,
    substitute,
    with_children,
)
from combexact.theory.methods import RULES

# Each quantity that a law gives: the method in its name, if any, and what it measures.
OF_A_LAW = {
    **{name: ("", name) for name in MEASURED},
    **{f"{name}_{method_symbol(x)}": (x, name) for name in MEASURED for x in RULES},
}
_NO_FAMILY = FamilyDefinition(NUMBERS.name, "", (), {}, (), ONE, FALSE)
_TEST_SIZE = {"k": filled("L - l")}


@dataclass(frozen=True)
class Instance:
    part: Part
    method: str
    fixed: tuple[tuple[str, Node], ...] = ()

    @property
    def family(self) -> FamilyDefinition:
        if self.part.subsets:
            raise Rejected("no rule speaks of subsets or partitions of the algorithms")
        if self.part.family == NUMBERS:
            return _NO_FAMILY
        if not isinstance(self.part.family, FamilyDefinition):
            raise Rejected(f"a proof needs one family, and {self.part.family.name} is a collection")
        return self.part.family

    @cached_property
    def setting(self) -> Setting:
        """An optional parameter keeps its default unless the claim names it."""
        names = {*Setting(self.family).declared}
        for name, value in self.fixed:
            names.discard(name)
            if name not in Setting(self.family).declared[1:] or free_names(value) - names:
                raise Rejected(f"{name} cannot be fixed to {to_text(value)}")
        kept = [pair for pair in self.family.defaults.items() if pair[0] not in self.part.names]
        return Setting(self.family, (*kept, *self.fixed))

    @property
    def integers(self) -> frozenset[str]:
        return frozenset({"l", *self.setting.declared, *self.part.each})

    @cached_property
    def hypotheses(self) -> tuple[Node, ...]:
        """Leaving out one that names a quantity of a law only makes the theorem say more."""
        part = self.part
        given = [*part.family.given, *(x.expanded for x in part.given)]
        natural = (x for x in part.each if not any(any(negative_limits(y, x)) for y in given))
        nodes = [filled("x >= 0", x=Name(name)) for name in natural]
        nodes += [filled("x <= L", x=Name(x)) for x in part.each if self._stops_at_size(x, given)]
        nodes += [self._filled(x.expanded) for x in part.given]
        has_splits = part.uses_split or part.family != NUMBERS
        sizes = self.setting.known.premises if has_splits else [filled("L >= 1")]
        links = (link for node in (*sizes, *nodes) for link in conjuncts(node))
        kept = (x for x in links if free_names(x) <= {*self.integers, "eps"})
        return tuple(dict.fromkeys(kept))

    def _stops_at_size(self, name: str, given: Iterable[Node]) -> bool:
        """True only if no hypothesis can bound the name, since each stays true as it grows."""
        larger = {name: filled("x + 1", x=Name(name))}
        links = (x for x in conjuncts(*map(self._filled, given)) if name in free_names(x))
        return self.part.stops_at_size(name) and all(
            free_names(x) <= self.integers and Hypotheses((x,)).shows(substitute(x, larger))
            for x in links
        )

    @cached_property
    def known(self) -> Hypotheses:
        on_integers = (x for x in self.hypotheses if "eps" not in free_names(x))
        return Hypotheses(tuple(filter(is_arithmetic, on_integers)))

    @cached_property
    def eps_range(self) -> Node:
        eps = self.part.eps
        signs = f"a {'<' + '=' * eps.with_low} eps {'<' + '=' * eps.with_high} b"
        return filled(signs, a=number(eps.low), b=number(eps.high))

    @cached_property
    def methods(self) -> tuple[str, ...]:
        """Those whose laws the relation needs."""
        names = free_names(self.relation) & {*self.part.quantities}
        if unknown := names - {*OF_A_LAW, "n"}:
            raise Rejected(f"no rule gives a formula for {min(unknown)}")
        return tuple(sorted({OF_A_LAW.get(name, ("",))[0] or self.method for name in names}))

    @cached_property
    def relation(self) -> Node:
        return self._filled(self.part.relation.expanded)

    def _filled(self, node: Node) -> Node:
        """With the fixed values, `k`, and the number of algorithms where the family states it."""
        node, values = at_eps(node, self.part.quantities), dict(_TEST_SIZE)
        if "algorithms" in self.part.quantities and self.setting.is_indexed:
            values["algorithms"] = filled("max(n, 0)", n=self._algorithms)
        names = ("k", "eps", *self.integers, *self.part.quantities)
        return unshadowed(self.setting.at(substitute(node, values)), names)

    @property
    def _algorithms(self) -> Node:
        return collect("n + 1", n=Marks(self.setting, ()).limits[0].high)

    def law(self, method: str, argument: Argument) -> Count:
        """The law that the argument proves, if the claim's hypotheses imply the argument's."""
        setting = self.setting
        for node in argument.given:
            if free_names(node) - {"l", *setting.parameters}:
                raise Rejected(f"a law's hypothesis {to_text(node)} is not about the parameters")
            self.known.require(node, "a law's hypothesis may fail")
        setting = Setting(setting.definition, setting.fixed, argument.given)
        return checked_law(Choice(setting, method, argument))

    def comparisons(self, laws: Mapping[str, Count]) -> Iterator[tuple[Node, Node]]:
        """Each comparison of the relation, as it is stated and with the laws in it."""

        def valued(node: Node, known: Hypotheses) -> Node:
            if isinstance(node, Fold):
                limits = valued(node.low, known), valued(node.high, known)
                span = within([Span(node.index, *limits)])
                is_usable = is_arithmetic(span) and "eps" not in free_names(span)
                term = valued(node.term, known.given(span) if is_usable else known)
                return with_children(node, (term, *limits))
            node = map_children(node, lambda child: valued(child, known))
            if isinstance(node, Name | Call) and node.name in self.part.quantities:
                return self._value(node.name, children(node), laws, known)
            return node

        for comparison in conjuncts(self.relation):
            names = ("k", "eps", *self.integers)
            yield comparison, unshadowed(valued(comparison, self.known), names)

    def _value(
        self, name: str, arguments: tuple[Node, ...], laws: Mapping[str, Count], known: Hypotheses
    ) -> Node:
        method, quantity = OF_A_LAW.get(name, ("", name))
        law = laws[method or self.method]
        if quantity not in ("P", "n"):
            values = dict(zip(["eps"], arguments, strict=False))
            return substitute(law.formula(quantity), {**_TEST_SIZE, **values})
        if not self.setting.is_indexed or "eps" in free_names(arguments[0]):
            raise Rejected(f"{name} needs a family whose algorithms have an index")
        inside = filled("0 <= a < n and a == floor(a)", a=arguments[0], n=self._algorithms)
        known.require(inside, f"{name}({to_text(arguments[0])}) may name no algorithm")
        formula = law.choice.marks.errors if quantity == "n" else law.formula(quantity)
        return substitute(formula, {**_TEST_SIZE, "a": arguments[0]})
