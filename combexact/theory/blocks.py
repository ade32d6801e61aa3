"""What blocks of objects say: one condition for an error, and hypotheses on their sizes."""

from collections import Counter
from collections.abc import Sequence

from combexact.algebra.polynomials import collect, collected
from combexact.syntax.building import ONE, ZERO, filled, is_whole, times, total
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Add,
    Call,
    Compare,
    Div,
    Logic,
    Mul,
    Name,
    Node,
    Number,
    substitute,
)
from combexact.theory.family import ARM, POSITION, ObjectBlock


def edges_of(blocks: Sequence[ObjectBlock]) -> list[Node]:
    """How many objects come before each block, and then before the end of the last."""
    rest = _rest(blocks)
    edges = [_objects(blocks[:n]) for n in range(rest + 1)]
    return edges + [collect("L - n", n=_objects(blocks[n + 1 :])) for n in range(rest, len(blocks))]


def error_of(blocks: Sequence[ObjectBlock]) -> Node:
    """The blocks' conditions as one, over the object's index `i`."""
    edges, cases = edges_of(blocks), []
    for block, start, end in zip(blocks, edges, edges[1:], strict=False):
        if block.error is False:
            continue
        inside: Node = Compare((start, _I, end), ("<=", "<"))
        if start == ZERO:
            inside = Compare((_I, end), ("<",))
        elif end == _L:
            inside = Compare((_I, start), (">=",))
        if block.error is not True:
            inside = Logic("and", (inside, substitute(block.error, _places(block, start))))
        cases.append(inside)
    return Logic("or", tuple(cases)) if len(cases) > 1 else (*cases, filled("i < 0"))[0]


def room_for(blocks: Sequence[ObjectBlock]) -> list[Node]:
    """The hypotheses that the blocks fit into the L objects, and that their sizes are counts."""
    rest = _rest(blocks)
    sizes = [size for block in blocks for size in (block.arms, block.size) if size]
    counts = [hypothesis for size in sizes for hypothesis in is_count(size, size)]
    return [*counts, Compare((_objects([*blocks[rest:], *blocks[:rest]]), _L), ("<=",))]


def is_count(node: Node, value: Node) -> list[Node]:
    """Hypotheses that the node is a natural number, as far as its value does not show that."""
    sign: list[Node] = [Compare((node, ZERO), (">=",))]
    whole: list[Node] = [Compare((node, Call("floor", (node,))), ("==",))]
    return sign * (not _is_not_negative(value)) + whole * (not is_whole(value))


def _rest(blocks: Sequence[ObjectBlock]) -> int:
    return next((n for n, block in enumerate(blocks) if block.size is None), len(blocks))


def _is_not_negative(node: Node) -> bool:
    match node:
        case Add(parts) | Mul(parts) | Call("floor" | "ceil" | "min" | "max", parts):
            return all(map(_is_not_negative, parts))
        case Div(top, bottom):
            return _is_not_negative(top) and _is_not_negative(bottom)
    return isinstance(node, Name) or (isinstance(node, Number) and node.value >= 0)


_L, _I = Name("L"), Name("i")


def _objects(blocks: Sequence[ObjectBlock]) -> Node:
    """How many they have, counting none for the rest. Like terms are added if that is shorter."""
    sizes = Counter(times(block.arms or ONE, block.size) for block in blocks if block.size)
    written = total(times(Number(n), size) for size, n in sizes.items())
    return min(written, collected(written).node, key=lambda node: len(to_text(node)))


def _places(block: ObjectBlock, start: Node) -> dict[str, Node]:
    x, n = collect("i - a", a=start), block.size or ZERO
    if not block.arms:
        return {POSITION: collect("x + 1", x=x)}
    return {
        POSITION: collect("x - n*floor(x/n) + 1", x=x, n=n),
        ARM: collect("floor(x/n) + 1", x=x, n=n),
    }
