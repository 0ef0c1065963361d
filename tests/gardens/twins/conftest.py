"""Every category at both ends of its range, as usually built, and at seeded random values."""

import zlib
from functools import cached_property

import numpy as np
import pytest
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from parti.gardens.twins import CATEGORIES, PARAMETERS, build, usual
from parti.geometry.instances import flattened

CASES = ("usual", "least", "most", "small and flat", "random 1", "random 2")


def parameters_of(category, case):
    """The random ones are drawn from the whole range, not from what suits the category."""
    rng = np.random.default_rng(zlib.crc32(f"{category} {case}".encode()))

    def value(parameter):
        if parameter.choices or parameter.step:
            options = parameter.choices or range(int(parameter.low), int(parameter.high) + 1)
            return options[{"least": 0, "most": -1}.get(case, rng.integers(len(options)))]
        ends = {"least": parameter.low, "most": parameter.high}
        return ends.get(case, rng.uniform(parameter.low, parameter.high))

    if case == "small and flat":  # with the highest corners
        return usual(category) | {
            "size": 0.85,
            "bays": 1,
            "steepness": 0.85,
            "corner": "nenqiang",
            "upturn": 1.3,
        }
    return usual(category) if case == "usual" else {each.name: value(each) for each in PARAMETERS}


class Survey:
    """Measures a model from its triangles alone."""

    def __init__(self, scene):
        self.scene, self.meshes = scene, flattened(scene).meshes

    def triangles(self, *names):
        return np.concatenate([mesh.vertices[mesh.faces] for mesh in self.meshes if mesh.name in names])

    def points(self, *names):
        return np.concatenate([mesh.vertices for mesh in self.meshes if mesh.name in names or not names])

    def plumb(self, places, *names):
        """For each (x, y), the heights at which a plumb line passes through these parts, in order."""
        corners, places = self.triangles(*names), np.reshape(places, (-1, 2))
        low, high = corners.min(axis=1) - 1e-6, corners.max(axis=1) + 1e-6
        x, y = places.T[..., None]
        place, face = np.nonzero((low[:, 0] < x) & (x < high[:, 0]) & (low[:, 1] < y) & (y < high[:, 1]))
        arms = corners[face, :, :2] @ (1, 1j) - (places[place] @ (1, 1j))[:, None]
        areas = (np.roll(arms, -1, axis=1).conj() * np.roll(arms, 1, axis=1)).imag
        whole = areas.sum(axis=1, keepdims=True)
        shares = areas / np.where(np.abs(whole) > 1e-9, whole, np.nan)
        heights, hit = (shares * corners[face, :, 2]).sum(axis=1), (shares > -1e-4).all(axis=1)
        lines = (np.sort(heights[hit & (place == index)]) for index in range(len(places)))
        return [line[np.diff(line, prepend=-np.inf) > 1e-3] for line in lines]

    @staticmethod
    def pieces(mesh):
        """The number of the connected piece that each vertex belongs to."""
        ends = mesh.faces[:, :2].ravel(), mesh.faces[:, 1:].ravel()
        links = coo_array((np.ones(len(ends[0]), bool), ends), (len(mesh.vertices),) * 2)
        return connected_components(links, directed=False)[1]

    @cached_property
    def columns(self):
        """(n, 4): x, y, foot and head."""
        mesh = next(mesh for mesh in self.meshes if mesh.name == "column")
        pieces = self.pieces(mesh)
        shafts = [mesh.vertices[pieces == piece] for piece in range(pieces.max() + 1)]
        found = np.array([(*at[:, :2].mean(axis=0), at[:, 2].min(), at[:, 2].max()) for at in shafts])
        return found[found[:, 3] > found[:, 2] + 0.1]  # the rest are their end faces

    @cached_property
    def ground_columns(self):
        return self.columns[self.columns[:, 2] < self.columns[:, 2].min() + 0.01]

    @cached_property
    def plan(self):
        """The outline round the ground floor's columns."""
        return shapely.multipoints(self.ground_columns[:, :2]).convex_hull.simplify(0.01)


@pytest.fixture(scope="session")
def surveyed():
    return Survey


@pytest.fixture(
    scope="package", params=[(category, case) for category in CATEGORIES for case in CASES], ids=" ".join
)
def built(request):
    """A survey, with the `category`, the `parameters` and the `twin`."""
    category, case = request.param
    parameters = parameters_of(category, case)
    twin = build(category, parameters, fine=case == "usual" and category.startswith(("ting", "xuan")))
    survey = Survey(twin.scene)
    survey.category, survey.parameters, survey.twin = category, parameters, twin
    return survey
