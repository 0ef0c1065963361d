"""Box-counting dimension, of a picture's figure and of its edges."""

import cv2
import numpy as np
from numpy.typing import NDArray

from parti.images.subject import rim

Counts = tuple[NDArray[np.float64], NDArray[np.float64]]

_FEWEST_BOXES = 7  # across the marks; coarser grids only count their outline
_FEWEST_ALONG_STROKE = 5
_SMALLEST_BOX = 9.0  # pixels; finer grids count the pixels
_SLENDER = 14  # a stroke is at least this many times as long as it is broad
_BRIDGED = 3  # pixels; a thin stroke breaks up when it is reduced
_GRIDS = 12


class BoxCount:
    """How many boxes of each side, in pixels, hold some of the marks: the mean over all grid positions.

    That mean is the area within half a box of a mark, over the area of a box.
    """

    def __init__(self, marks: NDArray[np.bool_]) -> None:
        left, top, width, height = cv2.boundingRect(marks.view(np.uint8))
        self.sides: NDArray[np.float64] = np.empty(0)
        self.counts: NDArray[np.float64] = np.empty(0)
        if max(width, height) >= 2 * _SMALLEST_BOX:
            broadest = min(max(width, height) // _SLENDER, min(marks.shape) // 4)
            marks = marks[top : top + height, left : left + width]
            loops = _loops_of_stroke(marks, broadest)
            self.sides, self.counts = _over_tile(marks) if loops is None else _along_stroke(marks, loops)

    @property
    def dimension(self) -> float:
        """The slope of log count on log 1/side: 1 for a line, 2 for a filled plane, 0 for nothing."""
        if len(self.sides) == 0:
            return 0.0
        return float(np.clip(-np.polyfit(np.log(self.sides), np.log(self.counts), 1)[0], 0, 2))


def _over_tile(marks: NDArray[np.bool_]) -> Counts:
    """The marks as a tile that repeats, so that neither a margin nor an odd size adds part-filled boxes."""
    sides = _sides(min(max(marks.shape) / _FEWEST_BOXES, *marks.shape), _SMALLEST_BOX)
    reach = int(sides[0] / 2) + 1
    distances = _distances(np.pad(marks, reach, "wrap"))[reach:-reach, reach:-reach]
    boxes = np.prod([np.maximum(1, length / sides) for length in marks.shape], axis=0)
    return sides, boxes * _area_within(distances, (sides - 1) / 2) / marks.size


def _along_stroke(marks: NDArray[np.bool_], loops: int) -> Counts:
    """A curve has no breadth, so the pen's is taken out, and so is the one box that two free ends add."""
    framed = np.pad(marks, 1)
    outline = np.count_nonzero(framed[1:] != framed[:-1]) + np.count_nonzero(framed[:, 1:] != framed[:, :-1])
    pen = 2 * np.count_nonzero(marks) / outline
    sides = _sides(max(marks.shape) / _FEWEST_ALONG_STROKE, max(_SMALLEST_BOX, 3 * (pen - 1)))
    distances = _distances(np.pad(marks, int(sides[0] / 2) + 1))
    return sides, _area_within(distances, (sides - pen) / 2) / sides**2 - (1 - loops)


def _loops_of_stroke(marks: NDArray[np.bool_], broadest: int) -> int | None:
    """0 if the marks are one open curve, 1 if they are one closed curve, and None otherwise."""
    inked = cv2.dilate(np.pad(marks, _BRIDGED + 1).view(np.uint8), np.ones((2 * _BRIDGED + 1,) * 2))
    breadth = broadest + 2 * _BRIDGED + 1
    if cv2.erode(inked, np.ones((breadth, breadth))).any() or cv2.connectedComponents(inked)[0] > 2:
        return None
    areas = cv2.connectedComponentsWithStats(1 - inked, connectivity=4)[2][2:, cv2.CC_STAT_AREA]
    loops = int(np.count_nonzero(areas > _SMALLEST_BOX**2))
    return loops if loops <= 1 else None


def _sides(largest: float, smallest: float) -> NDArray[np.float64]:
    return np.geomspace(max(largest, 2 * smallest), smallest, _GRIDS)


def _distances(marks: NDArray[np.bool_]) -> NDArray[np.intp]:
    return np.asarray(cv2.distanceTransform((~marks).view(np.uint8), cv2.DIST_C, 3), np.intp)


def _area_within(distances: NDArray[np.intp], reaches: NDArray[np.float64]) -> NDArray[np.float64]:
    areas = np.cumsum(np.bincount(distances.ravel()))
    return np.asarray(np.interp(reaches, np.arange(len(areas)), areas))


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
