"""Reading a family's table, and writing it back. docs/families.md describes the format."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from combexact.catalog.law_format import method_symbol, read_law
from combexact.catalog.vocabulary import Arities, Vocabulary, symbols
from combexact.errors import InputError, unknown
from combexact.formulas.abbreviations import Abbreviations, define, reached
from combexact.model.family import FamilyDefinition
from combexact.syntax.spelling import canonical
from combexact.syntax.text import to_text
from combexact.syntax.tree import FOLDS, FUNCTIONS, Name, Node, Number, children, free_names
from combexact.theory.family import (
    ARM,
    POSITION,
    Label,
    ObjectBlock,
    VectorAlgorithms,
    VectorShape,
    error_of,
    is_count,
    room_for,
)
from combexact.theory.fields import Fields, as_text, within

__all__ = ["BUNDLED_KEYS", "OWN_FAMILY", "USER_KEYS", "family_from_table", "family_table"]
__all__ += ["method_symbol", "parameters_in", "read_family"]

OWN_FAMILY = "own family"
USER_KEYS = (
    *("title", "parameters", "defaults", "given", "define"),
    *("algorithms", "vectors", "layers", "where", "names", "blocks", "error"),
)
BUNDLED_KEYS = (*USER_KEYS, "law")

_REST = "rest"
_SHAPES = "[length, highest entry], [length, lowest, highest] or a list of [lowest, highest]"
_LABEL = re.compile(r"([A-Za-z]+[0-9]*'*)(?:_\{(.+)\}|_(\w+))?")


def family_from_table(table: object) -> FamilyDefinition:
    """The family that `family_table` wrote down. It has no laws, and no bundled family's name."""
    return read_family(OWN_FAMILY, Fields(table, USER_KEYS))


def parameters_in(fields: Fields, reserved: Collection[str] = ()) -> tuple[str, ...]:
    """The family's parameters, with the optional ones last."""
    taken = ("L", "l", "k", "eps", "i", "a", "layer", *reserved)
    required = fields.names("parameters", taken)
    optional = Fields({"defaults": [*fields.mapping("defaults")]}, USER_KEYS)
    return required + optional.names("defaults", (*taken, *required))


def read_family(
    name: str, fields: Fields, reserved: Collection[str] = (), outer: Abbreviations | None = None
) -> FamilyDefinition:
    """`outer` are the abbreviations of the file that the table stands in."""
    every = parameters_in(fields, reserved)
    parameters = every[: len(fields.items("parameters"))]
    algorithm = _algorithm_names(fields, ("L", *every))
    sizes = Vocabulary(symbols(["L", *every]), _abbreviations(fields, every, algorithm, outer))
    required = Vocabulary(symbols(["L", *parameters]), sizes.abbreviations)
    texts = zip(every[len(parameters) :], fields.mapping("defaults").values(), strict=True)
    defaults = {key: _number(text, required, "defaults") for key, text in texts}
    algorithms, words = _algorithms(fields, sizes), sizes.including(algorithm)
    given = [_condition(text, sizes, "given") for text in fields.items("given")]
    given += [x for key, value in defaults.items() for x in is_count(Name(key), value)]
    if blocks := _blocks(fields, sizes, words):
        error = error_of(blocks)
        given += room_for(blocks)
        given = [_condition(to_text(x), Vocabulary(sizes.arities), "blocks") for x in given]
    else:
        error = _condition(fields.required("error"), words.including(symbols("i")), "error")
    return FamilyDefinition(
        name,
        fields.text("title", name),
        parameters,
        defaults,
        tuple(dict.fromkeys(given)),
        algorithms,
        error,
        tuple(read_law(table, sizes, algorithm) for table in fields.items("law")),
        _condition(fields.required("where"), words, "where") if "where" in fields else None,
        blocks,
        _labels(fields, words),
    )


def _number(value: object, words: Vocabulary, key: str) -> Node:
    text = as_text(value, key)
    with within(key):
        # Written out and read again, so that the tree is the one that its own text gives.
        return Vocabulary(words.arities).number(to_text(words.number(text).expanded)).tree


def _condition(value: object, words: Vocabulary, key: str) -> Node:
    text = as_text(value, key)
    with within(key):
        return Vocabulary(words.arities).condition(to_text(words.condition(text).expanded)).tree


def _pair(value: object, words: Vocabulary, key: str, form: str) -> tuple[Node, Node]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise InputError(f"{key} must be {form}")
    return _number(value[0], words, key), _number(value[1], words, key)


def _algorithm_names(fields: Fields, sizes: Collection[str]) -> Arities:
    """The names that stand for one algorithm."""
    if "vectors" not in fields and "layers" not in fields:
        return symbols("a")
    if "algorithms" in fields or not fields.mapping("vectors"):
        raise InputError("give either algorithms, or vectors with or without layers")
    vectors = Fields({"vectors": [*fields.mapping("vectors")]}, USER_KEYS)
    names = vectors.names("vectors", ("i", "layer", *sizes, *FUNCTIONS, *FOLDS))
    return {"layer": (0,), **dict.fromkeys(names, (1,))}


def _abbreviations(
    fields: Fields, parameters: Collection[str], algorithm: Arities, outer: Abbreviations | None
) -> Abbreviations:
    """The family's own names hide the file's, and with them those that build on them."""
    outer, fixed = outer or {}, {"L", *parameters}
    with within("define"):
        functions = {*Vocabulary(algorithm).functions, *(n for n in outer if outer[n].parameters)}
        own = define(fields.text_mapping("define"), fixed, functions)
        local = {"i", *algorithm, *[POSITION] * ("blocks" in fields)}
        if clash := own.keys() & local:
            raise InputError(f"cannot define {min(clash)!r}: that name already has a meaning")
    hidden = outer.keys() & {*own, *fixed, *local}
    return {x: outer[x] for x in outer if not hidden & reached(outer, [x])} | {**own}


def _algorithms(fields: Fields, sizes: Vocabulary) -> Node | VectorAlgorithms:
    if "vectors" not in fields:
        return _number(fields.required("algorithms"), sizes, "algorithms")
    vectors = {
        canonical(n.strip()): _shape(x, sizes, n) for n, x in fields.mapping("vectors").items()
    }
    if "layers" not in fields:
        return VectorAlgorithms(None, vectors)
    layers = _pair(fields.required("layers"), sizes, "layers", "[lowest, highest]")
    return VectorAlgorithms(layers, vectors)


def _shape(value: object, sizes: Vocabulary, name: str) -> VectorShape:
    items = list(value) if isinstance(value, list | tuple) else []
    if items and all(isinstance(item, list | tuple) for item in items):
        return VectorShape(Number(len(items)), tuple(_pair(x, sizes, name, _SHAPES) for x in items))
    if len(items) not in (2, 3) or any(isinstance(item, list | tuple) for item in items):
        raise InputError(f"{name} must be {_SHAPES}")
    limits = _pair([0, *items[1:]][-2:], sizes.including(symbols(POSITION)), name, _SHAPES)
    by_position = POSITION not in sizes.arities and any(POSITION in free_names(x) for x in limits)
    return VectorShape(_number(items[0], sizes, name), (limits,), by_position)


def _blocks(fields: Fields, sizes: Vocabulary, words: Vocabulary) -> tuple[ObjectBlock, ...]:
    declared, errors = fields.mapping("blocks"), fields.required("error")
    if bool(declared) != isinstance(errors, Mapping):
        raise InputError(
            'blocks and a table of errors go together, as in blocks = { common = "m", chain = "D" }'
            ' with error = { common = true, chain = "j <= a" }'
        )
    if not declared:
        return ()
    if clash := {POSITION, ARM, _REST} & words.arities.keys():
        raise InputError(f"with blocks, the name {min(clash)!r} already has a meaning")
    for name in errors:
        if name not in declared:
            raise unknown("block", name, declared)
    if [*declared.values()].count(_REST) > 1:
        raise InputError("only one block can hold the rest of the objects")
    blocks = []
    for name, size in declared.items():
        place, arms, objects = f"blocks: {as_text(name, 'blocks')}", None, None
        if isinstance(size, list | tuple):
            arms, objects = _pair(size, sizes, place, "a size, or [arms, objects on each]")
        elif size != _REST:
            objects = _number(size, sizes, place)
        if name not in errors and objects:
            raise InputError(f"error: the block {name!r} needs a condition, true or false")
        if not isinstance(error := errors.get(name, False), bool):
            inside = words.including(symbols(["i", POSITION, *[ARM] * bool(arms)]))
            error = _condition(error, inside, f"error: {name}")
            if "i" in free_names(error):
                raise InputError(f"error: {name}: a block's objects are counted by j from 1, not i")
        blocks.append(ObjectBlock(name, objects, arms, error))
    return tuple(blocks)


def _labels(fields: Fields, words: Vocabulary) -> tuple[Label, ...]:
    """Each is a name such as "a_{a + 1}", with or without " if " and a condition."""
    labels = []
    for text in fields.texts("names"):
        name, _, when = text.partition(" if ")
        if not (match := _LABEL.fullmatch(name.strip())):
            raise InputError(f'names: write {text!r} like "b_{{a + 1}}" or "b_{{a}} if a > 0"')
        letter, inner = match[1], match[2] or match[3]
        subscripts = children(_number(f"max({inner}, 0)", words, "names"))[:-1] if inner else ()
        labels.append(Label(letter, subscripts, _condition(when, words, "names") if when else None))
    if any(label.when is None for label in labels[:-1]):
        raise InputError('names: each but the last needs a condition, as in "b if a == 0"')
    return tuple(labels)


def family_table(family: FamilyDefinition) -> dict[str, Any]:
    """The definition as plain data for JSON or TOML, with abbreviations written out and no laws.

    A table's order counts, so store it without sorting its keys.
    """
    table: dict[str, Any] = {
        "title": family.title,
        "parameters": list(family.parameters),
        "defaults": {name: to_text(value) for name, value in family.defaults.items()},
        "given": _texts(*family.given),
    }
    if isinstance(declared := family.algorithms, VectorAlgorithms):
        table["vectors"] = {name: _shape_text(shape) for name, shape in declared.vectors.items()}
        table["layers"] = _texts(*declared.layers or ())
    else:
        table["algorithms"] = to_text(declared)
    table["where"] = family.where and to_text(family.where)
    table["names"] = [_label_text(label) for label in family.labels]
    table["blocks"] = {block.name: _size_text(block) for block in family.blocks}
    errors = {
        b.name: b.error if isinstance(b.error, bool) else to_text(b.error) for b in family.blocks
    }
    table["error"] = errors or to_text(family.error)
    return {key: value for key, value in table.items() if value or key == "title"}


def _texts(*nodes: Node) -> list[str]:
    return [to_text(node) for node in nodes]


def _shape_text(shape: VectorShape) -> list[str] | list[list[str]]:
    if len(shape.limits) > 1:
        return [_texts(*limits) for limits in shape.limits]
    return _texts(shape.length, *shape.limits[0])


def _size_text(block: ObjectBlock) -> str | list[str]:
    if not block.size:
        return _REST
    return _texts(block.arms, block.size) if block.arms else to_text(block.size)


def _label_text(label: Label) -> str:
    subscript = f"_{{{', '.join(_texts(*label.subscripts))}}}" if label.subscripts else ""
    return label.letter + subscript + (f" if {to_text(label.when)}" if label.when else "")
