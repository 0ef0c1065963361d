"""The buildings paper's DCGAN: training it on a data set, and sampling and blending with it."""

import hashlib
import json
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from parti.buildings.cutaway import cutaway
from parti.buildings.dcgan.contest import Contest
from parti.buildings.dcgan.examples import Example
from parti.buildings.dcgan.presets import PRESETS
from parti.buildings.dcgan.sampling import Dcgan, Latent, between, collapse, latent_of, read_dcgan
from parti.buildings.drawings import contact_sheet
from parti.buildings.pieces import SETS
from parti.buildings.storage import read_volume
from parti.buildings.volume import TILE, Volume
from parti.compute.atomic import write_atomically
from parti.compute.curves import draw_curves
from parti.compute.parallel import parallel_map
from parti.compute.progress import notes, track
from parti.compute.training import DivergedError, Outcome, Schedule, train
from parti.errors import PartiError
from parti.formats.pictures import encode
from parti.study.records import Draft, Origin
from parti.study.store import Study, content_digest
from parti.workflows.buildings import save, volume_design
from parti.workflows.buildings_dataset import read_tiles
from parti.workflows.drafts import Added, Prepared, prepare, store, with_made

VERSION = 1
WEIGHTS = "generator.safetensors"
_FEWEST_TILES, _FEW_TILES = 8, 200
_SHEET_SEEDS = 8
_WARM_UP_STEPS = 1000  # before this, samples may well be empty or alike
_COLLAPSED_SHEETS = 3  # in a row end a run


@dataclass(frozen=True)
class Trained:
    """Where a run stands."""

    tiles: int
    steps: int
    epochs: float
    minutes: float


@dataclass(frozen=True)
class Sample:
    """A generated atlas, and the volume that it decodes to."""

    name: str
    atlas: Image.Image
    volume: Volume


def train_dcgan(
    datasets: Sequence[Path],
    run: Path,
    *,
    preset: str = "tuned",
    sets: Sequence[str] = SETS,
    plain: bool = False,
    epochs: int | None = None,
    minutes: float | None = None,
    seed: int = 0,
    clock: Callable[[], float] = time.monotonic,
) -> Trained:
    """Train into the folder `run`, or go on there, until `epochs` or `minutes` in all are reached.

    With neither, the preset's epochs hold. The atlases are plain if `plain` or if the data sets' are.
    """
    if preset not in PRESETS:
        raise PartiError(f"The preset must be {' or '.join(PRESETS)}, not {preset}.")
    if not all(limit is None or 0 < limit < math.inf for limit in (epochs, minutes)):
        raise PartiError("The epochs and the minutes must be numbers above 0.")
    chosen, examples = PRESETS[preset], read_examples(datasets, sets)
    plain = plain or all(_settings(folder)["plain"] for folder in datasets)
    digest = hashlib.sha256()
    for example in examples:
        digest.update(example.tile.labels.tobytes())
    _agree(run, {"version": VERSION, "preset": preset, "plain": plain, "seed": seed}, digest.hexdigest())

    contest = Contest(chosen, examples, plain=plain, seed=seed)
    pitch = float(np.median([example.tile.pitch for example in examples]))
    generator = contest.average.copy if contest.average else contest.generator
    watcher = _Watcher(run, Dcgan(generator, pitch, plain, single=chosen.batch == 1))
    if epochs is None:
        epochs = chosen.epochs if minutes is None else 10**9
    schedule = Schedule(
        math.ceil(epochs * len(examples) / chosen.batch),
        seconds=math.inf if minutes is None else 60 * minutes,
        checkpoint_seconds=300,
        clock=clock,
    )
    try:
        outcome = train(
            contest,
            contest.optimisers,
            contest.turns,
            schedule,
            seed=seed,
            label="Training",
            checkpoint=run / "checkpoint.safetensors",
            keep_checkpoint=True,
            average=contest.average,
            watch=watcher,
        )
    except DivergedError as error:
        raise PartiError(f"{error} The run has diverged. {watcher.cure}") from error
    shown = outcome.step * chosen.batch
    return Trained(len(examples), outcome.step, shown / len(examples), outcome.seconds / 60)


def read_examples(datasets: Sequence[Path], sets: Sequence[str] = SETS) -> list[Example]:
    """The training tiles of these sets, from folders made by `build_dataset`. Held-out tiles stay out."""
    if unknown := set(sets) - set(SETS):
        raise PartiError(f"The sets are {', '.join(SETS)}; there is no {unknown.pop()}.")
    examples, pitches, read_source = [], {}, cache(read_volume)
    for folder in dict.fromkeys(datasets):
        fitted = _settings(folder)["fit"]
        rows = [row for row in read_tiles(folder) if row.split == "train" and row.set in sets]
        for row in track(rows, "Reading tiles", len(rows)):
            tile = read_volume(folder / row.volume)
            if tile.labels.shape != (TILE,) * 3:
                raise PartiError(f"{folder / row.volume} is not 64 × 64 × 64 voxels. Make the data set again.")
            if not fitted:
                pitches.setdefault(f"{tile.pitch:g} m", folder / row.volume)
            source = folder / "sources" / f"{Path(row.volume).stem.rpartition('-')[0]}.npz"
            is_part = row.set == "buildings" and not fitted
            examples.append(Example(tile, read_source(source) if is_part else tile.trimmed()))
    if len(pitches) > 1:
        found = "; ".join(f"{pitch} in {path}" for pitch, path in pitches.items())
        raise PartiError(
            f"Tiles at a fixed scale must share one pitch, but these have {found}. "
            "Make the data sets with one --pitch, or with --fit to mix scales."
        )
    cure = "Add buildings with `parti buildings dataset`" + (", or pool the sets." if {*sets} != {*SETS} else ".")
    count = f"{len(examples) or 'no'} training tile{'s' * (len(examples) != 1)}"
    if len(examples) < _FEWEST_TILES:
        raise PartiError(f"The data has {count}, and a DCGAN needs at least {_FEWEST_TILES}. {cure}")
    if len(examples) < _FEW_TILES:
        notes.warning("With only %s, samples will vary little or copy them. %s", count, cure)
    return examples


def _settings(dataset: Path) -> dict[str, bool]:
    try:
        settings = json.loads((dataset / "dataset.json").read_bytes())
        return {name: bool(settings[name]) for name in ("plain", "fit")}
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise PartiError(
            f"{dataset} is not a data set. Make one with `parti buildings dataset FOLDER -o DATA`."
        ) from error


def _agree(run: Path, settings: dict[str, object], tiles: str) -> None:
    """A run goes on only with what it began with."""
    path = run / "run.json"
    if path.exists() and any(run.glob("*.safetensors")):
        try:
            earlier = dict(json.loads(path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise PartiError(f"{path} is damaged. Delete it, and run the command again.") from error
        changes = [f"{key} {earlier.get(key)}" for key, value in settings.items() if earlier.get(key) != value]
        changes += ["other tiles"] * (earlier.get("tiles") != tiles)
        if changes:
            raise PartiError(f"{run} was trained with {', '.join(changes)}. Use the same, or another folder.")
    write_atomically(path, json.dumps(settings | {"tiles": tiles}, indent=1).encode())


class _Watcher:
    """Writes the curves, a sample sheet and the generator as training goes, and stops a collapsed run."""

    def __init__(self, run: Path, dcgan: Dcgan) -> None:
        self.run, self.dcgan, self.collapsed_sheets = run, dcgan, 0

    @property
    def cure(self) -> str:
        kept = f"{self.run / WEIGHTS} is the last sound generator. " * (self.run / WEIGHTS).exists()
        tuned = ", or the tuned preset" * self.dcgan.single
        return f"{kept}Train into another folder with another --seed, more buildings{tuned}."

    def __call__(self, outcome: Outcome) -> None:
        dcgan = self.dcgan.settled()
        samples = [_sample(dcgan, f"seed {seed}", latent_of(seed)) for seed in range(_SHEET_SEEDS)]
        sheet = draw_sheet(samples, with_atlases=True)
        write_atomically(self.run / "sheets" / f"step-{outcome.step:07}.jpg", encode(sheet, "jpeg"))
        write_atomically(self.run / "curves.png", encode(draw_curves(outcome.history), "png"))
        sign = collapse([sample.volume.labels for sample in samples])
        if sign is None or outcome.step < _WARM_UP_STEPS:
            self.collapsed_sheets = 0
        else:
            self.collapsed_sheets += 1
            problem = f"The generator has collapsed by step {outcome.step:,}: {sign}."
            if self.collapsed_sheets >= _COLLAPSED_SHEETS:
                raise PartiError(f"{problem} {self.cure}")
            notes.warning("%s More training may mend that. If not: %s", problem, self.cure)
        if not self.collapsed_sheets or not (self.run / WEIGHTS).exists():
            write_atomically(self.run / WEIGHTS, dcgan.to_bytes())


def open_dcgan(run: Path) -> Dcgan:
    """The generator of a run's folder, or of a copy of its weights."""
    path = run / WEIGHTS if run.is_dir() else run
    if not path.is_file():
        raise PartiError(f"There is no trained DCGAN in {run}. Make one with `parti buildings dcgan train`.")
    return read_dcgan(path)


def sample(run: Path, count: int = 16, seed: int = 0) -> Iterator[Sample]:
    """The samples of `count` seeds, from `seed` on."""
    dcgan = open_dcgan(run)
    return (_sample(dcgan, f"dcgan-{each:03}", latent_of(each)) for each in range(seed, seed + count))


def blend(run: Path, first: int, last: int, count: int = 8) -> Iterator[Sample]:
    """`count` samples at even steps from that of seed `first` to that of seed `last`."""
    dcgan, ends = open_dcgan(run), (latent_of(first), latent_of(last))
    return (
        _sample(dcgan, f"dcgan-{first}-to-{last}-{number:03}", between(*ends, share))
        for number, share in enumerate(np.linspace(0, 1, count).tolist(), 1)
    )


def _sample(dcgan: Dcgan, name: str, latent: Latent) -> Sample:
    atlas = dcgan.atlas(latent)
    return Sample(name, Image.fromarray(atlas), dcgan.volume(atlas))


def draw_sheet(samples: Sequence[Sample], *, with_atlases: bool = False, columns: int = 4) -> Image.Image:
    """The samples as cutaways, each beside its atlas if `with_atlases`."""
    size, pictures, captions = (320, 256), [], []
    for each in samples:
        if with_atlases:
            pictures.append(ImageOps.pad(each.atlas, size, Image.Resampling.BOX, "white"))
            captions.append("")
        has_material = each.volume.labels.any()
        pictures.append(cutaway(each.volume, size) if has_material else Image.new("RGB", size, "white"))
        captions.append(each.name if has_material else f"{each.name}: empty")
    return contact_sheet(pictures, captions, columns)
