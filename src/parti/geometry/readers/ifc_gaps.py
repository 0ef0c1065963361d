"""Where IFClite is known to go wrong without saying so, found by comparing it with IfcOpenShell.

It skips some kinds of solid while keeping the rest of their element, and it gives some curves a fixed
number of sides, which puts a 30 m arc half a metre off.
"""

import re

import numpy as np
from numpy.typing import NDArray

from parti.geometry.readers import ifc_text, numbers
from parti.geometry.readers.drawing import DEEPEST_NESTING
from parti.geometry.readers.ifc_meshers import DEFLECTION
from parti.geometry.readers.ifc_text import Record

SIDES = 16
"""How many sides IFClite gives a whole circle, however large."""
LARGE_RADIUS = 2 * DEFLECTION / (1 - np.cos(np.pi / SIDES))

_SKIPPED = (
    "REVOLVEDAREASOLIDTAPERED|SWEPTDISKSOLIDPOLYGONAL|RECTANGULARPYRAMID|RIGHTCIRCULARCONE"
    "|RIGHTCIRCULARCYLINDER|ELLIPSEPROFILEDEF|TRAPEZIUMPROFILEDEF|CENTERLINEPROFILEDEF"
)
_RADIUS_AT = {"IFCCIRCLEPROFILEDEF": 3, "IFCCIRCLEHOLLOWPROFILEDEF": 3, "IFCSPHERE": 1, "IFCCIRCLE": 1}
_RISKY = re.compile(
    rf"IFC(?:{_SKIPPED}|CIRCLE(?:(?:HOLLOW)?PROFILEDEF)?|SPHERE|REVOLVEDAREASOLID"
    r"|(?:RATIONAL)?BSPLINECURVEWITHKNOTS)\s*\(".encode()
)
_FABRIC = re.compile("IFC(WALL|SLAB|ROOF|COLUMN|BEAM|MEMBER|STAIR|RAMP|COVERING|PLATE|FOOTING|PILE|OPENING)")
_SEGMENT = re.compile(rb"IFC(LINE|ARC)INDEX\s*\(\s*\(([\d,\s]+)")
_REFERENCE = re.compile(rb"#\d+(?:\s*=)?")


def doubtful(data: bytes, products: dict[int, Record], metres: float) -> dict[int, float]:
    """The products that IFClite may get wrong, each with the size in metres above which that matters."""
    wrong, turned, curves = set[int](), set[int](), set[int]()
    for number, record in ifc_text.records_at(
        data, (match.start() for match in _RISKY.finditer(data))
    ).items():
        if record.kind in _RADIUS_AT and float(record.raw(_RADIUS_AT[record.kind])) * metres <= LARGE_RADIUS:
            continue
        if record.kind == "IFCCIRCLE" or "SPLINE" in record.kind:
            curves.add(number)
        else:
            (turned if record.kind == "IFCREVOLVEDAREASOLID" else wrong).add(number)
    if curves:  # they do well as edges and trimmed, but not as the outline of a profile
        outlines = ifc_text.records(data, "IFC(?:ARBITRARY|COMPOSITECURVESEGMENT)").items()
        wrong |= {
            n for n, record in outlines if curves.intersection(record.references(2) + record.references(3))
        }
    if not wrong and not turned:
        return {}
    users = _References(data).users
    fabric = {number for number, record in products.items() if _FABRIC.match(record.kind)}
    sizes = dict.fromkeys(users(turned) & fabric, 2 * LARGE_RADIUS)
    # The spokes of a bicycle are not worth parsing the file again.
    sizes |= {
        number: 0.0 if number in fabric else 2 * LARGE_RADIUS for number in users(wrong) & products.keys()
    }
    for relation in ifc_text.records(data, "IFCRELVOIDSELEMENT").values():
        if any(sizes.get(opening) == 0 for opening in relation.references(5)):
            sizes |= dict.fromkeys(relation.references(4), 0.0)
    return sizes


def with_fine_arcs(data: bytes) -> bytes:
    """The file with each wide arc of an indexed curve spelled out as straight segments."""
    if b"IFCARCINDEX" not in data:
        return data
    metres = ifc_text.metres_per_unit(data)
    places = [match.start() for match in re.finditer(rb"IFCINDEXEDPOLYCURVE\s*\([^;]*IFCARCINDEX", data)]
    lists = ifc_text.records(data, "IFCCARTESIANPOINTLIST2D")
    pieces, done, fresh = [], 0, 4_000_000_000  # numbers that no file uses, within 32 bits
    for place in places:
        (curve,) = ifc_text.records_at(data, [place]).values()
        if (listed := lists.get(curve.references(0)[0])) is None:
            continue
        points = numbers.parse(listed.raw(0).translate(bytes.maketrans(b"(),", b"   "))).reshape(-1, 2)
        if np.ptp(points, axis=0).max() * metres < LARGE_RADIUS:
            continue
        runs = []
        for kind, rows in _SEGMENT.findall(curve.raw(1)):
            run = points[[int(row) - 1 for row in rows.split(b",")]]
            runs.append(_arc(run, DEFLECTION / metres) if kind == b"ARC" else run)
        line = np.concatenate([runs[0][:1], *(run[1:] for run in runs)])
        fresh += 1
        spelled = ",".join(f"({x:.9f},{y:.9f})" for x, y in line.tolist())
        text = f"IFCINDEXEDPOLYCURVE(#{fresh},$,.F.);\n#{fresh}=IFCCARTESIANPOINTLIST2D(({spelled}))"
        pieces += [data[done:place], text.encode()]
        done = data.index(b";", place)
    return b"".join([*pieces, data[done:]]) if pieces else data


def _arc(points: NDArray[np.float64], tolerance: float) -> NDArray[np.float64]:
    """A polyline within `tolerance` of the arc through three points."""
    start, middle, end = points @ [1, 1j]
    inner, chord = middle - start, end - start
    twice_area = (inner.conjugate() * chord).imag
    if abs(twice_area) < 1e-9 * abs(chord) ** 2 or not twice_area:
        return points
    spoke = 1j * (abs(inner) ** 2 * chord - abs(chord) ** 2 * inner) / (2 * twice_area)  # centre to start
    sweep = np.sign(twice_area) * (np.sign(twice_area) * np.angle(1 + chord / spoke) % (2 * np.pi))
    count = int(np.clip(np.ceil(abs(sweep) * np.sqrt(abs(spoke) / (8 * tolerance))), 2, 512))
    between = start + spoke * (np.exp(1j * sweep * np.arange(1, count) / count) - 1)
    return np.concatenate([points[:1], np.stack([between.real, between.imag], axis=1), points[2:]])


class _References:
    """Which entity refers to which, throughout a file."""

    def __init__(self, data: bytes) -> None:
        pieces, start = [], 0
        while start < len(data):
            end = data.find(b";", start + numbers.BLOCK_BYTES) % len(data) + 1
            text = b"".join(_REFERENCE.findall(data, start, end)).replace(b"#", b" ").replace(b"=", b" -1")
            pieces.append(numbers.parse(text, whole=True).astype(np.int64))
            start = end
        words = np.concatenate(pieces)  # an entity's number, -1, then the numbers that it refers to
        is_head = np.append(words[1:] == -1, False)
        owners = words[np.maximum.accumulate(np.where(is_head, np.arange(len(words)), 0))]
        self._owners, self._targets = owners[~is_head], words[~is_head]

    def users(self, sources: set[int]) -> set[int]:
        """The entities that refer to any of `sources`, at any remove."""
        users, wave = set[int](), sources
        for _ in range(DEEPEST_NESTING):
            if not (wave := set(self._owners[np.isin(self._targets, list(wave))].tolist()) - users):
                break
            users |= wave
        return users
