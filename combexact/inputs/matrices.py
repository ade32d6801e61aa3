"""Error matrices from tables of errors, of right answers, or of predictions and true labels."""

import os
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from operator import ne
from typing import Any

from combexact.errors import InputError
from combexact.inputs import cells, guards, long
from combexact.inputs.names import (
    ONLY_BITS,
    check_row_names,
    counts_from_zero,
    headed,
    without_names,
)
from combexact.inputs.table import Column, Table, read_table
from combexact.model import roles
from combexact.model.matrix import ErrorMatrix, check_cells
from combexact.model.order import mask_of
from combexact.model.roles import PICK


class TableMatrix(ErrorMatrix):
    """A matrix that remembers how its table was read."""

    truth: str | None
    correct: bool | None

    @property
    def is_settled(self) -> bool:
        """Whether the user said what an error is."""
        return self.truth is not None or self.correct is not None


def read_matrix(
    path: Any,
    *,
    transpose: bool | None = None,
    truth: str | None = None,
    correct: bool | None = None,
    columns: Iterable[str] | str | None = None,
    by_model: Iterable[str] | str | None = None,
    by_object: Iterable[str] | str | None = None,
    classes: Iterable[object] | str | None = None,
    header: bool | None = None,
    header_rows: int | None = None,
    index: bool | None = None,
    sheet: str | None = None,
    variable: str | None = None,
    encoding: str | None = None,
) -> ErrorMatrix:
    """Read a table of errors or predictions from a file, a data frame or an array.

    A file is delimited text, `.xlsx`, `.jsonl`, `.arff`, `.parquet`, `.npy` or `.mat`, with a row
    per object. `transpose` reads a row per algorithm, and `columns` picks the algorithms by name.
    A long table has a row for each pair of `by_model` and `by_object`; `columns` names its value.

    A 1 is an error or, with `correct`, a right answer. With `truth`, the table holds predictions,
    and that column the true labels; `classes` lists every class, if no object has some of them.

    `header` and `index` say whether the file's first row and first column hold names, and
    `header_rows` how many rows do; they are needed only where the file itself leaves that open.
    `sheet` and `variable` choose among several tables in one file. `encoding` is for text that is
    not UTF-8 or UTF-16.
    """
    truth = None if truth is None else str(truth)
    picked, model_keys, object_keys = map(_names, (columns, by_model, by_object))
    if classes is not None and truth is None:
        raise InputError("--classes is for a file of predictions; name its labels with --truth")
    if correct and truth is not None:
        raise InputError("--correct is for 0s and 1s, and --truth for predictions; give only one")
    if model_keys and not object_keys:
        raise InputError("--by-model needs --by-object, with the column that names the objects")
    table = read_table(
        path,
        wanted=truth,
        header=header,
        header_rows=header_rows,
        index=index,
        sheet=sheet,
        variable=variable,
        encoding=encoding,
        transpose=bool(transpose),
    )
    labels: Column | None = None
    if truth is None:
        table = headed(table, [*picked, *model_keys, *object_keys])
    else:
        table, labels = table.headed_by(truth)
    keys = table.pick(model_keys), table.pick(object_keys)
    models = table.pick(picked)
    if not object_keys:
        long.check_wide(table, labels, models)
    if columns is None:
        models = _unpicked(table, labels, [*keys[0], *keys[1]])
    _check_one_role(table, [*models, *keys[0], *keys[1], *filter(None, [labels])])
    if not model_keys:
        oriented = transpose is not None or columns is not None or bool(labels or object_keys)
        check_row_names(table, [*models, *filter(None, [labels])], oriented)
    _check_roles(table, models, labels, correct, picked=columns is not None)
    if not models:
        raise InputError(f"{table.source} has no {table.across} left for an algorithm")
    if model_keys and columns is None and models[1:]:
        choices = ", ".join(cells.quoted(column.title) for column in models[:5])
        raise InputError(f"{table.source}: name the value with --columns, among {choices}")
    if object_keys:
        models, labels = long.widened(table, *keys, models, labels)
    objects = len(models[0].cells)
    check_cells(objects, len(models))
    if labels:
        masks = _mismatches(table, labels, models, classes)
    else:
        masks = _marks(table, models, correct)
    names = [column.name or f"a{a}" for a, column in enumerate(models)]
    matrix = TableMatrix.from_masks(objects, masks, names)
    matrix.truth, matrix.correct = truth, correct
    return matrix


def opened(source: object) -> object:
    """The matrix in a file, and anything else as it is."""
    return read_matrix(source) if isinstance(source, str | os.PathLike) else source


def _names(given: Iterable[object] | str | None) -> list[str]:
    return [given] if isinstance(given, str) else [] if given is None else list(map(str, given))


def _unpicked(table: Table, labels: Column | None, keys: list[Column]) -> list[Column]:
    """The columns that are left for models, without those that name the objects."""
    if labels is None:
        return without_names(table, keys)
    if table.index and labels is table.columns[0]:
        raise InputError(f"{table.describe(labels)} cannot be both the names and the true labels")
    columns = [column for column in table.unindexed if column not in (labels, *keys)]
    if table.index is False:
        return columns
    classes = _meanings(labels)
    return [column for column in columns if not _names_objects(table, column, classes)]


def _check_one_role(table: Table, used: list[Column]) -> None:
    counts = Counter(column.number for column in used)
    if column := next((c for c in used if counts[c.number] > 1), None):
        raise InputError(
            f"{table.describe(column)} cannot be both a model and the true labels, or a key; "
            "give it to only one of --columns, --truth, --by-model and --by-object"
        )


def _check_roles(
    table: Table, models: list[Column], labels: Column | None, correct: bool | None, picked: bool
) -> None:
    """Refuse a column whose name, or lack of one, shows that it is not what it is taken for."""
    if labels is None:
        for j, cause in roles.doubts([column.name or "" for column in models], correct, picked):
            raise InputError(f"{table.describe(models[j])} {cause}")
    for column in models if labels else ():
        if correct is None and roles.marks_right_answers(column.title) and column.holds_bits():
            raise InputError(
                f"{table.describe(column)} "
                "seems to mark right answers; read it with --correct in place of --truth, "
                f"{PICK}, or pass --no-correct if it holds predictions"
            )
        repeats_labels = labels is not None and column.cells == labels.cells
        if not picked and roles.is_no_model(column.name or "", repeats_labels):
            raise InputError(f"{table.describe(column)} does not seem to be a model; {PICK}")
    if picked or not models:
        return
    first = models[0]
    if first.name == table.columns[0].name == "" and table.index is not False:
        raise InputError(f"{table.describe(first)} does not seem to be a model; {PICK}")
    for column in models if labels is None and table.index is None else ():
        if cells.is_identifier(column.title):
            raise table.unsure_of_index(column)
    if labels is None and len(models) == len(table.columns) > 1:
        _check_first_columns(table)


def _check_first_columns(table: Table) -> None:
    """Where every column is taken for a model, the first ones may yet be something else."""
    first, second, *others = table.columns
    if table.index is None and not any(map(cells.is_bit, first.cells[2:] or first.cells)):
        advice = f"if that {table.across} holds names, pass --{table.index_option}"
        table.check([first], cells.is_bit, f"{ONLY_BITS}; {advice}")
    is_bare_pair = table.delimiter == "," and not (table.has_names or table.transposed or others)
    if is_bare_pair and first.distinct <= {"0", "1"} and not "".join(second.distinct).strip("0"):
        raise InputError(
            f"{table.source} is ambiguous: it could be one column with decimal commas, or two "
            "models of which one never errs; pass --columns column1 if one, "
            "or --columns column1,column2 if two"
        )


def _marks(table: Table, models: list[Column], correct: bool | None) -> list[int]:
    for column in models[1:]:
        if not any(map(cells.is_bit, column.distinct)):
            table.check([column], cells.is_bit, f"{ONLY_BITS}; {PICK}")
    table.check(models, cells.is_bit, ONLY_BITS)
    flip = (1 << len(models[0].cells)) - 1 if correct else 0
    return [mask_of(map(cells.value, column.cells)) ^ flip for column in models]


def _mismatches(
    table: Table, labels: Column, models: list[Column], classes: Iterable[object] | str | None
) -> list[int]:
    table.check([labels, *models], lambda cell: not cells.is_missing(cell), "a label is needed")
    listed = classes.split(",") if isinstance(classes, str) else classes
    allowed = None if listed is None else {cells.meaning(str(x).strip()) for x in listed}
    expected = list(map(_meanings(labels).__getitem__, labels.cells))
    if fault := guards.mistyped(expected, allowed, "--classes"):
        raise table.bad_cell(fault.place, labels, fault.cause)
    masks = []
    for column in models:
        predicted = list(map(_meanings(column).__getitem__, column.cells))
        if fault := guards.miscoded(expected, predicted, allowed, "--classes"):
            raise table.bad_cell(fault.place, column, f"{fault.cause}; or {PICK}")
        masks.append(mask_of(map(ne, predicted, expected)))
    return masks


def _meanings(column: Column) -> dict[str, Hashable]:
    """The class that each different cell stands for, in order of appearance."""
    return {cell: cells.meaning(cell) for cell in dict.fromkeys(column.cells)}


def _names_objects(table: Table, column: Column, classes: Mapping[str, object]) -> bool:
    """Whether a column beside the true labels holds names and not predictions."""
    first, distinct = column is table.columns[0], column.is_distinct()
    if column.name is not None and cells.is_unnamed(column.name):
        return first or distinct
    foreign = len(set(_meanings(column).values()) - set(classes.values()))
    identifier = cells.is_identifier(column.name or "")
    if identifier and (foreign or distinct):
        return True
    if first and foreign == len(column.cells) and all(map(cells.is_text, column.cells)):
        return True
    default_index = first and column.name is None and counts_from_zero(column.cells)
    varied = distinct and foreign > 1 and all(map(cells.is_name, column.cells))
    if not (identifier or default_index or varied):
        return False
    raise table.unsure_of_index(column)
