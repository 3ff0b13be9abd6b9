"""What the words of a column say: that it holds currencies, measures or parts of a business."""

import re
from collections.abc import Hashable, Sequence
from functools import cache

from babel import Locale

from xlfuncs.cells.number_text import CURRENCY
from xlfuncs.core.labels import label_key, label_keys
from xlfuncs.tables.unnamed_columns import is_count

_CURRENCY_NAMES = "dollar|euro|yen|pound|sterling|franc|yuan|renminbi|rupee|peso|kron[ae]r?|zloty"
_CURRENCY = re.compile(rf"{CURRENCY}|(?:[\w.]+ ){{0,2}}(?:{_CURRENCY_NAMES})s?", re.IGNORECASE)
_CURRENCY_HEADER = re.compile(r"currency|\bccy\b|\bcurr?\b|währung|devise|moneda|币种|币别|货币")
_CONVERTED = re.compile(rf"(?<![a-z]){CURRENCY}(?![a-z])|reporting|group|converted", re.IGNORECASE)
_MONEY = re.compile(r"(?:net |gross )?(?:revenue|sales|turnover|amount|costs?|cogs)\W*")
_INCOME = re.compile(
    r"(?:income|revenue|receipt)s?|einnahmen?|ertrag|erträge|(?:ingreso|recette|receita)s?|收入"
)
_COSTS = re.compile(
    r"(?:expense|expenditure|cost)s?|cogs|opex|spending|ausgaben?|aufwand|aufwendungen"
    r"|(?:gasto|dépense|despesa)s?|支出|成本|费用"
)
_PARTS_HEADER = re.compile(
    r"(?:(?:sales|ship|store|customer|product) )?"
    r"(?:country|region|state|city|market|territory|area|site|location|store|shop|branch|warehouse"
    r"|channel|method|retailer|platform|device|segment|customer|client|product|item|sku|brand"
    r"|department|dept|division|team|entity|company|business unit|cost cent(?:er|re)"
    r"|group|tariff|tier|range|gender|colou?r|size)"
    r"(?: (?:name|code|id))?"
    r"|land|país|pays|región|tienda|canal|producto|produkt|produit|cliente|kunde|filiale"
    r"|(?:国家|地区|区域|省份|城市|门店|店铺|渠道|平台|客户|产品|商品|品类|品牌|部门|仓库|柜台)(?:名称)?"
)
_PART = re.compile(
    r"north|south|east|west|central|web|app|online|offline|retail|wholesale|mobile|desktop"
    r"|(?:free|starter|basic|standard|plus|pro|premium|business|enterprise)(?: plan)?"
    r"|debit|credit|dr|cr|借|贷|线上|线下"
)


def header_words(header: str) -> str:
    """NetAmountUSD and net_amount_usd are both "net amount usd"."""
    return label_key(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", header))


def names_parts(header: str) -> bool:
    """Whether it heads parts of a business, such as its countries, which add up."""
    return bool(_PARTS_HEADER.fullmatch(header_words(header)))


def are_parts(values: Sequence[Hashable]) -> bool:
    return all(map(_PART.fullmatch, label_keys(values)))


def are_currencies(header: str, values: Sequence[Hashable]) -> bool:
    if _CURRENCY_HEADER.search(header_words(header)):
        return all(isinstance(each, str) for each in values)
    return all(map(_is_currency, label_keys(values)))


def is_in_one_currency(amount: str) -> bool:
    """An amount headed Sales USD is, whatever the customers paid in."""
    return bool(_CONVERTED.search(amount) or _CONVERTED.search(header_words(amount)))


def mixes_measures(amount: str, values: Sequence[Hashable]) -> bool:
    """Whether some of the values name money, and others a count such as Units."""
    keys = label_keys(values)
    has_money = label_key(amount) in keys or any(map(_MONEY.fullmatch, keys))
    return has_money and 0 < sum(map(is_count, keys)) < len(keys)


def income_and_costs(values: Sequence[Hashable]) -> tuple[list[int], list[int]] | None:
    """The places of the values that name each, if there are both."""
    income, costs = (
        [at for at, key in enumerate(label_keys(values)) if words.fullmatch(key)]
        for words in (_INCOME, _COSTS)
    )
    return (income, costs) if income and costs else None


def _is_currency(key: str) -> bool:
    return bool(_CURRENCY.fullmatch(key)) or (not key.isascii() and key in _chinese_currencies())


@cache
def _chinese_currencies() -> set[str]:
    return set(Locale("zh").currencies.values())
