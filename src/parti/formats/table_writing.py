"""Tables out, with users' text kept as text in any spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence

from parti.errors import PartiError

Rows = Iterable[Sequence[object]]
_FORMULA = re.compile(r"'*[=+\-@]")
_SIGNED_QUANTITY = re.compile(r"-\d[\d.]*(e[-+]?\d+)? ?[\w%°/]*")


def write_table(headings: Sequence[str], rows: Rows, suffix: str, *, for_excel: bool = True) -> bytes:
    """A ".csv" or ".xlsx" file. None and NaN are empty cells. Excel needs a byte order mark on a CSV."""
    if suffix.lower() == ".xlsx":
        return write_workbook({"Sheet1": (headings, rows)})
    if suffix.lower() != ".csv":
        raise PartiError(f"A table is written as .csv or .xlsx, not as '{suffix}'.")
    text = io.StringIO()
    csv.writer(text).writerows([_guarded(cell) for cell in row] for row in (headings, *rows))
    return text.getvalue().encode("utf-8-sig" if for_excel else "utf-8")


def write_workbook(sheets: Mapping[str, tuple[Sequence[str], Rows]]) -> bytes:
    """An ".xlsx" file with one table a sheet."""
    from xlsxwriter import Workbook

    buffer = io.BytesIO()
    with Workbook(
        buffer, {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    ) as book:
        bold = book.add_format({"bold": True})
        for number, (title, (headings, rows)) in enumerate(sheets.items(), 1):
            name = re.sub(r"[\[\]:*?/\\']", " ", title)[:31].strip()
            taken = name.casefold() in {sheet.name.casefold() for sheet in book.worksheets()}
            sheet = book.add_worksheet(f"{name[:26]} {number}" if taken else name)
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))  # "{=1}" too
            sheet.write_row(0, 0, headings, bold)
            for line, row in enumerate(rows, 1):
                sheet.write_row(line, 0, [_finite(cell) for cell in row])
            sheet.freeze_panes(1, 0)
            sheet.autofit()
    return buffer.getvalue()


def _finite(cell: object) -> object:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _guarded(cell: object) -> object:
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) and not _SIGNED_QUANTITY.fullmatch(cell) else cell
    cell = _finite(cell)
    return repr(float(cell)).removesuffix(".0") if isinstance(cell, float) else cell
