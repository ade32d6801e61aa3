"""The earlier steps that bear on a goal, found by matching the arguments of their functions."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from combexact.errors import Rejected
from combexact.kernel.general.definitions import ALGORITHM, INTEGER, OBJECT, OUTCOME
from combexact.kernel.general.normal import formula_of, is_whole, normal, normalized
from combexact.kernel.general.rules import Earlier, Goal, applies, premises
from combexact.kernel.general.world import CHOICES, World, X, own_name
from combexact.search.general.hints import arguments_in, is_closed, members_in
from combexact.search.general.sums import new_variable, outside_folds, variables_of
from combexact.syntax.building import ONE, ZERO, filled
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Bracket,
    Call,
    Div,
    Fold,
    Name,
    Node,
    children,
    free_names,
    substitute,
    walk,
)
from combexact.theory.statement import Statement

_MOST_INSTANCES = 60
_OF_A_SPLIT = {"train", *CHOICES}
_SPLITS = filled("C(L, l)")


class Citation(NamedTuple):
    scheme: Earlier
    instance: Node
    premise: Node


class _Template(NamedTuple):
    """A step's formula, with the sorts of its indices as it uses them."""

    step: int
    formula: Node
    premise: Node
    sorts: dict[str, str]


def citations(goal: Goal) -> Iterator[Citation]:
    """Each step at those values at which it shares most parts with the goal, the latest first."""
    formula = normalized(goal.formula)
    wanted = _landmarks(formula)
    for template in _templates(goal):
        own, found = _landmarks(template.formula, is_outermost=True), []
        choices = [_candidates(name, template, formula, goal) for name in template.sorts]
        for choice in islice(product(*choices), _MOST_INSTANCES):
            values = dict(zip(template.sorts, choice, strict=True))
            shared = [x for x in own if normalized(substitute(x, values)) in wanted]
            if shared and {X.name}.union(*map(free_names, shared)) >= values.keys():
                found.append((len(shared), values))
        most = max((shared for shared, _ in found), default=0)
        for values in (values for shared, values in found if shared == most):
            parts = (substitute(x, values) for x in (template.formula, template.premise))
            yield Citation(Earlier(template.step, values), *map(normalized, parts))


def universal_steps(goal: Goal) -> Iterator[Earlier]:
    """Those about algorithms and objects, for z3 to put values into."""
    for step, formula, _, sorts in _templates(goal):
        if sorts and {*sorts.values()} <= {ALGORITHM, OBJECT}:
            each: dict[str, str] = {}
            for sort in sorts.values():
                each[new_variable(sort, goal, formula, *map(Name, each))] = sort
            yield Earlier(step, dict(zip(sorts, map(Name, each), strict=True)), each=each)


def _templates(goal: Goal) -> Iterator[_Template]:
    for number, step in reversed([*enumerate(goal.earlier, 1)]):
        with suppress(Rejected):
            if applies(step, goal.world):
                yield _template(number, step, goal.world)


@lru_cache(maxsize=2**10)
def _template(number: int, step: Statement, world: World) -> _Template:
    formula = normalized(world.unfolded(world.translated(step.formula, step)))
    used = {x: sort for sort in (ALGORITHM, OBJECT) for x in arguments_in(formula, sort)}
    sorts = {x: used.get(Name(x), INTEGER) for x in map(own_name, step.indices)}
    sorts |= {X.name: OUTCOME} if X.name in free_names(formula) else {}
    return _Template(number, formula, world.unfolded(premises(step, world)), sorts)


def _landmarks(formula: Node, is_outermost: bool = False) -> set[Node]:
    parts = _outermost(formula) if is_outermost else outside_folds(formula)
    heavy = (x for x in parts if isinstance(x, Fold | Call) or _is_event(x))
    return {x for x in heavy if x != _SPLITS and not _is_whole_family(x)}


def _outermost(node: Node) -> Iterator[Node]:
    """Its functions and folds, but for those that divide, or that stand in a plain guard."""
    if isinstance(node, Fold | Call | Bracket):
        yield node
    if _is_event(node) or not isinstance(node, Fold | Call | Bracket | Div):
        yield from (x for part in children(node) for x in _outermost(part))


def _is_event(node: Node) -> bool:
    return isinstance(node, Bracket) and not _OF_A_SPLIT.isdisjoint(free_names(node))


def _is_whole_family(node: Node) -> bool:
    return getattr(node, "name", "") == "those" or getattr(node, "term", ZERO) == ONE


def _candidates(name: str, template: _Template, formula: Node, goal: Goal) -> list[Node]:
    if (sort := template.sorts[name]) != INTEGER:
        return members_in(goal, formula, sort)
    found = variables_of(goal, INTEGER)
    calls = ({x for x in walk(tree) if isinstance(x, Call)} for tree in (template.formula, formula))
    for own, other in product(*calls):
        pairs = zip(own.arguments, other.arguments, strict=False) if own.name == other.name else ()
        for pattern, value in pairs:
            rest = normal(pattern).apart(Name(name))[1]
            slope = normal(pattern).slope(name)
            if slope in (1, -1) and rest.names.isdisjoint(template.sorts):
                found.append(formula_of((normal(value) - rest) * slope))
    usable = sorted({x for x in found if is_closed(x) and is_whole(x)}, key=to_text)
    return [*dict.fromkeys([*usable, ZERO, ONE])]
