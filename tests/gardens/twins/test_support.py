"""Nothing floats: every solid touches one that touches one that reaches the ground."""

from dataclasses import replace

import numpy as np
import pytest
from numba import njit

from parti.gardens.twins import build, coping, corridor

GAP = 0.004  # metres between solids that count as touching


@njit
def root(parents, solid):
    while parents[solid] != solid:
        parents[solid] = parents[parents[solid]]
        solid = parents[solid]
    return solid


@njit(inline="always")
def apart(boxes, a, b):
    return (
        (boxes[a, 0] > boxes[b, 3]) | (boxes[b, 0] > boxes[a, 3]) | (boxes[a, 1] > boxes[b, 4])
        | (boxes[b, 1] > boxes[a, 4]) | (boxes[a, 2] > boxes[b, 5]) | (boxes[b, 2] > boxes[a, 5])
    )  # fmt: skip


@njit
def arm(points, start, end):
    return (
        points[end, 0] - points[start, 0],
        points[end, 1] - points[start, 1],
        points[end, 2] - points[start, 2],
    )


@njit
def volume(a, b, c):
    return (
        a[0] * (b[1] * c[2] - b[2] * c[1])
        + a[1] * (b[2] * c[0] - b[0] * c[2])
        + a[2] * (b[0] * c[1] - b[1] * c[0])
    )


@njit
def pierces(points, faces, one, other):
    """Whether an edge of one triangle, made GAP longer at each end, passes through the other."""
    origin = faces[other, 0]
    u, v = arm(points, origin, faces[other, 1]), arm(points, origin, faces[other, 2])
    for corner in range(3):
        start, back = (
            arm(points, origin, faces[one, corner]),
            arm(points, faces[one, corner - 1], faces[one, corner]),
        )
        whole = volume(u, v, back)
        if abs(whole) > 1e-14:
            s, t, along = (
                volume(start, v, back) / whole,
                volume(u, start, back) / whole,
                volume(u, v, start) / whole,
            )
            spare = GAP / (back[0] ** 2 + back[1] ** 2 + back[2] ** 2) ** 0.5
            if s > -1e-6 and t > -1e-6 and s + t < 1 + 1e-6 and -spare < along < 1 + spare:
                return True
    return False


@njit
def touch(points, faces, boxes, firsts, a, b):
    for one in range(firsts[a], firsts[a + 1]):
        if not apart(boxes, one, firsts[-1] + b):
            for other in range(firsts[b], firsts[b + 1]):
                if not apart(boxes, one, other) and (
                    pierces(points, faces, one, other) or pierces(points, faces, other, one)
                ):
                    return True
    return False


@njit
def join(points, faces, boxes, firsts, order, parents):
    """`boxes` are the triangles', then the solids'. `order` sorts the solids by their least x."""
    solids = firsts[-1]
    for place in range(len(order)):
        a = order[place]
        for later in range(place + 1, len(order)):
            b = order[later]
            if boxes[solids + b, 0] > boxes[solids + a, 3]:
                break
            if not apart(boxes, solids + a, solids + b) and root(parents, a) != root(parents, b):
                small, large = (a, b) if firsts[a + 1] - firsts[a] < firsts[b + 1] - firsts[b] else (b, a)
                if touch(points, faces, boxes, firsts, large, small):
                    parents[root(parents, a)] = root(parents, b)
    for solid in range(len(parents)):
        parents[solid] = root(parents, solid)


def floating(survey, ground=0.0):
    """The name and place of each solid that is not carried."""
    meshes = survey.meshes
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    points = survey.points()
    faces = np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)])
    solid = survey.pieces(replace(meshes[0], vertices=points, faces=faces))[faces[:, 0]]
    faces = faces[np.argsort(solid, kind="stable")]
    firsts = np.flatnonzero(np.diff(np.sort(solid), prepend=-1))
    a, b, c = points.astype(np.float32)[faces.T]
    low, high = np.minimum(np.minimum(a, b), c) - GAP, np.maximum(np.maximum(a, b), c)
    solids = np.c_[np.minimum.reduceat(low, firsts), np.maximum.reduceat(high, firsts)]
    groups = np.arange(len(solids))
    boxes = np.concatenate([np.c_[low, high], solids])
    join(points, faces, boxes, np.append(firsts, len(faces)), np.argsort(solids[:, 0]), groups)
    loose = np.flatnonzero(~np.isin(groups, groups[solids[:, 2] < ground]))
    owners = np.searchsorted(starts, faces[firsts[loose], 0], "right") - 1
    return [(meshes[owner].name, box.round(2)) for owner, box in zip(owners, solids[loose], strict=True)]


def test_nothing_floats(built):
    assert not floating(built)


def test_a_finial_lifted_off_its_roof_is_found(surveyed):
    scene = build("ting_square", {}, fine=False).scene
    lifted = {"finial", "ornament"}
    meshes = [
        replace(mesh, vertices=np.add(mesh.vertices, (0, 0, mesh.name in lifted))) for mesh in scene.meshes
    ]
    assert {name for name, _ in floating(surveyed(replace(scene, meshes=meshes)))} == lifted


@pytest.mark.parametrize("bridge", [False, True])
def test_nothing_floats_in_a_corridor(surveyed, bridge):
    line = [(0, 0), (8, 1)] if bridge else [(0, 0), (5, 0), (8, 3), (8, 7), (12, 9)]
    assert not floating(surveyed(corridor(line, fine=False, bridge=bridge, benches=not bridge)))


def test_nothing_floats_on_a_rolling_wall(surveyed):
    x = np.linspace(0, 6, 25)
    assert not floating(surveyed(coping(np.c_[x, 0.3 * x, 3 + 0.2 * np.sin(x)])), ground=2.81)
