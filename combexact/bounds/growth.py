"""Bounds that count error vectors: those of Vapnik and Chervonenkis, and their local forms."""

from typing import NamedTuple

from combexact import progress
from combexact.bounds.arguments import exact_law, rate, sizes, source_of
from combexact.bounds.worst_case import evaluate_worst_case
from combexact.catalog.statements import statement
from combexact.errors import NotApplicable, TooLarge
from combexact.exact.rational import NumberLike, Rational, exact, integer
from combexact.exact.real import Real, public
from combexact.model.family import algorithms_in, as_matrix
from combexact.model.law import Law
from combexact.syntax.values import Scope


class Factors(NamedTuple):
    """Their product is the uniform VC bound over Q_strict, and each is at least 1."""

    # The diversity coefficient over the local growth function.
    localization: Rational | Real
    # The exponential over the combinatorial factor.
    approximation: Rational | Real
    # The local growth bound over Q_strict.
    decomposition: Rational | Real


def local_family(law: Law) -> tuple[int, ...]:
    """The algorithms that the method chooses on some split."""
    choice = progress.track(exact_law(law).choice(), "listing the local family", law.algorithms)
    return tuple(a for a, probability in enumerate(choice) if probability)


def local_growth(law: Law) -> int:
    """The local growth function: how many different error vectors the local family has."""
    return as_matrix(source_of(law)).columns(local_family(law)).diversity


def combinatorial_factor(
    objects: int, train: int, eps: NumberLike, incorrectness: NumberLike = 1
) -> Rational:
    """Γ(eps, σ): the most often that one algorithm overfits with a train error rate of at most σ.

    >>> combinatorial_factor(4, 2, "1/2", incorrectness=0)
    1/2
    """
    scope = sizes(integer(objects, "the number of objects"), train, eps)
    scope["sigma"] = rate(incorrectness, "incorrectness")
    factor = statement("local-growth-bound").formula("Gamma(eps, sigma)")
    return Rational(evaluate_worst_case(factor, scope))


def local_growth_bound(law: Law, eps: NumberLike) -> Rational:
    """Theorem 2's bound on the law's Q_strict: the local growth function times Γ."""
    bound = statement("local-growth-bound").right_side("Q_strict")
    return Rational(evaluate_worst_case(bound, _local_scope(law, eps)))


def local_vc_bound(law: Law, eps: NumberLike) -> Rational | Real:
    """Corollary 2's bound on the law's Q_strict, for l == k."""
    _need_halves(exact_law(law).objects, law.train)
    scope = {**sizes(law.objects, law.train, eps), "Delta_local": local_growth(law)}
    return public(evaluate_worst_case(statement("local-vc-bound").right_side("Q_strict"), scope))


def vc_bound(source: object, train: int, eps: NumberLike) -> Rational:
    """The bound on Q for any method that chooses among the algorithms of a matrix or family.

    >>> vc_bound([[1, 0], [0, 1], [0, 0], [0, 0]], train=2, eps="1/2")
    1
    """
    bound = statement("vc-bound").right_side("Q")
    return Rational(evaluate_worst_case(bound, _uniform_scope(source, train, eps)))


def uniform_vc_bound(source: object, train: int, eps: NumberLike) -> Rational | Real:
    """The exponential bound on Q_strict for any such method, for l == k.

    >>> uniform_vc_bound([[1, 0], [0, 1], [0, 0], [0, 0]], train=2, eps="1/2")
    3*exp(-1/2)
    """
    scope = _uniform_scope(source, train, eps)
    _need_halves(scope["L"], scope["l"])
    return public(evaluate_worst_case(statement("uniform-vc-bound").right_side("Q_strict"), scope))


def overestimation_factors(law: Law, eps: NumberLike) -> Factors:
    """Where the uniform VC bound loses, for l == k and Q_strict > 0."""
    _need_halves(exact_law(law).objects, law.train)
    overfitting = law.overfitting(eps, strict=True)
    if not overfitting:
        raise NotApplicable("needs Q_strict > 0, but it is 0")
    scope = {**_local_scope(law, eps), "Delta": as_matrix(source_of(law)).diversity}
    scope["Q_strict"] = exact(overfitting)
    formulas = map(statement("overestimation-factors").formula, Factors._fields)
    return Factors(*(public(evaluate_worst_case(factor, scope)) for factor in formulas))


def _uniform_scope(source: object, train: int, eps: NumberLike) -> Scope:
    known = algorithms_in(source)
    scope = sizes(known.objects, train, eps)
    try:
        return {**scope, "Delta": as_matrix(known).diversity}
    except TooLarge:
        # No fewer than the different columns, so the bound still holds.
        return {**scope, "Delta": known.algorithms}


def _local_scope(law: Law, eps: NumberLike) -> Scope:
    scope = sizes(exact_law(law).objects, law.train, eps)
    return {**scope, "Delta_local": local_growth(law), "sigma": exact(law.incorrectness())}


def _need_halves(L: int, l: int) -> None:
    if 2 * l != L:
        raise NotApplicable(f"needs l == k, but l = {l} and k = {L - l}")
