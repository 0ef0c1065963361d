"""What the camera sees: each pixel is sampled eight times, and lit once for each surface found in it."""

import math
from typing import NamedTuple

import numpy as np

from parti.compute.kernels import inner, loose_kernel
from parti.render.camera import Projection
from parti.render.model import Model
from parti.render.raster import FAR, Floats, Numbers, draw, draw_glass

# No two share a row or a column, so even a nearly level edge gets eight shades.
_SAMPLES = np.array([[1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7]]) / 14
_SAME_SURFACE = 0.95  # cosine
_CREASE = 0.8  # cosine
_STEP = 1.5  # pixels between two surfaces that count as an edge


class Fragments(NamedTuple):
    """The surfaces seen, in the order of their pixels."""

    pixels: Numbers  # (n,), into the flattened picture
    places: Floats  # (6, n): position and unit normal, which faces the camera
    colours: Floats  # (4, n): linear colour times the share of the pixel covered, and that share
    solids: Numbers  # (n,)


class View(NamedTuple):
    """Everything that depends on the camera and not on the light."""

    fragments: Fragments
    veil: Floats  # (height, width, 4): colour times optical depth, and optical depth; empty without glass
    ink: Floats  # (height, width), 0 to 1; empty without lines


def look(model: Model, projection: Projection, size: tuple[int, int], lines: bool) -> View:
    """Sample the model through the projection."""
    shape = (size[1] + 1, size[0] + 1)  # the last pixels need neighbours, and odd sizes suit the cache
    nearness = np.full((len(_SAMPLES), *shape), FAR)
    solids = np.full(nearness.shape, -1, np.int32)
    veil = np.zeros((*shape, 4) if len(model.glass) else (0, 0, 4), np.float32)
    ink = np.zeros(shape if lines else (0, 0), np.float32)
    normals = _normals(model.vertices, model.faces)
    tints = _lit_tints(model)
    inverse = _invert(projection)
    for index, sample in enumerate(_SAMPLES):
        shifted = projection.copy()
        shifted[:2] -= np.outer(sample + 0.5, projection[3])
        draw(model, shifted, nearness[index], solids[index])
        if len(model.glass):
            draw_glass(model, shifted, nearness[index], tints, veil)
        if lines:
            drawn = len(model.faces) - model.scanned
            _trace(nearness[index], solids[index], normals[:drawn], _invert(shifted), ink)
    most = sum(np.count_nonzero(plane >= 0) for plane in solids)  # unwritten pages cost nothing
    found = Fragments(
        np.empty(most, np.int32),
        np.empty((most, 6), np.float32),
        np.empty((most, 4), np.float32),
        np.empty(most, np.int32),
    )
    count = _gather(nearness, solids, inverse, normals, model.tubes, model.colours, model.ground, *found)
    fragments = Fragments._make(np.ascontiguousarray(column[:count].T) for column in found)
    # One inked sample alone is a hidden face that touches the one in front.
    return View(fragments, veil, (ink - np.float32(1)).clip(0) / np.float32(len(_SAMPLES) - 1))


def _invert(projection: Projection) -> Projection:
    return np.asarray(np.linalg.inv(projection), np.float64)


def _lit_tints(model: Model) -> Floats:
    if not len(model.glass):
        return model.tints
    tints = model.tints / np.float32(len(_SAMPLES))
    # Panes that face different ways differ in tone, so that a glass volume still reads as one.
    brightness = (_normals(model.vertices, model.glass) ** 2 * [0.5, 0.75, 1.0]).sum(axis=1, keepdims=True)
    tints[:, :3] *= brightness * model.tints[:, 3:]
    return tints


def _normals(vertices: Floats, faces: Numbers) -> Floats:
    normals = np.empty((len(faces), 3), np.float32)
    if len(faces):
        _fill_normals(vertices, faces, normals)
    return normals


@loose_kernel
def _fill_normals(vertices: Floats, faces: Numbers, normals: Floats) -> None:
    for face in range(len(faces)):
        a, b, c = vertices[faces[face, 0]], vertices[faces[face, 1]], vertices[faces[face, 2]]
        x = (b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1])
        y = (b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])
        z = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        scale = 1 / math.sqrt(x * x + y * y + z * z + 1e-40)
        normals[face, 0], normals[face, 1], normals[face, 2] = x * scale, y * scale, z * scale


@inner
def _unproject(inverse: Projection, x: float, y: float, z: float) -> tuple[float, float, float]:
    w = 1 / (inverse[3, 0] * x + inverse[3, 1] * y + inverse[3, 2] * z + inverse[3, 3])
    return (
        (inverse[0, 0] * x + inverse[0, 1] * y + inverse[0, 2] * z + inverse[0, 3]) * w,
        (inverse[1, 0] * x + inverse[1, 1] * y + inverse[1, 2] * z + inverse[1, 3]) * w,
        (inverse[2, 0] * x + inverse[2, 1] * y + inverse[2, 2] * z + inverse[2, 3]) * w,
    )


@loose_kernel
def _gather(
    nearness: Floats,
    solids: Numbers,
    inverse: Projection,
    normals: Floats,
    tubes: Floats,
    paint: Floats,
    ground: float,
    pixels: Numbers,
    places: Floats,
    colours: Floats,
    owners: Numbers,
) -> int:
    """Merge each pixel's samples into fragments, and return how many there are."""
    samples, height, width = len(_SAMPLES), solids.shape[1] - 1, solids.shape[2] - 1
    depths = np.empty(samples, np.float32)
    count = 0
    for y in range(height):
        for x in range(width):
            first, highest = count, -1
            for sample in range(samples):
                highest = max(highest, solids[sample, y, x])
            if highest < 0:
                continue
            for sample in range(samples):
                solid = solids[sample, y, x]
                if solid < 0:
                    continue
                z, found = np.float64(nearness[sample, y, x]), first
                flat = solid < len(normals)
                while found < count and owners[found] != solid:
                    other = owners[found]
                    if flat and other < len(normals) and abs(z - depths[found - first]) < 3:
                        agreement = 0.0
                        for k in range(3):
                            agreement += normals[solid, k] * normals[other, k]
                        if abs(agreement) > _SAME_SURFACE:
                            break
                    found += 1
                if found == count or not flat:
                    sx, sy = x + 0.5 + _SAMPLES[sample, 0], y + 0.5 + _SAMPLES[sample, 1]
                    px, py, pz = _unproject(inverse, sx, sy, z)
                    if flat:
                        nx, ny, nz = normals[solid, 0], normals[solid, 1], normals[solid, 2]
                        qx, qy, qz = _unproject(inverse, sx, sy, z + 1)
                        if nx * (qx - px) + ny * (qy - py) + nz * (qz - pz) < 0:
                            nx, ny, nz = -nx, -ny, -nz
                    elif pz < ground:
                        continue
                    else:
                        t = solid - len(normals)
                        nx, ny, nz = px - tubes[t, 0], py - tubes[t, 1], pz - tubes[t, 2]
                        dx, dy = tubes[t, 3] - tubes[t, 0], tubes[t, 4] - tubes[t, 1]
                        dz = tubes[t, 5] - tubes[t, 2]
                        along = (nx * dx + ny * dy + nz * dz) / (dx * dx + dy * dy + dz * dz + 1e-30)
                        along = min(max(along, 0.0), 1.0)
                        nx, ny, nz = nx - along * dx, ny - along * dy, nz - along * dz
                    if found == count:
                        pixels[found], owners[found], depths[found - first] = y * width + x, solid, z
                        places[found, 0], places[found, 1], places[found, 2] = px, py, pz
                        places[found, 3] = places[found, 4] = places[found, 5] = 0
                        colours[found, 0] = colours[found, 1] = colours[found, 2] = colours[found, 3] = 0
                        count += 1
                    places[found, 3] += nx
                    places[found, 4] += ny
                    places[found, 5] += nz
                for k in range(3):
                    colours[found, k] += paint[solid, k] / samples
                colours[found, 3] += 1 / samples
    for i in range(count):
        scale = 1 / math.sqrt(places[i, 3] ** 2 + places[i, 4] ** 2 + places[i, 5] ** 2 + 1e-30)
        for k in range(3, 6):
            places[i, k] *= scale
    return count


@loose_kernel
def _trace(nearness: Floats, solids: Numbers, normals: Floats, inverse: Projection, ink: Floats) -> None:
    """Ink each pixel whose neighbour lies round a crease, or well off its own face's plane."""
    height, width = solids.shape
    step = _STEP * math.sqrt(inverse[0, 0] ** 2 + inverse[1, 0] ** 2 + inverse[2, 0] ** 2)
    for y in range(height - 1):
        for x in range(width - 1):
            strength = 0.0
            for side in range(2):
                x2, y2 = x + side, y + 1 - side
                one, other = solids[y, x], solids[y2, x2]
                if one == other or max(one, other) >= len(normals):
                    continue
                if min(one, other) < 0:
                    strength = 1.0
                    continue
                p = _unproject(inverse, float(x), float(y), np.float64(nearness[y, x]))
                q = _unproject(inverse, float(x2), float(y2), np.float64(nearness[y2, x2]))
                agreement = gap = other_gap = 0.0
                for k in range(3):
                    agreement += normals[one, k] * normals[other, k]
                    gap += normals[one, k] * (q[k] - p[k])
                    other_gap += normals[other, k] * (q[k] - p[k])
                if max(abs(gap), abs(other_gap)) > 3 * step:
                    strength = 1.0
                elif abs(agreement) < _CREASE or min(abs(gap), abs(other_gap)) > step:
                    strength = max(strength, 0.7)
            ink[y, x] += strength
