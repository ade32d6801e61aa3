"""Model families: error matrices given by a formula, which are built only when needed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from combexact import limits, progress
from combexact.errors import InputError, TooLarge, unknown
from combexact.exact.rational import integer
from combexact.formulas.evaluate import Scope, evaluate, vector_entry, whole
from combexact.formulas.hypotheses import broken
from combexact.formulas.syntax import Node
from combexact.model.layers import Layers
from combexact.model.matrix import ErrorMatrix, check_cells
from combexact.model.terms import DeclaredLaw


@dataclass(frozen=True)
class VectorAlgorithms:
    """The formulas behind `Layers`: the lowest and highest layer, and each vector's shape."""

    layers: tuple[Node, Node]
    vectors: Mapping[str, tuple[Node, Node]]


@dataclass(frozen=True)
class FamilyDefinition:
    """A family for all values of its parameters. `error` says whether `a` errs on object `i`."""

    name: str
    title: str
    parameters: tuple[str, ...]
    defaults: Mapping[str, Node] = field(hash=False)
    given: tuple[Node, ...]
    algorithms: Node | VectorAlgorithms = field(hash=False)
    error: Node
    laws: tuple[DeclaredLaw, ...] = field(hash=False)

    def at(self, values: Mapping[str, object]) -> "Family":
        """The family with these values of L and the parameters, if they meet its hypotheses."""
        names = ("L", *self.parameters, *self.defaults)
        for name in values:
            if name not in names:
                raise unknown(f"parameter of {self.name}", name, names)
        if missing := [name for name in ("L", *self.parameters) if name not in values]:
            raise InputError(f"{self.name} needs a value for {', '.join(missing)}")
        scope = {name: integer(values[name], name) for name in names if name in values}
        for name, default in self.defaults.items():
            scope.setdefault(name, whole(evaluate(default, scope), name))
        for name, value in scope.items():
            if value < (lowest := 2 * (name == "L")):
                raise InputError(f"{self.name} needs {name} >= {lowest}; got {value}")
        if scope["L"] > limits.FAMILY_OBJECTS:
            raise TooLarge(f"a family may have {limits.FAMILY_OBJECTS:,} objects at most")
        if complaint := broken(self.given, scope):
            raise InputError(f"{self.name} {complaint}")
        return Family(self, scope)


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
        """The algorithms as vectors, in a family that has them."""
        declared = self.definition.algorithms
        if not isinstance(declared, VectorAlgorithms):
            return None
        low, high = map(self._size, declared.layers)
        shapes = tuple((self._size(n), self._size(top)) for n, top in declared.vectors.values())
        if max(length * top for length, top in shapes) > limits.VECTOR_TOTAL:
            raise TooLarge(f"a family's vectors may add up to {limits.VECTOR_TOTAL:,} at most")
        return Layers(range(low, high + 1), shapes)

    @cached_property
    def algorithms(self) -> int:
        declared = self.definition.algorithms
        if isinstance(declared, VectorAlgorithms):
            return self.layers.size if self.layers else 0
        return self._size(declared)

    def algorithm(self, index: int) -> dict[str, Any]:
        """The names by which the family's formulas know this algorithm."""
        declared = self.definition.algorithms
        if not (isinstance(declared, VectorAlgorithms) and self.layers):
            return {"a": index}
        layer, vectors = self.layers.algorithm(index)
        named = zip(declared.vectors, vectors, strict=True)
        entries = {name: vector_entry(name, range(1, len(v) + 1), v) for name, v in named}
        return {"layer": layer, **entries}

    def name_of(self, algorithm: int) -> str:
        # The paper numbers its two algorithms from 1.
        return f"a{algorithm + (self.name == 'pair')}"

    def matrix(self) -> ErrorMatrix:
        return self._matrix

    @cached_property
    def _matrix(self) -> ErrorMatrix:
        check_cells(self.objects, self.algorithms)
        if self.objects * self.algorithms > limits.FAMILY_CELLS:
            raise TooLarge(
                f"the matrix of {self} has more than the limit of {limits.FAMILY_CELLS:,} cells"
            )
        columns = progress.track(range(self.algorithms), "building the matrix", self.algorithms)
        masks = [self._mask({**self.parameters, **self.algorithm(a)}) for a in columns]
        return ErrorMatrix.from_masks(self.objects, masks, map(self.name_of, range(len(masks))))

    def _mask(self, scope: Scope) -> int:
        error = self.definition.error
        return sum(1 << i for i in range(self.objects) if evaluate(error, {**scope, "i": i}))

    def _size(self, node: Node) -> int:
        return whole(evaluate(node, self.parameters), "the size of a family")

    def __repr__(self) -> str:
        return " ".join([self.name, *(f"{name}={x}" for name, x in self.parameters.items())])
