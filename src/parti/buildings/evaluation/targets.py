"""What a generator's unselected samples must reach."""

from collections.abc import Sequence
from dataclasses import dataclass

from parti.buildings.evaluation.copying import COPY_OF_SAMPLE, COPY_OF_TRAINING
from parti.buildings.evaluation.likeness import Figures


@dataclass(frozen=True)
class Target:
    """`value` must be at least `bound`, or with `under`, less. Without a value it was not judged."""

    name: str
    meaning: str
    value: float | None
    real: float | None
    bound: float
    under: bool
    met: bool | None


def soundness_targets(samples: Figures, real: Figures) -> list[Target]:
    """Medians and shares, beside those of the real buildings' windows."""
    ours, theirs = _sound(samples), _sound(real)

    def target(name: str, meaning: str, bound: float) -> Target:
        return Target(name, meaning, ours[name], theirs[name], bound, False, ours[name] >= bound - 1e-9)

    return [
        target("connected", "Material in one piece", 0.98),
        # Real medians lie just under 1, where a few voxels would decide. So whole per cents are compared.
        target("wall_flatness", "Flat wall", int(100 * theirs["wall_flatness"]) / 100),
        target("slab_flatness", "Flat slab", int(100 * theirs["slab_flatness"]) / 100),
        target("room", "Enclosed room", 0.12),
        target("two_storeys", "Share with two storeys or more", 0.5),
        target("stair", "Share of those with a walkable stair", 0.5),
    ]


def copy_targets(training: Sequence[float], samples: Sequence[float]) -> list[Target]:
    """From each sample's IoU with its nearest training tile and other sample. One copy misses the target."""

    def target(name: str, meaning: str, ious: Sequence[float], bound: float) -> Target:
        highest = max(ious, default=None)
        return Target(name, meaning, highest, None, bound, True, None if highest is None else highest < bound)

    return [
        target("training_iou", "Highest IoU with a training tile", training, COPY_OF_TRAINING),
        target("sample_iou", "Highest IoU with another sample", samples, COPY_OF_SAMPLE),
    ]


def _sound(figures: Figures) -> dict[str, float]:
    medians = ("connected", "wall_flatness", "slab_flatness", "room")
    return {name: figures.median(name) or 0.0 for name in medians} | {
        "two_storeys": float(figures.weights @ (figures.column("storeys") >= 2)),
        "stair": figures.mean("stair") or 0.0,
    }
