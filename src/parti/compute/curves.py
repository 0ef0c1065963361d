"""Loss curves as a picture."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

_COLOURS = ("#2f5d7c", "#d6603e", "#5f8a5b", "#8a6d9c", "#b8962e", "#555555")
_POINTS = 200


def draw_curves(history: Mapping[str, Sequence[float]], title: str = "") -> Image.Image:
    """Each curve's values by step, from step 1, with NaN where it has none.

    A long curve is drawn as the means of 200 stretches, in a band that holds 80% of each stretch's values.
    """
    figure = Figure(figsize=(9, 4), dpi=120, layout="constrained")
    canvas, axes = FigureCanvasAgg(figure), figure.add_subplot()
    for number, (name, curve) in enumerate(history.items()):
        values, colour = np.asarray(curve, np.float64), _COLOURS[number % len(_COLOURS)]
        known = np.flatnonzero(np.isfinite(values))
        if not len(known):
            continue
        stretches = np.array_split(known, min(len(known), _POINTS))
        steps = [stretch.mean() + 1 for stretch in stretches]
        low, high = np.transpose([np.percentile(values[stretch], (10, 90)) for stretch in stretches])
        means = [values[stretch].mean() for stretch in stretches]
        axes.fill_between(steps, low, high, color=colour, alpha=0.18, linewidth=0)
        axes.plot(steps, means, color=colour, label=name, marker="." if len(known) < 30 else "")
    axes.set(xlabel="step", ylabel="loss")
    axes.set_title(title, loc="left", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    if axes.lines:
        axes.legend(frameon=False)
    canvas.draw()  # type: ignore[no-untyped-call]
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]
