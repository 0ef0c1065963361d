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
_QUERIES_AT_ONCE = 256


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


def attention(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Unscaled attention over [heads, tokens, channels], in blocks that stay in the processor's cache."""
    blocks = queries.split(_QUERIES_AT_ONCE, 1) if queries.is_cpu else [queries]
    return torch.cat([product(product(block, keys.mT).softmax(-1), values) for block in blocks], 1)


def _suits_onednn(inputs: Tensor) -> bool:
    return _ONEDNN and inputs.is_cpu and inputs.dtype == torch.float32


class _Linear(nn.Linear):
    """Computes in the precision of its weights, whatever it is given."""

    def forward(self, input: Tensor) -> Tensor:
        return linear(input.to(self.weight.dtype), self.weight, self.bias)
