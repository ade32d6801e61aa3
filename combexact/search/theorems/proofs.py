"""The search for the proof of a whole claim, which looks for no counterexample."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product

from combexact.algebra.hypotheses import Hypotheses
from combexact.budget import Deadline, too_late
from combexact.errors import CombexactError, Rejected
from combexact.formulas.evaluate import evaluate
from combexact.kernel.certificate import Data, encode
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.reductions import Lemma
from combexact.kernel.theorems.arm_laws import Law
from combexact.kernel.theorems.embedding import EMBEDDING
from combexact.kernel.theorems.family import Setting
from combexact.kernel.theorems.folds import LONGEST
from combexact.kernel.theorems.instance import OF_A_LAW, Instance
from combexact.kernel.theorems.reasons import Argument, Case, Link, TheoremCertificate
from combexact.kernel.theorems.routes import (
    ARMS,
    DIRECT,
    LINES,
    PAIRS,
    SAME,
    goals_left,
)
from combexact.kernel.theorems.splits import check_on_a_split, is_about_one_split
from combexact.kernel.theorems.subjects import OF_A_PART, Subject
from combexact.kernel.theorems.theorem import named
from combexact.kernel.theorems.witness import find_witness
from combexact.sampling.sampler import Point, Sampler
from combexact.search.identities.proofs import find_proof
from combexact.search.solving import Finder, Stuck
from combexact.search.theorems import hints
from combexact.search.theorems.arms import seeming_arms
from combexact.search.theorems.embeddings import find_embedding
from combexact.search.theorems.laws import Fixed, find_law, shaping, tied
from combexact.syntax.building import all_equal, equal, filled, number
from combexact.syntax.tree import (
    Call,
    Compare,
    Name,
    Node,
    Not,
    free_names,
    has_vectors,
    substitute,
    walk,
)
from combexact.theory.family import FamilyDefinition
from combexact.theory.methods import METHODS
from combexact.theory.signatures import DEFINED
from combexact.theory.statement import Statement

_MOST_CASES, _SAMPLES, _UNLIKELY = 6, 10, 8
_find_proof = lru_cache(maxsize=64)(find_proof)


class Missing(Stuck):
    """A link that was not found. `remaining` is what is left to prove, if it came to that."""

    def __init__(self, reason: str, remaining: Proposition | None = None) -> None:
        super().__init__(reason)
        self.remaining = remaining


def find_reasons(
    parts: Sequence[Statement],
    seconds: float,
    steps: Sequence[Statement] = (),
    on_sets: float = float("inf"),
) -> TheoremCertificate:
    """All but the theorem's own table, unless this raises `Missing`. Each goal gets the seconds.

    The rules on sets get `on_sets` seconds for a statement, and less where they look unlikely.
    """
    search, every = _Search(seconds, on_sets), named(steps, parts)
    for n, (place, statement) in enumerate(every.items()):
        is_lone = len(every) == len(statement.methods) == 1
        try:
            search.add(place, statement, steps[:n])
        except (Stuck, Rejected) as error:
            where = f"in {search.name}: " * (not is_lone)
            raise Missing(f"{where}{error}", getattr(error, "remaining", None)) from None
    return TheoremCertificate(
        {}, tuple(search.laws), search.proofs, search.witnesses, search.general
    )


class _Search:
    def __init__(self, seconds: float, on_sets: float) -> None:
        self.seconds, self.on_sets, self.name = seconds, on_sets, ""
        self.laws: list[Argument] = []
        self.proofs: dict[str, tuple[Case, ...]] = {}
        self.witnesses: dict[str, dict[str, str]] = {}
        self.general: dict[str, Data] = {}

    def add(self, place: str, statement: Statement, earlier: Sequence[Statement]) -> None:
        """By the family's law or by the rules on sets, whichever looks likelier first."""
        names = {method: f"{place}, {method}" for method in statement.methods}
        for method, self.name in names.items():
            witness = find_witness(statement, method)
            self.witnesses[self.name] = {x: str(value) for x, value in witness.items()}
        is_general = not _has_laws(statement) or _looks_general(statement)
        if is_general and statement.methods[1:] and _is_blind_to_ties(statement):
            with suppress(Stuck, Rejected), Deadline(self.on_sets):
                self.general[place] = _by_sets(statement, statement.methods, earlier)
                return
        for method, self.name in names.items():
            self._add_method(Instance(statement, method), earlier, is_general)

    def _add_method(self, whole: Instance, earlier: Sequence[Statement], is_general: bool) -> None:
        def by_law() -> None:
            self.proofs[self.name] = _cases(whole, self.laws, self.seconds)

        def by_sets() -> None:
            seconds = self.on_sets if is_general else self.on_sets / _UNLIKELY
            with Deadline(seconds, Stuck(too_late(seconds))):
                self.general[self.name] = _by_sets(whole.statement, (whole.method,), earlier)

        routes, failures = [*[by_law] * _has_laws(whole.statement), by_sets], {}
        for route in reversed(routes) if is_general else routes:
            try:
                return route()
            except (Stuck, Rejected) as error:
                failures[route] = error
        raise failures[routes[0]]


def _is_blind_to_ties(statement: Statement) -> bool:
    """Whether one proof may serve all its methods."""
    has_sets = any(DEFINED[name].kind == "sets" for name in statement.quantities)
    is_any = not statement.uses_method or not {*statement.methods} <= {*METHODS}
    return has_sets or is_any or "max-deviation" not in statement.methods


def _looks_general(statement: Statement) -> bool:
    if statement.others:
        return False
    if statement.names.isdisjoint(statement.parameters):
        return bool(statement.quantities)
    # A union bound has the tails of single algorithms, and no other count.
    counts = [x for x in walk(statement.formula) if isinstance(x, Call) and x.name in ("C", "H")]
    is_bound = "==" not in getattr(statement.formula, "operators", ["=="])
    return is_bound and {(x.name, *x.arguments[:2]) for x in counts} == {("H", *map(Name, "Ll"))}


def _has_laws(statement: Statement) -> bool:
    asked = free_names(statement.formula) & {*statement.quantities}
    is_family = isinstance(statement.family, FamilyDefinition) and not statement.subsets
    is_of_a_law = is_family and asked <= {*OF_A_LAW, *OF_A_PART, "span", "n", "algorithms"}
    return not asked or is_of_a_law or is_about_one_split(statement)


def _by_sets(statement: Statement, methods: tuple[str, ...], earlier: Sequence[Statement]) -> Data:
    from combexact.kernel.general.statements import goal_of
    from combexact.search.general.proofs import find_reasoning

    return encode(find_reasoning(goal_of(statement, methods, earlier)))


def _cases(whole: Instance, laws: list[Argument], seconds: float) -> tuple[Case, ...]:
    """For all parameters at once, or else for each of the few values that some of them take."""
    if (pinned := _pinned(whole)) and not has_vectors(whole.statement.formula):
        with suppress(Stuck):
            return (_case(replace(whole, fixed=pinned), laws, seconds),)
    try:
        return (_case(whole, laws, seconds),)
    except Stuck as stuck:
        is_settled = getattr(stuck, "remaining", None) and not shaping(whole.setting)
        if is_settled or (choices := [*_few_values(whole)]) == [()]:
            raise
    return tuple(_case(replace(whole, fixed=fixed), laws, seconds) for fixed in choices)


def _pinned(whole: Instance) -> Fixed:
    """The steps that the hypotheses leave one small value. A number of arms is easier symbolic."""
    names = sorted(shaping(whole.setting) - _counting_arms(whole.setting))
    point = names and Finder(whole.known.premises).point(names)
    values = ((name, number(x)) for name, x in (point or {}).items() if x <= LONGEST)
    return tuple(x for x in values if whole.known.shows(equal(Name(x[0]), x[1])))


def _counting_arms(setting: Setting) -> frozenset[str]:
    arms = shaping(setting) and seeming_arms(setting)
    return free_names(arms.count) if arms else frozenset()


def _few_values(whole: Instance) -> Iterator[Fixed]:
    names, known = whole.setting.parameters[1:], whole.known
    few = [x for x in names if known.shows(filled("x <= c", x=Name(x), c=2 * _MOST_CASES))]
    points, found = Finder(known.premises), list[Fixed]()
    while len(found) <= _MOST_CASES and (point := points.point(few)) is not None:
        found.append(tuple((name, number(x)) for name, x in point.items()))
        points.add(Not(all_equal(map(Name, few), map(number, point.values()))))
    if len(found) > _MOST_CASES:
        few, found = [], [()]
    equations = tied(known, [x for x in names if x not in few])
    yield from ((*equations, *fixed) for fixed in sorted(found, key=str))


def _case(instance: Instance, known_laws: list[Argument], seconds: float) -> Case:
    is_on_a_split, links = is_about_one_split(instance.statement), tuple[Link, ...]()
    methods = [instance.method] if is_on_a_split else instance.methods
    arguments = {x: _argument(instance, x, known_laws) for x in methods}
    laws = {method: instance.law(method, x) for method, x in arguments.items()}
    if is_on_a_split:
        check_on_a_split(instance, laws[instance.method])
    else:
        laws |= {x.key: _other_law(instance, x) for x in instance.subjects.values()}
        arguments = {key: law.argument for key, law in laws.items()}
        links = tuple(_link(instance, laws, *pair, seconds) for pair in instance.comparisons(laws))
    known_laws += [x for x in dict.fromkeys(arguments.values()) if x not in known_laws]
    cited = {method: known_laws.index(x) for method, x in arguments.items()}
    return Case(links, cited, dict(instance.fixed))


def _argument(instance: Instance, method: str, earlier: Sequence[Argument]) -> Argument:
    asked = free_names(instance.relation) & {*instance.statement.quantities}
    by_cells = any(x not in OF_A_LAW or OF_A_LAW[x][1] == "P" for x in asked)
    for argument in (x for x in earlier if not (by_cells and x.arms)):
        with suppress(Rejected):
            return instance.law(method, argument).argument
    law = _law(instance.setting, method, instance.known.premises, "the family's law", by_cells)
    return law.argument


def _other_law(instance: Instance, subject: Subject) -> Law:
    """It can use the hypotheses on those of the claim's names that are values of its parameters."""
    own = {x.name: Name(name) for name, x in subject.values.items() if isinstance(x, Name)}
    usable = [substitute(x, own) for x in instance.known.premises if free_names(x) <= own.keys()]
    return _law(subject.setting, instance.method, usable, f"the law of {subject.name}")


def _law(
    setting: Setting, method: str, premises: Sequence[Node], called: str, by_cells: bool = True
) -> Law:
    """One for the whole family, or else one under the claim's hypotheses."""
    extra = (x for x in premises if free_names(x) <= {*setting.parameters})
    given = tuple(x for x in extra if not setting.known.shows(x))
    try:
        return find_law(setting, method, by_cells)
    except Stuck as stuck:
        with suppress(Stuck):
            if given:
                return find_law(replace(setting, hypotheses=given), method, by_cells)
        raise Missing(f"{called} under the {method} method is missing: {stuck}") from None


def _link(
    instance: Instance, laws: dict[str, Law], stated: Node, valued: Node, seconds: float
) -> Link:
    if instance.subjects and (embedding := find_embedding(instance, stated, laws)):
        return Link(EMBEDDING, embedding=embedding)
    failure = None
    for link in _routes(instance, stated, valued, seconds):
        try:
            goals = dict(goals_left(instance, stated, valued, link))
        except Rejected as error:
            failure = failure or (None if link.route == SAME else Missing(f"{_LAST}: {error}"))
            continue
        sampled = () if link.step or link.corner else goals.values()
        if doubted := next((x for x in sampled if _fails(instance, x)), None):
            why = "the two sides weigh some pair of errors and train errors differently"
            failure = failure or Missing(f"{_LAST}: {why}", doubted)
            continue
        proofs = {}
        for name, goal in goals.items():
            try:
                proofs[name] = _for_any_arms(instance, goal, seconds) or _find_proof(
                    goal, seconds=seconds
                )
            except Stuck as stuck:
                failure = Missing(f"{_LAST}: {stuck}", goal)
                if link.route == PAIRS and link.trimmed and goal.is_equation:
                    raise failure from None
                break
        else:
            return replace(link, proofs=proofs)
    raise failure or Missing(_LAST)


def _for_any_arms(instance: Instance, goal: Proposition, seconds: float) -> Data | None:
    """As a case of the goal without an equation for the number of arms, which allows induction."""
    arms = _counting_arms(instance.setting) & free_names(goal.statement)
    equations = (x for x in goal.given if isinstance(x, Compare) and x.operators == ("==",))
    if dropped := [x for x in equations if free_names(x) <= arms]:
        general = replace(goal, given=tuple(x for x in goal.given if x not in dropped))
        with suppress(Stuck):
            return find_proof(goal, seconds, [Lemma(general, {})])
    return None


_LAST = "the law is proved, but the link from it to the claim is missing"


def _routes(instance: Instance, stated: Node, valued: Node, seconds: float) -> Iterator[Link]:
    yield Link(SAME)
    if has_vectors(valued):
        yield Link(ARMS, images=tuple(hints.images(instance, stated, valued)))
        return
    facts = tuple(hints.linear_facts(instance.known))
    if "eps" in free_names(valued):
        is_equation = isinstance(valued, Compare) and valued.operators == ("==",)
        if is_equation:
            yield from (Link(PAIRS, step=x) for x in hints.steps(instance, valued))
            if corner := hints.corner(
                instance, stated, valued, partial(_find_proof, seconds=seconds)
            ):
                yield from (Link(PAIRS, x, facts=facts, corner=corner) for x in (False, True))
        lines, sides = ([PAIRS], [False]) if is_equation else (LINES, [False, True])
        for trimmed, complement, line in product([False, True], sides, lines):
            yield Link(line, trimmed, complement, facts)
    yield Link(DIRECT, facts=facts)


def _fails(instance: Instance, goal: Proposition) -> bool:
    """Whether it is false at a few small points, with any errors and train errors."""
    pair = [name for name in goal.names if name not in (*instance.integers, "eps")]
    for point in () if goal.real else _samples(instance.known, instance.integers):
        for values in product(range(-1, int(point["L"]) + 2), repeat=len(pair)):
            with suppress(CombexactError):
                if not evaluate(goal.statement, {**point, **dict(zip(pair, values, strict=True))}):
                    return True
    return False


@lru_cache(maxsize=64)
def _samples(known: Hypotheses, names: frozenset[str]) -> list[Point]:
    center = {**dict.fromkeys(sorted(names), 0), "L": 5, "l": 1}
    sampler = Sampler([*center], [*known.premises, filled("L <= 12")])
    return [*sampler.scattered(center, _SAMPLES, farthest=4)]
