"""Finding a family's law under a method: by its cells, or from that of one of its arms."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import product

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import collect, collected, whole_value
from combexact.budget import Deadline, seconds_left
from combexact.errors import Rejected
from combexact.kernel.theorems.arm_laws import Law
from combexact.kernel.theorems.cells import Cells
from combexact.kernel.theorems.choice import ranking
from combexact.kernel.theorems.family import Marks, Setting
from combexact.kernel.theorems.folds import LONGEST
from combexact.kernel.theorems.reasons import ArmLayout
from combexact.search.solving import Stuck
from combexact.search.theorems.arguments import cells_law
from combexact.search.theorems.arms import arms_law, seeming_arms
from combexact.search.theorems.model_projection import solved
from combexact.syntax.building import ONE, ZERO, number, total
from combexact.syntax.tree import Compare, Div, Mul, Node, Pow, free_names, walk

Fixed = tuple[tuple[str, Node], ...]
_Route = Callable[[Setting, str], Law]


def find_law_at(setting: Setting, method: str, values: Mapping[str, int], by_cells: bool) -> Law:
    """With the small values of the parameters that shape the family, or else with none or all."""
    *earlier, last = dict.fromkeys(_with_values(setting, values))
    for there in earlier:
        with suppress(Stuck), Deadline(seconds_left() / 2):
            return find_law(there, method, by_cells)
    return find_law(last, method, by_cells)


def _with_values(setting: Setting, values: Mapping[str, int]) -> Iterator[Setting]:
    def fixing(names: Sequence[str], equations: Fixed = ()) -> Setting:
        numbers = ((name, number(values[name])) for name in names)
        return replace(setting, fixed=(*setting.fixed, *equations, *numbers))

    given = [x for x in setting.parameters[1:] if x in values]
    shapers, small = (
        [x for x in given if x in shaping(setting)],
        [x for x in given if values[x] <= LONGEST],
    )
    yield from (fixing([x for x in shapers if x in small]), setting)
    for names in (shapers, sorted({*shapers, *small})):
        yield fixing(
            names, tied(setting.known, [x for x in setting.parameters[1:] if x not in names])
        )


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
    """The parameters that count arms, or else divide; and those that give the size of a step."""
    shapes = (setting.shapes[vector] for vector in setting.bits)
    lengths = [x.length for x in shapes if any(pair != (ZERO, ONE) for pair in x.limits)]
    nodes, algorithm = [*walk(setting.definition.error)], {"a", *setting.shapes}
    divisors = [x.denominator for x in nodes if isinstance(x, Div)]
    products = (x for x in nodes if isinstance(x, Mul | Pow) and free_names(x) & algorithm)
    factors = (y for x in products for y in (x.factors if isinstance(x, Mul) else [x]))
    steps = [x for x in factors if isinstance(x, Pow) or not free_names(x) & algorithm]
    return free_names(total([*(lengths or divisors), *steps])) & {*setting.parameters[1:]}


def find_law(setting: Setting, method: str, by_cells: bool = False) -> Law:
    """One that the checker has accepted, unless this raises `Stuck` or `Rejected`.

    The law of many arms does not name its algorithms, so some need one that goes `by_cells`.
    """
    if isinstance(law := _law_or_reason(setting, method, by_cells), str):
        raise Stuck(law)
    return law


@lru_cache(maxsize=256)
def _law_or_reason(setting: Setting, method: str, by_cells: bool) -> Law | str:
    ranking(Cells(Marks(setting, ()), ()), method)
    arms, reasons = seeming_arms(setting), []
    if not (routes := _routes(setting, arms, by_cells) if arms else [cells_law]):
        return "the law of any number of arms does not tell its algorithms apart"
    for route in routes:
        try:
            return route(setting, method)
        except (Stuck, Rejected) as error:
            reasons.append(str(error))
    return reasons[0]


def _routes(setting: Setting, arms: ArmLayout, by_cells: bool) -> list[_Route]:
    """Cells count arms of one object, and suit two plain arms that are written out."""
    size = collected(total(x.size for x in arms.objects if x.on_arms))
    is_written_out = not any(free_names(x.length) for x in setting.shapes.values())
    is_plain = is_written_out and all(len(x) < 2 for x in size.terms)
    routes: list[_Route] = [arms_law] if free_names(arms.count) else [arms_law, cells_law]
    if size.value == 1 or (is_plain and whole_value(arms.count) == 2):
        routes = [cells_law, arms_law]
    return [x for x in routes if not (by_cells and x is arms_law)]
