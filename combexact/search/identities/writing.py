"""A proof as a certificate: plain data that JSON can hold."""

from collections.abc import Iterable

from combexact.algebra.linear import Linear
from combexact.algebra.rings import Poly
from combexact.exact.rational import exact
from combexact.kernel.identities.proposition import Point, Proposition
from combexact.kernel.identities.reductions import (
    BothWays,
    Either,
    Extreme,
    Lemma,
    Naming,
    Proof,
    Reduced,
    Rounding,
    Squares,
    Termwise,
)
from combexact.kernel.identities.replay import FORMAT, VERSION, Data
from combexact.kernel.identities.rules import (
    Bound,
    Cancel,
    Cases,
    Difference,
    Equality,
    Induction,
    Residues,
    Rewrite,
    Signs,
    Split,
    Step,
    Unroll,
)
from combexact.kernel.identities.space import Space
from combexact.kernel.identities.terms import Term
from combexact.syntax.text import to_text


def certificate(claim: Proposition, witness: Point, steps: Iterable[Proof]) -> Data:
    return {
        "format": FORMAT,
        "version": VERSION,
        **_proposition(claim),
        "witness": {name: str(exact(witness[name])) for name in claim.names},
        "proofs": proofs(steps),
    }


def proofs(steps: Iterable[Proof]) -> Data:
    """The proofs of a claim's parts."""
    return _named((f"part {number}", step) for number, step in enumerate(steps, 1))


def _proposition(claim: Proposition) -> Data:
    given = [to_text(node) for node in claim.given]
    return {"claim": to_text(claim.statement), "given": given, "real": sorted(claim.real)}


def _named(proofs: Iterable[tuple[str, Proof]]) -> Data:
    return {
        name: _step(proof) if isinstance(proof, Step) else _reduced(proof)
        for name, proof in proofs
        if not isinstance(proof.rule, Cancel)
    }


def _optional(**fields: object) -> Data:
    return {key: value for key, value in fields.items() if value}


def _reduced(proof: Reduced) -> Data:
    fields: Data
    match proof.rule:
        case Lemma(lemma, values):
            texts = {name: to_text(value) for name, value in values.items()}
            fields = {"rule": "lemma", **_proposition(lemma), "values": texts}
        case Naming(name, formula):
            fields = {"rule": "name", "name": name, "formula": formula}
        case Either(formula):
            fields = {"rule": "either", "formula": formula}
        case BothWays():
            fields = {"rule": "both"}
        case Termwise():
            fields = {"rule": "termwise"}
        case Extreme(at):
            fields = {"rule": "extreme", **_optional(at=at and to_text(at))}
        case Squares():
            fields = {"rule": "squares"}
        case Rounding(side, to):
            fields = {"rule": "round", "side": side, "to": to}
    return fields | _optional(then=_optional(**{name: proofs(x) for name, _, x in proof.then}))


def _step(step: Step) -> Data:
    space = step.goal.space
    fields: Data
    match step.rule:
        case Cases(form, count):
            fields = {"rule": "cases", "form": _form(form, space), "count": count}
        case Residues(position, modulus):
            fields = {"rule": "residues", "name": space.names[position], "modulus": modulus}
        case Unroll(width):
            fields = {"rule": "unroll", "width": width}
        case Rewrite(differences):
            fields = {"rule": "rewrite", "differences": _differences(differences, space)}
        case Induction(direction, coefficients, differences, strict, forget):
            fields = {
                "rule": "induction",
                "direction": {space.names[i]: a for i, a in enumerate(direction.slope) if a},
                "coefficients": [_polynomial(coefficient, space) for coefficient in coefficients],
                "differences": _differences(differences, space),
                **_optional(strict=strict, forget=forget),
            }
        case Signs():
            fields = {"rule": "signs"}
        case Equality():
            fields = {"rule": "equality"}
        case Split(polynomial):
            fields = {"rule": "split", "polynomial": _polynomial(polynomial, space)}
        case Bound(term):
            fields = {"rule": "bound", "term": _term(term, space), "indices": term.depth}
    solved = [space.names[position] for position in step.goal.solved]
    then = _named((later.goal.name, later) for later in step.then)
    return fields | _optional(solved=solved, then=then)


def _differences(differences: Iterable[Difference], space: Space) -> list[Data]:
    return [
        {"images": [_form(image, space) for image in each.images], **_term(each.term, space)}
        for each in differences
    ]


def _term(term: Term, space: Space) -> Data:
    products = [
        {"factor": _polynomial(p, space), "count": _form(form, space), "exponent": exponent}
        for p, form, exponent in term.products
    ]
    return {
        "region": [_form(form, space) for form in term.region],
        "top": _polynomial(term.top, space),
        "divisors": [_polynomial(divisor, space) for divisor in term.divisors],
        "factorials": {_form(form, space): exponent for form, exponent in term.factorials},
        "powers": {_polynomial(base, space): _form(form, space) for base, form in term.powers},
        **_optional(products=products),
    }


def _form(form: Linear, space: Space) -> str:
    return to_text(space.formula(form))


def _polynomial(polynomial: Poly, space: Space) -> str:
    return to_text(space.formula(polynomial))
