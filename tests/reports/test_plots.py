import subprocess
import sys
from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise
from math import comb
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import combexact as cx
from combexact.errors import MissingExtra
from combexact.reports.plots import staircase

POINTS = [(1, 1), (2, 1), (1, 2), (2, 2), (3, 3)]
HUGE = {"L": 200, "m": 10, "r": 60}


def blank():
    return Figure().subplots()


def dots(ax, kind):
    (line,) = (line for line in ax.lines if line.get_gid() == kind)
    return list(zip(*line.get_data(), strict=True))


def heights(ax):
    return {round(bar.get_center()[0]): bar.get_height() for bar in ax.patches}


def deviations(rows, train):
    """From the definition, under the pessimistic method."""
    columns = list(zip(*rows, strict=True))
    for objects in combinations(range(len(rows)), train):
        column = min(columns, key=lambda c: (sum(c[i] for i in objects), -sum(c)))
        s = sum(column[i] for i in objects)
        yield float(Fraction(sum(column) - s, len(rows) - train) - Fraction(s, train))


@settings(max_examples=15)
@given(st.lists(st.tuples(*[st.integers(0, 1)] * 3), min_size=3, max_size=6), st.booleans())
def test_filled_dots_are_on_the_function_and_open_ones_are_its_limits(rows, strict):
    found = list(deviations(rows, 2))
    ax = cx.plots.overfitting(cx.law(rows, 2, engine="reference"), strict=strict, ax=blank())
    for kind, is_strict in (("closed", strict), ("open", not strict)):
        assert {eps for eps, _ in dots(ax, kind)} == {x for x in found if x >= 0}
        for eps, value in dots(ax, kind):
            beyond = sum(x > eps if is_strict else x >= eps for x in found)
            assert value == pytest.approx(beyond / len(found))


def test_bounds_are_drawn_on_a_log_scale_and_above_the_exact_value():
    law = cx.law(cx.family("unimodal-chain", L=12, m=2, D=3), 6)
    ax = cx.plots.overfitting(law, strict=True, bounds=True, ax=blank())
    bounds = [line for line in ax.lines if line.get_label().endswith(" bound")]
    assert ax.get_yscale() == "log"
    assert len(bounds) == 5
    for line in bounds:
        for eps, value in zip(*line.get_data(), strict=True):
            assert value >= float(law.overfitting(eps, strict=True))


def test_bounds_that_need_the_matrix_are_named_as_absent():
    law = cx.law(cx.family("interval", **HUGE), 100)
    legend = cx.plots.overfitting(law, bounds=True, ax=blank()).get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["exact", "VC bound"]
    assert legend.get_title().get_text() == "out of reach: SC, UC"


def assert_band_holds(ax, law):
    (band,) = (x for x in ax.collections if x.get_gid() == "enclosure")
    assert "enclosed" in ax.get_legend().get_texts()[0].get_text()
    corners = band.get_paths()[0].vertices
    places = sorted({x for x in corners[:, 0] if x <= 1})
    for start, end in pairwise(places):
        eps = cx.Rational(Fraction((start + end) / 2))
        heights = [corners[corners[:, 0] == x, 1] for x in (start, end)]
        assert heights[0].min() <= float(law.overfitting(eps)) <= heights[1].max()


@pytest.mark.parametrize("way", ["given", "matrix", "thresholds"])
def test_a_band_holds_the_exact_curve_and_is_labelled(way, monkeypatch):
    family = cx.family("unimodal-chain", L=300, m=30, D=9)
    law = cx.law(family, 149, engine="enclose" if way == "given" else "formula")
    counted = cx.law(cx.family("unimodal-chain", **family.parameters), 149, engine="chain")
    monkeypatch.setattr(staircase, "_TABLE_SECONDS", 0)
    if way == "thresholds":
        monkeypatch.setattr(staircase, "_MOST_THRESHOLDS", 20)
        monkeypatch.setattr("combexact.limits.MATRIX_CELLS", 10)
    assert_band_holds(cx.plots.overfitting(law, ax=blank()), counted)


def test_the_command_encloses_what_it_cannot_count(cli, tmp_path):
    path, output = tmp_path / "errors.npy", tmp_path / "q.svg"
    np.save(path, np.random.default_rng(0).random((10_000, 3)) < 0.05)
    assert cli("plot", "overfitting", path, "--train=5000", "-o", output).status == 0
    assert "enclosed: guaranteed bounds" in output.read_text()


def test_choice_has_a_bar_for_each_algorithm():
    law = cx.law(cx.family("monotone-chain", L=6, m=1, D=3), 3)
    expected = {d: comb(5 - d, 2) / 20 for d in range(4)}
    assert heights(cx.plots.choice(law, ax=blank())) == pytest.approx(expected)


def test_choice_among_2_to_the_60_algorithms_is_by_errors():
    law = cx.law(cx.family("interval", **HUGE), 100)
    expected = {10 + d: comb(60, d) * comb(140, 100 - d) / comb(200, 100) for d in range(61)}
    assert heights(cx.plots.choice(law, ax=blank())) == pytest.approx(expected)


@pytest.mark.parametrize("by_errors", [False, True])
@pytest.mark.parametrize("strict", [False, True])
def test_shares_add_up_to_q(by_errors, strict):
    family = cx.family("unimodal-chain", L=8, m=2, D=2)
    found = list(deviations(family.matrix().rows(), 4))
    ax = cx.plots.shares(cx.law(family, 4), "1/4", strict=strict, by_errors=by_errors, ax=blank())
    beyond = sum(x > 0.25 if strict else x >= 0.25 for x in found)
    assert sum(heights(ax).values()) == pytest.approx(beyond / 70)
    assert len(heights(ax)) == (3 if by_errors else 5)


def test_q_against_the_number_of_algorithms():
    rows = cx.family("monotone-chain", L=8, m=2, D=3).matrix().rows()
    expected = [
        sum(x >= 0.25 for x in deviations([row[:n] for row in rows], 4)) / 70 for n in range(1, 5)
    ]
    for source in (rows, cx.family("monotone-chain", L=8, m=2, D=3)):
        sizes, values = cx.plots.algorithms(source, 4, "1/4", ax=blank()).lines[0].get_data()
        assert list(sizes) == [1, 2, 3, 4]
        assert list(values) == pytest.approx(expected)


def test_both_branches_of_a_unimodal_chain_grow():
    ax = cx.plots.algorithms(cx.family("unimodal-chain", L=9, m=1, D=3), 4, "1/4", ax=blank())
    assert list(ax.lines[0].get_xdata()) == [1, 3, 5, 7]


def test_the_matrix_of_a_family_is_drawn_cell_for_cell():
    family = cx.family("box", L=7, m=1, p=2, D=2)
    image = cx.plots.matrix(family, ax=blank()).images[0]
    assert image.get_array().tolist() == family.matrix().rows()


def test_the_graph_of_a_cube_has_its_layers_and_edges():
    ax = cx.plots.graph(cx.family("cube", L=3), ax=blank())
    assert Counter(ax.collections[0].get_offsets()[:, 1]) == {0: 1, 1: 3, 2: 3, 3: 1}
    edges = np.reshape(ax.lines[0].get_ydata(), (-1, 3))
    assert list(edges[:, 1] - edges[:, 0]) == [1] * 12


def test_a_partial_picture_says_so():
    family = cx.family("interval", **HUGE)
    assert cx.plots.graph(family, ax=blank()).get_xlabel().startswith("the first 61 of about")
    assert cx.plots.matrix(family, ax=blank()).get_xlabel().startswith("250 evenly spaced")


@pytest.mark.parametrize(
    ("of", "decreasing", "members"),
    [(0, (), [[1, 2], [3, 3]]), (3, (), [[2, 1]]), (1, (1,), [[2, 2]])],
)
def test_the_wedge_is_marked_inside_the_shaded_corner(of, decreasing, members):
    ax = cx.plots.wedge(POINTS, [0, 1, 0, 1, 0], of, decreasing=decreasing, ax=blank())
    *_, marked, shade = ax.collections
    assert marked.get_offsets().tolist() == members
    corners = shade.get_paths()[0].vertices
    assert np.all((corners.min(0) <= members) & (members <= corners.max(0)))


def test_the_wedge_plot_takes_a_sample():
    sample = cx.OrderedSample(POINTS, [0, 1, 0, 1, 0], features=["age", "dose"])
    ax = cx.plots.wedge(sample, of=0, ax=blank())
    assert ax.collections[-2].get_offsets().tolist() == [[1, 2], [3, 3]]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("age", "dose")
    with pytest.raises(cx.InputError, match="of=N"):
        cx.plots.wedge(sample, 0, ax=blank())
    with pytest.raises(cx.InputError, match="two features; got 0"):
        cx.plots.wedge(cx.OrderedSample.from_order([(0, 1)], [0, 1]), ax=blank())


@pytest.mark.parametrize("kind", ["choice --train 1", "matrix", "graph"])
def test_names_stay_text(cli, tmp_path, kind):
    source, output = tmp_path / "errors.csv", tmp_path / "plot.svg"
    source.write_text("$\\bad{$,_a_1 <b>\n0,1\n1,1\n0,0\n")
    name, *options = kind.split()
    assert cli("plot", name, source, *options, "--title", "$^$", "--output", output).status == 0
    ElementTree.parse(output)
    assert "$\\bad{$" in output.read_text()


@pytest.mark.parametrize(
    ("arguments", "name", "start"),
    [
        ("overfitting pencil L=200 m=10 p=5 D=20 --train 100 --log", "q.png", b"\x89PNG"),
        ("shares box L=200 m=10 p=5 D=20 --train 100 --eps 5%", "q.PDF", b"%PDF"),
        ("algorithms monotone-chain L=20 m=2 D=1..4 --train 9 --eps 0.1", "q.svg", b"<?xml"),
        ("overfitting single L=4 m=0 --train 2 --strict --bounds", "q.svg", b"<?xml"),
        ("shares single L=4 m=0 --train 2 --eps 0.5 --log", "q.svg", b"<?xml"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_command_writes_each_format(cli, tmp_path, arguments, name, start):
    assert cli("plot", *arguments.split(), "--output", tmp_path / name).status == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_the_command_draws_a_wedge_from_a_file(cli, tmp_path):
    source = tmp_path / "sample.csv"
    source.write_text("y,cost $,size_m\n0,1.5,1\n1,2.5,1\n1,2.5,2.5\n")
    run = cli("plot", "wedge", source, "--label", "y", "--object", 2, "-o", tmp_path / "w.svg")
    assert run.status == 0
    assert "its wedge, $w = 1$" in (tmp_path / "w.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "name", "message"),
    [
        ("matrx single L=4 m=1", "old.png", "did you mean 'matrix'"),
        ("shares single L=4 m=1 --train 2", "old.png", "needs --eps"),
        ("matrix single L=4 m=1 --bounds", "old.png", "does not take --bounds"),
        ("choice single L=4 m=1 --train 4", "old.png", "1 <= l < L"),
        ("matrix single L=4 m=1", "old.txt", ".png, .svg, .pdf"),
    ],
)
def test_bad_input_leaves_the_old_file(cli, tmp_path, arguments, name, message):
    (tmp_path / name).write_text("old")
    run = cli("plot", *arguments.split(), "--output", tmp_path / name)
    assert (run.status, (tmp_path / name).read_text()) == (2, "old")
    assert message in run.err


def test_without_matplotlib_the_error_has_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(MissingExtra, match=r"pip install .*\[plot\]"):
        cx.plots.matrix([[0], [1]])


def test_a_fresh_interpreter_finds_the_plots_without_importing_matplotlib():
    code = "import sys, combexact as cx; cx.plots.choice; assert 'matplotlib' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
