"""The three shapes that every plant is made of: blades, sheets and tubes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parti.geometry.instances import smooth_normals
from parti.geometry.scene import Mesh

Points = NDArray[np.float64]
Colours = NDArray[np.uint8]
UP = np.array([0.0, 0.0, 1.0])
BLADES = "foliage"
"""The layer of meshes made by `blades`: four vertices and two faces for each."""
FINE = "twigs and tufts"
"""The layer of meshes whose later faces a 3D file can do without."""


def unit(vectors: Points) -> Points:
    return np.asarray(vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-18)[..., None])


def level(turns: ArrayLike) -> Points:
    """Horizontal unit vectors, from radians."""
    angles = np.asarray(turns, float)
    return np.stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)], axis=-1)


def in_ball(random: np.random.Generator, *shape: int) -> Points:
    """Points spread through a ball of radius 1, more thickly near its middle than evenly."""
    return unit(random.standard_normal((*shape, 3))) * np.sqrt(random.random((*shape, 1)))


def shades(palette: str, places: ArrayLike) -> Colours:
    """sRGB at `places`, 0 to 1, along a run of hexadecimal colours."""
    stops = np.frombuffer(bytes.fromhex(palette), np.uint8).reshape(-1, 3)
    steps = np.linspace(0, len(stops) - 1, 64)
    table = np.stack([np.interp(steps, np.arange(len(stops)), channel) for channel in stops.T], axis=1)
    return np.asarray(table.astype(np.uint8)[(np.clip(np.ravel(places), 0, 1) * 63).astype(int)])


def blades(
    feet: Points, along: Points, facing: Points, slenderness: float, colours: Colours, material: str
) -> Mesh:
    """Diamonds that reach from `feet` by `along`, `slenderness` times as long as they are wide."""
    across = unit(np.cross(along, facing)) * (np.linalg.norm(along, axis=-1, keepdims=True) / slenderness / 2)
    middles = feet + along / 2
    corners = np.stack(np.broadcast_arrays(feet, middles + across, feet + along, middles - across), axis=-2)
    return loose_blades(corners.reshape(-1, 4, 3), colours, material)


def loose_blades(corners: Points, colours: Colours, material: str) -> Mesh:
    """From each blade's corners, (n, 4, 3), and colour."""
    faces = 4 * np.arange(len(corners), dtype=np.int32)[:, None] + np.array([0, 1, 2, 0, 2, 3], np.int32)
    return Mesh(
        corners.reshape(-1, 3),
        faces.reshape(-1, 3),
        name=material,
        layer=BLADES,
        material=material,
        face_colours=np.broadcast_to(colours, (len(corners), 3)).repeat(2, axis=0),
    )


def sheets(grids: Points, colours: Colours | None, material: str, closed: bool = False) -> Mesh:
    """Smooth surfaces through grids of points, (n, rows, columns, 3). `closed` joins each row's ends.

    `colours` has one row for all, for each sheet, for each strip between two rows, or for each cell.
    """
    numbers = np.arange(grids[..., 0].size, dtype=np.int32).reshape(grids.shape[:3])
    if closed:
        numbers = np.concatenate([numbers, numbers[..., :1]], axis=2)
    a, b, c, d = numbers[:, :-1, :-1], numbers[:, :-1, 1:], numbers[:, 1:, 1:], numbers[:, 1:, :-1]
    vertices, faces = grids.reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    face_colours = None if colours is None else colours.repeat(len(faces) // len(colours), axis=0)
    normals = smooth_normals(vertices, faces)
    return Mesh(vertices, faces, material, material=material, face_colours=face_colours, normals=normals)


def tubes(
    paths: Points, radii: ArrayLike, sides: int, colours: Colours | None = None, material: str = "bark"
) -> Mesh:
    """Round stems along paths, (n, points, 3), with radii that broadcast to (n, points)."""
    ahead = unit(np.gradient(paths, axis=1))
    aside = np.cross(paths[:, -1:] - paths[:, :1], [0.31, 0.83, 0.46])
    first = unit(np.cross(ahead, aside))
    ring = level(np.arange(sides) * 2 * np.pi / sides)
    outward = first[:, :, None] * ring[:, :1] + np.cross(ahead, first)[:, :, None] * ring[:, 1:2]
    widths = np.broadcast_to(radii, paths.shape[:2])[..., None, None]
    return sheets(paths[:, :, None] + outward * widths, colours, material, closed=True)


def curves(controls: Sequence[Points], places: ArrayLike) -> Points:
    """Bézier curves, (n, places, 3), from control points that are each (n, 3)."""
    shares = np.asarray(places, float)[..., None]
    points = [np.asarray(control)[..., None, :] for control in controls]
    while len(points) > 1:
        points = [start + (stop - start) * shares for start, stop in pairwise(points)]
    return points[0]


def cups(
    random: np.random.Generator,
    centres: Points,
    size: float,
    petals: int,
    palette: str,
    openness: float = 0.8,
) -> Mesh:
    """Flowers whose petals spiral from an upright heart to a spreading rim."""
    outwards = np.linspace(0.15, 1, petals)
    spokes = level(np.arange(petals) * 2.4 + random.uniform(0, 7, (len(centres), 1)))
    lean = random.normal(0, 0.25, (len(centres), 1, 3))
    along = unit(UP + lean + spokes * (openness * outwards[:, None])) * size
    tones = random.uniform(0, 0.7, (len(centres), 1)) + 0.3 * outwards
    return blades(centres[:, None], along, spokes, 1.35, shades(palette, tones), "petal")
