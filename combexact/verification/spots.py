"""Drawing admissible values for a probe, and making them smaller."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from itertools import chain, islice, zip_longest
from random import Random
from typing import NamedTuple

from gmpy2 import mpq

from combexact.algebra.intervals import may_hold
from combexact.catalog.claims import Part
from combexact.formulas.parse import parse
from combexact.syntax.tree import Node, free_names, substitute
from combexact.verification import aims
from combexact.verification.cases import with_defaults
from combexact.verification.points import Values, prepared
from combexact.verification.ranges import Ranges, is_bounded, narrowed
from combexact.verification.work import Meter

_K = {"k": parse("L - l")}
_SIZES = parse("1 <= l < L")
_MOST_STEPS = 400

# Where a draw puts each parameter: anywhere in its range, near its least, or at a set place.
Style = Enum("Style", "BOLD MODEST LEAST SECOND MIDDLE")


class Spot(NamedTuple):
    """`values` has L, l and the parameters, and hints for `each` and eps.

    A collection draws its subject from `seed`, with about `width` algorithms.
    """

    values: Values
    seed: int
    width: int


class Drawing:
    """Values that meet one part's hypotheses, as far as those speak of whole numbers alone.

    `goals` are conditions that probes should meet. Without the `needs`, the part is not tested.
    """

    def __init__(self, part: Part, free: Sequence[str]) -> None:
        ready = prepared(part)
        self._each = ready.each
        self.names = (*["l"] * part.statement.uses_split, *free)
        own = getattr(part.family, "given", ())
        given = with_defaults(part.family, free, [*own, *ready.relation.hypotheses])
        given = [substitute(node, _K) for node in given] + [_SIZES] * part.statement.uses_split
        self._given = [x for x in given if free_names(x) <= {"L", *self.names}]
        definition = [getattr(part.family, key, None) for key in ("error", "where", "algorithms")]
        relation = ready.relation.tree
        trees = [relation, *given, *(x for x in definition if isinstance(x, Node))]
        self.cutoffs = aims.cutoffs(relation)
        self.constants = aims.constants(trees)
        self._bounded = {x for x in self.names if is_bounded(x, self._given, self.names)}
        self._rooms: dict[tuple[Node, int], dict[str, range] | None] = {}
        named = ["L", *self.names, *["k"] * part.statement.uses_split, *self._each]
        self.needs = [x for x in aims.turns([relation], named) if aims.constants([x])]
        self.needs += [aims.above("L", x) for x in self.cutoffs[-1:]]
        self.goals = [*aims.turns(trees, named), *aims.passing(self.constants, named)]

    def room(self, goal: Node, L: int, meter: Meter) -> dict[str, range] | None:
        """Ranges that hold every way to meet the goal at this size, or None if there is no way."""
        if (goal, L) not in self._rooms:
            goal_of_l, most = substitute(goal, _K), max([L, *self.constants]) + 1
            spans = {x: (0, most) for x in self._each if x in free_names(goal)}
            spans |= {x: (0, most if x in self._bounded else L) for x in self.names}
            meter.spend(15)
            if may := may_hold(goal_of_l, {"L": L}, spans):
                meter.spend(20 * L.bit_length() * len(spans) * (1 + len(self._given)))
            given = [*self._given, goal_of_l]
            self._rooms[goal, L] = narrowed(given, {"L": L}, spans) if may else None
        return self._rooms[goal, L]

    def spot(
        self, L: int, random: Random, style: Style, meter: Meter, goal: Node | None = None
    ) -> Spot | None:
        if (room := self.room(goal, L, meter) if goal else {}) is None:
            return None
        names = [*room] or self.names
        given = [*self._given, *([substitute(goal, _K)] if goal else [])]
        steps = iter(range(_MOST_STEPS))

        def picking(name: str, span: range, has_end: bool) -> Iterator[int]:
            meter.spend(25 * len(given) + 5 * L.bit_length() * len(names))
            if outer := room.get(name):
                stop = min(span.stop, outer.stop) if has_end else outer.stop
                span = range(max(span.start, outer.start), stop)
            for value, _ in zip(self._near(name, span, random, style), steps, strict=False):
                meter.spend(3 + 2 * len(given))
                yield value

        ranges = Ranges(random.sample(names, len(names)), given, {}, ())
        found = next(ranges.some({"L": L}, picking), None)
        widths = [
            2,
            3,
            4,
            6,
            12,
            24,
            64,
            L // 2,
            L + 1,
            *(x + 1 for x in self.constants if x < 999),
        ]
        width = random.choice(widths[: {Style.BOLD: None, Style.MODEST: 5}.get(style, 2)])
        return None if found is None else Spot({"L": L, **found}, random.getrandbits(32), width)

    def admits(self, values: Values) -> bool:
        """Whether the hypotheses allow these values. A name that they do not bound is at most L."""
        found = Ranges(self.names, self._given, {}, ()).some(
            {"L": values["L"]}, lambda name, span, _: [values[name]] * (values[name] in span)
        )
        return next(found, None) is not None

    def _near(self, name: str, span: range, random: Random, style: Style) -> Iterator[int]:
        """The whole range, starting from an extreme, a constant or a seeded value."""
        if not span:
            return iter(())
        low, high = span.start, span.stop - 1
        if style is Style.BOLD or (style is Style.MODEST and name == "l"):
            targets = [low, low + 1, high, high, high - 1, (low + high) // 2, (low + high + 1) // 2]
            targets += [random.randint(low, high) for _ in range(4)] + [low + random.randrange(7)]
            targets += [x + random.randrange(2) for x in self.constants if x in span][-3:]
        elif style is Style.MODEST:
            targets = [low + random.randrange(7)]
        else:
            targets = [
                (low + high) // 2 if style is Style.MIDDLE else low + (style is Style.SECOND)
            ]
        target = min(max(random.choice(targets), low), high)
        around = zip_longest(range(target, high + 1), range(target - 1, low - 1, -1))
        return (x for x in chain.from_iterable(around) if x is not None)

    def indices(self, spot: Spot, name: str, span: range, _: bool) -> list[int]:
        """Values for an index: its hint, the ends of its range, the constants, and seeded ones."""
        random, most = Random(f"{spot.seed} {name}"), 6 if self._each[1:] else 70
        near = [x + step for x in self.constants for step in (0, 1)]
        first = [spot.values.get(name, span.start), span.stop - 1, span.start]
        seeded = random.sample(span[: 10**6], min(len(span[:most]), most))
        return list(islice((x for x in dict.fromkeys(first + near + seeded) if x in span), most))


def smaller(spot: Spot, names: Sequence[str]) -> Iterator[Spot]:
    """Spots like this one with less of something, the boldest steps first."""
    values, L = spot.values, spot.values["L"]

    def changed(changes: Mapping[str, int]) -> Spot:
        return spot._replace(values={**values, **changes})

    for name in names:
        for value in (0, 1):
            if value < values[name]:
                yield changed({"L": L - values[name] + value, name: value})
                yield changed({name: value})
    for cut in dict.fromkeys(x for x in (*(L >> n for n in range(1, 16)), 3, 2, 1) if 0 < x < L):
        scaled = {x: int(values[x] * mpq(L - cut, L) + mpq(1, 2)) for x in names}
        yield changed({"L": L - cut, **scaled})
        yield changed({"L": L - cut})
        for name in names:
            for less in dict.fromkeys((cut, (cut + 1) // 2)):
                yield changed({"L": L - cut, name: values[name] - less})
        yield changed({"L": L - cut, **{x: max(values[x] - (cut + 1) // 2, 0) for x in names}})
    for name in names:
        for value in dict.fromkeys((values[name] // 2, values[name] - 1)):
            if 1 < value < values[name]:
                yield changed({name: value})
