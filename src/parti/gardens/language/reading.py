"""A model reads briefs; each prompt is reviewed; one that fails goes back once with the findings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from parti.errors import PartiError
from parti.gardens.brief.editing import checked_brief
from parti.gardens.brief.prompt import write_prompt
from parti.gardens.brief.record import Brief
from parti.gardens.brief.review import review_prompt
from parti.gardens.brief.vocabulary import Vocabulary
from parti.gardens.language.chat import Chat, Model, continued
from parti.gardens.language.reviewer import second_opinions


@dataclass(frozen=True)
class Reader:
    """How a model is asked about a text, and how its answer becomes the fields of a brief."""

    chat: Callable[[str], Chat]
    answers: Callable[[Sequence[Chat]], list[str]]
    fields: Callable[[str], dict[str, Any]]


@dataclass(frozen=True)
class Reading:
    """`brief` is None if the answer could not be used. `findings` are the review's, on this answer."""

    answer: str
    brief: Brief | None
    findings: tuple[str, ...]
    sent_back: bool = False


def read_briefs(
    texts: Sequence[str], reader: Reader, vocabulary: Vocabulary, reviewer: Model | None = None
) -> list[Reading]:
    """A second answer replaces the first only if it fares better in the review."""

    def reviewed(chats: dict[int, Chat]) -> dict[int, Reading]:
        answers = reader.answers(list(chats.values()))
        readings = {
            index: by_the_rules(answer, texts[index], reader, vocabulary)
            for index, answer in zip(chats, answers, strict=True)
        }
        briefs = {index: got.brief for index, got in readings.items() if got.brief and got.brief.choices}
        if reviewer:
            opinions = second_opinions(list(briefs.values()), reviewer, vocabulary)
            for index, findings in zip(briefs, opinions, strict=True):
                readings[index] = replace(readings[index], findings=(*readings[index].findings, *findings))
        return readings

    chats = dict(enumerate(map(reader.chat, texts)))
    readings = reviewed(chats)
    again = {index: _sent_back(chats[index], got) for index, got in readings.items() if got.findings}
    for index, second in (reviewed(again) if again else {}).items():
        readings[index] = replace(min(readings[index], second, key=_badness), sent_back=True)
    return list(readings.values())


def by_the_rules(answer: str, text: str, reader: Reader, vocabulary: Vocabulary) -> Reading:
    """An answer, with the findings of the rule review on the prompt written from it."""
    try:
        brief = checked_brief(reader.fields(answer) | {"text": text}, vocabulary)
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
