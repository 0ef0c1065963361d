"""The real files. Sizes are those of the data set's own table, less the ground, planting and markers."""

import re
from collections import Counter

import numpy as np
import pytest

from parti.errors import PartiError
from parti.geometry.align import main_angle, to_main_axes
from parti.geometry.ifc_plan import declared
from parti.geometry.read import read_scene
from parti.geometry.readers import ifc
from parti.geometry.samples import sample
from parti.geometry.transform import bounds

SIZES = {
    "bim_whale_large.ifc": (35.6, 20.2, 8.2),
    "bim_whale_tall.ifc": (8.3, 8.2, 16.5),
    "bimcollab_structure.ifc": (46.8, 24.2, 13.3),
    "creative_freedom.ifc": (19.9, 12.8, 13.7),
    "demo_ramp.ifc": (18.3, 11.2, 10.8),
    "digital_hub.ifczip": (63.8, 20.4, 12.1),
    "duplex.ifc": (9.3, 26.6, 8.2),
    "engel_house.obj": (42.6, 32.2, 18.0),
    "example_hom.ifc": (8.6, 11.4, 10.6),
    "fzk_haus.ifc": (13.0, 11.0, 6.5),
    "housing_modules_no_meshes.3dm": (9.4, 20.5, 6.2),
    "indoor_scan.laz": (26.1, 17.5, 9.5),
    "kegonsa_feet.ifc": (10.5, 20.7, 10.2),
    "kit_edc.ifczip": (30.0, 30.0, 10.9),
    "kit_institute.ifczip": (44.0, 19.0, 15.3),
    "lantern_hollow.ifc": (26.5, 33.1, 8.3),
    "miniature_house.stl": (3.3, 4.3, 3.2),
    "niedri_haus.ifc": (12.6, 11.9, 10.7),
    "office_a.ifc": (50.6, 36.8, 16.0),
    "office_archicad19.ifc": (27.7, 15.5, 12.9),
    "paris_ground_floor.ifc": (32.8, 37.7, 4.5),
    "pcert_house_ifc4x3.ifc": (6.2, 6.6, 5.9),
    "pilot_1.ifc": (7.4, 8.4, 6.4),
    "pilot_1.step": (7.4, 8.4, 6.4),
    "pilot_3.ifc": (16.3, 17.5, 6.4),
    "renga_house.ifc": (17.5, 14.1, 9.8),
    "room_scan_1.e57": (11.4, 14.5, 3.1),
    "room_scan_2.xyz": (16.9, 13.9, 3.4),
    "sample_house.ifc": (16.9, 8.7, 3.9),
    "schependomlaan.glb": (23.5, 23.5, 15.1),
    "simple_ifc.ifc": (8.5, 17.1, 4.7),
    "single_family_zones.3dm": (39.1, 36.2, 4.0),
    "small_house_archicad14.ifc": (6.0, 10.0, 6.3),
    "tekla_frame.ifc": (37.3, 30.1, 17.0),
    "vaulted_modules.3dm": (14.4, 31.5, 5.4),
    "vogel_haus_ifc2x.ifc": (9.6, 9.5, 11.8),
}


@pytest.fixture(scope="module")
def folder(data):
    return data / "buildings"


def size(scene):
    return np.ptp(bounds(scene), axis=0)


def area(meshes):
    corners = np.concatenate([mesh.vertices[mesh.faces] for mesh in meshes])
    return np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)), axis=1).sum() / 2


@pytest.mark.parametrize("name", SIZES)
def test_every_file_comes_out_upright_in_metres_with_nothing_lost(folder, name):
    scene = read_scene(folder / name)
    assert size(scene) == pytest.approx(SIZES[name], abs=0.11)
    assert not any("Lost" in note for note in scene.notes)
    assert not any(re.search("Space|Opening|Site|Geographic", mesh.kind) for mesh in scene.meshes)


@pytest.mark.parametrize("name", [name for name in SIZES if not name.endswith(".ifc")] + ["duplex.ifc"])
def test_a_file_cut_short_is_named(folder, tmp_path, name):
    whole = (folder / name).read_bytes()
    cut = len(whole) * 3 // 5
    if name.endswith((".obj", ".xyz")):  # at a line's end, these are just smaller models
        cut = whole.index(b"\nf " if name.endswith(".obj") else b"\n", cut) + 5
    (tmp_path / name).write_bytes(whole[:cut])
    with pytest.raises(PartiError, match=f"^{name}: .*cut short"):
        read_scene(tmp_path / name)


def test_parts_of_stairs_carry_the_stairs_class_and_doors_their_own(folder):
    meshes = read_scene(folder / "office_a.ifc").meshes
    kinds = Counter(mesh.kind for mesh in meshes)
    text = (folder / "office_a.ifc").read_text(encoding="latin-1")
    assert kinds["IfcDoor"] == text.count("=IFCDOOR(")
    assert kinds["IfcStair"] > text.count("=IFCSTAIRFLIGHT(") > 0 == kinds["IfcStairFlight"]
    assert all(mesh.name and mesh.layer and mesh.colour for mesh in meshes if mesh.kind.startswith("IfcWall"))
    assert any("Plasterboard" in mesh.material for mesh in meshes)


def test_a_windows_clearance_is_not_material(folder):
    windows = [mesh for mesh in read_scene(folder / "simple_ifc.ifc").meshes if mesh.kind == "IfcWindow"]
    assert area(windows[:1]) == pytest.approx(3.2, abs=0.1)  # IfcOpenShell's figure; 9.6 with the clearance


def test_what_one_library_drops_the_other_reads_and_what_both_drop_is_named(folder, tmp_path, monkeypatch):
    expected = read_scene(folder / "pilot_1.ifc")
    start = ifc._start
    monkeypatch.setattr(ifc, "_start", lambda data: start(data, set()))
    mended = read_scene(folder / "pilot_1.ifc")
    assert [(m.name, m.kind) for m in mended.meshes] == [(m.name, m.kind) for m in expected.meshes]
    assert area(mended.meshes) == pytest.approx(area(expected.meshes), rel=1e-3)
    monkeypatch.undo()

    text = (folder / "pilot_1.ifc").read_text(encoding="latin-1")
    broken = re.sub(r"('Body','SweptSolid',\()#\d+", r"\1#1", text)
    (tmp_path / "broken.ifc").write_text(broken, encoding="latin-1")
    scene = read_scene(tmp_path / "broken.ifc")
    lost = int(re.search(r"Lost (\d+) elements", " ".join(scene.notes))[1])
    assert lost + len(scene.meshes) == len(expected.meshes)


def test_a_unit_overrides_the_one_that_an_ifc_file_states(folder):
    path = folder / "small_house_archicad14.ifc"
    assert size(read_scene(path, unit="cm")) == pytest.approx(10 * size(read_scene(path)))


def test_a_building_on_a_map_grid_is_turned_and_brought_home(folder):
    scene = read_scene(folder / "paris_ground_floor.ifc")
    aligned = to_main_axes(scene)
    assert np.abs(bounds(aligned)[:, :2]).max() < 30
    assert main_angle(sample(aligned)) == 0
    assert area(aligned.meshes) == pytest.approx(area(scene.meshes))
    assert [note.split()[0] for note in aligned.notes[-2:]] == ["Turned", "Moved"]


def test_declared_storeys_and_spaces(folder):
    plan = declared(folder / "fzk_haus.ifc")
    assert [(storey.name, storey.elevation) for storey in plan.storeys] == [
        ("Erdgeschoss", 0),
        ("Dachgeschoss", 2.7),
    ]
    bedroom = next(space for space in plan.spaces if "Schlafzimmer" in space.name)
    assert (bedroom.storey, bedroom.area) == ("Erdgeschoss", pytest.approx(4.05 * 5.45))
    assert declared(folder / "kegonsa_feet.ifc").storeys[0].elevation == pytest.approx(-8 * 0.3048)


def test_the_models_of_a_design_explorer_study_agree_on_their_unit(data):
    for path in sorted((data / "design-explorer" / "aia-building").glob("3D*.json")):
        scene = read_scene(path)
        assert any("Assumed feet" in note for note in scene.notes)
        assert "floor" in {mesh.layer for mesh in scene.meshes}
        assert 15 < size(scene)[2] < 40
