"""Options that say how to read a file, shared by every command that takes one."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Annotated, Any, TypedDict, get_type_hints

import typer

from combexact.cli.options import valued

Command = Callable[..., None]

_IF_AMBIGUOUS = "Needed only where that is ambiguous."


def _switch(name: str, words: str) -> Any:
    return typer.Option(f"--{name}/--no-{name}", help=words, show_default=False)


class _OfTable(TypedDict, total=False):
    header: Annotated[
        bool | None, _switch("header", f"Whether the first row names the columns. {_IF_AMBIGUOUS}")
    ]
    header_rows: Annotated[int | None, valued("N", "How many rows name the columns, if several.")]
    index: Annotated[
        bool | None, _switch("index", f"Whether the first column names the rows. {_IF_AMBIGUOUS}")
    ]
    sheet: Annotated[str | None, valued("NAME", "The sheet to read from an .xlsx file.")]
    variable: Annotated[str | None, valued("NAME", "The variable to read from a .mat file.")]
    encoding: Annotated[str | None, valued("NAME", "Such as cp1251, if not UTF-8 or UTF-16.")]


class Reading(_OfTable, total=False):
    """The options that were given, as keyword arguments for `read_matrix`."""

    transpose: Annotated[bool | None, _switch("transpose", "Whether each row is an algorithm.")]
    truth: Annotated[str | None, valued("COLUMN", "The true labels, in a file of predictions.")]
    correct: Annotated[bool | None, _switch("correct", "Whether 1 is a right answer, or an error.")]
    columns: Annotated[str | None, valued("NAMES", "The models, or a long table's value.")]
    by_model: Annotated[str | None, valued("COLUMNS", "What names the model in a long table.")]
    by_object: Annotated[str | None, valued("COLUMNS", "What names the object in a long table.")]
    classes: Annotated[str | None, valued("LABELS", "Every class, if the true labels lack some.")]


class FeatureReading(_OfTable, total=False):
    """The same for `read_ordered_sample`."""

    features: Annotated[
        list[str] | None,
        valued("COLUMNS", "With commas between. By default, all but labels and names."),
    ]
    decreasing: Annotated[list[str], valued("COLUMNS", "Features along which the label falls.")]
    positive: Annotated[str | None, valued("LABEL", "The label that stands for 1.")]
    decimal: Annotated[str | None, valued(".|,", "The decimal mark, if thousands are separated.")]


class EitherReading(Reading, FeatureReading):
    """For a command that reads either kind of file."""


OF_MATRIX = get_type_hints(Reading, include_extras=True)
OF_FEATURES = get_type_hints(FeatureReading, include_extras=True)


def reads(options: Mapping[str, object]) -> Callable[[Command], Command]:
    """Give a command these options, whose values it receives together as `reading`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathering(**given: object) -> None:
            reading = {name: x for name in options if (x := given.pop(name)) is not None}
            command(**given, reading=reading)

        # Typer makes the command line from the signature.
        own = dict(inspect.signature(command, eval_str=True).parameters)
        slot = own.pop("reading")
        shared = [slot.replace(name=x, annotation=options[x], default=None) for x in options]
        vars(gathering)["__signature__"] = inspect.Signature([*own.values(), *shared])
        return gathering

    return decorate
