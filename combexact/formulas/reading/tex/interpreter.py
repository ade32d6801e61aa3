"""Abstract interpretation of a TeX source (Cousot and Cousot, 1977), for what its names may mean.

What is understood is followed exactly. Each branch of a conditional that is not decided is followed
too, and the meanings are joined.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from string import printable

from combexact import limits
from combexact.formulas.reading.tex.expansion import PATTERN, Expander, any_of, is_hole, items
from combexact.formulas.reading.tex.files import ESCAPE, LETTER, Files, FileSource
from combexact.formulas.reading.tex.macros import Macro, alias
from combexact.formulas.reading.tex.meanings import CATCODE, Meanings, Possible, changed_by, either
from combexact.formulas.reading.tex.source import Source, TexToken, wrapped
from combexact.syntax.checks import Misplaced

Command = Callable[["Interpreter", TexToken, Source], None]
# The key of the command that stands for all those without one of their own.
UNKNOWN = ""
PREFIXES = (r"\global", r"\long", r"\outer", r"\protected")
# How far one command is followed exactly.
_STATEMENT_TOKENS = 10_000
_LICENCE = re.compile(r"^%.*(docstrip|Public\s+Licen|LPPL|Copyright)", re.MULTILINE | re.IGNORECASE)
_PUBLISHED = "a published package"
_MATH = {r"\[": True, r"\(": True, r"\]": False, r"\)": False}


@dataclass
class Conditional:
    r"""`after` is what \expandafter has moved past its \fi."""

    is_decided: bool
    after: list[TexToken] = field(default_factory=list)


class Interpreter(Expander):
    def __init__(
        self,
        signs: frozenset[str],
        commands: Mapping[str, Command],
        prelude: Mapping[str, Possible],
    ) -> None:
        super().__init__(Meanings(signs), prelude)
        self.commands, self.files = commands, Files()
        # The files being read, the innermost last.
        self.reading: list[tuple[Path, FileSource]] = []
        self.conditionals: list[Conditional] = []
        self.prefixes: set[str] = set()
        # The code for \begin{document} by the package that gave it, and code for unknown times.
        self.hooks: dict[Path | None, list[TexToken]] = {}
        self.postponed: list[Sequence[TexToken]] = []
        self.running: set[str] = set()
        self.in_document = self.in_math = False
        # With fewer tokens left, the statement at hand is followed only roughly.
        self.exact_until = 0
        self.roughly_run: set[tuple[str, int]] = set()
        self.published = {_PUBLISHED}
        # Why no name at all can be trusted, if that is so.
        self.lost: Macro | None = None

    def read(self, path: Path, text: str) -> None:
        meanings, source = self.meanings, FileSource(text, self.meanings.categories)
        history, meanings.history, groups = meanings.history, [], len(meanings.groups)
        source.branches = len(meanings.branches)
        self.tokens_left += len(text)
        source.is_published = path.suffix != ".tex" and bool(_LICENCE.search(text, 0, 5000))
        self.reading.append((path, source))
        codes = {CATCODE + x: meanings[CATCODE + x] for x in printable}
        if path.suffix in (".sty", ".cls"):
            meanings.assign(CATCODE + "@", (alias(str(LETTER)),))
        self.run(source)
        while len(meanings.groups) > groups:
            meanings.end_group(certain=False)
        self.reading.pop()
        # LaTeX resets these codes after a package, and a published one resets the rest.
        for name, code in codes.items() if path.suffix in (".sty", ".cls") else ():
            if meanings[name] != code and (source.is_published or name[-1] in "@_: ~"):
                meanings.assign(name, code)
        if meanings.categories["\\"] != ESCAPE:
            self.lost = changed_by(f"{path.name}, whose \\catcode cannot be followed")
        history += meanings.history
        meanings.history = history

    def run(self, source: Source) -> None:
        outer, self.conditionals = self.conditionals, []
        branches, in_math = len(self.meanings.branches), self.in_math
        file = source if isinstance(source, FileSource) else None
        while source:
            token = source.take()
            if len(token.text) > 1 or token.text in "{}$~":
                if file is not None and not (token.origin or token.text.startswith(PATTERN)):
                    self.begin_statement()
                with suppress(Misplaced):
                    self.step(token, source)
                if source.wasted:
                    self.spend(source.wasted)
                    source.wasted = 0
                if file is not None and file.may_have_ended and not self.conditionals:
                    file.may_have_ended = False
                    self.meanings.begin_branch()
        while len(self.meanings.branches) > branches:
            self.meanings.end_branch()
        self.conditionals, self.in_math = outer, in_math

    def step(self, token: TexToken, source: Source) -> None:
        if token.text.startswith(PATTERN):
            pattern = token.text.removeprefix(PATTERN)
            spelled = r"\\" + any_of(self.nearby)
            names = self.meanings.matching(spelled if pattern == r"\\.*" else pattern)
            calls = ([token._replace(text=name)] for name in names if name in self.meanings)
            self.one_of([*calls, []], source)
        elif is_hole(token):
            return
        elif token.text in self.meanings and self.tokens_left < self.exact_until:
            self.call_roughly(token, source)
        elif not (macro := self.sure(token)) or self.is_runaway(token):
            self.call_any(token, source)
        elif not macro.alias:
            self.call(token, macro, source)
        elif macro.alias in PREFIXES:
            self.prefixes.add(macro.alias)
        elif macro.alias in (r"\csname", r"\string"):
            source.put_back([token])
            if not self.expand(source):
                source.take()
        else:
            self.execute(token._replace(text=macro.alias), source)

    def begin_statement(self) -> None:
        self.nearby, self.roughly_run = set(), set()
        self.exact_until = self.tokens_left - _STATEMENT_TOKENS

    def call_roughly(self, token: TexToken, source: Source) -> None:
        """Widening: the macro runs once, with holes for its arguments, and its effects last."""
        meanings = self.possible(token)
        if all(meaning.alias for meaning in meanings):
            self.execute(token._replace(text=meanings[-1].alias), source)
            return
        arguments = self.arguments(source)
        self.nearby.update(part.text for part in arguments if part.text.isalpha())
        self.commands[UNKNOWN](self, token, Source([*arguments, source.peek()]))
        if (run := (token.text, len(self.nearby))) not in self.roughly_run:
            self.roughly_run.add(run)
            for meaning in meanings:
                self.perhaps([*meaning.filled(token, ())], looming=True)

    def is_runaway(self, token: TexToken) -> bool:
        """Whether a macro calls itself, and nothing that we decide would end that."""
        is_decided = self.conditionals or not self.meanings.branches
        is_decided = is_decided and all(x.is_decided for x in self.conditionals)
        return token.origin.count(token.text) > (2 * limits.MACRO_DEPTH if is_decided else 1)

    def execute(self, token: TexToken, source: Source) -> None:
        name = token.text
        if name in self.commands:
            self.commands[name](self, token, source)
        elif name == "$":
            self.in_math = not self.in_math
            source.skip("$")
        elif name in _MATH:
            self.in_math = _MATH[name]
        elif self.is_conditional(name, source):
            self.commands[r"\if"](self, token, source)
        elif token.is_command and name not in self.meanings.signs:
            self.commands[UNKNOWN](self, token, source)
        if name not in (r"\expandafter", r"\relax"):
            self.prefixes.clear()

    def is_conditional(self, name: str, source: Source) -> bool:
        r"""Whether a \fi ends this. A package's \if.. is a plain command if braces follow it."""
        if not name.startswith(r"\if") or name == r"\iff":
            return False
        if name in self.commands or name.startswith(r"\if@"):
            return True
        return source.peek().text != "{" and not re.fullmatch(r"\\if(un)?def.*", name)

    def call_any(self, token: TexToken, source: Source) -> None:
        """Follow each meaning that the command may have."""
        meanings = self.possible(token)
        if any(meaning.alias in (r"\iftrue", r"\iffalse") for meaning in meanings):
            self.execute(token._replace(text=r"\if"), source)
            return
        if token.text in self.running:
            self.call_roughly(token, source)
            return
        arguments, prefixes = self.arguments(source), set(self.prefixes)
        self.running.add(token.text)
        is_doubted = any(meaning.flaw for meaning in meanings)
        if is_doubted:
            self.commands[UNKNOWN](self, token, Source([*arguments, source.peek()]))
        for meaning in meanings:
            self.prefixes, call = set(prefixes), Source(arguments)
            self.call(token, meaning, call)
            self.perhaps(call.pending[::-1])
            if is_doubted and meaning.parameters:
                # What has named it may pass it other arguments, as \forcsvlist does.
                self.perhaps([*meaning.filled(token, ())])
        self.running.remove(token.text)

    def one_of(self, alternatives: Sequence[Sequence[TexToken]], source: Source) -> None:
        """Run one of these on the arguments that follow."""
        arguments, prefixes = self.arguments(source), set(self.prefixes)
        self.meanings.begin_branch()
        for i, code in enumerate(alternatives):
            if i:
                self.meanings.other_branch()
            self.prefixes = set(prefixes)
            self.spend(len(code) + len(arguments))
            self.run(Source([*code, *arguments]))
        self.meanings.end_branch()

    def arguments(self, source: Source) -> list[TexToken]:
        """Read all that may be the arguments of an unknown command, up to the next command."""
        read: list[TexToken] = []
        with suppress(Misplaced):
            while source:
                token = source.pending[-1]
                if token.text == "{":
                    source.take()
                    if source.peek().text == r"\catcode":
                        # Such a group must be cut into tokens while it runs.
                        source.put_back([token])
                        break
                    read += wrapped("{", source.until(["}"], token), "}", token)
                elif token.text == "[" and not self.in_math and not self.in_document:
                    read += wrapped("[", source.optional() or [], "]", token)
                elif token.is_command or token.text in ("}", "$"):
                    break
                else:
                    read.append(source.take())
        self.nearby.update(items(read), items([source.peek()]))
        return read

    def perhaps(self, code: Sequence[TexToken], looming: bool = False) -> None:
        """Run code that may not run. If it is `looming`, it may also run at any later time."""
        self.spend(len(code))
        self.meanings.begin_branch()
        self.run(Source(code))
        self.meanings.end_branch(looming)

    def postpone(self, code: Sequence[TexToken]) -> None:
        self.perhaps(code, looming=True)
        self.postponed.append(self.marked(code))

    def doubt(self, name: TexToken, doubt: Macro) -> None:
        if is_hole(name):
            self.meanings.doubt_matching(any_of(x for x in self.nearby if x[0] == "\\"), doubt)
        elif name.text.startswith(PATTERN):
            self.meanings.doubt_matching(name.text.removeprefix(PATTERN), doubt)
        else:
            self.meanings.add(name.text, (doubt,))
            if self.in_document:
                self.witness(name.text)

    def assign(self, command: TexToken, name: TexToken, meanings: Possible) -> None:
        is_computed = is_hole(name) or name.text.startswith(PATTERN)
        if self.is_published(command):
            # Its inner workings are trusted, like those of the packages that we do not see.
            is_inner = name.is_command and not re.fullmatch(r"\\([A-Za-z]+|.|active.)", name.text)
            if is_computed or is_inner or name.text in self.commands or name.text in self.prelude:
                return
            self.published.add(name.text)
        if is_computed:
            cause = f"{(*command.origin, command.text)[0]}, which defines a name that it computes"
            self.doubt(name, changed_by(cause))
            return
        is_global, groups = r"\global" in self.prefixes, self.meanings.groups
        private = [x for x in groups if x.private and (x.environment or command.origin)]
        is_seen = self.in_document and (is_global or not private)
        if is_seen:
            self.witness(name.text)
        self.meanings.assign(name.text, meanings, is_global)
        if is_seen:
            self.witness(name.text)

    def is_published(self, command: TexToken) -> bool:
        """Whether this comes from a package with a licence, and so not from the authors."""
        is_in_one = any(file.is_published for _, file in self.reading[-1:])
        return is_in_one or not self.published.isdisjoint(command.origin)

    def marked(self, code: Sequence[TexToken]) -> list[TexToken]:
        """Code that is kept for later remembers whether it is published."""
        mark = (_PUBLISHED,) * self.is_published(TexToken(""))
        return [token._replace(origin=token.origin + mark) for token in code]

    def witness(self, name: str) -> None:
        """A formula may stand here, so it may have the name's present meaning."""
        seen = self.meanings.in_document
        seen[name] = either(seen.get(name, ()), self.meanings[name])
