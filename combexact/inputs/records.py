"""Tables that name their own columns, as grids: data frames, JSON Lines, ARFF and Parquet."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from combexact import extras
from combexact.errors import InputError
from combexact.files import PathLike
from combexact.inputs.binary import check_shape, numbered, reading, texts
from combexact.inputs.grid import Grid, Row, check_sides
from combexact.model.points import listed

_Field = tuple[object, Sequence[object]]


def read_object(data: Any, source: str = "the table") -> Grid:
    """A pandas or Polars data frame, a dictionary of columns, or a NumPy array."""
    if hasattr(data, "dtype") and hasattr(data, "__array__"):
        return numbered(source, texts(source, data.__array__()))
    levels = []
    if hasattr(data, "itertuples"):
        if data.index.names != [None] or list(data.index) != list(range(len(data))):
            names = enumerate(data.index.names)
            levels = [(name or "", data.index.get_level_values(j)) for j, name in names]
    elif hasattr(data, "iter_columns"):
        data = data.to_dict()
    elif not isinstance(data, Mapping):
        raise InputError(f"expected a path, a data frame or an array; got {type(data).__name__}")
    fields = [(name, listed(x, f"the column {name!r}")) for name, x in [*levels, *data.items()]]
    if len(lengths := {len(values) for _, values in fields}) > 1:
        raise InputError(f"{source} has columns of {min(lengths)} and of {max(lengths)} cells")
    return _grid(source, fields, range(1, max(lengths, default=0) + 1), len(levels))


def read_parquet(path: PathLike) -> Grid:
    parquet = extras.require("pyarrow.parquet", "parquet")
    pandas = extras.require("pandas", "parquet")
    with reading(path, "Parquet"):
        # A small file may unpack to a huge table.
        sizes = parquet.read_metadata(path)
        check_shape(str(path), (sizes.num_rows, sizes.num_columns))
        return read_object(pandas.read_parquet(path), str(path))


def read_arff(path: PathLike, text: str) -> Grid:
    """Rows are counted from the first one after @DATA."""
    import arff

    check_sides(str(path), text.count("\n") // 2)
    with reading(path, "ARFF"):
        content = arff.loads(text)
    names, rows = [name for name, _ in content["attributes"]], content["data"]
    # Its numbers are all floats, but the third model is 3 and not 3.0.
    columns = (
        [int(x) if type(x) is float and x.is_integer() else x for x in column]
        for column in zip(*rows, strict=True)
    )
    fields = zip(names, columns, strict=False)
    return _grid(str(path), fields, range(1, len(rows) + 1))


def read_json_lines(path: PathLike, text: str) -> Grid:
    check_sides(str(path), text.count("\n") // 2)
    # Numbers keep the digits that they were written with.
    decoder, records = json.JSONDecoder(parse_float=str, parse_int=str), {}
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            if line.strip():
                records[number] = decoder.decode(line)
                if not isinstance(records[number], dict):
                    raise ValueError("it has no keys")
        except (ValueError, RecursionError) as error:
            cause = f"line {number} is not one JSON object ({getattr(error, 'msg', error)})"
            raise InputError(f"cannot read {path} as JSON Lines: {cause}") from None
    keys = dict.fromkeys(chain.from_iterable(records.values()))
    fields = ((key, [record.get(key) for record in records.values()]) for key in keys)
    check_shape(str(path), (len(records), len(keys)))
    return _grid(str(path), fields, list(records))


def _grid(source: str, fields: Iterable[_Field], numbers: Sequence[int], levels: int = 0) -> Grid:
    columns = [column for name, values in fields for column in _columns(str(name), values)]
    check_shape(source, (len(numbers), len(columns) - levels))
    rows = map(list, zip(*(cells for _, cells in columns), strict=True))
    names = [name.strip() for name, _ in columns]
    return Grid(source, list(map(Row, numbers, rows)), names=names, index=levels or None)


def _columns(name: str, values: Sequence[Any]) -> Iterator[tuple[str, list[str]]]:
    """A column of text, or one such as `metrics.acc` for each key of the first nested record."""
    first = next((x for x in values if x is not None), None)
    if isinstance(first, dict):
        for key in first:
            inner = [x.get(key) if isinstance(x, dict) else None for x in values]
            yield from _columns(f"{name}.{key}", inner)
    elif isinstance(first, list) and all(isinstance(x, list) and len(x) == 1 for x in values):
        yield from _columns(name, [x for (x,) in values])
    else:
        yield name, ["" if x is None else sys.intern(str(x).strip()) for x in values]
