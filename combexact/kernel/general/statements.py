"""The goal that a statement sets the rules on sets."""

from collections.abc import Iterator, Sequence

from combexact.errors import Rejected
from combexact.kernel.certificate import Data, decode
from combexact.kernel.general.definitions import ALGORITHM, INTEGER, OBJECT, OUTCOME, REAL
from combexact.kernel.general.logic import Fact
from combexact.kernel.general.normal import normalized
from combexact.kernel.general.rules import Goal, Reasoning, check_reasoning, premises
from combexact.kernel.general.values import has_value
from combexact.kernel.general.world import World, X, own_name
from combexact.kernel.proof import Step
from combexact.syntax.building import all_of, filled
from combexact.syntax.tree import Name, Node, conjuncts, free_names
from combexact.theory.statement import Statement

_SUBSET = "Max(in_subset(a, p), (a, 0, algorithms - 1)) == 1"
_PARTITION = (
    "Min([1 <= part(a, p) <= parts(p)], (a, 0, algorithms - 1)) == 1 and "
    "Min(Max([part(a, p) == j], (a, 0, algorithms - 1)), (j, 1, parts(p))) == 1"
)


def goal_of(statement: Statement, methods: tuple[str, ...], earlier: Sequence[Statement]) -> Goal:
    """That the relation has a value and is true, wherever the hypotheses hold."""
    if not statement.has_split:
        raise Rejected("the rules on sets need a split")
    if statement.others:
        raise Rejected("the rules on sets speak of one family")
    world = World.of(statement, methods)
    formula, given = world.translated(statement.formula, statement), premises(statement, world)
    variables = {own_name(name): INTEGER for name in statement.parameters}
    variables |= index_sorts(statement, world)
    variables |= {X.name: OUTCOME} if X.name in free_names(all_of([formula, given])) else {}
    known = has_value(formula, world, frozenset(variables.items()))
    facts = (Fact(world.unfolded(x)) for x in conjuncts(given, *_of_the_sets(world)))
    whole = world.unfolded(all_of([known, formula]))
    return Goal(whole, (*facts,), (*variables.items(), ("eps", REAL)), world, (*earlier,))


def index_sorts(statement: Statement, world: World) -> dict[str, str]:
    """An index is an algorithm or an object if the hypotheses say that it has such a number."""
    stated = {*map(normalized, conjuncts(premises(statement, world)))}

    def sort_of(index: Name) -> str:
        for sort in (ALGORITHM, OBJECT):
            limits = filled("i >= 0 and i < n", i=index, n=world.sizes[sort])
            if stated.issuperset(map(normalized, conjuncts(limits))):
                return sort
        return INTEGER

    return {name: sort_of(Name(name)) for name in map(own_name, statement.indices)}


def _of_the_sets(world: World) -> Iterator[Node]:
    for place, (_, condition, is_partition) in enumerate(world.statement.subsets):
        if not condition:
            yield filled(_PARTITION if is_partition else _SUBSET, p=place)
    if world.declared_size:
        yield filled("algorithms == n", n=world.declared_size)


def check_statement(
    statement: Statement, methods: tuple[str, ...], earlier: Sequence[Statement], proof: Data
) -> Step[Goal]:
    return check_reasoning(goal_of(statement, methods, earlier), decode(Reasoning, proof))
