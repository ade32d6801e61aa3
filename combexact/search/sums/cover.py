"""Many terms, each with its own guard, as one short formula.

The formula of the largest cell is tried on the whole context. What it gets wrong is covered in
the same way, so exceptional points end up in brackets.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from combexact.algebra.linear import Linear, Region, region, zero
from combexact.algebra.projection import essential, feasible, implies
from combexact.algebra.rings import Poly, as_polynomial, factors
from combexact.kernel.identities.formulas import condition
from combexact.kernel.identities.goals import NARROW, Goal, simplify_goal
from combexact.kernel.identities.rules import Cases, subgoals
from combexact.kernel.identities.space import MaybeUndefined
from combexact.kernel.identities.terms import Term, tidy
from combexact.search.identities.moves import extent
from combexact.search.sums.binomials import Writing
from combexact.search.sums.hypergeometric import NoClosedForm
from combexact.search.sums.setting import Setting
from combexact.syntax.tree import (
    Add,
    Bracket,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    children,
    free_names,
    product_of,
    sum_of,
)

_MOST_ROUNDS = 24


@dataclass(frozen=True)
class _Cell:
    """A region on which the terms have no guard, and how many dimensions it lacks."""

    where: Region
    terms: tuple[Term, ...]
    thinness: int


@dataclass(frozen=True)
class _Attempt:
    """A formula under a guard, and the cells where the goal's terms differ from that."""

    node: Node
    terms: tuple[Term, ...]
    guard: Region
    wrong: list[_Cell]

    @property
    def cost(self) -> list[tuple[int, int, int]]:
        sizes = Counter(cell.thinness for cell in self.wrong)
        kinds = Counter(kind[0] for kind in {(cell.thinness, cell.terms) for cell in self.wrong})
        return [(-thinness, kinds[thinness], sizes[thinness]) for thinness in sorted(sizes)]


def cover(setting: Setting, goal: Goal) -> tuple[Node, list[Term]]:
    """A formula for terms that have no sum, and its own terms."""
    nodes, terms = list[Node](), list[Term]()
    cells = list(_cells(simplify_goal(goal), goal.context))
    for _ in range(_MOST_ROUNDS):
        if not cells:
            return sum_of(nodes), terms
        best = _best(setting, goal, min(cells, key=lambda c: (c.thinness, len(c.terms))))
        node, taken = best.node, [term.within(*best.guard) for term in best.terms]
        goal = replace(goal, terms=(*goal.terms, *(term.scaled(-1) for term in taken)))
        if best.guard:
            node = guarded(node, condition(_plainest(best.guard, goal), goal.space))
        nodes += node.terms if isinstance(node, Add) else [node]
        terms, cells = terms + taken, best.wrong
    raise NoClosedForm


def _cells(goal: Goal, where: Region) -> Iterator[_Cell]:
    """The cells on which the terms are not 0."""
    if not goal.terms:
        return
    forms = [form for term in goal.terms for form in term.region]
    forms += [form for term in goal.terms for form in term.support]
    if cut := next((form for form in forms if feasible(*goal.context, ~form)), None):
        for case in subgoals(goal, Cases(cut, 0)):
            yield from _cells(case, region(*where, *case.assumed))
        return
    thinness = sum(
        f != f.variable(i) for i, f in zip(goal.space.parameters, goal.parameters, strict=True)
    )
    narrow = [
        (count, f) for f in goal.context if (count := extent(goal.context, f, NARROW) or 0) > 1
    ]
    if narrow:
        count, form = min(narrow)
        cases = list(subgoals(goal, Cases(form, count)))
        parts = [list(_cells(case, region(*where, *case.assumed))) for case in cases]
        if not all(parts):
            yield from (cell for part in parts for cell in part)
            return
    yield _Cell(where, goal.terms, thinness + bool(narrow))


def _best(setting: Setting, goal: Goal, cell: _Cell) -> _Attempt:
    def attempt(node: Node, terms: tuple[Term, ...], guard: Region) -> _Attempt:
        taken = (term.within(*guard).scaled(-1) for term in terms)
        left = simplify_goal(replace(goal, terms=(*goal.terms, *taken)))
        return _Attempt(node, terms, guard, list(_cells(left, goal.context)))

    bare = []
    for node in _formulas(goal, cell):
        try:
            bare.append(attempt(node, setting.goal(node, goal.context).terms, ()))
        except MaybeUndefined as error:
            parts = factors(error.vanishing) if error.vanishing else ()
            setting.poles.extend(filter(goal.space.has_generic, parts))
        else:
            if not bare[-1].wrong:
                return bare[-1]
    if not bare:
        raise NoClosedForm
    plain = min(bare, key=lambda tried: tried.cost)
    guard = essential(cell.where, goal.context)
    best = attempt(plain.node, plain.terms, guard)
    for form in guard:
        others = [other for other in best.guard if other != form]
        dropped = attempt(plain.node, plain.terms, region(*others)) if others else plain
        if dropped.cost <= best.cost:
            best = dropped
            continue
        for slack in range(1, NARROW):
            wider = attempt(plain.node, plain.terms, region(*others, form + slack))
            if wider.cost >= best.cost:
                break
            best = wider
    return plain if plain.cost < best.cost else best


def _formulas(goal: Goal, cell: _Cell) -> Iterator[Node]:
    """Ways to write the cell's terms, first without the quotient of a residue class."""
    for terms in filter(None, (_in_dividend(cell), cell.terms)):
        write = partial(Writing, valid=cell.where, evaluated=goal.context, alone=len(terms) == 1)
        ways = [write(term, goal.space).formulas() for term in terms]
        ways.sort(key=lambda nodes: (isinstance(nodes[0], Neg), not free_names(nodes[0])))
        for i in range(max(map(len, ways))):
            yield _over_one_line([nodes[min(i, len(nodes) - 1)] for nodes in ways])


def _over_one_line(nodes: list[Node]) -> Node:
    """The sum, as one fraction if all its terms have the same denominator."""
    fractions = [node.operand if isinstance(node, Neg) else node for node in nodes]
    bottoms = {x.denominator if isinstance(x, Div) else None for x in fractions}
    if len(nodes) == 1 or len(bottoms) > 1 or not (bottom := bottoms.pop()):
        return sum_of(nodes)
    tops = [
        children(x)[0] if x is node else Neg(children(x)[0])
        for x, node in zip(fractions, nodes, strict=True)
    ]
    return Div(Add(tuple(tops)), bottom)


def _in_dividend(cell: _Cell) -> list[Term] | None:
    """On n = m·q + r, the terms in n instead of q, if their arguments stay whole."""
    pairs = ((f, q) for f in cell.where if -f in cell.where for q in f.variables if f.slope[q] > 1)
    for equation, q in pairs:
        m, ring = equation.slope[q], cell.terms[0].top.ring
        forms = [f for t in cell.terms for f in (*dict(t.factorials), *(f for _, f in t.powers))]
        if any(form.slope[q] % m for form in forms) or any(t.products for t in cell.terms):
            continue

        def moved(form: Linear, equation: Linear = equation, q: int = q, m: int = m) -> Linear:
            return form - equation * (form.slope[q] // m)

        image: Poly = ring.gens[q] - as_polynomial(equation, ring) / m
        return [
            tidy(
                Term(
                    term.top.compose(ring.gens[q], image),
                    tuple(divisor.compose(ring.gens[q], image) for divisor in term.divisors),
                    tuple((moved(form), exponent) for form, exponent in term.factorials),
                    tuple((base, moved(form)) for base, form in term.powers),
                )
            )
            for term in cell.terms
        ]
    return None


def _plainest(guard: Region, goal: Goal) -> Region:
    """The same points of the context, with n == 0 for n <= 0 where n >= 0."""
    axes = tuple(map(goal.space.origin.variable, goal.space.parameters))
    inside = replace(goal.assuming(*guard), terms=(), parameters=axes)
    used = {i for form in guard for i in form.variables}
    values = zip(axes, simplify_goal(inside).parameters, strict=True)
    fixed = [f for x, c in values if c.is_constant and x.variables <= used for f in zero(x - c)]
    rest = essential(guard, (*goal.context, *fixed))
    return region(*fixed, *rest, *(-form for form in rest if implies(inside.context, -form)))


def guarded(node: Node, condition: Node) -> Node:
    """The node times the bracket of the condition."""
    match node:
        case Neg(operand):
            return Neg(guarded(operand, condition))
        case Div(top, bottom):
            return Div(guarded(top, condition), bottom)
        case Number(value):
            return product_of([node] * (value != 1) + [Bracket(condition)])
    return Mul((Bracket(condition), *(node.factors if isinstance(node, Mul) else [node])))
