"""The compiled kernels. Only this package imports Numba, and engines import it when they run.

A kernel fills arrays that its caller made and returns at most a number. That keeps compilation
short, and Ctrl-C cannot strike while Numba wraps a result.
"""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, free of the interpreter's lock, and cache on disk where possible."""
    try:
        return njit(function, nogil=True, cache=True)
    except RuntimeError:
        # Neither the package's folder nor the user's cache can be written.
        return njit(function, nogil=True)
