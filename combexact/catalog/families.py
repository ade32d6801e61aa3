"""The bundled model families. Each is a file in `models/`."""

from functools import cache
from pathlib import Path

from combexact.errors import unknown
from combexact.model.family import FamilyDefinition
from combexact.theory.family_format import BUNDLED_KEYS, read_family
from combexact.theory.fields import Fields, read_toml

_FOLDER = Path(__file__).with_name("models")


@cache
def family_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))


@cache
def family_definition(name: str) -> FamilyDefinition:
    if name not in family_names():
        raise unknown("family", str(name), family_names())
    return read_family(name, Fields(read_toml(_FOLDER / f"{name}.toml"), BUNDLED_KEYS))
