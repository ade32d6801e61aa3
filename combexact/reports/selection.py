"""A model selection: how much too good its winner looks, and how much validation data it needs."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, NamedTuple

from combexact import progress
from combexact.documents.blocks import Block, Heading, Paragraph, Table
from combexact.documents.shown import Shown
from combexact.engines import select
from combexact.engines.best import Answer, Laws, ends, kind_of
from combexact.engines.budget import Budget, read_budget
from combexact.engines.sample import SEED, EstimatedLaw
from combexact.errors import InputError, unknown
from combexact.exact.rational import NumberLike, Rational, decimal, result, share
from combexact.inputs.matrices import TableMatrix, read_matrix
from combexact.inputs.predictions import Classes, from_models, from_predictions
from combexact.model import shapes
from combexact.model.enclosed import EnclosedLaw
from combexact.model.family import as_matrix
from combexact.model.law import train_size
from combexact.model.matrix import ErrorMatrix
from combexact.model.points import listed

_SECONDS = 60
_MANY_OBJECTS = 5000
_FIRST_NAMES, _LAST_NAMES = 60, 10
_PERCENTS = (5, *range(10, 100, 10))
_TIE_RULES = {
    "first": "go to the first model, as they do with argmin",
    "randomized": "are broken at random",
    "pessimistic": "go to the model with the most errors on all objects",
    "optimistic": "go to the model with the fewest errors on all objects",
}
_FIT_CANDIDATES = """\
a search predicts with its winner alone; fit each candidate on the search's own train objects:
    from sklearn.base import clone
    models = {
        str(p): clone(search.estimator).set_params(**clone(p, safe=False)).fit(X_train, y_train)
        for p in search.cv_results_["params"]
    }
and pass these models to selection, with held-out X and y"""


class Size(NamedTuple):
    """What a validation set of `train` objects gives. `kind` is exact, enclosed or estimated."""

    train: int
    kind: str
    optimism: Answer
    regret: Answer
    margin: Answer
    single_margin: Rational


@dataclass(frozen=True, repr=False)
class Selection(Shown):
    """`needed` is a size whose margin is within `target`, while one object fewer is not enough."""

    matrix: ErrorMatrix
    law: select.AnyLaw
    confidence: Rational
    train: int
    kind: str
    optimism: Answer
    regret: Answer
    margin: Answer
    single_margin: Rational
    chances: Sequence[Answer]
    sizes: Sequence[Size]
    target: Rational | None
    needed: Size | None

    def __repr__(self) -> str:
        return self.written()

    def json(self) -> dict[str, Any]:
        matrix, law = self.matrix, self.law
        return {
            "L": matrix.objects,
            "algorithms": matrix.algorithms,
            "method": law.method,
            "engine": law.engine,
            **{name: x for name, x in vars(law).items() if name in ("width", "samples", "seed")},
            **{name: getattr(self, name) for name in (*Size._fields, "confidence", "target")},
            "needed": self.needed and self.needed._asdict(),
            "names": matrix.names,
            "errors": matrix.errors,
            "chances": self.chances,
            "sizes": [size._asdict() for size in self.sizes],
        }

    def layout(self) -> Iterator[Block]:
        matrix, level = self.matrix, f"{decimal(100 * self.confidence)}%"
        L, best, about = matrix.objects, shapes.best(matrix), "about " * (self.kind == "estimated")
        models = f"{matrix.algorithms:,} model{'s' * (matrix.algorithms > 1)}"
        yield Heading(f"Choosing among {models} on {self.train:,} of {L:,} objects")
        texts = {
            "Models.": self._models(),
            "Optimism.": "On average, the winner's error rate on all objects is "
            f"{about}{self._percent(self.optimism)} percentage points above its validation rate.",
            "Regret.": f"On average, it is {about}{self._percent(self.regret)} points above that "
            f"of the best model, {matrix.names[best]}, which errs on {self._rate(best)}%.",
            "Margin.": f"In at least {level} of the splits, it is within its validation rate plus "
            f"{about}{self._margin(self.margin)} points. The best model alone, with no selection, "
            f"needs {self._margin(self.single_margin)}.",
            "Basis.": f"These figures are {self._basis()}. They are about these {L:,} objects and "
            "these fitted models, and do not cover new objects or fitting again.",
            "Ties.": f"They {_TIE_RULES[self.law.method]}. That is the rule '{self.law.method}', "
            "and another can change the figures much.",
        }
        yield from (Paragraph([text], label) for label, text in texts.items())
        order = "the likeliest first. Where two models make the same errors, the tie rule decides."
        yield Paragraph([f"These are the models' chances, with {order}"], "Winners.")
        yield self._winners()
        yield Paragraph([self._advice()], "Size.")
        header = ["validation", "optimism", "regret", f"{level} margin", "one model's", "basis"]
        yield Table(header, list(map(self._row, self.sizes)))

    def _models(self) -> str:
        """What was taken for models and for errors, so that a misread table shows at once."""
        matrix, names = self.matrix, list(self.matrix.names)
        if (hidden := len(names) - _FIRST_NAMES - _LAST_NAMES) > 1:
            names[_FIRST_NAMES:-_LAST_NAMES] = [f"{hidden:,} more"]
        coding = "In the error matrix, 1 is an error."
        if isinstance(matrix, TableMatrix) and matrix.truth is not None:
            coding = f"A prediction that differs from {matrix.truth} is an error."
        elif isinstance(matrix, TableMatrix):
            coding = "1 is a right answer, and 0 an error." if matrix.correct else "1 is an error."
            coding = f"In the table, {coding}"
        alone = " With only one model, nothing was chosen." * (len(names) == 1)
        return f"{', '.join(names)}. {coding}{alone}"

    def _basis(self) -> str:
        if isinstance(self.law, EstimatedLaw):
            return f"estimated from {self.law.samples:,} random splits, with ± at 95% confidence"
        if isinstance(self.law, EnclosedLaw):
            return (
                f"enclosed over all splits, guaranteed to {decimal(self.law.width)}, then rounded"
            )
        return "exact over all splits, then rounded"

    def _winners(self) -> Table:
        chances, least = list(map(ends, self.chances)), Rational(1, 10**self._places)
        order = sorted(range(len(chances)), key=lambda a: -chances[a][1])
        likely = [a for a in order if 100 * chances[a][2] >= least] or order[:1]
        rows = [
            (self.matrix.names[a], self._rate(a), self._percent(self.chances[a])) for a in likely
        ]
        if others := len(order) - len(likely):
            rows.append((f"{others:,} more", "", f"below {decimal(least)} each"))
        return Table(["model", "error rate, %", "chance to win, %"], rows)

    def _advice(self) -> str:
        if self.target is None:
            return (
                "The table shows, in points, what other validation sizes give. Ask for a margin "
                "(--margin 2% or margin='2%') to get the size that reaches it."
            )
        L, target = self.matrix.objects, f"a margin of {decimal(100 * self.target)}%"
        if self.needed is None:
            return f"None of the sizes that were tried, up to {L - 1:,}, reaches {target}."
        l = self.needed.train
        return (
            f"A validation set of {l:,} reaches {target} ({self.needed.kind}). The margin falls in "
            "jumps, so a nearby size may do a little better or worse. As a rule of thumb, "
            f"{l:,} of these objects vary as much as {round(l * L / (L - l)):,} drawn from a far "
            "larger population."
        )

    def _row(self, size: Size) -> list[str]:
        means = map(self._percent, (size.optimism, size.regret))
        margins = map(self._margin, (size.margin, size.single_margin))
        return [f"{size.train:,}", *means, *margins, size.kind]

    @property
    def _places(self) -> int:
        return max(len(str(self.matrix.objects)) - 2, 2)

    def _rate(self, a: int) -> str:
        return self._percent(Rational(self.matrix.errors[a], self.matrix.objects))

    def _percent(self, answer: Answer) -> str:
        """With its uncertainty, if that is more than the rounding's."""
        low, value, high = ends(answer)
        reach = Rational(max(high - value, value - low))
        shows = bool(200 * reach * 10**self._places > 1)
        return f"{100 * value:z.{self._places}f}" + f" ± {self._margin(reach)}" * shows

    def _margin(self, answer: Answer) -> str:
        """The high end, rounded up, so that it is enough."""
        scale = 10**self._places
        return f"{Rational(ceil(100 * ends(answer)[2] * scale), scale):.{self._places}f}"


def selection(
    source: Any,
    X: Any = None,
    y: Any = None,
    *,
    train: object,
    margin: NumberLike | None = None,
    confidence: NumberLike = "95%",
    method: str = "first",
    sizes: Iterable[object] | None = None,
    budget: Budget | None = None,
    seed: int = SEED,
    tolerance: NumberLike | None = None,
    classes: Classes = None,
) -> Selection:
    """The report on keeping the model with the fewest errors on `train` of the held-out objects.

    It takes fitted models with X and y, predictions with the labels, or an error matrix alone.
    A data frame alone is read as `read_matrix` reads it.

    >>> found = selection({"a": [0, 0, 0, 0], "b": [1, 1, 1, 1]}, [0, 0, 1, 1], train=1)
    >>> found.optimism, found.regret, found.chances, found.kind
    (1/2, 0, [1/2, 1/2], 'exact')
    """
    matrix = _matrix(source, [x for x in (X, y) if x is not None], tolerance, classes)
    if method not in _TIE_RULES:
        raise unknown("tie rule", str(method), _TIE_RULES)
    L, level = matrix.objects, result(share(confidence, "a confidence", "95%"))
    l = train_size(train, L)
    target = None if margin is None else result(share(margin, "a margin", "2%"))
    usual = (max(L * percent // 100, 1) for percent in _PERCENTS)
    given = usual if sizes is None else listed(sizes, "the sizes")
    chosen = {l, *(train_size(size, L) for size in given)}

    others, eta = len(chosen) + L.bit_length() * (target is not None), Rational(1 - level)
    laws = Laws(matrix, method, l, others, read_budget(budget or Budget(_SECONDS)), seed)
    # Small validation sets are the hardest to count, so they come last.
    descending = progress.track(sorted(chosen, reverse=True), "trying sizes", len(chosen))
    table = [_size(laws, size, eta) for size in descending][::-1]
    needed = None if target is None else _needed(laws, target, eta)
    chances: list[Answer] = list(laws[l].choice())
    own = next(size for size in table if size.train == l)
    return Selection(
        matrix=matrix,
        law=laws[l],
        confidence=level,
        chances=chances,
        sizes=table,
        target=target,
        needed=needed,
        **own._asdict(),
    )


def _matrix(
    source: Any, data: list[Any], tolerance: NumberLike | None, classes: Classes
) -> ErrorMatrix:
    members = source.values() if isinstance(source, Mapping) else source
    members = members if isinstance(members, Collection) else [source]
    # A model may come in a pair with its name.
    members = [x[-1] if isinstance(x, tuple) and x else x for x in members]
    if len(members) == 1 and hasattr(members[0], "cv_results_"):
        raise InputError(_FIT_CANDIDATES)
    if len(data) == 2:
        return from_models(source, data[0], data[1], tolerance, classes=classes)
    if any(hasattr(x, "predict") for x in members):
        raise InputError("fitted models need held-out objects: selection(models, X, y, train=...)")
    if data:
        return from_predictions(source, data[0], tolerance, classes=classes)
    is_frame = hasattr(source, "columns") and hasattr(source, "shape")
    matrix = read_matrix(source) if is_frame else as_matrix(source)
    is_unsettled = isinstance(matrix, TableMatrix) and not matrix.is_settled
    if is_unsettled and 2 * min(matrix.errors) > matrix.objects:
        raise InputError(
            f"even the best model errs on {min(matrix.errors):,} of {matrix.objects:,} objects; "
            "pass --correct if 1 is a right answer, or --no-correct if it is an error "
            "(in Python, read_matrix takes correct=True or False)"
        )
    return matrix


def _size(laws: Laws, l: int, eta: Rational) -> Size:
    law, single = laws[l], laws.matrix.columns([shapes.best(laws.matrix)])
    return Size(
        train=l,
        kind=kind_of(law),
        optimism=law.optimism(),
        regret=law.regret(),
        margin=law.quantile(eta, "optimism"),
        single_margin=_exact_margin(single, l, eta),
    )


def _exact_margin(single: ErrorMatrix, l: int, eta: Rational) -> Rational:
    """On many objects an enclosure is far quicker, and its two ends nearly always meet."""
    if single.objects > _MANY_OBJECTS:
        bounds = select.law(single, l, engine="enclose").quantile(eta, "optimism")
        if not bounds.width:
            return bounds.low
    return select.law(single, l).quantile(eta, "optimism")


def _needed(laws: Laws, target: Rational, eta: Rational) -> Size | None:
    """By bisection, above the largest size so far that misses the target.

    The margin may rise again near L. If nothing up there reaches it, a smaller size so far may.
    """

    def reaches(l: int) -> bool:
        return ends(laws[l].quantile(eta, "optimism"))[2] <= target

    def bisected(top: int) -> int:
        low = max((l for l in laws if l < top and not reaches(l)), default=0)
        high = min((l for l in laws if l > low), default=top)
        laws.resume_near(low or high)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if reaches(middle) else (middle, high)
        return high

    L = laws.matrix.objects
    size = bisected(L)
    if size == L and (enough := list(filter(reaches, laws))):
        size = bisected(max(enough))
    return _size(laws, size, eta) if size < L else None
