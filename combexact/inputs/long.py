"""Long tables, with a row for each model and object: telling one, and making it wide."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from shlex import quote

from combexact.errors import InputError
from combexact.inputs.cells import is_identifier, meaning, quoted
from combexact.inputs.table import Column, Table
from combexact.model import roles

_Key = tuple[str, ...]
_TOO_MANY_FOR_CHANCE = 8


def widened(
    table: Table,
    by_model: list[Column],
    by_object: list[Column],
    values: list[Column],
    labels: Column | None,
) -> tuple[list[Column], Column | None]:
    """A column for each model, and the labels. Models and objects come in order of appearance."""
    objects = _keys(table, by_object)
    rows: dict[_Key, dict[_Key, int]] = defaultdict(dict)
    for i, (model, x) in enumerate(zip(_keys(table, by_model), objects, strict=True)):
        if (first := rows[model].setdefault(x, i)) != i:
            raise InputError(
                f"{table.source}: {table.along}s {table.row_numbers[first]} and "
                f"{table.row_numbers[i]} both have {_named(by_model + by_object, model + x)}; "
                "remove one, or add the column that tells them apart to --by-model or --by-object"
            )
    order, models, truth = dict.fromkeys(objects), [], None
    for model, own in rows.items():
        if len(own) < len(order):
            pair = _named(by_model + by_object, model + next(x for x in order if x not in own))
            raise InputError(
                f"{table.source} has no {table.along} with {pair}; every model needs every object"
            )
        places = list(map(own.__getitem__, order))
        for column in values:
            name = [_named(by_model, model)] if len(model) > 1 else [*model]
            name += [column.title] * (len(values) > 1 or not model)
            models.append(replace(_taken(table, column, places), name=" ".join(name)))
        if labels:
            given = _taken(table, labels, places)
            _check_same_labels(table, truth := truth or given, given)
    return models, truth


def _keys(table: Table, columns: list[Column]) -> list[_Key]:
    return list(zip(*(c.cells for c in columns), strict=True)) or [()] * len(table.row_numbers)


def _named(columns: list[Column], key: _Key) -> str:
    return ", ".join(f"{c.handle}={cell}" for c, cell in zip(columns, key, strict=True))


def _taken(table: Table, column: Column, places: Sequence[int]) -> Column:
    cells, numbers = [column.cells[i] for i in places], [table.row_numbers[i] for i in places]
    return replace(column, cells=cells, row_numbers=numbers)


def _check_same_labels(table: Table, first: Column, other: Column) -> None:
    for i, (label, cell) in enumerate(zip(first.cells, other.cells, strict=True)):
        if label != cell and meaning(label) != meaning(cell):
            cause = f"{table.along} {first.row_numbers[i]} gives that object {quoted(label)}"
            raise table.bad_cell(i, other, f"{cause}; check the labels and --by-object")


def check_wide(table: Table, labels: Column | None, picked: list[Column]) -> None:
    """Refuse a table in which the same objects plainly come again, for one model after another."""
    truth = labels or next((c for c in table.columns if roles.LABELS.fullmatch(c.title)), None)
    classes = truth.distinct if truth else frozenset()
    values, keys = picked.copy(), []
    taken = {column.number for column in [*picked, truth] if column}
    for column in (c for c in table.columns if c.number not in taken):
        if (column.distinct <= classes or column.holds_bits()) and not _names_models(column):
            values.append(column)
        elif len(column.distinct) > 1:
            keys.append(column)
    found = _long_keys(table, keys, values, truth)
    if found is None:
        return
    marks = [c for c in values if roles.marks_right_answers(c.title) and c.holds_bits()]
    values = [column for column in values if column not in found[0]]
    chosen = picked or marks[:1] or (values if len(values) == 1 else [])
    advice = f"--by-model {_option(found[0])} --by-object {_option(found[1])}"
    if labels is None and chosen and chosen[0] in marks:
        advice += " --correct"
    elif truth:
        advice += f" --truth {_option([truth])}"
    raise InputError(
        f"{table.source} seems to repeat its objects, with a {table.along} for each model; read it "
        f"with {advice} --columns {_option(chosen)}. If every {table.along} is another object, "
        "pass only --by-object, with all that tells them apart"
    )


def _option(columns: list[Column]) -> str:
    return quote(",".join(column.handle for column in columns) or "COLUMN")


def _names_models(column: Column) -> bool:
    return roles.MODELS.fullmatch(column.title) is not None


def _numbers_objects(column: Column) -> bool:
    return roles.OBJECT_NUMBERS.fullmatch(column.title) is not None


def _object_evidence(column: Column) -> tuple[bool, bool, int]:
    return _numbers_objects(column), is_identifier(column.title), len(column.distinct)


def _long_keys(
    table: Table, keys: list[Column], values: list[Column], truth: Column | None
) -> tuple[list[Column], list[Column]] | None:
    """If the table is long, the columns that name models and objects, as far as they show."""
    # With several columns of values, or an id for each row, only the names can make it plain.
    has_id = any(is_identifier(c.title) and c.is_distinct() for c in keys)
    is_narrow, rows = len(values) == 1 and not has_id, len(table.row_numbers)
    objects = _repeated_objects([c for c in keys if not _names_models(c)], truth)
    if not objects:
        named = [c for c in keys if _names_models(c) and not c.is_distinct()]
        return (named, []) if is_narrow and named and _is_balanced(table, named[0], truth) else None
    count = _count(objects)
    crossing = [c for c in keys if c not in objects and _crosses(objects, count, c)]
    if not crossing and not has_id and len(values) == 2 and count >= _TOO_MANY_FOR_CHANCE:
        # Models that are numbered 0 and 1, or like the classes, look like values.
        crossing, is_narrow = [c for c in values if _count([*objects, c]) == rows][:1], True
    named = list(filter(_names_models, crossing))
    is_grid = 10 * _count(objects + crossing) > 9 * rows
    is_plain = _numbers_objects(objects[-1]) or (is_grid and (named or is_narrow))
    return (named or crossing, objects) if is_plain else None


def _repeated_objects(keys: list[Column], truth: Column | None) -> list[Column]:
    """The columns that seem to name objects, if these come again and keep their labels."""
    repeating = [c for c in keys if not c.is_distinct() and not roles.is_no_model(c.title)]
    repeating.sort(key=_object_evidence, reverse=True)
    key = next((c for c in repeating if _numbers_objects(c) or _is_even(c)), None)
    if key is None:
        return []
    # Another task may number its objects afresh. So may a fold, unless these are rows of the data.
    kinds = [roles.GROUPS] if _numbers_objects(key) else [roles.GROUPS, roles.FOLDS]
    objects, count = [key], len(key.distinct)
    for group in (c for c in keys if any(kind.fullmatch(c.title) for kind in kinds)):
        if (more := _count([group, *objects])) > count:
            objects, count = [group, *objects], more
    keeps_labels = not truth or 10 * _count([*objects, truth]) <= 11 * count
    return objects if keeps_labels and 3 * count <= 2 * len(key.cells) else []


def _count(columns: list[Column]) -> int:
    """How many different rows these columns have."""
    return len(set(zip(*(column.cells for column in columns), strict=True)))


def _is_even(column: Column) -> bool:
    """Whether most of its values, which are at least three, come equally often."""
    ((_, usual),) = Counter(Counter(column.cells).values()).most_common(1)
    return 3 * usual >= 2 * len(column.distinct) > 4


def _crosses(objects: list[Column], count: int, column: Column) -> bool:
    """Whether most of these `count` objects meet each value of the column."""
    fewest = 3 * count * len(column.distinct) // 4
    return fewest < len(column.cells) and fewest < _count([*objects, column])


def _is_balanced(table: Table, models: Column, truth: Column | None) -> bool:
    """Whether every model has as many objects of each class."""
    counts = Counter(_keys(table, [models, truth] if truth else [models]))
    shares = Counter((key[1:], count) for key, count in counts.items())
    return set(shares.values()) == {len(models.distinct)}
