"""How long each family of garden building takes to build and draw. `--pictures` redraws the manual's."""

import argparse
import io
import shutil
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common import best_time, show
from parti.gardens import drawings, twins
from parti.gardens.look import look
from parti.geometry.instances import flattened
from parti.geometry.scene import Mesh
from parti.render.tracing import Stage, View, picture

PICTURES = Path(__file__).resolve().parents[1] / "docs" / "pictures"
CLOSE_VIEWS = [
    ("hall_four_sided", {}, View((-9.0, -5.2, 5.3), (-4.7, -0.3, 6.7), 45, upright=False)),
    ("ting_hexagonal", {}, View((0.4, -6.3, 1.9), (-0.1, -1.2, 4.0), 57, upright=False)),
    ("tower_multi_eave", {"lattice": "begonia"}, View((-8.2, -11.2, 4.6), (-4.3, -3.2, 5.25), 44)),
    ("xie_waterside", {}, View((-6.0, -5.6, 1.9), (-2.4, -2.2, 1.85), 52)),
]
SHEETS = ("tower_multi_eave", "ting_fan")


def timings():
    rows = []
    for family, categories in groupby(twins.CATEGORIES, lambda category: category.split("_")[0]):
        figures = [
            (
                sum(len(mesh.faces) for mesh in flattened(twins.build(category, {}).scene).meshes) // 1000,
                1000 * best_time(partial(twins.build, category, {})),
                best_time(partial(drawings.sheet, category, {}), repeats=1),
            )
            for category in categories
        ]
        rows.append((family, *np.max(figures, axis=0)))
    headings = ["Family", "Triangles (thousands)", "Model (ms)", "Sheet (s)"]
    show("The most that any category of a family takes, as usually built", headings, rows)


def close_views(size=(640, 427), samples=8):
    sheet = Image.new("RGB", (2 * size[0] + 6, 2 * size[1] + 6), "white")
    corners = 300.0 * np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    for place, (category, parameters, view) in enumerate(CLOSE_VIEWS):
        twin = twins.build(category, parameters)
        level, material = (0, "flagstone") if twin.dimensions.shore is None else (twins.WATER_LEVEL, "water")
        ground = Mesh(np.add(corners, (0, 0, level)), np.int32([(0, 1, 2), (0, 2, 3)]), material=material)
        stage = Stage(replace(twin.scene, meshes=[*twin.meshes, ground]))
        pixels = picture(stage, view, look(view), size, samples=samples)
        sheet.paste(Image.fromarray(pixels), (place % 2 * (size[0] + 6), place // 2 * (size[1] + 6)))
    return sheet


def sheets():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1123 * len(SHEETS), "height": 1588})
        page.set_content(
            '<body style="margin:0;display:flex">' + "".join(drawings.sheet(one, {}) for one in SHEETS)
        )
        shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    return shot.resize((1800, 1800 * shot.height // shot.width), Image.Resampling.LANCZOS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", action="store_true")
    if parser.parse_args().pictures:
        close_views().save(PICTURES / "garden-twins-close.webp", quality=80)
        sheets().save(PICTURES / "garden-twins-sheets.webp", quality=75)
    else:
        timings()
