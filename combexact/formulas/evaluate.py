"""The fast evaluator. It gives the values that `syntax.values` defines.

Values are rationals or `Operand`s, so the same rules serve irrational bounds and a threshold that
sweeps over an interval.
"""

from combexact import limits
from combexact.errors import TooLarge
from combexact.exact.real import Value
from combexact.formulas.evaluator.code import Context, compiled
from combexact.formulas.evaluator.run import LEAST_SMALL, SMALL, Code, Run, is_small
from combexact.syntax.tree import Node
from combexact.syntax.values import Scope

_REMEMBERED_TREES = 4096
# Hashing a tree would take as long as evaluating it. An entry keeps its tree, and so its id, alive.
_codes: dict[object, tuple[Node, Code]] = {}


def evaluate(node: Node, scope: Scope, work: int | None = None) -> Value:
    """The value of a formula, or the truth of a condition.

    `work` takes the place of `limits.FORMULA_WORK`. One second is very roughly 10**9.
    """
    try:
        _, code = _codes.get(id(node)) or _compile(node, id(node), frozenset())
        for name in code.names:
            value = scope.get(name)
            if type(value) is int and LEAST_SMALL < value < SMALL:
                continue
            if value is None or not is_small(value):
                break
        else:
            return _metered(code, scope, work) if code.metered else code.value(scope)
        large = frozenset(name for name in code.names if not is_small(scope.get(name, 0)))
        _, code = _codes.get(key := (id(node), large)) or _compile(node, key, large)
        return _metered(code, scope, work)
    except RecursionError:
        raise TooLarge(f"a formula may nest {limits.FORMULA_DEPTH} levels deep at most") from None


def _compile(node: Node, key: object, large: frozenset[str]) -> tuple[Node, Code]:
    if len(_codes) >= _REMEMBERED_TREES:
        _codes.clear()
    entry = _codes[key] = node, compiled(node, Context(large))
    return entry


def _metered(code: Code, scope: Scope, work: int | None) -> Value:
    run = Run(scope)
    run.constants = {}
    if work is not None:
        run.most = work
        run.extend()
    try:
        return code.value(run)
    finally:
        # What the run remembers refers back to it, and would wait for the garbage collector.
        run.__dict__.clear()
