"""Small files of each format, written by other libraries or spelled out, against known areas and places."""

import base64
import json
import struct

import ezdxf
import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from parti.errors import PartiError
from parti.geometry.read import MODEL_SUFFIXES, REFUSED, read_scene
from parti.geometry.readers import drawing, numbers
from parti.geometry.readers.polygons import triangulate
from parti.geometry.scene import Mesh, Scene
from parti.geometry.transform import bounds
from parti.geometry.write import write_scene

ELL = [(4, 1, 0), (1, 1, 0), (1, 4, 0), (0, 4, 0), (0, 0, 0), (4, 0, 0)]  # a fan from its first corner spills


def area(scene):
    return sum(trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).area for mesh in scene.meshes)


def points(scene):
    return np.concatenate([cloud.points + np.array(cloud.offset) for cloud in scene.clouds])


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_scene(tmp_path / name, **{"unit": "m", "up": "z", **options})

    return read


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        ("obj", {"include_normals": True}),
        ("stl", {}),
        ("stl_ascii", {}),
        ("ply", {}),
        ("ply", {"encoding": "ascii"}),
        ("glb", {}),
    ],
)
def test_what_trimesh_writes_is_read_in_any_block_size(read, monkeypatch, suffix, options):
    monkeypatch.setattr(numbers, "BLOCK_BYTES", 1000)
    ball = trimesh.creation.icosphere(2, 3.0).apply_translation([1, 2, 3])
    scene = read(f"ball.{suffix[:3].upper()}", ball.export(file_type=suffix, **options))
    (mesh,) = scene.meshes
    assert mesh.vertices[mesh.faces] == pytest.approx(ball.triangles, abs=1e-5)


@given(st.lists(st.floats(0.2, 5), min_size=4, max_size=12), st.integers(0, 100))
def test_a_polygons_triangles_cover_it_exactly_and_face_its_way(radii, seed):
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    ring = np.stack([radii * np.cos(angles), radii * np.sin(angles), 0 * angles], axis=1)
    ring = ring @ np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
    corners = ring[triangulate(ring, np.arange(len(ring)), np.array([len(ring)]))]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    whole = np.cross(ring, np.roll(ring, -1, axis=0)).sum(axis=0)
    assert normals.sum(axis=0) == pytest.approx(whole, abs=1e-9)
    assert np.linalg.norm(normals, axis=1).sum() == pytest.approx(np.linalg.norm(whole))


def test_obj_groups_materials_lines_and_odd_spellings(read, tmp_path):
    (tmp_path / "my colours.mtl").write_text("newmtl red brick\nKd 1 0 0\nd 0.5\n")
    text = "\ufeffmtllib my colours.mtl\n" + "".join(f"  v {x} {y} {z} # corner\n" for x, y, z in ELL)
    text += "vt 0 0\nvn 0 0 1\no Wände\ng first\nusemtl red brick\nf 1/1/1 2//1 3/1 \\\n 4 -2 -1\n\n"
    text += "g chords\nl 1 2 3\ncstype bspline\ndeg 1\ncurv 0 1 4 5\nend"
    scene = read("a.obj", text.replace("\n", "\r\n"), keep_surroundings=True)
    (mesh,), (bars,) = scene.meshes, scene.bars
    assert (mesh.name, mesh.layer, mesh.material, mesh.colour) == (
        "Wände",
        "first",
        "red brick",
        (1, 0, 0, 0.5),
    )
    assert area(scene) == pytest.approx(7)
    assert bars.layer == "chords"
    assert sorted(bars.joints[bars.ends].tolist()) == np.array(ELL)[[[3, 4], [1, 2], [0, 1]]].tolist()


@pytest.mark.parametrize("order", "<>")
def test_binary_ply_with_mixed_polygons_and_face_colours(read, order):
    header = (
        f"ply\nformat binary_{'little' if order == '<' else 'big'}_endian 1.0\nelement vertex 6\n"
        "property double x\nproperty double y\nproperty double z\nelement face 2\n"
        "property list uchar int vertex_indices\nproperty uchar red\nproperty uchar green\n"
        "property uchar blue\nend_header\n"
    )
    faces = struct.pack(f"{order}B3i3BB6i3B", 3, 3, 4, 5, 9, 9, 9, 6, *range(6), 1, 2, 3)
    content = header.encode() + np.array(ELL, f"{order}f8").tobytes() + faces
    scene = read("a.ply", content)
    assert area(scene) == pytest.approx(15)
    assert scene.meshes[0].face_colours.tolist() == [[9, 9, 9]] + [[1, 2, 3]] * 4
    with pytest.raises(PartiError, match="cut short"):
        read("a.ply", content[:-5])


def gltf(uri, **more):
    return {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": uri, "byteLength": 48}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
        "nodes": [
            {"name": "Walls", "children": [1], "scale": [2, 2, 2], "translation": [10, 0, 0]},
            {"name": "North", "mesh": 0, "rotation": [0, 0.5**0.5, 0, 0.5**0.5]},
        ],
        **more,
    }


STRIP = np.array([[0, 0, 0], [3, 0, 0], [0, 2, 0], [3, 2, 0]], "<f4").tobytes()
EMBEDDED = "data:application/octet-stream;base64," + base64.b64encode(STRIP).decode()


def test_gltf_nodes_place_their_meshes_and_y_is_up(read):
    blender = {"version": "2.0", "generator": "Khronos glTF Blender I/O"}
    scene = read("a.gltf", json.dumps(gltf(EMBEDDED, asset=blender)), unit=None, up=None)
    assert bounds(scene) == pytest.approx(np.array([[10, 0, 0], [10, 6, 4]]))
    assert (scene.meshes[0].name, scene.meshes[0].layer, scene.notes) == ("North", "Walls", [])


def test_draco(read):
    import DracoPy

    ball = trimesh.creation.icosphere(1, 3.0)
    packed = DracoPy.encode(ball.vertices, ball.faces)
    root = gltf("data:;base64," + base64.b64encode(packed).decode(), nodes=[{"mesh": 0}])
    root["buffers"][0]["byteLength"] = root["bufferViews"][0]["byteLength"] = len(packed)
    extensions = {"KHR_draco_mesh_compression": {"bufferView": 0}}
    root["meshes"][0]["primitives"] = [{"attributes": {"POSITION": 0}, "extensions": extensions}]
    assert area(read("a.gltf", json.dumps(root))) == pytest.approx(ball.area, rel=1e-3)


def test_references_stay_in_the_models_folder(read, tmp_path):
    (tmp_path / "inner").mkdir()
    for name in ("outside.bin", "inner/my data.bin"):
        (tmp_path / name).write_bytes(STRIP)
    assert area(read("inner/a.gltf", json.dumps(gltf("my%20data.bin")))) == pytest.approx(24)
    for uri in (
        "../outside.bin",
        "%2e%2e/outside.bin",
        str(tmp_path / "outside.bin"),
        (tmp_path / "outside.bin").as_uri(),
    ):
        with pytest.raises(PartiError, match="not in the model's folder"):
            read("inner/a.gltf", json.dumps(gltf(uri)))
    (tmp_path / "a.mtl").write_text("newmtl m\nKd 1 0 0\n")
    obj = "mtllib ../a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
    assert read("inner/a.obj", obj).meshes[0].colour is None


def test_nodes_that_contain_themselves_or_multiply_are_refused(read, monkeypatch):
    monkeypatch.setattr(drawing, "MOST_PARTS", 5000)
    with pytest.raises(PartiError, match="contain themselves"):
        read("a.gltf", json.dumps(gltf(EMBEDDED, nodes=[{"children": [0]}], scenes=[{"nodes": [0]}])))
    doubling = [{"children": [index + 1] * 2} for index in range(40)] + [{"mesh": 0}]
    with pytest.raises(PartiError, match="unfolds to more than"):
        read("a.gltf", json.dumps(gltf(EMBEDDED, nodes=doubling)))


def test_dxf_lines_faces_meshes_and_blocks(tmp_path):
    from ezdxf.render.forms import cube

    document = ezdxf.new(units=4)
    document.layers.add("off").off()
    block, space = document.blocks.new("strut"), document.modelspace()
    block.add_line((0, 0, 0), (1000, 0, 2000))
    space.add_blockref("strut", (5000, 0, 0), {"layer": "web", "rotation": 90})
    space.add_polyline3d([(0, 0, 0), (3000, 0, 0), (3000, 0, 4000)], close=True, dxfattribs={"layer": "top"})
    space.add_line((0, 0, 0), (9e6, 0, 0), {"layer": "off"})
    space.add_3dface([(0, 0, 0), (2000, 0, 0), (0, 0, 3000)])
    space.add_line((0, 0, 0), (0, 2000, 0), {"thickness": 2500})
    cube().scale_uniform(1000).render_mesh(space).translate(3000, 0, 0)
    cube().scale_uniform(2000).render_polyface(space)
    space.add_text("note")
    document.saveas(tmp_path / "a.dxf")
    scene = read_scene(tmp_path / "a.dxf")
    lines = {bars.layer: bars.joints[bars.ends] for bars in scene.bars}
    assert lines.keys() == {"web", "top"}
    assert lines["web"] == pytest.approx(np.array([[[5, 0, 0], [5, 1, 2]]]))
    assert np.linalg.norm(np.diff(lines["top"], axis=1), axis=2).ravel() == pytest.approx([3, 4, 5])
    assert area(scene) == pytest.approx(3 + 5 + 6 + 24)


def test_dxf_solids_are_read_if_flat_faced(tmp_path):
    from ezdxf.acis import api as acis
    from ezdxf.render.forms import cube

    document = ezdxf.new("R2010", units=6)
    acis.export_dxf(document.modelspace().add_3dsolid(), [acis.body_from_mesh(cube().scale_uniform(3))])
    (solid,) = document.modelspace()
    document.modelspace().add_3dsolid().sat = [line.replace("plane-", "cone-") for line in solid.sat]
    document.saveas(tmp_path / "a.dxf")
    scene = read_scene(tmp_path / "a.dxf")
    assert area(scene) == pytest.approx(54)
    assert "3DSOLID (1)" in scene.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "500000.25 2.5 3\n500001.5 -5 6.125\n",
        "500000,25;2,5;3\r\n500001,5;-5;6,125",
        "500000,25\t2,5\t3\r500001,5\t-5\t6,125\r",
        '\ufeffSurvey 12\n\n"500000.25","2.5","3"\n,,\n"500001.5","-5","6.125"\n',
        "//X,Y,Z,Intensity\n500000.25, 2.5, 3, 0.1\n# moved on\n500001.5, -5, 6.125, 0.2\n",
        "P1,500000.25,2.5,3,top of wall\nP2,500001.5,-5,6.125,eave 2\n",
        "id z x y\n1 3 500000.25 2.5\n2 6.125 500001.5 -5\n",
        "1\n500000.25 2.5 3 -7 1 2 3\n1\n500001.5 -5 6.125 -9 4 5 6\n",
        "500000.25 2.5 3\n500001.5 -5 6.125\n".encode("utf-16"),
    ],
)
def test_text_scans_as_people_save_them(read, text):
    assert points(read("a.xyz", text)).tolist() == [[500000.25, 2.5, 3], [500001.5, -5, 6.125]]


def test_las_keeps_millimetres_far_from_the_origin_and_drops_planting(tmp_path):
    import laspy

    header = laspy.LasHeader(point_format=2)
    header.offsets, header.scales = [6e5, 5e6, 0], [0.001] * 3
    scan = laspy.LasData(header)
    scan.xyz = places = np.array([[6e5 + 0.001, 5e6 + 0.002, 0.003], [6e5 + 9, 5e6, 3], [6e5, 5e6, 20]])
    scan.classification, scan.red = [6, 6, 5], [65535, 256, 0]
    scan.write(tmp_path / "a.laz")
    scene = read_scene(tmp_path / "a.laz", unit="m")
    assert points(scene) == pytest.approx(places[:2], abs=1e-5, rel=0)
    assert scene.clouds[0].point_colours[:, 0].tolist() == [255, 1]


def test_e57_scans_are_placed_by_their_poses(tmp_path):
    import pye57

    columns = dict(zip(("cartesianX", "cartesianY", "cartesianZ"), np.diag([1.0, 2, 3]), strict=True))
    with pye57.E57(str(tmp_path / "a.e57"), mode="w") as file:
        file.write_scan_raw({**columns, "cartesianInvalidState": np.array([0, 2, 0], np.int8)})
        file.write_scan_raw(columns, rotation=np.array([0.0, 0, 0, 1]), translation=np.array([10.0, 0, 0]))
    expected = [[1, 0, 0], [0, 0, 3], [9, 0, 0], [10, -2, 0], [10, 0, 3]]
    assert points(read_scene(tmp_path / "a.e57")) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("suffix", sorted(MODEL_SUFFIXES))
def test_empty_missing_and_random_files_are_named(read, tmp_path, suffix):
    with pytest.raises(PartiError, match=rf"^a\{suffix}: the file is empty"):
        read(f"a{suffix}", b"")
    with pytest.raises(PartiError, match=rf"^b\{suffix}: it cannot be opened"):
        read_scene(tmp_path / f"b{suffix}")
    with pytest.raises(PartiError, match=rf"^a\{suffix}: "):
        read(f"a{suffix}", np.random.default_rng(0).bytes(3000))


def test_closed_formats_and_wrong_options_get_advice(read):
    for suffix in (".skp", ".rvt", ".dwg"):
        with pytest.raises(PartiError, match=REFUSED[suffix][:20]):
            read(f"a{suffix}", b"x")
    with pytest.raises(PartiError, match="m, cm, mm, ft, in, not 'rod'"):
        read("a.obj", b"x", unit="rod")


def test_triangles_without_usable_coordinates_are_reported(read):
    scene = read("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv nan 0 0\nf 1 2 3\nf 1 2 4\n")
    assert area(scene) == 0.5
    assert scene.notes[0].startswith("Lost 1 ")


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".stl", ".ply", ".3dm"])
def test_what_parti_wrote_comes_back_whole_however_unlike_a_building(read, suffix):
    box = trimesh.creation.box([0.02, 3000, 0.5])
    mesh = Mesh(np.array(box.vertices), np.array(box.faces, np.int32), "Tree", "Site", kind="IfcWall")
    scene = read(f"a{suffix}", write_scene(Scene([mesh]), suffix), unit=None, up=None)
    assert bounds(scene) == pytest.approx(box.bounds, abs=1e-3)
    if suffix == ".glb":
        assert (scene.meshes[0].layer, scene.meshes[0].kind) == ("Site", "IfcWall")
