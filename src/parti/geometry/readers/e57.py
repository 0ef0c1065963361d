"""E57 scans, each placed by its pose."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from parti.compute.isolation import Job
from parti.errors import PartiError
from parti.geometry.readers.drawing import Drawing
from parti.geometry.readers.scan_buffer import CHUNK_POINTS, ScanBuffer
from parti.geometry.scene import Scene

_CARTESIAN = ["cartesianX", "cartesianY", "cartesianZ"]
_SPHERICAL = ["sphericalRange", "sphericalAzimuth", "sphericalElevation"]
_COLOURS = ["colorRed", "colorGreen", "colorBlue"]


def read(path: Path) -> Drawing:
    """The valid points of all scans in a file."""
    with path.open("rb") as file:
        header = file.read(24)
    if not header.startswith(b"ASTM-E57"):
        raise PartiError("it is not an E57 file")
    if (size := path.stat().st_size) < (promised := int.from_bytes(header[16:], "little")):
        raise PartiError(f"the file is cut short: it holds {size:,} of {promised:,} bytes")
    with Job(_chunks, str(path), patience=30) as job:
        items = iter(job)
        buffer = ScanBuffer(*next(items))
        for points, colours in items:
            buffer.add(points, colours)
    return Drawing(Scene(clouds=buffer.clouds()), metres=1.0, lean=-4.0)


def _chunks(path: str) -> Iterator[tuple[Any, ...]]:
    """The number of points; then points and colours, a chunk at a time."""
    import pye57
    from pye57 import libe57

    file = pye57.E57(path)
    scans = [file.get_header(index) for index in range(file.scan_count)]
    yield (sum(scan.point_count for scan in scans),)
    for scan in filter(lambda scan: scan.point_count, scans):
        axes = _CARTESIAN if _CARTESIAN[0] in scan.point_fields else _SPHERICAL
        invalid = "cartesianInvalidState" if axes is _CARTESIAN else "sphericalInvalidState"
        names = [name for name in (*axes, *_COLOURS, invalid) if name in scan.point_fields]
        size = min(CHUNK_POINTS, scan.point_count)
        columns, buffers = {name: np.empty(size) for name in names}, libe57.VectorSourceDestBuffer()
        for name, column in columns.items():
            buffers.append(libe57.SourceDestBuffer(file.image_file, name, column, size, True, True))
        reader, brightest = scan.points.reader(buffers), 255.0
        while count := reader.read():
            rows = np.flatnonzero(columns[invalid][:count] == 0) if invalid in columns else slice(count)
            x, y, z = (columns[name][rows] for name in axes)
            if axes is _SPHERICAL:
                x, y, z = x * np.cos(z) * np.cos(y), x * np.cos(z) * np.sin(y), x * np.sin(z)
            points, colours = np.stack([x, y, z], axis=1), None
            if scan.has_pose():
                points = points @ scan.rotation_matrix.T + scan.translation
            if _COLOURS[0] in columns:
                colours = np.stack([columns[name][rows] for name in _COLOURS], axis=1)
                brightest = 65535.0 if colours.max(initial=0) > 255 else brightest
                colours = (colours * (255 / brightest)).astype(np.uint8)
            yield points, colours
        reader.close()
    file.close()
