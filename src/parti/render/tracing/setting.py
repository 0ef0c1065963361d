"""A look and a stage's materials as the tables that kernels read."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parti.geometry.scene import Mesh
from parti.geometry.tubes import to_linear
from parti.render.tracing.lanes import Floats
from parti.render.tracing.look import Look, Material, Sky
from parti.render.tracing.stage import Stage
from parti.render.tracing.textures import PLAIN, standard_textures

_LAMP_SIZE = 0.7  # metres: glowing surfaces this near each other are one lamp
_MOST_LAMPS_IN_A_MESH = 64


class Setting(NamedTuple):
    materials: NDArray[Any]  # the fields of `Material`, with each texture as its number
    sky: NDArray[Any]  # one row: the fields of `Sky`, and `water_level`
    textures: Floats
    lamps: Floats  # (n, 8): place, radius, light, 0
    levels: Floats  # the amount of light for each sRGB byte


def arrange(stage: Stage, look: Look) -> Setting:
    materials = [look.materials.get(name, Material()) for name in stage.materials]
    textures, numbers = list(standard_textures()), []
    for material in materials:
        numbers.append(PLAIN if material.texture is None else len(textures))
        textures += [] if material.texture is None else [material.texture]
    lamps: list[tuple[float, ...]] = [(*place, 0.15, *light, 0.0) for place, light in look.lamps]
    waters = []
    for group in stage.sets:
        for part in group.parts:
            material = look.materials.get(part.material, Material())
            if material.clarity and len(part.faces):
                waters.append((group.transforms[0] @ [*part.vertices[part.faces[0, 0]], 1])[2])
            if any(material.lamp):
                lamps += [(*lamp, *material.lamp, 0.0) for lamp in _lamps(part, group.transforms)]
    return Setting(
        _table(Material, materials, texture=numbers),
        _table(Sky, [look.sky], water_level=[min(waters, default=0.0)]),
        np.stack(textures),
        np.array(lamps, np.float32).reshape(-1, 8),
        to_linear(np.arange(256, dtype=np.uint8)),
    )


def _table(kind: type, items: Sequence[object], **more: Sequence[float]) -> NDArray[Any]:
    """One row of floats for each item, with the names and shapes of its fields."""
    shapes = {field.name: np.shape(getattr(kind, field.name)) for field in fields(kind)} | dict.fromkeys(
        more, ()
    )
    table = np.zeros(len(items), [(name, np.float32, shape) for name, shape in shapes.items()])
    for name in shapes if items else ():
        table[name] = more[name] if name in more else [getattr(item, name) for item in items]
    return table


def _lamps(part: Mesh, transforms: NDArray[np.float64]) -> Iterator[tuple[float, ...]]:
    """The centre and radius of each cluster of the part's vertices, in each copy."""
    left = part.vertices[np.unique(part.faces)]
    for _ in range(_MOST_LAMPS_IN_A_MESH):
        if not len(left):
            return
        near = np.linalg.norm(left - left[0], axis=1) < _LAMP_SIZE
        centre = (left[near].min(axis=0) + left[near].max(axis=0)) / 2
        radius = np.linalg.norm(left[near] - centre, axis=1).max()
        for transform in transforms:
            yield *(transform @ [*centre, 1])[:3], 1.1 * radius * np.linalg.norm(transform[:3, :3], 2)
        left = left[~near]
