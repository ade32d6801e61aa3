"""Finding a family's law under a method: its parts, the deciding statistics, and the events."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import Polynomial, collect, collected
from combexact.errors import Rejected
from combexact.kernel.theorems.cells import Cells
from combexact.kernel.theorems.choice import Choice, ranking
from combexact.kernel.theorems.counting import Count, checked_law
from combexact.kernel.theorems.family import Marks, Setting
from combexact.kernel.theorems.reasons import (
    COUNT,
    TEST_RUN,
    TRAIN_RUN,
    Argument,
    ObjectRange,
    Segment,
    Stages,
    Statistic,
)
from combexact.search.identities.proofs import find_proof
from combexact.search.solving import Stuck
from combexact.search.theorems.events import EventFinder
from combexact.search.theorems.layout import ARM, BITS, CLASS, COMMON, SINGLES, Group, layouts
from combexact.search.theorems.model_projection import solved
from combexact.search.theorems.parametric import Problem, Undecisive
from combexact.syntax.building import ONE, ZERO, all_of, any_of, filled, fresh, number, times, total
from combexact.syntax.tree import (
    Bracket,
    Compare,
    Div,
    Fold,
    Name,
    Node,
    Not,
    free_names,
    substitute,
    walk,
)
from combexact.theory.methods import RULES

Fixed = tuple[tuple[str, Node], ...]
_PLACE, _LEMMA_SECONDS = "#offset", 3
_NO_CELLS = (
    "no runs or counts of its objects decide which algorithm is chosen. They do for families with "
    "a best algorithm, with a fixed number of algorithms, or with symmetric classes"
)


def find_law_at(setting: Setting, method: str, values: Mapping[str, int]) -> Count:
    """With the values of those parameters that give the family its shape, if it needs them."""
    try:
        return find_law(setting, method)
    except Stuck:
        needed = sorted(shaping(setting) & values.keys())
        equations = tied(setting.known, [x for x in setting.parameters[1:] if x not in needed])
        if not (needed or equations):
            raise
    fixed = (*setting.fixed, *equations, *((name, number(values[name])) for name in needed))
    return find_law(replace(setting, fixed=fixed), method)


def tied(known: Hypotheses, names: Sequence[str]) -> Fixed:
    """A parameter that a hypothesis ties to the others."""
    for node, name in product(known.premises, names):
        if isinstance(node, Compare) and node.operators == ("==",):
            gap = collected(collect("x - y", x=node.operands[0], y=node.operands[1]))
            value = solved(gap, name)
            if value and free_names(value[1].node) <= {"L", *names}:
                return ((name, value[1].node),)
    return ()


def shaping(setting: Setting) -> frozenset[str]:
    """The parameters that count arms: lengths of vectors that are not bits, or else divisors."""
    shapes = (setting.shapes[vector] for vector in setting.bits)
    lengths = [x.length for x in shapes if any(pair != (ZERO, ONE) for pair in x.limits)]
    divisors = [x.denominator for x in walk(setting.definition.error) if isinstance(x, Div)]
    return free_names(total(lengths or divisors)) & {*setting.parameters[1:]}


def find_law(setting: Setting, method: str) -> Count:
    """A law that the checker has accepted, unless this raises `Stuck` or `Rejected`."""
    if isinstance(law := _law_or_reason(setting, method), Count):
        return law
    if names := sorted(shaping(setting)):
        raise Stuck(f"{law}; it may do with a fixed value, such as {names[0]}=2")
    raise Stuck(law)


@lru_cache(maxsize=256)
def _law_or_reason(setting: Setting, method: str) -> Count | str:
    ranking(Cells(Marks(setting, ()), ()), method)
    reason = _NO_CELLS
    try:
        for groups, marks in _marked(setting):
            for statistics in dict.fromkeys(_plans(marks, groups, RULES[method].shared)):
                try:
                    return _law(Cells(marks, statistics), groups, method)
                except (Stuck, Rejected) as error:
                    reason = reason if isinstance(error, Undecisive) else str(error)
    except (Stuck, Rejected) as error:
        return str(error)
    return reason


def _marked(setting: Setting) -> Iterator[tuple[Sequence[Group], Marks]]:
    failure, found = None, False
    for groups in layouts(setting):
        try:
            marks = _marks(setting, groups)
            marks.check()
        except (Stuck, Rejected) as error:
            failure = failure or error
        else:
            found = True
            yield groups, marks
    if not found:
        raise Stuck(f"its objects do not fall into arms and classes: {failure}")


def _marks(setting: Setting, groups: Sequence[Group]) -> Marks:
    parts, taken = [], {*setting.declared, *setting.scalars}
    for n, group in enumerate(groups, 1):
        shape, ones = group.shape, fresh([f"e{n}"], taken)
        segment = Segment(shape.vector, group.entry.node, shape.entry_step, ones)
        wrong = shape.wrong or shape.kind == COMMON
        part = ObjectRange(group.start.node, shape.step, group.size.node, wrong)
        parts.append(replace(part, segment=segment) if shape.kind == BITS else part)
    bare = Marks(setting, tuple(parts))
    pairs = zip(bare.parts, groups, strict=True)
    return Marks(setting, tuple(_with_marks(bare, part, group) for part, group in pairs))


def _with_marks(marks: Marks, part: ObjectRange, group: Group) -> ObjectRange:
    """The first place that an algorithm marks, and the first after it that it does not."""
    known, t = marks.setting.known.given(marks.is_algorithm), Name(_PLACE)

    def first(start: Node, marked: bool, stages: Stages | None = None) -> Node:
        place, last = (stages.reach, stages.last) if stages else (t, part.size)
        errs = marks.error_at(part.object_at(place))
        ends = filled("t >= n", t=t, n=last), errs if marked != part.wrong else Not(errs)
        inside = filled("a <= t <= n", a=start, t=t, n=last)
        least = Problem(known, (_PLACE,), all_of([inside, any_of(ends)])).solution(_PLACE)
        return substitute(place, {_PLACE: least})

    if group.shape.kind == CLASS:
        return replace(part, stop=times(Bracket(marks.error_at(part.start)), part.size))
    if group.shape.kind == ARM:
        return replace(part, stop=first(ZERO, False, _stages(group, _PLACE)))
    if group.shape.kind == SINGLES:
        start = first(ZERO, True)
        return replace(part, first=start, stop=first(start, False))
    return part


def _stages(group: Group, name: str) -> Stages | None:
    if group.stages.value == 0 or group.stages == group.size:
        return None
    reach = collect("a*j + b*j*j", a=group.rise.node, b=group.bend.node, j=Name(name))
    return Stages(name, group.stages.node, reach)


def _plans(marks: Marks, groups: Sequence[Group], shared: bool) -> Iterator[tuple[Statistic, ...]]:
    """Statistics that may decide the choice, those with the shortest formulas first."""
    taken = {"l", "k", *marks.setting.declared, *marks.variables}
    seen = [n for n, group in enumerate(groups) if group.shape.kind != COMMON]

    def name(letters: str, part: int) -> str:
        suffix = str(seen.index(part) + 1) * (len(seen) > 1)
        return fresh([letter + suffix for letter in letters], taken)

    def count(n: int) -> Statistic:
        return Statistic(name("sr", n), COUNT, n, groups[n].size.node)

    def run(n: int) -> Statistic:
        shape = groups[n].shape
        if shape.kind == BITS or (shape.kind == SINGLES and shared):
            return count(n)
        kind = TRAIN_RUN if shape.kind == SINGLES and not shape.wrong else TEST_RUN
        stages = _stages(groups[n], name("j" if shared or seen[1:] else "dj", n))
        return Statistic(
            name("tu" if shared or seen[1:] or stages else "dt", n),
            kind,
            n,
            groups[n].size.node,
            stages=stages,
        )

    def rest(statistic: Statistic) -> Statistic:
        first = filled("x + [x < n]", x=Name(statistic.name), n=statistic.size)
        return replace(
            count(statistic.part), first=first, size=collect("n - a", n=statistic.size, a=first)
        )

    runs = [*map(run, seen)]
    mixed = [count(n) if groups[n].shape.kind == CLASS else run(n) for n in seen]
    counts = [statistic for statistic in mixed if statistic.kind == COUNT]
    yield from [(), *([] if shared else [_capped(runs)]), (*runs,), (*counts,), (*mixed,)]
    plain = [replace(statistic, stages=None) for statistic in mixed]
    yield (*plain, *(rest(statistic) for statistic in plain if statistic.kind != COUNT))


def _capped(runs: Sequence[Statistic]) -> tuple[Statistic, ...]:
    """Arms that share one length: each run may only use what the earlier ones left."""
    if any(x.kind != TEST_RUN or x.stages or x.size != runs[0].size for x in runs):
        return tuple(runs)
    used = (total(Name(x.name) for x in runs[:n]) for n in range(len(runs)))
    return tuple(
        replace(x, size=collect("n - u", n=x.size, u=u)) for x, u in zip(runs, used, strict=True)
    )


def _law(cells: Cells, groups: Sequence[Group], method: str) -> Count:
    marks, shared = cells.marks, RULES[method].shared
    counts = (statistic for statistic in cells.statistics if statistic.kind == COUNT)
    spread = tuple(x.name for x in counts if shared and groups[x.part].shape.kind == SINGLES)
    problem = Problem(
        known=cells.known,
        variables=marks.variables,
        feasible=marks.is_algorithm,
        rank=(cells.score, marks.errors) if shared else ranking(cells, method),
        typical=_typical(cells),
        statistics=tuple(span.name for span in cells.spans),
        wanted=None if spread else cells.is_exact(),
        joins_ties=not shared,
    )
    finder = EventFinder(cells, problem, spread)
    best = tuple(finder.best.values())
    argument = Argument(
        marks.parts, cells.statistics, best, events=(), given=marks.setting.hypotheses
    )
    if not shared or _ties_are_alike(finder):
        return checked_law(Choice(marks.setting, method, replace(argument, events=finder.alike())))
    argument = replace(argument, events=finder.shared(), shared=True)
    return checked_law(_with_short_ties(Choice(marks.setting, method, argument)))


def _typical(cells: Cells) -> dict[str, Polynomial]:
    """A run counts only by its stage. If all objects are seen, the others fix the widest count."""
    values = {
        statistic.name: collected(statistic.stages.reach)
        for statistic in cells.statistics
        if statistic.stages
    }
    counts = [statistic for statistic in cells.statistics if statistic.kind == COUNT]
    if "l" in free_names(cells.is_cell) and len(counts) == len(cells.statistics):
        widest = max(counts, key=lambda statistic: "L" in free_names(statistic.size)).name
        values[widest] = collected(filled("l - x + y", x=cells.train, y=Name(widest)))
    return values


def _ties_are_alike(finder: EventFinder) -> bool:
    """Whether all that tie have the same errors, and the same name if they have one."""
    cells, marks = finder.cells, finder.cells.marks
    fact = Name("a") if marks.setting.is_indexed else marks.errors
    ties = filled("x <= y", x=cells.score, y=substitute(cells.score, finder.best))
    same = filled("x == y", x=fact, y=substitute(fact, finder.best))
    return cells.known.given(marks.is_algorithm, ties).shows(same)


def _with_short_ties(choice: Choice) -> Choice:
    ties = Count(choice).counted_ties
    if not isinstance(ties, Fold) or sum(isinstance(node, Fold) for node in walk(ties)) > 1:
        return choice
    from combexact.search.sums.simpler import simpler

    short = simpler(ties, choice.cells.known.premises, seconds=_LEMMA_SECONDS)
    if any(isinstance(node, Fold) for node in walk(short)):
        return choice
    argument = replace(choice.argument, ties=short)
    lemma = Count(replace(choice, argument=argument)).lemma
    assert lemma
    return replace(choice, argument=replace(argument, lemma=find_proof(lemma, _LEMMA_SECONDS)))
