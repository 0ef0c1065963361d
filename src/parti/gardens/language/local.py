"""A chat model on this machine, whose every token is held to a grammar."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import llguidance.hf
import torch
from jinja2 import TemplateError
from llguidance import LLMatcher, LLTokenizer
from safetensors import SafetensorError
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from parti.compute.device import best_device, fast_precision
from parti.compute.progress import track
from parti.errors import PartiError
from parti.gardens.language.chat import Chat, Schema

_MAX_ANSWER_TOKENS = 400
_BATCH_TOKENS = 4096


class LocalModel:
    """A folder in the Hugging Face layout. Only safetensors load, and none of the folder's own code."""

    def __init__(self, folder: Path) -> None:
        logging.disable_progress_bar()
        self.folder = folder
        if not (folder / "config.json").is_file():
            raise PartiError(f"{folder} is not a model's folder: it has no config.json.")
        try:
            self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self.network: Any = AutoModelForCausalLM.from_pretrained(
                folder, dtype=fast_precision(), use_safetensors=True, trust_remote_code=False
            )
        except (OSError, ValueError, SafetensorError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise PartiError(f"The language model in {folder} could not be loaded: {cause}") from error
        if not self.tokenizer.chat_template:
            raise PartiError(
                f"The model in {folder} has no chat template. Choose an instruction-tuned model."
            )
        self.network.to(best_device())

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def prompt_tokens(self, chat: Chat) -> list[int]:
        """The chat up to the model's turn. A control token typed into a brief stays text."""
        typed = [
            {**message, "content": self._controls.sub(r"\g<0> ", message["content"])} for message in chat
        ]
        try:
            text = self.tokenizer.apply_chat_template(
                typed, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        except TemplateError as error:
            raise PartiError(f"The model in {self.folder} cannot take this chat: {error}") from error
        return self._tokens(text)

    def answer_tokens(self, answer: str) -> list[int]:
        return [*self._tokens(answer), self.tokenizer.eos_token_id]

    def answers(self, chats: Sequence[Chat], schema: Schema) -> list[str]:
        spacing: Any = {"whitespace_flexible": False}
        return self._generate(chats, LLMatcher.grammar_from_json_schema(schema, overrides=spacing))

    def _tokens(self, text: str) -> list[int]:
        return list(self.tokenizer(text, add_special_tokens=False, verbose=False).input_ids)

    @cached_property
    def _controls(self) -> re.Pattern[str]:
        """Matches the first character of any control token."""
        added = self.tokenizer.added_tokens_decoder.values()
        controls = "|".join(re.escape(token.content) for token in added if token.special)
        return re.compile(f"(?={controls}).")

    @cached_property
    def _token_trie(self) -> LLTokenizer:
        size = self.network.get_output_embeddings().out_features
        return llguidance.hf.from_tokenizer(self.tokenizer, n_vocab=size, slices=[])

    def _generate(self, chats: Sequence[Chat], grammar: str) -> list[str]:
        prompts = [self.prompt_tokens(chat) for chat in chats]
        room = getattr(self.network.config, "max_position_embeddings", None)
        needed = max(map(len, prompts), default=0) + _MAX_ANSWER_TOKENS
        if room and needed > room:
            raise PartiError(
                f"The model in {self.folder} holds {room:,} tokens, and this brief needs {needed:,}."
            )
        batches: list[list[int]] = []
        for index in sorted(range(len(prompts)), key=lambda index: -len(prompts[index])):
            if not batches or (len(batches[-1]) + 1) * len(prompts[batches[-1][0]]) > _BATCH_TOKENS:
                batches.append([])
            batches[-1].append(index)
        answers: dict[int, str] = {}
        for batch in track(batches, "Asking the model", len(batches)):
            answers.update(zip(batch, self._greedy([prompts[i] for i in batch], grammar), strict=True))
        return [answers[index] for index in range(len(prompts))]

    def _greedy(self, prompts: list[list[int]], grammar: str) -> list[str]:
        """Prompts come longest first. An answer that has ended leaves the batch."""
        end, width = self.tokenizer.eos_token_id, len(prompts[0])
        device = self.network.device
        tokens = torch.tensor([[end] * (width - len(row)) + row for row in prompts], device=device)
        seen = torch.tensor([[0] * (width - len(row)) + [1] * len(row) for row in prompts], device=device)
        start = LLMatcher(self._token_trie, grammar, log_level=0)
        matchers = [start.deep_copy() for _ in prompts]
        answers: list[list[int]] = [[] for _ in prompts]
        going, cache = list(range(len(prompts))), None
        for _ in range(_MAX_ANSWER_TOKENS):
            with torch.inference_mode():
                places = (seen.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
                output = self.network(
                    tokens, attention_mask=seen, position_ids=places, cache=cache, logits_to_keep=1
                )
            allowed = bytearray().join(matchers[row].compute_logit_bias() for row in going)
            barred = torch.frombuffer(allowed, dtype=torch.uint8).view(len(going), -1) == 0
            chosen = output.logits[:, -1].masked_fill(barred.to(device), -torch.inf).argmax(1)
            for row, token in zip(going, chosen.tolist(), strict=True):
                matchers[row].consume_token(token)
                answers[row].append(token)
            kept = [place for place, row in enumerate(going) if not matchers[row].is_stopped()]
            if not kept:
                break
            cache = output.cache
            if len(kept) < len(going):
                cache.reorder_cache(torch.tensor(kept))
            going = [going[place] for place in kept]
            tokens, seen = chosen[kept, None], torch.nn.functional.pad(seen[kept], (0, 1), value=1)
        return [self._token_trie.decode_str([token for token in row if token != end]) for row in answers]
