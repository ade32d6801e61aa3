"""The rules. Each turns a goal into goals that together imply it, or is rejected."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import TypeAlias

from combexact.algebra.linear import INDICES, Linear, moving, region, zero
from combexact.algebra.projection import feasible, implies
from combexact.algebra.rings import LARGEST_DEGREE, Poly, determinant, distinct, factors, positions
from combexact.errors import Rejected
from combexact.kernel.certificate import INLINE, Direction
from combexact.kernel.identities.facts import comparison, moved_fact
from combexact.kernel.identities.goals import NARROW, Goal, simplify_goal
from combexact.kernel.identities.signs import has_its_sign, points_of
from combexact.kernel.identities.terms import Term
from combexact.kernel.identities.zeros import may_vanish

MOST_CASES = 10_000


@dataclass(frozen=True)
class Cancel:
    """Nothing is left after simplification."""


@dataclass(frozen=True)
class Cases:
    """The form is negative, or one of 0, ..., count - 1, or at least `count`."""

    form: Linear
    count: int


@dataclass(frozen=True)
class Residues:
    """Replace a parameter n by modulus·n + r, for each remainder r."""

    name: str
    modulus: int


@dataclass(frozen=True)
class Unroll:
    """Write out the sums across strips up to this wide."""

    width: int


@dataclass(frozen=True)
class Difference:
    """A finite sum minus the same sum with other indices, which is 0. It telescopes if j → j+1."""

    term: Term = field(metadata=INLINE)
    images: tuple[Linear, ...]


@dataclass(frozen=True)
class Rewrite:
    """Add differences to the goal."""

    differences: tuple[Difference, ...]


@dataclass(frozen=True)
class Induction:
    """With E the goal's terms, Σ coefficients[i] · E(point - i·direction) + differences = 0.

    For an inequality it is at least 0, or above 0 if `strict`. With `forget`, the goal first
    loses the facts that change along the direction.
    """

    direction: Direction
    coefficients: tuple[Poly, ...]
    differences: tuple[Difference, ...]
    strict: bool = False
    forget: bool = False


@dataclass(frozen=True)
class Signs:
    """Every summand of an inequality has the right sign."""


@dataclass(frozen=True)
class Equality:
    """A sum that is 0 is at least 0."""


@dataclass(frozen=True)
class Split:
    """A polynomial is negative, or it is not."""

    polynomial: Poly


@dataclass(frozen=True)
class Bound:
    """The sum of the goal's terms is at least this term, which has the goal's sign."""

    term: Term
    indices: int


ForInequalities: TypeAlias = Signs | Equality | Split | Bound
Rule: TypeAlias = Cancel | Cases | Residues | Unroll | Rewrite | Induction | ForInequalities


def subgoals(goal: Goal, rule: Rule) -> Iterator[Goal]:
    """What is left to prove after the rule, simplified, without the cases that are empty."""
    return (simplify_goal(case, strip_width(rule)) for case in cases_left(goal, rule))


def cases_left(goal: Goal, rule: Rule) -> list[Goal]:
    """The same before simplification."""
    return [case for case in _apply(goal.assuming().named("rest"), rule) if feasible(*case.context)]


def strip_width(rule: Rule) -> int:
    return rule.width if isinstance(rule, Unroll) else NARROW


def _apply(goal: Goal, rule: Rule) -> list[Goal]:
    match rule:
        case Cancel():
            require(goal.cancels, "the terms do not cancel")
            return []
        case Cases(form, count):
            require(not form.has_index, "a case is about an index of a sum")
            require(0 <= count <= MOST_CASES, "the number of cases is out of range")
            values = [_case(goal, form - value, []) for value in range(count)]
            below = goal.assuming(~form).named(f"{goal.space.text(form)} < 0")
            above = goal.assuming(form - count).named(f"{goal.space.text(form)} >= {count}")
            return [below, *values, above]
        case Residues(name, modulus):
            position = goal.space.position(name)
            require(1 <= modulus <= MOST_CASES, "the modulus is out of range")
            multiple = goal.space.origin.variable(position) * modulus
            cases = (goal.substitute({position: multiple + r}) for r in range(modulus))
            return [case.named(f"remainder {r}") for r, case in enumerate(cases)]
        case Unroll(width):
            require(1 <= width <= MOST_CASES, "the width is out of range")
            return [goal]
        case Rewrite(differences):
            return [_adding(goal, differences)]
        case Induction():
            return _induction(goal, rule)
    require(goal.relation != "==", "the rule is for inequalities")
    match rule:
        case Signs():
            require(has_its_sign(goal), "a term may have the wrong sign")
            return []
        case Equality():
            require(goal.relation == ">=", "a sum that is 0 is not above 0")
            return [replace(goal, relation="==", facts=())]
        case Split(polynomial):
            require(positions(polynomial).isdisjoint(range(INDICES)), "a case is about an index")
            return [
                replace(goal, facts=(*goal.facts, comparison(polynomial, sign, goal.space))).named(
                    name
                )
                for name, sign in (("negative", "<"), ("nonnegative", ">="))
            ]
        case Bound(term, indices):
            term = _finite_and_defined(goal, term, indices, ())
            rest = replace(goal, terms=(*goal.terms, term.scaled(-1)), relation=">=")
            return [rest, replace(goal, terms=(term,)).named("bound")]


def _induction(goal: Goal, rule: Induction) -> list[Goal]:
    space, order = goal.space, len(rule.coefficients) - 1
    require(order >= 1 and rule.coefficients[0], "the recurrence has no leading coefficient")
    require(not rule.direction.has_index, "the induction moves an index of a sum")
    used = set().union(*map(positions, rule.coefficients))
    require(used.isdisjoint(range(INDICES)), "a coefficient depends on an index of a sum")

    if rule.forget:
        kept = (f for f in goal.facts if moved_fact(f, moving(rule.direction, -1), space) == f)
        goal = replace(goal, facts=tuple(kept))
    bases, inner = [], list[Linear]()
    for form in goal.context:
        drop = order * form.along(rule.direction)
        require(drop <= MOST_CASES, "the induction has too many base cases")
        if drop > 0:
            bases += [_case(goal, form - value, inner) for value in range(drop)]
            inner.append(form - drop)
    require(inner, "the induction has nowhere to start")

    step = goal.assuming(*inner).named("step")
    for factor in distinct(factors(rule.coefficients[0])):
        if linear := space.cleared(factor):
            bases.append(_case(goal, linear[0], inner))
        else:
            require(not may_vanish(space, factor, step.context), "a recurrence may be singular")
    if goal.relation != "==":
        step = _step_of_inequality(step, rule)
    terms = tuple(
        term.substitute(moving(rule.direction, -i)).scaled(coefficient)
        for i, coefficient in enumerate(rule.coefficients)
        for term in goal.terms
    )
    return [_adding(replace(step, terms=terms), rule.differences), *bases]


def _step_of_inequality(step: Goal, rule: Induction) -> Goal:
    points, (lead, *earlier) = points_of(step), rule.coefficients
    backs = [moving(rule.direction, -i) for i in range(1, len(rule.coefficients))]
    for fact, back in product(step.facts, backs):
        earlier_fact = moved_fact(fact, back, step.space)
        require(points.satisfy(earlier_fact), "a condition may fail at an earlier point")
    require(points.nonnegative([lead]), "the leading coefficient may be negative")
    for factor in filter(step.space.has_generic, factors(lead)):
        require(points.nonzero(factor), "a recurrence may be singular")
    require(all(points.nonnegative([-a]) for a in earlier), "a coefficient may be positive")
    if step.relation == ">" and not rule.strict:
        require(points.nonnegative([-earlier[-1]], strict=True), "the step may lose strictness")
    return replace(step, relation=">" if rule.strict else ">=")


def _case(goal: Goal, form: Linear, others: list[Linear]) -> Goal:
    """The goal where the form is 0."""
    case = replace(goal.assuming(*zero(form), *others), assumed=zero(form))
    return case.named(f"{goal.space.text(max(form, -form))} == 0")


def _adding(goal: Goal, differences: tuple[Difference, ...]) -> Goal:
    terms = list(goal.terms)
    for difference in differences:
        images = difference.images
        require(images, "each index needs one image")
        term = _finite_and_defined(goal, difference.term, len(images), images)
        rows = [image.slope[: term.depth] for image in images]
        require(abs(determinant(rows)) == 1, "a change of indices is not one-to-one and onto")
        terms += [term, term.substitute(dict(enumerate(images))).scaled(-1)]
    return replace(goal, terms=tuple(terms))


def _finite_and_defined(goal: Goal, term: Term, depth: int, images: tuple[Linear, ...]) -> Term:
    """A certificate's term, summed over so many indices, if it satisfies both invariants."""
    exponents = [*(e for _, e in term.factorials), *(x.exponent for x in term.products)]
    is_small = 0 <= depth <= INDICES and max(map(abs, exponents), default=0) <= LARGEST_DEGREE
    require(is_small, "a term has too many indices or too high a power")
    term = replace(term, region=region(*term.region), depth=depth)
    space, where = goal.space, region(*goal.context, *term.region)
    used = term.variables.union(*(image.variables for image in images))
    require(used.isdisjoint(range(term.depth, INDICES)), "a term uses an index that it lacks")
    padding = (0,) * len(space.integers)
    cone = [Linear(form.slope[:INDICES] + padding) for form in term.region]
    for index in map(space.origin.variable, range(term.depth)):
        require(not (feasible(*cone, index - 1) or feasible(*cone, ~index)), "a sum has no end")
    for form, exponent in term.factorials:
        require(exponent < 0 or implies(where, form), "a factorial may be undefined")
        require(exponent != 0, "a factorial has the exponent 0")
    for divisor in term.divisors:
        require(not may_vanish(space, divisor, where), "a term may have a pole")
    for base, _ in term.powers:
        fixed = positions(base).isdisjoint(range(INDICES))
        require(fixed and not may_vanish(space, base, where), "a base may be 0 or has an index")
    for p, _, _ in term.products:
        require(
            positions(p).isdisjoint(range(1, space.parameters.stop)), "a factor has a parameter"
        )
        require(not may_vanish(space, p, ()), "a factor of a product may be 0")
    return term


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)
