"""What the network is trained to do, and the optimisers that do it."""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.func import functional_call
from torch.optim import Optimizer

from parti.buildings.flow.examples import Batch
from parti.buildings.flow.network import Network, Setting, one_hot
from parti.compute.device import fast_precision

# Quantiles of log clarity. Rooms are decided from -3.3 to -1.2, so most of the effort is spent there.
_SHARES, _LOG_CLARITIES = (0, 0.08, 0.74, 0.93, 1), (-4.2, -3.3, -1.3, -0.3, 0.8)
_NOISE = 1 << 24


def log_clarity(share: np.ndarray) -> np.ndarray:
    """From pure noise at 0 to nearly clean labels at 1."""
    return np.asarray(np.interp(share, _SHARES, _LOG_CLARITIES))


def optimisers_for(network: Network) -> list[Optimizer]:
    """Muon for the hidden matrices, and AdamW for the rest."""
    hidden, rest = [], []
    for name, weight in network.named_parameters():
        is_hidden = weight.ndim == 2 and not any(part in name for part in ("mood", "read", "write"))
        (hidden if is_hidden else rest).append(weight)
    return [
        torch.optim.Muon(hidden, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=0.0, fused=True),
    ]


def loss_on(batch: Batch, network: Network, rng: np.random.Generator) -> Tensor:
    """The cross-entropy of the clean labels, with each building at its own level of noise."""
    device, dtype = network.write.weight.device, fast_precision()
    count = batch.building[-1]
    shares = (rng.permutation(count) + rng.random(count)) / count
    clarity, real, labels, guide, joined = (
        torch.as_tensor(array).to(device)
        for array in (
            np.exp(log_clarity(shares), dtype=np.float32)[batch.building - 1],
            batch.real.astype(np.float32),
            batch.labels,
            batch.guide,
            np.diff(batch.building, prepend=0) == 0,
        )
    )
    setting, truth = Setting.of(guide, labels, joined, real, dtype), one_hot(labels, dtype)
    start = int(rng.integers(_NOISE - truth.numel()))
    noise = _noise(device, dtype)[start : start + truth.numel()].view(truth.shape)
    evidence = torch.addcmul(noise, truth, clarity[:, None, None, None].to(dtype))
    weights = {name: weight.to(dtype) for name, weight in network.named_parameters()}
    odds = functional_call(network, weights, (evidence, clarity, setting))
    # Little is left to learn from clear evidence, but a mistake there is one that stays in the sample.
    stress = (clarity / 0.1).sqrt().clamp(0.6, 3) * (1 - 0.6 * real)
    errors = (odds.log_softmax(0) * (truth * setting.free)).sum((0, 1, 3, 4, 5))
    return -(errors.float() * stress).sum() / labels.numel()


@cache
def _noise(device: torch.device, dtype: torch.dtype) -> Tensor:
    """Drawing fresh noise for every step would take a fifth of the time."""
    return torch.randn(_NOISE, generator=torch.Generator().manual_seed(0)).to(device, dtype)
