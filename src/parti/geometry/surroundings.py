"""Leaving out what a model shows around its building: terrain, planting, markers and plan linework."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.ground import is_unclassified, without_ground
from parti.geometry.readers.drawing import tally
from parti.geometry.readers.ifc_classes import why_not_material
from parti.geometry.scene import Bars, Mesh, Scene
from parti.geometry.transform import bounds, mesh_boxes

MARKER_METRES = 2.0

_WORDS = {
    "planting": "trees?|shrubs?|bush(es)?|hedges?|planting|plants|vegetation|foliage|rpc|entourage|plnt"
    "|(laub|nadel)?b[aä]ume?|strauch|hecke|bepflanzung|arbres?|végétation|[aá]rbol(es)?|alber[oi]|bomen",
    "terrain": "terrain|topo(graphy|graphie|grafie|surface|solid)?|ground plane"
    "|gelände|terreno|terrein|maaiveld",
    "markers": "geo ?reference|(survey|base) point|north arrow|nordpfeil|null?pun[k]?t|model text|modelltext",
}
_PATTERNS = {reason: re.compile(rf"\b({words})\b") for reason, words in _WORDS.items()}
_WHOLE_NAMES = {"ground": "terrain", "origin": "markers"}
_BUILT = re.compile(
    r"\b(column|wall|roof|floor|slab|beam|house|room|stair|truss|structure|facade|building)s?\b"
)
_CLASS = re.compile(r"^Ifc(?!Project|Site|Building(?!Element))[A-Z][A-Za-z]+", re.M)  # but no container's
_SITE_LAYER = re.compile(r"[CL]-(TOPO|PRKG|ROAD|SITE|PVMT)\b")  # the layer standard that Revit exports to


def without_surroundings(scene: Scene) -> Scene:
    """The building alone, from a scene in metres with z up. A model that is all surroundings stays whole."""
    if not scene.meshes and not scene.clouds and _level_share(scene.bars, np.inf) > 0.999:
        raise PartiError("it is a flat drawing, with no solids or surfaces")
    scene = replace(scene, meshes=[_with_class(mesh) for mesh in scene.meshes])
    reasons = [_reason(mesh) for mesh in scene.meshes]
    for index in _origin_markers(scene) if scene.meshes else ():
        reasons[index] = "markers"
    if all(reasons):
        return scene
    left_out = Counter(filter(None, reasons))
    meshes = [mesh for mesh, reason in zip(scene.meshes, reasons, strict=True) if not reason]
    meshes, ground_notes = without_ground(meshes)
    bars = scene.bars
    if bars and _is_linework(bars, bounds(Scene(meshes))[0, 2]):
        left_out["lines of a plan"], bars = sum(len(own.ends) for own in bars), []
    notes = [f"Left out as not part of the building: {tally(left_out)}."] if left_out else []
    return replace(scene, meshes=meshes, bars=bars, notes=[*scene.notes, *notes, *ground_notes])


def _with_class(mesh: Mesh) -> Mesh:
    """Models converted from IFC often keep each element's class at the start of a name."""
    found = None if mesh.kind else _CLASS.search(f"{mesh.name}\n{mesh.layer}\n{mesh.material}")
    return replace(mesh, kind=found[0]) if found else mesh


def _reason(mesh: Mesh) -> str:
    if not is_unclassified(mesh):
        return why_not_material(mesh.kind)
    if _SITE_LAYER.match(mesh.layer):
        return "terrain and site works"
    own, layer = _named(mesh.name), _named(mesh.layer)
    return "" if own is None or layer is None else own or layer


@lru_cache(maxsize=4096)
def _named(name: str) -> str | None:
    """The kind of surroundings that a name speaks of; None if it names part of a building."""
    if re.fullmatch(r"[\w$]{22}", name) and re.search(
        r"[a-z].*[A-Z].*[a-z].*[A-Z]", name
    ):  # an IFC global id
        return ""
    words = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
    if _BUILT.search(words):
        return None
    found = (reason for reason, pattern in _PATTERNS.items() if pattern.search(words))
    return next(found, _WHOLE_NAMES.get(words, ""))


def _origin_markers(scene: Scene) -> list[int]:
    """A small object that stands alone at the origin, by which consultants line up their models."""
    boxes = mesh_boxes(scene)
    sizes = boxes[:, 1] - boxes[:, 0]
    small = sizes.max(axis=1) < min(MARKER_METRES, sizes.max() / 5)
    at_origin = small & (boxes[:, 0] <= 0.01).all(axis=1) & (boxes[:, 1] >= -0.01).all(axis=1)
    found = [int(index) for index in np.flatnonzero(at_origin) if is_unclassified(scene.meshes[index])]
    if not found:
        return []
    low, high = boxes[found, 0].min(axis=0) - 0.25, boxes[found, 1].max(axis=0) + 0.25
    touching: NDArray[np.bool_] = ((boxes[:, 0] <= high) & (boxes[:, 1] >= low)).all(axis=1)
    return found if touching.sum() == len(found) else []


def _is_linework(bars: list[Bars], base: float) -> bool:
    """Whether lines are plans, drawn flat or mostly at the foot of the model, and not members in space."""
    return _level_share(bars, np.inf) > 0.85 or _level_share(bars, base + 0.5) > 0.6


def _level_share(bars: list[Bars], below: float) -> float:
    """The share of the lines' length that is level and lower than `below`."""
    ends = np.concatenate([own.joints[own.ends] for own in bars])
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    level = (np.abs(ends[:, 1, 2] - ends[:, 0, 2]) <= 0.01 * lengths) & (ends[:, 0, 2] < below)
    return float(lengths[level].sum() / max(lengths.sum(), 1e-300))
