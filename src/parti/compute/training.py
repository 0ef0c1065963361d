"""The one training loop: seeded step by step, with checkpoints that a stopped run goes on from."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from parti.compute.atomic import write_atomically
from parti.compute.progress import notes, track
from parti.errors import PartiError

_FORMAT = "parti-checkpoint 1"


@dataclass(frozen=True)
class Schedule:
    """How long to train. With a validation loss, training ends `patience` steps after its lowest value."""

    steps: int
    validate_every: int = 50
    patience: int = 2000
    checkpoint_seconds: float = 10.0


@dataclass
class Outcome:
    """How far training went, and the step whose weights were kept."""

    step: int = 0
    best_step: int = 0
    best_loss: float = math.inf
    best_weights: dict[str, Tensor] = field(default_factory=dict, repr=False)


def train(
    model: nn.Module,
    optimiser: torch.optim.Optimizer,
    loss: Callable[[int, np.random.Generator], Tensor],
    schedule: Schedule,
    *,
    seed: int,
    label: str,
    validation_loss: Callable[[], float] | None = None,
    checkpoint: Path | None = None,
) -> Outcome:
    """Minimise `loss(step, rng)` and leave the best weights, or else the last, in `model`.

    `loss` must take its batch and noise from `rng`, and a changing learning rate from `step`: then a resumed
    run ends exactly as an unbroken one. Name `checkpoint` after the data and settings.
    It is removed at the end.
    """
    outcome = _resume(checkpoint, model, optimiser) if checkpoint and checkpoint.exists() else Outcome()
    saved = time.monotonic()
    for step in track(range(outcome.step, schedule.steps), label, schedule.steps - outcome.step):
        optimiser.zero_grad()
        value = loss(step, np.random.default_rng([seed, step]))
        if not math.isfinite(value.item()):
            raise PartiError(f"{label} failed at step {step + 1}: the loss is no longer a finite number.")
        value.backward()
        optimiser.step()
        outcome.step = step + 1
        if validation_loss is None:
            outcome.best_step = outcome.step
        elif outcome.step % schedule.validate_every == 0 or outcome.step == schedule.steps:
            _validate(model, validation_loss, outcome)
            if outcome.step - outcome.best_step >= schedule.patience:
                break
        if checkpoint and time.monotonic() - saved >= schedule.checkpoint_seconds:
            _save(checkpoint, model, optimiser, outcome)
            saved = time.monotonic()
    if outcome.best_weights:
        model.load_state_dict(outcome.best_weights)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    return outcome


def _validate(model: nn.Module, validation_loss: Callable[[], float], outcome: Outcome) -> None:
    model.eval()
    with torch.no_grad():
        value = validation_loss()
    model.train()
    if value < outcome.best_loss:
        outcome.best_step, outcome.best_loss = outcome.step, value
        outcome.best_weights = {name: tensor.clone() for name, tensor in model.state_dict().items()}


def _save(path: Path, model: nn.Module, optimiser: torch.optim.Optimizer, outcome: Outcome) -> None:
    groups = {"model": model.state_dict(), "best": outcome.best_weights, **optimiser.state_dict()["state"]}
    tensors = {
        f"{group}/{name}": tensor.cpu().contiguous()
        for group, members in groups.items()
        for name, tensor in members.items()
    }
    progress = {name: str(getattr(outcome, name)) for name in ("step", "best_step", "best_loss")}
    write_atomically(path, save(tensors, {"format": _FORMAT, **progress}))


def _resume(path: Path, model: nn.Module, optimiser: torch.optim.Optimizer) -> Outcome:
    groups: dict[str, dict[str, Tensor]] = {"model": {}, "best": {}}
    try:
        with safe_open(path, "pt") as file:
            progress = file.metadata() or {}
            for key in list(file.keys()):
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
    except SafetensorError:
        progress = {}
    if progress.get("format") != _FORMAT:
        notes.warning("The checkpoint %s is damaged or from another version. Training starts again.", path)
        return Outcome()
    model.load_state_dict(groups.pop("model"))
    best = groups.pop("best")
    moments = {int(parameter): values for parameter, values in groups.items()}
    optimiser.load_state_dict({**optimiser.state_dict(), "state": moments})
    notes.info("Going on from step %s.", progress["step"])
    return Outcome(int(progress["step"]), int(progress["best_step"]), float(progress["best_loss"]), best)
