"""Identities for the prover's tests, and direct evaluation to compare its verdicts with."""

import json
from functools import cache
from itertools import product
from pathlib import Path
from random import Random

from gmpy2 import mpq

import combexact as cx
from combexact.errors import Undefined
from combexact.formulas.evaluate import evaluate
from combexact.syntax.tree import (
    Add,
    Call,
    Compare,
    Fold,
    Number,
    Pow,
    children,
    walk,
    with_children,
)

_DATA = Path(__file__).parent / "data"
BASIC = json.loads((_DATA / "identities.json").read_text())
TEXTBOOK = json.loads((_DATA / "identities-textbook.json").read_text())
# Inequalities, and identities with products or with powers of a parameter.
BEYOND = json.loads((_DATA / "inequalities.json").read_text())
BY_NAME = {identity["name"]: identity for identity in BASIC + TEXTBOOK + BEYOND}

_INTEGERS, _REALS = range(-3, 7), (-1, 0, mpq(1, 2), 1, 3)


@cache
def outcome(name):
    identity = BY_NAME[name]
    return cx.prove(identity["claim"], identity["given"], identity.get("real", ()), timeout=60)


def grid(claim, most=150):
    """Small points, negative ones too, that meet the claim's conditions."""
    axes = [_REALS if name in claim.real else _INTEGERS for name in claim.names]
    if len(axes) <= 3:
        rows = list(product(*axes))
        Random(0).shuffle(rows)
    else:
        generator = Random(0)
        rows = [[generator.choice(axis) for axis in axes] for _ in range(1500)]
    points = (dict(zip(claim.names, row, strict=True)) for row in rows)
    return [point for point in points if all(evaluate(c, point) for c in claim.given)][:most]


def holds(claim, point):
    try:
        return evaluate(claim.statement, point)
    except Undefined:
        return False


def shifted(node, generator):
    """The node with one limit, argument, exponent or side of a comparison moved a little."""
    places = [
        (part, i)
        for part in walk(node)
        if isinstance(part, Fold | Call | Pow | Compare)
        for i in range(isinstance(part, Fold | Pow), len(children(part)))
    ]
    target, position = generator.choice(places)
    amount = Number(generator.choice([-2, -1, -1, 1, 1, 2]))

    def rebuilt(part):
        parts = list(map(rebuilt, children(part)))
        if part is target:
            parts[position] = Add((parts[position], amount))
        return with_children(part, tuple(parts))

    return rebuilt(node)
