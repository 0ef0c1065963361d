"""A camera that stands in the scene."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parti.errors import PartiError

Point = tuple[float, float, float]
MOST_PIXELS = 20_000_000


@dataclass(frozen=True)
class View:
    """Looks from `eye` with `target` in the middle of the picture.

    `field` is the angle across the picture's width, in degrees. An `upright` camera stays level and shifts
    its lens up or down to the target, so that columns stay vertical; otherwise it tilts.
    """

    eye: Point
    target: Point
    field: float = 55.0
    upright: bool = True

    def frame(self, size: tuple[int, int]) -> NDArray[np.float64]:
        """Rows: the eye, the ray to the picture's top left corner, and its steps a pixel right and down.

        Every ray reaches one metre ahead, so that distances along it are depths.
        """
        if min(size) < 1 or size[0] * size[1] > MOST_PIXELS:
            raise PartiError(
                f"A picture has 1 to {MOST_PIXELS:,} pixels, so it cannot be {size[0]} × {size[1]}."
            )
        towards = np.subtract(self.target, self.eye, dtype=float)
        level = math.hypot(towards[0], towards[1])
        if not (np.isfinite(towards).all() and towards.any() and 0 < self.field < 180):
            raise PartiError("A view needs a target apart from its eye, and a field between 0° and 180°.")
        right = np.array([towards[1], -towards[0], 0.0]) / level if level else np.array([1.0, 0.0, 0.0])
        ahead = towards * [1, 1, 0] if self.upright and level > abs(towards[2]) else towards
        ahead = ahead / np.linalg.norm(ahead)
        pixel = 2 * math.tan(math.radians(self.field) / 2) / size[0]
        across, down = right * pixel, np.cross(ahead, right) * pixel
        corner = towards / (towards @ ahead) - across * size[0] / 2 - down * size[1] / 2
        return np.array([self.eye, corner, across, down])

    def project(self, points: ArrayLike, size: tuple[int, int]) -> NDArray[np.float64]:
        """For each point, (n, 3): pixels right, pixels down, and metres ahead (negative behind the eye)."""
        frame = self.frame(size)
        depth, right, down = np.linalg.solve(frame[1:].T, (np.reshape(points, (-1, 3)) - frame[0]).T)
        divisor = np.where(depth == 0, 1e-12, depth)
        return np.stack([right / divisor, down / divisor, depth], axis=1)
