"""Training the building generator's model on the user's own buildings."""

import hashlib
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from parti.buildings.cutaway import cutaway
from parti.buildings.drawings import contact_sheet
from parti.buildings.evaluation.soundness import soundness
from parti.buildings.flow.examples import Example
from parti.buildings.flow.fitting import Course, fit
from parti.buildings.flow.model import SHIPPED, Model, model_bytes, read_network
from parti.buildings.flow.network import Network
from parti.buildings.generator import BuildingGenerator, massing_of
from parti.buildings.massing.derived import with_massing
from parti.buildings.massing.massing import PITCH
from parti.buildings.pieces import rescaled
from parti.buildings.volume import Volume
from parti.compute.atomic import write_atomically
from parti.compute.curves import draw_curves
from parti.compute.device import best_device
from parti.compute.progress import notes
from parti.compute.training import DivergedError, Outcome, Schedule
from parti.errors import PartiError
from parti.formats.pictures import encode
from parti.workflows.buildings import VOLUME_SUFFIXES, Reading, load_volume, naming
from parti.workflows.buildings_batch import files_in, for_each
from parti.workflows.buildings_dataset import training_sources

_AS_IT_IS = Reading()
_COARSEST = 0.25  # metres of pitch that still show a door or a stair
_LEAST_FLOOR, _LITTLE_FLOOR = 40, 600  # square metres
_SHEET_SEEDS = 4
_WARM_UP_STEPS = 300  # before this, a new network may well make no room


@dataclass(frozen=True)
class Training:
    """How to train. `real_share` of the crops are of the user's buildings, and the rest procedural."""

    minutes: float = 60.0
    steps: int | None = None  # instead of minutes; then a run can be repeated exactly
    real_share: float = 0.6
    manner: float = 0.5  # how far the saved model follows those buildings, from 0 to 1
    rate: float = 0.001
    start: Path | None = SHIPPED  # None for random weights
    mixed_scales: bool = False
    seed: int = 0
    clock: Callable[[], float] = time.monotonic


@dataclass(frozen=True)
class Trained:
    """Where a run stands, and the files that could not be learned from."""

    buildings: int
    steps: int
    minutes: float
    folder: Path  # its checkpoint, curves and sample sheets
    problems: list[PartiError]


def train_model(
    paths: Sequence[Path], out: Path, training: Training | None = None, reading: Reading = _AS_IT_IS
) -> Trained:
    """Train on the buildings in `paths`, or on procedural ones alone, and save the model as `out`.

    A stopped run goes on when it is asked for again. So does a finished one, if it is given longer.
    """
    training = training or Training()
    _check(training, out, has_data=bool(paths))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(training.seed)
        network = read_network(training.start)[0] if training.start else Network()
    examples, problems = _examples(paths, reading, training.mixed_scales) if paths else ([], [])
    share = training.real_share if examples else 0.0
    digest = hashlib.sha256(repr((share, training.rate, training.seed)).encode() + model_bytes(network, 0))
    for example in examples:
        digest.update(example.labels.tobytes())
    schedule = Schedule(
        training.steps or 10**12,
        seconds=math.inf if training.steps else 60 * training.minutes,
        checkpoint_seconds=60,
        watch_seconds=180,
        clock=training.clock,
    )
    folder, network = out.with_suffix(".training"), network.to(best_device())
    checkpoint = folder / f"checkpoint-{digest.hexdigest()[:10]}.safetensors"
    if out.exists() and not checkpoint.exists():
        raise PartiError(
            f"{out.name} exists, and is not from a run with these buildings and settings that can go on. "
            f"Choose another name, with --start {out.name} to build on it."
        )
    try:
        outcome = fit(
            network,
            Course(examples, share, training.rate, schedule, training.seed),
            checkpoint,
            lambda outcome: _watch(network, training.manner * bool(share), outcome, out, folder),
        )
    except DivergedError as error:
        raise PartiError(
            f"{error} The run has diverged. Train with a --rate below {training.rate:g}."
        ) from error
    return Trained(len(examples), outcome.step, outcome.seconds / 60, folder, problems)


def _check(training: Training, out: Path, *, has_data: bool) -> None:
    if not all(0 < value < math.inf for value in (training.minutes, training.steps or 1, training.rate)):
        raise PartiError("The minutes, the steps and the rate must be numbers above 0.")
    if not 0 < training.real_share <= 1:
        raise PartiError(
            f"The share of real buildings must be above 0 and at most 1, not {training.real_share}."
        )
    if not 0 <= training.manner <= 1:
        raise PartiError(f"The manner must be from 0 to 1, not {training.manner}.")
    if out.suffix.lower() != ".safetensors":
        raise PartiError(f"{out.name}: a model's name ends in .safetensors.")
    if training.start and out.resolve() == training.start.resolve():
        raise PartiError(f"{out.name} is the model to start from. Save the new one under another name.")
    if training.start == SHIPPED and not has_data:
        raise PartiError(
            "Name the buildings to learn from, or give --from-scratch for procedural ones alone."
        )


def _examples(paths: Sequence[Path], reading: Reading, mixed: bool) -> tuple[list[Example], list[PartiError]]:
    def read(file: Path) -> list[Example]:
        stored = file.suffix.lower() in VOLUME_SUFFIXES
        volume = load_volume(file, reading if stored else replace(reading, pitch=PITCH)).trimmed()
        with naming(file):
            if volume.pitch > _COARSEST and not mixed:
                raise PartiError(
                    f"Its voxels are {volume.pitch:.3g} m, and the model's are {PITCH:g} m. Give the "
                    "building's own file or a finer volume, or --mixed-scales to take it voxel for voxel."
                )
            if volume.pitch <= _COARSEST:
                volume = replace(rescaled(volume, PITCH / volume.pitch), pitch=PITCH)
            scales = [volume, rescaled(volume, 2)] if mixed and volume.pitch == PITCH else [volume]
            return [Example.of(*with_massing(each), real=True) for each in scales]

    files = [file for path in paths for file in training_sources(path) or files_in([path])]
    found, problems = for_each(read, list(dict.fromkeys(files)), "Reading buildings")
    examples = [example for made in found.values() for example in made]
    floor = sum(example.floor for example in examples) * PITCH**2
    cure = "Add buildings that have floors, walls and a roof."
    if floor < _LEAST_FLOOR:
        causes = "".join(f"\n{problem}" for problem in problems)
        raise PartiError(
            f"The buildings have {floor:.0f} m² of floor, too little to learn from. {cure}{causes}"
        )
    if floor < _LITTLE_FLOOR:
        notes.warning("With only %.0f m² of floor to learn from, the model may copy it. %s", floor, cure)
    if problems:  # an hour is too long to wait for these
        notes.warning(
            "%d of the %d files are left out. The first: %s", len(problems), len(files), problems[0]
        )
    return examples, problems


def _watch(network: Network, real: float, outcome: Outcome, out: Path, folder: Path) -> None:
    """Save the curves, a sample sheet and, unless it has collapsed, the model."""
    model, volumes = Model.of(network, real), []
    for seed in range(_SHEET_SEEDS):
        massing = massing_of(BuildingGenerator().sample(np.random.default_rng(seed), {}, ""), seed)
        volumes.append(Volume(model.generate(massing, seed, mend=False), PITCH))
    write_atomically(folder / "curves.png", encode(draw_curves(outcome.history), "png"))
    if shown := {f"seed {seed}": volume for seed, volume in enumerate(volumes) if volume.labels.any()}:
        sheet = contact_sheet([cutaway(volume, (400, 320)) for volume in shown.values()], list(shown))
        write_atomically(folder / f"samples-{outcome.step:07}.jpg", encode(sheet, "jpeg"))
    if outcome.step > _WARM_UP_STEPS and all(soundness(volume)["room"] < 0.01 for volume in volumes):
        raise PartiError(
            f"The model has collapsed by step {outcome.step:,}: its samples hold no room. See {folder}, and "
            "train with a lower --rate or --real-share."
        )
    write_atomically(out, model_bytes(network, real))
