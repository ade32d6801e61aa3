"""Compiling LaTeX in tests."""

import re
import shutil
import subprocess

import pytest


def typeset(document, folder):
    """Run pdflatex in the folder and give its log. Without pdflatex the test is skipped."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed; docs/latex.md names the packages")
    (folder / "document.tex").write_text(document, encoding="utf-8")
    options = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
    run = subprocess.run(
        ["pdflatex", *options, "document.tex"], cwd=folder, capture_output=True, timeout=120
    )
    assert run.returncode == 0, run.stdout.decode(errors="replace")[-2000:]
    return (folder / "document.log").read_text(errors="replace")


def joined(documents):
    """The bodies of standalone documents in one, since starting pdflatex is the slow part."""
    heads, bodies = zip(*(text.split("\\begin{document}") for text in documents), strict=True)
    head = max(heads, key=len)
    assert all(map(head.startswith, heads))
    body = "\\clearpage".join(text.replace("\\end{document}", "") for text in bodies)
    return f"{head}\\begin{{document}}{body}\\end{{document}}"


def assert_compiles(document, folder):
    """The document makes folder/document.pdf with no error, overfull box or missing glyph."""
    log = typeset(document, folder)
    faults = re.findall(r"^(?:Overfull|Missing character).*\n.*", log, re.MULTILINE)
    assert not faults, "\n".join(faults)
    return log
