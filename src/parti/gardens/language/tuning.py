"""One run of fine-tuning, and the folder that it leaves: a model, its loss curves and its record."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from parti.compute.atomic import write_atomically
from parti.compute.progress import notes
from parti.errors import PartiError
from parti.gardens.brief.record import Brief
from parti.gardens.brief.vocabulary import Vocabulary
from parti.gardens.language.accuracy import accuracy
from parti.gardens.language.knowledge import tuned_reader
from parti.gardens.language.reading import first_readings
from parti.gardens.language.schema import short_answer

FORMAT_VERSION = 1
RECORD, CURVES, _CHECKPOINT = "tuning.json", "curves.png", "checkpoint.safetensors"
_WATCHED = 40  # validation examples behind each point of the validation curve


@dataclass(frozen=True)
class Tuning:
    """`before` and `after` are percentages of the validation examples, and None until the run has ended."""

    base: str
    vocabulary: str
    training_examples: int
    validation_examples: int
    epochs: int
    seed: int
    examples_sha256: str
    before: dict[str, float] | None = None
    after: dict[str, float] | None = None
    version: int = FORMAT_VERSION


def read_record(folder: Path) -> Tuning | None:
    """None if the folder was not made by fine-tuning."""
    path = folder / RECORD
    if not path.is_file():
        return None
    try:
        record = TypeAdapter(Tuning).validate_json(path.read_bytes())
    except ValidationError:
        record = None
    if record is None or record.version != FORMAT_VERSION:
        raise PartiError(f"{path} is damaged or from a later version of Parti.")
    return record


def fine_tune(
    base: Path,
    training: Sequence[Brief],
    validation: Sequence[Brief],
    vocabulary: Vocabulary,
    folder: Path,
    *,
    name: str,
    epochs: int,
    seed: int,
) -> Tuning:
    """Tune the model in `base`, known as `name`. The same call goes on from a stop, or returns the result."""
    pairs = [(brief.text, short_answer(brief, vocabulary)) for brief in (*training, *validation)]
    digest = hashlib.sha256(json.dumps(pairs).encode()).hexdigest()
    plan = Tuning(name, vocabulary.name, len(training), len(validation), epochs, seed, digest)
    if finished := _earlier_result(folder, plan):
        return finished

    from parti.compute.curves import draw_curves
    from parti.gardens.language.adapters import encoded, fit, with_adapters
    from parti.gardens.language.local import LocalModel

    model = LocalModel(base)
    reader, adapted = tuned_reader(model, vocabulary), with_adapters(model, seed)
    rows = [encoded(model, reader.chat(text), answer) for text, answer in pairs[: len(training) + _WATCHED]]
    _write_record(folder, plan)
    outcome = fit(
        model.network,
        rows[: len(training)],
        rows[len(training) :],
        epochs=epochs,
        seed=seed,
        checkpoint=folder / _CHECKPOINT,
    )
    curves = {"training": outcome.history["loss"], "validation": outcome.history["validation"]}
    draw_curves(curves, "Fine-tuning: cross-entropy of the answers' tokens").save(folder / CURVES)

    def score(when: str) -> dict[str, float]:
        notes.info("Scoring %s validation examples, %s fine-tuning.", len(validation), when)
        return accuracy(validation, first_readings([brief.text for brief in validation], reader, vocabulary))

    with adapted.disable_adapter():
        before = score("before")
    adapted.merge_and_unload()
    done = replace(plan, before=before, after=score("after"))
    model.save(folder)
    _write_record(folder, done)
    (folder / _CHECKPOINT).unlink()
    return done


def _earlier_result(folder: Path, plan: Tuning) -> Tuning | None:
    """Nothing in the folder is written over, unless it is this same run's."""
    earlier = read_record(folder)
    if earlier and replace(earlier, before=None, after=None) == plan:
        return earlier if earlier.after else None
    if folder.exists() and any(
        not path.name.startswith(".") and path.name != RECORD for path in folder.iterdir()
    ):
        held = "a run with other examples or settings" if earlier else "other files"
        raise PartiError(f"{folder} holds {held}. Delete it, or choose another folder.")
    return None


def _write_record(folder: Path, record: Tuning) -> None:
    write_atomically(folder / RECORD, json.dumps(asdict(record), indent=2).encode())
