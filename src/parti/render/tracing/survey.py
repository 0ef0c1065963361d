"""What lies behind each pixel, from one ray through its middle: depth, direction and class."""

import zlib
from colorsys import hsv_to_rgb
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from parti.compute.kernels import loose_kernel, share_out
from parti.render.tracing.lanes import Floats, triple
from parti.render.tracing.rays import FAR, describe, meet, new_stack, through
from parti.render.tracing.stage import SKY, Geometry, Stage
from parti.render.tracing.view import View

Pixels = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Maps:
    """Each array is (height, width)."""

    depth: Floats  # metres ahead of the eye; infinite in the sky
    normals: Floats  # (height, width, 3), facing the eye
    labels: NDArray[np.int32]  # places in `names`
    names: tuple[str, ...]
    materials: NDArray[np.int32]  # places in `material_names`; -1 in the sky
    material_names: tuple[str, ...]

    def share(self, label: str) -> float:
        """How much of the picture shows this class, 0 to 1."""
        return float(np.mean(self.labels == self.names.index(label))) if label in self.names else 0.0

    def made_of(self, *materials: str) -> NDArray[np.bool_]:
        """The pixels that show one of these materials."""
        return np.array([*(name in materials for name in self.material_names), False])[self.materials]

    def depth_picture(self) -> Pixels:
        """Inverse depth, as depth ControlNets take it: the nearest is white and the sky black."""
        nearness = 1 / np.maximum(self.depth, 1e-3)
        nearest = np.percentile(nearness[nearness > 0], 98) if nearness.any() else 1.0
        return np.asarray(np.minimum(nearness / nearest, 1) * 255 + 0.5, np.uint8)

    def label_picture(self) -> Pixels:
        """Each class in its `label_colour`."""
        return np.array([label_colour(name) for name in self.names], np.uint8)[self.labels]

    def line_picture(self) -> Pixels:
        """White lines on black, as line ControlNets take them."""
        from parti.render.tracing.lines import find_lines

        return np.asarray(find_lines(self) > 0.3, np.uint8) * np.uint8(255)


def label_colour(name: str) -> tuple[int, ...]:
    """A class's sRGB, which depends on its name alone."""
    code = zlib.crc32(name.encode())
    colour = hsv_to_rgb(code % 360 / 360, 0.45 + (code >> 10) % 50 / 100, 0.6 + (code >> 20) % 40 / 100)
    return (0, 0, 0) if name == SKY else tuple(round(255 * level) for level in colour)


def maps(stage: Stage, view: View, size: tuple[int, int]) -> Maps:
    """`size` is the width and the height."""
    frame, shape = view.frame(size), size[::-1]
    depth, normals = np.full(shape, np.inf, np.float32), np.zeros((*shape, 3), np.float32)
    labels, materials = np.zeros(shape, np.int32), np.full(shape, -1, np.int32)

    def work(worker: int, workers: int) -> None:
        _survey(stage.geometry, new_stack(), frame, worker, workers, depth, normals, labels, materials)

    share_out(work, depth.size, 20_000)
    return Maps(depth, normals, labels, stage.labels, materials, stage.materials)


@loose_kernel
def _survey(
    geometry: Geometry,
    stack: Floats,
    frame: NDArray[np.float64],
    first: int,
    step: int,
    depth: Floats,
    normals: Floats,
    labels: NDArray[np.int32],
    materials: NDArray[np.int32],
) -> None:
    for row in range(first, depth.shape[0], step):
        for column in range(depth.shape[1]):
            direction = through(frame, column + 0.5, row + 0.5)
            hit = meet(geometry, stack, triple(frame[0]), direction, FAR)
            if hit.copy >= 0:
                facet = describe(geometry, hit, direction)
                depth[row, column] = hit.distance
                labels[row, column], materials[row, column] = facet.label, facet.material
                for axis in range(3):
                    normals[row, column, axis] = facet.smooth[axis]
