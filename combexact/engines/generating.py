"""Theorem 3 of the 2009 paper as code: sets that satisfy Conjecture 2, for any error matrix.

An algorithm is chosen when it leads every rival by enough train errors. Objects that one such
condition forces go straight into the sets. On the others we branch, and at each branch keep the
shorter of two sums: the splits that win, or 1 minus those that lose.
"""

from collections import Counter
from typing import NamedTuple

from combexact import limits, progress
from combexact.errors import NotApplicable, TooLarge
from combexact.model.family import as_matrix
from combexact.model.generating import GeneratingSets, SetPair
from combexact.model.law import train_size
from combexact.model.order import members
from combexact.theory.methods import RULES, method_named


class _Lead(NamedTuple):
    """The train set holds at least `needed` more of the objects `gains` than of `losses`."""

    gains: int
    losses: int
    needed: int

    def given(self, train: int, test: int) -> "_Lead":
        needed = self.needed - (self.gains & train).bit_count() + (self.losses & train).bit_count()
        return _Lead(self.gains & ~(train | test), self.losses & ~(train | test), needed)


# Maps the masks (generating, destroying) to a coefficient.
_Sum = dict[tuple[int, int], int]
_ONE: _Sum = {(0, 0): 1}


def check_deterministic(method: str) -> None:
    if method == "randomized":
        raise NotApplicable("generating sets need a method that picks one algorithm for each split")


def generating_sets(source: object, train: int, method: str = "pessimistic") -> GeneratingSets:
    """Sets and coefficients that satisfy Conjecture 2, for a matrix or a family.

    >>> sets = generating_sets([[0, 1, 1], [0, 0, 1], [0, 0, 0], [1, 1, 1]], train=2)
    >>> sets.terms[1]
    (SetPair(generating=frozenset({1}), destroying=frozenset({0}), coefficient=1),)
    >>> sets.choice()
    [1/2, 1/3, 1/6]
    """
    matrix = as_matrix(source)
    l = train_size(train, matrix.objects)
    check_deterministic(method)
    rule, search = RULES[method_named(method).name], _Search()
    standings = [(*rule.standing(n, matrix.objects, l), a) for a, n in enumerate(matrix.errors)]

    def needed(own: tuple[int, ...], rival: tuple[int, ...]) -> int:
        """By how many train errors an algorithm must lead; no lead lies beyond -l or l."""
        return min(max(own[0] - rival[0] + (own[1:] > rival[1:]), -l), l + 1)

    terms = []
    for a, own in enumerate(progress.track(matrix.masks, "finding sets", matrix.algorithms)):
        leads = [
            _Lead(mask & ~own, own & ~mask, needed(standings[a], standings[b]))
            for b, mask in enumerate(matrix.masks)
            if b != a
        ]
        found = search.winning(leads, matrix.objects, l).items()
        terms.append(tuple(SetPair(_objects(x), _objects(y), c) for (x, y), c in found))
    return GeneratingSets(matrix, l, method, tuple(terms))


def _objects(mask: int) -> frozenset[int]:
    return frozenset(members(mask))


class _Search:
    def __init__(self) -> None:
        self.solved: dict[tuple[frozenset[_Lead], int, int], tuple[_Sum, _Sum]] = {}
        self.work = 0

    def winning(self, leads: list[_Lead], L: int, l: int) -> _Sum:
        train = test = 0
        while True:
            leads = [lead for lead in leads if lead.needed > -lead.losses.bit_count()]
            if any(lead.needed > lead.gains.bit_count() for lead in leads):
                return {}
            tight = next((lead for lead in leads if lead.needed == lead.gains.bit_count()), None)
            if tight is None:
                break
            train, test = train | tight.gains, test | tight.losses
            leads = [lead.given(train, test) for lead in leads]
        free, l = L - (train | test).bit_count(), l - train.bit_count()
        if leads and not 0 <= l <= free:
            return {}
        try:
            return _within(self.branch(frozenset(leads), free, l)[0], train, test)
        except RecursionError:
            raise TooLarge(
                "the generating sets of this matrix depend on too many objects"
            ) from None

    def branch(self, leads: frozenset[_Lead], free: int, l: int) -> tuple[_Sum, _Sum]:
        """Sums for winning and for losing, when l of the `free` objects are for training."""
        ranges = {lead: _reach(lead, free, l) for lead in leads}
        if any(most < lead.needed for lead, (_, most) in ranges.items()):
            return {}, _ONE
        leads = frozenset(lead for lead, (least, _) in ranges.items() if least < lead.needed)
        if not leads:
            return _ONE, {}
        if (leads, free, l) not in self.solved:
            self.solved[leads, free, l] = self._split_on_an_object(leads, free, l)
        return self.solved[leads, free, l]

    def _split_on_an_object(self, leads: frozenset[_Lead], free: int, l: int) -> tuple[_Sum, _Sum]:
        # A last lead that fails in just one way is 1 minus a single term.
        if len(leads) == 1 and (only := min(leads)).needed == 1 - only.losses.bit_count():
            losing = {(only.losses, only.gains): 1}
            return _complement(losing), losing
        uses = Counter(i for lead in sorted(leads) for i in members(lead.gains | lead.losses))
        bit = 1 << uses.most_common(1)[0][0]
        in_train = self.branch(frozenset(x.given(bit, 0) for x in leads), free - 1, l - 1)
        in_test = self.branch(frozenset(x.given(0, bit) for x in leads), free - 1, l)
        wins, losses = (_joined(*pair, bit) for pair in zip(in_train, in_test, strict=True))
        self.work += len(wins) + len(losses) + len(leads) * len(uses)
        limits.check("finding the generating sets", self.work, limits.GENERATING_TERMS, "steps")
        return min(wins, _complement(losses), key=len), min(losses, _complement(wins), key=len)


def _reach(lead: _Lead, free: int, l: int) -> tuple[int, int]:
    """The least and the most that the lead can come to."""
    gains, losses, k = lead.gains.bit_count(), lead.losses.bit_count(), free - l
    return max(0, gains - k) - min(losses, l), min(gains, l) - max(0, losses - k)


def _within(terms: _Sum, train: int, test: int) -> _Sum:
    return {(x | train, y | test): c for (x, y), c in terms.items()}


def _joined(in_train: _Sum, in_test: _Sum, bit: int) -> _Sum:
    """The sum that equals one or the other, as the object is in train or in test."""
    shared = dict(in_train.items() & in_test.items())
    own = [
        {key: c for key, c in terms.items() if key not in shared} for terms in (in_train, in_test)
    ]
    return {**dict(sorted(shared.items())), **_within(own[0], bit, 0), **_within(own[1], 0, bit)}


def _complement(terms: _Sum) -> _Sum:
    negated = {(0, 0): 0} | {key: -c for key, c in terms.items()}
    negated[0, 0] += 1
    return {key: c for key, c in negated.items() if c}
