"""The command line's entry point: it finds the commands and turns errors into exit statuses."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated, NoReturn

import typer

import combexact
from combexact import files, progress
from combexact.budget import OBJECTS_BETWEEN_COLLECTIONS
from combexact.cli import commands
from combexact.cli.progress_bar import progress_bar
from combexact.errors import CombexactError

# What a shell reports for a program whose reader has left, as `head` does.
_BROKEN_PIPE = 141
# A formula may start with a minus sign.
_WITH_FORMULA = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"combexact {combexact.__version__}")
        raise typer.Exit


def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    context.with_resource(files.guarded())


def build() -> typer.Typer:
    app = typer.Typer(
        help="Exact computer algebra for the combinatorial theory of overfitting.",
        callback=_options,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for found in iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{found.name}")
        settings = _WITH_FORMULA if found.name in ("eval", "latex", "prove", "sum") else None
        app.command(found.name, context_settings=settings)(module.command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit with its status."""
    _accept_any_character()
    # Imports and caches make many objects that last, which the garbage collector need not walk.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    installed = progress.display.set(progress_bar)
    try:
        try:
            # On Windows, Typer would take a formula such as p*l for a pattern of file names.
            build()(arguments, prog_name="combexact", windows_expand_args=False)
        finally:
            print(end="", flush=True)
    except CombexactError as error:
        _fail(str(error), error.exit_status)
    except MemoryError:
        _fail("out of memory; try a smaller case", 3)
    except BrokenPipeError:
        _fail(None, _BROKEN_PIPE)
    except OSError as error:
        place = f"use {error.filename}" if error.filename else "write the output"
        _fail(f"cannot {place}: {error.strerror or error}", 2)
    except SystemExit as stop:
        # Typer would end with the status of a contradicted verdict.
        if isinstance(stop.__context__, BrokenPipeError):
            _fail(None, _BROKEN_PIPE)
        raise
    finally:
        progress.display.reset(installed)


def _accept_any_character() -> None:
    """Redirected output is UTF-8, like the files that we write. A terminal keeps its encoding."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _fail(message: str | None, status: int) -> NoReturn:
    for stream, text in ((sys.stdout, ""), (sys.stderr, f"error: {message}\n" if message else "")):
        try:
            print(text, end="", file=stream, flush=True)
        except OSError:
            # Python would try to write the rest at exit, and change the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
