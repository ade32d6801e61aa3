"""Sets of algorithms or of objects, and partitions, as values in a formula."""

from collections.abc import Callable, Iterable, Mapping

from combexact import limits
from combexact.errors import Undefined
from combexact.exact.real import Value
from combexact.syntax.values import whole


class Subset(frozenset[int]):
    """Algorithms or objects, by their numbers."""

    def __repr__(self) -> str:
        return "{" + ", ".join(map(str, sorted(self))) + "}"


class Objects(Subset):
    """Objects that are shown, and so have their names from x_1 on."""

    def __repr__(self) -> str:
        return "{" + ", ".join(f"x_{i + 1}" for i in sorted(self)) + "}"


class Partition(tuple[Subset, ...]):
    """Subsets that hold each algorithm once. G(j) is the j-th, from 1."""

    def __call__(self, number: Value) -> Subset:
        if (j := whole(number, "the number of a part")) not in range(1, len(self) + 1):
            raise Undefined(f"the partition has the parts 1 to {len(self)} here, not {j}")
        return self[j - 1]

    def __repr__(self) -> str:
        return " ".join(map(repr, self))


def as_subset(part: Subset | Value) -> Subset:
    """A number stands for the set that holds it alone."""
    return part if isinstance(part, Subset) else Subset([whole(part, "an algorithm")])


def partition_by(labels: Iterable[int]) -> Partition:
    parts: dict[int, list[int]] = {}
    for a, label in enumerate(labels):
        parts.setdefault(label, []).append(a)
    return Partition(map(Subset, parts.values()))


def _size(part: Subset | Partition | Value) -> int:
    return len(part if isinstance(part, Partition) else as_subset(part))


def _span(first: Value, last: Value) -> Subset:
    numbers = range(whole(first, "an algorithm"), whole(last, "an algorithm") + 1)
    return Subset(numbers[: limits.LISTED_ALGORITHMS + 1])


def _by_digits(number: Value) -> Subset:
    if (digits := whole(number, "the number of a subset")) < 0:
        raise Undefined(f"subsets are numbered from 0, and {digits} is negative")
    return Subset(place for place in range(digits.bit_length()) if digits >> place & 1)


OPERATIONS: Mapping[str, Callable[..., object]] = {
    "size": _size,
    "member": lambda x, part: int(whole(x, "a member") in as_subset(part)),
    "within": lambda one, other: int(as_subset(one) <= as_subset(other)),
    "union": lambda one, other: Subset(as_subset(one) | as_subset(other)),
    "common": lambda one, other: Subset(as_subset(one) & as_subset(other)),
    "without": lambda one, other: Subset(as_subset(one) - as_subset(other)),
    "span": _span,
    "subset": _by_digits,
    "object_subset": _by_digits,
}
