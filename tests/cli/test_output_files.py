"""No command writes over a file that it reads, that it writes already, or that nobody named."""

import os
import shlex
from inspect import signature
from pathlib import Path
from typing import get_args

import pytest

import combexact as cx
from combexact.cli.app import build

FILES = {
    "paper.tex": r"\input{macros} \begin{document} Years of work. \end{document}",
    "macros.tex": r"\newcommand{\N}{L}",
    "family.toml": '[family]\nparameters = ["m"]\ngiven = ["m <= L"]\nalgorithms = 1\n'
    'error = "i >= L - m"\n',
    "claim.toml": "family = 'family.toml'\npreamble = 'paper.tex'\nclaim = 'CCV == $m/\\N$'\n",
    "errors.csv": "1,0\n0,1\n0,0\n1,1\n",
    "points.csv": "x,y,label\n1,2,0\n2,3,1\n",
    "results.json": '{"accuracy": 0.93}\n',
}
OF_THE_CLAIM = ["claim.toml", "family.toml", "paper.tex", "macros.tex"]
# A command that lacks only its output, the ending that this needs, and the files that it reads.
COMMANDS = [
    ("verify claim.toml --report", ".tex", OF_THE_CLAIM),
    ("latex claim.toml --output", ".tex", OF_THE_CLAIM),
    ("latex errors.csv --train 2 --output", ".tex", ["errors.csv"]),
    ("prove claim.toml --certificate", ".json", OF_THE_CLAIM),
    (r"prove '$\N = L$' --preamble paper.tex --certificate", ".json", ["macros.tex"]),
    ("sum 'Sum(j, (j, 1, n))' --preamble paper.tex --certificate", ".json", ["macros.tex"]),
    ("derive claim.toml --output", ".md", OF_THE_CLAIM),
    ("derive claim.toml --save", ".toml", OF_THE_CLAIM),
    ("derive vc-bound --train 2 --example errors.csv --output", ".md", ["errors.csv"]),
    ("compute errors.csv --train 2 --steps-csv", ".csv", ["errors.csv"]),
    ("compute family.toml L=4 m=1 --train 2 --choice-csv", ".csv", ["family.toml"]),
    ("plot matrix errors.csv -o", ".svg", ["errors.csv"]),
    ("plot wedge points.csv --label label -o", ".svg", ["points.csv"]),
    ("selection errors.csv --train 2 --plot", ".svg", ["errors.csv"]),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


@pytest.fixture
def refusal(cli):
    """The message of a command that must stop with no result and no file changed."""

    def contents():
        return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}

    def run(command):
        before, done = contents(), cli(*shlex.split(command))
        assert (done.status, done.out, contents()) == (2, "", before)
        return done.err

    return run


@pytest.mark.parametrize(("command", "ending", "inputs"), COMMANDS)
def test_an_input_is_never_an_output(refusal, command, ending, inputs):
    for name, link in zip(inputs, [os.symlink, os.link] * 2, strict=False):
        link(name, alias := f"link-to-{name}{ending}")
        assert f"reads that file, as {name};" in refusal(f"{command} {alias}")
        if name.endswith(ending):
            assert f"cannot write {name}: this command reads" in refusal(f"{command} {name}")


@pytest.mark.parametrize(
    "command",
    [
        "compute errors.csv --train 2 --steps-csv new.csv --choice-csv ./new.csv",
        "compute errors.csv --train 2 --steps-csv dangling.csv --choice-csv new.csv",
        "compute errors.csv --train 2 --steps-csv hard.csv --choice-csv points.csv",
        "derive family.toml --save new.toml --output new.toml",
        "derive family.toml --save new.toml --output new.json",
    ],
)
def test_no_file_is_written_twice(refusal, command):
    os.symlink("new.csv", "dangling.csv")
    os.link("points.csv", "hard.csv")
    assert "also writes that file" in refusal(command)


def test_a_certificate_replaces_only_an_earlier_one(cli, refusal):
    assert "would replace results.json" in refusal("derive family.toml --save results.toml")
    with pytest.raises(cx.InputError, match=r"would replace results\.json"):
        cx.derive("family.toml").save("results.toml")
    assert Path("results.json").read_text() == FILES["results.json"]

    for quantity in ("Q", "CCV"):
        assert cli("derive", "family.toml", "--quantity", quantity, "--save", "a.toml").status == 0
    assert "CCV ==" in Path("a.json").read_text()


def test_a_named_output_is_replaced_and_may_be_the_next_input(cli):
    assert cli("prove", "n == n", "--certificate", "results.json").status == 0
    assert cli("recheck", "results.json").status == 0


def test_an_output_that_cannot_be_written_stops_the_work(refusal):
    assert "folder does not exist" in refusal("prove 'n == n + 1' --certificate nowhere/a.json")
    assert "it is a folder" in refusal("sum 'Sum(j, (j, 1, n))' --certificate .")


def test_every_option_for_a_path_is_guarded_or_an_input():
    unguarded = set()
    for command in build().registered_commands:
        for name, parameter in signature(command.callback, eval_str=True).parameters.items():
            kind, option = get_args(parameter.annotation)
            if Path in (kind, *get_args(kind)) and not option.callback:
                unguarded.add(f"{command.name} {name}")
    preambles = {f"{command} preamble" for command in ("eval", "prove", "sum")}
    assert unguarded == {"derive example", "recheck certificate", *preambles}
