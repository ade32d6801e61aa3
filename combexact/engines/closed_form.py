"""The `formula` engine: a family's law from its declared terms, with no matrix."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, pairwise
from math import ceil, floor

from gmpy2 import mpq

from combexact import limits, progress
from combexact.catalog.closed_forms import declared_law, method_values, term_formula
from combexact.catalog.recognition import recognize
from combexact.errors import NotApplicable, TooLarge
from combexact.exact.counts import C
from combexact.exact.rational import Exact, NumberLike, Rational, exact, result
from combexact.formulas.evaluate import evaluate
from combexact.model.family import Family
from combexact.model.law import CountedLaw, Law, Outcomes
from combexact.model.matrix import ErrorMatrix
from combexact.model.per_algorithm import PerAlgorithm
from combexact.model.terms import Block, Term


def law(source: Family | ErrorMatrix, l: int, method: str) -> Law:
    """The law of a family, or of a matrix that is one, or else `NotApplicable`."""
    if isinstance(source, Family):
        return FormulaLaw(source, l, method)
    found = recognize(source)
    if found is None:
        raise NotApplicable("the formula engine needs a model family, and this matrix is none")
    if not _ties_agree(source, found.columns, method):
        raise NotApplicable(
            f"this matrix is {found.family}, but the {method} method depends on the order of "
            "its columns, which is not the family's"
        )
    closed = FormulaLaw(found.family, l, method)
    counts = {
        (column, s): ways
        for a, column in enumerate(found.columns)
        for (_, s), ways in closed.outcomes_of(a).items()
    }
    return CountedLaw(source, l, method, "formula", counts)


def _ties_agree(matrix: ErrorMatrix, columns: tuple[int, ...], method: str) -> bool:
    """Whether the lowest index breaks each tie as it does in the family's order."""
    if method == "randomized":
        return True
    if method not in ("pessimistic", "optimistic"):
        return all(a < b for a, b in pairwise(columns))
    ranked = sorted(columns, key=matrix.errors.__getitem__)
    return all(a < b for a, b in pairwise(ranked) if matrix.errors[a] == matrix.errors[b])


class FormulaLaw(Law):
    def __init__(self, family: Family, l: int, method: str) -> None:
        self._declared = declared_law(family.definition, method)
        super().__init__(family.objects, l, family.algorithms, method, "formula")
        self.family = family
        self._scope = {**family.parameters, "l": l, "k": self.test, **method_values(method)}
        self._listed: dict[int, list[tuple[int, int, Block]]] = {}

    def name_of(self, algorithm: int) -> str:
        return self.family.name_of(algorithm)

    def overfitting(self, eps: NumberLike, strict: bool = False) -> Rational:
        return result(self._total("Q_strict" if strict else "Q", exact(eps)))

    def risk(self, eps: NumberLike, strict: bool = False) -> Rational:
        return result(self._total("R_strict" if strict else "R", exact(eps)))

    def ccv(self) -> Rational:
        return result(self._ccv)

    def mean_deviation(self) -> Rational:
        return result(self._ccv - self._total("train_error_rate"))

    def choice(self) -> PerAlgorithm:
        return self._per_algorithm("P") if self._tells_algorithms else super().choice()

    def shares(self, eps: NumberLike, strict: bool = False) -> PerAlgorithm:
        if not self._tells_algorithms:
            return super().shares(eps, strict)
        return self._per_algorithm("Q_strict" if strict else "Q", exact(eps))

    def outcomes(self) -> Outcomes:
        return self._outcomes

    def outcomes_of(self, algorithm: int) -> Outcomes:
        if self._tells_algorithms:
            return _pooled(self._blocks_of(algorithm))
        return self._counted.outcomes_of(algorithm)

    @cached_property
    def _ccv(self) -> Exact:
        return self._total("CCV")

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

    def _total(self, quantity: str, eps: Exact = 0) -> Exact:
        # The evaluator steps quickly through plain sums; sums over vectors are collapsed first.
        return sum(
            self._over_blocks(self._pooled_blocks(term), quantity, eps)
            if term.arms
            else evaluate(term_formula(term, quantity), {**self._scope, "eps": eps})
            for term in self._declared.terms
        )

    def _over_blocks(self, blocks: Iterable[Block], quantity: str, eps: Exact) -> Exact:
        L, l, k = self.objects, self.train, self.test

        def splits(block: Block) -> Exact:
            if quantity == "P":
                return block.splits()
            if quantity in ("CCV", "train_error_rate"):
                one_error = C(block.neutral - 1, block.neutral_train - 1)
                s = block.forced_train_errors * block.splits()
                s += block.weight * block.neutral_errors * one_error
                return mpq(block.errors * block.splits() - s, k) if quantity == "CCV" else mpq(s, l)
            z = (block.errors - eps * k) * (mpq(l, L) if quantity.startswith("Q") else 1)
            return block.splits_up_to(ceil(z) - 1 if quantity.endswith("strict") else floor(z))

        return mpq(sum(map(splits, blocks))) / self.splits

    def _per_algorithm(self, quantity: str, eps: Exact = 0) -> PerAlgorithm:
        def value(a: int) -> Rational:
            return result(self._over_blocks(self._blocks_of(a), quantity, eps))

        return PerAlgorithm(self.algorithms, value, self.name_of)

    def _pooled_blocks(self, term: Term) -> Iterator[Block]:
        for _, algorithms, block in self._blocks(term):
            yield block._replace(weight=algorithms * block.weight)

    def _blocks(self, term: Term) -> list[tuple[int, int, Block]]:
        if id(term) not in self._listed:
            blocks = islice(term.blocks(self._scope), limits.LISTED_ALGORITHMS + 1)
            listed = list(progress.track(blocks, "listing terms", None))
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
            return [block for term in self._declared.own for _, _, block in term.blocks(scope)]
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
        """The law from the matrix, for results per algorithm that the terms do not give."""
        from combexact.engines.select import law as any_engine

        return any_engine(self.family.matrix(), self.train, self.method)


def _pooled(blocks: Iterable[Block]) -> Outcomes:
    outcomes: dict[tuple[int, int], Exact] = defaultdict(int)
    for block in blocks:
        for outcome, ways in block.outcomes():
            outcomes[outcome] += ways
    return {outcome: ways for outcome, ways in outcomes.items() if ways}
