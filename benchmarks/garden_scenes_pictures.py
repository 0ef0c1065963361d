"""The pictures in docs/gardens.md, each from its brief. A tile's seed is its place on the sheet.

`python -m benchmarks.garden_scenes_pictures [NAME...]` takes about three minutes for all.
"""

import io
import sys
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from parti.workflows.gardens import garden_files
from parti.workflows.gardens_brief import read

PICTURES = Path(__file__).resolve().parents[1] / "docs" / "pictures"
GAP = 6
COVER = "A hexagonal pavilion by a lotus pond, with willows and a zigzag bridge"
CATEGORIES = {
    "hall_hip_gable": "A hip-and-gable hall with a terrace over a lotus pond",
    "hall_hard_gable": "A hard-gable hall in a courtyard with magnolias, no water",
    "hall_four_sided": "A four-sided hall by a pond in autumn",
    "xuan_open": "An open lodge beside a rockery with a waterfall, in summer",
    "xuan_studio": "庭院里的书斋，有芭蕉和太湖石，不要水",
    "tower_multi_eave": "A double-eaved tower across the water, with willows in spring",
    "tower_hip_gable": "A hip-and-gable tower and its reflection, with maples",
    "tower_hard_gable": "A flush-gable tower by a pond with a corridor, in summer",
    "tower_polygonal": "An octagonal tower on a hill, with pines, in the morning",
    "xie_waterside": "A waterside pavilion among lotus, at dusk",
    "xie_over_water": "An over-water pavilion with an arch bridge, in spring",
    "fang_boat": "A stone boat on a pond in autumn",
    "fang_land": "A boat hall with bamboo and a moon gate, in spring",
    "ting_square": "A square pavilion by a pond, with maples and a zigzag bridge",
    "ting_hexagonal": "A hexagonal pavilion on an island, with willows in spring",
    "ting_octagonal": "A double-eaved octagonal pavilion by a pond, in summer",
    "ting_round": "A round pavilion on a rockery, with crabapples",
    "ting_fan": "A fan-shaped pavilion by a pond with koi, in summer",
    "ting_half": "A half pavilion in a courtyard, with plum blossom in spring",
    "ting_hip_gable": "A hip-and-gable pavilion on a hill in autumn",
}
SEASONS = {
    "spring": {"accent": "crabapple", "light": "morning", "weather": "clear"},
    "summer": {"accent": "willow", "light": "afternoon", "weather": "clear"},
    "autumn": {"accent": "maple", "light": "afternoon", "weather": "clear"},
    "winter": {"accent": "plum", "light": "afternoon", "weather": "snow"},
}
VIEWS = {
    "framed view": "A square pavilion framed by a moon gate, in autumn",
    "borrowed view": "A waterside pavilion with a borrowed view of a pagoda, in summer",
    "from inside": "水榭，由内望外，春天",
    "aerial": "An aerial view of a four-sided hall, a pond and a corridor, in spring",
    "moonlight": "A stone boat by moonlight, with lanterns",
    "rain": "An open lodge by a lotus pond in the rain",
}


def drawn(text, width, seed=0, fixed=None, suffixes=(".png",)):
    files = garden_files(read(text), seed, fixed, suffixes, width)
    return [Image.open(io.BytesIO(data)).convert("RGB") for _, data in files]


def sheet(tiles, columns):
    """Pictures in rows, each above its name."""
    width, height = next(iter(tiles.values())).size
    rows, across, down = -(-len(tiles) // columns), width + GAP, height + 28
    page = Image.new("RGB", (columns * across - GAP, rows * down), "white")
    for number, (name, tile) in enumerate(tiles.items()):
        x, y = number % columns * across, number // columns * down
        page.paste(tile, (x, y))
        ImageDraw.Draw(page).text((x + 2, y + height + 3), name, "#333", ImageFont.load_default(16))
    return page


def _numbered(texts, width):
    return {name: drawn(text, width, seed)[0] for seed, (name, text) in enumerate(texts.items())}


def cover():
    return drawn(COVER, 1024)[0]


def categories():
    return sheet(_numbered(CATEGORIES, 480), 4)


def seasons():
    held = {"siting": "bank", "stone": "taihu_rock", "backdrop": "white_wall", "viewpoint": "eye_level"}
    text = "A waterside pavilion and an arch bridge"
    tiles = {name: drawn(text, 640, 0, {"season": name, **held, **own})[0] for name, own in SEASONS.items()}
    return sheet(tiles, 2)


def views():
    return sheet(_numbered(VIEWS, 512), 3)


def maps():
    names = ("ink", "lines", "depth", "labels")
    tiles = drawn(COVER, 768, suffixes=[f".{name}.png" for name in names])
    return sheet(dict(zip(names, tiles, strict=True)), 2)


def main(*names):
    for make in (cover, categories, seasons, views, maps):
        if not names or make.__name__ in names:
            make().save(PICTURES / f"gardens-{make.__name__}.webp", quality=80, method=6)


if __name__ == "__main__":
    main(*sys.argv[1:])
