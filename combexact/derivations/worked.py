"""A derivation as a worked example: each step again, with the numbers filled in and checked."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from combexact import limits, progress
from combexact.catalog.vocabulary import Vocabulary
from combexact.derivations import tables
from combexact.derivations.checks import StepFailed, enumerate_cases, instances
from combexact.derivations.deciding import Question
from combexact.derivations.derivation import Derivation
from combexact.derivations.example import Example
from combexact.derivations.filling import Filling
from combexact.derivations.situation import LargeSituation, Situation
from combexact.documents.blocks import Block, Paragraph, Table, listed
from combexact.errors import TooLarge
from combexact.exact.rational import Exact, short
from combexact.exact.real import Real, Value, is_rational
from combexact.formulas.abbreviations import Abbreviations, expand
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.model.matrix import ErrorMatrix
from combexact.model.ordered import OrderedSample
from combexact.narration.argument import Argument, Assertion, prose
from combexact.narration.notation import ARITIES, RESULT, Notated, Prose
from combexact.syntax.tree import Call, Compare, Name, Node, Number, children, free_names
from combexact.syntax.values import RELATIONS, Scope
from combexact.theory.family import FamilyDefinition
from combexact.theory.fields import within
from combexact.theory.statement import Thresholds
from combexact.wording.numbering import name_trees

# How many values of a step's index are shown if it gives probabilities, and how many otherwise.
_MANY_VALUES, _FEW_VALUES = 4, 2
_TABULATED = 40
_SET_SIZES = ("generating", "term_generating")
# In a large example, a side that takes more of the evaluator's work is not given a value.
_SIDE_WORK = 5 * 10**8


def worked(argument: Argument, general: Derivation, example: Example) -> Derivation:
    steps = []
    pairs = zip(argument.assertions, general.steps, strict=True)
    tracked = progress.track(pairs, "working the example", len(general.steps))
    for number, (assertion, step) in enumerate(tracked, 1):
        with within(f"step {number} of {argument.claim.id}, in the example"):
            groups = dict.fromkeys(_lines(argument, assertion, example))
        lines = tuple(line for group in groups for line in group)
        steps.append(replace(step, examples=lines))
    return replace(general, steps=tuple(steps), example=tuple(_introduction(argument, example)))


def with_result(value: Value, *sides: Node) -> Compare:
    """The sides, which are equal, and then their value with its decimal."""
    others = (x for x in sides if not (isinstance(x, Number) and x.value == value))
    shown = (*dict.fromkeys(others), _result(value))
    return Compare(shown, ("==",) * (len(shown) - 1))


def values_in_words(values: Scope) -> Prose:
    equations = (Compare((Name(name), Number(x)), ("==",)) for name, x in values.items())
    return tuple(listed(map(Notated, equations)))


def _result(value: Value) -> Node:
    if is_rational(value):
        return Call(RESULT, (Number(value),))
    assert isinstance(value, Real)
    return Call(RESULT, (parse(str(value)), parse(value.decimal(6))))


def _lines(
    argument: Argument, assertion: Assertion, example: Example
) -> Iterator[tuple[Notated, ...]]:
    """The lines for each of the first few values of the step's indices."""
    situation, kept = example.situation, _without_numbers(argument)
    others = {name: x for name, x in argument.abbreviations.items() if name not in kept}
    tree = expand(assertion.formula.tree, others)
    is_about_one_split = Question(assertion.formula).is_about_one_split
    few = is_about_one_split or assertion.prove or len(assertion.indices) > 1
    eps = {} if example.eps is None else {"eps": example.eps}
    for scope in islice(instances(assertion, situation), _FEW_VALUES if few else _MANY_VALUES):
        values = {**eps, **{index.name: scope[index.name] for index in assertion.indices}}
        filled = _filled(tree, kept, situation, values)
        # In a sum that is not written out, the sizes of sets read better as their abbreviations.
        if not free_names(filled.tree).isdisjoint(_SET_SIZES):
            filled = _filled(assertion.formula.tree, argument.abbreviations, situation, values)
        if not isinstance(situation, LargeSituation):
            _check_on_every_split(filled, example, argument.claim.parts[0].eps)
        lines = [filled.tree] if is_about_one_split else _evaluated(filled, situation, eps)
        shown = (x for x in lines if _says_something(x) and x != assertion.formula.tree)
        yield tuple(Notated(x, filled.abbreviations, symbols=_symbols(situation)) for x in shown)


def _says_something(line: Node) -> bool:
    """x = x does not, but x <= x shows that a bound is attained."""
    is_bound = isinstance(line, Compare) and bool(set(line.operators) - {"=="})
    is_plain = all(isinstance(side, Number) for side in children(line))
    return (is_bound and not is_plain) or len(set(children(line))) > 1


def _symbols(situation: Situation) -> tuple[Node, ...]:
    return name_trees(situation.subject.names) if isinstance(situation.subject, ErrorMatrix) else ()


def _filled(tree: Node, kept: Abbreviations, situation: Situation, values: Scope) -> Notated:
    return Notated(Filling(situation, frozenset(kept), values).relation(tree), kept)


def _without_numbers(argument: Argument) -> Abbreviations:
    """The labels, and the abbreviations that have nothing in them to fill in."""
    kept = {name: argument.abbreviations[name] for name in argument.labels}
    for name, defined in argument.abbreviations.items():
        if not defined.parameters and free_names(defined.body) <= {*ARITIES, *kept}:
            kept[name] = defined
    return kept


def _check_on_every_split(filled: Notated, example: Example, thresholds: Thresholds) -> None:
    if example.eps is not None:
        thresholds = Thresholds(example.eps, example.eps, with_low=True, with_high=True)
    enumerate_cases(Assertion((), filled), Question(filled), [example.situation], thresholds)


def _evaluated(filled: Notated, situation: Situation, eps: Scope) -> list[Node]:
    """The relation with the values of its sides, where they have values within reach."""
    relation = filled.tree
    assert isinstance(relation, Compare)
    sides = relation.operands
    values = [_value(Notated(side, filled.abbreviations), situation, eps) for side in sides]
    for i, operator in enumerate(relation.operators):
        left, right = values[i : i + 2]
        if left is not None and right is not None and not RELATIONS[operator](left, right):
            shown = (short(x) if is_rational(x) else str(x) for x in (left, right))
            raise StepFailed(f"{filled} is false: its sides are {' and '.join(shown)}")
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


def _value(side: Notated, situation: Situation, eps: Scope) -> Value | None:
    question, is_large = Question(side), isinstance(situation, LargeSituation)
    if ("eps" in question.names and not eps) or (is_large and question.visits_splits):
        return None
    scope = {**situation.scope(question.names), **eps}
    # A quantity alone comes from an engine, whose refusal is the example's.
    if not is_large or question.names & {"Q", "Q_strict", "R_strict", "P"}:
        return question.value(situation, scope)
    try:
        return evaluate(question.tree, scope, _SIDE_WORK)
    except TooLarge:
        return None


def _introduction(argument: Argument, example: Example) -> Iterator[Block]:
    situation = example.situation
    values: dict[str, Exact] = {**example.values, **situation.sizes}
    values |= {} if example.eps is None else {"eps": example.eps}
    is_family = isinstance(argument.claim.parts[0].family, FamilyDefinition)
    what = prose(example.opening, Vocabulary({}))
    method = "" if is_family or not situation.subject else f" The method is {situation.method}."
    if situation.subject is None:
        checked = "Each line of the example is checked at these values."
    elif isinstance(situation, LargeSituation):
        checked = (
            "The example is too large to check split by split. Its numbers come from the checked "
            "formulas, and agree with an exact engine wherever both give one."
        )
    else:
        checked = f"Each line of the example is checked on all {situation.split_count:,} splits."
    shown = [x for x in _tables(argument, situation) if 0 < len(x.rows) <= _TABULATED]
    shown = [x for x in shown if len(x.header) <= _TABULATED]
    has_matrix = any("errors" in x.header for x in shown)
    legend = " The error matrix has a 1 where an algorithm errs on an object." * has_matrix
    yield Paragraph(
        (*what, " ", *values_in_words(values), f".{method} {checked}{legend}"), "Example."
    )
    yield from shown


def _tables(argument: Argument, situation: Situation) -> Iterator[Table]:
    subject = situation.subject
    if isinstance(subject, OrderedSample):
        yield from [tables.wedges_table(subject)] if situation.L <= _TABULATED else []
    elif subject and subject.algorithms <= min(_TABULATED, limits.EXAMPLE_CELLS // situation.L):
        yield from tables.matrix_tables(situation.matrix)
    if situation.L > _TABULATED:
        return
    names = argument.assertions[0].formula.names
    if "generating_set" in names:
        yield tables.pairs_table(situation.single_sets)
    if "term_generating_set" in names:
        yield tables.terms_table(situation.general_sets)
