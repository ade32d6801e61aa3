"""Every example in the README and docs runs as written, and every link leads somewhere."""

import doctest
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

import combexact as cx

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(pycon|console|toml)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def run_python(text, namespace, name):
    test = doctest.DocTestParser().get_doctest(text, {}, name, name, 0)
    test.globs, report = namespace, []
    result = doctest.DocTestRunner(optionflags=FLAGS).run(
        test, out=report.append, clear_globs=False
    )
    assert result.attempted and not result.failed, "".join(report)


def run_commands(text, cli):
    for example in re.split(r"^\$ ", text.replace("\\\n  ", " "), flags=re.MULTILINE)[1:]:
        line, _, expected = example.partition("\n")
        program, *arguments = shlex.split(line)
        assert program == "combexact"
        run = cli(*arguments)
        printed = run.out + run.err
        assert doctest.OutputChecker().check_output(expected, printed, FLAGS), f"{line}\n{printed}"


def run_claim(text):
    table = tomllib.loads(text)
    if "claim" in table and "family" in table:
        claim = cx.claim(table.pop("claim"), **table)
        assert cx.verify(claim, max_size=4, prove=False).verdict == claim.expect


@pytest.mark.proofs
@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_examples_run_as_written(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    # Whether progress shows depends on the machine's speed.
    monkeypatch.setattr("combexact.cli.app.progress_bar", None)
    namespace = {"cx": cx}
    for language, text in blocks(page):
        if language == "pycon":
            run_python(text, namespace, page.name)
        elif language == "console":
            run_commands(text, cli)
        else:
            run_claim(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
