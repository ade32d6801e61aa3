"""From a tree to Python functions, for a formula that is asked at many small points, for every eps.

Each sum and each step function becomes a function of its largest parts that do not vary within it,
as in Hughes, "Super-combinators". So those parts leave the loop, and the function is remembered for
all the points and all the formulas that give it the same values.

The source holds only operators, digits and names of our own. It may evaluate more than the ordinary
evaluator would, and leaves to that one whatever is large or has no value.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from gmpy2 import mpq

from combexact.errors import CombexactError
from combexact.formulas.evaluator import small
from combexact.formulas.evaluator.ramps import EPS, stepped, varies
from combexact.formulas.evaluator.steps import Unfit, merged, weighted_sum
from combexact.syntax import tree as syntax
from combexact.syntax.tree import (
    Add,
    Call,
    Div,
    Fold,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    VectorSum,
    free_names,
)

_MOST_NODES = 2_000
_ONE = Number(1)
_OPERATORS = {x: f" {x} " for x in (*syntax.OPPOSITE, "and", "or")}
# An irrational value is among the causes of a TypeError, since it has no hash.
_SETBACKS = (CombexactError, ArithmeticError, TypeError, ValueError, RecursionError)


@lru_cache(maxsize=2**10)
def generated(node: Node, names: tuple[str, ...]) -> Callable[..., Any] | None:
    """The formula as a function of the names' values, unless it is no rational step function.

    The value of `eps` is a `Window`. The function gives a constant or `Steps`, or raises `Unfit`.

    >>> from combexact.formulas.parse import parse
    >>> count = generated(parse("Sum([j <= n*eps], (j, 1, n))"), ("n", "eps"))
    >>> count(3, ((0, True), (1, False))).values
    [0, 1, 2]
    """
    if any(islice(syntax.walk(node), _MOST_NODES, None)):
        return None
    try:
        writer = _Writer({name: f"a{n}" for n, name in enumerate(names)})
        function = writer.function(writer.names.values(), writer.code(stepped(node)))
    except (Unfit, RecursionError, SyntaxError, MemoryError):
        return None

    def guarded(*values: Any) -> Any:
        small.terms.count = 0
        try:
            return function(*values)
        except _SETBACKS:
            raise Unfit from None

    return guarded


class _Writer:
    """Writes one function. What uses none of its own `names` is an argument from the `caller`."""

    def __init__(self, names: dict[str, str], caller: "_Writer | None" = None) -> None:
        self.names, self.caller = names, caller
        # Each argument in the caller's code, and each object that the code needs, with its name.
        self.arguments: dict[str, str] = {}
        self.constants: dict[object, str] = {}

    def function(self, parameters: Iterable[str], body: str) -> Callable[..., Any]:
        source = f"lambda {', '.join([*parameters, *self.arguments.values()])}: {body}"
        return _function(source, tuple(self.constants), is_remembered=bool(self.caller))

    def code(self, node: Node) -> str:
        """For a constant, or for a whole step function."""
        if isinstance(node, Number):
            return f"({node.value:d})" if type(node.value) is int else self._constant(node.value)
        if self._is_given(node):
            assert self.caller
            return self.arguments.setdefault(self.caller.code(node), f"a{len(self.arguments)}")
        if isinstance(node, Name):
            return self.names[node.name]
        if isinstance(node, Fold):
            limits = {"low": self.code(node.low), "high": self.code(node.high)}
            return self._lifted(node, _Writer._fold, limits, node.index)
        if isinstance(node, VectorSum):
            pair = Call("@pair", (node.low, node.high))
            spans = Fold("Tuple", pair, node.index, node.first, node.last)
            limits = {"first": self.code(node.first), "limits": self.code(spans)}
            return self._lifted(node, _Writer._fold, limits, node.vector)
        if varies(node) and not _is_one_function(node):
            return self._lifted(node, _Writer._merge, {})
        return self._operation(node, self.code)

    def _is_given(self, node: Node) -> bool:
        return bool(self.caller) and free_names(node).isdisjoint(self.names)

    def _lifted(
        self, node: Node, write: Callable[..., str], given: dict[str, str], *index: str
    ) -> str:
        """The call of a new function, whose first parameters are `given` with their code."""
        window = {"eps": self.code(EPS)} if varies(node) else {}
        inner = _Writer({**dict.fromkeys(window, "eps"), **dict.fromkeys(index, "j")}, self)
        function = inner.function([*given, *window], write(inner, node))
        return self._call(function, *given.values(), *window.values(), *inner.arguments)

    def _fold(self, node: Fold | VectorSum) -> str:
        if isinstance(node, VectorSum):
            kind, indices = "Sum", self._call(small.vectors, "first", "limits")
        else:
            kind, indices = node.kind, self._call(small.span, "low", "high")
        if not varies(node):
            return self._call(small.FOLDS[kind], f"[{self.code(node.term)} for j in {indices}]")
        if kind != "Sum" or any(map(varies, syntax.children(node)[1:])):
            fold, term = self._constant(small.FOLDS[kind]), f"lambda j: {self.code(node.term)}"
            return self._call(small.stepped_fold, fold, term, "low", "high")
        pairs = "".join(f"({self.code(c)}, {self.code(x)}), " for c, x in _weighted(node.term))
        return self._call(weighted_sum, f"[x for j in {indices} for x in ({pairs})]")

    def _merge(self, node: Node) -> str:
        """All the arithmetic above the step functions is done in one pass over their steps."""
        functions: dict[str, str] = {}

        def at_one_eps(part: Node) -> str:
            if not varies(part):
                return self.code(part)
            if _is_one_function(part):
                return functions.setdefault(self.code(part), f"s{len(functions)}")
            return self._operation(part, at_one_eps)

        value = at_one_eps(node)
        return self._call(merged, f"lambda {', '.join(functions.values())}: {value}", *functions)

    def _operation(self, node: Node, code: Callable[[Node], str]) -> str:
        parts: Sequence[Node] = syntax.children(node)
        if isinstance(node, Add | Mul) and (given := tuple(filter(self._is_given, parts)))[1:]:
            parts = [type(node)(given), *(x for x in parts if not self._is_given(x))]
        codes = [*map(code, parts)]
        match node:
            case Add():
                return f"({' + '.join(codes) or 0})"
            case Mul():
                return f"({' * '.join(codes) or 1})"
            case Neg():
                return f"(-{codes[0]})"
            case Div():
                return self._call(mpq, *codes)
            case syntax.Pow():
                return self._call(small.OPERATIONS["**"], *codes)
            case syntax.Bracket():
                return f"(1 if {codes[0]} else 0)"
            case syntax.Not():
                return f"(not {codes[0]})"
            case syntax.Logic(word):
                return f"({_OPERATORS[word].join(codes)})"
            case syntax.Compare(_, signs):
                links = (_OPERATORS[sign] + x for sign, x in zip(signs, codes[1:], strict=True))
                return f"({codes[0]}{''.join(links)})"
            case Call(name) if name in small.OPERATIONS:
                return self._call(small.OPERATIONS[name], *codes)
            case Call(name):
                return f"{self.code(Name(name))}({', '.join(codes)})"
        raise Unfit

    def _constant(self, value: object) -> str:
        return self.constants.setdefault(value, f"c{len(self.constants)}")

    def _call(self, function: object, *arguments: str) -> str:
        return f"{self._constant(function)}({', '.join(arguments)})"


@lru_cache(maxsize=2**11)
def _function(
    source: str, constants: tuple[object, ...], is_remembered: bool
) -> Callable[..., Any]:
    names = {f"c{n}": constant for n, constant in enumerate(constants)}
    function: Callable[..., Any] = eval(source, {"__builtins__": {}, **names})
    return small.remembering(function) if is_remembered else function


def _is_one_function(node: Node) -> bool:
    """Whether it gives a step function by itself, and not by arithmetic on others."""
    last = node.arguments[-1:] if isinstance(node, Call) else ()
    takes_ramp = any(x == EPS or (isinstance(x, Call) and x.name == "@ramp") for x in last)
    return takes_ramp or isinstance(node, Fold | VectorSum)


def _weighted(node: Node) -> list[tuple[Node, Node]]:
    """A formula as a sum of constants times step functions."""
    match node:
        case _ if not varies(node):
            return [(node, _ONE)]
        case Add(terms):
            return [pair for term in terms for pair in _weighted(term)]
        case Neg(operand):
            return [(Neg(c), x) for c, x in _weighted(operand)]
        case Div(top, bottom) if not varies(bottom):
            return [(Div(c, bottom), x) for c, x in _weighted(top)]
        case Mul(factors) if len(moving := [*filter(varies, factors)]) == 1:
            fixed = [x for x in factors if not varies(x)]
            return [(Mul((*fixed, *[c] * (c != _ONE))), x) for c, x in _weighted(moving[0])]
    return [(_ONE, node)]
