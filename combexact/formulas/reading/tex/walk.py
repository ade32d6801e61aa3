"""A walk through a TeX source. Where code may not run, a name keeps its earlier meanings too."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from combexact import limits
from combexact.errors import TooLarge
from combexact.formulas.reading.tex.files import Files
from combexact.formulas.reading.tex.macros import Macro
from combexact.formulas.reading.tex.meanings import STANDARD, Meanings, Possible, changed_by, either
from combexact.formulas.reading.tex.source import Source, TexToken
from combexact.syntax.checks import Misplaced

Command = Callable[["Walk", TexToken, Source], None]
_OPENERS, _CLOSERS = ("{", r"\bgroup", r"\begingroup"), ("}", r"\egroup", r"\endgroup")
ENDINGS = (r"\else", r"\or", r"\fi")
_PREFIXES = (r"\global", r"\long", r"\outer", r"\protected")


@dataclass
class Walk:
    """`signs` are the commands that formulas know. `unknown` runs all that `commands` lacks."""

    signs: frozenset[str]
    commands: Mapping[str, Command]
    unknown: Command
    meanings: Meanings = field(default_factory=Meanings)
    files: Files = field(default_factory=Files)
    # The standard commands that surely exist. A file of macros alone is written for them all.
    loaded: frozenset[str] = STANDARD
    prefixes: set[str] = field(default_factory=set)
    # The meanings that names have had in the file at hand.
    history: list[tuple[str, Possible]] = field(default_factory=list)
    # The code for \begin{document}, that of packages first.
    hooks: tuple[list[TexToken], list[TexToken]] = field(default_factory=lambda: ([], []))
    # The names that may be called at any time, each with the calls that came before it was defined.
    mentioned: dict[str, list[list[TexToken]]] = field(default_factory=dict)
    # The names that each such macro computes, and those of the statement at hand.
    computed_by: dict[Macro, set[tuple[str, str]]] = field(default_factory=dict)
    computed: set[tuple[str, str]] = field(default_factory=set)
    # The files being read, and those of them that may have ended.
    reading: list[Path] = field(default_factory=list)
    ended: set[Path] = field(default_factory=set)
    is_published: bool = False
    is_sure: bool = True
    is_later: bool = False
    in_document: bool = False
    # After a macro with a lone \global or \begingroup, groups may not be as they look.
    has_odd_groups: bool = False
    # Why no command at all can be trusted, if that is so.
    lost: str = ""
    steps: int = 0

    @property
    def keeps_earlier(self) -> bool:
        """Whether a formula may stand between two assignments."""
        return self.is_later or self.in_document

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > limits.PREAMBLE_STEPS:
            raise TooLarge("the preamble's groups and macros are too many to follow")

    def assign(self, name: str, meanings: Possible, is_global: bool = False) -> None:
        both = either(self.meanings.possible(name), meanings)
        self.spend(len(both))
        if is_global and not self.is_sure:
            return self.meanings.loom(name, meanings)
        if not self.keeps_earlier:
            self.history.append((name, both))
        for scope in self.meanings.assigned.maps[: None if is_global else 1]:
            scope[name] = both if self.keeps_earlier else meanings
        return None

    def doubt(self, pattern: str, cause: str) -> None:
        """The names that match may be changed."""
        self.spend(len(self.meanings))
        for name in filter(re.compile(pattern).fullmatch, {*self.meanings, *self.signs}):
            self.assign(name, either(self.meanings.possible(name), (changed_by(cause),)), True)

    def lose_structure(self) -> None:
        """A group or a conditional was misjudged, so no assignment of this file need last."""
        while self.history and (self.has_odd_groups or not self.is_later):
            self.meanings.loom(*self.history.pop())

    @contextmanager
    def branch(self, is_later: bool = False) -> Iterator[None]:
        """Around code that may not run. If it `is_later`, it may also run at any time."""
        outer, scopes = (self.is_sure, self.is_later), self.meanings.assigned.maps
        self.is_sure, self.is_later = False, is_later or self.is_later
        scopes.insert(0, {})
        yield
        self.is_sure, self.is_later = outer
        self.has_odd_groups |= r"\global" in self.prefixes and not self.is_published
        for name, meanings in scopes.pop(0).items():
            if is_later:
                self.meanings.loom(name, meanings)
            else:
                self.assign(name, either(self.meanings.possible(name), meanings))

    def perhaps(self, code: Sequence[TexToken], is_later: bool = True) -> None:
        self.spend(len(code))
        with self.branch(is_later):
            self.run(Source(code))

    def run(self, source: Source) -> None:
        while self._run_to_ending(source):
            self.lose_structure()

    def command(self, token: TexToken) -> str:
        r"""The name that a token stands for, as after \let."""
        meaning = token.is_command and not token.fixed and self.meanings.get(token.text)
        return (meaning and meaning.alias) or token.text

    def is_followed(self, token: TexToken, source: Source) -> bool:
        name = self.command(token)
        is_structure = name in (*_OPENERS, *_CLOSERS, *ENDINGS, *_PREFIXES)
        return is_structure or name in self.commands or self._is_conditional(name, source)

    def _run_to_ending(self, source: Source) -> str:
        while source:
            token = source.take()
            name = self.command(token)
            # A formula may stand inside any group that is written in the document.
            if name in (*_OPENERS, *_CLOSERS) and self.in_document and not token.origin:
                continue
            if name in (*_CLOSERS, *ENDINGS):
                return name
            try:
                self._step(token._replace(text=name), source)
            except Misplaced:
                self.spend(len(source.pending))
        return ""

    def _step(self, token: TexToken, source: Source) -> None:
        if token.text in _PREFIXES:
            self.prefixes.add(token.text)
        elif token.text in _OPENERS:
            self._group(source)
        elif self._is_conditional(token.text, source):
            self._conditional(token.text, source)
        elif token.is_command or token.text[0] == "#":
            self.commands.get(token.text, self.unknown)(self, token, source)

    def _group(self, source: Source) -> None:
        self.meanings.assigned.maps.insert(0, {})
        ending = self._run_to_ending(source)
        scope = self.meanings.assigned.maps.pop(0)
        self.has_odd_groups |= not (ending or self.is_published)
        if ending not in _CLOSERS or (self.has_odd_groups and not self.keeps_earlier):
            for name, meanings in scope.items():
                self.meanings.loom(name, meanings)

    def _is_conditional(self, name: str, source: Source) -> bool:
        r"""Whether a \fi ends this. A package's \if.. is a plain command if braces follow it."""
        if not re.match(r"\\if(?!f$|(un)?def(?!ined))", name):
            return False
        aliases = " ".join(meaning.alias for meaning in self.meanings.possible(name))
        is_flag = re.search(r"\\if(true|false|@)", aliases)
        return bool(is_flag or (aliases.strip() and source.peek().text != "{"))

    def _conditional(self, test: str, source: Source) -> None:
        ending = r"\else"
        if test in (r"\iftrue", r"\iffalse") and not self.is_later:
            if test == r"\iftrue" or (ending := self._skip(source)) == r"\else":
                ending = self._run_to_ending(source)
            ending = self._skip(source) if ending == r"\else" else ending
        for _ in range({r"\ifx": 2, r"\ifdefined": 1}.get(test, 0)):
            self.meanings.loom(source.take().text, ())
        while ending in (r"\else", r"\or"):
            with self.branch():
                ending = self._run_to_ending(source)
        if ending != r"\fi":
            self.lose_structure()
        # By \expandafter, a command in a branch may take what follows for its arguments.
        self.unknown(self, TexToken(r"\relax" if self.is_later else r"\fi"), source)

    def _skip(self, source: Source) -> str:
        r"""Pass over a branch, and give its \else or \fi. One that has neither may run."""
        skipped, depth = list[TexToken](), 0
        while source:
            skipped.append(source.take())
            name = self.command(skipped[-1])
            if depth == 0 and name in (r"\else", r"\fi"):
                return name
            depth += self._is_conditional(name, source) - (name == r"\fi")
        self.spend(len(skipped))
        source.put_back(skipped)
        return r"\or"
