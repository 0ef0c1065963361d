"""The paper's three networks, trained on measures."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parti.images.predictor import Floats, Inputs, Layer, Measures, Predictor, formula_terms

_OF_PARTS = ("parts", "connections", "connection_length", "aesthetic_measure")
_MSER, _SAM = (tuple(f"{finder}_{name}" for name in _OF_PARTS) for finder in ("mser", "sam"))
_OF_PICTURE = (
    "brightness",
    "depth_near",
    "depth_mid",
    "depth_far",
    "fractal_dimension",
    "compression_complexity",
)
_BATCH = 64
_VALIDATION_SHARE = 0.2


@dataclass(frozen=True)
class Network:
    """Its inputs, the widths of its layers after them, and the most steps that it trains for."""

    measures: tuple[str, ...]
    calibrated: tuple[str, ...]  # the part finders whose calibrated aesthetic measure is an input too
    widths: tuple[int, ...]
    steps: int

    @property
    def slow(self) -> bool:
        """Whether it needs SAM."""
        return _SAM[0] in self.measures


NETWORKS: Mapping[str, Network] = {
    "phr1.0": Network(_MSER, ("mser",), (4, 3, 2, 1), 20_000),
    # Starting at 11 is what gives the paper's 76 neurons and 550 connections.
    "phr1.1": Network(_MSER + _SAM, ("mser", "sam"), tuple(range(11, 0, -1)), 30_000),
    "phr2": Network(_OF_PICTURE + _SAM + _MSER, (), (128, 64, 32, 16, 8, 4, 2, 1), 33_000),
}


def calibrate(measures: Measures, ratings: Floats, finder: str) -> list[float]:
    """The exponents of length, connections and parts that best follow the ratings. Uncalibrated: 1, 1, -1."""
    terms = formula_terms(measures, finder)
    exponents = np.linalg.lstsq(terms - terms.mean(axis=0), ratings - ratings.mean(), rcond=1e-6)[0]
    size = np.abs(exponents).sum()
    return [float(exponent) for exponent in (3 * exponents / size if size > 1e-9 else (1, 1, -1))]


def fit(
    method: str,
    criterion: str,
    measures: Measures,
    ratings: Floats,
    seed: int,
    checkpoint: Path | None = None,
) -> Predictor:
    """Train one of `NETWORKS` with Adam until it stops improving on a fifth of the pictures given."""
    network = NETWORKS[method]
    calibrations = {finder: calibrate(measures, ratings, finder) for finder in network.calibrated}
    inputs = Inputs(network.measures, calibrations)
    values = inputs.matrix(measures)
    centre, spread = values.mean(axis=0), values.std(axis=0)
    scales = (spread > 1e-4) / np.maximum(spread, 1e-4)  # a measure that never varied teaches nothing
    targets = (ratings - ratings.mean()) / ratings.std()
    layers = _train(network, (values - centre) * scales, targets, seed, checkpoint)
    layers[-1] = layers[-1][0] * ratings.std(), layers[-1][1] * ratings.std() + ratings.mean()
    return Predictor(method, criterion, inputs, centre, scales, layers)


def _train(
    network: Network, values: Floats, targets: Floats, seed: int, checkpoint: Path | None
) -> list[Layer]:
    import torch
    from torch import nn

    from parti.compute.training import Schedule, train

    generator = torch.Generator().manual_seed(seed)
    linears = [nn.Linear(before, after) for before, after in pairwise((values.shape[1], *network.widths))]
    for linear in linears:  # orthogonal weights carry the signal through so many narrow layers
        nn.init.orthogonal_(linear.weight, generator=generator)
        nn.init.zeros_(linear.bias)
    model = nn.Sequential(*[part for linear in linears for part in (linear, nn.Tanh())][:-1])
    x, y = torch.tensor(values, dtype=torch.float32), torch.tensor(targets, dtype=torch.float32)[:, None]
    order = np.random.default_rng(seed).permutation(len(y))
    held, taught = np.split(order, [max(1, round(_VALIDATION_SHARE * len(y)))])

    def loss(rows: NDArray[np.int64]) -> torch.Tensor:
        return nn.functional.mse_loss(model(x[rows]), y[rows])

    rate = 1e-3 if max(network.widths) > 32 else 3e-3
    decay = min(0.02, 4 / len(taught))  # the fewer the pictures, the sooner a network learns them by heart
    train(
        model,
        torch.optim.Adam(model.parameters(), rate, weight_decay=decay, fused=True),
        lambda _, rng: loss(rng.choice(taught, _BATCH)),
        Schedule(network.steps, validate_every=10, patience=max(500, len(taught) // 4)),
        seed=seed,
        label="Training",
        validation_loss=lambda: loss(held).item(),
        checkpoint=checkpoint,
    )
    return [(linear.weight.detach().numpy(), linear.bias.detach().numpy()) for linear in linears]
