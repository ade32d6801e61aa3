"""The bundled model families. Each is a file in `models/`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from combexact.catalog.family_reading import read_written_family
from combexact.catalog.fields import read_toml
from combexact.errors import unknown
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.model.family import Family, family_at
from combexact.theory.family import FamilyDefinition
from combexact.theory.family_format import FAMILY_KEYS
from combexact.theory.fields import Fields

_FOLDER = Path(__file__).with_name("models")
_KEYS = (*FAMILY_KEYS, "law", "words", "words_by_default", "extremes", "discovered_at_once")


@cache
def family_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))


@cache
def family_definition(name: str) -> FamilyDefinition:
    if name not in family_names():
        raise unknown("family", str(name), family_names())
    fields = _fields(name)
    return replace(
        read_written_family(name, fields),
        short_title=name.replace("-", " "),
        words=fields.text("words", ""),
        words_by_default=fields.text("words_by_default", ""),
        is_discovered_at_once=fields.table.get("discovered_at_once", False),
    )


def extreme_members() -> Iterator[Callable[[int], Family]]:
    """Those that overfit the most for their kind, each as a function of L."""
    for name in family_names():
        yield from (partial(_member, name, sizes) for sizes in _fields(name).items("extremes"))


def _member(name: str, sizes: Mapping[str, str], L: int) -> Family:
    values = {x: evaluate(parse(f"floor({size})"), {"L": L}) for x, size in sizes.items()}
    return family_at(family_definition(name), {"L": L, **values})


@cache
def _fields(name: str) -> Fields:
    return Fields(read_toml(_FOLDER / f"{name}.toml"), _KEYS)
