"""Factors that the prover of formulas cannot take, as values of unknown functions.

They are a binomial such as C(L - r*d, l), and the reciprocal of a sum.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import collected
from combexact.algebra.smtlib import is_arithmetic, is_integer
from combexact.errors import Rejected
from combexact.kernel.theorems.thresholds import Index, Summand, with_values
from combexact.syntax.building import (
    ONE,
    TRUE,
    Span,
    all_equal,
    all_of,
    equal,
    filled,
    times,
    within,
)
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Bracket,
    Call,
    Div,
    Fold,
    Mul,
    Name,
    Node,
    children,
    conjuncts,
    free_names,
    substitute,
    walk,
)

# A name for a goal, the goal, and the conditions that it adds to the hypotheses.
Goal = tuple[str, Node, tuple[Node, ...]]


def by_steps(summand: Summand, step: str, names: Sequence[Name]) -> Summand:
    """Its coefficient of one binomial C(a + step*b, c), with errors that have e steps.

    `names` are a, b, c and e. The binomial is the first one whose upper argument has L.
    """

    def apart(node: Node) -> tuple[Node, Node]:
        steps, rest = collected(node).apart(Name(step))
        return rest.node, steps.node

    chain = [y for x in summand.chain for y in (x.factors if isinstance(x, Mul) else [x])]
    pair = summand.pair
    for n, x in enumerate(chain):
        is_binomial = isinstance(x, Call) and x.name == "C" and all(map(is_integer, x.arguments))
        if is_binomial and isinstance(x, Call) and "L" in free_names(x.arguments[0]):
            chain[n] = Bracket(all_equal((*apart(x.arguments[0]), x.arguments[1]), names[:3]))
            break
    if pair:
        if not is_integer(pair.errors):
            raise Rejected(f"{to_text(pair.errors)} may be no number of errors")
        errors, steps = apart(pair.errors)
        chain, pair = [*chain, Bracket(equal(steps, names[3]))], pair._replace(errors=errors)
    return Summand(tuple(chain), pair)


class InCell(NamedTuple):
    """A summand at one value of the index in its `divisor`, and without that.

    It is 0 unless that value is `inside` some limits.
    """

    summand: Summand
    inside: Node
    divisor: Node


def divides_by_sum(node: Node | Index) -> bool:
    return isinstance(node, Div) and any(isinstance(x, Fold) for x in walk(node.denominator))


def in_cell(known: Hypotheses, summand: Summand, cell: Name) -> InCell:
    chain = summand.chain
    at, divisor = next((n, x) for n, x in enumerate(chain) if divides_by_sum(x))
    indices = {x.name: (n, x) for n, x in enumerate(chain) if isinstance(x, Index)}
    used = [] if isinstance(divisor, Index) else sorted(free_names(divisor) & indices.keys())
    if len(used) != 1 or not isinstance(divisor, Div) or divisor.numerator != ONE:
        raise Rejected(_NO_CELLS)
    start, (name, low, high, _) = indices[used[0]]
    if not (low and high) or at < start or len(indices) < sum(isinstance(x, Index) for x in chain):
        raise Rejected(_NO_CELLS)
    known.require_whole([low, high])
    limits, here = within([Span(cell.name, low, high)]), {name: cell}
    later = (with_values(x, here) for n, x in enumerate(chain) if n > start and n != at)
    pair = summand.pair and summand.pair._replace(
        errors=substitute(summand.pair.errors, here),
        train_errors=substitute(summand.pair.train_errors, here),
    )
    term = Summand((*chain[:start], Bracket(limits), *later), pair)
    inside = all_of(x for x in conjuncts(limits) if free_names(x).isdisjoint(indices))
    return InCell(term, inside, substitute(divisor.denominator, here))


_NO_CELLS = "a sum that divides must depend on exactly one index of the sums around it"


def equal_divisors(terms: Sequence[InCell]) -> Iterator[Goal]:
    """Those of one cell are equal, so they can be taken out."""
    kinds = dict.fromkeys((x.inside, x.divisor) for x in terms)
    for n, ((here, one), (there, other)) in enumerate(combinations(kinds, 2), 1):
        if one != other:
            yield f"divisors {n}", equal(one, other), (here, there)


def positive_divisors(known: Hypotheses, formula: Node, corner: Sequence[bool]) -> Iterator[Goal]:
    """No term of a sum that divides is negative, and one is positive.

    In that one each index is at its upper limit, or else its lower one, as `corner` says.
    """
    for n, (given, node) in enumerate(_divisors(formula, ()), 1):
        spans, values = list[Span](), dict[str, Node]()
        while isinstance(node, Fold) and node.kind == "Sum" and len(spans) < len(corner):
            known.require_whole([node.low, node.high])
            values[node.index] = substitute(node.high if corner[len(spans)] else node.low, values)
            spans.append(Span(node.index, node.low, node.high))
            node = node.term
        yield f"terms of divisor {n}", filled("x >= 0", x=node), (*given, within(spans))
        one = substitute(times(Bracket(within(spans)), node), values)
        yield f"divisor {n}", filled("x > 0", x=one), given


def _divisors(node: Node, given: tuple[Node, ...]) -> Iterator[tuple[tuple[Node, ...], Node]]:
    """Each with limits of the sums around it."""
    if isinstance(node, Div) and divides_by_sum(node):
        below = (
            node.denominator.factors if isinstance(node.denominator, Mul) else [node.denominator]
        )
        yield from ((given, x) for x in below if divides_by_sum(Div(ONE, x)))
    for n, child in enumerate(children(node)):
        inside: Node = TRUE
        if isinstance(node, Fold) and n == 0:
            inside = within([Span(node.index, node.low, node.high)])
        is_usable = inside != TRUE and is_arithmetic(inside) and "eps" not in free_names(inside)
        yield from _divisors(child, (*given, inside) if is_usable else given)
