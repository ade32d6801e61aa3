"""The bundled model families. Each is a file in `models/`."""

from functools import cache
from pathlib import Path

from combexact.catalog.family_reading import read_written_family
from combexact.catalog.fields import read_toml
from combexact.errors import unknown
from combexact.theory.family import FamilyDefinition
from combexact.theory.family_format import FAMILY_KEYS
from combexact.theory.fields import Fields

_FOLDER = Path(__file__).with_name("models")


@cache
def family_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))


@cache
def family_definition(name: str) -> FamilyDefinition:
    if name not in family_names():
        raise unknown("family", str(name), family_names())
    return read_written_family(
        name, Fields(read_toml(_FOLDER / f"{name}.toml"), (*FAMILY_KEYS, "law"))
    )
