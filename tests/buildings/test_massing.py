from itertools import pairwise

import numpy as np
import pytest
from scipy import ndimage

from parti.buildings.evaluation.soundness import soundness
from parti.buildings.generator import BuildingGenerator, massing_of
from parti.buildings.massing.derived import with_massing
from parti.buildings.massing.given import footprint_of, solid_of, with_storeys
from parti.buildings.massing.massing import MARGIN, PITCH, Massing, inner
from parti.buildings.massing.measures import measure_massing
from parti.buildings.massing.morph import Parent, between
from parti.buildings.parameters import PLANS, ROOFS
from parti.buildings.site import Site, site_of
from parti.buildings.synthetic.building import synthetic_building
from parti.errors import PartiError


def built_size(massing):
    return [np.count_nonzero(massing.mass.any(axis=(1 - axis, 2))) for axis in (0, 1)]


@pytest.mark.parametrize("seed", range(24))
def test_a_massing_has_the_size_and_storeys_asked_for_and_a_stair_between_each_two(seed):
    rng = np.random.default_rng(seed)
    width, depth = rng.integers(45, 150, 2) / 5
    asked = {"width": width, "depth": depth, "storeys": rng.integers(1, 7), "strangeness": rng.random()}
    massing = massing_of(asked | {"plan": list(PLANS)[seed % 6], "roof": list(ROOFS)[seed % 8]}, seed)
    assert built_size(massing) == pytest.approx([width / PITCH, depth / PITCH], abs=0.5)
    assert massing.mass.shape[:2] == (round(width / PITCH) + 2 * MARGIN, round(depth / PITCH) + 2 * MARGIN)
    assert len(massing.levels) == asked["storeys"]
    assert {(well.bottom, well.top) for well in massing.wells} == set(pairwise(massing.levels))
    assert all(inner(massing.plan(well.top))[well.box.cells].all() for well in massing.wells)
    assert ndimage.label(massing.mass)[1] == 1


@pytest.mark.parametrize("plan", PLANS)
@pytest.mark.parametrize(("width", "depth"), [(6, 6), (6, 9), (7, 7), (8, 8), (20, 6)])
def test_the_smallest_buildings_have_room_for_a_stair(plan, width, depth):
    assert len(massing_of({"width": width, "depth": depth, "storeys": 3, "plan": plan}).wells) >= 2


def test_buildings_of_no_set_size_fit_one_tile():
    for seed in range(20):
        parameters = BuildingGenerator().sample(np.random.default_rng(seed), {}, "")
        assert max(massing_of(parameters, seed).mass.shape) <= 64


@pytest.mark.parametrize(("x", "y"), [(0, 0), (1, 0), (0.5, 0.5), (0.2, 1)])
def test_the_first_stair_is_where_it_was_asked_for(x, y):
    setting = Site(np.ones((120, 100, 47), bool)).to_setting()
    box = massing_of({"stair_x": x, "stair_y": y}, 1, setting).wells[0].box
    centre = (np.mean(np.reshape(box, (2, 2)), axis=1) - MARGIN) * PITCH
    assert centre == pytest.approx([24 * x, 20 * y], abs=4)


def test_measures_of_a_box():
    mass = np.pad(np.ones((50, 40, 31), bool), ((4, 4), (4, 4), (0, 4)))
    measures = measure_massing(Massing(mass, (1, 16)))
    assert measures["gross_area"] == 2 * 10 * 8
    assert measures["volume_compactness"] == pytest.approx(
        6 * 480 ** (2 / 3) / (2 * (80 + 60 + 48)), abs=1e-4
    )
    assert (measures["plan_fill"], measures["terrace_area"], measures["roof_slope"]) == (1, 0, 0)


def test_a_turned_footprint_is_squared_up_and_keeps_its_court():
    cos, sin = np.cos(0.4), np.sin(0.4)
    rings = [(0, 0), (20, 0), (20, 14), (0, 14)], [(8, 5), (12, 5), (12, 9), (8, 9)]
    plan, _, angle = footprint_of(
        tuple(ring @ np.array([[cos, sin], [-sin, cos]]) for ring in rings), turn=True
    )
    assert angle == pytest.approx(-np.degrees(0.4), abs=0.1)
    assert plan.shape == (100, 70)
    assert plan.sum() * PITCH**2 == pytest.approx(20 * 14 - 16)


def test_floors_of_a_given_solid_meet_its_terrace():
    solid = np.zeros((80, 50, 65), bool)
    solid[:, :, :19] = solid[:40] = True
    assert with_storeys(solid).levels == (1, 19, 34, 50)
    assert with_storeys(solid, 2).levels == (1, 33)
    with pytest.raises(PartiError, match="at most 4"):
        with_storeys(solid, 5)


def test_a_site_survives_as_text_and_a_damaged_one_is_refused():
    form = np.random.default_rng(0).random((13, 7, 5)) < 0.5
    setting = Site(form, np.array([1.0, 2, 3])).to_setting()
    assert np.array_equal(site_of(setting).form, form)
    assert site_of(setting).origin.tolist() == [1, 2, 3]
    for damaged in (setting[:-9], setting.replace("13", "14"), "[]", '{"version": 2}'):
        with pytest.raises(PartiError, match="setting"):
            site_of(damaged)


def test_procedural_buildings_are_sound_varied_and_repeatable():
    volumes = [synthetic_building(number)[0] for number in range(10)]
    figures = [soundness(volume) for volume in volumes]
    assert min(each["connected"] for each in figures) > 0.99
    assert all(each.get("stair", 1) for each in figures)
    assert np.median([each["reachable_floor"] for each in figures]) > 0.9
    assert len({volume.labels.tobytes() for volume in volumes}) == 10
    assert np.array_equal(synthetic_building(3)[0].labels, volumes[3].labels)


@pytest.mark.parametrize("number", range(4))
def test_the_massing_found_in_a_building_is_the_one_it_was_built_in(number):
    volume, known = synthetic_building(number)
    _, found = with_massing(volume)
    assert np.diff(found.levels) == pytest.approx(np.diff(known.levels), abs=3)
    assert found.mass.sum() == pytest.approx(known.mass.sum(), rel=0.2)
    assert len(found.wells) >= len(known.levels) - 1


def test_a_blend_runs_from_one_form_to_the_other():
    small = massing_of({"width": 9, "depth": 9, "storeys": 2, "plan": "block", "roof": "flat"})
    large = massing_of({"width": 20, "depth": 14, "storeys": 4, "plan": "ell", "roof": "gable"})
    parents = [Parent(massing.mass.view(np.uint8), massing) for massing in (small, large)]
    blends = [between(*parents, share, np.random.default_rng(0))[0] for share in (0, 0.3, 0.7, 1)]
    sizes = [blend.mass.sum() for blend in blends]
    assert sizes == sorted(sizes)
    assert [sizes[0], sizes[-1]] == pytest.approx([small.mass.sum(), large.mass.sum()], rel=0.05)
    assert all(len(blend.wells) >= len(blend.levels) - 1 for blend in blends)


@pytest.mark.parametrize(("rise", "levels"), [(8, (1, 16)), (19, (1, 16)), (26, (1, 16, 32))])
def test_floors_end_at_the_eaves_unless_an_attic_fits(rise, levels):
    y, z = np.ogrid[:60, : 32 + rise]
    gabled = np.broadcast_to(z < 32 + rise * (1 - abs(y - 29.5) / 30), (80, 60, 32 + rise))
    assert with_storeys(gabled).levels == pytest.approx(levels, abs=1)


def test_a_lift_overrun_is_no_storey():
    solid = np.zeros((80, 60, 40), bool)
    solid[:, :, :32] = solid[:20, :20] = True
    assert with_storeys(solid).levels == (1, 16)


def test_every_tower_and_every_floor_over_pilotis_gets_a_stair(caplog):
    towers, pilotis = np.zeros((2, 90, 45, 47), bool)
    towers[:, :, :16] = towers[:40] = towers[50:] = True
    pilotis[:, :, 16:] = pilotis[:15, :15] = True
    wells = massing_of({"storeys": 3}, 0, Site(towers).to_setting()).wells
    assert len({(well.box.x0 > 48, well.top) for well in wells}) == 4
    massing = massing_of({"storeys": 3}, 0, Site(pilotis).to_setting())
    assert [well.top for well in massing.wells] == [massing.levels[2]]
    assert "No stair fits under storey 2" in caplog.text


@pytest.mark.parametrize("roof", ["gable", "dome"])
@pytest.mark.parametrize("cut", [1.2, 5])
def test_a_slanting_footprint_gets_the_roof_asked_for(roof, cut):
    plan, *_ = footprint_of((np.array([(0, 0), (14, 0), (14, 1), (14 - cut, 9), (0, 9)]),), turn=False)
    massing = massing_of({"roof": roof, "strangeness": 0, "storeys": 1}, 0, Site(plan).to_setting())
    assert measure_massing(massing)["roof_slope"] > 15
    assert np.array_equal(massing.mass.any(axis=2), np.pad(plan, MARGIN))


def test_a_whole_building_with_open_doors_serves_as_a_massing():
    volume, massing = synthetic_building(1)
    assert solid_of(volume)[0].sum() == pytest.approx(massing.mass.sum(), rel=0.15)
