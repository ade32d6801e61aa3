"""Progress on standard error, shown only once a task has run for a while."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic

from combexact import progress

_QUIET_SECONDS = 1
_SECONDS_BETWEEN_LOG_LINES = 5


@contextmanager
def progress_bar(description: str, total: int | None) -> Iterator[progress.Advance]:
    """A bar on a terminal, or an occasional line in a log. Tasks within this one stay silent."""
    done, update = 0, None
    due = monotonic() + _QUIET_SECONDS

    def advance(amount: int) -> None:
        nonlocal done, due, update
        done += amount
        if monotonic() < due:
            return
        if sys.stderr.isatty():
            update = update or stack.enter_context(_live_bar(description, total))
            update(done)
            due = monotonic() + 0.1
        else:
            state = f"{100 * done // total}%" if total else f"{done:,} done"
            print(f"{description}: {state}", file=sys.stderr)
            due = monotonic() + _SECONDS_BETWEEN_LOG_LINES

    with ExitStack() as stack:
        stack.callback(progress.display.set, progress.display.get())
        progress.display.set(None)
        yield advance


@contextmanager
def _live_bar(description: str, total: int | None) -> Iterator[progress.Advance]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=1000 if total else None)
        yield lambda done: bar.update(task, completed=1000 * done // (total or 1))
