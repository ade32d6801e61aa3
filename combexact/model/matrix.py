"""The error matrix: a row per object and a column per algorithm."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from combexact import limits
from combexact.documents.blocks import Block, Cell, Math, Note, Table
from combexact.documents.shown import Shown
from combexact.errors import InputError
from combexact.exact.rational import short
from combexact.model.roles import doubts

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_DIGITS = {0: "0", 1: "1"}
_SHOWN = 20


class ErrorMatrix(Shown):
    """Which algorithm errs on which object, from nested lists, an array or a data frame.

    >>> matrix = ErrorMatrix([[0, 1], [0, 1], [1, 0]])
    >>> matrix.objects, matrix.algorithms, matrix.errors
    (3, 2, (1, 2))
    """

    objects: int
    names: tuple[str, ...]
    # Bit i of masks[a] is set when algorithm a errs on object i.
    masks: tuple[int, ...]

    def __init__(self, rows: Any, names: Iterable[object] | None = None) -> None:
        if names is None and hasattr(rows, "columns"):
            names = titles = list(map(str, rows.columns))
            for j, cause in doubts(titles):
                keywords = "read_matrix(frame) takes these options as keywords"
                raise InputError(f"the column {titles[j]!r} {cause}; {keywords}")
        table = _table(rows)
        try:
            columns = zip(*table[::-1], strict=True)
            masks = [int("".join(map(_DIGITS.__getitem__, column)), 2) for column in columns]
        except (KeyError, TypeError):
            raise _bad_cell(table) from None
        self._fill(len(table), masks, names)

    @classmethod
    def from_masks(
        cls, objects: int, masks: Iterable[int], names: Iterable[object] | None = None
    ) -> Self:
        """A matrix from one integer per algorithm, whose bit i is its error on object i."""
        matrix = cls.__new__(cls)
        matrix._fill(objects, masks, names)
        return matrix

    def _fill(self, objects: int, masks: Iterable[int], names: Iterable[object] | None) -> None:
        self.objects, self.masks = objects, tuple(masks)
        default = (f"a{a}" for a in range(self.algorithms))
        self.names = tuple(map(str, default if names is None else names))
        if len(self.names) != self.algorithms:
            raise InputError(f"got {len(self.names)} names for {self.algorithms} algorithms")

    @property
    def algorithms(self) -> int:
        return len(self.masks)

    @cached_property
    def errors(self) -> tuple[int, ...]:
        """Each algorithm's number of errors on all the objects."""
        return tuple(mask.bit_count() for mask in self.masks)

    @cached_property
    def error_sets(self) -> tuple[frozenset[int], ...]:
        """The objects on which each algorithm errs."""
        objects = range(self.objects)
        return tuple(frozenset(i for i in objects if mask >> i & 1) for mask in self.masks)

    @property
    def diversity(self) -> int:
        """The diversity coefficient: how many different columns there are."""
        return len(set(self.masks))

    def distance(self, a: int, b: int) -> int:
        """The Hamming distance: on how many objects exactly one of the two algorithms errs."""
        return (self.masks[a] ^ self.masks[b]).bit_count()

    def columns(self, algorithms: Sequence[int]) -> ErrorMatrix:
        """The matrix of these algorithms, in this order."""
        masks, names = [self.masks[a] for a in algorithms], [self.names[a] for a in algorithms]
        return ErrorMatrix.from_masks(self.objects, masks, names)

    def distinct(self) -> ErrorMatrix:
        """The matrix with only the first of each group of equal columns."""
        first = {mask: a for a, mask in reversed(list(enumerate(self.masks)))}
        return self.columns(sorted(first.values()))

    def rows(self) -> list[list[int]]:
        return [[mask >> i & 1 for mask in self.masks] for i in range(self.objects)]

    def array(self) -> NDArray[np.uint8]:
        """The matrix as a new NumPy array of 0s and 1s."""
        import numpy as np

        data = b"".join(mask.to_bytes((self.objects + 7) // 8, "little") for mask in self.masks)
        packed = np.frombuffer(data, np.uint8).reshape(self.algorithms, -1)
        return np.unpackbits(packed, axis=1, count=self.objects, bitorder="little").T.copy()

    def __eq__(self, other: object) -> bool:
        """Matrices are equal when their cells are; names do not count."""
        if not isinstance(other, ErrorMatrix):
            return NotImplemented
        return (self.objects, self.masks) == (other.objects, other.masks)

    def __hash__(self) -> int:
        return hash((self.objects, self.masks))

    def __repr__(self) -> str:
        return f"<ErrorMatrix: {self.objects} objects, {self.algorithms} algorithms>"

    def corner(self, size: int = _SHOWN) -> tuple[Table, str]:
        """The first rows and columns, and words for how much that is."""
        corner = self.columns(range(min(self.algorithms, size)))
        numbered = enumerate(corner.rows()[:size])
        rows: list[list[Cell]] = [[object_name(i), *row] for i, row in numbered]
        cut = f"; at most {size} of each are shown" * (max(self.objects, self.algorithms) > size)
        words = f"{self.objects} objects, {self.algorithms} algorithms{cut}"
        return Table(["object", *corner.names], rows), words

    def layout(self) -> Iterable[Block]:
        table, words = self.corner()
        return [table, Note(words)]


def object_name(index: int) -> Math:
    """Python counts objects from 0, and whatever is shown calls them x_1, x_2 and so on."""
    return Math(f"x_{{{index + 1}}}", f"x_{index + 1}")


def check_cells(objects: int, algorithms: int) -> None:
    """Refuse a matrix that is too large to hold."""
    what = f"a matrix of {objects:,} objects and {short(algorithms)} algorithms"
    limits.check(what, objects * algorithms, limits.MATRIX_CELLS, "cells")


def _table(rows: Any) -> list[Sequence[Any]]:
    if isinstance(rows, str):
        raise InputError("an error matrix takes rows of 0s and 1s; read_matrix reads a file")
    if len(getattr(rows, "shape", ())) == 2:
        check_cells(*rows.shape)
    if hasattr(rows, "__array__"):
        rows = rows.__array__().tolist()
    try:
        table = list(rows)
        widths = [len(row) for row in table]
    except TypeError:
        raise InputError("an error matrix needs a row of 0s and 1s for each object") from None
    if not any(widths):
        raise InputError("an error matrix needs at least one object and one algorithm")
    for i, width in enumerate(widths):
        if width != widths[0]:
            raise InputError(f"row {i} has {width} cells, but row 0 has {widths[0]}")
    check_cells(len(table), widths[0])
    return table


def _bad_cell(table: list[Sequence[Any]]) -> InputError:
    def is_bit(cell: Any) -> bool:
        return cell.__hash__ is not None and cell in _DIGITS

    cells = ((i, a, cell) for i, row in enumerate(table) for a, cell in enumerate(row))
    i, a, cell = next(found for found in cells if not is_bit(found[2]))
    return InputError(f"row {i}, column {a} holds {cell!r}; an error matrix holds only 0 and 1")
