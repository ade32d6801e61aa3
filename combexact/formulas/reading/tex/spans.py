"""Where the LaTeX is in a formula that may mix it with the plain notation."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from combexact.formulas.reading.tex.source import TOKEN, TexToken, lex, wrapped
from combexact.syntax.checks import Misplaced

_CLOSERS = {"$$": "$$", "$": "$", r"\[": r"\]", r"\(": r"\)", r"\begin": r"\end"}
_OPENER = re.compile(r"\$\$?|\\[\[(]|\\begin(?![A-Za-z])")
_BLANK = re.compile(r"(?:\s|%[^\n]*(?:\n|\Z))*")
_NAME = re.compile(r"\s*\{[^{}]*\}")
_CLAUSE = re.compile(
    r"[\s,~]*(?:\\noindent\s*)?(?:where|with|here|if|for|when|где|здесь|если|при|для)\b", re.I
)
# Mathematics in a sentence, with the words that say what it is called.
_GLOSSED = re.compile(
    r"""(?P<math> \$ [^$]* \$ )
    (?P<gloss> [\s~]* (?: "?-- | — | (?:is|denotes|есть)\b ) (?: [^$,;.] | \$[^$]*\$ )*?
        (?= [,;.] | \b(?:and|и) [\s~]+ \$ | \Z ) )?""",
    re.VERBOSE,
)
_EXPLAINED = re.compile(r"=|\\equiv|^\$\s*\{?[Hh]\}?_")
_CONDITIONAL = re.compile(
    r"[=<>≤≥≠]|\\([lgn]e|in\b)|\b(if|when|where|for|provided|assum|unless|even|odd"
    r"|если|при\b|когда|где|для|(не)?ч[её]т)"
)
_ENVIRONMENT = re.compile(r"\\begin.*\\end\s*\{[^{}]*\}", re.DOTALL)
_ONLY_LATEX = re.compile(r"\\[A-Za-z]|[_^]\{")
# A command, with the word that it sets upright. What LaTeX would read as letters side by side.
_WORDS = re.compile(
    r"\\(?:text|math|operatorname|mbox|begin|end|label)[a-z]*\s*\{[^{}]*\}|\\[A-Za-z]+"
)
_ONLY_PLAIN = re.compile(
    r"\*\*|\d%|[A-Za-z]{4}|\b(?:Sum|Max|Min|Set|and|not|or|mu|nu|xi|pi|eta|rho|tau|phi|chi|psi)\b"
)


@dataclass(frozen=True)
class Span:
    """`whole` includes the comments around a display, and the `clause` of prose after it."""

    whole: range
    formula: range
    clause: range

    def tokens(self, text: str) -> list[TexToken]:
        if not self.clause:
            return lex(text, self.formula)
        at = TexToken("", self.clause.start)
        bare = text[: self.clause.start] + _GLOSSED.sub(_without_gloss, text[self.clause.start :])
        return lex(text, self.formula) + wrapped(r"\text{", lex(bare, self.clause), "}", at)


def _without_gloss(match: re.Match[str]) -> str:
    """Words after a definition, or after the function H, add nothing unless they may limit it."""
    math, gloss = match["math"], match["gloss"]
    if not gloss or not _EXPLAINED.search(math) or _CONDITIONAL.search(gloss):
        return match[0]
    return (math if re.search(r"=|\\equiv", math) else "").ljust(len(match[0]))


def latex_spans(text: str) -> list[Span]:
    r"""A text that is plainly LaTeX needs no signs around it.

    >>> text = r"2*$\text{$x$}$ + \[y\] \[+ z\] where $z = 1$"
    >>> [text[span.whole.start : span.whole.stop] for span in latex_spans(text)]
    ['$\\text{$x$}$', '\\[y\\] \\[+ z\\] where $z = 1$']
    """
    may_be_bare = _ONLY_LATEX.search(_ENVIRONMENT.sub("", text)) and not has_delimiters(text)
    if may_be_bare and not _ONLY_PLAIN.search(_WORDS.sub(" ", text)):
        return [Span(range(len(text)), range(len(text)), range(0))]
    return [*_delimited(text)]


def has_delimiters(text: str) -> bool:
    return bool(re.search(r"\$|(?<!\\)\\[\[(]|\\begin\s*\{(?!d?cases|array)", text))


def _delimited(text: str) -> Iterator[Span]:
    """Displays that follow one another are the lines of one formula."""
    at = first = _past_blanks(text, 0)
    while opener := _OPENER.search(text, at):
        start, at = opener.start(), _end(text, opener)
        is_display = opener[0] not in ("$", r"\(")
        while is_display and (line := _OPENER.match(text, _past_blanks(text, at))):
            if line[0] in ("$", r"\("):
                break
            at = _end(text, line)
        formula, clause = range(start, at), range(0)
        if _CLAUSE.match(text, after := _past_blanks(text, at) if is_display else at):
            clause, at = range(after, len(text)), len(text)
        elif is_display and not text[after:].strip(".,; \n"):
            at = len(text)
        yield Span(range(0 if start == first else start, at), formula, clause)


def _past_blanks(text: str, start: int) -> int:
    return match.end() if (match := _BLANK.match(text, start)) else start


def _end(text: str, opener: re.Match[str]) -> int:
    """The place after the closer. One inside braces counts only if the braces never close."""
    closer, braces, environments, inner = _CLOSERS[opener[0]], 0, 1, None
    for token in TOKEN.finditer(text, opener.end()):
        braces += (token[0] == "{") - (token[0] == "}")
        environments += (token[0] == r"\begin") - (token[0] == r"\end")
        if opener[0] == r"\begin":
            if environments == 0 and (name := _NAME.match(text, token.end())):
                return name.end()
        elif text.startswith(closer, token.start()):
            if braces <= 0:
                return token.start() + len(closer)
            inner = inner or token.start() + len(closer)
    if inner:
        return inner
    advice = (
        "LaTeX needs the same $ or $$ at both ends" if "$" in closer else f"{closer} is missing"
    )
    raise Misplaced(f"unclosed '{opener[0]}'; {advice}", opener.start())
