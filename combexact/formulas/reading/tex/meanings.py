"""What each name may mean at one point of a source: TeX's table of equivalents and its save stack
(Knuth, TeX: The Program, parts 17 and 19), with a set of possible meanings in the place of one."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from combexact.formulas.reading.tex.files import CATEGORIES, OTHER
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


def either(first: Possible, second: Possible) -> Possible:
    """Both, with the later last. One reason for doubt is enough."""
    if first is second or not first:
        return second
    distinct = {x if x.body or not x.flaw else None: x for x in (*second[::-1], *first[::-1])}
    return tuple(distinct.values())[::-1]


def changed_by(cause: str) -> Macro:
    return Macro(flaw=f"may be changed by {cause}")


@dataclass
class Group:
    """`saved` comes back when it ends. No formula stands in a `private` group."""

    environment: str
    private: bool
    branches: int
    certain: bool = True
    saved: dict[str, Possible] = field(default_factory=dict)


@dataclass
class _Branch:
    """Code that may not run: the meanings before it, and those after its earlier alternatives."""

    before: dict[str, Possible] = field(default_factory=dict)
    otherwise: dict[str, Possible] = field(default_factory=dict)
    has_others: bool = False


class Meanings:
    def __init__(self, signs: frozenset[str]) -> None:
        self.signs = signs
        self.current: dict[str, Possible] = {}
        self.categories = dict(CATEGORIES)
        self.groups: list[Group] = []
        self.branches: list[_Branch] = []
        # What code that is kept for later may assign at any moment.
        self.looming: dict[str, Possible] = {}
        # What the names have meant in the file at hand, and in the document.
        self.history: list[tuple[str, Possible]] = []
        self.in_document: dict[str, Possible] = {}
        # Patterns for the names that something may have defined unseen.
        self.unseen: dict[str, Macro] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.current

    def __getitem__(self, name: str) -> Possible:
        now = self._now(name)
        return either(self.looming[name], now) if name in self.looming else now

    def anywhere(self) -> dict[str, Possible]:
        """All that each name may mean in some formula of the document."""
        return {name: either(self.in_document.get(name, ()), self[name]) for name in self.current}

    def assign(self, name: str, meanings: Possible, is_global: bool = False) -> None:
        earlier = self._now(name)
        self.history.append((name, earlier))
        if self.groups and not is_global:
            self.groups[-1].saved.setdefault(name, earlier)
        for group in self.groups if is_global else ():
            if name in group.saved:
                is_sure = group.branches == len(self.branches)
                group.saved[name] = either(() if is_sure else group.saved[name], meanings)
        self._write(name, meanings)

    def add(self, name: str, meanings: Possible) -> None:
        """From here on the name may have these meanings too, whatever groups end."""
        for group in self.groups:
            if name in group.saved:
                group.saved[name] = either(meanings, group.saved[name])
        self._write(name, either(meanings, self._now(name)))

    def matching(self, pattern: str) -> Iterable[str]:
        return sorted(filter(re.compile(pattern).fullmatch, {*self.current, *self.signs}))

    def doubt_matching(self, pattern: str, doubt: Macro) -> None:
        self.unseen[pattern] = doubt
        for name in self.matching(pattern):
            self.add(name, (doubt,))

    def doubt_history(self) -> None:
        """A group or a conditional was misjudged, so any assignment may not have lasted."""
        for name, meanings in self.history:
            if name.startswith("\\"):
                self.add(name, meanings)
        self.history.clear()

    def begin_group(self, environment: str = "", private: bool = False) -> None:
        self.groups.append(Group(environment, private, branches=len(self.branches)))

    def end_group(self, certain: bool = True) -> None:
        group = self.groups.pop()
        for name, saved in group.saved.items():
            self._write(name, either(() if certain and group.certain else self._now(name), saved))

    def begin_branch(self) -> None:
        self.branches.append(_Branch())

    def other_branch(self) -> None:
        branch = self.branches[-1]
        for name, before in branch.before.items():
            earlier = branch.otherwise.get(name, before) if branch.has_others else ()
            branch.otherwise[name] = either(earlier, self._now(name))
            self._write(name, before)
        branch.has_others = True

    def end_branch(self, looming: bool = False) -> None:
        branch = self.branches.pop()
        for name, before in branch.before.items():
            after = self._now(name)
            if self.branches:
                self.branches[-1].before.setdefault(name, before)
            if looming and after != before:
                new = tuple(meaning for meaning in after if meaning not in before)
                self.looming[name] = either(self.looming.get(name, ()), new)
            joined = either(branch.otherwise.get(name, before), after)
            self._write(name, before if looming else joined)
        for group in self.groups:
            if group.branches > len(self.branches):
                group.branches, group.certain = len(self.branches), False

    def _now(self, name: str) -> Possible:
        return self.current.get(name) or (alias(name),)

    def _write(self, name: str, meanings: Possible) -> None:
        if self.branches:
            self.branches[-1].before.setdefault(name, self._now(name))
        self.current[name] = meanings
        if name.startswith(CATCODE) and name[-1] != "\n":
            code = meanings[-1].alias
            self.categories[name[-1]] = (
                int(code) if code.isdigit() else CATEGORIES.get(name[-1], OTHER)
            )
