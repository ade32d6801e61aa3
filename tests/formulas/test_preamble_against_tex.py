"""A formula that we write out prints the same glyphs as pdflatex prints under its preamble."""

import random
import re
import shutil
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest
from tex import typeset

import combexact as cx
from combexact.formulas.reading.preamble import read_preamble
from combexact.formulas.reading.tex.glyphs import glyph
from combexact.formulas.reading.tex.meanings import COMMANDS_OF

DATA = Path(__file__).parents[1] / "data"
CASES = tomllib.loads((DATA / "preambles.toml").read_text())
HEAD = r"""\documentclass{article}
\usepackage{amsmath,amssymb,etoolbox,ifthen,iftex,keyval,tikz,hyperref}
"""
# A box that is shipped out is listed in the log, glyph by glyph.
SHOW = r"""\showboxdepth=99 \showboxbreadth=999 \tracingoutput=0
\def\Shown#1#2{\wlog{<#1>}\setbox0\hbox{$#2$}{\tracingoutput=1 \ShipOut\box0}\wlog{</#1>}}
\ExplSyntaxOn\let\ShipOut\tex_shipout:D\ExplSyntaxOff
"""


@dataclass
class Case:
    preamble: str
    body: str
    formula: str
    files: dict
    ours: str = ""
    refusal: str = ""


def prepared(text, number, folder):
    r"""Cases share one document, so each has its own spelling of \u, \v, \w and their files."""
    own = "q" + "".join(chr(ord("a") + int(digit)) for digit in str(number))
    text, _, formula = text.partition(" => ")
    text, formula = (
        re.sub(r"\b([uvw])(?![A-Za-z])", rf"\1{own}", x) for x in (text, formula or r"\w")
    )
    text, *files = re.split(r"\n%% (.*)\n", text)
    preamble, _, body = text.partition(r"\begin{document}")
    case = Case(preamble, body, formula, dict(zip(files[::2], files[1::2], strict=True)))
    paper = f"{HEAD}{preamble}\n\\begin{{document}}{body}\n\\end{{document}}"
    for name, content in {**case.files, "paper.tex": paper}.items():
        (folder / name).write_text(content)
    try:
        case.ours = read_preamble(folder / "paper.tex").written_out(f"${formula}$")[1:-1]
    except cx.InputError as error:
        case.refusal = str(error)
    return case


def glyphs(log):
    boxes = re.findall(r"^<(\w+)>$(.*?)^</\1>$", log, re.MULTILINE | re.DOTALL)
    return {name: re.findall(r"^\.+(\\\w+/.*)$", box, re.MULTILINE) for name, box in boxes}


def compared(macros, signs, folder):
    """Each case by its text, with the glyphs of our reading and those of TeX's."""
    cases = {text: prepared(text, i, folder) for i, text in enumerate([*macros, *signs])}
    clean, grouped, preamble, body = [], [], [], []
    for i, (text, case) in enumerate(cases.items()):
        clean.append(rf"\Shown{{ours{i}}}{{{case.ours}}}")
        shown = rf"\Shown{{tex{i}}}{{{case.formula}}}"
        if text in signs:
            grouped.append(rf"\begingroup {case.preamble} {shown}\endgroup")
        else:
            preamble.append(case.preamble)
            body.append(case.body + shown)
    lines = [HEAD, SHOW, *clean, *grouped, *preamble, r"\begin{document}", *body, r"\end{document}"]
    found = glyphs(typeset("\n".join(lines), folder))
    return {
        text: (x, found[f"ours{i}"], found[f"tex{i}"]) for i, (text, x) in enumerate(cases.items())
    }


def drawn(rng, depth, is_plain):
    """A random stretch of preamble that compiles, and keeps three macros finite.

    In each list, the forms that are followed exactly come first.
    """
    name, other = rng.sample([r"\u", r"\v", r"\w"], 2)
    digit = rng.randrange(10)
    if depth == 0 or rng.random() < 0.3:
        forms = [
            r"\def NAME{DIGIT}", r"\gdef NAME{DIGIT}", r"\renewcommand NAME{DIGIT}",
            r"\providecommand NAME{DIGIT}", r"\let NAME OTHER", r"\global\let NAME OTHER",
            r"\edef NAME{OTHER+DIGIT}", r"\xdef NAME{OTHER}", r"\csdef{WORD}{DIGIT}",
            r"\appto NAME{+DIGIT}", r"\Set NAME{DIGIT}", r"\Flagtrue", r"\global\Flagfalse",
            r"\expandafter\def\expandafter NAME\expandafter{OTHER+1}", r"\Run",
        ]  # fmt: skip
        form = rng.choice(forms[:9] if is_plain else forms)
        text = form.replace("NAME", name).replace("OTHER", other)
        return text.replace("WORD", name[1:]).replace("DIGIT", str(digit)) + " "
    tests = [r"\iftrue", r"\iffalse", r"\ifFlag", rf"\ifnum{digit}>4", rf"\ifx{name}{other}"]
    forms = [
        "@ @", "@ @", "{@}", r"\begingroup @\endgroup", "IF @\\fi", r"IF @\else @\fi",
        r"\Once{@}", r"\Never{@}", rf"\ifthenelse{{{digit}>4}}{{@}}{{@}}", r"\scantokens{@}",
        r"IF \expandafter\Once\else\expandafter\Never\fi{@}",
    ]  # fmt: skip
    forms, tests = (forms[:6], tests[:2]) if is_plain else (forms, tests)
    form = rng.choice(forms).replace("IF", rng.choice(tests))
    return re.sub("@", lambda _: drawn(rng, depth - 1, is_plain), form) + " "


def random_preamble(seed):
    rng = random.Random(seed)
    start = (
        r"\def\u{1}\def\v{2}\def\w{3}\newif\ifFlag\def\Set#1#2{\def#1{#2}}\def\Run{}"
        r"\long\def\Once#1{#1}\long\def\Never#1{}"
    )
    later = rng.choice(
        [r"\def\Run{@}", r"\appto\Run{@}", r"\AtBeginDocument{@}", r"\AtEndPreamble{@}"]
    )
    simple = rf"\def\{rng.choice('uvw')}{{{rng.randrange(10)}}}"
    stretches = (drawn(rng, 3, is_plain=rng.random() < 0.7) for _ in range(2))
    return start + later.replace("@", simple) + "".join(stretches)


RANDOM = [*map(random_preamble, range(100))]


@pytest.fixture(scope="module")
def readings(tmp_path_factory):
    macros = [*CASES["read"], *CASES["read_or_refused"], *RANDOM]
    signs = [*CASES["signs_read"], *CASES["signs_read_or_refused"]]
    return compared(macros, signs, tmp_path_factory.mktemp("cases"))


def test_these_are_read_as_tex_reads_them(readings):
    for text in CASES["read"] + CASES["signs_read"]:
        case, ours, theirs = readings[text]
        assert not case.refusal, text
        assert ours == theirs != [], text


def test_the_others_are_read_so_or_refused_by_name(readings):
    for text in CASES["read_or_refused"] + CASES["signs_read_or_refused"] + RANDOM:
        case, ours, theirs = readings[text]
        if case.refusal:
            assert re.match(r"(the macro )?(\S+)", case.refusal)[2] in case.formula, text
        else:
            assert ours == theirs != [], text
    assert sum(not readings[text][0].refusal for text in RANDOM) > len(RANDOM) / 3


@pytest.mark.parametrize("copied", ["natbib.sty", "fancyhdr.sty", "amsart.cls"])
def test_a_copy_of_a_published_style_refuses_nothing(copied, tmp_path):
    lookup = shutil.which("kpsewhich") and subprocess.run(
        ["kpsewhich", copied], capture_output=True
    )
    if not lookup or lookup.returncode:
        pytest.skip(f"{copied} is not installed")
    shutil.copy(lookup.stdout.decode().strip(), tmp_path)
    name, kind = copied.split(".")
    loading = rf"\documentclass{{{name}}}" if kind == "cls" else rf"\usepackage{{{name}}}"
    paper = (DATA / "paper/long-preamble.tex").read_text()
    (tmp_path / "paper.tex").write_text(loading + paper)
    latex = r"$\left(\abs{\x} + \floor{\R}\right) \cdot \ways_n^2 \le \frac{\eps}{2}$"
    found = cx.formula(latex, preamble=tmp_path / "paper.tex")
    assert found.tree == cx.formula("(abs(x) + floor(r))*C(n, 2) <= eps/2").tree


def test_our_tables_of_commands_and_glyphs_are_true(tmp_path):
    lines = [r"\documentclass{article}", SHOW]
    for package, names in COMMANDS_OF.items():
        lines.append(rf"\usepackage{{{package}}}" * (package != "latex"))
        lines += [rf"\ifcsname {x[1:]}\endcsname\else\wlog{{lacks {x[1:]}}}\fi" for x in names]
    codes = [code for code in range(0x500) if glyph(code)]
    for code in codes:
        lines += [rf"\Shown{{code{code}}}{{\mathchar{code}}}\Shown{{sign{code}}}{{{glyph(code)}}}"]
    log = typeset("\n".join([*lines, r"\begin{document}\end{document}"]), tmp_path)
    assert not re.findall("^lacks .*", log, re.MULTILINE)
    found = glyphs(log)
    for code in codes:
        (by_code,), (by_sign,) = found[f"code{code}"], found[f"sign{code}"]
        # The first two families differ in their slant, and in the places of three marks.
        if code < 0x200:
            by_code, by_sign = by_code.partition(" ")[2], by_sign.partition(" ")[2]
        assert by_code == by_sign or code in map(ord, ".,/"), code
