"""Claims against enumeration: every admissible case, smallest L first, and then probes."""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain, islice, zip_longest
from math import inf
from typing import TypeVar

from combexact import limits, progress
from combexact.budget import OBJECTS_BETWEEN_COLLECTIONS, Deadline, seconds_left
from combexact.catalog.claims import Claim, Part
from combexact.catalog.statements import statement
from combexact.catalog.universes.registry import NUMBERS
from combexact.catalog.universes.universe import Universe
from combexact.engines.parallel import cores, ordered_map, pool
from combexact.errors import InputError, TooLarge
from combexact.exact.rational import integer
from combexact.files import PathLike
from combexact.syntax.tree import Node
from combexact.verification.cases import cases
from combexact.verification.checking import Batch, Findings, run_abreast
from combexact.verification.evidence import Group, Plan, scopes_of, verdict_of
from combexact.verification.probing import Probing
from combexact.verification.proving import is_proved, is_worth_proving
from combexact.verification.verdict import Verdict

FAMILY_MAX_SIZE = 8
# For a claim that speaks of splits, each of which is then a case or a term.
SPLITS_MAX_SIZE = 5

# Starting workers costs more than a short job takes.
_SECONDS_ALONE = 2
_BATCH_CASES = 256
# The work of one claim's probes. The catalog's statements are settled, and get a share of it.
PROBING_WORK = 4_000_000
_CATALOG_SHARE = 12
_GLANCED_SIZE, _GLANCE_SHARE = 4, 24

Job = list[Batch] | Probing
Item = TypeVar("Item")
Result = TypeVar("Result")


def verify(
    claim: PathLike | Claim,
    max_size: int | None = None,
    executor: Executor | None = None,
    *,
    at: Mapping[str, object] | None = None,
    prove: bool = True,
) -> Verdict:
    """Check a catalog id, a claim file or a `Claim` on every small case, and on probes past them.

    With `max_size`, just the cases up to that L are tried, and with `at` just those values. With
    `prove`, a claim that holds is also proved for all parameters, where the rules reach.

    >>> verify("pair-as-printed")
    <pair-as-printed: refuted at L=2, l=1, m0=0, m1=0, m2=1, eps=1/2>
    """
    if at is not None:
        if max_size is not None:
            raise InputError("give either the values of one point or a largest size, not both")
        from combexact.verification.one_point import verify_at

        return verify_at(statement(claim), at)
    (verdict,) = verify_all([statement(claim)], max_size, executor, prove=prove)
    return verdict


def verify_all(
    claims: Sequence[Claim],
    max_size: int | None = None,
    executor: Executor | None = None,
    *,
    prove: bool = True,
) -> list[Verdict]:
    """The verdict of each claim. Long work goes to the executor, or else to all the cores."""
    if max_size is not None and (max_size := integer(max_size, "the largest size")) < 2:
        raise InputError(f"the largest size must be at least 2; got {max_size}")
    with _Workers(executor) as workers:
        verdicts = _verdicts(claims, [_plan(claim, max_size) for claim in claims], workers)
        tried = [n for n, x in enumerate(verdicts) if prove and x and is_worth_proving(x.claim)]
        answers = workers.map(is_proved, (claims[n] for n in tried))
        for n, proved in zip(tried, progress.track(answers, "proving", len(tried)), strict=True):
            verdicts[n] = replace(verdicts[n], proved=proved)
    return verdicts


def glance(claim: Claim, is_probed: bool = True) -> Verdict:
    """The smallest cases and a few probes, which stand beside a proof as an independent check."""
    groups = _plan(claim, _GLANCED_SIZE).items()
    plan = {group._replace(is_probed=is_probed): numbers for group, numbers in groups}
    with _Workers(None) as workers:
        return _verdicts([claim], [plan], workers, _GLANCE_SHARE)[0]


def _verdicts(
    claims: Sequence[Claim], plans: Sequence[Plan], workers: "_Workers", share: int = 0
) -> list[Verdict]:
    findings = [Findings(number) for number in range(len(claims))]
    sizes = [max(group.max_size for group in plan) for plan in plans]

    teams: dict[tuple[str, int], list[int]] = defaultdict(list)
    for number, plan in enumerate(plans):
        teams[next(iter(plan)).family.name, sizes[number]].append(number)

    def batches(number: int, L: int) -> Iterator[Batch]:
        waiting = _batches(findings[number], claims[number], plans[number], L)
        while not findings[number].is_final and (batch := next(waiting, None)):
            yield batch

    def rounds() -> Iterator[Job]:
        """Claims about one family advance together, so a worker enumerates each case once."""
        for (_, size), team in teams.items():
            for L in range(1, size + 1):
                for abreast in zip_longest(*(batches(number, L) for number in team)):
                    yield [batch for batch in abreast if batch]
                    advance(0)
                advance(len(team) * (1000 * L**2 // size**2 - 1000 * (L - 1) ** 2 // size**2))
            for number in team:
                for job in _probings(number, claims[number], plans[number], share):
                    if not findings[number].is_final:
                        yield job

    with progress.task("verifying", 1000 * len(claims)) as advance:
        for found in chain.from_iterable(workers.map(_run, rounds())):
            findings[found.claim].add(found)
    return [
        verdict_of(claim, found, scopes_of(claim, plan, found), range(len(claim.parts)))
        for claim, plan, found in zip(claims, plans, findings, strict=True)
    ]


def _plan(claim: Claim, max_size: int | None) -> Plan:
    plan: dict[Group, list[int]] = {}
    for number, part in enumerate(claim.parts):
        family = part.family
        free = part.statement.parameters
        default = family.max_size if isinstance(family, Universe) else FAMILY_MAX_SIZE
        if part.statement.evaluable is not part.statement:
            default = min(default, SPLITS_MAX_SIZE)
        size = max_size or (default if part.max_size is None else part.max_size)
        largest = limits.NUMBERS_MAX_SIZE if family == NUMBERS else limits.ENUMERATED_OBJECTS
        if size > largest:
            raise TooLarge(f"{claim.id} can be checked up to L = {largest}, not {size}")
        if (size + 1) ** len(
            [*free, *part.statement.names & {*part.each}]
        ) > limits.PARAMETER_COMBINATIONS:
            raise TooLarge(f"{claim.id} has too many parameters to try them all up to L = {size}")
        # Only a size that the user has fixed rules the probes out.
        is_probed = max_size is None and (part.max_size is None or claim.is_bundled)
        plan.setdefault(Group(family, free, size, is_probed), []).append(number)
    return plan


def _batches(found: Findings, claim: Claim, plan: Plan, L: int) -> Iterator[Batch]:
    for group, numbers in plan.items():
        if getattr(group.family, "least_size", 2) <= L <= group.max_size:
            parts = tuple(claim.parts[i] for i in numbers)
            waiting = cases(group.family, L, group.free, _given(parts), found.limits)
            size = max(1, _BATCH_CASES >> max(0, L - 6))
            while chunk := tuple(islice(waiting, size)):
                yield Batch(found.claim, tuple(numbers), parts, chunk, frozenset(found.tested))


def _probings(number: int, claim: Claim, plan: Plan, share: int) -> Iterator[Probing]:
    probed = {group: numbers for group, numbers in plan.items() if group.is_probed}
    for group, numbers in probed.items():
        parts = tuple(claim.parts[i] for i in numbers)
        work = PROBING_WORK // (share or (_CATALOG_SHARE if claim.is_bundled else 1)) // len(probed)
        yield Probing(
            claim=number,
            numbers=tuple(numbers),
            parts=parts,
            free=group.free,
            given=_given(parts),
            size=group.max_size,
            work=work,
        )


def _given(parts: tuple[Part, ...]) -> tuple[Node, ...]:
    """The hypotheses that all these parts have."""
    first, *others = (part.statement.restrictions for part in parts)
    return tuple(node for node in first if all(node in given for given in others))


def _run(job: Job) -> list[Findings]:
    return [job.run()] if isinstance(job, Probing) else run_abreast(job)


class _Workers(ExitStack):
    """Work is done here at first. A pool starts if several pieces are left after that."""

    def __init__(self, executor: Executor | None) -> None:
        super().__init__()
        self._executor, self._pool, self._alone = executor, executor, Deadline(_SECONDS_ALONE)
        self.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)

    def map(self, function: Callable[[Item], Result], items: Iterator[Item]) -> Iterator[Result]:
        for item in items:
            # Workers would not keep a deadline.
            is_long = self._alone.remaining < 0 and seconds_left() == inf and cores() > 1
            if (ahead := [*islice(items, int(is_long))]) or self._executor:
                self._pool = self._pool or self.enter_context(pool())
                results = ordered_map(self._pool, function, chain([item], ahead, items))
                yield from self.enter_context(closing(results))
            else:
                yield function(item)
