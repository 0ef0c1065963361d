"""The DCGAN of Radford, Metz and Chintala (2016), deepened to 512 × 512 pixels.

Each network has a stock form, and a `packed` form that computes the same convolutions faster. A packed
atlas is the picture with a border of one pixel, cut into 2 × 2 blocks: (12, 257, 257). On it, the thin outer
4 × 4 convolutions of stride 2 are 2 × 2 convolutions of stride 1. The two widest are matrix products.
"""

from itertools import pairwise, product
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

LATENT = 100
_LEAK = 0.2
_POWER_ITERATIONS = 3  # a step; one lags behind Adam's updates


def pack(atlases: Tensor) -> Tensor:
    """(n, 3, 512, 512) to (n, 12, 257, 257), channels last: `pad` and `pixel_unshuffle` in half the time."""
    pixels, side = atlases.permute(0, 2, 3, 1), atlases.shape[-1] // 2 + 1
    blocks = pixels.new_zeros(len(pixels), side, side, 3, 2, 2)
    for row, column in product((0, 1), repeat=2):
        part = pixels[:, 1 - row :: 2, 1 - column :: 2]
        blocks[:, 1 - row : side - row, 1 - column : side - column, :, row, column] = part
    return blocks.flatten(3).permute(0, 3, 1, 2)


class Generator(nn.Module):
    """Latents (n, 100) to atlases with values from -1 to 1."""

    inside: Tensor

    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.first = nn.ConvTranspose2d(LATENT, widths[-1], 4, bias=False)
        self.middle = nn.ModuleList(
            nn.ConvTranspose2d(wide, thin, 4, 2, 1, bias=False) for wide, thin in pairwise(widths[::-1])
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(width) for width in widths[::-1])
        self.last = nn.ConvTranspose2d(widths[0], 3, 4, 2, 1)
        inside = pack(torch.ones(1, 3, *[4 << len(widths)] * 2))
        self.register_buffer("inside", inside, persistent=False)

    def forward(self, latents: Tensor) -> Tensor:
        x = self.first(latents[..., None, None])
        for layer, norm in zip([*self.middle, self.last], self.norms, strict=True):
            x = layer(norm(x).relu_())
        return torch.tanh(x)

    def packed(self, latents: Tensor) -> Tensor:
        """`pack(self(latents))`, in the precision of `latents`."""
        count, dtype = len(latents), latents.dtype
        widest, *others = (layer.get_parameter("weight").to(dtype) for layer in self.middle)
        first_norm, *norms = self.norms
        x = (latents @ self.first.weight.to(dtype).flatten(1)).view(count, -1, 4, 4)
        x = first_norm(_channels_last(x)).relu_()
        patches = x.permute(0, 2, 3, 1).reshape(count, 16, -1) @ widest.flatten(1)
        x = _channels_last(functional.fold(patches.mT, 8, 4, padding=1, stride=2))
        for weight, norm in zip(others, norms[:-1], strict=True):
            x = functional.conv_transpose2d(norm(x).relu_(), weight, stride=2, padding=1)
        weight = functional.pixel_unshuffle(self.last.weight, 2).transpose(0, 1).flip(2, 3)
        bias = self.last.get_parameter("bias").repeat_interleave(4)
        x = functional.conv2d(norms[-1](x).relu_(), weight.to(dtype), bias.to(dtype), padding=1)
        return x.tanh_() * self.inside.to(dtype)


class Discriminator(nn.Module):
    """Atlases to the logit that each is real.

    A `spectral` one has spectral normalisation (Miyato et al. 2018) in place of batch normalisation.
    """

    def __init__(self, *, spectral: bool, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Conv2d(thin, wide, 4, 2, 1, bias=spectral) for thin, wide in pairwise((3, *widths))
        )
        self.norms = nn.ModuleList(
            nn.Identity() if spectral or width == widths[0] else nn.BatchNorm2d(width) for width in widths
        )
        self.last = nn.Conv2d(widths[-1], 1, 4, bias=False)
        self.spectra = nn.ModuleList(_Spectrum(width) for width in widths if spectral)

    def forward(self, atlases: Tensor) -> Tensor:
        x = atlases
        for depth, norm in enumerate(self.norms):
            x = functional.conv2d(x, *self._weights(depth, x.dtype), stride=2, padding=1)
            x = functional.leaky_relu_(norm(x), _LEAK)
        logits: Tensor = self.last(x)
        return logits.flatten()

    def packed(self, *batches: Tensor) -> Tensor:
        """The logits of a spectral discriminator for batches of packed atlases, in their precision.

        The batches meet only after the thin layers, where pictures are large and weights are small.
        """
        layers = [self._weights(depth, batches[0].dtype) for depth in range(len(self.layers) - 1)]
        (thinnest, first_bias), *middle = layers
        thinnest = functional.pixel_unshuffle(thinnest, 2)

        def through(x: Tensor, layers: list[tuple[Tensor, Tensor | None]]) -> Tensor:
            for weight, bias in layers:
                x = functional.conv2d(functional.leaky_relu_(x, _LEAK), weight, bias, 2, 1)
            return x

        x = torch.cat([through(functional.conv2d(x, thinnest, first_bias), middle[:3]) for x in batches])
        x = self._widest(functional.leaky_relu_(through(x, middle[3:]), _LEAK))
        return functional.leaky_relu(x, _LEAK).mT.flatten(1) @ self.last.weight.flatten()

    def _widest(self, x: Tensor) -> Tensor:
        """The last strided convolution, as (n, 16, channels). It has the most weights.

        The singular vector rides along as one more patch, and the result is scaled instead of the weights.
        """
        layer, spectrum = self.layers[-1], cast(_Spectrum, self.spectra[-1])
        matrix = layer.get_parameter("weight").to(x.dtype).flatten(1)
        patches = functional.unfold(x, 4, padding=1, stride=2).mT.flatten(0, 1)
        products = functional.linear(torch.cat([patches, spectrum.right(matrix)]), matrix).float()
        scaled = products[:-1] / spectrum.largest(products[-1:])
        return scaled.view(len(x), 16, -1) + layer.get_parameter("bias")

    def _weights(self, depth: int, dtype: torch.dtype) -> tuple[Tensor, Tensor | None]:
        weight = self.layers[depth].get_parameter("weight").to(dtype)
        if not self.spectra:
            return weight, None
        matrix, spectrum = weight.flatten(1), cast(_Spectrum, self.spectra[depth])
        largest = spectrum.largest(functional.linear(spectrum.right(matrix), matrix).float())
        return weight * largest.reciprocal().to(dtype), self.layers[depth].get_parameter("bias").to(dtype)


class _Spectrum(nn.Module):
    """Keeps track of a matrix's largest singular value, by power iteration.

    PyTorch's own spectral normalisation works in single precision, and passes over the weights more often.
    """

    left: Tensor

    def __init__(self, rows: int) -> None:
        super().__init__()
        self.register_buffer("left", torch.full((1, rows), rows**-0.5))

    def right(self, matrix: Tensor) -> Tensor:
        """The right singular vector, as a row."""
        matrix = matrix.detach()
        right = functional.normalize(self.left.to(matrix.dtype) @ matrix)
        for _ in range(_POWER_ITERATIONS - 1):
            right = functional.normalize(functional.linear(right, matrix) @ matrix)
        return right

    def largest(self, image: Tensor) -> Tensor:
        """The singular value, from the matrix times `right`."""
        if self.training:
            self.left.copy_(functional.normalize(image.detach()))
        value: Tensor = image.norm()
        return value


def initialise(network: nn.Module, random: torch.Generator) -> None:
    """Radford et al.'s start: weights of standard deviation 0.02, around 1 in the normalisations."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d | nn.BatchNorm2d):
            nn.init.normal_(layer.weight, float(isinstance(layer, nn.BatchNorm2d)), 0.02, random)
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)


def _channels_last(x: Tensor) -> Tensor:
    return x.contiguous(memory_format=torch.channels_last)
