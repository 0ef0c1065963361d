"""From a category and parameters to meshes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from parti.gardens.twins import ornaments, parts
from parti.gardens.twins.categories import SET_OUT
from parti.gardens.twins.dimensions import Dimensions, measure
from parti.gardens.twins.framing import add_bays, add_columns, plaque
from parti.gardens.twins.galleries import add_coping
from parti.gardens.twins.layout import FOOTING, Layout
from parti.gardens.twins.parameters import choose
from parti.gardens.twins.platforms import add_platform, add_steps
from parti.gardens.twins.roofs import add_roof
from parti.gardens.twins.works import Works, xyz
from parti.geometry.instances import placements
from parti.geometry.scene import Instances, Mesh, Scene
from parti.study.generator import Value


@dataclass(frozen=True, eq=False)
class Twin:
    """One building. Its tiles and the leaves of its doors and windows are instances."""

    category: str
    meshes: list[Mesh]
    instances: list[Instances]
    dimensions: Dimensions
    layout: Layout

    @property
    def scene(self) -> Scene:
        """The building alone."""
        return Scene(self.meshes, instances=self.instances)


def build(category: str, parameters: Mapping[str, Value], fine: bool = True) -> Twin:
    """Missing parameters take the category's usual values. Unless `fine`, each row of tiles is one piece."""
    choices = choose(category, parameters)
    layout = SET_OUT[category](choices)
    works, unbent = Works(curved=bool(layout.radius)), Works()
    for platform in layout.platforms:
        add_platform(unbent, platform, choices.lattice)
    for steps in layout.steps:
        add_steps(unbent, steps)
    add_columns(unbent, layout.rows, layout.column, layout.bend)
    add_bays(works, layout.rows, choices.lattice)
    for roof in layout.roofs:
        add_roof(works, roof, layout.rows[0].floor, fine)
    if layout.roofs[-1].peak:
        ornaments.finial(unbent, layout.roofs[-1], layout.sides or 16)
    if layout.plaque:
        _hang_plaque(works, layout.plaque, layout.column)
    if layout.wall is not None:
        _back_wall(works, layout, layout.wall, fine)
    if layout.radius:
        works.warp(layout.bend)
    works.merge(unbent, placements((0, 0, 0)))
    scene = works.scene(choices.timber)
    return Twin(category, scene.meshes, scene.instances, measure(layout), layout)


def _hang_plaque(works: Works, at: tuple[float, float, float], column: float) -> None:
    """Its foot rests against the beam, and it leans out to be read from below."""
    transform = placements(np.add(at, (0, -0.075, 0)), scales=(column / 0.17) ** 1.5)
    transform[0, :3, 2] = transform[0, 2, 2] * np.array([0, -0.3, 0.95])
    works.merge(plaque(), transform)


def _back_wall(works: Works, layout: Layout, face: float, fine: bool) -> None:
    """The wall of a half kiosk, which steps up to stay above the roof."""
    roof, thickness = layout.roofs[0], 0.3
    apex = roof.top - roof.crest
    edges = np.array([0, 0.62 * roof.run, roof.run + 0.75, roof.run + 2.4])
    tops = (apex - 0.05, roof.level + 0.42 * (apex - roof.level) + 0.15, roof.level + 0.3)
    for step, top in enumerate(tops):
        spans = [(-edges[1], edges[1])] if step == 0 else [way * edges[step : step + 2] for way in (1, -1)]
        for span in spans:
            works.boxes(parts.WALL, span, (face, face + thickness), (FOOTING, top))
            ends = np.sort(span) + np.array([-0.12, 0.12])
            add_coping(works, xyz(ends, face + thickness / 2, top), thickness, fine)
