"""The format of a bundled family's `[[law]]`. docs/contributing.md describes it."""

from collections.abc import Iterator
from dataclasses import replace

from combexact.catalog.vocabulary import Vocabulary
from combexact.formulas.abbreviations import Abbreviation
from combexact.syntax.building import Span
from combexact.syntax.tree import Node, Number
from combexact.theory.fields import Arities, Fields, symbols
from combexact.theory.methods import METHODS, method_named, method_symbol
from combexact.theory.terms import Arms, DeclaredLaw, Term

_TERM_KEYS = (
    *("each", "arms", "first", "algorithms", "weight", "train", "test"),
    *("errors", "train_errors", "neutral_errors"),
)


def read_laws(table: object, sizes: Vocabulary, algorithm: Arities) -> Iterator[DeclaredLaw]:
    """One for each method. In a term, a method's name is 1 under that method and otherwise 0."""
    fields = Fields(table, ("methods", "terms", "own"))
    for method in fields.texts("methods"):
        values = {method_symbol(x): Number(int(x == method_named(method).name)) for x in METHODS}
        switches = {name: Abbreviation(name, (), value) for name, value in values.items()}
        words = replace(sizes, abbreviations={**switches, **sizes.abbreviations})
        words = words.including(symbols("lk"))
        yield DeclaredLaw(
            method,
            terms=tuple(_term(term, words) for term in fields.items("terms")),
            own=tuple(_term(term, words.including(algorithm)) for term in fields.items("own")),
        )


def _spans(fields: Fields, words: Vocabulary) -> tuple[tuple[Span, ...], Vocabulary]:
    spans = []
    for index, limits in fields.mapping("each").items():
        spans.append(Span(index, *(words.number(str(limit)).expanded for limit in limits)))
        words = words.including({index: (0,)})
    return tuple(spans), words


def _arms(table: object, words: Vocabulary) -> Arms:
    fields = Fields(table, ("count", "each", "weight", "totals"))
    each, on_arm = _spans(fields, words.including({"j": (0,)}))
    totals = {name: on_arm.number(x).expanded for name, x in fields.text_mapping("totals").items()}
    weight = on_arm.number(fields.text("weight", "1")).expanded
    return Arms(words.number(fields.text("count")).expanded, each, weight, totals)


def _term(table: object, words: Vocabulary) -> Term:
    fields = Fields(table, _TERM_KEYS)
    each, words = _spans(fields, words)
    arms = _arms(fields.required("arms"), words) if "arms" in fields else None
    words = words.including(symbols(arms.totals if arms else ()))

    def part(key: str, default: str | None = None) -> Node:
        return words.number(fields.text(key, default)).expanded

    return Term(
        each=each,
        arms=arms,
        first=part("first") if "first" in fields else None,
        algorithms=part("algorithms", "1"),
        weight=part("weight", "1"),
        train=part("train", "0"),
        test=part("test", "0"),
        errors=part("errors"),
        train_errors=part("train_errors", "0"),
        neutral_errors=part("neutral_errors", "m"),
    )
