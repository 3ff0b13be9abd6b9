"""Against numpy's own `unique` and `flatnonzero`."""

import numpy as np
import pytest

from xlfuncs.core.arrays import first_rows, unique_inverse, unique_values

RNG = np.random.default_rng(1)


@pytest.mark.parametrize(
    "values",
    [
        RNG.integers(-5, 50, 100),
        RNG.integers(45_000, 45_700, 100).astype(float),
        RNG.integers(0, 10**6, 100),
        np.array([-(2**63), 2**63 - 1, 0]),
        np.array([-1.0, 0.0, 1e-20, 0.0]),
        np.array([1.0, np.nan, 2.0]),
        np.array([np.inf, np.inf]),
        np.array([1e300, 1e300]),
        np.zeros(0),
    ],
)
def test_different_values_and_their_places(values):
    expected = np.unique(values, return_inverse=True)
    np.testing.assert_equal(unique_inverse(values), expected)
    np.testing.assert_array_equal(unique_values(values), expected[0], strict=True)


@pytest.mark.parametrize("share", [0, 0.001, 0.05, 1])
def test_the_first_rows_that_are_true(share):
    rows = np.random.default_rng(2).random(5000) < share
    np.testing.assert_array_equal(first_rows(rows, 20), np.flatnonzero(rows)[:20])
