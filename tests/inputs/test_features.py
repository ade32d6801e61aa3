import pytest

import combexact as cx

SAMPLE = cx.OrderedSample([(1.5, 999), (2, 1234), (10.25, 20), (2, 1234)], [0, 1, 1, 0])
CLEAN = "u,v,y\n1.5,999,0\n2,1234,1\n10.25,20,1\n2.0,1234,0\n"


@pytest.fixture
def read(tmp_path):
    def read(text, label="y", **options):
        (path := tmp_path / "features.csv").write_text(text, encoding="utf-8")
        return cx.read_ordered_sample(path, label, **options)

    return read


def with_first_column(name, cells):
    return "".join(f"{a},{b}\n" for a, b in zip([name, *cells], CLEAN.splitlines(), strict=True))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN, {}),
        (CLEAN.replace(",", ";").replace(".", ","), {}),
        (CLEAN.replace(",", " ").replace(".", ","), {}),
        ("Measured in May, by hand, twice\nRows,4\n" + CLEAN, {}),
        ("# " + CLEAN.replace(",", " "), {}),
        ('u,v,y\n"1,5",999,false\n2,1234,TRUE\n"10,25",2e1,1.0\n2,1234,0\n', {}),
        ("u,v,Y\n1.5%,999,-1\n2%,1234,1\n0.1025,20,+1\n1/50,1234,-1\n", {}),
        ("u;v;y\n1,5;999;B\n2;1.234;M\n10,25;20;M\n2;1234;B\n", {"positive": "M", "decimal": ","}),
        ('u,v,y\n1.5,999,0\n2,"1,234.0",1\n10.25,20,1\n2,1234,0\n', {"decimal": "."}),
        (with_first_column("", "0123"), {}),
        (with_first_column("Patient ID", "7391"), {}),
        (with_first_column("who", "pqrs"), {}),
        (with_first_column("group", "1122"), {"index": True}),
        (with_first_column("group", "aabb"), {"features": "u,v"}),
    ],
)
def test_forms_of_one_sample(read, text, options):
    sample = read(text, **options)
    assert (sample, sample.features) == (SAMPLE, ("u", "v"))


def test_values_are_exact(read):
    assert read("x,y\n0.1,0\n0.10000000000000000001,1\n").is_monotone()


def test_decreasing_and_chosen_features(read):
    sample = read(CLEAN, features=["v"], decreasing=["v"])
    assert sample == cx.OrderedSample([-999, -1234, -20, -1234], [0, 1, 1, 0])


def test_columns_without_names(read):
    assert read(CLEAN.partition("\n")[2], "column3", header=False) == SAMPLE


def test_a_counting_column_is_a_feature_only_if_that_is_plain(read):
    rows = "".join(f"{i},{i % 2},{i // 4}\n" for i in range(1, 7))
    assert read("x1,x2,y\n" + rows).features == ("x1", "x2")
    with pytest.raises(cx.InputError, match=r"'record'.*--index"):
        read("record,x,y\n" + rows)
    assert read("record,x,y\n" + rows, index=False).features == ("record", "x")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("x,y\n1,0\n,1\n", {}, r"row 3, column 1 \('x'\) is empty"),
        ("x,y\n1,0\nnan,1\n", {}, "row 3, column 1 .* holds 'nan'"),
        ("x,y\n1,0\n2,\n", {}, "row 3, column 2 .* is empty"),
        ("x,z,y\n$1,1,0\n$2,1,1\n", {}, "row 2, column 1 .*--features"),
        ("x,z,y\nlow,1,0\nhigh,1,1\nlow,2,1\n", {}, "holds 'low'"),
        ("x,y\n1,5,0\n2,5,1\n7,5,1\n", {}, "decimal commas"),
        ("x,y\n1,5,0\n2,1\n7,1\n", {}, "row 2 ends at column 3"),
        ("x;y\n1.234;0\n999;1\n", {}, "thousands.*--decimal"),
        ('x,y\n"1,234",0\n999,1\n', {}, "thousands.*--decimal"),
        ("x;z;y\n1.234;1,5;0\n999;2;1\n", {}, "thousands.*--decimal"),
        ("x;y\n1.234,5;0\n999;1\n", {}, "thousands.*--decimal"),
        ("x;y\n1.5;0\n2;1\n", {"decimal": ","}, "holds '1.5'"),
        ("x,y\n1,B\n2,M\n", {}, "'B' and 'M'.*--positive"),
        ("x,y\n1,1\n2,2\n", {}, "--positive"),
        ("x,y\n1,B\n2,M\n", {"positive": "m"}, "but not 'm'"),
        ("x,y\n1,2\n2,0\n3,1\n4,0\n5,1\n", {}, "row 2, column 2 .* only two labels"),
        ("x,id,y\n1,7,0\n2,7,1\n", {}, "could name the objects"),
        ("id,y\n1,0\n2,1\n", {}, "no feature"),
        (CLEAN, {"features": ["u", "y"]}, "both the label and a feature"),
        (CLEAN, {"features": "u", "decreasing": "v"}, "not a feature"),
    ],
)
def test_refusals_name_the_cause(read, text, options, message):
    with pytest.raises(cx.InputError, match=message):
        read(text, **options)
