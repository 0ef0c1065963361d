"""The buildings paper's DCGAN: training it on a data set, and sampling and interpolating with it."""

import hashlib
import json
import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import cast

import numpy as np
from PIL import Image, ImageOps

from parti.buildings.cutaway import cutaway
from parti.buildings.dcgan.contest import Contest
from parti.buildings.dcgan.examples import Example
from parti.buildings.dcgan.networks import Generator
from parti.buildings.dcgan.presets import PRESETS
from parti.buildings.dcgan.sampling import Dcgan, Latent, between, collapse, latent_of, read_dcgan
from parti.buildings.drawings import contact_sheet
from parti.buildings.pieces import SETS
from parti.buildings.storage import read_volume
from parti.buildings.volume import TILE, Volume
from parti.compute.atomic import write_atomically
from parti.compute.curves import draw_curves
from parti.compute.progress import notes, track
from parti.compute.training import DivergedError, Outcome, Schedule, train
from parti.errors import PartiError
from parti.formats.pictures import encode
from parti.workflows.buildings import save
from parti.workflows.buildings_dataset import read_tiles

VERSION = 1
WEIGHTS, CHECKPOINT = "generator.safetensors", "checkpoint.safetensors"
_FEWEST_TILES, _FEW_TILES = 8, 200
_WATCHED_SEEDS, _MOST_ON_SHEET = 8, 64
_WARM_UP_ATLASES = 12_000  # until it has seen this many, samples may well be empty or alike
_COLLAPSED_SHEETS = 5  # in a row end a run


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

    With neither, the preset's length holds. The atlases are plain if `plain` or if the data sets' are.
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
    _keep_earlier_generator(run)

    contest = Contest(chosen, examples, plain=plain, seed=seed)
    pitch = float(np.median([example.tile.pitch for example in examples]))
    generator = cast(Generator, contest.average.copy) if contest.average else contest.generator
    watcher = _Watcher(run, Dcgan(generator, pitch, plain, single=chosen.batch == 1), chosen.batch)
    if epochs is None and minutes is None:
        epochs, minutes = chosen.epochs, chosen.minutes
    schedule = Schedule(
        sys.maxsize if epochs is None else math.ceil(epochs * len(examples) / chosen.batch),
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
            checkpoint=run / CHECKPOINT,
            keep_checkpoint=True,
            average=contest.average,
            watch=watcher,
        )
    except DivergedError as error:
        raise PartiError(f"The run has diverged. {error} {watcher.cure}") from error
    shown = outcome.step * chosen.batch
    if watcher.sign and not watcher.collapsed_sheets:
        notes.warning("So early in a run, %s. Go on with more --minutes or --epochs.", watcher.sign)
    return Trained(len(examples), outcome.step, shown / len(examples), outcome.seconds / 60)


def read_examples(datasets: Sequence[Path], sets: Sequence[str] = SETS) -> list[Example]:
    """The training tiles of these sets, from folders made by `build_dataset`. Held-out tiles stay out."""
    if unknown := set(sets) - set(SETS):
        raise PartiError(f"The sets are {', '.join(SETS)}; there is no {unknown.pop()}.")
    examples, pitches, read_source = [], dict[str, Path](), cache(read_volume)
    for folder in dict.fromkeys(datasets):
        fitted = _settings(folder)["fit"]
        rows = [row for row in read_tiles(folder) if row.split == "train" and row.set in sets]
        for row in track(rows, "Reading tiles", len(rows)):
            tile = read_volume(folder / row.volume)
            if tile.labels.shape != (TILE,) * 3:
                raise PartiError(
                    f"{folder / row.volume} is not 64 × 64 × 64 voxels. Make the data set again."
                )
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
    cure = "Add buildings with `parti buildings dataset`" + (
        ", or pool the sets." if {*sets} != {*SETS} else "."
    )
    count = f"{len(examples) or 'no'} training tile{'s' * (len(examples) != 1)}"
    if len(examples) < _FEWEST_TILES:
        raise PartiError(f"The data has {count}, and a DCGAN needs at least {_FEWEST_TILES}. {cure}")
    if len(examples) < _FEW_TILES:
        notes.warning("With only %s, samples may vary little or copy them. %s", count, cure)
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
        changes = [
            f"{key} {earlier.get(key)}" for key, value in settings.items() if earlier.get(key) != value
        ]
        changes += ["other tiles"] * (earlier.get("tiles") != tiles)
        if changes:
            raise PartiError(f"{run} was trained with {', '.join(changes)}. Use the same, or another folder.")
    write_atomically(path, json.dumps(settings | {"tiles": tiles}, indent=1).encode())


def _keep_earlier_generator(run: Path) -> None:
    """Without its checkpoint a run starts again, and would write over what it had learned."""
    if (run / WEIGHTS).exists() and not (run / CHECKPOINT).exists():
        kept = run / f"generator-{time.strftime('%Y%m%d-%H%M%S')}.safetensors"
        (run / WEIGHTS).replace(kept)
        notes.warning("%s has no checkpoint, so training starts again. Its generator is now %s.", run, kept)


@dataclass
class _Watcher:
    """Writes the curves, a sample sheet and the generator as training goes, and stops a collapsed run."""

    run: Path
    dcgan: Dcgan
    batch: int
    sign: str | None = None  # of collapse, in the last sheet
    collapsed_sheets: int = 0

    @property
    def cure(self) -> str:
        tuned = ", or with the tuned preset" * self.dcgan.single
        return f"Train into another folder with another --seed, or with more buildings{tuned}."

    def __call__(self, outcome: Outcome) -> None:
        dcgan = self.dcgan.settled()
        samples = [_sample(dcgan, f"seed {seed}", latent_of(seed)) for seed in range(_WATCHED_SEEDS)]
        sheet = draw_sheet(samples, with_atlases=True)
        write_atomically(self.run / "sheets" / f"step-{outcome.step:07}.jpg", encode(sheet, "jpeg"))
        write_atomically(self.run / "curves.png", encode(draw_curves(outcome.history), "png"))
        self.sign = collapse([sample.volume.labels for sample in samples])
        collapsed = self.sign is not None and outcome.step * self.batch >= _WARM_UP_ATLASES
        self.collapsed_sheets = self.collapsed_sheets + 1 if collapsed else 0
        if not collapsed or not (self.run / WEIGHTS).exists():
            write_atomically(self.run / WEIGHTS, dcgan.to_bytes())
        problem = f"The generator has collapsed by step {outcome.step:,}: {self.sign}."
        if self.collapsed_sheets >= _COLLAPSED_SHEETS:
            raise PartiError(f"{problem} {self.cure}")
        if collapsed:
            notes.warning("%s More training may mend that. If not: %s", problem, self.cure)


def open_dcgan(run: Path) -> Dcgan:
    """The generator of a run's folder, or of a copy of its weights."""
    path = run / WEIGHTS if run.is_dir() else run
    if not path.is_file():
        raise PartiError(f"There is no trained DCGAN in {run}. Make one with `parti buildings dcgan train`.")
    return read_dcgan(path)


def sample_dcgan(run: Path, count: int = 16, seed: int = 0) -> Iterator[Sample]:
    """The samples of `count` seeds, from `seed` on."""
    if count < 1 or seed < 0:
        raise PartiError("The count must be 1 or more, and the seed 0 or more.")
    return _samples(run, {f"seed-{each:03}": latent_of(each) for each in range(seed, seed + count)})


def interpolate_dcgan(run: Path, first: int, last: int, count: int = 8) -> Iterator[Sample]:
    """`count` samples at even steps from that of seed `first` to that of seed `last`."""
    if count < 2 or min(first, last) < 0:
        raise PartiError("The count must be 2 or more, and the seeds 0 or more.")
    start, end = latent_of(first), latent_of(last)
    latents = [between(start, end, number / (count - 1)) for number in range(count)]
    return _samples(run, {f"{first}-to-{last}-{at:03}": latent for at, latent in enumerate(latents, 1)})


def save_samples(samples: Iterable[Sample], out: Path) -> list[Path]:
    """Write each sample into `out`/volumes and `out`/atlases, and a sheet of the first 64.

    Returns the volumes' paths.
    """
    shown, paths, empty = list[Sample](), [], 0
    for sample in samples:
        paths.append(out / "volumes" / f"{sample.name}.npz")
        save(sample.volume, paths[-1])
        write_atomically(out / "atlases" / f"{sample.name}.png", encode(sample.atlas, "png"))
        empty += not sample.volume.labels.any()
        if len(shown) < _MOST_ON_SHEET:
            shown.append(sample)
    write_atomically(out / "sheet.jpg", encode(draw_sheet(shown), "jpeg"))
    if empty:
        notes.warning("%s of the %s samples hold no material. Train for longer.", empty, len(paths))
    return paths


def _samples(run: Path, latents: Mapping[str, Latent]) -> Iterator[Sample]:
    dcgan = open_dcgan(run)
    return (_sample(dcgan, name, latents[name]) for name in track(latents, "Sampling", len(latents)))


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
