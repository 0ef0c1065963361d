"""The one renderer: a scene as a presentation model photographed in a studio."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from parti.compute.kernels import loose_kernel
from parti.errors import PartiError
from parti.geometry.instances import flattened
from parti.geometry.scene import Scene
from parti.geometry.tubes import eight_bits, to_linear
from parti.render.camera import Camera, Projection, axes, fit_picture
from parti.render.fragments import Fragments, look
from parti.render.light import shine, sky, soften, sun
from parti.render.model import Model, build_model
from parti.render.raster import Floats, Numbers
from parti.render.style import Style

__all__ = ["MAX_PIXELS", "Camera", "Style", "render"]

MAX_PIXELS = 20_000_000
_STUDIO = Style()
_SUNLIGHT = np.array([0.40, 0.38, 0.345], np.float32)
_SKYLIGHT = np.array([0.33, 0.345, 0.375], np.float32)
_FILL = np.array([0.245, 0.24, 0.233], np.float32)  # stands for light that has bounced
_HAZE = 0.15  # how far the farthest bars fade into the ground, which tells them from the nearest
_HEAVY = 400_000  # triangles
_TONES = 1023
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
    model = build_model(flattened(scene), style.wash)
    projection = fit_picture(camera, model.outline, size)
    # Pixels a unit. A mast seen from above is magnified far more than its shadow maps can be.
    scale = min(float(np.linalg.norm(projection[2, :3])), max(size), 2500.0)
    view = look(model, projection, size, style.lines)
    places = view.fragments.places

    # Bars have no broad faces to show the single lamps' shadows, and huge meshes cannot afford many lamps.
    suns, skies = (10, 40) if 0 < len(model.faces) <= _HEAVY else (7, 24)
    fine, coarse = _shrink(size, 2), _shrink(size, max(2, scale / 90))
    sun_rig = sun(camera.azimuth + style.sun_azimuth, style.sun_elevation, 0.75 * scale, suns)
    sunlit, ground_sun = shine(model, sun_rig, places, _ground(projection, model.ground, size, fine))
    sky_rig = sky(camera.azimuth, min(max(0.35 * scale, 100), 400), skies)
    skylit, ground_sky = shine(model, sky_rig, places, _ground(projection, model.ground, size, coarse))

    if len(model.faces):
        skylit = soften(view.fragments, skylit, size, scale)

    shade = 0.30 * _spread(1 - ground_sun, fine, size, 1.1)
    # The power keeps the sky's shade close to the model, and the picture's edge the colour of the ground.
    shade += 0.45 * _spread((0.97 - ground_sky).clip(0) ** 1.5, coarse, size, 2.5)
    towards = axes(camera.azimuth, camera.elevation)[2]
    ground = _ground_tones(style)
    lit = _matte(view.fragments, sunlit, skylit, towards)
    if len(model.tubes):
        halfway = towards + axes(*sun_rig.lamps[0])[2]
        steel = view.fragments.solids >= len(model.faces)
        lit[:3] += steel * lit[3] * _gleam(places, sunlit, skylit, halfway)
        lit[:3] += steel * _haze(model, places, towards) * (ground[0, :, None] * lit[3] - lit[:3])
    picture = np.empty((size[1], size[0], 3), np.uint8)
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
    return np.asarray(large, np.float32) / np.float32(255)


def _ground_tones(style: Style) -> Floats:
    """The ground in ever deeper, cooler shade. Its channels step together, or faint shade would be tinted."""
    colour = eight_bits(style.ground)
    dimmed = 1 - (1 - style.shadow * np.linspace(0, 1, _TONES + 1)).clip(0, 1) ** (1 / 2.2)
    steps = np.rint(255 * dimmed)[:, None] * (colour / max(colour.max(), 1)) * [1, 0.99, 0.96]
    return to_linear(np.rint(colour - steps).clip(0, 255).astype(np.uint8))


def _along(direction: NDArray[np.float64], vectors: Floats) -> Floats:
    along: Floats = np.einsum("k,kn->n", direction.astype(np.float32), vectors)
    return along


def _matte(fragments: Fragments, sunlit: Floats, skylit: Floats, towards: NDArray[np.float64]) -> Floats:
    """Each fragment's light times its share of the pixel, and that share: (4, n)."""
    normals = fragments.places[3:]
    open_sky = np.minimum((skylit + 0.08) / (0.58 + 0.5 * normals[2]), 1)
    fill = 0.4 + 0.45 * _along(towards, normals) + 1.25 * open_sky * np.minimum(1 - normals[2], 1)
    lit = fragments.colours.copy()
    for channel in range(3):
        lit[channel] *= _SUNLIGHT[channel] * sunlit + _SKYLIGHT[channel] * skylit + _FILL[channel] * fill
    return lit


def _gleam(places: Floats, sunlit: Floats, skylit: Floats, halfway: NDArray[np.float64]) -> Floats:
    """The satin highlight of steel."""
    mirror = _along(halfway / (math.hypot(*halfway) + 1e-9), places[3:])
    gleam: Floats = 0.2 * np.exp(12 * (mirror - 1)) * sunlit + 0.01 * skylit
    return gleam


def _haze(model: Model, places: Floats, towards: NDArray[np.float64]) -> Floats:
    reach = _along(towards, model.outline.T.astype(np.float32))
    behind = (reach.max() - _along(towards, places[:3])) / max(np.ptp(reach), np.float32(1))
    haze: Floats = _HAZE * behind * behind
    return haze


@loose_kernel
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
            tone = int(shade[y, x] * _TONES)
            red, green = red + bare * ground[tone, 0], green + bare * ground[tone, 1]
            blue += bare * ground[tone, 2]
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
