"""From an argument to its derivation, by checking every step."""

from combexact import progress
from combexact.derivations.checks import Checker
from combexact.derivations.derivation import Derivation
from combexact.narration.argument import Argument
from combexact.narration.steps import setting_of, steps_of
from combexact.theory.fields import within


def checked(argument: Argument) -> Derivation:
    checker, checks = Checker(argument), []
    assertions = progress.track(argument.assertions, "checking steps", len(argument.assertions))
    for number, assertion in enumerate(assertions, 1):
        with within(f"step {number} of {argument.claim.id}"):
            checks.append(checker.check(assertion))
    return Derivation.of(argument.claim, steps_of(argument, checks), setting_of(argument))
