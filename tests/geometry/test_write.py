import io
import json
import struct
from dataclasses import replace

import ezdxf
import numpy as np
import pytest
import rhino3dm
import trimesh

from parti.errors import PartiError
from parti.geometry.scene import Bars, Cloud, Mesh, Scene
from parti.geometry.tubes import tube_mesh, tubes_of
from parti.geometry.write import WRITTEN_SUFFIXES, write_scene

SURVEY = np.array([1842006.123, 5173283.456, 167.789])
MESH_SUFFIXES = [".glb", ".obj", ".stl", ".ply"]
GREY = (128 / 255, 128 / 255, 128 / 255, 1.0)


def box(at=(0, 0, 0), **fields):
    shape = trimesh.creation.box((1, 2, 3))
    return Mesh(shape.vertices + np.array(at, float), shape.faces.astype(np.int32), **fields)


def tripod(**fields):
    joints = np.array([[0, 0, 3.0], [2, 0, 0], [-1, 2, 0], [-1, -2, 0]])
    return Bars(joints, np.array([[0, 1], [0, 2], [0, 3]], np.int32), **fields)


def scan(count=50):
    rng = np.random.default_rng(0)
    return Cloud(
        rng.random((count, 3), np.float32), tuple(SURVEY), rng.integers(0, 256, (count, 3), np.uint8)
    )


def two_tone():
    return box(face_colours=np.repeat(np.uint8([[255, 0, 0], [0, 0, 255]]), 6, axis=0))


def load(scene, suffix):
    return trimesh.load_scene(io.BytesIO(write_scene(scene, suffix)), file_type=suffix[1:])


def z_up(points, suffix):
    return points[:, [0, 2, 1]] * [1, -1, 1] if suffix == ".glb" else points


def gltf(scene):
    written = write_scene(scene, ".glb")
    magic, version, total, length = struct.unpack("<4sIII", written[:16])
    assert (magic, version, total, total % 4, length % 4) == (b"glTF", 2, len(written), 0, 0)
    return json.loads(written[20 : 20 + length])


@pytest.mark.parametrize("suffix", MESH_SUFFIXES)
@pytest.mark.parametrize("at", [np.zeros(3), SURVEY])
def test_a_closed_mesh_comes_back_closed_and_in_place(suffix, at):
    mesh = load(Scene([box(at, colour=GREY)]), suffix).to_mesh()
    assert mesh.is_watertight
    assert np.abs(z_up(mesh.vertices, suffix) - at) == pytest.approx(np.tile([0.5, 1, 1.5], (8, 1)), abs=1e-4)
    assert mesh.apply_translation(-mesh.centroid).volume == pytest.approx(6, rel=1e-4)


@pytest.mark.parametrize("suffix", MESH_SUFFIXES)
def test_face_colours_leave_a_mesh_closed(suffix):
    mesh = load(Scene([two_tone()]), suffix).to_mesh()
    assert trimesh.Trimesh(mesh.vertices, mesh.faces).is_watertight


@pytest.mark.parametrize("suffix", MESH_SUFFIXES)
def test_a_bar_is_a_closed_prism_of_its_radius(suffix):
    bar = replace(tripod(radii=np.array([0.1])), ends=np.array([[0, 1]], np.int32))
    mesh = load(Scene(bars=[bar]), suffix).to_mesh()
    assert mesh.is_watertight
    assert mesh.volume == pytest.approx(2 * 2**0.5 * 0.1**2 * 13**0.5, rel=1e-4)


def test_tubes_and_joints_face_outwards():
    tubes = tube_mesh(tripod(radii=np.full(3, 0.1)))
    mesh = trimesh.Trimesh(tubes.vertices, tubes.faces, process=False)
    assert mesh.is_volume and mesh.body_count == 4
    assert (np.einsum("ij,ij->i", mesh.vertex_normals, tubes.normals) > 0.5).all()


def test_drawn_lines_get_a_radius_in_proportion():
    small = tripod()
    radii = tubes_of(small).radii
    assert 0.02 < radii[0] < 0.2
    assert tubes_of(replace(small, joints=small.joints * 1000)).radii == pytest.approx(radii * 1000)


def test_glb_has_names_and_linear_double_sided_materials():
    tree = gltf(Scene([box(name="墙 1", layer="Walls", colour=(*GREY[:3], 0.25))], [tripod(layer="Legs")]))
    assert [node["name"] for node in tree["nodes"]] == ["墙 1", "Legs"]
    assert tree["nodes"][0]["extras"] == {"layer": "Walls"}
    glass = tree["materials"][0]
    assert glass["pbrMetallicRoughness"]["baseColorFactor"] == pytest.approx([0.21586] * 3 + [0.25], abs=1e-4)
    assert glass["doubleSided"] and glass["alphaMode"] == "BLEND"
    assert all(view["byteOffset"] % 4 == 0 for view in tree["bufferViews"])


def test_glb_bar_and_face_colours_are_linear_and_crisp():
    def colours(scene):
        (mesh,) = load(scene, ".glb").geometry.values()
        return np.asarray(mesh.visual.vertex_attributes["color"])[mesh.faces][:, :, :3]

    assert (colours(Scene(bars=[tripod(bar_colours=np.full((3, 3), 128, np.uint8))])) == 55).all()
    assert (colours(Scene([two_tone()])) == two_tone().face_colours[:, None]).all()


def test_glb_indexes_a_mesh_of_many_vertices():
    vertices = np.random.default_rng(0).random((70_002, 3))
    mesh = load(Scene([Mesh(vertices, np.arange(70_002, dtype=np.int32).reshape(-1, 3))]), ".glb").to_mesh()
    assert np.allclose(z_up(mesh.triangles.reshape(-1, 3), ".glb"), vertices, atol=1e-6)


def test_glb_thins_a_large_cloud():
    assert gltf(Scene(clouds=[scan(1_200_000)]))["accessors"][0]["count"] == 1_000_000


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".ply"])
def test_points_keep_their_place(suffix):
    (points,) = load(Scene(clouds=[scan()]), suffix).dump()
    assert z_up(np.array(points.vertices), suffix) == pytest.approx(scan().points + SURVEY, abs=1e-4)


def test_obj_keeps_drawn_lines_and_a_name_stays_on_its_line():
    lines = write_scene(Scene([box(name="a\nv 9 9 9")], [tripod()]), ".obj").decode().splitlines()
    assert [line for line in lines if line.startswith("l ")] == ["l 9 10", "l 9 11", "l 9 12"]
    assert sum(line.startswith("v ") for line in lines) == 12


def layered():
    legs = tripod(layer="Legs", radii=np.full(3, 0.05), bar_colours=np.eye(3, dtype=np.uint8) * 255)
    return Scene([box(SURVEY, name="Core", layer="墙/A", colour=GREY), box(layer="墙/a")], [legs], [scan()])


def test_3dm_has_metres_layers_meshes_and_lines():
    model = rhino3dm.File3dm.FromByteArray(write_scene(layered(), ".3dm"))
    assert model.Settings.ModelUnitSystem == rhino3dm.UnitSystem.Meters
    assert [layer.Name for layer in model.Layers] == ["墙_A", "Legs", "Points"]
    assert model.Layers[0].Color == (128, 128, 128, 255)
    core, _, leg, _, _, points = model.Objects
    assert all(item.Geometry.IsValid for item in model.Objects)
    assert core.Attributes.Name == "Core" and core.Geometry.IsClosed
    corner = core.Geometry.Vertices.Point3dAt(0)
    assert box(SURVEY).vertices[0].tolist() == [corner.X, corner.Y, corner.Z]
    assert (leg.Geometry.PointAtStart.Z, leg.Geometry.PointAtEnd.X) == (3, 2)
    assert (leg.Attributes.LayerIndex, leg.Attributes.ObjectColor) == (1, (255, 0, 0, 255))
    assert leg.Attributes.GetUserString("radius") == "0.05"
    assert points.Geometry.Count == 50


def test_dxf_has_metres_layers_meshes_and_lines():
    scene = layered()
    scene.meshes.append(two_tone())
    drawing = ezdxf.read(io.StringIO(write_scene(scene, ".dxf").decode()))
    assert drawing.units == ezdxf.units.M and not drawing.audit().has_errors
    assert drawing.layers.get("墙_A").rgb == (128, 128, 128)
    space = drawing.modelspace()
    core, _, blue, red = space.query("MESH")
    assert np.array(core.vertices).tolist() == box(SURVEY).vertices.tolist()
    assert (blue.rgb, red.rgb, len(red.faces)) == ((0, 0, 255), (255, 0, 0), 6)
    legs = space.query("LINE[layer=='Legs']")
    assert [tuple(leg.dxf.end) for leg in legs] == list(map(tuple, tripod().joints[1:]))
    assert legs[1].rgb == (0, 255, 0) and len(space.query("POINT")) == 50


@pytest.mark.parametrize("suffix", [*MESH_SUFFIXES, ".dxf"])
def test_the_same_scene_gives_the_same_bytes(suffix):
    scene = replace(layered(), clouds=[])
    assert write_scene(scene, suffix) == write_scene(scene, suffix.upper())


@pytest.mark.parametrize("suffix", WRITTEN_SUFFIXES)
def test_an_empty_scene_is_refused(suffix):
    with pytest.raises(PartiError, match="no surfaces"):
        write_scene(Scene([Mesh(np.empty((0, 3)), np.empty((0, 3), np.int32))]), suffix)


def test_what_a_format_cannot_hold_is_refused():
    with pytest.raises(PartiError, match=r"\.skp.*\.glb"):
        write_scene(layered(), ".skp")
    with pytest.raises(PartiError, match="scanned points"):
        write_scene(layered(), ".stl")
