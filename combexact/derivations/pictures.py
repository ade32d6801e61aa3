"""The picture of an error matrix, and of a family at small values."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, product

from combexact.catalog.loading import family
from combexact.derivations.worked import values_in_words
from combexact.documents.blocks import Inline
from combexact.documents.pictures import Patch, Picture, Shade
from combexact.errors import CombexactError
from combexact.formulas.evaluate import evaluate
from combexact.model.family import as_matrix
from combexact.model.matrix import ErrorMatrix, object_name
from combexact.syntax.tree import Node, free_names
from combexact.theory.family import FamilyDefinition
from combexact.theory.statement import Statement
from combexact.wording.numbering import name_trees
from combexact.wording.printed import Printed

_MOST_ALGORITHMS, _MOST_TRIED = 9, 40
_SIZES, _VALUES = range(3, 17), (2, 3, 1)


def matrix_picture(matrix: ErrorMatrix, caption: Sequence[Inline]) -> Picture:
    names: Sequence[Inline] = [*map(Printed, name_trees(matrix.names))] or matrix.names
    rows = [
        (name, [Patch(Shade.ERROR if i in errors else Shade.BLANK) for i in range(matrix.objects)])
        for name, errors in zip(names, matrix.error_sets, strict=True)
    ]
    return Picture([*map(object_name, range(matrix.objects))], rows, caption)


def family_picture(statement: Statement) -> Picture | None:
    """With no parameter below 2, and with objects to spare, if the matrix then stays small."""
    definition, names = statement.family, statement.parameters
    assert isinstance(definition, FamilyDefinition)
    counted = free_names(x) if isinstance(x := definition.algorithms, Node) else frozenset()
    given = [x for x in statement.restrictions if free_names(x) <= {"L", *names}]

    def awkwardness(values: Sequence[int]) -> tuple[int, int]:
        wanted = (3 if name in counted else 2 for name in names)
        return values.count(1), sum(abs(x - y) for x, y in zip(values, wanted, strict=True))

    choices = islice(product(_VALUES, repeat=len(names)), len(_VALUES) ** 6)
    for values in sorted(choices, key=awkwardness)[:_MOST_TRIED]:
        points = ({"L": L, **dict(zip(names, values, strict=True))} for L in _SIZES)
        with suppress(CombexactError):
            for point in [p for p in points if all(evaluate(x, p) for x in given)][2::-1]:
                if 0 < (member := family(definition, **point)).algorithms <= _MOST_ALGORITHMS:
                    caption = ["The errors at ", *values_in_words(point), "."]
                    return matrix_picture(as_matrix(member), caption)
    return None
