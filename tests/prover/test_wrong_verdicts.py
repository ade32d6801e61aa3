"""Kinds of claim that invite a false proof, or a refutation of what was never meant."""

import inspect
from itertools import product
from pathlib import Path

import pytest
from identities import outcome
from sympy.polys.rings import PolyElement

import combexact as cx
from combexact.formulas.parse import parse
from combexact.kernel.identities import replay
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.replay import check_steps
from combexact.kernel.proof import Step
from combexact.search.identities.proofs import find_proof
from combexact.search.solving import Stuck

FALSE_CERTIFICATE = Path(__file__).parents[1] / "data" / "false-certificate.json"


def test_the_checker_rejects_a_false_certificate_that_a_release_accepted():
    result = cx.recheck(FALSE_CERTIFICATE)
    assert result.verdict == "undecided"
    assert "the terms do not cancel" in result.reason


@pytest.mark.parametrize(
    ("base", "cancelled"),
    [("x**2/x", "x"), ("(1 - x**2)/(1 - x)", "1 + x"), ("x*y/(2*y)", "x/2"), ("y*x/x**2", "y/x")],
)
def test_powers_of_a_base_that_cancels_are_equal_only_if_their_exponents_are(base, cancelled):
    """The factor C(n, 9) hides a difference from small points, and no point is looked at."""
    given = tuple(map(parse, ("n >= 0", "x > 1", "y > 0")))
    for a, b, c in product((1, 2), (1, 2), (2, 3, 4)):
        left = f"C(n, 9)*({cancelled})**({a}*n)*({base})**({b}*n)"
        claim = Proposition(parse(f"{left} == C(n, 9)*({base})**({c}*n)"), given, frozenset("xy"))
        if a + b == c:
            assert check_steps(claim, find_proof(claim, 60))
        else:
            with pytest.raises(Stuck, match="do not cancel"):
                find_proof(claim, 60)


@pytest.mark.parametrize(
    "name", ["base-that-cancels", "binomial-theorem", "melzak-real", "bernoulli", "odd-product"]
)
def test_the_checker_never_hashes_a_polynomial(name, monkeypatch):
    """SymPy's polynomials are mutable, and keep a hash that may be stale."""
    result, original, owners = outcome(name), PolyElement.__hash__, set()

    def recorded(polynomial):
        frame = inspect.currentframe().f_back
        while not (module := frame.f_globals["__name__"]).startswith(
            ("sympy", "combexact", "test")
        ):
            frame = frame.f_back
        owners.add(module.partition(".")[0])
        return original(polynomial)

    monkeypatch.setattr(PolyElement, "__hash__", recorded)
    check_steps(result.claim, result.certificate["proofs"])
    assert "combexact" not in owners


@pytest.mark.parametrize(
    ("claim", "real"),
    [
        ("C(n, 9)*x**(4*n) == C(n, 9)*x**(2*n)", ["x"]),
        ("Sum(C(n, j), (j, 0, 200)) == 2**n*x**0", []),
        ("factorial(n)*x**0 <= 30**n + [n < 90]*factorial(n)", []),
    ],
)
def test_evaluation_refutes_what_a_faulty_checker_accepts(claim, real, monkeypatch):
    monkeypatch.setattr(replay, "check_steps", lambda claim, _: Step(claim, None))
    result = cx.recheck({
        "format": "combexact-certificate", "version": 2, "claim": claim, "given": ["n >= 0"],
        "real": real, "witness": {"n": "0", "x": "1"}, "proofs": {},
    })  # fmt: skip
    assert result.verdict == "refuted"
    assert not cx.formula(claim).evaluate(**result.counterexample.parameters)


@pytest.mark.parametrize("word", ["oo", "inf", "infty", "infinity", "Infinity", "∞"])
def test_infinity_is_no_variable(word):
    with pytest.raises(cx.InputError, match="infinite sums are out of scope"):
        cx.prove(f"Sum(j/((j + 2)*(j + 4)*(j + 8)), (j, 1, {word})) == 4/35")


@pytest.mark.parametrize("claim", ["CCV == m/L", "Q <= 1", "Q_strict == H(L, l, m, z)"])
def test_a_quantity_is_not_refuted_as_a_free_integer(claim):
    with pytest.raises(cx.InputError, match=r"names a quantity.*claim file"):
        cx.prove(claim)


def test_a_variable_may_have_the_name_of_a_quantity():
    assert cx.prove("Sum(C(Q, j)*C(R, n - j), (j, 0, n)) == C(Q + R, n)", ["Q >= 0", "R >= 0"])
    assert cx.prove("Sum(C(Q, j), (j, 1, Q)) == 2**Q", ["Q >= 0"]).verdict == "refuted"
