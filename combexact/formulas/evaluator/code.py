"""From a tree to closures, as in Feeley and Lapalme, "Using closures for code generation".

A short expression of small rationals is `light`: its value is small too, so it takes Python's own
operators. Any other goes through the `Run`, which counts its work and checks its size.
"""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial, reduce
from typing import NamedTuple

from gmpy2 import mpq

from combexact.errors import InputError
from combexact.exact import counts, real
from combexact.exact.real import Value
from combexact.formulas.evaluator import folds
from combexact.formulas.evaluator.products import ProductSum, product_sum
from combexact.formulas.evaluator.run import Closure, Code, Run, is_small, size
from combexact.syntax import tree as syntax
from combexact.syntax.tree import Node
from combexact.syntax.values import RELATIONS, whole

# Weights are work: that of one operation, and the most that a light expression may have.
_STEP = 100
_LIGHT_BELOW = 128 * _STEP
_HEAVY_STEP = 500
_KEPT_BITS, _KEPT_LONG = 1 << 16, 64
_LIGHT_EXPONENTS = [*map(syntax.Number, range(5))]

_LIGHT_FUNCTIONS: Mapping[str, Callable[..., Value]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "abs": abs,
}


class Context(NamedTuple):
    """The names whose values are not small, and the index of the innermost sum."""

    large: frozenset[str] = frozenset()
    innermost: str | None = None


def compiled(node: Node, context: Context) -> Code:
    match node:
        case syntax.Number(value):
            return Code(lambda run: value, frozenset(), _STEP, is_small(value))
        case syntax.Add(()) | syntax.Mul(()):
            return compiled(syntax.Number(int(isinstance(node, syntax.Mul))), context)
        case syntax.Name(name):
            light = name not in context.large
            return Code(operator.itemgetter(name), frozenset([name]), _STEP, light)
        case syntax.Fold() | syntax.VectorSum():
            return _fold(node, context)
    parts = [compiled(child, context) for child in syntax.children(node)]
    names = frozenset().union(*(part.names for part in parts))
    if isinstance(node, syntax.Call) and node.name not in syntax.FUNCTIONS:
        names |= {node.name}
    weight = _STEP + sum(part.weight for part in parts)
    if isinstance(node, syntax.Pow) and node.exponent in _LIGHT_EXPONENTS:
        weight += 3 * parts[0].weight
    light = weight < _LIGHT_BELOW and all(part.light for part in parts)
    varies = context.innermost in names
    closures = [_kept(part, context) if varies else part.value for part in parts]
    nested = any(part.nested for part in parts)
    if light and (closure := _light(node, closures)):
        metered = any(part.metered for part in parts)
        return Code(closure, names, weight, light=True, metered=metered, nested=nested)
    if isinstance(node, syntax.Call) and node.name in ("C", "H", "h"):
        closures = [x if part.light else _read(x) for part, x in zip(parts, closures, strict=True)]
    truth = syntax.is_condition(node) or isinstance(node, syntax.Bracket)
    weight += _HEAVY_STEP * len(parts)
    return Code(_heavy(node, closures), names, weight, light=truth, metered=True, nested=nested)


def _kept(part: Code, context: Context) -> Closure:
    """The part's closure, which runs once in a sum if the index does not affect it."""
    value, light = part.value, part.light
    if context.innermost in part.names or part.weight <= 2 * _STEP:
        return value

    def kept(run: Run) -> Value:
        constants = run.constants
        if value in constants:
            return constants[value]
        found = value(run)
        if light or len(constants) < _KEPT_LONG or size(found) < _KEPT_BITS:
            constants[value] = found
        return found

    return kept


def _read(argument: Closure) -> Closure:
    """An argument that may be long, with the work of rounding it counted."""
    return lambda run: run.apply(lambda value: value, argument(run))


def _light(node: Node, parts: list[Closure]) -> Closure | None:
    match node:
        case syntax.Add():
            return reduce(lambda a, b: lambda run: a(run) + b(run), parts)
        case syntax.Mul():
            return reduce(lambda a, b: lambda run: a(run) * b(run), parts)
        case syntax.Neg():
            return _applied(operator.neg, parts)
        case syntax.Div():
            return _applied(real.divide, parts)
        case syntax.Pow(_, exponent) if exponent in _LIGHT_EXPONENTS:
            return _applied(real.power, parts)
        case syntax.Call("min" | "max"):
            return _applied(min if node.name == "min" else max, parts)
        case syntax.Call(name) if name in _LIGHT_FUNCTIONS:
            return _applied(_LIGHT_FUNCTIONS[name], parts)
        case syntax.Compare(_, (relation,)):
            return _applied(RELATIONS[relation], parts)
        case syntax.Compare(_, relations):
            return _comparison([RELATIONS[x] for x in relations], parts, metered=False)
        case syntax.Bracket() | syntax.Not() | syntax.Logic():
            return _logic(node, parts)
    return None


def _logic(node: Node, parts: list[Closure]) -> Closure:
    if not isinstance(node, syntax.Logic):
        return _applied(int if isinstance(node, syntax.Bracket) else operator.not_, parts)
    decisive = node.operator == "or"

    def holds(run: Run) -> bool:
        for part in parts:
            if bool(part(run)) is decisive:
                return decisive
        return not decisive

    return holds


def _heavy(node: Node, parts: list[Closure]) -> Closure:
    match node:
        case syntax.Add():
            return _reduced(Run.add, parts)
        case syntax.Mul():
            return _reduced(Run.multiply, parts)
        case syntax.Div():
            return _reduced(Run.divide, parts)
        case syntax.Pow():
            return _reduced(Run.power, parts)
        case syntax.Neg():
            return _reduced(Run.multiply, [*parts, lambda run: -1])
        case syntax.Compare(_, relations):
            return _comparison([RELATIONS[x] for x in relations], parts, metered=True)
        case syntax.Call(name):
            return _call(name, parts)
    return _logic(node, parts)


def _call(name: str, parts: list[Closure]) -> Closure:
    match name:
        case "C":
            return _binomial(*parts)
        case "H" | "h":
            return _hypergeometric(name, *parts)
        case "factorial":
            return lambda run: run.factorial(parts[0](run))
        case "sqrt":
            return _reduced(Run.power, [*parts, lambda run: mpq(1, 2)])
        case "exp" | "log":
            function = real.exp if name == "exp" else real.log
            return lambda run: run.transcendental(function, parts[0](run))
        case "min" | "max":
            return _reduced(folds.COMBINE[name.title()], parts)
        case _ if name in _LIGHT_FUNCTIONS:
            return lambda run: run.apply(_LIGHT_FUNCTIONS[name], parts[0](run))

    def given(run: Run) -> Value:
        function: Callable[..., Value] | Value | None = run.get(name)
        if not callable(function):
            raise InputError(f"{name} is not a function")
        return function(*[part(run) for part in parts])

    return given


def _binomial(upper: Closure, lower: Closure) -> Closure:
    def binomial(run: Run) -> Value:
        n, j = upper(run), lower(run)
        if type(n) is not int or type(j) is not int:
            n, j = whole(n, "an argument of C"), whole(j, "an argument of C")
        if n < counts.FEW_OBJECTS:
            return math.comb(n, j) if 0 <= j <= n else 0
        return run.binomials(n, j, binomial)

    return binomial


def _hypergeometric(name: str, *parts: Closure) -> Closure:
    role = f"an argument of {name}"
    objects, chosen, marked, last = parts

    def probability(run: Run) -> Value:
        L, l, m, z = objects(run), chosen(run), marked(run), last(run)
        if not type(L) is type(l) is type(m) is int:
            L, l, m = whole(L, role), whole(l, role), whole(m, role)
        if name == "h":
            return counts.h(L, l, m, whole(z, role), run.spend)
        if L < counts.FEW_OBJECTS:
            return counts.H(L, l, m, z)
        return counts.H(L, l, m, z, run.spend, run.tails(probability).counts)

    return probability


def _applied(function: Callable[..., Value], parts: Sequence[Closure]) -> Closure:
    match parts:
        case [only]:
            return lambda run: function(only(run))
        case [first, second]:
            return lambda run: function(first(run), second(run))
    return lambda run: function(*[part(run) for part in parts])


def _reduced(combine: folds.Combine, parts: Sequence[Closure]) -> Closure:
    """Combines as it goes, so that many long operands are never held at once."""
    first, *rest = parts

    def reduced(run: Run) -> Value:
        value = first(run)
        for part in rest:
            value = combine(run, value, part(run))
        return value

    return reduced


def _comparison(
    relations: list[Callable[[Value, Value], bool]], parts: list[Closure], *, metered: bool
) -> Closure:
    first, links = parts[0], list(zip(relations, parts[1:], strict=True))

    def holds(run: Run) -> bool:
        left = first(run)
        for relation, part in links:
            right = part(run)
            if not (run.apply(relation, left, right) if metered else relation(left, right)):
                return False
            left = right
        return True

    return holds


def _fold(node: syntax.Fold | syntax.VectorSum, context: Context) -> Code:
    bound, *_ = names_bound = syntax.bound_names(node)
    parts = [
        compiled(child, Context(context.large - {name}, name if name == bound else None))
        for child, name in zip(syntax.children(node), names_bound, strict=True)
    ]
    names = frozenset().union(*(p.names - {x} for p, x in zip(parts, names_bound, strict=True)))
    weight = 20 * _STEP + sum(part.weight for part in parts[1:])
    code = partial(Code, names=names, weight=weight, light=False, metered=True, nested=True)
    if isinstance(node, syntax.VectorSum):
        return code(partial(folds.vector_sum, node, parts))

    @cache
    def products() -> ProductSum | None:
        inside = Context(context.large - {node.index}, node.index)
        return product_sum(node.term, node.index, partial(compiled, context=inside))

    @cache
    def with_large_index() -> Code:
        return compiled(node.term, Context(context.large | {node.index}, node.index))

    (term, low, high), repeated = parts, context.innermost in names
    loop = folds.Loop(node, term, low, high, repeated, products, with_large_index)
    return code(loop.value, loop=loop)
