"""Generating and destroying sets, and what Theorems 1 and 2 of the 2009 paper make of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from combexact.documents.blocks import Note, Phrase, Table, excerpt, listed
from combexact.documents.shown import Shown
from combexact.errors import InputError
from combexact.exact.counts import C
from combexact.exact.rational import NumberLike, Rational, exact, integer, rational, result
from combexact.model.matrix import ErrorMatrix, object_name
from combexact.model.tail import Tail
from combexact.model.terms import Block
from combexact.theory.measures import DEVIATION, values

_SHOWN = 30


class SetPair(NamedTuple):
    """coefficient * [generating is within the train set] * [destroying is within the test set]."""

    generating: frozenset[int]
    destroying: frozenset[int]
    coefficient: Any = 1

    def applies(self, train: frozenset[int]) -> bool:
        return self.generating <= train and self.destroying.isdisjoint(train)


@dataclass(frozen=True, repr=False)
class GeneratingSets(Shown):
    """For each algorithm, terms that add up to 1 on the splits that choose it, and 0 elsewhere."""

    matrix: ErrorMatrix
    train: int
    method: str
    terms: tuple[tuple[SetPair, ...], ...]

    def blocks(self, a: int) -> Iterator[Block]:
        """The paper's c, L_av, l_av and m_av for each term of algorithm a, and a's errors."""
        errors = self.matrix.error_sets[a]
        for generating, destroying, coefficient in self.terms[a]:
            yield Block(
                weight=exact(coefficient),
                neutral=self.matrix.objects - len(generating) - len(destroying),
                neutral_train=self.train - len(generating),
                neutral_errors=len(errors - generating - destroying),
                forced_train_errors=len(errors & generating),
                errors=len(errors),
            )

    def choice(self) -> list[Rational]:
        """Each P_a, by Theorem 2."""
        splits = exact(C(self.matrix.objects, self.train))
        return [
            result(sum(block.splits() for block in self.blocks(a)) / splits)
            for a in range(self.matrix.algorithms)
        ]

    def overfitting(self, eps: NumberLike) -> Rational:
        """Q, by Theorem 2."""
        return result(self._deviations.at_least(exact(eps)))

    def piecewise(self) -> Any:
        """Q as a SymPy `Piecewise` in the symbol eps."""
        import sympy

        eps, tail = sympy.Symbol("eps"), self._deviations
        steps = zip(map(result, tail.values), map(result, tail.above), strict=False)
        return sympy.Piecewise(*((q, eps <= sympy.S(e)) for e, q in steps), (0, True))

    @cached_property
    def _deviations(self) -> Tail:
        L, l = self.matrix.objects, self.train
        deviation = values(DEVIATION, L, l)
        blocks = (block for a in range(self.matrix.algorithms) for block in self.blocks(a))
        weighted = ((deviation(*pair), ways) for block in blocks for pair, ways in block.outcomes())
        return Tail.of(weighted, 1 / exact(C(L, l)))

    def __repr__(self) -> str:
        terms = sum(map(len, self.terms))
        return f"<GeneratingSets: {terms} terms for {self.matrix.algorithms} algorithms>"

    def layout(self) -> list[Table | Note]:
        rows = [
            (name, str(term.coefficient), *map(objects_phrase, term[:2]))
            for name, terms in zip(self.matrix.names, self.terms, strict=True)
            for term in terms
        ]
        header = ["algorithm", "coefficient", "generating", "destroying"]
        return excerpt(Table(header, rows[:_SHOWN], (2, 3)), len(rows))


def set_text(objects: Iterable[int]) -> str:
    return "{" + ", ".join(map(str, sorted(objects))) + "}"


def objects_phrase(objects: Iterable[int]) -> Phrase:
    return Phrase("{", *listed(map(object_name, sorted(objects)), ", "), "}")


def read_terms(matrix: ErrorMatrix, sets: Any) -> tuple[tuple[SetPair, ...], ...]:
    """A user's terms: for each algorithm a list of (generating, destroying[, coefficient])."""
    if isinstance(sets, Mapping):
        if strangers := sets.keys() - range(matrix.algorithms):
            raise InputError(f"there is no algorithm {strangers.pop()!r}; they count from 0")
        sets = [sets.get(a, []) for a in range(matrix.algorithms)]
    if not isinstance(sets, Sequence) or len(sets) != matrix.algorithms:
        raise InputError(f"give a list of terms for each of the {matrix.algorithms} algorithms")
    return tuple(_terms_of(matrix, a, terms) for a, terms in enumerate(sets))


def _terms_of(matrix: ErrorMatrix, a: int, terms: Any) -> tuple[SetPair, ...]:
    def objects(listed: Any) -> frozenset[int]:
        found = frozenset(integer(i, f"an object in the sets of algorithm {a}") for i in listed)
        if outside := found.difference(range(matrix.objects)):
            raise InputError(
                f"the sets of algorithm {a} hold the object {min(outside)}, "
                f"but objects run from 0 to {matrix.objects - 1}"
            )
        return found

    try:
        is_one_pair = len(terms) == 2 and not any(hasattr(i, "__iter__") for i in terms[0])
        pairs = [SetPair(*term) for term in ([terms] if is_one_pair else terms)]
        return tuple(SetPair(objects(x), objects(y), rational(c)) for x, y, c in pairs)
    except TypeError:
        raise InputError(
            f"algorithm {a} needs (generating, destroying), or a list of "
            "(generating, destroying, coefficient)"
        ) from None
