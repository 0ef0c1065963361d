"""The network that reads noisy evidence about each voxel's label, and says what the label is."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from parti.buildings.flow.layers import BEYOND, KNOWN, PATCH, ROWS
from parti.buildings.volume import Floats, Labels, Mask

LABELS = 5
_COLUMN, _FINE, _COARSE, _MOOD = 48, 128, 192, 64
_SHARED = 16  # channels that a block takes from the layer above, and as many from the one below
_SURE = 3.0  # what a known label reads as; noise has a spread of 1
# Quantiles of log clarity. Rooms are decided from -3.3 to -1.2, so most of the effort is spent there.
_SHARES, _LOG_CLARITIES = (0, 0.06, 0.62, 0.87, 1), (-4.2, -3.3, -1.3, -0.3, 0.8)
# For each class of the guide: how it is shown to the network, and the odds that it gives each label.
_GUIDE = (
    ((1, 0, 0, 0, 0), (6, 0, 0, 0, 0)),  # outside
    ((0, 0, 0, 0, 0), (4, 1.5, -1, -1, -1)),  # inside
    ((0, 1, 0, 0, 0), (2, 4, 0, -2, 2)),  # facade
    ((1, 0, 1, 0, 0), (0, 0, 6, 0, 0)),  # roof
    ((0, 0, 1, 0, 0), (0, 0, 5, 0, 0)),  # slab
    ((0, 0, 0, 1, 0), (3, 0, 0, 2, 0)),  # well
    ((0, 1, 0, 1, 0), (3, 0, 0, 3, 0)),  # foot
    ((0, 0, 0, 0, 1), (0, 0, 0, 0, 0)),  # known
    ((0, 0, 0, 0, 0), (0, 0, 0, 0, 0)),  # beyond
)


@dataclass(frozen=True)
class Setting:
    """All that stays the same from one level of noise to the next. Voxels are laid out by `by_patch`."""

    code: Tensor  # the guide, as the network is shown it
    odds: Tensor  # [label, *voxels]
    free: Tensor  # 1 for a voxel to be generated
    given: Tensor  # [label, *voxels]: the known labels
    joined: Tensor  # [layer]: 1 where the layer before is the storey below, and not another building
    real: Tensor  # [layer]: 1 for the manner of real buildings, 0 for that of procedural ones

    @classmethod
    def of(cls, guide: Labels, labels: Labels, joined: Mask, real: Floats, like: Tensor) -> "Setting":
        """On the device and in the precision of `like`."""
        codes, odds = torch.tensor(_GUIDE).to(like).unbind(1)
        classes = _stacked([guide == kind for kind in range(len(_GUIDE))], like)
        return cls(
            (2 * codes.T @ classes.flatten(1)).view(LABELS * ROWS, -1),
            (odds.T @ classes.flatten(1)).view(LABELS, *guide.shape),
            1 - classes[KNOWN] - classes[BEYOND],
            one_hot(np.where(guide == KNOWN, labels, LABELS), like).mul_(_SURE),
            torch.as_tensor(joined).to(like),
            torch.as_tensor(real, dtype=torch.float32).to(like.device),
        )


def log_clarity(share: Floats) -> Floats:
    """From pure noise at 0 to nearly clean labels at 1."""
    return np.asarray(np.interp(share, _SHARES, _LOG_CLARITIES))


def one_hot(labels: Labels, like: Tensor) -> Tensor:
    """With the label first, so that sums over it run along whole rows of memory."""
    return _stacked([labels == label for label in range(LABELS)], like)


def _stacked(masks: list[Mask], like: Tensor) -> Tensor:
    return torch.from_numpy(np.stack(masks).view(np.uint8)).to(like.device).to(like.dtype)


class _Block(nn.Module):
    """A token hears its neighbours, the storeys beside it, and its whole row, which keeps walls straight."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mood = nn.Linear(_MOOD, 2 * width)
        self.near = nn.Linear(9 * width, width)  # a 3 × 3 convolution, held as a matrix for Muon
        self.along_x, self.along_y, self.over_all, self.gate, self.out = (
            nn.Linear(width, width) for _ in range(5)
        )
        for weight in (self.mood.weight, self.mood.bias, self.out.weight, self.out.bias):
            nn.init.zeros_(weight)

    def forward(self, tokens: Tensor, mood: Tensor, joined: Tensor) -> Tensor:
        width = tokens.shape[-1]
        scale, shift = self.mood(mood).chunk(2, -1)
        own = torch.addcmul(shift, functional.layer_norm(tokens, (width,)), 1 + scale)
        up, down, rest = own.split([_SHARED, _SHARED, width - 2 * _SHARED], -1)
        heard = torch.cat([up.roll(1, 0) * joined, (down * joined).roll(-1, 0), rest], -1)
        kernel = self.near.weight.view(width, 3, 3, width).permute(0, 3, 1, 2)
        near = functional.conv2d(heard.permute(0, 3, 1, 2), kernel, self.near.bias, padding=1)
        rows, columns = heard.mean(1, keepdim=True), heard.mean(2, keepdim=True)
        far = self.along_x(rows) + self.over_all(rows.mean(2, keepdim=True))
        mixed = near.permute(0, 2, 3, 1) + far + self.along_y(columns)
        return tokens + self.out(functional.silu(mixed) * (1 + self.gate(own)))  # type: ignore[no-any-return]


class Network(nn.Module):
    """Columns of voxels become tokens of 0.8 m, then of 1.6 m, and back. It takes plans of any size."""

    def __init__(self) -> None:
        super().__init__()
        self.mood = nn.Sequential(nn.Linear(10, _MOOD), nn.SiLU(), nn.Linear(_MOOD, _MOOD), nn.SiLU())
        self.read_evidence, self.read_guide = (nn.Linear(LABELS * ROWS, _COLUMN) for _ in range(2))
        self.gather, self.scatter = nn.Linear(PATCH**2 * _COLUMN, _FINE), nn.Linear(_FINE, PATCH**2 * _COLUMN)
        self.down, self.up = nn.Linear(4 * _FINE, _COARSE), nn.Linear(_COARSE, 4 * _FINE)
        self.before, self.coarse, self.after = (
            nn.ModuleList(_Block(width) for _ in range(count))
            for width, count in ((_FINE, 2), (_COARSE, 5), (_FINE, 3))
        )
        self.write = nn.Linear(_COLUMN, LABELS * ROWS)
        nn.init.zeros_(self.write.weight)
        nn.init.zeros_(self.write.bias)

    def forward(self, evidence: Tensor, clarity: Tensor, setting: Setting) -> Tensor:
        """Each label's log odds. `evidence` is one-hot labels × their layer's `clarity` + unit noise."""
        dtype, (layers, x, y) = evidence.dtype, evidence.shape[2:5]
        angles = clarity.log()[:, None] * torch.tensor([0.5, 1, 2, 4], device=clarity.device)
        cues = torch.cat([angles.sin(), angles.cos(), angles[:, :1] + 1, setting.real[:, None]], 1)
        mood, joined = self.mood(cues.to(dtype))[:, None, None], setting.joined[:, None, None, None]
        clarity = clarity[:, None, None, None].expand(evidence.shape[2:])

        shown = torch.addcmul(setting.given, evidence, setting.free * (1 + clarity**2).rsqrt().to(dtype))
        columns = self.read_evidence(shown.view(LABELS * ROWS, -1).T) + self.read_guide(setting.code.T)
        tokens = self.gather(columns.view(layers, x, y, -1))
        for block in self.before:
            tokens = block(tokens, mood, joined)
        coarse = self.down(tokens.view(layers, x // 2, 2, y // 2, -1).transpose(2, 3).flatten(3))
        for block in self.coarse:
            coarse = block(coarse, mood, joined)
        tokens = tokens + self.up(coarse).unflatten(3, (2, -1)).transpose(2, 3).reshape(tokens.shape)
        for block in self.after:
            tokens = block(tokens, mood, joined)
        columns = functional.silu(self.scatter(tokens).view(columns.shape) + columns)
        odds = torch.addmm(self.write.bias[:, None], self.write.weight, columns.T).view(evidence.shape)
        # By Bayes' rule a voxel's own evidence adds exactly this, so the network need not learn to copy it.
        return torch.addcmul(odds + setting.odds, evidence, clarity.to(dtype))
