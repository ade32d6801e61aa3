"""Timeouts and budgets hold in every thread, and in every part of the work."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import combexact as cx
from combexact import budget

COSTLY = Path(__file__).parents[1] / "data/costly-condition.toml"


def test_four_threads_each_prove_a_theorem():
    def prove(m):
        return cx.prove(
            cx.claim("Q_first == Q_optimistic", family="monotone-chain", given=[f"m >= {m}"])
        )

    with ThreadPoolExecutor(4) as threads:
        assert [x.verdict for x in threads.map(prove, range(4), timeout=300)] == ["proved"] * 4


def test_a_deadline_does_not_count_the_work_of_another_thread():
    def spin():
        with budget.Deadline(0.2):
            while True:
                budget.tick()

    waiting = budget.Deadline(0.1)
    other = threading.Thread(target=spin)
    other.start()
    other.join()
    assert waiting.remaining > 0


def test_the_enumeration_beside_a_proof_is_within_the_timeout():
    outcome = cx.prove("monotone-chain-short", timeout=1e-6)
    assert outcome.verdict == "undecided"
    assert "out of time" in outcome.reason


@pytest.mark.parametrize("command", ["compute", "bounds"])
def test_the_seconds_hold_while_a_matrix_is_built(command, cli):
    run = cli(command, COSTLY, "L=2000", "D=2000", "--train=1000", "--eps=0.1", "--max-seconds=0.2")
    assert "within 0.2 s" in " ".join((run.out + run.err).split())
