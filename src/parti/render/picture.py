"""The one renderer: a scene as a presentation model photographed in a studio."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from parti.errors import PartiError
from parti.geometry.scene import Scene
from parti.geometry.tubes import eight_bits, to_linear
from parti.render.camera import Camera, Projection, axes, fit_picture
from parti.render.fragments import look
from parti.render.light import shine, sky, sun
from parti.render.model import build_model
from parti.render.raster import Floats, Numbers, kernel
from parti.render.style import Style

__all__ = ["MAX_PIXELS", "Camera", "Style", "render"]

MAX_PIXELS = 36_000_000
_STUDIO = Style()
_SUNLIGHT = np.array([0.45, 0.425, 0.385], np.float32)
_SKYLIGHT = np.array([0.40, 0.415, 0.445], np.float32)
_FILL = np.array([0.20, 0.195, 0.185], np.float32)  # stands for light that has bounced
_LEVELS = 4095
_AMOUNTS = np.arange(_LEVELS + 1) / _LEVELS
_SRGB = np.rint(255 * np.where(_AMOUNTS < 0.0031308, 12.92 * _AMOUNTS, 1.055 * _AMOUNTS ** (1 / 2.4) - 0.055))


def render(
    scene: Scene, size: tuple[int, int] = (1024, 768), camera: Camera | None = None, style: Style = _STUDIO
) -> Image.Image:
    """An RGB picture of `size` (width, height). The same arguments give the same pixels, on any thread."""
    if min(size) < 1 or math.prod(size) > MAX_PIXELS:
        raise PartiError(
            f"A picture of {size[0]} × {size[1]} pixels cannot be drawn: "
            f"the limits are one pixel and {MAX_PIXELS // 1_000_000} megapixels."
        )
    camera = camera or Camera()
    model = build_model(scene)
    projection = fit_picture(camera, model.outline, size)
    scale = float(np.linalg.norm(projection[2, :3]))
    view = look(model, projection, size, style.lines)
    places = view.fragments.places

    fine, coarse = _shrink(size, 2), _shrink(size, max(2, scale / 90))
    sun_rig = sun(camera.azimuth + style.sun_azimuth, style.sun_elevation, 0.75 * scale)
    sunlit, ground_sun = shine(model, sun_rig, places, _ground(projection, model.ground, size, fine))
    sky_rig = sky(camera.azimuth, min(max(0.35 * scale, 100), 400))
    skylit, ground_sky = shine(model, sky_rig, places, _ground(projection, model.ground, size, coarse))

    shade = style.shadow * (
        0.24 * _spread(1 - ground_sun, fine, size, 0.7) + 0.36 * _spread(1 - ground_sky, coarse, size, 2.0)
    )
    towards = axes(camera.azimuth, camera.elevation)[2]
    halfway = towards + axes(*sun_rig.lamps[0])[2]
    halfway /= max(np.linalg.norm(halfway), 1e-9)
    is_tube = view.fragments.solids >= len(model.faces)
    lit = _shade(places, view.fragments.colours, is_tube, sunlit, skylit, towards, halfway)
    picture = np.empty((size[1], size[0], 3), np.uint8)
    ground = to_linear(eight_bits(style.ground))
    _compose(view.fragments.pixels, lit, shade, ground, view.veil, view.ink, _SRGB, picture)
    return Image.fromarray(picture)


def _shrink(size: tuple[int, int], factor: float) -> tuple[int, int]:
    return math.ceil(size[0] / factor), math.ceil(size[1] / factor)


def _ground(projection: Projection, level: float, size: tuple[int, int], grid: tuple[int, int]) -> Floats:
    """The places on the ground behind a grid of pixels; far away where a ray misses it."""
    places = np.zeros((6, grid[1], grid[0]), np.float32)
    places[0], places[2], places[5] = 1e3, level, 1
    plane = projection[[0, 1, 3]] @ np.array([[1, 0, 0], [0, 1, 0], [0, 0, level], [0, 0, 1]])
    if np.linalg.det(plane) < -1e-3:  # the ground is seen from above
        xs = (np.arange(grid[0], dtype=np.float32) + 0.5) * (size[0] / grid[0])
        ys = (np.arange(grid[1], dtype=np.float32)[:, None] + 0.5) * (size[1] / grid[1])
        x, y, w = (a * xs + (b * ys + c) for a, b, c in np.linalg.inv(plane).tolist())
        np.divide(x, w, out=places[0], where=w > 1e-6)
        np.divide(y, w, out=places[1], where=w > 1e-6)
    return places.reshape(6, -1)


def _spread(shade: Floats, grid: tuple[int, int], size: tuple[int, int], blur: float) -> Floats:
    """A grid of shade, 0 to 1, softened and stretched over the picture."""
    small = Image.fromarray((shade.clip(0, 1) * 255 + 0.5).astype(np.uint8).reshape(grid[::-1]))
    large = small.filter(ImageFilter.GaussianBlur(blur)).resize(size, Image.Resampling.BILINEAR)
    return np.asarray(large) * np.float32(1 / 255)


def _shade(
    places: Floats,
    colours: Floats,
    is_tube: NDArray[np.bool_],
    sunlit: Floats,
    skylit: Floats,
    towards: NDArray[np.float64],
    halfway: NDArray[np.float64],
) -> Floats:
    """Each fragment's light times its share of the pixel, and that share: (4, n)."""
    normals = places[3:]
    facing, mirror = (np.einsum("k,kn->n", way.astype(np.float32), normals) for way in (towards, halfway))
    open_sky = np.minimum((skylit + 0.08) / (0.58 + 0.5 * normals[2]), 1)
    fill = 0.55 + 0.45 * facing + 0.9 * open_sky * (1 - normals[2])
    light = np.outer(_SUNLIGHT, sunlit) + np.outer(_SKYLIGHT, skylit) + np.outer(_FILL, fill)
    lit = colours.copy()
    lit[:3] *= light
    lit[:3] += is_tube * colours[3] * (0.16 * mirror.clip(0.1, 1) ** 14 * sunlit + 0.02 * skylit)
    return lit


@kernel
def _compose(
    pixels: Numbers,
    lit: Floats,
    shade: Floats,
    ground: Floats,
    veil: Floats,
    ink: Floats,
    srgb: NDArray[np.float64],
    picture: NDArray[np.uint8],
) -> None:
    """Ground, then solids, ink and glass."""
    height, width = shade.shape
    fragment = 0
    for y in range(height):
        for x in range(width):
            red = green = blue = 0.0
            bare = 1.0
            while fragment < len(pixels) and pixels[fragment] == y * width + x:
                red, green, blue = red + lit[0, fragment], green + lit[1, fragment], blue + lit[2, fragment]
                bare -= lit[3, fragment]
                fragment += 1
            red += bare * ground[0] * (1 - shade[y, x])
            green += bare * ground[1] * (1 - 0.98 * shade[y, x])
            blue += bare * ground[2] * (1 - 0.93 * shade[y, x])
            if len(ink):
                # Squared, so that a line is as dark to the eye wherever it falls between pixels.
                keep = (1 - 0.62 * ink[y, x]) ** 2
                red, green, blue = red * keep, green * keep, blue * keep
            if len(veil) and veil[y, x, 3] > 0:
                clear = math.exp(-veil[y, x, 3])
                tint = (1 - clear) / veil[y, x, 3]
                red = red * clear + tint * veil[y, x, 0]
                green = green * clear + tint * veil[y, x, 1]
                blue = blue * clear + tint * veil[y, x, 2]
            picture[y, x, 0] = srgb[min(max(int(red * _LEVELS + 0.5), 0), _LEVELS)]
            picture[y, x, 1] = srgb[min(max(int(green * _LEVELS + 0.5), 0), _LEVELS)]
            picture[y, x, 2] = srgb[min(max(int(blue * _LEVELS + 0.5), 0), _LEVELS)]
