"""Arguments that mean the same in every formula that takes them."""

from typing import Annotated, TypeAlias

from xlfuncs.core.alternative import Alternative
from xlfuncs.core.arrays import Values
from xlfuncs.language.catalogue import LanguageCode

_ALPHA = "The false-positive rate that you accept, as a fraction."
_CONFIDENCE = "The confidence level of the interval, as a fraction."

# The first of each pair may be a range, and makes its formula broadcast.
Alpha: TypeAlias = Annotated[Values, _ALPHA]
OneAlpha: TypeAlias = Annotated[float, _ALPHA]
Confidence: TypeAlias = Annotated[Values, _CONFIDENCE]
OneConfidence: TypeAlias = Annotated[float, _CONFIDENCE]

Sides: TypeAlias = Annotated[
    Alternative, "What the test looks for: any difference, a higher treatment or a lower one."
]
Margin: TypeAlias = Annotated[
    Values,
    'The difference to beat, in a one-sided test. With "greater", above 0 tests superiority '
    "and below 0 non-inferiority.",
]
Correction: TypeAlias = Annotated[
    bool, "TRUE applies the continuity correction, which makes the test more cautious."
]
SentenceLanguage: TypeAlias = Annotated[LanguageCode, "The language of the sentences."]
