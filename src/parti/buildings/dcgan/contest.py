"""One step of the contest between generator and discriminator, under either preset."""

from collections.abc import Iterator, Sequence
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from parti.buildings.atlas import to_atlas
from parti.buildings.dcgan.examples import Example
from parti.buildings.dcgan.networks import LATENT, Discriminator, Generator, initialise, pack
from parti.buildings.dcgan.presets import Preset
from parti.compute.device import best_device, fast_precision
from parti.compute.training import Average, Turn

_ORDER = 1 << 40  # keeps the seeds of the epochs apart from those of the steps


class Contest(nn.Module):
    """Both networks with their optimisers, ready for the training loop."""

    def __init__(self, preset: Preset, examples: Sequence[Example], *, plain: bool, seed: int) -> None:
        super().__init__()
        self.preset, self.examples, self.plain, self.seed = preset, examples, plain, seed
        self.generator = Generator(preset.generator_widths)
        self.discriminator = Discriminator(spectral=preset.tuned, widths=preset.discriminator_widths)
        initialise(self, torch.Generator().manual_seed(seed))
        if preset.tuned:
            # Atlases are mostly black and have full contrast; starting so spares some hundred steps.
            with torch.no_grad():
                self.generator.last.weight.mul_(5)
                self.generator.last.get_parameter("bias").fill_(-1.5)
        self.to(best_device())
        fused = preset.tuned or None  # None leaves the choice to PyTorch
        self.optimisers = [
            torch.optim.Adam(network.parameters(), rate, preset.betas, fused=fused)
            for network, rate in zip((self.generator, self.discriminator), preset.rates, strict=True)
        ]
        self.average = Average(self.generator, deepcopy(self.generator), 0.995, 4) if preset.tuned else None

    def turns(self, step: int, rng: np.random.Generator) -> Iterator[Turn]:
        """The updates of one step."""
        latents = torch.from_numpy(rng.standard_normal((self.preset.batch, LATENT), np.float32))
        real, latents = self.real_atlases(step, rng), latents.to(best_device())
        if self.preset.tuned:
            yield self.shared_turn(real, latents.to(real.dtype))
        else:
            yield from self._alternating_turns(real, latents)

    def real_atlases(self, step: int, rng: np.random.Generator) -> Tensor:
        """The step's batch, from -1 to 1. Each epoch shows every tile once."""
        atlases = []
        for shown in range(step * self.preset.batch, (step + 1) * self.preset.batch):
            epoch, place = divmod(shown, len(self.examples))
            order = np.random.default_rng([self.seed, _ORDER + epoch]).permutation(len(self.examples))
            example = self.examples[order[place]]
            labels = example.varied(rng) if self.preset.tuned else example.tile.labels
            atlases.append(to_atlas(labels, plain=self.plain))
        pixels = (np.stack(atlases) // 255 * 2).view(np.int8) - 1  # every colour is 0 or 255
        signs = torch.from_numpy(pixels).to(best_device()).permute(0, 3, 1, 2)
        return pack(signs).to(fast_precision()) if self.preset.tuned else signs.float().contiguous()

    def _alternating_turns(self, real: Tensor, latents: Tensor) -> Iterator[Turn]:
        """Goodfellow et al. (2014), algorithm 1, with the generator's non-saturating loss."""
        fake = self.generator(latents)
        loss = softplus(-self.discriminator(real)).mean() + softplus(self.discriminator(fake.detach())).mean()
        yield Turn(loss, self.optimisers[1:], {"discriminator": loss.item()})
        loss = softplus(-self.discriminator(fake)).mean()
        yield Turn(loss, self.optimisers[:1], {"generator": loss.item()})

    def shared_turn(self, real: Tensor, latents: Tensor) -> Turn:
        """The same two losses from one pass forward and one back (Shen et al. 2021), on packed atlases.

        Without batch normalisation, a fake's logit s depends on that fake alone. Its gradient under the
        generator's softplus(-s) is then -exp(-s) times that under the discriminator's softplus(s).
        """
        fake = self.generator.packed(latents)
        real_logits, fake_logits = self.discriminator.packed(real, fake).chunk(2)
        ratios = -torch.exp(-fake_logits.detach().clamp(-60, 60)).view(-1, 1, 1, 1)
        fake.register_hook(lambda gradient: gradient * ratios.to(gradient.dtype))
        loss = softplus(-real_logits).mean() + softplus(fake_logits).mean()
        curves = {"discriminator": loss.item(), "generator": softplus(-fake_logits).mean().item()}
        return Turn(loss, self.optimisers, curves)
