from dataclasses import replace

import numpy as np
import pytest

from parti.buildings.example import STOREY, box, example_house
from parti.buildings.measures import measure_space
from parti.buildings.meshing import to_scene
from parti.buildings.names import OPEN, UNSURE, label_of_names
from parti.buildings.volume import CIRCULATION, EMPTY, FLOOR, OTHER, WALL
from parti.buildings.voxelize import voxelize
from parti.errors import PartiError
from parti.geometry.samples import sample
from parti.geometry.scene import Bars, Cloud, Mesh, Scene


def at(volume, *point):
    return volume.labels[tuple(((point - volume.origin) / volume.pitch).astype(int))]


def soup(corners):
    return [Mesh(corners.reshape(-1, 3), np.arange(corners.size // 3, dtype=np.int32).reshape(-1, 3))]


def spoiled(way, wall):
    scene, rng = example_house(wall), np.random.default_rng(1)
    corners = np.concatenate([mesh.vertices[mesh.faces] for mesh in scene.meshes])
    flipped = np.where(rng.random((len(corners), 1, 1)) < 0.5, corners, corners[:, ::-1])
    doorless = np.concatenate([m.vertices[m.faces] for m in scene.meshes if m.kind != "IfcDoor"])
    return {
        "classed": lambda: scene.meshes,
        "bare": lambda: [replace(mesh, kind="") for mesh in scene.meshes],
        "merged": lambda: soup(corners),
        "flipped": lambda: soup(flipped),
        "shuffled": lambda: soup(rng.permutation(doorless)),
        "two-sided": lambda: soup(np.stack([corners, corners[:, ::-1]], axis=1)),
        "uncapped": lambda: [
            Mesh(m.vertices, m.faces[[0, 1, 2, 3, 6, 7, 8, 9]] if m.kind == "IfcWall" else m.faces)
            for m in scene.meshes
        ],
        "one side missing": lambda: [
            Mesh(m.vertices, np.delete(m.faces, [0, 6], axis=0) if m.kind == "IfcSlab" else m.faces)
            for m in scene.meshes
        ],
        "one shell": lambda: [replace(to_scene(voxelize(scene, 0.05)).meshes[0], name="")],
    }[way]()


@pytest.mark.parametrize("wall", [0.45, 1.2])
@pytest.mark.parametrize(
    "way",
    [
        "classed",
        "bare",
        "merged",
        "flipped",
        "shuffled",
        "two-sided",
        "uncapped",
        "one side missing",
        "one shell",
    ],
)
def test_walls_are_solid_rooms_empty_and_all_can_be_walked(way, wall):
    truth, volume = voxelize(example_house(wall)), voxelize(Scene(spoiled(way, wall)))
    assert at(volume, -wall / 2, 6, 1.5) == WALL
    assert at(volume, 2, 2, STOREY - 0.15) == FLOOR
    assert at(volume, 2, 2, 1.5) == EMPTY
    assert at(volume, 3.65, 4.07, 1.0) == EMPTY
    assert at(volume, 6.1, 8.4, 1.3) == CIRCULATION
    assert np.count_nonzero(volume.labels) == pytest.approx(np.count_nonzero(truth.labels), rel=0.05)
    measures = measure_space(volume)
    assert (measures["storeys"], measures["rooms"]) == (2, 10)
    assert measures["reachable_floor"] > 0.99


def test_a_sealed_solid_is_filled_between_its_shells():
    shells = [box((-1, -1, -1), (6, 6, 4)), box((0, 0, 0), (5, 5, 3))]
    volume = voxelize(Scene(soup(np.concatenate([mesh.vertices[mesh.faces] for mesh in shells]))))
    assert [at(volume, *point) for point in [(-0.5, 2, 1.5), (2, 2, 3.5), (2, 2, 1.5)]] == [
        WALL,
        FLOOR,
        EMPTY,
    ]


def test_rooms_drawn_as_closed_boxes_stay_empty():
    zones = [box((0, 0, 0), (5, 4, 3)), box((0, 4, 0), (5, 5.2, 3)), box((0, 5.2, 0), (5, 9, 3))]
    volume = voxelize(Scene(zones))
    assert [at(volume, 2, y, 1.5) for y in (2, 4.6, 7, 4)] == [EMPTY, EMPTY, EMPTY, WALL]
    assert at(volume, 2, 2, 0) == FLOOR


def test_a_door_drawn_on_an_uncut_wall_can_be_passed():
    door = replace(box((1, 3.98, 0), (1.9, 4.02, 2.1)), layer="Doors")
    volume = voxelize(Scene([box((0, 0, 0), (5, 4, 3)), box((0, 4, 0), (5, 9, 3)), door]))
    measures = measure_space(volume)
    assert (measures["rooms"], measures["reachable_floor"]) == (2, 1)


def test_clear_blocks_that_mark_rooms_are_not_material(house):
    space = replace(box((0.2, 0.2, 0), (1.5, 3, 2.7)), colour=(0.5, 0.5, 1, 0.1))
    assert (voxelize(Scene([*example_house().meshes, space])).labels == house.labels).all()


def test_a_scan_keeps_its_rooms_and_loses_its_strays(house):
    mesh, rng = to_scene(house).meshes[0], np.random.default_rng(0)
    corners = mesh.vertices[mesh.faces]
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    chosen = corners[rng.choice(len(areas), 200_000, p=areas / areas.sum())]
    points = np.einsum("nk,nkd->nd", rng.dirichlet([1, 1, 1], len(chosen)), chosen) + rng.normal(
        0, 0.004, (len(chosen), 3)
    )
    volume = voxelize(Scene(clouds=[Cloud(np.vstack([points, [2, 2, 1.5]]).astype(np.float32), (100, 0, 0))]))
    assert at(volume, 102, 2, 1.5) == EMPTY
    assert at(volume, 99.78, 6, 1.5) == WALL
    measures = measure_space(volume)
    assert measures["storeys"] == 2
    assert measures["reachable_floor"] > 0.95
    assert measures["floor_area"] == pytest.approx(measure_space(house)["floor_area"], rel=0.1)


def test_fit_fills_a_tile():
    volume = voxelize(example_house(), None)
    assert volume.labels.shape == (64, 64, 64)
    assert volume.trimmed().labels.shape[0] == 64
    assert at(volume, -0.2, 6, 1.5) == WALL


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("A-WALL-EXT", WALL),
        ("Außenwände", WALL),
        ("Ground floor walls", WALL),
        ("A-FLOR-STRS", CIRCULATION),
        ("楼梯", CIRCULATION),
        ("RoofSlab_02", FLOOR),
        ("Innentüren", OPEN),
        ("IfcDoor/Single", OPEN),
        ("Floor lamp", OTHER),
        ("First Floor", UNSURE),
        ("Outdoor", UNSURE),
        ("Architektur", UNSURE),
        ("Wall with door", UNSURE),
    ],
)
def test_names(text, label):
    assert label_of_names(replace(box((0, 0, 0), (1, 1, 1)), layer=text)) == label


def test_lines_and_broken_coordinates_are_refused():
    with pytest.raises(PartiError, match="no solids"):
        voxelize(Scene(bars=[Bars(np.eye(3), np.array([[0, 1]], np.int32))]))
    with pytest.raises(PartiError, match="not numbers"):
        voxelize(Scene([box((0, 0, 0), (1, np.nan, 1))]))


def test_a_flat_drawing_and_a_pitch_in_millimetres_are_refused():
    with pytest.raises(PartiError, match="flat drawing"):
        voxelize(Scene([box((0, 0, 0), (10, 8, 0))]))
    with pytest.raises(PartiError, match="150 m is more than its whole size"):
        voxelize(example_house(), 150)


def test_a_sparse_scan_keeps_its_floors():
    points, notes = sample(example_house(), 6000).points.astype(np.float32), []
    found = measure_space(voxelize(Scene(clouds=[Cloud(points)]), notes=notes))
    assert found["storeys"] == 2
    assert found["floor_area"] == pytest.approx(240, rel=0.25)
    assert "m apart" in notes[0]


def test_points_too_few_for_any_surface_are_not_lost():
    points, notes = sample(example_house(), 200).points.astype(np.float32), []
    assert np.count_nonzero(voxelize(Scene(clouds=[Cloud(points)]), notes=notes).labels) >= 195
    assert "kept as they are" in notes[-1]
