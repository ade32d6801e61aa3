"""Reading the values of a worked example, and naming the hypothesis that they break."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from combexact import limits
from combexact.catalog.loading import family
from combexact.derivations.checks import meets
from combexact.derivations.situation import LargeSituation, Situation
from combexact.errors import InputError, NotApplicable, unknown
from combexact.exact.counts import C
from combexact.exact.rational import Exact, exact, integer, short
from combexact.formulas.evaluate import evaluate
from combexact.formulas.hypotheses import broken
from combexact.model.family import as_matrix, family_at
from combexact.model.law import train_size
from combexact.model.ordered import OrderedSample
from combexact.narration.argument import Argument
from combexact.syntax.tree import free_names
from combexact.theory.family import FamilyDefinition
from combexact.theory.methods import METHODS, method_named
from combexact.theory.statement import Thresholds

# An example within both of these is checked on every split.
VISITED_OBJECTS = 20
VISITED_SPLITS = 1_000

# The parameters of the example that a statement about any matrix, or any order, has by default.
_STAND_INS = {"any-matrix": ("m", "D"), "any-order": ("m",)}


@dataclass(frozen=True)
class Example:
    """`values` are its parameters, if it has any. Without `eps` the threshold stays a symbol."""

    situation: Situation
    values: Mapping[str, int]
    eps: Exact | None


def read_example(
    argument: Argument, values: Mapping[str, Any], train: Any, eps: Any, method: str, own: Any
) -> Example:
    """The example with these parameter values, or else on the user's `own` matrix or sample."""
    claim, part = argument.claim, argument.claim.parts[0]
    allowed = [name for name in part.methods if name in METHODS and name != "randomized"]
    if method_named(method).name not in allowed:
        raise NotApplicable(f"{claim.id} is stated for {', '.join(allowed)}; got {method}")
    if eps is not None and not argument.has_threshold:
        raise InputError(f"{claim.id} has no eps")
    if own is None:
        names = ("L", *_STAND_INS.get(part.family.name, part.family.parameters))
        numbers = _numbers(claim.id, names, values, train)
        subject = _subject(argument, numbers)
    else:
        subject, numbers = _own_subject(argument, own, values, train), {}
    L = numbers["L"] if subject is None else subject.objects
    sizes = {"L": L, "l": train_size(train, L)}
    if isinstance(part.family, FamilyDefinition):
        sizes = {**numbers, **sizes}
    is_small = sizes["L"] <= VISITED_OBJECTS and C(sizes["L"], sizes["l"]) <= VISITED_SPLITS
    situation = (Situation if is_small else LargeSituation)(subject, sizes, method)
    _check_hypotheses(argument, situation)
    return Example(situation, numbers, threshold(eps, part.eps, claim.id))


def threshold(eps: Any, thresholds: Thresholds, name: str) -> Exact | None:
    if eps is None:
        return None
    value = exact(eps)
    if not evaluate(thresholds.condition, {"eps": value}):
        raise NotApplicable(f"{name} needs eps in {thresholds}; got {short(value)}")
    return value


def _numbers(
    id: str, names: tuple[str, ...], values: Mapping[str, Any], train: Any
) -> dict[str, int]:
    for name in values:
        if name not in names:
            raise unknown(f"parameter of {id}", name, names)
    missing = [name for name in names if name not in values] + ["the train size"] * (train is None)
    if missing:
        raise InputError(f"a worked example of {id} needs a value for {', '.join(missing)}")
    return {name: integer(values[name], name) for name in names}


def _subject(argument: Argument, numbers: Mapping[str, int]) -> Any:
    declared, L = argument.claim.parts[0].family, numbers["L"]
    if isinstance(declared, FamilyDefinition):
        if min(numbers.values()) >= 0:
            sizes = [x for x in argument.hypotheses if free_names(x) <= numbers.keys()]
            if complaint := broken(sizes, numbers):
                raise NotApplicable(f"{argument.claim.id} {complaint}")
        return family_at(declared, numbers)
    if declared.name == "numbers":
        return None
    if declared.name == "any-matrix":
        chain = family("monotone-chain", **numbers)
        limits.check("this example", L * chain.algorithms, limits.EXAMPLE_CELLS, "cells")
        return chain
    family("single", **numbers)
    limits.check("this example", L * (L + 1), limits.EXAMPLE_CELLS, "cells")
    return OrderedSample([(i,) for i in range(L)], [int(i >= L - numbers["m"]) for i in range(L)])


def _own_subject(argument: Argument, own: Any, values: Mapping[str, Any], train: Any) -> Any:
    id, universe = argument.claim.id, argument.claim.parts[0].family.name
    if universe not in _STAND_INS:
        raise InputError(f"{id} is about one family, so its example is made of parameter values")
    if values:
        raise InputError(f"an example of your own takes no parameters; got {', '.join(values)}")
    if train is None:
        raise InputError(f"a worked example of {id} needs a value for the train size")
    if isinstance(own, OrderedSample) != (universe == "any-order"):
        wanted = "an OrderedSample, from Python" if universe == "any-order" else "an error matrix"
        raise InputError(f"the example of {id} must be {wanted}")
    matrix = own.error_matrix() if isinstance(own, OrderedSample) else as_matrix(own)
    limits.check("this example", matrix.objects * matrix.algorithms, limits.EXAMPLE_CELLS, "cells")
    return own if isinstance(own, OrderedSample) else matrix


def _check_hypotheses(argument: Argument, situation: Situation) -> None:
    id, advice = argument.claim.id, f"; {argument.otherwise}" * bool(argument.otherwise)
    for hypothesis in argument.hypotheses:
        if "conjecture1" in free_names(hypothesis):
            check_size(situation.split_count, limits.SEARCHED_SPLITS, "splits")
            if not meets([hypothesis], situation):
                raise NotApplicable(f"{id} needs Conjecture 1, which this example breaks{advice}")
        elif "monotone" in free_names(hypothesis):
            if not meets([hypothesis], situation):
                raise NotApplicable(f"{id} needs a monotone sample, which this is not{advice}")
        elif complaint := broken([hypothesis], situation.sizes):
            raise NotApplicable(f"{id} {complaint}{advice}")


def check_size(size: int, limit: int, units: str) -> None:
    limits.check("this derivation", size, limit, units, "`combexact compute` gives Q itself")
