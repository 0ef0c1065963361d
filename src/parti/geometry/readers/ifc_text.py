"""The few records of an IFC file that Parti reads itself, found by searching the text.

Tessellators say nothing of what they skip, so the list of elements must come from elsewhere, and parsing
a whole file takes longer than tessellating it.
"""

import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from parti.errors import PartiError

LARGEST_BYTES = 2_000_000_000

_BODY = re.compile(rb"\s*\(((?:[^';]++|'[^']*+')*+);")
_LIST = rb"\((?:[^'()]++|'[^']*+'|LIST)*+\)"
_LISTS = _LIST.replace(b"LIST", _LIST.replace(b"LIST", _LIST.replace(b"|LIST", b"")))  # nested three deep
_ATTRIBUTE = re.compile(rb"\s*+((?:[^'(),\s]++|'[^']*+'|\s*+LIST)*+)\s*+[,)]".replace(b"LIST", _LISTS))
_HEAD = re.compile(rb"#(\d+)\s*=\s*(\w+)")
_GLOBAL_ID = re.compile(rb"\(\s*'[\w$+/-]{18,38}'\s*,\s*[#$*]")
_REFERENCE = re.compile(rb"#(\d+)")
_ESCAPE = re.compile(r"\\X([24])\\([0-9A-Fa-f]+)\\X0\\|\\X\\([0-9A-Fa-f]{2})|\\S\\(.)|\\P.\\|\\\\")
_OLD_SCHEMA = re.compile(rb"(FILE_SCHEMA\s*\(\s*\(\s*')IFC2X(?:_|2|')[^)]*", re.IGNORECASE)
_STAR = re.compile(rb"(?<=[,(])\*(?=[,)])")
_PREFIXES = {b".MILLI.": 1e-3, b".CENTI.": 1e-2, b".DECI.": 0.1, b".KILO.": 1e3, b".MICRO.": 1e-6}
_NOT_PRODUCTS = (b"IFCREL", b"IFCPROPERTY", b"IFCELEMENTQUANTITY", b"IFCQUANTITY")


@dataclass(frozen=True)
class Record:
    """One entity: its class in capitals, and its attributes as written."""

    kind: str
    attributes: list[bytes]

    def raw(self, index: int) -> bytes:
        return self.attributes[index] if index < len(self.attributes) else b"$"

    def references(self, index: int) -> list[int]:
        return [int(number) for number in _REFERENCE.findall(self.raw(index))]

    def text(self, index: int) -> str:
        raw = self.raw(index)
        if not raw.startswith(b"'"):
            return ""
        return _ESCAPE.sub(_unescape, raw[1:-1].decode(errors="replace").replace("''", "'"))


def load(path: Path) -> bytes:
    """The text of an IFC file, unzipped, checked for completeness and with an old schema renamed."""
    data = _unzip(path) if zipfile.is_zipfile(path) else path.read_bytes()
    if data.startswith(b"PK"):
        raise PartiError("the zip is cut short or damaged")
    start = data.find(b"ISO-10303-21", 0, 4096)
    if start < 0:
        raise PartiError("it is not an IFC file in the usual text form (ifcXML is not read)")
    if b"END-ISO-10303-21" not in data[-4096:] and not data.rstrip().endswith(b"ENDSEC;"):
        raise PartiError("the file is cut short: its closing line is missing")
    if start or _OLD_SCHEMA.search(data, 0, 16384):
        return _OLD_SCHEMA.sub(rb"\1IFC2X3'", data[start:], count=1)
    return data


def without_stars(data: bytes) -> bytes:
    """Some programs write `*` (derived) where `$` (unset) belongs, and IfcOpenShell drops those elements."""
    return _STAR.sub(b"$", data)


def records(data: bytes, prefix: str) -> dict[int, Record]:
    """The entities whose class starts with the pattern `prefix`, by number."""
    return records_at(data, (match.start() for match in re.finditer(prefix.encode(), data)))


def products(data: bytes) -> dict[int, Record]:
    """The entities with a global id, other than relations and properties."""
    return records_at(data, (match.start() for match in _GLOBAL_ID.finditer(data)), _NOT_PRODUCTS)


def metres_per_unit(data: bytes) -> float:
    """The project's length unit."""
    units = records(data, "IFCSIUNIT") | records(data, "IFCCONVERSIONBASEDUNIT")

    def size(unit: Record) -> float:
        if unit.kind == "IFCSIUNIT":
            return _PREFIXES.get(unit.raw(2), 1.0)
        measure = records(data, "IFCMEASUREWITHUNIT")[unit.references(3)[0]]
        factor = float(measure.raw(0).rpartition(b"(")[2].rstrip(b") "))
        return factor * _PREFIXES.get(units[measure.references(1)[0]].raw(2), 1.0)

    for assignment in records(data, "IFCUNITASSIGNMENT").values():
        for number in assignment.references(0):
            if number in units and units[number].raw(1) == b".LENGTHUNIT.":
                return size(units[number])
    return 1.0


def records_at(data: bytes, places: Iterable[int], skipped: tuple[bytes, ...] = ()) -> dict[int, Record]:
    """The entities whose class is spelled at, or ends at, these places."""
    found = {}
    for place in places:
        head = _HEAD.match(data, max(data.rfind(b"#", max(place - 120, 0), place), 0))
        if head and not head[2].startswith(skipped) and (body := _BODY.match(data, head.end())):
            found[int(head[1])] = Record(head[2].decode().upper(), _ATTRIBUTE.findall(body[1]))
    return found


def _unescape(match: re.Match[str]) -> str:
    if match[1] and len(match[2]) % 4 == 0:
        return bytes.fromhex(match[2]).decode("utf-16-be" if match[1] == "2" else "utf-32-be", "replace")
    if match[3]:
        return chr(int(match[3], 16))
    if match[4]:
        return chr(ord(match[4]) + 128)
    return "\\" if match[0] == "\\\\" else ""


def _unzip(path: Path) -> bytes:
    from parti.formats.archives import check_expansion

    check_expansion(path, LARGEST_BYTES)
    with zipfile.ZipFile(path) as archive:
        members = [
            member
            for member in archive.infolist()
            if member.filename.lower().endswith(".ifc") and not member.filename.startswith("__MACOSX")
        ]
        if len(members) != 1:
            raise PartiError(f"the zip holds {len(members)} .ifc files, and must hold exactly one")
        return archive.read(members[0])
