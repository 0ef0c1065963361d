"""What the network is trained to do, and the optimisers that do it."""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.func import functional_call
from torch.optim import Optimizer

from parti.buildings.flow.examples import Batch
from parti.buildings.flow.network import Network, Setting, log_clarity, one_hot
from parti.compute.device import fast_precision

_NOISE = 1 << 24


def optimisers_for(network: Network) -> list[Optimizer]:
    """Muon for the hidden matrices, and AdamW for the rest."""
    hidden, rest = list[Tensor](), list[Tensor]()
    for name, weight in network.named_parameters():
        is_hidden = weight.ndim == 2 and not any(part in name for part in ("mood", "read", "write"))
        (hidden if is_hidden else rest).append(weight)
    return [
        torch.optim.Muon(hidden, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=0.0, fused=True),
    ]


def loss_on(batch: Batch, network: Network, rng: np.random.Generator) -> Tensor:
    """The cross-entropy of the clean labels, with each building at its own level of noise."""
    noise, count = _noise(network.write.weight.device), batch.building[-1]
    shares = (rng.permutation(count) + rng.random(count)) / count
    clarity = torch.tensor(np.exp(log_clarity(shares))[batch.building - 1]).float().to(noise.device)
    joined = np.diff(batch.building, prepend=0) == 0
    setting = Setting.of(batch.guide, batch.labels, joined, batch.real, noise)
    truth = one_hot(batch.labels, noise)
    start = int(rng.integers(_NOISE - truth.numel()))
    signal = clarity[:, None, None, None].expand(truth.shape[2:]).to(noise.dtype)
    evidence = torch.addcmul(noise[start : start + truth.numel()].view(truth.shape), truth, signal)
    weights = {name: weight.to(noise.dtype) for name, weight in network.named_parameters()}
    odds = functional_call(network, weights, (evidence, clarity, setting))
    # Little is left to learn from clear evidence, but a mistake there is one that stays in the sample.
    stress = (clarity / 0.1).sqrt().clamp(0.6, 3) * (1 - 0.6 * setting.real) / setting.free.numel()
    weight = setting.free * stress[:, None, None, None].expand(truth.shape[2:]).to(noise.dtype)
    with torch.no_grad():
        chances = odds.softmax(0)
        loss: Tensor = -((chances * truth).sum(0).clamp_min(1e-9).log() * weight).float().sum()
        slope = chances.sub_(truth).mul_(weight)
    # The gradient is known in closed form, which spares several passes over every voxel.
    pull: Tensor = (odds * slope).sum().float()
    return loss + pull - pull.detach()


@cache
def _noise(device: torch.device) -> Tensor:
    """Drawing fresh noise for every step would take a fifth of the time."""
    return torch.randn(_NOISE, generator=torch.Generator().manual_seed(0)).to(device, fast_precision())
