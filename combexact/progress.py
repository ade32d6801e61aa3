"""Progress of long work. The library is silent; the command line installs a display."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


def task(description: str, total: int | None) -> AbstractContextManager[Advance]:
    """A piece of work; call the function that it gives with each amount done."""
    show = display.get()
    return show(description, total) if show else nullcontext(lambda done: None)


def track(items: Iterable[Item], description: str, total: int | None) -> Iterator[Item]:
    """The items, reporting progress as each is finished."""
    with task(description, total) as advance:
        for item in items:
            yield item
            advance(1)
