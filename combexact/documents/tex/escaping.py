"""Users' text as LaTeX that pdflatex compiles under any preamble."""

import re
import unicodedata

from combexact.syntax.letters import COMMANDS, NAME_OF_LETTER

_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc", strict=True)
)  # fmt: skip
_MATH = {letter: COMMANDS[name] for letter, name in NAME_OF_LETTER.items()} | {
    "≤": r"\le", "≥": r"\ge", "⩽": r"\le", "⩾": r"\ge", "≠": r"\ne", "≈": r"\approx", "−": "-",
    "±": r"\pm", "×": r"\times", "·": r"\cdot", "⋅": r"\cdot", "→": r"\to", "∞": r"\infty",
    "∈": r"\in", "⊆": r"\subseteq", "∑": r"\sum", "√": r"\surd", "′": "{}'", "°": r"{}^\circ",
    "ς": r"\varsigma", "ο": "o", "⌊": r"\lfloor", "⌋": r"\rfloor", "⌈": r"\lceil", "⌉": r"\rceil",
    "²": "{}^2", "³": "{}^3", "«": r"\ll", "»": r"\gg",
}  # fmt: skip
# Cyrillic needs a font encoding that a standard article does not load, so it is transliterated.
_LATIN = "a b v g d e yo zh z i y k l m n o p r s t u f kh ts ch sh shch '' y ' e yu ya i yi ye g u"
_CYRILLIC = dict(zip("абвгдеёжзийклмнопрстуфхцчшщъыьэюяіїєґў", _LATIN.split(), strict=True))
_REPLACEMENTS = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    # A bare [ or * would be taken as an option of a preceding \\ or \item.
    **{sign: f"{{{sign}}}" for sign in "[]*`"},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}",
    "–": "--", "—": "---", "‘": "{`}", "’": "'", "“": "``", "”": "''", "…": r"\dots{}",
    "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ø": r"\o{}",
    "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}", "§": r"\S{}",
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)),
    **{sign: rf"\ensuremath{{{command}}}" for sign, command in _MATH.items()},
    **_CYRILLIC,
    **{letter.upper(): latin.capitalize() for letter, latin in _CYRILLIC.items()},
}  # fmt: skip


def escape(text: str) -> str:
    r"""Text for LaTeX's text mode, on one line. A character with no glyph shows its code point.

    >>> print(escape("50% of a_1 & Воронцов, é, ε, 中"))
    50\% of a\_1 \& Vorontsov, \'{e}, \ensuremath{\varepsilon}, {[}U+4E2D{]}
    """
    composed = re.sub(r"\s+", " ", unicodedata.normalize("NFC", text))
    # The empty group keeps two typed hyphens from merging into a dash.
    return "{}".join("".join(map(_character, run)) for run in re.split("(?<=-)(?=-)", composed))


def _character(character: str) -> str:
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    if " " <= character <= "~":
        return character
    base, *marks = list(unicodedata.normalize("NFKD", character))
    if base == character:
        invisible = unicodedata.category(character) == "Cf"
        return "" if invisible else f"{{[}}U+{ord(character):04X}{{]}}"
    written = _character(base)
    for mark in marks:
        if mark in _ACCENTS and base.isascii():
            written = f"\\{_ACCENTS[mark]}{{{written}}}"
        elif not unicodedata.combining(mark):
            written += _character(mark)
    return written
