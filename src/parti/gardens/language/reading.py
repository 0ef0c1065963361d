"""A model reads a brief; its prompt is reviewed; one that fails goes back once with the findings."""

from dataclasses import dataclass, replace

from parti.errors import PartiError
from parti.gardens.brief.editing import checked_brief
from parti.gardens.brief.prompt import write_prompt
from parti.gardens.brief.record import OFF_DOMAIN, Brief
from parti.gardens.brief.review import review_prompt
from parti.gardens.brief.vocabulary import Vocabulary
from parti.gardens.language.chat import Chat, Model, continued
from parti.gardens.language.knowledge import Reader
from parti.gardens.language.reviewer import second_opinion
from parti.gardens.language.schema import json_object


@dataclass(frozen=True)
class Reading:
    """`brief` is None if the answer could not be used. `findings` are the review's, on this answer."""

    answer: str
    brief: Brief | None
    findings: tuple[str, ...]


def reviewed_reading(
    text: str, reader: Reader, vocabulary: Vocabulary, reviewer: Model | None = None
) -> Reading:
    """A second answer replaces the first only if it fares better in the review."""

    def attempt(chat: Chat) -> Reading:
        (answer,) = reader.model.answers([chat], reader.schema)
        reading = reading_of(answer, text, vocabulary)
        if not (reviewer and reading.brief and reading.brief.choices):
            return reading
        opinion = second_opinion(text, write_prompt(reading.brief, vocabulary), reviewer, vocabulary)
        return replace(reading, findings=(*reading.findings, *opinion))

    chat = reader.chat(text)
    first = attempt(chat)
    return min(first, attempt(_sent_back(chat, first)), key=_badness) if first.findings else first


def first_readings(texts: list[str], reader: Reader, vocabulary: Vocabulary) -> list[Reading]:
    """Each text's first answer, with nothing sent back: what a model is scored on."""
    answers = reader.model.answers([reader.chat(text) for text in texts], reader.schema)
    return [reading_of(answer, text, vocabulary) for answer, text in zip(answers, texts, strict=True)]


def reading_of(answer: str, text: str, vocabulary: Vocabulary) -> Reading:
    """An answer, with the findings of the rule review on the prompt written from it."""
    try:
        fields = json_object(answer, "category")
        kept = {"category": OFF_DOMAIN} if fields["category"] == OFF_DOMAIN else fields
        brief = checked_brief(kept | {"text": text}, vocabulary)
    except PartiError as error:
        return Reading(answer, None, (str(error),))
    findings = review_prompt(write_prompt(brief, vocabulary), brief, vocabulary) if brief.choices else []
    return Reading(answer, brief, tuple(finding.message for finding in findings))


def _sent_back(chat: Chat, reading: Reading) -> Chat:
    """The brief comes last again, since a small model reads whatever it saw last."""
    findings = "".join(f"- {finding}\n" for finding in reading.findings)
    request = f"Your answer failed review:\n{findings}Answer again for this brief:\n\n{chat[-1]['content']}"
    return continued(chat, reading.answer, request)


def _badness(reading: Reading) -> tuple[bool, bool, int]:
    """Calling a brief off-domain leaves no prompt to fault, so it must not count as an improvement."""
    return reading.brief is None, not (reading.brief and reading.brief.choices), len(reading.findings)
