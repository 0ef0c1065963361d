"""How flat a volume's surfaces are. A face lies between material and air; the volume's own sides are none."""

from collections.abc import Iterator

import numpy as np

from parti.buildings.volume import FLOOR, WALL, Mask, Volume

PATCH = 0.6  # metres; a face is flat if it lies in a square of this side
LINE = 1.2  # and straight if it lies in a line this long, as on a pitched roof or a curved wall


def cut(mask: Mask, axis: int, start: int | None, stop: int | None) -> Mask:
    """A view of `mask` from `start` to `stop` along one axis."""
    return mask[(slice(None),) * axis + (slice(start, stop),)]


def opened(mask: Mask, sides: dict[int, int]) -> Mask:
    """The part of `mask` that boxes inside it cover. `sides` gives a box's length by axis."""
    if any(mask.shape[axis] < side for axis, side in sides.items()):
        return np.zeros_like(mask)
    mask = mask.copy()
    for axis, side in sides.items():
        for _ in range(side - 1):
            cut(mask, axis, None, -1)[...] &= cut(mask, axis, 1, None)
            cut(mask, axis, -1, None)[...] = False
    for axis, side in sides.items():
        for _ in range(side - 1):
            cut(mask, axis, 1, None)[...] |= cut(mask, axis, None, -1)
    return mask


def exposed(material: Mask, axis: int, way: int) -> Mask:
    """The voxels of material whose next neighbour that way is air."""
    near, far = ((None, -1), (1, None))[::way]
    faces = np.zeros_like(material)
    cut(faces, axis, *near)[...] = cut(material, axis, *near) & ~cut(material, axis, *far)
    return faces


def seen(material: Mask, axis: int, way: int) -> Mask:
    """The voxels from which a line that way, starting in the voxel itself, meets material."""
    places = np.arange(material.shape[axis]).reshape([-1 if a == axis else 1 for a in range(3)])
    line = material if way < 0 else np.flip(material, axis)
    first = np.where(line.any(axis, keepdims=True), line.argmax(axis, keepdims=True), places.size)
    return np.asarray(places[(slice(None),) * axis + (slice(None, None, -way),)] >= first)


def flat(faces: Mask, axis: int, volume: Volume) -> Mask:
    """Those of the faces across `axis` that lie in a flat patch."""
    return opened(faces, {other: max(2, volume.voxels(PATCH)) for other in range(3) if other != axis})


def judged_faces(volume: Volume) -> Iterator[tuple[str, Mask, Mask]]:
    """A figure's name, the voxels that it judges, and those that pass. A name may come several times."""
    material, line = volume.labels > 0, max(3, volume.voxels(LINE))
    sides, flat_sides = np.zeros((2, *material.shape), np.bool_)
    for axis in range(3):
        for way in (1, -1):
            faces = exposed(material, axis, way)
            one, other = (opened(faces, {along: line}) for along in range(3) if along != axis)
            yield "straightness", faces, one | other
            if axis < 2:
                sides |= faces
                flat_sides |= flat(faces, axis, volume)
            elif way > 0:  # roofs are left out, since a good one may be pitched
                slabs = faces & (volume.labels == FLOOR)
                slabs[:, :, :-1] &= seen(material, 2, 1)[:, :, 1:]
                yield "slab_flatness", slabs, slabs & flat(faces, axis, volume)
    # One flat side is enough, or the narrow reveal of every door and window would count as a fault.
    walls = sides & (volume.labels == WALL)
    yield "wall_flatness", walls, walls & flat_sides


def flatness(volume: Volume) -> dict[str, float]:
    """`wall_flatness`, `slab_flatness` and `straightness`; 0 where there is no such face."""
    counts = {name: np.zeros(2) for name in ("wall_flatness", "slab_flatness", "straightness")}
    for name, faces, passed in judged_faces(volume):
        counts[name] += np.count_nonzero(passed), np.count_nonzero(faces)
    return {name: float(passed / max(total, 1)) for name, (passed, total) in counts.items()}
