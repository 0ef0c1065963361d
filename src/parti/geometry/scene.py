"""The record that readers, generators, writers and the renderer share. Metres, z up."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Colour = tuple[float, float, float, float]
"""sRGB and opacity, each 0 to 1."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """One element's triangles, which may be open, flipped or non-manifold."""

    vertices: NDArray[np.float64]  # (n, 3)
    faces: NDArray[np.int32]  # (m, 3)
    name: str = ""
    layer: str = ""
    material: str = ""
    kind: str = ""  # the IFC class; a part of a stair, ramp or roof carries the class of the whole
    colour: Colour | None = None
    face_colours: NDArray[np.uint8] | None = None  # (m, 3) sRGB, in place of `colour`
    normals: NDArray[np.float64] | None = None  # (n, 3), for smooth shading; None shades each face flat
    label: str = ""  # its class in a label map


@dataclass(frozen=True, eq=False)
class Instances:
    """Copies of one prototype, which is stored once. Sets whose `parts` are the same meshes share it too."""

    parts: tuple[Mesh, ...]
    transforms: NDArray[np.float64]  # (n, 4, 4), as from `geometry.instances.placements`
    tints: NDArray[np.float64] | None = None  # (n, 3) factors on each copy's colours; 1 changes nothing
    name: str = ""
    label: str = ""  # in place of the parts' own labels


@dataclass(frozen=True, eq=False)
class Bars:
    """Straight round members between joints."""

    joints: NDArray[np.float64]  # (n, 3)
    ends: NDArray[np.int32]  # (m, 2)
    radii: NDArray[np.float64] | None = None  # (m,); None for drawn lines, which have no thickness
    layer: str = ""
    colour: Colour | None = None
    bar_colours: NDArray[np.uint8] | None = None  # (m, 3) sRGB, in place of `colour`


@dataclass(frozen=True, eq=False)
class Cloud:
    """Scanned points. Single precision about `offset` halves the memory of a large scan."""

    points: NDArray[np.float32]  # (n, 3)
    offset: tuple[float, float, float] = (0.0, 0.0, 0.0)
    point_colours: NDArray[np.uint8] | None = None  # (n, 3) sRGB

    def only(self, kept: NDArray[np.bool_]) -> "Cloud":
        """The points for which `kept` is true."""
        colours = None if self.point_colours is None else self.point_colours[kept]
        return Cloud(self.points[kept], self.offset, colours)


@dataclass(frozen=True, eq=False)
class Scene:
    """Everything in one 3D model."""

    meshes: list[Mesh] = field(default_factory=list)
    bars: list[Bars] = field(default_factory=list)
    clouds: list[Cloud] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the reader assumed or could not read
    instances: list[Instances] = field(default_factory=list)
