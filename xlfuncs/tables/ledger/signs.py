"""Which way a ledger's signs run: credits negative, costs negative, or all positive."""

from collections.abc import Sequence

import numpy as np

from xlfuncs.cells.numbers import quoted
from xlfuncs.core.arrays import Bools, Floats, first_rows
from xlfuncs.core.errors import Problem, TableError
from xlfuncs.core.questions import Choice, Question, ask
from xlfuncs.language.messages import _
from xlfuncs.tables.dataset import Dataset
from xlfuncs.tables.ledger.account_list import AccountList
from xlfuncs.tables.ledger.account_types import AccountType
from xlfuncs.tables.ledger.chart import name_of
from xlfuncs.tables.settings import Check
from xlfuncs.tables.unnamed_columns import OR_ADD

# Recharges and refunds are ordinary up to this share of the costs.
_MAX_CREDITS = 0.5
_SAMPLED_ROWS = 1000


class Signs:
    """Each scenario has its own, as a budget is often typed as positive numbers beside a ledger."""

    def __init__(
        self,
        accounts: AccountList,
        types: Sequence[AccountType | None],
        amounts: Floats,
        rows: Bools,
    ) -> None:
        self._accounts, dataset = accounts, accounts.dataset
        self._scenarios = dataset.index.scenario_labels.codes + 1
        count = len(dataset.scenarios) + 1
        cells = self._scenarios.astype(np.int64) * len(types) + accounts.of_row
        sums = np.bincount(cells[rows], np.nan_to_num(amounts[rows]), count * len(types))
        # A row for each scenario, and a column for each account.
        self._sums = sums.reshape(count, len(types))
        self._is_deduction = np.array([kind is AccountType.DEDUCTION for kind in types])
        self._is_income = np.array([bool(kind and kind.is_income) for kind in types])
        self._is_cost = np.array([bool(kind and kind.is_cost) for kind in types])
        self._income = self._sums @ (self._is_income & ~self._is_deduction)
        self._costs = self._sums @ self._is_cost

    def side_of(self, account: int) -> AccountType | None:
        """Income or cost, if the signs show it in every scenario that has the account."""
        sums = self._sums[:, account]
        if ((sums != 0) & (self._income * self._costs >= 0)).any():
            return None
        return AccountType.INCOME if sums @ np.sign(self._income) > 0 else AccountType.OTHER_COST

    def of_rows(self) -> Floats:
        """What turns each amount into its effect on profit."""
        income, costs = (np.where(x < 0, -1.0, 1.0)[:, None] for x in (self._income, self._costs))
        signs = np.where(self._is_income, income, -costs)
        # Among positive amounts, a deduction may be written with a minus sign or without.
        unsigned = (self._income * self._costs >= 0)[:, None] & self._is_deduction
        signs = np.where(unsigned, np.where(self._sums < 0, 1.0, -1.0), signs)
        return np.asarray(signs[self._scenarios, self._accounts.of_row])

    def require_plausible(self) -> None:
        balanced = np.abs(self._sums.sum(axis=1)) < 1e-9 * np.abs(self._income)
        if balanced.any():
            problem = "The amounts add up to zero, as if the balance sheet were among the costs"
            remedy = f"name its accounts as {{balance_sheet}}, {Check.SIGNS.or_accept}"
            raise TableError(Problem.SIGNS, problem, remedy)
        for costs in self._sums * self._is_cost * np.where(self._costs < 0, -1, 1)[:, None]:
            if -costs[costs < 0].sum() > _MAX_CREDITS * costs[costs > 0].sum():
                paths = self._accounts.paths
                one, other = (quoted(name_of(paths[at])) for at in (costs.argmax(), costs.argmin()))
                problem = f"{one} and {other} are both taken as costs, but have opposite signs"
                remedy = f"name all income in {{income}}, {Check.SIGNS.or_accept}"
                raise TableError(Problem.SIGNS, problem, remedy)

    def unsigned_deductions(self) -> list[int]:
        """Income that one scenario's signs subtract, and that another would add."""
        relative = self._sums * np.sign(self._income)[:, None]
        is_unsigned = self._income * self._costs > 0
        differs = (relative < 0).any(axis=0) & (relative[is_unsigned] > 0).any(axis=0)
        found: list[int] = np.flatnonzero(differs & self._is_income & ~self._is_deduction).tolist()
        return found


def ask_about_unsigned_amounts(accounts: AccountList, column: str) -> None:
    """Debits and credits of one sign would be added, where one should reverse the other."""
    dataset = accounts.dataset
    amounts = dataset.numbers[column]
    for name in _debit_columns(dataset, amounts):
        text = _(
            "Column {amount} has debits and credits with the same sign, and {debit} has one of the "
            "two. Should they offset each other?",
            amount=quoted(column),
            debit=quoted(name),
        )
        choices = [Choice(_("Yes"), "debit", name), Choice(_("No"), "accept", Check.SIGNS)]
        ask(Question(Problem.SIGNS, text, choices))
    for name, sides in dataset.unnamed.debit_columns(dataset.settings.add_across):
        first, second = (
            accounts.sums(amounts, dataset.entries & (sides.codes == x)) for x in (0, 1)
        )
        if first.sum() * second.sum() > 0 and (both := (first != 0) & (second != 0)).any():
            account = quoted(name_of(accounts.paths[int(both.argmax())]))
            problem = f"Column {quoted(name)} gives {account} debits and credits of the same sign"
            raise TableError(Problem.SIGNS, problem, f"make the credits negative, {OR_ADD}")


def _debit_columns(dataset: Dataset, amounts: Floats) -> list[str]:
    """The first of two columns between which each amount stands, in one or in the other."""
    rows = first_rows(dataset.entries & (amounts != 0), _SAMPLED_ROWS)
    holding = {}
    for name, cells in dataset.unnamed.cells.items():
        numbers = np.nan_to_num(cells[rows].numbers)
        has_it = numbers == amounts[rows]
        if has_it.any() and not has_it.all() and (has_it | (numbers == 0)).all():
            holding[name] = has_it
    pairs = (one for one in holding for other in holding if (holding[one] ^ holding[other]).all())
    return [*pairs][:1] if (amounts[rows] > 0).all() else []
