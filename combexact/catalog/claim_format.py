"""Reading claim files. docs/claims.md describes the format."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

from combexact.catalog.claims import Claim, Part, ProofStep, WrittenSubset
from combexact.catalog.families import family_definition, family_names
from combexact.catalog.family_reading import read_written_family
from combexact.catalog.fields import UserFields, read_toml
from combexact.catalog.quantities import ANY_METHOD, NON_MINIMIZERS, RESERVED, quantities_of
from combexact.catalog.resolving import statement_files
from combexact.catalog.universes.registry import UNIVERSES
from combexact.catalog.universes.universe import Universe
from combexact.catalog.vocabulary import Vocabulary
from combexact.errors import InputError, unknown
from combexact.files import PathLike
from combexact.formulas.abbreviations import Abbreviations, define, reached
from combexact.formulas.formula import Formula
from combexact.syntax.spelling import canonical
from combexact.syntax.tree import Logic, children, free_names, under_hypotheses
from combexact.theory.family import ARM, POSITION, FamilyDefinition
from combexact.theory.family_format import FAMILY_KEYS, OWN_FAMILY, parameters_in
from combexact.theory.fields import Arities, Fields, as_text, symbols, within
from combexact.theory.methods import METHODS
from combexact.theory.others import OtherFamily
from combexact.theory.statement import read_thresholds

FORMAT = 1

_PART_KEYS = (
    "claim",
    "given",
    "each",
    "family",
    "method",
    "eps",
    "max_size",
    "subsets",
    "partitions",
    "others",
    "says",
    "assumed",
)
_TEXT_KEYS = ("source", "place", "notes", "correction", "otherwise")
_KEYS = (
    *_PART_KEYS,
    *_TEXT_KEYS,
    "title",
    "define",
    "preamble",
    "expect",
    "position",
    "format",
    "steps",
)
_STEP_KEYS = (*_PART_KEYS, "title", "label", "cite")
# The names that have a value inside a [family] table.
_OF_A_FAMILY = ("a", "i", "layer", POSITION, ARM)

# A [family] table is read after the abbreviations that it may use.
_Named = FamilyDefinition | Universe | Mapping[str, Any]


class _Other(NamedTuple):
    """An entry of `others`, with the text of each formula for a parameter."""

    name: str
    family: FamilyDefinition | Mapping[str, Any]
    texts: Mapping[str, str]

    @property
    def shared(self) -> list[str]:
        return [name for name in _parameters(self.family) if name not in self.texts]


def read_claim(path: PathLike) -> Claim:
    """The claim in a TOML file, whose name without the extension is its id."""
    table = read_toml(path)
    with within(path):
        return from_table(Path(path).stem, table, Path(path).parent)


def load_family(source: object, folder: Path = Path()) -> FamilyDefinition:
    """The family that a bundled name, a path, a `[family]` table or a definition stands for."""
    if isinstance(source, FamilyDefinition):
        return source
    if isinstance(source, Mapping):
        return _own_family(source, common_abbreviations())
    if not is_family_file(source):
        return family_definition(str(source))
    path = folder / str(source)
    table = read_toml(path)
    with within(path):
        if "family" not in table and "error" in table:
            raise InputError("put the line [family] above the family's keys")
        fields = _fields(table, path.parent)
        if not isinstance(declared := fields.required("family"), Mapping):
            raise InputError(f"it has no [family] table, only family = {declared!r}")
        own = _own_family(declared, _abbreviations(fields, [declared]))
        # The path keeps a folder or an extension, which no bundled name has.
        name = str(path) if is_family_file(str(path)) else f"./{path}"
        title = own.title if "title" in declared else fields.text("title", path.stem)
    return replace(own, name=name, title=title)


def is_family_file(source: object) -> bool:
    """Whether it is a path, and so not the name of a bundled family."""
    return isinstance(source, os.PathLike) or bool(re.search(r"[./\\]", str(source)))


def claim(claim: str | list[Any], /, **keys: Any) -> Claim:
    """A claim made in Python, from its relations and the other keys of a claim file.

    >>> claim("CCV == m/L", family="single", title="No choice, no bias")
    <Claim claim: No choice, no bias>
    """
    return from_table("claim", {"claim": claim, **keys})


def read_hypotheses(
    texts: Iterable[object],
    family: FamilyDefinition | Universe,
    known: Abbreviations,
    others: Sequence[OtherFamily] = (),
) -> tuple[Formula, ...]:
    """Further ones, on L, l, k, eps and the parameters."""
    shared = (name for other in others for name in other.shared)
    words = Vocabulary(symbols(("L", "l", "k", "eps", *_parameters(family), *shared)), known)
    return tuple(words.condition(str(text)) for text in texts)


def supposing(claim: Claim, texts: Sequence[object]) -> Claim:
    """The claim with further hypotheses."""
    known = claim.abbreviations
    parts = (
        replace(x, given=(*x.given, *read_hypotheses(texts, x.family, known, x.others)))
        for x in claim.parts
    )
    return replace(claim, parts=tuple(parts)) if texts else claim


def _fields(table: Mapping[str, Any], folder: Path) -> Fields:
    """The keys of a file, with the macros of its preamble written out."""
    if type(version := table.get("format", FORMAT)) is int and version != FORMAT:
        raise InputError(f"this combexact reads claim format {FORMAT}, not {version}")
    fields = UserFields(table, _KEYS)
    fields.number("format", FORMAT)
    for key, section in product(("claim", "preamble"), ("family", "define")):
        if key not in fields and isinstance(own := table.get(section), dict) and key in own:
            raise InputError(f"the key {key!r} stands inside [{section}]; move it above that line")
    if "preamble" not in fields:
        return fields
    from combexact.formulas.reading.preamble import read_preamble

    names = [x if isinstance(x, Path) else as_text(x, "preamble") for x in fields.items("preamble")]
    with within("preamble"):
        preamble = read_preamble(*(folder / name for name in names))
    written = dict(table)
    for key in (key for key in (*_PART_KEYS, "define", "steps") if key in fields):
        with within(key):
            written[key] = preamble.throughout(table[key])
    return UserFields(written, _KEYS)


def from_table(id: str, table: Mapping[str, Any], folder: Path = Path()) -> Claim:
    """`folder` is where the files that the table names are."""
    fields = _fields(table, folder)
    fields.required("claim")
    relations = [_with_shared(item, fields) for item in fields.items("claim")]
    if not relations:
        raise InputError("claim holds no relation")
    items = [
        UserFields(x if isinstance(x, Mapping) else {"claim": x}, _STEP_KEYS)
        for x in fields.items("steps")
    ]
    own = [
        _with_shared({k: x for k, x in item.table.items() if k in _PART_KEYS}, fields)
        for item in items
        if "cite" not in item
    ]
    named = [_family(relation, folder) for relation in (*relations, *own)]
    others = [[*_others(relation, folder)] for relation in (*relations, *own)]
    abbreviations = _abbreviations(fields, named, [x for some in others for x in some])
    families = [_own_family(f, abbreviations) if isinstance(f, Mapping) else f for f in named]
    read = zip((*relations, *own), families, others, strict=True)
    written = (tuple(_with_own_hypotheses(_part(*keys, abbreviations))) for keys in read)
    parts = tuple(part for whole in islice(written, len(relations)) for part in whole)
    steps = []
    for number, item in enumerate(items, 1):
        with within(f"step {number}"):
            steps.append(_step(item, written))
    expect = fields.text("expect", "holds")
    if expect not in ("holds", "refuted"):
        raise unknown("expected verdict", expect, ("holds", "refuted"))
    texts: dict[str, Any] = {key: " ".join(fields.text(key, "").split()) for key in _TEXT_KEYS}
    shown = _needed(
        abbreviations,
        parts,
        [x for step in steps if not step.cited for x in step.parts],
        len(fields.mapping("define")),
    )
    position = fields.number("position", 0)
    return Claim(
        id,
        fields.text("title", id),
        parts,
        shown,
        expect=expect,
        position=position,
        steps=tuple(steps),
        **texts,
    )


def _step(item: Fields, written: Iterator[tuple[Part, ...]]) -> ProofStep:
    """One that cites no statement takes the next of the `written` relations."""
    words: dict[str, Any] = {
        key: " ".join(item.text(key, "").split()) for key in ("title", "says", "label")
    }
    if "cite" not in item:
        return ProofStep(next(written), **words)
    if (id := item.text("cite")) not in statement_files():
        raise unknown("statement", id, statement_files())
    if extra := item.table.keys() & {*_PART_KEYS} - {"says"}:
        raise InputError(f"a step that cites a statement has no {min(extra)!r} of its own")
    cited = read_claim(statement_files()[id])
    return ProofStep(cited.parts, **words, cited=cited)


def _is_assumed(fields: Fields) -> bool:
    if not isinstance(value := fields.table.get("assumed", False), bool):
        raise InputError(f"assumed must be true or false; got {value!r}")
    return value


def _with_shared(item: object, shared: Fields) -> Fields:
    """One relation's keys. Its hypotheses and names add to the file's; its other keys replace."""
    own = UserFields(item if isinstance(item, Mapping) else {"claim": item}, _PART_KEYS)
    own.required("claim")
    inherited = {
        key: x for key, x in shared.table.items() if key in _PART_KEYS and key != "assumed"
    }
    joined = {
        key: shared.items(key) + own.items(key)
        for key in ("given", "each", "subsets", "partitions")
    }
    others = {**shared.mapping("others"), **own.mapping("others")}
    return UserFields({**inherited, **own.table, **joined, "others": others}, _PART_KEYS)


def _family(fields: Fields, folder: Path) -> _Named:
    if isinstance(declared := fields.required("family"), Mapping):
        return declared
    if isinstance(declared, FamilyDefinition | os.PathLike):
        return load_family(declared, folder)
    name = as_text(declared, "family")
    if name not in (*UNIVERSES, *family_names()) and not is_family_file(name):
        raise unknown("family", name, (*UNIVERSES, *family_names()))
    return UNIVERSES[name] if name in UNIVERSES else load_family(name, folder)


def _others(fields: Fields, folder: Path) -> Iterator[_Other]:
    """An entry is a table of a family and formulas, or the family's name or path alone."""
    entries = fields.mapping("others")
    names = UserFields({"others": [*entries]}, _KEYS).names("others", RESERVED)
    for name, entry in zip(names, entries.values(), strict=True):
        with within(f"others: {name}"):
            table = entry if isinstance(entry, Mapping) else {"family": entry}
            if isinstance(family := _family(Fields(table, table), folder), Universe):
                raise InputError(f"{family.name} is a collection, and not one family")
            texts = {canonical(str(x)): as_text(table[x], x) for x in table if x != "family"}
            for key in (key for key in texts if key not in _parameters(family)):
                raise unknown("parameter", key, _parameters(family), "L and l are always shared")
        yield _Other(name, family, texts)


def _other(other: _Other, words: Vocabulary) -> OtherFamily:
    with within(f"others: {other.name}"):
        if other.name in (*words.arities, *words.abbreviations):
            raise InputError("that name already has a meaning")
        own = other.family
        family = _own_family(own, words.abbreviations) if isinstance(own, Mapping) else own
        values = tuple((name, words.number(text).expanded) for name, text in other.texts.items())
    return OtherFamily(other.name, family, values)


def _own_family(table: Mapping[str, Any], abbreviations: Abbreviations) -> FamilyDefinition:
    with within("[family]"):
        return read_written_family(
            OWN_FAMILY, UserFields(table, FAMILY_KEYS), RESERVED, abbreviations
        )


def _parameters(family: _Named) -> tuple[str, ...]:
    if isinstance(family, Mapping):
        with within("[family]"):
            return parameters_in(UserFields(family, FAMILY_KEYS), RESERVED)
    return (*family.parameters, *family.defaults)


@cache
def common_abbreviations() -> Abbreviations:
    """The abbreviations that every claim may use."""
    return define(read_toml(Path(__file__).with_name("common.toml")))


def _abbreviations(
    fields: Fields, families: list[_Named], others: Sequence[_Other] = ()
) -> Abbreviations:
    """The common abbreviations, then the file's own."""
    families = [*families, *(x.family for x in others if isinstance(x.family, Mapping))]
    fixed = {*RESERVED, *(name for family in families for name in _parameters(family))}
    fixed |= {name for other in others for name in other.shared}
    kinds = [OWN_FAMILY if isinstance(f, Mapping) else f.name for f in families]
    offered = {name: n for kind in kinds for name, n in quantities_of(kind).items()}
    tables = [UserFields(f, FAMILY_KEYS) for f in families if isinstance(f, Mapping)]
    offered |= {name: (1,) for table in tables for name in table.mapping("vectors")}
    words = _quantities(offered).including(symbols(fixed - {*RESERVED}))
    items = [
        UserFields(x, (*_KEYS, *_STEP_KEYS))
        for x in [fields.table, *fields.items("claim"), *fields.items("steps")]
        if isinstance(x, Mapping)
    ]
    each = [name for item in items for name in item.names("each", ())]
    partitions = [name for item in items for name in item.names("partitions", ())]
    listed = [*partitions, *(x for item in items for x in item.items("subsets"))]
    listed += [other.name for other in others]
    sets = [canonical(str(name)) for x in listed for name in (x if isinstance(x, Mapping) else [x])]
    functions = {*words.functions, *partitions, *common_abbreviations()}
    free = {*words.arities, *functions, *each, *sets, *(_OF_A_FAMILY if tables else ())}
    with within("[define]"):
        vectors = [f"{name}_" for table in tables for name in table.mapping("vectors")]
        own = define(fields.text_mapping("define"), fixed, functions, free, sets, each + vectors)
    if clash := own.keys() & {*each}:
        raise InputError(f"{min(clash)!r} is both in each and in [define]")
    # A file's own names hide the common ones, and with them those that build on them.
    hidden, common = (
        {*own, *fixed, *each, *(x.name for x in others)} - {*RESERVED, "m"},
        common_abbreviations(),
    )
    return {x: common[x] for x in common if not hidden & reached(common, [x])} | {**own}


def _quantities(offered: Arities) -> Vocabulary:
    return Vocabulary(offered, quantities=frozenset(offered))


def _needed(
    abbreviations: Abbreviations, parts: Sequence[Part], steps: Sequence[Part], own: int
) -> Abbreviations:
    """Those that the claim uses, and the last `own` ones unless they are for its steps."""

    def used_by(parts: Sequence[Part]) -> set[str]:
        formulas = (formula for part in parts for formula in part.formulas)
        return reached(abbreviations, (name for x in formulas for name in free_names(x.tree)))

    spare = {*[*abbreviations][::-1][:own]} - used_by(steps)
    used = used_by(parts) | reached(abbreviations, spare)
    return {name: short for name, short in abbreviations.items() if name in used}


def _part(
    fields: Fields, family: FamilyDefinition | Universe, named: list[_Other], known: Abbreviations
) -> Part:
    each = fields.names("each", (*RESERVED, *_parameters(family)))
    sizes = ("L", "l", "k", "eps", *_parameters(family), *(x for o in named for x in o.shared))
    integers = Vocabulary(symbols({*sizes, *each} - {"eps"}), known)
    others = tuple(_other(other, integers) for other in named)
    names = frozenset(other.name for other in others)
    taken = (*sizes, *each, *names)
    words = _quantities(quantities_of(family.name)).including(symbols(taken))
    words = replace(words, abbreviations=known, sizes=frozenset(sizes), sets=names).naming(family)
    subsets, words = _subsets(fields, words, (*RESERVED, *taken, *known))
    with within("claim"):
        each += words.ranged(fields.text("claim"))
        words = words.including(symbols(each))
        relation = words.condition(fields.text("claim"))
    with within("given"):
        given = tuple(map(words.condition, fields.texts("given")))
    part = Part(
        relation=relation,
        given=given,
        each=each,
        family=family,
        methods=_methods(fields),
        eps=read_thresholds(fields.table.get("eps", "(0, 1)")),
        max_size=fields.number("max_size", None),
        subsets=subsets,
        others=others,
        says=" ".join(fields.text("says", "").split()),
        is_assumed=_is_assumed(fields),
    )
    return replace(part, subsets=tuple(x for x in subsets if x.name in part.statement.names))


def _with_own_hypotheses(part: Part) -> Iterator[Part]:
    """The conditions in a display join `given`. A relation with its own becomes a part."""
    hypotheses, conclusion = under_hypotheses(part.relation.tree)
    given = (*part.given, *(replace(part.relation, tree=x) for x in hypotheses))
    is_list = isinstance(conclusion, Logic) and conclusion.operator == "and"
    relations = children(conclusion) if is_list else (conclusion,)
    if any(under_hypotheses(x)[0] for x in relations):
        for relation in (replace(part.relation, tree=x) for x in relations):
            yield from _with_own_hypotheses(replace(part, relation=relation, given=given))
    else:
        yield replace(part, relation=replace(part.relation, tree=conclusion), given=given)


def _subsets(
    fields: Fields, words: Vocabulary, taken: tuple[str, ...]
) -> tuple[tuple[WrittenSubset, ...], Vocabulary]:
    """An item of `subsets` is a name, or a table from names to conditions on the algorithm `a`."""
    items = fields.items("subsets")
    defined = {name: x for item in items if isinstance(item, Mapping) for name, x in item.items()}
    listed = [*(item for item in items if not isinstance(item, Mapping)), *defined]
    names = UserFields({"subsets": listed}, _KEYS).names("subsets", taken)
    partitions = fields.names("partitions", (*taken, *names))
    if (names or partitions) and "size" not in words.arities:
        raise InputError("subsets and partitions need a family or a collection of matrices")
    words = replace(words, sets=words.sets.union(names, partitions))
    words = words.including(dict.fromkeys(partitions, (0, 1)))
    found = [WrittenSubset(name, is_partition=True) for name in partitions]
    for name in names:
        with within(f"subsets: {name}"):
            inner = words.including({"a": (0,)})
            condition = inner.condition(as_text(defined[name], name)) if name in defined else None
        found.append(WrittenSubset(name, condition))
        words = words.including({name: (0,)})
    return tuple(found), words


def _methods(fields: Fields) -> tuple[str, ...]:
    methods: list[str] = []
    for name in fields.texts("method") if "method" in fields else ["pessimistic"]:
        if name not in (known := (*METHODS, *NON_MINIMIZERS, "any")):
            raise unknown("method", name, known)
        methods += ANY_METHOD if name == "any" else [name]
    if not methods:
        raise InputError("method names no method")
    return tuple(dict.fromkeys(methods))
