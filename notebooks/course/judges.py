"""The kinds of answer. A judge returns if the answer is right, and raises `Wrong` if not."""

from collections.abc import Callable, Collection, Iterable, Mapping
from fractions import Fraction
from functools import cache

import combexact as cx

Judge = Callable[[object], None]
# Values for a formula's names, and what it must give there.
Case = tuple[Mapping[str, int], Fraction | int]


class Wrong(Exception):
    """Why an answer is not accepted."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Wrong(complaint)


def number(expected: Callable[[], Fraction | int], hint: str) -> Judge:
    counted = cache(expected)

    def judge(answer: object) -> None:
        given, right = cx.rational(answer), counted()
        if given != right and right.denominator > 1 and abs(given - right) < right / 100:
            raise Wrong("that is close, but the exact fraction is wanted.")
        require(given == right, f"that is too {'large' if given > right else 'small'}. {hint}")

    return judge


def formula(cases: Callable[[], Iterable[Case]]) -> Judge:
    def judge(answer: object) -> None:
        require(isinstance(answer, str | cx.Formula), 'write a formula in quotes, as in "l/L".')
        read = cx.formula(answer) if isinstance(answer, str) else answer
        for values, right in cases():
            point = ", ".join(f"{name} = {value}" for name, value in values.items())
            try:
                given = read.evaluate(**values)
            except cx.CombexactError as error:
                raise Wrong(f"at {point}: {error}") from None
            require(given == right, f"at {point} yours gives {given}, but counting gives {right}.")

    return judge


def object_sets(answer: object, count: int, objects: int) -> list[frozenset[int]]:
    """The answer as `count` different sets of objects."""
    shape = f"give {count} sets, each of objects from 0 to {objects - 1}."
    require(isinstance(answer, list | tuple) and len(answer) == count, shape)
    for members in answer:
        require(isinstance(members, Collection), shape)
        require(all(isinstance(i, int) and 0 <= i < objects for i in members), shape)
    sets = [frozenset(members) for members in answer]
    require(len(set(sets)) == count, "the sets must all be different.")
    return sets
