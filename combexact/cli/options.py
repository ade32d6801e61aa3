"""The arguments and options that several commands have."""

from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option
from typer.models import OptionInfo

from combexact import files

if TYPE_CHECKING:
    from combexact.engines.budget import Budget

# These repeat the library's defaults, which `--help` cannot afford to import.
MAX_SECONDS = "600"
MAX_MEMORY = "4GiB"
SAMPLES = 1_000_000
SEED = 0
WIDTH = "1e-6"


def valued(metavar: str, words: str, *flags: str) -> OptionInfo:
    option: OptionInfo = Option(*flags, metavar=metavar, help=words)
    return option


def output_option(words: str, *flags: str, metavar: str = "FILE") -> OptionInfo:
    """The option for any file that a command writes. It declares the file to the guard."""
    option: OptionInfo = Option(*flags, metavar=metavar, help=words, callback=_declared)
    return option


def _declared(path: Path | None) -> Path | None:
    if path:
        files.will_write(path)
    return path


Source = Annotated[
    str, Argument(metavar="FAMILY|FILE", help="A family's name or .toml file, or a file of errors.")
]
Assignments = Annotated[
    list[str] | None, Argument(metavar="[NAME=VALUE]...", help="Values of the parameters.")
]

# A command gives each of these a type, with or without a default.
TRAIN = valued("N", "The size of the train set.", "--train")
TRAINS = valued("N", "The size of the train set, or a range.", "--train")
EPS = valued("E", "The threshold, such as 0.05, 1/20 or 5%.", "--eps")
METHOD = valued("M", "pessimistic, optimistic, first, randomized or max-deviation.", "--method")

Thresholds = Annotated[
    list[str] | None, valued("E", "A threshold, such as 0.05, 1/20 or 5%. Repeatable.", "--eps")
]
Strict = Annotated[bool, Option("--strict", help="Count only values above eps.")]
Quantity = Annotated[
    str | None, valued("NAME", "Q, Q_strict, R, R_strict, CCV or P.", "--quantity")
]
Given = Annotated[
    list[str] | None, valued("CONDITION", "A hypothesis, such as 'n >= 0'. Repeatable.")
]
Preamble = Annotated[Path | None, valued("FILE", "A TeX file whose macros the LaTeX may use.")]

Json = Annotated[bool, Option("--json", help="Print JSON.")]
Output = Annotated[Path | None, output_option("Write to this file.")]
Standalone = Annotated[bool, Option("--standalone", help="Write a whole LaTeX document.")]
Binomials = Annotated[str, valued("C|binom", r"C_n^k, or \binom{n}{k}.")]

Steps = Annotated[bool, Option("--steps", help="Print the proof too.")]
Latex = Annotated[bool, Option("--latex", help="Print it as LaTeX.")]
Real = Annotated[list[str] | None, valued("NAME", "A name that is real, not whole. Repeatable.")]
Certificate = Annotated[Path | None, output_option("Where to save the proof, for recheck.")]
Timeout = Annotated[float, valued("SECONDS", "Processor time to allow.")]

MaxSeconds = Annotated[str, valued("SECONDS", "Refuse work that would take longer.")]
MaxMemory = Annotated[str, valued("SIZE", "Refuse work that would need more memory.")]
Scheduler = Annotated[
    str | None, valued("ADDRESS", "Run the work on this Dask scheduler's cluster.")
]
Seed = Annotated[int, valued("N", "The sample engine's random seed.")]


def budget(max_seconds: str, max_memory: str) -> "Budget":
    from combexact.engines.budget import Budget

    return Budget(max_seconds, max_memory)


def executor(scheduler: str | None) -> AbstractContextManager[Executor | None]:
    """The cluster at this address. Without one, each engine uses the local cores in its own way."""
    from combexact.engines.parallel import pool

    return nullcontext() if scheduler is None else pool(scheduler)
