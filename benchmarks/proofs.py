"""The time to prove a theorem, to discover a formula and to verify the catalog."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import combexact as cx
from benchmarks import isolated, ratios
from combexact.search import theorem_proofs

HEADER = ("Work", "Time")
FAMILIES = Path(__file__).parents[1] / "examples" / "families"
THEOREMS = ("single-algorithm", "monotone-chain-long", "monotone-chain-short", "unimodal-chain")
THEOREMS += ("unit-neighborhood", "pair")


def _search(id: str) -> object:
    return theorem_proofs.found(cx.statement(id), 60)


def _command(*words: str) -> object:
    command = [sys.executable, "-m", "combexact", *words]
    return subprocess.run(command, capture_output=True, check=True)


WORK = {
    **{f"Find and check the proof of `{id}`": partial(_search, id) for id in THEOREMS},
    **{
        f"Discover and prove the Q of `{name}`, {method}": partial(
            cx.closed_form, FAMILIES / f"{name}.toml", "Q", method
        )
        for name in ("two-step-chain", "three-arms", "triple", "hamming-ball")
        for method in ("pessimistic", "randomized")
    },
    "`combexact verify`": partial(_command, "verify"),
    "`combexact verify --no-proof`": partial(_command, "verify", "--no-proof"),
}


def rows() -> Iterator[tuple[str, ...]]:
    return (isolated.call(_measure, name) for name in WORK)


def _measure(name: str) -> tuple[str, ...]:
    return name, f"{ratios.timed(WORK[name])[1]:.2g} s"
