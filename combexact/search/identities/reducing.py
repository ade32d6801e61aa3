"""The rules on a claim's formula that are worth trying, most promising first."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, combinations, count, islice

from combexact.errors import Rejected
from combexact.formulas.parse import parse
from combexact.kernel.identities.piecewise import PIECEWISE, Scope, cases
from combexact.kernel.identities.proposition import Proposition, oriented
from combexact.kernel.identities.reductions import (
    BothWays,
    Congruence,
    Either,
    Extreme,
    Lemma,
    Naming,
    Reduction,
    Roots,
    Rounding,
    Squares,
    Termwise,
    degree_of,
    with_roots,
    with_whole_thresholds,
)
from combexact.kernel.identities.translate import goal_of, hypotheses
from combexact.syntax.building import alternatives, is_whole, replaced
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Mul,
    Name,
    Node,
    Number,
    Pow,
    bound_names,
    children,
    free_names,
    map_children,
    spelled_names,
    substitute,
    unused,
    walk,
)

_MOST_USES = 5
# Where a term over the range from a to b may be largest or smallest.
_PLACES = [parse(text) for text in ("a", "b", "floor((a + b)/2)", "a + 1")]
# What may be known of p = b**e: Bernoulli's inequality, and two bounds from above.
_BOUNDS_OF_A_POWER = [
    parse(text)
    for text in (
        "p >= 1 + e*(b - 1)",
        "p*(1 - e*(b - 1)) <= 1",
        "p <= 1 + e*(b - 1) + (e*(b - 1))**2",
    )
]


def reductions(claim: Proposition) -> Iterator[Reduction]:
    """For a claim of one comparison."""
    if any(with_roots(x) != x for x in (claim.statement, *claim.given)):
        yield Roots()
    large, relation, small = oriented(claim.statement)
    folds = [side for side in (large, small) if isinstance(side, Fold)]
    if extremes := [fold for fold in folds if fold.kind in ("Max", "Min")]:
        yield BothWays() if relation == "==" else Extreme(None)
        for fold in extremes * (relation != "=="):
            places = [substitute(x, {"a": fold.low, "b": fold.high}) for x in _PLACES]
            places += [Name(x) for x in claim.names if x not in claim.real]
            # The index of another Max or Min is likeliest. Its range is the last condition.
            opened = [x.operands[1] for x in claim.given[-1:] if isinstance(x, Compare)]
            places.sort(key=lambda x: x not in opened)
            yield from map(Extreme, places)
        return
    if relation == "==" and not is_in_scope(claim.statement, claim):
        yield Congruence()
    if relation != "==":
        for name, side in (("large", large), ("small", small)):
            if isinstance(side, Pow) and not is_whole(side.exponent, claim.real):
                yield from (Rounding(name, to) for to in ("ceil", "floor"))
        if any(map(_has_a_root_factor, (large, small))):
            yield Squares()
        yield from [Termwise()] * bool(folds)
    if piece := awkward_piece(claim):
        text = to_text(piece)
        yield Either(text) if alternatives(piece) else Naming(_new_name(claim, "w"), text)
    elif relation == "==":
        yield from with_a_real_base(claim)
        yield from [BothWays()] * bool(
            hypotheses(claim)[2] and not any(map(_is_fold, walk(claim.statement)))
        )
    else:
        yield from _with_a_bounded_power(claim)


def is_in_scope(comparison: Node, claim: Proposition) -> bool:
    """Whether the kernel can turn it into terms under the conditions, and so knows its value."""
    try:
        goal_of(claim.stating(comparison), comparison)
    except Rejected:
        return False
    return True


def awkward_piece(claim: Proposition) -> Node | None:
    parts = (x for formula in with_whole_thresholds(claim) for x in _outer_parts(formula))
    return next((x for x in parts if _is_awkward(x, claim)), None)


def _is_fold(node: Node) -> bool:
    return isinstance(node, Fold)


def _has_a_root_factor(node: Node) -> bool:
    if isinstance(node, Mul | Div):
        return any(map(_has_a_root_factor, children(node)))
    return isinstance(node, Call) and node.name == "sqrt"


def _outer_parts(node: Node, hidden: frozenset[str | None] = frozenset()) -> Iterator[Node]:
    """The parts that depend on no index of a sum around them, outermost first."""
    if not free_names(node) & hidden:
        yield node
    for child, bound in zip(children(node), bound_names(node), strict=True):
        yield from _outer_parts(child, hidden | {bound})


def _is_awkward(node: Node, claim: Proposition) -> bool:
    """Whether it is a piece that neither terms nor facts can express."""
    if not _is_piece(node):
        return False
    if alternatives(node) and node not in walk(with_whole_thresholds(claim)[0]):
        return False
    if degree_of(node):
        return True
    with suppress(Rejected):
        list(cases(node, Scope(claim.space, claim.space.variables)))
        return False
    inner = islice(walk(node), 1, None)
    return bool(free_names(node) & claim.real) or not any(map(_is_piece, inner))


def _is_piece(node: Node) -> bool:
    is_call = isinstance(node, Call) and node.name in PIECEWISE
    return is_call or isinstance(node, Bracket) or degree_of(node) > 0


def _varying_powers(claim: Proposition) -> list[Pow]:
    """Those whose base holds an integer name."""
    powers = (x for x in walk(claim.statement) if isinstance(x, Pow) and free_names(x.exponent))
    integers = set(claim.space.integers)
    return list(dict.fromkeys(x for x in powers if free_names(x.base) & integers))


def with_a_real_base(claim: Proposition) -> Iterator[Lemma]:
    """An identity with n**j may be the case x = n of one with x**j, where n is free to move."""
    new, powers = _new_name(claim, "x"), _varying_powers(claim)
    for name in sorted(
        {x for power in powers for x in free_names(power.base)} & set(claim.space.integers)
    ):
        renaming = {name: Name(new)}
        alone = [c for c in claim.conditions if free_names(c) == {name}]
        given = (*claim.given, *(substitute(condition, renaming) for condition in alone))
        free = range(min(_uses(claim.statement, name), _MOST_USES))
        for chosen in chain.from_iterable(
            combinations(free, size) for size in range(len(free) + 1)
        ):
            turns = (i in chosen for i in count())
            statement = _generalized(claim.statement, name, new, turns.__next__)
            yield Lemma(Proposition(statement, given, claim.real | {new}), {new: Name(name)})


def _uses(node: Node, name: str) -> int:
    """How many choices `_generalized` has."""
    asked = count()
    _generalized(node, name, name, lambda: next(asked) < 0)
    return next(asked)


def _generalized(node: Node, old: str, new: str, wanted: Callable[[], bool]) -> Node:
    """Rename in the bases of varying powers, and where `wanted` says among the polynomials."""

    def visit(part: Node) -> Node:
        match part:
            case Name(name) if name == old and wanted():
                return Name(new)
            case Pow(base, exponent) if free_names(exponent):
                return Pow(substitute(base, {old: Name(new)}), exponent)
            case Fold() if part.index != old:
                return replace(part, term=visit(part.term))
            case Call() | Bracket() | Fold():
                return part
        return map_children(part, visit)

    return visit(node)


def _with_a_bounded_power(claim: Proposition) -> Iterator[Reduction]:
    """n! <= n**n is the case x = n of n! <= x**n for x >= n. Or a power's bound is all it takes."""
    new = Name(_new_name(claim, "x"))
    for power in _varying_powers(claim):
        base, values = power.base, {"p": new, "b": power.base, "e": power.exponent}
        general = Pow(new, power.exponent)
        # What is replaced, by what, the value of the new name, and what is known of it.
        options: list[tuple[Node, Node, Node, Node]] = [
            (power, general, base, Compare((new, base), (">=",))),
            (power, general, base, Compare((Number(0), new, base), ("<=", "<="))),
            *((power, new, power, substitute(bound, values)) for bound in _BOUNDS_OF_A_POWER),
            *[(base, new, base, Compare((new, Number(0)), (">=",)))] * (not isinstance(base, Name)),
        ]
        for part, stand_in, value, condition in options * (free_names(base) <= set(claim.names)):
            statement = replaced(claim.statement, part, stand_in)
            lemma = claim.stating(statement, condition)
            yield Lemma(replace(lemma, real=lemma.real | {new.name}), {new.name: value})


def _new_name(claim: Proposition, letter: str) -> str:
    return unused(letter, spelled_names(claim.statement).union(*map(spelled_names, claim.given)))
