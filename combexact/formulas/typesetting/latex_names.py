"""Names and the quantities of claims, as the papers print them."""

import re

from combexact.documents.tex.escaping import escape
from combexact.formulas.typesetting.marks import LETTERS
from combexact.syntax.spelling import COMMANDS, COUNTS, TAILS, is_letter, parts

SIZES = r"_L^{\ell}"
_TAIL = re.compile(r"([QR])(?:_([A-Za-z]{2,}(?:_[A-Za-z]+)*))?")


def script(mark: str, latex: str) -> str:
    """A subscript or superscript, in braces unless it is one character."""
    bare = len(latex) == 1 or latex in (r"\ell", r"\varepsilon")
    return mark + latex if bare else f"{mark}{{{latex}}}"


def symbol(name: str) -> str:
    r"""A name with no special meaning.

    >>> print(*map(symbol, ["l", "m0", "Pprime_d", "delta", "CCV", "x_max"]))
    \ell m_0 P'_d \delta \mathrm{CCV} x_{\mathrm{max}}
    """
    if name in LETTERS:
        return LETTERS[name]
    split = parts(name)
    if split is None:
        if re.fullmatch(r"\w+", name, re.ASCII):
            return _spelled_out(name)
        return rf"\text{{{escape(name)}}}"
    if not split.subscript:
        return _word(split.letter) + "'" * split.primes
    subscript = split.subscript if split.subscript.isdigit() else _word(split.subscript)
    return stem(split.letter + "prime" * split.primes) + script("_", subscript)


def stem(name: str) -> str:
    r"""A name that takes a subscript. \mathit tells a user's own C_1 or Q_1 from ours."""
    if name in TAILS + COUNTS:
        return rf"\mathit{{{name}}}"
    split = parts(name)
    return _spelled_out(name) if split and split.subscript else symbol(name)


def tail(name: str, threshold: str) -> str | None:
    r"""Q, R or a variant of them at a threshold, or None for any other name.

    >>> print(tail("Q", r"\varepsilon"), tail("R_strict", "0"), tail("Q_max_deviation", "x"))
    Q_\varepsilon R_0^{>} Q_x^{\text{max-deviation}}
    """
    match = _TAIL.fullmatch(name)
    if not match or match[2] in COMMANDS:
        return None
    lower = match[1] + script("_", threshold)
    if not match[2]:
        return lower
    variant = ">" if match[2] == "strict" else rf"\text{{{match[2].replace('_', '-')}}}"
    return f"{lower}^{{{variant}}}"


def _word(name: str) -> str:
    return COMMANDS.get(name, name) if is_letter(name) else _spelled_out(name)


def _spelled_out(name: str) -> str:
    return r"\mathrm{" + name.replace("_", r"\_") + "}"
