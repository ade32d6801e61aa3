"""Reading an argument, the unchecked steps of a derivation, from its file in `arguments/`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from combexact.catalog.claims import Claim, Part
from combexact.catalog.fields import read_toml
from combexact.catalog.quantities import quantities_of
from combexact.catalog.resolving import statement_files
from combexact.catalog.statements import statement
from combexact.catalog.vocabulary import Vocabulary
from combexact.documents.blocks import Reference
from combexact.errors import InputError, unknown
from combexact.formulas.abbreviations import Abbreviations, define, read
from combexact.formulas.evaluate import evaluate
from combexact.formulas.formula import Formula
from combexact.formulas.parse import parse
from combexact.formulas.simplifying.tidy import tidy
from combexact.narration.notation import ARITIES, Notated, Prose
from combexact.syntax.text import to_text
from combexact.syntax.tree import Compare, Name, Node, substitute
from combexact.syntax.values import Scope, whole
from combexact.theory.family import FamilyDefinition
from combexact.theory.fields import Fields, symbols, within
from combexact.wording.numbering import objects_from_one, with_names

_FOLDER = Path(__file__).with_name("arguments")
_KEYS = ("extends", "setting", "otherwise", "max_size", "methods", "labels", "define", "step")
_STEP_KEYS = ("says", "formula", "statement", "each", "prove", "label")


@dataclass(frozen=True)
class Index:
    """A whole number and its range, such as `0 <= d < D`."""

    name: str
    limits: Compare

    def values(self, scope: Scope) -> range:
        (low, _, high), (above, below) = self.limits.operands, self.limits.operators
        first, last = (whole(evaluate(end, scope), "a limit") for end in (low, high))
        return range(first + (above == "<"), last + (below == "<="))


@dataclass(frozen=True)
class Assertion:
    """A step before it is checked. It is asserted for each value of its indices that is `given`."""

    sentence: Prose
    formula: Notated
    indices: tuple[Index, ...] = ()
    given: tuple[Formula, ...] = ()
    prove: bool = False
    # The name by which other steps refer to its formula.
    label: str = ""
    # That of the theorem's proof, if the step is taken from one.
    certificate: Mapping[str, Any] | None = field(default=None, repr=False, hash=False)

    @property
    def conditions(self) -> tuple[Node, ...]:
        return (*(index.limits for index in self.indices), *(f.tree for f in self.given))

    def instances(self, scope: Scope, start: int = 0) -> Iterator[Scope]:
        """The scope with each admissible choice of the indices."""
        if start < len(self.indices):
            index = self.indices[start]
            for value in index.values(scope):
                yield from self.instances({**scope, index.name: value}, start + 1)
        elif all(evaluate(condition.expanded, scope) for condition in self.given):
            yield scope


@dataclass(frozen=True)
class Argument:
    """`labels` name algorithms and objects, as a_d does; the other abbreviations get defined."""

    claim: Claim
    setting: tuple[Prose, ...]
    hypotheses: tuple[Node, ...]
    assertions: tuple[Assertion, ...]
    abbreviations: Abbreviations = field(hash=False)
    labels: frozenset[str]
    methods: tuple[str, ...]
    max_size: int
    # Advice for values that break a hypothesis.
    otherwise: str

    @property
    def has_threshold(self) -> bool:
        return any("eps" in part.statement.names for part in self.claim.parts)


@cache
def derivable() -> tuple[str, ...]:
    """The ids that have a derivation, in the order of the papers."""
    ids = (path.stem for path in _FOLDER.glob("*.toml") if path.stem in statement_files())
    return tuple(sorted(ids, key=lambda id: statement(id).position))


def argument_table(name: str) -> dict[str, Any]:
    """The file's table, added to that of the file which it extends."""
    table = read_toml(_FOLDER / f"{name}.toml")
    base = argument_table(table.pop("extends")) if "extends" in table else {}
    for key in ("setting", "step"):
        table[key] = [*base.get(key, []), *table.get(key, [])]
    for key in ("labels", "define"):
        table[key] = {**base.get(key, {}), **table.get(key, {})}
    return {**base, **table}


def read_argument(claim: Claim, table: Mapping[str, Any]) -> Argument:
    fields, family = Fields(table, _KEYS), claim.parts[0].family
    sizes = ("L", "l", "k", "eps", *claim.parts[0].statement.parameters)
    words = Vocabulary({**quantities_of(family.name), **ARITIES, **symbols(sizes)})
    labels = define(fields.text_mapping("labels"), sizes)
    own = {**fields.text_mapping("labels"), **fields.text_mapping("define")}
    abbreviations = {
        name: replace(short, body=objects_from_one(short.body, _quantities(claim)))
        for name, short in claim.abbreviations.items()
    }
    abbreviations |= define(own, sizes, words.functions)
    words = Vocabulary(words.arities, abbreviations)
    first, *others = claim.parts
    shared = [f for f in first.given if all(f in part.given for part in others)]
    shared = [f for f in shared if f.names.isdisjoint(first.each)]
    hypotheses = [formula.expanded for formula in shared]
    if isinstance(family, FamilyDefinition):
        hypotheses += [tidy(substitute(node, first.statement.defaults)) for node in family.given]
    assertions = []
    for number, step in enumerate(fields.items("step"), 1):
        with within(f"step {number} of {claim.id}"):
            assertions.append(_assertion(Fields(step, _STEP_KEYS), claim, words, shared))
    return Argument(
        claim=claim,
        setting=tuple(prose(text, words) for text in fields.texts("setting")),
        hypotheses=tuple(hypotheses),
        assertions=tuple(assertions),
        abbreviations=abbreviations,
        labels=frozenset(labels),
        methods=tuple(fields.texts("methods")) or ("pessimistic",),
        max_size=fields.number("max_size", 6),
        otherwise=fields.text("otherwise", ""),
    )


def prose(text: str, words: Vocabulary) -> Prose:
    """Words in which a formula stands between backticks, and a step's label between braces."""

    def item(part: str) -> str | Notated:
        if part[0] == "`":
            return Notated(read(part[1:-1], known, words.functions), known)
        return Reference(label=part[1:-1]) if part[0] == "{" else part

    known = words.abbreviations
    return tuple(map(item, filter(None, re.split(r"(`.*?`|\{.*?\})", " ".join(text.split())))))


def stated(part: Part) -> Node:
    """The relation as a derivation has it, with named algorithms and with objects from 1."""
    return objects_from_one(with_names(part.relation.tree, part), part.statement.quantities)


def _quantities(claim: Claim) -> set[str]:
    return {name for part in claim.parts for name in part.statement.quantities}


def _assertion(step: Fields, claim: Claim, words: Vocabulary, shared: list[Formula]) -> Assertion:
    indices = tuple(map(_index, step.texts("each")))
    words = words.including(symbols(index.name for index in indices))
    given: tuple[Formula, ...] = ()
    if "statement" in step:
        parts = {_left_side(part.relation): part for part in claim.parts}
        if (left := step.text("statement")) not in parts:
            raise unknown("left side", left, parts)
        tree, ranges = stated(parts[left]), [index.limits for index in indices]
        given = tuple(f for f in parts[left].given if f not in shared and f.tree not in ranges)
    else:
        tree = words.condition(step.text("formula")).tree
    formula, sentence = Notated(tree, words.abbreviations), prose(step.text("says"), words)
    prove = step.table.get("prove", False)
    return Assertion(sentence, formula, indices, given, prove, step.text("label", ""))


def _left_side(relation: Formula) -> str:
    return to_text(relation.tree.operands[0]) if isinstance(relation.tree, Compare) else ""


def _index(text: str) -> Index:
    match parse(text):
        case Compare((_, Name(name), _), ("<" | "<=", "<" | "<=")) as chain:
            return Index(name, chain)
    raise InputError(f"each: write a range such as 0 <= d < D; got {text!r}")
