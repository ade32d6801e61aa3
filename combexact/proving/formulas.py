"""Proving an identity for all parameters, and checking a stored proof."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from combexact.budget import Deadline, require_seconds, too_late
from combexact.catalog.quantities import OF_LAW, UNDER_METHOD
from combexact.errors import InputError, Rejected, TooLarge, Undecided
from combexact.exact.rational import exact, short
from combexact.exact.real import is_rational
from combexact.files import PathLike, read_text
from combexact.formulas.abbreviations import read, read_in, with_loose_names
from combexact.formulas.formula import Formula, formula
from combexact.formulas.reading.context import Context
from combexact.formulas.reading.preamble import read_preamble
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.replay import check, read_claim, read_witness
from combexact.limits import CERTIFICATE_BYTES
from combexact.proving.outcome import Counterexample, Outcome
from combexact.search.spot_check import disagreement
from combexact.syntax.spelling import canonical
from combexact.syntax.tree import Compare, Name, free_names, under_hypotheses, walk


def prove(
    claim: str | Formula,
    given: Iterable[str | Formula] | str | Formula = (),
    real: Iterable[str] | str = (),
    timeout: float = 10,
    preamble: PathLike | None = None,
) -> Outcome:
    """The outcome for one formula. `derivations.proving.prove` is the public entry."""
    # Imported here so that `recheck` runs without the search.
    from combexact.search.identities.attempt import find_certificate
    from combexact.search.identities.refutation import NoValue, Refuted
    from combexact.search.solving import Stuck

    claim, given = read_preamble(preamble).throughout((claim, _several(given)))
    stated = _claim(claim, given, real)

    def attempt() -> Outcome:
        try:
            return _checked(stated, find_certificate(stated, timeout))
        except Refuted as refuted:
            _refuse_quantities(stated)
            found = refuted.counterexample
            return Outcome(stated, "refuted", f"{found}{_gap(found)}{_advice(found)}", found)
        except NoValue as undefined:
            _refuse_quantities(stated)
            return Outcome(stated, "undecided", str(undefined), undefined_at=undefined.point)
        except Stuck as stuck:
            _refuse_quantities(stated)
            return Outcome(stated, "undecided", str(stuck))

    return _within(timeout, stated, attempt)


def recheck(data: Any, timeout: float) -> Outcome:
    """Check the certificate of a formula, without searching."""
    claim = read_claim(data)
    return _within(timeout, claim, lambda: _checked(claim, data))


def _checked(claim: Proposition, certificate: Any) -> Outcome:
    try:
        steps = check(claim, certificate)
    except (Rejected, TooLarge, Undecided) as error:
        return Outcome(claim, "undecided", f"the checker rejected the certificate: {error}")
    if found := disagreement(claim, read_witness(claim, certificate)):
        reason = f"{found}; the checker accepted a proof, which is a fault in combexact to report"
        return Outcome(claim, "refuted", reason, found)
    return Outcome(claim, "proved", certificate=certificate, steps=steps)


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
        if (
            name in (*OF_LAW, *UNDER_METHOD)
            and name not in claim.real
            and (meant or not plain_word)
        ):
            raise InputError(
                f"{name} names a quantity of a family of algorithms, and a formula alone has no "
                'family. Write a claim file with the lines family = "..." and claim = "...", and '
                f"pass it to prove or verify. If {name} is only a variable, rename it"
            )


def _within(timeout: float, claim: Proposition, work: Callable[[], Outcome]) -> Outcome:
    try:
        with Deadline(require_seconds(timeout)):
            return work()
    except RecursionError:
        return Outcome(claim, "undecided", "the claim has too many cases within cases")
    return Outcome(claim, "undecided", too_late(timeout))


def _claim(claim: str | Formula, given: Any, real: Any) -> Proposition:
    as_theorem = Context(provisos=True)
    statement = claim if isinstance(claim, Formula) else Formula(read_in(claim, as_theorem))

    def condition(item: Any) -> Formula:
        if isinstance(item, str):
            return Formula(
                read(item, statement.abbreviations, symbols=statement.names),
                statement.abbreviations,
            )
        return item if isinstance(item, Formula) else formula(item)

    conditions = tuple(condition(item).expanded for item in _several(given))
    names = frozenset(canonical(str(name)) for name in _several(real))
    # A name that occurs only in abbreviations, under sums that bind it, is their index.
    bound = Formula(statement.tree, with_loose_names(statement.abbreviations, ()))
    free = names.union(bound.names, *map(free_names, conditions))
    statement = Formula(statement.tree, with_loose_names(statement.abbreviations, free))
    hypotheses, relation = under_hypotheses(statement.expanded)
    return Proposition(relation, (*conditions, *hypotheses), names)


def _several(items: Any) -> list[Any]:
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
