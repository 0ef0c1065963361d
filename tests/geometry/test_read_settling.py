"""Unit, up axis, main axes and surroundings, on buildings made here and on real ones stripped of both."""

import numpy as np
import pytest
import trimesh

from parti.errors import PartiError
from parti.geometry.align import main_angle, to_main_axes, unturning
from parti.geometry.infer import UPRIGHT
from parti.geometry.read import UNITS, read_scene
from parti.geometry.readers.drawing import Drawing, lines
from parti.geometry.samples import sample
from parti.geometry.scene import Cloud, Mesh, Scene
from parti.geometry.settle import settle
from parti.geometry.transform import bounds, transformed


def block(low, high, **facts):
    box = trimesh.creation.box(bounds=[low, high])
    return Mesh(np.array(box.vertices), np.array(box.faces, np.int32), **facts)


def merged(meshes):
    whole = trimesh.util.concatenate([trimesh.Trimesh(m.vertices, m.faces, process=False) for m in meshes])
    return Mesh(np.array(whole.vertices), np.array(whole.faces, np.int32))


def house(floor=True):
    walls = [
        ((0, 0, 0), (12, 0.3, 6)),
        ((0, 7.7, 0), (12, 8, 6)),
        ((0, 0, 0), (0.3, 8, 6)),
        ((11.7, 0, 0), (12, 8, 6)),
    ]
    slabs = [((0, 0, z - 0.2), (12, 8, z)) for z in (0, 3, 6)[not floor :]]
    return [block(*corners) for corners in walls + slabs]


def settled(meshes=(), bars=(), clouds=(), keep=False):
    return settle(Drawing(Scene([*meshes], [*bars], [*clouds]), 1.0, "z"), None, None, keep)


def size(scene):
    return np.ptp(bounds(scene), axis=0)


@pytest.mark.parametrize("name", ["fzk_haus", "duplex", "pilot_1", "kegonsa_feet"])
def test_a_real_building_shows_its_unit_and_up_axis(data, name):
    scene = read_scene(data / "buildings" / f"{name}.ifc")
    for (unit, metres), up in zip(UNITS.items(), "yzyyz", strict=True):
        stripped = transformed(Scene([merged(scene.meshes)]), UPRIGHT[up].T / metres)
        found = settle(Drawing(stripped), None, None, False)
        assert bounds(found) == pytest.approx(bounds(scene), abs=1e-6), (unit, up)
        assert f"Assumed that {up} is up." in found.notes


@pytest.mark.parametrize("height", [4, 10, 30, 120])
@pytest.mark.parametrize("up", "yz")
def test_massing_blocks_stay_upright_and_in_metres(height, up):
    blocks = [block((-20, -15, 0), (20, 15, height / 3)), block((-8, -8, height / 3), (8, 8, height))]
    for meshes in (blocks, [block((-20, -15, 0), (20, 15, height))]):
        found = settle(Drawing(transformed(Scene(meshes), UPRIGHT[up].T)), None, None, False)
        assert size(found) == pytest.approx([40, 30, height])


def test_a_formats_convention_gives_way_only_when_absurd_and_a_stated_unit_never():
    huge = transformed(Scene(house()), 1000 * np.eye(3))
    assert size(settle(Drawing(huge, 1.0, "z", by_convention=True), None, None, False))[0] == pytest.approx(
        12
    )
    stated = settle(Drawing(huge, 1.0, "z"), None, None, True)
    assert size(stated)[0] == 12000
    assert "unit that the file states" in stated.notes[0]


@pytest.mark.parametrize("degrees", [0.3, -17, 44, 120])
def test_main_axes(degrees):
    aligned = to_main_axes(
        transformed(Scene(house()), unturning(np.radians(degrees)), np.array([5e5, 5e6, 0]))
    )
    assert sorted(size(aligned)[:2]) == pytest.approx([8, 12], abs=1e-6)
    assert np.abs(bounds(aligned)).max() < 8


def test_a_round_building_has_no_main_axes():
    drum = trimesh.creation.cylinder(10, 8, sections=96)
    assert (
        main_angle(sample(Scene([Mesh(drum.vertices @ unturning(0.3), np.array(drum.faces, np.int32))]))) == 0
    )


@pytest.mark.parametrize("join", [list, lambda meshes: [merged(meshes)]])
@pytest.mark.parametrize("floor", [True, False])
def test_the_ground_goes_and_the_building_keeps_a_floor(join, floor):
    meshes = join([*house(floor), block((-30, -30, -0.5), (40, 40, -0.2))])
    scene = to_main_axes(settled(transformed(Scene(meshes), unturning(0.5)).meshes))
    assert size(scene)[:2] == pytest.approx([12, 8], abs=1e-6)
    samples = sample(scene)
    is_floor = (np.abs(samples.normals[:, 2]) > 0.9) & (samples.points[:, 2] < 0.01)
    assert is_floor.mean() * samples.area > 0.9 * 96
    assert size(settled(meshes, keep=True))[0] == 70


def test_a_cropped_slab_stays_closed():
    slab = settled([*house(floor=False), block((-30, -30, -0.5), (40, 40, 0))]).meshes[-1]
    assert trimesh.Trimesh(slab.vertices, slab.faces).volume == pytest.approx(48)


def test_podiums_and_canopies_are_not_ground():
    tower = [block((25, 25, 4), (35, 35, 60))]
    columns = [block((x, y, 0), (x + 0.5, y + 0.5, 3.7)) for x in (0, 59.5) for y in (0, 59.5)]
    canopy = [block((29, 29, 0), (31, 31, 4)), block((0, 0, 4), (60, 60, 4.3))]
    podiums = [block((0, 0, 0), (60, 60, 4))], [*columns, block((0, 0, 3.7), (60, 60, 4))]
    for meshes in (tower + podiums[0], tower + podiums[1], canopy):
        assert settled(meshes).meshes == meshes


def test_names_markers_strays_and_plans():
    gone = [
        block((15, 0, 0), (19, 4, 9), name="OakTree_02"),
        block((15, 5, 0), (19, 9, 9), layer="Site::Bäume"),
        block((-6, -6, 0), (-5, -5, 1)),
        block((9e5, 0, 0), (9e5 + 1, 1, 1)),
    ]
    kept = [
        *house(),
        block((5, 5, 0), (6, 6, 3), name="Tree column"),
        block((2, 2, 0), (3, 3, 3), layer="Street side"),
    ]
    shifted = transformed(Scene(kept + gone), np.eye(3), np.array([5.0, 5, 0])).meshes
    scene = settled(shifted, [lines([[(0, 0, 0), (90, 0, 0)]])])
    assert (len(scene.meshes), scene.bars) == (len(kept), [])
    assert len(settled(gone[:2]).meshes) == 2
    assert settled(kept, [lines([[(0, 0, 6), (6, 4, 9)]])]).bars


def test_stray_points_go_and_the_building_stays():
    surface = sample(Scene(house()), 60_000).points
    strays = np.random.default_rng(0).uniform(-300, 300, (200, 3))
    scene = settled(clouds=[Cloud(np.concatenate([surface, strays]).astype(np.float32))])
    assert len(scene.clouds[0].points) == len(surface)
    assert scene.notes == ["Left out stray points (200 of 60,200)."]


def test_classes_survive_in_the_names_of_a_converted_model():
    named = [
        block((0, 0, 0), (9, 1, 3), name="IfcWall/North", layer="IfcBuildingStorey/Ground"),
        block((0, 0, 0), (1, 9, 3), layer="IfcBuildingStorey/Ground"),
        block((1, 1, 0), (9, 9, 3), material="IfcSpace"),
    ]
    assert [mesh.kind for mesh in settled(named).meshes] == ["IfcWall", ""]


def test_a_flat_drawing_is_refused_unless_asked_for():
    plan = [lines([[(0, 0, 0), (9, 0, 0)], [(9, 0, 0), (9, 9, 0)]])]
    with pytest.raises(PartiError, match="no solids"):
        settled(bars=plan)
    assert settled(bars=plan, keep=True).bars == plan


@pytest.mark.parametrize("up", "yz")
def test_a_glb_from_a_script_may_have_either_axis_up(data, tmp_path, up):
    whole = merged(read_scene(data / "buildings" / "example_hom.ifc").meshes)
    trimesh.Trimesh(whole.vertices @ UPRIGHT[up], whole.faces, process=False).export(tmp_path / "a.glb")
    found = read_scene(tmp_path / "a.glb")
    assert size(found) == pytest.approx([8.6, 11.4, 10.6], abs=0.1)
    assert f"Assumed that {up} is up." in found.notes


def test_a_flat_surface_lies_down():
    plan = Mesh(np.array([[0, 0, 0], [10, 0, 0], [10, 8, 0.0]]), np.array([[0, 1, 2]], np.int32))
    assert size(settle(Drawing(Scene([plan]), lean=4.0), "m", None, False)).tolist() == [10, 8, 0]


def test_a_wide_site_does_not_decide_the_unit(data):
    scene = read_scene(data / "buildings" / "duplex.ifc")
    (x, y, _), z = bounds(scene).mean(axis=0), bounds(scene)[0, 2]
    site = block((x - 40, y - 40, z - 0.3), (x + 40, y + 40, z))
    found = settle(Drawing(Scene([merged([*scene.meshes, site])])), None, None, False)
    assert size(found) == pytest.approx(size(scene), abs=0.35)


def test_a_slab_merged_with_the_ground_keeps_its_underside():
    corners = np.array([[-40, -40, -0.2], [40, -40, -0.2], [40, 40, -0.2], [-40, 40, -0.2]])
    ground = Mesh(corners, np.array([[0, 1, 2], [0, 2, 3]], np.int32))
    (found,) = settled([merged([*house(), ground])]).meshes
    assert len(found.faces) == len(merged(house()).faces)


def test_the_ground_is_no_floor_under_piles():
    piles = [block((x, y, -4), (x + 0.3, y + 0.3, 0)) for x in (0, 11.7) for y in (0, 7.7)]
    found = settled([*house(), *piles, block((-40, -40, -4.3), (40, 40, -4))])
    assert len(found.meshes) == len(house()) + len(piles)


@pytest.mark.parametrize(("name", "unit"), [("kit_institute.ifczip", "m"), ("renga_house.ifc", "mm")])
def test_a_scan_of_several_storeys_shows_its_unit_and_up_axis(data, name, unit):
    points = sample(read_scene(data / "buildings" / name), 100_000).points
    scan = Cloud((points / UNITS[unit]).astype(np.float32))
    found = settle(Drawing(Scene(clouds=[scan])), None, None, True)
    assert size(found) == pytest.approx(np.ptp(points, axis=0), abs=0.01)
