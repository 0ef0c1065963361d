"""Buildings and gardens in the loop, alone and beside frames. All picks are simulated."""

import csv
from itertools import combinations

import numpy as np
import pytest

import parti as api
from parti.buildings.storage import volume_bytes
from parti.buildings.volume import Volume
from parti.buildings.vox import vox_bytes
from parti.study.records import Draft, Origin
from parti.workflows import gardens_brief
from parti.workflows.designs import download
from parti.workflows.features import features_of
from parti.workflows.gardens import garden_setting
from parti.workflows.generators import GENERATORS, generator_named
from parti.workflows.glossary import glossary
from parti.workflows.suggesting.search import propose


def undrawn(study, name, count, setting="", **fixed):
    """Store designs without their pictures and models, which take seconds each."""
    maker = generator_named(name)
    with study.transaction():
        for seed in range(count):
            parameters = maker.sample(np.random.default_rng(seed), fixed, setting)
            measures, origin = maker.measure(parameters, seed, setting), Origin(name, seed, setting)
            study.designs.add(Draft(f"{name}{seed}", [], [], None, parameters, measures, origin))


def pick_most(study, measure, count):
    for _ in range(count):
        ballot = api.next_ballot(study, "a")
        best = max(ballot.shown, key=lambda id_: study.designs.get(id_).measures.get(measure, -1))
        api.answer(study, "a", ballot.id, [best])


def values(designs, measure):
    return [design.measures[measure] for design in designs if measure in design.measures]


def test_suggested_buildings_follow_the_picks_and_keep_their_size(study):
    undrawn(study, "buildings", 30, width=9, depth=9)
    pick_most(study, "roof_slope", 14)
    _, found = propose(study, 4, 0, limits=["height < 12"], surprise=0)
    assert all(each.measures["height"] < 12 and each.parameters["width"] == 9 for each in found)
    assert np.median(values(found, "roof_slope")) > np.percentile(
        values(study.designs.all(), "roof_slope"), 70
    )


def test_in_a_mixed_study_the_best_liked_kind_is_suggested_for_its_own_brief(study):
    setting = garden_setting(gardens_brief.read("a pavilion in autumn, no bridge"))
    undrawn(study, "buildings", 10)
    undrawn(study, "gardens", 30, setting)
    pick_most(study, "building_height", 16)
    origin, found = propose(study, 4, 0, surprise=0)
    assert (origin.generator, origin.setting) == ("gardens", setting)
    assert {(each.parameters["season"], each.parameters["crossing"]) for each in found} == {
        ("autumn", "none")
    }
    heights = values(study.designs.all(), "building_height")
    assert np.median(values(found, "building_height")) > np.percentile(heights, 75)
    assert len({each.seed for each in found} - set(range(30))) == 4


def test_no_two_generators_give_one_name_to_different_measures():
    names = [{measure.name for measure in generator_named(name).measures} for name in GENERATORS]
    assert [one & other for one, other in combinations(names, 2) if one & other] == []


def test_a_frames_depth_is_not_a_buildings_but_each_is_exported_under_its_own_name(study, tmp_path):
    undrawn(study, "frames", 3, cells_x=4)
    undrawn(study, "buildings", 3)
    undrawn(study, "gardens", 3)
    pick_most(study, "height", 2)
    meanings = glossary(study, features_of(study))
    assert ("parameters", "depth") not in meanings and all(each.meaning for each in meanings.values())
    assert meanings["parameters", "depth of buildings"].meaning == "From south to north"
    assert "gardens2" in api.report(study, tmp_path / "report.html").read_text(encoding="utf-8")
    table = (api.export(study, tmp_path / "out") / "data.csv").read_text(encoding="utf-8")
    depths = [float(row["in:depth"] or "nan") for row in csv.DictReader(table.splitlines())]
    stored = [design.parameters.get("depth", np.nan) for design in study.designs.all()]
    assert depths == pytest.approx(stored, nan_ok=True)


def test_a_buildings_downloads_come_from_its_stored_volume(study):
    volume = Volume(np.random.default_rng(0).integers(0, 4, (5, 6, 7), np.uint8), 0.2, np.zeros(3))
    study.designs.add(
        Draft("old", files=[study.put(volume_bytes(volume), ".npz")], origin=Origin("buildings"))
    )
    assert download(study, study.designs.get(1), ".vox") == vox_bytes(volume)
