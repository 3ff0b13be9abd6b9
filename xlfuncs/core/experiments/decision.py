"""What to do after a single test, given its p-value. `rule` decides a whole experiment."""

import numpy as np

from xlfuncs.core.arrays import Values
from xlfuncs.core.checks import require_alpha
from xlfuncs.core.elementwise import Texts
from xlfuncs.core.errors import require
from xlfuncs.core.experiments.rule import NEARLY


def decide(
    p_value: Values,
    effect: Values,
    min_effect: Values,
    alpha: Values = 0.05,
    guardrail_breached: bool = False,
    progress: Values | None = None,
) -> Texts:
    """One of stop, keep_running, iterate, ship and inconclusive, for each test.

    It weighs statistical and practical significance as Kohavi, Tang and Xu (2020) do in
    "Trustworthy Online Controlled Experiments", chapter 2.

    Args:
        p_value: The test's p-value.
        effect: The observed gain, where higher is better.
        min_effect: The smallest gain worth shipping.
        alpha: The level that p_value must be below.
        guardrail_breached: Whether a metric that must not suffer did.
        progress: The share of the planned sample collected so far, if a size was planned.

    >>> decide(0.0001, 0.009, np.array([0.005, 0.012])).tolist()
    ['ship', 'iterate']
    """
    require((p_value >= 0) & (p_value <= 1), "p_value must be from 0 to 1; enter a test's p-value.")
    require(np.isfinite(effect), "effect must be a number; enter the observed difference.")
    require(
        min_effect >= 0,
        "min_effect cannot be negative; where lower is better, change the sign of effect instead.",
    )
    require_alpha(alpha)
    if progress is not None:
        require(progress >= 0, "progress cannot be negative; enter the share collected so far.")
    # The first rule that holds decides.
    rules = [
        (guardrail_breached, "stop"),
        (progress is not None and progress < NEARLY, "keep_running"),
        (p_value >= alpha, "keep_running" if progress is None else "inconclusive"),
        (effect <= 0, "stop"),
        (effect < min_effect * NEARLY, "iterate"),
        (True, "ship"),
    ]
    conditions, words = zip(*rules, strict=True)
    decisions: Texts = np.array(words, dtype=object)[np.argmax(np.broadcast_arrays(*conditions), 0)]
    return decisions
