"""How wide the LaTeX that we write comes out, estimated from above for Computer Modern."""

import re
from collections.abc import Iterator
from functools import lru_cache

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")
# Widths are in em. Letters that are not listed count as the widest of the rest of their case.
_LOWER, _UPPER = 0.6, 0.92
_GLYPHS = {
    **dict.fromkeys("0123456789/", 0.5),
    **dict.fromkeys("()", 0.39),
    **dict.fromkeys("[]!.'", 0.3),
    **dict.fromkeys("MW", 1.09),
    **dict.fromkeys((r"\lfloor", r"\rfloor", r"\lceil", r"\rceil"), 0.45),
    **dict.fromkeys((r"\left", r"\right", r"\Bigl", r"\Bigr"), 0.45),
    **dict.fromkeys((r"\biggl", r"\biggr", r"\lvert", r"\rvert"), 0.36),
    **dict.fromkeys((r"\mathrm", r"\mathit", r"\mathbb", r"\mathsf", r"\mathcal", r"\bar"), 0.0),
    **dict.fromkeys((r"\exp", r"\log", r"\min", r"\max"), 2.1),
    **dict.fromkeys((r"\sum", r"\prod"), 1.45),
    "m": 0.88, "w": 0.75, "L": 0.69, "C": 0.79, ",": 0.45, r"\ell": 0.42, r"\varepsilon": 0.47,
    r"\,": 0.17, r"\dots": 1.4, r"\text": 0.7, r"\sqrt": 1.06, r"\quad": 1.0, r"\qquad": 2.0,
    r"\%": 0.84, r"\bigl": 0.1, r"\bigr": 0.1,
}  # fmt: skip
# The sign itself, and the space around it, which scripts leave out.
_OPERATORS = {
    **dict.fromkeys(("+", "-", r"\times", r"\cap", r"\cup", r"\setminus"), (0.78, 0.45)),
    **dict.fromkeys(("=", "<", ">", r"\le", r"\ge", r"\ne", r"\in", r"\subseteq"), (0.78, 0.56)),
    **dict.fromkeys((r"\approx", r"\notin", r"\preceq"), (0.78, 0.56)),
    r"\cdot": (0.28, 0.45),
}
_STACKED = {r"\frac": 0.24, r"\binom": 1.48}
_LIMITS = (r"\sum", r"\prod", r"\max", r"\min")
_SCRIPT_SCALE = 0.83


@lru_cache(maxsize=4096)
def width_of(latex: str) -> float:
    r"""The width in em of displayed mathematics.

    >>> width_of("12"), width_of(r"\frac{1}{1234}")
    (1.0, 2.24)
    """
    return _row(iter(_TOKEN.findall(latex)), script=False)


def _row(tokens: Iterator[str], script: bool) -> float:
    """The width up to the closing brace. Of the rows of a substack, the widest counts."""
    widest = total = scripts = 0.0
    nucleus = ""
    for token in tokens:
        if token == "}":
            break
        if token in "_^":
            scripts = max(scripts, _item(next(tokens), tokens, True) * _SCRIPT_SCALE + 0.05)
            continue
        total += _overhang(nucleus, scripts)
        nucleus, scripts = token, 0.0
        if token == r"\\":
            widest, total = max(widest, total), 0.0
        else:
            total += _item(token, tokens, script)
    return max(widest, total + _overhang(nucleus, scripts))


def _overhang(nucleus: str, scripts: float) -> float:
    # Inside a fraction the limits of a sum stand beside it, so they always count in full.
    return scripts + 0.17 if nucleus in _LIMITS else scripts


def _item(token: str, tokens: Iterator[str], script: bool) -> float:
    if token == "{":
        return _row(tokens, script)
    if token in _STACKED:
        top, bottom = (_item(next(tokens), tokens, script) for _ in range(2))
        return max(top, bottom) + _STACKED[token]
    if token in _OPERATORS:
        sign, space = _OPERATORS[token]
        return sign if script else sign + space
    if token in _GLYPHS:
        return _GLYPHS[token]
    return _UPPER if token.lstrip("\\")[:1].isupper() else 0.66 if len(token) > 1 else _LOWER
