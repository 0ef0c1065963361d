"""Box-counting dimension, of a picture's figure and of its edges."""

import cv2
import numpy as np
from numpy.typing import NDArray

from parti.images.preparation import rim

_FEWEST_BOXES = 7  # across the marks; coarser grids only count their outline
_SMALLEST_BOX = 9.0  # pixels; finer grids count the pixels
_THICKEST_PEN = 3.0  # pixels; a wider mark is an area
_GRIDS = 12


class BoxCount:
    """How many boxes of each side, in pixels, hold some of the marks: the mean over all grid positions.

    That mean is the area within half a box of a mark, over the area of a box. The marks' bounding box
    is treated as a tile that repeats, so neither a margin nor an odd size adds part-filled boxes.
    """

    def __init__(self, marks: NDArray[np.bool_]) -> None:
        left, top, width, height = cv2.boundingRect(marks.view(np.uint8))
        self.sides: NDArray[np.float64] = np.empty(0)
        self.counts: NDArray[np.float64] = np.empty(0)
        if max(width, height) < 2 * _SMALLEST_BOX:
            return
        largest = max(max(width, height) / _FEWEST_BOXES, 2 * _SMALLEST_BOX)
        self.sides = np.geomspace(largest, _SMALLEST_BOX, _GRIDS)
        tile = marks[top : top + height, left : left + width]
        reach = int(largest / 2) + 1
        empty = np.pad(~tile, reach, "wrap").view(np.uint8)
        distances = cv2.distanceTransform(empty, cv2.DIST_C, 3)[reach:-reach, reach:-reach]
        within = np.cumsum(np.bincount(distances.astype(np.intp).ravel())) / tile.size
        # A line has no thickness, so boxes that only the breadth of the pen reaches are not counted.
        pen = min(max(_thickness(tile) - 0.75, 0), _THICKEST_PEN)
        held = np.interp((self.sides - 1 - pen) / 2, np.arange(len(within)), within)
        self.counts = held * np.maximum(1, width / self.sides) * np.maximum(1, height / self.sides)

    @property
    def dimension(self) -> float:
        """The slope of log count on log 1/side: 1 for a line, 2 for a filled plane, 0 for nothing."""
        if len(self.sides) == 0:
            return 0.0
        return float(np.clip(-np.polyfit(np.log(self.sides), np.log(self.counts), 1)[0], 0, 2))


def _thickness(tile: NDArray[np.bool_]) -> float:
    framed = np.pad(tile, 1)
    outline = np.count_nonzero(framed[1:] != framed[:-1]) + np.count_nonzero(framed[:, 1:] != framed[:, :-1])
    return float(2 * np.count_nonzero(tile) / outline)


def figure(grey: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """The darker pixels by Otsu's threshold, or the lighter ones if they stand on a dark ground."""
    if np.ptp(grey) < 8:
        return np.full(grey.shape, grey.mean() < 128)
    level = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[0]
    dark, dark_rim = grey <= level, np.mean(rim(grey) <= level)
    return ~dark if dark_rim > 0.95 or (dark_rim > 0.4 and dark.mean() > 0.75) else dark


def edges(grey: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Canny's edges, one pixel wide."""
    return np.asarray(cv2.Canny(cv2.GaussianBlur(grey, (0, 0), 1.2), 40, 100, L2gradient=True) > 0)
