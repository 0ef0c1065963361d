"""What a format's reader returns, and the small things that all readers share."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parti.errors import PartiError
from parti.geometry.scene import Bars, Cloud, Colour, Scene

MOST_TRIANGLES = 50_000_000
MOST_PARTS = 1_000_000
DEEPEST_NESTING = 64


@dataclass(frozen=True)
class Drawing:
    """A scene in its file's own coordinates, with what the file says about them."""

    scene: Scene
    metres: float | None = None  # per unit of `scene`; None if the file does not say
    up: str | None = None  # None if the file does not say
    lean: float = 0.0  # where it does not: the format's log-odds that y, not z, is up
    stated_metres: float | None = None  # the file's own unit, where `scene` is already converted
    by_convention: bool = False  # `metres` is only the format's rule, which some programs ignore
    from_parti: bool = False  # all of it is then the design, ground and planting included
    points: dict[str, list[NDArray[np.float64]]] = field(default_factory=dict)  # single ones, by layer


class Allowance:
    """Counts what blocks and instances unfold to, which can be vastly more than the file holds."""

    def __init__(self) -> None:
        self._parts = self._triangles = 0

    def spend(self, triangles: int = 0, depth: int = 0) -> None:
        self._parts += 1
        self._triangles += triangles
        if depth > DEEPEST_NESTING:
            raise PartiError(f"its blocks contain themselves or nest more than {DEEPEST_NESTING} deep")
        if self._parts > MOST_PARTS or self._triangles > MOST_TRIANGLES:
            raise PartiError(
                f"it unfolds to more than {MOST_PARTS:,} parts or {MOST_TRIANGLES:,} triangles; "
                "export it without its small repeated parts"
            )


def tally(counts: Counter[str]) -> str:
    """'openings (17), spaces (7)'."""
    return ", ".join(f"{name} ({count:,})" for name, count in counts.most_common())


def companion(model: Path, reference: str) -> Path | None:
    """The file that a model refers to, if it exists within the model's own folder."""
    relative = Path(reference.replace("\\", "/"))
    if relative.anchor or ":" in reference or "\0" in reference:  # before a network share is touched
        return None
    folder = model.parent.resolve()
    path = (folder / relative).resolve()
    return path if path.is_relative_to(folder) and path.is_file() else None


def placed(points: NDArray[np.floating], matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    """(n, 3) points under a (4, 4) transform."""
    moved: NDArray[np.float64] = points @ matrix[:3, :3].T
    moved += matrix[:3, 3]
    return moved


def lines(segments: ArrayLike, layer: str = "", colour: Colour | None = None) -> Bars:
    """Unwelded bars from (m, 2, 3) end points."""
    joints = np.asarray(segments, np.float64).reshape(-1, 3)
    return Bars(joints, np.arange(len(joints), dtype=np.int32).reshape(-1, 2), layer=layer, colour=colour)


def segments_of(polyline: ArrayLike) -> NDArray[np.float64]:
    """(n - 1, 2, 3) end points from (n, 3) corners."""
    corners = np.asarray(polyline, np.float64).reshape(-1, 3)
    return np.stack([corners[:-1], corners[1:]], axis=1)


def cloud(points: NDArray[np.floating], colours: NDArray[np.uint8] | None = None) -> Cloud:
    """Points in single precision about a place among them."""
    sample = points[:: len(points) // 1000 + 1]
    sample = sample[np.isfinite(sample).all(axis=1)]
    middle = np.median(sample, axis=0).astype(np.float64).round() if len(sample) else np.zeros(3)
    near = np.empty(points.shape, np.float32)
    np.subtract(points, middle, out=near, casting="same_kind")
    return Cloud(near, (float(middle[0]), float(middle[1]), float(middle[2])), colours)
