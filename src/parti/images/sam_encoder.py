"""SAM's picture encoder, run at its full resolution but not on all of its padding.

SAM pads every picture to a square of 64 × 64 tokens. The padding cannot be dropped, because the model
attends to it, but its rows are nearly alike: a few of them stand for the rest.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from parti.images.sam_runtime import Dense, product

SIDE = 1024
PATCH = 16
GRID = SIDE // PATCH
_MEAN, _SPREAD = np.array([123.675, 116.28, 103.53]), np.array([58.395, 57.12, 57.375])
_TOKENS_AT_ONCE = 1200
_QUERIES_AT_ONCE = 256


@dataclass(frozen=True)
class Axis:
    """The 64 rows (or columns) of tokens, cut into bands. The middle row of a band stands for all of it."""

    kept: Tensor  # [bands] the middle rows
    counts: Tensor  # [bands] rows in each
    source: Tensor  # [64] the band of each row

    @classmethod
    def cut(cls, pixels: int, device: torch.device, starts: Iterable[int] = range(GRID)) -> Self:
        """Bands that begin at `starts` in the picture; in the padding, its outer rows and two between."""
        filled = math.ceil(pixels / PATCH)
        padding = {filled, filled + 1, (filled + GRID) // 2, GRID - 1} if filled < GRID else set()
        edges = torch.tensor(sorted({0, GRID, *padding, *(row for row in starts if 0 < row < filled)}))
        counts = edges.diff().to(device)
        return cls(edges[:-1].to(device) + counts // 2, counts.float(), torch.repeat_interleave(counts))


def input_size(picture: Image.Image) -> tuple[int, int]:
    """The picture's width and height inside SAM's square."""
    width, height = (max(1, int(side * SIDE / max(picture.size) + 0.5)) for side in picture.size)
    return width, height


class Encoder:
    """The vision encoder of a `transformers.SamModel`, with its matrix products in `precision`."""

    def __init__(self, model: Any, precision: torch.dtype) -> None:
        self._net = model.vision_encoder
        for layer in self._net.layers:
            attn, mlp = layer.attn, layer.mlp
            attn.qkv, attn.proj = Dense(attn.qkv, precision), Dense(attn.proj, precision)
            attn.to(precision)
            layer.mlp = nn.Sequential(Dense(mlp.lin1, precision, gelu=True), Dense(mlp.lin2, precision))

    def embed(self, picture: Image.Image) -> Tensor:
        """[64, 64, 256] features of an RGB picture."""
        width, height = input_size(picture)
        pixels = np.zeros((SIDE, SIDE, 3), np.float32)
        resized = np.asarray(picture.resize((width, height), Image.Resampling.BILINEAR))
        pixels[:height, :width] = (resized - _MEAN) / _SPREAD
        device = self._net.pos_embed.device
        rows, columns = Axis.cut(height, device), Axis.cut(width, device)
        state = self._net.patch_embed(torch.from_numpy(pixels).to(device).permute(2, 0, 1)[None])
        state = (state + self._net.pos_embed)[0][rows.kept[:, None], columns.kept]
        for layer in self._net.layers:
            mixed = layer.attn.qkv(layer.layer_norm1(state))
            attend = _attend_in_windows if layer.window_size else _attend_everywhere
            state += layer.attn.proj(attend(layer, mixed, rows, columns))
            for chunk in state.flatten(0, 1).split(_TOKENS_AT_ONCE):
                chunk += layer.mlp(layer.layer_norm2(chunk))
        features: Tensor = self._net.neck(state[None, rows.source[:, None], columns.source])
        return features[0].permute(1, 2, 0)


def _attend_everywhere(layer: Any, mixed: Tensor, rows: Axis, columns: Axis) -> Tensor:
    queries, keys, values = _heads(layer, mixed)
    down = _offsets(layer.attn.rel_pos_h, rows.kept, rows.kept)
    across = _offsets(layer.attn.rel_pos_w, columns.kept, columns.kept)
    attended = []
    for asking, seen, carried in zip(queries, keys, values, strict=True):
        to_rows, to_columns = (bias.flatten(0, 1) for bias in _biases(asking, down, across))
        to_rows += rows.counts.log()
        to_columns += columns.counts.log()
        asking = asking.flatten(0, 1) * asking.shape[2] ** -0.5
        seen, carried = seen.flatten(0, 1).contiguous(), carried.flatten(0, 1).T.contiguous()
        at_once = _QUERIES_AT_ONCE if mixed.is_cpu else len(asking)  # to stay in the processor's cache
        blocks = []
        for start in range(0, len(asking), at_once):
            block = slice(start, start + at_once)
            scores = product(asking[block], seen.T).unflatten(1, mixed.shape[:2])
            scores.add_(to_rows[block, :, None]).add_(to_columns[block, None])
            blocks.append(product(scores.flatten(1).softmax(1), carried.T))
        attended.append(torch.cat(blocks))
    return torch.cat(attended, 1).view(*mixed.shape[:2], -1)


def _attend_in_windows(layer: Any, mixed: Tensor, rows: Axis, columns: Axis) -> Tensor:
    # Windows overhang the square, where SAM puts zeros: their keys and values are the layer's bias.
    padded = functional.pad(mixed, (0, 0, 0, 1, 0, 1))
    padded[-1] = padded[:, -1] = layer.attn.qkv.bias
    result = mixed.new_empty(*mixed.shape[:2], mixed.shape[2] // 3)
    column_windows = _windows(columns, layer.window_size, layer.attn.rel_pos_w)
    for asking_rows, seen_rows, down in _windows(rows, layer.window_size, layer.attn.rel_pos_h):
        for asking_columns, seen_columns, across in column_windows:
            queries = _heads(layer, mixed[asking_rows, asking_columns])[0]
            _, keys, values = _heads(layer, padded[seen_rows[:, None], seen_columns])
            asking, seen = _with_offsets(queries, keys, down, across)
            attended = (asking @ seen.mT).softmax(-1) @ values.flatten(1, 2)
            result[asking_rows, asking_columns] = attended.view(queries.shape).permute(1, 2, 0, 3).flatten(2)
    return result


def _windows(axis: Axis, size: int, table: Tensor) -> list[tuple[slice, Tensor, Tensor]]:
    """For each window along an axis: its computed rows, the rows they see, and their relative positions."""
    source = functional.pad(axis.source, (0, size), value=-1)
    windows = []
    for start in range(0, GRID, size):
        asking = slice(int((axis.kept < start).sum()), int((axis.kept < start + size).sum()))
        if asking.stop > asking.start:
            seen = torch.arange(start, start + size, device=table.device)
            windows.append((asking, source[seen], _offsets(table, axis.kept[asking], seen)))
    return windows


def _heads(layer: Any, mixed: Tensor) -> Tensor:
    """[query, key or value; heads; rows; columns; 64]."""
    return mixed.view(*mixed.shape[:2], 3, layer.attn.num_attention_heads, -1).permute(2, 3, 0, 1, 4)


def _offsets(table: Tensor, asking: Tensor, seen: Tensor) -> Tensor:
    return table[asking[:, None] - seen + len(table) // 2]


def _biases(queries: Tensor, down: Tensor, across: Tensor) -> tuple[Tensor, Tensor]:
    """Each query's relative-position bias towards every row, and towards every column."""
    to_rows = torch.einsum("...yxc,ykc->...yxk", queries, down)
    return to_rows, torch.einsum("...yxc,xkc->...yxk", queries, across)


def _with_offsets(queries: Tensor, keys: Tensor, down: Tensor, across: Tensor) -> tuple[Tensor, Tensor]:
    """[heads, tokens, channels] queries and keys whose plain product includes the relative-position bias.

    A query gains its bias towards each row and each column, and a key gains a one for its own row and column.
    """
    heads, rows, columns, size = keys.shape
    ones = torch.eye(rows + columns, dtype=keys.dtype, device=keys.device)
    own = (ones[:rows, None] + ones[rows:]).expand(heads, -1, -1, -1)
    asking = torch.cat([queries * size**-0.5, *_biases(queries, down, across)], 3)
    return asking.flatten(1, 2), torch.cat([keys, own], 3).flatten(1, 2)
