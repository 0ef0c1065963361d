"""From a category and parameters to meshes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from parti.gardens.twins.categories import SET_OUT
from parti.gardens.twins.dimensions import Dimensions, measure
from parti.gardens.twins.parameters import choose
from parti.geometry.scene import Mesh
from parti.study.generator import Value


@dataclass(frozen=True, eq=False)
class Twin:
    """One building."""

    category: str
    meshes: list[Mesh]
    dimensions: Dimensions


def build(category: str, parameters: Mapping[str, Value], fine: bool = True) -> Twin:
    """A massing of the category."""
    choices = choose(category, parameters)
    size = measure(SET_OUT[category](choices))
    n = len(size.footprint)
    points = [(x, y, z) for z in (0, size.eave) for x, y in size.footprint] + [(0, 0, size.height)]
    i, j = np.arange(n), (np.arange(n) + 1) % n
    faces = np.concatenate([np.c_[i, j, j + n], np.c_[i, j + n, i + n], np.c_[i + n, j + n, 0 * i + 2 * n]])
    return Twin(category, [Mesh(np.array(points), faces.astype(np.int32), "roof", "building", "tile")], size)
