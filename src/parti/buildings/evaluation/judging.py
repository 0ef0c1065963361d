"""A set of samples, judged against real buildings and what their generator was trained on."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from parti.buildings.evaluation.copying import COPY_OF_SAMPLE, Match, nearest
from parti.buildings.evaluation.figures import figures
from parti.buildings.evaluation.joins import JoinTest
from parti.buildings.evaluation.likeness import Figures, Likeness, gaps, likeness, real_against_real, units
from parti.buildings.evaluation.targets import Target, copy_targets, soundness_targets
from parti.buildings.evaluation.windows import windows
from parti.buildings.volume import TILE, Volume
from parti.compute.progress import track

_YES_OR_NO = ("stair", "linked_storeys")  # the targets give their share; a median would say little


@dataclass(frozen=True)
class Nearest:
    """A `Match` in the volume `name`."""

    name: str
    iou: float
    near: float
    turn: int
    corner: tuple[int, ...]


@dataclass(frozen=True)
class Judged:
    """One sample, as a whole."""

    name: str
    figures: dict[str, float]
    nearest_training: Nearest | None
    nearest_sample: Nearest | None


@dataclass(frozen=True)
class Comparison:
    """One figure's medians over windows, and its gap if it is part of the distance."""

    samples: float | None
    real: float | None
    gap: float | None


@dataclass(frozen=True)
class Evaluation:
    """All that `parti buildings evaluate` prints. `problems` names the files that were left out."""

    targets: list[Target]
    likeness: Likeness
    real_likeness: Likeness | None
    real_buildings: int
    figures: dict[str, Comparison]
    samples: list[Judged]
    joins: JoinTest | None = None
    problems: list[str] = field(default_factory=list)


def judge(
    samples: Mapping[str, Volume], real: Figures, training: Iterable[tuple[str, Volume]] = ()
) -> Evaluation:
    """`training` is read once, a volume at a time."""
    volumes = list(samples.values())
    cut = [windows(volume) for volume in volumes]
    rows = [[figures(tile) for tile in tiles] for tiles in track(cut, "Measuring samples", len(cut))]
    wholes = [
        figures(volume) if max(volume.trimmed().labels.shape) > TILE else own[0]
        for volume, own in zip(volumes, rows, strict=True)
    ]
    trained = _nearest(cut, training, among_themselves=False)
    others = _nearest(cut, track(samples.items(), "Comparing samples", len(cut)), among_themselves=True)
    ious = ([match.iou for match in matches if match] for matches in (trained, others))
    ours = Figures.of(rows)
    apart = gaps(ours, real, units(real))
    return Evaluation(
        soundness_targets(Figures.of([[whole] for whole in wholes]), real) + copy_targets(*ious),
        likeness(ours, real),
        real_against_real(real),
        real.count,
        {
            name: Comparison(ours.median(name), real.median(name), apart.get(name))
            for name in real.columns | ours.columns
            if name not in _YES_OR_NO
        },
        list(map(Judged, samples, wholes, trained, others)),
    )


def _nearest(
    cut: list[list[Volume]], named: Iterable[tuple[str, Volume]], *, among_themselves: bool
) -> list[Nearest | None]:
    """For each sample, the best match of any of its windows."""
    names: list[str] = []

    def volumes() -> Iterator[Volume]:
        for name, volume in named:
            names.append(name)
            yield volume

    tiles = [tile for own in cut for tile in own]
    owners = [number for number, own in enumerate(cut) for _ in own]
    matches = iter(
        nearest(tiles, volumes(), COPY_OF_SAMPLE, owners) if among_themselves else nearest(tiles, volumes())
    )
    best: list[Match] = [max((next(matches) for _ in own), key=lambda match: match.iou) for own in cut]
    return [
        None if m.index is None else Nearest(names[m.index], m.iou, m.near, m.turn, m.corner) for m in best
    ]
