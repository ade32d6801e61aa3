"""`prove` and `recheck`: a formula goes to the prover, and a whole claim becomes a theorem."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, cast

from combexact.brute_force import FAULT, NOTHING_EVALUATED, Disagreement
from combexact.budget import Deadline, require_seconds, too_late
from combexact.catalog.claim_format import supposing
from combexact.catalog.claims import Claim
from combexact.catalog.resolving import kinds_of
from combexact.catalog.statements import statement
from combexact.errors import InputError, Rejected
from combexact.files import PathLike
from combexact.formulas.formula import Formula
from combexact.formulas.reading.preamble import read_preamble
from combexact.kernel.certificate import is_theorem
from combexact.kernel.theorems.theorem import ByCases
from combexact.proving.formulas import (
    Conditions,
    load_certificate,
    prove_formula,
    read_proposition,
    recheck_formula,
    several,
)
from combexact.proving.outcome import Outcome
from combexact.proving.theorem import Theorem
from combexact.search import theorem_proofs
from combexact.search.theorem_proofs import TheoremProof
from combexact.verification.verify import glance, verify

FORMULA_SECONDS, THEOREM_SECONDS = 10, 120
# The rest of the time is left for `verify`, where no proof is found.
_SHARE_FOR_THE_PROOF = 0.85


def prove(
    claim: str | Formula | PathLike | Claim,
    given: Conditions = (),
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
    if isinstance(claim, Formula) or (
        isinstance(claim, str) and "formula" in kinds_of(claim, "statement", "formula")
    ):
        seconds = FORMULA_SECONDS if timeout is None else timeout
        claim, given = read_preamble(preamble).throughout((claim, several(given)))
        return prove_formula(read_proposition(claim, given, real), seconds)
    if real or preamble:
        raise InputError("a claim's only real name is eps, and its file names its own preamble")
    seconds = require_seconds(THEOREM_SECONDS if timeout is None else timeout)
    return prove_claim(supposing(statement(claim), several(given)), seconds)


def prove_claim(claim: Claim, seconds: float = THEOREM_SECONDS) -> Theorem:
    found = Theorem(claim, "undecided", too_late(seconds))
    with Deadline(seconds):
        if (first_look := glance(claim)).counterexample:
            found = Theorem.refuted(first_look)
            if first_look.counterexample.is_smallest:
                return found
        elif first_look.undefined:
            found = Theorem(claim, "undecided", first_look.undefined)
        else:
            with Deadline(seconds * _SHARE_FOR_THE_PROOF):
                if found := _attempt(claim, seconds / 3):
                    return found
        # It also finds the smallest counterexample, which a probe's may not be.
        if (verdict := verify(claim, prove=False)).counterexample:
            return Theorem.refuted(verdict)
        return found if found.counterexample else replace(found, check=verdict)
    return found


def _attempt(claim: Claim, seconds: float) -> Theorem:
    """A false step, or one that is assumed, leaves the claim itself undecided."""
    from combexact.search.theorems.proofs import Missing

    if proof := theorem_proofs.shipped(claim):
        return _confirmed(proof)
    if steps := tuple(x for step in claim.steps if not step.cited for x in step.parts):
        look = glance(replace(claim, parts=steps), is_probed=bool(claim.assumptions))
        if wrong := look.counterexample:
            return Theorem(
                claim, "undecided", f"the step {wrong.part.relation} fails at {wrong.point}"
            )
    try:
        if not claim.assumptions:
            return _confirmed(theorem_proofs.found(claim, seconds))
        if (left := claim.granting_assumptions()).parts:
            theorem_proofs.found(left, seconds)
    except Missing as missing:
        return Theorem(claim, "undecided", str(missing), remaining=missing.remaining)
    assumed = " and ".join(str(part.relation) for part in claim.assumptions)
    return Theorem(claim, "undecided", f"all is proved but {assumed}, which is only checked")


def _confirmed(proof: TheoremProof) -> Theorem:
    """Where the brute force could not count even the witness, an exact engine does."""
    claim = proof.claim
    for n in proof.unevaluated:
        part, step = proof.parts[n]
        part = replace(part, methods=(cast(ByCases, step.rule).method,))
        verdict = verify(replace(claim, parts=(part,)), at=proof.tree.witnesses[n])
        if verdict.counterexample:
            return replace(Theorem.refuted(verdict), reason=FAULT)
        if not verdict:
            return Theorem(claim, "undecided", f"{NOTHING_EVALUATED}: {verdict.reason}")
    return Theorem(claim, "proved", proof=proof)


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
        data = load_certificate(certificate)
    if not is_theorem(data):
        return recheck_formula(data, timeout)
    claim = theorem_proofs.stored_claim(data)
    try:
        with Deadline(require_seconds(timeout)):
            try:
                return _confirmed(theorem_proofs.checked(data, claim))
            except Disagreement as error:
                if (check := glance(claim)).counterexample:
                    return replace(Theorem.refuted(check), reason=FAULT)
                return Theorem(claim, "undecided", f"{error.undefined or 'it fails'}; {FAULT}")
    except Rejected as error:
        return Theorem(claim, "undecided", f"the checker rejected the certificate: {error}")
    return Theorem(claim, "undecided", too_late(timeout))
