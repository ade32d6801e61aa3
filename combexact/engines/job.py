"""What every fast engine is given, and how it spends the budget on parallel pieces."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from time import monotonic
from typing import TypeVar

from combexact import progress
from combexact.engines import parallel
from combexact.engines.budget import Clock, Cost, require
from combexact.engines.contest import Contest

Item = TypeVar("Item")
Result = TypeVar("Result")

# A piece is long enough to repay its dispatch, and short enough for Ctrl-C to feel prompt.
_SHORTEST_PIECE, _LONGEST_PIECE = 0.003, 0.4
_PACING_SECONDS = 3


@dataclass(frozen=True)
class Job:
    """Without an executor, the pieces run on a thread for each core."""

    contest: Contest
    l: int
    clock: Clock
    executor: Executor | None = None

    @property
    def workers(self) -> int:
        return parallel.workers(self.executor)

    @property
    def local_workers(self) -> int:
        """How many pieces share one machine's memory."""
        return min(self.workers, parallel.cores())

    def affords(self, cost: Cost) -> bool:
        budget = self.clock.budget
        return cost.seconds <= budget.seconds and cost.memory <= budget.memory

    def require(self, engine: str, cost: Cost) -> None:
        require(self.clock.budget, engine, cost)

    def pieces(self, count: int, seconds_each: float, setup_seconds: float = 0) -> range:
        """Where to start each piece of `count` equal steps. A piece repays its own setup."""
        seconds = min(count * seconds_each / (4 * self.workers), _LONGEST_PIECE)
        seconds = max(seconds, _SHORTEST_PIECE, 2 * setup_seconds)
        return range(0, count, max(int(seconds / seconds_each), 1))

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], description: str
    ) -> list[Result]:
        """The pieces' results, in order."""
        results: list[Result] = []
        self._run(function, items, description, results.append)
        return results

    def total(
        self, function: Callable[[Item], Mapping[int, int]], items: Sequence[Item], description: str
    ) -> Counter[int]:
        """The sum of the pieces' counters."""
        totals: Counter[int] = Counter()
        self._run(function, items, description, totals.update)
        return totals

    def _run(
        self,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        description: str,
        collect: Callable[[Result], None],
    ) -> None:
        """Stops as soon as the pace shows that time will run out."""
        if len(items) == 1 and not self.executor:
            collect(function(items[0]))
            return
        with ExitStack() as stack:
            executor = self.executor or stack.enter_context(parallel.threads())
            advance = stack.enter_context(progress.task(description, len(items)))
            results = parallel.ordered_map(executor, function, items, clock=self.clock)
            # The first pieces also pay for compilation, so they do not set the pace.
            untimed, started = self.workers, monotonic()
            for done, result in enumerate(stack.enter_context(closing(results)), start=1):
                collect(result)
                advance(1)
                if done <= untimed:
                    started = monotonic()
                elif done < len(items) and (spent := monotonic() - started) > _PACING_SECONDS:
                    # Half, so that a slow stretch does not stop a count that would fit.
                    self.clock.check(spent / (done - untimed) * (len(items) - done) / 2)
