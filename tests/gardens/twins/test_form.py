"""Each building against its row in the taxonomy, measured on its triangles."""

import numpy as np
import pytest
import shapely
from scipy.ndimage import maximum_filter

from parti.gardens.drawings.views import bare_model
from parti.gardens.twins import CATEGORIES, build
from parti.render.raster import draw

# The plan, the storeys, the tiers of eaves, and the top of the roof.
TAXONOMY = {
    "hall_hip_gable": (4, 1, 1, "hip and gable"),
    "hall_hard_gable": (4, 1, 1, "gable"),
    "hall_four_sided": (4, 1, 1, "hip and gable"),
    "xuan_open": (4, 1, 1, "hip and gable"),
    "xuan_studio": (4, 1, 1, "gable"),
    "tower_multi_eave": (4, 2, 2, "hip and gable"),
    "tower_hip_gable": (4, 2, 1, "hip and gable"),
    "tower_hard_gable": (4, 2, 1, "gable"),
    "tower_polygonal": (8, 2, 2, "pointed"),
    "xie_waterside": (4, 1, 1, "hip and gable"),
    "xie_over_water": (4, 1, 1, "hip and gable"),
    "fang_boat": (4, 2, 1, "three"),
    "fang_land": (4, 1, 1, "hip and gable"),
    "ting_square": (4, 1, 1, "pointed"),
    "ting_hexagonal": (6, 1, 1, "pointed"),
    "ting_octagonal": (8, 1, 1, "pointed"),
    "ting_round": ("circle", 1, 1, "pointed"),
    "ting_fan": ("sector", 1, 1, "hip and gable"),
    "ting_half": (4, 1, 1, "pointed"),
    "ting_hip_gable": (4, 1, 1, "hip and gable"),
}
SECOND_EAVE = {"hall_hip_gable", "hall_four_sided", "ting_hip_gable", "ting_round"}
SECOND_EAVE |= {"ting_square", "ting_hexagonal", "ting_octagonal"}
FLOORS = ("floor", "plinth", "upper floor")
PIXEL = 0.02
SHELL = {"roof", "gable", "beam", "purlin", "wall"}


def indoors(built, count=200):
    """Seeded places between the columns."""
    corners = np.reshape(built.plan.bounds, (2, 2))
    places = np.random.default_rng(0).uniform(*corners, (count, 2))
    return places[shapely.contains_xy(room(built), *places.T)]


def room(built):
    """The plan, less the hollow behind a fan."""
    if built.category != "ting_fan":
        return built.plan
    return built.plan - shapely.Point(fan_centre(built)).buffer(fan_radii(built).min())


def fan_centre(built):
    """Where the lines through the columns of its two ends meet."""
    east = built.columns[built.columns[:, 0] > 0.01, :2]
    (x, y), (to_x, to_y) = east[east[:, 0].argmax()], east[east[:, 1].argmax()]
    return 0, y - x * (to_y - y) / (to_x - x)


def fan_radii(built):
    return np.linalg.norm(built.columns[:, :2] - fan_centre(built), axis=1)


def own(built, *names):
    """The points of these parts, less those on the wall that a half kiosk leans on."""
    points = built.points(*names)
    return points[points[:, 1] < -0.4] if built.category == "ting_half" else points


def test_the_table_has_every_category():
    assert list(TAXONOMY) == list(CATEGORIES)


def test_the_plan_has_its_sides(built):
    sides, corners = TAXONOMY[built.category][0], np.array(built.plan.exterior.coords)
    lengths = np.linalg.norm(np.diff(corners, axis=0), axis=1)
    if built.category == "tower_polygonal" and built.parameters["polygon"] == "hexagon":
        sides = 6
    if sides == "circle":
        eave = shapely.multipoints(built.points("eave tile")[::7, :2]).convex_hull
        assert 4 * np.pi * eave.area / eave.length**2 > 0.995  # an octagon has 0.95
    elif sides == "sector":
        assert len(np.unique(fan_radii(built).round(2))) == 2
        x, y = (built.columns[:, :2] - fan_centre(built)).T
        assert 60 <= np.degrees(np.ptp(np.arctan2(x, -y))) <= 90
    else:
        assert len(lengths) == sides
        regular = TAXONOMY[built.category][3] == "pointed" and built.category != "ting_half"
        assert (
            np.ptp(lengths) < 1e-3
            if regular
            else built.plan.equals_exact(built.plan.envelope, 1e-3, normalize=True)
        )


def test_it_has_its_storeys_with_headroom(built):
    places = indoors(built)
    storeys = 0
    for floors, roofs in zip(built.plumb(places, *FLOORS), built.plumb(places, "soffit"), strict=True):
        levels = np.append(floors[floors < roofs.max()], roofs.max())
        storeys = max(storeys, np.sum((np.diff(levels) > 2.1) & (levels[:-1] > 0)))
    assert storeys == TAXONOMY[built.category][1] == built.twin.dimensions.storeys


def test_a_stair_climbs_to_the_upper_floor_with_headroom(built):
    assert any(mesh.name == "stair" for mesh in built.meshes) == (TAXONOMY[built.category][1] == 2)
    if TAXONOMY[built.category][1] == 2:
        stair = built.points("stair")
        x = np.arange(stair[:, 0].min() + 0.06, stair[:, 0].max() - 0.03, 0.05)
        line = np.c_[x, np.full_like(x, (stair[:, 1].min() + stair[:, 1].max()) / 2)]
        treads = np.array([heights.max() for heights in built.plumb(line, "stair")])
        climb = np.diff([built.columns[:, 2].min(), *treads, built.columns[:, 2].max()])
        assert climb.min() > -0.02 and climb.max() < 0.23
        for tread, above in zip(treads, built.plumb(line, "upper floor", "beam", "soffit"), strict=True):
            assert above[above > tread].min() - tread > 1.9


def test_it_has_its_eaves(built):
    """Tiers of drip tiles, one above another, across the middle of the front."""
    drips, middle = own(built, "eave tile"), built.columns[built.columns[:, 3].argmax(), 0]
    drips = drips[np.abs(drips[:, 0] - (middle + 1 if built.category == "fang_boat" else 0)) < 0.3]
    tiers = 1 + np.sum(np.diff(np.sort(drips[:, 2])) > 0.6)
    second = built.category in SECOND_EAVE and built.parameters["eaves"] == "double"
    assert tiers == TAXONOMY[built.category][2] + second == built.twin.dimensions.eaves


def test_the_roof_is_of_its_kind(built):
    kind, deck, drips = TAXONOMY[built.category][3], built.points("soffit"), built.points("eave tile")
    top = deck[deck[:, 2] > deck[:, 2].max() - 0.01]
    if kind == "three":
        x = np.linspace(*built.plan.bounds[::2], 60)[1:-1]
        crest = np.array([line.max() for line in built.plumb(np.c_[x, 0 * x + 0.01], "roof")])
        bow, waist, stern = crest[6], crest[len(x) // 2 - 1], crest[-8]
        assert stern > bow + 1 > waist + 2
    elif kind == "pointed":
        assert np.ptp(top[:, :2], axis=0).max() < 0.1
        assert built.points("finial", "ornament")[:, 2].max() > top[0, 2] + 0.5
    else:
        assert np.ptp(top[:, 0]) > 1
        assert built.points("gable")[:, 2].max() > top[0, 2]
        end_slopes = (np.abs(drips[:, 1] - top[:, 1].mean()) < 0.3).any()
        assert end_slopes == (kind == "hip and gable")


def test_every_column_meets_its_beam_and_stands_on_something(built):
    columns = built.columns
    beams, floors = built.plumb(columns[:, :2], "purlin"), built.plumb(columns[:, :2], *FLOORS, "column")
    for (x, y, foot, head), beam, floor in zip(columns, beams, floors, strict=True):
        near = beam[np.abs(beam - head) < 0.2]
        assert near.min() < head < near.max(), (x, y)
        assert np.sum((floor > foot - 0.15) & (floor < foot + 0.02)) >= 2, (x, y)  # its own foot is one


def test_the_roof_covers_the_plan_and_tiles_cover_the_roof(built):
    reach = room(built).buffer(0.2, join_style="mitre")
    if built.category == "ting_half":
        reach &= shapely.box(-9, -9, 9, -0.1)
    places = np.r_[indoors(built, 60), shapely.get_coordinates(reach.segmentize(0.7))]
    assert all(len(line) for line in built.plumb(places, "roof"))
    tiles = built.points("tile", "ridge", "finial")
    assert shapely.multipoints(tiles[::11, :2]).convex_hull.contains(reach.buffer(-0.1))


def heights_over(built, names, corner, shape, lean=0j):
    """How far above `corner` the last surface lies, along leaning lines from a grid of 20 mm; or below 0."""
    points = (built.triangles(*names).reshape(-1, 3) - corner) / PIXEL
    shear, heights = np.eye(4), np.full(shape, -1, np.float32)
    shear[:2, 2] = -lean.real, -lean.imag
    draw(bare_model(points, np.arange(len(points)).reshape(-1, 3)), shear, heights)
    return heights * PIXEL


def test_no_timber_comes_through_the_roof(built):
    timber = built.points("rafter", "purlin", "beam", "column")
    corner = np.append(timber[:, :2].min(axis=0), 0)
    column, row = np.rint((timber - corner)[:, :2].T / PIXEL).astype(int)
    roof = heights_over(built, ["roof", "ridge"], corner, (row.max() + 1, column.max() + 1))
    over = maximum_filter(roof, 9)[row, column]
    assert (timber[:, 2] - over)[over > 0].max() < 0.03


def leaks(built, names):
    """The area, in m², of the top floor's ceiling from which sky shows in any of five directions."""
    columns = built.columns
    highest = columns[columns[:, 3] > columns[:, 3].max() - 0.01]
    ceiling = (shapely.multipoints(highest[:, :2]).convex_hull & room(built)).buffer(-0.05)
    left, near, right, far = ceiling.bounds
    x, y = np.meshgrid(np.arange(left, right, PIXEL), np.arange(near, far, PIXEL))
    leans = (0j, *(1.7 * np.exp(2j * np.pi * (np.arange(4) + 0.1) / 4)))
    skies = (
        heights_over(built, names, (left, near, highest[0, 3] - 0.05), x.shape, lean) < 0 for lean in leans
    )
    return max(shapely.contains_xy(ceiling, x[sky], y[sky]).sum() for sky in skies) * PIXEL**2


def test_the_roof_is_closed_without_its_tiles(built):
    assert leaks(built, SHELL) < 0.001


def test_a_missing_gable_is_found(surveyed):
    survey = surveyed(build("xuan_open", {}, fine=False).scene)
    survey.category = "xuan_open"
    assert leaks(survey, SHELL - {"gable"}) > 0.5


def test_the_stated_dimensions_are_the_models(built):
    size, points = built.twin.dimensions, built.points()
    assert np.isfinite(points).all()
    assert size.height == pytest.approx(points[:, 2].max(), abs=0.12)
    footprint = shapely.Polygon(size.footprint)
    assert footprint.contains(room(built).buffer(-0.01))
    assert size.floor == pytest.approx(built.columns[:, 2].min())
    eaves = shapely.multipoints(own(built, "eave tile")[::5, :2])
    assert footprint.envelope.buffer(size.overhang + 0.05, join_style="mitre").contains(eaves)
