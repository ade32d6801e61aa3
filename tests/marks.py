"""Which cases of a test the default run takes."""

import pytest


def slow_unless(is_quick, *values, id=None):
    return pytest.param(*values, id=id, marks=() if is_quick else pytest.mark.slow)
