"""The copy of a workbook for readers: values in place of formulas, and no sheet of raw rows."""

from dataclasses import dataclass

from xlfuncs.xlsx.index import WorkbookIndex
from xlfuncs.xlsx.package import Package
from xlfuncs.xlsx.readers_pages import marked_pages, readers_pages
from xlfuncs.xlsx.values_copy.excerpt import Excerpt
from xlfuncs.xlsx.values_copy.formulas import without_formulas
from xlfuncs.xlsx.values_copy.raw_rows import data_sheets, result_sheets

__all__ = ["ValuesCopy", "values_copy", "without_formulas"]


@dataclass(frozen=True)
class ValuesCopy:
    content: bytes
    summary: str  # for the sender: what the copy holds and what it leaves out


def values_copy(content: bytes) -> ValuesCopy:
    """Only a workbook with neither marked pages nor a sheet of raw rows keeps every sheet."""
    package = Package(content)
    index = WorkbookIndex.of(package)
    marked, raw = marked_pages(index), data_sheets(package, index)
    if not marked and not raw:
        hidden = [name for name, sheet in index.sheets.items() if not sheet.visible]
        summary = "It holds every sheet with all its data, and values in place of formulas."
        return ValuesCopy(without_formulas(content), summary + _listed("Hidden sheets", hidden))
    pages = readers_pages(index, marked or result_sheets(package, index), raw)
    excerpt = Excerpt(package, index, pages, raw)
    held = "only the pages for readers" if marked else "only the sheets of results"
    summary = (
        f"It holds {held}, with values in place of formulas."
        + _listed("Kept", pages)
        + _listed("Left out", [name for name in index.sheets if name not in pages])
        + _listed("Of those, with raw rows", [name for name in index.sheets if name in raw])
        + _listed("Also left out", sorted(excerpt.omitted))
    )
    if excerpt.borrowed.is_used:
        summary += (
            f" The hidden sheet {excerpt.borrowed.sheet} holds only the values that the pages' "
            "charts and formats use."
        )
    return ValuesCopy(excerpt.content, summary)


def _listed(label: str, items: list[str]) -> str:
    return f" {label}: {', '.join(items)}." if items else ""
