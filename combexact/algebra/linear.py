"""Integer-linear forms, and regions: the integer points where some forms are all nonnegative."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import gcd
from operator import add

# Variables are numbered. The first few are the indices of sums, outermost first.
INDICES = 6


@dataclass(frozen=True, order=True, slots=True)
class Linear:
    """slope · variables + constant."""

    slope: tuple[int, ...]
    constant: int = 0

    def __add__(self, other: Linear | int) -> Linear:
        if isinstance(other, int):
            return Linear(self.slope, self.constant + other)
        assert len(self.slope) == len(other.slope)
        return Linear(tuple(map(add, self.slope, other.slope)), self.constant + other.constant)

    def __mul__(self, factor: int) -> Linear:
        if factor == 1:
            return self
        return Linear(tuple([a * factor for a in self.slope]), self.constant * factor)

    def __neg__(self) -> Linear:
        return self * -1

    def __sub__(self, other: Linear | int) -> Linear:
        return self + -other

    def __invert__(self) -> Linear:
        """The form that is nonnegative exactly where this one is negative."""
        return -self - 1

    @property
    def is_constant(self) -> bool:
        return not any(self.slope)

    @property
    def has_index(self) -> bool:
        return any(self.slope[:INDICES])

    @property
    def variables(self) -> set[int]:
        return {i for i, a in enumerate(self.slope) if a}

    def along(self, direction: Linear) -> int:
        """How much the form grows when the point moves by the slope of `direction`."""
        return sum(a * b for a, b in zip(self.slope, direction.slope, strict=True))

    def variable(self, position: int) -> Linear:
        """One of the variables that this form is written in."""
        return Linear(tuple([int(i == position) for i in range(len(self.slope))]))

    def substitute(self, images: Substitution) -> Linear:
        slope = tuple([0 if i in images else a for i, a in enumerate(self.slope)])
        used = (image * self.slope[i] for i, image in images.items() if self.slope[i])
        return sum(used, Linear(slope, self.constant))

    def unit(self, positions: Sequence[int]) -> int | None:
        """The last of these variables whose coefficient is 1 or -1."""
        return next((i for i in reversed(positions) if abs(self.slope[i]) == 1), None)

    def solve(self, position: int) -> Linear:
        """The value of a `unit` variable at which the form is zero."""
        return self.variable(position) - self * self.slope[position]


Substitution = Mapping[int, Linear]
Region = tuple[Linear, ...]


def region(*forms: Linear) -> Region:
    """Where all the forms are nonnegative, keeping the tightest form of each slope."""
    tightest: dict[tuple[int, ...], Linear] = {}
    for form in forms:
        if (common := gcd(*form.slope)) > 1:
            form = Linear(tuple([a // common for a in form.slope]), form.constant // common)
        if (common or form.constant < 0) and (
            form.constant < tightest.setdefault(form.slope, form).constant
        ):
            tightest[form.slope] = form
    return tuple([tightest[slope] for slope in sorted(tightest)])


def moving(direction: Linear, times: int) -> Substitution:
    """Move the point by a multiple of the slope of `direction`."""
    return {i: direction.variable(i) + times * direction.slope[i] for i in direction.variables}


def zero(form: Linear) -> Region:
    return region(form, -form)


def outside(forms: Region) -> Iterator[Region]:
    """Disjoint regions that cover every point not in this one."""
    for i, form in enumerate(forms):
        yield region(*forms[:i], ~form)
