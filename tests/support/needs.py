import os

import pytest


def slow(*values):
    """A case of a parametrised test that only `make test-all` runs."""
    return pytest.param(*values, marks=pytest.mark.slow)


def need(found, what):
    """`found`, or else skip the test. CI has everything, so there the test fails instead."""
    if not found:
        (pytest.fail if os.environ.get("TERRA_TEST_STRICT") else pytest.skip)(f"needs {what}")
    return found
