"""Everything that the package raises on purpose, with the exit status that each gives."""

from collections.abc import Iterable
from difflib import get_close_matches


class CombexactError(Exception):
    """The message says what was wrong, where, and what to try."""

    exit_status = 2


class InputError(CombexactError, ValueError):
    """A formula, file or argument cannot be used as given."""


class Undefined(InputError):
    """A formula has no value at this point, as after a division by zero."""


class NotApplicable(InputError):
    """An engine or a bound was asked for outside its hypotheses."""


class MissingExtra(CombexactError, ImportError):
    """An optional dependency is not installed."""


class TooLarge(CombexactError):
    """The work exceeds a stated limit or the budget."""

    exit_status = 3


class Undecided(CombexactError):
    """A comparison could not be settled exactly."""

    exit_status = 3


class Rejected(CombexactError):
    """The kernel cannot vouch for a claim or a step."""

    exit_status = 3


def unknown(kind: str, name: str, known: Iterable[str], otherwise: str = "") -> InputError:
    """The error for a name that is not among the known ones, suggesting the nearest.

    >>> print(unknown("method", "frist", ["first", "randomized"]))
    unknown method 'frist'; did you mean 'first'?
    """
    choices = sorted(known)
    nearest = [choice for choice in choices if choice.lower() == name.lower()]
    nearest = nearest or get_close_matches(name, choices, n=1)
    otherwise = otherwise or f"choose from {', '.join(choices)}"
    advice = f"did you mean {nearest[0]!r}?" if nearest else otherwise
    return InputError(f"unknown {kind} {name!r}; {advice}")
