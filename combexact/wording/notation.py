"""A claim's formulas in the papers' symbols, and words for what the symbols mean."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from combexact.catalog.claims import Claim, Part
from combexact.catalog.fields import read_toml
from combexact.catalog.quantities import QUANTITIES, quantities_of
from combexact.catalog.quantity import Quantity
from combexact.documents.blocks import Display, Math, Passage, listing
from combexact.documents.tex.displays import WIDTH, Lines
from combexact.formulas.abbreviations import Abbreviations, reached
from combexact.formulas.formula import Formula
from combexact.formulas.parse import parse
from combexact.formulas.quantity_symbols import is_object_name
from combexact.syntax.building import ONE, filled
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Name,
    Node,
    Number,
    free_names,
    spelled_names,
    walk,
)
from combexact.theory.family import FamilyDefinition
from combexact.theory.signatures import ALGORITHMS
from combexact.theory.sorts import members_of
from combexact.wording.numbering import (
    NUMBERED,
    algorithms_in,
    as_objects,
    from_one,
    is_numbered,
    is_object,
    object_at,
    with_names,
    with_numbers_shown,
)
from combexact.wording.printed import Printed, whole_range
from combexact.wording.symbols import Symbols

# Punctuation follows a displayed formula.
LINE_WIDTH = WIDTH - 0.5
_AN_OBJECT = object_at(Name("i"))
_OVER_OBJECTS = ("i < L", "0 <= i < L", "i <= L - 1", "0 <= i <= L - 1")
RANDOM_CHOICE = (
    "where the choice is random, a sum or a mean over the splits averages over it, and all else "
    "is said of every possible choice"
)


@cache
def _conventions() -> dict[str, str]:
    return read_toml(Path(__file__).with_name("notation.toml"))


def marked_up(text: str) -> Passage:
    """Text of our own, in which backticks hold formulas."""
    runs = enumerate(text.split("`"))
    return [Printed(parse(run)) if number % 2 else run for number, run in runs if run]


def conventions(trees: Iterable[Node] | None = None) -> Passage:
    """The notation that statements take for granted: all of it, or what these formulas use."""
    return listing(convention_sentences(trees), " ", " ")


def convention_sentences(trees: Iterable[Node] | None) -> list[Passage]:
    parts = [part for tree in trees or () for part in walk(tree)]
    used = {getattr(part, "name", type(part).__name__).partition("_")[0] for part in parts}
    kept = (x for key, x in _conventions().items() if trees is None or used & {*key.split()})
    return [marked_up(" ".join(sentence.split())) for sentence in kept]


def curly_quotes(text: str) -> str:
    return re.sub(r'"([^"]*)"', r"“\1”", text)


@dataclass(frozen=True)
class _InSymbols(Formula):
    symbols: Node = field(kw_only=True)

    def _for_latex(self, binomials: str) -> Node:
        return self.symbols


@dataclass(frozen=True)
class Notation:
    r"""Typesets any formula in the names of one claim: a relation, a step, or a piece of one.

    An algorithm's number shows as its entry in `names`, if it has one.

    >>> from combexact.catalog.claim_format import claim
    >>> notation = Notation(claim("Q <= R", family="any-matrix"))
    >>> shown = notation.printed(parse("Pr(member(0, Xbar)*[errors(mu(X), X) == 0])"))
    >>> print(shown, shown.latex(), sep="\n")
    P[x_1 ∈ X̄ and n(mu(X), X) = 0]
    \mathsf{P}[x_1 \in \bar{X} \text{ and } n(\mu X, X) = 0]
    """

    claim: Claim
    binomials: str = "C"
    names: tuple[Node, ...] = ()

    def printed(self, node: Node, part: Part | None = None) -> Printed:
        """Algorithms get their names if the hypotheses of the formula's `part` decide them."""
        shown = self._symbols(node).of(self._named(node, part))
        objects, numbers = self._objects, self._from_one
        if short := next((x for x in self._abbreviations.values() if node == x.definition), None):
            counted = self._counted.get(short.name, {}).items()
            objects = {short.parameters[n] for n, form in counted if form == _AN_OBJECT}
            numbers = {short.parameters[n] for n, form in counted if form != _AN_OBJECT}
        return Printed(
            with_numbers_shown(from_one(as_objects(shown, objects), numbers)), self._defined
        )

    def inline(self, node: Node) -> Math:
        printed = self.printed(node)
        return Math(printed.latex(self.binomials), str(printed))

    def lines(self, node: Node, part: Part | None = None) -> Lines:
        return self.printed(node, part).lines(self.binomials, LINE_WIDTH)

    def display(self, formula: Formula) -> Display:
        """The formula in the papers' symbols, which in plain text stays as it was written."""
        symbols = self.printed(formula.tree).tree
        return Display([_InSymbols(formula.tree, formula.abbreviations, symbols=symbols)])

    def among_objects(self, index: str) -> Math | None:
        """What follows an index over the objects, if it shows as an object or counts from 1."""
        if index in self._objects:
            return Math(r"\in \mathbb{X}", "in 𝕏")
        return whole_range(Printed(ONE), Printed(Name("L"))) if index in self._from_one else None

    def value(self, index: str, value: object) -> object:
        """That of an index, which is an object's name if the index shows as an object."""
        return f"x_{value + 1}" if isinstance(value, int) and index in self._objects else value

    def in_words(self, condition: Node) -> str | None:
        """Words for a condition such as `monotone == 1`."""
        match condition:
            case Compare((Name(name), Number(1)), ("==",)) if name in self._ours:
                return QUANTITIES[name].as_condition
        return None

    def glossary(self, trees: Iterable[Node] | None = None) -> list[Passage]:
        """A clause for each quantity that the claim shows, or that these formulas do."""
        formulas = [x for x in (self._trees if trees is None else trees) if not self.in_words(x)]
        shown = {name for tree in formulas for name in self._symbols(tree).explained(tree)}
        clauses: list[Passage] = [
            [self._head(quantity), " ", *marked_up(quantity.meaning)]
            for name, quantity in QUANTITIES.items()
            if name in shown and quantity.meaning
        ]
        if "mu" in shown and any("randomized" in part.methods for part in self.claim.parts):
            clauses.append([RANDOM_CHOICE])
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

    def _head(self, quantity: Quantity) -> Printed:
        written = quantity.written
        if quantity.name == "Pr":
            written = Call("Pr", (Bracket(Name("t")),))
        elif quantity.name == "precedes":
            written = parse("precedes(i, j)")
        relations = (part.relation.tree for part in self.claim.parts)
        shown = self._symbols(Add((*relations,))).of(written)
        numbers = [x for x in "ijx" if is_numbered(x, shown)]
        return Printed(with_numbers_shown(from_one(shown, numbers)), self._defined)

    def _counts_algorithms(self, part: Part) -> bool:
        tree = self._named(part.relation.expanded, part)
        is_family = isinstance(part.family, FamilyDefinition)
        return any(
            not isinstance(x, Call) and (is_family or not isinstance(x, Name))
            for x in algorithms_in(tree, part.statement.quantities)
        )

    def _named(self, node: Node, part: Part | None) -> Node:
        """A claim that gives a_d a meaning of its own keeps its numbers."""
        own = set(self.claim.abbreviations).union(*map(spelled_names, self._trees))
        is_taken = any(re.fullmatch(r"a(prime)*(_.*|\d+)", name) for name in own)
        return with_names(node, part) if part and not is_taken else node

    @cached_property
    def _trees(self) -> list[Node]:
        formulas = [f.tree for part in self.claim.parts for f in part.formulas]
        return formulas + [short.body for short in self.claim.abbreviations.values()]

    @cached_property
    def _parts(self) -> list[Part]:
        """The claim's own, and those of its steps."""
        steps = (part for step in self.claim.steps if not step.cited for part in step.parts)
        return [*self.claim.parts, *steps]

    @cached_property
    def _abbreviations(self) -> Abbreviations:
        trees = [f.tree for part in self._parts for f in part.formulas]
        known = {**self._parts[-1].relation.abbreviations, **self.claim.abbreviations}
        used = reached(known, free_names(Add((*trees,))).union(self.claim.abbreviations))
        return {name: short for name, short in known.items() if name in used}

    @cached_property
    def _own(self) -> frozenset[str]:
        """The names that the claim declares."""
        names = [*self._abbreviations, *self._sizes]
        names += (x for part in self._parts for x in (*part.each, *(y.name for y in part.subsets)))
        return frozenset(names).union(x.name for part in self._parts for x in part.others)

    @cached_property
    def _sizes(self) -> frozenset[str]:
        families = [part.family for part in self._parts]
        return frozenset({"L", "l", "k"}).union(*((*x.parameters, *x.defaults) for x in families))

    @cached_property
    def _ours(self) -> frozenset[str]:
        offered = (quantities_of(part.family.name) for part in self._parts)
        return frozenset[str]().union(*offered) - self._own

    @cached_property
    def _defined(self) -> frozenset[str]:
        used = {name for part in self._parts for name in part.statement.quantities}
        functions = (name for name in used if min(QUANTITIES[name].arities))
        return frozenset({*self._abbreviations, *functions, *self._own & {"A"}})

    @cached_property
    def _for_claim(self) -> Symbols:
        """The signs, before a formula's own indices are known."""
        sorts = {name: QUANTITIES[name].gives for name in self._ours}
        sorts |= {subset.name: ALGORITHMS for part in self._parts for subset in part.subsets}
        for name, short in self._abbreviations.items():
            sorts[name] = members_of(short.body, sorts)
        loose = frozenset[str]().union(*(short.loose for short in self._abbreviations.values()))
        return Symbols(self._ours, self._own, sorts, {}, loose, self._sizes, self.names)

    @cached_property
    def _counted(self) -> dict[str, dict[int, Node]]:
        """How each abbreviation shows those of its arguments that number objects."""
        counted: dict[str, dict[int, Node]] = {}
        for name, short in self._abbreviations.items():
            signs = replace(self._for_claim, counted=counted).within(short.definition)
            body = signs.of(short.body)
            counted[name] = {
                n: _AN_OBJECT if is_object(x, body) else Call(NUMBERED, (Name("i"),))
                for n, x in enumerate(short.parameters)
                if is_numbered(x, body) and x not in signs.loose
            }
        return counted

    def _symbols(self, node: Node) -> Symbols:
        return replace(self._for_claim, counted=self._counted).within(node)

    def _uses(self, index: str) -> Node | None:
        """All that is said of an index that runs over the objects, in signs."""
        ranges = {filled(text, i=Name(index)) for text in _OVER_OBJECTS}
        parts = [part for part in self._parts if index in part.each]
        if any(index in short.uses for short in self._abbreviations.values()):
            return None
        if not all(any(f.tree in ranges for f in part.given) for part in parts):
            return None
        said = Add(tuple(f.tree for part in parts for f in part.formulas if f.tree not in ranges))
        return self._symbols(said).of(said)

    @cached_property
    def _objects(self) -> set[str]:
        """The indices that show as objects."""
        indices = {x for part in self._parts for x in part.each if is_object_name(x)}
        return {x for x in indices if (said := self._uses(x)) and is_object(x, said)}

    @cached_property
    def _from_one(self) -> set[str]:
        """The indices that count from 1. The claim's own keep the values that it takes."""
        indices = {x for part in self._parts for x in part.each} - self._objects
        indices -= {x for part in self.claim.parts for x in part.each}
        return {x for x in indices if (said := self._uses(x)) and is_numbered(x, said)}
