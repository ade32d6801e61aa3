"""Questions about integer points, put to z3. Only the answer "there is none" is relied on."""

import threading
from functools import cache, lru_cache
from typing import Any

import z3

from combexact.algebra.linear import Linear, Region, region
from combexact.budget import tick

# z3 counts its own steps, so its answers do not depend on the machine's load.
STEPS = 2_000_000
_lock = threading.Lock()


def feasible(*forms: Linear) -> bool:
    """False only if no integer point makes all the forms nonnegative."""
    tick()
    return _feasible(region(*forms))


def implies(known: Region, form: Linear) -> bool:
    return not feasible(*known, ~form)


def essential(forms: Region, known: Region = ()) -> Region:
    """The same points of `known`, described without the forms that the others imply."""
    kept = list(forms)
    for form in forms:
        others = [other for other in kept if other != form]
        if implies((*known, *others), form):
            kept = others
    return tuple(kept)


@lru_cache(maxsize=100_000)
def _feasible(forms: Region) -> bool:
    if not forms:
        return True
    # A variable whose coefficients share a sign can grow until all its forms are nonnegative.
    for column in zip(*[form.slope for form in forms], strict=True):
        if (min(column) < 0) != (max(column) > 0):
            return _feasible(tuple([f for f, a in zip(forms, column, strict=True) if not a]))
    with _lock:
        solver = _solver()
        # Clearing first, not last, leaves nothing behind from a question that was interrupted.
        solver.pop(solver.num_scopes())
        solver.push()
        for atom in map(_atom, forms):
            z3.Z3_solver_assert(solver.ctx.ref(), solver.solver, atom.as_ast())
        return bool(solver.check() != z3.unsat)


@cache
def _solver() -> Any:
    solver = z3.SimpleSolver(ctx=z3.Context())
    solver.set(rlimit=STEPS, ctrl_c=False)
    return solver


@lru_cache(maxsize=10_000)
def _atom(form: Linear) -> Any:
    return _product(form.slope) >= -form.constant


@lru_cache(maxsize=10_000)
def _product(slope: tuple[int, ...]) -> Any:
    context = _solver().ctx
    terms = [a * z3.Int(i, context) for i, a in enumerate(slope) if a]
    return z3.Sum(terms or [z3.IntVal(0, context)])
