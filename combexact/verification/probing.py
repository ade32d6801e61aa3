"""Boundary-value testing and random testing past the exhaustive sizes, within a budget of work.

First come boundary values at balanced splits, then points that the claim's constants and conditions
suggest, far ones at lopsided splits, seeded ones at every size, and every case of the next sizes.
A failure is shrunk as far as work allows.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from heapq import merge
from itertools import chain, count, cycle, islice, product
from random import Random
from typing import NamedTuple

from combexact.catalog.claims import Part
from combexact.sampling import boundaries
from combexact.sampling.sampler import Point
from combexact.sampling.shrinking import shrunk
from combexact.syntax.text import to_text
from combexact.syntax.tree import Logic, Node
from combexact.verification.cases import cases
from combexact.verification.checking import Findings
from combexact.verification.parameter_points import (
    Design,
    Drawing,
    Extreme,
    ParameterPoint,
    Style,
    designs,
)
from combexact.verification.probe import OUT_OF_REACH, Prober
from combexact.verification.work import Meter, Spent

_EVERY_SIZE_TO = 64
_FURTHER_SIZES = (80, 100, 128, 200, 256, 500, 1000)
_RUNGS = (*range(1, 13), 15, 19, 23, 31, 47, 63, 99, 127, 199, 499, 999)
_MOST_SEEDED = 700
# Of the first size that meets a goal. The small ones recur, since they are cheap and tight.
_MULTIPLES = (2, 1, 3, 1, 2, 1, 4, 2)
# Past this, an exact count is slow even for one algorithm.
_BALANCED_TO = 256
# Passing a claim's cutoffs and making a counterexample small have work of their own.
_CUTOFFS, _SHRINKING, _CLEARING = 4_000_000, 2_000_000, 3_000_000
# The width of a drawn subject shrinks like a parameter, under a name that no parameter can have.
_WIDTH, _SEEDS = "#width", 8


class Probing(NamedTuple):
    """Some parts of one claim, whose cases up to `size` are checked elsewhere."""

    claim: int
    numbers: tuple[int, ...]
    parts: tuple[Part, ...]
    free: tuple[str, ...]
    given: tuple[Node, ...]
    size: int
    work: int

    def run(self) -> Findings:
        return _Search(self).run()


class _Found(Exception):
    """A probe failed at this point."""

    def __init__(self, point: ParameterPoint) -> None:
        self.point = point


class _Search:
    def __init__(self, job: Probing) -> None:
        self.job, self.found, self.random = job, Findings(job.claim), Random("probes")
        self.prober = Prober(dict(zip(job.numbers, job.parts, strict=True)), job.free, self.found)
        self.drawings, self.left = self.prober.drawings, 0
        # A collection's small cases are not all listed, so its probes take small sizes too.
        self.is_drawn = bool(getattr(self.prober.family, "kinds", ()))
        least = min(4, job.size + 1) if self.is_drawn else job.size + 1
        self.sizes = [*range(least, _EVERY_SIZE_TO + 1), *_FURTHER_SIZES]
        self.climbed: set[object] = set()

    def run(self) -> Findings:
        share = self.job.work // 24
        try:
            self.left = _CUTOFFS
            self._pass_cutoffs()
            # What one stage leaves goes to the next.
            self.left = 0
            stages = {self._balance: 7, self._aim: 4, self._reach: 3, self._scatter: 5}
            for stage, shares in stages.items():
                self.left += shares * share
                stage()
            self.left += 5 * share
        except _Found as failed:
            self.left = _SHRINKING
            self._shrink(failed.point)
            self.left = _CLEARING
        self._climb()
        return self.found

    def _pass_cutoffs(self) -> None:
        """First meet each need at the least cost. A cut may show only with objects to spare."""
        passed = []
        for drawing in self.drawings:
            passing = (
                boundaries.above(name, x) for x in drawing.cutoffs[-3:] for name in self.job.free
            )
            for goal in dict.fromkeys([*drawing.needs, *passing]):
                L, is_possible = self._first_size(drawing, goal, _CUTOFFS // 20)
                work = self.left // (2 if goal in drawing.needs else 20)
                if L and self._probe(drawing, L, Style.LEAST, work, goal, (1, L - 1)):
                    passed.append((drawing, goal, L))
                    continue
                # Seeded probes cover small constants, so a goal with only those may be impossible.
                is_far = is_possible and max(boundaries.constants([goal])) > _EVERY_SIZE_TO
                if goal in drawing.needs and (L or is_far):
                    self.found.missed = self.found.missed or to_text(goal)
        self.left = min(self.left, self.job.work)
        for style, times, more in product((Style.LEAST, Style.MIDDLE), (1, 2), (0, 3)):
            for drawing, goal, first in passed:
                L = times * first + more
                self._probe(drawing, L, style, self.left // 4, goal, (1, L - 1, L // 2))

    def _aim(self) -> None:
        """Meet each goal at the first size that allows it, then there again and at larger sizes."""
        goals = {goal: drawing for drawing in self.drawings for goal in drawing.goals}
        first: dict[Node, int] = {}
        for goal, drawing in goals.items():
            if L := self._first_size(drawing, goal, min(self.job.work // 50, self.left))[0]:
                first[goal] = L
                self._boldest(drawing, L, 2, goal)
        for times in _MULTIPLES:
            for goal, L in first.items():
                self._boldest(goals[goal], L * times, 2, goal)

    def _balance(self) -> None:
        """Take every design to larger sizes, always the one with the least L times work so far."""
        extremes, past = getattr(self.prober.family, "extremes", ()) or [None], self.job.size
        ladders: list[Iterator[int]] = []
        for drawing in self.drawings:
            if L := self._first_size(drawing, boundaries.above("L", past), self.left // 8, past)[0]:
                kinds = product(designs(self.job.free), extremes)
                ladders += [self._ladder(drawing, x, extreme, L + L % 2) for x, extreme in kinds]
        deque(merge(*ladders), 0)

    def _ladder(self, drawing: Drawing, design: Design, extreme: Extreme, L: int) -> Iterator[int]:
        """Cheap probes take long steps. A step that costs too much is halved, or waits for work."""
        # Designs that agree where there is room to differ count as one.
        if point := self._designed(drawing, design, 4 * L):
            if (kind := (extreme, frozenset(point.values.items()))) in self.climbed:
                return
            self.climbed.add(kind)
        last, done, total, cheap = max(_BALANCED_TO, 4 * L), 0, 0, self.job.work // 2_000
        work = 50 * cheap
        while done < L <= last and (point := self._designed(drawing, design, L)):
            self._test(point._replace(extreme=extreme), meter := Meter(min(work, self.left)))
            self.left, total = self.left - meter.spent, total + meter.spent
            if not meter.fell_short:
                done, work = point.values["L"], max(work, 10 * meter.spent)
                L = min(done + 2 * max(1, L // 8, L * cheap // (cheap + 2 * meter.spent)), last)
            elif 0 < done < L - 3:
                L = (done + L + 1) // 4 * 2
            elif 0 < work < self.left:
                total, work = total + meter.left, 4 * work
            else:
                break
            yield L * total if done else total
        self.found.reach.append(done)

    def _designed(self, drawing: Drawing, design: Design, L: int) -> ParameterPoint | None:
        """At this size, or at one just above if the hypotheses ask for that."""
        meter, point = Meter(self.left), None
        with suppress(Spent):
            near = (drawing.point(x, self.random, design, meter) for x in range(L, L + 6))
            point = next(filter(None, near), None)
        self.left -= meter.spent + 50
        return point

    def _reach(self) -> None:
        """Raise the parameters together, then each alone, then L, at the cheapest splits."""
        free = self.job.free
        ladders = [(free, Style.LEAST)] * bool(free[1:]) + [((x,), Style.LEAST) for x in free]
        for number, (names, style) in enumerate(ladders := [*ladders, (("L",), Style.SECOND)]):
            floor = self.left - self.left // (len(ladders) - number)
            rungs = (x for x in _RUNGS if x >= self.job.size or names[1:])
            for rung, drawing in zip(rungs, cycle(self.drawings)):
                goal = Logic("and", tuple(boundaries.above(name, rung) for name in names))
                L = self._first_size(drawing, goal, self.left - floor, rung)[0]
                work = (self.left - floor) // 2
                if L and not self._probe(drawing, L, style, work, goal, (1, L - 1)):
                    break

    def _scatter(self) -> None:
        """Each size once, the far ones early, and then more often the near ones."""
        once = [_EVERY_SIZE_TO, *self.random.sample(self.sizes, len(self.sizes))]
        again = (
            self.random.choice(self.sizes[: self.random.choice((8, 24, None))]) for _ in count()
        )
        rounds = zip(chain(once, again), cycle(self.drawings), cycle((6, 1, 1, 1, 1, 1, 1)))
        for L, drawing, shares in islice(rounds, _MOST_SEEDED):
            self._boldest(drawing, L, shares)

    def _first_size(
        self, drawing: Drawing, goal: Node, work: int, past: int = 0
    ) -> tuple[int, bool]:
        """The least size with a point that meets the goal, or 0; and whether there may be one."""
        near = ((c, c + 1, c + 2, 2 * c + 2, 4 * c + 4, c * c) for c in drawing.constants)
        least = max(past + 1, self.sizes[0])
        sizes = sorted(x for x in {*self.sizes, *chain.from_iterable(near)} if x >= least)
        meter, found, is_possible = Meter(work), 0, False
        with suppress(Spent):
            for L in sizes:
                is_possible |= drawing.room(goal, L, meter) is not None
                if drawing.point(L, self.random, Style.LEAST, meter, goal):
                    found = L
                    break
        self.left -= meter.spent
        return found, is_possible or meter.fell_short

    def _boldest(self, drawing: Drawing, L: int, shares: int, goal: Node | None = None) -> None:
        """Probe with the boldest draw that the work allows."""
        work = shares * max(self.job.work // 300, 4_000)
        for style in (Style.BOLD, Style.MODEST, Style.LEAST):
            if self.left <= 0 or self._probe(drawing, L, style, work, goal):
                return

    def _probe(
        self,
        drawing: Drawing,
        L: int,
        style: Style,
        work: int,
        goal: Node | None,
        sizes: Sequence[int] = (),
    ) -> bool:
        """Whether the work was enough. `sizes` are train sizes to try besides the drawn one."""
        meter, before = Meter(work), self.found.probes
        with suppress(Spent):
            if point := drawing.point(L, self.random, style, meter, goal):
                self._test(point, meter, sizes)
        self.left -= meter.spent + 50
        return self.found.probes > before or not meter.fell_short

    def _test(self, point: ParameterPoint, meter: Meter, sizes: Sequence[int] = ()) -> None:
        if self.prober.fails_at(point, meter, sizes):
            raise _Found(point)

    def _shrink(self, start: ParameterPoint) -> None:
        """A balanced split is kept so at first, and a subject that is drawn gets several seeds."""
        assert self.found.failure
        drawing = self.drawings[self.job.parts.index(self.found.failure.part)]
        origin, cleared = dict.fromkeys(["L", *drawing.names], 0), self.job.size
        best, seeds = start._replace(values={**start.values, **self.found.failure.values}), 1
        if self.is_drawn:
            origin[_WIDTH], cleared, seeds = 1, 1, 1 if start.extreme else _SEEDS

        def fails(seed: int, is_balanced: bool, smaller: Point) -> bool:
            nonlocal best
            values = {**best.values, **smaller, **({"l": smaller["L"] // 2} if is_balanced else {})}
            if self.left <= 0 or values["L"] <= cleared or not drawing.admits(values):
                return False
            point = ParameterPoint(values, seed, int(smaller.get(_WIDTH, 0)), start.extreme)
            is_false = self.prober.fails_at(point, meter := Meter(_SHRINKING // 8))
            self.left -= meter.spent + 250
            if is_false and self.found.failure:
                best = point._replace(values={**values, **self.found.failure.values})
            return is_false

        for seed, is_balanced in product(range(start.seed, start.seed + seeds), (True, False)):
            if not is_balanced or abs(2 * best.values.get("l", 0) - best.values["L"]) <= 1:
                names = {x: n for x, n in origin.items() if x != "l" or not is_balanced}
                values = {x: {**best.values, _WIDTH: best.width}[x] for x in names}
                shrunk(values, names, partial(fails, seed, is_balanced))

    def _climb(self) -> None:
        """Every case of one size after another, as long as the work lasts."""
        known, meter, job = self.found.failure, Meter(self.left), self.job

        def fails(L: int) -> Iterator[bool]:
            meter.spend(200)
            for case in cases(self.prober.family, L, job.free, job.given, meter=meter):
                meter.spend(100 if case.subject else 10)
                yield self.prober.fails_in(case, meter)

        cleared, stop = job.size, known.values["L"] if known else _FURTHER_SIZES[-1]
        with suppress(*OUT_OF_REACH):
            while cleared + 1 < stop and not any(fails(cleared + 1)):
                cleared += 1
        if self.found.failure:
            self.found.cleared = min(cleared, self.found.failure.values["L"] - 1)
