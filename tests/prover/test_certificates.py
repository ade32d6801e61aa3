import copy
import json
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from identities import outcome

import combexact as cx

NAMES = ["row-squares", "hypergeometric-mean", "binomial-theorem", "touchard", "wedge-total"]
CANCEL = {"rule": "cancel"}
RELEASED = sorted((Path(__file__).parents[1] / "data/certificates-version-1").glob("*.json"))


def places(data):
    """Each (container, key) within the data."""
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


def stored(name):
    return json.loads(json.dumps(outcome(name).certificate))


@pytest.mark.parametrize("name", NAMES)
def test_an_altered_certificate_is_rejected(name):
    generator = Random(name)
    assert cx.recheck(stored(name)).verdict == "proved"
    changes = {
        "top": lambda top: f"{generator.choice([-1, 2, 3])}*({top})",
        "coefficients": lambda items: [f"{items[0]} + {generator.randint(1, 3)}", *items[1:]],
        "factorials": lambda items: {f"{x} + 1": exponent for x, exponent in items.items()},
        "images": lambda items: [f"{image} + 1" for image in items],
        "differences": lambda items: items[1:],
        "direction": lambda items: {x: -step for x, step in items.items()},
        "then": lambda items: dict(generator.sample(list(items.items()), len(items) - 1)),
        "claim": lambda claim: f"{claim} + {generator.randint(1, 9)}",
        "given": lambda items: [],
        "proofs": lambda items: generator.choice([{}, {"part 1": CANCEL}]),
    }
    count = sum(key in changes for _, key in places(stored(name)))
    assert count >= 7
    for i in range(count):
        data = stored(name)
        container, key = [place for place in places(data) if place[1] in changes][i]
        before, container[key] = container[key], changes[key](container[key])
        if container[key] != before:
            assert cx.recheck(data).verdict == "undecided", (key, container[key])


def forged(claim, conditions, step, witness="1"):
    return {
        "format": "combexact-certificate", "version": 1, "claim": claim, "given": conditions,
        "real": [], "witness": {"n": witness}, "proofs": [step],
    }  # fmt: skip


def rewrite(images, region, top="1", **factors):
    difference = {"divisors": [], "factorials": {}, "powers": {}, **factors}
    difference |= {"images": images, "region": region, "top": top}
    return {"rule": "rewrite", "differences": [difference], "then": [CANCEL]}


def induction(coefficients, goals, direction=None):
    fields = {"direction": direction or {"n": 1}, "coefficients": coefficients, "differences": []}
    return {"rule": "induction", **fields, "then": [CANCEL] * goals}


@pytest.mark.parametrize(
    ("claim", "conditions", "step", "complaint"),
    [
        # Σ over j >= 0 of 1, less the same from j >= -1, "is" -1.
        ("1 + 0*n == 0", [], rewrite(["j + 1"], ["j"]), "no end"),
        ("1 + 0*n == 0", [], rewrite(["2*j"], ["j", "1 - j"], "-1"), "one-to-one"),
        ("n == 0", [], rewrite(["j + 1"], ["j", "n - j"], divisors=["j - 3"]), "pole"),
        ("n == 0", [], rewrite(["j + 1"], ["j", "n - j"], divisors=["j**2 - n"]), "pole"),
        ("n == 0", [], rewrite(["j + 1"], ["j", "n - j"], divisors=["0"]), "pole"),
        ("n == 0", [], rewrite(["j + 1"], ["j", "n - j"], factorials={"j - 1": 1}), "undefined"),
        ("n == 0", [], rewrite(["j + 1"], ["j", "n - j"], powers={"n": "j"}), "a base"),
        ("n == 0", [], rewrite(["j + 1"], ["j", "n - j"], powers={"0": "j"}), "a base"),
        ("n == 0", [], rewrite(["j + 1"], ["j", "n - j"], top="i"), "an index that it lacks"),
        ("2**n == 0", [], induction(["1", "-2"], 1), "nowhere to start"),
        ("2**n == 0", ["n <= 1"], induction(["1", "-2"], 1), "nowhere to start"),
        ("2**n == 0", ["n >= 0"], induction(["1", "-2"], 1), "2 goals are left"),
        ("2**n == 0", ["n >= 0"], induction(["1", "-2"], 2), "do not cancel"),
        ("n == 0", ["n >= 0"], induction(["0", "0"], 2), "no leading coefficient"),
        ("n == 0", ["n >= 0"], induction(["0"], 1), "no leading coefficient"),
        # The recurrence and the base n = 0 hold, but the recurrence says nothing at n = 1.
        ("n == 0", ["n >= 0"], induction(["n - 1", "-n"], 2), "3 goals are left"),
        ("n == 0", ["n >= 0"], induction(["n - 1", "-n"], 3), "do not cancel"),
        # A recurrence of order two needs two base cases.
        ("n == 0", ["n >= 0"], induction(["1", "-2", "1"], 2), "3 goals are left"),
        ("n == 0", ["n >= 0"], induction(["j", "1"], 2), "depends on an index"),
        ("n == 0", ["n >= 0"], induction(["1", "1"], 2, {"j": 1}), "not an integer parameter"),
        ("n == 0", [], {"rule": "cases", "form": "j", "count": 0, "then": []}, "an index"),
        ("n == 0", [], {"rule": "cases", "form": "n", "count": -1, "then": []}, "out of range"),
        ("n == 0", [], {"rule": "residues", "name": "n", "modulus": 0, "then": []}, "out of range"),
        ("Sum(1, (j, 0, n)) == 0", [], {"rule": "unroll", "width": 0, "then": []}, "out of range"),
        ("n == 0", ["n > 1", "n < 1"], CANCEL, "witness"),
        ("n/n == 1", [], CANCEL, "defined"),
        ("(-1)**(n/2) == (-1)**floor(n/2)", [], CANCEL, "whole number"),
        ("4**(n/2) == 4**floor(n/2)", ["n >= 1"], CANCEL, "whole number"),
        ("n == 0", ["log(2*n) + log(3) == log(6)"], CANCEL, "rejected"),
    ],
)
def test_a_forged_proof_of_a_false_claim_is_rejected(claim, conditions, step, complaint):
    result = cx.recheck(forged(claim, conditions, step))
    assert result.verdict == "undecided"
    assert complaint in result.reason


def test_a_leading_coefficient_with_zeros_on_a_curve_is_rejected():
    data = forged("n == 0*m", ["n >= 0"], induction(["n - m**2", "1"], 2))
    assert "singular" in cx.recheck(data | {"witness": {"n": "0", "m": "0"}}).reason


def test_the_witness_of_an_integer_must_be_whole():
    assert "witness" in cx.recheck(forged("n == 0", ["0 < n < 1"], CANCEL, "1/2")).reason


TEXTS = [
    "", "0", "-1", "n", "j", "x", "n > 0", "1/0", "n/2", "n*j", "1/n", "1e5000*n", "n**999",
    "2**10**10", "(n**900)**900", "factorial(10**9)", "f(n)", "[n > 0]", "Sum(j, (j, 0, n))", "$",
    "exp(1)", "(" * 300, "\x00", "\ud800", "n - 10**70", "cancel", "cases", "rewrite", "induction",
]  # fmt: skip
VALUES = st.recursive(
    st.sampled_from([*TEXTS, None, True, 0, 1, -1, 2, 999, 10**30, 1.5, float("nan"), CANCEL]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*TEXTS, "rule", "then"]), inner, max_size=2)
    ),
    max_leaves=3,
)


@settings(max_examples=250)
@given(st.sampled_from(NAMES), st.integers(0, 10**6), st.sampled_from("sssdk"), VALUES)
def test_a_damaged_certificate_gets_a_verdict_or_a_clear_error(name, place, action, value):
    data = stored(name)
    options = list(places(data))
    container, key = options[place % len(options)]
    if action == "s":
        container[key] = copy.deepcopy(value)
    else:
        old = container.pop(key)
        if action == "k" and isinstance(container, dict) and isinstance(value, str):
            container[value] = old
    with suppress(cx.InputError, cx.TooLarge):
        result = cx.recheck(data, timeout=1)
        assert result.verdict in ("proved", "undecided")
        assert result.text().startswith(result.verdict)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a certificate"),
        (b'{"claim": "1 == 2", "claim": "1 == 1"}', "'claim' is repeated"),
        (b"[1, 2]", "not a certificate"),
        (b'{"verdict": "proved"}', "not a certificate"),
        (b"[" * 100_000, "not a certificate"),
        (b"1" * 5000, "not a certificate"),
        (b"\xff\xfe{}", "not UTF-8"),
        (b'{"format": "combexact-certificate", "version": 4}', "another version"),
        (b'{"format": "combexact-certificate", "version": 1, "givn": []}', "unknown key 'givn'"),
        (
            b'{"format": "combexact-certificate", "version": 1, "given": []}',
            "lacks the key 'claim'",
        ),
    ],
    ids=range(10),
)
def test_a_file_that_is_no_certificate_is_bad_input(tmp_path, content, message):
    path = tmp_path / "proof.json"
    path.write_bytes(content)
    with pytest.raises(cx.InputError, match=message):
        cx.recheck(path)


def test_steps_that_nest_without_end_are_rejected():
    step = CANCEL
    for _ in range(2000):
        step = {"rule": "unroll", "width": 1, "then": [step]}
    assert "nest" in cx.recheck(forged("n == n", [], step)).reason


def test_recheck_does_not_load_the_search(tmp_path):
    outcome("row-squares").save(tmp_path / "proof.json")
    script = (
        "import sys, combexact as cx; print(cx.recheck(sys.argv[1]).verdict, "
        "[name for name in sys.modules if name.endswith('identities.proofs')])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "proof.json"])
    assert printed.split() == [b"proved", b"[]"]


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_certificate_of_version_1_still_proves_its_claim(path):
    saved, found = json.loads(path.read_text()), cx.recheck(path).as_json()
    assert found["verdict"] == "proved"
    assert all(found[key] == saved[key] for key in ("claim", "given", "real"))


def test_the_stored_certificates_use_every_rule():
    rules = set(re.findall(r'"rule": "(\w+)"', "".join(path.read_text() for path in RELEASED)))
    assert rules == {"cancel", "cases", "residues", "unroll", "rewrite", "induction"}
