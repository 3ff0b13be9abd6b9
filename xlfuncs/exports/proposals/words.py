"""What a column's name says that it holds, in English and Chinese."""

import re
from enum import Enum, auto

from xlfuncs.cells.number_text import CURRENCY
from xlfuncs.tables.column_words import header_words


class Role(Enum):
    UNKNOWN = auto()
    DATE = auto()
    YEAR = auto()
    PART_OF_YEAR = auto()
    REVENUE = auto()
    GROSS = auto()
    AMOUNT = auto()  # of sales, of a ledger, or of anything else
    QUANTITY = auto()
    UNIT_PRICE = auto()
    PRICE = auto()  # of a unit or of the row
    UNIT_COST = auto()
    ROW_COST = auto()
    COST = auto()  # of a unit or of the row
    PROFIT = auto()
    DISCOUNT = auto()
    REFUND = auto()
    TAX = auto()
    FREIGHT = auto()
    DEBIT = auto()
    CREDIT = auto()
    BUDGET = auto()
    FORECAST = auto()
    VISITS = auto()
    ORDERS = auto()  # a count of them
    ITEM_CODE = auto()
    ITEM = auto()
    ORDER = auto()
    CUSTOMER_CODE = auto()
    CUSTOMER = auto()
    SUPPLIER = auto()
    ACCOUNT = auto()
    ACCOUNT_CODE = auto()
    ACCOUNT_GROUP = auto()
    CATEGORY = auto()
    STATUS = auto()
    OTHER_DATE = auto()  # not that of a sale
    OTHER = auto()  # no amount


_CODE = "(id|code|no|nr|num|number|key)"
_SALES = "(sales?|revenues?|rev|turnover)"
_SUM = "(amount|amt|value|total)"
_PRODUCT = "(products?|items?|article|material|stock)"
_MONEY = f"({_SALES}? {_SUM}?|(销售|收入)?(金?额|数|值)?)"
# The first that matches the whole name counts. Spaces do not, so ORDERDATE is "order date".
_NAMES = {
    Role.OTHER_DATE: ".*(birth|expiry|due date|生日|出生|到期).*|dob",
    Role.OTHER: ".*tax rate.*",
    Role.YEAR: "(fiscal|financial|calendar|order|sales)? (year|yr) (id)?|fy|(会计)?年[份度]?",
    Role.PART_OF_YEAR: f"(fiscal|order|sales)? (month|quarter|qtr|period) ({_CODE}|name)?"
    "|月[份度]?|季度|(会计)?期间",
    Role.DATE: ".*date (key|id|time)?|year month|day|.*(日期|年月)",
    Role.BUDGET: f"(budget(ed)?|plan(ned)?|target|预算|目标|计划) {_MONEY}"
    f"|{_MONEY} (budget|plan|target|预算|目标|计划)",
    Role.FORECAST: f"(forecast|预测) {_MONEY}|{_MONEY} (forecast|预测)",
    Role.REVENUE: f"(actual|total|net|weekly|monthly|daily)? {_SALES} ({_SUM}|actual)?"
    "|(实际|净|总)?(销售(金?额|收入|净额|总额)|营业额|营业收入|营收)",
    Role.GROSS: f"gross ({_SALES} {_SUM}?|{_SUM})|gmv|应收金额|原价金额",
    Role.AMOUNT: f"(actual|total|net|line|order|invoice|transaction|sub|grand)? {_SUM} {_SUM}?"
    "|actuals?|(total|ext|extended) price"
    "|(实际|总|订单|交易|成交|实收|实付|合计)?金额|交易额|成交额|总价|(本期)?发生额|实际[数值]?",
    Role.QUANTITY: "(sales|order|total|actual)? (quantity|qty|units|volume) (sold|ordered)?"
    "|(transaction|line item) (quantity|qty)|(销售|购买|订购|商品)?数量|销售?量|件数",
    Role.UNIT_PRICE: "(net)? unit (selling|sales?)? price|price (each|per unit)|(销售|商品)?单价",
    Role.PRICE: "(sales?|selling|(line)? item|product|net)? price|(销售|商品)?价格|售价|成交价",
    Role.UNIT_COST: "unit cost|cost (each|per unit)|单位成本|成本单价",
    Role.ROW_COST: "(total|line) (product)? costs?|cogs|cost of (sales|goods (sold)?)"
    "|(总|销售|营业)成本|成本金?额",
    Role.COST: "(actual|product|item|standard)? costs?|cost price|成本价?|进货?价",
    Role.PROFIT: "(total|gross)? profit|毛利[润额]?|利润额?",
    Role.DISCOUNT: ".*(discount|rebate|折扣|优惠|折让).*",
    Role.REFUND: ".*(refund|returns|退款|退货).*",
    Role.TAX: rf"(total|sales)? (tax(es)?|vat|gst) {_SUM}? \d*|税[额金]",
    Role.FREIGHT: f"(freight|shipping|postage|delivery) ({_SUM}|costs?|fees?|charges?)?|运费|邮费",
    Role.DEBIT: f"(debits?|dr) {_SUM}?|(本期)?借方?(金额|发生额)?",
    Role.CREDIT: f"(credits?|cr) {_SUM}?|(本期)?贷方?(金额|发生额)?",
    Role.VISITS: "visits|visitors|sessions|访客数|访问量",
    Role.ORDERS: "orders|transactions|订单[数量]",
    Role.ITEM_CODE: f"{_PRODUCT} {_CODE}|sku {_CODE}?|(商品|产品|物料|存货)(编[码号]|代码|id)|货号",
    Role.ITEM: f"{_PRODUCT} (name|description)?|(商品|产品|物料|存货)(名称?)?|品名",
    Role.ORDER: f"(sales)? (order|invoice|transaction|receipt) {_CODE}?"
    "|(销售)?(订单|发票|单据)(编?号|编码|id)|订单|单号",
    Role.CUSTOMER_CODE: f"(customer|cust|client|user) {_CODE}|(客户|顾客|会员|用户)(编?号|编码|id)",
    Role.CUSTOMER: "(customer|client) (name)?|(客户|顾客)(名称|姓名)?",
    Role.SUPPLIER: f"(supplier|vendor) ({_CODE}|name)?|供应商(名称)?",
    Role.ACCOUNT_CODE: f"(gl)? (account|acct) {_CODE}|科目(编[码号]|代码)",
    Role.ACCOUNT: "(gl|ledger|distribution)? (account|acct|cost element) (full)? "
    "(name|description)?|(会计|明细)?科目(名称|全称)?",
    Role.ACCOUNT_GROUP: "(account|cost element) (group|type|class|category)|section"
    "|科目(类别|类型|分类)|一级科目",
    Role.CATEGORY: f"{_PRODUCT}? (sub)? category|{_PRODUCT} (line|type|group|family)|group"
    "|(商品|产品)?(类别|品类|分类|[大中小]类)(名称)?|(销售)(区域|渠道)",
    Role.STATUS: ".*(status|状态)",
}
# Not compiled here, as that would slow the start of every command.
_PATTERNS = {role: names.replace(" ", "") for role, names in _NAMES.items()}
_OTHER = re.compile(
    rf"(.* )?({_CODE}|age|rating|score|zip|postal code|phone|week|weekday|hour|time|index"
    r"|margin|percent|percentage|pct|variance|balance|latitude|longitude)"
    r"|.*(编号|编码|代码|序号|工号|年龄|电话|余额|率|时段|%)"
)
_UNIT = re.compile(rf"(?<![a-z]){CURRENCY}(?![a-z])|\((?:[万千亿]?元|人民币)\)", re.IGNORECASE)
_CANCELLED = re.compile(r"cancel|void|refund|return|unpaid|failed|取消|作废|关闭|退[款货]|未[付支]")


def role_of(header: str) -> Role:
    words = header_words(header).replace("（", "(").replace("）", ")")
    letters = re.sub(r"\W", "", _UNIT.sub("", words))
    role = next((x for x, names in _PATTERNS.items() if re.fullmatch(names, letters)), Role.UNKNOWN)
    if "%" in words and role not in (Role.DISCOUNT, Role.TAX):
        return Role.OTHER
    return Role.OTHER if role is Role.UNKNOWN and _OTHER.fullmatch(words) else role


def is_cancelled(status: str) -> bool:
    return bool(_CANCELLED.search(status.casefold()))
