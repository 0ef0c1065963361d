"""From a file's own coordinates to metres with z up."""

import numpy as np

from parti.errors import PartiError
from parti.geometry.read import UNITS
from parti.geometry.readers.drawing import Drawing
from parti.geometry.scene import Scene
from parti.geometry.transform import bounds, transformed


def settle(drawing: Drawing, unit: str | None, up: str | None) -> Scene:
    scene = drawing.scene
    if not (scene.meshes or scene.bars or scene.clouds):
        raise PartiError("it holds no geometry")
    up = up or drawing.up or ("y" if drawing.lean > 0 else "z")
    metres = (
        UNITS[unit]
        if unit
        else drawing.metres or (1.0 if np.ptp(bounds(scene), axis=0).max() < 1000 else 1e-3)
    )
    return transformed(
        scene, metres * (np.eye(3) if up == "z" else np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]))
    )
