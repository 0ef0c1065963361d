"""Parts found as maximally stable extremal regions."""

import cv2
import numpy as np
from numpy.typing import NDArray

from parti.images.parts import Parts

_SMALLEST, _LARGEST = 0.0005, 0.25  # of the picture
_SAME = 0.5  # a region that covers this share of one around it is that part again


def segment(grey: NDArray[np.uint8]) -> Parts:
    """Regions lighter or darker than their surroundings, whose outline holds over 5 grey levels."""
    detector = cv2.MSER.create(
        delta=5, min_area=max(4, round(_SMALLEST * grey.size)), max_area=round(_LARGEST * grey.size)
    )
    regions, boxes = detector.detectRegions(cv2.GaussianBlur(grey, (0, 0), 0.7))
    if len(regions) == 0:
        return Parts.from_points([], grey.shape)
    # OpenCV reports one thing at many grey levels, and how many depends on noise. Keep the outermost.
    areas = np.array([len(region) for region in regions])
    low = np.asarray(boxes)[:, :2]
    high = low + np.asarray(boxes)[:, 2:]
    repeated = np.zeros(len(areas), bool)
    kept = []
    for index in np.argsort(-areas, kind="stable"):
        if not repeated[index]:
            kept.append(np.asarray(regions[index], np.int32))
            inside = ((low >= low[index]) & (high <= high[index])).all(axis=1)
            repeated |= inside & (areas >= _SAME * areas[index])
    return Parts.from_points(kept, grey.shape)
