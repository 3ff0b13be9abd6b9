"""The default z-test's true power, summed over the outcomes of both arms."""

import numpy as np

from xlfuncs.core.alternative import Alternative, critical_z, direction
from xlfuncs.core.arrays import Floats, Truths, Values
from xlfuncs.core.elementwise import first_whole
from xlfuncs.core.errors import require
from xlfuncs.core.experiments.checks import whole
from xlfuncs.core.experiments.rates import Rates
from xlfuncs.core.experiments.ztest import ZTest

MAX_EXACT_DESIGNS = 5_000
# Over both arms of all the designs. One design with 10^10 users an arm has under 2 million.
MAX_EXACT_OUTCOMES = 10_000_000


def exact_power(
    rates: Rates, alpha: Values, alternative: Alternative, margin: Values, correction: bool
) -> Values:
    sizes = whole("n_control", rates.n_control), whole("n_treatment", rates.n_treatment)
    designs = np.broadcast(*rates[:2], *sizes, alpha, margin)
    outcomes = 2 * (_reach(rates.control, sizes[0]) + _reach(rates.treatment, sizes[1]))
    require(
        designs.size <= MAX_EXACT_DESIGNS
        and np.broadcast_to(outcomes, designs.shape).sum() <= MAX_EXACT_OUTCOMES,
        f'method "exact" takes up to {MAX_EXACT_DESIGNS:,} designs with {MAX_EXACT_OUTCOMES:,} '
        'likely outcomes in all; pass fewer, or use "auto".',
    )
    # A fall in the treatment is a rise with the arms swapped.
    signs = (1, -1) if alternative == "two-sided" else (direction(alternative),)
    powers = [
        sum(
            _chance_of_rise(
                Rates(*arms) if sign > 0 else Rates(*arms).swapped(),
                level / len(signs),
                sign * null,
                correction,
            )
            for sign in signs
        )
        for *arms, level, null in designs
    ]
    return np.array(powers, dtype=np.float64).clip(max=1).reshape(designs.shape)[()]


def _chance_of_rise(rates: Rates, alpha: float, margin: float, correction: bool) -> float:
    """The statistic grows with the treatment's count, so each control count has a threshold."""
    control_counts, control_chances = _binomial(rates.control, rates.n_control)
    treatment_counts, treatment_chances = _binomial(rates.treatment, rates.n_treatment)
    control = control_counts / rates.n_control
    z = critical_z(alpha, "greater")

    def rejects(count: Values, control: Values) -> Truths:
        observed = Rates(control, count / rates.n_treatment, *rates[2:])
        return ZTest(observed, alpha, "greater", margin, "auto", correction).z > z

    least, most = treatment_counts[0], treatment_counts[-1]
    guess = control + margin + z * rates.score_se(margin) + correction * rates.continuity()
    thresholds = first_whole(rejects, [control], (least - 1, most + 1), guess * rates.n_treatment)
    at_least = np.append(np.cumsum(treatment_chances[::-1])[::-1], 0.0)
    return float(control_chances @ at_least[np.asarray(thresholds - least, dtype=np.intp)])


def _reach(rate: Values, n: Values) -> Values:
    """Counts further than this from the mean have a chance below 1e-16."""
    spread: Values = np.sqrt(n * rate * (1 - rate))
    return 9 * spread + 25


def _binomial(rate: Values, n: Values) -> tuple[Floats, Floats]:
    """The likely counts, and their chances, each from the one before to keep large n precise."""
    if rate in (0, 1):
        return np.array([rate * n]), np.ones(1)
    mean, reach = np.rint(n * rate), np.ceil(_reach(rate, n))
    counts = np.arange(np.maximum(mean - reach, 0.0), np.minimum(mean + reach, n) + 1)
    steps = np.log((n - counts[:-1]) / counts[1:] * (rate / (1 - rate)))
    logs = np.append(0.0, np.cumsum(steps))
    chances = np.exp(logs - logs.max())
    return counts, chances / chances.sum()
