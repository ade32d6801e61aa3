"""The names of the quantities that have a definition, with their arguments and their sorts."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from combexact.theory.methods import METHODS, method_symbol

# What the members of a set are. An operation on sets gives those of its arguments.
ALGORITHMS, OBJECTS, EITHER = "algorithms", "objects", "either"
# The sorts of the arguments that are sets.
SET_ARGUMENTS = {"B": ALGORITHMS, "S": OBJECTS, "X": OBJECTS, "E": EITHER, "F": EITHER}


@dataclass(frozen=True)
class Signature:
    """`head` is a quantity's name with its arguments. One that is a set `gives` some members.

    An argument `eps` is a threshold, which a claim may leave out. `a` and `b` are algorithms and
    `i` is an object, from 0; `j` and `v` count from 1. `B` is a set of algorithms, `S` one of
    objects, `X` a train set, and `E` and `F` are either. Any other argument is a number.
    """

    head: str
    kind: str
    gives: str = field(default="", kw_only=True)

    @cached_property
    def name(self) -> str:
        return self.head.partition("(")[0]

    @cached_property
    def arguments(self) -> tuple[str, ...]:
        return tuple(self.head.removeprefix(self.name).strip("()").replace(",", " ").split())

    @property
    def has_threshold(self) -> bool:
        return "eps" in self.arguments

    @property
    def arities(self) -> tuple[int, ...]:
        return tuple(range(len(self.arguments) - self.has_threshold, len(self.arguments) + 1))

    @cached_property
    def depends_on_split(self) -> bool:
        return self.depends_on_method or self.kind in ("named method", "split")

    @property
    def depends_on_method(self) -> bool:
        return self.kind in ("law", "choice", "part of a law", "sets", "distribution")


def _listed(kind: str, heads: str, gives: str = "") -> Iterable[Signature]:
    return (Signature(head, kind, gives=gives) for head in re.findall(r"\w+(?:\(.*?\))?", heads))


_OF_LAW = "Q(eps) Q_strict(eps) R(eps) R_strict(eps) CCV mean_deviation sigma Delta_local P(a)"
_SIZES = ("generating", "destroying", "generating_errors", "destroying_errors")
_SIGNATURES = [
    *_listed("matrix", "algorithms Delta n(a) error(a, i) rho(a, b) distinct(a)"),
    *_listed("matrix", "upper(a) lower(a) inferiority(a)"),
    *_listed("matrix", "error_set(a) upper_set(a) lower_set(a) inferiority_set(a)", OBJECTS),
    *_listed("matrix", "all_objects only(x) objects(x, y) spaced(x, y, z)", OBJECTS),
    *_listed("matrix", "object_subset(x)", OBJECTS),
    *_listed("matrix", "all_algorithms span(a, b) subset(x)", ALGORITHMS),
    *_listed("matrix", "union(E, F) common(E, F) without(E, F)", EITHER),
    *_listed("matrix", "size(E) member(x, E) within(E, F) errors(a, S) rate(a, S) provided(t, c)"),
    *_listed("split", "X Xbar split(x)", OBJECTS),
    *_listed("split", "deviation(a, X) ties(X) Pr(t) mean(t) count(t) highest(t) lowest(t)"),
    *_listed("choice", "mu(X) chosen(a, X) local(a) local_distinct(a)"),
    *_listed("law", _OF_LAW),
    *(
        Signature(x.head.replace(x.name, f"{x.name}_{method_symbol(method)}", 1), "named method")
        for x in _listed("law", _OF_LAW)
        for method in METHODS
    ),
    *(
        Signature(f"{x.name}_of({', '.join(['B', *x.arguments])})", "part of a law")
        for x in _listed("law", _OF_LAW.removesuffix("P(a)"))
    ),
    *_listed("sets", "conjecture1 conjecture2 terms(a) coefficient(a, v)"),
    *_listed("sets", " ".join(f"{x}(a) term_{x}(a, v)" for x in _SIZES)),
    *_listed("sets", " ".join(f"{x}_set(a) term_{x}_set(a, v)" for x in _SIZES[:2]), OBJECTS),
    *_listed("order", "delta monotone linear wedge(i) label(i) precedes(i, i)"),
    *_listed("order", "wedge_set(i)", OBJECTS),
]
DEFINED: Mapping[str, Signature] = {signature.name: signature for signature in _SIGNATURES}


@lru_cache(maxsize=2**12)
def under_method(name: str) -> tuple[str, str]:
    """The quantity and the method in a name such as Q_optimistic. Other names have no method."""
    for method in METHODS:
        if name.endswith(suffix := f"_{method_symbol(method)}"):
            return name.removesuffix(suffix), method
    return name, ""
