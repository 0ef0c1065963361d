"""Scan conversion of triangles and round tubes into a buffer of nearness."""

import math

import numpy as np
from numpy.typing import NDArray

from parti.compute.kernels import loose_kernel
from parti.render.camera import Projection
from parti.render.model import Model

Floats = NDArray[np.float32]
Numbers = NDArray[np.int32]

FAR = np.float32(-1e9)
"""The nearness of a pixel where nothing is drawn."""
_TIE = 0.005  # pixels: of two faces in one plane the first wins throughout, so they do not speckle
_NO_NUMBERS = np.empty((0, 0), np.int32)
_NO_TINTS = np.empty((0, 4), np.float32)
_NO_VEIL = np.empty((0, 0, 4), np.float32)


def draw(model: Model, projection: Projection, nearness: Floats, solids: Numbers = _NO_NUMBERS) -> None:
    """Keep in `nearness` the nearest opaque surface at each pixel, and in `solids`, if given, its number."""
    if len(model.faces):
        seen = transform(projection, model.vertices)
        _triangles(seen, model.faces, nearness, solids, _NO_TINTS, _NO_VEIL)
    if len(model.tubes):
        _tubes(transform_tubes(projection, model.tubes), len(model.faces), nearness, solids)


def draw_glass(model: Model, projection: Projection, nearness: Floats, tints: Floats, veil: Floats) -> None:
    """Add to `veil`, (height, width, 4), the tint of every pane in front of `nearness`."""
    _triangles(transform(projection, model.vertices), model.glass, nearness, _NO_NUMBERS, tints, veil)


@loose_kernel
def transform(matrix: Projection, points: Floats) -> Floats:
    """The points, (n, 3), after the projection, and the size in pixels of a unit there: (n, 4)."""
    seen = np.empty((len(points), 4), np.float32)
    scale = math.sqrt(matrix[2, 0] ** 2 + matrix[2, 1] ** 2 + matrix[2, 2] ** 2)
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        w = 1 / (matrix[3, 0] * x + matrix[3, 1] * y + matrix[3, 2] * z + matrix[3, 3])
        for k in range(3):
            seen[i, k] = (matrix[k, 0] * x + matrix[k, 1] * y + matrix[k, 2] * z + matrix[k, 3]) * w
        seen[i, 3] = scale * w
    return seen


def transform_tubes(projection: Projection, tubes: Floats) -> Floats:
    """Tubes in pixels, (n, 7). The lens is long enough for each to keep one radius from end to end."""
    ends = transform(projection, np.ascontiguousarray(tubes[:, :6]).reshape(-1, 3)).reshape(-1, 8)
    seen = ends[:, :7].copy()
    seen[:, 3:6] = ends[:, 4:7]
    seen[:, 6] = tubes[:, 6] * (ends[:, 3] + ends[:, 7]) / 2
    return seen


@loose_kernel
def _triangles(
    seen: Floats, faces: Numbers, nearness: Floats, solids: Numbers, tints: Floats, veil: Floats
) -> None:
    """Pixel centres are at whole coordinates. Spans are half open, so neighbours never overlap."""
    height, width = nearness.shape
    for face in range(len(faces)):
        a, b, c = np.uint32(faces[face, 0]), np.uint32(faces[face, 1]), np.uint32(faces[face, 2])
        x0 = np.ceil(min(seen[a, 0], seen[b, 0], seen[c, 0]))
        y0 = np.ceil(min(seen[a, 1], seen[b, 1], seen[c, 1]))
        x1 = np.ceil(max(seen[a, 0], seen[b, 0], seen[c, 0])) - np.float32(1)
        y1 = np.ceil(max(seen[a, 1], seen[b, 1], seen[c, 1])) - np.float32(1)
        # Most triangles of a fine mesh cover four pixels or fewer, and are hidden there.
        if (
            max(x1 - x0, y1 - y0) <= 1
            and min(x1, y1, x0, y0) >= 0
            and max(x0, x1) < width
            and max(y0, y1) < height
        ):
            u0, u1, v0, v1 = np.uint32(x0), np.uint32(x1), np.uint32(y0), np.uint32(y1)
            cover = min(nearness[v0, u0], nearness[v0, u1], nearness[v1, u0], nearness[v1, u1])
            if (min(x1 - x0, y1 - y0) < 0) | (max(seen[a, 2], seen[b, 2], seen[c, 2]) <= cover):
                continue
        if seen[a, 1] > seen[b, 1]:
            a, b = b, a
        if seen[b, 1] > seen[c, 1]:
            b, c = c, b
        if seen[a, 1] > seen[b, 1]:
            a, b = b, a
        ay, by, cy = np.float64(seen[a, 1]), np.float64(seen[b, 1]), np.float64(seen[c, 1])
        ax, bx, cx = np.float64(seen[a, 0]), np.float64(seen[b, 0]), np.float64(seen[c, 0])
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if not abs(area) > 1e-9:
            continue
        az = seen[a, 2]
        slope_x = ((seen[b, 2] - az) * (cy - ay) - (seen[c, 2] - az) * (by - ay)) / area
        slope_y = ((seen[c, 2] - az) * (bx - ax) - (seen[b, 2] - az) * (cx - ax)) / area
        long, upper, lower = (cx - ax) / (cy - ay), (bx - ax) / (by - ay), (cx - bx) / (cy - by)
        for y in range(max(math.ceil(ay), 0), min(math.ceil(cy), height)):
            one = ax + (y - ay) * long
            other = ax + (y - ay) * upper if y < by else bx + (y - by) * lower
            left, right = max(math.ceil(min(one, other)), 0), min(math.ceil(max(one, other)), width)
            start, step = np.float32(az + (left - ax) * slope_x + (y - ay) * slope_y), np.float32(slope_x)
            row = np.uint64(y)  # unsigned indices let the loops below be vectorised
            if len(tints):
                for i in range(right - left):
                    if start + i * step > nearness[y, left + i] + _TIE:
                        for k in range(4):
                            veil[y, left + i, k] += tints[face, k]
            elif len(solids):
                for i in range(right - left):
                    x, z = np.uint64(left + i), start + np.float32(i) * step
                    if z > nearness[row, x] + np.float32(_TIE):
                        nearness[row, x], solids[row, x] = z, face
            else:
                for i in range(right - left):
                    x = np.uint64(left + i)
                    nearness[row, x] = max(nearness[row, x], start + np.float32(i) * step)


@loose_kernel
def _tubes(tubes: Floats, first: int, nearness: Floats, solids: Numbers) -> None:
    """A tube is a ball swept along its axis: find the ball that a pixel's ray meets first."""
    height, width = nearness.shape
    for tube in range(len(tubes)):
        ax, ay, az, radius = tubes[tube, 0], tubes[tube, 1], tubes[tube, 2], tubes[tube, 6]
        dx, dy, dz = tubes[tube, 3] - ax + 1e-4, tubes[tube, 4] - ay + 1e-4, tubes[tube, 5] - az
        flat = math.sqrt(dx * dx + dy * dy)
        ux, uy, lean = dx / flat, dy / flat, dz / math.sqrt(flat * flat + dz * dz)
        run, reach, climb = dx / dy, radius / abs(uy), dz / flat
        x_low, x_high = max(ax + min(dx, 0.0) - radius, 0.0), min(ax + max(dx, 0.0) + radius, width - 1.0)
        top, bottom = math.ceil(ay + min(dy, 0.0) - radius), math.ceil(ay + max(dy, 0.0) + radius)
        for y in range(max(top, 0), min(bottom, height)):
            middle = ax + (y - ay) * run
            left, right = max(x_low, middle - reach), min(x_high, middle + reach)
            for x in range(math.ceil(left), math.floor(right) + 1):
                along, across = (x - ax) * ux + (y - ay) * uy, (y - ay) * ux - (x - ax) * uy
                chord = radius * radius - across * across
                centre = min(max(along + math.sqrt(max(chord, 0.0)) * lean, 0.0), flat)
                rise = chord - (along - centre) ** 2
                if rise > 0:
                    z = az + centre * climb + math.sqrt(rise)
                    if z > nearness[y, x]:
                        nearness[y, x] = z
                        if len(solids):
                            solids[y, x] = first + tube
