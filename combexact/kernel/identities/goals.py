"""Goals, and the simplification that follows every step."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace

from combexact.algebra.linear import Linear, Region, Substitution, outside, region
from combexact.algebra.projection import essential, feasible, implies
from combexact.kernel.identities.facts import moved_fact
from combexact.kernel.identities.formulas import condition, term_as_formula
from combexact.kernel.identities.space import Space
from combexact.kernel.identities.terms import Term, add, tidy
from combexact.syntax.building import ZERO
from combexact.syntax.tree import Compare, Node, sum_of

# A sum across a strip this narrow is written out.
NARROW = 8


@dataclass(frozen=True)
class Goal:
    """The sum of the terms stands in the relation to 0, at every integer point of the context.

    An equation is one of rational functions in the generic names. An inequality says that this
    function has a value, and that sign, wherever the generic names satisfy the facts.
    """

    space: Space
    context: Region
    terms: tuple[Term, ...]
    # For reports only: the claim's parameters in the goal's, and what the last step assumed.
    parameters: tuple[Linear, ...]
    assumed: Region = ()
    relation: str = "=="
    facts: tuple[Node, ...] = ()
    # What a certificate calls the goal, and the parameters that its simplification solved for.
    name: str = "rest"
    solved: tuple[int, ...] = ()

    @property
    def formula(self) -> Node:
        terms = [term_as_formula(term, self.space, self.context) for term in self.terms]
        return Compare((sum_of(terms), ZERO), (self.relation,))

    @property
    def given(self) -> tuple[Node, ...]:
        return (*([condition(self.context, self.space)] if self.context else []), *self.facts)

    @property
    def depth(self) -> int:
        return max((term.depth for term in self.terms), default=0)

    @property
    def cancels(self) -> bool:
        return not self.terms and (self.relation != ">" or not feasible(*self.context))

    def assuming(self, *forms: Linear) -> "Goal":
        return replace(self, context=region(*self.context, *forms), assumed=region(*forms))

    def named(self, name: str) -> "Goal":
        return replace(self, name=name, solved=())

    def substitute(self, images: Substitution) -> "Goal":
        return replace(
            self,
            context=region(*(form.substitute(images) for form in self.context)),
            terms=tuple(term.substitute(images) for term in self.terms),
            facts=tuple(moved_fact(fact, images, self.space) for fact in self.facts),
            parameters=tuple(form.substitute(images) for form in self.parameters),
        )


def simplify_goal(goal: Goal, width: int = NARROW, solve: Container[int] | None = None) -> Goal:
    """An equivalent goal: equations solved, narrow sums written out and like terms added.

    `solve` limits the parameters that may be solved for.
    """
    allowed = [i for i in goal.space.parameters if solve is None or i in solve]
    for form in goal.context:
        position = form.unit(allowed)
        if position is not None and implies(goal.context, -form):
            goal = goal.substitute({position: form.solve(position)})
            return simplify_goal(replace(goal, solved=(*goal.solved, position)), width, solve)
    context = essential(goal.context)
    return replace(goal, context=context, terms=_collected(goal.terms, context, width))


def _collected(terms: Iterable[Term], context: Region, width: int) -> tuple[Term, ...]:
    def pieces(parts: Iterable[Term]) -> list[Term]:
        return [piece for part in parts for piece in _pieces(part, context, width)]

    def meet(first: Term, second: Term) -> bool:
        if first.region == second.region:
            return True
        return first.depth > 0 and feasible(*context, *first.region, *second.region)

    pending = pieces(terms)
    done: dict[Hashable, list[Term]] = defaultdict(list)
    while pending:
        term = pending.pop()
        alike = done[term.shape]
        other = next((other for other in alike if meet(term, other)), None)
        if other is None:
            alike.append(term)
            continue
        alike.remove(other)
        parts = [add(term, other)]
        if term.region != other.region:
            parts += [term.within(*rest) for rest in outside(other.region)]
            parts += [other.within(*rest) for rest in outside(term.region)]
        pending += pieces(parts)
    return tuple(term for alike in done.values() for term in alike)


def _pieces(term: Term, context: Region, width: int) -> Iterator[Term]:
    """Tidy terms that add up to this one, none of them a sum across a narrow strip."""
    support = term.support
    if not term.top or not feasible(*context, *support):
        return
    for limit in (1, width):
        for form in support:
            position = form.unit(range(term.depth))
            if position is not None and not feasible(*context, *support, form - limit):
                for value in range(limit):
                    if feasible(*context, *support, form - value):
                        yield from _pieces(_slice(term, form - value, position), context, width)
                return
    term = tidy(term)
    if term.top:
        yield replace(term, region=essential(term.region, context))


def _slice(term: Term, form: Linear, position: int) -> Term:
    """The part of a sum where the form is 0, which fixes the index at `position`."""
    renumbered = {i: form.variable(i - 1) for i in range(position + 1, term.depth)}
    images = {**renumbered, position: form.solve(position).substitute(renumbered)}
    return replace(term.substitute(images), depth=term.depth - 1)
