"""The plots of a parameter search: errors and training time by width, activation pair and depth."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from parti.taste.paper_network import ACTIVATIONS, RUNS
from parti.taste.paper_search import Errors, SearchResult, Trial, best_of

_INK, _QUIET, _FAINT, _ACCENT, _BLUE = "#22252a", "#6d727a", "#e8e6e1", "#c8502d", "#2f6690"
_SERIES = {"Training": "#a9adb3", "Validation": _BLUE, "Test": _ACCENT}
_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "text.color": _INK,
    "text.parse_math": False,  # a criterion is the user's own text
    "axes.edgecolor": _QUIET,
    "axes.labelcolor": _QUIET,
    "axes.labelpad": 8,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titlepad": 12,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "grid.color": _FAINT,
    "xtick.color": _QUIET,
    "ytick.color": _QUIET,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.major.pad": 6,
    "legend.frameon": False,
}


def plots(criterion: str, result: SearchResult) -> dict[str, bytes]:
    """PNG files by their subject: "neurons", "activations" and "layers"."""
    title = criterion[:1].upper() + criterion[1:60]
    runs = f"Means of {RUNS} runs on {result.scored} designs, scores scaled to 0–1."
    bands = f"{runs} Bands span one standard error."
    wide, deep = result.widths[0].setting, result.depths[0].setting
    with rc_context(_STYLE):
        neurons = _page(f"{title}: hidden neurons", f"Two layers, {wide.first} then {wide.second}. {bands}")
        counts = [trial.setting.neurons for trial in result.widths]
        _draw_sweep(neurons, "Neurons per hidden layer", counts, result.widths, result.baseline)

        note = f"Two layers of {deep.neurons}. {runs} Predicting the mean gives {result.baseline.test:.4f}."
        activations = _page(f"{title}: activation functions", note)
        _draw_grids(activations, result.activations)

        note = f"{deep.neurons} neurons, {deep.first} then {deep.second}. {bands}"
        layers = _page(f"{title}: hidden layers", note)
        counts = [trial.setting.layers for trial in result.depths]
        _draw_sweep(layers, "Hidden layers", counts, result.depths, result.depth_baseline)
        return {"neurons": _png(neurons), "activations": _png(activations), "layers": _png(layers)}


def _page(title: str, note: str) -> Figure:
    figure = Figure(figsize=(11, 5.2))
    figure.text(0.04, 0.925, title, size=16, weight="bold")
    figure.text(0.04, 0.87, note, color=_QUIET)
    return figure


def _png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=160)
    return buffer.getvalue()


def _draw_sweep(
    figure: Figure, label: str, counts: Sequence[int], trials: Sequence[Trial], baseline: Errors
) -> None:
    margins = {"left": 0.08, "right": 0.96, "top": 0.76, "bottom": 0.19, "wspace": 0.1}
    errors, times = figure.subplots(1, 2, width_ratios=(3, 2), gridspec_kw=margins)
    places, chosen = np.arange(len(trials)), [trial is best_of(trials) for trial in trials]
    means = np.array([trial.errors for trial in trials]).T
    bands = np.array([trial.standard_errors for trial in trials]).T
    for (name, colour), mean, band in zip(_SERIES.items(), means, bands, strict=True):
        errors.fill_between(places, mean - band, mean + band, color=colour, alpha=0.12, linewidth=0)
        errors.plot(places, mean, "o-", color=colour, markersize=4, linewidth=1.8, label=name)
    errors.axhline(baseline.test, color=_INK, linewidth=1, linestyle=(0, (4, 3)), label="Predict the mean")
    errors.scatter(places[chosen], means[1][chosen], 150, "none", edgecolors=_INK, zorder=3, label="Chosen")
    errors.set_ylim(0, 1.08 * max((means + bands).max(), baseline.test))
    errors.grid(axis="y")
    errors.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=5, fontsize=9, handletextpad=0.5)
    errors.set_title("Mean squared error")

    colours = [_BLUE if flag else _SERIES["Training"] for flag in chosen]
    bars = times.bar(places, [1000 * trial.seconds for trial in trials], 0.62, color=colours)
    times.bar_label(bars, fmt="{:,.0f}", padding=3, size=8.5, color=_QUIET)
    times.set_title("Training time (ms)")
    times.margins(y=0.08)
    times.set_yticks([])
    for axes in (errors, times):
        axes.set_xticks(places, [str(count) for count in counts], size=9)
        axes.set(xlabel=label, xlim=(-0.5, len(trials) - 0.5))


def _draw_grids(figure: Figure, trials: Sequence[Trial]) -> None:
    margins = {"left": 0.115, "right": 0.96, "top": 0.74, "bottom": 0.13, "wspace": 0.42}
    test, validation, times = figure.subplots(1, 3, gridspec_kw=margins)
    _draw_grid(test, "Test MSE", [trial.errors.test for trial in trials], "{:.4f}", _ACCENT)
    title = "Validation MSE (lowest boxed)"
    _draw_grid(validation, title, [trial.errors.validation for trial in trials], "{:.4f}", _BLUE)
    _draw_grid(times, "Training time (ms)", [1000 * trial.seconds for trial in trials], "{:,.0f}", _QUIET)
    test.set_ylabel("First layer")
    best = best_of(trials).setting
    corner = ACTIVATIONS.index(best.second) + 0.03, ACTIVATIONS.index(best.first) + 0.03
    validation.add_patch(Rectangle(corner, 0.94, 0.94, fill=False, edgecolor=_INK, linewidth=1.8))


def _draw_grid(axes: Axes, title: str, values: Sequence[float], style: str, colour: str) -> None:
    size = len(ACTIVATIONS)
    grid = np.reshape(values, (size, size))
    # Shades span at least half the lowest value, so that noise does not look like a difference.
    low, high = grid.min(), max(grid.max(), 1.5 * grid.min(), 1e-9)
    shades = LinearSegmentedColormap.from_list(title, ["#f7f5f1", colour])
    axes.pcolormesh(grid, cmap=shades, vmin=low, vmax=high, edgecolors="white", linewidth=3)
    for (row, column), value in np.ndenumerate(grid):
        ink = "white" if value > low + 0.65 * (high - low) else _INK
        axes.text(column + 0.5, row + 0.5, style.format(value), ha="center", va="center", color=ink)
    axes.set_xticks(np.arange(size) + 0.5, ACTIVATIONS)
    axes.set_yticks(np.arange(size) + 0.5, ACTIVATIONS)
    axes.set(title=title, xlabel="Second layer", ylim=(size, 0))
    axes.spines["bottom"].set_visible(False)
