"""Constrained sampling: parameter points that meet the hypotheses, at boundaries or at random."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from itertools import islice, product
from math import isqrt
from random import Random
from typing import NamedTuple

from combexact.algebra.intervals import Intervals, may_hold
from combexact.catalog.claims import Part
from combexact.formulas.parse import parse
from combexact.sampling import boundaries
from combexact.sampling.ranges import Ranges, is_bounded
from combexact.sampling.sampler import drawn
from combexact.syntax.tree import Node, free_names, substitute
from combexact.verification.points import prepared
from combexact.verification.relation import Values
from combexact.verification.work import Meter

_K = {"k": parse("L - l")}
_MOST_STEPS = 400
_WIDTHS = (2, 3, 4, 6, 12, 24, 64)

# Where a draw puts each parameter: anywhere in its range, near its least, at a set place in
# it, or as near as it can to half of L, an equal share of it or its square root.
Style = Enum("Style", "BOLD MODEST LEAST SECOND MIDDLE MOST HALF SHARE ROOT")
Design = Mapping[str, Style]
Extreme = Callable[..., object] | None


class ParameterPoint(NamedTuple):
    """`values` has L, l and the parameters, and hints for `each` and eps.

    A collection draws its subject from `seed`, with about `width` algorithms, unless the point
    names an `extreme` one.
    """

    values: Values
    seed: int
    width: int
    extreme: Extreme = None


def designs(names: Sequence[str]) -> Iterator[Design]:
    """A factorial design at balanced splits: every subset of the names rises, in several ways."""
    for raised in ([Style.MIDDLE, Style.MOST], [Style.SHARE], [Style.ROOT]):
        for styles in product([Style.LEAST, *raised], repeat=len(names)):
            if raised[1:] or styles.count(raised[0]) > 1:
                yield {"l": Style.HALF, **dict(zip(names, styles, strict=True))}


class Drawing:
    """Values that meet one part's hypotheses, as far as those speak of whole numbers alone.

    `goals` are conditions that probes should meet. Without the `needs`, the part is not tested.
    """

    def __init__(self, part: Part, free: Sequence[str]) -> None:
        ready = prepared(part)
        self._each = ready.each
        self.names = (*["l"] * part.statement.uses_split, *free)
        given = [substitute(node, _K) for node in part.statement.restrictions]
        self._given = [x for x in given if free_names(x) <= {"L", *self.names}]
        definition = [getattr(part.family, key, None) for key in ("error", "where", "algorithms")]
        relation = ready.relation.tree
        trees = [relation, *given, *(x for x in definition if isinstance(x, Node))]
        self.cutoffs = boundaries.cutoffs(relation)
        self.constants = boundaries.constants(trees)
        self._bounded = {x for x in self.names if is_bounded(x, self._given, self.names)}
        self._rooms: dict[tuple[Node, int], Intervals | None] = {}
        named = ["L", *self.names, *["k"] * part.statement.uses_split, *self._each]
        self.needs = [x for x in boundaries.turns([relation], named) if boundaries.constants([x])]
        self.needs += [boundaries.above("L", x) for x in self.cutoffs[-1:]]
        self.goals = [*boundaries.turns(trees, named), *boundaries.passing(self.constants, named)]

    def room(self, goal: Node, L: int, meter: Meter) -> Intervals | None:
        """Ranges that hold every way to meet the goal at this size, or None if there is no way."""
        if (goal, L) not in self._rooms:
            goal_of_l, most = substitute(goal, _K), max([L, *self.constants]) + 1
            spans = {x: (0, most) for x in self._each if x in free_names(goal)}
            spans |= {x: (0, most if x in self._bounded else L) for x in self.names}
            meter.spend(15)
            if may := may_hold(goal_of_l, {"L": L}, spans):
                meter.spend(20 * L.bit_length() * len(spans) * (1 + len(self._given)))
            ranges = Ranges([*spans], [*self._given, goal_of_l], spans)
            self._rooms[goal, L] = ranges.narrowed({"L": L}) if may else None
        return self._rooms[goal, L]

    def point(
        self, L: int, random: Random, style: Style | Design, meter: Meter, goal: Node | None = None
    ) -> ParameterPoint | None:
        if (room := self.room(goal, L, meter) if goal else {}) is None:
            return None
        names = [*room] or self.names
        given = [*self._given, *([substitute(goal, _K)] if goal else [])]
        if isinstance(style, Style):
            names = random.sample(names, len(names))
        design = dict.fromkeys(names, style) if isinstance(style, Style) else style

        def aim(name: str, span: range) -> int:
            meter.spend(25 * len(given) + 5 * L.bit_length() * len(names))
            return random.choice(self._targets(name, span, random, design, L))

        tries = map(meter.spend, [3 + 2 * len(given)] * _MOST_STEPS)
        if not (found := drawn(Ranges(names, given, room), {"L": L}, L, aim, tries)):
            return None
        widths = [*_WIDTHS, L // 2, L + 1, *(x + 1 for x in self.constants if x < 999)]
        most = None if style is Style.BOLD else 5 if style is Style.MODEST else 2
        width = random.choice(widths[:most])
        return ParameterPoint(found, random.getrandbits(32), width)

    def admits(self, values: Values) -> bool:
        """Whether the hypotheses allow these values. A name that they do not bound is at most L."""
        found = Ranges(self.names, self._given, {}).some(
            {"L": values["L"]}, values["L"], lambda x, span, _: [values[x]] * (values[x] in span)
        )
        return next(found, None) is not None

    def _targets(self, name: str, span: range, random: Random, design: Design, L: int) -> list[int]:
        """The values that the name's style aims at: extremes, constants or seeded ones."""
        low, high, style = span.start, span.stop - 1, design[name]
        if style is Style.BOLD or (style is Style.MODEST and name == "l"):
            targets = [low, low + 1, high, high, high - 1, (low + high) // 2, (low + high + 1) // 2]
            targets += [random.randint(low, high) for _ in range(4)] + [low + random.randrange(7)]
            return targets + [x + random.randrange(2) for x in self.constants if x in span][-3:]
        if style is Style.MODEST:
            return [low + random.randrange(7)]
        if style in (Style.HALF, Style.SHARE):
            return [L // (2 if style is Style.HALF else [*design.values()].count(style))]
        places = {Style.MIDDLE: (low + high) // 2, Style.MOST: high, Style.ROOT: isqrt(L)}
        return [places.get(style, low + (style is Style.SECOND))]

    def indices(self, point: ParameterPoint, name: str, span: range, _: bool) -> list[int]:
        """Values for an index: its hint, the ends of its range, the constants, and seeded ones."""
        random, most = Random(f"{point.seed} {name}"), 6 if self._each[1:] else 70
        near = [x + step for x in self.constants for step in (0, 1)]
        first = [point.values.get(name, span.start), span.stop - 1, span.start]
        seeded = random.sample(span[: 10**6], min(len(span[:most]), most))
        return list(islice((x for x in dict.fromkeys(first + near + seeded) if x in span), most))
