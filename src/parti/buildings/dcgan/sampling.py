"""A trained generator: its file, its samples and the way between two of them."""

from copy import deepcopy
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from parti.buildings.atlas import from_atlas
from parti.buildings.dcgan.networks import LATENT, Generator
from parti.buildings.measures import with_structure
from parti.buildings.volume import Labels, Volume
from parti.compute.device import best_device
from parti.errors import PartiError

Latent = NDArray[np.float32]
_FORMAT = "parti-dcgan 1"
_SETTLING_LATENTS = 16
_EMPTY, _SOLID = 0.001, 0.9  # shares of a tile
_ALIKE = 0.85  # intersection over union


def latent_of(seed: int) -> Latent:
    """Each sample has its own seed."""
    return np.random.default_rng(seed).standard_normal(LATENT, np.float32)


def between(start: Latent, end: Latent, share: float) -> Latent:
    """The latent `share` of the way along the arc. A straight line would pass through unlikely short ones."""
    cosine = float(start @ end / (np.linalg.norm(start) * np.linalg.norm(end)))
    turn = np.arccos(np.clip(cosine, -1, 1)) / np.pi
    weights = [part * np.sinc(part * turn) / np.sinc(turn) for part in (1 - share, share)]
    return np.asarray(weights[0] * start + weights[1] * end, np.float32)


@dataclass(frozen=True)
class Dcgan:
    """A generator, with the pitch of its tiles and whether their atlases were `plain`.

    One that was trained on `single` samples normalises each sample by itself, as it did in training.
    """

    generator: Generator
    pitch: float
    plain: bool
    single: bool

    def settled(self) -> "Dcgan":
        """A copy whose normalisations are measured afresh: those kept in training lag behind the weights."""
        generator = deepcopy(self.generator).requires_grad_(False).train()
        for norm in generator.modules():
            if isinstance(norm, nn.BatchNorm2d):
                norm.momentum = 1.0
        latents = np.random.default_rng([0, 1]).standard_normal((_SETTLING_LATENTS, LATENT), np.float32)
        if not self.single:
            generator.packed(torch.from_numpy(latents).to(best_device()))
        return Dcgan(generator, self.pitch, self.plain, self.single)

    def atlas(self, latent: Latent) -> NDArray[np.uint8]:
        """The picture as it was generated: (512, 512, 3)."""
        with torch.no_grad():
            signs = self.generator.train(self.single)(torch.from_numpy(latent)[None].to(best_device()))
        return np.asarray(signs[0].permute(1, 2, 0).add(1).mul(127.5).round().byte().cpu().numpy(), np.uint8)

    def volume(self, atlas: NDArray[np.uint8]) -> Volume:
        """An atlas decoded. Plain material is labelled by its shape."""
        if not self.plain:
            return Volume(from_atlas(atlas), self.pitch, conservative=True)
        black_or_white = np.where(atlas.mean(axis=2, keepdims=True) > 127.5, 255, np.zeros_like(atlas))
        return with_structure(Volume(from_atlas(black_or_white), self.pitch, conservative=True))

    def to_bytes(self) -> bytes:
        """A safetensors file."""
        weights = {name: tensor.cpu().contiguous() for name, tensor in self.generator.state_dict().items()}
        settings = {"pitch": repr(self.pitch), "plain": str(self.plain), "single": str(self.single)}
        return save(weights, {"format": _FORMAT, **settings})


def read_dcgan(path: Path) -> Dcgan:
    """The generator in a file written by `Dcgan.to_bytes`."""
    try:
        with safe_open(path, "pt") as file:
            settings = file.metadata() or {}
            weights = {name: file.get_tensor(name).clone() for name in list(file.keys())}
        if settings.get("format") != _FORMAT:
            raise PartiError(f"{path} is not a DCGAN's generator, or is from a newer Parti.")
        generator = Generator(tuple(len(weights[f"norms.{at}.weight"]) for at in reversed(range(7))))
        generator.load_state_dict(weights)
        plain, single = (settings[name] == "True" for name in ("plain", "single"))
        return Dcgan(generator.to(best_device()), float(settings["pitch"]), plain, single)
    except (SafetensorError, KeyError, RuntimeError, ValueError) as error:
        raise PartiError(
            f"{path} is damaged, or is no generator. Its training command writes it anew from the checkpoint."
        ) from error


def collapse(samples: list[Labels]) -> str | None:
    """How these samples show that the generator has collapsed, if they do."""
    material = [labels > 0 for labels in samples]
    fill = float(np.median([mask.mean() for mask in material]))
    if not _EMPTY <= fill <= _SOLID:
        return f"its samples are {'empty' if fill < _EMPTY else 'solid'}"
    likeness = np.median([(a & b).sum() / max((a | b).sum(), 1) for a, b in combinations(material, 2)])
    return "its samples are all alike" if likeness > _ALIKE else None
