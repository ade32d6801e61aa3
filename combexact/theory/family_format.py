"""Reading a family's table, and writing it back. docs/families.md describes the format."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from combexact.errors import InputError, unknown
from combexact.syntax.plain import read_plain
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    FOLDS,
    FUNCTIONS,
    Name,
    Node,
    Number,
    children,
    free_names,
    is_condition,
)
from combexact.theory.blocks import error_of, is_count, room_for
from combexact.theory.family import (
    ARM,
    POSITION,
    FamilyDefinition,
    Label,
    ObjectBlock,
    VectorAlgorithms,
    VectorShape,
)
from combexact.theory.fields import Arities, Fields, as_text, read_formula, symbols, within

OWN_FAMILY = "own family"
FAMILY_KEYS = (
    *("title", "parameters", "defaults", "given", "define"),
    *("algorithms", "vectors", "layers", "where", "names", "blocks", "error"),
)

# Reads a formula in which these names have a meaning.
Reading = Callable[[str, Arities], Node]

_REST = "rest"
_SHAPES = "[length, highest entry], [length, lowest, highest] or a list of [lowest, highest]"
_LABEL = re.compile(r"([A-Za-z]+[0-9]*'*)(?:_\{(.+)\}|_(\w+))?")


class _Words(NamedTuple):
    """The names that have a meaning at one place of the table, and how a formula is read."""

    arities: Arities
    read: Reading

    def including(self, arities: Arities) -> "_Words":
        return _Words({**self.arities, **arities}, self.read)


def parameters_in(fields: Fields, reserved: Collection[str] = ()) -> tuple[str, ...]:
    """The family's parameters, with the optional ones last."""
    taken = ("L", "l", "k", "eps", "i", "a", "layer", *reserved)
    required = fields.names("parameters", taken)
    return required + fields.names("defaults", (*taken, *required))


def read_family(name: str, fields: Fields, read: Reading = read_formula) -> FamilyDefinition:
    """By default its formulas are in the plain notation, as `family_table` writes them."""
    every = parameters_in(fields)
    parameters = every[: len(fields.items("parameters"))]
    sizes, required = (_Words(symbols(["L", *names]), read) for names in (every, parameters))
    texts = zip(every[len(parameters) :], fields.mapping("defaults").values(), strict=True)
    optional = tuple((key, _number(text, required, "defaults")) for key, text in texts)
    words = sizes.including(algorithm_names(fields, ("L", *every)))
    algorithms = _algorithms(fields, sizes)
    given = [_condition(text, sizes, "given") for text in fields.items("given")]
    given += [x for key, value in optional for x in is_count(Name(key), value)]
    if blocks := _blocks(fields, sizes, words):
        error = error_of(blocks)
        given += [read_plain(to_text(x)) for x in room_for(blocks)]
    else:
        error = _condition(fields.required("error"), words.including(symbols("i")), "error")
    return FamilyDefinition(
        name=name,
        title=fields.text("title", name),
        parameters=parameters,
        optional=optional,
        given=tuple(dict.fromkeys(given)),
        algorithms=algorithms,
        error=error,
        where=_condition(fields.required("where"), words, "where") if "where" in fields else None,
        blocks=blocks,
        labels=_labels(fields, words),
    )


def _number(value: object, words: _Words, key: str) -> Node:
    text = as_text(value, key)
    with within(key):
        if is_condition(node := words.read(text, words.arities)):
            raise InputError(f"{text!r} must be a number, not a relation")
    return node


def _condition(value: object, words: _Words, key: str) -> Node:
    text = as_text(value, key)
    with within(key):
        if not is_condition(node := words.read(text, words.arities)):
            raise InputError(f"{text!r} must be a relation, with ==, !=, <, <=, > or >=")
    return node


def _pair(value: object, words: _Words, key: str, form: str) -> tuple[Node, Node]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise InputError(f"{key} must be {form}")
    return _number(value[0], words, key), _number(value[1], words, key)


def algorithm_names(fields: Fields, sizes: Collection[str]) -> Arities:
    """The names that stand for one algorithm."""
    if "vectors" not in fields and "layers" not in fields:
        return symbols("a")
    if "algorithms" in fields or not fields.mapping("vectors"):
        raise InputError("give either algorithms, or vectors with or without layers")
    names = fields.names("vectors", ("i", "layer", *sizes, *FUNCTIONS, *FOLDS))
    return {"layer": (0,), **dict.fromkeys(names, (1,))}


def _algorithms(fields: Fields, sizes: _Words) -> Node | VectorAlgorithms:
    if "vectors" not in fields:
        return _number(fields.required("algorithms"), sizes, "algorithms")
    shapes = (_shape(x, sizes, name) for name, x in fields.mapping("vectors").items())
    vectors = tuple(zip(fields.names("vectors", ()), shapes, strict=True))
    if "layers" not in fields:
        return VectorAlgorithms(None, vectors)
    layers = _pair(fields.required("layers"), sizes, "layers", "[lowest, highest]")
    return VectorAlgorithms(layers, vectors)


def _shape(value: object, sizes: _Words, name: str) -> VectorShape:
    items = list(value) if isinstance(value, list | tuple) else []
    if items and all(isinstance(item, list | tuple) for item in items):
        return VectorShape(Number(len(items)), tuple(_pair(x, sizes, name, _SHAPES) for x in items))
    if len(items) not in (2, 3) or any(isinstance(item, list | tuple) for item in items):
        raise InputError(f"{name} must be {_SHAPES}")
    limits = _pair([0, *items[1:]][-2:], sizes.including(symbols(POSITION)), name, _SHAPES)
    by_position = POSITION not in sizes.arities and any(POSITION in free_names(x) for x in limits)
    return VectorShape(_number(items[0], sizes, name), (limits,), by_position)


def _blocks(fields: Fields, sizes: _Words, words: _Words) -> tuple[ObjectBlock, ...]:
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


def _labels(fields: Fields, words: _Words) -> tuple[Label, ...]:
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
