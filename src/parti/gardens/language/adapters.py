"""Supervised fine-tuning of a local model through low-rank adapters, cheap enough for a CPU."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from parti.compute.training import Outcome, Schedule, train
from parti.errors import PartiError
from parti.gardens.language.chat import Chat
from parti.gardens.language.local import LocalModel

_RANK = 32
_ADAPTED = ["q_proj", "k_proj", "v_proj", "o_proj", "down_proj"]
_FROZEN_SHARE = 0.4  # of the layers, from the bottom: no gradient has to pass through them
_PEAK_RATE = 1.5e-3
_WARM_UP_SHARE = 0.04
_VALIDATIONS = 5
_BATCH = 4
_SORTED_BATCHES = 16  # examples are sorted by length within this many batches, so that few are padded


@dataclass(frozen=True)
class Encoded:
    """A chat's tokens, and the place where its answer begins."""

    tokens: tuple[int, ...]
    start: int


def encoded(model: LocalModel, chat: Chat, answer: str) -> Encoded:
    prompt = model.prompt_tokens(chat)
    return Encoded((*prompt, *model.answer_tokens(answer)), len(prompt))


def answer_loss(network: Any, batch: Sequence[Encoded]) -> Tensor:
    """Mean cross-entropy of the answers' tokens. The output layer, a fifth of the model, sees no others."""
    tokens = pad_sequence([torch.tensor(row.tokens) for row in batch], batch_first=True).to(network.device)
    places = torch.arange(1, tokens.shape[1])
    answers = torch.stack([(places >= row.start) & (places < len(row.tokens)) for row in batch])
    hidden = network.get_decoder()(tokens[:, :-1], use_cache=False).last_hidden_state
    logits = network.get_output_embeddings()(hidden[answers])
    return nn.functional.cross_entropy(logits.float(), tokens[:, 1:][answers])


def with_adapters(model: LocalModel, seed: int) -> Any:
    """Put adapters into the model's network. What is returned can switch them off, and merge them."""
    layers = model.network.config.num_hidden_layers
    settings = LoraConfig(
        r=_RANK,
        lora_alpha=2 * _RANK,
        target_modules=_ADAPTED,
        layers_to_transform=list(range(int(layers * _FROZEN_SHARE), layers)),
    )
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        try:
            return get_peft_model(model.network, settings)
        except ValueError:
            raise PartiError(
                f"The model in {model.folder} has none of the layers {', '.join(_ADAPTED)}. "
                "Choose one built like Llama, such as SmolLM or Qwen."
            ) from None


def fit(
    network: Any,
    examples: Sequence[Encoded],
    validation: Sequence[Encoded],
    *,
    epochs: int,
    seed: int,
    checkpoint: Path,
) -> Outcome:
    """Train the adapters. The checkpoint holds them alone, and stays until the caller removes it."""
    rng = np.random.default_rng(seed)
    batches = [rows for _ in range(epochs) for rows in _batches(examples, rng)]
    checks = _batches(validation, rng)
    adapters = nn.ParameterList(weight for weight in network.parameters() if weight.requires_grad)
    optimiser = torch.optim.AdamW(adapters.parameters(), betas=(0.9, 0.98), weight_decay=0, fused=True)

    def loss(step: int, _: np.random.Generator) -> Tensor:
        done = (step + 0.5) / len(batches)
        optimiser.param_groups[0]["lr"] = _PEAK_RATE * min(done / _WARM_UP_SHARE, 1, 1.5 * (1 - done))
        return answer_loss(network, batches[step])

    def validation_loss() -> float:
        sizes = [sum(len(row.tokens) - row.start for row in rows) for rows in checks]
        return float(np.average([answer_loss(network, rows).item() for rows in checks], weights=sizes))

    steps = len(batches)
    return train(
        adapters,
        optimiser,
        loss,
        Schedule(steps, validate_every=-(-steps // _VALIDATIONS), patience=steps, checkpoint_seconds=60),
        seed=seed,
        label="Fine-tuning",
        validation_loss=validation_loss,
        checkpoint=checkpoint,
        keep_checkpoint=True,
        max_gradient_norm=1.0,
    )


def _batches(examples: Sequence[Encoded], rng: np.random.Generator) -> list[list[Encoded]]:
    shuffled = [examples[index] for index in rng.permutation(len(examples))]
    batches: list[list[Encoded]] = []
    for start in range(0, len(shuffled), _BATCH * _SORTED_BATCHES):
        rows = sorted(shuffled[start : start + _BATCH * _SORTED_BATCHES], key=lambda row: len(row.tokens))
        batches += [rows[first : first + _BATCH] for first in range(0, len(rows), _BATCH)]
    return [batches[index] for index in rng.permutation(len(batches))]
