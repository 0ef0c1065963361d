from dataclasses import replace

import numpy as np
import pytest

from parti.errors import PartiError
from parti.gardens.look import MATERIALS, look, painted
from parti.gardens.plants import SPECIES, lightened, plant
from parti.geometry.instances import flattened
from parti.geometry.scene import Mesh, Scene
from parti.render.tracing import Stage, View, maps, picture

SEASONS = ("spring", "summer", "autumn", "winter")
VIEW = View((0, -14, 1.6), (0, 0, 2))


def parts(species, season):
    return plant(species, (0, 0, 0), season)[0].parts


def faces(species, season, material):
    return sum(len(part.faces) for part in parts(species, season) if part.material == material)


def leaf_colour(species, season):
    return np.concatenate(
        [part.face_colours for part in parts(species, season) if part.material == "leaf"]
    ).mean(axis=0)


@pytest.mark.parametrize("species", SPECIES)
def test_a_plant_stands_on_its_foot_at_its_stated_size_all_year(species):
    kind = SPECIES[species]
    for season in SEASONS:
        points = np.concatenate([part.vertices for part in parts(species, season)])
        assert np.isfinite(points).all()
        assert {part.material for part in parts(species, season)} <= set(MATERIALS)
        assert points[:, 2].min() < 0.03
        if season == "summer":
            assert points[:, 2].max() == pytest.approx(kind.height, rel=0.3, abs=0.05)
            assert np.percentile(np.hypot(*points.T[:2]), 95) == pytest.approx(kind.radius, rel=0.4)


def test_plants_keep_their_calendar():
    for species, season in {
        "plum": "winter",
        "magnolia": "spring",
        "lotus": "summer",
        "osmanthus": "autumn",
    }.items():
        assert faces(species, season, "petal")
    assert (
        not faces("plum", "summer", "petal")
        + faces("lotus", "winter", "petal")
        + faces("elm", "winter", "leaf")
    )
    assert all(faces(species, "winter", "leaf") for species in ("pine", "bamboo", "camphor"))
    assert leaf_colour("maple", "autumn").argmax() == 0
    assert leaf_colour("maple", "summer").argmax() == 1


def test_the_same_seed_plants_the_same_grove():
    feet = np.arange(18.0).reshape(6, 3)
    first, again, other = (plant("shrub", feet, seed=seed)[0].transforms for seed in (1, 1, 3))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_an_unknown_plant_is_refused_with_the_list():
    with pytest.raises(PartiError, match="willow"):
        plant("cactus", (0, 0, 0))


def test_a_lightened_tree_covers_as_much_with_a_fraction_of_the_faces():
    tree = Scene(instances=plant("maple", (0, 0, 0), turns=0))
    covers = [maps(Stage(scene), VIEW, (150, 100)).share("maple") for scene in (tree, lightened(tree))]
    counts = [sum(len(mesh.faces) for mesh in flattened(scene).meshes) for scene in (tree, lightened(tree))]
    assert covers[1] == pytest.approx(covers[0], rel=0.3)
    assert counts[1] < counts[0] / 8


def test_painting_gives_plain_meshes_their_materials_colour():
    wall = Mesh(np.eye(3), np.array([[0, 1, 2]], np.int32), material="plaster")
    meshes = [wall, replace(wall, material="tile"), replace(wall, colour=(1, 0, 0, 1))]
    plaster, tile, red = (mesh.colour for mesh in painted(Scene(meshes)).meshes)
    assert min(plaster) > 0.85 > 0.4 > max(tile[:3])
    assert red == (1, 0, 0, 1)


def test_night_is_dark_dusk_is_warm_and_mist_is_soft():
    lawn = Mesh(
        np.array([[-900, -20, 0], [900, -20, 0], [0, 900, 0.0]]),
        np.array([[0, 1, 2]], np.int32),
        material="grass",
    )
    stage = Stage(Scene([lawn], instances=plant("osmanthus", [(0, 0, 0), (-5, 9, 0), (6, 12, 0)])))

    def pictured(light, weather="clear"):
        return picture(stage, VIEW, look(VIEW, "summer", light, weather), (48, 32), samples=2).astype(float)

    noon, dusk, night, mist = pictured("noon"), pictured("dusk"), pictured("night"), pictured("noon", "mist")
    assert night.mean() < 0.7 * noon.mean()
    assert (dusk[..., 0] - dusk[..., 2]).mean() > (noon[..., 0] - noon[..., 2]).mean() + 10
    assert np.percentile(mist, 5) > np.percentile(noon, 5)
