"""DINOv2's forward pass, written out because importing `transformers` takes longer than 100 pictures do."""

from collections.abc import Callable, Iterator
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
_USUAL_TOKENS = 200
_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

Product = Callable[[Tensor], Tensor]


class Backbone:
    """A vision transformer for inference. Products run in `precision`; sums between layers in float32."""

    def __init__(self, precision: torch.dtype, repository: str = REPOSITORY) -> None:
        self.device, self.precision = best_device(), precision
        self._weights = load_file(model_file(repository, "model.safetensors"), device=str(self.device))
        self.width = self._weights["layernorm.weight"].shape[0]
        self.depth = sum(name.endswith("norm1.weight") for name in self._weights)
        self._linears = [self._fold(f"encoder.layer.{layer}.") for layer in range(self.depth)]
        weight, bias = self._pair("embeddings.patch_embeddings.projection")
        self._project = _product(weight.flatten(1), bias)
        self._positions: dict[tuple[int, int], Tensor] = {}

    def layers(self, pixels: Tensor) -> Iterator[Tensor]:
        """Each layer's standardised tokens (1 + patches, width) for an 8-bit picture (height, width, 3)."""
        tokens = self._tokens(pixels.to(self.device))
        for attend, merge, widen, narrow in self._linears:
            heads = attend(self._norm(tokens).to(self.precision)).unflatten(1, (3, -1, _HEAD_WIDTH))
            queries, keys, values = heads.permute(1, 2, 0, 3)
            mixed = (queries @ keys.mT).softmax(-1) @ values  # on a CPU, twice as fast as the fused kernel
            tokens += merge(mixed.transpose(0, 1).flatten(1)).float()
            tokens += narrow(functional.gelu(widen(self._norm(tokens).to(self.precision)))).float()
            yield self._norm(tokens)

    def _norm(self, tokens: Tensor) -> Tensor:
        return functional.layer_norm(tokens, (self.width,), eps=1e-6)

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _fold(self, layer: str) -> list[Product]:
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
        for tensor in products[0]:
            tensor[: self.width] *= _HEAD_WIDTH**-0.5
        return [_product(weight.to(self.precision), bias.to(self.precision)) for weight, bias in products]

    def _tokens(self, pixels: Tensor) -> Tensor:
        rows, columns = pixels.shape[0] // PATCH, pixels.shape[1] // PATCH
        mean, spread = torch.tensor([_MEAN, _SPREAD], device=self.device)[:, :, None]
        patches = pixels.reshape(rows, PATCH, columns, PATCH, 3).permute(0, 2, 4, 1, 3)
        values = (patches.reshape(rows * columns, 3, -1) / 255 - mean) / spread
        first = self._weights["embeddings.cls_token"][0]
        return torch.cat([first, self._project(values.flatten(1))]) + self._place((rows, columns))

    def _place(self, grid: tuple[int, int]) -> Tensor:
        if grid not in self._positions:
            learned = self._weights["embeddings.position_embeddings"][0].cpu()
            side = round((len(learned) - 1) ** 0.5)
            square = learned[1:].T.reshape(1, -1, side, side)
            fitted = functional.interpolate(square, grid, mode="bicubic")[0].flatten(1).T
            self._positions[grid] = torch.cat([learned[:1], fitted]).to(self.device)
        return self._positions[grid]


def _product(weight: Tensor, bias: Tensor) -> Product:
    """A linear layer. On x86, weights laid out once for oneDNN save a third to a half of its time."""
    onednn = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith(
        "AVX"
    )
    if not (onednn and weight.is_cpu):
        return lambda inputs: functional.linear(inputs, weight, bias)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_TOKENS)
    return lambda inputs: torch.ops.mkldnn._linear_pointwise(inputs, packed, bias, "none", [], "")


@cache
def backbone() -> Backbone:
    """The one loaded copy, in the precision that is fastest here."""
    return Backbone(fast_precision())
