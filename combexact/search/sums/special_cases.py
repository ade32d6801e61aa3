"""Candidates that need a change of the problem: a real name for a base, or a pole set apart."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from combexact.errors import Rejected
from combexact.formulas.simplifying.tidy import tidy
from combexact.kernel.identities.proposition import Proposition
from combexact.search.identities.reducing import with_a_real_base
from combexact.search.sums.candidates import NeedsConditions, equal_formulas
from combexact.search.sums.cover import guarded
from combexact.search.sums.setting import is_zero
from combexact.syntax.tree import (
    Add,
    Bracket,
    Div,
    Node,
    children,
    free_names,
    map_children,
    negation,
    substitute,
)

_MOST_BASES = 4


def candidates(node: Node, given: tuple[Node, ...], real: frozenset[str]) -> Iterator[Node]:
    """Formulas that should be equal. A sum with n**j may be a case of one with x**j."""
    try:
        yield from equal_formulas(node, given, real)
    except NeedsConditions as needs:
        for regular in [x for x in needs.conditions if x not in given][:1]:
            yield from _with_exception(node, given, real, regular)
        raise
    for lemma in islice(with_a_real_base(Proposition(is_zero(node), given, real)), _MOST_BASES):
        general = lemma.claim
        with suppress(NeedsConditions, Rejected):
            for found in equal_formulas(
                children(general.statement)[0], general.given, general.real
            ):
                yield tidy(substitute(found, lemma.values))


def _with_exception(
    node: Node, given: tuple[Node, ...], real: frozenset[str], regular: Node
) -> Iterator[Node]:
    """One formula where a divisor is not 0 and another where it is, as at x == 1 for x**j."""
    singular = negation(regular)

    def protected(part: Node) -> Node:
        part = map_children(part, protected)
        if isinstance(part, Div) and free_names(part.denominator) & free_names(singular):
            terms = children(part.denominator) if isinstance(part.denominator, Add) else None
            return Div(part.numerator, Add((*(terms or [part.denominator]), Bracket(singular))))
        return part

    with suppress(NeedsConditions, Rejected):
        if singular not in given:
            found = (islice(candidates(node, (*given, x), real), 1) for x in (regular, singular))
            for usual, rare in zip(*found, strict=False):
                yield Add((guarded(protected(usual), regular), guarded(rare, singular)))
