"""Loading the large vision models, and the matrix products that they spend their time in."""

from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel
from transformers.utils import logging

from parti.compute.device import best_device
from parti.compute.models import model_folder

Model = TypeVar("Model", bound=PreTrainedModel)

# PyTorch sends float32 products to MKL, which runs at half of oneDNN's speed on AMD processors.
_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")
_USUAL_TOKENS = 800


def load(kind: type[Model], repository: str) -> Model:
    """A pretrained float32 model on the best device, with quick linear layers."""
    logging.disable_progress_bar()
    model = kind.from_pretrained(model_folder(repository), dtype=torch.float32)
    for module in model.modules():
        if type(module) is nn.Linear:
            module.__class__ = _Linear
    nn.Module.to(model, best_device()).requires_grad_(False)
    return model


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`inputs @ weight.T + bias`."""
    if _suits_onednn(inputs):
        result: Tensor = torch.ops.mkldnn._linear_pointwise(inputs.contiguous(), weight, bias, "none", [], "")
        return result
    return functional.linear(inputs, weight, bias)


def product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right`, for matrices or stacks of them."""
    if _suits_onednn(left) and right.shape[:-2].numel() == 1:
        return linear(left, right.flatten(0, -2).T)
    return left @ right


class Dense(nn.Module):
    """A frozen linear layer in `precision`, with the GELU that follows it if `gelu`."""

    def __init__(self, layer: nn.Linear, precision: torch.dtype, gelu: bool = False) -> None:
        super().__init__()
        self._weight, self._gelu = layer.weight.detach().to(precision), gelu
        self.bias = None if layer.bias is None else layer.bias.detach().to(precision)
        if _ONEDNN and self._weight.is_cpu:  # laid out once, instead of for every product
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, _USUAL_TOKENS)

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs.to(self._weight.dtype)
        if self._weight.is_mkldnn:
            after: tuple[str, list[float], str]
            after = ("gelu", [], "none") if self._gelu else ("none", [], "")
            fused: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self.bias, *after)
            return fused
        result = functional.linear(inputs, self._weight, self.bias)
        return functional.gelu(result) if self._gelu else result


def _suits_onednn(inputs: Tensor) -> bool:
    return _ONEDNN and inputs.is_cpu and inputs.dtype == torch.float32


class _Linear(nn.Linear):
    """Computes in the precision of its weights, whatever it is given."""

    def forward(self, input: Tensor) -> Tensor:
        return linear(input.to(self.weight.dtype), self.weight, self.bias)
