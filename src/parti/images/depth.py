"""Near, middle and far: three bands of the depth that ZoeDepth sees in a picture."""

import math
from functools import cache, partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional
from transformers import AttentionInterface, ZoeDepthForDepthEstimation, ZoeDepthImageProcessorPil
from transformers.models.beit.modeling_beit import BeitMLP, BeitRelativePositionBias

from parti.compute.device import best_device, fast_precision
from parti.compute.models import model_file
from parti.formats.pictures import on_white
from parti.images.sam_runtime import Dense, load, product

REPOSITORY = "Intel/zoedepth-nyu-kitti"
_SHORTEST_SIDE, _LONGEST_SIDE = 64, 448  # the processor's margin, and so the depth, depends on the size
_SMALLEST_RANGE = math.log(1.25)


def depth_bands(picture: Image.Image, subject: NDArray[np.bool_] | None = None) -> NDArray[np.uint8]:
    """0 (near), 1 or 2 (far) for each pixel. With a `subject`, its depths alone set the bands' limits."""
    return bands(estimate_depth(picture), subject)


def bands(metres: NDArray[np.float32], subject: NDArray[np.bool_] | None = None) -> NDArray[np.uint8]:
    """Cut a picture's own range of depth in three on a logarithmic scale, so that metres cancel out."""
    levels = np.log(np.maximum(metres, 1e-3))
    nearest, farthest = np.percentile(_counted(levels, subject), [2, 98])
    span = max(farthest - nearest, _SMALLEST_RANGE)  # a flat wall is all near, not noise cut in three
    return np.digitize(levels, nearest + span * np.array([1 / 3, 2 / 3])).astype(np.uint8)


def shares(bands: NDArray[np.uint8], subject: NDArray[np.bool_] | None = None) -> dict[str, float]:
    """The percentage of the picture, or of its subject, in each band."""
    counts = np.bincount(_counted(bands, subject), minlength=3)
    return dict(
        zip(("depth_near", "depth_mid", "depth_far"), (100 * counts / counts.sum()).tolist(), strict=True)
    )


@torch.inference_mode()
def estimate_depth(picture: Image.Image) -> NDArray[np.float32]:
    """[height, width] depth in metres, as ZoeDepth guesses it."""
    model, processor = _model()
    scale = min(1, _LONGEST_SIDE / max(picture.size))
    width, height = (max(_SHORTEST_SIDE, round(side * scale)) for side in picture.size)
    seen = on_white(picture).resize((width, height), Image.Resampling.LANCZOS)
    inputs = processor(seen, return_tensors="pt").pixel_values.to(best_device())
    rows, columns = (side // model.patch_size for side in inputs.shape[2:])
    maps = [tokens.to(fast_precision()) for tokens in model.backbone(inputs).feature_maps]
    blocks, bottleneck = model.neck(maps, rows, columns)
    # The last head spends its time on edges finer than a share can show, so it gets one pixel in four.
    features = _resized(model.relative_head(blocks)[1], blocks[-1].shape[2:])
    metres = model.metric_head(features.float(), bottleneck.float(), [b.float() for b in blocks], None)[0]
    top, left = (int(3 * math.sqrt(side / 2)) for side in (height, width))  # the processor's mirrored margin
    metres = _resized(metres, (height + 2 * top, width + 2 * left))[..., top:-top, left:-left]
    return np.asarray(_resized(metres, (picture.height, picture.width))[0, 0].cpu())


def _resized(features: Tensor, size: tuple[int, int]) -> Tensor:
    return functional.interpolate(features, size, mode="bilinear", align_corners=True)


def _counted(values: NDArray[Any], subject: NDArray[np.bool_] | None) -> NDArray[Any]:
    return values[subject] if subject is not None and subject.any() else values.ravel()


@cache
def _model() -> tuple[Any, Any]:
    model: Any = load(ZoeDepthForDepthEstimation, REPOSITORY)
    # The backbone's running sum stays in float32: rounding it at every layer would shift the bands.
    for module in [part for part in model.backbone.modules() if not isinstance(part, nn.Linear)]:
        for name, child in list(module.named_children()):
            if isinstance(child, nn.Linear):
                setattr(module, name, Dense(child, fast_precision(), gelu=name == "fc1"))
        if isinstance(module, BeitMLP):
            module.activation_fn = nn.Identity()
        if isinstance(module, BeitRelativePositionBias):
            module.to(fast_precision())
            module.forward = partial(_position_bias, module)  # type: ignore[method-assign]
    model.neck.to(fast_precision())
    model.relative_head.to(fast_precision())
    if best_device().type == "cpu":
        model.neck.to(memory_format=torch.channels_last)
        AttentionInterface.register("parti", _attend)
        model.backbone.set_attn_implementation("parti")
    settings = model_file(REPOSITORY, "preprocessor_config.json")
    return model, ZoeDepthImageProcessorPil.from_pretrained(settings.parent)


def _position_bias(module: Any, grid: tuple[int, int], *_: Any, **__: Any) -> Tensor:
    """The backbone's [1, heads, tokens, tokens] bias, copied in strips instead of looked up pair by pair."""
    rows, columns = grid
    table = module.relative_position_bias_table.T
    offsets = table[None, :, :-3].unflatten(2, [2 * side - 1 for side in module.window_size])
    offsets = functional.interpolate(offsets, (2 * rows - 1, 2 * columns - 1), mode="bilinear")[0]
    strips = offsets.flip(1, 2).unfold(2, columns, 1).flip(2).transpose(1, 2).contiguous().flatten(2)
    bias: Tensor = table.new_empty(len(table), rows * columns + 1, rows * columns + 1)
    for row, block in enumerate(bias[:, 1:, 1:].split(columns, 1)):
        block.copy_(strips.narrow(2, (rows - 1 - row) * columns, rows * columns))
    bias[:, 0], bias[:, :, 0], bias[:, 0, 0] = table[:, -3, None], table[:, -2, None], table[:, -1]
    return bias[None]


def _attend(
    _: Any, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, scaling: float, **__: Any
) -> tuple[Tensor, None]:
    """One head at a time, which on a processor is twice as quick as PyTorch's fused attention."""
    heads = zip(
        *(part[0].contiguous().split(1) for part in (queries * scaling, keys, values, bias)), strict=True
    )
    attended = [product(product(q, k.mT).add_(b).softmax(-1), v) for q, k, v, b in heads]
    return torch.stack(attended, 2), None
