"""Pictures of a picture's parts: laid over it, drawn apart, and as a graph of their connections."""

import cv2
import numpy as np
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.path import Path
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from parti.images.parts import Parts, connections, part_measures
from parti.images.sheet import ACCENT, INK, INNER, MARGIN, PAPER, TOP, Sheet, faded, fitted

_PALETTE = ("#c8553a", "#2f6690", "#e0a73c", "#5f8f6b", "#8a5a83", "#6fb0b8", "#e58f72", "#44506b", "#b3b55f")
_SHRUNK = 0.62
_LISTED = 10
_FINER = 3  # outlines are traced on a finer grid, so that they show no stair steps


def overlay(picture: Image.Image, parts: Parts, finder: str) -> bytes:
    """Each part washed in a colour over the picture, small ones above large ones."""
    box = fitted(picture.size)
    caption = f"The regions that {finder.upper()} tells apart. Colours only separate neighbours."
    sheet = Sheet("Parts", caption, box[3], _figures(parts, finder))
    sheet.paste(box, faded(picture, 0.6))
    order = np.argsort(-parts.areas, kind="stable")
    colours = to_rgba_array(_PALETTE)[_colouring(parts, order)[order]]
    washes = PathCollection(
        [_outline(parts.region(index)) for index in order],
        facecolors=colours * [1, 1, 1, 0.52],
        edgecolors=colours * [0.62, 0.62, 0.62, 1],
        linewidths=1.3,
        joinstyle="round",
    )
    sheet.view(box, parts.shape).add_collection(washes, autolim=False)
    return sheet.png()


def scaled(picture: Image.Image, parts: Parts, finder: str) -> bytes:
    """Each part cut out and shrunk about its centre, and under that the largest, brought to one size."""
    box = fitted(picture.size)
    cell = INNER // _LISTED
    caption = f"Each {finder.upper()} part shrunk about its centre. Below, the largest, with their areas."
    sheet = Sheet("Scaled parts", caption, box[3] + cell + 60, _figures(parts, finder))
    shown = picture.resize((round(box[2]), round(box[3])), Image.Resampling.LANCZOS)
    page = faded(shown, 0.07)
    scale = np.divide(shown.size, parts.shape[::-1])
    for place, index in enumerate(np.argsort(-parts.areas, kind="stable")):
        piece, corner = _cut_out(shown, parts.region(index), scale)
        centre = (parts.centres[index] + 0.5) * scale
        _drop(page, _resized(piece, _SHRUNK), centre + (corner - centre) * _SHRUNK)
        if place < _LISTED:
            small = _resized(piece, (cell - 28) / max(piece.size))
            tile = Image.new("RGB", (cell, cell), PAPER)
            _drop(tile, small, (cell - np.array(small.size)) / 2)
            left, top = MARGIN + place * cell, TOP + box[3] + 34
            sheet.paste((left, top, cell, cell), tile)
            share = parts.areas[index] / np.prod(parts.shape)
            sheet.text(left + cell / 2, top + cell + 20, f"{share:.1%}", size=16, ha="center")
    sheet.paste(box, page)
    return sheet.png()


def graph(picture: Image.Image, parts: Parts, finder: str) -> bytes:
    """A dot at the centre of each part, and a line for each connection."""
    box = fitted(picture.size)
    caption = (
        f"A dot for each {finder.upper()} part, sized by its area. A line joins two that neighbour or touch."
    )
    sheet = Sheet("Connectivity", caption, box[3], _figures(parts, finder))
    sheet.paste(box, faded(picture, 0.3))
    view = sheet.view(box, parts.shape)
    centres, pairs = parts.centres + 0.5, connections(parts)
    outlines = [_outline(parts.region(index)) for index in range(len(parts))]
    view.add_collection(
        PathCollection(outlines, facecolors="none", edgecolors=INK, linewidths=0.7, alpha=0.22), autolim=False
    )
    strength = float(np.clip(14 / np.sqrt(len(pairs) + 1), 0.2, 0.85))
    lines = LineCollection(list(centres[pairs]), colors=INK, linewidths=0.6 + strength, alpha=strength)
    view.add_collection(lines, autolim=False)
    order = np.argsort(-parts.areas, kind="stable")
    sizes = 24 + 2200 * np.sqrt(parts.areas[order] / np.prod(parts.shape))
    x, y = centres[order].T
    view.scatter(x, y, s=sizes, color=ACCENT, edgecolors="white", linewidths=1.6, zorder=3)
    return sheet.png()


def _figures(parts: Parts, finder: str) -> list[tuple[str, str]]:
    count, joined, length, measure = part_measures(parts, finder).values()
    return [
        (f"{count:,.0f}", "parts"),
        (f"{joined:,.0f}", "connections"),
        (f"{length:.3f}", "mean connection length"),
        (f"{measure:.3f}", "aesthetic measure"),
    ]


def _colouring(parts: Parts, order: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each part, the colour least used by the parts that it touches, and then least used overall."""
    touching = np.zeros((len(parts), len(parts)), bool)
    touching[tuple(connections(parts).T)] = True
    touching |= touching.T
    used = np.zeros((len(parts), len(_PALETTE)))
    for index in order:
        used[index, np.argmin(used[touching[index]].sum(axis=0) + used.mean(axis=0))] = 1
    return np.asarray(used.argmax(axis=1))


def _stencil(region: NDArray[np.int32]) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """A part's softened mask within its bounds, and the x and y of that mask's corner."""
    corner = region.min(axis=0) - 2
    x, y = (region - corner).T
    mask = np.zeros((y.max() + 3, x.max() + 3), np.uint8)
    mask[y, x] = 255
    return np.asarray(cv2.GaussianBlur(mask, (0, 0), 0.8), np.uint8), corner


def _outline(region: NDArray[np.int32]) -> Path:
    mask, corner = _stencil(region)
    fine = cv2.resize(mask, None, fx=_FINER, fy=_FINER, interpolation=cv2.INTER_CUBIC) > 105
    rings = cv2.findContours(fine.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)[0]
    points = [cv2.approxPolyDP(ring, 0.9, True)[:, 0] for ring in rings]
    return Path.make_compound_path(
        *(Path((np.vstack([ring, ring[:1]]) + 0.5) / _FINER + corner, closed=True) for ring in points)
    )


def _cut_out(
    shown: Image.Image, region: NDArray[np.int32], scale: NDArray[np.float64]
) -> tuple[Image.Image, NDArray[np.float64]]:
    mask, corner = _stencil(region)
    start = np.rint(corner * scale)
    end = np.maximum(np.rint((corner + mask.shape[::-1]) * scale), start + 1)
    piece = shown.crop((*start, *end))
    edge = Image.fromarray(mask).resize(piece.size, Image.Resampling.BICUBIC)
    piece.putalpha(edge.point(lambda level: min(255, max(0, 5 * (level - 110)))))
    return piece, start


def _resized(piece: Image.Image, factor: float) -> Image.Image:
    return piece.resize((max(1, round(piece.width * factor)), max(1, round(piece.height * factor))))


def _drop(page: Image.Image, piece: Image.Image, corner: NDArray[np.float64]) -> None:
    """Lay a cut-out on the page with a slight shadow, so that white parts show too."""
    left, top = np.rint(corner).astype(int).tolist()
    shadow = Image.new("L", (piece.width + 24, piece.height + 24))
    shadow.paste(120, (12, 12), piece)
    page.paste(INK, (left - 11, top - 10), shadow.filter(ImageFilter.GaussianBlur(3)))
    page.paste(piece, (left, top), piece)
