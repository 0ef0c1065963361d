"""From a file's own coordinates to a building in metres with z up."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.infer import UPRIGHT, likeliest_unit, odds_of_y_up
from parti.geometry.read import UNITS
from parti.geometry.readers.drawing import Drawing
from parti.geometry.readers.polygons import part_of
from parti.geometry.samples import Samples, sample
from parti.geometry.scene import Scene
from parti.geometry.strays import without_stray_objects, without_stray_points
from parti.geometry.surroundings import without_surroundings
from parti.geometry.transform import bounds, mesh_boxes, transformed

PLAUSIBLE_METRES = (0.5, 2000.0)
"""The sizes between which a stated unit is believed without remark."""
FARTHEST = 1e12
"""A coordinate beyond this is damage, or a program's mark for 'unset'."""

_FLAT_ODDS = 20.0  # some 800 times as wide as thick
_UNIT_WORDS = {"m": "metres", "cm": "centimetres", "mm": "millimetres", "ft": "feet", "in": "inches"}


def settle(drawing: Drawing, unit: str | None, up: str | None, keep_surroundings: bool) -> Scene:
    """Apply what the user says, else what the file says, else what its geometry suggests."""
    scene = _sound(drawing.scene)
    if not (scene.meshes or scene.bars or scene.clouds):
        raise PartiError(" ".join(["it holds no surfaces, solids, lines or scanned points.", *scene.notes]))
    samples = cache(lambda: sample(scene, 20_000))
    whole = keep_surroundings or drawing.from_parti
    if not whole and _has_outliers(scene):
        scene = without_stray_objects(scene, samples())
    corners = bounds(scene)
    if (corners[0] == corners[1]).all():
        raise PartiError("all of it lies at one point")
    up = up or drawing.up
    if up is None:
        up = _inferred_up(scene, samples(), corners, drawing.lean)

    size = float(np.ptp(corners, axis=0).max())
    metres = UNITS[unit] / (drawing.stated_metres or 1.0) if unit else drawing.metres
    odd = not unit and metres is not None and not PLAUSIBLE_METRES[0] <= size * metres <= PLAUSIBLE_METRES[1]
    guess = ""
    if metres is None or (odd and drawing.by_convention):
        guess, scene = _in_likeliest_unit(scene, samples().turned(UPRIGHT[up]), up, whole)
    else:
        scene = _placed(scene, metres, up, whole)
    if guess or odd:
        across = "{:.3g} × {:.3g} × {:.3g} m".format(*np.ptp(bounds(scene), axis=0))
        assumed = f"Assumed {_UNIT_WORDS.get(guess)}, which makes it {across}."
        scene.notes.append(assumed if guess else f"In the unit that the file states, it is {across}.")
    return scene


def _placed(scene: Scene, metres: float, up: str, whole: bool) -> Scene:
    scene = transformed(scene, metres * UPRIGHT[up])
    return scene if whole else without_surroundings(without_stray_points(scene) if scene.clouds else scene)


def _in_likeliest_unit(scene: Scene, upright: Samples, up: str, whole: bool) -> tuple[str, Scene]:
    """The unit, and the scene in it. A wide site hides the building, so it is judged again without one."""
    size = float(np.ptp(bounds(scene), axis=0).max())
    first = likeliest_unit(upright, size, UNITS)
    placed = _placed(scene, UNITS[first], up, whole)
    left = float(np.ptp(bounds(placed), axis=0).max()) / UNITS[first]
    if placed.clouds or left > 0.8 * size:
        return first, placed
    second = likeliest_unit(sample(transformed(placed, np.eye(3) / UNITS[first]), 20_000), left, UNITS)
    return second, placed if second == first else _placed(scene, UNITS[second], up, whole)


def _inferred_up(scene: Scene, samples: Samples, corners: NDArray[np.float64], lean: float) -> str:
    """y or z. It goes into the notes, unless the format's rule and the geometry agree on it."""
    depth, height = np.ptp(corners, axis=0)[1:] + 1e-30
    odds = float(3 * np.log(height / depth))  # frames and plans are wider than they are high
    if scene.clouds or (len(samples.points) and abs(odds) < _FLAT_ODDS):
        odds = odds_of_y_up(samples, corners[0])
    up = "y" if lean + odds > 0 else "z"
    if abs(lean) <= 3 or lean * odds < 0:
        scene.notes.append(f"Assumed that {up} is up.")
    return up


def _has_outliers(scene: Scene) -> bool:
    """A quick look, to spare most models the sampling: is some mesh far from where most are?"""
    if len(scene.meshes) < 2:
        return False
    places = np.array([mesh.vertices[0] for mesh in scene.meshes])
    distances = np.sort(np.abs(places - np.median(places, axis=0)).max(axis=1))
    return len(places) < 50 or bool(distances[-1] > 3 * distances[len(places) // 2])


def _sound(scene: Scene) -> Scene:
    """The scene without empty parts, and without whatever has a coordinate that is not a usable number."""

    def usable(points: NDArray[np.floating]) -> bool:
        return bool(points.min() > -FARTHEST and points.max() < FARTHEST)  # false for NaN

    sound, lost = Scene(notes=list(scene.notes)), 0
    meshes = [mesh for mesh in scene.meshes if len(mesh.faces)]
    reaches = np.abs(mesh_boxes(Scene(meshes))).max(axis=(1, 2))
    for mesh, reach in zip(meshes, reaches.tolist(), strict=True):
        if not reach < FARTHEST:
            kept = (np.abs(mesh.vertices).max(axis=1) < FARTHEST)[mesh.faces].all(axis=1)
            lost += int((~kept).sum())
            mesh = part_of(mesh, kept)
        if len(mesh.faces):
            sound.meshes.append(mesh)
    for bars in scene.bars:
        if len(bars.ends) and not usable(bars.joints):
            raise PartiError("a line has a coordinate that is not a usable number")
        if len(bars.ends):
            sound.bars.append(bars)
    for cloud in scene.clouds:
        if len(cloud.points) and not usable(cloud.points):
            kept = np.abs(cloud.points).max(axis=1) < FARTHEST
            lost += int((~kept).sum())
            cloud = cloud.only(kept)
        if len(cloud.points):
            sound.clouds.append(cloud)
    if lost:
        sound.notes.append(f"Lost {lost:,} triangles or points whose coordinates are not usable numbers.")
    return sound
