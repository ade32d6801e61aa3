"""combexact compute"""

from __future__ import annotations

import shlex
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from combexact import files, progress
from combexact.cli import matrix_options, options, sources
from combexact.cli.options import output_option, valued
from combexact.errors import InputError, TooLarge

Levels = Annotated[
    list[str] | None,
    valued(
        "P", "Give the smallest deviation that is exceeded with probability at most P.", "--eta"
    ),
]
Trains = Annotated[
    str, valued("N", "The size of the train set, a range, or a formula such as L/2.", "--train")
]
Engine = Annotated[
    str,
    valued(
        "ENGINE",
        "auto, reference, enumerate, formula, blocks, chain or pair, which are exact; enclose, "
        "for guaranteed bounds; or sample, for an estimate.",
        "--engine",
    ),
]
Width = Annotated[str, valued("W", "How far apart the enclose engine's bounds may be.")]
Samples = Annotated[int, valued("N", "How many splits the sample engine draws.")]
CsvFile = Annotated[Path | None, output_option("Write that table as CSV.")]


@matrix_options.reads(matrix_options.OF_MATRIX)
def command(
    source: options.Source,
    train: Trains,
    arguments: options.Assignments = None,
    eps: options.Thresholds = None,
    method: Annotated[str, options.METHOD] = "pessimistic",
    strict: options.Strict = False,
    risk: Annotated[bool, typer.Option("--risk", help="Give R as well as Q.")] = False,
    eta: Levels = None,
    steps: Annotated[bool, typer.Option("--steps", help="Give Q at every eps.")] = False,
    steps_csv: CsvFile = None,
    choice: Annotated[
        bool, typer.Option("--choice", help="Give each algorithm's probability and share of Q.")
    ] = False,
    choice_csv: CsvFile = None,
    in_full: Annotated[bool, typer.Option("--exact", help="Print long fractions too.")] = False,
    as_json: options.Json = False,
    engine: Engine = "auto",
    max_seconds: options.MaxSeconds = options.MAX_SECONDS,
    max_memory: options.MaxMemory = options.MAX_MEMORY,
    scheduler: options.Scheduler = None,
    width: Width = options.WIDTH,
    samples: Samples = options.SAMPLES,
    seed: options.Seed = options.SEED,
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
    levels = tuple(map(rational, eta or []))
    questions = Questions(thresholds, levels, strict=strict, risk=risk, steps=steps, choice=choice)
    jobs = [
        (subject, l)
        for subject in sources.subjects(source, arguments, reading)
        for l in sources.sweep(
            "--train", train, getattr(subject, "parameters", {"L": subject.objects})
        )
    ]
    outputs = [path for path in (steps_csv, choice_csv) if path]
    if len(jobs) > 1 and (outputs or ((steps or choice) and not as_json)):
        raise InputError("steps and choice probabilities are for one case; leave out the range")
    if engine in GIVES and (outputs or steps):
        raise InputError(f"the {engine} engine gives no step function or CSV; use an exact engine")

    budget, results = options.budget(max_seconds, max_memory), []
    count = partial(law, width=width, samples=samples, seed=seed)
    with options.executor(scheduler) as executor:
        for subject, l in progress.track(jobs, "computing", len(jobs)) if jobs[1:] else jobs:
            try:
                counted = count(subject, l, method, engine, budget=budget, executor=executor)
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
