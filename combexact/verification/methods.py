"""The methods that a claim may name, with two that do not minimize the train errors."""

from zlib import crc32

from combexact.theory.methods import METHODS, Method, Split


def _worst(split: Split) -> list[int]:
    return [split.train_errors.index(max(split.train_errors))]


def _arbitrary(split: Split) -> list[int]:
    return [crc32(str(sorted(split.train)).encode()) // 7 % len(split.errors)]


CLAIM_METHODS = {
    **METHODS,
    "worst": Method("worst", _worst),
    "arbitrary": Method("arbitrary", _arbitrary),
}
