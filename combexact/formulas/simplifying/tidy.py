"""The simplifier: a formula as a mathematician would write it.

Wherever the original is defined and the hypotheses hold, the result has the same value. It may be
defined in more places, since a product with the factor 0 is 0. Binomials and tails of numbers are
left standing, and the order of terms and factors is kept where no rule changes it.
"""

from collections.abc import Iterable
from itertools import pairwise

from combexact.algebra.hypotheses import Hypotheses
from combexact.exact.rational import exact
from combexact.formulas.evaluate import evaluate
from combexact.formulas.simplifying.collecting import (
    collected_product,
    collected_sum,
    literal,
    signed_terms,
    terms_of,
)
from combexact.syntax.building import ONE, ZERO, filled
from combexact.syntax.tree import (
    OPPOSITE,
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Logic,
    Mul,
    Neg,
    Node,
    Not,
    Number,
    Pow,
    bound_names,
    children,
    joined,
    substitute,
    with_children,
)
from combexact.theory.statement import Statement

# A power of numbers is worked out if it has no more bits than this.
_SMALL_POWER = 20
_MIRRORED = str.maketrans("<>", "><")


def tidy(node: Node, given: Iterable[Node] = (), whole: Iterable[str] = ()) -> Node:
    """The same value, written more simply. The names in `whole` stand for whole numbers.

    >>> from combexact.formulas.parse import parse
    >>> from combexact.syntax.text import to_text
    >>> to_text(tidy(parse("1*C(L - 1 - (d + 1), l - 0) + 0*x + Sum(j - s + s, (j, n, n))")))
    'C(L - d - 2, l) + n'
    >>> to_text(tidy(parse("[d < D]*(1 - [a - b > 0])*(x/y/k)"), given=[parse("d < D")]))
    '[a <= b]*(x/(y*k))'
    """
    return tidied(node, hypotheses(given, whole))


def hypotheses(given: Iterable[Node], whole: Iterable[str]) -> Hypotheses:
    names = Hypotheses(whole=frozenset(whole))
    return names.given(*(tidied(condition, names) for condition in given))


def hypotheses_of(statement: Statement) -> Hypotheses:
    return hypotheses([*statement.given, filled("k == L - l")], [*statement.integers, "k"])


def tidied(node: Node, known: Hypotheses) -> Node:
    if isinstance(node, Fold):
        return _fold(node, known)
    if isinstance(node, Add | Neg):
        total = collected_sum(Add(terms_of(node, lambda term: tidied(term, known))))
        return ZERO if known.links and known.holds(total, "==", ZERO) else total
    pairs = zip(children(node), bound_names(node), strict=True)
    parts = (tidied(child, known.without(name) if name else known) for child, name in pairs)
    match node := with_children(node, tuple(parts)):
        case Mul() | Div():
            return collected_product(node)
        case Pow():
            return _power(node)
        case Bracket(condition):
            left = _undecided(condition, known)
            return Number(int(left)) if isinstance(left, bool) else Bracket(left)
        case Call():
            return _call(node, known)
    return node


def _power(node: Pow) -> Node:
    match node.base, node.exponent:
        case (_, Number(0)) | (Number(1), _):
            return ONE
        case base, Number(1):
            return base
        case Number(base), Number(power) if base and power.denominator == 1:
            bits = max(abs(base.numerator), base.denominator).bit_length() * abs(int(power))
            return literal(exact(evaluate(node, {}))) if bits <= _SMALL_POWER else node
    return node


def _call(node: Call, known: Hypotheses) -> Node:
    is_numeric = all(isinstance(x, Number) for x in node.arguments)
    match node.name, node.arguments:
        case "min" | "max" | "floor" | "ceil" | "abs", _ if is_numeric:
            return literal(exact(evaluate(node, {})))
        case "min" | "max", arguments:
            kept, sign = list(dict.fromkeys(arguments)), "<=" if node.name == "min" else ">="
            for x in reversed(kept.copy()):
                if any(known.holds(other, sign, x) for other in kept if other != x):
                    kept.remove(x)
            return Call(node.name, tuple(kept)) if kept[1:] else kept[0]
        case "floor" | "ceil", (x,) if known.is_whole(x):
            return x
        case "C", (n, j) if j in (ZERO, n) and (n == ZERO or not is_numeric):
            return ONE if is_one_choice(n, j, known) else node
    return node


def is_one_choice(n: Node, j: Node, known: Hypotheses) -> bool:
    """Whether C(n, j) is at an edge of Pascal's triangle."""
    return ascend(known, ZERO, n, j, n) or ascend(known, ZERO, j, ZERO, n)


def ascend(known: Hypotheses, *sides: Node) -> bool:
    return all(known.holds(x, "<=", y) for x, y in pairwise(sides))


def _undecided(condition: Node, known: Hypotheses) -> Node | bool:
    """The truth of a condition, or what is left of it."""
    match condition:
        case Not(operand):
            left = _undecided(operand, known)
            return not left if isinstance(left, bool) else Not(left)
        case Logic(operator, operands):
            decisive, parts = operator == "or", [_undecided(x, known) for x in operands]
            open_ = tuple(x for x in parts if not isinstance(x, bool))
            if decisive in parts or not open_:
                return decisive == (decisive in parts)
            return joined(operator, open_)
        case Compare((*lower, Add((*rest, Neg(Number(1))))), (*signs, "<=")) if known.is_whole(
            Add((lower[-1], *rest))
        ):
            below = Compare((*lower, collected_sum(Add(tuple(rest)))), (*signs, "<"))
            return _undecided(below, known)
        case Compare((*lower, Add(terms)), (*signs, "<")) if ONE in terms and known.is_whole(
            Add((lower[-1], *terms))
        ):
            top = collected_sum(Add((*terms, Neg(ONE))))
            return _undecided(Compare((*lower, top), (*signs, "<=")), known)
        case Compare(operands, operators):
            links = list(zip(operands, operators, operands[1:], strict=False))
            if any(known.holds(x, OPPOSITE[sign], y) for x, sign, y in links):
                return False
            places = [i for i, link in enumerate(links) if not known.holds(*link)]
            if len(places) < 2:
                return _balanced(*_binding(*links[places[0]], known)) if places else True
            first, last = places[0], places[-1] + 1
            return Compare(operands[first : last + 1], operators[first:last])
    return condition


def _binding(left: Node, operator: str, right: Node, known: Hypotheses) -> tuple[Node, str, Node]:
    """d < min(D, E) is d < E where d < D."""
    if isinstance(right, Call) and (right.name, operator[0]) in (("min", "<"), ("max", ">")):
        open_ = tuple(x for x in right.arguments if not known.holds(left, operator, x))
        right = Call(right.name, open_) if open_[1:] else (*open_, right)[0]
    return left, operator, right


def _balanced(left: Node, operator: str, right: Node) -> Compare:
    """a - b > 0 is a > b, and 0 < a is a > 0."""
    if isinstance(left, Number):
        left, operator, right = right, operator.translate(_MIRRORED), left
    terms = list(signed_terms(left))
    if right == ZERO and len({sign for sign, _ in terms}) > 1:
        left, right = (
            collected_sum(Add(tuple(x for s, x in terms if s == side))) for side in (1, -1)
        )
    return Compare((left, right), (operator,))


def _fold(node: Fold, known: Hypotheses) -> Node:
    kind, index = node.kind, node.index
    low, high = tidied(node.low, known), tidied(node.high, known)
    if low == high:
        return tidied(substitute(node.term, {index: low}), known)
    term = tidied(node.term, known.within(index, low, high))
    neutral = {"Sum": ZERO, "Product": ONE}.get(kind)
    if neutral and (term == neutral or known.holds(high, "<", low)):
        return neutral
    if kind == "Sum" and isinstance(term, Neg):
        return Neg(_fold(Fold(kind, term.operand, index, low, high), known))
    return Fold(kind, term, index, low, high)
