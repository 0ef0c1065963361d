"""The page that every picture of an analysis is laid out on. Positions are pixels from the top left."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from PIL.PngImagePlugin import PngInfo

PAPER, INK, SOFT, LINE, ACCENT, BLUE = "#f7f5f0", "#1d1d1b", "#6b6860", "#dfdbd1", "#b8452b", "#2f5d7c"
WIDTH, MARGIN, TOP = 1600, 80, 190
INNER = WIDTH - 2 * MARGIN
Box = tuple[float, float, float, float]  # left, top, width, height
_FOOT = 190
_DPI = 72  # so that a point is a pixel
_SIGNATURE = "Software", "Parti analysis"
_SERIF = "STIXGeneral"  # ships with Matplotlib, so sheets look the same everywhere


class Sheet:
    """A title, a body `height` pixels high, and a row of figures under it."""

    def __init__(self, title: str, caption: str, height: float, figures: Sequence[tuple[str, str]]) -> None:
        self.height = round(TOP + height + _FOOT)
        self._figure = Figure((WIDTH / _DPI, self.height / _DPI), _DPI, facecolor=PAPER)
        self._canvas = FigureCanvasAgg(self._figure)
        self.text(MARGIN, 102, title, size=54, color=INK, family=_SERIF)
        self.text(MARGIN, 146, caption, size=20)
        pitch = INNER / max(4, len(figures))
        for place, (value, label) in enumerate(figures):
            left = MARGIN + place * pitch
            self.text(left, self.height - 98, value, size=50, color=INK, family=_SERIF)
            self.text(left, self.height - 62, label, size=18)

    def text(self, left: float, baseline: float, words: str, **style: Any) -> None:
        """Write words exactly as they are given."""
        style.setdefault("color", SOFT)
        self._figure.text(left / WIDTH, 1 - baseline / self.height, words, parse_math=False, **style)

    def view(self, box: Box, shape: tuple[int, ...]) -> Axes:
        """A frameless area whose coordinates are the columns and rows of a picture of `shape`."""
        axes = self._axes(box)
        axes.set(xlim=(0, shape[1]), ylim=(shape[0], 0), autoscale_on=False)
        axes.set_axis_off()
        return axes

    def paste(self, box: Box, picture: Image.Image) -> None:
        """Put a picture in a box, under whatever is drawn there."""
        left, top, width, height = map(round, box)
        pixels = np.asarray(picture.resize((width, height), Image.Resampling.LANCZOS))
        self._figure.figimage(pixels, left, self.height - top - height, zorder=-1)

    def chart(self, box: Box, across: str, up: str) -> Axes:
        """Quiet axes for a plot."""
        axes = self._axes(box)
        axes.set_facecolor("none")
        axes.spines[:].set_visible(False)
        axes.grid(color=LINE, linewidth=1.2)
        axes.set_axisbelow(True)
        axes.tick_params(which="both", length=0, labelsize=18, labelcolor=SOFT, pad=12)
        axes.set_xlabel(across, size=19, color=SOFT, labelpad=14, parse_math=False)
        axes.set_ylabel(up, size=19, color=SOFT, labelpad=14, parse_math=False)
        return axes

    def png(self) -> bytes:
        """The finished sheet."""
        self._canvas.draw()  # type: ignore[no-untyped-call]
        pixels = np.asarray(self._canvas.buffer_rgba())  # type: ignore[no-untyped-call]
        file, signature = io.BytesIO(), PngInfo()
        signature.add_text(*_SIGNATURE)
        Image.fromarray(pixels[..., :3]).save(file, "png", compress_level=3, pnginfo=signature)
        return file.getvalue()

    def _axes(self, box: Box) -> Axes:
        left, top, width, height = box
        return self._figure.add_axes(
            (left / WIDTH, 1 - (top + height) / self.height, width / WIDTH, height / self.height)
        )


def is_sheet(path: Path) -> bool:
    """Whether a file is one that `Sheet.png` made."""
    try:
        with path.open("rb") as file:
            return "\0".join(_SIGNATURE).encode() in file.read(128)
    except OSError:
        return False


def fitted(size: tuple[int, int], width: float = INNER, height: float = 1080) -> Box:
    """The largest box with the proportions of `size`, centred across `width` from the left margin."""
    scale = min(width / size[0], height / size[1])
    across, down = max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
    return MARGIN + (width - across) // 2, TOP, across, down


def faded(picture: Image.Image, strength: float) -> Image.Image:
    """The picture in grey, as if under tracing paper."""
    return Image.blend(
        Image.new("RGB", picture.size, "#fffefb"), picture.convert("L").convert("RGB"), strength
    )
