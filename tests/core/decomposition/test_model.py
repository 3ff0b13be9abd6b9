import math
import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xlfuncs.core.decomposition import decompose, interactions, shapley
from xlfuncs.core.errors import DomainError, InputError, XlfuncsError
from xlfuncs.core.expressions.model import Model
from xlfuncs.core.expressions.syntax import MAX_MODEL_LENGTH, MAX_NESTING

NAMES = ["A", "B", "C"]


def value(text, figures=(2.0, 3.0, 0.0), names=NAMES):
    with np.errstate(all="ignore"):
        return float(Model.of(text, names)(np.array(figures)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-2^2", 4),
        ("0-2^2", -4),
        ("2^3^2", 64),
        ("2^-2", 0.25),
        ("2^-1^2", 0.25),
        ("-A^2*B", 12),
        ("4^50%", 2),
        ("200%^2", 4),
        ("5%%", 0.0005),
        ("1+2*3", 7),
        ("8/4/2", 1),
        ("8-4-2", 2),
        ("--A*+-B", -6),
        ("1+1=A", 1),
        ("A<>B", 1),
        ("(A>=2)+(A<=2)+(A<2)+(A>2)", 2),
        ("0.1+0.2=0.3", 1),
        ("0.1+0.2>0.3", 0),
        ("=1.5e2+.5+1.", 151.5),
        ("min(B,A,7)+MAX(A)+Max(A,B)", 7),
        ("ABS(A-B)+LN(EXP(A))+SQRT(9)", 6),
        ("IF(C,1)", 0),
        ("IF(TRUE,A,B)+IF(false,A,B)", 5),
        ("IF(C=0,0,A/C)", 0),
        ("IF(C<>0,LN(C),-1)", -1),
        (" a *\n[ b ] ", 6),
    ],
)
def test_values_against_excels_documented_precedence(text, expected):
    assert value(text) == pytest.approx(expected, rel=1e-15)


@pytest.mark.parametrize(
    "text",
    [
        *("1/(1/C)", "MIN(1/C,1)", "MAX(LN(C),1)", "EXP(LN(C))", "(1/C)^0", "1^(1/C)", "C^C"),
        *(
            "(1/C)>1",
            "IF(1/C,1,1)",
            "IF(A,1/C,1)",
            "0*(1/C)",
            "SQRT(-A)",
            "(-A)^0.5",
            "1/EXP(1000)",
        ),
    ],
)
def test_an_error_inside_spoils_the_value_as_in_excel(text):
    assert not math.isfinite(value(text))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("访客数*客单价", ["访客数", "客单价"]),
        ("（访客数）×【客单价（元）】", ["访客数", "客单价（元）"]),
        ("मूल्य*Größe", ["मूल्य", "GRÖSSE"]),
        ("[Price [USD]]*[Conversion %]", ["Price [USD]", "conversion %"]),
        ("[2024]*v1.0", [2024.0, "v1.0"]),
        ("MAX(max,LN)*max", ["Max", "ln"]),
    ],
)
def test_names_in_any_script(text, names):
    assert value(text, (2.0, 3.0), names) == 6


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("A*D", '"D", which is not in names (A, B, C)'),
        ("Unit cost*A", "[brackets]"),
        ("SUM(A,B)", 'calls "SUM"'),
        ("A(B)", "write * to multiply"),
        ("2A", '"A" where an operator'),
        ("A**B", '"*" where a name'),
        ("(A*B", "ends where"),
        ("A*B)", '")" where an operator'),
        ("A*[B", '"["'),
        ("A*0,5", "decimals with a point"),
        ("MIN(A;B)", "with commas"),
        ("MIN()", '")" where a name'),
        ("IF(A)", "IF(test, then, else)"),
        ("LN(A,B)", "give it one"),
        ("A<B<C", "chains comparisons"),
        ("", "ends where"),
        ("__import__('os').getcwd()", "calls"),
    ],
)
def test_a_faulty_model_is_explained(text, reason):
    with pytest.raises(InputError, match=re.escape(reason)):
        Model.of(text, NAMES)


def test_names_must_differ():
    with pytest.raises(InputError, match="twice"):
        Model.of("A", ["A", " a"])


def test_limits_of_length_and_nesting():
    assert value("1+1*(" * MAX_NESTING + "A" + ")" * MAX_NESTING) == 2 + MAX_NESTING
    assert value("A" + "+A" * (MAX_MODEL_LENGTH // 2 - 1)) == MAX_MODEL_LENGTH
    assert value("-" * 8000 + "A") == 2
    with pytest.raises(DomainError, match="nests"):
        value("(" * (MAX_NESTING + 1) + "A" + ")" * (MAX_NESTING + 1))
    with pytest.raises(DomainError, match="characters"):
        value("A" + "+A" * MAX_MODEL_LENGTH)


@pytest.mark.parametrize(
    "text", ["A*B/C", "A^B-C^2", "SQRT(A)*LN(B)+EXP(-C)", "IF(A>B,A,B*C)+MIN(A,C)*ABS(A-B)"]
)
def test_slopes_against_central_differences(text):
    model, at, moves = Model.of(text, NAMES), np.array([2.0, 3, 5]), np.array([0.3, -0.7, 1.1])
    expected = (model(at + 1e-6 * moves) - model(at - 1e-6 * moves)) / 2e-6
    assert model.slope(at, moves) == pytest.approx(expected, rel=1e-7)


EXACT = {"A": Fraction(3, 2), "B": Fraction(-5, 4), "C": Fraction(7)}
STRENGTH = {"+": 1, "-": 1, "*": 2}


def joined(parts):
    """Text with only the parentheses that it needs, its binding strength and its exact value."""
    (left, left_strength, a), symbol, (right, right_strength, b) = parts
    left = left if left_strength >= STRENGTH[symbol] else f"({left})"
    right = right if right_strength > STRENGTH[symbol] else f"({right})"
    return f"{left}{symbol}{right}", STRENGTH[symbol], {"+": a + b, "-": a - b, "*": a * b}[symbol]


@given(
    st.recursive(
        st.sampled_from([(name, 3, number) for name, number in EXACT.items()]),
        lambda inner: (
            st.tuples(inner, st.sampled_from("+-*"), inner).map(joined)
            | inner.map(lambda x: (f"-({x[0]})", 3, -x[2]))
            | st.tuples(inner, inner).map(
                lambda x: (f"MIN({x[0][0]},{x[1][0]})", 3, min(x[0][2], x[1][2]))
            )
        ),
        max_leaves=12,
    )
)
def test_random_expressions_against_exact_fractions(expression):
    text, _, exact = expression
    assert value(text, [float(each) for each in EXACT.values()]) == exact


PIECES = [*"ABC+-*/^%(),<>=[].0 2", "MIN(", "IF(", "LN(", "SQRT(", "1e308", "٣", "²"]
WELL_FORMED = st.recursive(
    st.sampled_from(["A", "B", "C", "0", "2", "0.5", "1e308"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [f"({{}}{symbol}{{}})" for symbol in "+-*/^<="]
            + ["-{}", "{}%", "MAX({},{})", "IF({},{},{})", "LN({})", "SQRT({})", "EXP({})"]
        ),
        inner,
        inner,
        inner,
    ),
    max_leaves=10,
)


@settings(max_examples=400)
@given(WELL_FORMED | st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text())
@pytest.mark.filterwarnings("error")
def test_fuzzed_models_add_up_or_are_refused(text):
    figures = [2.0, 0.0, -3.0], [5.0, 4.0, -1.0], NAMES, text
    methods = "chain", "base", "taylor", "taylor-current", "lmdi"
    for split, *method in [(shapley,), (interactions,), *((decompose, each) for each in methods)]:
        try:
            found = split(*figures, *method)
        except XlfuncsError:
            continue
        assert np.isfinite(found.contribution).all()
        scale = max(abs(found.contribution).max(), found.change.scale)
        assert (found.contribution / 8).sum() == pytest.approx(
            found.change.amount / 8, abs=1e-12 * scale
        )
