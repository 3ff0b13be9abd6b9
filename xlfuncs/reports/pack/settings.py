"""Which column of a sales export or a ledger holds what."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from xlfuncs.cells.ranges import Range
from xlfuncs.cells.settings import Setting, Takes
from xlfuncs.language.messages import N_
from xlfuncs.reports.open_columns import ProposedSettings
from xlfuncs.reports.settings import COLUMNS, PERIOD_CELLS
from xlfuncs.tables.ledger.chart import ChartRow

SALES, LEDGER, _PLANS = N_("Sales"), N_("A ledger"), N_("Budget and forecast")


@dataclass(frozen=True)
class PackSettings(ProposedSettings):
    """`account` makes the pack a P&L. Without it, the pack is one of sales."""

    cell_names: ClassVar[Mapping[str, str]] = PERIOD_CELLS

    by: Annotated[
        Sequence[str],
        Setting(N_("Drill down by"), Takes.COLUMNS, COLUMNS),
        N_("Up to 10 columns to drill down by, in the order of their pages."),
    ] = ()
    fx: Annotated[
        str,
        Setting(N_("Exchange rate"), Takes.COLUMN, COLUMNS),
        N_("Each row's rate into the reporting currency."),
    ] = ""
    currency: Annotated[
        str,
        Setting(N_("Currencies"), Takes.COLUMN, COLUMNS),
        N_("Each row's currency. Needed if an item has several rates in a period."),
    ] = ""
    item: Annotated[
        Sequence[str],
        Setting(N_("Item"), Takes.COLUMNS, SALES),
        N_("What identifies a product. Separate several columns by commas."),
    ] = ()
    item_name: Annotated[
        str, Setting(N_("Item name"), Takes.COLUMN, SALES), N_("The name to show for an item.")
    ] = ""
    quantity: Annotated[
        str,
        Setting(N_("Quantity"), Takes.COLUMN, SALES),
        N_("Units, with returns negative. Without it there is no price or volume."),
    ] = ""
    revenue: Annotated[
        str, Setting(N_("Revenue"), Takes.COLUMN, SALES), N_("Each row's total revenue.")
    ] = ""
    price: Annotated[
        str,
        Setting(N_("Price"), Takes.COLUMN, SALES),
        N_("The price of one unit, in place of the revenue."),
    ] = ""
    cost: Annotated[
        str,
        Setting(N_("Cost"), Takes.COLUMN, SALES),
        N_("Each row's total cost, for the gross margin."),
    ] = ""
    profit: Annotated[
        str,
        Setting(N_("Profit"), Takes.COLUMN, SALES),
        N_("Each row's profit, in place of the cost."),
    ] = ""
    list_price: Annotated[
        str,
        Setting(N_("List price"), Takes.COLUMN, SALES),
        N_("The price of one unit before any discount."),
    ] = ""
    discount: Annotated[
        str,
        Setting(N_("Discount"), Takes.COLUMN, SALES),
        N_("Each row's discount, as a rate or an amount, in place of the list price."),
    ] = ""
    account: Annotated[
        Sequence[str],
        Setting(N_("Account"), Takes.COLUMNS, LEDGER),
        N_('The columns of accounts, from the top level down: "Group, Account".'),
    ] = ()
    amount: Annotated[
        str,
        Setting(N_("Amount"), Takes.COLUMN, LEDGER),
        N_("The amounts, with credits negative, costs negative or all positive."),
    ] = ""
    debit: Annotated[
        str,
        Setting(N_("Debit"), Takes.COLUMN, LEDGER),
        N_("The debits. With the credits, they take the place of the amounts."),
    ] = ""
    credit: Annotated[str, Setting(N_("Credit"), Takes.COLUMN, LEDGER), N_("The credits.")] = ""
    amounts_are: Annotated[
        Literal["movements", "year-to-date"] | None,
        Setting(N_("Amounts are"), Takes.CHOICE, LEDGER),
        N_("Whether each actual amount includes the earlier months of its year."),
    ] = None
    income: Annotated[
        Sequence[str],
        Setting(N_("Income"), Takes.LABELS, LEDGER),
        N_('The groups or accounts that are income, or "none" if all are costs.'),
    ] = ()
    deductions: Annotated[
        Sequence[str],
        Setting(N_("Deductions"), Takes.LABELS, LEDGER),
        N_("Those that lower the income, such as returns."),
    ] = ()
    costs: Annotated[
        Sequence[str],
        Setting(N_("Costs"), Takes.LABELS, LEDGER),
        N_('Those that are costs, or "rest" for all whose type nothing else shows.'),
    ] = ()
    balance_sheet: Annotated[
        Sequence[str],
        Setting(N_("Balance sheet"), Takes.LABELS, LEDGER),
        N_("Those that are not a part of profit."),
    ] = ()
    accounts: Annotated[
        Range | None,
        Setting(N_("Accounts"), Takes.TABLE, LEDGER, columns=ChartRow),
        N_("The type of each account, which outranks what Setup says of its group."),
    ] = None
    subtotals: Annotated[
        str,
        Setting(N_("Subtotals"), Takes.TEXT, LEDGER, option="--subtotal", separator="; "),
        N_(
            'Profit lines, each with the groups that it follows: "Gross profit = Cost of sales; '
            "EBITDA = Staff, Rent\". Blank takes them from the accounts' types."
        ),
    ] = ""
    budget: Annotated[
        str,
        Setting(N_("Budget"), Takes.LABEL, _PLANS),
        N_("The scenario that is the budget, if its name does not say so."),
    ] = ""
    forecast: Annotated[
        str,
        Setting(N_("Forecast"), Takes.LABEL, _PLANS),
        N_("The scenario for the outlook. Blank takes the forecast with the highest number."),
    ] = ""

    @property
    def is_ledger(self) -> bool:
        return bool(self.account) or "account" in self.to_choose

    @property
    def unused(self) -> Collection[str]:
        other_group = SALES if self.is_ledger else LEDGER
        others = [each.name for each in self.declared() if each.setting.group is other_group]
        return [*super().unused, *others]
