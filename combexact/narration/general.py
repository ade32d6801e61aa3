"""A claim told by the steps that its file lists, or else by the rules that the kernel applied."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from combexact.catalog.claims import Claim, Part
from combexact.kernel.general.definitions import ALGORITHM, OBJECT, OUTCOME
from combexact.kernel.general.rules import Reasoning
from combexact.kernel.proof import Step
from combexact.kernel.theorems.theorem import ByLaws
from combexact.narration.argument import Assertion, Words, prose, written_steps
from combexact.search.theorem_proofs import TheoremProof
from combexact.syntax.tree import Call, Name, children

_TERMWISE = {
    OUTCOME: "Both sides are means over the splits, so compare them on one split.",
    ALGORITHM: "Compare the sums algorithm by algorithm.",
    OBJECT: "Compare the sums object by object.",
}
_SCHEMES = {
    "steps": "Use the earlier steps.",
    "cells": "A ratio of binomial coefficients, with any hypergeometric tail beside it, is the "
    "probability that given objects lie in given sets.",
    "terms": "A sum of terms that are not negative, or an extreme, is bounded by one of its terms.",
    "pigeonholes": "Different error vectors are different sets of objects.",
    "numbers": "What is left is a relation between numbers.",
}
_BY_A_COPY = (
    "The larger family holds a copy of the smaller, with the same best algorithm. So on each split "
    "its choice has as many train errors, and at least as many test errors."
)
_BY_THEIR_LAWS = (
    "Put in the law of each family. What is left is algebra with binomial coefficients."
)


def by_written_steps(claim: Claim, proof: TheoremProof) -> Iterator[Assertion]:
    """The claim's first relation comes last. A step without words gets those of its proof."""
    for assertion in (*written_steps(claim), *_conclusions(claim)):
        trees = [x for part, x in proof.parts if part in assertion.parts]
        sentence = assertion.sentence or _route(trees[:1])
        yield replace(assertion, sentence=sentence, certificate=proof.certificate)


def _conclusions(claim: Claim) -> Iterator[Assertion]:
    shown = [x.relation for step in claim.steps if not step.cited for x in step.parts]
    parts = [x for x in claim.parts if x is claim.parts[0] or x.relation not in shown]
    first, *others = ((*x,) for _, x in groupby(parts, lambda x: (x.says, x.given, x.family)))
    for own in (*others, first):
        title = ["The theorem"] if own is first else _title(own[0])
        yield Assertion(title, prose(own[0].says, own[0]), own)


def _title(part: Part) -> Words:
    left = children(part.relation.tree)[0]
    is_short = isinstance(left, Name | Call) and all(isinstance(x, Name) for x in children(left))
    return ["The relation for ", left] if is_short else ["A further relation"]


def _route(trees: list[Step[Any]]) -> Words:
    sentences = (x for tree in trees for step in tree.walk() for x in _moves(step))
    return [" ".join(dict.fromkeys(sentences)) or "This follows from the definitions."]


def _moves(step: Step[Any]) -> Iterator[str]:
    if isinstance(rule := step.rule, ByLaws) and rule.others:
        yield _BY_A_COPY if rule.link.embedding else _BY_THEIR_LAWS
    if isinstance(rule, Reasoning):
        yield from (words for scheme, words in _SCHEMES.items() if getattr(rule, scheme))
        if rule.termwise:
            _, sort = step.then[-1].claim.variables[-1]
            yield _TERMWISE.get(sort, "Compare the sums term by term.")
