"""What users stored with a release opens in every later one, unless its claim is false."""

from pathlib import Path

import pytest

import combexact as cx

STORED = Path(__file__).parents[1] / "data/certificates-version-2"
# The default run takes every fourth.
FILES = [
    pytest.param(path, id=path.stem, marks=[pytest.mark.slow] if number % 4 else [])
    for number, path in enumerate(sorted(STORED.glob("*.json")))
]


@pytest.mark.parametrize("path", FILES)
def test_a_certificate_of_version_2_still_proves_its_claim(path):
    assert cx.recheck(path).verdict == "proved"
