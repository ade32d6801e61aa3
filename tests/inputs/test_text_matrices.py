import re
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import combexact as cx
from combexact import limits

ROWS = [[0, 1, 1], [1, 0, 0], [0, 0, 1]]
NAMED, UNNAMED = ("a", "b", "c"), ("a0", "a1", "a2")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "errors.csv"

    def read(text, **options):
        path.write_text(text, encoding="utf-8", newline="")
        return cx.read_matrix(path, **options)

    return read


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,1\n1,0,0\n0,0,1", UNNAMED),
        ("0,1,1\r1,0,0\r0,0,1\r", UNNAMED),
        ("\ufeffa;b;c\r\n0;1;1\r\n\r\n1;0;0\r\n0;0;1\r\n;;\r\n", NAMED),
        ("a\tb\tc\t\n0\t1\t1\t\n1\t0\t0\t\n0\t0\t1\t\n", NAMED),
        ("a, b, c\n0, 1, 1,\n1, 0, 0,\n0, 0, 1,\n", NAMED),
        ("a,b,c\nfalse,TRUE,True\n1,0.0,0\n0,-0.0,1e0\n", NAMED),
        ("sep=;\na;b;c\n0,0;1,0;1,0\n1,0;0,0;0,0\n0,0;0,0;1,0\n", NAMED),
        ("0,0 1,0 1,0\n1,0 0,0 0,0\n0,0 0,0 1,0\n", UNNAMED),
        ("Errors, by model\nRows,3\n\na,b,c\n0,1,1\n1,0,0\n0,0,1\n", NAMED),
        ("Errors,,\n0,1,1\n1,0,0\n0,0,1\n", UNNAMED),
        ("Errors of models\n\na b c\n0 1 1\n1 0 0\n0 0 1\n", NAMED),
        ("Errors of the three models\na b c\n0 1 1\n1 0 0\n0 0 1\n", NAMED),
        ("Title,,,\n,a,b,c\n,0,1,1\n,1,0,0\n,0,0,1\n", NAMED),
        ("# a b c\n0 1 1\n1 0 0\n0 0 1\n# end of file\n", NAMED),
        ("# a,b,c\n0 1 1\n1 0 0\n0 0 1\n", NAMED),
        ("# a b c\n0,1,1\n1,0,0\n0,0,1\n", NAMED),
        ("# run 7\n0 1 1\n1 0 0\n0 0 1\n", UNNAMED),
        ("   0.0000000e+00   1.0e+00   1\n   1   0   0\n   0   0   1\n", UNNAMED),
        ('"","a","b","c"\n"1",0,1,1\n"2",1,0,0\n"3",0,0,1\n', NAMED),
        ('"a" "b" "c"\n"1" 0 1 1\n"2" 1 0 0\n"3" 0 0 1\n', NAMED),
        ('"a","b","c"\n"1",0,1,1\n"2",1,0,0\n"3",0,0,1\n', NAMED),
        (",Unnamed: 0,a,b,c\n0,0,0,1,1\n1,1,1,0,0\n2,2,0,0,1\n", NAMED),
        (",a,b,c\n0,0,1,1\n1,1,0,0\n0,0,0,1\n", NAMED),
        ('who,a,b,c\n"Lee, A",0,1,1\nx;y,1,0,0\n# 7,0,0,1\n', NAMED),
        ("Rows,3\n,a,b,c\n0,0,1,1\n1,1,0,0\n2,0,0,1\n", NAMED),
        ("#,a,b,c\n1,0,1,1\n2,1,0,0\n3,0,0,1\n", NAMED),
        ("x,0,1,1\ny,1,0,0\nz,0,0,1\n", UNNAMED),
        ("0,0,1,1\n1,1,0,0\n2,0,0,1\n", UNNAMED),
        ("0.1,1,10\n0,1,1\n1,0,0\n0,0,1\n", ("0.1", "1", "10")),
        ("0,1,2\n0,1,1\n1,0,0\n0,0,1\n", ("0", "1", "2")),
    ],
)
def test_forms_of_one_matrix(read, text, names):
    matrix = read(text)
    assert (matrix.rows(), matrix.names) == (ROWS, names)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,0\n1,0,0\n1,0,1\n", UNNAMED),
        ("a,0,1,0\nb,1,0,0\nc,1,0,1\n", NAMED),
        (",0,1,2\na,0,1,0\nb,1,0,0\nc,1,0,1\n", NAMED),
        ("Title\nmodel,x,y,z\na,0,1,0\nb,1,0,0\nc,1,0,1\n", NAMED),
        ("C,x,y,z\n0.1,0,1,0\n1,1,0,0\n10,1,0,1\n", ("0.1", "1", "10")),
    ],
)
def test_a_row_per_algorithm(read, text, names):
    matrix = read(text, transpose=True)
    assert (matrix.rows(), matrix.names) == (ROWS, names)


@pytest.mark.parametrize(
    ("text", "option", "as_names", "as_data"),
    [
        ("0,1\n1,1\n0,0\n", "header", (2, 2), (3, 2)),
        ("0\n1\n1\n", "header", (2, 1), (3, 1)),
        ("False,True\n1,1\n0,0\n", "header", (2, 2), (3, 2)),
        ("0.0,1.0\n1,1\n0,0\n", "header", (2, 2), (3, 2)),
        ("p1,0,1\np2,1,1\np3,0,0\n", "header", (2, 2), (3, 2)),
        ("file,1\np1,1\np2,0\n", "header", (2, 1), (3, 1)),
        ("0,1,1\n1,0,0\n", "index", (2, 2), (2, 3)),
        ("id,a\n0,1\n1,1\n0,0\n", "index", (3, 1), (3, 2)),
    ],
)
def test_ambiguity_names_the_option_that_settles_it(read, text, option, as_names, as_data):
    with pytest.raises(cx.InputError, match=f"ambiguous.*--{option} .*--no-{option} "):
        read(text)
    for choice, shape in ((True, as_names), (False, as_data)):
        assert read(text, **{option: choice}).array().shape == shape


@pytest.mark.parametrize("text", ["1,0\n0,1\n0,0\n", "1\n0\n0\n", "0,0\n0,1\n1,1\n"])
def test_narrow_bare_files_just_work(read, text):
    assert read(text).objects == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n0,1\n\n1,\n0,0\n", r"row 4, column 2 \('b'\) is empty"),
        ("a,b\n0,1\n1,1\n2,0\n", r"row 4, column 1 \('a'\) holds '2'"),
        ("a,b,c\n0,1,\n1,1,\n", "row 2, column 3 .* is empty"),
        ('a\n0\n""\n1\n', "row 3, column 1 .* is empty"),
        ("0,1,\n1,1,0\n0,0,0\n", "row 1, column 3 is empty"),
        (",1,1\n1,1,0\n0,0,0\n", "row 1, column 1 is empty"),
        ("x,,1\ny,1,0\nz,0,0\n", "row 1, column 2 is empty"),
        ("0,x,1\n1,1,0\n0,0,0\n", "row 1, column 2 holds 'x'"),
        ("2,0,1\n1,1,0\n0,0,0\n", "row 1, column 1 holds '2'"),
        ("nan,nan\n1,1\n0,0\n", "row 1, column 1 holds 'nan'"),
        ("a,b\n#N/A,1\n0,0\n", "row 2, column 1 .* holds '#N/A'"),
        ("a,b\nyes,1\nno,0\nno,0\n", "row 2, column 1 .* holds 'yes'.*--index"),
        ("a,b\n0.3,1\n0.7,0\n0.2,0\n", "row 2, column 1 .* holds '0.3'"),
        ("0 1\n1 1 0\n0 0 0\n", "row 1 ends at column 2"),
        ("0,1\n1,0,1\n", "row 1 ends at column 2"),
        ("a,b\n0,1\n1\n0,0\n", "row 3 ends at column 1"),
        ("a,b\n0,1\n1,1,1\n0,0\n0,0\n", "row 3 ends at column 3"),
        ("a,b\n0,0,1,0\n1,0,1,0\n", "row 1 ends at column 2"),
        ("a\n0,0\n1,0\n1,0\n", "decimal commas"),
        ('a,b\n0,"1\n1,1\n', "row 2.*quotes"),
        ("label,a\n0,1\n1,1\n1,0\n", "--truth 'label'"),
        ("a,id\n0,0\n1,1\n", "'id'.* could name the objects"),
        ("a,b\n", "no data"),
        ("", "no data"),
        ("\0\1\2\3", "not text"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(cx.InputError, match=message):
        read(text)


@pytest.mark.slow
@pytest.mark.parametrize(("objects", "algorithms"), list(product([1, 2, 3], repeat=2)))
def test_whatever_pandas_writes_is_read_right_or_refused(read, objects, algorithms):
    random = np.random.default_rng(objects * 10 + algorithms)
    both = (True, False)
    for kind, sep, header, index, transpose, named in product(
        (int, float, bool), ",; ", both, both, both, both
    ):
        cells = random.integers(0, 2, (objects, algorithms))
        frame = pd.DataFrame(cells.astype(kind), columns=[*"abcd"][:algorithms] if named else None)
        text = (frame.T if transpose else frame).to_csv(
            sep=sep, header=header, index=index, decimal="," if sep == ";" else "."
        )
        if sep == ";" and ";" not in text:
            continue  # One bare column with decimal commas is also two columns without them.
        options = {"transpose": transpose}
        if not (transpose or index) and re.fullmatch(r"([01],0\n)+", text):
            options["columns"] = "column1,column2"  # And so is the reverse, which is refused.
        assert read(text, header=header, index=index, **options).rows() == cells.tolist(), text
        try:
            assert read(text, **options).rows() == cells.tolist(), text
        except cx.InputError as error:
            assert min(objects, algorithms) <= 2, text
            assert "--header" in str(error) or "--index" in str(error), text


@given(
    st.lists(st.sampled_from([*'01012,,;\t "#\n\n\nab.', "# ", "id"]), max_size=25).map("".join),
    st.booleans(),
    st.sampled_from([None, "a"]),
)
def test_any_text_gives_a_matrix_or_a_message(read, text, transpose, truth):
    try:
        assert read(text, transpose=transpose, truth=truth).algorithms > 0
    except cx.InputError as error:
        assert "errors.csv" in str(error)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("y,a,b\n1,1.0,0\n2,1,2.0\n0,0,1\n", {}),
        ("y,a,b\n\u00e9,e\u0301,x\nx,\u00e9,x\nx,x,\u00e9\n", {}),
        ("y,a,b\n1,true,0\n0,TRUE,false\n0,0,1\n", {}),
        ("Predictions\n,a,y,b\n0,cat,cat,dog\n1,cat,dog,dog\n2,dog,dog,fox\n", {}),
        ("id;a;b;y\n1;big cat;dog;big cat\n2;big cat;dog;dog\n3;dog;fox;dog\n", {}),
        ("file,y,a,b\np.png,1,1,0\nq.png,0,1,0\nr.png,0,0,1\n", {}),
        ("y,1,0,0\na,1,1,0\nb,0,0,1\n", {"transpose": True}),
        (",0,1,2\ny,1,0,0\na,1,1,0\nb,0,0,1\n", {"transpose": True}),
        ("model,p,q,r\ny,1,0,0\na,1,1,0\nb,0,0,1\n", {"transpose": True}),
    ],
)
def test_predictions(read, text, options):
    matrix = read(text, truth="y", **options)
    assert (matrix.rows(), matrix.names) == ([[0, 1], [1, 0], [0, 1]], ("a", "b"))


def test_predictions_without_named_columns(read):
    text = "0,1,2\n1,1,0\n0,1,0\n"
    with pytest.raises(cx.InputError, match="ambiguous"):
        read(text, truth="0")
    assert read(text, truth="0", header=True).rows() == [[0, 1], [1, 0]]
    assert read(text, truth="column1", header=False).rows() == [[1, 1], [0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y,a\n1,\n0,1\n", "row 2, column 2 .* is empty"),
        ("y,a\ncat,cat\nNA,cat\n", "row 3, column 1 .* holds 'NA'"),
        ("y,a\n1,0.93\n0,0.2\n", "no class label"),
        ("y,a\n1,yes\n0,yes\n", "written differently"),
        ("y,a\ncat,Cat\ndog,dog\n", "written differently"),
        ("y,a,note\ncat,cat,ok\ndog,dog,ok\n", "'note'.*written differently"),
        ("y,a\n-1,0\n1,1\n", "written differently"),
        ("n,y,a\n0,1,1\n1,0,1\n2,0,0\n3,1,1\n", "ambiguous.*--index"),
        ("y,y,a\n1,1,1\n", "2 columns named 'y'"),
        ("yy,a\n1,1\n", "did you mean 'yy'"),
        ("y\n1\n0\n", "no column left"),
    ],
)
def test_bad_predictions(read, text, message):
    with pytest.raises(cx.InputError, match=message):
        read(text, truth="y")


def test_too_many_cells(read, monkeypatch):
    monkeypatch.setattr(limits, "MATRIX_CELLS", 9)
    assert read(",a,b,c\n" + "".join(f"{i},0,1,1\n" for i in range(3))).objects == 3
    with pytest.raises(cx.TooLarge, match="limit of 9 cells"):
        read("0,1,1\n" * 4)


def test_text_needs_no_heavy_library(tmp_path):
    (path := tmp_path / "errors.csv").write_text("a,b\n0,1\n")
    script = "import sys, combexact; combexact.read_matrix(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, path], text=True).split()
    assert not {"numpy", "pandas", "scipy", "openpyxl"} & set(loaded)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("ascii", ("a+AGEAYg-", "~{b", "c")),
        ("ascii", ("ID3", "b", "c")),
        ("ascii", ("BM25", "b", "c")),
        ("utf-8", ("a", "b", "é")),
        ("utf-16", ("лес", "b", "c")),
        ("utf-16-be", NAMED),
        ("utf-32", NAMED),
        ("cp1252", ("Größe", "Bäume", "café")),
        ("cp1251", ("лес", "дерево", "соседи")),
        ("gbk", ("森林", "决策树", "近邻")),
    ],
)
def test_encodings(tmp_path, encoding, names):
    lines = [";".join(map(str, row)) + "\r\n" for row in (names, *ROWS)]
    (path := tmp_path / "errors.csv").write_bytes("".join(lines).encode(encoding))
    matrix = cx.read_matrix(path, encoding=encoding)
    assert (matrix.rows(), matrix.names) == (ROWS, names)
    if encoding.startswith(("ascii", "utf")):
        assert cx.read_matrix(path).names == names
    else:
        with pytest.raises(cx.InputError, match="--encoding"):
            cx.read_matrix(path)


@pytest.mark.parametrize("text", ["1,0\n0,0\n1,0\n", "1,00\n0,00\n1,00\n"])
def test_one_column_with_decimal_commas_or_two_models(read, text):
    with pytest.raises(cx.InputError, match=r"ambiguous.*--columns column1 "):
        read(text)
    assert read(text, columns="column1").errors == (2,)
    assert read(text, columns="column1,column2").errors == read("a,b\n" + text).errors == (2, 0)


def test_the_end_of_a_long_file_counts_for_its_encoding(read):
    text = "y,a\n" + f"{'x' * 200},{'x' * 200}\n" * 600 + "é,e\u0301\n"
    assert read(text, truth="y").errors == (0,)
