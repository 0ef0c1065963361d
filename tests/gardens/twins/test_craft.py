"""The treatise's rules, the parameters and the shared parts."""

import numpy as np
import pytest
import shapely

from parti.errors import PartiError
from parti.gardens import twins
from parti.gardens.twins.parameters import RIDGES


@pytest.fixture
def survey(surveyed):
    return lambda category, **parameters: surveyed(twins.build(category, parameters, fine=False).scene)


@pytest.mark.parametrize("steepness", [1, 1.2])
def test_a_halls_purlins_rise_by_five_six_and_seven_tenths(survey, steepness):
    """The treatise's worked case: three jie of five chi rise 2.475 m."""
    hall = survey("hall_hard_gable", size=8.25 / 8.2, steepness=steepness)
    purlins = hall.plumb([(0.3, -1.375 * jie) for jie in (3, 2, 1, 0)], "purlin")
    rises = np.diff([heights.max() for heights in purlins])
    assert rises == pytest.approx(steepness * np.array([0.6875, 0.825, 0.9625]), abs=0.01)


def test_nenqiang_lifts_the_eave_and_shuiqiang_mostly_the_ridge(survey):
    def rises(corner):
        kiosk = survey("ting_square", corner=corner)
        drips, ridges = kiosk.points("eave tile"), kiosk.points("ridge")
        horns = ridges[np.abs(ridges[:, :2]).min(axis=1) > 2.3]
        middle = drips[np.abs(drips[:, 0]) < 0.2, 2].max()
        return drips[:, 2].max() - middle, horns[:, 2].max() - middle

    (steep_eave, steep_horn), (gentle_eave, gentle_horn) = rises("nenqiang"), rises("shuiqiang")
    assert steep_eave > 0.6 > 0.25 > gentle_eave
    assert steep_horn > gentle_horn > gentle_eave + 0.4


def test_a_hall_has_its_bays_and_the_side_ones_are_eight_tenths(survey):
    for count in (3, 5):
        columns = survey("hall_hip_gable", bays=count).columns
        bays = np.diff(np.unique(columns[:, 0].round(4)))
        assert bays / bays.max() == pytest.approx([0.8] * (count // 2) + [1] + [0.8] * (count // 2))


@pytest.mark.parametrize(
    ("name", "category", "values"),
    [
        ("ridge", "hall_hip_gable", ("round", *RIDGES[3:])),
        ("ridge", "hall_hard_gable", RIDGES[1:5]),
        ("lattice", "xuan_studio", twins.LATTICES),
        ("sides", "ting_hexagonal", ("open", "walled")),
        ("upturn", "ting_square", (0.6, 1.3)),
    ],
)
def test_each_value_gives_another_model(survey, name, category, values):
    assert len({survey(category, **{name: value}).points().tobytes() for value in values}) == len(values)


@pytest.mark.parametrize("category", ["xie_waterside", "xie_over_water", "fang_boat"])
def test_waterside_buildings_reach_below_the_water(survey, category):
    stone = survey(category).points("plinth")
    wet = stone[stone[:, 1] < twins.dimensions(category, {}).shore - 0.5]
    assert wet[:, 2].min() < twins.WATER_LEVEL - 0.5


@pytest.mark.parametrize("pattern", twins.LATTICES)
@pytest.mark.parametrize("size", [(0.4, 1.5), (1.1, 0.45), (1.5, 1.1)])
def test_a_lattice_fills_its_frame_in_one_piece(pattern, size):
    bars, frame = twins.lattice_bars(pattern, *size), shapely.box(0, 0, *size)
    wood = shapely.union_all(shapely.buffer([*shapely.linestrings(bars), frame.exterior], 0.01, quad_segs=1))
    assert wood.geom_type == "Polygon"
    assert frame.buffer(0.011).contains(wood)
    assert 0.15 < wood.area / frame.area < 0.65


def test_sampled_parameters_build_the_same_model_twice(survey):
    for category in ("ting_fan", "tower_polygonal"):
        one, other = (twins.sample(category, np.random.default_rng(4)) for _ in range(2))
        assert one != twins.usual(category)
        assert np.array_equal(survey(category, **one).points(), survey(category, **other).points())
        assert twins.dimensions(category, one) == twins.build(category, one).dimensions


@pytest.mark.parametrize(
    ("category", "parameters", "named"),
    [
        ("pagoda", {}, "pagoda"),
        ("ting_fan", {"size": 40}, "size"),
        ("ting_fan", {"size": float("nan")}, "size"),
        ("ting_fan", {"lattice": "tartan"}, "lattice"),
    ],
)
def test_bad_input_is_named(category, parameters, named):
    with pytest.raises(PartiError, match=named):
        twins.build(category, parameters)


def test_a_corridor_is_roofed_round_its_bends(surveyed):
    line = [(0, 0), (5, 0), (5, 0), (8, 3), (8, 7), (12, 9)]
    walk = shapely.LineString(line).buffer(0.9, cap_style="flat", join_style="mitre").buffer(-0.05)
    places = np.random.default_rng(0).uniform((-1, -1), (13, 10), (900, 2))
    gallery = surveyed(twins.corridor(line, fine=False))
    assert all(len(line) for line in gallery.plumb(places[shapely.contains_xy(walk, *places.T)], "roof"))
    with pytest.raises(PartiError, match="two points"):
        twins.corridor([(1, 1), (1, 1)])
