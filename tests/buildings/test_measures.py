from dataclasses import replace

import numpy as np
import pytest

from parti.buildings import example
from parti.buildings.floors import find_floors
from parti.buildings.measure_list import MEASURES
from parti.buildings.measures import measure_space
from parti.buildings.volume import CIRCULATION, FLOOR, OTHER, WALL, Volume
from parti.buildings.voxelize import voxelize
from parti.geometry.scene import Scene
from parti.workflows.buildings import load_volume


@pytest.mark.parametrize("pitch", [0.08, 0.15])
def test_the_example_measures_as_it_was_built(pitch):
    found = measure_space(voxelize(example.example_house(), pitch))
    storey = example.LENGTH * (example.WIDTH - 0.3) - 2 * 4 * 0.15
    assert list(found) == [measure.name for measure in MEASURES]
    assert (found["storeys"], found["rooms"]) == (2, 10)
    assert found["floor_area"] == pytest.approx(2 * storey, rel=0.03)
    assert found["room_height"] == pytest.approx(example.STOREY - example.SLAB, abs=pitch)
    assert found["corridor_width"] == pytest.approx(example.CORRIDOR, abs=pitch)
    assert found["stair_rise"] == pytest.approx(example.RISE, abs=0.01)
    assert found["stair_run"] == pytest.approx(example.RUN, abs=0.015)
    assert found["reachable_floor"] == found["supported_material"] == 1
    assert found["enclosure"] > 0.99


def test_without_its_stair_half_the_house_is_out_of_reach():
    found = measure_space(
        voxelize(Scene([m for m in example.example_house().meshes if m.kind != "IfcStair"]))
    )
    assert found["reachable_floor"] == pytest.approx(0.51, abs=0.02)
    assert "stair_rise" not in found


def test_exact_voxels_measure_exactly():
    labels = np.zeros((43, 22, 40), np.uint8)
    labels[:, :, :22] = WALL
    labels[1:21, 1:21, 1:13] = labels[22:42, 1:21, 1:21] = 0
    labels[:, :, 0] = labels[1:21, 1:21, 13] = labels[:, :, 21] = FLOOR
    labels[:5, :5, 35:] = OTHER
    found = measure_space(Volume(labels, 0.2))
    assert (found["floor_area"], found["rooms"], found["reachable_floor"]) == (32, 2, 0.5)
    assert (found["room_height"], found["room_height_spread"]) == (3.2, 0.8)
    assert found["supported_material"] == pytest.approx(1 - 125 / np.count_nonzero(labels), abs=1e-4)


@pytest.mark.parametrize("turns", [1, 2])
def test_turning_changes_nothing(house, turns):
    turned = replace(house, labels=np.ascontiguousarray(np.rot90(house.labels, turns)))
    assert measure_space(turned) == pytest.approx(measure_space(house), abs=0.002)


@pytest.mark.parametrize("fill", [0, 0.02, 0.5, 1])
@pytest.mark.parametrize("shape", [(1, 1, 1), (30, 2, 40), (32, 32, 32)])
def test_noise_has_finite_measures(shape, fill):
    rng = np.random.default_rng(0)
    labels = (rng.integers(1, 5, shape) * (rng.random(shape) < fill)).astype(np.uint8)
    assert np.isfinite(list(measure_space(Volume(labels)).values())).all()


@pytest.mark.parametrize(
    ("name", "storeys", "rooms", "area"), [("kit_edc.ifczip", 3, 58, 1722), ("pilot_1.step", 2, 10, 98)]
)
def test_real_buildings_match_their_own_spaces(data, name, storeys, rooms, area):
    found = measure_space(load_volume(data / "buildings" / name))
    assert (found["storeys"], found["rooms"]) == (storeys, rooms)
    assert found["floor_area"] == pytest.approx(area, rel=0.06)


@pytest.mark.parametrize(("label", "reachable"), [(CIRCULATION, True), (OTHER, False)])
def test_a_stair_may_start_with_a_high_step_and_a_crate_may_not(house, label, reachable):
    labels = house.labels.copy()
    floor = find_floors(house).levels[0]
    foot = (labels[:, :, floor : floor + 3] == CIRCULATION).any(axis=2)
    labels[foot, floor : floor + 3] = label
    assert (measure_space(replace(house, labels=labels))["reachable_floor"] > 0.9) == reachable
