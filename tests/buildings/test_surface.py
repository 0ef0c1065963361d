from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parti.buildings.example import box
from parti.buildings.surface import surface_voxels
from parti.errors import PartiError


def separating_axes(corners, shape, half):
    """The textbook test on all thirteen axes, for every unit cube of a grid."""
    edges = corners - np.roll(corners, 1, axis=0)
    axes = np.vstack(
        [np.eye(3), np.cross(edges[0], edges[1]), *(np.cross(np.eye(3), edge) for edge in edges)]
    )
    centres = (np.moveaxis(np.indices(shape), 0, -1) + 0.5) @ axes.T
    along, reach = corners @ axes.T, half * np.abs(axes).sum(axis=1)
    return (
        (along.min(axis=0) - centres <= reach + 1e-12) & (along.max(axis=0) - centres >= -reach - 1e-12)
    ).all(-1)


@pytest.mark.parametrize("kind", ["any", "level", "upright", "needle", "line", "whole numbers"])
@given(seed=st.integers(0, 10**6), size=st.sampled_from([0.7, 3.0, 12.0]))
def test_agrees_with_the_separating_axis_test_but_for_ties(kind, seed, size):
    corners = np.random.default_rng(seed).random((3, 3)) * size
    if kind == "level":
        corners[:, seed % 3] = 0.3
    elif kind == "upright":
        corners[1, :2] = corners[0, :2]
    elif kind in ("needle", "line"):
        corners[2] = corners[:2].mean(axis=0) + 1e-3 * (kind == "needle")
    elif kind == "whole numbers":
        corners = (2 * corners).round() / 2
    grid, origin = surface_voxels(corners, np.array([[0, 1, 2]], np.int32), 1.0)
    certain, possible = (separating_axes(corners - origin, grid.shape, 0.5 + tie) for tie in (-1e-6, 1e-6))
    assert (certain <= grid).all()
    assert (grid <= possible).all()


def test_a_box_gives_its_shell():
    mesh = box((0, 0, 0), (1.0, 2.0, 3.0))
    grid, origin = surface_voxels(mesh.vertices, mesh.faces, 0.25)
    assert origin.tolist() == [-0.125] * 3
    assert grid.sum() == 5 * 9 * 13 - 3 * 7 * 11


def test_several_threads_may_call_at_once():
    rng = np.random.default_rng(0)
    vertices = (rng.random((9000, 1, 3)) * 30 + rng.random((9000, 3, 3))).reshape(-1, 3)
    faces = np.arange(27000, dtype=np.int32).reshape(-1, 3)
    with ThreadPoolExecutor(6) as pool:
        grids = list(pool.map(lambda _: surface_voxels(vertices, faces, 0.3)[0], range(6)))
    assert all((grid == grids[0]).all() for grid in grids)


@pytest.mark.parametrize(
    ("pitch", "cause"), [(1e-4, "TB"), (1e-300, "limit"), (0, "above 0"), (np.nan, "above 0")]
)
def test_impossible_pitches_are_refused(pitch, cause):
    mesh = box((0, 0, 0), (10, 10, 10))
    with pytest.raises(PartiError, match=cause):
        surface_voxels(mesh.vertices, mesh.faces, pitch)
