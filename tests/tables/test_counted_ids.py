"""The quick reading of ids must match as the ordinary reading of labels does."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from xlfuncs.cells.columns import TypedColumn
from xlfuncs.cells.ranges import Range
from xlfuncs.core.labels import BLANK
from xlfuncs.tables.counted_ids import counted_ids, without_nulls

IDS = ["a", "A", "a b", "a  b", " a", "a\t", "\x0ba", "a\u00a0", "é", "", " ", None, 1.0, "1"]
IDS += ["NULL", " NULL", 7.0]


@given(st.lists(st.sampled_from(IDS), min_size=1, max_size=4))
def test_the_same_ids_match(ids):
    column = Range("id", TypedColumn.of(ids))
    ours, plain = counted_ids(column).codes, without_nulls(column.labels(exact=True)).codes
    np.testing.assert_array_equal(ours == BLANK, plain == BLANK)
    np.testing.assert_array_equal(ours == ours[:, None], plain == plain[:, None])
