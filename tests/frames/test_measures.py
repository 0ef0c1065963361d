from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from parti.frames.generator import FrameGenerator, structure_of
from parti.frames.measures import measure_structure

GRIDS = ["square", "diagonal", "triangular"]


def measure(**form):
    return FrameGenerator().measure(form, 0, "")


def moved(structure, joints):
    return measure_structure(replace(structure, frame=replace(structure.frame, joints=joints)))


def test_the_flat_grid():
    measures = measure(depth=0.5**0.5, height=3)
    flat = ("mean_curvature", "gaussian_curvature", "rise", "panel_flatness")
    assert [measures[name] for name in flat] == [0, 0, 0, 0]
    assert [measures[name] for name in ("symmetry", "order", "covered_area", "clear_height")] == [
        1,
        1,
        100,
        3,
    ]
    assert measures["bar_lengths"] == 2  # the roof's and the struts'
    assert measures["smallest_angle"] == pytest.approx(2 * np.degrees(np.arcsin(0.5 / 9.5**0.5)))
    assert measures["joint_types"] == 7
    assert measures["steel"] * 100 == pytest.approx(measures["steel_mass"])
    assert measures["embodied_carbon"] == pytest.approx(2.5 * measures["steel"])


@pytest.mark.parametrize("grid", GRIDS)
def test_curvatures_of_a_sphere_a_cylinder_and_a_saddle(grid):
    structure = structure_of({"grid": grid, "cells_x": 16, "cells_y": 16})
    x, y, _ = structure.frame.joints.T

    def curvatures(z):
        measures = moved(structure, np.column_stack([x, y, z]))
        return measures["mean_curvature"], measures["gaussian_curvature"]

    assert curvatures(np.sqrt(144 - x * x - y * y)) == pytest.approx((1 / 12, 1 / 144), rel=0.03)
    assert curvatures(-np.sqrt(144 - x * x)) == pytest.approx((1 / 24, 0), abs=1e-3)
    assert curvatures(x * y / 100)[1] == pytest.approx(-1e-4, rel=0.03)


def test_crown_edge_rise_and_compactness():
    measure = FrameGenerator().measure
    flat, dome, tilted = (measure(given, 0, "") for given in ({}, {"base": "dome"}, {"tilt": 0.1}))
    assert [flat[name] for name in ("crown", "edge_rise", "compactness")] == pytest.approx([0, 0, np.pi / 4])
    assert 0 < dome["crown"] < dome["rise"]
    assert (tilted["crown"], tilted["edge_rise"]) == pytest.approx((0, tilted["rise"]), abs=1e-6)


def test_a_twisted_panel():
    assert measure(base="twist", base_rise=0.05)["panel_flatness"] == pytest.approx(0.5 / 2**0.5, rel=0.01)
    assert measure(base="dome")["panel_flatness"] == 0  # a surface of translation


def test_symmetry_and_order_fall_as_a_form_loosens():
    forms = [{"base": "vault"}, {"south_arch": 0.2}, {"south_arch": 0.2, "east_wave": 0.12}]
    symmetries, orders = zip(
        *((m["symmetry"], m["order"]) for m in (measure(**f) for f in forms)), strict=True
    )
    assert 1 == symmetries[0] > symmetries[1] > symmetries[2]
    assert measure()["order"] > orders[0] > measure(displaced="random", displacement=1)["order"]


@pytest.mark.parametrize("grid", GRIDS)
def test_measures_do_not_depend_on_where_the_frame_stands(grid):
    structure = structure_of({"grid": grid, "base": "saddle", "south_arch": 0.1, "width": 14, "cells_x": 14})
    joints = Rotation.from_euler("z", 0.5).apply(structure.frame.joints) + np.array([4e5, 5e6, 30])
    assert moved(structure, joints) == pytest.approx(measure_structure(structure), rel=1e-6, abs=1e-7)
