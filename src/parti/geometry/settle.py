"""From a file's own coordinates to a building in metres with z up."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.infer import UPRIGHT, likeliest_unit, odds_of_y_up
from parti.geometry.read import UNITS
from parti.geometry.readers.drawing import Drawing
from parti.geometry.readers.polygons import part_of
from parti.geometry.samples import sample
from parti.geometry.scene import Scene
from parti.geometry.strays import without_stray_objects, without_stray_points
from parti.geometry.surroundings import without_surroundings
from parti.geometry.transform import bounds, transformed

PLAUSIBLE_METRES = (0.5, 2000.0)
"""The sizes between which a stated unit is believed without remark."""
FARTHEST = 1e12
"""A coordinate beyond this is damage, or a program's mark for 'unset'."""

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
        odds = odds_of_y_up(samples(), corners[0]) if len(samples().points) else _odds_for_lines(scene)
        up = "y" if drawing.lean + odds > 0 else "z"
        if not (drawing.lean > 3 and up == "y") and not (drawing.lean < -3 and up == "z"):
            scene.notes.append(f"Assumed that {up} is up.")

    size = float(np.ptp(corners, axis=0).max())
    metres = UNITS[unit] / (drawing.stated_metres or 1.0) if unit else drawing.metres
    odd = not unit and metres is not None and not PLAUSIBLE_METRES[0] <= size * metres <= PLAUSIBLE_METRES[1]
    guess = ""
    if metres is None or (odd and drawing.by_convention):
        upright = samples().turned(UPRIGHT[up])
        size = float(np.ptp(upright.core(), axis=0).max()) if len(upright.points) > 100 else size
        guess = likeliest_unit(upright, size, UNITS)
        metres = UNITS[guess]
    scene = transformed(scene, metres * UPRIGHT[up])
    if not whole:
        scene = without_surroundings(without_stray_points(scene) if scene.clouds else scene)
    if guess or odd:
        across = "{:.3g} × {:.3g} × {:.3g} m".format(*np.ptp(bounds(scene), axis=0))
        assumed = f"Assumed {_UNIT_WORDS.get(guess)}, which makes it {across}."
        scene.notes.append(assumed if guess else f"In the unit that the file states, it is {across}.")
    return scene


def _has_outliers(scene: Scene) -> bool:
    """A quick look, to spare most models the sampling: is some mesh far from where most are?"""
    if len(scene.meshes) < 2:
        return False
    places = np.array([mesh.vertices[0] for mesh in scene.meshes])
    distances = np.sort(np.abs(places - np.median(places, axis=0)).max(axis=1))
    return len(places) < 50 or bool(distances[-1] > 3 * distances[len(places) // 2])


def _odds_for_lines(scene: Scene) -> float:
    """Frames and plans are wider than they are high."""
    if not scene.bars:
        return 0.0
    joints = np.concatenate([bars.joints for bars in scene.bars])
    depth, height = np.ptp(joints, axis=0)[1:] + 1e-30
    return float(3 * np.log(height / depth))


def _sound(scene: Scene) -> Scene:
    """The scene without empty parts, and without whatever has a coordinate that is not a usable number."""

    def usable(points: NDArray[np.floating]) -> bool:
        return bool(points.min() > -FARTHEST and points.max() < FARTHEST)  # false for NaN

    sound, lost = Scene(notes=list(scene.notes)), 0
    for mesh in scene.meshes:
        if len(mesh.faces) and not usable(mesh.vertices):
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
