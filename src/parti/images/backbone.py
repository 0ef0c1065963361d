"""DINOv2's forward pass, written out because importing `transformers` takes longer than 100 pictures do."""

from collections.abc import Iterator
from functools import cache

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from parti.compute.device import best_device, fast_precision
from parti.compute.models import model_file

REPOSITORY = "facebook/dinov2-small"
PATCH = 14
_HEAD_WIDTH = 64
_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Backbone:
    """A vision transformer for inference. Products run in `precision`; sums between layers in float32."""

    def __init__(self, precision: torch.dtype, repository: str = REPOSITORY) -> None:
        self.device, self.precision = best_device(), precision
        self._weights = load_file(model_file(repository, "model.safetensors"), device=str(self.device))
        self.width = self._weights["layernorm.weight"].shape[0]
        self.depth = sum(name.endswith("norm1.weight") for name in self._weights)
        self._linears = [self._fold(f"encoder.layer.{layer}.") for layer in range(self.depth)]
        self._positions: dict[tuple[int, int], Tensor] = {}

    def layers(self, pixels: Tensor) -> Iterator[Tensor]:
        """Each layer's tokens (n, 1 + patches, width) for 8-bit pictures (n, height, width, 3)."""
        tokens = self._tokens(pixels.to(self.device))
        for attend, merge, widen, narrow in self._linears:
            heads = functional.linear(self._norm(tokens), *attend).unflatten(2, (3, -1, _HEAD_WIDTH))
            mixed = functional.scaled_dot_product_attention(*heads.permute(2, 0, 3, 1, 4))
            tokens = tokens + functional.linear(mixed.transpose(1, 2).flatten(2), *merge)
            tokens += functional.linear(
                functional.gelu(functional.linear(self._norm(tokens), *widen)), *narrow
            )
            yield tokens

    def final_norm(self, tokens: Tensor) -> Tensor:
        """The model's closing layer norm."""
        scale, shift = self._pair("layernorm")
        return functional.layer_norm(tokens, (self.width,), scale, shift, eps=1e-6)

    def _norm(self, tokens: Tensor) -> Tensor:
        return functional.layer_norm(tokens, (self.width,), eps=1e-6).to(self.precision)

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _fold(self, layer: str) -> list[tuple[Tensor, Tensor]]:
        """A layer's four products, each with the norm before it or the scale after it multiplied in."""

        def after_norm(norm: str, *names: str) -> tuple[Tensor, Tensor]:
            scale, shift = self._pair(layer + norm)
            weight, bias = map(torch.cat, zip(*(self._pair(layer + name) for name in names), strict=True))
            return weight * scale, bias + weight @ shift

        def scaled(name: str, by: str) -> tuple[Tensor, Tensor]:
            (weight, bias), scale = self._pair(layer + name), self._weights[f"{layer}{by}.lambda1"]
            return weight * scale[:, None], bias * scale

        products = [
            after_norm("norm1", *(f"attention.attention.{part}" for part in ("query", "key", "value"))),
            scaled("attention.output.dense", "layer_scale1"),
            after_norm("norm2", "mlp.fc1"),
            scaled("mlp.fc2", "layer_scale2"),
        ]
        return [(weight.to(self.precision), bias.to(self.precision)) for weight, bias in products]

    def _tokens(self, pixels: Tensor) -> Tensor:
        count, height, width, _ = pixels.shape
        grid = height // PATCH, width // PATCH
        mean, spread = torch.tensor([_MEAN, _SPREAD], device=self.device)
        values = ((pixels / 255 - mean) / spread).reshape(count, grid[0], PATCH, grid[1], PATCH, 3)
        weight, bias = self._pair("embeddings.patch_embeddings.projection")
        patches = values.permute(0, 1, 3, 5, 2, 4).reshape(count, grid[0] * grid[1], -1)
        first = self._weights["embeddings.cls_token"].expand(count, -1, -1)
        return torch.cat([first, functional.linear(patches, weight.flatten(1), bias)], 1) + self._place(grid)

    def _place(self, grid: tuple[int, int]) -> Tensor:
        if grid not in self._positions:
            learned = self._weights["embeddings.position_embeddings"][0].cpu()
            side = round((len(learned) - 1) ** 0.5)
            square = learned[1:].T.reshape(1, -1, side, side)
            fitted = functional.interpolate(square, grid, mode="bicubic")[0].flatten(1).T
            self._positions[grid] = torch.cat([learned[:1], fitted]).to(self.device)
        return self._positions[grid]


@cache
def backbone() -> Backbone:
    """The one loaded copy, in the precision that is fastest here."""
    return Backbone(fast_precision())
