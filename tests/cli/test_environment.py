"""The command line on other machines: their encodings, full disks, pipes and shells."""

import errno
import io
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
import typer.core

import combexact as cx
from combexact.cli.app import main

EXAMPLES = Path(__file__).parents[2] / "examples"
COMMAND = [sys.executable, "-m", "combexact"]


def test_the_version(cli):
    assert cx.__version__ == version("combexact")
    run = cli("--version")
    assert (run.status, run.out) == (0, f"combexact {cx.__version__}\n")


@pytest.mark.parametrize(
    "arguments",
    [
        ["derive", "vc-bound"],
        ["bounds", EXAMPLES / "matrices/small.csv", "--train", "8", "--eps", "1/5"],
        ["monotone", EXAMPLES / "prices.csv", "--label=sold", "--positive=yes", "--train=5"],
        ["compute", "single", "L=9", "m=1..3", "--train", "3", "--eps", "0.1"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_redirected_output_on_windows_loses_nothing(cli, monkeypatch, arguments):
    expected = cli(*arguments).out
    assert not {*expected}.isdisjoint("≈≤∈")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(file := io.BytesIO(), "cp1252"))
    assert cli(*arguments).status == 0
    assert file.getvalue().decode().splitlines() == expected.splitlines()


def test_a_formula_is_no_pattern_of_file_names(monkeypatch, tmp_path, capsys):
    (tmp_path / "pool").touch()
    monkeypatch.chdir(tmp_path)
    windows = type(os)("os")
    vars(windows).update(vars(os), name="nt")
    monkeypatch.setattr(typer.core, "os", windows)
    monkeypatch.setattr(sys, "argv", ["combexact", "eval", "p*l", "p=2", "l=3"])
    with pytest.raises(SystemExit) as stop:
        main()
    assert (stop.value.code, capsys.readouterr().out.split()[0]) == (0, "6")


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk_is_no_verdict(unbuffered):
    with open("/dev/full", "w") as full:
        settings = {"stdout": full, "env": {**os.environ, "PYTHONUNBUFFERED": unbuffered}}
        run = subprocess.run([*COMMAND, "eval", "1"], stderr=subprocess.PIPE, text=True, **settings)
        assert run.returncode == 2
        assert run.stderr == f"error: cannot write the output: {os.strerror(errno.ENOSPC)}\n"
        assert subprocess.run([*COMMAND, "eval", "1"], stderr=full, **settings).returncode == 2


@pytest.mark.slow
@pytest.mark.parametrize("formula", ["1", "factorial(10**5)"])
def test_a_reader_that_left_is_no_verdict(formula):
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*COMMAND, "eval", formula], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, b"")


def test_a_required_option_is_enforced(cli):
    run = cli("compute", "single", "L=4", "m=1")
    assert (run.status, "--train" in run.err) == (2, True)
