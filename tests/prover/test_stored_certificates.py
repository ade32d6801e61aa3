"""What users stored with a release opens in every later one, unless its claim is false."""

from pathlib import Path

import pytest
from marks import slow_unless

import combexact as cx

STORED = Path(__file__).parents[1] / "data/certificates-version-2"
# The default run takes every fourth.
FILES = [
    slow_unless(number % 4 == 0, path, id=path.stem)
    for number, path in enumerate(sorted(STORED.glob("*.json")))
]


@pytest.mark.parametrize("path", FILES)
def test_a_certificate_of_version_2_still_proves_its_claim(path):
    assert cx.recheck(path).verdict == "proved"
