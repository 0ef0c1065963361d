"""Rhino 3DM."""

import time
from collections.abc import Iterator
from pathlib import Path

from parti.compute.isolation import Job
from parti.errors import PartiError
from parti.geometry.readers.drawing import Drawing

_END_MARK = b"\xff\x7f\x00\x00"


def read(path: Path) -> Drawing:
    """The visible objects of a Rhino file, with blocks unfolded."""
    size = path.stat().st_size
    with path.open("rb") as file:
        if b"3D Geometry File Format" not in file.read(4096):
            raise PartiError("it is not a Rhino file")
        file.seek(max(size - 4096, 0))
        if _END_MARK not in file.read():  # openNURBS would return the objects before the cut, and no error
            raise PartiError("the file is cut short: its end mark is missing")
    with Job(_unfold, str(path), patience=15 + size / 1e6) as job:
        (drawing,) = filter(None, job)
    return drawing


def _unfold(path: str) -> Iterator[Drawing | None]:
    """None as a sign of life every second, and then the drawing."""
    from parti.geometry.readers.rhino_objects import Document

    document, reported = Document(path), time.monotonic()
    for _ in document.unfold():
        if time.monotonic() - reported > 1:
            reported = time.monotonic()
            yield None
    yield document.drawing()
