"""Measures of colour and of how a picture's weight is laid out."""

import cv2
import numpy as np
from numpy.typing import NDArray

from parti.images.preparation import LINEAR

_RGB_TO_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
) / np.array([[0.95047], [1.0], [1.08883]])


def cielab(pixels: NDArray[np.uint8]) -> list[NDArray[np.float32]]:
    """The L*, a* and b* planes. OpenCV's own conversion interpolates, and builds its table for 0.1 s."""
    xyz = np.asarray(cv2.transform(cv2.LUT(pixels, LINEAR), _RGB_TO_XYZ), np.float32)
    knee = np.float32(0.008856)
    curved = np.cbrt(np.maximum(xyz, knee)) + np.float32(7.787) * np.minimum(xyz - knee, 0)
    x, y, z = cv2.split(curved)
    return [np.asarray(plane, np.float32) for plane in (116 * y - 16, 500 * (x - y), 200 * (y - z))]


def colourfulness(pixels: NDArray[np.uint8], counted: NDArray[np.uint8] | None) -> float:
    """Hasler and Süsstrunk's M3: the spread of the opponent colours plus 0.3 of their mean."""
    opponents = cv2.transform(pixels.astype(np.float32), np.array([[1, -1, 0], [0.5, 0.5, -1], [0, 0, 0]]))
    mean, spread = cv2.meanStdDev(opponents, mask=counted)
    return float(np.linalg.norm(spread) + 0.3 * np.linalg.norm(mean))


def mirror_symmetry(grey: NDArray[np.uint8]) -> float:
    """The share of the variation within rows that is the same in the left-right mirror image."""
    small = cv2.resize(grey.astype(np.float32), (64, 48), interpolation=cv2.INTER_AREA)
    rows = small - small.mean(axis=1, keepdims=True)  # or every horizon would count as symmetry
    differing = np.mean((rows - rows[:, ::-1]) ** 2) / 4
    return float(1 - differing / (np.mean(rows**2) + 0.25))


def balance(grey: NDArray[np.uint8]) -> float:
    """Wilson and Chatterjee's score as Hübner computes it: the mean of eight differences of mass, in %."""
    mostly_light = np.count_nonzero(grey < 128) <= np.count_nonzero(grey >= 127)
    mass = np.asarray(255 - grey if mostly_light else grey, np.uint8)
    total = int(mass.sum())
    differences = []
    for profile in (mass.sum(axis=0, dtype=np.int64), mass.sum(axis=1, dtype=np.int64)):
        half, quarter = len(profile) // 2, len(profile) // 4
        outer = profile[:quarter].sum() + profile[len(profile) - quarter :].sum()
        differences += [profile[:half].sum() - profile[len(profile) - half :].sum(), total - 2 * outer]
    for turned in (mass, np.rot90(mass)):
        height, width = turned.shape
        before = np.zeros((height, width + 1), np.int64)
        np.cumsum(turned, axis=1, out=before[:, 1:])
        rows = np.arange(height)
        low, high = (side - int(side / np.sqrt(2)) for side in (height, width))
        below, up_to, low_corner, up_to_high = (
            before[rows, np.clip(rows + shift, 0, width)].sum() for shift in (0, 1, 1 - low, high)
        )
        differences += [total - up_to - below, total - 2 * (low_corner + total - up_to_high)]
    return float(100 * np.mean(np.abs(differences)) / max(total, 1))
