"""Finding that a family is any number of copies of one arm, and the law of that arm."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import count, takewhile

from combexact.algebra.hypotheses import Hypotheses, cleaned
from combexact.algebra.polynomials import Polynomial, collect, collected, constant
from combexact.algebra.smtlib import is_integer
from combexact.budget import timed
from combexact.errors import Rejected, Undefined
from combexact.formulas.evaluate import evaluate
from combexact.kernel.theorems.arm_laws import Law, checked_any_law
from combexact.kernel.theorems.arms import ARM, PLACE, ArmedFamily, state_of
from combexact.kernel.theorems.cells import Cells
from combexact.kernel.theorems.family import Setting
from combexact.kernel.theorems.reasons import (
    ALL,
    BUDGET,
    ONE_ARM,
    Argument,
    ArmLayout,
    Event,
    Stretch,
)
from combexact.search.solving import Finder, Point, Stuck, typical
from combexact.search.theorems.arguments import first_law, problem_of, ties_are_alike
from combexact.search.theorems.layout import ARM as CHAIN
from combexact.search.theorems.layout import Group, base_point, fitted, rows_at
from combexact.search.theorems.model_projection import Projection, condition
from combexact.search.theorems.parametric import Problem, Undecisive
from combexact.syntax.building import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Span,
    all_of,
    equal,
    filled,
    fresh,
    times,
    total,
)
from combexact.syntax.tree import (
    Bracket,
    Call,
    Compare,
    Name,
    Neg,
    Node,
    children,
    free_names,
    map_children,
    substitute,
    walk,
)
from combexact.theory.family import VectorAlgorithms
from combexact.theory.methods import RULES

# An object or an algorithm has the number of its arm, from 1, or one of these.
_RIGHT, _WRONG = 0, -1
_NO_ARMS = "its objects do not fall into arms that are alike"


@dataclass(frozen=True)
class _Run:
    """`shape` says whether it is of objects, its first label, and whether it is interleaved."""

    shape: tuple[bool, int, bool]
    size: Polynomial
    arms: Polynomial


def arms_law(setting: Setting, method: str) -> Law:
    """One that the checker has accepted, unless this raises `Stuck` or `Rejected`."""
    family = armed_family(setting)

    def law(cells: Cells, groups: Sequence[Group]) -> Law:
        argument = replace(_one_event(cells, groups, method), given=setting.hypotheses)
        if (layout := family.layout).joining != ALL:
            layout = replace(layout, step=_step(groups))
            with suppress(Rejected):
                collapsed = replace(layout, collapsed=True)
                return checked_any_law(setting, method, replace(argument, arms=collapsed))
        return checked_any_law(setting, method, replace(argument, arms=layout))

    return first_law(family.arm, RULES[method].shared, law, family.layout.joining == ONE_ARM)


def _step(groups: Sequence[Group]) -> Node:
    """How many errors the first step of an arm seems to add."""
    first = next((x for x in groups if x.shape.kind == CHAIN), None)
    if not first:
        return groups[0].size.node if groups else ONE
    return first.rise.node if first.rise.terms else ONE


@lru_cache(maxsize=256)
def seeming_arms(setting: Setting) -> ArmLayout | None:
    """The stretches that its small matrices show, without what the arms err on."""
    with suppress(Stuck, Rejected):
        if runs := fitted(partial(_measured, setting), setting.parameters, _base(setting)):
            return _layout(runs)
    return None


@lru_cache(maxsize=256)
def armed_family(setting: Setting) -> ArmedFamily:
    if not (layout := seeming_arms(setting)):
        raise Stuck(_NO_ARMS)
    failure: Exception = Stuck(_NO_ARMS)
    for joined in _joinings(setting, layout):
        family = ArmedFamily(setting, joined)
        objects = (
            replace(x, error=_error(family, n)) if x.on_arms else x
            for n, x in enumerate(layout.objects)
        )
        family = ArmedFamily(setting, replace(joined, objects=tuple(objects)))
        try:
            family.check()
        except Rejected as error:
            failure = error
        else:
            return family
    raise Stuck(f"{_NO_ARMS} and joined in a known way: {failure}")


def _base(setting: Setting) -> Point:
    return base_point(setting, least=2)


def _measured(setting: Setting, *shift: str) -> list[_Run]:
    point = {name: x + shift.count(name) for name, x in _base(setting).items()}
    objects, algorithms = (
        _by_entries(setting, point) if setting.shapes else _by_rows(setting, point)
    )
    if (arms := max(objects)) < 2:
        raise Stuck(_NO_ARMS)
    return [*_runs(objects, arms, True), *_runs(algorithms, arms, False)]


def _by_entries(setting: Setting, point: Point) -> tuple[list[int], list[int]]:
    """An object is on the arm whose entries decide its error."""
    error, read, labels = setting.at(setting.definition.error), set[int](), []

    def entry(j: int) -> int:
        read.add(int(j))
        return 0

    scope = {**point, **dict.fromkeys(setting.shapes, entry), "layer": 0}
    for i in timed(range(point["L"])):
        read.clear()
        try:
            errs = evaluate(error, {**scope, "i": i})
        except Undefined:
            raise Stuck(_NO_ARMS) from None
        if len(read) > 1:
            raise Stuck(_NO_ARMS)
        labels.append(min(read, default=_WRONG if errs else _RIGHT))
    return labels, []


def _by_rows(setting: Setting, point: Point) -> tuple[list[int], list[int]]:
    """An arm is a component of the graph that joins each algorithm to its errors."""
    rows, every = rows_at(setting, point)
    masks, arms = [x for x in rows if isinstance(x, int)], list[int]()
    for mask in (x for x in masks if x not in (0, every)):
        joined = mask | sum(arm for arm in arms if arm & mask)
        arms = [*dict.fromkeys([*(joined if arm & mask else arm for arm in arms), joined])]

    def label(mask: int) -> int:
        return next((n for n, arm in enumerate(arms, 1) if arm & mask), _RIGHT)

    objects = [_WRONG if x == every else label(x) for x in masks]
    algorithms, roots = [label(1 << a) for a in range(every.bit_length())], count(1)
    if algorithms.count(_RIGHT) == len(arms):
        algorithms = [x or next(roots) for x in algorithms]  # Each arm has a root of its own.
    return objects, algorithms


def _runs(labels: list[int], arms: int, of_objects: bool) -> Iterator[_Run]:
    while labels:
        size = len([*takewhile(labels[0].__eq__, labels)])
        cycle, pattern = [*range(1, arms + 1)], labels[:size]
        is_interleaved = labels[0] > 0 and size == 1
        if is_interleaved:
            while labels[size * arms : (size + 1) * arms] == cycle:
                size += 1
            pattern = cycle * size
        elif labels[0] > 0:
            pattern = [arm for arm in cycle for _ in range(size)]
        if labels[: len(pattern)] != pattern:
            raise Stuck(_NO_ARMS)
        yield _Run((of_objects, labels[0], is_interleaved), constant(size), constant(arms))
        labels = labels[len(pattern) :]


def _layout(runs: Sequence[_Run]) -> ArmLayout:
    """The stretch that grows with L has what the others leave."""
    arms, stretches = runs[0].arms.node, dict[bool, list[Stretch]]({True: [], False: []})
    for run in runs:
        of_objects, label, is_interleaved = run.shape
        error = TRUE if label == _WRONG else FALSE
        stretches[of_objects].append(Stretch(run.size.node, label > 0, is_interleaved, error))
    objects, algorithms = stretches[True], stretches[False]
    used = total(times(arms if x.on_arms else ONE, x.size) for x in objects)
    for n, x in enumerate(objects):
        if "L" in free_names(x.size) and not x.on_arms:
            objects[n] = replace(x, size=collect("L - u + n", u=used, n=x.size))
            break
    layout = ArmLayout(arms, tuple(objects))
    if not algorithms:
        return layout
    return replace(layout, joining=ONE_ARM, rooted=len(algorithms) > 1, states=algorithms[-1])


def _joinings(setting: Setting, layout: ArmLayout) -> Iterator[ArmLayout]:
    yield layout
    if isinstance(declared := setting.definition.algorithms, VectorAlgorithms):
        yield from (replace(layout, joining=ONE_ARM, rooted=x) for x in (True, False))
        links = (x for x in walk(setting.definition.where or TRUE) if isinstance(x, Compare))
        limits = [*(declared.layers or ()), *(x for link in links for x in children(link))]
        limits = [*map(setting.with_values, limits)]
        limits = [x for x in limits if free_names(x) <= {*setting.parameters} and x != ZERO]
        budgets = [*limits, *(collect("n - 1", n=x) for x in limits)]
        budgets += [Call("min", tuple(limits))] * (len(limits) > 1)
        yield from (replace(layout, joining=BUDGET, budget=x) for x in budgets)


def _error(family: ArmedFamily, n: int) -> Node:
    """The definition on the first arm, in the words of an arm's own family."""
    layout = family.layout
    needed = free_names(total(x.size for x in (*family.stretches, layout.states)))
    values: dict[str, Node] = dict.fromkeys([ARM.name, *(free_names(layout.count) - needed)], ONE)
    error = _balanced(substitute(family.error_on(n)[1], values))
    idle = Hypotheses((filled("t >= 0", t=PLACE), equal(state_of("a"), ZERO)))
    if layout.rooted and not family.setting.shapes and not idle.shows(equal(Bracket(error), ZERO)):
        error = all_of([filled("a >= 1", a=state_of("a")), error])
    words: dict[str, Node] = {state_of(x).name: Call(x, (ONE,)) for x in family.setting.shapes}
    return substitute(error, {PLACE.name: Name("i"), state_of("a").name: Name("a"), **words})


def _balanced(node: Node) -> Node:
    """Without the terms that both sides of a comparison have."""
    if not (isinstance(node, Compare) and all(map(is_integer, node.operands))):
        return map_children(node, _balanced)
    links = []
    for link in node.links:
        gap = collected(link.operands[0]) - collected(link.operands[1])
        left = Polynomial({x: c for x, c in gap.terms.items() if c > 0})
        links.append(Compare((left.node, (left - gap).node), link.operators))
    return all_of(links)


def _one_event(cells: Cells, groups: Sequence[Group], method: str) -> Argument:
    """For all the cells of an arm. The states that tie must be a box, each between two limits."""
    marks, problem = cells.marks, problem_of(cells, groups, method)
    if problem.wanted is None:
        raise Undecisive
    best = {name: _plainest(problem, Name(name)) for name in marks.variables}
    argument = Argument(marks.parts, cells.statistics, tuple(best.values()), events=())
    errors, score = (_plainest(problem, x) for x in (marks.errors, cells.score))
    if not RULES[method].shared or ties_are_alike(cells, best, marks.errors):
        return replace(argument, events=(Event(cells.spans, errors, score),))
    taken = {"l", "k", *marks.setting.declared, *marks.variables, *problem.statistics}
    each, indices = list[Span](), dict[str, Node]()
    for x in map(Name, marks.variables):
        ends = (replace(problem, rank=(cells.score, end)) for end in (x, Neg(x)))
        name = fresh("dbc", {*taken, *(span.name for span in each)})
        each.append(Span(name, *(_plainest(end, x) for end in ends)))
        indices[x.name] = Name(each[-1].name)
    known, first = marks.setting.known.given(marks.is_algorithm), Name(marks.variables[0])
    options = [cleaned(times(_step(groups), x)) for x in (first, Call("abs", (first,)))]
    errors = substitute(_first_equal(known, known.settled(marks.errors), options), indices)
    event = Event(
        cells.spans,
        errors,
        score,
        algorithm=tuple(indices.values()),
        each=tuple(each),
        indices=tuple(map(Name, indices)),
    )
    return replace(argument, events=(event,), shared=True)


def _plainest(problem: Problem, node: Node) -> Node:
    """One formula for its value at the solution, in all the chambers."""
    pieces = []
    for chamber in problem.chambers:
        inside, values = condition(chamber.bounds), {x: y.node for x, y in chamber.values.items()}
        known, value = problem.known.given(inside), substitute(node, values)
        point = Finder(known.premises).point(problem.names, typical(problem.names))
        linear = [Projection(point).form(value).node] if point else []
        pieces.append((inside, _first_equal(known, known.settled(value), linear)))
    forms = tuple(dict.fromkeys(form for _, form in pieces))
    whole = total(times(Bracket(inside), form) for inside, form in pieces if form != ZERO)
    if len(forms) == 1:
        return forms[0]
    varying = tuple(x for x in forms if x != ZERO)
    extremes = (Call(f, xs) for xs in (varying, forms) for f in ("max", "min") if xs[1:])
    return _first_equal(problem.known, whole, [*forms, *extremes])


def _first_equal(known: Hypotheses, node: Node, options: Sequence[Node]) -> Node:
    return next((x for x in options if known.shows(equal(node, x))), node)
