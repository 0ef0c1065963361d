"""What the writers share: default colours, colours per vertex and thinned clouds."""

import numpy as np
from numpy.typing import NDArray

from parti.geometry.scene import Cloud, Colour, Mesh
from parti.geometry.tubes import eight_bits

PLASTER: Colour = (0.94, 0.93, 0.91, 1.0)
"""The colour of meshes that have none."""
SCAN: Colour = (0.62, 0.61, 0.6, 1.0)


def face_colours(mesh: Mesh) -> NDArray[np.uint8]:
    """Each face's sRGB, (m, 3)."""
    if mesh.face_colours is not None:
        return mesh.face_colours
    return np.broadcast_to(eight_bits(mesh.colour or PLASTER), (len(mesh.faces), 3))


def vertex_colours(mesh: Mesh) -> NDArray[np.uint8]:
    """For each vertex, the sRGB of one of its faces. No vertex is split, so a closed mesh stays closed."""
    colours = np.zeros((len(mesh.vertices), 3), np.uint8)
    colours[mesh.faces] = face_colours(mesh)[:, None]
    return colours


def packed(colours: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Each sRGB as one number, 0xRRGGBB."""
    wide = colours.astype(np.int64)
    return wide[..., 0] << 16 | wide[..., 1] << 8 | wide[..., 2]


def cloud_points(cloud: Cloud, most: int | None = None) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
    """The places and sRGB of every point, or of `most` spread evenly through the cloud."""
    count = len(cloud.points)
    chosen = slice(None) if most is None or count <= most else np.arange(most) * count // most
    points = cloud.points[chosen].astype(np.float64) + cloud.offset
    plain = np.broadcast_to(eight_bits(SCAN), points.shape)
    real = np.isfinite(points.sum(axis=1))
    return points[real], (plain if cloud.point_colours is None else cloud.point_colours[chosen])[real]
