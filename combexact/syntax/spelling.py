"""How names are spelled in plain text, in Unicode and in LaTeX."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from combexact.errors import InputError
from combexact.syntax.letters import COMMANDS as COMMANDS
from combexact.syntax.letters import NAME_OF_LETTER as NAME_OF_LETTER

NAME_OF_COMMAND = {command: name for name, command in COMMANDS.items()} | {
    r"\epsilon": "eps",
    r"\varphi": "phi",
    r"\vartheta": "theta",
    r"\varrho": "rho",
    r"\varkappa": "kappa",
    r"\varGamma": "Gamma",
    r"\varDelta": "Delta",
}

# With a subscript these letters are tails of the law, or binomials and hypergeometric counts.
TAILS = ("Q", "R")
COUNTS = ("C", "H", "h")
# The 2004 paper writes these with the sample's sizes, as in \Gamma_L^l.
SIZED = {"Delta": "Delta_local", "Gamma": "Gamma", "sigma": "sigma"}

_PARTS = re.compile(r"([A-Za-z]+?)((?:prime){0,9})(?:([0-9]+)|_([A-Za-z]+|[0-9]+))?")
_PLAIN = str.maketrans(
    NAME_OF_LETTER | {"'": "prime", "′": "prime"} | {c: str(i) for i, c in enumerate("₀₁₂₃₄₅₆₇₈₉")}
)


class Parts(NamedTuple):
    """Pprime_d is the letter P, one prime and the subscript d."""

    letter: str
    primes: int
    subscript: str


def canonical(name: str) -> str:
    """The one spelling under which a name is stored.

    >>> [canonical(name) for name in ("m_0", "m₀", "m0", "ε", "P'_d")]
    ['m0', 'm0', 'm0', 'eps', 'Pprime_d']
    """
    return re.sub(r"^([A-Za-z]+)_([0-9]+)$", r"\1\2", name.translate(_PLAIN))


def subscripted(stem: str, subscript: str) -> str:
    return canonical(f"{stem}_{subscript}")


def split_subscript(name: str) -> tuple[str, str]:
    """The stem and the subscript, which is empty if there is none.

    >>> split_subscript("m0"), split_subscript("s_d"), split_subscript("eps")
    (('m', '0'), ('s', 'd'), ('eps', ''))
    """
    match = re.fullmatch(r"([A-Za-z]+)([0-9]+)", name) or re.fullmatch(r"(.+)_(.+)", name)
    return (match[1], match[2]) if match else (name, "")


def parts(name: str) -> Parts | None:
    """The name as print shows it, or None if it can only be spelled out."""
    match = _PARTS.fullmatch(name)
    return Parts(match[1], len(match[2]) // 5, match[3] or match[4] or "") if match else None


def is_letter(name: str) -> bool:
    return len(name) == 1 or name in COMMANDS


def canonical_keys(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values by the canonical spellings of their names, which must differ."""
    named = {canonical(name): value for name, value in values.items()}
    if len(named) < len(values):
        raise InputError(f"two of {', '.join(values)} are spellings of one name")
    return named
