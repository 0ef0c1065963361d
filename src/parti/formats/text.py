"""Bytes of unknown encoding to text."""

from charset_normalizer import from_bytes

from parti.errors import PartiError

# Short files fit many code pages, so only those that spreadsheets commonly write are considered.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "gb18030", "cp932", "cp1251"]


def decode(data: bytes, name: str) -> str:
    """The text in `data`, which came from the file `name`."""
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=0.5, preemptive_behaviour=False).best()
    if match is None:
        raise PartiError(f"{name}: its text cannot be read. Save it as UTF-8.")
    return str(match)
