"""Bounds on the CCV of monotone rules, from the sizes of the wedges."""

from contextlib import suppress

from combexact import progress
from combexact.bounds.comparison import Bound, Comparison
from combexact.catalog.statements import statement
from combexact.engines import best
from combexact.engines.budget import Budget, reason_of
from combexact.engines.monotone import checked_train_size, monotone_ccv
from combexact.errors import NotApplicable, TooLarge
from combexact.exact.rational import Rational
from combexact.formulas.evaluate import evaluate
from combexact.formulas.formula import Formula
from combexact.formulas.parse import parse
from combexact.model.ordered import OrderedSample
from combexact.syntax.tree import Compare, Fold, Node, substitute, walk


def monotone_ccv_bound(sample: OrderedSample, train: int) -> Rational:
    """Theorem 3: a bound on the CCV of any method that picks a best monotone rule.

    >>> monotone_ccv_bound(OrderedSample([1, 2, 3, 4, 5, 6], [0, 0, 1, 0, 1, 1]), train=4)
    4/5
    """
    l = checked_train_size(sample, train)
    # As one hypergeometric tail, b(w, e) stays quick at thousands of objects.
    tail = statement("monotone-ccv-bound").right_side("b(w, e)").expanded
    term = substitute(tail, {"w": parse("wedge(i)")})
    return _mean_over_objects(term, sample, l)


def monotone_ccv_correct_bound(sample: OrderedSample, train: int, power: bool = False) -> Rational:
    """Corollary 3: the same on a monotone sample; with `power`, its looser form in (k/L)**w.

    >>> sample = OrderedSample([1, 2, 3, 4], [0, 0, 1, 1])
    >>> monotone_ccv_correct_bound(sample, 2), monotone_ccv_correct_bound(sample, 2, power=True)
    (2/3, 3/4)
    """
    l = checked_train_size(sample, train)
    if not sample.is_monotone():
        raise NotApplicable(
            f"Corollary 3 needs a monotone sample, but δ is {sample.nonmonotonicity()}"
        )
    mean = _link("monotone-ccv-correct", 2 if power else 1)
    term = next(node.term for node in walk(mean) if isinstance(node, Fold))
    return _mean_over_objects(term, sample, l)


def compare_monotone_bounds(
    sample: OrderedSample, train: int, method: str = "pessimistic", *, budget: Budget | None = None
) -> Comparison:
    """The exact CCV, or else an enclosure, as the budget allows, beside each bound that applies."""
    l = checked_train_size(sample, train)
    notes, ccv, enclosed = [], None, {}
    try:
        ccv = monotone_ccv(sample, l, method, budget=budget)
    except TooLarge as error:
        # There may be too many rules to list.
        with suppress(TooLarge):
            if near := best.enclosed(sample.error_matrix(), l, method, budget):
                enclosed["CCV"] = near.ccv()
        absent = "exact value" if enclosed else "exact value and enclosure"
        notes.append(f"Left out: {absent} ({reason_of(error)}).")
    values = {}
    if method == "max-deviation":
        notes.append("Left out: every bound (needs a method that minimizes train errors).")
    else:
        values["Theorem 3"] = monotone_ccv_bound(sample, l)
        if sample.is_monotone():
            values |= _monotone_sample_bounds(sample, l)
        else:
            notes.append("Left out: Corollary 3 (needs a monotone sample).")
    setting = {"L": sample.objects, "train": l, "method": method}
    bounds = tuple(Bound(name, "CCV", value, ccv) for name, value in values.items())
    return Comparison(setting, {"CCV": ccv}, bounds, notes=tuple(notes), enclosed=enclosed)


def _monotone_sample_bounds(sample: OrderedSample, l: int) -> dict[str, Rational]:
    values = {
        "Corollary 3": monotone_ccv_correct_bound(sample, l),
        "Corollary 3, power form": monotone_ccv_correct_bound(sample, l, power=True),
    }
    if sample.is_linear():
        values["linear order"] = Rational(evaluate(_link("monotone-ccv-linear", 2), {"l": l}))
    return values


def _link(id: str, place: int) -> Node:
    """A member of the chain CCV <= … <= … with which a statement begins."""
    claim = statement(id)
    chain = claim.parts[0].relation.tree
    assert isinstance(chain, Compare)
    return Formula(chain.operands[place], claim.abbreviations).expanded


def _mean_over_objects(term: Node, sample: OrderedSample, l: int) -> Rational:
    """The mean of a term in wedge(i), evaluated once for each size of wedge."""
    L, profile = sample.objects, sample.wedge_profile()
    scope = {"L": L, "l": l, "k": L - l, "e": sample.fewest_errors(), "wedge": lambda size: size}
    total = sum(
        objects * evaluate(term, {**scope, "i": size})
        for size, objects in progress.track(profile.items(), "summing over wedges", len(profile))
    )
    return Rational(total, L)
