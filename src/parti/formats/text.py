"""Bytes of unknown encoding to text."""

import re
from collections.abc import Sequence

from charset_normalizer import from_bytes

from parti.errors import PartiError

# Short files fit many code pages, so only those that spreadsheets commonly write are considered.
_ENCODINGS = ("utf_8", "utf_16", "cp1252", "gb18030", "cp1251")


def decode(data: bytes, name: str, encodings: Sequence[str] = _ENCODINGS) -> str:
    """The text in `data`, which came from the file `name`. What is valid UTF-8 is read as that."""
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", data[:1_000_000])]
    if 2 * runs.count(1) > sum(runs):  # lone accents: "Süd" would also pass for Chinese
        encodings = [encoding for encoding in encodings if encoding != "gb18030"]
    matches = from_bytes(data, cp_isolation=list(encodings), threshold=100, preemptive_behaviour=False)
    match = max(matches, key=lambda match: "utf_8" in match.could_be_from_charset, default=None)
    if match is None:
        raise PartiError(f"{name}: its text cannot be read. Save it as UTF-8.")
    return str(match)
