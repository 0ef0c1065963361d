"""Numbers as people type them: decimal commas, grouped thousands and units."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress

_QUANTITY = re.compile(
    r"(?P<sign>[-+−–]?)\s?(?P<currency>[$€£¥]?)\s?"
    r"(?P<digits>\d{1,3}(?:[ '’\u00a0\u202f]\d{3})+(?:[.,]\d+)?|\d[\d.,]{0,60}|[.,]\d+)"
    r"(?P<power>[eE][-+]?\d{1,3})?"
    r"\s?(?P<unit>[%°$€£¥'\"]|°[CF]|[^\W\d_]{1,8}[23]?(?:[/·.][^\W\d_]{1,8}[23]?){0,3})?"
)
_FULL_WIDTH = str.maketrans("．％－＋", ".%-+")
_ACCOUNTING = re.compile(r"\((.+)\)|(.*\d)-")  # two ways to write a negative number
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WELL_FORMED = {
    ".": re.compile(r"(\d*|\d{1,3}(,\d{2,3})*,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|\d{1,3}(\.\d{3})+)(,\d*)?"),
}
_METRES = {
    "mm": 0.001,
    "cm": 0.01,
    "m": 1.0,
    "km": 1000.0,
    "in": 0.0254,
    '"': 0.0254,
    "ft": 0.3048,
    "'": 0.3048,
}
_NO_NUMBER = re.compile(
    r"<?null>?|n/?a|n\.a\.|[-+]?(nan|inf|infinity)|[-–—?]+|#[A-Z/0]+[!?]|#N/?[ADV]", re.IGNORECASE
)


def is_blank(cell: str) -> bool:
    """Whether the cell is empty, or one of the ways that programs and people write "no value"."""
    return not cell or _NO_NUMBER.fullmatch(cell) is not None


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that the cells prove: `0,5` proves a comma, and `1,234` nothing."""
    proved = set()
    for cell in cells:
        if ("." in cell or "," in cell) and (match := _match(cell)):
            digits = _digits(match)
            fitting = [mark for mark, form in _WELL_FORMED.items() if form.fullmatch(digits)]
            if len(fitting) == 1:
                proved.add(fitting[0])
            elif fitting and not _EITHER.fullmatch(digits):
                proved.update(mark for mark in fitting if mark in digits)
    return proved


def is_ambiguous(cell: str) -> bool:
    """Whether the cell is a thousand times larger under one decimal mark than under the other."""
    match = _match(cell)
    return match is not None and _EITHER.fullmatch(_digits(match)) is not None


def quantity(cell: str, mark: str) -> tuple[float, str] | None:
    """The number and unit in a cell such as `25cm`, or None for words. `mark` settles `1,234`."""
    if mark == "." and "_" not in cell:
        with suppress(ValueError):
            return (number, "") if math.isfinite(number := float(cell)) else None
    if (match := _match(cell)) is None:
        return None
    digits = _digits(match)
    for decimal, grouping in (".,", ",.") if mark == "." else (",.", ".,"):
        if _WELL_FORMED[decimal].fullmatch(digits):
            number = float(digits.replace(grouping, "").replace(decimal, ".") + (match["power"] or ""))
            sign = 1 if match["sign"] in "+" else -1
            return (
                (sign * number, match["currency"] or match["unit"] or "") if math.isfinite(number) else None
            )
    return None


def conversion(unit: str, target: str) -> float | None:
    """What turns a number in `unit` into one in `target`, or None if they do not measure the same thing."""
    unit, target = unit.casefold(), target.casefold()
    if unit == target:
        return 1.0
    return _METRES[unit] / _METRES[target] if unit in _METRES and target in _METRES else None


def _match(cell: str) -> re.Match[str] | None:
    if negative := _ACCOUNTING.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
    return _QUANTITY.fullmatch(cell.translate(_FULL_WIDTH))


def _digits(match: re.Match[str]) -> str:
    return re.sub(r"[^\d.,]", "", match["digits"])
