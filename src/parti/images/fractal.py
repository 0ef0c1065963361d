"""Box-counting dimension, of a picture's figure and of its edges."""

import cv2
import numpy as np
from numpy.typing import NDArray

from parti.images.preparation import rim

_FEWEST_BOXES = 7  # across the figure; coarser grids only count its outline
_SMALLEST_BOX = 4.0  # pixels; finer grids count the thickness of its lines
_GRIDS = 16


class BoxCount:
    """How many boxes of each side, in pixels, hold some of the marks.

    The grids divide the marks' extent exactly, so that no margin or odd size adds boxes.
    """

    def __init__(self, marks: NDArray[np.bool_]) -> None:
        self._sums = cv2.integral(marks.view(np.uint8))
        self._bounds = cv2.boundingRect(marks.view(np.uint8))
        extent = max(self._bounds[2:])
        self.sides: NDArray[np.float64] = np.empty(0)
        if (most := extent / _SMALLEST_BOX) >= 2:
            fewest = max(1, min(_FEWEST_BOXES, most / 4))
            self.sides = extent / np.unique(np.rint(np.geomspace(fewest, most, _GRIDS)))
        self.counts = np.array([np.count_nonzero(self.grid(side)[2]) for side in self.sides])

    @property
    def dimension(self) -> float:
        """The slope of log count on log 1/side: 1 for a line, 2 for a filled plane, 0 for nothing."""
        if len(self.sides) < 2:
            return 0.0
        return float(np.clip(-np.polyfit(np.log(self.sides), np.log(self.counts), 1)[0], 0, 2))

    def grid(self, side: float) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.bool_]]:
        """The rows and the columns that a grid's lines lie on, and which of its boxes hold a mark."""
        left, top, width, height = self._bounds
        rows, columns = top + _cuts(height, side), left + _cuts(width, side)
        return rows, columns, np.diff(np.diff(self._sums[rows][:, columns], axis=0), axis=1) > 0


def figure(grey: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """The darker pixels by Otsu's threshold, or the lighter ones if they stand on a plain dark ground."""
    if np.ptp(grey) < 8:
        return np.full(grey.shape, grey.mean() < 128)
    level = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[0]
    edge = rim(grey)
    ground = float(np.median(edge))
    if np.mean(np.abs(edge - ground) <= 4) < 0.6:
        return grey <= level
    return grey > level if ground <= level else grey <= level


def edges(grey: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Canny's edges, one pixel wide."""
    return np.asarray(cv2.Canny(cv2.GaussianBlur(grey, (0, 0), 1.2), 40, 100, L2gradient=True) > 0)


def _cuts(length: int, side: float) -> NDArray[np.intp]:
    """Grid lines along one side. A sliver left over at the end joins the last box."""
    return np.append(np.rint(np.arange(max(1, round(length / side))) * side), length).astype(np.intp)
