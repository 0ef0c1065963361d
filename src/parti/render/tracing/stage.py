"""A scene made ready for rays: each prototype's tree once, and a tree of the copies above them."""

from copy import copy
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parti.geometry.scene import Instances, Scene
from parti.render.tracing.hierarchy import grow
from parti.render.tracing.lanes import Floats
from parti.render.tracing.prototypes import UNCOLOURED, Prototype, build_prototype, remembered_prototype

SKY = "sky"
COPY = np.dtype(
    [
        ("inverse", np.float32, (4, 4)),  # rows: where the world's axes and origin lie in the prototype
        ("tint", np.float32, 4),
        *((first, np.int32) for first in ("node", "packet", "facet", "part")),
    ]
)


class Geometry(NamedTuple):
    """What kernels read. The tree of copies comes first in `nodes`."""

    nodes: Floats
    packets: Floats
    copies: NDArray[Any]  # of COPY
    facets: NDArray[np.int32]
    parts: NDArray[np.int32]  # (n, 2): material, label


class Stage:
    """Build it once and look from anywhere. Only meshes and instances are traced."""

    def __init__(self, scene: Scene) -> None:
        sets = [group for group in scene.instances if group.parts and len(group.transforms)]
        prototypes = [build_prototype(tuple(scene.meshes))]
        prototypes += [remembered_prototype(tuple(group.parts)) for group in sets]
        self.sets = [Instances(tuple(scene.meshes), np.eye(4)[None]), *sets]
        materials: dict[str, int] = {}
        labels = {SKY: 0}
        parts = [
            (
                materials.setdefault(part.material, len(materials)),
                labels.setdefault(group.label or part.label, len(labels)),
            )
            for group in self.sets
            for part in group.parts
        ]
        self.materials, self.labels = tuple(materials), tuple(labels)
        self.geometry = _assemble(self.sets, prototypes, np.array(parts, np.int32).reshape(-1, 2))

    def uncoloured(self) -> "Stage":
        """The same stage with every mesh in its material's colour."""
        plain, facets, copies = copy(self), self.geometry.facets.copy(), self.geometry.copies.copy()
        facets[:, 1], copies["tint"][:, :3] = UNCOLOURED, 1
        plain.geometry = self.geometry._replace(facets=facets, copies=copies)
        return plain


def _assemble(sets: list[Instances], prototypes: list[Prototype], parts: NDArray[np.int32]) -> Geometry:
    distinct = list(dict.fromkeys(prototypes))
    sizes = np.array([(len(each.nodes), len(each.packets), len(each.facets)) for each in distinct])
    firsts = dict(zip(distinct, sizes.cumsum(axis=0) - sizes, strict=True))
    placed, first_part = [], 0
    for group, prototype in zip(sets, prototypes, strict=True):
        rows, extents = _place(group, prototype)
        rows["node"], rows["packet"], rows["facet"] = firsts[prototype]
        rows["part"] = first_part
        first_part += len(group.parts)
        placed.append((rows, extents))
    copies, boxes = (np.concatenate(column) for column in zip(*placed, strict=True))
    boxes[:, 3] = np.arange(len(boxes))
    top, leaves = grow(boxes, 1)
    copies = copies[boxes[leaves[:, 0], 3].astype(int)]
    copies["node"] += len(top)
    nodes = _aligned([top, *(each.nodes for each in distinct)])
    packets = _aligned([each.packets for each in distinct])
    return Geometry(nodes, packets, copies, np.concatenate([each.facets for each in distinct]), parts)


def _place(group: Instances, prototype: Prototype) -> tuple[NDArray[Any], Floats]:
    """The copies that have a volume, and their boxes."""
    kept = np.asarray(np.isfinite(group.transforms).all(axis=(1, 2)) & (len(prototype.facets) > 0))
    kept[kept] = np.abs(np.linalg.det(group.transforms[kept])) > 1e-12
    transforms = group.transforms[kept]
    copies, boxes = np.zeros(len(transforms), COPY), np.zeros((len(transforms), 8), np.float32)
    copies["inverse"][..., :3] = np.linalg.inv(transforms).transpose(0, 2, 1)[..., :3]
    copies["tint"][:, :3] = 1 if group.tints is None else group.tints[kept]
    corners = transforms[:, :3] @ np.array([(*corner, 1) for corner in product(*prototype.bounds.T)]).T
    boxes[:, :3], boxes[:, 4:7] = corners.min(axis=2), -corners.max(axis=2)
    return copies, boxes


def _aligned(blocks: list[Floats]) -> Floats:
    """The blocks joined, starting on a cache line, so that no row of eight straddles two."""
    size = sum(block.size for block in blocks)
    room = np.empty(size + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    return np.concatenate([block.ravel() for block in blocks], out=room[start : start + size])
