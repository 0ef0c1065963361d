"""Gathering a scan piece by piece, without ever holding it in double precision."""

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.readers.drawing import cloud
from parti.geometry.scene import Cloud

MOST_POINTS = 500_000_000
CHUNK_POINTS = 1_000_000


class ScanBuffer:
    """Room for at most `capacity` points. Memory that is never filled is never used."""

    def __init__(self, capacity: int) -> None:
        if capacity > MOST_POINTS:
            raise PartiError(f"it has more than {MOST_POINTS:,} points; thin the scan or split it")
        self._points = np.empty((capacity, 3), np.float32)
        self._colours = np.empty((capacity, 3), np.uint8)
        self._offset: tuple[float, float, float] | None = None
        self._coloured = 0
        self.count = 0

    def add(self, points: NDArray[np.floating], colours: NDArray[np.number] | None = None) -> None:
        """Append (n, 3) points, and their colours from 0 to 255."""
        if not len(points):
            return
        if self._offset is None:
            self._offset = cloud(points[:: len(points) // 1000 + 1]).offset
        rows = slice(self.count, self.count + len(points))
        np.subtract(points, np.array(self._offset), out=self._points[rows], casting="same_kind")
        self.count += len(points)
        if colours is not None:
            self._colours[rows] = colours
            self._coloured += len(points)

    def clouds(self) -> list[Cloud]:
        if self._offset is None:
            return []
        colours = self._colours[: self.count]
        coloured = self._coloured == self.count and colours.any()
        return [Cloud(self._points[: self.count], self._offset, colours if coloured else None)]
