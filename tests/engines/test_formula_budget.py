"""The formula engine stops when its seconds are spent. Here each look at the clock takes one."""

from itertools import count

import pytest

import combexact as cx
from combexact.budget import Deadline

CHAIN = {"L": 4000, "m": 400, "D": 2000}


@pytest.fixture(autouse=True)
def ticking(monkeypatch):
    def remaining(clock):
        return clock.seconds - next(vars(clock).setdefault("looks", count()))

    monkeypatch.setattr(Deadline, "remaining", property(remaining))


@pytest.mark.parametrize(
    "question",
    [
        lambda law: law.overfitting("0.01"),
        lambda law: law.steps(),
        lambda law: law.shares("0.01")[5],
    ],
)
def test_each_question_is_held(question):
    law = cx.law(cx.family("monotone-chain", **CHAIN), 2000, budget=cx.Budget(seconds=1))
    with pytest.raises(cx.TooLarge, match="within 1 s"):
        question(law)


def test_the_budget_ends_with_the_question():
    law = cx.law(cx.family("monotone-chain", **CHAIN), 2000, budget=cx.Budget(seconds=1))
    with pytest.raises(cx.TooLarge):
        law.steps()
    assert cx.formula("Sum(C(n, j), (j, 0, n))").evaluate(n=4000) == 2**4000


def test_on_the_command_line(cli):
    values = [f"{name}={value}" for name, value in CHAIN.items()]
    run = cli("compute", "monotone-chain", *values, "--train=2000", "--eps=0.01", "--max-seconds=1")
    assert (run.status, run.out) == (3, "")
    assert "--max-seconds" in run.err
