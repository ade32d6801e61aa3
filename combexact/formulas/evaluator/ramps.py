"""Rewriting a formula so that eps enters only through step functions of linear terms.

Afterwards `eps` is only ever the last argument of @floors, @signs or @ramp, after an intercept and
a slope. There it stands for a whole window of thresholds.
"""

from combexact.formulas.evaluator.run import is_small
from combexact.formulas.evaluator.steps import Unfit
from combexact.syntax.tree import (
    FUNCTIONS,
    Add,
    Call,
    Compare,
    Div,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Pow,
    VectorSum,
    bound_names,
    children,
    free_names,
    joined,
    map_children,
    substitute,
    walk,
)

EPS = Name("eps")
_ZERO, _ONE = Number(0), Number(1)


def varies(node: Node) -> bool:
    return "eps" in free_names(node)


def stepped(node: Node) -> Node:
    """The same function of eps. It raises `Unfit` for what may not be a rational step function."""
    if node == EPS or _is_unusual(node):
        raise Unfit
    match node:
        case Call("H", (*sizes, last)):
            return Call("H", (*map(stepped, sizes), _floor(last)))
        case _ if not varies(node):
            pass
        case Call("floor", (operand,)):
            return _floor(operand)
        case Call("ceil", (operand,)):
            return Neg(_floor(Neg(operand)))
        case Compare((_, _, _, *_)):
            return joined("and", [*map(stepped, node.links)])
        case Compare((left, right), signs) if ramp := _ramp("@signs", Add((left, Neg(right)))):
            return Compare((ramp, _ZERO), signs)
        case Call(name, (*others, last)) if name not in FUNCTIONS and varies(last):
            if (ramp := _ramp("@ramp", last)) and not any(map(varies, others)):
                return Call(name, (*map(stepped, others), ramp))
    return map_children(node, stepped)


def _is_unusual(node: Node) -> bool:
    match node:
        case Number(value):
            return not is_small(value)
        case Call("exp" | "log" | "sqrt"):
            return True
        case Pow(_, exponent):
            numbers = (x.value for x in walk(exponent) if isinstance(x, Number))
            return isinstance(exponent, Div) or any(x.denominator != 1 for x in numbers)
        case VectorSum() if any(map(varies, children(node)[1:])):
            return True
    return "eps" in bound_names(node)


def _floor(node: Node) -> Node:
    if isinstance(node, Call) and node.name in ("min", "max"):
        return map_children(node, _floor)
    return (varies(node) and _ramp("@floors", node)) or Call("floor", (stepped(node),))


def _ramp(name: str, node: Node) -> Node | None:
    if slope := _slope(node):
        return Call(name, (stepped(substitute(node, {"eps": _ZERO})), stepped(slope), EPS))
    return None


def _slope(node: Node) -> Node | None:
    """Of a formula in eps, if that is plainly linear."""
    slopes = [_slope(part) for part in children(node) if varies(part)]
    if len(linear := tuple(filter(None, slopes))) < len(slopes):
        return None
    match node:
        case Name():
            return _ONE
        case Add():
            return Add(linear)
        case Neg():
            return Neg(*linear)
        case Mul(factors) if len(linear) == 1:
            return Mul((*(x for x in factors if not varies(x)), *linear))
        case Div(_, bottom) if not varies(bottom):
            return Div(linear[0], bottom)
    return None
