"""Taking out the boxes, colors and fonts that only lay a formula out."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from combexact.formulas.reading.tex.glyphs import glyph
from combexact.formulas.reading.tex.macros import expand, macro
from combexact.formulas.reading.tex.source import Source, TexToken, spelled, wrapped
from combexact.syntax.checks import Misplaced

_STANDARD = {
    f"\\{name}": meaning
    for names, meaning in [
        (
            "relax protect nobreak allowbreak xspace strut mathstrut qedhere nonumber notag "
            "limits nolimits displaylimits displaystyle textstyle scriptstyle scriptscriptstyle "
            "tiny scriptsize footnotesize small normalsize large Large boldmath hfill hfil DOTSB "
            "slimits@",
            macro(0, ""),
        ),
        ("displaybreak", macro(0, "", optional=True)),
        ("enspace thinspace medspace thickspace negthinspace space", macro(0, " ")),
        ("label phantom hphantom vphantom mspace color", macro(1, " ")),
        ("tag vspace", macro(1, " ", starred=True)),
        ("hspace", macro(1, r"\quad ", starred=True)),
        ("sumop", macro(0, r"\sum ")),
        ("prodop", macro(0, r"\prod ")),
        ("qopname", macro(3, r"\operatorname{#3}")),
        ("cr", macro(0, r"\\")),
        ("ensuremath mathrel mathbin mathopen mathclose mathpunct lefteqn", macro(1, "#1")),
        ("shoveleft shoveright mathclap mathllap mathrlap", macro(1, "#1")),
        ("boxed mathord mathinner mathnormal", macro(1, "{#1}")),
        ("smash", macro(1, "{#2}", optional=True)),
        ("textcolor", macro(2, "{#2}")),
        ("raisebox", macro(2, r"\text{#2}")),
        ("llap rlap clap fbox", macro(1, r"\text{#1}")),
        ("overset stackrel", macro(2, "#2")),
        ("discretionary", macro(3, "#3")),
        ("mathchoice", macro(4, "#1")),
        ("nicefrac sfrac", macro(2, r"\frac{#1}{#2}")),
        ("intertext shortintertext", macro(1, r"\\\text{#1}\\")),
    ]
    for name in names.split()
}
_TEXT = frozenset(
    [r"\text", r"\textrm", r"\textit", r"\textup", r"\textnormal", r"\mbox", r"\hbox"]
)
_SWITCHES = {
    r"\rm": r"\mathrm", r"\it": r"\mathit", r"\sf": r"\mathsf", r"\bf": r"\mathbf",
    r"\cal": r"\mathcal", r"\operator@font": r"\mathrm", r"\operatorfont": r"\mathrm",
}  # fmt: skip
_UPRIGHT = frozenset(
    {*_TEXT, *_SWITCHES, *[r"\mathrm", r"\mathsf", r"\upshape", r"\normalfont", r"{", r"}"]}
)
_SPACES = frozenset((r"\,", r"\;", r"\:", r"\!", "\\ ", "~", r"\quad", r"\qquad"))
_OPERATOR = (r"\mathop", r"\operatorname")
_AROUND_A_NAME = frozenset(
    {*_UPRIGHT, *_SPACES, *_OPERATOR, "*", r"\limits", r"\nolimits", r"\displaylimits"}
)
_BRACES = (r"\underbrace", r"\overbrace")
COMMANDS = frozenset({*_STANDARD, *_TEXT, *_SWITCHES, *_SPACES, *_OPERATOR, *_BRACES, r"\genfrac"})


def plain(tokens: Sequence[TexToken]) -> list[TexToken]:
    r"""The formula without its layout. Each \text that is left holds words and nothing else.

    >>> from combexact.formulas.reading.tex.source import lex
    >>> spelled(plain(lex(r"\mathop{\rm max}\limits_j x \mbox{\small if $x > 0$}")))
    '\\operatorname{max}_jx\\text{if}x>0'
    """
    standard = [TexToken(token.text, token.position) for token in tokens]
    return list(_simplified(Source(expand(standard, _STANDARD))))


def _word(tokens: Sequence[TexToken]) -> str:
    r"""The letters of an operator's name such as {\rm arg\,max}, or "" for anything else."""
    letters = spelled(token for token in tokens if token.text not in _AROUND_A_NAME)
    return letters if re.fullmatch("[A-Za-z]+", letters) else ""


def _simplified(source: Source) -> Iterator[TexToken]:
    while source:
        token = source.take()
        if token.text in _TEXT:
            source.put_back(list(_from_text(Source(source.argument()))))
        elif token.text in _OPERATOR:
            source.skip("*")
            inside = source.argument()
            if "*" not in spelled(inside) and (letters := _word(inside)):
                yield from wrapped(rf"\operatorname{{{letters}}}", [], "", token)
            elif token.text == r"\operatorname":
                yield from wrapped(r"\operatorname{", inside, "}", token)
            else:
                source.put_back([*inside, *_condition_under(inside, source)])
        elif token.text == "{" and source.peek().text in _SWITCHES:
            font = _SWITCHES[source.token().text]
            source.put_back(wrapped(f"{{{font}{{", source.until(["}"], token), "}}", token))
        elif token.text in _BRACES:
            inside = source.argument()
            if source.skip("_" if token.text == r"\underbrace" else "^"):
                source.argument()
            source.put_back(wrapped("{", inside, "}", token))
        elif token.text == r"\overline" and source.peek().text == "{":
            source.put_back(_overlined(source.argument(), token))
        elif token.text == r"\genfrac":
            source.put_back(_fraction(source, token))
        elif token.text == r"\mathchar":
            yield from wrapped(glyph(source.number()) or token.text, [], "", token)
        elif token.text == _WORDS:
            yield token._replace(text=r"\text")
        else:
            yield TexToken(" ", token.position) if token.is_blank else token


# Stands for a \text whose mathematics has been taken out. No source has this token.
_WORDS = r"\text "


def _overlined(inside: list[TexToken], at: TexToken) -> list[TexToken]:
    r"""Russian papers write \overline{1, n} for 1, \dots, n."""
    texts = [token.text for token in inside]
    if texts.count(",") != 1:
        return wrapped(r"\bar{", inside, "}", at)
    low, high = inside[: texts.index(",")], inside[texts.index(",") + 1 :]
    return [*wrapped("", low, r",\dots,", at), *high]


def _fraction(source: Source, at: TexToken) -> list[TexToken]:
    r"""The arguments of \genfrac are two brackets, a rule's thickness, a style, and two rows."""
    left, right, rule, _ = (spelled(source.argument()) for _ in range(4))
    rows = [part for _ in range(2) for part in wrapped("{", source.argument(), "}", at)]
    if re.fullmatch(r"([0-9.]*[1-9][0-9.]*(pt|mm|em|ex))?", rule):
        return wrapped(rf"\left{left or '.'}\frac", rows, rf"\right{right or '.'} ", at)
    if re.fullmatch(r"[0.]+(pt|mm|em|ex)|\\z@", rule) and (left, right) == ("(", ")"):
        return wrapped(r"\binom", rows, "", at)
    raise Misplaced(r"this \genfrac is neither a fraction nor a binomial", at.position)


def _condition_under(operator: list[TexToken], source: Source) -> list[TexToken]:
    r"""The condition under a row of sums, in \mathop{\sum_.. \sum_..}_{condition}, as a factor."""
    signs = {token.text for token in operator}
    if Source(operator).peek().text != r"\sum" or "_" not in signs or r"\prod" in signs:
        return []
    mark = source.peek()
    return wrapped("[", source.argument(), "]", mark) if source.skip("_") else []


def _from_text(text: Source) -> Iterator[TexToken]:
    """Words in a command of their own, and punctuation and mathematics as they are."""
    words: list[TexToken] = []
    while text:
        token = text.take()
        if token.text in ("$", r"\(", ",", ";", ".", ":"):
            yield from _words(words)
            words = []
            closer = {"$": "$", r"\(": r"\)"}.get(token.text)
            inside = text.until([closer], token) if closer else [token] * (token.text != ":")
            yield from _apart(inside, token)
        elif token.text in _SPACES or token.text == "\\\\" or token.is_blank:
            words.append(TexToken(" ", token.position))
        elif token.text not in _UPRIGHT:
            words.append(token)
    yield from _words(words)


def _apart(inside: list[TexToken], at: TexToken) -> list[TexToken]:
    """In running text a comma sets formulas apart, as a comma and a wide space do in a display."""
    if at.text in (",", ";"):
        return wrapped("", inside, r"\quad ", at)
    source = Source(inside)
    if source.peek().text == "{":
        unbraced = source.argument()
        return inside if source.peek().text else unbraced
    return inside


def _words(words: list[TexToken]) -> list[TexToken]:
    if not spelled(words):
        return words
    first = Source(words).peek()
    if unread := next((token for token in words if token.is_command and token.text != r"\_"), None):
        raise Misplaced(f"unexpected '{unread.text}' among words", unread.position)
    return [first._replace(text=_WORDS), *wrapped("{", words, "}", first)]
