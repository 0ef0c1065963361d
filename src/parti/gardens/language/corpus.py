"""Examples as chat JSONL: each line has a brief as the user's message and its reading as the assistant's."""

import json
from collections.abc import Sequence
from pathlib import Path

from parti.errors import PartiError
from parti.gardens.brief.record import Brief, checked_text
from parti.gardens.brief.vocabulary import Vocabulary
from parti.gardens.language.reading import reading_of
from parti.gardens.language.schema import short_answer

FORMAT_VERSION = 1
MAX_BYTES = 20_000_000


def chat_lines(examples: Sequence[Brief], vocabulary: Vocabulary) -> bytes:
    """Every line says that it was generated, so that the label survives mixing with real briefs."""
    lines = (
        {
            "messages": [
                {"role": "user", "content": example.text},
                {"role": "assistant", "content": short_answer(example, vocabulary)},
            ],
            "origin": "generated",
            "version": FORMAT_VERSION,
        }
        for example in examples
    )
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode()


def read_examples(path: Path, vocabulary: Vocabulary) -> list[Brief]:
    if path.stat().st_size > MAX_BYTES:
        raise PartiError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB.")
    data = path.read_bytes()
    try:
        lines = data.decode(json.detect_encoding(data)).split("\n")
    except UnicodeError:
        raise PartiError(f"{path} is not in UTF-8. Save it again in that encoding.") from None
    examples = []
    for number, line in enumerate(lines, 1):
        try:
            examples += [_example(line, vocabulary)] if line.strip() else []
        except PartiError as error:
            raise PartiError(f"{path}, line {number}: {error}") from None
    if not examples:
        raise PartiError(f"{path} has no examples.")
    return examples


def _example(line: str, vocabulary: Vocabulary) -> Brief:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        raise PartiError("It is not JSON. Each example takes exactly one line.") from None
    match record:
        case {"version": version} if version != FORMAT_VERSION:
            raise PartiError(f"It has format {version}. Update Parti to read it.")
        case {
            "messages": [
                *_,
                {"role": "user", "content": str(text)},
                {"role": "assistant", "content": str(answer)},
            ]
        }:
            reading = reading_of(answer, checked_text(text), vocabulary)
            if reading.brief is None:
                raise PartiError(" ".join(reading.findings))
            return reading.brief
    raise PartiError(
        "Its \"messages\" must end with a user's brief and an assistant's reading, both as text."
    )
