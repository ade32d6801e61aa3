"""A claim at one point of its parameters, which may be far too large to enumerate."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from combexact.catalog.claims import Claim, Part
from combexact.catalog.universes.universe import Universe
from combexact.errors import InputError, NotApplicable, TooLarge, Undecided, Undefined
from combexact.exact.rational import Exact
from combexact.model.at_point import AtPoint, applicable, read_values, require_values
from combexact.model.family import Family, as_matrix
from combexact.model.law import Law
from combexact.model.matrix import ErrorMatrix
from combexact.theory.statement import Thresholds
from combexact.verification.cases import Case
from combexact.verification.checking import Findings, check_case
from combexact.verification.evidence import verdict_of
from combexact.verification.observation import Observation, by_engines
from combexact.verification.points import prepared
from combexact.verification.verdict import Verdict, point_text
from combexact.verification.work import Meter, Spent

# Past this much work in plain Python, the compiled engines are quicker.
_PLAIN_WORK = 1_500_000


def verify_at(claim: Claim, point: Mapping[str, object]) -> Verdict:
    """What the point leaves out of `each` and eps ranges as usual."""
    values = read_values(claim.id, (part.statement for part in claim.parts), point)
    points = [AtPoint(part.statement, values) for part in claim.parts]
    for at in points:
        if isinstance(family := at.statement.family, Universe) and family.kinds:
            raise InputError(
                f"{claim.id} is about {family.name}, where no values name one case; use --max-size"
            )
        require_values(f"one point of {claim.id}", at.needed, values)
    if "eps" in values and (tails := [at for at in points if at.statement.uses_eps]):
        applicable(claim.id, tails)
    found, admitted = Findings(0), applicable(claim.id, points)
    parts = tuple(_narrowed(part, values.get("eps")) for part in claim.parts)
    for number, (part, at) in enumerate(zip(parts, points, strict=True)):
        if at in admitted and not found.is_final:
            case, sizes = Case(at.integers, at.family), [int(values.get("l", 0))]
            try:
                seen = Observation(at.family, at.integers["L"], 0, "pessimistic", _counted)
                check_case(case, [(number, part, prepared(part))], sizes, seen, found)
            except (Undefined, Undecided, TooLarge, NotApplicable) as error:
                found.problem = str(error)
    shown = {name: x for name, x in values.items() if name not in ("k", "eps")}
    found.cleared, where = 0, f"the one point {point_text(shown, None)}"
    # The claim is true here even if a bound is 1 or more, but then the point is no evidence for it.
    tests = {
        (n, i): x for n in found.tried for i, (_, x) in enumerate(prepared(parts[n]).vacuities)
    }
    if idle := sorted(tests.keys() - found.tested):
        where += f", which tests nothing: {tests[idle[0]].removesuffix(' in every case tried')}"
    found.tested |= tests.keys()
    verdict = verdict_of(replace(claim, parts=parts), found, [where], sorted(found.tried) or [0])
    return replace(verdict, claim=claim)


def _narrowed(part: Part, eps: Exact | None) -> Part:
    if eps is None or not part.statement.uses_eps:
        return part
    return replace(part, eps=Thresholds(eps, eps, with_low=True, with_high=True))


def _counted(source: Family | ErrorMatrix, l: int, method: str) -> Law:
    with suppress(Spent):
        return Meter(_PLAIN_WORK).law(as_matrix(source), l, method)
    return by_engines(source, l, method)
