"""Claim files, family files and certificates that are too long, too deep or endless."""

import os
import threading
from contextlib import suppress

import pytest

from combexact import limits

CLAIM = 'family = "single"\nclaim = "CCV == m/L"\n'
LONG_KEY = ".".join(["a", ' "b.\\"" ', "'c'"] * 1_000)
KEY = ".".join("a" * 25)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.tex").touch()
    (tmp_path / "claim.toml").write_text('family = "file.toml"\nclaim = "Q <= 1"')


@pytest.mark.parametrize(("more", "status"), [(0, 0), (1, 3)])
def test_a_claim_file_may_have_just_so_many_bytes(cli, tmp_path, monkeypatch, more, status):
    monkeypatch.setattr(limits, "CLAIM_BYTES", 10_000)
    (tmp_path / "file.toml").write_bytes(CLAIM.encode().ljust(10_000 + more))
    assert cli("verify", "file.toml", "--max-size", 2).status == status


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
@pytest.mark.parametrize(
    ("command", "limit"),
    [
        ("verify file.toml", "5,000,000"),
        ("verify claim.toml", "5,000,000"),
        ("compute file.toml L=4 --train 2", "5,000,000"),
        ("recheck file.toml", "50,000,000"),
    ],
)
def test_a_file_without_an_end_is_refused(cli, command, limit):
    def pour():
        with suppress(BrokenPipeError), open("file.toml", "wb") as pipe:
            while True:
                pipe.write(b" " * 2**16)

    os.mkfifo("file.toml")
    threading.Thread(target=pour, daemon=True).start()
    run = cli(*command.split())
    assert run.status == 3
    assert f"file.toml exceeds the limit of {limit} bytes" in run.err


@pytest.mark.parametrize(
    "text",
    [
        "given = " + "[" * 30 + "]" * 30,
        "given = " + "[" * 5_000 + "]" * 5_000,
        f"given.{LONG_KEY} = 1",
        f"[define.{LONG_KEY}]",
        f"subsets = [[{{ {LONG_KEY} = 1 }}]]",
        "given = " + f"{{ {KEY} = " * 60 + "1" + "}" * 60,
    ],
    ids=range(6),
)
def test_deep_nesting_is_refused(cli, tmp_path, text):
    (tmp_path / "file.toml").write_text(f'{CLAIM}preamble = "empty.tex"\n{text}')
    run = cli("verify", "file.toml")
    assert run.status == 2
    assert run.err == "error: file.toml is not valid TOML: it nests too deeply\n"


def test_a_deep_certificate_is_bad_input(cli, tmp_path):
    (tmp_path / "file.json").write_text("[" * 100_000 + "]" * 100_000)
    run = cli("recheck", "file.json")
    assert (run.status, "is not a certificate" in run.err) == (2, True)
