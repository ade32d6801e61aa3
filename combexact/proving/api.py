"""`prove` and `recheck`: a formula goes to the prover, and a whole claim becomes a theorem."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from combexact.budget import Deadline, require_seconds, too_late
from combexact.catalog.claims import Claim
from combexact.catalog.statements import statement
from combexact.catalog.vocabulary import Vocabulary, symbols
from combexact.errors import InputError, Rejected
from combexact.files import PathLike
from combexact.formulas.formula import Formula
from combexact.kernel.theorems.certificate import is_theorem, read_theorem
from combexact.proving import formulas as api
from combexact.proving.outcome import Outcome
from combexact.proving.theorem import Theorem
from combexact.search import theorem_proofs
from combexact.verification.verify import glance, verify

FORMULA_SECONDS, THEOREM_SECONDS = 10, 120
_ID = re.compile(r"[a-z]{3,}(-[a-z]{2,})*")


def prove(
    claim: str | Formula | PathLike | Claim,
    given: Iterable[str | Formula] | str | Formula = (),
    real: Iterable[str] | str = (),
    timeout: float | None = None,
    preamble: PathLike | None = None,
) -> Outcome | Theorem:
    """Prove or refute a formula, or a whole claim, for all values that meet the conditions `given`.

    A claim is a catalog id, a claim file or a `Claim`. In a formula every name is an integer unless
    it is in `real`, and LaTeX may use the macros of the TeX file `preamble`. `timeout` counts
    seconds of processor time: 10 for a formula and 120 for a claim.

    >>> prove("Sum(C(n, j), (j, 0, n)) == 2**n", given=["n >= 0"]).verdict
    'proved'
    >>> print(prove("Sum((-1)**j*C(n, j), (j, 0, n)) == 0", given=["n >= 0"]).counterexample)
    at n = 0 the left side is 1 and the right side is 0
    >>> prove("single-algorithm").verdict
    'proved'
    """
    if isinstance(claim, Formula) or (isinstance(claim, str) and not _names_a_claim(claim)):
        seconds = FORMULA_SECONDS if timeout is None else timeout
        return api.prove(claim, given, real, seconds, preamble)
    if real or preamble:
        raise InputError("a claim's only real name is eps, and its file names its own preamble")
    conditions = [given] if isinstance(given, str | Formula) else [*given]
    seconds = require_seconds(THEOREM_SECONDS if timeout is None else timeout)
    return prove_claim(supposing(statement(claim), conditions), seconds)


def _names_a_claim(text: str) -> bool:
    has_relation = re.search(r"[=<>\\]", text)
    is_file = text.lower().endswith(".toml") or (not has_relation and os.path.isfile(text))
    return is_file or bool(_ID.fullmatch(text))


def supposing(claim: Claim, conditions: Iterable[str | Formula]) -> Claim:
    """The claim with more hypotheses, on L, l, k, eps and the parameters."""
    parts = []
    for part in claim.parts:
        names = (
            "L",
            "l",
            "k",
            "eps",
            *part.family.parameters,
            *getattr(part.family, "defaults", ()),
        )
        words = Vocabulary(symbols(names), claim.abbreviations)
        parts.append(
            replace(part, given=(*part.given, *map(words.condition, map(str, conditions))))
        )
    return replace(claim, parts=tuple(parts))


def prove_claim(claim: Claim, seconds: float = THEOREM_SECONDS) -> Theorem:
    from combexact.search.theorems.proofs import Missing

    if (first_look := glance(claim)).counterexample:
        # A probe's counterexample may not be the smallest, which is the one that `verify` gives.
        full = first_look if first_look.counterexample.is_smallest else verify(claim, prove=False)
        return Theorem.refuted(full if full.counterexample else first_look)
    undecided = Theorem(claim, "undecided", too_late(seconds))
    try:
        with Deadline(seconds):
            proof = theorem_proofs.shipped(claim) or theorem_proofs.found(claim, seconds / 3)
            return Theorem(claim, "proved", proof=proof)
    except Missing as missing:
        undecided = Theorem(claim, "undecided", str(missing), remaining=missing.goal)
    verdict = verify(claim, prove=False)
    return Theorem.refuted(verdict) if verdict.counterexample else replace(undecided, check=verdict)


def recheck(certificate: PathLike | Mapping[str, Any], timeout: float = 60) -> Outcome | Theorem:
    """Check a certificate, or a file that holds one, without searching.

    >>> certificate = prove("Sum(j, (j, 0, n)) == n*(n + 1)/2", given="n >= 0").certificate
    >>> recheck(certificate).verdict
    'proved'
    >>> recheck({**certificate, "given": []}).verdict
    'undecided'
    """
    data: Any = certificate
    if isinstance(certificate, str | os.PathLike):
        data = api.load_certificate(certificate)
    if not is_theorem(data):
        return api.recheck(data, timeout)
    claim, _ = read_theorem(data)
    proof = None
    try:
        with Deadline(require_seconds(timeout)):
            proof = theorem_proofs.checked(data, claim)
    except Rejected as error:
        return Theorem(claim, "undecided", f"the checker rejected the certificate: {error}")
    if not proof:
        return Theorem(claim, "undecided", too_late(timeout))
    if (second_look := glance(claim)).counterexample:
        fault = "the checker accepted a proof, which is a fault in combexact to report"
        return replace(Theorem.refuted(second_look), reason=fault)
    return Theorem(claim, "proved", proof=proof)
