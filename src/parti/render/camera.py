"""Cameras, and the projections that fit a model into a picture or a shadow map."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Projection = NDArray[np.float64]
"""4 × 4, from the model to pixels: x right, y down, and nearness, also in pixels."""

_SHIFT_LENS = 40.0  # degrees of elevation up to which verticals stay vertical
_DISTANCE = 4.2  # in model radii: a long lens, as models are photographed


@dataclass(frozen=True)
class Camera:
    """Where the model is seen from. It always fills the picture.

    At `azimuth` 0 the camera stands south (at −y) and looks north; 90 puts it east. `elevation` is above
    the horizon, so 90 looks straight down. Both are in degrees. `margin` is a share of the picture.
    """

    azimuth: float = 33.0
    elevation: float = 24.0
    perspective: bool = True
    margin: float = 0.06


AXONOMETRIC = Camera(35.0, 35.0, perspective=False)
PLAN = Camera(0.0, 90.0, perspective=False)
ELEVATION = Camera(0.0, 0.0, perspective=False)


def axes(azimuth: float, elevation: float) -> NDArray[np.float64]:
    """Rows: a viewer's right, a viewer's down, and the direction towards the viewer."""
    sin_turn, cos_turn = math.sin(math.radians(azimuth)), math.cos(math.radians(azimuth))
    sin_tilt, cos_tilt = math.sin(math.radians(elevation)), math.cos(math.radians(elevation))
    return np.array(
        [
            [cos_turn, sin_turn, 0.0],
            [sin_turn * sin_tilt, -cos_turn * sin_tilt, -cos_tilt],
            [sin_turn * cos_tilt, -cos_turn * cos_tilt, sin_tilt],
        ]
    )


def fit_picture(camera: Camera, outline: NDArray[np.float64], size: tuple[int, int]) -> Projection:
    """The projection that centres the points `outline`, which lie in the unit ball, in the picture."""
    view = np.eye(4)
    view[:3, :3] = axes(camera.azimuth, camera.elevation)
    if camera.perspective:
        level = abs(camera.elevation) <= _SHIFT_LENS
        view[3, :3] = -view[2, :3] * [1, 1, 0 if level else 1] / _DISTANCE
    seen = project(view, outline)[:, :2]
    low, high = seen.min(axis=0), seen.max(axis=0)
    scale = (np.array(size) * (1 - 2 * camera.margin) / np.maximum(high - low, 1e-3)).min()
    return _zoom(scale, np.array(size) / 2 - scale * (low + high) / 2) @ view


def fit_map(
    azimuth: float, elevation: float, corners: NDArray[np.float64], scale: float
) -> tuple[Projection, tuple[int, int]]:
    """A parallel projection at `scale` pixels a unit, and the shape of a map with an empty border."""
    view = np.eye(4)
    view[:3, :3] = axes(azimuth, elevation)
    seen = corners @ view[:2, :3].T * scale
    low, high = seen.min(axis=0) - 3, seen.max(axis=0) + 3
    return _zoom(scale, -low) @ view, (math.ceil(high[1] - low[1]), math.ceil(high[0] - low[0]))


def project(projection: Projection, points: NDArray[np.float64]) -> NDArray[np.float64]:
    """The points, (n, 3), in the projection's space."""
    seen: NDArray[np.float64] = np.einsum("ij,nj->ni", projection[:, :3], points) + projection[:, 3]
    return seen[:, :3] / seen[:, 3:]


def _zoom(scale: float, shift: NDArray[np.float64]) -> Projection:
    zoom = np.diag([scale, scale, scale, 1.0])
    zoom[:2, 3] = shift
    return zoom
