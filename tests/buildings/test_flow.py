from itertools import pairwise

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from parti.buildings.evaluation.soundness import soundness
from parti.buildings.flow import objective
from parti.buildings.flow.examples import Example, random_batch
from parti.buildings.flow.layers import KNOWN, by_column, by_patch, layers_of
from parti.buildings.flow.mending import mended
from parti.buildings.flow.model import SHIPPED, open_model, read_network
from parti.buildings.flow.network import Network
from parti.buildings.flow.sampling import tile_spans
from parti.buildings.generator import BuildingGenerator, building_of
from parti.buildings.massing.massing import FACADE, PITCH, SLAB, Massing
from parti.buildings.synthetic.building import synthetic_building
from parti.buildings.volume import EMPTY, FLOOR, WALL, Volume
from parti.errors import PartiError


@pytest.mark.parametrize("number", range(4))
def test_layers_and_patches_lose_nothing(number):
    volume, massing = synthetic_building(number)
    layers, labels = layers_of(massing), np.pad(volume.labels, ((0, 64), (0, 64), (0, 0)))[:64, :64]
    assert np.array_equal(layers.joined(by_column(by_patch(layers.cut(labels))), labels.shape[2]), labels)


@pytest.mark.parametrize("length", [1, 64, 65, 104, 105, 333])
def test_tiles_cover_an_axis_and_each_sees_what_stands(length):
    spans = tile_spans(length)
    assert spans[0][0] == 0
    assert spans[-1][1] >= length
    assert all(end - next_start >= 16 for (_, end), (next_start, _) in pairwise(spans))


def test_the_gradient_in_closed_form_is_that_of_the_loss(monkeypatch):
    noise = objective._noise(torch.device("cpu")).float()
    monkeypatch.setattr(objective, "_noise", lambda _: noise)
    example = Example.of(*synthetic_building(0), real=False)
    batch, network = random_batch(lambda _: example, np.random.default_rng(0)), Network()
    assert (batch.guide == KNOWN).any()

    def loss_with(shift):
        network.write.bias.data[20:40] = shift
        return objective.loss_on(batch, network, np.random.default_rng(1))

    loss_with(0).backward()
    with torch.no_grad():
        slope = (loss_with(0.02) - loss_with(-0.02)) / 0.04
    assert network.write.bias.grad[20:40].sum().item() == pytest.approx(slope.item(), rel=0.02)


def test_shipped_samples_are_buildings_that_one_can_walk_through():
    maker = BuildingGenerator()
    drawn = [maker.sample(np.random.default_rng(seed), {}, "") for seed in range(500, 505)]
    figures = [soundness(building_of(parameters, seed)[0]) for seed, parameters in enumerate(drawn)]
    assert [each["storeys"] for each in figures] == [parameters["storeys"] for parameters in drawn]
    for name, least in (("connected", 0.98), ("room", 0.12), ("stair", 1), ("wall_flatness", 0.95)):
        assert np.median([each[name] for each in figures]) >= least
    assert SHIPPED.stat().st_size < 15e6


def test_floors_and_outer_walls_run_through_the_joins_of_an_assembly():
    asked = {"width": 27, "depth": 9, "storeys": 2, "plan": "block", "roof": "flat", "strangeness": 0}
    volume, massing = building_of(asked)
    guide, joins = massing.guide(), [end for _, end in tile_spans(len(massing.mass))[:-1]]
    assert len(joins) == 2
    for join in joins:
        before, after = volume.labels[join - 1] > 0, volume.labels[join] > 0
        shell = np.isin(guide[join], (SLAB, FACADE))
        assert (before == after)[shell].mean() > 0.85
        assert after[shell].mean() > 0.6
    assert soundness(volume)["connected"] > 0.99


@pytest.fixture
def two_rooms():
    massing = Massing(np.pad(np.ones((40, 24, 16), bool), ((4, 4), (4, 4), (0, 4))), (1,))
    labels = np.array([EMPTY, EMPTY, WALL, FLOOR, FLOOR], np.uint8)[massing.guide()]
    labels[24, 6:26, 1:14] = WALL
    return labels, massing


def test_mending_clears_litter_closes_cracks_and_gives_each_room_a_door(two_rooms):
    labels, massing = two_rooms
    assert soundness(Volume(labels, PITCH))["room"] > 0
    labels[12, 12, 6], labels[30, 10:12, 0] = WALL, EMPTY
    result = mended(labels, massing)
    assert (result[12, 12, 6], result[30, 10, 0]) == (EMPTY, FLOOR)
    assert soundness(Volume(result, PITCH))["reachable_floor"] > 0.95
    assert np.array_equal(mended(result, massing), result)


def test_mending_leaves_what_must_be_kept(two_rooms):
    labels, massing = two_rooms
    labels[12, 12, 6] = WALL
    kept = np.zeros(labels.shape, bool)
    kept[:28] = True
    assert np.array_equal(mended(labels, massing, kept)[kept], labels[kept])


def test_the_same_seed_gives_the_same_building_and_another_another(two_rooms):
    _, massing = two_rooms
    model = open_model()
    one, again, other = (model.generate(massing, seed) for seed in (1, 1, 2))
    assert np.array_equal(one, again)
    assert not np.array_equal(one, other)


def test_a_file_that_is_no_model_is_refused(tmp_path):
    path, whole = tmp_path / "model.safetensors", SHIPPED.read_bytes()
    with pytest.raises(PartiError, match="cannot be opened"):
        read_network(path)
    for content in (whole[:-100], b"", whole[:-5000] + bytes(5000)):
        path.write_bytes(content)
        with pytest.raises(PartiError, match="damaged"):
            read_network(path)
    for kind, message in (("parti-building-flow 2", "newer Parti"), ("other", "not a building model")):
        save_file({"real": torch.zeros(())}, path, {"format": kind})
        with pytest.raises(PartiError, match=message):
            read_network(path)
