"""Sets as papers write them: of whole numbers, of algorithms and of objects."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import reduce

from combexact.formulas.quantity_symbols import ALL_OBJECTS, is_object_name, shifted
from combexact.formulas.reading import ranges
from combexact.formulas.reading.context import Context
from combexact.formulas.reading.printed.reader import Reader
from combexact.formulas.reading.printed.tokens import Tokens
from combexact.formulas.reading.ranges import WHOLE, Range, between, holds, sort_of
from combexact.syntax.building import ONE, ZERO, all_of, equal
from combexact.syntax.checks import Misplaced
from combexact.syntax.tree import (
    ALL_ALGORITHMS,
    Call,
    Compare,
    Name,
    Node,
    Not,
    Number,
    children,
    is_condition,
    joined,
)
from combexact.theory.signatures import ALGORITHMS, OBJECTS

FAMILY = ("A", "Abb", "Acal")
# The signs of the conditions that `read_set_relation` always reads.
INCLUSIONS = (r"\in", r"\notin", r"\subseteq", r"\supseteq")
SUCH_THAT = (":", r"\mid", ";")
_OPERATIONS = {r"\cup": "union", r"\cap": "common", r"\setminus": "without"}
_EMPTY = Call("span", (ONE, ZERO))
_BEST = re.compile(r"\\?[Aa]rg\\?(min|max)")
# These may have either sort, and so are read after the sets beside them.
_READ_LATE = {r"\{": 1, r"\emptyset": 2}
_NAMING = Context(naming=True)


def is_own(name: str, context: Context) -> bool:
    """Whether the claim gives a letter such as A another meaning. A partition of A leaves it."""
    return context.hides(name) and not (name in context.sets and name in context.functions)


def is_family(tokens: Tokens, context: Context) -> bool:
    return (name := tokens.spelled()) in FAMILY and not is_own(name, context)


def object_of(reader: Reader, tokens: Tokens) -> Node | None:
    """The number, from 0, of the object that this is: x_1, x_i, or x itself."""
    context, rest = reader.context, tokens.trimmed()
    if not (context.has_sets and rest.peek().name == "x" and rest.take()):
        return None
    if is_object_name(name := "x" + rest.spelled().replace("'", "prime")):
        limits = {children(x)[::2] for x in context.ranges if children(x)[1] == Name(name)}
        is_number = limits - {ALL_OBJECTS} or name in context.sizes
        return None if is_number or context.arity(name) is not None else Name(name)
    if context.hides_subscripted("x") or not rest.skip("_"):
        return None
    number = rest.argument()
    return None if rest else shifted(reader.read(number), -1)


def read_object(reader: Reader, tokens: Tokens) -> Node:
    if (number := object_of(reader, tokens)) is None:
        advice = r"write x_i for the object i, counted from 1, or x in \sum_{x \in X}"
        raise Misplaced(f"this is not an object; {advice}", tokens.peek().position)
    return number


def is_set(tokens: Tokens, context: Context) -> bool:
    """Whether it has a set's own signs. A lone letter is read as any other is."""
    if not context.has_sets or tokens.split(["|"])[1]:
        return False
    if (inside := tokens.within(r"\{")) is not None:
        is_one = inside.is_one_symbol or inside.spelled(2) == "x_"
        return is_one or bool(inside.split([",", *SUCH_THAT, r"\in"])[1])
    is_empty = tokens.spelled() == r"\emptyset"
    return is_empty or bool(tokens.split(_OPERATIONS)[1] or _BEST.match(tokens.spelled(2)))


def read_set(reader: Reader, tokens: Tokens, sort: str = "") -> Node:
    """A set, or one algorithm. `sort` is that of its members, if its place tells."""
    parts, signs = tokens.split(_OPERATIONS)
    if not signs:
        return _one_set(reader, tokens, sort)
    if len({sign.text for sign in signs}) > 1:
        raise Misplaced("the order of these operations is unclear; add brackets", signs[1].position)
    sets = _alike(reader, parts, sort)
    if signs[0].text == r"\cup" and WHOLE[ALGORITHMS] in sets:
        advice = 'to add an algorithm to a part of it, give subsets = ["A"]'
        raise Misplaced(f"A is the whole family; {advice}", signs[0].position)
    return reduce(lambda x, y: reader.context.call(_OPERATIONS[signs[0].text], x, y), sets)


def _alike(reader: Reader, parts: list[Tokens], sort: str = "") -> list[Node]:
    """Sets of one sort, which those in braces take from the others."""
    sets: dict[int, Node] = {}
    for place, part in sorted(enumerate(parts), key=lambda x: _READ_LATE.get(x[1].peek().text, 0)):
        sets[place] = read_set(reader, part, sort)
        sort = sort or sort_of(sets[place], reader.context)
    if sort == OBJECTS:
        for place in sets:
            _check_objects(reader, sets[place], parts[place])
    return [unbraced(sets[place]) for place in sorted(sets)]


def _check_objects(reader: Reader, found: Node, tokens: Tokens) -> None:
    is_pending = reader.context.is_pending(getattr(found, "name", ""))
    if sort_of(found, reader.context) != OBJECTS and not is_pending:
        advice = r"write X, \bar X, \mathbb{X}, or the objects in braces, as in \{x_1\}"
        raise Misplaced(f"this is not a set of objects; {advice}", tokens.items[0].position)


def read_objects(reader: Reader, tokens: Tokens) -> Node:
    _check_objects(reader, found := read_set(reader, tokens, OBJECTS), tokens)
    return found


def unbraced(node: Node) -> Node:
    """An algorithm stands for the set that holds it alone."""
    match node:
        case Call("span", (first, last)) if first == last:
            return first
    return node


def _one_set(reader: Reader, tokens: Tokens, sort: str) -> Node:
    context, position = reader.context, tokens.peek().position
    if is_family(tokens, context):
        return WHOLE[ALGORITHMS]
    if tokens.spelled() == r"\emptyset":
        return context.call("objects" if sort == OBJECTS else "span", ONE, ZERO)
    if (inside := tokens.within("(")) is not None:
        return read_set(reader, inside, sort)
    if (inside := tokens.within(r"\{")) is not None:
        return _in_braces(reader, inside, sort)
    if _BEST.match(tokens.spelled(2)):
        return _best(reader, tokens)
    if tokens.spelled() in context.sizes:
        advice = r"write \{..\} for the algorithm with that number, or \cdot for a product"
        raise Misplaced(f"{tokens.spelled()} is a size, not an algorithm; {advice}", position)
    is_lone = re.fullmatch(r"0+|a'*(_([a0]|\{[^{}]*\})|\(.*\))?", tokens.shape)
    is_one = is_lone or tokens.trimmed().notation(context.notations)
    if is_one or (context.has_sets and tokens.peek().name):
        node = reader.read(tokens)
        is_chosen = isinstance(node, Call) and node.name == "mu"
        is_named = isinstance(node, Name | Number | Call) or tokens.items[0].name == "a"
        if (is_one and is_named) or is_chosen or sort_of(node, context):
            return node
    advice = r"write A for the family, a for an algorithm, or \cdot for a product"
    raise Misplaced(f"this is not an algorithm or a set of them; {advice}", position)


def _in_braces(reader: Reader, inside: Tokens, sort: str) -> Node:
    context = reader.context
    if inside.split([r"\in"])[1]:
        first, *rest = inside.split(SUCH_THAT)[0]
        if not rest and (bars := inside.split(["|"])[0])[1:]:
            first, rest = bars[0], [Tokens(inside.items[len(bars[0].items) + 1 :], inside.end)]
        among, conditions = _one_range(reader, first), [x for part in rest for x in listed(part)]
        inner = replace(reader, context=among.inside(context))
        return ranges.set_of(context, among, [read_condition(inner, x) for x in conditions])
    items = inside.listed()
    if sort == OBJECTS or (not sort and object_of(reader, items[0]) is not None):
        if items[2:] and items[-2].spelled() == r"\dots" and not items[4:]:
            ends = [read_object(reader, x) for x in (*items[:-2], items[-1])]
            is_spaced = ends[2:] and ends[1] != shifted(ends[0], 1)
            return (
                context.call("spaced", *ends)
                if is_spaced
                else context.call("objects", ends[0], ends[-1])
            )
        sets: list[Node] = [context.call("only", read_object(reader, x)) for x in items]
    elif limits := listed_limits(reader, inside):
        return context.call("span", *limits)
    elif len(sets := [*reader.read_list(inside)]) == 1:
        return context.call("span", sets[0], sets[0])
    return reduce(lambda x, y: context.call("union", x, y), sets)


def _best(reader: Reader, tokens: Tokens) -> Node:
    r"""The set \arg\min_{a \in A} f(a)."""
    start, kind = tokens.peek(), "Min" if "min" in tokens.spelled(2) else "Max"
    tokens.at += 1 if _BEST.match(tokens.spelled(1)) else 2
    lower, upper = tokens.scripts()
    if lower is None or upper:
        raise Misplaced(r"this needs a range; write _{a \in A}", start.position)
    among = _one_range(reader, lower)
    term = reader.read(tokens, among.inside(reader.context))
    best = ranges.folded(reader.context, kind, term, [among], [])
    return ranges.set_of(reader.context, among, [equal(term, best)])


def _one_range(reader: Reader, tokens: Tokens) -> Range:
    variable, *among = tokens.split([r"\in"])[0]
    if len(among) != 1:
        advice = r"write \{a \in A : condition\}"
        raise Misplaced(f"this is not a range; {advice}", tokens.peek().position)
    return read_members(reader, variable, among[0])


def read_index(reader: Reader, tokens: Tokens) -> str:
    position = tokens.peek().position
    if not isinstance(index := reader.read(tokens.trimmed(), _NAMING), Name):
        raise Misplaced("an index must be a name", position)
    return index.name


def read_members(reader: Reader, variable: Tokens, among: Tokens) -> Range:
    """The range of an index over a set of algorithms or objects. That of x_i is that of i."""
    context, index = reader.context, read_index(reader, variable)
    if is_family(among, context):
        return Range(index, *ALL_ALGORITHMS)
    is_empty = among.spelled() == r"\emptyset" and variable.peek().name == "x"
    whole = read_set(reader, among, OBJECTS * is_empty)
    is_pending = context.is_pending(getattr(whole, "name", "")) and variable.peek().name == "x"
    if is_object_name(index) or not (is_pending or sort_of(whole, context) == OBJECTS):
        return ranges.members(context, index, whole)
    if not index.startswith("x_") or context.hides_subscripted("x"):
        advice = "call it x, or x_i for the object i, counted from 1"
        raise Misplaced(f"{index} would be an object; {advice}", variable.peek().position)
    own = ranges.members(context, index := index.removeprefix("x_"), whole, OBJECTS)
    return replace(own, counts_from_one=True)


def listed(conditions: Tokens) -> list[Tokens]:
    r"""Conditions apart at their commas. One such as d = 1, \dots, D stays whole."""
    return [conditions] if conditions.split([r"\dots"])[1] else conditions.trimmed().listed()


def read_condition(reader: Reader, tokens: Tokens) -> Node:
    position = tokens.peek().position
    if not is_condition(node := reader.read(tokens)):
        raise Misplaced("a condition is missing", position)
    return node


def listed_limits(reader: Reader, values: Tokens) -> tuple[Node, Node] | None:
    r"""The limits of 0, \dots, n or of 0, 1, \dots, n."""
    items = values.listed()
    if len(items) < 3 or items[-2].spelled() != r"\dots":
        return None
    low, *steps = map(reader.read, items[:-2])
    for i, step in enumerate(steps, 1):
        if step != shifted(low, i):
            raise Misplaced("an index must rise in steps of 1", items[i].items[0].position)
    return low, reader.read(items[-1])


def read_set_relation(reader: Reader, left: Tokens, sign: str, right: Tokens) -> Node | None:
    r"""An inclusion, a membership, a = \arg\min, or the order of two objects."""
    context = reader.context
    if sign in (r"\subseteq", r"\supseteq"):
        sides = [left, right] if sign == r"\subseteq" else [right, left]
        return holds(context.call("within", *_alike(reader, sides)))
    if sign in INCLUSIONS:
        inside = _is_member(reader, left, right)
        return inside if sign == r"\in" else Not(inside)
    if sign == "=" and context.has_sets and _BEST.match(right.spelled(2)):
        value, best = reader.read(left), read_set(reader, right)
        is_whole = sort_of(value, context)
        return (
            compared(context, value, "==", best)
            if is_whole
            else ranges.membership(context, value, best)
        )
    return _in_order(reader, left, sign, right)


def _in_order(reader: Reader, left: Tokens, sign: str, right: Tokens) -> Node | None:
    context = reader.context
    if left.peek().name != "x" or (context.own and not context.offers("precedes")):
        return None
    first, second = (object_of(reader, side) for side in (left, right))
    if first is None or second is None:
        return None
    is_bound = between(ZERO, first, ALL_OBJECTS[1]) in context.ranges and context.offers("precedes")
    if not (sign == r"\preceq" or is_bound or "_" in left.shape + right.shape):
        return None
    if sign in ("=", r"\ne"):
        return Compare((first, second), ("==" if sign == "=" else "!=",))
    if not context.offers("precedes"):
        message = "the objects have no order here; compare their numbers, as in i < j"
        raise Misplaced(message, left.peek().position)
    below = holds(Call("precedes", (second, first) if sign in (">", r"\ge") else (first, second)))
    return all_of([below, *[Compare((first, second), ("!=",))] * (sign in ("<", ">"))])


def compared(context: Context, left: Node, operator: str, right: Node) -> Node:
    """That two sets are equal, or that they differ."""
    if _EMPTY in (left, right):
        size = ranges.size_of(context, right if left == _EMPTY else left)
        return Compare((size, ZERO), ("==" if operator == "==" else ">",))
    same = all_of(holds(context.call("within", *pair)) for pair in ((left, right), (right, left)))
    return same if operator == "==" else Not(same)


def _is_member(reader: Reader, member: Tokens, among: Tokens) -> Node:
    """The condition that it is in an interval, in a list, or in a set."""
    context, position = reader.context, among.peek().position
    for bracket, sign in (("[", "<="), ("(", "<")):
        if (inside := among.within(bracket)) is not None and len(inside.listed()) == 2:
            low, high = reader.read_list(inside)
            return Compare((low, reader.read(member), high), (sign, sign))
    inside = among.within(r"\{")
    if inside and not inside.split([r"\in"])[1] and object_of(reader, inside.listed()[0]) is None:
        value = reader.read(member)
        if limits := listed_limits(reader, inside):
            return between(limits[0], value, limits[1])
        return joined("or", [equal(value, x) for x in reader.read_list(inside)])
    if is_family(among, context):
        return Compare((ZERO, reader.read(member), Name("algorithms")), ("<=", "<"))
    if not context.has_sets or among.spelled() in ("Zbb", "Nbb", "Rbb"):
        raise Misplaced("this set is unknown; write a range with inequalities", position)
    is_numbered = member.spelled(2) == "x_" and not context.hides_subscripted("x")
    whole = read_set(reader, among, OBJECTS * is_numbered)
    is_pending = context.is_pending(getattr(whole, "name", "")) and member.peek().name == "x"
    has_objects = is_pending or sort_of(whole, context) == OBJECTS
    value = read_object(reader, member) if has_objects else reader.read(member)
    return ranges.membership(context, value, whole)
