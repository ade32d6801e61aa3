"""A derivation as a worked example: each step again, with the numbers filled in and compared."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from combexact import limits, progress
from combexact.catalog.claims import Claim, Part
from combexact.derivations import tables
from combexact.derivations.derivation import Derivation
from combexact.derivations.example import Example
from combexact.derivations.filling import Filling
from combexact.derivations.situation import Situation
from combexact.documents.blocks import Block, Paragraph, Table, listed
from combexact.errors import TooLarge
from combexact.exact.rational import Exact, short
from combexact.exact.real import Real, Value, is_rational
from combexact.formulas.abbreviations import expand
from combexact.formulas.parse import parse
from combexact.model.matrix import ErrorMatrix
from combexact.model.ordered import OrderedSample
from combexact.narration.argument import Assertion
from combexact.narration.notation import RESULT, Notated, Prose
from combexact.narration.steps import Step, StepFailed, relations_in
from combexact.syntax.tree import Call, Compare, Name, Node, Number, children, free_names
from combexact.syntax.values import RELATIONS, Scope
from combexact.theory.family import FamilyDefinition
from combexact.theory.fields import within
from combexact.wording.notation import marked_up
from combexact.wording.printed import Printed

# How many values of a step's index are shown if it gives probabilities, and how many otherwise.
_MANY_VALUES, _FEW_VALUES = 4, 2
_TABULATED = 40
_SET_SIZES = ("generating", "term_generating")
# In a large example, a side that takes more of the evaluator's work is not given a value.
_SIDE_WORK = 5 * 10**8


def worked(
    claim: Claim, assertions: Sequence[Assertion], general: Derivation, example: Example
) -> Derivation:
    steps, situation = [], example.situation
    pairs = zip(assertions, general.steps, strict=True)
    tracked = progress.track(pairs, "working the example", len(general.steps))
    for number, (assertion, step) in enumerate(tracked, 1):
        with within(f"step {number} of {claim.id}, in the example"):
            trees = [
                x for part in assertion.parts for x in _lines(part, assertion.defined, example)
            ]
        lines = (_shown(step, tree, situation) for tree in dict.fromkeys(trees))
        steps.append(replace(step, examples=(*lines,)))
    introduction = _introduction(claim, assertions, example)
    return replace(general, steps=tuple(steps), example=tuple(introduction))


def _shown(step: Step, tree: Node, situation: Situation) -> Notated:
    assert isinstance(step.formula, Notated)
    notation, subject = step.formula.notation, situation.subject
    # A large family's algorithms get their names from the step's own hypotheses.
    if isinstance(subject, ErrorMatrix) or (subject and not situation.is_large):
        notation = replace(notation, names=tables.algorithm_trees(situation.matrix))
    return replace(step.formula, tree=tree, notation=notation)


def with_result(value: Value, *sides: Node) -> Compare:
    """The sides, which are equal, and then their value with its decimal."""
    others = (x for x in sides if not (isinstance(x, Number) and x.value == value))
    shown = (*dict.fromkeys(others), _result(value))
    return Compare(shown, ("==",) * (len(shown) - 1))


def values_in_words(values: Scope) -> Prose:
    equations = (Compare((Name(name), Number(x)), ("==",)) for name, x in values.items())
    return tuple(listed(map(Printed, equations)))


def _result(value: Value) -> Node:
    if is_rational(value):
        return Call(RESULT, (Number(value),))
    assert isinstance(value, Real)
    return Call(RESULT, (parse(str(value)), parse(value.decimal(6))))


def _lines(part: Part, kept: Sequence[str], example: Example) -> Iterator[Node]:
    """The lines for each of the first few values of the indices. The `kept` names stay symbols."""
    situation, written = example.situation, part.relation.tree
    others = {name: x for name, x in part.relation.abbreviations.items() if name not in kept}
    is_about_one_split = situation.is_about_one_split(part.relation.expanded)
    if part.subsets or part.others or (part.statement.quantities and situation.subject is None):
        return
    many = _FEW_VALUES if is_about_one_split or part.each[1:] else _MANY_VALUES
    eps = {} if example.eps is None else {"eps": example.eps}
    for values in islice(situation.instances(part, eps), many):
        for relation in relations_in(written):
            filled = Filling(situation, values).relation(expand(relation, others))
            lines = [filled]
            if isinstance(filled, Compare) and not is_about_one_split:
                # In a sum that is not written out, the sizes of sets read better by their names.
                is_long = not free_names(filled).isdisjoint(_SET_SIZES)
                sides = Filling(situation, values).relation(relation) if is_long else filled
                lines = _evaluated(filled, children(sides), situation, eps)
            yield from (x for x in lines if _says_something(x) and x != relation)


def _says_something(line: Node) -> bool:
    """x = x does not, but x <= x shows that a bound is attained."""
    is_bound = isinstance(line, Compare) and bool(set(line.operators) - {"=="})
    is_plain = all(isinstance(side, Number) for side in children(line))
    return (is_bound and not is_plain) or len(set(children(line))) > 1


def _evaluated(
    filled: Compare, sides: Sequence[Node], situation: Situation, eps: Scope
) -> list[Node]:
    """The relation with the values of its sides, where they have values within reach."""
    relation = Compare((*sides,), filled.operators)
    values = [_value(side, situation, eps) for side in filled.operands]
    for i, operator in enumerate(relation.operators):
        left, right = values[i : i + 2]
        if left is not None and right is not None and not RELATIONS[operator](left, right):
            shown = (short(x) if is_rational(x) else str(x) for x in (left, right))
            raise StepFailed(f"{Printed(filled)} is false: its sides are {' and '.join(shown)}")
    found = {side: x for side, x in zip(sides, values, strict=True) if x is not None}
    if found and set(relation.operators) == {"=="}:
        return [with_result(next(iter(found.values())), *sides)]
    if len(results := [_result(x) for x in values if x is not None]) == len(sides):
        links = [
            (sign, x)
            for sign, x in zip(relation.operators, results[1:], strict=True)
            if sign != "=="
        ]
        numbers = Compare((results[0], *(x for _, x in links)), tuple(sign for sign, _ in links))
        is_plain = all(isinstance(x, Number) for x in sides[relation.operators[0] == "==" :])
        return [relation] if is_plain else [relation, numbers]
    return [relation, *(with_result(x, side) for side, x in found.items())]


def _value(side: Node, situation: Situation, eps: Scope) -> Value | None:
    names = free_names(situation.evaluable(side))
    if ("eps" in names and not eps) or (situation.is_large and situation.visits_splits(side)):
        return None
    # A quantity alone comes from an engine, whose refusal is the example's.
    is_limited = situation.is_large and names.isdisjoint(["Q", "Q_strict", "R_strict", "P"])
    try:
        value: Value = situation.value(side, eps, *[_SIDE_WORK] * is_limited)
    except TooLarge:
        if not is_limited:
            raise
        return None
    return value


def _introduction(
    claim: Claim, assertions: Sequence[Assertion], example: Example
) -> Iterator[Block]:
    situation = example.situation
    values: dict[str, Exact] = {**example.values, **situation.sizes}
    values |= {} if example.eps is None else {"eps": example.eps}
    is_family = isinstance(claim.parts[0].family, FamilyDefinition)
    method = "" if is_family or not situation.subject else f" The method is {situation.method}."
    if situation.subject is None:
        source = ""
    elif situation.is_large:
        source = (
            " The example is too large to visit every split. Its numbers come from the formulas, "
            "and agree with an exact engine wherever both give one."
        )
    else:
        source = f" Each quantity is counted on all {situation.split_count:,} splits."
    names = {
        x for assertion in assertions for part in assertion.parts for x in part.statement.names
    }
    shown = [x for x in _tables(names, situation) if 0 < len(x.rows) <= _TABULATED]
    shown = [x for x in shown if len(x.header) <= _TABULATED]
    has_matrix = any("errors" in x.header for x in shown)
    legend = " The error matrix has a 1 where an algorithm errs on an object." * has_matrix
    words = (
        *marked_up(example.opening),
        " ",
        *values_in_words(values),
        f".{method}{source}{legend}",
    )
    yield Paragraph(words, "Example.")
    yield from shown


def _tables(names: set[str], situation: Situation) -> Iterator[Table]:
    subject = situation.subject
    if isinstance(subject, OrderedSample):
        yield from [tables.wedges_table(subject)] if situation.L <= _TABULATED else []
    elif subject and subject.algorithms <= min(_TABULATED, limits.EXAMPLE_CELLS // situation.L):
        yield from tables.matrix_tables(situation.matrix)
    if situation.L > _TABULATED:
        return
    if "generating_set" in names and (sets := situation.seen.single_sets):
        yield tables.pairs_table(sets)
    if "term_generating_set" in names:
        yield tables.terms_table(situation.seen.general_sets)
