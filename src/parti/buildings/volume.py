"""The volume: a building as labelled voxels, z up."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError

Labels = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

EMPTY, WALL, FLOOR, CIRCULATION, OTHER = range(5)
PAPER_COLOURS = np.array([(0, 0, 0), (0, 255, 0), (0, 0, 255), (255, 0, 0), (255, 255, 255)], np.uint8)
MODEL_COLOURS = np.array(
    [(255, 255, 255), (240, 236, 228), (205, 192, 172), (214, 96, 62), (150, 176, 188)], np.uint8
)

DEFAULT_PITCH = 0.15
TILE = 64
MAX_VOXELS = 1_000_000_000


@dataclass(frozen=True, eq=False)
class Volume:
    """`labels[x, y, z]` is the cube of side `pitch` whose lowest corner is `origin + pitch * (x, y, z)`.

    In a `conservative` volume every voxel that a surface touches is material, so the true surface runs
    through the outermost voxels instead of around them. Models and measures allow for that.
    """

    labels: Labels
    pitch: float = DEFAULT_PITCH
    origin: Floats = field(default_factory=lambda: np.zeros(3))
    conservative: bool = False

    def voxels(self, metres: float) -> int:
        """A length as a whole number of voxels, at least one."""
        return max(1, round(metres / self.pitch))

    def window(self, corner: tuple[int, ...], shape: tuple[int, ...] = (TILE,) * 3) -> "Volume":
        """A copy of the box of `shape` that starts at voxel `corner`; empty where it lies outside."""
        start = np.array(corner)
        low, high = (np.clip(end, 0, self.labels.shape) for end in (start, start + shape))
        labels = np.zeros(shape, np.uint8)
        if (high > low).all():
            labels[tuple(map(slice, low - start, high - start))] = self.labels[tuple(map(slice, low, high))]
        return replace(self, labels=labels, origin=self.origin + self.pitch * start)

    def trimmed(self) -> "Volume":
        """The smallest box that holds all the material; an empty volume is returned as it is."""
        plan = self.labels.max(axis=2)
        used = [np.flatnonzero(line) for line in (plan.max(1), plan.max(0), self.labels.max(0).max(0))]
        if not len(used[0]):
            return self
        return self.window(tuple(u[0] for u in used), tuple(u[-1] - u[0] + 1 for u in used))


def check_pitch(pitch: float) -> None:
    """Refuse a pitch that is not a length."""
    if not (math.isfinite(pitch) and pitch > 0):
        raise PartiError(f"The pitch must be a number of metres above 0, not {pitch:g}.")


def check_size(shape: tuple[float, ...], cure: str = "") -> None:
    """Refuse a grid that no laptop could hold."""
    count = math.prod(shape)
    if count > MAX_VOXELS:
        sides = " × ".join(f"{side:,.0f}" if side < 1e9 else f"{side:.1e}" for side in shape)
        size = f"{count / 1e12:.3g} TB" if count >= 1e12 else f"{count / 1e9:.3g} GB"
        raise PartiError(f"{sides} voxels would take {size}; the limit is {MAX_VOXELS / 1e9:g} GB.{cure}")
