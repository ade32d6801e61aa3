"""What each name may mean at one point of a source."""

from __future__ import annotations

import tomllib
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from combexact.formulas.reading.tex.macros import Macro, alias

Possible = tuple[Macro, ...]

# The commands of LaTeX itself, and of the AMS packages.
COMMANDS_OF = {
    package: frozenset(f"\\{name}" for name in names.split())
    for package, names in tomllib.loads(
        Path(__file__).with_name("standard.toml").read_text(encoding="utf-8")
    ).items()
}
STANDARD = frozenset[str]().union(*COMMANDS_OF.values())
# A character's codes are kept as the meanings of names such as "catcode +".
CATCODE, MATHCODE = "catcode ", "mathcode "
TWO_WAYS = Macro(flaw="is defined in two ways; give a preamble that has only one")


def either(*alternatives: Possible) -> Possible:
    return tuple(dict.fromkeys(meaning for meanings in alternatives for meaning in meanings))


def changed_by(cause: str) -> Macro:
    return Macro(flaw=f"may be changed by {cause}")


def only(meanings: Sequence[Macro]) -> Macro:
    """The meaning if there can be no other, or else the reason for doubt."""
    flawed = (meaning for meaning in reversed(meanings) if meaning.flaw)
    return next(flawed, meanings[0] if len(meanings) == 1 else TWO_WAYS)


class Meanings(Mapping[str, Macro]):
    def __init__(self) -> None:
        # What each open group or branch has assigned, the innermost first.
        self.assigned = ChainMap[str, Possible]()
        # What may be assigned at any moment, so that no declaration removes it.
        self.looming: dict[str, Possible] = {}

    def possible(self, name: str) -> Possible:
        return either(self.looming.get(name, ()), self.assigned.get(name, (alias(name),)))

    def loom(self, name: str, meanings: Possible) -> None:
        self.looming[name] = either(self.looming.get(name, ()), meanings)
        self.assigned.maps[-1].setdefault(name, (alias(name),))

    def __getitem__(self, name: str) -> Macro:
        if name not in self.assigned:
            raise KeyError(name)
        return only(self.possible(name))

    def __iter__(self) -> Iterator[str]:
        return iter(self.assigned)

    def __len__(self) -> int:
        return len(self.assigned)
