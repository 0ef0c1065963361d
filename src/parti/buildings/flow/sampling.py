"""From noise to labels: the evidence about each voxel is made clearer step by step, tile by tile."""

from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
import torch
from torch import Tensor

from parti.buildings.flow.layers import BEYOND, GRAIN, KNOWN, by_column, by_patch, layers_of
from parti.buildings.flow.network import Network, Setting, log_clarity, one_hot
from parti.buildings.massing.massing import OUTSIDE, Massing
from parti.buildings.volume import TILE, Labels, Mask
from parti.compute.progress import track

_STEPS = 40
_COOL = 0.15  # past this clarity the rooms are settled, and full noise would only fray their edges
_BEHIND = 16  # a tile sees this much of what stands
_AHEAD = 8  # and leaves this much of its far side to the next
_STRIDE = TILE - _BEHIND - _AHEAD
_SHIFTS = 1 << 16


@dataclass(frozen=True, eq=False)
class Start:
    """Buildings to begin from instead of pure noise, each with its share, and the voxels that must stay.

    `likeness` is the part of the way from noise to labels that is skipped. What stays is the first's.
    """

    buildings: tuple[tuple[Labels, float], ...]
    likeness: float = 0.0
    kept: Mask | None = None


@dataclass(frozen=True)
class Sampler:
    """A network in evaluation precision, and how it is run."""

    network: Network
    real: float
    heat: float = 1.0  # scales the noise: lower is plainer, higher is wilder

    def fill(self, massing: Massing, seed: int, start: Start | None = None) -> Labels:
        """The labels of a building in this massing. Memory for all but the labels is that of one tile."""
        layers, (width, depth, height) = layers_of(massing), massing.mass.shape
        start = start or Start(())
        along_x, along_y = tile_spans(width), tile_spans(depth)
        padding = ((0, along_x[-1][1] - width), (0, along_y[-1][1] - depth), (0, 0))
        guide = massing.guide()
        if start.kept is not None:
            guide[start.kept] = KNOWN
        guide = layers.cut(np.pad(guide, padding), BEYOND)
        sources = [(layers.cut(np.pad(labels, padding)), share) for labels, share in start.buildings]
        labels = sources[0][0] * (guide == KNOWN) if sources else np.zeros_like(guide)
        tiles = list(product(along_x, along_y))
        for (x, x_end), (y, y_end) in track(tiles, "Growing tiles", len(tiles) * (len(tiles) > 1)):
            tile, done = np.s_[:, :, x : x + TILE, y : y + TILE], np.s_[:, :, x:x_end, y:y_end]
            if not np.isin(guide[done], (OUTSIDE, KNOWN, BEYOND)).all():
                begun = [(source[tile], share) for source, share in sources]
                rng = np.random.default_rng([seed, x, y])
                made = self._tile(guide[tile], labels[tile], begun, start.likeness, rng)
                np.copyto(labels[done], made[:, :, : x_end - x, : y_end - y], where=guide[done] < KNOWN)
                np.maximum(guide[done], KNOWN, out=guide[done])
        whole = layers.joined(labels[:, :, :width, :depth], height)
        return whole if start.kept is None else np.where(start.kept, start.buildings[0][0], whole)

    @torch.inference_mode()
    def _tile(
        self,
        guide: Labels,
        known: Labels,
        sources: list[tuple[Labels, float]],
        likeness: float,
        rng: np.random.Generator,
    ) -> Labels:
        like, count = self.network.write.weight, guide.shape[1]
        joined, real = np.arange(count) > 0, np.full(count, self.real)
        setting = Setting.of(by_patch(guide), by_patch(known), joined, real, like)
        noise = _Noise(setting.odds, rng)
        shares = np.linspace(likeness, 1, max(round(_STEPS * (1 - likeness)), 1) + 1)
        clarities = np.exp(log_clarity(shares)).tolist()
        evidence = noise.next().contiguous() * self.heat
        for source, share in sources:
            evidence.add_(one_hot(by_patch(source), evidence), alpha=share * clarities[0] * (likeness > 0))

        def odds_at(clarity: float) -> Tensor:
            return self.network.forward(
                evidence.to(like.dtype), torch.full((count,), clarity).to(like.device), setting
            )

        # Stochastic localisation: what the network expects is observed once more, through fresh noise.
        for now, then in pairwise(clarities):
            gain, expected = then**2 - now**2, odds_at(now).softmax(0)
            evidence.mul_(now / then).add_(expected.float(), alpha=gain / then)
            evidence.add_(noise.next(), alpha=self.heat * min(1, _COOL / now) * gain**0.5 / then)
        return by_column(odds_at(clarities[-1]).float().cpu().numpy().argmax(0).astype(np.uint8))


class _Noise:
    """One draw for each layer, read from a new place at each step, since fresh noise is slow to make.

    A layer's noise does not depend on how many there are, so a seed keeps its character in another massing.
    """

    def __init__(self, like: Tensor, rng: np.random.Generator) -> None:
        self._shifts, *streams = rng.spawn(1 + like.shape[2])
        self._shape = like[:, :, 0].shape
        draws = [stream.standard_normal(self._shape.numel() + _SHIFTS, np.float32) for stream in streams]
        self._draws = torch.from_numpy(np.stack(draws)).to(like.device)

    def next(self) -> Tensor:
        window = self._draws.narrow(1, int(self._shifts.integers(_SHIFTS)), self._shape.numel())
        return torch.unflatten(window, 1, self._shape).movedim(0, 2)


def tile_spans(length: int) -> list[tuple[int, int]]:
    """Along one axis: where each tile starts, and where the part that is taken from it ends."""
    last = max(length + -length % GRAIN - TILE, 0)
    return [*((start, start + TILE - _AHEAD) for start in range(0, last, _STRIDE)), (last, last + TILE)]
