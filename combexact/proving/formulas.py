"""Proving an identity for all parameters, and checking a stored proof."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from combexact import kernel
from combexact.brute_force import FAULT, NOTHING_EVALUATED, Disagreement, try_formula
from combexact.budget import Deadline, require_seconds, too_late
from combexact.catalog.quantities import OF_LAW
from combexact.errors import InputError, Rejected
from combexact.exact.rational import exact, short
from combexact.exact.real import is_rational
from combexact.files import PathLike, read_text
from combexact.formulas.abbreviations import read, read_in, with_loose_names
from combexact.formulas.formula import Formula, formula
from combexact.formulas.reading.context import Context
from combexact.kernel.certificate import Data, decode, read_header
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.reductions import Lemma
from combexact.kernel.identities.replay import FormulaCertificate
from combexact.limits import CERTIFICATE_BYTES
from combexact.proving.outcome import Outcome
from combexact.search.identities.counterexamples import Counterexample, at, counterexample, values
from combexact.syntax.spelling import canonical
from combexact.syntax.tree import Compare, Name, free_names, under_hypotheses, walk

Conditions = Iterable[str | Formula] | str | Formula


def prove_formula(claim: Proposition, timeout: float, hints: Sequence[Lemma] = ()) -> Outcome:
    # Imported here so that `recheck` runs without the search.
    from combexact.search.identities.attempt import find_certificate
    from combexact.search.identities.refutation import NoValue, Refuted
    from combexact.search.solving import Stuck

    with Deadline(require_seconds(timeout)):
        try:
            return _checked(claim, find_certificate(claim, timeout, hints))
        except Refuted as refuted:
            found = refuted.counterexample
            outcome = Outcome(claim, "refuted", f"{found}{_gap(found)}{_advice(found)}", found)
        except NoValue as undefined:
            outcome = Outcome(claim, "undecided", str(undefined), undefined_at=undefined.point)
        except Stuck as stuck:
            outcome = Outcome(claim, "undecided", str(stuck))
        except RecursionError:
            return Outcome(claim, "undecided", "the claim has too many cases within cases")
        _refuse_quantities(claim)
        return outcome
    return Outcome(claim, "undecided", too_late(timeout))


def recheck_formula(certificate: Data, timeout: float) -> Outcome:
    claim = decode(FormulaCertificate, read_header(certificate)[1]).claim
    with Deadline(require_seconds(timeout)):
        return _checked(claim, certificate)
    return Outcome(claim, "undecided", too_late(timeout))


def _checked(claim: Proposition, certificate: Data) -> Outcome:
    try:
        proof = kernel.check(certificate)
        stated = proof.claim
        held = try_formula(stated.statement, stated.given, stated.real, proof.witnesses[0])
    except Rejected as error:
        return Outcome(claim, "undecided", f"the checker rejected the certificate: {error}")
    except Disagreement as error:
        if error.undefined:
            point = values(claim, error.point)
            reason = f"{at(point)}the claim is undefined: {error.undefined}; {FAULT}"
            return Outcome(claim, "undecided", reason, undefined_at=point)
        found = counterexample(claim, error.point)
        return Outcome(claim, "refuted", f"{found}; {FAULT}", found)
    if not held:
        return Outcome(claim, "undecided", NOTHING_EVALUATED)
    return Outcome(claim, "proved", certificate=certificate, proof=proof)


def _refuse_quantities(claim: Proposition) -> None:
    """A claim that fails with Q or CCV as a free integer was most likely about the quantity."""
    sides = [
        x for node in walk(claim.statement) if isinstance(node, Compare) for x in node.operands
    ]
    bounded = claim.real.union(*map(free_names, claim.given))
    about_splits = not {"L", "l", "eps"}.isdisjoint(claim.names)
    for name in claim.names:
        plain_word = name in ("Q", "R", "P", "sigma")
        meant = name not in bounded and (about_splits or Name(name) in sides)
        if name in OF_LAW and name not in claim.real and (meant or not plain_word):
            raise InputError(
                f"{name} names a quantity of a family of algorithms, and a formula alone has no "
                'family. Write a claim file with the lines family = "..." and claim = "...", and '
                f"pass it to prove or verify. If {name} is only a variable, rename it"
            )


def read_proposition(
    claim: str | Formula, given: Conditions, real: Iterable[str] | str
) -> Proposition:
    as_theorem = Context(provisos=True)
    statement = claim if isinstance(claim, Formula) else Formula(read_in(claim, as_theorem))

    def condition(item: Any) -> Formula:
        if isinstance(item, str):
            return Formula(
                read(item, statement.abbreviations, symbols=statement.names),
                statement.abbreviations,
            )
        return item if isinstance(item, Formula) else formula(item)

    conditions = tuple(condition(item).expanded for item in several(given))
    names = frozenset(canonical(str(name)) for name in several(real))
    # A name that occurs only in abbreviations, under sums that bind it, is their index.
    bound = Formula(statement.tree, with_loose_names(statement.abbreviations, ()))
    free = names.union(bound.names, *map(free_names, conditions))
    statement = Formula(statement.tree, with_loose_names(statement.abbreviations, free))
    hypotheses, relation = under_hypotheses(statement.expanded)
    return Proposition(relation, (*conditions, *hypotheses), names)


def several(items: Any) -> list[Any]:
    if items is None:
        return []
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def _gap(counterexample: Counterexample) -> str:
    """Long values are shown without their middle digits, which may be where they differ."""
    left, right = counterexample.left, counterexample.right
    if is_rational(left) and is_rational(right) and left != right and short(left) == short(right):
        return f"; they differ by {short(abs(exact(left) - right))}"
    return ""


def _advice(counterexample: Counterexample) -> str:
    values = counterexample.parameters
    if {"L", "l", "k"} <= values.keys() and values["k"] != values["L"] - values["l"]:
        return "; k is a name like any other here, unless you add the condition k == L - l"
    return ""


def load_certificate(path: PathLike) -> Any:
    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                raise ValueError(f"the key {key!r} is repeated")
        return dict(pairs)

    text = read_text(path, CERTIFICATE_BYTES)
    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a certificate in JSON: {error}") from None
