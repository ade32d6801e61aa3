"""Turning TeX's tokens into the signs that a reader sees, each with the gap before it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from combexact.formulas.reading.printed.tokens import (
    CASES,
    CLOSERS,
    DECORATED,
    DEFINES,
    IF,
    INDICATOR,
    OTHERWISE,
    PROSE,
    RELATIONS,
    WHERE,
    Gap,
    Token,
    Tokens,
)
from combexact.formulas.reading.tex import layout
from combexact.formulas.reading.tex.source import TexToken, separated
from combexact.formulas.reading.tex.spans import latex_spans
from combexact.plaintext import printable
from combexact.syntax.checks import Misplaced, check_brackets
from combexact.syntax.spelling import COMMANDS, NAME_OF_COMMAND, NAME_OF_LETTER

_OPERATORS = ("min", "max", "exp", "log", "ln")
_SYNONYMS = {
    synonym: sign
    for sign, synonyms in {
        r"\le": r"\leq \leqslant \leqq <= ≤ ⩽",
        r"\ge": r"\geq \geqslant \geqq >= ≥ ⩾",
        r"\ne": r"\neq \not= ≠",
        "=": "==", "<": r"\lt", ">": r"\gt", "-": "− –", "/": r"\div \slash", "'": "′",
        "|": r"\vert", ":": r"\colon", IF: r"\forall", r"\notin": r"\not\in ∉",
        DEFINES: r"\coloneqq \equiv \triangleq",
        r"\cdot": r"\times \ast * · ⋅ ×",
        r"\dots": r"\ldots \cdots \dotsc ... …",
        r"\frac": r"\dfrac \tfrac \cfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\land": r"\wedge ∧", r"\lor": r"\vee ∨", r"\lnot": r"\neg ¬", r"\log": r"\ln",
        "[": r"\lbrack \llbracket", "]": r"\rbrack \rrbracket",
        r"\{": r"\lbrace", r"\}": r"\rbrace", r"\sum": "∑", r"\infty": "∞", r"\in": "∈",
        r"\Rightarrow": r"\implies \Longrightarrow ⇒",
        r"\Leftrightarrow": r"\iff \Longleftrightarrow ⇔", r"\emptyset": r"\varnothing ∅",
        r"\setminus": r"\backslash \smallsetminus ∖", r"\cup": "∪", r"\cap": "∩",
        r"\subseteq": "⊆", r"\preceq": r"\preccurlyeq",
        r"\lfloor": "⌊", r"\rfloor": "⌋", r"\lceil": "⌈", r"\rceil": "⌉",
    }.items()
    for synonym in synonyms.split()
}  # fmt: skip
_LOGIC = {"and": r"\land", "or": r"\lor", "not": r"\lnot"}
# The words of a display, in the two languages of the field's papers.
_WORDS = _LOGIC | {
    word: sign
    for sign, words in {
        r"\land": "и",
        r"\lor": "или",
        WHERE: "where with here где здесь причём причем",
        IF: "if for when whenever provided integer integers если при для когда",
        OTHERWISE: "otherwise else иначе",
        "": "all any each every that всех любого любых каждого",
    }.items()
    for word in words.split()
}
# What a mark over a letter, or its alphabet, adds to its name.
_DECORATIONS = {
    "bar": "bar", "overline": "bar", "tilde": "tilde", "widetilde": "tilde", "hat": "hat",
    "widehat": "hat", "mathbb": "bb", "mathbbm": "bb", "mathds": "bb", "Bbb": "bb",
    "mathcal": "cal", "mathscr": "scr", "mathfrak": "frak",
    "mathbf": "bf", "boldsymbol": "bf", "bm": "bf",
}  # fmt: skip
_DISPLAYS = (
    "x?align(?:ed)?(?:at)?|flalign|(?:sub)?equations?|split|multlined?|gather(?:ed)?|eqnarray"
    "|(?:display|d)?math"
)
_SIZE = r"\\(?:left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z])"
_PATTERN = re.compile(
    rf"""
      (?P<continued> (?<=[0-9.]) \\backslash \s* \\\\ \s* & \s* \\q?quad \s* )
    | (?P<cases> \\begin \s* \{{ d?cases\*? \}} | \\left \s* (?: \\\{{ | \\lbrace ) \s* \\begin \s*
        (?: \{{ array \}} \s* \{{ [lcr\s]* \}} | \{{ (?:aligned|matrix) \}} ) (?= .*? \\right\s*\. )
      )
    | (?P<closed> \\end \s* \{{ d?cases\*? \}} )
    | (?P<braced> \\end \s* \{{ (?:array|aligned|matrix) \}} \s* \\right \s* \. )
    | (?P<line> \\\\ \*? (?: \[ -?[0-9.]+ (?:pt|mm|cm|em|ex) \] )? | \$+ | \\[][] )
    | (?P<wide> \\(?:q?quad|eqno)(?![A-Za-z]) )
    | (?P<thin> \\[,;:>\s] | ~ )
    | (?P<space> \s+ | & | \\[!()] | (?<![_^}}]) \{{\}} | {_SIZE} \s* \.
        | \\begin \s* \{{ x?align(?:ed)?at\*? \}} \s* \{{ \d \}}
        | \\(?:begin|end) \s* \{{ (?:{_DISPLAYS}) \*? \}}
        | \\m?(?:kern|skip) \s* -?[0-9.]+ \s* (?:mu|pt|mm|em|ex) )
    | (?P<size> {_SIZE} ) \s* (?P<bar> \| | \\vert(?![A-Za-z]) )?
    | \\(?P<font> mathrm|mathit|mathsf|text|operatorname )
        \s* \{{ \s* (?P<word> [A-Za-z] (?:[A-Za-z0-9-]|\\_)* ) \s* \}}
    | \\(?P<upright> mathrm|mathsf ) \s+ (?P<letter> [A-Za-z] )
    | \\text \{{ (?P<words> [^{{}}]* ) \}}
    | \\(?P<decoration> {"|".join(_DECORATIONS)} )(?![A-Za-z]) \s* (?P<brace> \{{ )?
        \s* (?P<base> [A-Za-z1] | \\[A-Za-z]+ ) (?(brace) \s* \}} )
    | (?P<primes> \^ \s* (?: \\prime(?![A-Za-z]) | \{{ (?: \s* \\prime )+ \s* \}} ) )
    | \\not (?: = | \\in(?![A-Za-z]) ) | \\[A-Za-z@]+ | \\. | [<>=:]= | \.\.\. | .
    """,
    re.VERBOSE | re.DOTALL,
)
_SIZES = (f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", *"lrm"))
_OTHERS = (
    "begin end left right middle eqno kern mkern mskip mathit prime not sqrt prod over "
    "choose atop substack sqcup subset supset supseteq mid arg sup inf Pr"
)
# Every command that has a meaning in a formula.
KNOWN = frozenset(
    {*_SYNONYMS, *_SYNONYMS.values(), *NAME_OF_COMMAND, *CLOSERS, *CLOSERS.values(), *_SIZES}
    | {f"\\{name}" for name in (*_OTHERS.split(), *_OPERATORS, *_DECORATIONS, *"\\[]()>%_$\n")}
    | {*layout.COMMANDS, r"\mathrm", r"\mathsf"}
)


def tokenize(source: Sequence[TexToken], end: int) -> Tokens:
    tokens: list[Token] = []
    for token in _without_braces(list(_Scanner(source).tokens())):
        # Russian typography repeats an operator at the start of the next line.
        repeated = tokens and token.gap == Gap.LINE and token.text == tokens[-1].text
        if not (repeated and token.text in ("+", "-", r"\cdot", *RELATIONS)):
            tokens.append(token)
    check_brackets(((token.text, token.position) for token in tokens), CLOSERS)
    return Tokens(_without_number(tokens), end).trimmed()


def spelling_of(text: str) -> tuple[str, ...]:
    r"""The signs of a text that is one notation in LaTeX, as $|X_a|$ and $B_r^m(a_0)$ are."""
    try:
        spans = list(latex_spans(text))
        if len(spans) != 1 or spans[0].whole != range(len(text.rstrip())):
            return ()
        tokens = tokenize(spans[0].tokens(text), len(text))
    except (Misplaced, RecursionError):
        return ()
    signs = tuple(sign for sign, _ in tokens.signs())
    is_one = not tokens.split(["+", "-", "/", ",", r"\cdot", *RELATIONS])[1]
    has_parts = not {"_", "^", "(", "[", r"\{", "|"}.isdisjoint(signs)
    return signs if is_one and has_parts and (signs[0].isalpha() or signs[0] == "|") else ()


class _Scanner:
    def __init__(self, source: Sequence[TexToken]) -> None:
        plain = list(separated(layout.plain(source)))
        self.text = "".join(part.text for part in plain)
        self.positions = [part.position for part in plain for _ in part.text]
        self.open_cases = 0

    def tokens(self) -> Iterator[Token]:
        gap, tabbed = Gap.NONE, False
        for match in _PATTERN.finditer(self.text):
            gap = max(gap, Gap.__members__.get((match.lastgroup or "").upper(), Gap.NONE))
            tabbed = match[0] == "&" or (tabbed and match.lastgroup != "line")
            for token in self.signs(match, self.positions[match.start()]):
                yield replace(token, gap=gap, tabbed=tabbed)
                gap, tabbed = Gap.NONE, False

    def signs(self, match: re.Match[str], position: int) -> list[Token]:
        kind, sign = match.lastgroup, _SYNONYMS.get(match[0], match[0])
        if kind == "cases" or kind == "closed" or (kind == "braced" and self.open_cases):
            self.open_cases += 1 if kind == "cases" else -1
            return [Token(CASES if kind == "cases" else CLOSERS[CASES], position)]
        if kind in ("line", "wide", "thin", "space", "size", "continued", "braced"):
            return []
        if kind == "bar":
            side = "r" if match["size"].endswith(("right", "r")) else "l"
            sided = match["size"].endswith(("left", "right", "l", "r"))
            return [Token(rf"\{side}vert" if sided else "|", position)]
        if kind == "word" and not (match["font"] == "text" and match["word"] in _WORDS):
            is_prose = match["font"] == "text" and re.search(r"\{\s|\s\}|odd\}|even\}", match[0])
            return [_name(match["word"], PROSE if is_prose else match["font"], position)]
        if kind == "letter":
            return [_name(match["letter"], match["upright"], position)]
        if kind in ("word", "words"):
            return [Token(text, position) for text in _words(match[kind], position)]
        if kind == "base":
            return [_decorated(match["base"], _DECORATIONS[match["decoration"]], position)]
        if sign == r"\Pr":
            return [_decorated("P", "bb", position)]
        if kind == "primes":
            return [Token("'", position)] * sign.count("prime")
        if name := NAME_OF_COMMAND.get(sign) or NAME_OF_LETTER.get(sign):
            return [Token(COMMANDS[name], position, name=name)]
        return [Token(sign, position, name=sign if sign.isascii() and sign.isalpha() else "")]


def _name(word: str, font: str, position: int) -> Token:
    if word in _LOGIC or (font == "operatorname" and word in _OPERATORS):
        return Token(_LOGIC.get(word) or _SYNONYMS.get(f"\\{word}", f"\\{word}"), position)
    if "-" in word and font not in ("text", PROSE):
        raise Misplaced(f"'{word}' is not a name", position)
    return Token(word, position, name=re.sub(r"\\_|-", "_", word), font=font)


def _words(text: str, position: int) -> list[str]:
    words = text.lower().replace("в противном случае", "иначе").split()
    if not all(word in _WORDS for word in words):
        shown = printable(" ".join(text.split())[:30])
        raise Misplaced(f"the words '{shown}' cannot be read; leave them out", position)
    return [_WORDS[word] for word in words if _WORDS[word]]


def _decorated(base: str, suffix: str, position: int) -> Token:
    if (base, suffix) in (("1", "bb"), ("1", "bf"), ("I", "bb")):
        return Token(INDICATOR, position)
    name = NAME_OF_COMMAND.get(base, base)
    if not name.isalpha():
        raise Misplaced(f"unexpected '{base}'; a mark or an alphabet takes a letter", position)
    return Token(name + suffix, position, name=name + suffix, font=DECORATED, marked_letter=name)


def _without_braces(tokens: list[Token]) -> list[Token]:
    """Authors write {-} and {<} to narrow the space around a sign."""
    narrowed = ("+", "-", "/", ".", r"\cdot", r"\in", r"\land", r"\lor", DEFINES, *RELATIONS)
    kept: list[Token] = []
    for token in tokens:
        braced = token.text == "}" and len(kept) > 1 and kept[-2].text == "{"
        if braced and kept[-1].text in narrowed and (len(kept) < 3 or kept[-3].text not in "^_"):
            kept[-2:] = [replace(kept[-1], gap=kept[-2].gap, tabbed=kept[-2].tabbed)]
        else:
            kept.append(token)
    return kept


def _without_number(tokens: list[Token]) -> list[Token]:
    """Without the equation number that ends a display."""
    last = tokens[-6:]
    for i, token in enumerate(last):
        numbered = re.fullmatch(r"\([0-9.]+\)", "".join(t.text for t in last[i:]))
        if numbered and token.gap >= Gap.WIDE and len(tokens) > len(last) - i:
            return tokens[: len(tokens) - len(last) + i]
    return tokens
