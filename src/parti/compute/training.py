"""The one training loop: seeded step by step, with checkpoints that a stopped run goes on from."""

import math
import signal
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.optim import Optimizer

from parti.compute.atomic import write_atomically
from parti.compute.progress import notes, track
from parti.errors import PartiError

_FORMAT = "parti-checkpoint 2"
_PROGRESS = {"step": int, "best_step": int, "best_loss": float, "seconds": float}


class DivergedError(PartiError):
    """The loss or a weight is no longer a finite number. The last checkpoint is from before that."""


@dataclass(frozen=True)
class Schedule:
    """How long to train: `steps`, or until `seconds` have been spent by `clock` over all sittings.

    With a validation loss, training also ends `patience` steps after its lowest value.
    """

    steps: int
    validate_every: int = 50
    patience: int = 2000
    checkpoint_seconds: float = 10.0
    seconds: float = math.inf
    watch_seconds: float = 120.0
    clock: Callable[[], float] = time.monotonic


@dataclass
class Outcome:
    """How far training went, and the step whose weights were kept.

    `history` holds each curve's value at every step, and NaN where it had none.
    """

    step: int = 0
    best_step: int = 0
    best_loss: float = math.inf
    seconds: float = 0.0
    best_weights: dict[str, Tensor] = field(default_factory=dict, repr=False)
    history: dict[str, list[float]] = field(default_factory=dict, repr=False)

    def record(self, name: str, value: float) -> None:
        """Note a curve's value at the step last finished."""
        curve = self.history.setdefault(name, [])
        curve.extend([math.nan] * (self.step - len(curve)))
        curve[-1] = value


@dataclass(frozen=True)
class Turn:
    """One update within a step: `optimisers` lower `loss`, and `curves` go into the history."""

    loss: Tensor
    optimisers: Sequence[Optimizer]
    curves: Mapping[str, float]


@dataclass(frozen=True)
class Average:
    """Keeps in `copy` a moving average of the weights of `source`, updated `every` few steps."""

    source: nn.Module
    copy: nn.Module
    decay: float = 0.999
    every: int = 1

    def update(self, step: int) -> None:
        """The memory is at most about a tenth of the run so far, so that the random start is forgotten."""
        if step % self.every:
            return
        share = 1 - min(self.decay, step / (step + 9)) ** self.every
        for mean, now in zip(self.copy.state_dict().values(), self.source.state_dict().values(), strict=True):
            if mean.is_floating_point():
                mean.lerp_(now, share)
            else:
                mean.copy_(now)


def train(
    model: nn.Module,
    optimiser: Optimizer | Sequence[Optimizer],
    loss: Callable[[int, np.random.Generator], Tensor | Iterable[Turn]],
    schedule: Schedule,
    *,
    seed: int,
    label: str,
    validation_loss: Callable[[], float] | None = None,
    checkpoint: Path | None = None,
    keep_checkpoint: bool = False,
    average: Average | None = None,
    max_gradient_norm: float | None = None,
    watch: Callable[[Outcome], None] | None = None,
    outcome: Outcome | None = None,
) -> Outcome:
    """Minimise `loss(step, rng)` and leave the best weights, or else the last, in `model`.

    `loss` returns one value for all the optimisers, or yields turns, each taken before the next is asked for.
    It must take its batch and noise from `rng`, and a changing learning rate from `step`: then a resumed
    run ends exactly as an unbroken one. Pass an `outcome` to read the time spent while training goes on.

    Name `checkpoint` after the data and settings. It is also written on Ctrl-C. At the end it is removed, or
    with `keep_checkpoint` brought up to date, so that a longer schedule can go on from it.
    `watch` is called without gradients every `schedule.watch_seconds` and at the end; it may raise to stop.
    """
    optimisers = [optimiser] if isinstance(optimiser, Optimizer) else list(optimiser)
    modules = {"model": model} | ({"average": average.copy} if average else {})
    state = _State(modules, optimisers, outcome if outcome is not None else Outcome())
    if checkpoint and checkpoint.exists():
        state.resume(checkpoint, precious=keep_checkpoint)
    outcome = state.outcome
    began = schedule.clock() - outcome.seconds
    saved = watched = outcome.seconds
    between_steps = True
    try:
        for step in _steps(schedule, outcome, label):
            with _uninterrupted():
                between_steps = False
                result = loss(step, np.random.default_rng([seed, step]))
                if isinstance(result, Tensor):
                    result = [Turn(result, optimisers, {"loss": result.item()})]
                curves = _take_turns(result, max_gradient_norm, f"{label} failed at step {step + 1}")
                outcome.step, outcome.seconds = step + 1, schedule.clock() - began
                for name, value in curves.items():
                    outcome.record(name, value)
                if average:
                    average.update(outcome.step)
                exhausted = _validate(model, validation_loss, schedule, outcome)
                between_steps = True
            if exhausted:
                break
            if watch and outcome.seconds - watched >= schedule.watch_seconds:
                state.check_weights()
                torch.no_grad()(watch)(outcome)
                watched = outcome.seconds
            if checkpoint and outcome.seconds - saved >= schedule.checkpoint_seconds:
                state.save(checkpoint)
                saved = outcome.seconds
    except KeyboardInterrupt:
        if checkpoint and between_steps and outcome.step:
            state.save(checkpoint)
            notes.info("Step %s was saved. Run the same command to go on.", outcome.step)
        raise
    if not outcome.best_weights:
        state.check_weights()
    if checkpoint and keep_checkpoint:
        state.save(checkpoint)
    elif checkpoint:
        checkpoint.unlink(missing_ok=True)
    if outcome.best_weights:
        model.load_state_dict(outcome.best_weights)
    if watch:
        torch.no_grad()(watch)(outcome)
    return outcome


def _is_over(schedule: Schedule, outcome: Outcome) -> bool:
    return outcome.step >= schedule.steps or outcome.seconds >= schedule.seconds


def _steps(schedule: Schedule, outcome: Outcome, label: str) -> Iterator[int]:
    """The steps left. Under a time limit, progress is counted in thousandths of whichever ends first."""
    if math.isinf(schedule.seconds):
        yield from track(range(outcome.step, schedule.steps), label, max(schedule.steps - outcome.step, 0))
        return

    def done() -> float:
        return 1000 * max(outcome.step / schedule.steps, outcome.seconds / schedule.seconds)

    if not _is_over(schedule, outcome):
        marks = range(int(done()) + 1, 1001)
        for mark in track(marks, label, len(marks)):
            while done() < mark:
                yield outcome.step


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back a first Ctrl-C until the block ends, so that no half-taken step is saved."""
    in_main = threading.current_thread() is threading.main_thread()
    if not in_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, signal.default_int_handler))
    try:
        yield
    finally:
        pressed = signal.signal(signal.SIGINT, signal.default_int_handler) is signal.default_int_handler
    if pressed:
        raise KeyboardInterrupt


def _take_turns(turns: Iterable[Turn], max_gradient_norm: float | None, failure: str) -> dict[str, float]:
    curves: dict[str, float] = {}
    for turn in turns:
        if not math.isfinite(turn.loss.item()):
            raise DivergedError(f"{failure}: the loss is no longer a finite number.")
        groups = [group for optimiser in turn.optimisers for group in optimiser.param_groups]
        weights = [weight for group in groups for weight in group["params"] if weight.requires_grad]
        for weight in weights:
            weight.grad = None
        turn.loss.backward(inputs=weights)
        if max_gradient_norm is not None:
            nn.utils.clip_grad_norm_(weights, max_gradient_norm)
        for optimiser in turn.optimisers:
            optimiser.step()
        curves |= turn.curves
    return curves


def _validate(
    model: nn.Module, validation_loss: Callable[[], float] | None, schedule: Schedule, outcome: Outcome
) -> bool:
    """Keep the weights if they are the best so far, and say whether patience has run out."""
    if validation_loss is None:
        outcome.best_step = outcome.step
        return False
    if outcome.step % schedule.validate_every and not _is_over(schedule, outcome):
        return False
    model.eval()
    with torch.no_grad():
        value = validation_loss()
    model.train()
    outcome.record("validation", value)
    if value < outcome.best_loss:
        outcome.best_step, outcome.best_loss = outcome.step, value
        outcome.best_weights = {name: tensor.clone() for name, tensor in model.state_dict().items()}
    return outcome.step - outcome.best_step >= schedule.patience


@dataclass(frozen=True)
class _State:
    """All that a checkpoint holds."""

    modules: dict[str, nn.Module]
    optimisers: list[Optimizer]
    outcome: Outcome

    def check_weights(self) -> None:
        """A step with a finite loss can still ruin the weights, and those must not replace sound ones."""
        if not all(weight.detach().sum().isfinite() for weight in self.modules["model"].parameters()):
            raise DivergedError(
                f"Training failed at step {self.outcome.step}: a weight is no longer a finite number."
            )

    def save(self, path: Path) -> None:
        self.check_weights()
        groups = {name: module.state_dict() for name, module in self.modules.items()}
        groups["best"] = self.outcome.best_weights
        groups["history"] = {
            name: torch.tensor(curve, dtype=torch.float64) for name, curve in self.outcome.history.items()
        }
        for number, optimiser in enumerate(self.optimisers):
            groups |= {f"{number}.{weight}": held for weight, held in optimiser.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": tensor.cpu().contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        progress = {name: str(getattr(self.outcome, name)) for name in _PROGRESS}
        write_atomically(path, save(tensors, {"format": _FORMAT, "crc32": checksum(tensors), **progress}))

    def resume(self, path: Path, *, precious: bool) -> None:
        """A `precious` checkpoint that cannot be used is refused rather than written over."""
        try:
            with safe_open(path, "pt") as file:
                progress = file.metadata() or {}
                tensors = {key: file.get_tensor(key).clone() for key in list(file.keys())}
        except SafetensorError:
            progress, tensors = {}, {}
        groups: dict[str, dict[str, Tensor]] = {"best": {}, "history": {}}
        for key, tensor in tensors.items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = tensor
        intact = "crc32" not in progress or progress["crc32"] == checksum(tensors)
        fits = all(
            _shapes(groups.get(name, {})) == _shapes(module.state_dict())
            for name, module in self.modules.items()
        )
        if progress.get("format") not in (_FORMAT, "parti-checkpoint 1") or not (fits and intact):
            problem = f"The checkpoint {path} is damaged or from another version."
            if precious:
                raise PartiError(f"{problem} Put back a copy of it, or delete it to start again.")
            notes.warning("%s Training starts again.", problem)
            return
        for name, module in self.modules.items():
            module.load_state_dict(groups.pop(name))
        self.outcome.best_weights = groups.pop("best")
        self.outcome.history = {name: curve.tolist() for name, curve in groups.pop("history").items()}
        for name, kind in _PROGRESS.items():
            setattr(self.outcome, name, kind(progress.get(name, 0)))
        for number, optimiser in enumerate(self.optimisers):
            # Version 1 had one optimiser, and gave it no number.
            places = {name: name.rpartition(".") for name in groups if name[0].isdigit()}
            moments = {int(at[2]): groups[name] for name, at in places.items() if int(at[0] or 0) == number}
            optimiser.load_state_dict({**optimiser.state_dict(), "state": moments})
            _lay_out_like_weights(optimiser)
        notes.info("Going on from step %s.", self.outcome.step)


def checksum(tensors: Mapping[str, Tensor]) -> str:
    """safetensors notices a file that is cut short, but not one whose numbers have changed."""
    total = 0
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].reshape(-1).view(torch.uint8).numpy().data, total)
    return str(total)


def _shapes(tensors: Mapping[str, Tensor]) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in tensors.items()}


def _lay_out_like_weights(optimiser: Optimizer) -> None:
    """Fused optimisers walk raw memory, so a channels-last weight needs channels-last moments."""
    for weight, moments in optimiser.state.items():
        for name, moment in moments.items():
            if moment.shape == weight.shape and moment.ndim > 1:
                moments[name] = torch.empty_like(weight, dtype=moment.dtype).copy_(moment)
