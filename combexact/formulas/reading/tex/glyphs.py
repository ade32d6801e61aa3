r"""The signs that TeX's math codes stand for (Knuth, The TeXbook, chapter 17 and appendix F)."""

from string import ascii_letters, digits

FAMILIES = {"operators": 0, "letters": 1, "symbols": 2, "largesymbols": 3, "AMSa": 4}
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_SMALL = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega varepsilon vartheta varpi varrho varsigma varphi"
)


def _from(slot: int, names: str) -> dict[int, str]:
    return {place: f"\\{name}" for place, name in enumerate(names.split(), slot)}


_TEXT = _from(0, _CAPITALS) | {ord(character): character for character in ascii_letters + digits}
_SLOTS = [
    _TEXT | {ord(character): character for character in "!()+,./:;=[]"},
    _TEXT | _from(0x0B, _SMALL) | dict(enumerate(".,</>", 0x3A)) | _from(0x60, "ell"),
    {0x00: "-", 0x6A: "|"}
    | _from(0x01, "cdot times ast div")
    | _from(0x11, "equiv subseteq supseteq le ge")
    | _from(0x1A, "subset supset")
    | _from(0x31, "infty in")
    | _from(0x5B, "cup cap uplus land lor")
    | _from(0x62, "lfloor rfloor lceil rceil"),
    _from(0x50, "sum prod"),
    _from(0x36, "leqslant") | _from(0x3E, "geqslant"),
]


def glyph(code: int | None) -> str:
    r"""The sign that \mathchar prints, or "" if it is not known.

    >>> glyph(0x313C), glyph(8705)
    ('<', '\\cdot')
    """
    if code is None or (family := code >> 8 & 15) >= len(_SLOTS):
        return ""
    return _SLOTS[family].get(code & 255, "")
