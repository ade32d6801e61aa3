"""A family's law and its formulas: those that it declares, or else discovered and proved."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from combexact.algebra.polynomials import collected
from combexact.budget import Deadline
from combexact.catalog.claim_format import load_family
from combexact.catalog.claims import Claim, Part
from combexact.errors import NotApplicable, Rejected, unknown
from combexact.formulas.formula import Formula
from combexact.formulas.simplifying.condensing import Simplifier, condense, cost, folds, mirrored
from combexact.formulas.simplifying.tidy import hypotheses_of, tidied, tidy
from combexact.syntax.building import equal, filled, total
from combexact.syntax.tree import (
    Add,
    Call,
    Fold,
    Name,
    Node,
    Number,
    children,
    free_names,
    has_vectors,
    rebound,
    spelled_names,
    substitute,
    walk,
)
from combexact.theory.family import FamilyDefinition, VectorAlgorithms
from combexact.theory.measures import FUNCTIONALS
from combexact.theory.methods import method_named
from combexact.theory.statement import Statement, Thresholds
from combexact.theory.term_formulas import term_formula
from combexact.theory.terms import DeclaredLaw, Term

if TYPE_CHECKING:
    from combexact.kernel.theorems.arm_laws import Law
    from combexact.search.theorem_proofs import TheoremProof

# Of processor time: to find a law, and to prove a shorter form of its formula.
DISCOVERY_SECONDS, SHORTENING_SECONDS = 40, 12
# Condensing a formula of more nodes, or with triple sums, takes longer than that.
_LONGEST_CONDENSED = 350
EVERY_EPS = Thresholds(0, 1, True, True)


def declared_law(family: FamilyDefinition, method: str) -> DeclaredLaw | None:
    """One that gives the terms of single algorithms alone leaves the rest to discovery."""
    return next((law for law in _laws(family, method) if law.terms), None)


def _laws(family: FamilyDefinition, method: str) -> list[DeclaredLaw]:
    return [law for law in family.laws if law.method == method_named(method).name]


def family_law(
    family: FamilyDefinition,
    method: str,
    values: Mapping[str, int],
    seconds: float = DISCOVERY_SECONDS,
) -> DeclaredLaw:
    """Terms that are right at these values of the parameters, or else `NotApplicable`."""
    if declared := declared_law(family, method):
        return declared
    law = discovered(family, method, [*family.defaults], values, seconds)
    if any(has_vectors(term.weight) for term in law.terms):
        # Its weights are no product over the arms, so it takes as long as the matrix.
        law = discovered(family, method, [*family.defaults], values, seconds, by_cells=True)
    own = tuple(term for declared in _laws(family, method) for term in declared.own)
    return DeclaredLaw(method, law.terms, own)


def discovered(
    family: FamilyDefinition,
    method: str,
    optional: Collection[str],
    values: Mapping[str, int],
    seconds: float = DISCOVERY_SECONDS,
    by_cells: bool = False,
) -> "Law":
    """A law that the checker accepted. It may keep some of the values, as fixed in its setting."""
    from combexact.kernel.theorems.family import Setting
    from combexact.search.solving import Stuck
    from combexact.search.theorems.laws import find_law_at

    defaults = tuple(pair for pair in family.defaults.items() if pair[0] not in optional)
    reason = f"the search took more than {seconds:g} s"
    try:
        with Deadline(seconds):
            return find_law_at(
                Setting(family, defaults), method_named(method).name, values, by_cells
            )
    except (Stuck, Rejected) as error:
        reason = str(error)
    raise _no_closed_form(family.name, method, reason)


def _no_closed_form(family: str, method: str, reason: str) -> NotApplicable:
    return NotApplicable(
        f"no closed form was found for {family} under the {method} method: {reason}. "
        "`combexact compute` counts it from its matrix"
    )


def closed_form(
    family: object,
    quantity: str = "Q",
    method: str = "pessimistic",
    optional: Collection[str] = (),
    **values: int,
) -> Formula:
    """Q, Q_strict, R, R_strict, CCV, or P for algorithm `a`, in the family's parameters.

    `family` is a name, a path or a `[family]` table. Unless it is a bundled one with this law, the
    formula is found from its definition and proved. Values such as `p=2` go into it. An
    optional parameter has its default, unless `optional` names it.

    >>> closed_form("monotone-chain", "P").evaluate(L=6, l=3, D=2, a=1)
    3/10
    >>> pairs = {"parameters": ["D"], "given": ["2*D <= L"], "algorithms": "D + 1"}
    >>> closed_form({**pairs, "error": "i < 2*a"}, "P").evaluate(L=6, l=3, D=2, a=0)
    4/5
    """
    definition = load_family(family)
    for name in values.keys() - {*definition.parameters}:
        raise unknown(f"parameter of {definition.name}", name, definition.parameters)
    plain, _ = law_theorem(definition, quantity, method, optional, values)
    is_declared = declared_law(definition, method)
    claim = _with_formula(plain, tidied) if is_declared else proved_formula(plain).claim
    tree = children(claim.parts[0].relation.tree)[1]
    numbers = {name: Number(x) for name, x in values.items()}
    return Formula(substitute(tree, numbers), about_splits=True)


def law_theorem(
    family: FamilyDefinition,
    quantity: str,
    method: str,
    optional: Collection[str],
    values: Mapping[str, int],
    given: Sequence[Formula] = (),
) -> tuple[Claim, tuple[Term, ...]]:
    """The formula as the law's terms give it, with any values that it needs, and those terms."""
    if quantity not in FUNCTIONALS:
        raise unknown("quantity", quantity, FUNCTIONALS)
    defaults = {name: x for name, x in family.defaults.items() if name not in optional}
    left: Node = Name(quantity)
    conditions: list[Node] = []
    if quantity == "P":
        if isinstance(family.algorithms, VectorAlgorithms) or family.where:
            raise NotApplicable(f"P of {family.name} has no formula in an index; use law.choice()")
        left = filled("P(a)")
        conditions.append(filled("a < n", n=tidy(substitute(family.algorithms, defaults))))
    if declared := declared_law(family, method):
        terms = declared.terms
        right = substitute(
            Add(tuple(term_formula(x, FUNCTIONALS[quantity]) for x in terms)), defaults
        )
    else:
        law = discovered(family, method, optional, values, by_cells=quantity == "P")
        terms, right = law.terms, lettered(law.formula(quantity))
        conditions[:0] = (equal(Name(x), n) for x, n in law.setting.fixed if x in values)
    part = Part(
        relation=Formula(equal(left, right)),
        given=(*given, *(Formula(x) for x in conditions if x not in [f.tree for f in given])),
        each=("a",) * (quantity == "P"),
        family=family,
        methods=(method,),
        eps=EVERY_EPS,
    )
    return Claim(family.name, family.title, (part,), {}), terms


def stating(part: Part, left: Node, right: Node) -> Part:
    return replace(part, relation=Formula(equal(left, right)))


def proved_formula(plain: Claim) -> "TheoremProof":
    """A law's theorem, with its formula as short as can be proved."""
    return shortest_proved(plain, partial(_with_formula, plain))


def _with_formula(plain: Claim, simplify: Simplifier) -> Claim:
    (part,) = plain.parts
    left, right = children(part.relation.tree)
    return replace(plain, parts=(simplified(part, left, right, simplify),))


def simplified(part: Part, left: Node, right: Node, simplify: Simplifier) -> Part:
    """Only CCV needs the prover to close its sums. Those of the others close in the simplifier."""
    short = simplify(right, hypotheses_of(part.statement))
    if left == Name("CCV"):
        from combexact.search.sums.unasked import closed

        short = closed(short, right, part.statement)
    return stating(part, left, short)


def lettered(formula: Node) -> Node:
    """With the papers' letter d for the index of each single sum, unless that counts objects."""
    if isinstance(formula, Add):
        return Add(tuple(map(lettered, formula.terms)))
    if not isinstance(formula, Fold) or _depth(formula.term) or "d" in spelled_names(formula):
        return formula
    # A count chooses some objects of a part, where a run only leaves fewer of the L to choose from.
    binomials = (x for x in walk(formula.term) if isinstance(x, Call) and x.name == "C")
    chosen = (x.arguments[1] for x in binomials if "l" not in free_names(x))
    return formula if formula.index in free_names(total(chosen)) else rebound(formula, "index", "d")


def shortest_proved(plain: Claim, condensed: Callable[[Simplifier], Claim]) -> "TheoremProof":
    """The proof of a law's formula as it stands, or of a clearly shorter one within reach."""
    from combexact.search.theorem_proofs import found
    from combexact.search.theorems.proofs import Missing

    (part,) = plain.parts
    is_mean, is_reached = "CCV" in part.statement.quantities, _is_for_the_prover(plain)
    is_shallow = is_reached and _depth(part.relation.tree) < 3
    is_small = is_shallow and (part.each or _length(plain) <= _LONGEST_CONDENSED)
    with suppress(Missing), Deadline(SHORTENING_SECONDS):
        if is_small or (is_shallow and is_mean) or (is_reached and _has_mirrors(part.statement)):
            shorter = condensed(condense if is_small else mirrored)
            one, other = (claim.parts[0].statement.formula for claim in (shorter, plain))
            is_plainer = (is_mean or folds(one) < folds(other)) and cost(one) <= cost(other)
            if shorter.parts[1:] or is_plainer or 10 * _length(shorter) < 9 * _length(plain):
                return found(shorter, SHORTENING_SECONDS)
    try:
        return found(plain, SHORTENING_SECONDS)
    except Missing as missing:
        raise _no_closed_form(plain.id, part.methods[0], str(missing)) from None


def _has_mirrors(statement: Statement) -> bool:
    known = hypotheses_of(statement)
    formula = tidied(children(statement.formula)[1], known)
    return not statement.indices and folds(mirrored(formula, known)) < folds(formula)


def _is_for_the_prover(claim: Claim) -> bool:
    """It takes no sum over vectors, and no binomial in which two indices multiply."""
    tree, known = claim.parts[0].relation.expanded, claim.parts[0].statement.integers
    binomials = (x for x in walk(tree) if isinstance(x, Call) and x.name == "C")
    products = (y for x in binomials for y in collected(x.arguments[0]).terms)
    indices = ([x for x in product if free_names(x) - {*known}] for product in products)
    return not has_vectors(tree) and not any(x[1:] for x in indices)


def _depth(node: Node) -> int:
    """Of sums within sums."""
    return isinstance(node, Fold) + max(map(_depth, children(node)), default=0)


def _length(claim: Claim) -> int:
    return sum(1 for part in claim.parts for _ in walk(part.relation.expanded))
