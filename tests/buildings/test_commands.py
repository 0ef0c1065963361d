import csv
import shutil

import numpy as np
import pytest
import trimesh
from numba import njit
from PIL import Image

from parti.buildings.example import box, example_house
from parti.buildings.storage import read_volume
from parti.compute import kernels
from parti.geometry.scene import Scene
from parti.geometry.write import write_scene
from parti.workflows.buildings import MEASURES, building_design


@pytest.fixture
def model(tmp_path, parti):
    parti("buildings", "example", "-o", tmp_path / "in" / "house.glb")
    return tmp_path / "in" / "house.glb"


def test_voxelize_writes_the_documented_format(parti, model, tmp_path):
    parti("buildings", "voxelize", model, "--pitch", 0.2, "-o", tmp_path / "v.npz")
    with np.load(tmp_path / "v.npz") as stored:
        assert stored["labels"].dtype == np.uint8
        assert np.unique(stored["labels"]).tolist() == [0, 1, 2, 3, 4]
        assert stored["origin"] == pytest.approx([-0.55, -0.55, -0.4], abs=1e-4)
        assert (stored["pitch"], stored["version"]) == (0.2, 1)
    (found,) = parti("buildings", "measure", tmp_path / "v.npz", "--json")
    assert (found["storeys"], found["rooms"]) == (2, 10)


def test_tiles_go_through_atlases_and_back(parti, model, tmp_path):
    parti("buildings", "voxelize", model, "-o", tmp_path / "whole.npz")
    parti("buildings", "tiles", model, "--atlases", "-o", tmp_path / "tiles")
    parti("buildings", "join", tmp_path / "tiles", "-o", tmp_path / "joined.npz")
    assert np.array_equal(*(read_volume(tmp_path / f"{name}.npz").labels for name in ("whole", "joined")))


def test_a_model_goes_through_one_atlas_and_back(parti, model, tmp_path):
    parti("buildings", "atlas", model, "-o", tmp_path / "a.png")
    parti("buildings", "model", tmp_path / "a.png", "--smooth", "-o", tmp_path / "back.3dm")
    parti("buildings", "voxelize", tmp_path / "back.3dm", "-o", tmp_path / "again.npz")
    assert np.array(read_volume(tmp_path / "again.npz").labels.shape) * 0.15 == pytest.approx(
        [15, 10, 6.5], abs=0.4
    )


def test_a_batch_names_each_bad_file_and_keeps_the_good(parti, model, tmp_path):
    parti("buildings", "voxelize", model, "-o", tmp_path / "v.npz")
    parti("buildings", "voxelize", model, "-o", tmp_path / "v.vox")
    (model.parent / "empty.ifc").touch()
    (model.parent / "lines.obj").write_text("v 0 0 0\nv 9 0 0\nv 9 9 3\nl 1 2 3\n")
    for whole in (model, tmp_path / "v.npz", tmp_path / "v.vox"):
        (model.parent / f"cut{whole.suffix}").write_bytes(whole.read_bytes()[:900])
    result = parti(
        "buildings", "voxelize", model.parent, tmp_path / "gone.stl", "-o", tmp_path / "out", status=1
    )
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["house.npz"]
    for name in ("empty.ifc", "lines.obj", "cut.glb", "cut.npz", "cut.vox", "gone.stl"):
        assert f"Error: {name}: " in result.stderr


def test_mistakes_change_no_file(parti, model, tmp_path):
    assert (
        "house.glb: "
        in parti("buildings", "voxelize", model, "--pitch", 1e-4, "-o", tmp_path / "v.npz", status=1).stderr
    )
    assert "overwritten" in parti("buildings", "model", model, "-o", model, status=1).stderr
    assert ".npz" in parti("buildings", "voxelize", model, "-o", tmp_path / "v.txt", status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_pictures(parti, model, tmp_path):
    parti("buildings", "pictures", model, "-o", tmp_path / "out")
    pictures = {
        path.stem[6:]: np.asarray(Image.open(path)).astype(int) for path in (tmp_path / "out").iterdir()
    }
    assert sorted(pictures) == ["cutaway", "plan-1", "plan-2", "section-1", "section-2", "xray"]
    for name, pixels in pictures.items():
        assert (pixels[..., 0] > pixels[..., 2] + 50).sum() > 200, f"no stair shows in {name}"


@pytest.mark.parametrize("mode", [(), ("--fit",)])
def test_a_data_set_resumes_and_splits_by_building(parti, model, tmp_path, mode):
    def rows():
        parti("buildings", "dataset", model.parent, "-o", tmp_path / "set", "--test-share", 0.5, *mode)
        with (tmp_path / "set" / "tiles.csv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    first = rows()
    written = (tmp_path / "set" / first[0]["volume"]).stat().st_mtime_ns
    shutil.copy(model, model.with_stem("copy"))
    model.with_suffix(".obj").write_bytes(write_scene(example_house(), ".obj"))
    model.with_stem("thick").write_bytes(write_scene(example_house(0.9), ".glb"))
    second = rows()
    assert (tmp_path / "set" / first[0]["volume"]).stat().st_mtime_ns == written
    assert {row["set"] for row in first} == {"buildings", "sequences", "circulation"}
    assert {(row["source"], row["split"]) for row in second} == {
        ("house.glb", "train"),
        ("house.obj", "train"),
        ("thick.glb", "test"),
    }
    for row in first:
        labels = read_volume(tmp_path / "set" / row["volume"]).labels
        assert labels.shape == (64, 64, 64)
        assert row["set"] != "circulation" or (labels == 3).any()
    assert (tmp_path / "set" / "sequences.jpg").exists()
    assert (
        "pitch"
        in parti("buildings", "dataset", model, "-o", tmp_path / "set", "--pitch", 0.3, status=1).stderr
    )


def test_a_building_is_a_design_and_a_table_is_not(parti, model, tmp_path):
    made = building_design(model, example_house())
    assert (len(made.pictures), list(made.files)) == (4, [".npz"])
    assert list(made.measures) == [measure.name for measure in MEASURES]
    (tmp_path / "v.npz").write_bytes(made.files[".npz"])
    again = building_design(tmp_path / "v.npz", None)
    assert (again.files[".npz"], again.measures) == (made.files[".npz"], made.measures)
    assert again.files[".glb"].startswith(b"glTF")
    assert building_design(model, Scene([box((0, 0, 0), (2, 1, 0.75))])) is None


def test_surroundings_are_kept_when_asked_for(parti, tmp_path):
    house = example_house().meshes
    parts = [trimesh.Trimesh(m.vertices, m.faces) for m in [*house, box((-20, -20, -0.6), (30, 30, -0.3))]]
    trimesh.Scene(parts).export(tmp_path / "site.obj")
    for options, width in (([], 15), (["--keep-surroundings", "--no-turn"], 50)):
        parti("buildings", "voxelize", tmp_path / "site.obj", *options, "-o", tmp_path / "v.npz")
        assert len(read_volume(tmp_path / "v.npz").labels) * 0.15 == pytest.approx(width, abs=0.3)


def test_compiling_is_announced_once(caplog, monkeypatch):
    def double(number):
        return 2 * number

    double.__module__ = "parti.compute.kernels"
    compiled = njit(double)
    monkeypatch.setattr(kernels.ANNOUNCER, "said", False)
    with caplog.at_level("INFO", "parti"):
        assert (compiled(1), compiled(1.5)) == (2, 3)
    assert caplog.text.count("Compiling for this computer") == 1
