import math
from dataclasses import replace

import numpy as np
import pytest
import trimesh

from parti.compute import kernels
from parti.compute.progress import listening
from parti.errors import PartiError
from parti.geometry.instances import flattened, placements
from parti.geometry.scene import Instances, Mesh, Scene
from parti.render.tracing import Look, Material, Sky, Stage, View, ink_drawing, label_colour, maps, picture
from parti.render.tracing.pictures import trace
from parti.render.tracing.precipitation import open_air, veiled

BLACK, WHITE = (0, 0, 0), (1, 1, 1)
DOWN = View((0, 0, 5), (0, 0, 0), field=2)
STREET = View((6, -9, 1.6), (0, 0, 1))


def sheet(height=0.0, half=500.0, **fields):
    corners = np.array(
        [[-half, -half, height], [half, -half, height], [half, half, height], [-half, half, height]]
    )
    return Mesh(corners, np.array([[0, 1, 2], [0, 2, 3]], np.int32), **fields)


def box(at=(0, 0, 1), size=2.0, **fields):
    shape = trimesh.creation.box((size, size, size))
    return Mesh(shape.vertices + at, shape.faces.astype(np.int32), **fields)


def light(meshes, view, look, samples=64, size=(12, 12)):
    """Before denoising and developing."""
    return trace(Stage(Scene(meshes)), view, look, size, 0, samples)[:, :, 0, :3]


def sunny(height=90.0, **more):
    direction = math.cos(math.radians(height)), 0, math.sin(math.radians(height))
    return Sky(direction, sun=WHITE, sun_spread=0, zenith=BLACK, horizon=BLACK, **more)


@pytest.fixture(scope="module")
def street():
    return Stage(Scene([sheet(label="ground"), box(label="house")]))


def test_rays_meet_what_brute_force_finds_in_sheared_and_mirrored_copies():
    rng = np.random.default_rng(0)
    corners = rng.uniform(-1, 1, (150, 1, 3)) + rng.normal(0, 0.2, (150, 3, 3))
    shards = Mesh(corners.reshape(-1, 3), np.arange(450, dtype=np.int32).reshape(-1, 3))
    transforms = placements(rng.uniform(-3, 3, (12, 3)))
    transforms[:, :3, :3] = rng.normal(0, 0.6, (12, 3, 3))
    scene = Scene([box()], instances=[Instances((shards, box(size=0.5)), transforms)])
    view, size = View((7, -6, 3), (0, 0, 0), upright=False), (30, 20)

    eye, corner, across, down = view.frame(size)
    rows, columns = np.mgrid[: size[1], : size[0]].reshape(2, -1, 1) + 0.5
    rays = corner + columns * across + rows * down
    a, b, c = (
        np.concatenate([mesh.vertices[mesh.faces] for mesh in flattened(scene).meshes]).swapaxes(0, 1) - eye
    )
    sides = np.stack([rays @ np.cross(p, q).T for p, q in ((a, b), (b, c), (c, a))])
    normals = np.cross(b - a, c - a)
    depths = (a * normals).sum(axis=1) / (rays @ normals.T)
    inside = ((sides > 0).all(axis=0) | (sides < 0).all(axis=0)) & (depths > 0)
    expected = np.where(inside, depths, np.inf).min(axis=1)

    assert 0.3 < np.isfinite(expected).mean() < 0.9
    assert maps(Stage(scene), view, size).depth.ravel() == pytest.approx(expected, rel=1e-4)


def test_the_depth_of_level_ground_follows_from_the_eyes_height():
    seen = maps(Stage(Scene([sheet()])), View((0, 0, 1.6), (0, 9, 1.6), field=90), (40, 40))
    assert seen.depth[20:, 7] == pytest.approx(1.6 * 20 / (np.arange(20) + 0.5), rel=1e-5)
    assert np.isinf(seen.depth[:20]).all()
    assert seen.normals[30, 7] == pytest.approx([0, 0, 1])


def test_an_upright_view_keeps_columns_vertical_and_centres_its_target():
    view = View((0, -10, 1.6), (1, 0, 5))
    foot, head, target = view.project([(4, 2, 0), (4, 2, 9), view.target], (300, 200))
    assert foot[0] == pytest.approx(head[0])
    assert target[:2] == pytest.approx([150, 100])


def test_white_things_vanish_in_a_furnace():
    shapes = [sheet(half=3), box(), box((2.2, 0, 1))]
    seen = light(shapes, replace(STREET, field=25), Look({"": Material(WHITE)}))
    assert seen.mean() == pytest.approx(1, abs=0.01)


def test_light_inside_a_glowing_room_is_a_geometric_series():
    look = Look({"": Material((0.5, 0.25, 0), glow=WHITE)})
    assert light([box(size=20)], STREET, look, 256).mean(axis=(0, 1)) == pytest.approx(
        [2, 4 / 3, 1], rel=0.02
    )


@pytest.mark.parametrize("height", [90, 50, 15])
def test_sunlight_follows_lamberts_cosine(height):
    seen = light([sheet()], DOWN, Look({"": Material((0.5, 0.5, 0.5))}, sunny(height)), 1)
    assert seen == pytest.approx(0.5 * math.sin(math.radians(height)), rel=1e-4)


def test_a_shadow_is_as_long_as_the_suns_height_makes_it():
    look = Look({"": Material((0.5, 0.5, 0.5)), "soot": Material(BLACK)}, sunny(30))
    tip = -1 - 2 / math.tan(math.radians(30))
    within, beyond = (
        light([sheet(), box(material="soot")], View((x, 0, 1), (x, 0, 0), 1), look, 1)
        for x in (tip + 0.02, tip - 0.02)
    )
    assert within.max() == 0
    assert beyond == pytest.approx(0.25, rel=1e-4)


def test_a_leaf_lets_its_share_of_the_sun_through():
    look = Look({"": Material((0.1, 0.3, 0.05), translucency=(1, 1, 0.5))}, sunny())
    seen = light([sheet(8)], View((0, 0, 0), (0, 0, 8), 2), look, 1)
    assert seen.mean(axis=(0, 1)) == pytest.approx([0.1, 0.3, 0.025], rel=1e-3)


def test_a_copys_tint_scales_its_colour_until_the_stage_is_uncoloured():
    red = Instances((sheet(colour=(1, 0, 0, 1)),), np.eye(4)[None], np.full((1, 3), 0.5))
    stage, look = Stage(Scene(instances=[red])), Look({"": Material((0.3, 0.3, 0.3))}, sunny())
    coloured, plain = (
        trace(each, DOWN, look, (1, 1), 0, 1)[0, 0, 0, :3] for each in (stage, stage.uncoloured())
    )
    assert coloured == pytest.approx([0.5, 0, 0])
    assert plain == pytest.approx(0.3)


def test_lamplight_falls_with_the_square_of_the_distance():
    look = Look({"": Material(WHITE)}, Sky(zenith=BLACK, horizon=BLACK), lamps=(((3, 0, 4), (25, 25, 25)),))
    assert light([sheet()], DOWN, look, 4).mean() == pytest.approx(4 / 5, rel=0.01)


@pytest.mark.parametrize("angle", [0, 45, 70, 85])
def test_water_mirrors_by_schlicks_form_of_fresnels_law(angle):
    sine, cosine = math.sin(math.radians(angle)), math.cos(math.radians(angle))
    view = View((0, -5 * sine, 5 * cosine), (0, 0, 0), 0.1, upright=False)
    seen = light([sheet()], view, Look({"": Material(BLACK, gloss=0.5, clarity=1)}), 4)
    assert seen.mean() == pytest.approx(0.02 + 0.98 * (1 - cosine) ** 5, rel=0.01)


def test_haze_follows_beers_law():
    look = Look({"": Material(BLACK)}, Sky(haze=0.1, haze_height=1e6))
    assert light([sheet()], DOWN, look, 1).mean() == pytest.approx(1 - math.exp(-0.5), rel=0.01)


def test_rain_and_snow_veil_a_picture_and_a_dry_sky_does_not():
    dark = np.zeros((200, 300, 3), np.float32)
    dry, rain, snow = (veiled(dark, sky, 0) for sky in (Sky(), Sky(rain=1), Sky(snow=1)))
    assert dry.max() == 0 < rain.max() < snow.max() <= 1
    assert np.abs(np.diff(rain, axis=0)).mean() < np.abs(np.diff(rain, axis=1)).mean() / 2


def test_no_rain_falls_before_the_room_that_the_eye_is_in():
    stage, sky, size = Stage(Scene([sheet(), sheet(3, half=4)])), Sky(rain=1), (300, 200)
    dark = np.zeros((200, 300, 3), np.float32)
    inside, outside = (
        veiled(dark, sky, 0, open_air(stage, View((x, 0, 1.6), (x, 9, 1.6), 90), sky, size)) for x in (0, 20)
    )
    assert inside[:40].max() == 0 < inside[60:110].mean()
    assert np.array_equal(outside, veiled(dark, sky, 0))


def test_snow_lies_on_open_ground_and_not_under_a_roof():
    scene, look = (
        Stage(Scene([sheet(), sheet(3, half=2)])),
        Look({"": Material((0.1, 0.1, 0.1))}, Sky(snow=1)),
    )
    sheltered, bare = (
        trace(scene, View((x, 0, 1), (x, 0, 0)), look, (8, 8), 0, 4)[:, :, 1, :3] for x in (0, 9)
    )
    assert sheltered == pytest.approx(0.1)
    assert bare.min() > 0.75


def test_a_picture_depends_on_its_seed_and_not_on_the_cores(street, monkeypatch):
    def pictured(seed, cores):
        monkeypatch.setattr(kernels, "_CORES", cores)
        return picture(street, STREET, Look(sky=replace(sunny(40), zenith=WHITE)), (48, 32), seed, 2)

    first = pictured(1, 1)
    assert first.shape == (32, 48, 3)
    assert np.array_equal(first, pictured(1, 3))
    assert not np.array_equal(first, pictured(2, 1))


def test_tracing_reports_its_progress(street):
    heard = []
    with listening(lambda *report: heard.append(report)):
        trace(street, STREET, Look(), (8, 8), 0, 1)
    assert heard == [("Tracing", 0, 1), ("Tracing", 1, 1)]


def test_maps_name_outline_and_grade_what_is_seen(street):
    view = View((0, -6, 1), (0, 0, 1), field=90)  # the house's front covers pixels 40 to 60
    seen = maps(street, view, (100, 100))
    assert seen.share("house") == pytest.approx(0.04)
    assert seen.share("pond") == 0
    assert tuple(seen.label_picture()[50, 50]) == label_colour("house")
    assert seen.depth_picture()[99, 0] > seen.depth_picture()[50, 50] > seen.depth_picture()[0, 0] == 0
    lines = seen.line_picture()
    assert np.flatnonzero(lines[45]).tolist() == np.flatnonzero(lines[:, 50]).tolist() == [39, 59]
    assert not lines[62:].any()


def test_an_ink_drawing_outlines_the_house_and_leaves_the_sky_blank(street):
    drawing = ink_drawing(street, View((0, -6, 1), (0, 0, 1), field=90), (100, 100))
    assert drawing[45, 38:42].min() < 210
    assert drawing[:35].min() > 240


@pytest.mark.parametrize("size", [(1, 1), (3, 40), (40, 3)])
def test_empty_scenes_and_tiny_pictures_are_drawn(size):
    stage = Stage(Scene())
    assert (
        picture(stage, STREET, Look(), size).shape
        == ink_drawing(stage, STREET, size).shape
        == (*size[::-1], 3)
    )
    assert not maps(stage, STREET, size).line_picture().any()


def test_faces_and_copies_that_are_not_numbers_are_left_out():
    broken, transforms = box(), placements([(0, 0, 0), (np.nan, 0, 0), (0, 0, 2)], scales=[1, 1, 0])
    broken.vertices[:] = np.nan
    stage = Stage(Scene([broken], instances=[Instances((box(),), transforms)]))
    assert maps(stage, DOWN, (2, 2)).depth == pytest.approx(3)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (lambda stage: picture(stage, STREET, Look(), (0, 5)), "pixels"),
        (lambda stage: ink_drawing(stage, STREET, (9000, 9000)), "pixels"),
        (lambda stage: picture(stage, STREET, Look(), samples=0), "samples"),
        (lambda stage: maps(stage, View((0, 0, 0), (0, 0, 0)), (4, 4)), "target"),
        (lambda _: Stage(Scene([replace(box(), vertices=np.zeros((3, 3)))])), "missing vertices"),
    ],
)
def test_bad_requests_name_their_cause(street, wrong, cause):
    with pytest.raises(PartiError, match=cause):
        wrong(street)
