"""The sheets, read back as a draughtsman would check them: with a scale rule."""

import re
from functools import cache
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest
import shapely

from parti.gardens.drawings import sheet, views
from parti.gardens.drawings.pens import INK
from parti.gardens.twins import build

SVG = "{http://www.w3.org/2000/svg}"
SHEETS = [
    ("tower_multi_eave", (("size", 1.2), ("bays", 5))),
    ("ting_fan", ()),
    ("ting_round", (("eaves", "double"),)),
    ("xie_over_water", (("bays", 1), ("size", 0.85))),
]
each_sheet = pytest.mark.parametrize(("category", "parameters"), SHEETS)


@cache
def drawn(category, parameters):
    return sheet(category, dict(parameters))


def read(category, parameters, view):
    """The view's group, and the metres in one unit of the SVG."""
    svg = fromstring(drawn(category, parameters))
    scale = int(re.search(r"1:(\d+) on A3", "".join(svg.itertext()))[1])
    unit = float(svg.get("width").removesuffix("mm")) / float(svg.get("viewBox").split()[2])
    return svg.find(f"{SVG}g[@id='{view}']"), unit * scale / 1000


def polylines(path):
    numbers = (re.findall(r"-?\d+", move) for move in path.get("d").split("M")[1:])
    return [np.array(steps, int).reshape(-1, 2).cumsum(axis=0) for steps in numbers]


def figures(group):
    return [int(text.text) for text in group.iter(f"{SVG}text") if text.text.isdigit() and len(text.text) > 2]


@each_sheet
def test_the_plan_shows_every_column_to_scale(surveyed, category, parameters):
    plan, metres = read(category, parameters, "plan")
    columns = surveyed(build(category, dict(parameters), fine=False).scene).ground_columns[:, :2]
    cut = next(path for path in plan.iter(f"{SVG}path") if path.get("fill") == INK)
    centres = np.array([shapely.Polygon(ring).centroid.coords[0] for ring in polylines(cut)]) * (
        metres,
        -metres,
    )
    assert len(centres) == len(columns)
    apart = (centres - centres.mean(axis=0))[:, None] - (columns - columns.mean(axis=0))
    assert np.linalg.norm(apart, axis=2).min(axis=0).max() < 0.01


@each_sheet
def test_the_elevations_figures_are_the_models_and_its_chain_adds_up(surveyed, category, parameters):
    elevation, metres = read(category, parameters, "elevation")
    twin = build(category, dict(parameters), fine=False)
    points = surveyed(twin.scene).points()
    *chain, height, width = figures(elevation)
    assert sum(chain) == height
    assert width / 1000 == pytest.approx(np.ptp(points[:, 0]), abs=0.002)
    assert height / 1000 == pytest.approx(
        points[:, 2].max() + 0.45 * (twin.dimensions.shore is not None), abs=0.002
    )
    tones = [path for path in elevation.iter(f"{SVG}path") if path.get("fill").startswith("#")]
    extent = np.ptp(np.concatenate([ring for path in tones for ring in polylines(path)]), axis=0)
    assert extent * metres == pytest.approx(np.array([width, height]) / 1000, abs=0.04)


def test_a_halls_plan_is_figured_bay_by_bay():
    plan, _ = read(*SHEETS[0], "plan")
    assert figures(plan)[:10] == [550, 1350, 3280, 3280, 4100, 3280, 3280, 1350, 550, 21020]


def test_a_cut_passes_through_walls_and_leaves_doors_open():
    walls = next(mesh for mesh in build("ting_square", {"sides": "walled"}).meshes if mesh.name == "wall")
    solid = shapely.multipolygons([shapely.Polygon(ring) for ring in views.section(walls, 1.8)])
    assert shapely.contains_xy(solid, [1.4, 0, 0], [-1.75, -1.75, 0]).tolist() == [True, False, False]


def test_in_a_browser_all_stays_in_the_frame_and_no_notes_overlap(browser):
    page = browser.new_page()
    for one in SHEETS:
        page.set_content(drawn(*one))
        boxes = (
            "all => all.map(one => one.getBoundingClientRect()).map(r => [r.left, r.top, r.right, r.bottom])"
        )
        frame, *drawings = shapely.box(
            *np.array(
                [page.eval_on_selector_all(f"#{name}", boxes)[0] for name in ("title", "elevation", "plan")]
            ).T
        )
        assert frame.contains(shapely.multipolygons(drawings)) and not drawings[0].intersects(drawings[1])
        notes = shapely.buffer(shapely.box(*np.array(page.eval_on_selector_all("text", boxes)).T), -1.5)
        assert shapely.intersects(notes[:, None], notes).sum() == len(notes)
    page.close()
