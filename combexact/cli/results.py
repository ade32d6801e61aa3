"""What `compute` asks of a law, and how it prints the answers."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypedDict

from combexact.catalog.recognition import recognize
from combexact.cli.output import print_json, print_table
from combexact.engines.best import Answer
from combexact.engines.sample import Estimate, EstimatedLaw
from combexact.engines.select import AnyLaw
from combexact.exact.rational import Rational, decimal, short
from combexact.model.enclosed import EnclosedLaw, Enclosure
from combexact.model.family import Family
from combexact.model.law import Law
from combexact.model.matrix import ErrorMatrix
from combexact.model.readable import decimal_first
from combexact.plaintext import printable

# A fraction with a column of its own is shown unasked up to this length.
_LONGEST_FRACTION = 60


class Result(TypedDict, total=False):
    """The answers under the keys that JSON gives them. Thresholds and levels are keys as text."""

    L: int
    train: int
    algorithms: int
    family: str
    parameters: dict[str, int]
    recognized: str
    method: str
    engine: str
    strict: bool
    overfitting: dict[str, Answer]
    risk: dict[str, Answer]
    ccv: Answer
    mean_deviation: Answer
    optimism: Answer
    regret: Answer
    quantile: dict[str, Answer]
    steps: list[tuple[Rational, Rational]]
    choice: list[Answer]
    names: list[str]
    shares: dict[str, list[Answer]]
    width: Rational
    estimate: bool
    samples: int
    seed: int


class Questions(NamedTuple):
    thresholds: tuple[Rational, ...]
    levels: tuple[Rational, ...]
    strict: bool
    risk: bool
    steps: bool
    choice: bool


def answer(subject: Family | ErrorMatrix, law: AnyLaw, asked: Questions) -> Result:
    result: Result = {"L": law.objects, "train": law.train, "algorithms": law.algorithms}
    if isinstance(subject, Family):
        result |= {"family": subject.name, "parameters": dict(subject.parameters)}
    elif found := recognize(subject):
        result["recognized"] = str(found.family)
    result |= {"method": law.method, "engine": law.engine, "strict": asked.strict}
    result["overfitting"] = {str(e): law.overfitting(e, asked.strict) for e in asked.thresholds}
    if asked.risk:
        result["risk"] = {str(e): law.risk(e, asked.strict) for e in asked.thresholds}
    result |= {"ccv": law.ccv(), "mean_deviation": law.mean_deviation()}
    if isinstance(subject, ErrorMatrix):
        result |= {"optimism": law.optimism(), "regret": law.regret()}
    if asked.levels:
        result["quantile"] = {str(eta): law.quantile(eta) for eta in asked.levels}
    if asked.steps and isinstance(law, Law):
        result["steps"] = law.steps()
    if asked.choice:
        result["choice"] = list(law.choice())
        result["names"] = [law.name_of(a) for a in range(law.algorithms)]
        result["shares"] = {str(e): list(law.shares(e, asked.strict)) for e in asked.thresholds}
    if isinstance(law, EnclosedLaw):
        result["width"] = law.width
    if isinstance(law, EstimatedLaw):
        result |= {"estimate": True, "samples": law.samples, "seed": law.seed}
    return result


def print_results(
    source: str, results: Sequence[Result], is_sweep: bool, as_json: bool, in_full: bool
) -> None:
    if as_json:
        print_json(plain(results if is_sweep else results[0]))
    elif len(results) > 1:
        _print_sweep(source, results, partial(_cell, in_full=in_full))
    else:
        _print_one(source, results[0], in_full)


def plain(value: Any) -> Any:
    """The value in the form that JSON gives it."""
    if isinstance(value, Estimate):
        return {"estimate": value.value, **{k: x for k, x in vars(value).items() if k != "value"}}
    if isinstance(value, Enclosure):
        return vars(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    # Python's JSON cannot write an integer of over 4,300 digits.
    return str(Rational(value)) if isinstance(value, int) and value > 10**4000 else value


def _numbers(result: Result) -> Iterator[tuple[str, Any]]:
    suffix = "_strict" * result["strict"]
    for letter, tail in (("Q", result["overfitting"]), ("R", result.get("risk", {}))):
        yield from ((f"{letter}{suffix}({eps})", x) for eps, x in tail.items())
    yield from (("CCV", result["ccv"]), ("mean deviation", result["mean_deviation"]))
    if "optimism" in result:
        yield from (("optimism", result["optimism"]), ("regret", result["regret"]))
    yield from ((f"deviation at eta={eta}", x) for eta, x in result.get("quantile", {}).items())


def _heading(source: str, result: Result, values: dict[str, int]) -> str:
    if "family" in result:
        return " ".join([source, *(f"{name}={value}" for name, value in values.items())])
    shape = f" (the family {result['recognized']})" if "recognized" in result else ""
    return f"{printable(source)}{shape}"


def _size(result: Result) -> str:
    algorithms = result["algorithms"]
    return f"{result['L']} objects, {short(algorithms)} algorithm{'s' * (algorithms != 1)}"


def _print_one(source: str, result: Result, in_full: bool) -> None:
    cell = partial(_cell, in_full=in_full)
    print(f"{_heading(source, result, result.get('parameters', {}))}: {_size(result)}")
    print(f"train {result['train']}, {result['method']} method, {result['engine']} engine\n")
    if "estimate" in result:
        print_table(_numbers(result))
    elif "width" in result:
        print_table(_numbers(result), ["quantity", "guaranteed bounds"])
    else:
        rows = [(label, decimal(x, 17), _exactly(x, in_full)) for label, x in _numbers(result)]
        print_table(rows, ["quantity", "decimal", "exact"])
    if "steps" in result:
        print()
        steps = [[cell(eps), cell(q)] for eps, q in result["steps"]]
        print_table(steps, ["for eps up to", "Q is"])
    if "choice" in result:
        shares = result["shares"]
        columns = zip(result["names"], result["choice"], *shares.values(), strict=True)
        print()
        print_table(
            [[name, *map(cell, values)] for name, *values in columns],
            ["algorithm", "P", *(f"share of Q({eps})" for eps in shares)],
        )


def _print_sweep(source: str, results: Sequence[Result], cell: Callable[[Answer], str]) -> None:
    points = [{**result.get("parameters", {}), "train": result["train"]} for result in results]
    varying = [name for name in points[0] if any(p[name] != points[0][name] for p in points)]
    fixed = {name: value for name, value in points[0].items() if name not in varying}
    size = "" if "family" in results[0] else f": {_size(results[0])}"
    print(f"{_heading(source, results[0], fixed)}{size}, {results[0]['method']} method\n")
    rows = [
        [
            *(point[name] for name in varying),
            result["engine"],
            *(cell(x) for _, x in _numbers(result)),
        ]
        for point, result in zip(points, results, strict=True)
    ]
    print_table(rows, [*varying, "engine", *(label for label, _ in _numbers(results[0]))])


def _cell(value: Answer, in_full: bool) -> str:
    if isinstance(value, Estimate):
        return value.brief()
    return str(value) if isinstance(value, Enclosure) else decimal_first(value, in_full).text


def _exactly(value: Rational, in_full: bool) -> str:
    text = str(value)
    is_shown = in_full or len(text) <= _LONGEST_FRACTION
    return text if is_shown else f"{len(text):,} characters; --exact prints them"
