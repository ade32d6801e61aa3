"""A limit on processor time that stops the work."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import process_time

from combexact.errors import InputError

_GRACE_SECONDS = 0.5
_deadline: ContextVar[float] = ContextVar("deadline", default=inf)


class OutOfTime(BaseException):
    """Like KeyboardInterrupt, it passes through a library's `except Exception`."""


def require_seconds(timeout: float) -> float:
    if not (isinstance(timeout, int | float) and timeout > 0):
        raise InputError(f"the timeout is a positive number of seconds; got {timeout!r}")
    return timeout


def too_late(seconds: float) -> str:
    return f"out of time after {seconds:g} s of processor time; a longer timeout may help"


def tick() -> None:
    """Stop here if the time is up."""
    if process_time() > _deadline.get():
        raise OutOfTime


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` at the first `tick` after the time, or inside a call that never ticks."""
    deadline = min(process_time() + seconds, _deadline.get())
    worker = ctypes.c_ulong(threading.get_ident())
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
    finished, lock = threading.Event(), threading.Lock()

    def watch() -> None:
        while not finished.wait(_GRACE_SECONDS):
            with lock:
                if not finished.is_set() and process_time() > deadline + _GRACE_SECONDS:
                    interrupt(worker, ctypes.py_object(OutOfTime))

    token = _deadline.set(deadline)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        try:
            with lock:
                finished.set()
        finally:
            finished.set()
            _deadline.reset(token)
