"""Reading the values of a worked example, and naming the hypothesis that they break."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from combexact import limits
from combexact.catalog.claims import Claim
from combexact.catalog.quantities import QUANTITIES
from combexact.catalog.universes.universe import StandIn, Universe
from combexact.derivations.situation import Situation
from combexact.errors import InputError, NotApplicable
from combexact.exact.rational import Exact, exact, integer
from combexact.formulas.hypotheses import broken
from combexact.formulas.simplifying.tidy import tidy
from combexact.model.at_point import AtPoint, read_values, require_values
from combexact.model.family import Family, as_matrix
from combexact.model.law import train_size
from combexact.model.matrix import ErrorMatrix
from combexact.model.ordered import OrderedSample
from combexact.narration.laws import shared_hypotheses
from combexact.syntax.tree import free_names, substitute
from combexact.theory.methods import METHODS, method_named
from combexact.theory.statement import Thresholds
from combexact.wording.notation import Notation

_Subject = Family | ErrorMatrix | OrderedSample


@dataclass(frozen=True)
class Example:
    """`opening` introduces its `values`. Without `eps` the threshold stays a symbol."""

    situation: Situation
    opening: str
    values: Mapping[str, Exact]
    eps: Exact | None


def read_example(claim: Claim, given: Mapping[str, object], method: str, own: object) -> Example:
    """The example with these values, on the user's `own` matrix or sample if there is one."""
    id, statement = claim.id, claim.parts[0].statement
    allowed = [name for name in statement.methods if name in METHODS and name != "randomized"]
    if not allowed:
        raise NotApplicable(f"{id} has no worked example, since its method chooses at random")
    if method_named(method).name not in allowed:
        raise NotApplicable(f"{id} is stated for {', '.join(allowed)}; got {method}")
    if "eps" in given and not any(x.statement.uses_eps for x in claim.parts):
        raise InputError(f"{id} has no eps")
    stand_in = statement.family.stand_in if isinstance(statement.family, Universe) else None
    subject = None if own is None else _own_subject(id, stand_in, own, given)
    if subject:
        given, stand_in = {**given, "L": subject.objects}, None
    others = stand_in.parameters if stand_in else ()
    at = AtPoint(statement, read_values(id, [statement], given, others))
    require_values(
        f"a worked example of {id}", dict.fromkeys([*at.needed, *others, "l"]), at.values
    )
    if at.out_of_range:
        raise NotApplicable(f"{id} {at.out_of_range}")
    sizes = {name: integer(at.scope[name], name) for name in ("L", *statement.parameters, *others)}
    L, l = sizes["L"], train_size(at.values["l"], sizes["L"])
    if stand_in:
        subject = _small_enough(stand_in.make(**sizes))
    known = {"L": L} if stand_in else sizes
    situation = Situation(subject or at.family, {**known, "l": l}, method)
    eps = threshold(given.get("eps"), statement.eps, id)
    _check_hypotheses(claim, situation, {} if eps is None else {"eps": eps})
    return Example(situation, stand_in.words if stand_in else "Take", sizes, eps)


def threshold(eps: object, thresholds: Thresholds, name: str) -> Exact | None:
    if eps is not None and (complaint := broken([thresholds.condition], {"eps": exact(eps)})):
        raise NotApplicable(f"{name} {complaint}")
    return None if eps is None else exact(eps)


def _own_subject(id: str, stand_in: StandIn | None, own: object, given: Iterable[str]) -> _Subject:
    if not stand_in:
        raise InputError(f"{id} is about one family, so its example is made of parameter values")
    if extra := [name for name in given if name not in ("l", "eps")]:
        raise InputError(f"an example of your own takes no parameters; got {', '.join(extra)}")
    if isinstance(own, OrderedSample) != (stand_in.kind is OrderedSample):
        raise InputError(f"the example of {id} must be {stand_in.called}")
    return _small_enough(own if isinstance(own, OrderedSample) else as_matrix(own))


def _small_enough(subject: _Subject) -> _Subject:
    known = subject.error_matrix() if isinstance(subject, OrderedSample) else subject
    limits.check("this example", known.objects * known.algorithms, limits.EXAMPLE_CELLS, "cells")
    return subject


def _check_hypotheses(claim: Claim, situation: Situation, eps: Mapping[str, Exact]) -> None:
    advice = f"; {claim.otherwise}" * bool(claim.otherwise)
    statement = claim.parts[0].statement
    of_family = (tidy(substitute(x, statement.defaults)) for x in statement.family.given)
    for hypothesis in (*(x.expanded for x in shared_hypotheses(claim)), *of_family):
        names = free_names(hypothesis := situation.evaluable(hypothesis))
        if any(
            QUANTITIES[x].kind == "sets" for x in names & QUANTITIES.keys() - {*situation.sizes}
        ):
            check_size(situation.split_count, limits.SEARCHED_SPLITS, "splits")
        scope = situation.scope(hypothesis, eps)
        if names <= scope.keys() and (complaint := broken([hypothesis], scope)):
            words = Notation(claim).in_words(hypothesis)
            complaint = f"supposes that {words}, which this example breaks" if words else complaint
            raise NotApplicable(f"{claim.id} {complaint}{advice}")


def check_size(size: int, limit: int, units: str) -> None:
    limits.check("this derivation", size, limit, units, "`combexact compute` gives Q itself")
