"""Covering every eps of an interval: each breakpoint, and each gap between two of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from gmpy2 import mpq

from combexact.errors import Undecided, Undefined
from combexact.exact.rational import Exact, decimal, simplest_between
from combexact.exact.real import Value
from combexact.formulas.evaluate import evaluate
from combexact.syntax.tree import Node, Number, walk
from combexact.syntax.values import Scope
from combexact.theory.statement import Thresholds
from combexact.verification.gaps import Gap, Line, Uncertified

Answer = TypeVar("Answer")

_MOST_GAPS = 3_000
_GAPS_PER_SEARCH = 25
_SAMPLES = 64
_MOST_ASSUMED = 3
_WORK_OF_A_SEARCH = 100
_ZERO, _ONE = mpq(0), mpq(1)
# Within a narrower step, the ends of the stretch are samples enough.
_NEGLIGIBLE = mpq(1, 2**60)


class Stretch(NamedTuple):
    """The point `low` if the ends are equal, or else the open interval between them."""

    low: Exact
    high: Exact

    def simplest(self) -> Exact:
        return self.low if self.low == self.high else simplest_between(self.low, self.high)


class Outcome(NamedTuple):
    """`failure` holds the simplest eps at which the relation is false, if it depends on eps."""

    tried: bool = False
    every_eps: bool = True
    failure: Mapping[str, Exact] | None = None
    problem: str = ""
    # How many plain evaluations it was worth.
    work: int = 1
    # Whether the problem is that the relation has no value.
    is_undefined: bool = False


def decide(
    relation: Node, scope: Scope, thresholds: Thresholds | None, given: Sequence[Node] = ()
) -> Outcome:
    """Whether the relation holds for every eps that meets `given`. None is for one without eps."""
    if thresholds is None:
        return Outcome(tried=True, failure=None if evaluate(relation, scope) else {})

    tried, work = False, 0

    def answer(eps: Value) -> bool | Exception:
        nonlocal tried, work
        point, gap = {**scope, "eps": eps}, eps.gap if type(eps) is Line else None
        try:
            if given and not all(evaluate(hypothesis, point) for hypothesis in given):
                return True
            holds = bool(evaluate(relation, point))
        except (Undefined, Undecided) as error:
            return error
        finally:
            work += 4 + _WORK_OF_A_SEARCH * gap.searches if gap else 1
        tried = tried or not (gap and gap.assumed)
        return holds

    unusual = [pair for pair in sweep(thresholds, answer) if pair[1] is not True]
    failing = [stretch.simplest() for stretch, found in unusual if found is False]
    sampled = [stretch for stretch, found in unusual if found is None]
    if sampled and not failing:
        points = (x for x in _telling(relation) if any(low < x < high for low, high in sampled))
        failing = list(islice((x for x in points if answer(x) is False), 1))
    problems = [
        f"{x} (eps = {stretch.simplest()})" for stretch, x in unusual if isinstance(x, Exception)
    ]
    if sampled:
        low, high = (decimal(end, 6) for end in (sampled[0].low, sampled[-1].high))
        where = f"near {low}" if low == high else f"between {low} and {high}"
        problems.append(f"NOT every eps was decided: some {where} were only sampled")
    failure = {"eps": min(failing, key=lambda eps: eps.denominator)} if failing else None
    is_undefined = any(isinstance(x, Undefined) for _, x in unusual)
    return Outcome(tried, not sampled, failure, next(iter(problems), ""), work, is_undefined)


def _telling(relation: Node) -> Iterator[Exact]:
    """Thresholds to sample besides evenly spread ones: from the constants, and towards 0."""
    numbers = {mpq(node.value) for node in walk(relation) if isinstance(node, Number)}
    for x in sorted(numbers - {0, -1, mpq(-1, 2)}):
        yield from (x, 1 / x, 1 / (x + 1), 2 / (2 * x + 1), 1 / x**2, 1 - 1 / x)
    yield from (mpq(1, n) for n in (*range(2, 257), *(2**j for j in range(9, 40))))


def _throughout(gap: Gap, question: Callable[[Value], Answer]) -> Answer:
    """A sign that cannot be certified is harmless if the answer is the same whatever it is."""
    try:
        return question(Line(_ZERO, _ONE, gap))
    except Uncertified as doubt:
        if doubt.curve is None or len(known := gap.assumed) >= _MOST_ASSUMED:
            raise
        answers = []
        for sign in (-1, 0, 1):
            gap.assumed = {**known, doubt.curve: sign}
            answers.append(_throughout(gap, question))
        if answers.count(answers[0]) < len(answers):
            raise Uncertified from None
        return answers[0]


def sweep(
    thresholds: Thresholds, question: Callable[[Value], Answer]
) -> Iterator[tuple[Stretch, Answer | None]]:
    """Stretches that make up the interval, each with the answer for every eps in it.

    A stretch on which the answer is not certain comes with None, and then some of its points.
    """

    def point(eps: Exact) -> tuple[Stretch, Answer]:
        return Stretch(eps, eps), question(eps)

    low, gaps = thresholds.low, 0
    if thresholds.with_low:
        yield point(low)
    while low < thresholds.high:
        gap, gaps = Gap(low, thresholds.high), gaps + 1
        try:
            if gaps > _MOST_GAPS:
                raise Uncertified
            answer = _throughout(gap, question)
        except Uncertified:
            yield Stretch(low, gap.high), None
            step = mpq(gap.high - low, _SAMPLES)
            for i in range(_SAMPLES if step > _NEGLIGIBLE else 0):
                yield point(simplest_between(low + i * step, low + (i + 1) * step))
        else:
            yield Stretch(low, gap.high), answer
        low, gaps = gap.high, gaps + _GAPS_PER_SEARCH * gap.searches
        if low < thresholds.high or thresholds.with_high:
            yield point(low)
