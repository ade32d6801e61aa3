"""combexact compute"""

from __future__ import annotations

import shlex
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import typer

from combexact import files, progress
from combexact.cli import engine_options, matrix_options, sources
from combexact.cli.output import output_option
from combexact.errors import InputError, TooLarge

Thresholds = Annotated[
    list[str] | None,
    typer.Option("--eps", metavar="E", help="A threshold, such as 0.05, 1/20 or 5%. Repeatable."),
]
Levels = Annotated[
    list[str] | None,
    typer.Option(
        "--eta",
        metavar="P",
        help="Give the smallest deviation that is exceeded with probability at most P.",
    ),
]
CsvFile = Annotated[Path | None, output_option("Write that table as CSV.")]


@matrix_options.reads(matrix_options.OF_MATRIX)
def command(
    source: sources.Source,
    train: Annotated[
        str, typer.Option("--train", metavar="N", help="The size of the train set, or a range.")
    ],
    arguments: sources.Assignments = None,
    eps: Thresholds = None,
    method: sources.Method = "pessimistic",
    strict: Annotated[bool, typer.Option("--strict", help="Count only values above eps.")] = False,
    risk: Annotated[bool, typer.Option("--risk", help="Give R as well as Q.")] = False,
    eta: Levels = None,
    steps: Annotated[bool, typer.Option("--steps", help="Give Q at every eps.")] = False,
    steps_csv: CsvFile = None,
    choice: Annotated[
        bool, typer.Option("--choice", help="Give each algorithm's probability and share of Q.")
    ] = False,
    choice_csv: CsvFile = None,
    in_full: Annotated[bool, typer.Option("--exact", help="Print long fractions too.")] = False,
    as_json: sources.Json = False,
    engine: engine_options.Engine = "auto",
    max_seconds: engine_options.MaxSeconds = engine_options.MAX_SECONDS,
    max_memory: engine_options.MaxMemory = engine_options.MAX_MEMORY,
    scheduler: engine_options.Scheduler = None,
    width: engine_options.Width = engine_options.WIDTH,
    samples: engine_options.Samples = engine_options.SAMPLES,
    seed: engine_options.Seed = engine_options.SEED,
    *,
    reading: matrix_options.Reading,
) -> None:
    """Compute Q and CCV for a family or an error matrix. A range such as D=1..40 is swept."""
    from combexact.cli.results import Questions, answer, print_results
    from combexact.engines.budget import GIVES, OutOfReach
    from combexact.engines.select import law
    from combexact.exact.rational import rational
    from combexact.model.law import Law
    from combexact.reports import tables

    thresholds = tuple(dict.fromkeys(map(sources.threshold, eps or [])))
    questions = Questions(thresholds, strict, risk, tuple(map(rational, eta or [])), steps, choice)
    jobs = list(
        product(sources.subjects(source, arguments, reading), sources.sweep("--train", train))
    )
    outputs = [path for path in (steps_csv, choice_csv) if path]
    if len(jobs) > 1 and (outputs or ((steps or choice) and not as_json)):
        raise InputError("steps and choice probabilities are for one case; leave out the range")
    if engine in GIVES and (outputs or steps):
        raise InputError(f"the {engine} engine gives no step function or CSV; use an exact engine")

    budget, results = engine_options.budget(max_seconds, max_memory), []
    with engine_options.executor(scheduler) as executor:
        for subject, l in progress.track(jobs, "computing", len(jobs)) if jobs[1:] else jobs:
            options: dict[str, Any] = {"width": width, "samples": samples, "seed": seed}
            try:
                counted = law(
                    subject, l, method, engine, budget=budget, executor=executor, **options
                )
            except OutOfReach as error:
                words = [source, *(arguments or []), "--train", train, "--method", method]
                words += [word for e in thresholds for word in ("--eps", str(e))]
                words += [word for level in eta or [] for word in ("--eta", level)]
                asked = {"strict": strict, "risk": risk, "choice": choice}
                words += [f"--{flag}" for flag, is_set in asked.items() if is_set]
                again = shlex.join(words + sources.as_options(reading))
                offers = [
                    f"get {GIVES[name]}:\n  combexact compute {again} --engine {name}"
                    for name in error.offers
                ]
                more = "--width, " * (engine == "enclose") + "--max-seconds or --max-memory"
                advice = "\nor ".join(offers)
                raise TooLarge(f"{error.reason}. Raise {more}, or {advice}") from None
            with budget.holding():
                results.append(answer(subject, counted, questions))
    if isinstance(counted, Law):
        steps_text = tables.steps_csv(counted) if steps_csv else ""
        choice_text = tables.choice_csv(counted, thresholds, strict) if choice_csv else ""
        for output, text in ((steps_csv, steps_text), (choice_csv, choice_text)):
            if output:
                files.write_text(output, text)
    is_sweep = len(jobs) > 1 or any(".." in word for word in (train, *(arguments or [])))
    print_results(source, results, is_sweep, as_json, in_full)
