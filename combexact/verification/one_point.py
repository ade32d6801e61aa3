"""A claim at one point of its parameters, which may be far too large to enumerate."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from combexact.catalog.claims import Claim, Part
from combexact.catalog.universes.universe import Universe
from combexact.errors import InputError, NotApplicable, TooLarge, Undecided, Undefined, unknown
from combexact.exact.rational import exact, integer
from combexact.formulas.evaluate import evaluate
from combexact.formulas.hypotheses import broken
from combexact.model.family import Family, as_matrix, family_at
from combexact.model.law import Law, train_size
from combexact.model.matrix import ErrorMatrix
from combexact.syntax.tree import free_names
from combexact.theory.statement import Thresholds
from combexact.verification.cases import Case
from combexact.verification.checking import Findings, check_case, observer
from combexact.verification.evidence import verdict_of
from combexact.verification.observation import Observation, by_engines
from combexact.verification.points import prepared
from combexact.verification.verdict import Verdict, point_text
from combexact.verification.work import Meter, Spent

# Past this much work in plain Python, the compiled engines are quicker.
_PLAIN_WORK = 1_500_000


def verify_at(claim: Claim, point: Mapping[str, object]) -> Verdict:
    """What the point leaves out of `each` and eps ranges as usual."""
    values = _whole_numbers(claim, point)
    found, complaints = Findings(0), []
    parts = tuple(_narrowed(part, values, point.get("eps")) for part in claim.parts)
    for number, part in enumerate(parts):
        case = _case(claim, part, values)
        sizes = [train_size(values["l"], values["L"])] if part.statement.uses_split else []
        scope = {**getattr(case.subject, "parameters", {}), **values}
        scope |= {"k": values["L"] - sizes[0]} if sizes else {}
        plain = [node for node in part.statement.stated if free_names(node) <= scope.keys()]
        if complaint := broken(plain, scope):
            complaints.append(complaint)
        elif not found.is_final:
            try:
                observe = observer(case, Observation, _counted)
                check_case(case, [(number, part, prepared(part))], sizes, observe, found)
            except (Undefined, Undecided, TooLarge, NotApplicable) as error:
                found.problem = str(error)
    if len(complaints) == len(parts):
        raise InputError(f"{claim.id} {complaints[0]}")
    found.cleared, where = 0, f"the one point {point_text(values, None)}"
    # The claim is true here even if a bound is 1 or more, but then the point is no evidence for it.
    tests = {
        (n, i): x for n in found.tried for i, (_, x) in enumerate(prepared(parts[n]).vacuities)
    }
    if idle := sorted(tests.keys() - found.tested):
        where += f", which tests nothing: {tests[idle[0]].removesuffix(' in every case tried')}"
    found.tested |= tests.keys()
    verdict = verdict_of(replace(claim, parts=parts), found, [where], sorted(found.tried) or [0])
    return replace(verdict, claim=claim)


def _whole_numbers(claim: Claim, point: Mapping[str, object]) -> dict[str, int]:
    names = ["L", "l", "k"]
    for part in claim.parts:
        names += [*part.family.parameters, *part.family.defaults, *part.each]
    for name in point.keys() - {"eps", *names}:
        raise unknown(f"parameter of {claim.id}", name, {"eps", *names})
    values = {name: integer(point[name], name) for name in names if name in point}
    if "k" in values and (k := values.pop("k")) is not None and values.keys() & {"L", "l"}:
        L = values.get("L", values.get("l", 0) + k)
        if values.get("l", L - k) != L - k:
            raise InputError(f"k is L - l, which is {L - values['l']} here; got {k}")
        values = {"L": L, "l": L - k, **values}
    return values


def _narrowed(part: Part, values: Mapping[str, int], eps: object) -> Part:
    if eps is None or not part.statement.uses_eps:
        return part
    value = exact(eps)
    if not evaluate(part.eps.condition, {"eps": value}):
        raise InputError(f"the claim is about eps in {part.eps}; got {value}")
    return replace(part, eps=Thresholds(value, value, True, True))


def _case(claim: Claim, part: Part, values: Mapping[str, int]) -> Case:
    family = part.family
    if isinstance(family, Universe) and family.kinds:
        raise InputError(
            f"{claim.id} is about {family.name}, where no values name one case; use --max-size"
        )
    needed = ["L", *family.parameters, *["l"] * part.statement.uses_split]
    if missing := [name for name in needed if name not in values]:
        words = ", ".join("the train size l" if name == "l" else name for name in missing)
        raise InputError(f"one point of {claim.id} needs a value for {words}")
    own = {x: values[x] for x in values if x in ("L", *family.parameters, *family.defaults)}
    indices = {
        name: values[name] for name in part.each if name in values and name in part.statement.names
    }
    if isinstance(family, Universe) and values["L"] < 1:
        raise InputError(f"{claim.id} needs L >= 1; got {values['L']}")
    case = Case(own | indices, None if isinstance(family, Universe) else family_at(family, own))
    if case.is_empty:
        raise InputError("the family has no algorithm at these values")
    return case


def _counted(source: Family | ErrorMatrix, l: int, method: str) -> Law:
    with suppress(Spent):
        return Meter(_PLAIN_WORK).law(as_matrix(source), l, method)
    return by_engines(source, l, method)
