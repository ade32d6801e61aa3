"""Finding a formula with fewer sums or products, or a recurrence, with a certificate."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from combexact.budget import Deadline, too_late
from combexact.errors import Rejected
from combexact.formulas.simplifying.tidy import tidy
from combexact.kernel.certificate import Data
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.reductions import Lemma
from combexact.kernel.identities.space import MaybeUndefined
from combexact.kernel.identities.translate import goal_of
from combexact.search.identities.attempt import find_certificate
from combexact.search.identities.reducing import is_in_scope
from combexact.search.identities.refutation import NoValue, Refuted
from combexact.search.solving import Stuck
from combexact.search.sums.candidates import NeedsConditions, recurrence
from combexact.search.sums.setting import is_zero
from combexact.search.sums.special_cases import candidates
from combexact.syntax.building import equal
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Mul,
    Name,
    Neg,
    Node,
    Not,
    Number,
    VectorSum,
    avoiding,
    children,
    free_names,
    map_children,
    spelled_names,
    substitute,
    sum_of,
    unused,
    walk,
    with_children,
)

# The share of the time after which the search turns to the next best kind of answer.
SHARE = 0.7
UNPROVED = "a formula was found, but it could not be proved"


class Found(NamedTuple):
    """A formula, and the certificate of the equation for each sum that it replaces.

    A lemma says which names in one of those stand for factors that are beyond the kernel.
    """

    formula: Node
    certificates: tuple[Data, ...] = ()
    lemmas: tuple[Lemma, ...] = ()


class Recurrence(NamedTuple):
    """F(n) == the sum, the recurrence of F, and its certificate with the sum written out."""

    definition: Node
    formula: Node
    certificate: Data


def simpler(
    node: Node, given: Iterable[Node] = (), real: Iterable[str] = (), seconds: float = 10
) -> Node:
    """A formula that is proved equal under the conditions and has fewer sums, or else `node`."""
    work = Summing(frozenset(real), seconds)
    with Deadline(seconds):
        return work.simpler(node, tuple(given), seconds * SHARE).formula
    return node


@dataclass(frozen=True)
class Summing:
    real: frozenset[str]
    seconds: float
    # Why no closed form was found, unless it is only that none is known.
    reasons: list[str] = field(default_factory=list)

    def simpler(self, node: Node, given: tuple[Node, ...], seconds: float) -> Found:
        """The whole formula at once, or else its parts, whichever leaves fewer sums."""
        whole: Found = Found(node)
        with Deadline(seconds) as deadline:
            whole = self.whole(node, given)
        if deadline.remaining < 0:
            self.reasons.append(too_late(self.seconds))
        if whole.certificates and not sums_in(whole.formula):
            return whole
        parts = self.parts(node, given, seconds * (1 - SHARE))
        return min(parts, whole, key=lambda found: folds_in(found.formula))

    def parts(self, node: Node, given: tuple[Node, ...], seconds: float) -> Found:
        if isinstance(node, VectorSum):
            return Found(node)
        inside = given
        if isinstance(node, Fold):
            node = avoiding(node, self.real.union(*map(free_names, (node, *given))))
            inside = (*given, Compare((node.low, Name(node.index), node.high), ("<=", "<=")))
        found = [
            (self.simpler if _is_open(child) else self.parts)(
                child, given if i else inside, seconds
            )
            for i, child in enumerate(children(node))
        ]
        return Found(
            with_children(node, tuple(part.formula for part in found)),
            tuple(x for part in found for x in part.certificates),
            tuple(x for part in found for x in part.lemmas),
        )

    def whole(self, node: Node, given: tuple[Node, ...]) -> Found:
        general, hidden = self.generalized(node, given)
        real = self.among(general, given).union(hidden)
        best: Found = Found(node)
        try:
            for found in candidates(general, given, real):
                if folds_in(found) < folds_in(general):
                    claim = Proposition(equal(general, found), given, real)
                    if certificate := self.proof(claim):
                        lemmas = (Lemma(claim, hidden),) if hidden else ()
                        best = Found(substitute(found, hidden), (certificate,), lemmas)
                        if not sums_in(found):
                            break
        except NeedsConditions as needs:
            wanted = " and ".join(to_text(substitute(x, hidden)) for x in needs.conditions)
            self.reasons.append(f"a closed form would divide by 0; add the condition {wanted}")
        except MaybeUndefined as error:
            # The prover says where a formula has no value, which is more use than that it may not.
            try:
                find_certificate(Proposition(equal(general, general), given, real), self.seconds)
            except Stuck as stuck:
                self.reasons.append(str(stuck if isinstance(stuck, NoValue) else error))
        except Rejected as error:
            self.reasons.append(str(error))
        return best

    def proof(self, claim: Proposition) -> Data | None:
        with suppress(Refuted, Stuck):
            return find_certificate(claim, self.seconds)
        self.reasons.append(UNPROVED)
        return None

    def among(self, node: Node, given: tuple[Node, ...]) -> frozenset[str]:
        return self.real & free_names(node).union(*map(free_names, given))

    def in_scope(self, node: Node, given: tuple[Node, ...]) -> bool:
        return is_in_scope(
            is_zero(node), Proposition(is_zero(node), given, self.among(node, given))
        )

    def generalized(self, node: Node, given: tuple[Node, ...]) -> tuple[Node, dict[str, Node]]:
        """A sum with new real names for the factors that are beyond the checker and index-free."""
        taken = spelled_names(node).union(*map(free_names, given))
        fresh, hidden = (x for i in count(1) if (x := f"y{i}") not in taken), dict[Node, str]()

        def hide(part: Node, indices: frozenset[str]) -> Node:
            if indices and free_names(part).isdisjoint(indices):
                tail = isinstance(part, Call) and part.name == "H"
                if tail or not self.in_scope(part, given):
                    return Name(hidden.get(part) or hidden.setdefault(part, next(fresh)))
            elif isinstance(part, Fold) and part.kind == "Sum":
                term = hide(part.term, indices | {part.index})
                return with_children(part, (term, part.low, part.high))
            elif isinstance(part, Div):
                return Div(hide(part.numerator, indices), part.denominator)
            elif isinstance(part, Add | Neg | Mul):
                return map_children(part, lambda child: hide(child, indices))
            return part

        return hide(node, frozenset()), {name: part for part, name in hidden.items()}

    def by_recurrence(self, posed: Proposition, node: Node) -> Recurrence | str:
        """Or else why there is none."""
        if not (found := recurrence(node, posed.given, posed.real)):
            return "no recurrence"
        n, coefficients, right = found
        points = [tidy(Add((Name(n), Number(i)))) for i in range(len(coefficients))]

        def equation(values: list[Node]) -> Node:
            terms = [
                _times(*pair)
                for pair in zip(coefficients, values, strict=True)
                if pair[0] != Number(0)
            ]
            return Compare((sum_of(terms[::-1]), right), ("==",))

        moved = (tidy(substitute(x, {n: point})) for x in posed.conditions for point in points)
        given = self.needed(tuple(dict.fromkeys((*posed.conditions, *moved))))
        claim = equation([tidy(substitute(node, {n: point})) for point in points])
        if not (certificate := self.proof(Proposition(claim, given, posed.real))):
            return "no recurrence was proved"
        name = unused("F", spelled_names(claim))
        stated = equation([Call(name, (point,)) for point in points])
        definition = Compare((Call(name, (Name(n),)), node), ("==",))
        return Recurrence(definition, stated, certificate)

    def needed(self, conditions: tuple[Node, ...]) -> tuple[Node, ...]:
        """Without the linear conditions that the others imply."""
        for condition in reversed(conditions):
            others = tuple(other for other in conditions if other != condition)
            claim = is_zero(Bracket(Not(condition)))
            with suppress(Rejected):
                if not goal_of(Proposition(claim, others, self.among(claim, others)), claim).terms:
                    conditions = others
        return conditions


def _times(coefficient: Node, node: Node) -> Node:
    if isinstance(coefficient, Neg):
        return Neg(_times(coefficient.operand, node))
    factors = coefficient.factors if isinstance(coefficient, Mul) else (coefficient,)
    return node if coefficient == Number(1) else Mul((*factors, node))


def _is_open(node: Node, kinds: tuple[str, ...] = ("Sum", "Product")) -> bool:
    return isinstance(node, Fold) and node.kind in kinds


def sums_in(node: Node) -> int:
    return sum(_is_open(part, ("Sum",)) or isinstance(part, VectorSum) for part in walk(node))


def folds_in(node: Node) -> tuple[int, int]:
    """Its sums and its products. A closed form has fewer, in this order."""
    return sums_in(node), sum(_is_open(part, ("Product",)) for part in walk(node))
