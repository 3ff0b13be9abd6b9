"""Actual, budget, forecast and prior year: the words for them, and columns that hold them."""

import re
from collections.abc import Hashable, Sequence
from enum import IntEnum

from xlfuncs.core.labels import label_key, label_keys


class ScenarioKind(IntEnum):
    """In the order in which they are listed and compared."""

    PRIOR = 1
    BUDGET = 2
    FORECAST = 3
    ACTUAL = 4


PLANS = (ScenarioKind.BUDGET, ScenarioKind.FORECAST)

_WORDS = {
    ScenarioKind.PRIOR: "prior|previous|last|py|ly|vorjahr|上年|去年",
    ScenarioKind.BUDGET: "budget(?:ed|s)?|plan(?:ned)?|targets?|bud|bdgt?|bgt|aop|pl|bu|soll"
    "|presupuesto|ppto|预算[数值]?|计划|予算",
    ScenarioKind.FORECAST: "(?:re)?forecasts?|outlook|estimate|projected|fc|fcst|le|rf|prognose"
    "|预测",
    ScenarioKind.ACTUAL: "actuals?|act|ac|ist|réel|réalisé|实际[数值]?|実績",
}
_PATTERNS = {
    kind: re.compile(rf"(?<![^\W\d_])(?:{words})(?![^\W\d_])") for kind, words in _WORDS.items()
}
# Labels that put two periods in order, and name no scenario.
_EARLIER = re.compile(r"\b(?:before|old|base|baseline)\b")
_LATER = re.compile(r"\b(?:current|this|cy|ty|after|new)\b")
_YEAR = re.compile(r"(?<![a-z])(?:fy|cy|year|ytd)(?![a-z])|[\d\W_]+")
_HAPPENED = re.compile(r"reale?s?|reali[sz]ed|reported|booked|sales|revenue")
_SAYS_ACTUAL = re.compile(r"(?<![^\W\d_])actuals?(?![^\W\d_])")
# In a longer list, a label such as "Actual freight" is an account or a product.
_FEW = 6
_HEADER = re.compile(r"scenario|szenario|version|场景|版本")


def kind_of(label: Hashable) -> ScenarioKind | None:
    """The kind that a word in the label names, as in FY25 Budget or LE1."""
    key = label_key(label)
    return next((kind for kind, words in _PATTERNS.items() if words.search(key)), None)


def rank_of(label: Hashable) -> int:
    """From 1 for a prior period, through budget and forecast, to actuals; 0 for any other label."""
    key = label_key(label)
    later = ScenarioKind.ACTUAL if _LATER.search(key) else 0
    return kind_of(key) or (ScenarioKind.PRIOR if _EARLIER.search(key) else later)


def named_kind(label: Hashable) -> ScenarioKind | None:
    """As `kind_of`, if the label says nothing else but a year or a number."""
    word = _YEAR.sub("", label_key(label))
    return next((kind for kind, words in _PATTERNS.items() if words.fullmatch(word)), None)


def names_versions(header: str) -> bool:
    return bool(_HEADER.search(label_key(header)))


def are_scenarios(header: str, values: Sequence[Hashable]) -> bool:
    """Whether the words alone show that a column tells scenarios apart.

    That is for plans which do not repeat the labels of the actuals, and for long lists of them.
    The word for actuals gives it away, whatever the others are called. An abbreviation, which may
    be a state or an airport, takes a second scenario; so does Budget, which may be a price range.
    """
    kinds = {key: named_kind(key) for key in label_keys(values)}
    if any(kind is ScenarioKind.ACTUAL and _is_spelled_out(key) for key, kind in kinds.items()):
        return True
    if len(kinds) <= _FEW and any(map(_SAYS_ACTUAL.search, kinds)):
        return True
    found = list(filter(None, kinds.values()))
    if "scenario" in label_key(header) or (found and names_versions(header)):
        return True
    if found and len(kinds) <= _FEW and any(map(_HAPPENED.fullmatch, kinds)):
        return True
    if found and len(kinds) == 1:  # beside rows that leave the column blank
        return _is_spelled_out(*kinds) and found != [ScenarioKind.PRIOR]
    # Plan 1 and Plan 2 may be tariffs, and BU1 and BU2 business units.
    versions = sum(bool(re.search("budget|forecast", key)) for key in kinds if kinds[key]) > 1
    return (len(set(found)) > 1 or versions) and 2 * len(found) >= len(kinds)


def _is_spelled_out(key: str) -> bool:
    word = _YEAR.sub("", key)
    return len(word) > 3 or not word.isascii()
