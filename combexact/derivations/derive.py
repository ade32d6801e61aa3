"""The entry point: a statement's derivation, a worked example of it, or that of a matrix."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from combexact.catalog.claim_format import load_family, supposing
from combexact.catalog.claims import Claim, Part
from combexact.catalog.loading import family
from combexact.catalog.resolving import Kind, kinds_of
from combexact.catalog.statements import statement
from combexact.derivations.derivation import Derivation
from combexact.derivations.example import read_example
from combexact.derivations.family_claims import family_theorem
from combexact.derivations.illustration import illustrated
from combexact.derivations.matrix import derive_matrix
from combexact.derivations.pictures import family_picture
from combexact.derivations.worked import worked
from combexact.errors import InputError, NotApplicable, Undecided
from combexact.exact.rational import integer
from combexact.formulas.hypotheses import broken
from combexact.inputs.matrices import opened
from combexact.model.at_point import read_values
from combexact.model.family import as_matrix
from combexact.narration.argument import Assertion
from combexact.narration.general import by_written_steps
from combexact.narration.narrator import Narrator
from combexact.narration.steps import ENUMERATED, Check, StepFailed
from combexact.narration.theorems import argument_of
from combexact.proving.api import THEOREM_SECONDS, prove_claim
from combexact.proving.corollaries import corollaries
from combexact.proving.formulas import several
from combexact.search import theorem_proofs
from combexact.search.solving import Stuck
from combexact.search.theorem_proofs import TheoremProof
from combexact.syntax.building import filled
from combexact.syntax.spelling import canonical_keys
from combexact.theory.family import FamilyDefinition
from combexact.theory.methods import method_named
from combexact.verification.verify import verify

KINDS: tuple[Kind, ...] = ("statement", "family", "matrix")
_ONLY = "an error matrix takes only a train size, eps and a method"
_Told = tuple[Sequence[Assertion], Derivation]


def derive(
    source: Any,
    /,
    train: Any = None,
    *,
    method: str | None = None,
    example: Any = None,
    quantity: str | None = None,
    given: Iterable[str] | str = (),
    corollaries: bool = False,
    **values: Any,
) -> Derivation:
    """The argument for a statement, for a family's formula, or for the Q of an error matrix.

    A statement is a catalog id or a claim about a family. With `train` and the values of the
    parameters (`eps` is optional), its derivation is a worked example. One about any matrix or any
    order also takes your own as `example`. A family's theorem is found from its definition, for a
    `quantity` and under the hypotheses `given`, and with the `corollaries` that can be proved; with
    `train` and values, its matrix is derived.

    >>> derive("single-algorithm").steps[-1]
    <Step, proved: Q = H(L, l, m, l/L*(m - eps*k))>
    >>> derive("single-algorithm", train=3, L=6, m=3, eps="1/3").steps[-1].examples
    (Q = H(6, 3, 3, 1) = 1/2 = 0.5,)
    >>> derive([[1, 0], [0, 1], [0, 0]], train=1).steps[-1].formula
    Q = [0 <= eps <= 1/2]
    """
    named, given = canonical_keys(values), [*several(given)]
    if train is not None and "l" in named:
        raise InputError("the train size is given twice, as train and as l")
    named = {name: x for name, x in {"l": train, **named}.items() if x is not None}
    is_general = example is None and not named.keys() & {"L", "l", "eps"}
    kind, *others = kinds_of(source, *KINDS)
    kind = "family" if (corollaries or quantity) and "family" in others else kind
    if is_general and kind == "family":
        return _of_family(
            load_family(source), quantity or "Q", method or "pessimistic", given, named, corollaries
        )
    if corollaries:
        raise InputError(
            "only the theorem of a family has corollaries; give no train size and no L"
        )
    if quantity:
        raise InputError("only the theorem of a family has a choice of quantity")
    if kind != "statement":
        if given or example is not None:
            raise InputError(f"{_ONLY}; got {'hypotheses' if given else 'example'}")
        return _of_matrix(source if kind == "family" else opened(source), kind, named, method)
    claim = statement(source)
    if claim.correction and claim.is_bundled:
        fault = f"{claim.id} is false, as `combexact verify {claim.id}` shows"
        raise InputError(
            f"{fault}, so it has no derivation; derive its correction, {claim.correction}"
        )
    claim = supposing(claim, given)
    methods, is_family = claim.parts[0].methods, isinstance(claim.parts[0].family, FamilyDefinition)
    chosen = method or ("pessimistic" if "pessimistic" in methods else methods[0])
    if is_family and method_named(chosen).name not in methods:
        raise NotApplicable(f"{claim.id} is stated for {', '.join(methods)}; got {method}")
    assertions, general = _of_statement(claim, chosen if is_family else "")
    if is_general and not named and (is_family or not method):
        return _with_pictures(claim, assertions, general)
    return worked(claim, assertions, general, read_example(claim, named, chosen, opened(example)))


def _of_matrix(
    source: object, kind: Kind, named: Mapping[str, object], method: str | None
) -> Derivation:
    sizes = {name: x for name, x in named.items() if name not in ("l", "k", "eps")}
    if sizes and kind != "family":
        raise InputError(f"{_ONLY}; got {', '.join(sizes)}")
    matrix = as_matrix(family(source, **sizes) if kind == "family" else source)
    split = {name: x for name, x in named.items() if name not in sizes}
    values = read_values("the matrix", [], {**split, "L": matrix.objects})
    if "l" not in values:
        raise InputError("the derivation for an error matrix needs the train size (--train N)")
    if complaint := broken([filled("k == L - l")], values):
        raise InputError(f"the matrix {complaint}")
    return derive_matrix(matrix, values["l"], values.get("eps"), method or "pessimistic")


@cache
def _of_statement(claim: Claim, method: str) -> _Told:
    if claim.assumptions:
        return _with_assumptions(claim)
    if not (proof := theorem_proofs.shipped(claim)):
        if not (theorem := prove_claim(claim)).proof:
            fault = "it is false" if theorem.counterexample else "it could not be proved"
            raise Undecided(f"{claim.id} has no derivation, for {fault}: {theorem.reason}")
        proof = theorem.proof
    return _told(proof, method)


def _told(proof: TheoremProof, method: str) -> _Told:
    assertions = argument_of(proof, method)
    return assertions, replace(_narrated(proof.claim, assertions, method, {}), proof=proof)


def _narrated(
    claim: Claim, assertions: Sequence[Assertion], method: str, checks: Mapping[Part, Check]
) -> Derivation:
    narrator = Narrator(claim, assertions, method)
    setting, statement = [*narrator.setting()], narrator.theorem()
    steps = [narrator.step(x, checks.get(x.parts[0])) for x in assertions]
    return Derivation.of(claim, steps, setting, statement)


def _with_assumptions(claim: Claim) -> _Told:
    """An assumed step is only checked, and so is all that comes after it."""
    try:
        proof = theorem_proofs.found(claim.granting_assumptions(), THEOREM_SECONDS)
    except Stuck as stuck:
        fault = f"it could not be proved: {stuck}"
        raise Undecided(f"{claim.id} has no derivation, for {fault}") from None
    accepted, checks = [part for part, _ in proof.parts], {}
    assertions = [*by_written_steps(claim, proof)]
    for parts in (x.parts for x in assertions if not all(part in accepted for part in x.parts)):
        verdict = verify(replace(claim, parts=parts, steps=()), prove=False)
        if not verdict:
            error = StepFailed if verdict.counterexample else Undecided
            raise error(f"{parts[0].relation} is {verdict.verdict}: {verdict.summary}")
        rest = ["with a proof from the assumed step"] * (not parts[0].is_assumed)
        checks[parts[0]] = Check(ENUMERATED, ("those that verify tries", *rest), verdict.cases)
    return assertions, _narrated(claim, assertions, "", checks)


def _with_pictures(claim: Claim, assertions: Sequence[Assertion], told: Derivation) -> Derivation:
    """A worked example has its own matrix instead."""
    if not isinstance(claim.parts[0].family, FamilyDefinition):
        return replace(told, steps=(*illustrated(claim, assertions, told.steps),))
    picture = family_picture(claim.parts[0].statement)
    return replace(told, setting=(*told.setting, picture)) if picture else told


def _of_family(
    definition: FamilyDefinition,
    quantity: str,
    method: str,
    given: Sequence[object],
    values: Mapping[str, object],
    with_corollaries: bool,
) -> Derivation:
    fixed = [f"{name} == {integer(x, name)}" for name, x in values.items()]
    proof = family_theorem(definition, quantity, method, [*fixed, *given])
    derivation = _with_pictures(proof.claim, *_told(proof, method))
    if not with_corollaries:
        return derivation
    varying = proof.claim.parts[0].statement.parameters
    found = corollaries(definition, method, [*fixed, *given], varying)
    return replace(derivation, corollaries=tuple(x for x in found if x.kind != quantity))
