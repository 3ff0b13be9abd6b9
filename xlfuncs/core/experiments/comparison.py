"""What every comparison of two arms reports, whichever test it uses."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np

from xlfuncs.core import normal
from xlfuncs.core.alternative import Alternative, p_value_of
from xlfuncs.core.arrays import Truths, Values
from xlfuncs.core.elementwise import Texts
from xlfuncs.core.experiments.flags import Flag, Flags, sentences

# A result that the data does not determine is NaN, which is no cause for a warning.
quietly = np.errstate(all="ignore")


class Comparison(ABC):
    """A test of treatment minus control. Each result is computed when it is first read.

    The limits hold exactly the margins that the test does not reject at `alpha`.
    """

    alpha: Values
    alternative: Alternative
    margin: Values
    n_control: Values
    n_treatment: Values
    control: Values
    treatment: Values
    difference: Values

    def at(self, **hypothesis: Values | Alternative) -> Self:
        """The same test with another `alpha`, `alternative` or `margin`. Arrays broadcast."""
        return cast(Self, replace(cast(Any, self), **hypothesis))

    @property
    @abstractmethod
    def se(self) -> Values:
        """The standard error that the test uses."""

    @property
    @abstractmethod
    def z(self) -> Values:
        """The normal score that has the test's p-value, positive above the margin."""

    @property
    @abstractmethod
    def ci_low(self) -> Values: ...

    @property
    @abstractmethod
    def ci_high(self) -> Values: ...

    @property
    @abstractmethod
    def lift_low(self) -> Values: ...

    @property
    @abstractmethod
    def lift_high(self) -> Values: ...

    @property
    @abstractmethod
    def flags(self) -> Flags: ...

    @property
    def p_value(self) -> Values:
        return p_value_of(self.z, self.alternative, normal.cdf)

    @property
    @abstractmethod
    def textbook_p_value(self) -> Values:
        """That of Welch's test, or of the score test of two rates, with no correction."""

    @property
    def p_textbook(self) -> Values:
        """Its name as a formula's output."""
        return self.textbook_p_value

    @property
    @quietly
    def lift(self) -> Values:
        """Over the control's absolute value, so that a rise is always a positive lift."""
        return self.difference / np.where(self.control == 0, np.nan, np.abs(self.control))

    def flagged(self, *flags: Flag) -> Truths:
        """Whether any of these flags is set, for each element."""
        found: Truths = np.zeros(np.shape(self.difference), dtype=bool)
        for flag in flags:
            found = found | self.flags.get(flag, False)
        return found

    @property
    def too_thin(self) -> Truths:
        """Where the data is too thin for any test, so that the p-value and limits are NaN."""
        return self.flagged(Flag.TOO_FEW_UNITS, Flag.TOO_SKEWED, Flag.NO_VARIATION)

    @property
    def outlier(self) -> Truths:
        return self.flagged(Flag.OUTLIER)

    @cached_property
    def note(self) -> Texts:
        return sentences(self.flags)
