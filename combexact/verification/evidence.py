"""From what the checks found to a verdict, with words for just what was covered."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from combexact.catalog.claims import Claim, Part
from combexact.catalog.universes.universe import Universe, at_most
from combexact.documents.blocks import Math, Phrase, listing
from combexact.formulas.typesetting.latex import to_latex
from combexact.formulas.typesetting.latex_names import symbol
from combexact.syntax.text import to_text
from combexact.syntax.tree import Compare, Name
from combexact.theory.family import FamilyDefinition
from combexact.verification.cases import kept_defaults
from combexact.verification.checking import Findings
from combexact.verification.points import prepared
from combexact.verification.refutation import confirm
from combexact.verification.subsets import ALL_PARTITIONS_TO, ALL_SUBSETS_TO
from combexact.verification.verdict import Verdict


class Group(NamedTuple):
    """Parts of a claim that share their cases, and so their enumerations."""

    family: FamilyDefinition | Universe
    free: tuple[str, ...]
    max_size: int
    is_probed: bool


# The places in the claim of each group's parts.
Plan = Mapping[Group, Sequence[int]]


def verdict_of(
    claim: Claim, found: Findings, scopes: Sequence[str], required: Iterable[int]
) -> Verdict:
    """`scopes` say which cases were tried, and some must have reached each `required` part."""
    counterexample = confirm(claim, found.failure, found.cleared) if found.failure else None
    reason = "" if counterexample else next(_doubts(claim, found, scopes, required), "")
    ranges = [*_indices(claim.parts, found.limits.unbounded), *_subsets(claim.parts)]
    if found.probes and not found.cases:
        scopes = [joined(["no case meets the hypotheses among", joined(scopes, " and ")], " ")]
    covered = joined([*scopes, *ranges, *_thresholds(claim.parts, found), *_probes(found)], "; ")
    verdict = "refuted" if counterexample else "undecided" if reason else "holds"
    return Verdict(
        claim=claim,
        verdict=verdict,
        cases=found.cases or found.probes,
        covered=covered,
        every_eps=found.every_eps,
        counterexample=counterexample,
        reason=reason,
        probes=found.probes,
        undefined=found.undefined,
    )


def scopes_of(claim: Claim, plan: Plan, found: Findings) -> list[str]:
    is_cut = any(_indices(claim.parts, found.limits.unbounded))

    def scope(group: Group) -> str:
        kept = kept_defaults(group.family, group.free).items()
        defaults = [Compare((Name(name), value), ("==",)) for name, value in kept]
        written = (Math(to_latex(x), to_text(x).replace("==", "=")) for x in defaults)
        limits = [Phrase("with ", x) for x in written]
        if isinstance(group.family, Universe):
            return group.family.describe(group.max_size)
        is_whole = not (limits or is_cut)
        opening = "every parameter with " if is_whole else "the cases of "
        return joined([Phrase(opening, at_most(group.max_size)), *limits], ", ")

    return list(dict.fromkeys(map(scope, plan)))


def joined(clauses: Iterable[str], between: str) -> Phrase:
    phrases = [clause.items if isinstance(clause, Phrase) else [clause] for clause in clauses]
    return Phrase(*listing(phrases, between, between))


def _doubts(
    claim: Claim, found: Findings, scopes: Sequence[str], required: Iterable[int]
) -> Iterator[str]:
    if found.problem:
        yield found.problem
    if found.limits.vast:
        yield f"the hypotheses allow {min(found.limits.vast)} too many values to try them all"
    among = joined([*scopes, *_probes(found)], " and ")
    for number in required:
        part = claim.parts[number]
        if number not in found.tried:
            which = f" of {part.relation}" if found.tried else ""
            every = " for every eps" * (bool(found.probes) and part.statement.uses_eps)
            yield joined([f"no case meets the hypotheses{which}{every}, among", among], " ")
        for i, (_, words) in enumerate(prepared(part).vacuities):
            if (number, i) not in found.tested:
                which = f"{part.relation} was" if claim.parts[1:] else "the claim was"
                yield joined([f"{which} not tested: {words}, among", among], " ")
    if found.missed:
        yield f"the claim may change where {found.missed}, and no probe could get that far"


def _indices(parts: Sequence[Part], unbounded: Iterable[str]) -> Iterator[str]:
    """Words for the names that were only tried up to L."""
    uses = [(x, name) for part in parts for x in [part.statement] for name in x.names]
    for name in sorted({*unbounded, *(name for x, name in uses if x.stops_at_size(name))}):
        if all(x.is_natural(name) for x, other in uses if other == name and name in x.indices):
            yield Phrase(Math(rf"{symbol(name)} \in \{{0, \dots, L\}}", f"{name} in 0..L"))
        else:
            yield Phrase(Math(rf"{symbol(name)} \le L", f"{name} up to L"))


def _subsets(parts: Sequence[Part]) -> Iterator[str]:
    kinds = {
        subset.is_partition for part in parts for subset in part.subsets if not subset.condition
    }
    for is_partition in sorted(kinds):
        noun, most = (
            ("partition", ALL_PARTITIONS_TO) if is_partition else ("subset", ALL_SUBSETS_TO)
        )
        yield f"every {noun} of up to {most} algorithms, and seeded ones of more"


def _thresholds(parts: Sequence[Part], found: Findings) -> Iterator[str]:
    intervals = dict.fromkeys(part.eps for part in parts if part.statement.uses_eps)
    ranges = joined((Phrase(Math(str(x))) for x in intervals), " or ")
    if intervals and all(x.low == x.high for x in intervals):
        yield (
            Phrase(Math(rf"\varepsilon = {(eps := next(iter(intervals)).low)}", f"eps = {eps}"))
            if len(intervals) == 1
            else ranges
        )
    elif intervals:
        every = Phrase("every " if found.every_eps else "NOT every ", Math(r"\varepsilon", "eps"))
        yield joined([every, ranges], " in ")


def _probes(found: Findings) -> Iterator[str]:
    if found.probes:
        words: list[str | Math] = [f"{found.probes:,} probes at scattered points"]
        # Cheap points go much further, but say little about those that cost more.
        if reach := min(found.reach, default=0):
            words += [", with boundary values up to ", Math(f"L = {reach}", f"L = {reach}")]
        yield Phrase(*words, ", which alone test it" * bool(found.late or not found.cases))
