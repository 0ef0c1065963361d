"""Plans, sections and the X-ray, drawn straight from the voxels."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from parti.buildings.cutaway import CUT_HEIGHT, POCHE
from parti.buildings.floors import Floors
from parti.buildings.volume import CIRCULATION, MODEL_COLOURS, WALL, Labels, Volume

PAPER = (246, 244, 238)
_CUT_COLOURS = np.array([PAPER, POCHE, POCHE, MODEL_COLOURS[3], (112, 146, 162)], np.float32)
_SEEN_COLOURS = np.array(
    [PAPER, (226, 222, 214), (255, 254, 251), (240, 178, 156), (208, 221, 226)], np.float32
)
_MARGIN = 70
Size = tuple[int, int]


def plan(volume: Volume, level: int, title: str, size: Size = (1200, 900)) -> Image.Image:
    """The plan cut 1.2 m above the floor at voxel `level`, with what lies up to a storey below it."""
    cut = min(level + volume.voxels(CUT_HEIGHT), volume.labels.shape[2]) - 1
    behind = volume.labels[:, :, max(0, level - volume.voxels(2.4)) : cut + 1][:, :, ::-1]
    return _drawing(behind, volume.pitch, title, size)


def plan_extent(volume: Volume, size: Size = (1200, 900)) -> tuple[float, ...]:
    """The x0, y0, x1 and y1, in the volume's metres, that the whole picture of a plan covers."""
    scale, (_, high), (left, top) = _placed(volume.labels.shape[0] + 2, volume.labels.shape[1] + 2, size)
    corners = np.array([(-left, top + high - size[1]), (size[0] - left, top + high)]) / scale - 1
    return tuple((volume.origin[:2] + volume.pitch * corners).ravel().tolist())


def section(volume: Volume, axis: int, at: int, title: str, size: Size = (1200, 900)) -> Image.Image:
    """The section across `axis` (0 or 1) at voxel `at`, looking towards higher coordinates."""
    behind = volume.labels[:, at:].swapaxes(1, 2) if axis else np.moveaxis(volume.labels[at:, ::-1], 0, 2)
    return _drawing(behind, volume.pitch, title, size)


def telling_cuts(volume: Volume, floors: Floors) -> list[tuple[int, int]]:
    """For each axis, the section that shows most room and stair and least wall; the more telling first."""
    labels, found = volume.labels, []
    stairs, walls = ((labels == label).sum(axis=2) for label in (CIRCULATION, WALL))
    for axis, place in enumerate((floors.x, floors.y)):
        room = np.bincount(place, np.maximum(floors.height, volume.voxels(2.4)), labels.shape[axis])
        if not floors.levels:
            room = np.count_nonzero(labels.any(axis=2), axis=1 - axis).astype(np.float64)
        stair = stairs.sum(axis=1 - axis)
        scores = room * (1 + 1.5 * stair / max(stairs.sum(axis=0).max(), stairs.sum(axis=1).max(), 1))
        scores -= 2 * walls.sum(axis=1 - axis) * bool(floors.levels)
        padded = np.pad(scores, 1, mode="edge")
        scores = np.minimum(scores, np.minimum(padded[:-2], padded[2:]))  # not along a railing
        scores = scores - 0.01 * np.abs(np.arange(len(scores)) - len(scores) / 2)
        found.append((-scores.max(), axis, int(scores.argmax())))
    return [(axis, at) for _, axis, at in sorted(found)]


def contact_sheet(pictures: Sequence[Image.Image], captions: Sequence[str], columns: int = 8) -> Image.Image:
    """Pictures of one size in rows, each over its caption."""
    width, height = pictures[0].width, pictures[0].height + 22
    columns = min(columns, len(pictures))
    sheet = Image.new("RGB", (columns * width, -(-len(pictures) // columns) * height), PAPER)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(12)
    for index, (picture, caption) in enumerate(zip(pictures, captions, strict=True)):
        left, top = index % columns * width, index // columns * height
        sheet.paste(picture, (left, top))
        short = caption if len(caption) * 6.5 < width else "..." + caption[-int(width / 6.5) + 3 :]
        pen.text((left + width / 2, top + picture.height + 3), short, POCHE, font, "ma")
    return sheet


def _drawing(behind: Labels, pitch: float, title: str, size: Size) -> Image.Image:
    """`behind[right, up, depth]` starts at the cut. Cut material is solid; what is beyond fades, outlined."""
    view = np.pad(behind.transpose(1, 0, 2)[::-1], ((1, 1), (1, 1), (0, 0)))
    depth = (view > 0).argmax(axis=2)
    label = np.take_along_axis(view, depth[..., None], axis=2)[..., 0]
    is_cut = (depth == 0) & (label > 0)
    fade = (1 - np.exp(-depth * pitch / 14))[..., None]
    colours = np.where(
        is_cut[..., None], _CUT_COLOURS[label], _SEEN_COLOURS[label] * (1 - fade) + fade * PAPER
    )
    scale, shown, corner = _placed(label.shape[1], label.shape[0], size)
    zoom = max(2, math.ceil(2 * scale))
    pixels = _enlarged(colours.astype(np.uint8), zoom)
    steps = _enlarged(np.where(label > 0, depth, -1).astype(np.int32), zoom)
    edges = (steps != np.roll(steps, 2, 0)) | (steps != np.roll(steps, 2, 1))
    pixels[edges & ~_enlarged(is_cut, zoom)] = (158, 152, 146)
    page = Image.new("RGB", size, PAPER)
    page.paste(Image.fromarray(pixels).resize(shown, Image.Resampling.BOX), corner)
    _title_block(page, title, scale / pitch)
    return page


def _placed(across: int, up: int, size: Size) -> tuple[float, Size, Size]:
    """For a drawing of so many voxels: pixels to a voxel, its size on the page, and its top left corner."""
    scale = min((size[0] - 2 * _MARGIN) / across, (size[1] - 2.5 * _MARGIN) / up)
    shown = max(1, round(across * scale)), max(1, round(up * scale))
    return scale, shown, ((size[0] - shown[0]) // 2, (size[1] - shown[1]) // 2 - _MARGIN // 4)


def _enlarged(image: NDArray[Any], zoom: int) -> NDArray[Any]:
    return image.repeat(zoom, axis=0).repeat(zoom, axis=1)


def _title_block(page: Image.Image, title: str, per_metre: float) -> None:
    pen, font, base = ImageDraw.Draw(page), ImageFont.load_default(18), page.height - _MARGIN * 0.55
    pen.text((_MARGIN, base), title, POCHE, font, "ls")
    most = page.width / 5 / per_metre
    power = 10 ** math.floor(math.log10(most))
    metres = max(step * power for step in (1, 2, 5) if step * power <= most * 1.001)
    right, length = page.width - _MARGIN, metres * per_metre
    for part in range(5):
        box = right - length * (part + 1) / 5, base - 7, right - length * part / 5, base - 1
        pen.rectangle(box, PAPER if part % 2 else POCHE, POCHE)
    pen.text((right - length - 10, base), f"{metres:g} m", POCHE, font, "rs")
