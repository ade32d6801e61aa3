"""The command line's entry point: it finds the commands and turns errors into exit statuses."""

import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from combexact import progress
from combexact.cli import commands
from combexact.cli.progress_bar import progress_bar
from combexact.errors import CombexactError


def build() -> typer.Typer:
    app = typer.Typer(
        help="Exact computer algebra for the combinatorial theory of overfitting.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for found in iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{found.name}")
        settings = getattr(module, "CONTEXT_SETTINGS", None)
        app.command(found.name, context_settings=settings)(module.command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit with its status."""
    installed = progress.display.set(progress_bar)
    try:
        build()(arguments, prog_name="combexact")
    except CombexactError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except MemoryError:
        print("error: out of memory; try a smaller case", file=sys.stderr)
        sys.exit(3)
    finally:
        progress.display.reset(installed)
