"""The tables that show what a derivation's matrix, order and sets are."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from combexact.documents.blocks import Cell, Inline, Math, Table
from combexact.formulas.simplifying.collecting import literal
from combexact.model.generating import GeneratingSets, objects_phrase
from combexact.model.matrix import ErrorMatrix, object_name
from combexact.model.ordered import OrderedSample
from combexact.syntax.tree import Call, Name, Node, Number
from combexact.wording.numbering import name_trees
from combexact.wording.objects import subscripted
from combexact.wording.printed import Printed

# With more objects than this, neighbors with the same errors share a column.
_SEPARATE_OBJECTS = 14


def matrix_tables(matrix: ErrorMatrix) -> Iterator[Table]:
    """The error matrix with a row for each algorithm, after any names that are not symbols."""
    algorithms = _algorithms(matrix)
    if not name_trees(matrix.names):
        yield Table(("", "name"), [*zip(algorithms, matrix.names, strict=True)], (1,))
    rows = [*map(tuple, matrix.rows())]
    key = rows.__getitem__ if matrix.objects > _SEPARATE_OBJECTS else None
    runs = [[*run] for _, run in groupby(range(matrix.objects), key)]
    body: list[Sequence[Cell]] = [
        (name, matrix.errors[a], *(rows[run[0]][a] for run in runs))
        for a, name in enumerate(algorithms)
    ]
    yield Table(("", "errors", *map(_run, runs)), body)


def _run(objects: Sequence[int]) -> Math:
    first, last = object_name(objects[0]), object_name(objects[-1])
    return Math(rf"{first} \dots {last}", f"{first.text}…{last.text}") if objects[1:] else first


def algorithms_table(matrix: ErrorMatrix) -> Table:
    pairs = zip(_algorithms(matrix), matrix.error_sets, strict=True)
    rows = [(symbol, _objects(errors), len(errors)) for symbol, errors in pairs]
    if name_trees(matrix.names):
        return Table(("", "errs on the objects", "errors"), rows, (1,))
    named = [(x, name, *rest) for (x, *rest), name in zip(rows, matrix.names, strict=True)]
    return Table(("", "name", "errs on the objects", "errors"), named, (1, 2))


def wedges_table(sample: OrderedSample) -> Table:
    rows = ((object_name(i), y, _objects(sample.wedge(i))) for i, y in enumerate(sample.labels))
    return Table(("object", "class", "wedge"), tuple(rows), (2,))


def terms_table(sets: GeneratingSets) -> Table:
    """The coefficients and sets of Conjecture 2."""
    rows = (
        (name, str(v), Printed(literal(c)), _objects(generating), _objects(destroying))
        for name, terms in zip(_algorithms(sets.matrix), sets.terms, strict=True)
        for v, (generating, destroying, c) in enumerate(terms, 1)
    )
    header = _header("a", "v", "c_(a, v)", "X_(a, v)", "X'_(a, v)")
    return Table(header, tuple(rows), (3, 4))


def pairs_table(sets: GeneratingSets) -> Table:
    """The sets of Conjecture 1."""
    rows = (
        (name, _objects(pair.generating), _objects(pair.destroying))
        for name, (pair,) in zip(_algorithms(sets.matrix), sets.terms, strict=True)
    )
    return Table(_header("a", "X_(a)", "X'_(a)"), tuple(rows), (1, 2))


def _header(*signs: str) -> tuple[Inline, ...]:
    """A letter has its subscripts in brackets."""
    parts = (sign.removesuffix(")").partition("_(") for sign in signs)
    return tuple(
        subscripted(letter, [Printed(Name(x)) for x in lower.split(", ") if x])
        for letter, _, lower in parts
    )


def algorithm_trees(matrix: ErrorMatrix) -> tuple[Node, ...]:
    """The symbol of each algorithm."""
    numbered = (Call("a_", (Number(a),)) for a in range(matrix.algorithms))
    return name_trees(matrix.names) or (*numbered,)


def _algorithms(matrix: ErrorMatrix) -> list[Printed]:
    return [*map(Printed, algorithm_trees(matrix))]


def _objects(objects: Collection[int]) -> Inline:
    return objects_phrase(objects) if objects else Math(r"\emptyset", "∅")
