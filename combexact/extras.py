"""Importing the optional dependencies."""

from importlib import import_module
from types import ModuleType

from combexact.errors import MissingExtra


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say how to install the extra that brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"this needs {error.name}, which comes with the extra {extra!r}; "
            f'in your clone of combexact run: pip install ".[{extra}]"'
        ) from None
