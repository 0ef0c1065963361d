"""SAM's mask decoder, rearranged for many single-point prompts on one picture.

A prompt has seven tokens and the picture has thousands, so every projection is moved to the prompt's side:
`(q Wq)(x Wk)ᵀ` becomes `(q Wq Wkᵀ) xᵀ`. What a prompt does to a picture token depends on that token alone, so
masks can be drawn afterwards, and only where they are wanted. Given all tokens, the result is SAM's own.
It stays in float32: bfloat16 is no quicker on products this small.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from parti.images.sam_runtime import linear, product

DETAIL = 4
"""Mask cells along the side of a picture token."""

_HEADS, _HEAD_SIZE = 8, 16
_LAYERS = 2
_READS = 3  # the prompt reads the picture in each layer and at the end; in each layer it also writes to it


@dataclass(frozen=True)
class Tokens:
    """Picture tokens, as the decoder reads them."""

    features: Tensor  # [tokens, 256]
    places: Tensor  # [tokens, 3 reads + 2 writes, 128]: the part of each key or query that no prompt changes
    log_counts: Tensor  # [tokens]: how many of SAM's tokens each stands for

    def sample(self, chosen: Tensor, counts: Tensor | None = None) -> "Tokens":
        """The chosen tokens, each standing for `counts` of them."""
        log_counts = self.log_counts[chosen] if counts is None else counts.log()
        return Tokens(self.features.index_select(0, chosen), self.places.index_select(0, chosen), log_counts)


@dataclass(frozen=True)
class Answer:
    """What the decoder makes of one prompt, short of drawing its three masks."""

    quality: Tensor  # [3] predicted IoU
    filters: Tensor  # [3, 32] from upscaled features to mask logits
    keys: Tensor  # [2 layers, 7, 128] that picture tokens attend to
    values: Tensor  # the same shape


class Decoder:
    """The prompt encoder and mask decoder of a `transformers.SamModel`."""

    def __init__(self, model: Any) -> None:
        self._prompts, self._net = model.prompt_encoder, model.mask_decoder
        self._layers = self._net.transformer.layers
        self._readers = [layer.cross_attn_token_to_image for layer in self._layers]
        self._readers.append(self._net.transformer.final_attn_token_to_image)
        self._writers = [layer.cross_attn_image_to_token for layer in self._layers]
        self._projections = [reader.k_proj for reader in self._readers] + [w.q_proj for w in self._writers]
        self._positions = model.get_image_wide_positional_embeddings()[0].flatten(1).T
        self._upscalers = _as_linear(self._net.upscale_conv1), _as_linear(self._net.upscale_conv2)

    def tokens(self, embedding: Tensor) -> Tokens:
        """From the encoder's [64, 64, 256] features."""
        features = (embedding.flatten(0, 1) + self._prompts.no_mask_embed.weight).contiguous()
        places = [
            projection(self._positions + features if _comes_first(attention) else self._positions)
            for attention, projection in enumerate(self._projections)
        ]
        return Tokens(features, torch.stack(places, 1), features.new_zeros(len(features)))

    def answer(self, points: Tensor, views: Sequence[Tokens]) -> tuple[list[Answer], list[Tensor]]:
        """Decode [prompts, 2] points, as x and y in SAM's square, each of which sees the tokens of its view.

        Also returns the [tokens, 256] features of each view, as its prompt leaves them.
        """
        labels = torch.ones(1, len(points), 1, device=points.device)
        clicks = self._prompts(points[None, :, None], labels, None, None)[0][0]
        outputs = torch.cat([self._net.iou_token.weight, self._net.mask_tokens.weight])
        state = start = torch.cat([outputs.expand(len(points), -1, -1), clicks], 1)
        features, keys, values = [view.features for view in views], [], []
        for index, (layer, writer) in enumerate(zip(self._layers, self._writers, strict=True)):
            placed = state + start if index else state
            attended = layer.self_attn(placed[None], placed[None], state[None])[0][0]
            state = layer.layer_norm1(state + attended if index else attended)
            state = layer.layer_norm2(state + self._read(index, state + start, features, views))
            state = layer.layer_norm3(state + layer.mlp(state))
            keys.append(writer.k_proj(state + start) * _HEAD_SIZE**-0.5)
            values.append(writer.v_proj(state))
            features = self._write(index, keys[-1], values[-1], features, views)
        used = [0, 2, 3, 4]  # the quality token and the three masks offered for an ambiguous point
        read = self._read(_LAYERS, (state + start)[:, used], features, views)
        final = self._net.transformer.layer_norm_final_attn(state[:, used] + read)
        quality = self._net.iou_prediction_head(final[:, 0])[:, 1:].cpu()
        filters = [self._net.output_hypernetworks_mlps[mask](final[:, mask]) for mask in (1, 2, 3)]
        stacks = (torch.stack(part, 1) for part in (filters, keys, values))
        return list(map(Answer, quality, *stacks)), features

    def sketch(self, answer: Answer, features: Tensor) -> Tensor:
        """[3, tokens] logits of just one cell of each token, next to its middle."""
        return self._logits(features, answer.filters, half=slice(0, 1), quarter=slice(3, 4))

    def draw(self, answer: Answer, mask: int, tokens: Tokens) -> Tensor:
        """[tokens, 4, 4] logits of one of the three masks."""
        features = [tokens.features]
        for index in range(_LAYERS):
            features = self._write(
                index, answer.keys[index, None], answer.values[index, None], features, [tokens]
            )
        logits = self._logits(features[0], answer.filters[mask, None], half=slice(4), quarter=slice(4))
        return logits.view(-1, 2, 2, 2, 2).transpose(2, 3).reshape(-1, DETAIL, DETAIL)

    def _logits(self, features: Tensor, filters: Tensor, half: slice, quarter: slice) -> Tensor:
        (first, first_bias), (second, second_bias) = self._upscalers
        halves = linear(features, first[half].flatten(0, 1), first_bias[half].flatten())
        halves = gelu(nn.LayerNorm.forward(self._net.upscale_layer_norm, halves.view(-1, first.shape[1])))
        quarters = gelu(linear(halves, second[quarter].flatten(0, 1), second_bias[quarter].flatten()))
        return filters @ quarters.view(-1, second.shape[1]).T

    def _read(self, index: int, state: Tensor, features: list[Tensor], views: Sequence[Tokens]) -> Tensor:
        """The prompts attend to the picture."""
        reader = self._readers[index]
        scores = self._scores(index, reader.q_proj(state) * _HEAD_SIZE**-0.5, features, views)
        mixed = [
            product(score.add_(view.log_counts).softmax(2).flatten(0, 1), own)
            for score, own, view in zip(scores, features, views, strict=True)
        ]
        by_head = reader.v_proj.weight.unflatten(0, (_HEADS, -1))
        heads = torch.einsum("phtc,hdc->pthd", torch.stack(mixed).unflatten(1, (_HEADS, -1)), by_head)
        result: Tensor = reader.out_proj(heads.flatten(2) + reader.v_proj.bias)
        return result

    def _write(
        self, index: int, keys: Tensor, values: Tensor, features: list[Tensor], views: Sequence[Tokens]
    ) -> list[Tensor]:
        """The picture attends to the prompts."""
        output, norm = self._writers[index].out_proj, self._layers[index].layer_norm4
        updates = _through(values, output.weight.T) + output.bias / _HEADS  # each head's weights sum to one
        scores = self._scores(_READS + index, keys, features, views)
        return [
            norm(product(score.softmax(1).flatten(0, 1).T, update).add_(own))
            for score, update, own in zip(scores, updates, features, strict=True)
        ]

    def _scores(
        self, attention: int, prompts: Tensor, features: list[Tensor], views: Sequence[Tokens]
    ) -> Iterator[Tensor]:
        """[heads, prompt tokens, picture tokens] for one prompt at a time, so that they stay in cache."""
        by_head = prompts.unflatten(2, (_HEADS, -1)).transpose(1, 2).contiguous()
        moved = None if _comes_first(attention) else _through(prompts, self._projections[attention].weight)
        for index, view in enumerate(views):
            scores = by_head[index] @ view.places[:, attention].T.unflatten(0, (_HEADS, -1))
            if moved is not None:
                scores += product(moved[index], features[index].T).view(scores.shape)
            yield scores


def _comes_first(attention: int) -> bool:
    """Whether no prompt has changed the picture's features yet, so that `places` can include them."""
    return attention in (0, _READS)


def _as_linear(convolution: Any) -> tuple[Tensor, Tensor]:
    """A transposed 2 × 2 convolution of stride 2 is four linear layers: [4, out, in] weights, and biases."""
    return convolution.weight.permute(2, 3, 1, 0).flatten(0, 1).contiguous(), convolution.bias.repeat(4, 1)


def _through(prompts: Tensor, weight: Tensor) -> Tensor:
    """[prompts, heads × tokens, 256]: each head of [prompts, tokens, 128] times its rows of the weight."""
    heads = prompts.unflatten(2, (_HEADS, -1))
    return torch.einsum("pthd,hdc->phtc", heads, weight.unflatten(0, (_HEADS, -1))).flatten(1, 2)
