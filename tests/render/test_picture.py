from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from parti.errors import PartiError
from parti.geometry.scene import Bars, Cloud, Mesh, Scene
from parti.render.camera import ELEVATION, PLAN, Camera
from parti.render.picture import render
from parti.render.style import Style

SIZE = (200, 150)
PAGE = Style(ground=(1, 1, 1, 1), shadow=0)
RED, BLUE, BLACK = (1, 0, 0, 1), (0, 0, 1, 1), (0, 0, 0, 1)


def box(extents=(1, 1, 1), at=(0, 0, 0), **fields):
    shape = trimesh.creation.box(extents)
    return Mesh(shape.vertices + np.array(at, float), shape.faces.astype(np.int32), **fields)


def tripod(radii=None):
    joints = np.array([[0, 0, 3.0], [2, 0, 0], [-1, 2, 0], [-1, -2, 0]])
    return Bars(joints, np.array([[0, 1], [0, 2], [0, 3]], np.int32), radii)


def pixels(scene, camera=None, style=PAGE, size=SIZE):
    return np.asarray(render(scene, size, camera, style)).astype(int)


def drawn(picture):
    return picture.min(axis=2) < 250


def test_a_picture_is_rgb_of_the_size_asked_on_the_grounds_colour():
    picture = render(Scene(bars=[tripod()]), (321, 123))
    assert (picture.mode, picture.size) == ("RGB", (321, 123))
    assert picture.getpixel((0, 0)) == (247, 244, 239)


@given(st.floats(-360, 360), st.floats(-90, 90), st.booleans(), st.tuples(*[st.floats(0.5, 20)] * 3))
def test_any_camera_centres_the_model_and_fills_the_picture(azimuth, elevation, perspective, extents):
    seen = drawn(pixels(Scene([box(extents, colour=BLACK)]), Camera(azimuth, elevation, perspective)))
    spans = [np.flatnonzero(seen.any(axis=axis))[[0, -1]] for axis in (0, 1)]
    assert [(span.sum() + 1) / 2 for span in spans] == pytest.approx([100, 75], abs=2)
    assert max(np.ptp(span) / side for span, side in zip(spans, SIZE, strict=True)) == pytest.approx(
        0.88, abs=0.03
    )


@pytest.mark.parametrize(("scale", "shift"), [(1e-4, 0), (1e4, 0), (1, 5e6)])
def test_scale_and_offset_change_nothing(scale, shift):
    def scene(scale, shift):
        cube, legs = box(), tripod(np.full(3, 0.1 * scale))
        return Scene(
            [replace(cube, vertices=cube.vertices * scale + shift)],
            [replace(legs, joints=legs.joints * scale + shift)],
        )

    assert (
        np.abs(pixels(scene(scale, shift), style=Style()) - pixels(scene(1, 0), style=Style())).mean() < 0.02
    )


def test_a_plan_has_north_up_and_east_right():
    picture = pixels(Scene([box(at=(0, 2, 0), colour=RED), box(at=(2, 0, 0), colour=BLUE)]), PLAN)
    assert picture[30, 55].argmax() == 0 and picture[30, 55, 2] == 0
    assert picture[120, 145].argmax() == 2 and picture[120, 145, 0] == 0


def test_flipped_faces_look_the_same():
    cube = box()
    flipped = replace(cube, faces=cube.faces[:, ::-1])
    assert np.abs(pixels(Scene([cube])) - pixels(Scene([flipped]))).max() <= 1


def test_face_colours_replace_the_meshs_colour_and_wash_fades_them():
    scene = Scene([box(colour=RED, face_colours=np.tile(np.uint8([0, 255, 0]), (12, 1)))])
    red, green, blue = pixels(scene)[75, 100]
    assert green > 150 and red == blue == 0
    assert np.array_equal(pixels(scene, style=replace(PAGE, wash=1)), pixels(Scene([box()])))


def test_a_tube_has_its_true_width_and_round_shading():
    column = Bars(
        np.array([[0, 0, 0], [0, 0, 10.0]]), np.array([[0, 1]], np.int32), np.array([1.0]), colour=RED
    )
    row = pixels(Scene(bars=[column]), ELEVATION)[75]
    inside = row[row[:, 1] < 200]
    assert len(inside) == pytest.approx(2 / 11 * 0.88 * 150, abs=1)  # the round top adds its radius
    assert inside[4, 0] > inside[-4, 0] + 15  # the sun is on the left


def test_the_nearer_of_a_tube_and_a_face_hides_the_other():
    def centre(y):
        ends = np.array([[-1, y, 0], [1, y, 0.0]])
        rail = Bars(ends, np.array([[0, 1]], np.int32), np.array([0.1]), colour=BLUE)
        return pixels(Scene([box(colour=RED)], [rail]), ELEVATION)[75, 100].argmax()

    assert (centre(-0.45), centre(-0.35)) == (2, 0)


def test_glass_lets_through_what_its_opacity_says():
    corners = np.array([[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1.0]])
    pane = Mesh(corners, np.array([[0, 1, 2], [0, 2, 3]], np.int32), colour=(0, 0, 0, 0.5))
    behind = replace(pane, vertices=corners + np.array([0, 1, 0]))
    # sRGB for a half and a quarter of the light, with no seam along the diagonal.
    assert np.abs(pixels(Scene([pane]), ELEVATION)[20:130, 45:155] - 188).max() <= 1
    assert np.abs(pixels(Scene([pane, behind]), ELEVATION)[20:130, 45:155] - 137).max() <= 1


def test_a_shadow_falls_where_the_sun_puts_it_and_open_faces_are_even():
    scene = Scene([box((10, 10, 0.01)), box((1, 1, 2), at=(0, 0, 1))])
    picture = pixels(scene, PLAN, replace(PAGE, sun_azimuth=-90, sun_elevation=45))[:, :, 0]
    metre = 0.88 * 150 / 10
    west, shadow, beyond = (picture[75, round(100 + x * metre)] for x in (-2, 2, 3))
    assert shadow < west - 35 and abs(beyond - west) < 5
    assert np.ptp(pixels(Scene([box((10, 10, 0.01))]), PLAN)[20:130, 45:155, 0]) == 0


def test_lines_follow_creases_and_not_the_edges_of_triangles():
    scene = Scene([box()])
    inked = (pixels(scene) - pixels(scene, style=replace(PAGE, lines=True))).max(axis=2) > 40
    assert np.count_nonzero(np.diff(inked[80].astype(int)) == 1) == 3


def test_a_far_speck_does_not_shrink_the_model():
    house = box((10, 10, 10), at=(5e5, 5e6, 0))
    assert np.array_equal(pixels(Scene([box(), house])), pixels(Scene([house])))


def test_a_scan_looks_like_its_surface_despite_strays():
    points = trimesh.sample.sample_surface(trimesh.creation.box((1, 1, 1)), 20_000, seed=0)[0]
    points[:2] = [[90, 0, 0], [np.nan, 0, 0]]
    colours = np.tile(np.uint8([255, 0, 0]), (len(points), 1))
    scan = pixels(Scene(clouds=[Cloud(points.astype(np.float32), (5e5, 5e6, 0), colours)]))
    assert np.abs(scan - pixels(Scene([box(colour=RED)]))).mean() < 6


def test_threads_draw_the_same_pixels():
    scenes = [Scene([box((1, side, 1))], [tripod()]) for side in (1, 2, 3, 4)] * 2
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda scene: render(scene, SIZE).tobytes(), scenes))
    assert together == [render(scene, SIZE).tobytes() for scene in scenes]


def test_damaged_parts_are_skipped():
    cube, legs = box(), tripod()
    vertices = np.vstack([cube.vertices, [[np.nan, 0, 0], [np.inf, 0, 0]]])
    faces = np.vstack([cube.faces, [[0, 0, 0], [0, 1, 8], [0, 1, 9]]]).astype(np.int32)
    damaged = Scene([Mesh(vertices, faces)], [legs, replace(legs, ends=np.array([[1, 1]], np.int32))])
    assert np.array_equal(pixels(damaged), pixels(Scene([cube], [legs])))


@pytest.mark.parametrize(
    ("scene", "size", "cause"),
    [
        (Scene(), SIZE, "no surfaces"),
        (Scene(clouds=[Cloud(np.zeros((5, 3), np.float32))]), SIZE, "no surfaces"),
        (Scene([Mesh(np.eye(3), np.array([[0, 1, 3]], np.int32), name="Roof")]), SIZE, "Roof"),
        (Scene([box()]), (0, 10), "0 × 10"),
        (Scene([box()]), (10**5, 10**5), "megapixels"),
    ],
)
def test_what_cannot_be_drawn_is_refused(scene, size, cause):
    with pytest.raises(PartiError, match=cause):
        render(scene, size)


@pytest.mark.parametrize("size", [(1, 1), (3, 400), (400, 3)])
def test_odd_sizes_are_drawn(size):
    assert render(Scene([box()], [tripod()]), size, style=Style(lines=True)).size == size


def test_a_real_buildings_outline_matches_an_independent_projection(data):
    from PIL import Image, ImageDraw

    house = trimesh.load_mesh(data / "buildings" / "engel_house.obj")
    mesh = Mesh(np.array(house.vertices), house.faces.astype(np.int32), colour=BLACK)
    ours = pixels(Scene([mesh]), PLAN, size=(600, 600))[:, :, 0] < 188
    flat = (house.triangles - house.bounds.mean(axis=0))[:, :, :2] * [1, -1]
    peer = Image.new("1", (600, 600))
    for triangle in flat * 0.88 * 600 / house.extents[:2].max() + 300:
        ImageDraw.Draw(peer).polygon(triangle.ravel().tolist(), fill=1)
    assert (ours & np.asarray(peer)).sum() / (ours | np.asarray(peer)).sum() > 0.99
