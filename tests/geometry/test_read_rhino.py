import numpy as np
import pytest
import rhino3dm as rhino
import trimesh

from parti.errors import PartiError
from parti.geometry.read import read_scene
from parti.geometry.readers.rhino_faces import Trims, face_triangles
from parti.geometry.readers.rhino_objects import _mesh_triangles

ORIGIN = rhino.Point3d(0, 0, 0)


def shape(vertices, faces):
    return trimesh.Trimesh(vertices, faces, process=False)


def square(side):
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    return rhino.PolylineCurve([rhino.Point3d(x * side / 2, y * side / 2, 0) for x, y in corners])


def pierced_slab():
    slab = rhino.Extrusion.Create(square(6), 2, True)
    hole = rhino.Circle(rhino.Point3d(3, 3, 0), 1).ToNurbsCurve()
    hole.Reverse()
    assert slab.AddInnerProfile(hole)
    return slab


def saved(tmp_path, model):
    model.Write(str(tmp_path / "a.3dm"), 7)
    return read_scene(tmp_path / "a.3dm")


@pytest.fixture
def model():
    model = rhino.File3dm()
    model.Settings.ModelUnitSystem = rhino.UnitSystem.Meters
    model.Layers.AddLayer("Default", (0, 0, 0, 255))
    return model


@pytest.mark.parametrize(
    ("make", "area", "volume"),
    [
        (lambda: rhino.Sphere(ORIGIN, 3).ToBrep(), 36 * np.pi, 36 * np.pi),
        (lambda: rhino.Cylinder(rhino.Circle(2), 5).ToBrep(True, True), 28 * np.pi, 20 * np.pi),
        (lambda: rhino.Brep.CreateFromBox(rhino.Box(rhino.BoundingBox(0, 0, 0, 2, 3, 4))), 52, 24),
        (pierced_slab, 2 * (36 - np.pi) + 48 + 4 * np.pi, 2 * (36 - np.pi)),
    ],
)
def test_solids_without_render_meshes_match_their_closed_forms(tmp_path, model, make, area, volume):
    model.Objects.Add(make())
    scene = saved(tmp_path, model)
    solid = shape(scene.meshes[0].vertices, scene.meshes[0].faces)
    assert (solid.area, solid.volume) == pytest.approx((area, volume), rel=0.015)
    assert not scene.notes


def test_a_twisted_surface_is_not_flattened(tmp_path, model):
    rails = [rhino.LineCurve(rhino.Point3d(0, y, 0), rhino.Point3d(4, y, y)) for y in (0, 4)]
    model.Objects.AddSurface(rhino.NurbsSurface.CreateRuledSurface(*rails))
    mesh = saved(tmp_path, model).meshes[0]
    x, y, z = mesh.vertices[mesh.faces].mean(axis=1).T
    assert z == pytest.approx(x * y / 4, abs=0.015)


def test_trimmed_faces_agree_with_rhinos_own_meshes(data):
    model, compared = rhino.File3dm.Read(str(data / "buildings" / "vaulted_modules.3dm")), 0
    for brep in [item.Geometry for item in model.Objects if isinstance(item.Geometry, rhino.Brep)]:
        trims = Trims(brep)
        for index, face in enumerate(brep.Faces):
            theirs = shape(*_mesh_triangles(face.GetMesh(rhino.MeshType.Render)))
            ours = shape(*face_triangles(face, index, trims, 0.005))
            assert ours.area == pytest.approx(theirs.area, rel=0.02, abs=0.01)
            assert ours.bounds == pytest.approx(theirs.bounds, abs=0.02)
            compared += 1
    assert compared > 30


def test_blocks_layers_and_lines(tmp_path, model):
    model.Settings.ModelUnitSystem = rhino.UnitSystem.Feet
    walls, hidden = rhino.ObjectAttributes(), rhino.ObjectAttributes()
    walls.LayerIndex, hidden.Visible = model.Layers.AddLayer("Walls", (255, 0, 0, 255)), False
    parts = (rhino.Extrusion.Create(square(10), 10, True), rhino.LineCurve(ORIGIN, rhino.Point3d(0, 0, 20)))
    plain = rhino.ObjectAttributes()
    block = model.InstanceDefinitions[
        model.InstanceDefinitions.Add("Bay", "", "", "", ORIGIN, parts, (plain, plain))
    ]
    for x, attributes in ((0, walls), (20, walls), (900, hidden)):
        placed = rhino.InstanceReference(block.Id, rhino.Transform.Translation(x, 0, 0))
        model.Objects.AddInstanceObject(placed, attributes)
    scene = saved(tmp_path, model)
    assert [(mesh.name, mesh.layer) for mesh in scene.meshes] == [("Bay", "Walls")] * 2
    assert scene.meshes[1].vertices.max(axis=0) == pytest.approx(np.array([25, 5, 10]) * 0.3048)
    (bars,) = scene.bars
    assert (bars.layer, len(bars.ends)) == ("Walls", 2)
    assert scene.notes == ["Left out: hidden objects (1)."]


def test_a_file_of_annotations_alone_says_so(tmp_path, model):
    model.Objects.AddTextDot("north", ORIGIN)
    with pytest.raises(PartiError, match=r"a\.3dm: it holds no surfaces.*annotations"):
        saved(tmp_path, model)
