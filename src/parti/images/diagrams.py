"""Pictures of depth bands, box counts, the subject, and of how well a predictor did."""

from collections.abc import Mapping

import cv2
import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.ticker import NullLocator
from numpy.typing import NDArray
from PIL import Image

from parti.images import fractal
from parti.images.evaluation import Errors
from parti.images.sheet import ACCENT, BLUE, INK, MARGIN, PAPER, SOFT, TOP, WIDTH, Sheet, fitted

_BANDS = {"near": "#c8553a", "mid": "#e6b85c", "far": "#5b8bab"}
_COUNTS = (1, 3, 10, 30, 100, 300, 1000, 3000)
_GRIDS_SHOWN = (56, 28, 14)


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
    _, _, width, height = fitted(grey.shape[::-1], 390, 260)
    pitch = max(width, 190) + 24  # room for the words under a narrow picture
    body = max(700, len(_GRIDS_SHOWN) * (height + 56))
    sheet = Sheet("Box counting", caption, body, figures)
    chart = sheet.chart(
        (1040, TOP + 10, 480, body - 110), "Side of a box, in pixels", "Boxes that hold a mark"
    )
    chart.set(xscale="log", yscale="log", xlim=(100, 7.5))
    for column, ((name, count), colour) in enumerate(zip(counted.items(), (BLUE, ACCENT), strict=True)):
        if len(count.sides) == 0:
            sheet.text(MARGIN + column * pitch, TOP + 30, f"No {name}.", size=17)
            continue
        for row, side in enumerate(_GRIDS_SHOWN):
            left, top = MARGIN + column * pitch, TOP + row * (height + 56)
            boxes, held = _boxes(marks[name], side, colour)
            sheet.paste((left, top, width, height), boxes)
            sheet.text(left, top + height + 28, f"{held:,} boxes of {side} px", size=17)
        fit = np.polyfit(np.log(count.sides), np.log(count.counts), 1)
        chart.plot(count.sides, np.exp(np.polyval(fit, np.log(count.sides))), color=colour, linewidth=2)
        label = f"{name.capitalize()}, slope {count.dimension:.2f}"
        chart.plot(
            count.sides, count.counts, "o", ms=15 - 5 * column, color=colour, mec=PAPER, mew=1.5, label=label
        )
    chart.set_xticks([64, 32, 16, 8], ["64", "32", "16", "8"])
    chart.set_yticks(_COUNTS, [f"{count:,}" for count in _COUNTS])
    chart.set_ylim(
        min([25, *(0.7 * count.counts[0] for count in counted.values() if len(count.counts))]), 3_000
    )
    for axis in (chart.xaxis, chart.yaxis):
        axis.set_minor_locator(NullLocator())
    if chart.lines:
        chart.legend(loc="upper left", frameon=False, fontsize=18, labelcolor=INK, handletextpad=0.2)
    return sheet.png()


def _boxes(marks: NDArray[np.bool_], side: int, colour: str) -> tuple[Image.Image, int]:
    """The marks over the boxes of one grid that hold them, and the number of those boxes."""
    rows, columns = (np.arange(length) for length in marks.shape)
    held = np.logical_or.reduceat(np.logical_or.reduceat(marks, rows[::side], 0), columns[::side], 1)
    boxes = held[rows // side][:, columns // side] & np.outer(rows % side > 0, columns % side > 0)
    ink = np.where(marks, 0.85, 0.27 * boxes)[..., None]
    page = 255 + ink * 255 * (to_rgba_array(colour)[0, :3] - 1)
    return Image.fromarray(page.astype(np.uint8)), int(held.sum())


def predicted_against_real(
    title: str,
    real: NDArray[np.float64],
    predicted: NDArray[np.float64],
    mean: float,
    test: Errors,
    baseline: Errors,
) -> bytes:
    """Unseen pictures' predictions against their ratings, with the line of always guessing `mean`."""
    figures = [
        (
            "–" if ours is None else format(ours, form) + unit,
            label if guessed is None else f"{label} (the mean: {guessed:{form}}{unit})",
        )
        for label, form, unit, ours, guessed in (
            ("RMSE", ".3g", "", test.rmse, baseline.rmse),
            ("R²", ".2f", "", test.r2, baseline.r2),
            ("accuracy", ".0f", "%", test.accuracy, baseline.accuracy),
            ("Spearman", ".2f", "", test.spearman, baseline.spearman),
        )
    ]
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
