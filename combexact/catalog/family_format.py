"""The format of a family, in a user's claim file or bundled with its law."""

from combexact.catalog.fields import Fields, as_text, within
from combexact.catalog.vocabulary import Arities, Vocabulary, symbols
from combexact.errors import InputError
from combexact.formulas.abbreviations import define
from combexact.formulas.syntax import Node
from combexact.model.family import FamilyDefinition, VectorAlgorithms
from combexact.model.methods import METHODS, method_named
from combexact.model.terms import Arms, DeclaredLaw, Span, Term

USER_KEYS = ("parameters", "given", "algorithms", "layers", "vectors", "error")
BUNDLED_KEYS = (*USER_KEYS, "title", "defaults", "define", "law")
_TERM_KEYS = (
    *("each", "arms", "first", "algorithms", "weight", "train", "test"),
    *("errors", "train_errors", "neutral_errors"),
)


def method_symbol(method: str) -> str:
    """The name that a term's formulas can use for a method: 1 under it, and otherwise 0."""
    return method.replace("-", "_")


def read_family(name: str, fields: Fields, reserved: tuple[str, ...] = ()) -> FamilyDefinition:
    parameters = fields.names("parameters", ("L", "l", "k", "eps", "i", "a", "layer", *reserved))
    optional = fields.text_mapping("defaults")
    fixed = ("L", *parameters, *optional)
    sizes = Vocabulary(symbols(fixed), define(fields.text_mapping("define"), fixed))
    algorithms, algorithm = _algorithms(fields, sizes)
    with within("given"):
        given = tuple(sizes.condition(text).expanded for text in fields.texts("given"))
    error_text = fields.text("error")
    with within("error"):
        error = sizes.including({"i": (0,), **algorithm}).condition(error_text).expanded
    in_law = sizes.including(symbols(["l", "k", *map(method_symbol, METHODS)]))
    laws = tuple(_law(table, in_law, algorithm) for table in fields.items("law"))
    defaults = {key: sizes.number(text).expanded for key, text in optional.items()}
    title = fields.text("title", name)
    return FamilyDefinition(name, title, parameters, defaults, given, algorithms, error, laws)


def _algorithms(fields: Fields, sizes: Vocabulary) -> tuple[Node | VectorAlgorithms, Arities]:
    """How many algorithms there are, and the names that stand for one of them."""
    if "vectors" not in fields and "layers" not in fields:
        text = fields.text("algorithms")
        with within("algorithms"):
            return sizes.number(text).expanded, {"a": (0,)}
    if "algorithms" in fields or not fields.mapping("vectors"):
        raise InputError("give either algorithms, or both layers and vectors")
    vectors = {
        name: _pair(shape, sizes, name, "[length, highest entry]")
        for name, shape in fields.mapping("vectors").items()
    }
    if clash := vectors.keys() & {"i", "layer", *sizes.arities}:
        raise InputError(f"vectors: the name {min(clash)!r} already has a meaning")
    layers = _pair(fields.required("layers"), sizes, "layers", "[lowest, highest]")
    return VectorAlgorithms(layers, vectors), {"layer": (0,), **dict.fromkeys(vectors, (1,))}


def _pair(value: object, words: Vocabulary, key: str, form: str) -> tuple[Node, Node]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise InputError(f"{key} must be {form}")
    with within(key):
        first, second = (words.number(as_text(item, key)).expanded for item in value)
    return first, second


def _law(table: object, words: Vocabulary, algorithm: Arities) -> DeclaredLaw:
    fields = Fields(table, ("methods", "terms", "own"))
    return DeclaredLaw(
        tuple(method_named(method).name for method in fields.texts("methods")),
        tuple(_term(term, words) for term in fields.items("terms")),
        tuple(_term(term, words.including(algorithm)) for term in fields.items("own")),
    )


def _spans(fields: Fields, words: Vocabulary) -> tuple[tuple[Span, ...], Vocabulary]:
    spans = []
    for index, limits in fields.mapping("each").items():
        spans.append(Span(index, *_pair(limits, words, index, "[low, high]")))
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
