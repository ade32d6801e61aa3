"""The `formula` engine: a family's law from its terms, with no matrix."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from gmpy2 import mpq

from combexact import limits, progress
from combexact.budget import timed
from combexact.catalog.recognition import recognize
from combexact.engines.budget import Budget, Cost, require, seconds_for
from combexact.errors import NotApplicable, TooLarge
from combexact.exact.rational import Exact, exact
from combexact.formulas.evaluate import evaluate
from combexact.formulas.evaluator.steps import Unfit
from combexact.formulas.simplifying.tidy import tidy
from combexact.model.family import Family
from combexact.model.law import CountedLaw, Law, Outcomes
from combexact.model.matrix import ErrorMatrix
from combexact.model.pooling import pooling
from combexact.model.terms import Block, blocks_of, middle, rough_size
from combexact.search.closed_forms import DISCOVERY_SECONDS, declared_law, family_law
from combexact.syntax.values import whole
from combexact.theory.measures import Functional
from combexact.theory.methods import RULES
from combexact.theory.term_formulas import term_formula
from combexact.theory.terms import Term

if TYPE_CHECKING:
    from combexact.model.running_sums import PooledTerm

# Counts a family's law from its matrix, for results per algorithm that the terms do not give.
ByMatrix = Callable[[ErrorMatrix, int, str], Law]
# Gives the seconds of the cheapest engine that counts, which take some work to find.
Forecast = Callable[[], float]

# Forecast seconds: a formula this quick is not compared with counting, and no discovery is quicker.
_QUICK, _QUICKEST_DISCOVERY = 0.3, 0.6
# The part of counting's forecast that a discovery may take, since it may come to nothing.
_DISCOVERY_SHARE = 2 / 3
# The seconds of a term in a single sum and in nested sums, and of a block that is listed.
_PLAIN_TERM, _NESTED_TERM, _BLOCK = 1e-5, 2e-5, 5e-5
# Those of a term that is pooled, of a pool, and of a step in a pool's series.
_POOLED_TERM, _POOL, _POOL_STEP = 1e-7, 2e-4, 3e-7
# Fewer terms are added before NumPy has loaded.
_FEWEST_POOLED = 2000


def law(
    source: Family | ErrorMatrix,
    l: int,
    method: str,
    by_matrix: ByMatrix,
    budget: Budget,
    counting: Forecast | None = None,
) -> Law:
    """The law of a family, or of a matrix that is one, or else `NotApplicable`.

    It is also not applicable where it would be slower than the seconds that `counting` forecasts.
    """
    if isinstance(source, Family):
        seconds = _discovery_seconds(source, method, budget, counting)
        closed = FormulaLaw(source, l, method, by_matrix, budget, seconds)
        _require_gain(closed.question_seconds, counting)
        return closed
    found = recognize(source)
    if found is None:
        raise NotApplicable("the formula engine needs a model family, and this matrix is none")
    if not _ties_agree(source, found.columns, l, method):
        raise NotApplicable(
            f"this matrix is {found.family}, but the {method} method depends on the order of "
            "its columns, which is not the family's"
        )
    closed = FormulaLaw(found.family, l, method, by_matrix, budget)
    _require_gain(closed.table_cost.seconds, counting)
    require(budget, "formula", closed.table_cost)
    with budget.holding():
        counts = {
            (column, s): ways
            for a, column in enumerate(found.columns)
            for (_, s), ways in closed.outcomes_of(a).items()
        }
    return CountedLaw(source, l, method, "formula", counts)


def _discovery_seconds(
    family: Family, method: str, budget: Budget, counting: Forecast | None
) -> float:
    definition = family.definition
    if not counting or definition.is_discovered_at_once or declared_law(definition, method):
        return DISCOVERY_SECONDS
    _require_gain(_QUICKEST_DISCOVERY / _DISCOVERY_SHARE, counting)
    return min(_DISCOVERY_SHARE * min(counting(), budget.seconds), DISCOVERY_SECONDS)


def _require_gain(seconds: float, counting: Forecast | None) -> None:
    if counting and seconds > _QUICK and seconds > counting():
        raise NotApplicable("counting is likely to be quicker than a formula")


def _ties_agree(matrix: ErrorMatrix, columns: tuple[int, ...], l: int, method: str) -> bool:
    """Whether the lowest index breaks each tie as it does in the family's order."""
    rule = RULES[method]
    if rule.shared:
        return True
    # Two algorithms can tie only if their standings agree.
    standing = [rule.standing(n, matrix.objects, l)[1:] for n in matrix.errors]
    ranked = sorted(columns, key=standing.__getitem__)
    return all(a < b for a, b in pairwise(ranked) if standing[a] == standing[b])


class FormulaLaw(Law):
    """It works only when it is asked, so each question gets the budget's seconds."""

    def __init__(
        self,
        family: Family,
        l: int,
        method: str,
        by_matrix: ByMatrix,
        budget: Budget,
        discovery_seconds: float = DISCOVERY_SECONDS,
    ) -> None:
        with budget.holding("the formula cannot be found"):
            self._declared = family_law(
                family.definition, method, family.parameters, discovery_seconds
            )
            super().__init__(family.objects, l, family.algorithms, method, "formula")
        self.family, self._by_matrix, self._budget = family, by_matrix, budget
        self._scope = {**family.parameters, "l": l, "k": self.test}
        self._listed: dict[int, list[tuple[int, int, Block]]] = {}
        self._pooled_terms: dict[int, PooledTerm] = {}
        self._totals: dict[tuple[Functional, Exact], Exact] = {}

    def name_of(self, algorithm: int) -> str:
        return self.family.name_of(algorithm)

    @cached_property
    def question_seconds(self) -> float:
        """A forecast for Q at one threshold and for the means."""
        return sum(map(self._seconds, self._declared.terms))

    @cached_property
    def table_cost(self) -> Cost:
        """A forecast for listing the whole law. Sums over vectors are not seen."""
        bits = min(self.objects, min(self.train, self.test) * self.objects.bit_length())
        seconds = memory = 0.0
        for term in self._declared.terms:
            blocks, length = rough_size(term.each, self._scope), self._tail_length(term)
            seconds += seconds_for(blocks, _BLOCK + length * (2e-6 + 2e-10 * bits))
            memory += (
                min(blocks, self.algorithms, limits.LISTED_ALGORITHMS) * length * (400 + bits // 4)
            )
        return Cost(seconds, memory)

    def _seconds(self, term: Term) -> float:
        size, depth = rough_size(term.each, self._scope), len(term.each)
        if not (pooled := pooling(term)):
            return seconds_for(size, _NESTED_TERM if depth > 1 else _PLAIN_TERM)
        pools = seconds_for(size, 1) ** (pooled.dimensions / depth)
        steps = min(self._tail_length(term) * pools, seconds_for(size, 1))
        return float(seconds_for(size, _POOLED_TERM) + pools * _POOL + steps * _POOL_STEP)

    def _tail_length(self, term: Term) -> int:
        """How many numbers of neutral train errors a typical block has."""
        errors = evaluate(term.neutral_errors, middle(term.each, self._scope))
        return max(min(whole(errors, "a count"), self.train, self.test), 0) + 1

    @cached_property
    def least_errors(self) -> int:
        # On some split, even with one train object, the optimistic method picks a best algorithm.
        try:
            optimistic = FormulaLaw(self.family, 1, "optimistic", self._by_matrix, self._budget)
        except NotApplicable:
            return min(self.family.matrix().errors)
        return min(n for n, _ in optimistic.outcomes())

    def outcomes(self) -> Outcomes:
        with self._budget.holding():
            return self._outcomes

    def outcomes_of(self, algorithm: int) -> Outcomes:
        if self._tells_algorithms:
            with self._budget.holding():
                return _pooled(self._blocks_of(algorithm))
        return self._counted.outcomes_of(algorithm)

    @cached_property
    def _outcomes(self) -> Outcomes:
        blocks = [block for term in self._declared.terms for block in self._pooled_blocks(term)]
        entries = sum(min(block.neutral_errors, self.train) + 1 for block in blocks)
        if entries > limits.SUM_TERMS or entries * self.objects > 200 * limits.NUMBER_BITS:
            raise TooLarge(
                f"the whole distribution of {self.family} has {entries:,} large terms; "
                "ask for Q at chosen values of eps instead"
            )
        return _pooled(progress.track(blocks, "adding up the law", len(blocks)))

    def _total(self, functional: Functional, eps: Exact = 0, algorithm: int | None = None) -> Exact:
        with self._budget.holding():
            return self._evaluated(functional, eps, algorithm)

    def _parts(self, functional: Functional, eps: Exact) -> Iterable[tuple[int, Exact]]:
        blocks = (block for term in self._declared.terms for block in self._pooled_blocks(term))
        with self._budget.holding():
            return [
                (block.errors, block.total(functional, self.objects, self.train, eps))
                for block in timed(blocks)
            ]

    def _evaluated(self, functional: Functional, eps: Exact, algorithm: int | None) -> Exact:
        def over(blocks: Iterable[Block]) -> Exact:
            totals = (
                block.total(functional, self.objects, self.train, eps) for block in timed(blocks)
            )
            return mpq(sum(totals)) / self.splits

        is_listed = functional.relation and not functional.measure.limit
        if is_listed or (algorithm is not None and not self._tells_algorithms):
            return super()._total(functional, eps, algorithm)
        if algorithm is not None:
            return over(self._blocks_of(algorithm))
        if (functional, eps) not in self._totals:
            self._totals[functional, eps] = sum(
                over(self._pooled_blocks(term)) if term.arms else self._sum(term, functional, eps)
                for term in self._declared.terms
            )
        return self._totals[functional, eps]

    def _sum(self, term: Term, functional: Functional, eps: Exact) -> Exact:
        """By running sums where blocks can be pooled, and otherwise by the evaluator's steps."""
        if (pooled := pooling(term)) and rough_size(term.each, self._scope) >= _FEWEST_POOLED:
            from combexact.model.running_sums import PooledTerm

            if self._seconds(term) > self._budget.seconds:
                raise TooLarge(
                    f"the law of {self.family} has too many terms to add up within "
                    f"{self._budget.seconds:g} s; raise the budget with --max-seconds"
                )
            known = self._pooled_terms.setdefault(id(term), PooledTerm(term, pooled, self._scope))
            with suppress(Unfit):
                return mpq(known.total(functional, eps)) / self.splits
        return exact(evaluate(tidy(term_formula(term, functional)), {**self._scope, "eps": eps}))

    def _pooled_blocks(self, term: Term) -> Iterator[Block]:
        for _, algorithms, block in self._blocks(term):
            yield block._replace(weight=algorithms * block.weight)

    def _blocks(self, term: Term) -> list[tuple[int, int, Block]]:
        if id(term) not in self._listed:
            blocks = islice(blocks_of(term, self._scope), limits.LISTED_ALGORITHMS + 1)
            listed = list(progress.track(timed(blocks), "listing terms", None))
            if len(listed) > limits.LISTED_ALGORITHMS:
                raise TooLarge(f"the law of {self.family} has too many terms to list")
            self._listed[id(term)] = listed
        return self._listed[id(term)]

    @property
    def _tells_algorithms(self) -> bool:
        return bool(self._declared.own) or all(term.first for term in self._declared.terms)

    @cached_property
    def _by_group(self) -> dict[int, dict[int, list[Block]]]:
        """The blocks by the number of algorithms that share them, then by the first of those."""
        groups: dict[int, dict[int, list[Block]]] = defaultdict(lambda: defaultdict(list))
        for term in self._declared.terms:
            for first, algorithms, block in self._blocks(term):
                groups[1 if self.family.layers else algorithms][first].append(block)
        return groups

    def _blocks_of(self, algorithm: int) -> list[Block]:
        names = self.family.algorithm(algorithm)
        if self._declared.own:
            scope = {**self._scope, **names}
            return [block for term in self._declared.own for _, _, block in blocks_of(term, scope)]
        place = names.get("layer", algorithm)
        return [
            block
            for size, by_first in self._by_group.items()
            for first in ([place] if size == 1 else by_first)
            if first <= place < first + size
            for block in by_first.get(first, ())
        ]

    @cached_property
    def _counted(self) -> Law:
        return self._by_matrix(self.family.matrix(), self.train, self.method)


def _pooled(blocks: Iterable[Block]) -> Outcomes:
    outcomes: dict[tuple[int, int], Exact] = defaultdict(int)
    for block in blocks:
        for outcome, ways in timed(block.outcomes()):
            outcomes[outcome] += ways
    return {outcome: ways for outcome, ways in outcomes.items() if ways}
