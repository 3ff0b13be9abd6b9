"""The columns of a pack, where the command does not name both its periods and its amounts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlfuncs.cells.columns import TypedColumns
from xlfuncs.cells.numbers import is_blank
from xlfuncs.cells.ranges import MAX_TITLE_ROWS
from xlfuncs.core.labels import label_text
from xlfuncs.core.questions import Choice
from xlfuncs.exports.editing import require_rows
from xlfuncs.exports.export_file import ColumnTypes
from xlfuncs.exports.finance_file import FinanceFile
from xlfuncs.exports.headings import comparable, heading_of, heading_text
from xlfuncs.exports.plans import PlanSource
from xlfuncs.exports.proposals.labels import propose_drill_downs, propose_scenario
from xlfuncs.exports.proposals.ledger import is_ledger, propose_accounts, propose_amounts
from xlfuncs.exports.proposals.period import propose_period
from xlfuncs.exports.proposals.proposal import Proposal
from xlfuncs.exports.proposals.sales import ledger_note, propose_item, propose_sales
from xlfuncs.exports.proposals.words import Role
from xlfuncs.exports.source import Source
from xlfuncs.language.messages import _
from xlfuncs.reports.pack.settings import PackSettings
from xlfuncs.tables.column_profile import column_profiles, is_date, is_number
from xlfuncs.tables.table import Column, Table

# For a statement with its months across, which may have neither heading.
_ACCOUNT, AMOUNT = "Account", "Amount"
_PLAN_ROLES = {"budget": Role.BUDGET, "forecast": Role.FORECAST}


def propose_pack(
    source: Source, settings: PackSettings, plans: Sequence[PlanSource]
) -> tuple[Proposal[PackSettings], PackSettings, Sequence[PlanSource]]:
    """Asks any questions, and returns the settings and the plans to go on with."""
    proposal = _proposal(source, settings)
    if proposal.columns and not {"revenue", "amount"} & {*proposal.questions}:
        plans = [_with_column(proposal, plan) for plan in plans]
    settings = proposal.asked()
    # A plan's rows are written under the columns that were guessed, where no answer finds them.
    for plan in plans:
        subjects = ["revenue", "amount", *(["period", "account"] if plan.is_elsewhere else [])]
        if plan.is_elsewhere or plan.columns or proposal.column(plan.label):
            for subject in filter(proposal.questions.__contains__, subjects):
                raise proposal.questions[subject]
    return proposal, settings, plans


def _proposal(source: Source, given: PackSettings) -> Proposal[PackSettings]:
    has_sales = given.revenue or (given.price and given.quantity)
    has_amounts = given.amount or (given.debit and given.credit)
    is_answered = all(map(given.is_chosen, given.to_choose))
    # The answers to a first run's questions must not cost the pack its items.
    is_whole = (has_sales and (given.item or given.by)) or (given.account and has_amounts)
    if given.period and is_whole and is_answered:
        return Proposal(given)
    file = FinanceFile.read(source, given)
    across = _labels_of_months_across(source.name, file.cells)
    if (has_sales or given.account) and (across or file.across):
        return Proposal(given)
    if given.account and given.period and file.has(AMOUNT) and not (given.debit or given.credit):
        return Proposal(given)
    if across:
        return _of_months_across(across, given)
    table = source.table(ColumnTypes({}, {}, {}))
    require_rows(table)
    proposal = Proposal(given, column_profiles(table, source.reading.decimal))
    propose_period(proposal)
    propose_scenario(proposal)
    if is_ledger(proposal):
        propose_accounts(proposal)
        propose_amounts(proposal)
        propose_drill_downs(proposal)
    elif proposal.columns:
        propose_sales(proposal, source.left_out)
    return proposal


def _of_months_across(labels: Table, given: PackSettings) -> Proposal[PackSettings]:
    proposal = Proposal(given, column_profiles(labels))
    if is_ledger(proposal):
        propose_accounts(proposal)
        return proposal
    # Nothing names the numbers, which may as well be costs or units.
    choice = Choice(_("The columns of the periods"), "revenue", AMOUNT)
    proposal.choose("revenue", [choice], sure=False, note=ledger_note(proposal))
    propose_item(proposal)
    propose_drill_downs(proposal)
    return proposal


def _labels_of_months_across(name: str, cells: TypedColumns) -> Table | None:
    """The columns left of the periods, if a row above all the numbers has several of those."""
    rows = [*cells[:MAX_TITLE_ROWS]]
    for top, row in enumerate(rows[:-1]):
        found = {at: x for at, cell in enumerate(row) if (x := heading_of(heading_text(cell)))}
        if any(is_number(cell) for at, cell in enumerate(row) if at not in found):
            return None
        places = [*comparable(found)]
        if len(places) > 1 and not any(is_date(rows[top + 1][at]) for at in places):
            # In a header of two rows, a name may stand in the upper one.
            above = rows[top - 1] if top and sum(map(bool, rows[top - 1])) > 1 else row
            names = [label_text(y if is_blank(x) else x) for x, y in zip(row, above, strict=True)]
            names = [names[0] or _ACCOUNT, *names[1 : min(found)]] if min(found) else []
            columns = [Column(x, cells.columns[at][top + 1 :]) for at, x in enumerate(names)]
            return Table.of_columns(name, columns) if columns else None
    return None


def _with_column(proposal: Proposal[PackSettings], plan: PlanSource) -> PlanSource:
    """A column of the plan beside the actuals, unless it repeats a month's plan on every sale."""
    actuals = proposal.column(proposal.settings.revenue or proposal.settings.amount)
    found = proposal.numbers(_PLAN_ROLES[plan.word])
    if plan.label or plan.columns or plan.is_elsewhere or not actuals or len(found) != 1:
        return plan
    planned, actual = (abs(np.nan_to_num(each.values)) for each in (found[0], actuals))
    both = (planned > 0) & (actual > 0)
    if not 0.5 * actual[both].sum() <= planned[both].sum() <= 1.5 * actual[both].sum():
        return plan
    proposal.plans[plan.word] = found[0].name
    return replace(plan, label=found[0].name)
