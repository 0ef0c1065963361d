"""Pictures of depth bands, box counts, the subject, and of how well a predictor did."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.ticker import NullLocator
from numpy.typing import NDArray
from PIL import Image

from parti.images import fractal
from parti.images.sheet import ACCENT, BLUE, INK, MARGIN, PAPER, SOFT, TOP, WIDTH, Sheet, fitted

_BANDS = {"near": "#c8553a", "mid": "#e6b85c", "far": "#5b8bab"}
_GRIDS_SHOWN = 3


def depth_bands(picture: Image.Image, bands: NDArray[np.uint8], shares: Mapping[str, float]) -> bytes:
    """The picture tinted by band, over a bar of their shares. Pixels in no band (3) stay white."""
    box = fitted(picture.size)
    figures = [(f"{shares[f'depth_{name}']:.0f}%", name) for name in _BANDS]
    caption = "The picture's own range of depth, as ZoeDepth estimates it, cut in three."
    sheet = Sheet("Depth bands", caption, box[3] + 50, figures)
    size = round(box[2]), round(box[3])
    colours = to_rgba_array([*_BANDS.values(), "white"])[:, :3].astype(np.float32)
    soft = [cv2.GaussianBlur((bands == band).astype(np.float32), (0, 0), 1) for band in range(len(colours))]
    fine = np.argmax([cv2.resize(band, size, interpolation=cv2.INTER_CUBIC) for band in soft], axis=0)
    light = (
        np.asarray(picture.convert("L").resize(size, Image.Resampling.LANCZOS), np.float32)[..., None] / 255
    )
    tinted = colours[fine] * (0.45 + 0.55 * light) + 0.3 * light**2 * (1 - colours[fine])
    seams = cv2.morphologyEx(fine.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((2, 2))) > 0
    line = cv2.GaussianBlur(seams.astype(np.float32), (0, 0), 0.7)[..., None]
    sheet.paste(box, Image.fromarray(np.rint(255 * (tinted + (1 - tinted) * line)).astype(np.uint8)))
    bar = sheet.view((MARGIN, TOP + box[3] + 32, WIDTH - 2 * MARGIN, 18), (1, 100))
    widths = [shares[f"depth_{name}"] for name in _BANDS]
    bar.barh(0.5, widths, 1, np.cumsum([0, *widths[:-1]]), color=list(_BANDS.values()))
    for place, colour in enumerate(_BANDS.values()):
        sheet.text(
            MARGIN + place * (WIDTH - 2 * MARGIN) / 4 + 52, sheet.height - 62, "●", size=20, color=colour
        )
    return sheet.png()


def subject(picture: Image.Image, kept: NDArray[np.bool_] | None) -> bytes:
    """What is measured when the sky or background is left out."""
    box = fitted(picture.size)
    share = 1.0 if kept is None else float(kept.mean())
    caption = "What is measured when the sky or background is left out. The hatched area does not count."
    sheet = Sheet("Subject", caption, box[3], [(f"{share:.0%}", "subject"), (f"{1 - share:.0%}", "left out")])
    shown = picture.resize((round(box[2]), round(box[3])), Image.Resampling.LANCZOS)
    if kept is not None:
        stripes = np.add.outer(np.arange(shown.height), np.arange(shown.width)) % 14 < 2
        hatch = Image.new("RGB", shown.size, "white")
        hatch.paste("#dcb3a6", mask=Image.fromarray(stripes))
        mask = Image.fromarray(kept).convert("L").resize(shown.size, Image.Resampling.BICUBIC)
        shown = Image.composite(shown, hatch, mask)
    sheet.paste(box, shown)
    return sheet.png()


def box_counts(grey: NDArray[np.uint8]) -> bytes:
    """The figure and the edges under three grids each, and the plot whose slopes are their dimensions."""
    marks = {"figure": fractal.figure(grey), "edges": fractal.edges(grey)}
    counted = {name: fractal.BoxCount(found) for name, found in marks.items()}
    names = {"figure": "fractal dimension", "edges": "edge fractal dimension"}
    figures = [(f"{count.dimension:.2f}", names[name]) for name, count in counted.items()]
    caption = "The faster the count of boxes grows as they shrink, the more fully the plane is filled."
    _, _, width, height = fitted(grey.shape[::-1], 390, 260)  # type: ignore[arg-type]
    body = max(700, _GRIDS_SHOWN * (height + 56))
    sheet = Sheet("Box counting", caption, body, figures)
    chart = sheet.chart(
        (1040, TOP + 10, 480, body - 110), "Side of a box, in pixels", "Boxes that hold a mark"
    )
    chart.set(xscale="log", yscale="log", xlim=(80, 3.2))
    for column, ((name, count), colour) in enumerate(zip(counted.items(), (BLUE, ACCENT), strict=True)):
        if len(count.sides) < 2:
            sheet.text(MARGIN + column * 414, TOP + 30, f"No {name} to count.", size=20)
            continue
        for row, grid in enumerate(np.linspace(0, 0.75 * (len(count.sides) - 1), _GRIDS_SHOWN).astype(int)):
            left, top = MARGIN + column * 414, TOP + row * (height + 56)
            boxes = _boxes(marks[name], count, count.sides[grid], colour)
            sheet.paste((left, top, width, height), boxes)
            sheet.text(left, top + height + 28, f"{name.capitalize()}: {count.counts[grid]:,} boxes", size=17)
        fit = np.polyfit(np.log(count.sides), np.log(count.counts), 1)
        chart.plot(count.sides, np.exp(np.polyval(fit, np.log(count.sides))), color=colour, linewidth=2)
        label = f"{name.capitalize()}, slope {count.dimension:.2f}"
        chart.plot(count.sides, count.counts, "o", ms=11, color=colour, mec=PAPER, mew=1.5, label=label)
    chart.set_xticks([64, 32, 16, 8, 4], ["64", "32", "16", "8", "4"])
    chart.set_yticks([1, 10, 100, 1000, 10_000], ["1", "10", "100", "1,000", "10,000"])
    chart.set_ylim(
        min([30, *(0.7 * count.counts[0] for count in counted.values() if len(count.counts))]), 15_000
    )
    for axis in (chart.xaxis, chart.yaxis):
        axis.set_minor_locator(NullLocator())
    if chart.lines:
        chart.legend(loc="upper left", frameon=False, fontsize=18, labelcolor=INK, handletextpad=0.2)
    return sheet.png()


def _boxes(marks: NDArray[np.bool_], count: fractal.BoxCount, side: float, colour: str) -> Image.Image:
    """The marks over the boxes that hold them, at twice their size so that the grid's lines are fine."""
    page = np.full((2 * marks.shape[0], 2 * marks.shape[1], 3), 255, np.uint8)
    ink = 255 * to_rgba_array(colour)[0, :3]
    rows, columns, held = count.grid(side)
    for row, column in np.argwhere(held):
        page[
            2 * rows[row] + 1 : 2 * rows[row + 1] - 1, 2 * columns[column] + 1 : 2 * columns[column + 1] - 1
        ] = 255 + 0.3 * (ink - 255)
    large = marks.repeat(2, axis=0).repeat(2, axis=1)
    page[large] = 0.2 * page[large] + 0.8 * ink
    return Image.fromarray(page)


def predicted_against_real(
    title: str,
    real: NDArray[np.float64],
    predicted: NDArray[np.float64],
    mean: float,
    figures: Sequence[tuple[str, str]],
) -> bytes:
    """Unseen pictures' predictions against their ratings, with the line of always guessing `mean`."""
    sheet = Sheet(
        title,
        f"{len(real):,} pictures that training never saw. A perfect predictor lies on the diagonal.",
        980,
        figures,
    )
    chart = sheet.chart(
        (MARGIN + 100, TOP + 10, WIDTH - 2 * MARGIN - 100, 880), "Real rating", "Predicted rating"
    )
    low, high = min(real.min(), predicted.min(), mean), max(real.max(), predicted.max(), mean)
    limits = low - 0.04 * (high - low) - 1e-9, high + 0.04 * (high - low) + 1e-9
    chart.set(xlim=limits, ylim=limits)
    chart.plot(limits, limits, color=INK, linewidth=1.5, label="Perfect")
    chart.axhline(mean, color=SOFT, linewidth=1.5, dashes=(5, 4), label="Predicting the mean")
    size = float(np.clip(2200 / np.sqrt(len(real)), 16, 220))
    chart.scatter(
        real, predicted, s=size, color=ACCENT, alpha=0.7, edgecolors=PAPER, linewidths=0.8, zorder=3
    )
    chart.legend(loc="upper left", frameon=False, fontsize=19, labelcolor=INK)
    return sheet.png()
