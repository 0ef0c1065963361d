"""A small house made of boxes, whose every dimension is known: something to try the commands on."""

import numpy as np

from parti.geometry.scene import Mesh, Scene

Point = tuple[float, float, float]
Opening = tuple[float, float, float, float]  # from, to, sill and head

LENGTH, WIDTH, STOREY, SLAB = 14.0, 9.0, 3.06, 0.3
RISE, RUN, STEPS = 0.17, 0.28, 18
CORRIDOR = 1.5
_CORNERS = np.array(list(np.ndindex(2, 2, 2)))
_SIDES = np.array(
    [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]], np.int32
)


def box(low: Point, high: Point, kind: str = "") -> Mesh:
    """A closed box with outward faces."""
    faces = np.concatenate([_SIDES[:, :3], _SIDES[:, [0, 2, 3]]])
    return Mesh(np.where(_CORNERS, high, low).astype(np.float64), faces, kind=kind)


def example_house(wall: float = 0.45) -> Scene:
    """Two storeys, each with three rooms along a corridor and a stair hall. `wall` is the outer thickness."""
    meshes = [
        box((-wall, -wall, z - SLAB), (LENGTH + wall, WIDTH + wall, z), kind)
        for z, kind in ((0.0, "IfcSlab"), (2 * STOREY, "IfcRoof"))
    ]
    foot, head, well = 4.0, 4.0 + RUN * (STEPS - 1), WIDTH - 1.2
    for low, high in (
        ((-wall, -wall), (LENGTH + wall, well)),
        ((-wall, well), (foot, WIDTH + wall)),
        ((head, well), (LENGTH + wall, WIDTH + wall)),
        ((foot, WIDTH), (head, WIDTH + wall)),
    ):
        meshes.append(box((*low, STOREY - SLAB), (*high, STOREY), "IfcSlab"))
    for step in range(STEPS - 1):
        top = RISE * (step + 1)
        low_corner = (foot + RUN * step, well, max(0.0, top - 0.4))
        meshes.append(box(low_corner, (foot + RUN * (step + 1), WIDTH, top), "IfcStair"))
    windows = [(x, x + 2.4, 0.8, 2.3) for x in (1.1, 5.8, 10.5)]
    doors = [(x, x + 0.9, 0.0, 2.1) for x in (3.2, 5.3, 10.0)]
    for level in (0.0, STOREY):
        entrance = (4.4, 5.4, 0.9 if level else 0.0, 2.1)
        meshes += _wall(0, (-wall, LENGTH + wall), (-wall, 0.0), level, windows)
        meshes += _wall(0, (-wall, LENGTH + wall), (WIDTH, WIDTH + wall), level, windows[::2])
        meshes += _wall(1, (0.0, WIDTH), (-wall, 0.0), level, [(1.0, 3.0, 0.8, 2.3)])
        meshes += _wall(1, (0.0, WIDTH), (LENGTH, LENGTH + wall), level, [(1.0, 3.0, 0.8, 2.3), entrance])
        meshes += _wall(0, (0.0, LENGTH), (4.0, 4.15), level, doors)
        meshes += _wall(0, (0.0, LENGTH), (4.15 + CORRIDOR, 4.3 + CORRIDOR), level, doors[::2])
        for x in (4.6, 9.25):
            meshes += _wall(1, (0.0, 4.0), (x, x + 0.15), level, [])
    return Scene(meshes)


def _wall(
    axis: int, along: tuple[float, float], across: tuple[float, float], level: float, openings: list[Opening]
) -> list[Mesh]:
    def piece(start: float, stop: float, bottom: float, top: float, kind: str, depth: float = 0.0) -> Mesh:
        middle = sum(across) / 2
        near, far = (middle - depth / 2, middle + depth / 2) if depth else across
        if axis:
            return box((near, start, level + bottom), (far, stop, level + top), kind)
        return box((start, near, level + bottom), (stop, far, level + top), kind)

    height, meshes, reached = STOREY - SLAB, [], along[0]
    for start, stop, sill, head in openings:
        meshes += [piece(reached, start, 0, height, "IfcWall"), piece(start, stop, head, height, "IfcWall")]
        if sill:
            meshes += [
                piece(start, stop, 0, sill, "IfcWall"),
                piece(start, stop, sill, head, "IfcWindow", 0.03),
            ]
        else:
            meshes.append(piece(start, stop, 0, head, "IfcDoor", 0.04))
        reached = stop
    return [*meshes, piece(reached, along[1], 0, height, "IfcWall")]
