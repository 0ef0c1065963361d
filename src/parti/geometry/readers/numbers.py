"""Numbers from text, many lines at a time."""

import codecs
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError

BLOCK_BYTES = 8 * 2**20
SPACE, NEWLINE = 32, 10


def blocks(path: Path, start: int = 0) -> Iterator[bytes]:
    """A text file in pieces of whole lines, each ending in a newline."""
    with path.open("rb") as file:
        file.seek(start)
        while block := file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES):
            while block.endswith((b"\\\n", b"\\\r\n")) and (more := file.readline(BLOCK_BYTES)):
                block += more
            if b"\n" not in block:
                block = block.replace(b"\r", b"\n")
            yield block.removeprefix(codecs.BOM_UTF8) + b"\n"


def parse(text: bytes, whole: bool = False) -> NDArray[np.float64]:
    """All the numbers in `text`, which are separated by white space. Whole numbers parse faster."""
    if not text or text.isspace():
        return np.empty(0)
    try:
        return np.fromstring(text, np.int64 if whole else np.float64, sep=" ").astype(np.float64, copy=False)
    except ValueError:
        for word in text.split():
            try:
                int(word) if whole else float(word)
            except ValueError:
                found = word[:30].decode(errors="replace")
                raise PartiError(f"it has {found!r} where a number belongs") from None
        raise


def word_starts(text: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Where each run of characters other than white space begins."""
    ink = text > SPACE
    ink[1:] &= text[:-1] <= SPACE
    return np.flatnonzero(ink)


def per_line(text: NDArray[np.uint8], places: NDArray[np.intp]) -> NDArray[np.intp]:
    """How many of the sorted `places` lie on each line."""
    return np.diff(np.searchsorted(places, np.flatnonzero(text == NEWLINE)), prepend=0)


def ranges(starts: NDArray[np.integer], counts: NDArray[np.integer]) -> NDArray[np.intp]:
    """The concatenation of `arange(start, start + count)`."""
    ends = np.cumsum(counts, dtype=np.intp)
    return np.asarray(np.repeat(starts - (ends - counts), counts) + np.arange(ends[-1] if len(ends) else 0))
