"""Handing false claims and altered arguments to the kernel, past the search for counterexamples."""

import json
from contextlib import suppress
from dataclasses import replace
from random import Random

from law_checks import METHODS
from mutation import altered

import combexact as cx
from combexact import kernel
from combexact.catalog.claim_format import load_family
from combexact.errors import Rejected
from combexact.kernel.certificate import decode, encode, with_header
from combexact.kernel.theorems.arm_laws import checked_any_law
from combexact.kernel.theorems.family import Setting
from combexact.kernel.theorems.reasons import Argument
from combexact.kernel.theorems.statements import read_statements
from combexact.search import theorem_proofs
from combexact.search.closed_forms import discovered
from combexact.search.theorems import proofs
from combexact.search.theorems.proofs import Missing


def is_proved(claim, seconds=4):
    """By the kernel alone."""
    if theorem_proofs.out_of_reach(claim):
        return False
    with suppress(Missing):
        reasons = proofs.find_reasons([part.statement for part in claim.parts], seconds)
        theorem = theorem_proofs.claim_table(claim)
        with suppress(Rejected):
            return bool(kernel.check(with_header(replace(reasons, theorem=theorem))))
    return False


def forgeries(table, seed, method, many):
    """The laws that pass once the argument, the family or the method is altered."""
    random = Random(f"{seed} {method}")
    argument = discovered(load_family(table), method, (), {}).argument
    theorem = theorem_proofs.claim_table(cx.claim("Q == 0", family=table))
    genuine = {"theorem": theorem, "laws": [encode(argument)]}
    for _ in range(many):
        data, other = json.loads(json.dumps(genuine)), method
        if (share := random.random()) < 0.7:
            data["laws"][0] = altered(data["laws"][0], random)
        elif share < 0.9:
            data["theorem"]["family"] = altered(data["theorem"]["family"], random)
        else:
            other = random.choice(METHODS)
        try:
            (statement,) = read_statements(data["theorem"])
            forged = decode(Argument, data["laws"][0])
            yield checked_any_law(Setting(statement.family), other, forged)
        except (Rejected, cx.InputError):
            yield None
