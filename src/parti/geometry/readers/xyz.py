"""Scans as text (XYZ, PTS): a point a line, its coordinates first."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.readers import numbers
from parti.geometry.readers.drawing import Drawing
from parti.geometry.readers.scan_buffer import ScanBuffer
from parti.geometry.scene import Scene

_NUMBER = rb"""["']?(?:[-+]?(?:\d[\d.,]*|\.\d+)(?:e[-+]?\d+)?|nan)["']?"""
_NUMBERS = rb"@(?:[ \t,;|]+@){2,}".replace(b"@", _NUMBER)
_ROW = re.compile(rb"^[ \t,;|]*%s[ \t,;|]*$" % _NUMBERS, re.M | re.I)
_LABELLED_ROW = re.compile(rb"^(?:[^-+.\d\s][^\s,;|]*[ \t,;|]+)?%s(?:[ \t,;|].*)?$" % _NUMBERS, re.M | re.I)
_LABEL = re.compile(
    rb"^ *[^-+.\d\s]\S*|[ \t][^-+.\d\s].*", re.M
)  # a point's name before it, or its code after
_REMARK = re.compile(rb"(?:#|//).*")


def read(path: Path) -> Drawing:
    """The points of a text scan, with their colours if three columns look like red, green and blue."""
    buffer = ScanBuffer(sum(block.count(b"\n") for block in _blocks(path)))
    blocks = _blocks(path)
    head = next(blocks)
    first = _ROW.search(head, 0, 20_000) or _LABELLED_ROW.search(head, 0, 20_000)
    if first is None:
        raise PartiError("it has no lines of three or more numbers")
    header, body = head[: first.start()].strip().lower(), head[first.start() :]
    # Between digits, a comma is a decimal mark only if something else separates the columns.
    decimal_comma = b"." not in body[:5000] and re.search(rb"""\d["']?[ \t;|]+["']?[-+]?\d""", first[0])
    spaced = bytes.maketrans(b",;|\"'", b".    " if decimal_comma else b"     ")

    def bare(text: bytes) -> bytes:
        return text.translate(spaced) if first.re is _ROW else _LABEL.sub(b"", text.translate(spaced))

    width = len(bare(first[0]).split())
    names = header.rpartition(b"\n")[2].translate(spaced).strip(b"/# ").split()
    named = len(names) == width and {b"x", b"y", b"z"} <= set(names)
    axes = [names.index(name) for name in (b"x", b"y", b"z")] if named else [0, 1, 2]
    paint = None
    for block in chain([body], blocks):
        rows = _rows(bare(block), width)
        if not buffer.count:
            if not named and width > 3 and len(rows) > 2 and (np.diff(rows[:, 0]) == 1).all():
                axes = [1, 2, 3]  # the points are numbered
            paint = _colour_columns(rows, max(axes) + 1)
        buffer.add(rows[:, axes], None if paint is None else np.nan_to_num(rows[:, paint]).clip(0, 255))
    skipped = header.count(b"\n") + 1
    notes = [f"Took the first {skipped} lines as a header."] if skipped > 1 else []
    return Drawing(Scene(clouds=buffer.clouds(), notes=notes), lean=-1.0)


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    with path.open(encoding="utf-16" if wide else "latin-1") as text:  # which also evens out line endings
        while block := text.read(numbers.BLOCK_BYTES) + text.readline(numbers.BLOCK_BYTES):
            yield block.encode("latin-1", "replace").removeprefix(codecs.BOM_UTF8) + b"\n"


def _rows(block: bytes, width: int) -> NDArray[np.float64]:
    if b"#" in block or b"/" in block:
        block = _REMARK.sub(b"", block)
    text = np.frombuffer(block, np.uint8)
    counts = numbers.per_line(text, numbers.word_starts(text))
    values = numbers.parse(block)
    # PTS announces each scan with its number of points.
    announced = (counts == 1) & (np.append(counts[1:], 0) == width)
    if (odd := np.flatnonzero((counts != width) & (counts != 0) & ~announced)).size:
        line = block.split(b"\n")[odd[0]].strip()[:60].decode("latin-1")
        raise PartiError(
            f"the line {line!r} does not have {width} numbers like the first; it may be cut short"
        )
    return (values[np.repeat(counts == width, counts)] if announced.any() else values).reshape(-1, width)


def _colour_columns(rows: NDArray[np.float64], start: int) -> slice | None:
    """The last three adjacent columns of whole numbers from 0 to 255; an intensity comes before them."""
    like_colour = ((rows == rows.round()) & (rows >= 0) & (rows <= 255)).all(axis=0)
    for first in range(rows.shape[1] - 3, start - 1, -1):
        if like_colour[first : first + 3].all() and rows[:, first : first + 3].max() > 1:
            return slice(first, first + 3)
    return None
