"""The steps of a theorem about any matrix or order, each seen on one split of a small sample."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from combexact.catalog.claims import Claim, Part
from combexact.catalog.quantities import QUANTITIES
from combexact.derivations.pictures import matrix_picture
from combexact.derivations.situation import Situation
from combexact.derivations.tables import algorithm_trees
from combexact.derivations.worked import values_in_words
from combexact.documents.blocks import Inline, Note, Phrase, listed
from combexact.documents.pictures import Patch, Picture, Shade
from combexact.errors import CombexactError
from combexact.exact.rational import exact
from combexact.exact.real import is_rational
from combexact.formulas.simplifying.collecting import literal
from combexact.model.generating import objects_phrase
from combexact.model.matrix import ErrorMatrix
from combexact.model.ordered import OrderedSample
from combexact.narration.argument import Assertion
from combexact.narration.laws import shared_hypotheses
from combexact.narration.notation import Notated
from combexact.narration.steps import Step, relations_in
from combexact.syntax.building import equal
from combexact.syntax.tree import Call, Compare, Fold, Name, Node, children, free_names, substitute
from combexact.syntax.values import Scope
from combexact.theory.outcomes import OUTCOME, OVER_SPLITS
from combexact.theory.signatures import OBJECTS
from combexact.theory.statement import ANY_MATRIX, ANY_ORDER
from combexact.theory.subsets import Subset, partition_by
from combexact.wording.numbering import ALGORITHM
from combexact.wording.printed import Printed

# The first sample that meets a theorem's hypotheses is taken. A matrix is given by its columns: a
# chain with a rival, a chain alone, one with a faultless algorithm, and one layer.
_MATRICES = (
    ("000001", "100001", "110001", "001101"),
    ("000001", "100001", "110001", "111001"),
    ("000000", "100000", "110000", "001100"),
    ("110000", "011000", "000110", "100001"),
)
_LINE, _APART = [(i,) for i in range(4)], [(0, 1), (1, 0)]
_ORDERS = ((_LINE, [0, 1, 0, 1]), (_LINE, [0, 0, 1, 1]), (_APART, [0, 1]))
# For each number of objects, a train set on which the method overfits.
_TRAIN = {6: {1, 2, 4}, 4: {0, 3}, 2: {0}}
_THRESHOLD = exact("1/3")
# The numbers that can be read off the picture.
_COUNTS = ("errors", "rate", "deviation", "n", "wedge", "error")
_MOST_FACTS, _MOST_INSTANCES = 3, 16


class _Scene(NamedTuple):
    """A situation with one split, a threshold and the claim's subsets."""

    situation: Situation
    values: Scope


def illustrated(claim: Claim, assertions: Sequence[Assertion], steps: Sequence[Step]) -> list[Step]:
    """The first step that can be seen gets the picture, and slides repeat it for the others."""
    if not (scene := next(_scenes(claim), None)):
        return [*steps]
    picture, shown = _picture(scene), []
    for assertion, step in zip(assertions, steps, strict=True):
        if note := _seen(scene, assertion.parts[0], step):
            step = replace(step, figures=(picture, Note(note)))
            picture = replace(picture, caption=(), is_repeated=True)
        shown.append(step)
    return shown


def _samples(domain: str) -> Iterator[ErrorMatrix | OrderedSample]:
    if domain == ANY_ORDER.name:
        yield from (OrderedSample(*sample) for sample in _ORDERS)
    for columns in _MATRICES if domain == ANY_MATRIX.name else ():
        rows = [[*map(int, row)] for row in zip(*columns, strict=True)]
        yield ErrorMatrix(rows, [f"a{a}" for a in range(len(columns))])


def _scenes(claim: Claim) -> Iterator[_Scene]:
    part = claim.parts[0]
    method = next((x for x in part.methods if x != "randomized"), "")
    if not (method and part.eps.low < _THRESHOLD < part.eps.high):
        return
    for subject in _samples(part.family.name):
        situation = Situation(subject, {"L": subject.objects, "l": subject.objects // 2}, method)
        experiment, many = situation.seen.experiment, situation.matrix.algorithms
        split = [*map(set, experiment.outcomes)].index(_TRAIN[subject.objects])
        values: dict[str, Any] = {"eps": _THRESHOLD, OUTCOME: split}
        halves = partition_by(2 * a // many for a in range(many))
        for name, condition, is_partition in part.subsets:
            if condition:
                return
            values[name] = halves if is_partition else halves[-1]
        with suppress(CombexactError):
            if all(situation.value(x.expanded, values) for x in shared_hypotheses(claim)):
                yield _Scene(situation, values)


def _picture(scene: _Scene) -> Picture:
    situation, sample = scene.situation, scene.situation.subject
    train = situation.seen.experiment.outcomes[scene.values[OUTCOME]]
    names = [*map(Printed, algorithm_trees(situation.matrix))]
    caption: list[Inline] = [
        f"The errors, and a split on which the {situation.method} method takes "
    ]
    caption += [names[train.choice], ". Let ", *values_in_words({"eps": _THRESHOLD}), "."]
    picture = matrix_picture(situation.matrix, caption)
    sides = [Shade.TRAIN if i in train else Shade.TEST for i in range(situation.L)]
    rows: list[tuple[Inline, Sequence[Patch]]] = [("split", [Patch(x, x.sign) for x in sides])]
    if isinstance(sample, OrderedSample):
        rows.append(("class", [Patch(Shade.BLANK, str(y)) for y in sample.labels]))
        order = "rise from left to right" if sample.is_linear() else "cannot be compared"
        caption.insert(0, f"The objects {order}. ")
    rows += [(name, row) for name, (_, row) in zip(names, picture.rows, strict=True)]
    return replace(picture, rows=rows, caption=caption)


def _seen(scene: _Scene, part: Part, step: Step) -> Phrase | None:
    """The step's values, at the indices that give them the most variety."""
    situation, relation = scene.situation, part.relation.expanded
    links = [x for x in relations_in(relation) if isinstance(x, Compare)]

    def sides(values: Scope) -> list[list[Any]]:
        return [[situation.value(x, values) for x in link.operands] for link in links]

    def variety(values: Scope) -> tuple[int, ...]:
        numbers = [x for row in sides(values) for x in row]
        is_chosen = values.get("a") == situation.seen.experiment.outcomes[values[OUTCOME]].choice
        apart = len({values.get(x) for x in part.each})
        return apart, sum(x != 0 for x in numbers), is_chosen, len({*map(str, numbers)})

    try:
        instances = [*islice(situation.instances(part, scene.values), _MOST_INSTANCES)]
        values = max(instances, key=variety, default=None)
    except CombexactError:
        return None
    is_about_it = not free_names(relation).isdisjoint(part.statement.quantities)
    if not (values and is_about_it and isinstance(step.formula, Notated)):
        return None
    notation = replace(step.formula.notation, names=algorithm_trees(situation.matrix))
    indices = {x: literal(values[x]) for x in part.each if x in values}
    facts: list[Inline] = [
        Phrase(notation.printed(substitute(x, indices)), " is ", _value(situation.value(x, values)))
        for x in islice(dict.fromkeys(_readable(relation)), _MOST_FACTS)
    ]
    numbers = [
        Printed(Compare(tuple(literal(exact(x)) for x in row), link.operators))
        for link, row in zip(links, sides(values), strict=True)
        if all(map(is_rational, row)) and (facts or {*row} not in ({0}, {1}))
    ]
    if numbers and not facts:
        named = {
            x: notation.names[values[x]]
            if x in ALGORITHM and values[x] < len(notation.names)
            else n
            for x, n in indices.items()
        }
        facts = [Phrase("let ", notation.printed(equal(Name(x), n))) for x, n in named.items()]
    if numbers:
        facts.append(Phrase("the step reads ", *listed(numbers)))
    return Phrase("In the picture, ", *listed(facts, ", and "), ".") if facts else None


def _readable(node: Node) -> Iterator[Node]:
    """The sets and the counts outside any sum."""
    if isinstance(node, Fold) or getattr(node, "name", "") in OVER_SPLITS:
        return
    quantity = QUANTITIES.get(node.name) if isinstance(node, Call) else None
    if quantity and (quantity.gives == OBJECTS or quantity.name in _COUNTS):
        yield node
    else:
        yield from (x for part in children(node) for x in _readable(part))


def _value(value: Any) -> Inline:
    if isinstance(value, Subset):
        return objects_phrase(value) if value else "empty"
    return Printed(literal(exact(value)))
