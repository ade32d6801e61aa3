"""Running pieces of work on all cores or on a cluster, through `concurrent.futures`."""

import gc
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache, partial
from itertools import islice
from math import inf
from typing import Any, TypeVar
from weakref import ref

from combexact.budget import OBJECTS_BETWEEN_COLLECTIONS
from combexact.engines.budget import Clock
from combexact.engines.cluster import Cluster, connect
from combexact.errors import TooLarge

Item = TypeVar("Item")
Result = TypeVar("Result")

_clusters: dict[Executor | None, Cluster] = {}


@cache
def cores() -> int:
    """How many cores this process may use, given its affinity and its container's quota."""
    from loky import cpu_count

    return int(cpu_count())


def workers(executor: Executor | None) -> int:
    """How many pieces run at once: a cluster's threads if `pool` gave it, or else our cores."""
    return (executor in _clusters and _clusters[executor].threads) or cores()


def pool(scheduler: str | None = None) -> AbstractContextManager[Executor]:
    """An executor for picklable work: a process on each core, or the Dask cluster at an address.

    Leaving the block stops the work at once, and no local worker outlives it.
    """
    return _processes() if scheduler is None else _cluster(scheduler)


@contextmanager
def threads() -> Iterator[Executor]:
    """An executor for short calls of compiled kernels, which release the interpreter's lock."""
    executor = ThreadPoolExecutor(cores())
    try:
        with serial_blas():
            yield executor
    finally:
        executor.shutdown(cancel_futures=True)


def serial_blas() -> AbstractContextManager[object]:
    """On small matrices BLAS's own threads only wait, and the longer if the cores are busy."""
    limited: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limited


@cache
def _thread_pools() -> Any:
    import numpy  # noqa: F401  (only a library that is loaded can be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def ordered_map(
    executor: Executor,
    function: Callable[[Item], Result],
    items: Iterable[Item],
    ahead: int | None = None,
    clock: Clock | None = None,
) -> Generator[Result, None, None]:
    """`map`, with at most `ahead` items submitted and unread. Closing it cancels those.

    With a `clock`, it waits no longer than the budget allows. It stops once a cluster from `pool`
    has lost its workers.

    >>> with threads() as executor:
    ...     list(ordered_map(executor, abs, range(-2, 2)))
    [2, 1, 0, 1]
    """
    waiting = iter(items)
    running: deque[Future[Result]] = deque()
    try:
        for item in islice(waiting, ahead or 4 * workers(executor)):
            running.append(executor.submit(function, item))
        while running:
            while not running[0].done():
                if clock:
                    clock.check()
                if executor in _clusters:
                    _clusters[executor].watch()
                wait([running[0]], timeout=0.2)
            result = running[0].result()
            running.popleft()
            running.extend(executor.submit(function, item) for item in islice(waiting, 1))
            yield result
    except BrokenExecutor:
        raise TooLarge("a worker process was killed, perhaps for lack of memory") from None
    finally:
        for future in running:
            future.cancel()


@contextmanager
def _processes() -> Iterator[Executor]:
    # Unlike the standard pool, loky neither forks threads nor runs the user's script again.
    from loky import ProcessPoolExecutor

    class Processes(ProcessPoolExecutor):  # type: ignore[misc]
        def submit(self, *call: Any, **keywords: Any) -> Any:
            # Workers start here, and take a moment to reach `_follow`.
            with _deferring_ctrl_c():
                future = super().submit(*call, **keywords)
                # At shutdown loky 3.7 fails each unfinished future; a cancelled one would raise.
                future.set_exception = partial(_fail_unless_cancelled, ref(future))
            return future

    executor = Processes(cores(), initializer=_follow, initargs=(os.getpid(),))
    try:
        yield executor
    finally:
        executor.shutdown(kill_workers=True)


@contextmanager
def _deferring_ctrl_c() -> Iterator[None]:
    """Ctrl-C waits for the end of the block, and never reaches a process that the block starts."""
    from multiprocessing import resource_tracker

    with ExitStack() as after:
        handler, caught = signal.getsignal(signal.SIGINT), list[int]()
        if handler and threading.current_thread() is threading.main_thread():
            after.callback(lambda: signal.raise_signal(signal.SIGINT) if caught else None)
            signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
            after.callback(signal.signal, signal.SIGINT, handler)
        if sys.platform != "win32":
            # A child inherits the mask. Starting the tracker would clear it, so that comes first.
            resource_tracker.ensure_running()
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            after.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


def _fail_unless_cancelled(future: Callable[[], Any], error: BaseException) -> None:
    if not future().cancelled():
        Future.set_exception(future(), error)


def _follow(parent: int) -> None:
    """Set a worker up. It leaves Ctrl-C to its parent, and ends if the parent is killed."""

    from loky import process_executor

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # Loky would take our bounded caches for a leak: it walks them every second, and then restarts.
    process_executor._MEMORY_LEAK_CHECK_DELAY = inf
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    with connect(address) as cluster:
        _clusters[cluster.executor] = cluster
        try:
            yield cluster.executor
        finally:
            del _clusters[cluster.executor]
