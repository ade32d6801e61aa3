"""Sets as papers write them: of whole numbers, and of algorithms."""

from __future__ import annotations

import re
from functools import reduce

from combexact.formulas.reading.context import Context
from combexact.formulas.reading.printed.reader import Reader
from combexact.formulas.reading.printed.tokens import Tokens
from combexact.syntax.checks import Misplaced
from combexact.syntax.spelling import canonical
from combexact.syntax.tree import Add, Call, Compare, Name, Neg, Node, Not, Number, joined

FAMILY = ("A", "Abb", "Acal")
# The signs of the conditions that `read_inclusion` reads.
INCLUSIONS = (r"\in", r"\notin", r"\subseteq", r"\supseteq")
_OPERATIONS = (r"\cup", r"\cap", r"\setminus", r"\backslash")
_SIZES = {**dict.fromkeys(FAMILY, "algorithms"), "Xbb": "L", "X": "l", "Xbar": "k"}
_WHOLE = Name("all_algorithms")


def is_own(name: str, context: Context) -> bool:
    """Whether the claim gives a letter such as A another meaning. A partition of A leaves it."""
    is_subset = name in context.sets and name not in context.functions
    return context.is_symbol(name) or name in context.vectors or is_subset


def is_family(tokens: Tokens, context: Context) -> bool:
    return (name := tokens.spelled()) in FAMILY and not is_own(name, context)


def size_of(reader: Reader, inside: Tokens) -> Node | None:
    """In a claim, what stands between bars is a size if it is the family, a sample or a subset."""
    context, name = reader.context, inside.spelled()
    if not context.knows("algorithms") or context.naming:
        return None
    if name in _SIZES and not is_own(name, context):
        return Name(_SIZES[name])
    if {inside.peek().name, canonical(name)} & context.sets or inside.split(_OPERATIONS)[1]:
        return Call("size", (read_set(reader, inside),))
    return None


def read_set(reader: Reader, tokens: Tokens) -> Node:
    """A subset of the family, or one algorithm."""
    parts, signs = tokens.split(_OPERATIONS)
    if not signs:
        return _one_set(reader, tokens)
    if len({sign.text for sign in signs}) > 1:
        raise Misplaced("the order of these operations is unclear; add brackets", signs[1].position)
    sets = [_one_set(reader, part) for part in parts]
    if signs[0].text == r"\cup" and _WHOLE in sets:
        advice = 'to add an algorithm to a part of it, give subsets = ["A"]'
        raise Misplaced(f"A is the whole family; {advice}", signs[0].position)
    if signs[0].text == r"\cap":
        return reduce(lambda x, y: Call("without", (x, Call("without", (x, y)))), sets)
    name = "union" if signs[0].text == r"\cup" else "without"
    return reduce(lambda x, y: Call(name, (x, y)), sets)


def _one_set(reader: Reader, tokens: Tokens) -> Node:
    context, position = reader.context, tokens.peek().position
    if is_family(tokens, context):
        return _WHOLE
    if (inside := tokens.within("(")) is not None:
        return read_set(reader, inside)
    if (inside := tokens.within(r"\{")) is not None:
        if limits := listed_limits(reader, inside):
            return Call("span", limits)
        return reduce(lambda x, y: Call("union", (x, y)), reader.read_list(inside))
    if tokens.spelled() in context.sizes:
        advice = r"write \{..\} for the algorithm with that number, or \cdot for a product"
        raise Misplaced(f"{tokens.spelled()} is a size, not an algorithm; {advice}", position)
    is_lone = re.fullmatch(r"0+|a'*(_([a0]|\{[^{}]*\})|\(.*\))?", tokens.shape)
    is_one = is_lone or tokens.trimmed().notation(context.notations)
    if is_one and isinstance(node := reader.read(tokens), Name | Number | Call):
        return node
    advice = r"write A for the family, a for an algorithm, or \cdot for a product"
    raise Misplaced(f"this is not an algorithm or a set of them; {advice}", position)


def listed_limits(reader: Reader, values: Tokens) -> tuple[Node, Node] | None:
    r"""The limits of 0, \dots, n or of 0, 1, \dots, n."""
    listed = values.listed()
    if len(listed) < 3 or listed[-2].spelled() != r"\dots":
        return None
    low, *steps = map(reader.read, listed[:-2])
    for i, step in enumerate(steps, 1):
        if step != shifted(low, i):
            raise Misplaced("an index must rise in steps of 1", listed[i].items[0].position)
    return low, reader.read(listed[-1])


def shifted(node: Node, step: int) -> Node:
    if isinstance(node, Number):
        return Number(node.value + step)
    return Add((node, Number(step) if step > 0 else Neg(Number(-step))))


def between(low: Node, value: Node, high: Node) -> Node:
    return Compare((low, value, high), ("<=", "<="))


def read_inclusion(reader: Reader, left: Tokens, sign: str, right: Tokens) -> Node:
    if sign in (r"\subseteq", r"\supseteq"):
        sides = (left, right) if sign == r"\subseteq" else (right, left)
        outside = Call("without", tuple(read_set(reader, side) for side in sides))
        return Compare((Call("size", (outside,)), Number(0)), ("==",))
    inside = is_member(reader, reader.read(left), right)
    return inside if sign == r"\in" else Not(inside)


def is_member(reader: Reader, value: Node, among: Tokens) -> Node:
    """The condition that the value is in an interval, in a list, or in a set of algorithms."""
    for bracket, sign in (("[", "<="), ("(", "<")):
        if (inside := among.within(bracket)) is not None and len(inside.listed()) == 2:
            low, high = reader.read_list(inside)
            return Compare((low, value, high), (sign, sign))
    if (inside := among.within(r"\{")) is not None:
        if limits := listed_limits(reader, inside):
            return between(limits[0], value, limits[1])
        return joined("or", [Compare((value, x), ("==",)) for x in reader.read_list(inside)])
    if is_family(among, reader.context):
        return Compare((Number(0), value, Name("algorithms")), ("<=", "<"))
    if among.peek().font or not reader.context.knows("algorithms"):
        raise Misplaced(
            "this set is unknown; write a range with inequalities", among.peek().position
        )
    return Compare((Call("member", (value, read_set(reader, among))), Number(1)), ("==",))
