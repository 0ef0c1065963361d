"""What Parti asks of a language model, wherever it runs."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypedDict


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


Chat = list[Message]
Schema = dict[str, Any]


class Model(Protocol):
    def answers(self, chats: Sequence[Chat], schema: Schema) -> list[str]:
        """The next message of each chat, as JSON held to `schema`."""


def opening(instructions: str, question: str) -> Chat:
    return [Message(role="system", content=instructions), Message(role="user", content=question)]


def continued(chat: Chat, answer: str, question: str) -> Chat:
    return [*chat, Message(role="assistant", content=answer), Message(role="user", content=question)]
