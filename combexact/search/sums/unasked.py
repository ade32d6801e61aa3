"""A family's formula with its sums closed, where the kernel proves that and it is shorter.

The search is Gosper's and Zeilberger's of the first order, which ends by itself in a second or so.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import collected
from combexact.budget import Deadline
from combexact.errors import CombexactError, Rejected
from combexact.formulas.evaluate import evaluate
from combexact.formulas.simplifying.collecting import factors_of, terms_of
from combexact.formulas.simplifying.condensing import condense, cost
from combexact.formulas.simplifying.summands import plus, term_at
from combexact.formulas.simplifying.tidy import hypotheses_of, tidied
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.replay import check_steps
from combexact.search.identities.proofs import find_proof
from combexact.search.identities.refutation import seems_false
from combexact.search.solving import Stuck
from combexact.search.sums.candidates import equal_formulas
from combexact.search.sums.hypergeometric import NoClosedForm
from combexact.search.sums.simpler import sums_in
from combexact.syntax.building import ONE, ZERO, alternatives, equal, filled, replaced, total
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Div,
    Fold,
    Mul,
    Name,
    Neg,
    Node,
    VectorSum,
    free_names,
    map_children,
    substitute,
    walk,
)
from combexact.theory.statement import Statement

# Of processor time, for the search and again for the proofs.
_SECONDS = 3
# In symbols. The proof about a longer formula would not end in that time.
_LONGEST = 750
_TEST_SIZE, _PLACES = filled("L - l"), filled("k*C(L, l)")


@lru_cache(maxsize=2**6)
def closed(ccv: Node, by_terms: Node, statement: Statement) -> Node:
    """The shortest form of a formula for CCV that is proved equal to it, or else itself.

    The search starts from the same `by_terms` of the law, whose sums are not yet merged.
    """
    is_deep = max(map(sums_in, terms_of(ccv))) > 2 or VectorSum in map(type, walk(ccv))
    if is_deep or cost(ccv) > _LONGEST:
        return ccv
    closing, forms = _Closing(statement), list[Node]()
    with Deadline(_SECONDS):
        for form in closing.forms(by_terms):
            forms += [form] * (cost(form) < cost(ccv))
    with Deadline(_SECONDS):
        return next((x for x in sorted(forms, key=cost) if closing.proves(equal(ccv, x))), ccv)
    return ccv


@dataclass(frozen=True)
class _Closing:
    statement: Statement

    @cached_property
    def known(self) -> Hypotheses:
        return hypotheses_of(self.statement)

    @cached_property
    def given(self) -> tuple[Node, ...]:
        return tuple(_without_k(x) for x in self.statement.given if "eps" not in free_names(x))

    def proves(self, equation: Node) -> bool:
        claim = Proposition(_without_k(equation), self.given, frozenset())
        with suppress(Stuck, Rejected):
            return not seems_false(claim) and bool(check_steps(claim, find_proof(claim, _SECONDS)))
        return False

    def forms(self, ccv: Node) -> Iterator[Node]:
        """An object on which all algorithms err adds 1/L, whichever of them is chosen."""
        counted = free_names(total(x for node in walk(ccv) for x in _counts(node)))
        common = [x for x in self.statement.parameters if x in free_names(ccv) - counted]
        common = [x for x in common if self._is_common(x, ccv)]
        share = filled("n/L", n=total(map(Name, common)))
        terms = terms_of(tidied(substitute(ccv, dict.fromkeys(common, ZERO)), self.known))
        apart = (x for term in terms for x in terms_of(self._peeled(term)))
        rest = total(condense(x, self.known) for x in apart)
        if any(map(_has_cases, walk(rest))):
            return
        yield tidied(Add((share, condense(rest, self.known))), self.known)
        pieces = [*_pieces(rest)]
        unclosed = [x for x in pieces if not self._closes(x)]
        left = condense(total(unclosed), self.known)
        left = min(left, Neg(condense(total(map(Neg, unclosed)), self.known)), key=cost)
        if found := self._closed(Mul((total(x for x in pieces if x not in unclosed), _PLACES))):
            # Its cases are often one formula, since a binomial is 0 outside its range.
            for errors in dict.fromkeys([self._typical(found), found]):
                yield tidied(Add((share, *self._rates(errors), left)), self.known)

    def _peeled(self, term: Node) -> Node:
        """A sum with its last term apart, if brackets tell that one from the others."""
        if not isinstance(term, Fold) or term.kind != "Sum":
            return term
        rest = tidied(replace(term, high=plus(term.high, -1)), self.known)
        last = filled("[a <= b]*t", a=term.low, b=term.high, t=term_at(term, term.high))
        return Add((rest, last)) if len(_cases(rest)) < len(_cases(term)) else term

    def _closes(self, piece: Node) -> bool:
        """One that compares two names, or that takes longer steps than 1, is not tried."""
        indices = [x.index for x in walk(piece) if isinstance(x, Fold)]
        arguments = [x for node in walk(piece) if isinstance(node, Call) for x in node.arguments]
        is_steep = any(collected(x).slope(j) not in (-1, 0, 1) for x in arguments for j in indices)
        if is_steep or any(len(free_names(x)) > 1 for x in walk(piece) if alternatives(x)):
            return False
        return not indices or self._closed(Mul((piece, _PLACES))) is not None

    def _is_common(self, name: str, ccv: Node) -> bool:
        point = self._roomy
        with suppress(CombexactError):
            more = evaluate(ccv, {**point, name: point[name] + 1}) - evaluate(ccv, point)
            return bool(more * point["L"] == 1)
        return False

    @cached_property
    def _roomy(self) -> dict[str, int]:
        """A point with objects to spare."""
        small = {name: n for n, name in enumerate(self.statement.parameters, 2)}
        return {**small, "L": 100, "l": 40, "k": 60}

    def _typical(self, node: Node) -> Node:
        if isinstance(node, Bracket):
            return ONE if evaluate(node.condition, self._roomy) else ZERO
        return map_children(node, self._typical)

    def _closed(self, node: Node) -> Node | None:
        with suppress(NoClosedForm, Rejected):
            for found in equal_formulas(_without_k(node), self.given, frozenset(), 0, order=1):
                return None if sums_in(found) else replaced(found, _TEST_SIZE, Name("k"))
        return None

    def _rates(self, errors: Node) -> Iterator[Node]:
        """Each term over the places in all the test sets, first those that lose their binomials."""
        others: list[Node] = []
        for term in (x for part in terms_of(tidied(errors, self.known)) for x in _pieces(part)):
            rate = self._closed(Div(term, _PLACES))
            if rate and not any(getattr(x, "name", "") in ("C", "factorial") for x in walk(rate)):
                yield rate
            else:
                others.append(Div(term, _PLACES))
        yield from others


def _without_k(node: Node) -> Node:
    return substitute(node, {"k": _TEST_SIZE})


def _has_cases(node: Node) -> bool:
    """Whether it is a multiple sum with cases, on which the search would only use up its time."""
    return isinstance(node, Fold) and sums_in(node) > 1 and len(_cases(node)) > 1


def _cases(node: Node) -> set[Node]:
    """Its brackets and extremes that depend on the index of a sum."""
    return {x for x in walk(node) if alternatives(x) and free_names(x) - free_names(node)}


def _counts(node: Node) -> tuple[Node, ...]:
    """What it has as arguments or as limits."""
    return (node.low, node.high) if isinstance(node, Fold) else (node,) * isinstance(node, Call)


def _pieces(node: Node) -> Iterator[Node]:
    """Terms that add up to it, with each binomial of a summand under a sum of its own."""
    for term in terms_of(node):
        factors = factors_of(term)
        for n, factor in enumerate(factors):
            if isinstance(factor, Fold) and factor.kind == "Sum":
                parts: list[Node] = [replace(factor, term=x) for x in _pieces(factor.term)]
            else:
                is_long = isinstance(factor, Add) and any(map(_counts, walk(factor)))
                parts = [*terms_of(factor)] if is_long else []
            if parts[1:]:
                yield from _pieces(
                    Add(tuple(Mul((*factors[:n], x, *factors[n + 1 :])) for x in parts))
                )
                break
        else:
            yield term
