"""A derivation as a worked example: each step again, with the numbers filled in and checked."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from combexact import progress
from combexact.catalog.claims import Thresholds
from combexact.catalog.fields import within
from combexact.derivations.argument import Argument, Assertion
from combexact.derivations.blocks import Block, Paragraph, Table, joined
from combexact.derivations.checks import StepFailed, enumerate_cases, instances
from combexact.derivations.deciding import Question
from combexact.derivations.derivation import Derivation
from combexact.derivations.example import Example
from combexact.derivations.filling import Filling
from combexact.derivations.notation import RESULT, Notated
from combexact.derivations.situation import LargeSituation
from combexact.exact.rational import Exact, short
from combexact.formulas.abbreviations import expand
from combexact.formulas.evaluate import RELATIONS, Scope
from combexact.formulas.syntax import Call, Compare, Fold, Name, Node, Number, children
from combexact.model.family import FamilyDefinition
from combexact.model.generating import set_text
from combexact.model.matrix import ErrorMatrix
from combexact.model.ordered import OrderedSample

# How many values of a step's indices are shown, if it gives numbers and if it is about one split.
_SHOWN_VALUES, _SHOWN_FOR_SPLIT = 4, 2
_TABULATED = 40
# A sum is left to the engine if its terms, each weighted by L + _TERM_COST, exceed this.
_SUM_WORK, _TERM_COST = 10**7, 500


def worked(argument: Argument, general: Derivation, example: Example) -> Derivation:
    steps = []
    pairs = zip(argument.assertions, general.steps, strict=True)
    for number, (assertion, step) in enumerate(
        progress.track(pairs, "working the example", len(general.steps)), 1
    ):
        with within(f"step {number} of {argument.claim.id}, in the example"):
            lines = tuple(dict.fromkeys(_lines(argument, assertion, example)))
        steps.append(replace(step, examples=lines))
    setting = (*general.setting, *_introduction(argument, example))
    return Derivation(general.title, setting, tuple(steps))


def with_result(value: Exact, *sides: Node) -> Compare:
    """The sides, which are equal, and then their value with its decimal."""
    shown = (*dict.fromkeys(x for x in sides if x != Number(value)), Call(RESULT, (Number(value),)))
    return Compare(shown, ("==",) * (len(shown) - 1))


def equation(name: str, value: Exact) -> Notated:
    return Notated(Compare((Name(name), Number(value)), ("==",)))


def algorithms_table(matrix: ErrorMatrix) -> Table:
    rows = (
        (Notated(Name(f"a{a}")), name, set_text(errors), str(len(errors)))
        for a, (name, errors) in enumerate(zip(matrix.names, matrix.error_sets, strict=True))
    )
    return Table(("", "name", "errs on the objects", "errors"), tuple(rows), (1, 2))


def _lines(argument: Argument, assertion: Assertion, example: Example) -> Iterator[Notated]:
    known = argument.abbreviations
    labels = {name: known[name] for name in argument.labels}
    tree = expand(assertion.formula.tree, {k: x for k, x in known.items() if k not in labels})
    is_about_one_split = Question(assertion.formula).is_about_one_split
    few = is_about_one_split or len(assertion.indices) > 1
    eps = {} if example.eps is None else {"eps": example.eps}
    for scope in islice(
        instances(assertion, example.situation), _SHOWN_FOR_SPLIT if few else _SHOWN_VALUES
    ):
        values = {**eps, **{index.name: scope[index.name] for index in assertion.indices}}
        filled = Notated(Filling(example.situation, argument.labels, values).of(tree), labels)
        if not isinstance(example.situation, LargeSituation):
            _check_on_every_split(filled, example, argument.claim.parts[0].eps)
        for line in [filled.tree] if is_about_one_split else _evaluated(filled, example, eps):
            if len(set(children(line))) > 1 and line != assertion.formula.tree:
                yield Notated(line, labels)


def _check_on_every_split(filled: Notated, example: Example, thresholds: Thresholds) -> None:
    if example.eps is not None:
        thresholds = Thresholds(example.eps, example.eps, with_low=True, with_high=True)
    enumerate_cases(Assertion((), filled), Question(filled), [example.situation], thresholds)


def _evaluated(filled: Notated, example: Example, eps: Scope) -> list[Node]:
    """The relation with the values of its sides, where they have values within reach."""
    relation = filled.tree
    assert isinstance(relation, Compare)
    values = [_value(Notated(x, filled.abbreviations), example, eps) for x in relation.operands]
    for i, operator in enumerate(relation.operators):
        left, right = values[i : i + 2]
        if left is not None and right is not None and not RELATIONS[operator](left, right):
            raise StepFailed(f"{filled} is false: its sides are {short(left)} and {short(right)}")
    found = [
        (x, value) for x, value in zip(relation.operands, values, strict=True) if value is not None
    ]
    if not found:
        return [relation]
    if set(relation.operators) == {"=="}:
        return [with_result(found[0][1], *relation.operands)]
    sides = [with_result(value, x) for x, value in found if not isinstance(x, Number)]
    return [relation, *(side for side in sides if side.operators)]


def _value(side: Notated, example: Example, eps: Scope) -> Exact | None:
    question, situation = Question(side), example.situation
    if "eps" in question.names and not eps:
        return None
    if isinstance(situation, LargeSituation) and (
        question.visits_splits or _terms(side.tree) * (situation.L + _TERM_COST) > _SUM_WORK
    ):
        return None
    return question.value(situation, {**situation.scope(question.names), **eps})


def _terms(node: Node) -> int:
    """About how many terms the sums of a filled formula have."""
    inner = max(map(_terms, children(node)), default=1)
    match node:
        case Fold(low=Number(low), high=Number(high)):
            return inner * max(int(high - low) + 1, 1)
    return inner


def _introduction(argument: Argument, example: Example) -> Iterator[Block]:
    situation, subject = example.situation, example.situation.subject
    values = {**example.values, **situation.sizes}
    values |= {} if example.eps is None else {"eps": example.eps}
    is_family = isinstance(argument.claim.parts[0].family, FamilyDefinition)
    method = "" if is_family else f" The method is {situation.method}."
    if is_family or example.is_own:
        what = "Take "
    elif isinstance(subject, OrderedSample):
        what = "Take objects in a line, of which the highest m are of class 1, with "
    else:
        what = "Take a monotone chain of D + 1 algorithms, the best of which has m errors, with "
    if isinstance(situation, LargeSituation):
        checked = (
            " The splits are too many to visit. The numbers below come from the checked formulas,"
            " and the probabilities of choice and of overfitting from an exact engine."
        )
    else:
        checked = f" Each line of the example is checked on all {situation.split_count:,} splits."
    listed = joined([equation(name, value) for name, value in values.items()])
    yield Paragraph((what, *listed, f".{method}{checked}"), "Example.")
    if is_family or situation.L > _TABULATED:
        return
    if isinstance(subject, OrderedSample):
        rows = ((str(i), str(y), set_text(subject.wedge(i))) for i, y in enumerate(subject.labels))
        yield Table(("object", "class", "wedge"), tuple(rows), (2,))
    elif situation.matrix.algorithms <= _TABULATED:
        yield algorithms_table(situation.matrix)
