"""A garden as pictures, maps, drawings and a model."""

from collections.abc import Callable

from PIL import Image

from parti.formats.pictures import encode
from parti.gardens.look import painted
from parti.gardens.plants import lightened
from parti.gardens.scenery.compose import Garden
from parti.gardens.scenery.plan import ASPECT
from parti.geometry.scene import Scene
from parti.geometry.write import write_scene
from parti.render import tracing

WIDTH = 1024


def picture(garden: Garden, width: int) -> Image.Image:
    """Path-traced and denoised."""
    return Image.fromarray(tracing.picture(garden.stage, garden.plan.view, garden.look, _size(width)))


def preview(garden: Garden) -> Image.Image:
    """Small and quick."""
    return Image.fromarray(tracing.preview(garden.stage, garden.plan.view, garden.look))


def model(garden: Garden) -> Scene:
    """With plain colours and thinner foliage, for 3D viewers."""
    return painted(lightened(garden.scene), garden.plan.programme["season"])


def export(garden: Garden, suffix: str, width: int = WIDTH) -> bytes:
    """The file that ends in `suffix`."""
    stage, view, size, building = garden.stage, garden.plan.view, _size(width), garden.plan.buildings[0]
    pictures: dict[str, Callable[[], Image.Image]] = {
        ".png": lambda: picture(garden, width),
        ".preview.png": lambda: preview(garden),
        ".ink.png": lambda: Image.fromarray(tracing.ink_drawing(stage, view, size, garden.look)),
        ".depth.png": lambda: Image.fromarray(tracing.maps(stage, view, size).depth_picture()),
        ".lines.png": lambda: Image.fromarray(tracing.maps(stage, view, size).line_picture()),
        ".labels.png": lambda: Image.fromarray(tracing.maps(stage, view, size).label_picture()),
    }
    if suffix in pictures:
        return encode(pictures[suffix](), "png")
    if suffix == ".svg":
        from parti.gardens import drawings

        return drawings.sheet(building.category, building.parameters).encode()
    return write_scene(model(garden), suffix)


def _size(width: int) -> tuple[int, int]:
    return width, round(width * ASPECT)
