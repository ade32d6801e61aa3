"""Small matrices as models of the kernel's primitives, which keep the search from false goals.

Gelernter, "Realization of a Geometry Theorem Proving Machine", pruned goals so by a diagram.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import product
from math import comb
from random import Random
from typing import Any

from gmpy2 import mpq

from combexact.errors import CombexactError
from combexact.formulas.evaluate import evaluate
from combexact.kernel.general.definitions import BIT, INTEGER, PRIMITIVES, REAL
from combexact.kernel.general.normal import normalized
from combexact.kernel.general.rules import Goal
from combexact.kernel.general.world import CHOICES, World
from combexact.syntax.building import filled
from combexact.syntax.tree import Call, Fold, Name, Node, free_names, map_children
from combexact.theory.experiment import Experiment, Order
from combexact.theory.family import FamilyDefinition
from combexact.theory.methods import CLAIM_METHODS, Split, method_symbol
from combexact.theory.outcomes import ELEMENT, over_outcomes
from combexact.theory.statement import ANY_ORDER, Statement
from combexact.theory.subsets import Subset, partition_by

Model = dict[str, Any]
_MODELS, _POINTS = 10, 30
_METHODS = {method_symbol(name): method for name, method in CLAIM_METHODS.items()}
_METHODS["minimizing"] = CLAIM_METHODS["randomized"]


def is_general(statement: Statement) -> bool:
    """Whether it can be read as a statement about any matrix."""
    return not isinstance(statement.family, FamilyDefinition) or statement.names.isdisjoint(
        statement.parameters
    )


def is_false(goal: Goal) -> bool:
    """Whether it fails in a small model of its hypotheses. Then no rule can prove it."""
    if not is_general(goal.world.statement):
        return False
    random, formula = Random(0), evaluable(normalized(goal.formula))
    points = _POINTS if free_names(formula) & dict(goal.variables).keys() else _MODELS
    for number in range(points):
        scope = with_values(
            _seeded_model(goal.world, number % _MODELS), goal.variables, goal.world, random
        )
        with suppress(CombexactError, LookupError):
            given = (
                evaluate(evaluable(x), scope) for x in goal.given if not _is_of_family(x, goal)
            )
            if not evaluate(formula, scope) and all(given):
                return True
    return False


def _is_of_family(fact: Node, goal: Goal) -> bool:
    return not free_names(fact).isdisjoint(goal.world.statement.parameters)


def with_values(
    scope: Model, variables: tuple[tuple[str, str], ...], world: World, random: Random
) -> Model:
    sizes = {sort: evaluate(size, scope) for sort, size in world.sizes.items()}
    sizes |= {INTEGER: scope["L"], REAL: 12}
    values = {name: random.randrange(sizes[sort]) for name, sort in variables}  # type: ignore[arg-type]
    return scope | values | {x: mpq(values[x], 12) for x, sort in variables if sort == REAL}


@lru_cache(maxsize=2**12)
def evaluable(node: Node) -> Node:
    """A set of algorithms becomes the number whose binary digits mark them."""
    match node := map_children(node, evaluable):
        case Call("those", (Fold(_, term, index, low, high),)):
            return Fold("Sum", filled("2**a*x", a=Name(index), x=term), index, low, high)
        case Fold(term=Call("provided")):
            return over_outcomes(node, {"provided"})
    return node


@lru_cache(maxsize=2**8)
def _seeded_model(world: World, seed: int) -> Model:
    """Where a choice is random, each split has two outcomes, with opposite priorities."""
    experiment = seeded_experiment(world, seed)
    places = range(len(experiment.columns))
    return model(world, experiment, [places, places[::-1]][: 1 if world.is_uniform else 2], seed)


def model(
    world: World, experiment: Experiment, priorities: Sequence[Sequence[int]], seed: int
) -> Model:
    """An outcome is a split with one of the priorities. The seed settles all that is open."""
    L, l, columns, random = experiment.L, experiment.l, experiment.columns, Random(seed)
    outcomes = [*product(map(experiment["split"], range(comb(L, l))), priorities)]

    def choice(name: str, digits: int, w: int) -> int:
        (train, priority), among = outcomes[w], sorted(experiment["subset"](digits)) or [0]
        own = [columns[a] for a in among]
        split = Split(train, L - l, [len(x & train) for x in own], [*map(len, own)])
        rule = CLAIM_METHODS[experiment.method] if name == "arbitrary" else _METHODS[name]
        picked: list[int] = [among[place] for place in rule.pick(split)]
        if name == "minimizing":
            return Random(f"{seed} {digits} {w}").choice(picked)
        return min(picked, key=priority.__getitem__)

    labels = [[random.randrange(2) for _ in columns] for _ in world.statement.subsets]
    parts = [*map(partition_by, labels)]
    return {
        **dict(_of_the_experiment(experiment)),
        **{name: cache(partial(choice, symbol)) for name, symbol in CHOICES.items()},
        "L": L,
        "l": l,
        "k": L - l,
        "outcomes": len(outcomes),
        ELEMENT: experiment[ELEMENT],
        "train": lambda x, w: int(x in outcomes[w][0]),
        "priority": lambda a, w: outcomes[w][1][a],
        "twin": lambda a: columns.index(columns[a]),
        "digit": lambda a, j: int(j) >> a & 1,
        "in_subset": lambda a, j: labels[j][a],
        "part": lambda a, j: next(n for n, part in enumerate(parts[j], 1) if a in part),
        "parts": lambda j: len(parts[j]),
    }


def _of_the_experiment(experiment: Experiment) -> Iterator[tuple[str, Any]]:
    def has(name: str, x: int, *owner: int) -> int:
        return int(x in experiment[name](*owner))

    for name, (letters, sort) in PRIMITIVES.items():
        with suppress(LookupError, CombexactError):
            if name.startswith("in_") and sort == BIT:
                yield name, cache(partial(has, f"{name.removeprefix('in_')}_set"))
            else:
                yield name, cache(experiment[name]) if letters else experiment[name]


def seeded_experiment(world: World, seed: int) -> Experiment:
    """Each column is an earlier one with few changes, or a monotone rule."""
    random, method = Random(seed), world.methods[seed % len(world.methods)]
    L = random.choice((3, 4, 4))
    l, objects = random.randrange(1, L), range(L)
    if world.statement.family.name != ANY_ORDER.name:
        columns = [Subset(random.sample(objects, random.randrange(L)))]
        for _ in range(random.randrange(1, 4)):
            changes = {*random.sample(objects, random.choice((0, 1, 1, 1, 2, 3)))}
            columns.append(Subset(random.choice(columns) ^ changes))
        return Experiment((*columns,), L, l, method)
    points = [(x, random.choice((x, x, x, 0))) for x in objects]
    pairs = {
        (x, y) for x, y in product(objects, repeat=2) if x <= y and points[x][1] <= points[y][1]
    }
    sets = (Subset(x for x in objects if digits >> x & 1) for digits in range(2**L))
    rules = [rule for rule in sets if all(y in rule for x, y in pairs if x in rule)]
    ones = Subset(random.choice(rules) ^ {*random.sample(objects, random.randrange(2))})
    order = Order(frozenset(pairs), ones)
    return Experiment(tuple(Subset(rule ^ ones) for rule in rules), L, l, method, order)
