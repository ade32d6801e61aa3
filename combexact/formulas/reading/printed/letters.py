"""The papers' letters in a claim: the samples, the choice, errors on a set, and the sets of A."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, lru_cache

from combexact.formulas.quantity_symbols import (
    BY_NUMBER,
    SYMBOLS,
    is_object_name,
    shifted,
    stem_of,
)
from combexact.formulas.reading import ranges
from combexact.formulas.reading.context import Context
from combexact.formulas.reading.printed.quantities import without_setting
from combexact.formulas.reading.printed.reader import Reader
from combexact.formulas.reading.printed.sets import (
    FAMILY,
    is_own,
    object_of,
    read_object,
    read_objects,
)
from combexact.formulas.reading.printed.tokens import Tokens
from combexact.formulas.simplifying.tidy import tidy
from combexact.syntax.building import ONE
from combexact.syntax.plain import read_plain
from combexact.syntax.tree import (
    ALL_ALGORITHMS,
    Add,
    Call,
    Name,
    Neg,
    Node,
    children,
    free_names,
    substitute,
)
from combexact.theory.family import Label
from combexact.theory.signatures import DEFINED

# A node, and the exponent that is left over.
_Read = tuple[Node, Tokens | None] | None
# The sets of algorithms that have a superscript, with or without the subscript L.
_FAMILIES = {
    ("", r"\cdot"): "distinct", ("L", "l"): "local", ("L", r"l\cdot"): "local_distinct",
}  # fmt: skip


@cache
def _quantities() -> Mapping[tuple[str, int], str]:
    """By their letter and their number of arguments, those whose symbol is no more than that."""
    found = {}
    for name, text in SYMBOLS.items():
        symbol = read_plain(text)
        is_plain = all(isinstance(x, Name) or x == read_plain("x_(i)") for x in children(symbol))
        if isinstance(symbol, Name | Call) and symbol.name != "abs" and is_plain:
            found[symbol.name, len(children(symbol))] = name
    return found


@lru_cache(maxsize=2**6)
def _numbers_of_names(labels: tuple[Label, ...]) -> Mapping[str, Node]:
    """The number that each name such as a'_j stands for, where the subscript j counts along."""
    found = {}
    for label in labels or [BY_NUMBER]:
        number = tidy(Add((Name("a"), Name("j"), *map(Neg, label.subscripts))))
        if len(label.subscripts) == 1 and "a" not in free_names(number):
            found[stem_of(label.letter)] = number
    return found


def renamed(use: Name | Call, context: Context) -> Name | Call:
    """The quantity whose whole symbol is this name, as A and width are, or else the same."""
    name = _quantities().get((use.name, 0), "")
    if not context.offers(name) or context.hides(use.name):
        return use
    return context.call(name, *children(use))


def read_letter(reader: Reader, stem: str, lower: Tokens | None, upper: Tokens | None) -> _Read:
    """What the letter means with these scripts, unless the user has given it a meaning."""
    context = reader.context
    if not context.has_sets or context.naming:
        return None
    if context.hides_subscripted(stem) if lower else is_own(stem, context):
        return None
    above = upper.spelled() if upper else ""
    if stem in FAMILY and not is_own(stem, context):
        return _of_family(reader, lower, upper)
    if stem in ("X", "Xbar", "Xbb", "Xcal") and (sample := _sample(reader, stem, lower, above)):
        return sample, None
    if stem == "mu" and not (lower or upper) and (train := _argument_of_method(reader)):
        return context.call("mu", train), None
    if stem == "delta" and lower and lower.spelled() == "mu" and not context.hides("mu"):
        train = _argument_of_method(reader) or context.call("X")
        return context.call("deviation", context.call("mu", train), train), upper
    if lower:
        found = _with_subscripts(reader, stem, lower)
    else:
        found = None if upper or not reader.tokens.opens() else _with_arguments(reader, stem)
    return None if found is None else (found, upper)


def _sample(reader: Reader, stem: str, lower: Tokens | None, above: str) -> Node | None:
    r"""X, \bar X and \mathbb{X}. In 2004 they are X^l, X^k and X^L, and X_n^l is the n-th split."""
    context = reader.context
    if (stem, above) in (("X", "L"), ("Xbb", ""), ("Xbb", "L"), ("Xcal", "")):
        return None if lower else context.call("all_objects")
    is_test = (stem, above) in (("X", "k"), ("Xbar", ""), ("Xbar", "k"))
    if not (is_test or (stem, above) in (("X", "l"), ("X", ""))) or (lower and not above):
        return None
    if lower:
        train: Node = context.call("split", shifted(reader.read(lower), -1))
    elif "X" in context.indices:
        # X is the parameter of a definition.
        train = Name("X")
    else:
        return context.call("Xbar" if is_test else "X")
    return context.call("without", context.call("all_objects"), train) if is_test else train


def _argument_of_method(reader: Reader) -> Node | None:
    r"""The train set in \mu X, \mu(X) or \mu(A, X)."""
    tokens = reader.tokens
    if tokens.opens():
        start = tokens.at
        arguments = tokens.round_bracket().listed()
        if len(arguments) == 2 and not without_setting(arguments[:1], reader.context):
            del arguments[0]
        if len(arguments) == 1:
            return read_objects(reader, arguments[0])
        tokens.at = start
    elif tokens.peek().name in ("X", "Xbar"):
        start = tokens.at
        tokens.take(), tokens.scripts()
        return read_objects(reader, Tokens(tokens.items[start : tokens.at], tokens.end))
    return None


def _of_family(reader: Reader, lower: Tokens | None, upper: Tokens | None) -> _Read:
    """A, the local family, one algorithm for each error vector, and the best ones on a set."""
    context, every = reader.context, ranges.Range("a", *ALL_ALGORITHMS)
    scripts = (lower.spelled() if lower else "", upper.spelled() if upper else "")
    if name := _FAMILIES.get(scripts):
        if reader.tokens.opens() and not without_setting(reader.tokens.ahead().listed(), context):
            reader.tokens.round_bracket()
        return ranges.set_of(context, every, [ranges.holds(context.call(name, Name("a")))]), None
    if lower:
        return None
    if not upper and reader.tokens.opens() and reader.tokens.peek(1).name == "X":
        train = read_objects(reader, reader.tokens.round_bracket())
        return ranges.fewest_errors(context, train), None
    return context.call("all_algorithms"), upper


def _with_subscripts(reader: Reader, stem: str, lower: Tokens) -> Node | None:
    """u_a, X_{a,v}, w_i, V_a, and an algorithm's name such as a_d."""
    context, parts = reader.context, lower.listed()
    if (quantity := renamed(whole := Name(f"{stem}_{lower.spelled()}"), context)) != whole:
        return quantity
    names = {} if context.labels is None or parts[1:] else _numbers_of_names(context.labels)
    if number := names.get(f"{stem}_"):
        return substitute(number, {"j": reader.read(lower)})
    if lower.shape == "aa" and lower.spelled(1) != "mu" and (f"{stem}_", 2) in _quantities():
        parts = [Tokens([token], lower.end) for token in lower.items]
    name = "terms" if stem == "V" else _quantities().get((f"{stem}_", len(parts)), "")
    if not context.offers(name) or len(parts) != len(DEFINED[name].arguments):
        return None
    if DEFINED[name].arguments == ("i",):
        itself = object_of(reader, lower) if is_object_name(lower.spelled(1)) else None
        return Call(name, (itself or shifted(reader.read(lower), -1),))
    # In a definition u_j may be an entry of a vector, and anywhere u_1 is a name.
    is_entry = context.own and parts[0].is_one_symbol and parts[0].peek().name not in ("a", "b")
    is_algorithm = ranges.between(ALL_ALGORITHMS[0], Name(parts[0].spelled()), ALL_ALGORITHMS[1])
    if (is_entry and is_algorithm not in context.ranges) or not lower.shape.strip("0"):
        return None
    use = Call(name, tuple(map(reader.read, parts)))
    return context.call("span", ONE, use) if stem == "V" else use


def _with_arguments(reader: Reader, stem: str) -> Node | None:
    r"""n(a, S), \nu(a, S), \delta(a, X) and I(a, x)."""
    context, tokens, start = reader.context, reader.tokens, reader.tokens.at
    parts = tokens.round_bracket().listed()
    if stem == "delta" and [x.spelled() for x in parts[1:]] == ["X", "Xbar"]:
        parts.pop()
    name = _quantities().get((stem, len(parts)), "")
    if (
        len(parts) != 2
        or not context.offers(name)
        or (name != "rate" and not without_setting(parts[1:], context))
    ):
        tokens.at = start
        return None
    first, second = parts
    if name == "error":
        if (
            object_of(reader, first)
            and second.spelled() == f"{second.spelled(1)}({first.spelled()})"
        ):
            # I(x, a(x)), as in 2004.
            first, second = Tokens(second.items[:1], second.end), first
        return Call(name, (reader.read(first), read_object(reader, second)))
    objects = read_objects(reader, second)
    is_method = first.spelled() == "mu" and name == "deviation" and context.offers("mu")
    algorithm = Call("mu", (objects,)) if is_method else reader.read(first)
    return Call(name, (algorithm, objects))
