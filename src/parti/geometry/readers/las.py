"""LAS and LAZ scans."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from parti.compute.isolation import Job
from parti.errors import PartiError
from parti.geometry.readers.drawing import Drawing, tally
from parti.geometry.readers.scan_buffer import CHUNK_POINTS, ScanBuffer
from parti.geometry.scene import Scene

NOT_MATERIAL = {"ground": (2,), "planting": (3, 4, 5), "noise": (7, 18), "water": (9,)}
"""Standard point classes."""

_GEOTIFF_UNITS = {9001: 1.0, 9002: 0.3048, 9003: 1200 / 3937}
_LINEAR_UNIT_KEY = 3076
_BUILDING = 6


def read(path: Path) -> Drawing:
    """The points of a scan, without those classified as ground, planting, noise or water."""
    with Job(_chunks, str(path), patience=30) as job:
        items = iter(job)
        promised, metres = next(items)
        buffer, counts = ScanBuffer(promised), np.zeros(256, np.int64)
        classes = np.empty(promised, np.uint8)
        for points, colours, kinds in items:
            classes[buffer.count :][: len(kinds)] = kinds
            counts += np.bincount(kinds, minlength=256)
            buffer.add(points, colours)
    if buffer.count < promised:
        raise PartiError(f"the file is cut short: it holds {buffer.count:,} of {promised:,} points")
    scene = Scene(clouds=buffer.clouds())
    # Indoors, a ground filter takes the floor, so ground is only trusted beside a class for buildings.
    unwanted = {name: kinds for name, kinds in NOT_MATERIAL.items() if name != "ground" or counts[_BUILDING]}
    left_out = +Counter({name: int(counts[list(kinds)].sum()) for name, kinds in unwanted.items()})
    if 0 < left_out.total() < promised:
        wanted = np.ones(256, bool)
        wanted[[kind for kinds in unwanted.values() for kind in kinds]] = False
        scene.clouds[0] = scene.clouds[0].only(wanted[classes])
        scene.notes.append(f"Left out points by their class: {tally(left_out)}.")
    return Drawing(scene, metres=metres, lean=-1.0)


def _chunks(path: str) -> Iterator[tuple[Any, ...]]:
    """The number of points and the unit; then points, colours and classes, a chunk at a time."""
    import laspy

    with laspy.open(path) as file:
        header, deep = file.header, False
        length = header.offset_to_point_data + header.point_count * header.point_format.size
        if not header.are_points_compressed and Path(path).stat().st_size < length:
            raise PartiError("the file is cut short: it holds fewer points than its header says")
        yield header.point_count, _unit([*header.vlrs, *(header.evlrs or [])])
        for chunk in file.chunk_iterator(CHUNK_POINTS):
            colours = None
            if "red" in header.point_format.dimension_names:
                colours = np.stack([chunk.red, chunk.green, chunk.blue], axis=1)
                deep = deep or bool(colours.max() > 255)  # 16 bits are the rule, and 8 are common
                colours = (colours >> 8 * deep).astype(np.uint8)
            points = np.stack([np.asarray(axis) for axis in (chunk.x, chunk.y, chunk.z)], axis=1)
            yield points, colours, np.asarray(chunk.classification, np.uint8)


def _unit(records: list[Any]) -> float | None:
    """Metres per unit of the coordinate system, where the file names a projected one."""
    for record in records:
        for key in getattr(record, "geo_keys", []):
            if key.id == _LINEAR_UNIT_KEY:
                return _GEOTIFF_UNITS.get(key.value_offset)
        pattern = r'UNIT\["[^"]*(?:met|f[oe]+t)[^"]*",\s*([\d.]+)'
        if sizes := re.findall(pattern, getattr(record, "string", ""), re.IGNORECASE):
            return float(sizes[-1])
    return None
