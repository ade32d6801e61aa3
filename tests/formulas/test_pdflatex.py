"""What we typeset compiles in a standard article, with no overfull line."""

import re
import shutil
import subprocess

import pytest
from formula_trees import grow

from combexact.documents.tex.displays import displayed, in_math
from combexact.documents.tex.escaping import escape
from combexact.exact.counts import C
from combexact.formulas.parse import parse
from combexact.formulas.typesetting.breaking import break_lines
from combexact.syntax.tree import Div, Number

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")

TAILS = " - ".join(f"C(L-2*d-{i}, l-1)/C(L, l)*H(L-2*d-{i}, l-1, m, s_d(eps))" for i in range(5))
WIDE = " + ".join(f"{i}*M**{i}*W" for i in range(2, 16))
LONG = [
    f"Q == C(L-2, l-2)/C(L, l) + Sum({TAILS}, (d, 1, k))",
    f"{TAILS} <= 2*({TAILS}) < 1",
    "*".join(f"[s{i} + s1 <= l/L*(m{i} + m1 - eps*k)]" for i in range(7)),
    f"[x > 0] == ({WIDE})/C(L, l)",
    f"({WIDE})/({TAILS})",
    f"C({WIDE}, 2) + H(L, l, {WIDE}, {WIDE})",
    f"sqrt({WIDE})*exp({WIDE})*2**({WIDE})",
    f"min({WIDE}, floor({TAILS}), f({WIDE}))",
    f"Sum(j*(j + 1), (j, 0, {WIDE})) + Sum(t(j), (t(j), 0, {WIDE}), (j, 1, p))",
    " and ".join(f"0 <= m{i} + D <= L" for i in range(9)),
    "(1 + 1/2*" * 30 + "x" + ")" * 30,
]


def compile_article(folder, body, size="10pt"):
    preamble = (
        rf"\documentclass[{size}]{{article}}\usepackage{{amsmath,amssymb}}\allowdisplaybreaks"
    )
    source = folder / "page.tex"
    source.write_text(f"{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n")
    command = [
        "pdflatex",
        "-interaction=nonstopmode",
        "-halt-on-error",
        "-no-shell-escape",
        source.name,
    ]
    run = subprocess.run(command, cwd=folder, capture_output=True, timeout=120, check=False)
    log = run.stdout.decode(errors="replace")
    assert run.returncode == 0, log[-2000:]
    return re.findall(r"^Overfull.*", log, re.MULTILINE)


@pytest.mark.parametrize(("size", "binomials"), [("10pt", "C"), ("12pt", "binom")])
def test_long_formulas_fit(tmp_path, size, binomials):
    formulas = [*map(parse, LONG), Div(Number(C(600, 300) + 1), Number(C(700, 300)))]
    formulas += [grow(seed, depth=4) for seed in range(40)]
    body = "\n\n".join(f"Next\n{displayed(break_lines(node, binomials))}" for node in formulas)
    body += "".join(f"\\[{in_math(break_lines(parse(text), binomials))}\\]" for text in LONG[:4])
    assert compile_article(tmp_path, body, size) == []


def test_the_check_sees_an_overfull_line(tmp_path):
    assert compile_article(tmp_path, displayed(break_lines(parse(WIDE), width=500)))


def test_any_text_compiles(tmp_path):
    blocks = [
        range(0x530),
        range(0x1E00, 0x2300),
        [0x4E2D, 0xAC00, 0xD800, 0xFB01, 0xFEFF, 0x1F600],
    ]
    text = " ".join(escape(chr(code)) for block in blocks for code in block)
    title = escape("[x] *50% of a_1 & ε ≤ Воронцов")
    assert compile_article(tmp_path, rf"\raggedright \section{{{title}}} a\\{title} {text}") == []
