"""Finding a family's law by its cells: its parts, the deciding statistics, and the events."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from combexact.algebra.polynomials import Polynomial, collect, collected
from combexact.errors import Rejected
from combexact.kernel.theorems.arms import resolved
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
from combexact.search.theorems.parametric import Problem, Undecisive
from combexact.syntax.building import ZERO, all_of, any_of, filled, fresh, times, total
from combexact.syntax.tree import (
    Bracket,
    Fold,
    Name,
    Node,
    Not,
    free_names,
    substitute,
    walk,
)
from combexact.theory.methods import RULES

Found = TypeVar("Found")
_PLACE, _LEMMA_SECONDS = "#offset", 3
_NO_CELLS = (
    "no runs or counts of its objects decide which algorithm is chosen. They do for families with "
    "a best algorithm, with a fixed number of algorithms, or with symmetric classes"
)


def cells_law(setting: Setting, method: str) -> Count:
    """One that the checker has accepted, unless this raises `Stuck` or `Rejected`."""
    return first_law(setting, RULES[method].shared, partial(_law, method=method))


def first_law(
    setting: Setting,
    shared: bool,
    law_of: Callable[[Cells, Sequence[Group]], Found],
    sees_common: bool = False,
) -> Found:
    """From the first cells that give one. Unless asked to, they see no error that all make."""
    reason = _NO_CELLS
    for groups, marks in _marked(setting):
        for statistics in dict.fromkeys(_plans(marks, groups, shared, sees_common)):
            try:
                return law_of(Cells(marks, statistics), groups)
            except (Stuck, Rejected) as error:
                reason = reason if isinstance(error, Undecisive) else str(error)
    raise Stuck(reason)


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
        errs = resolved(marks.error_at(part.start), known.given(filled("n > 0", n=part.size)))
        return replace(part, stop=times(Bracket(errs), part.size))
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


def _plans(
    marks: Marks, groups: Sequence[Group], shared: bool, sees_common: bool
) -> Iterator[tuple[Statistic, ...]]:
    """Statistics that may decide the choice, those with the shortest formulas first."""
    taken = {"l", "k", *marks.setting.declared, *marks.variables}
    seen = [n for n, group in enumerate(groups) if sees_common or group.shape.kind != COMMON]

    def name(letters: str, part: int) -> str:
        suffix = str(seen.index(part) + 1) * (len(seen) > 1)
        return fresh([letter + suffix for letter in letters], taken)

    def count(n: int) -> Statistic:
        return Statistic(name("sr", n), COUNT, n, groups[n].size.node)

    def run(n: int) -> Statistic:
        shape = groups[n].shape
        if shape.kind in (BITS, COMMON) or (shape.kind == SINGLES and shared):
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


def _spread(cells: Cells, groups: Sequence[Group], method: str) -> tuple[str, ...]:
    counts = (x for x in cells.statistics if x.kind == COUNT and RULES[method].shared)
    return tuple(x.name for x in counts if groups[x.part].shape.kind == SINGLES)


def problem_of(cells: Cells, groups: Sequence[Group], method: str) -> Problem:
    """Its solution is an algorithm that the method may choose in the cell."""
    marks, shared = cells.marks, RULES[method].shared
    return Problem(
        known=cells.known,
        variables=marks.variables,
        feasible=marks.is_algorithm,
        rank=(cells.score, marks.errors) if shared else ranking(cells, method),
        typical=_typical(cells),
        statistics=tuple(span.name for span in cells.spans),
        wanted=None if _spread(cells, groups, method) else cells.is_exact(),
        joins_ties=not shared,
    )


def _law(cells: Cells, groups: Sequence[Group], method: str) -> Count:
    marks = cells.marks
    finder = EventFinder(cells, problem_of(cells, groups, method), _spread(cells, groups, method))
    best = tuple(finder.best.values())
    argument = Argument(
        marks.parts, cells.statistics, best, events=(), given=marks.setting.hypotheses
    )
    fact = Name("a") if marks.setting.is_indexed else marks.errors
    if not RULES[method].shared or ties_are_alike(cells, finder.best, fact):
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


def ties_are_alike(cells: Cells, best: Mapping[str, Node], fact: Node) -> bool:
    """Whether all the algorithms that tie agree in this."""
    ties = filled("x <= y", x=cells.score, y=substitute(cells.score, best))
    same = filled("x == y", x=fact, y=substitute(fact, best))
    return cells.known.given(cells.marks.is_algorithm, ties).shows(same)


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
