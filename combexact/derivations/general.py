"""From an argument to its derivation, by checking every step."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from combexact import progress
from combexact.derivations.argument import Argument, Assertion
from combexact.derivations.checks import Checker
from combexact.derivations.derivation import Derivation
from combexact.derivations.notation import Notated
from combexact.derivations.steps import Check, Step
from combexact.documents.blocks import Paragraph, Reference
from combexact.syntax.tree import Compare, Node, free_uses
from combexact.theory.fields import within
from combexact.wording.claims import definition


def checked(argument: Argument) -> Derivation:
    checker, checks = Checker(argument), []
    assertions = progress.track(argument.assertions, "checking steps", len(argument.assertions))
    for number, assertion in enumerate(assertions, 1):
        with within(f"step {number} of {argument.claim.id}"):
            checks.append(checker.check(assertion))
    return with_checks(argument, checks)


def with_checks(argument: Argument, checks: Iterable[Check]) -> Derivation:
    introduced, steps = set(argument.labels), []
    for assertion, check in zip(argument.assertions, checks, strict=True):
        definitions = tuple(_definitions(assertion.formula.tree, argument, introduced))
        conditions = _shown_conditions(assertion)
        step = Step(assertion.sentence, assertion.formula, check, conditions, definitions)
        steps.append(replace(step, reference=Reference(label=assertion.label)))
    first, *others = argument.setting
    setting = [Paragraph(first, topic="Notation"), *map(Paragraph, others)]
    return Derivation.of(argument.claim, steps, setting)


def _shown_conditions(assertion: Assertion) -> tuple[Notated, ...]:
    """Without a hypothesis of the statement that only repeats the upper end of a range."""
    ends = [Compare(x.limits.operands[1:], x.limits.operators[1:]) for x in assertion.indices]
    return tuple(Notated(node) for node in assertion.conditions if node not in ends)


def _definitions(node: Node, argument: Argument, introduced: set[str]) -> Iterator[Notated]:
    """Those of the abbreviations in the formula that are new, and of the ones that they use."""
    for use in free_uses(node):
        if use.name in argument.abbreviations and use.name not in introduced:
            introduced.add(use.name)
            short = argument.abbreviations[use.name]
            yield Notated(definition(short), argument.abbreviations)
            yield from _definitions(short.body, argument, introduced)
