"""The budget of long work: a deadline in seconds, or a meter of counted work.

It is cooperative. Every long loop calls `tick` or spends from a meter, and nothing is interrupted.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from math import inf
from time import thread_time
from typing import TypeVar

from combexact.errors import InputError

Item = TypeVar("Item")

# For the garbage collector. Our work makes many small objects and few cycles.
OBJECTS_BETWEEN_COLLECTIONS = 100_000
_WORK_BETWEEN_TICKS = 1_000_000
# The deadlines that this thread is within, outermost first.
_deadlines: ContextVar[tuple[Deadline, ...]] = ContextVar("deadlines", default=())


class OutOfTime(Exception):
    """On its way to the block of the deadline that has passed. Nothing else catches it."""

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline


class Deadline:
    """Seconds from now, by default of this thread's processor time.

    A `with` block ends at the first `tick` after them. It then raises the `refusal`, if there is
    one, and otherwise the code after the block goes on.

    >>> with Deadline(0.01):
    ...     while True:
    ...         tick()
    """

    def __init__(
        self,
        seconds: float,
        refusal: Exception | None = None,
        clock: Callable[[], float] = thread_time,
    ) -> None:
        self.seconds, self._refusal, self._clock, self._start = seconds, refusal, clock, clock()

    @property
    def remaining(self) -> float:
        return self.seconds - (self._clock() - self._start)

    def __enter__(self) -> Deadline:
        self._outside = _deadlines.set((*_deadlines.get(), self))
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        _deadlines.reset(self._outside)
        has_passed = isinstance(error, OutOfTime) and error.deadline is self
        if has_passed and self._refusal:
            raise self._refusal from None
        return has_passed


def tick() -> None:
    """Stop here if the time is up."""
    for deadline in _deadlines.get():
        if deadline.remaining < 0:
            raise OutOfTime(deadline)


def timed(items: Iterable[Item]) -> Iterator[Item]:
    """The items, with a `tick` before each."""
    for item in items:
        tick()
        yield item


def seconds_left() -> float:
    """For a library that cannot tick, and has a timeout of its own."""
    return min((deadline.remaining for deadline in _deadlines.get()), default=inf)


def require_seconds(timeout: float) -> float:
    if not (isinstance(timeout, int | float) and timeout > 0):
        raise InputError(f"the timeout is a positive number of seconds; got {timeout!r}")
    return timeout


def too_late(seconds: float) -> str:
    return f"out of time after {seconds:g} s of processor time; a longer timeout may help"


class Meter:
    """Work that is counted and never timed, so that it is refused on every machine or on none."""

    limit: int
    spent = 0
    _next_tick = 0

    def spend(self, work: int) -> None:
        """Pay for work before it is done."""
        if self.spent + work > self.limit:
            raise self.refusal()
        self.spent += work
        if self.spent > self._next_tick:
            self._next_tick = self.spent + _WORK_BETWEEN_TICKS
            tick()

    def refusal(self) -> Exception:
        raise NotImplementedError
