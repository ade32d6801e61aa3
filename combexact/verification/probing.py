"""Looking for a counterexample past the exhaustive sizes, within a set amount of work.

First come points that the claim's constants and conditions suggest, then extreme ones as far as
they can be afforded, then seeded ones at every size, and then every case of the next sizes. A
failure is made as small as work allows.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, cycle, islice, product
from random import Random
from typing import NamedTuple

from combexact.catalog.claims import Part
from combexact.syntax.text import to_text
from combexact.syntax.tree import Logic, Node
from combexact.verification import aims
from combexact.verification.cases import cases
from combexact.verification.checking import Findings
from combexact.verification.probe import OUT_OF_REACH, Prober
from combexact.verification.spots import Drawing, Spot, Style, smaller
from combexact.verification.work import Meter, Spent

_EVERY_SIZE_TO = 64
_FURTHER_SIZES = (80, 100, 128, 200, 256, 500, 1000)
_RUNGS = (*range(1, 13), 15, 19, 23, 31, 47, 63, 99, 127, 199, 499, 999)
_MOST_SEEDED = 700
# Passing a claim's cutoffs and making a counterexample small have work of their own.
_CUTOFFS, _SHRINKING, _CLEARING = 4_000_000, 2_000_000, 3_000_000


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
    """A probe failed at this spot."""

    def __init__(self, spot: Spot) -> None:
        self.spot = spot


class _Search:
    def __init__(self, job: Probing) -> None:
        self.job, self.found, self.random = job, Findings(job.claim), Random("probes")
        self.prober = Prober(dict(zip(job.numbers, job.parts, strict=True)), job.free, self.found)
        self.drawings, self.left = self.prober.drawings, 0
        # A collection's small cases are not all listed, so its probes take small sizes too.
        self.is_drawn = bool(getattr(self.prober.family, "kinds", ()))
        least = min(4, job.size + 1) if self.is_drawn else job.size + 1
        self.sizes = [*range(least, _EVERY_SIZE_TO + 1), *_FURTHER_SIZES]

    def run(self) -> Findings:
        quarter = self.job.work // 4
        try:
            self.left = _CUTOFFS
            self._pass_cutoffs()
            # What one stage leaves goes to the next.
            self.left = 0
            for stage in (self._aim, self._reach, self._scatter):
                self.left += quarter
                stage()
            self.left += quarter
        except _Found as failed:
            self.left = _SHRINKING
            self._shrink(failed.spot)
            self.left = _CLEARING
        self._climb()
        return self.found

    def _pass_cutoffs(self) -> None:
        """First meet each need at the least cost. A cut may show only with objects to spare."""
        passed = []
        for drawing in self.drawings:
            passing = (aims.above(name, x) for x in drawing.cutoffs[-3:] for name in self.job.free)
            for goal in dict.fromkeys([*drawing.needs, *passing]):
                L, is_possible = self._first_size(drawing, goal, _CUTOFFS // 20)
                work = self.left // (2 if goal in drawing.needs else 20)
                if L and self._probe(drawing, L, Style.LEAST, work, goal, (1, L - 1)):
                    passed.append((drawing, goal, L))
                    continue
                # Seeded probes cover small constants, so a goal with only those may be impossible.
                is_far = is_possible and max(aims.constants([goal])) > _EVERY_SIZE_TO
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
        for times in (2, 1, 3, 1, 2, 1, 4, 2):
            for goal, L in first.items():
                self._boldest(goals[goal], L * times, 2, goal)

    def _reach(self) -> None:
        """Raise all the parameters together, then each alone, then L, until it costs too much."""
        free, plain = self.job.free, (Style.SECOND, Style.MIDDLE, Style.LEAST)
        ladders = [(free, Style.LEAST)] * bool(free[1:]) + [((x,), Style.LEAST) for x in free]
        ladders += [(("L",), style) for style in (plain if free else plain[:1])]
        for number, (names, style) in enumerate(ladders):
            floor = self.left - self.left // (len(ladders) - number)
            rungs = (x for x in _RUNGS if x >= self.job.size or names[1:])
            for rung, drawing in zip(rungs, cycle(self.drawings)):
                goal = Logic("and", tuple(aims.above(name, rung) for name in names))
                if L := self._first_size(drawing, goal, self.left - floor, rung)[0]:
                    # One parameter alone goes furthest with the cheap train sizes alone.
                    sizes = (1, L - 1, L // 2)[: 3 if names[1:] or "L" in names else 2]
                    if not self._probe(drawing, L, style, (self.left - floor) // 2, goal, sizes):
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
        """The least size with a spot that meets the goal, or 0; and whether there may be one."""
        near = ((c, c + 1, c + 2, 2 * c + 2, 4 * c + 4, c * c) for c in drawing.constants)
        least = max(past + 1, self.sizes[0])
        sizes = sorted(x for x in {*self.sizes, *chain.from_iterable(near)} if x >= least)
        meter, found, is_possible = Meter(work), 0, False
        with suppress(Spent):
            for L in sizes:
                is_possible |= drawing.room(goal, L, meter) is not None
                if drawing.spot(L, self.random, Style.LEAST, meter, goal):
                    found = L
                    break
        self.left -= meter.used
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
        meter, before, spot = Meter(work), self.found.probes, None
        with suppress(Spent):
            spot = drawing.spot(L, self.random, style, meter, goal)
        fails = spot and self.prober.fails_at(spot, meter, sizes)
        self.left -= meter.used + 50
        if spot and fails:
            raise _Found(spot)
        return self.found.probes > before or not meter.fell_short

    def _shrink(self, spot: Spot | None) -> None:
        tried = set()
        while spot and (failure := self.found.failure):
            drawing = self.drawings[self.job.parts.index(failure.part)]
            spot = spot._replace(values={**spot.values, **failure.values})
            candidates, spot = self._smaller(spot, drawing.names), None
            for candidate in candidates:
                key = (candidate[1:], *(candidate.values[x] for x in ("L", *drawing.names)))
                if self.left > 0 and key not in tried and drawing.admits(candidate.values):
                    tried.add(key)
                    meter = Meter(_SHRINKING // 8)
                    fails = self.prober.fails_at(candidate, meter)
                    self.left -= meter.used + 250
                    if fails:
                        spot = candidate
                        break

    def _smaller(self, spot: Spot, names: Sequence[str]) -> Iterator[Spot]:
        found: Iterable[Spot] = list(smaller(spot, names))
        if self.is_drawn:
            reseeded = [x._replace(seed=x.seed + n) for n in (1, 2, 3) for x in found]
            narrower = [spot._replace(width=x) for x in (spot.width // 2, spot.width - 1) if x]
            found = [*found, *reseeded, *narrower]
        return (x for x in found if x.values["L"] > (1 if self.is_drawn else self.job.size))

    def _climb(self) -> None:
        """Every case of one size after another, as long as the work lasts."""
        known, meter, job = self.found.failure, Meter(self.left), self.job

        def fails(L: int) -> Iterator[bool]:
            meter.spend(200)
            for case in cases(self.prober.family, L, job.free, job.given):
                meter.spend(100 if case.subject else 10)
                yield self.prober.fails_in(case, meter)

        cleared, stop = job.size, known.values["L"] if known else _FURTHER_SIZES[-1]
        with suppress(*OUT_OF_REACH):
            while cleared + 1 < stop and not any(fails(cleared + 1)):
                cleared += 1
        if self.found.failure:
            self.found.cleared = min(cleared, self.found.failure.values["L"] - 1)
