import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh

from parti.buildings.evaluation.soundness import soundness
from parti.buildings.storage import read_volume
from parti.buildings.synthetic.building import synthetic_building
from parti.buildings.volume import Volume
from parti.workflows import buildings_train
from parti.workflows.buildings import save


@pytest.fixture(scope="module")
def made(parti, tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated") / "楼 study"
    parti("buildings", "generate", folder, "-n", 2, "--storeys", 2)
    return folder


@pytest.fixture
def pair(made, tmp_path):
    return shutil.copytree(made, tmp_path / "pair")


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    for number in (5000, 5001):
        save(synthetic_building(number)[0], folder / f"{number}.npz")
    return folder


def volumes(parti, study):
    return {
        design["name"]: read_volume(next(Path(file) for file in design["files"] if file.endswith(".npz")))
        for design in parti("list", study, "--json")
    }


def iou(one, other):
    return ((one > 0) & (other > 0)).sum() / ((one > 0) | (other > 0)).sum()


def test_a_design_has_a_volume_a_model_a_picture_and_measures(parti, pair):
    parti("buildings", "generate", pair, "-n", 2, "--storeys", 2)
    designs = parti("list", pair, "--json")
    assert [design["name"] for design in designs] == ["buildings-001", "buildings-002"]
    for design in designs:
        files = {Path(file).suffix: file for file in design["files"]}
        with np.load(files[".npz"]) as arrays:
            labels, pitch = arrays["labels"], float(arrays["pitch"])
        mesh = trimesh.load(files[".glb"], force="mesh")
        assert files.keys() == {".npz", ".glb"}
        assert mesh.volume == pytest.approx(np.count_nonzero(labels) * pitch**3, rel=0.02)
        assert Path(design["picture"]).exists()
        assert design["measures"]["storeys"] == design["parameters"]["storeys"] == 2
        assert 0 < design["measures"]["floor_area"] < design["measures"]["gross_area"]


def test_regenerating_changes_the_box_and_nothing_else(parti, pair):
    parti("buildings", "regenerate", pair, "buildings-001", "--box", 9, 9, 0, 2, 1, 3, "-n", 1)
    old, _, new = volumes(parti, pair).values()
    changed = np.argwhere(old.labels != new.labels) * old.pitch + old.origin
    assert len(changed) > 50
    assert (changed > [1.99, 0.99, -0.01]).all()
    assert (changed < [9, 9, 3]).all()
    refused = parti("buildings", "regenerate", pair, "buildings-001", "--box", 40, 0, 0, 50, 9, 9, status=1)
    assert "holds no part" in refused.output


def test_a_stronger_variation_departs_farther(parti, pair):
    for strength in (0, 1):
        parti("buildings", "vary", pair, "buildings-001", "-n", 1, "--strength", strength)
    old, _, near, far = (volume.labels for volume in volumes(parti, pair).values())
    assert iou(old, near) > 0.93
    assert iou(old, near) > iou(old, far) + 0.03


def test_a_blend_is_a_building_and_users_own_can_be_a_parent(parti, pair, office):
    parti("add", pair, office / "5000.npz")
    parti("buildings", "blend", pair, "buildings-001", "5000", "-n", 1)
    figures = soundness(volumes(parti, pair)["buildings-001-to-5000-50"])
    assert figures["connected"] > 0.98
    assert figures["room"] > 0.05
    assert "two different" in parti("buildings", "blend", pair, "5000", "5000", status=1).output


def test_varying_a_users_own_building_keeps_its_outside(parti, tmp_path, office):
    parti("add", tmp_path / "study", office / "5000.npz")
    parti("buildings", "vary", tmp_path / "study", "5000", "-n", 1, "--strength", 1)
    old, new = (volume.trimmed().labels for volume in volumes(parti, tmp_path / "study").values())
    assert not np.array_equal(old, new)
    assert np.array_equal(old[:, :, ::-1].astype(bool).argmax(2), new[:, :, ::-1].astype(bool).argmax(2))


def test_a_footprint_is_filled_where_it_was_drawn(parti, tmp_path):
    (tmp_path / "site.csv").write_text("x,y\n100,50\n111,50\n111,55\n106,55\n106,60\n100,60\n")
    asked = "--footprint", tmp_path / "site.csv", "--storeys", 1, "--roof", "flat"
    parti("buildings", "generate", tmp_path / "study", *asked)
    (volume,) = volumes(parti, tmp_path / "study").values()
    floor = (np.argwhere(volume.labels[:, :, 0]) + 0.5) * volume.pitch + volume.origin[:2]
    assert len(floor) * volume.pitch**2 == pytest.approx(85, rel=0.03)
    assert np.append(floor.min(axis=0), floor.max(axis=0)) == pytest.approx([100, 50, 111, 60], abs=0.35)
    clash = parti("buildings", "generate", tmp_path / "study", *asked, "--width", 9, status=1)
    assert "site.csv decides" in clash.output


def test_a_massing_model_is_filled_with_storeys(parti, tmp_path):
    boxes = [(0, 0, 0), (10, 8, 3.2)], [(0, 0, 3.2), (6, 8, 6.4)]
    trimesh.util.concatenate([trimesh.creation.box(bounds=box) for box in boxes]).export(tmp_path / "m.obj")
    parti(
        "buildings", "generate", tmp_path / "s", "--massing", tmp_path / "m.obj", "--up", "z", "--unit", "m"
    )
    (design,) = parti("list", tmp_path / "s", "--json")
    assert design["measures"]["storeys"] == 2
    assert design["measures"]["gross_area"] == pytest.approx(80 + 48, rel=0.04)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--storeys", "2.5"), "whole number from 1 to 40"),
        (("--roof", "onion"), "one of flat"),
        (("--width", "nan"), "from 6 to 200"),
        (("--width", 200, "--depth", 200, "--storeys", 40), "million voxels"),
        (("--model", "absent.safetensors"), "cannot be opened"),
    ],
)
def test_bad_wishes_are_refused(parti, tmp_path, options, message):
    assert message in parti("buildings", "generate", tmp_path / "study", *options, status=1).output


def test_fine_tuning_saves_its_work_goes_on_and_gives_a_model_to_use(parti, office, tmp_path, monkeypatch):
    monkeypatch.setattr(buildings_train, "_SHEET_SEEDS", 1)
    model = tmp_path / "office.safetensors"
    train = "buildings", "train", office, "-o", model, "--mixed-scales", "--steps"
    parti(*train, 1)
    first = model.read_bytes()
    assert "Going on from step 1" in parti(*train, 2).output
    assert model.read_bytes() != first
    assert {file.suffix for file in model.with_suffix(".training").iterdir()} == {
        ".safetensors",
        ".png",
        ".jpg",
    }
    parti("buildings", "generate", tmp_path / "study", "-n", 1, "--storeys", 1, "--model", model)
    assert parti("list", tmp_path / "study", "--json")[0]["measures"]["storeys"] == 1

    trained = model.read_bytes()
    assert "another name" in parti(*train, 2, "--seed", 1, status=1).output
    assert model.read_bytes() == trained
    (checkpoint,) = model.with_suffix(".training").glob("checkpoint*")
    checkpoint.write_bytes(checkpoint.read_bytes()[:-9])
    assert "damaged" in parti(*train, 3, status=1).output


def test_a_run_that_diverges_or_collapses_says_what_to_do(parti, office, tmp_path, monkeypatch):
    model = tmp_path / "office.safetensors"
    train = "buildings", "train", office, "-o", model
    assert "--rate below" in parti(*train, "--steps", 4, "--rate", 1e30, status=1).output
    monkeypatch.setattr(buildings_train, "_SHEET_SEEDS", 1)
    monkeypatch.setattr(buildings_train, "_WARM_UP_STEPS", 0)
    assert "collapsed" in parti(*train, "--steps", 1, "--rate", 100, status=1).output
    assert not model.exists()


def test_data_that_cannot_be_learned_from_is_refused(parti, tmp_path):
    def refusal():
        return parti("buildings", "train", tmp_path, "-o", tmp_path / "m.safetensors", status=1).output

    assert str(tmp_path) in refusal()
    save(Volume(np.ones((9, 9, 9), np.uint8), 0.2), tmp_path / "cube.npz")
    assert "too little to learn from" in refusal()
    save(Volume(synthetic_building(0)[0].labels, 0.6), tmp_path / "coarse.npz")
    assert "--mixed-scales" in refusal()
