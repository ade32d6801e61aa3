"""Every quantity that a claim can name: its arguments, how it is measured, and its words."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import combinations
from math import comb

from gmpy2 import mpq

from combexact.catalog.quantity import Beyond, Observed, OfPart, Quantity
from combexact.catalog.universes.distributions import expected
from combexact.catalog.universes.registry import UNIVERSES
from combexact.catalog.universes.universe import OF_A_MATRIX
from combexact.errors import Undefined
from combexact.exact.rational import exact
from combexact.model.generating import SetPair
from combexact.model.law import CountedLaw
from combexact.model.matrix import ErrorMatrix
from combexact.model.tail import Tail
from combexact.syntax.values import vector_entry
from combexact.theory.fields import Arities
from combexact.theory.methods import METHODS, method_symbol
from combexact.theory.signatures import DEFINED, OBJECTS
from combexact.theory.subsets import OPERATIONS, Subset

# The names that a claim cannot give another meaning.
RESERVED = ("L", "l", "k", "eps", "Q", "Q_strict", "R", "R_strict", "CCV", "P")

# Two deterministic methods that minimize nothing, for statements about any method.
NON_MINIMIZERS = ("worst", "arbitrary")
ANY_METHOD = (*(name for name in METHODS if name != "randomized"), *NON_MINIMIZERS)

_Measure = Callable[[Observed], object]


# A closed form's law may be far too large to list, so it is asked one question at a time.
def _beyond(of_deviation: bool, strict: bool, x: Observed) -> object:
    law = x.law
    if law.engine == "formula":
        return lambda eps: exact((law.overfitting if of_deviation else law.risk)(eps, strict))
    return Beyond(law.deviations if of_deviation else law.test_error_rates, strict)


def _choice(x: Observed) -> object:
    if isinstance(law := x.law, CountedLaw):
        return [mpq(sum(law.outcomes_of(a).values()), law.splits) for a in range(law.algorithms)]
    entry = vector_entry("P", range(x.law.algorithms), x.law.choice())
    return lambda a: exact(entry(a))


def _local_growth(x: Observed) -> int:
    if isinstance(x.law, CountedLaw):
        return len({x.law.matrix.masks[a] for a, _ in x.law.counts})
    return len({mask for mask, p in zip(x.matrix.masks, x.law.choice(), strict=True) if p})


def _shattered(x: Observed) -> int:
    masks, objects = {*x.matrix.masks}, _telling_objects(x.matrix)

    def is_shattered(objects: Iterable[int]) -> bool:
        chosen = sum(1 << i for i in objects)
        return len({mask & chosen for mask in masks}) == 1 << chosen.bit_count()

    sizes = range(len(masks).bit_length() - 1, -1, -1)
    return next(h for h in sizes if any(map(is_shattered, combinations(objects, h))))


def _telling_objects(matrix: ErrorMatrix) -> list[int]:
    """One of each group of objects with equal rows."""
    return list({tuple(row): i for i, row in enumerate(matrix.rows())}.values())


def _shattering_work(matrix: ErrorMatrix) -> int:
    objects, D = len(_telling_objects(matrix)), matrix.diversity
    return sum(comb(objects, h) for h in range(D.bit_length())) * (1 + D // 8)


def _cells(matrix: ErrorMatrix) -> int:
    return matrix.algorithms * (matrix.algorithms + matrix.objects)


def _by_vertex(attribute: str) -> _Measure:
    return lambda x: [getattr(x.graph, attribute)[vertex] for vertex in x.graph.vertex_of]


def _size(which: str, term: SetPair, errors: frozenset[int]) -> int:
    objects: frozenset[int] = getattr(term, which.removesuffix("_errors"))
    return len(objects & errors if which.endswith("_errors") else objects)


def _single(which: str, x: Observed) -> list[int]:
    if x.single_sets is None:
        raise Undefined(f"{which} needs Conjecture 1; add the hypothesis conjecture1 == 1")
    pairs = zip(x.single_sets.terms, x.matrix.error_sets, strict=True)
    return [_size(which, term, errors) for (term,), errors in pairs]


def _by_term(which: str, x: Observed) -> list[list[int]]:
    pairs = zip(x.general_sets.terms, x.matrix.error_sets, strict=True)
    return [[_size(which, term, errors) for term in terms] for terms, errors in pairs]


def _term_sets(which: str, x: Observed) -> list[list[Subset]]:
    return [[Subset(getattr(term, which)) for term in terms] for terms in x.general_sets.terms]


def _defined(name: str, meaning: str = "") -> Quantity:
    """One that has no quicker way to be measured than its definition."""
    own = DEFINED[name]
    if operation := OPERATIONS.get(name):
        known = lru_cache(2**10)(operation) if own.gives else operation
        return Quantity(own.head, own.kind, lambda x: known, meaning, gives=own.gives)

    def measure(x: Observed) -> object:
        return cache(x.experiment[name]) if own.arguments else x.experiment[name]

    return Quantity(own.head, own.kind, measure, meaning, gives=own.gives)


def _expected(tail: str) -> _Measure:
    return lambda x: Beyond(expected((getattr(law, tail), w) for law, w in x.sample_laws), True)


def _held_out(rate: str) -> _Measure:
    return lambda x: Beyond(Tail.of((getattr(one, rate), one.weight) for one in x.holdouts), True)


_probability = partial(Quantity, is_probability=True)
_ON_ONE_SPLIT = "exceeds `eps` on one fixed split"
_IN_THE_SETS = (
    "its generating objects are in the train set and its destroying objects in the test set"
)

# formulas/quantity_symbols.py has their letters. Q needs no introduction.
# fmt: off
_DECLARED = (
    _probability("Q(eps)", "law", partial(_beyond, True, False)),
    _probability("Q_strict(eps)", "law", partial(_beyond, True, True),
                 "is the probability that the deviation exceeds `eps`"),
    _probability("R(eps)", "law", partial(_beyond, False, False),
                 "is the probability that the test error rate is at least `eps`"),
    _probability("R_strict(eps)", "law", partial(_beyond, False, True),
                 "is the probability that the test error rate exceeds `eps`"),
    _probability("CCV", "law", lambda x: x.law.ccv(), "is the mean test error rate"),
    Quantity("mean_deviation", "law", lambda x: x.law.mean_deviation(),
             "is the mean deviation"),
    _probability("P(a)", "law", _choice, "is the probability that the method picks algorithm `a`"),
    Quantity("algorithms", "matrix", lambda x: x.algorithms,
             "is the number of algorithms"),
    Quantity("n(a)", "matrix", lambda x: x.matrix.errors,
             "is the number of errors of algorithm `a`"),
    Quantity("Delta", "matrix", lambda x: x.matrix.diversity,
             "is the number of different error vectors"),
    Quantity("Delta_local", "law", _local_growth,
             "is the number of different error vectors that the method picks on some split"),
    Quantity("sigma", "law", lambda x: x.law.incorrectness(),
             "is the largest train error rate on any split"),
    Quantity("shattered", "matrix", _shattered, "is the size of the largest set of objects on "
             "which every pattern of errors occurs", work=_shattering_work),
    Quantity("rho(a, b)", "matrix",
             lambda x: [[(a ^ b).bit_count() for b in x.matrix.masks] for a in x.matrix.masks],
             "is the Hamming distance between two algorithms", work=_cells),
    Quantity("error(a, i)", "matrix", lambda x: zip(*x.matrix.rows(), strict=True),
             "is 1 if algorithm `a` errs on `x_(i)` and 0 if not", work=_cells),
    Quantity("upper(a)", "matrix", _by_vertex("upper_connectivity"),
             "counts the algorithms that make the errors of `a` and exactly one more",
             work=_cells),
    Quantity("lower(a)", "matrix", _by_vertex("lower_connectivity"),
             "counts the algorithms that make all the errors of `a` but one, and no other",
             work=_cells),
    Quantity("inferiority(a)", "matrix", _by_vertex("inferiority"),
             "counts the objects on which `a` errs while some algorithm whose errors are among "
             "those of `a` does not", work=_cells),
    _defined("all_algorithms", "is the set of all the algorithms"),
    _defined("all_objects", "is the set of all the objects"),
    _defined("subset", "holds the algorithms that the binary digits of `x` mark"),
    _defined("object_subset", "holds the objects that the binary digits of `x` mark"),
    _defined("X", "is the train set"),
    _defined("Xbar", "is the test set"),
    _defined("split", "is the train set of one of the splits, in a fixed order"),
    _defined("mu", "is the algorithm that the method chooses on `X`"),
    _defined("errors", "is the number of errors of `a` on the objects `S`"),
    _defined("rate", "is the error rate of `a` on the objects `S`"),
    _defined("deviation", "is the test error rate of `a` less its train error rate"),
    _defined("Pr", "is the probability of `t` over the splits"),
    _defined("mean", "is the mean of `t` over the splits"),
    _defined("ties", "is the number of algorithms with the fewest errors on `X`"),
    _defined("local", "is 1 if the method chooses `a` on some split"),
    _defined("distinct", "is 1 if `a` is the first algorithm with its error vector"),
    _defined("local_distinct", "is 1 if `a` is the first algorithm with a chosen error vector"),
    _defined("error_set", "is the set of the objects on which `a` errs"),
    _defined("upper_set", "holds each object that some algorithm adds to the errors of `a`"),
    _defined("lower_set", "holds each error of `a` without which it is again an algorithm"),
    _defined("inferiority_set", "holds each error of `a` that a better algorithm avoids"),
    _defined("generating_set", "is the generating set of `a`"),
    _defined("destroying_set", "is the destroying set of `a`"),
    _defined("wedge_set", "is the wedge of `x_(i)`"),
    _defined("label", "is the class of `x_(i)`"),
    _defined("precedes", "is 1 if the first object is at or below the second"),
    *map(_defined, ("union", "common", "without", "member", "within", "size", "span", "provided")),
    *map(_defined, ("only", "objects", "spaced", "chosen", "count", "highest", "lowest")),
    *(Quantity(f"term_{which}_set(a, v)", "sets", partial(_term_sets, which),
               f"is the {which} set of term `v` of `a`", gives=OBJECTS)
      for which in ("generating", "destroying")),
    Quantity("conjecture1", "sets", lambda x: x.single_sets is not None, as_condition=(
             f"Conjecture 1 holds (each algorithm is picked exactly when {_IN_THE_SETS})")),
    Quantity("generating(a)", "sets", partial(_single, "generating"),
             "counts the generating objects of `a`"),
    Quantity("destroying(a)", "sets", partial(_single, "destroying"),
             "counts the destroying objects of `a`"),
    Quantity("generating_errors(a)", "sets", partial(_single, "generating_errors"),
             "counts its errors on the generating objects"),
    Quantity("destroying_errors(a)", "sets", partial(_single, "destroying_errors"),
             "counts its errors on the destroying objects"),
    Quantity("conjecture2", "sets", lambda x: x.sets_add_up, as_condition=(
             "Conjecture 2 holds (the indicator of each choice is a weighted sum of terms, each of "
             f"which is 1 when {_IN_THE_SETS})")),
    Quantity("terms(a)", "sets", lambda x: map(len, x.general_sets.terms),
             "is the number of terms of algorithm `a`"),
    Quantity("coefficient(a, v)", "sets",
             lambda x: [[term.coefficient for term in terms] for terms in x.general_sets.terms],
             "is the coefficient of term `v`"),
    Quantity("term_generating(a, v)", "sets", partial(_by_term, "generating"),
             "counts that term's generating objects"),
    Quantity("term_destroying(a, v)", "sets", partial(_by_term, "destroying"),
             "counts that term's destroying objects"),
    Quantity("term_generating_errors(a, v)", "sets", partial(_by_term, "generating_errors"),
             "counts the errors of `a` on the generating objects"),
    Quantity("term_destroying_errors(a, v)", "sets", partial(_by_term, "destroying_errors"),
             "counts the errors of `a` on the destroying objects"),
    Quantity("delta", "order", lambda x: x.subject.nonmonotonicity(),
             "is the lowest error rate of a monotone rule"),
    Quantity("monotone", "order", lambda x: x.subject.is_monotone(),
             "is 1 for a monotone sample and 0 for any other",
             as_condition="the sample is monotone"),
    Quantity("linear", "order",
             lambda x: x.subject.is_linear() and len(x.subject.order.points()) == x.subject.objects,
             "is 1 for a linear order and 0 for any other", as_condition="the order is linear"),
    Quantity("antichain", "order", lambda x: len(x.subject.longest_antichain()),
             "is the size of the longest antichain"),
    Quantity("wedge(i)", "order", lambda x: x.subject.wedge_sizes(),
             "is the size of the wedge of `x_(i)`"),
    Quantity("K(j)", "points", lambda x: x.profile,
             "is the share of objects whose `j`-th nearest neighbor has another label"),
    _probability("expected_CCV", "distribution",
                 lambda x: sum(exact(law.ccv()) * weight for law, weight in x.sample_laws),
                 "is the expectation of the mean test error rate"),
    _probability("error_probability", "distribution",
                 lambda x: sum(one.error_probability * one.weight for one in x.holdouts),
                 "is the probability that the trained algorithm errs on a new object"),
    _probability("expected_Q_strict(eps)", "distribution", _expected("deviations"),
                 "is the expected share of splits whose deviation exceeds `eps`"),
    _probability("expected_R_strict(eps)", "distribution", _expected("test_error_rates"),
                 "is the expected share of splits whose test error rate exceeds `eps`"),
    _probability("holdout_Q_strict(eps)", "distribution", _held_out("deviation"),
                 f"is the probability that the deviation {_ON_ONE_SPLIT}"),
    _probability("holdout_R_strict(eps)", "distribution", _held_out("test_error_rate"),
                 f"is the probability that the test error rate {_ON_ONE_SPLIT}"),
    _probability("uniform_Q_strict(eps)", "distribution", _held_out("largest_deviation"),
                 f"is the probability that the deviation of some algorithm {_ON_ONE_SPLIT}"),
)
# fmt: on


def _under(quantity: Quantity, method: str) -> Quantity:
    """Q_optimistic is Q under the optimistic method, whichever method the claim names."""
    return replace(
        quantity,
        head=quantity.head.replace(quantity.name, f"{quantity.name}_{method_symbol(method)}", 1),
        kind="named method",
        measure=lambda x: x.under(method)[quantity.name],
        meaning="",
    )


def _of_part(quantity: Quantity) -> Quantity:
    """Q_of(B) is Q when the method chooses within B, which may be one algorithm."""
    name = f"{quantity.name}_of"

    def measure(x: Observed) -> OfPart:
        return OfPart(
            name, (x.matrix, x.l, x.method, x.counting), lambda B: x.among(B)[quantity.name]
        )

    return replace(
        quantity,
        head=f"{name}({', '.join(['B', *quantity.arguments])})",
        kind="part of a law",
        measure=measure,
        meaning=f"is `{quantity.name}` when the method may choose only from `B`",
    )


_OF_LAW = [quantity for quantity in _DECLARED if quantity.kind == "law"]
QUANTITIES: Mapping[str, Quantity] = {
    quantity.name: quantity
    for quantity in (
        *_DECLARED,
        *(_under(q, method) for q in _OF_LAW for method in METHODS),
        *(_of_part(q) for q in _OF_LAW if q.name != "P"),
    )
}


@cache
def quantities_of(family: str) -> Arities:
    """What a claim about this family or collection can name."""
    kinds = UNIVERSES[family].kinds if family in UNIVERSES else OF_A_MATRIX
    return {name: q.arities for name, q in QUANTITIES.items() if q.kind in kinds}


OF_LAW = [name for name, q in QUANTITIES.items() if q.kind.endswith(("law", "method"))]
