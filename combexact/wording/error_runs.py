"""An indexed family as an author defines it: runs of algorithms, and the objects each errs on."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import Polynomial, collect, collected, nonnegative_forms
from combexact.algebra.smtlib import is_integer
from combexact.syntax.building import ONE, ZERO, alternatives, filled, replaced
from combexact.syntax.tree import Compare, Logic, Name, Node, free_names, substitute
from combexact.theory.family import FamilyDefinition, VectorAlgorithms

_MOST_RUNS = 8
# Forms that are all at least 0.
_Conjunction = list[Polynomial]


class ErrorRun(NamedTuple):
    """Each algorithm `a` from `low` to `high` errs on these ranges of objects, numbered from 0."""

    low: Node
    high: Node
    ranges: tuple[tuple[Node, Node], ...]


class _Irregular(Exception):
    """The errors are no ranges whose ends move evenly with the algorithm."""


class _Varies(Exception):
    """The form may change its sign within the run."""

    def __init__(self, form: Polynomial) -> None:
        self.form = form


def error_runs(
    family: FamilyDefinition, known: Hypotheses, fixed: Mapping[str, Node]
) -> list[ErrorRun]:
    """No run at all, if the family has no such description."""
    if isinstance(family.algorithms, VectorAlgorithms) or family.where:
        return []
    try:
        cases = [*_disjuncts(substitute(family.error, fixed))]
        last = collect("n - 1", n=substitute(family.algorithms, fixed))
        runs = [*_runs(cases, known, ZERO, last, _MOST_RUNS)]
    except _Irregular:
        return []
    return runs if len(runs) <= _MOST_RUNS else []


def _disjuncts(condition: Node) -> Iterator[_Conjunction]:
    match condition:
        case Logic("or", operands):
            yield from (case for operand in operands for case in _disjuncts(operand))
        case Logic(_, parts) | Compare(operands=(_, _, _, *_), links=parts):
            for cases in product(*map(_disjuncts, parts)):
                yield [form for case in cases for form in case]
        case Compare(sides, ("!=",)):
            yield from (case for sign in "<>" for case in _disjuncts(Compare(sides, (sign,))))
        case Compare(sides) if all(map(is_integer, sides)):
            yield [form - int(is_strict) for form, is_strict in nonnegative_forms(condition)]
        case _:
            raise _Irregular


def _runs(
    cases: list[_Conjunction], known: Hypotheses, low: Node, high: Node, depth: int
) -> Iterator[ErrorRun]:
    """A run is cut where an end of a range meets another."""
    here = known.within("a", low, high)
    try:
        ranges = [x for case in cases for x in _range(case, here)]
    except _Varies as varies:
        slope, rest = varies.form.slope("a"), varies.form.apart(Name("a"))[1]
        cut = rest.node if slope == -1 else (-rest - 1).node if slope == 1 else low
        fits = known.holds(low, "<=", collect("c + 1", c=cut)) and known.holds(cut, "<=", high)
        if not (depth and fits and "a" in varies.form.names):
            raise _Irregular from None
        yield from _runs(cases, known, low, cut, depth - 1)
        yield from _runs(cases, known, collect("c + 1", c=cut), high, depth - 1)
        return
    lone = {"a": low} if known.holds(low, "==", high) else {}
    ends = ([collected(substitute(x, lone)).node for x in pair] for pair in ranges)
    yield ErrorRun(low, high, tuple((first, last) for first, last in ends))


def _range(case: _Conjunction, known: Hypotheses) -> Iterator[tuple[Node, Node]]:
    """The first and last object that meet the conjunction, unless there is none."""
    bounds: dict[object, list[Polynomial]] = {1: [], -1: [], 0: []}
    inside = collected(Name("i")), collected(filled("L - 1 - i"))
    for form in (*(_settled(form, known) for form in case), *inside):
        if form.slope("i") not in bounds:
            raise _Irregular
        bounds[form.slope("i")].append(form.apart(Name("i"))[1])
    if any(_is_natural(-guard - 1, known) for guard in bounds[0]):
        return
    for guard in bounds[0]:
        if not _is_natural(guard, known):
            raise _Varies(guard)
    if any(_is_natural(-(x + y) - 1, known) for x, y in product(bounds[1], bounds[-1])):
        return
    before, last = _least(bounds[1], known), _least(bounds[-1], known)
    # A range with fixed ends, or with a symbolic step, may be empty for some parameters.
    is_cut = (spare := before + last).slope("a") or not known.holds(Name("a"), ">=", ONE)
    if "a" in spare.names and is_cut and not _is_natural(spare, known):
        raise _Varies(spare)
    yield (-before).node, last.node


def _settled(form: Polynomial, known: Hypotheses) -> Polynomial:
    """Without the minima, maxima and brackets that move with the algorithm."""
    for atom in form.atoms:
        if (choice := alternatives(atom)) and "a" in free_names(atom):
            condition, yes, no = choice
            cases = [*_disjuncts(condition)]
            if [*map(len, cases)] != [1] or "i" in free_names(atom):
                raise _Irregular
            for test, value in ((cases[0][0], yes), (-cases[0][0] - 1, no)):
                if _is_natural(test, known):
                    return _settled(collected(replaced(form.node, atom, value)), known)
            raise _Varies(cases[0][0])
    return form


def _least(forms: list[Polynomial], known: Hypotheses) -> Polynomial:
    """Of equal ones, one that does not move with the algorithm."""
    ordered = sorted(forms, key=lambda form: "a" in form.names)
    for form in ordered:
        if all(_is_natural(other - form, known) for other in forms):
            return form
    # A form that a fixed one may exceed is cut against the least of those.
    fixed = [form for form in forms if "a" not in form.names]
    if not fixed or "a" not in ordered[-1].names:
        raise _Irregular
    raise _Varies(_least(fixed, known) - ordered[-1])


def _is_natural(form: Polynomial, known: Hypotheses) -> bool:
    """z3 is asked only where names are multiplied."""
    sides = (collected(side) for link in known.links for side in link.operands)
    is_linear = all(len(monomial) < 2 for x in (form, *sides) for monomial in x.terms)
    if known.holds(form.node, ">=", ZERO):
        return True
    return not is_linear and known.shows(filled("x >= 0", x=form.node))
