"""The one table reader: CSV and spreadsheets as users save them."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, product
from pathlib import Path

from parti.compute.progress import notes
from parti.errors import PartiError
from parti.formats import numbers
from parti.formats.archives import check_expansion
from parti.formats.table_writing import write_table, write_workbook
from parti.formats.text import decode

__all__ = ["TABLE_SUFFIXES", "Table", "read_table", "write_table", "write_workbook"]

_WORKBOOKS = frozenset({".xlsx", ".xlsm", ".xls", ".ods"})
TABLE_SUFFIXES = _WORKBOOKS | {".csv", ".tsv"}
MAX_BYTES = 500_000_000
MAX_COLUMNS = 2_000
_HEADER_DEPTH = 50
_GUARDED = re.compile(r"'+[=+\-@]")

_TOTAL = re.compile(r"((grand )?totals?|sum|summe|average|mean|合计|总计|平均)\s*:?", re.IGNORECASE)
_UNIT = re.compile(
    r"[\[(].{1,16}[\])]|[%$€£¥]|°[CF]?|units?|(sq)?([mck]?m|ft|in)[23²³]?|[^\W\d_]{1,4}[23²³]?(/\w{1,4})+"
    r"|k?g|t|lbs?|[kM]?(N|Nm|Pa|Wh?|J)|lu?x|deg|rad|dBA?|h|hrs?|s|sf|pcs|EUR|USD|GBP|CNY"
)

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Table:
    """Trimmed text cells under one row of headings. Every row is as wide as the headings."""

    name: str
    headings: list[str]
    rows: list[list[str]]
    lines: list[int]  # where each row stands in the file, for messages
    separator: str  # empty for a workbook

    def find(self, pattern: str) -> list[int]:
        """The columns whose whole heading matches a regular expression, in any letter case."""
        return [column for column, heading in enumerate(self.headings) if _matches(pattern, heading)]

    def column(self, pattern: str) -> int:
        """The one column with this heading."""
        found = self.find(pattern)
        if len(found) == 1:
            return found[0]
        problem = "more than one column" if found else "no column"
        raise PartiError(
            f"{self.name} has {problem} called '{pattern.partition('|')[0]}'. "
            f"Its headings are: {', '.join(self.headings[:20])[:400]}."
        )

    def text(self, column: int) -> list[str]:
        """A column's cells."""
        return [row[column] for row in self.rows]

    def optional(self, pattern: str) -> list[str]:
        """The cells under a heading, all empty if the table does not have it."""
        return self.text(self.column(pattern)) if self.find(pattern) else [""] * len(self.rows)

    def values(self, column: int, wanted_unit: str = "") -> tuple[list[float | str | None], str]:
        """A column's numbers, words and blanks (None), and the unit of its numbers.

        Lengths are brought to one unit: `wanted_unit` if that is a length too, else the first one met.
        """
        cells = self.text(column)
        distinct = [cell for cell in dict.fromkeys(cells) if not numbers.is_blank(cell)]
        mark = self._decimal_mark(column, distinct)
        found = {
            cell: parsed
            for cell in distinct
            if (parsed := numbers.quantity(cell, mark if self._typed(cell) else "."))
        }
        unit = next((unit for _, unit in found.values() if unit), "")
        unit = wanted_unit if numbers.conversion(unit, wanted_unit) else unit
        factors = {given: numbers.conversion(given or unit, unit) for given in {u for _, u in found.values()}}
        spellings = {
            cell.casefold(): cell for cell in reversed(distinct) if len(cell) > 2
        }  # "south" is "South"
        read: dict[str, float | str] = {cell: spellings.get(cell.casefold(), cell) for cell in distinct}
        # "1st" and "2nd" are words, and so are "2" and "2a", which would otherwise become one value.
        bare = {number for number, given in found.values() if not given}
        if None in factors.values() or any(
            u.isalpha() and n in bare for n, u in found.values() if len(u) == 1
        ):
            return [read.get(cell) for cell in cells], ""
        for cell, (number, given) in found.items():
            factor = factors[given] or 1.0
            read[cell] = number if factor == 1 else float(f"{number * factor:.12g}")
        return [read.get(cell) for cell in cells], unit

    def numbers(self, column: int) -> list[float | None]:
        """A column of numbers and blanks (None). A word in it is an error."""
        values, heading = self.values(column)[0], self.headings[column]
        for line, value in zip(self.lines, values, strict=True):
            if isinstance(value, str):
                raise PartiError(
                    f"{self.name}, line {line}: '{value[:60]}' under '{heading}' is not a number."
                )
        return [None if isinstance(value, str) else value for value in values]

    def _typed(self, cell: str) -> bool:
        """A workbook's own numbers always come with a decimal point, whatever its text cells use."""
        return bool(self.separator) or "," in cell

    def _decimal_mark(self, column: int, cells: list[str]) -> str:
        typed = (cell for cell in cells if len(cell) > 4 and self._typed(cell))
        doubtful = next(filter(numbers.is_ambiguous, typed), None)
        if doubtful is None:
            return "," if any("," in cell for cell in cells) else "."
        own = numbers.decimal_marks(cells)
        marks = own or self._proved_marks
        if len(marks) == 1:
            return next(iter(marks))
        commas = own if self.separator == "," else marks  # elsewhere, "1,2" may be a list
        if "," not in commas and "," not in doubtful and self.separator != ";":
            return "."
        line = self.lines[self.text(column).index(doubtful)]
        raise PartiError(
            f"{self.name}, line {line}: '{doubtful}' under '{self.headings[column]}' could be a decimal or a "
            "number of thousands. Save the table as .xlsx, or with decimal points and commas between cells."
        )

    @cached_property
    def _proved_marks(self) -> set[str]:
        return numbers.decimal_marks(chain.from_iterable(self.rows[:2000]))


def read_table(path: Path, expect: Sequence[str] = ()) -> Table:
    """Read a table. `expect` holds patterns of likely headings, to tell the header from a title."""
    if not path.is_file():
        raise PartiError(f"{path}: there is no such file.")
    if path.stat().st_size > MAX_BYTES:
        raise PartiError(f"{path.name} is over the limit of {MAX_BYTES // 1_000_000} MB for a table.")
    try:
        readings = _sheets(path) if path.suffix.lower() in _WORKBOOKS else _separations(path)
        heads = [(list(islice(rows, _HEADER_DEPTH)), rows, separator) for rows, separator in readings]
        heads = [reading for reading in heads if reading[0]]
        if not heads:
            raise PartiError(f"{path.name} is empty.")
        head, rest, separator = max(heads, key=lambda reading: _header(reading[0], expect)[1:])
        start = _header(head, expect)[0]
        return _assemble(path.name, head[start][1], chain(head[start + 1 :], rest), separator)
    except (csv.Error, OSError) as error:
        raise PartiError(f"{path.name} cannot be read as a table ({error}).") from error


def _matches(pattern: str, heading: str) -> bool:
    return re.fullmatch(pattern, heading, re.IGNORECASE | re.DOTALL) is not None


def _header(head: list[Row], expect: Sequence[str]) -> tuple[int, int, int]:
    """The header's place among the first rows, how many expected headings it has, and its width."""
    pattern = "|".join(expect) or "(?!)"
    hits = [sum(_matches(pattern, cell) for cell in cells[:MAX_COLUMNS]) for _, cells in head]
    widths = [sum(map(bool, cells)) for _, cells in head]
    if max(hits):
        place = max(range(len(head)), key=lambda row: (hits[row], widths[row] > 1))
    else:
        place = next(row for row, width in enumerate(widths) if width > max(widths) / 2)
    return place, hits[place], widths[place]


def _separations(path: Path) -> list[tuple[Iterator[Row], str]]:
    text = unicodedata.normalize("NFC", decode(path.read_bytes(), path.name)).rstrip("\x1a\x00")

    def rows(separator: str) -> Iterator[Row]:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        for cells in reader:
            if any(cells := [_clean(cell) for cell in cells]):
                yield reader.line_num, cells

    start = text[:100_000]
    return [(rows(separator), separator) for separator in ",;\t" if separator in start or separator == ","]


def _sheets(path: Path) -> list[tuple[Iterator[Row], str]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    check_expansion(path, 4 * MAX_BYTES)
    try:
        with CalamineWorkbook.from_path(path) as book:
            shown = [
                sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
            ]
            sheets = [
                book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in shown
            ]
    except (CalamineError, OSError) as error:
        raise PartiError(
            f"{path.name} is damaged, locked by a password, or not a workbook ({error})."
        ) from error

    def rows(sheet: Sequence[Sequence[object]]) -> Iterator[Row]:
        for line, values in enumerate(sheet, 1):
            if any(cells := [_cell_text(value) for value in values]):
                yield line, cells

    return [(rows(sheet), "") for sheet in sheets]


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return _clean(unicodedata.normalize("NFC", str(value)))


def _clean(cell: str) -> str:
    cell = cell.strip().strip("\ufeff\u200b")
    return cell[1:] if cell[:1] == "'" and _GUARDED.match(cell) else cell  # undoes the writer's formula guard


def _assemble(name: str, headings: list[str], body: Iterator[Row], separator: str) -> Table:
    width = len(headings)
    if width > MAX_COLUMNS:
        width = max(column for column, heading in enumerate(headings, 1) if heading)
    if width > MAX_COLUMNS:
        raise PartiError(f"{name} has {width:,} columns, over the limit of {MAX_COLUMNS:,}.")
    rows, lines = [], []
    for line, cells in body:
        if cells == headings or cells == ["```"]:  # tables pasted one under another, or from a chat
            continue
        if any(cells[width:]):
            cells = _rejoin_brackets(cells, separator)
        if any(cells[width:]):
            raise PartiError(
                f"{name}, line {line}: {len(cells)} cells stand under {width} headings. "
                f"A value that holds '{separator}', such as a decimal comma, needs quotes around it."
            )
        rows.append(cells if len(cells) == width else (cells + [""] * width)[:width])
        lines.append(line)
    if len(rows) > 2 and _sums_up(rows[-1], rows[:-1]):
        notes.info("%s: line %d sums up the others and was left out.", name, lines[-1])
        del rows[-1], lines[-1]
    if len(rows) > 1 and _holds_units(rows[0], rows[1]):
        notes.info("%s: line %d holds units and was left out.", name, lines[0])
        del rows[0], lines[0]
    return Table(name, headings[:width], rows, lines, separator)


def _sums_up(last: list[str], above: list[list[str]]) -> bool:
    """A design, a juror or a value may be called "Sum" or "average" too, so the label is not enough."""
    filled = [column for column, cell in enumerate(last) if not numbers.is_blank(cell)]
    if not filled or not _TOTAL.fullmatch(label := last[filled[0]]):
        return False
    figures = [column for column in filled[1:] if not _TOTAL.fullmatch(last[column])]
    if any(row[filled[0]] == label for row in above) or not all(
        numbers.quantity(last[column], ".") for column in figures
    ):
        return False
    if any(not cell and all(row[column] for row in above) for column, cell in enumerate(last)):
        return True
    for column, mark in product(figures, ".,"):
        *values, figure = (q[0] for row in (*above, last) if (q := numbers.quantity(row[column], mark)))
        summaries = [sum(values), sum(values) / len(values)] if len(set(values)) > 1 else [sum(values)]
        if figure and any(math.isclose(figure, summary, rel_tol=0.01) for summary in summaries):
            return True
    return False


def _holds_units(row: list[str], below: list[str]) -> bool:
    filled = [(cell, value) for cell, value in zip(row, below, strict=True) if not numbers.is_blank(cell)]
    return all(_UNIT.fullmatch(cell) and numbers.quantity(value, ".") for cell, value in filled)


def _rejoin_brackets(cells: list[str], separator: str) -> list[str]:
    """Colibri writes points such as `{1, 2, 3}` without quotes."""
    groups: list[list[str]] = []
    depth = 0
    for cell in cells:
        if depth <= 0:
            groups.append([])
            depth = 0
        groups[-1].append(cell)
        depth += sum(map(cell.count, "{([")) - sum(map(cell.count, "})]"))
    return [f"{separator} ".join(group) for group in groups]
