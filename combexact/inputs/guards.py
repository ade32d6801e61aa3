"""Refusing what would be counted as a model's errors without being any.

Files, data frames and fitted models all pass through these checks.
"""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple, SupportsInt
from unicodedata import normalize

from combexact.inputs.cells import meaning, quoted

_TWO_WAYS = {frozenset({0, 1}), frozenset({-1, 1})}


class Fault(NamedTuple):
    """An object whose prediction shows the fault, and the cause."""

    place: int
    cause: str


def miscoded(
    labels: Sequence[Hashable],
    predictions: Sequence[Hashable],
    classes: Collection[Hashable] | None,
    option: str,
) -> Fault | None:
    """Why these predictions seem to be coded unlike the labels, or to be none, if they do.

    Only a class that no object has is ever suspect, so a model may be as bad as it likes.
    `classes`, given through `option`, are all that a model may predict besides the labels.
    """
    known = dict.fromkeys(labels)
    foreign = [x for x in dict.fromkeys(predictions) if x not in known and x not in (classes or ())]
    if not foreign:
        return None
    shown = ", ".join(quoted(str(x)) for x in list(known)[:5]) + ", …" * (len(known) > 5)
    unlike = (
        f"the true labels are written differently: {shown}; recode the predictions, or list "
        f"every class with {option} if no object has some of them"
    )
    spellings, kinds = set(map(_folded, known)), {isinstance(x, str) for x in known}
    for x in foreign:
        if getattr(x, "denominator", 1) != 1:
            cause = "that is no class label; for regression, use from_predictions with a tolerance"
        elif classes is not None:
            cause = f"that is neither a true label nor listed in {option}"
        elif _folded(x) in spellings or isinstance(x, str) not in kinds:
            cause = unlike
        else:
            continue
        return Fault(predictions.index(x), cause)
    pairs = Counter(zip(labels, predictions, strict=True))
    if _is_constant_rule(known, set(predictions)) or not _has_other_codes(pairs, set(foreign)):
        return None
    return Fault(predictions.index(foreign[0]), unlike)


def mistyped(
    labels: Sequence[Hashable], classes: Collection[Hashable] | None, option: str
) -> Fault | None:
    """A label that seems to be another one, typed differently, or a note among the labels."""
    usual: dict[Hashable, Hashable] = {}
    for label, _ in Counter(labels).most_common():
        twin = usual.setdefault(_folded(label), label)
        if twin != label and not (classes and label in classes and twin in classes):
            return Fault(
                labels.index(label),
                f"other labels are written {quoted(str(twin))}; correct it, or list every class "
                f"with {option} if the two differ",
            )
    kinds = list(map(_kind, labels))
    (common, count), *others = Counter(kinds).most_common()
    if others and count + 1 == len(labels) > 3 and others[0][0] != "numbers":
        place = kinds.index(others[0][0])
        if labels[place] not in (classes or ()):
            advice = f"correct or remove it, or list every class with {option}"
            return Fault(place, f"all the other labels are {common}; {advice}")
    return None


def _kind(label: Hashable) -> str:
    if not isinstance(label, str):
        return "numbers"
    return "words" if any(map(str.isalnum, label)) else "signs"


def _folded(label: Hashable) -> Hashable:
    """The label without the differences that typing and exporting leave."""
    if not isinstance(label, str):
        return label
    text = normalize("NFKC", label).casefold().strip(" \t\0'\"").removesuffix(".")
    return meaning(re.sub(r"(?<=\w)[ _-]+(?=\w)", " ", text))


def _is_constant_rule(known: Collection[Hashable], given: set[Hashable]) -> bool:
    """It may well predict a class that these objects lack, but a note or a seed is constant too."""
    if len(given) > 1 or len(known) == 1:
        return len(given) == 1
    codes, constant = _codes(known), _codes(given)
    if not (codes and constant) or {*codes, *constant} == {-1, 0, 1}:
        return False
    return codes[0] - 1 <= constant[0] <= codes[-1] + 1


def _has_other_codes(pairs: Counter[tuple[Hashable, Hashable]], foreign: set[Hashable]) -> bool:
    """`pairs` counts the objects by label and prediction."""
    known: Counter[Hashable] = Counter()
    given: Counter[Hashable] = Counter()
    for (label, guess), count in pairs.items():
        known[label] += count
        given[guess] += count
    objects = pairs.total()
    if len(foreign) == len(given) or {frozenset(known), frozenset(given)} == _TWO_WAYS:
        return True
    if len(known) == 1:
        return False
    if len(foreign) > 1 and 2 * sum(given[x] for x in foreign) >= objects:
        return True
    right = sum(pairs[x, x] for x in known)
    # Folds under any name: numbers that are dealt out evenly, whatever the labels are.
    is_even = min(given.values()) > max(1, max(given.values()) - 2)
    if is_even and len(_codes(given)) > 2 and 2 * right <= objects:
        return True
    for recoding in _recodings(_codes(known), _codes(given)):
        recoded = sum(pairs[label, guess] for guess, label in recoding.items())
        fits = all(label in known for label in recoding.values())
        clearly = recoded > right and 4 * recoded > 3 * objects
        if clearly or (fits and (right <= recoded or 2 * right <= objects)):
            return True
    # A class under another name: it is never predicted, and the name mostly stands where it does.
    return any(
        guess in foreign and label not in given and 2 * count > max(known[label], given[guess], 2)
        for (label, guess), count in pairs.items()
    )


def _codes(classes: Collection[Hashable]) -> list[int]:
    """The classes in order, if all are numbers."""
    numbers = [x for x in classes if isinstance(x, SupportsInt) and not isinstance(x, str)]
    return sorted(map(int, numbers)) if len(numbers) == len(classes) else []


def _recodings(known: list[int], given: list[int]) -> Iterator[Mapping[int, int]]:
    """The usual ways to number classes otherwise: shifted by 1, or by rank."""
    if not (known and given):
        return
    for shift in (1, -1):
        yield {code: code + shift for code in given}
    for first in (0, 1):
        if first <= given[0] and given[-1] < first + len(known):
            yield {code: known[code - first] for code in given}
