"""Checks that several families of methods share. Each is written so that NaN fails it."""

from typing import get_args

from xlfuncs.core.arrays import Values
from xlfuncs.core.errors import InputError, require

# Beyond this, one more user no longer changes a power in double precision.
MAX_SIZE = 10**12


def require_choice(name: str, word: str, literal: object) -> None:
    if word not in get_args(literal):
        raise InputError(f'{name} cannot be "{word}"; choose from {", ".join(get_args(literal))}.')


def require_alpha(alpha: Values) -> None:
    # More than a half is a confidence level typed in alpha's place.
    require(
        (alpha > 0) & (alpha <= 0.5), "alpha must be above 0 and at most 0.5; enter 5% as 0.05."
    )


def require_confidence(confidence: Values) -> None:
    # Less than a half is alpha typed in the confidence level's place.
    require(
        (confidence >= 0.5) & (confidence < 1),
        "confidence must be at least 0.5 and below 1; enter 95% as 0.95.",
    )
