"""The same commands on the last release and on this tree. A ratio counts only if both agree."""

import json
import os
import resource
import subprocess
import sys
import tarfile
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

import combexact as cx
from benchmarks import cases

HEADER = ("Row", "Release", "Now", "Release / now", "Yardstick", "Now / yardstick")
RELEASE = "5b1747e"
ROOT = Path(__file__).parents[1]
_REFUSED = 3


class Row(NamedTuple):
    """A command, in which {root} is the clone and {input} the file that `make` writes.

    `yardstick` holds options that replace the command's, for a run of this tree to compare with.
    """

    command: str
    make: Callable[[Path], Path] | None = None
    yardstick: str = ""


class Run(NamedTuple):
    seconds: float
    status: int
    # The JSON that it printed, if any.
    answers: Any


def _saved(matrix: Callable[[], Any]) -> Callable[[Path], Path]:
    """As a NumPy file, since the release reads text with a library that is no longer needed."""

    def make(folder: Path) -> Path:
        np.save(path := folder / "input.npy", np.asarray(matrix(), np.uint8))
        return path

    return make


def _feature(folder: Path) -> Path:
    from openpyxl import Workbook

    random, book = np.random.default_rng(0), Workbook()
    book.active.append(["x", "y"])
    for x in random.normal(size=2000).tolist():
        book.active.append([x, int(random.random() < 1 / (1 + np.exp(-3 * x)))])
    book.save(path := folder / "input.xlsx")
    return path


_CLAIMS = ("long-chain", "chain-choice", "own-family", "narrow-window")
_FAMILIES, _LARGE = "{root}/examples/families", "--train 5000 --eps 0.01 --json"
_RIVALS = f"{_FAMILIES}/five-rivals.toml L=30 m=1 A=1 B=1 E=2 F=1 G=2 --train 15 --eps 0.1"
_CHAINS = {
    "three-step": f"{_FAMILIES}/three-step-chain.toml L=10000 m=1000 D=1000",
    "monotone": "monotone-chain L=10000 m=1000 D=3000",
}
_PLOT = "--train 5000 --output q.png"
ROWS = {
    "verify-catalog": Row("verify --json"),
    "verify-catalog-no-proof": Row("verify --no-proof --json"),
    **{f"verify-{x}": Row(f"verify {{root}}/examples/claims/{x}.toml --json") for x in _CLAIMS},
    "auto": Row(f"compute {_RIVALS} --method randomized --json", yardstick="--engine blocks"),
    **{
        f"pair-{method}": Row(
            f"compute {{input}} {_LARGE} --method {method} --max-seconds 60",
            _saved(cases.two_models),
        )
        for method in ("pessimistic", "max-deviation", "randomized")
    },
    **{
        f"ties-{name}-chain": Row(
            f"compute {family} {_LARGE} --method randomized", yardstick="--method pessimistic"
        )
        for name, family in _CHAINS.items()
    },
    **{
        f"grid-{seed}-{method}": Row(
            f"compute {{input}} --train 500 --eps 0.02 --method {method} --engine enclose --json",
            _saved(partial(cases.digits_grid, seed)),
        )
        for method in ("pessimistic", "randomized")
        for seed in (11, 12, 13)
    },
    "plot-family": Row(f"plot overfitting {_CHAINS['monotone']} {_PLOT}"),
    "plot-matrix": Row(f"plot overfitting {{input}} {_PLOT}", _saved(cases.five_models)),
    "monotone": Row("monotone {input} --label y --train 1000 --json", _feature),
}


def rows(names: Iterable[str] = ROWS) -> Iterator[tuple[str, ...]]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(release := folder / "release", filter="data")
        for tree in release, ROOT:
            _warm_up(tree, folder)
        for row in names:
            yield _measure(row, release, folder)


def _warm_up(tree: Path, folder: Path) -> None:
    """Compile the modules, and the kernels that the rows use."""
    _python(tree, folder, "-m", "compileall", "-q", str(tree / "combexact")).check_returncode()
    _python(tree, folder, "-c", _WARM_UP).check_returncode()


_WARM_UP = """
import combexact as cx, numpy as np
random = np.random.default_rng(0)
line, few, long = np.tri(20, dtype=int), random.integers(2, size=(14, 5)), random.random((600, 4))
cx.law(line, 10, engine="chain"), cx.law(line, 10, engine="enclose")
cx.law((long < 0.5).astype(int), 300, engine="enclose", width="0.1")
for engine in "blocks", "enumerate", "enclose":
    cx.law(few, 7, "first", engine), cx.law(few, 7, "randomized", engine)
"""


def _measure(name: str, release: Path, folder: Path) -> tuple[str, ...]:
    row = ROWS[name]
    places = {"root": ROOT, "input": row.make and row.make(folder)}
    words = [word.format(**places) for word in row.command.split()]
    then, now = (_run(tree, folder, words) for tree in (release, ROOT))
    is_compared = _REFUSED not in (then.status, now.status)
    if is_compared and not (then.status == now.status and _agree(then.answers, now.answers)):
        raise AssertionError(f"the release and this tree disagree on {name}")
    cells = [f"`{name}`", _time(then), _time(now), _ratio(then, now) if is_compared else ""]
    if not row.yardstick:
        return *cells, "", ""
    other = _run(ROOT, folder, words + row.yardstick.split())
    return *cells, f"`{row.yardstick}`, {_time(other)}", _ratio(now, other)


def _run(tree: Path, folder: Path, words: list[str]) -> Run:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    done = _python(tree, folder, "-m", "combexact", *words)
    if done.returncode not in (0, 1, _REFUSED) or "Traceback" in done.stderr:
        raise RuntimeError(f"combexact {' '.join(words)} failed in {tree}:\n{done.stderr}")
    return Run(spent() - before, done.returncode, json.loads(done.stdout or "null"))


def _python(tree: Path, folder: Path, *words: str) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"PYTHONPATH": str(tree)}
    command = [sys.executable, *words]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def _agree(then: Any, now: Any) -> bool:
    """Verdicts and exact values are equal, and enclosures overlap."""
    if isinstance(then, list):
        verdicts = {claim["id"]: claim["verdict"] for claim in now}
        return all(verdicts.get(claim["id"]) == claim["verdict"] for claim in then)
    if then is None:
        return now is None
    pairs = zip(_intervals(then), _intervals(now), strict=True)
    return all(not (x and y) or max(x[0], y[0]) <= min(x[-1], y[-1]) for x, y in pairs)


def _intervals(answers: dict[str, Any]) -> Iterator[list[Fraction]]:
    """The ends of each answer, or none if it was out of reach."""
    bounds = [bound["value"] for bound in answers.get("bounds", [])]
    for x in [answers["ccv"], *answers.get("overfitting", {}).values(), *bounds]:
        ends = [x["low"], x["high"]] if isinstance(x, dict) else filter(None, [x])
        yield [*map(cx.rational, ends)]


def _time(run: Run) -> str:
    return "refused in " * (run.status == _REFUSED) + f"{run.seconds:.3g} s"


def _ratio(first: Run, second: Run) -> str:
    return f"{first.seconds / second.seconds:.1f}"
