"""The parts of a family's definition: its vectors, its blocks of objects and its names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from combexact.formulas.parse import parse
from combexact.formulas.tidy import tidy
from combexact.syntax.building import is_whole
from combexact.syntax.tree import (
    Add,
    Call,
    Compare,
    Div,
    Logic,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    substitute,
)

# An entry's place in its vector, or an object's in its block or arm; and the arm. Both are from 1.
POSITION, ARM = "j", "arm"

_L, _I, _ZERO = Name("L"), Name("i"), Number(0)


@dataclass(frozen=True)
class VectorShape:
    """`limits` has one (lowest, highest) for all the entries, or one for each.

    `by_position` says that `j` in them is the entry's position.
    """

    length: Node
    limits: tuple[tuple[Node, Node], ...]
    by_position: bool = False

    def limits_at(self, position: int) -> tuple[Node, Node]:
        """The lowest and highest value of the entry with this number, counted from 1."""
        low, high = self.limits[position - 1 if len(self.limits) > 1 else 0]
        place = {POSITION: Number(position)} if self.by_position else {}
        return substitute(low, place), substitute(high, place)


@dataclass(frozen=True)
class VectorAlgorithms:
    """An algorithm is one vector of each shape.

    With `layers`, each vector adds up to `layer`, which lies between those two. Without, the
    vectors are independent, and `layer` is the sum of all their entries.
    """

    layers: tuple[Node, Node] | None
    vectors: Mapping[str, VectorShape]


@dataclass(frozen=True)
class ObjectBlock:
    """Consecutive objects: `size` of them, or that many on each of `arms`, or else all the rest.

    `error` says whether the algorithm errs on object `j` of the block, or of arm `arm`.
    """

    name: str
    size: Node | None
    arms: Node | None
    error: Node | bool

    @property
    def objects(self) -> Node:
        """How many objects it has, counting none for the rest."""
        return tidy(Mul((self.arms or Number(1), self.size or _ZERO)))


@dataclass(frozen=True)
class Label:
    """The name, such as a'_{a - D}, of the algorithms that meet `when` and no earlier label."""

    letter: str
    subscripts: tuple[Node, ...]
    when: Node | None


def error_of(blocks: Sequence[ObjectBlock]) -> Node:
    """The blocks' conditions as one, over the object's index `i`."""
    rest = _rest(blocks)
    edges = [_objects(blocks[:n]) for n in range(rest + 1)]
    edges += [_minus(_L, _objects(blocks[n:])) for n in range(rest + 1, len(blocks) + 1)]
    cases = []
    for block, start, end in zip(blocks, edges, edges[1:], strict=False):
        if block.error is False:
            continue
        inside: Node = Compare((start, _I, end), ("<=", "<"))
        if start == _ZERO:
            inside = Compare((_I, end), ("<",))
        elif end == _L:
            inside = Compare((_I, start), (">=",))
        if block.error is not True:
            inside = Logic("and", (inside, substitute(block.error, _places(block, start))))
        cases.append(inside)
    return Logic("or", tuple(cases)) if len(cases) > 1 else (*cases, parse("i < 0"))[0]


def room_for(blocks: Sequence[ObjectBlock]) -> list[Node]:
    """The hypotheses that the blocks fit into the L objects, and that their sizes are counts."""
    rest = _rest(blocks)
    sizes = [size for block in blocks for size in (block.arms, block.size) if size]
    counts = [hypothesis for size in sizes for hypothesis in is_count(size, size)]
    return [*counts, Compare((_objects([*blocks[rest:], *blocks[:rest]]), _L), ("<=",))]


def is_count(node: Node, value: Node) -> list[Node]:
    """Hypotheses that the node is a natural number, as far as its value does not show that."""
    sign: list[Node] = [Compare((node, _ZERO), (">=",))]
    whole: list[Node] = [Compare((node, Call("floor", (node,))), ("==",))]
    return sign * (not _is_not_negative(value)) + whole * (not is_whole(value))


def _rest(blocks: Sequence[ObjectBlock]) -> int:
    return next((n for n, block in enumerate(blocks) if block.size is None), len(blocks))


def _objects(blocks: Sequence[ObjectBlock]) -> Node:
    return tidy(Add(tuple(block.objects for block in blocks)))


def _minus(left: Node, right: Node) -> Node:
    return tidy(Add((left, Neg(right))))


def _places(block: ObjectBlock, start: Node) -> dict[str, Node]:
    sizes = {"x": _minus(_I, start), "n": block.size or _ZERO}
    places = {POSITION: "x + 1"}
    if block.arms:
        places = {POSITION: "x - n*floor(x/n) + 1", ARM: "floor(x/n) + 1"}
    return {name: tidy(substitute(parse(text), sizes)) for name, text in places.items()}


def _is_not_negative(node: Node) -> bool:
    match node:
        case Add(parts) | Mul(parts) | Call("floor" | "ceil" | "min" | "max", parts):
            return all(map(_is_not_negative, parts))
        case Div(top, bottom):
            return _is_not_negative(top) and _is_not_negative(bottom)
    return isinstance(node, Name) or (isinstance(node, Number) and node.value >= 0)
