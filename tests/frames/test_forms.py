from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

from parti.errors import PartiError
from parti.frames import tubes
from parti.frames.frame import BOTTOM, COLUMNS, TOP
from parti.frames.generator import FrameGenerator, structure_of
from parti.frames.paper import node_inputs, paper_forms
from parti.frames.parameters import BY_NAME, SIDES, checked, to_form
from parti.frames.site import Site
from parti.frames.sizing import roof_loads, size_frame
from parti.frames.solver import solve
from parti.frames.surface import surface

GENERATOR = FrameGenerator()
seeds = st.integers(0, 10_000)
TURNS = np.linspace(0, 2 * np.pi, 48, endpoint=False)
CIRCLE = np.column_stack([np.cos(TURNS), np.sin(TURNS)])
ELL = np.array([[0, 0], [30, 0], [30, 12], [14, 12], [14, 24], [0, 24.0]])
OUTLINES = {
    "turned and far away": (ELL @ [[0.8, 0.6], [-0.6, 0.8]] + [5e5, 4e6],),
    "round": (12 * CIRCLE,),
    "triangle": (np.array([[0, 0], [28, 0], [9, 20.0]]),),
    "courtyard": (np.array([[0, 0], [40, 0], [36, 26], [3, 30.0]]), 6 * CIRCLE + [20, 14]),
}


def layer_joints(frame, layer):
    return frame.joints[np.unique(frame.ends[frame.layers == layer])]


def test_the_default_is_the_papers_grid():
    frame = structure_of({}).frame
    assert (len(layer_joints(frame, TOP)), len(layer_joints(frame, BOTTOM))) == (121, 100)
    assert (frame.layers != COLUMNS).sum() == 800
    assert np.ptp(frame.joints, axis=0)[:2] == pytest.approx([10, 10])


@given(seeds, st.floats(0, 1))
def test_sampled_and_varied_forms_stand(seed, strength):
    rng = np.random.default_rng(seed)
    form = GENERATOR.sample(rng, {}, "")
    assert form == GENERATOR.sample(np.random.default_rng(seed), {}, "")
    for parameters in (form, GENERATOR.vary(form, strength, rng, "")):
        assert checked(parameters) == parameters
        measures = GENERATOR.measure(parameters, seed, "")
        assert list(measures) == [measure.name for measure in GENERATOR.measures]
        assert measures["utilisation"] <= 1
        assert measures["deflection_over_span"] <= 1 / 250
        assert measures["smallest_angle"] >= 12


@given(seeds)
def test_any_position_of_the_sliders_gives_a_frame_in_equilibrium(seed):
    rng = np.random.default_rng(seed)
    form = {"cells_x": int(rng.integers(4, 13)), "cells_y": int(rng.integers(4, 13))}
    for name, item in BY_NAME.items():
        if name not in ("width", "length", *form) and rng.random() < 0.4:
            number = rng.uniform(item.low, item.high)
            form[name] = rng.choice(item.choices) if item.choices else round(number) if item.step else number
    structure = structure_of(form, seed)
    assert solve(structure.truss).forces == pytest.approx(structure.forces, abs=1e-7 * structure.forces.max())
    assert np.isfinite(list(GENERATOR.measure(form, seed, "").values())).all()


def test_varying_goes_further_with_strength():
    rng, gaps = np.random.default_rng(0), {0.0: [], 0.15: [], 0.5: [], 1.0: []}
    for _ in range(12):
        form = GENERATOR.sample(rng, {"width": 24}, "")
        for strength, found in gaps.items():
            other = GENERATOR.vary(form, strength, rng, "")
            assert (other["width"], other["cells_x"]) == (24, form["cells_x"])
            found.append(np.nanmean(np.abs(node_inputs(form, 0, "") - node_inputs(other, 0, ""))))
    means = [np.mean(found) for found in gaps.values()]
    assert means[0] == 0 < means[1] < means[2] < means[3]


def test_sizes_and_cells_follow_each_other():
    def brief(**fixed):
        form = GENERATOR.sample(np.random.default_rng(0), fixed, "")
        return [form[name] for name in ("width", "length", "cells_x", "cells_y")]

    assert brief(cells_x=14) == [14, 14, 14, 14]
    assert brief(width="24") == [24, 24, 10, 10]
    assert brief(width=48, length=24) == [48, 24, 16, 8]


@pytest.mark.parametrize(
    ("fixed", "message"),
    [
        ({"cells_x": 100_000}, "cells_x must be a whole number from 3 to 120"),
        ({"width": "nan"}, "width must be a number from 3 to 200 m"),
        ({"widht": 3}, "Did you mean width"),
        ({"base": "cone"}, "base must be one of flat"),
        ({"width": 200, "cells_x": 3}, "Cells must be 0.25 to 12 m"),
    ],
)
def test_bad_parameters_are_named(fixed, message):
    with pytest.raises(PartiError, match=message):
        GENERATOR.sample(np.random.default_rng(0), fixed, "")


def test_a_curved_side_leaves_the_others_straight():
    frame = structure_of({"south_arch": 0.2, "layers": "top"}).frame
    top = layer_joints(frame, TOP).reshape(11, 11, 3)[..., 2]
    assert top[0] - top[0, 0] == pytest.approx(2 * np.sin(np.linspace(0, np.pi, 11)))
    assert np.ptp([top[-1], top[:, 0], top[:, -1]]) < 1e-12
    assert np.ptp(layer_joints(frame, BOTTOM)[:, 2]) == 0
    assert np.ptp(layer_joints(structure_of({"south_arch": 0.2}).frame, BOTTOM)[:, 2]) > 1.5


@pytest.mark.parametrize("copies", BY_NAME["pull_copies"].choices)
def test_control_points_and_bulges_reach_their_heights(copies):
    pulled = to_form({"pull": 0.3, "pull_x": 0.4, "pull_y": -0.2, "pull_copies": copies})
    assert surface(pulled, np.array([[0.4, -0.2]]), (10, 10), False)[0] == pytest.approx([2, -1, 3])
    bulged = to_form({"bulge": 0.2, "bulge_ring": 0.5, "bulge_radius": 0.4})
    assert surface(bulged, np.array([[0.5, 0], [0, 0]]), (10, 10), False)[:, 2] == pytest.approx([2, 0])


@pytest.mark.parametrize("grid", BY_NAME["grid"].choices)
@pytest.mark.parametrize("rings", OUTLINES.values(), ids=OUTLINES)
def test_a_frame_fits_an_outline(grid, rings):
    setting, outline = Site(rings).to_setting(), shapely.Polygon(rings[0], rings[1:])
    form = GENERATOR.sample(np.random.default_rng(1), {"grid": grid, "removed": "none"}, setting)
    top = layer_joints(structure_of(form, 0, setting).frame, TOP)[:, :2]
    measures = GENERATOR.measure(form, 0, setting)
    assert measures["covered_area"] == pytest.approx(outline.area, rel=0.02)
    assert measures["utilisation"] <= 1
    assert shapely.distance(outline, shapely.points(top)).max() < 0.03
    if len(rings[0]) < 10:
        assert KDTree(top).query(rings[0])[0].max() < 1e-6


@pytest.mark.parametrize("rings", [(), (ELL,)])
def test_columns_stand_exactly_where_they_are_given(rings):
    columns = np.array([[2, 2], [28, 2], [28, 10], [12, 10], [12, 22], [2, 22.0]])
    setting = Site(rings, columns).to_setting()
    frame = structure_of(GENERATOR.sample(np.random.default_rng(0), {}, setting), 0, setting).frame
    assert frame.joints[frame.held[:, 2]] == pytest.approx(np.column_stack([columns, np.zeros(6)]))


def test_the_tubes_carry_their_factored_forces():
    structure = structure_of({"width": 30, "length": 30, "base": "saddle", "column_spread": 2})
    frame, sizes, model = structure.frame, structure.sizes, structure.truss
    roof = roof_loads(frame, 1.5)
    assert roof.sum() == pytest.approx(-1500 * 900)
    assert (model.loads - roof).sum() == pytest.approx(-9.81 * 1.15 * structure.masses.sum())
    model = replace(model, loads=1.35 * (model.loads - roof) + 1.5 * roof)
    forces, areas, radii = solve(model).forces, tubes.AREAS[sizes], tubes.GYRATION_RADII[sizes]
    euler = np.pi**2 * 210e9 * areas * (radii / structure.lengths) ** 2
    assert (np.abs(forces) <= 355e6 * areas).all()
    assert (-forces < euler).all()
    assert (structure.lengths / radii).max() <= 200
    assert np.median(structure.utilisation[sizes > sizes.min() + 1]) > 0.5
    assert size_frame(frame, 3 * roof).masses.sum() > 1.3 * structure.masses.sum()


def test_the_catalogue_and_the_buckling_curve():
    assert (np.diff(tubes.AREAS) > 0).all()
    resistances = tubes.compression_resistance(
        np.geomspace(0.2, 40, 50), tubes.AREAS[:, None], tubes.GYRATION_RADII[:, None]
    )
    assert (np.diff(resistances, axis=0) > 0).all()
    assert (tubes.DIAMETERS / tubes.WALLS).max() < 70 * 235 / 355  # class 2 or better
    lengths = np.array([0.2, 1.0, 2.0]) * np.pi * np.sqrt(210e9 / 355e6)
    assert tubes.compression_resistance(lengths, 1, 1) / 355e6 == pytest.approx([1, 0.6656, 0.2229], abs=1e-4)


def test_the_papers_forms():
    forms = paper_forms(0)
    assert forms == paper_forms(0) != paper_forms(1)
    nodes = np.array([node_inputs(form, 0, "") for form in forms])
    assert nodes.shape == (130, 663)
    assert len(np.unique(np.nan_to_num(nodes).round(2), axis=0)) == 130
    families = Counter(
        (
            form["layers"],
            sum(bool(form[f"{side}_arch"] or form[f"{side}_wave"]) for side in SIDES),
            form["removed"] != "none",
            form["displaced"] != "none",
        )
        for form in forms[1:]
    )
    assert len(families) == 2 * 4 * 3
    for form, row in zip(forms, nodes, strict=True):
        structure = structure_of(form)
        roof = structure.frame.joints[~structure.frame.held[:, 2]] - [0, 0, form["height"]]
        assert row[~np.isnan(row)] == pytest.approx(roof.ravel())
        assert np.isnan(row).any() == (form["removed"] != "none")
        assert structure.utilisation.max() <= 1


def test_other_forms_are_drawn_again_on_the_papers_grid():
    dome = {"base": "dome"}
    other = dome | {"grid": "triangular", "width": 40, "length": 40, "cells_x": 14, "cells_y": 14}
    assert node_inputs(other, 0, "") == pytest.approx(node_inputs(dome, 0, ""))
    assert np.isnan(node_inputs(dome, 0, Site((ELL,)).to_setting())[363:]).sum() == 3 * 25


def test_an_opening_may_not_cut_an_outline_apart():
    tee = np.array([(10, 0), (20, 0), (20, 16), (30, 16), (30, 26), (0, 26), (0, 16), (10, 16)], float)
    with pytest.raises(PartiError, match="cuts this outline apart"):
        structure_of({"removed": "oculus", "cells_x": 15, "cells_y": 13}, 0, Site((tee,)).to_setting())
