import runpy
from pathlib import Path

import pytest
from marks import slow_unless

PROOFS = Path(__file__).parents[2] / "proofs"
QUICK = ("equation_3", "hypergeometric_total", "unit_neighborhood", "wedge_sum")
SCRIPTS = [slow_unless(path.stem in QUICK, path) for path in sorted(PROOFS.glob("[!_]*.py"))]


@pytest.fixture(autouse=True)
def as_if_run_from_proofs(monkeypatch):
    monkeypatch.syspath_prepend(PROOFS)


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_a_script_proves_its_result(script, capsys):
    runpy.run_path(str(script), run_name="__main__")
    printed = capsys.readouterr().out
    assert "Proved for all such integers" in printed
    assert max(map(len, printed.splitlines())) <= 96


def test_a_false_step_or_example_stops_a_script():
    page = runpy.run_path(str(PROOFS / "_page.py"))["Page"]("A row of the triangle.", ["n >= 0"])
    with pytest.raises(SystemExit, match="refuted"):
        page.step("One term short:", "Sum(C(n, j), (j, 1, n)) == 2**n")
    with pytest.raises(SystemExit, match="is 6, not 5"):
        page.example("the entry", "C(n, 2)", 5, n=4)
