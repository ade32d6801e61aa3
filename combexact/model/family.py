"""Model families: error matrices given by a formula, which are built only when needed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import TypeVar

from combexact import limits, progress
from combexact.errors import InputError, TooLarge, unknown
from combexact.exact.rational import Exact, integer, short
from combexact.formulas.evaluate import evaluate
from combexact.formulas.hypotheses import broken
from combexact.model.cells import Cells, Member
from combexact.model.layers import Box, Layers
from combexact.model.matrix import ErrorMatrix, check_cells
from combexact.model.sample import Sample
from combexact.syntax.tree import Node, free_names
from combexact.syntax.values import Scope, whole
from combexact.theory.family import FamilyDefinition, VectorAlgorithms, VectorShape

Size = TypeVar("Size", int, Exact)


@dataclass(frozen=True)
class Family:
    """A model family with values for L and its parameters."""

    definition: FamilyDefinition
    parameters: Mapping[str, int] = field(hash=False)

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def objects(self) -> int:
        return self.parameters["L"]

    @cached_property
    def layers(self) -> Layers | None:
        """The candidates as vectors, in a family that has them."""
        declared = self.definition.algorithms
        if not isinstance(declared, VectorAlgorithms):
            return None
        boxes = tuple(self._boxes.values())
        if declared.layers:
            low, high = map(self._size, declared.layers)
            totals = range(low, high + 1)
        else:
            boxes = (Box(sum((b.lows for b in boxes), ()), sum((b.highs for b in boxes), ())),)
            totals = boxes[0].totals
        for box in boxes:
            spread = sum(box.widths)
            limits.check("a family's vector", spread, limits.VECTOR_TOTAL, "in total")
            if not box.is_even and spread * len(box.widths) > limits.LISTED_ALGORITHMS:
                raise TooLarge(f"the vectors of {self} are too long for limits that differ")
        return Layers(totals, boxes)

    @cached_property
    def algorithms(self) -> int:
        return len(self._kept) if self.definition.where else self._candidate_count

    def algorithm(self, index: int) -> Scope:
        """The names by which the family's formulas know this algorithm."""
        return self._cells.names(self._member(index))

    def label_of(self, algorithm: int) -> tuple[str, str]:
        """The letter and the subscript of the algorithm's name, such as ("a'", "2")."""
        labels = self.definition.labels
        scope = {**self.parameters, **self.algorithm(algorithm)} if labels else {}
        for label in labels:
            if not label.when or evaluate(label.when, scope):
                return label.letter, ",".join(str(evaluate(x, scope)) for x in label.subscripts)
        return "a", str(algorithm)

    def name_of(self, algorithm: int) -> str:
        return "".join(self.label_of(algorithm))

    def matrix(self) -> ErrorMatrix:
        return self._matrix

    def part(self, rows: Sequence[int], columns: Sequence[int]) -> ErrorMatrix:
        """Some cells of the matrix, without the rest."""
        return self._built(rows, columns, map(self._member, columns))

    @cached_property
    def _matrix(self) -> ErrorMatrix:
        check_cells(self.objects, self.algorithms)
        members = self._candidates()
        if self.definition.where:
            kept = set(self._kept)
            members = (member for n, member in enumerate(members) if n in kept)
        return self._built(range(self.objects), range(self.algorithms), members)

    def _built(
        self, rows: Sequence[int], columns: Sequence[int], members: Iterable[Member]
    ) -> ErrorMatrix:
        if not columns:
            raise InputError(f"{self} has no algorithm")
        masks = self._cells.masks(self.definition.error, members, len(columns), rows)
        tracked = progress.track(masks, "building the matrix", len(columns))
        return ErrorMatrix.from_masks(len(rows), tracked, map(self.name_of, columns))

    @cached_property
    def _cells(self) -> Cells:
        return Cells(self.parameters, {name: len(box.lows) for name, box in self._boxes.items()})

    @cached_property
    def _boxes(self) -> dict[str, Box]:
        declared = self.definition.algorithms
        shapes = declared.vectors if isinstance(declared, VectorAlgorithms) else {}
        return {name: self._box(shape) for name, shape in shapes.items()}

    def _box(self, shape: VectorShape) -> Box:
        length = self._size(shape.length)
        limits.check("a family's vector", length, limits.VECTOR_TOTAL, "entries")
        if length < 0:
            return Box((0,), (-1,))
        pairs = [[*map(self._size, shape.limits_at(j + 1))] for j in range(length)]
        return Box(tuple(low for low, _ in pairs), tuple(high for _, high in pairs))

    @property
    def _candidate_count(self) -> int:
        declared = self.definition.algorithms
        if isinstance(declared, VectorAlgorithms):
            return self.layers.size if self.layers else 0
        return max(0, self._size(declared))

    def _candidates(self) -> Iterable[Member]:
        return self.layers or ((a, ()) for a in range(self._candidate_count))

    def _member(self, index: int) -> Member:
        index = self._kept[index] if self.definition.where else index
        return self.layers.algorithm(index) if self.layers else (index, ())

    @cached_property
    def _kept(self) -> list[int]:
        """The numbers of the candidates that meet `where`."""
        where, count = self.definition.where, self._candidate_count
        assert where
        entries = count * sum(self._cells.lengths.values())
        if count > limits.LISTED_ALGORITHMS or entries > limits.MATRIX_CELLS:
            raise TooLarge(
                f"{self} has {short(count)} algorithms to try against `where`, which is too many; "
                "narrow them with `layers` or with the limits of the entries"
            )
        truths = self._cells.masks(where, self._candidates(), count, [0])
        return [*compress(range(count), progress.track(truths, "listing the algorithms", count))]

    def _size(self, node: Node) -> int:
        return whole(evaluate(node, self.parameters), "the size of a family")

    def __repr__(self) -> str:
        return " ".join([self.name, *(f"{name}={x}" for name, x in self.parameters.items())])


def family_at(definition: FamilyDefinition, values: Mapping[str, object]) -> Family:
    """The family with these values of L and the parameters, if they meet its hypotheses."""
    names = ("L", *definition.parameters, *definition.defaults)
    for name in values:
        if name not in names:
            raise unknown(f"parameter of {definition.name}", name, names)
    if missing := [name for name in ("L", *definition.parameters) if name not in values]:
        raise InputError(f"{definition.name} needs a value for {', '.join(missing)}")
    scope = {name: integer(values[name], name) for name in names if name in values}
    scope = completed(scope, definition.defaults)
    for name, value in scope.items():
        if value < (lowest := 2 * (name == "L")):
            raise InputError(f"{definition.name} needs {name} >= {lowest}; got {value}")
    limits.check("the family", scope["L"], limits.FAMILY_OBJECTS, "objects")
    if complaint := broken(definition.given, scope):
        raise InputError(f"{definition.name} {complaint}")
    return Family(definition, scope)


def completed(values: Mapping[str, Size], rules: Mapping[str, Node]) -> dict[str, Size]:
    """The values, with each missing size that its rule gives from those before it."""
    scope = dict(values)
    for name, rule in rules.items():
        if name not in scope and free_names(rule) <= scope.keys():
            scope[name] = whole(evaluate(rule, scope), name)
    return scope


def algorithms_in(source: object) -> ErrorMatrix | Family:
    """A family as it is, and anything else as an error matrix."""
    if isinstance(source, Sample):
        raise InputError("a sample has no algorithms of its own; take a learner's law.matrix")
    return source if isinstance(source, ErrorMatrix | Family) else ErrorMatrix(source)


def as_matrix(source: object) -> ErrorMatrix:
    known = algorithms_in(source)
    return known.matrix() if isinstance(known, Family) else known
