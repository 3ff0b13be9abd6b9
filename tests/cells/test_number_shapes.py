"""Texts that are read together, against `parse_number` on each, which test_numbers.py checks."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from xlfuncs.cells.number_shapes import parse_numbers
from xlfuncs.cells.number_text import parse_number

DIGITS = st.text("0019.,", max_size=8) | st.from_regex(
    r"[0-9]{1,3}([.,' ][0-9]{3}){0,3}([.,][0-9]{1,18})?", fullmatch=True
)
TEXTS = st.tuples(
    st.sampled_from(["", "", "-", "(", "$", "-$", "−", "kr.", "EUR ", "１"]),
    DIGITS,
    st.sampled_from(["", "", ")", "-", "%", "万", " €", "e0", "E-3", "５", "\0", "\n", "x"]),
).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(TEXTS, max_size=12))
@example(["1,234", "0,234", "9,000", "100", "0.00", "(0.00)", "TRUE", "-", "", "1.0e0", "1.0e1"])
def test_texts_read_together_as_each_does_alone(texts):
    together, alone = parse_numbers(texts), list(map(parse_number, texts))
    np.testing.assert_array_equal(together.point, np.array([x.point for x in alone], float))
    np.testing.assert_array_equal(together.comma, np.array([x.comma for x in alone], float))
    assert together.dash.tolist() == [each.dash for each in alone]
    assert together.units == sorted({each.unit for each in alone} - {""})
