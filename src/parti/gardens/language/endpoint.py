"""A model behind any server that speaks OpenAI's chat completions protocol."""

import json
import math
import os
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx

from parti.compute.progress import notes, track
from parti.errors import PartiError
from parti.gardens.language.chat import Chat, Schema

_ATTEMPTS = 3
_FIRST_WAIT_SECONDS = 1.0
_LONGEST_WAIT_SECONDS = 30.0
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
_MAX_REPLY_BYTES = 1_000_000
_SHORTEST_SECRET = 8  # shorter keys are placeholders such as "x", and hiding those would garble answers
_ANY_JSON = {"type": "json_object"}
_THIS_MACHINE = {"localhost", "127.0.0.1", "::1"}


class _PassingError(Exception):
    """A failure that another attempt may not meet. `wait` is the pause that the server asked for."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


@dataclass(frozen=True)
class Endpoint:
    """`url` ends before `/chat/completions`. `timeout` is in seconds, for each attempt."""

    url: str = field(repr=False)  # some gateways take their key in the address
    model: str
    key: str = field(default="", repr=False)
    timeout: float = 120.0

    def __post_init__(self) -> None:
        try:
            url = httpx.URL(self.url)
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host or url.userinfo or (url.port or 0) > 65535:
            raise PartiError(
                "PARTI_LLM_URL must be an http or https address without a user name or password, "
                "such as http://localhost:8080/v1."
            )
        if not self.model:
            raise PartiError("Set PARTI_LLM_MODEL to the name that the endpoint knows its model by.")
        if not re.fullmatch(r"[!-~]*", self.key):
            raise PartiError("PARTI_LLM_KEY holds a space or a character that no key has. Copy it again.")
        if not 0 < self.timeout <= 3600:
            raise PartiError("PARTI_LLM_TIMEOUT must be a number of seconds above 0 and at most 3600.")
        if self.key and url.scheme == "http" and url.host not in _THIS_MACHINE:
            notes.warning("The key goes to %s unencrypted. Use https if the server has it.", url.host)

    @classmethod
    def from_environment(cls, model: str = "") -> "Endpoint":
        """There is no default address, so no text is sent anywhere until the user names one."""
        url, default_model, key, timeout = (
            os.environ.get(f"PARTI_LLM_{name}", "").strip() for name in ("URL", "MODEL", "KEY", "TIMEOUT")
        )
        if not url:
            raise PartiError(
                "No endpoint is set. Set PARTI_LLM_URL (such as http://localhost:8080/v1), PARTI_LLM_MODEL "
                "and, if the server wants one, PARTI_LLM_KEY. Briefs are then sent to that address."
            )
        return cls(url, model or default_model, key, _number(timeout) if timeout else cls.timeout)

    def answers(self, chats: Sequence[Chat], schema: Schema) -> list[str]:
        """Redirects are not followed, and a server on this machine is never reached through a proxy."""
        form = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}
        request = {"model": self.model, "response_format": form, "temperature": 0}
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        remote = httpx.URL(self.url).host not in _THIS_MACHINE
        with httpx.Client(headers=headers, timeout=self.timeout, trust_env=remote) as client:
            return [
                self._answer(client, request | {"messages": chat})
                for chat in track(chats, "Asking the model", len(chats))
            ]

    def _answer(self, client: httpx.Client, request: dict[str, Any]) -> str:
        attempt = 1
        while True:
            try:
                return self._attempt(client, request)
            except _PassingError as error:
                wait = _FIRST_WAIT_SECONDS * 2 ** (attempt - 1) if error.wait is None else error.wait
                if wait > _LONGEST_WAIT_SECONDS:
                    raise self._failure(f"{error}, and asks for a wait of {wait:.0f} s") from None
                if attempt == _ATTEMPTS:
                    raise self._failure(f"{error}, in {_ATTEMPTS} attempts") from None
                notes.info("%s Trying again.", self._failure(str(error)))
                time.sleep(wait)
                attempt += 1

    def _attempt(self, client: httpx.Client, request: dict[str, Any]) -> str:
        response, body = self._post(client, request)
        status = response.status_code
        if response.is_success:
            return self._content(body)
        if status in (401, 403):  # these replies often quote a part of the key
            raise self._failure(f"refused access (status {status}). Check PARTI_LLM_KEY")
        if response.is_redirect:
            raise self._failure("redirects elsewhere. Set PARTI_LLM_URL to the server's final address")
        if status in (400, 422) and (plainer := _plainer(request, body)):
            return self._attempt(client, plainer)
        cause = f"answered with status {status}{self._complaint(body)}"
        if status in _PASSING_STATUSES:
            wait = _number(response.headers.get("Retry-After", ""))
            raise _PassingError(cause, wait if wait >= 0 else None)
        raise self._failure(cause + (". Check PARTI_LLM_URL and PARTI_LLM_MODEL" if status == 404 else ""))

    def _post(self, client: httpx.Client, request: dict[str, Any]) -> tuple[httpx.Response, str]:
        base = httpx.URL(self.url)
        url = base.copy_with(
            path=base.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        )
        deadline, body = time.monotonic() + self.timeout, b""
        try:
            with client.stream("POST", url, json=request) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > _MAX_REPLY_BYTES:
                        raise self._failure("sent more than 1 MB, which no answer needs")
                    if time.monotonic() > deadline:  # httpx only limits the gaps between chunks
                        raise httpx.ReadTimeout("")
        except httpx.TimeoutException:
            raise _PassingError(f"gave no answer within {self.timeout:g} s (PARTI_LLM_TIMEOUT)") from None
        except httpx.HTTPError as error:
            raise _PassingError(f"could not be reached ({self._quoted(str(error))})") from None
        return response, body.decode(errors="replace")

    def _content(self, body: str) -> str:
        try:
            message = json.loads(body)["choices"][0]["message"]
            content, refusal = message.get("content"), message.get("refusal")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise self._failure("did not answer with a chat completion. Check PARTI_LLM_URL") from None
        if refusal:
            raise self._failure(f"declined to answer ({self._quoted(str(refusal))})")
        if not isinstance(content, str):
            return ""
        return self._without_key(content) if len(self.key) >= _SHORTEST_SECRET else content

    def _complaint(self, body: str) -> str:
        try:
            error = json.loads(body)["error"]
            return f" ({self._quoted(str(error['message'] if isinstance(error, dict) else error))})"
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""

    def _quoted(self, text: str) -> str:
        """A server's words, made safe to print."""
        return "".join(filter(str.isprintable, " ".join(self._without_key(text).split())))[:300]

    def _without_key(self, text: str) -> str:
        return text.replace(self.key, "[key]") if self.key else text

    def _failure(self, cause: str) -> PartiError:
        return PartiError(f"The endpoint at {httpx.URL(self.url).netloc.decode()} {cause}.")


def _plainer(request: dict[str, Any], complaint: str) -> dict[str, Any] | None:
    """Reasoning models refuse a temperature, and some servers have JSON output but no schemas."""
    if "temperature" in complaint and "temperature" in request:
        return {name: value for name, value in request.items() if name != "temperature"}
    if re.search("response_format|schema", complaint) and request["response_format"] != _ANY_JSON:
        return request | {"response_format": _ANY_JSON}
    return None


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
