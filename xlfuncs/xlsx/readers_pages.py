"""Which sheets of a workbook are for its readers."""

from collections.abc import Collection

from xlfuncs.xlsx.errors import WorkbookError
from xlfuncs.xlsx.index import WorkbookIndex

# A sheet is a readers' page if it has a defined name of its own that is spelled so.
READERS_PAGE = "xlfuncs_readers_page"


def marked_pages(index: WorkbookIndex) -> set[str]:
    return {sheet for sheet, name in index.names if sheet and name == READERS_PAGE}


def readers_pages(
    index: WorkbookIndex, candidates: Collection[str], data_sheets: Collection[str]
) -> list[str]:
    """The candidates, but for the hidden ones and the raw rows."""
    pages = [
        name
        for name, sheet in index.sheets.items()
        if name in candidates and name not in data_sheets and sheet.visible and sheet.part
    ]
    if pages:
        return pages
    if not marked_pages(index) or any(name in candidates for name in data_sheets):
        raise WorkbookError(
            "Every sheet that the copy could hold is hidden or has raw rows; unhide a sheet of "
            "results, or move the rows to a sheet of their own."
        )
    raise WorkbookError("All the pages for readers are hidden or deleted; unhide one.")
