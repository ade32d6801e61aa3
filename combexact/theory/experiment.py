"""The quantities by their definition: visit every split, and average. It is slow on purpose."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations
from typing import Any, NamedTuple

from gmpy2 import mpq

from combexact import limits
from combexact.budget import timed
from combexact.errors import Undefined
from combexact.exact.counts import C
from combexact.exact.rational import Exact, exact
from combexact.exact.real import Value
from combexact.syntax.values import whole
from combexact.theory.methods import CLAIM_METHODS, Split
from combexact.theory.outcomes import ELEMENT, OUTCOMES, TEST, TRAIN, WEIGHT
from combexact.theory.signatures import DEFINED, under_method
from combexact.theory.subsets import OPERATIONS, Subset, as_subset

_MOST_CHOICES = 300_000


class Outcome(Subset):
    """A train set, with the algorithm that is chosen on it and the probability of both."""

    choice: int
    probability: Exact

    def __eq__(self, other: object) -> bool:
        return super().__eq__(other) and self.choice == getattr(other, "choice", None)

    __hash__ = Subset.__hash__


class Order(NamedTuple):
    """The pairs (i, j) of objects with i at or below j, and the objects of class 1."""

    pairs: frozenset[tuple[int, int]]
    ones: Subset


class _Term(NamedTuple):
    generating: Subset
    destroying: Subset


@dataclass(frozen=True)
class Experiment:
    """A method on the splits of a matrix. Each column is the set of an algorithm's errors."""

    columns: tuple[Subset, ...]
    L: int
    l: int
    method: str
    order: Order | None = None

    def __getitem__(self, name: str) -> Any:
        """A number, a set, or a function of the arguments."""
        own, method = under_method(name)
        if method:
            return replace(self, method=method)[own]
        if name.endswith("_of"):
            return partial(self._of_part, name.removesuffix("_of"))
        if name in OPERATIONS:
            return OPERATIONS[name]
        define = self._definition(name)
        if name not in DEFINED:
            return define() if name == OUTCOMES else define
        if not (roles := DEFINED[name].arguments):
            return define()
        return lambda *values: define(*map(partial(self._argument, name), roles, values))

    def _argument(self, name: str, role: str, value: Any) -> Any:
        if role in ("a", "b", "i"):
            among = self.L if role == "i" else len(self.columns)
            if (found := whole(value, f"an argument of {name}")) not in range(among):
                raise Undefined(f"{name} takes 0 to {among - 1} here, not {found}")
            return found
        if role in ("S", "X"):
            if not (objects := as_subset(value)) <= self._sample:
                raise Undefined(f"{name} takes objects from 0 to {self.L - 1} here")
            if role == "X" and len(objects) != self.l:
                raise Undefined(f"{name} takes a train set, and {objects} has another size")
            return objects
        return value if role == "eps" else whole(value, f"an argument of {name}")

    def _of_part(self, name: str, part: Experiment | Subset | Value, *threshold: Value) -> Any:
        value = (part if isinstance(part, Experiment) else self._among(as_subset(part)))[name]
        return value(*threshold) if threshold else value

    def _among(self, chosen: Subset) -> Experiment:
        if not chosen or not chosen <= {*range(len(self.columns))}:
            raise Undefined(f"a part of the family needs some of the algorithms; got {chosen}")
        return replace(self, columns=tuple(self.columns[a] for a in sorted(chosen)))

    def _definition(self, name: str) -> Callable[..., object]:
        for group in (self._of_matrix, self._of_law, self._of_sets):
            if define := group().get(name):
                return define
        return (self._of_order(self.order) if self.order else {})[name]

    def _of_matrix(self) -> Mapping[str, Callable[..., object]]:
        columns, sample = self.columns, self._sample
        return {
            "algorithms": lambda: len(columns),
            "all_algorithms": lambda: Subset(range(len(columns))),
            "Delta": lambda: len({*columns}),
            "distinct": lambda a: int(columns.index(columns[a]) == a),
            "error": lambda a, i: int(i in columns[a]),
            "rho": lambda a, b: len(columns[a] ^ columns[b]),
            "all_objects": lambda: sample,
            "only": lambda x: Subset(sample & {x}),
            "objects": lambda first, last: Subset(i for i in sample if first <= i <= last),
            "spaced": self._spaced,
            "errors": lambda a, objects: len(columns[a] & objects),
            "rate": self._rate,
            "deviation": self._deviation,
            "ties": lambda train: (s := self._train_errors(train)).count(min(s)),
            "split": self._split,
            "mu": self._choice,
            "chosen": lambda a, train: int(self._choice(train) == a),
            OUTCOMES: lambda: len(self.outcomes),
            TRAIN: lambda w: self.outcomes[w],
            TEST: lambda w: Subset(sample - self.outcomes[w]),
            WEIGHT: lambda w: self.outcomes[w].probability,
            ELEMENT: lambda digits, j: sorted(self["subset"](digits))[j - 1],
            **_with_size("error_set", "n", lambda a: columns[a]),
            **_with_size("upper_set", "upper", lambda a: self._neighbors(a, sample - columns[a])),
            **_with_size("lower_set", "lower", lambda a: self._neighbors(a, columns[a])),
            **_with_size("inferiority_set", "inferiority", self._inferiority),
        }

    @cached_property
    def _sample(self) -> Subset:
        return Subset(range(self.L))

    def _spaced(self, first: int, second: int, last: int) -> Subset:
        if not (step := second - first):
            raise Undefined("the first two objects of spaced must differ")
        return Subset(i for i in self._sample if i in range(first, last + step // abs(step), step))

    def _neighbors(self, a: int, among: Iterable[int]) -> Subset:
        """The objects on which alone some algorithm differs from this one."""
        return Subset(i for i in among if self.columns[a] ^ {i} in self.columns)

    def _inferiority(self, a: int) -> Subset:
        own = self.columns[a]
        return Subset(i for other in self.columns if other <= own for i in own - other)

    def _rate(self, a: int, objects: frozenset[int]) -> Exact:
        if not objects:
            raise Undefined("an empty set of objects has no error rate")
        return mpq(len(self.columns[a] & objects), len(objects))

    def _deviation(self, a: int, train: Subset) -> Exact:
        return self._rate(a, self._sample - train) - self._rate(a, train)

    def _train_errors(self, train: frozenset[int]) -> list[int]:
        return [len(column & train) for column in self.columns]

    def _picked(self, train: frozenset[int]) -> list[int]:
        errors = [*map(len, self.columns)]
        split = Split(train, self.L - self.l, self._train_errors(train), errors)
        return CLAIM_METHODS[self.method].pick(split)

    def _choice(self, train: Subset) -> int:
        if isinstance(train, Outcome):
            return train.choice
        if self.method == "randomized":
            raise Undefined("the randomized method has a choice only on the split X itself")
        return self._picked(train)[0]

    @cached_property
    def _splits(self) -> list[Subset]:
        choices = C(self.L, self.l) * len(self.columns)
        limits.check("a visit to every split", choices, _MOST_CHOICES, "choices")
        return [*map(Subset, combinations(range(self.L), self.l))]

    def _split(self, number: int) -> Subset:
        if number not in range(len(self._splits)):
            raise Undefined(f"split takes 0 to {len(self._splits) - 1} here, not {number}")
        return self._splits[number]

    @cached_property
    def outcomes(self) -> list[Outcome]:
        found = []
        for train in timed(self._splits):
            for a in (picked := self._picked(train)):
                found.append(outcome := Outcome(train))
                outcome.choice, outcome.probability = a, mpq(1, len(self._splits) * len(picked))
        return found

    def _of_law(self) -> Mapping[str, Callable[..., object]]:
        def mean(of: Callable[[Outcome], object]) -> Exact:
            return sum((x.probability * exact(of(x)) for x in self.outcomes), mpq(0))

        def test_rate(x: Outcome) -> Exact:
            return self._rate(x.choice, self._sample - x)

        def chosen_columns() -> set[Subset]:
            return {self.columns[x.choice] for x in self.outcomes}

        return {
            "Q": lambda eps: mean(lambda x: self._deviation(x.choice, x) >= eps),
            "Q_strict": lambda eps: mean(lambda x: self._deviation(x.choice, x) > eps),
            "R": lambda eps: mean(lambda x: test_rate(x) >= eps),
            "R_strict": lambda eps: mean(lambda x: test_rate(x) > eps),
            "CCV": lambda: mean(test_rate),
            "mean_deviation": lambda: mean(lambda x: self._deviation(x.choice, x)),
            "P": lambda a: mean(lambda x: x.choice == a),
            "sigma": lambda: max(self._rate(x.choice, x) for x in self.outcomes),
            "Delta_local": lambda: len(chosen_columns()),
            "local": lambda a: int(any(x.choice == a for x in self.outcomes)),
            "local_distinct": lambda a: self["distinct"](a) * (self.columns[a] in chosen_columns()),
        }

    def _choosing(self, a: int) -> list[Subset]:
        return [train for train in self._splits if self._choice(train) == a]

    def _of_sets(self) -> Mapping[str, Callable[..., object]]:
        """The terms of Conjecture 2 are here the simplest ones: one for each split."""

        def agreed(a: int) -> _Term:
            if not (trains := self._choosing(a)):
                return _Term(Subset(range(self.l + 1)), Subset())
            sets = self._sample.intersection(*trains), self._sample.difference(*trains)
            return _Term(*map(Subset, sets))

        def suffices(a: int) -> bool:
            inside, outside = map(len, agreed(a))
            return len(self._choosing(a)) == C(self.L - inside - outside, self.l - inside)

        def single(a: int) -> _Term:
            if not self["conjecture1"]:
                raise Undefined("generating sets need Conjecture 1")
            return agreed(a)

        def term(a: int, v: int) -> _Term:
            if v not in range(1, len(trains := self._choosing(a)) + 1):
                raise Undefined(f"the algorithm {a} has no term {v}")
            return _Term(trains[v - 1], Subset(self._sample - trains[v - 1]))

        found: dict[str, Callable[..., object]] = {
            "conjecture1": lambda: int(all(map(suffices, range(len(self.columns))))),
            "conjecture2": lambda: 1,
            "terms": lambda a: len(self._choosing(a)),
            "coefficient": lambda a, v: int(bool(term(a, v))),
        }
        for which in _Term._fields:
            found |= self._of_set(which, single, which) | self._of_set(f"term_{which}", term, which)
        return found

    def _of_set(self, name: str, of: Callable[..., _Term], which: str) -> dict[str, Any]:
        def objects(*place: int) -> Any:
            return getattr(of(*place), which)

        def errors(a: int, *term: int) -> int:
            return len(self.columns[a] & objects(a, *term))

        return {**_with_size(f"{name}_set", name, objects), f"{name}_errors": errors}

    def _of_order(self, order: Order) -> Mapping[str, Callable[..., object]]:
        pairs, ones = order

        def wedge(i: int) -> Subset:
            deeper = (j for j in self._sample if ((j, i) if i in ones else (i, j)) in pairs)
            return Subset(j for j in deeper if j != i and (j in ones) == (i in ones))

        return {
            "precedes": lambda i, j: int((i, j) in pairs),
            "label": lambda i: int(i in ones),
            "delta": lambda: mpq(min(map(len, self.columns)), self.L),
            "monotone": lambda: int(all(j in ones for i, j in pairs if i in ones)),
            "linear": lambda: int(
                all(
                    ((i, j) in pairs) != ((j, i) in pairs) for i, j in combinations(self._sample, 2)
                )
            ),
            **_with_size("wedge_set", "wedge", wedge),
        }


def _with_size(name: str, size: str, objects: Callable[..., Subset]) -> dict[str, Any]:
    return {name: objects, size: lambda *arguments: len(objects(*arguments))}
