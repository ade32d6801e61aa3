"""Finding a formula with fewer sums, and having the checker prove it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from combexact.budget import Deadline, require_seconds, tick, too_late
from combexact.errors import InputError, Rejected
from combexact.files import PathLike
from combexact.formulas.formula import Formula
from combexact.formulas.formula import formula as read_formula
from combexact.formulas.reading.preamble import read_preamble
from combexact.formulas.tidy import tidy
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.space import MaybeUndefined
from combexact.kernel.identities.translate import goal_of
from combexact.proving.formulas import _claim, _several, prove
from combexact.proving.outcome import Outcome
from combexact.proving.summation import Summation
from combexact.search.identities.refutation import find_witness
from combexact.search.solving import Stuck
from combexact.search.sums.candidates import NeedsConditions, recurrence
from combexact.search.sums.setting import is_zero
from combexact.search.sums.special_cases import candidates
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
    Pow,
    VectorSum,
    avoiding,
    children,
    free_names,
    is_condition,
    map_children,
    spelled_names,
    substitute,
    sum_of,
    unused,
    walk,
    with_children,
)

# The share of the time after which the search turns to the next best kind of answer.
_SHARE = 0.7
_UNPROVED = "a formula was found, but it could not be proved"


def summation(
    formula: str | Formula,
    given: Iterable[str | Formula] | str | Formula = (),
    real: Iterable[str] | str = (),
    timeout: float = 30,
    preamble: PathLike | None = None,
) -> Summation:
    """An equal formula with no `Sum`, or with fewer, or else a recurrence. Each is proved.

    Every name is an integer unless it is in `real`. `timeout` counts seconds of processor time.
    LaTeX may use the macros of the TeX file `preamble`.

    >>> print(summation("Sum(C(n, j)**2, (j, 0, n))", given="n >= 0").closed_form)
    C(2*n, n)
    >>> print(summation("Sum((-1)**j*C(n, j), (j, 0, n))", given="n >= 0").closed_form)
    [n == 0]
    """
    formula, given = read_preamble(preamble).throughout((formula, _several(given)))
    read = formula if isinstance(formula, Formula) else read_formula(formula)
    if is_condition(node := read.expanded):
        raise InputError(f"{to_text(node)} is a claim; give one side to sum, or all of it to prove")
    posed = _claim(Formula(is_zero(read.tree), read.abbreviations), given, real)
    node, conditions, names = children(posed.statement)[0], posed.given, posed.real
    if not _sums(node):
        raise InputError(f"{to_text(node)} has no Sum; write one as Sum(C(n, j), (j, 0, n))")
    work = _Work(names, require_seconds(timeout))
    try:
        with Deadline(timeout):
            find_witness(posed)
            found, proofs = work.simpler(node, conditions, timeout * _SHARE)
            if proofs:
                return Summation(posed, Formula(found), proofs=work.joined(posed, found, proofs))
            if work.reasons in ([], [_UNPROVED]):
                return work.by_recurrence(posed, node)
    except (Stuck, Rejected) as error:
        work.reasons.append(str(error))
    return Summation(posed, reason=(*work.reasons, too_late(timeout))[0])


def simpler(
    node: Node, given: Iterable[Node] = (), real: Iterable[str] = (), seconds: float = 10
) -> Node:
    """A formula that is proved equal under the conditions and has fewer sums, or else `node`."""
    work = _Work(frozenset(real), seconds)
    with Deadline(seconds):
        return work.simpler(node, tuple(given), seconds * _SHARE)[0]
    return node


@dataclass(frozen=True)
class _Work:
    real: frozenset[str]
    seconds: float
    # Why no closed form was found, unless it is only that none is known.
    reasons: list[str] = field(default_factory=list)

    def simpler(self, node: Node, given: tuple[Node, ...], seconds: float) -> "_Found":
        """The whole formula at once, or else its parts, whichever leaves fewer sums."""
        whole: _Found = node, []
        with Deadline(seconds) as deadline:
            whole = self.whole(node, given)
        if deadline.remaining < 0:
            self.reasons.append(too_late(self.seconds))
        if not _sums(whole[0]):
            return whole
        parts = self.parts(node, given, seconds * (1 - _SHARE))
        return min(parts, whole, key=lambda found: _sums(found[0]))

    def parts(self, node: Node, given: tuple[Node, ...], seconds: float) -> "_Found":
        if isinstance(node, VectorSum):
            return node, []
        inside = given
        if isinstance(node, Fold):
            node = avoiding(node, self.real.union(*map(free_names, (node, *given))))
            inside = (*given, Compare((node.low, Name(node.index), node.high), ("<=", "<=")))
        found = [
            (self.simpler if _is_sum(child) else self.parts)(child, given if i else inside, seconds)
            for i, child in enumerate(children(node))
        ]
        rebuilt = with_children(node, tuple(part for part, _ in found))
        return rebuilt, [proof for _, proofs in found for proof in proofs]

    def whole(self, node: Node, given: tuple[Node, ...]) -> "_Found":
        general, hidden = self.generalized(node, given)
        real = self.among(general, given).union(hidden)
        best: _Found = node, []
        try:
            for found in candidates(general, given, real):
                if _sums(found) < _sums(general):
                    outcome = self.proof(Compare((general, found), ("==",)), given, real)
                    best = (substitute(found, hidden), [outcome]) if outcome else best
                    if outcome and not _sums(found):
                        break
        except NeedsConditions as needs:
            wanted = " and ".join(to_text(substitute(x, hidden)) for x in needs.conditions)
            self.reasons.append(f"a closed form would divide by 0; add the condition {wanted}")
        except MaybeUndefined as error:
            # The prover says where a formula has no value, which is more use than that it may not.
            claim = Compare((general, general), ("==",))
            outcome = prove(Formula(claim), map(Formula, given), real, self.seconds)
            self.reasons.append(str(outcome.reason if outcome.undefined_at else error))
        except Rejected as error:
            self.reasons.append(str(error))
        return best

    def proof(self, claim: Node, given: tuple[Node, ...], real: frozenset[str]) -> Outcome:
        outcome = prove(Formula(claim), map(Formula, given), real, self.seconds)
        tick()
        if not outcome:
            self.reasons.append(_UNPROVED)
        return outcome

    def among(self, node: Node, given: tuple[Node, ...]) -> frozenset[str]:
        return self.real & free_names(node).union(*map(free_names, given))

    def in_scope(self, node: Node, given: tuple[Node, ...]) -> bool:
        """Whether the checker can read the formula, and so knows that it has a value."""
        try:
            goal_of(Proposition(is_zero(node), given, self.among(node, given)), is_zero(node))
        except (Rejected, InputError):
            return False
        return True

    def generalized(self, node: Node, given: tuple[Node, ...]) -> tuple[Node, dict[str, Node]]:
        """A sum with new real names for the factors that are beyond the checker and index-free."""
        taken = spelled_names(node).union(*map(free_names, given))
        fresh, hidden = (x for i in count(1) if (x := f"y{i}") not in taken), dict[Node, str]()

        def hide(part: Node, indices: frozenset[str]) -> Node:
            if indices and free_names(part).isdisjoint(indices):
                tail = isinstance(part, Call) and part.name == "H"
                if (tail or not self.in_scope(part, given)) and self.has_value(part, given):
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

    def has_value(self, node: Node, given: tuple[Node, ...]) -> bool:
        """Taken out of a sum, a factor is evaluated also where the sum is empty."""
        match node:
            case _ if self.in_scope(node, given):
                return True
            case Div(top, bottom):
                return self.has_value(top, given) and self.in_scope(Div(Number(1), bottom), given)
            case Call("H", (*sizes, z)):
                counts = self.in_scope(Call("H", (*sizes, Number(0))), given)
                return counts and self.has_value(z, given)
            case Call("sqrt" | "log", (Number(value),)):
                return value > 0
            case Call(name) if name not in ("exp", "abs", "floor", "ceil", "min", "max"):
                return False
            case Pow() | Fold() | VectorSum():
                return False
        return all(self.has_value(child, given) for child in children(node))

    def joined(self, posed: Proposition, found: Node, proofs: list[Outcome]) -> tuple[Outcome, ...]:
        """One proof of the whole equation if the checker can give it, for a single certificate."""
        claim = Compare((children(posed.statement)[0], found), ("==",))
        if proofs[0].claim.statement != claim and self.in_scope(claim.operands[0], posed.given):
            with Deadline(self.seconds * (1 - _SHARE) / 2):
                if outcome := self.proof(claim, posed.given, posed.real):
                    return (outcome,)
        return tuple(proofs)

    def by_recurrence(self, posed: Proposition, node: Node) -> Summation:
        reason = self.reasons[0] if self.reasons else "no closed form was found"
        if not (found := recurrence(node, posed.given, posed.real)):
            return Summation(posed, reason=f"{reason}, and no recurrence")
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
        if not (outcome := self.proof(claim, given, posed.real)):
            return Summation(posed, reason=f"{reason}, and no recurrence was proved")
        name = unused("F", spelled_names(claim))
        stated = equation([Call(name, (point,)) for point in points])
        definition = Compare((Call(name, (Name(n),)), node), ("==",))
        return Summation(posed, None, (Formula(definition), Formula(stated)), reason, (outcome,))

    def needed(self, conditions: tuple[Node, ...]) -> tuple[Node, ...]:
        """Without the linear conditions that the others imply."""
        for condition in reversed(conditions):
            others = tuple(other for other in conditions if other != condition)
            claim = is_zero(Bracket(Not(condition)))
            with suppress(Rejected):
                if not goal_of(Proposition(claim, others, self.among(claim, others)), claim).terms:
                    conditions = others
        return conditions


_Found = tuple[Node, list[Outcome]]


def _times(coefficient: Node, node: Node) -> Node:
    if isinstance(coefficient, Neg):
        return Neg(_times(coefficient.operand, node))
    factors = coefficient.factors if isinstance(coefficient, Mul) else (coefficient,)
    return node if coefficient == Number(1) else Mul((*factors, node))


def _is_sum(node: Node) -> bool:
    return isinstance(node, Fold) and node.kind == "Sum"


def _sums(node: Node) -> int:
    return sum(_is_sum(part) or isinstance(part, VectorSum) for part in walk(node))
