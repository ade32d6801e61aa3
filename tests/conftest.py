import os
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from combexact.cli.app import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def few_probes(monkeypatch):
    """Probing a true claim takes seconds, so only the tests of the probes pay in full."""
    monkeypatch.setattr("combexact.verification.verify.PROBING_WORK", 100_000)


@pytest.fixture(autouse=True)
def no_proofs(request, monkeypatch):
    """So does proving one, which `verify` does only in the tests that are marked for it."""
    if not request.node.get_closest_marker("proofs"):
        monkeypatch.setattr("combexact.verification.verify.is_worth_proving", lambda claim: False)


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run


def pytest_sessionfinish(session):
    """In CI a skipped test fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nA test was skipped, which CI does not allow.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
