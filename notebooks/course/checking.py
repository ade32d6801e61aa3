"""Telling the reader whether an answer is right."""

import combexact as cx

from .judges import Wrong
from .key import KEY


def check(exercise: str, answer: object) -> None:
    """Say whether the answer is right. `...` stands for no answer yet."""
    if exercise not in KEY:
        raise cx.InputError(f'there is no exercise {exercise!r}; name one in quotes, as in "1.1"')
    if answer is ...:
        print(f"Exercise {exercise} is not answered yet. Put your answer in place of the dots.")
        return
    try:
        KEY[exercise](answer)
    except (Wrong, cx.CombexactError) as fault:
        print(f"✗ Exercise {exercise} is not right yet: {fault}")
    else:
        print(f"✓ Exercise {exercise} is right.")
