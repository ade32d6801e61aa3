"""The entry point: a statement's derivation, a worked example of it, or that of a matrix."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from combexact.catalog.claim_format import load_family
from combexact.catalog.claims import Claim
from combexact.catalog.families import family_names
from combexact.catalog.fields import read_toml
from combexact.catalog.loading import family
from combexact.catalog.statements import statement, statement_files
from combexact.catalog.vocabulary import Vocabulary
from combexact.derivations.derivation import Derivation
from combexact.derivations.example import read_example
from combexact.derivations.family_claims import family_theorem
from combexact.derivations.general import checked
from combexact.derivations.matrix import derive_matrix
from combexact.derivations.worked import worked
from combexact.errors import InputError, NotApplicable, Undecided, unknown
from combexact.exact.rational import integer
from combexact.model.family import as_matrix
from combexact.narration.argument import Argument, argument_table, derivable, read_argument
from combexact.narration.theorems import proved_argument
from combexact.proving.api import prove_claim, supposing
from combexact.search import theorem_proofs
from combexact.syntax.spelling import canonical_keys
from combexact.theory.family import FamilyDefinition
from combexact.theory.fields import symbols
from combexact.theory.methods import method_named
from combexact.wording.claims import is_bundled


def derive(
    source: Any,
    /,
    train: Any = None,
    *,
    method: str | None = None,
    example: Any = None,
    quantity: str | None = None,
    given: Iterable[str] | str = (),
    **values: Any,
) -> Derivation:
    """The argument for a statement, for a family's formula, or for the Q of an error matrix.

    A statement is a catalog id or a claim about a family. With `train` and the values of the
    parameters (`eps` is optional), its derivation is a worked example. One about any matrix or any
    order also takes your own as `example`. A family's theorem is found from its definition, for a
    `quantity` and under the hypotheses `given`; with `train` and values, its matrix is derived.

    >>> derive("single-algorithm").steps[-1]
    <Step, proved: Q = H(L, l, m, l/L*(m - eps*k))>
    >>> derive("single-algorithm", train=3, L=6, m=3, eps="1/3").steps[-1].examples
    (Q = H(6, 3, 3, 1) = 1/2 = 0.5,)
    >>> derive([[1, 0], [0, 1], [0, 0]], train=1).steps[-1].formula
    Q = [0 <= eps <= 1/2]
    """
    named, given = canonical_keys(values), [given] if isinstance(given, str) else [*given]
    if train is not None and "l" in named:
        raise InputError("the train size is given twice, as train and as l")
    train, eps = named.pop("l", train), named.pop("eps", None)
    if "k" in named and "L" in named:
        train = _train_from_test(named.pop("k"), named["L"], train)
    is_general = "L" not in named and all(x is None for x in (train, eps, example))
    if is_general and names_family(source):
        return _of_family(load_family(source), quantity or "Q", method, given, named)
    if quantity:
        raise InputError("only the theorem of a family has a choice of quantity")
    if names_family(source):
        source, named = family(source, **named), {}
    if not names_statement(source):
        if named or given or example is not None:
            extra = ", ".join(named) or ("hypotheses" if given else "example")
            raise InputError(
                f"an error matrix takes only a train size, eps and a method; got {extra}"
            )
        if train is None:
            raise InputError("the derivation for an error matrix needs the train size (--train N)")
        return derive_matrix(as_matrix(_read(source)), train, eps, method or "pessimistic")
    claim = supposing(statement(source), given) if given else statement(source)
    is_proved = isinstance(claim.parts[0].family, FamilyDefinition)
    chosen = method or (claim.parts[0].methods[0] if is_proved else "pessimistic")
    argument, general = _of_statement(claim, chosen if is_proved else "")
    if is_general and not named and (is_proved or not method):
        return general
    found = read_example(argument, named, train, eps, chosen, _read(example))
    return worked(argument, general, found)


@cache
def _of_statement(claim: Claim, method: str) -> tuple[Argument, Derivation]:
    """One about a family takes its steps from its proof. The others have theirs in a file."""
    has_file = claim.id in derivable() and is_bundled(claim)
    table = argument_table(claim.id) if has_file else {}
    if not method:
        if not has_file:
            raise InputError(f"{claim.id} has no derivation; {_choices()}")
        argument = read_argument(claim, table)
        return argument, checked(argument)
    if method_named(method).name not in (methods := claim.parts[0].methods):
        raise NotApplicable(f"{claim.id} is stated for {', '.join(methods)}; got {method}")
    if not (proof := theorem_proofs.shipped(claim)):
        if not (theorem := prove_claim(claim)).proof:
            fault = "it is false" if theorem.counterexample else "it could not be proved"
            raise Undecided(f"{claim.id} has no derivation, for {fault}: {theorem.reason}")
        proof = theorem.proof
    argument = proved_argument(proof, method, table)
    return argument, replace(checked(argument), proof=proof)


def _of_family(
    definition: FamilyDefinition,
    quantity: str,
    method: str | None,
    given: Sequence[str],
    values: Mapping[str, Any],
) -> Derivation:
    words = Vocabulary(
        symbols(("L", "l", "k", "eps", *definition.parameters, *definition.defaults))
    )
    fixed = [f"{name} == {integer(x, name)}" for name, x in values.items()]
    hypotheses = [words.condition(text).expanded for text in (*fixed, *given)]
    proof = family_theorem(definition, quantity, method or "pessimistic", hypotheses)
    return replace(checked(proved_argument(proof, method or "pessimistic")), proof=proof)


def names_family(source: object) -> bool:
    """Whether the source is a family, and not also a statement."""
    if not isinstance(source, str | os.PathLike):
        return isinstance(source, Mapping)
    if os.fspath(source).lower().endswith(".toml"):
        return "claim" not in read_toml(source)
    return source in family_names() and source not in statement_files()


def names_statement(source: object) -> bool:
    """Whether the source is a claim or the id of a true statement. A typo is an error."""
    if not isinstance(source, str | os.PathLike):
        return isinstance(source, Claim)
    name = os.fspath(source)
    if source in statement_files() and (correction := statement(name).correction):
        fault = f"{name} is false, as `combexact verify {name}` shows"
        raise InputError(f"{fault}, so it has no derivation; derive its correction, {correction}")
    if source in statement_files() or name.lower().endswith(".toml"):
        return True
    is_id = isinstance(source, str) and name.replace("-", "_").isidentifier()
    if is_id and not os.path.exists(name):
        error = str(unknown("statement or file", name, derivable(), _choices()))
        raise InputError(error if _choices() in error else f"{error} All {_choices()}")
    return False


def _choices() -> str:
    return f"the ids with a derivation are {', '.join(derivable())}, and the others that are proved"


def _train_from_test(test: Any, objects: Any, train: Any) -> int:
    l = integer(objects, "L") - integer(test, "k")
    if train is not None and integer(train, "the train size") != l:
        raise InputError(f"k is L - l, but got k = {test}, L = {objects} and l = {train}")
    return l


def _read(source: Any) -> Any:
    if not isinstance(source, str | os.PathLike):
        return source
    from combexact.inputs.matrices import read_matrix

    return read_matrix(source)
