import io
import json

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from parti.errors import PartiError
from parti.geometry.instances import flattened, placements
from parti.geometry.scene import Instances, Mesh, Scene
from parti.geometry.write import write_scene
from parti.geometry.write_spectacles import glb_to_spectacles
from parti.render.picture import render


def egg(subdivisions=2, **fields):
    shape = trimesh.creation.icosphere(subdivisions)
    return Mesh(shape.vertices * (1, 2, 3) + (1, 0, 0), shape.faces.astype(np.int32), **fields)


def clutch(part, count=9):
    """Turned, stretched, mirrored and sheared copies."""
    rng = np.random.default_rng(0)
    transforms = placements(
        rng.uniform(-30, 30, (count, 3)), rng.uniform(0, 360, count), rng.uniform(1, 2, (count, 3))
    )
    transforms[0, :3, 1] *= -1
    transforms[3:9, :3, :3] = rng.normal(size=(6, 3, 3))
    return Scene(instances=[Instances((part,), transforms, name="eggs")])


@pytest.mark.parametrize(("suffix", "subdivisions"), [(".glb", 2), (".glb", 0), (".obj", 0), (".stl", 0)])
def test_every_copy_is_saved_in_its_place(suffix, subdivisions):
    scene = clutch(egg(subdivisions))
    loaded = trimesh.load_scene(io.BytesIO(write_scene(scene, suffix)), file_type=suffix[1:]).to_mesh()
    places = loaded.vertices[:, [0, 2, 1]] * [1, -1, 1] if suffix == ".glb" else loaded.vertices
    (expected,) = flattened(scene).meshes
    assert len(loaded.faces) == len(expected.faces)
    assert KDTree(places).query(expected.vertices)[0].max() < 1e-4


def test_a_glb_and_its_spectacles_model_store_a_prototype_once():
    green = np.tile(np.uint8([60, 140, 40]), (1280, 1))
    few, many = (write_scene(clutch(egg(3, face_colours=green), count), ".glb") for count in (9, 209))
    assert len(many) - len(few) < 200 * 200
    model = json.loads(glb_to_spectacles(many))
    assert (len(model["geometries"]), len(model["object"]["children"])) == (1, 209)
    assert list(bytes.fromhex(model["materials"][0]["color"][2:])) == pytest.approx([60, 140, 40], abs=6)


def test_copies_with_no_place_are_refused():
    scene = clutch(egg())
    scene.instances[0].transforms[2, 0, 3] = np.nan
    with pytest.raises(PartiError, match="not numbers"):
        write_scene(scene, ".glb")


def test_the_quick_renderer_draws_copies():
    scene = clutch(egg(0))
    assert render(scene, (40, 30)).tobytes() == render(flattened(scene), (40, 30)).tobytes()
