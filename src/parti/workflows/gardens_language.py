"""Language models for garden briefs: reading, reviewing, and fine-tuning on examples."""

import os
from dataclasses import replace
from pathlib import Path

from parti.compute.atomic import write_atomically
from parti.compute.models import model_file, model_folder
from parti.compute.progress import notes
from parti.errors import PartiError
from parti.gardens.brief.prompt import write_prompt
from parti.gardens.brief.reader import read_brief
from parti.gardens.brief.record import Brief, checked_text
from parti.gardens.brief.review import review_prompt
from parti.gardens.brief.vocabulary import Vocabulary, load_vocabulary
from parti.gardens.language.chat import Model
from parti.gardens.language.corpus import chat_lines, read_examples
from parti.gardens.language.endpoint import Endpoint
from parti.gardens.language.examples import generated_examples
from parti.gardens.language.knowledge import taught_reader, tuned_reader
from parti.gardens.language.reading import reviewed_reading
from parti.gardens.language.reviewer import second_opinion
from parti.gardens.language.tuning import Tuning, fine_tune, read_record
from parti.workflows.images_cache import cache_folder

BASE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_PARTS = ("train.jsonl", "validation.jsonl")


def local_folder() -> Path:
    """Where the reader "local" is kept."""
    return cache_folder() / "garden-reader"


def base_folder() -> Path:
    """The model that is fine-tuned unless another is given. It is downloaded once."""
    for name in ("tokenizer.json", "tokenizer_config.json"):
        model_file(BASE_MODEL, name)
    return model_folder(BASE_MODEL)


def read_with_model(text: str, vocabulary: Vocabulary, reader: str) -> Brief:
    """`reader` is "endpoint", "endpoint:MODEL", "local" or a folder. PARTI_LLM_REVIEWER adds a reviewer."""
    text, second = checked_text(text), os.environ.get("PARTI_LLM_REVIEWER", "").strip()
    reviewer = _reviewer(second) if second else None
    asking = tuned_reader if _is_tuned(reader) else taught_reader
    reading = reviewed_reading(text, asking(_model(reader), vocabulary), vocabulary, reviewer)
    if reading.brief is None:
        raise PartiError(f"The model gave no usable reading in two tries. {' '.join(reading.findings)}")
    warnings = [*reading.brief.warnings, *(f"Review: {finding}" for finding in reading.findings)]
    ruled = read_brief(text, vocabulary)
    if ruled.category != reading.brief.category and len(ruled.choices) <= 1:
        warnings.append(
            f"The model reads the building as {reading.brief.category}, and the rules as {ruled.category}."
        )
    return replace(reading.brief, warnings=tuple(warnings))


def review(
    text: str, prompt: str | None = None, reviewer: str | None = None, vocabulary: Path | None = None
) -> tuple[str, list[str]]:
    """A prompt, by default Parti's own for the brief, and what the rules and `reviewer` find wrong."""
    words = load_vocabulary(vocabulary)
    brief = read_brief(text, words)
    if prompt is None:
        prompt = write_prompt(brief, words)
    findings = [finding.message for finding in review_prompt(prompt, brief, words)]
    return prompt, findings + (
        second_opinion(brief.text, prompt, _reviewer(reviewer), words) if reviewer else []
    )


def write_examples(folder: Path, count: int, seed: int = 0, vocabulary: Path | None = None) -> list[Path]:
    """Generated examples, 80% to train on and 20% to validate with. Other files are not written over."""
    words = load_vocabulary(vocabulary)
    examples, cut = generated_examples(words, count, seed), count - count // 5
    parts = (examples[:cut], examples[cut:])
    files = {folder / name: chat_lines(part, words) for name, part in zip(_PARTS, parts, strict=True)}
    for path, data in files.items():
        if path.exists() and path.read_bytes() != data:
            raise PartiError(f"{path} holds other examples. Delete it, or choose another folder.")
    for path, data in files.items():
        write_atomically(path, data)
    return list(files)


def tune(
    examples: Path,
    folder: Path,
    *,
    base: Path | None = None,
    epochs: int = 1,
    seed: int = 0,
    vocabulary: Path | None = None,
) -> Tuning:
    """Fine-tune on a folder's train.jsonl, score on its validation.jsonl, and save the model in `folder`."""
    words = load_vocabulary(vocabulary)
    training, validation = (read_examples(examples / name, words) for name in _PARTS)
    seen = {brief.text for brief in training}
    unseen = [brief for brief in validation if brief.text not in seen]
    if not unseen:
        raise PartiError(f"Every brief in {_PARTS[1]} is also in {_PARTS[0]}, so none is left to score on.")
    if len(unseen) < len(validation):
        notes.warning(
            "Validation briefs left out for being in %s too: %s.", _PARTS[0], len(validation) - len(unseen)
        )
    name = str(base.resolve()) if base else BASE_MODEL
    return fine_tune(
        base or base_folder(), training, unseen, words, folder, name=name, epochs=epochs, seed=seed
    )


def _folder(name: str) -> Path | None:
    """None for a model at the endpoint."""
    if name.partition(":")[0] == "endpoint":
        return None
    folder = local_folder() if name == "local" else Path(name).expanduser()
    if name and folder.is_dir():
        return folder
    if name == "local":
        raise PartiError(
            "There is no local model yet. Make one with `parti gardens examples` and `parti gardens tune`."
        )
    raise PartiError(f'{name!r} is not "endpoint", "local" or a model\'s folder.')


def _is_tuned(name: str) -> bool:
    folder = _folder(name)
    record = read_record(folder) if folder else None
    if record and not record.after:
        raise PartiError(
            f"The fine-tuning in {folder} was stopped. Run the same `parti gardens tune` to finish it."
        )
    return record is not None


def _model(name: str) -> Model:
    if folder := _folder(name):
        from parti.gardens.language.local import LocalModel

        return LocalModel(folder)
    return Endpoint.from_environment(name.partition(":")[2])


def _reviewer(name: str) -> Model:
    if _is_tuned(name):
        raise PartiError(
            f"The model {name} was fine-tuned to read, and cannot review. Choose a general model."
        )
    return _model(name)
