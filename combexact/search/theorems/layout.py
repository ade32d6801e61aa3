"""How a family's objects fall into arms and classes, read from a few of its matrices."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, lru_cache, partial
from itertools import combinations_with_replacement, count, product, takewhile
from math import prod
from typing import Any, ClassVar, NamedTuple, Protocol, TypeVar

from gmpy2 import mpq

from combexact.algebra.polynomials import Polynomial, collect, collected, constant
from combexact.budget import tick
from combexact.errors import Undefined
from combexact.exact.rational import Exact, exact
from combexact.formulas.evaluate import evaluate
from combexact.kernel.theorems.family import Marks, Setting
from combexact.search.solving import Finder, Point, Stuck, typical
from combexact.syntax.building import all_of, filled
from combexact.syntax.tree import Name, Node, substitute
from combexact.syntax.values import vector_entry, whole

# Every algorithm errs on a common object, and on all of a class or none. It errs on the first few
# of an arm. No two singles share an algorithm that errs on them, or one that does not.
COMMON, CLASS, ARM, SINGLES, BITS = "common", "class", "arm", "singles", "bits"
_MOST_ALGORITHMS, _LONGEST_STRIDE, _SHORTEST = 20_000, 8, 4
_NONE = constant(0)


class Bit(NamedTuple):
    vector: str
    position: int
    wrong: bool


class Shape(NamedTuple):
    kind: str
    step: int = 1
    wrong: bool = False
    vector: str = ""
    entry_step: int = 0


@dataclass(frozen=True)
class Group:
    """`entry` is that of the first object. An arm's stage j begins at `rise*j + bend*j*j`."""

    shape: Shape
    start: Polynomial
    size: Polynomial
    entry: Polynomial
    stages: Polynomial = _NONE
    rise: Polynomial = _NONE
    bend: Polynomial = _NONE


class _Measured(Protocol):
    """A record of a shape and some numbers."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def shape(self) -> object: ...


Record = TypeVar("Record", bound=_Measured)
# An object's row has a bit for each algorithm that errs on it, unless it follows a vector's entry.
Row = int | Bit


def layouts(setting: Setting) -> Iterator[tuple[Group, ...]]:
    """With arms as long as they can be, and with classes kept apart."""
    names, base = setting.parameters, base_point(setting)
    rows = cache(lambda *shift: rows_at(setting, _shifted(base, shift)))
    measured = (fitted(lambda *x, m=m: _groups(*rows(*x), m), names, base) for m in (True, False))
    found: list[tuple[Group, ...]] = []
    for groups in measured:
        if groups is not None and groups not in found:
            found.append(groups)
            yield groups
    if not found:
        raise Stuck("its objects do not fall into a fixed number of arms and classes")


def _shifted(point: Point, shift: Sequence[str]) -> Point:
    return {name: x + shift.count(name) for name, x in point.items()}


@lru_cache(maxsize=256)
def base_point(setting: Setting, least: int = _SHORTEST) -> Point:
    """Values of the parameters with room to grow, at which no two parts touch by chance."""
    names, given = setting.parameters, all_of(setting.known.premises)

    def shifted(shift: Sequence[str], less: int = 0) -> Node:
        moves = {x: shift.count(x) - less * (x == "L") for x in names}
        return substitute(given, {x: collect("x + c", x=Name(x), c=c) for x, c in moves.items()})

    shifts = [(), names * 2, *((name, name) for name in names)]
    wishes = [*(shifted(shift, _SHORTEST) for shift in shifts), filled("30 <= L <= 400")]
    wishes += [filled("c <= x <= 3*c", x=Name(x), c=least) for x in names[1:]]
    wishes += [filled("x == c", x=Name(x), c=c) for c, x in enumerate(names[:0:-1], least)]
    point = Finder(map(shifted, shifts)).point(names, [*wishes, *typical(names), filled("L <= 80")])
    if point is None:
        raise Stuck("its hypotheses leave a parameter no room to vary")
    return point


def rows_at(setting: Setting, point: Point) -> tuple[list[Row], int]:
    """The rows at these parameters, and that of an object on which all err."""
    marks, error = Marks(setting, ()), setting.at(setting.definition.error)
    ranges = [
        range(whole(evaluate(low, point), "a limit"), whole(evaluate(high, point), "a limit") + 1)
        for _, low, high in marks.limits
    ]
    if prod(map(len, ranges)) > _MOST_ALGORITHMS:
        raise Stuck("it has too many algorithms even at small parameters")
    scopes = [point | dict(zip(setting.scalars, x, strict=True)) for x in product(*ranges)]
    if not setting.bits:
        scopes = [scope for scope in scopes if evaluate(marks.is_algorithm, scope)]
    if not scopes:
        raise Stuck("it has no algorithm at some parameters")
    read: set[tuple[str, int]] = set()

    def errs(scope: Mapping[str, object], i: int, one: tuple[str, int] | None = None) -> bool:
        def bit(vector: str, j: int) -> int:
            read.add((vector, j))
            return int((vector, j) == one)

        bits = {vector: partial(bit, vector) for vector in setting.bits}
        try:
            return bool(evaluate(error, {**scope, **bits, "i": i}))
        except Undefined as undefined:
            raise Stuck(f"its error condition has no value at some point: {undefined}") from None

    algorithms = [_with_vectors(setting, scope) for scope in scopes]
    rows: list[Row] = []
    for i in range(point["L"]):
        tick()
        read.clear()
        mask = sum(errs(scope, i) << n for n, scope in enumerate(algorithms))
        flips = [one for one in sorted(read) if errs(algorithms[0], i, one) != mask & 1]
        if len(flips) > 1:
            raise Stuck("an object's error depends on several entries of a long vector")
        rows.append(Bit(*flips[0], bool(mask & 1)) if flips else mask)
    return rows, (1 << len(algorithms)) - 1


def _with_vectors(setting: Setting, scope: Point) -> dict[str, object]:
    vectors = {vector: [scope[x] for x in names] for vector, names in setting.entries.items()}
    entries = {v: vector_entry(v, range(1, len(xs) + 1), xs) for v, xs in vectors.items()}
    layered = [*vectors.values()][: 1 if Marks(setting, ()).layers else None]
    return {**scope, **entries, **({"layer": sum(map(sum, layered))} if setting.shapes else {})}


def _groups(rows: list[Row], every: int, merging: bool) -> list[Group]:
    free, found = {i: row for i, row in enumerate(rows) if row}, list[Group]()
    while free:
        options = _runs(free, min(free), every, merging)
        shape, objects = max(options, key=lambda x: (_is_arm(free, *x), len(x[1])))
        first, run = free[objects[0]], [free.pop(i) for i in objects]
        entry = constant(first.position if isinstance(first, Bit) else 0)
        group = Group(shape, start=constant(objects[0]), size=constant(len(objects)), entry=entry)
        found.append(_with_stages(group, run) if shape.kind == ARM else group)
    return found


def _is_arm(free: Mapping[int, Row], shape: Shape, objects: Sequence[int]) -> bool:
    return shape.kind == ARM and len({free[i] for i in objects}) > 2


def _with_stages(arm: Group, rows: list[Row]) -> Group:
    ends = [t for t in range(1, len(rows) + 1) if rows[t - 1 : t] != rows[t : t + 1]]
    bend = mpq(ends[1] - 2 * ends[0], 2)
    rise = ends[0] - bend
    if len(ends) < 3 or any(end != rise * j + bend * j * j for j, end in enumerate(ends, 1)):
        return arm
    return replace(arm, stages=constant(len(ends)), rise=constant(rise), bend=constant(bend))


def _runs(
    free: Mapping[int, Row], start: int, every: int, merging: bool
) -> Iterator[tuple[Shape, list[int]]]:
    """The ways in which a group can begin at this object."""

    def run(step: int, follows: Callable[[int], bool]) -> list[int]:
        return [start, *takewhile(lambda i: i in free and follows(i), count(start + step, step))]

    if isinstance(first := free[start], Bit):
        for step, move in product(range(1, _LONGEST_STRIDE), (1, -1)):
            moved = (first._replace(position=first.position + move * t) for t in count(1))
            objects = run(step, lambda i, moved=moved: free[i] == next(moved))  # type: ignore[misc]
            yield Shape(BITS, step, first.wrong, vector=first.vector, entry_step=move), objects
        return
    yield Shape(COMMON if first == every else CLASS), run(1, lambda i: free[i] == first)
    masks = {i: row for i, row in free.items() if isinstance(row, int) and row != every}
    lone = {i: x for i, x in masks.items() if x not in (masks.get(i - 1), masks.get(i + 1))}

    def is_in_a_class(i: int) -> bool:
        fan = (_is_single(lone, i, i + n) for n in range(_SHORTEST))
        return _copies(masks, masks[i]) >= _SHORTEST or all(fan)

    pool = {i: x for i, x in masks.items() if merging or not is_in_a_class(i)}
    for step, sign in product(range(1, _LONGEST_STRIDE) if start in pool else (), (1, -1)):
        objects = run(step, partial(_is_nested, pool, step, sign))
        if pool[objects[-1]] != first:
            yield Shape(ARM, sign * step), objects[::sign]
    for wrong in (False, True) if start in lone else ():
        own = {i: mask ^ every * wrong for i, mask in lone.items()}
        objects = run(1, partial(_is_single, own, start))
        if len(objects) >= _SHORTEST:
            yield Shape(SINGLES, 1, wrong), objects


def _copies(masks: Mapping[int, int], mask: int) -> int:
    return sum(mask == other for other in masks.values())


def _is_nested(masks: Mapping[int, int], step: int, sign: int, i: int) -> bool:
    if i not in masks:
        return False
    wider, narrower = (masks[i - step], masks[i])[::sign]
    return not narrower & ~wider


def _is_single(own: Mapping[int, int], start: int, i: int) -> bool:
    is_alike = i in own and own[i].bit_count() == own[start].bit_count()
    return is_alike and not any(own[i] & own[j] for j in range(start, i))


def fitted(
    measure: Callable[..., list[Record]], names: Sequence[str], base: Point
) -> tuple[Record, ...] | None:
    """The records with polynomials of degree 1 or 2 for their numbers, by finite differences."""
    measure = cache(measure)
    shapes = [x.shape for x in measure()]
    moved = {name: collected(collect("x - c", x=Name(name), c=base[name])) for name in names}
    pairs = [*combinations_with_replacement(names, 2)]

    def fit(group: int, number: str) -> Polynomial:
        def at(*shift: str) -> Exact:
            if [x.shape for x in measure(*shift)] != shapes:
                raise LookupError
            return exact(getattr(measure(*shift)[group], number).value)

        form = sum((moved[x] * constant(at(x) - at()) for x in names), constant(at()))
        if at(*names, *names) - at() == 2 * sum(at(x) - at() for x in names):
            return form
        for x, y in pairs:
            bend = constant(mpq(at(x, y) - at(x) - at(y) + at(), 1 + (x == y)))
            form += bend * moved[x] * (moved[y] - int(x == y))
        return form

    try:
        return tuple(
            replace(x, **{y.name: fit(n, y.name) for y in fields(x) if y.name != "shape"})
            for n, x in enumerate(measure())
        )
    except LookupError:
        return None
