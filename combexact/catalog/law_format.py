"""The format of a bundled family's `[[law]]`. docs/contributing.md describes it."""

from combexact.catalog.vocabulary import Arities, Vocabulary, symbols
from combexact.syntax.building import Span
from combexact.syntax.tree import Node
from combexact.theory.fields import Fields
from combexact.theory.methods import METHODS, method_named
from combexact.theory.terms import Arms, DeclaredLaw, Term

_TERM_KEYS = (
    *("each", "arms", "first", "algorithms", "weight", "train", "test"),
    *("errors", "train_errors", "neutral_errors"),
)


def method_symbol(method: str) -> str:
    """The name that a term's formulas can use for a method: 1 under it, and otherwise 0."""
    return method.replace("-", "_")


def read_law(table: object, sizes: Vocabulary, algorithm: Arities) -> DeclaredLaw:
    words = sizes.including(symbols(["l", "k", *map(method_symbol, METHODS)]))
    fields = Fields(table, ("methods", "terms", "own"))
    return DeclaredLaw(
        tuple(method_named(method).name for method in fields.texts("methods")),
        tuple(_term(term, words) for term in fields.items("terms")),
        tuple(_term(term, words.including(algorithm)) for term in fields.items("own")),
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
        each,
        arms,
        first=part("first") if "first" in fields else None,
        algorithms=part("algorithms", "1"),
        weight=part("weight", "1"),
        train=part("train", "0"),
        test=part("test", "0"),
        errors=part("errors"),
        train_errors=part("train_errors", "0"),
        neutral_errors=part("neutral_errors", "m"),
    )
