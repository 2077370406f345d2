"""An OpenAI-compatible endpoint: where it is, its key, and what its failures mean."""

import ipaddress
import os
import re
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from fewlabel.core.errors import InputError

KEY_VARIABLES = ("FEWLABEL_API_KEY", "OPENAI_API_KEY")
# A request is sent this many times at most. The first pause is doubled each time.
ATTEMPTS, FIRST_PAUSE_SECONDS = 5, 0.5
# A server that asks for a longer pause ends the asking, which can be resumed.
MAX_PAUSE_SECONDS = 600
# A model on a laptop's processor may need minutes, and one that reasons many tokens.
TIMEOUT_SECONDS, CONNECT_SECONDS, MAX_REPLY_TOKENS = 600, 10, 4096
REFUSED, CUT_OFF, TOO_LONG, REJECTED = "refused", "cut off", "too long", "rejected"

_TOO_LONG = re.compile(r"context.{0,30}(length|size|window)|too (long|large)|too many tokens")
_FILTERED = re.compile(r"content.?(filter|policy|management)|safety|moderation")
_NO_MODEL = re.compile(
    r"model.{0,120}(not found|not exist|not_found)|(invalid|unknown|no such|not a valid).model"
)
_NO_KEY = re.compile(r"api.?key")
# What a request can do without, and how servers name it when they do not know it.
_OPTIONAL = {
    "response_format": r"response.format|schema|grammar|structured",
    "temperature": r"temperature",
    "max_tokens": r"max_(completion_|new_)?tokens",
}


@dataclass(frozen=True)
class Address:
    """An endpoint's base URL. It is judged as it is written, and no name is looked up."""

    url: str
    host: str
    is_local: bool

    @classmethod
    def of(cls, url: object) -> Self:
        """Check a URL, such as http://127.0.0.1:11434/v1."""
        text = str(url).strip().rstrip("/").removesuffix("/chat/completions")
        # The messages do not repeat the address, since a key may have been pasted into it.
        if re.search(r"[@?#]", text):
            raise InputError(
                "The endpoint's address may hold no password, key or query. Put the key in the "
                f"environment variable {KEY_VARIABLES[0]}."
            )
        host = None
        with suppress(ValueError):
            parts = urlsplit(text)
            if parts.scheme in ("http", "https") and parts.port != 0:
                host = parts.hostname
        if not host or re.search(r"[\s\\]", text) or not text.isprintable():
            raise InputError(
                "Give the endpoint's whole address, such as http://127.0.0.1:11434/v1."
            )
        is_local = host == "localhost"
        with suppress(ValueError):
            number = ipaddress.ip_address(host)
            is_local = number.is_loopback or number.is_unspecified
        return cls(text, host, is_local)


def key_variable() -> str | None:
    """The environment variable that the key is taken from, if any is set."""
    return next((name for name in KEY_VARIABLES if os.environ.get(name, "").strip()), None)


@dataclass
class Reply:
    """What came back for one record. With a `problem`, the text is no answer."""

    text: str = ""
    problem: str | None = None
    tokens: tuple[int, int] = (0, 0)
    # The model, as the server names it.
    named: str = ""


class UnreachedError(Exception):
    """The server gave no reply for this record. It may later."""


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    # Some servers send a reasoning model's reply in parts, of which only the answer has a text.
    content: str | list[_Part] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content)
        return self.content or ""


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(default=None, ge=0, lt=10**9)
    completion_tokens: int | None = Field(default=None, ge=0, lt=10**9)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    model: str | None = None


class Endpoint:
    """One model at one address. Threads may share it, and a pause that one is told holds all.

    Args:
        address: Where it is.
        model: The model's name there.
        schema: What a reply should look like.
        stop: Once it is set, nothing more is sent.
    """

    def __init__(
        self, address: Address, model: str, schema: dict[str, Any], stop: threading.Event
    ) -> None:
        import openai

        self.address, self.model, self._stop = address, model, stop
        self._variable = key_variable()
        self._key = os.environ[self._variable].strip() if self._variable else ""
        if not re.fullmatch(r"[!-~]*", self._key):
            raise InputError(f"{self._variable} holds more than a key. Set it to the key alone.")
        self._client = openai.OpenAI(
            base_url=address.url,
            api_key=self._key or "none",
            # The client's own retries would hold back one thread only, and cannot be stopped.
            max_retries=0,
            timeout=openai.Timeout(TIMEOUT_SECONDS, connect=CONNECT_SECONDS),
            # A redirect, or a proxy for this machine, would take the records somewhere else.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not address.is_local
            ),
        )
        wanted = {"name": "answer", "strict": True, "schema": schema}
        self.options: dict[str, Any] = {
            "response_format": {"type": "json_schema", "json_schema": wanted},
            "temperature": 0,
            "max_tokens": MAX_REPLY_TOKENS,
        }
        # Whether the server has replied properly, so that the address, key and model are right.
        self.works = False
        self._resume_at = 0.0

    def close(self) -> None:
        """Close the connections."""
        self._client.close()

    def complete(self, messages: Sequence[Any]) -> Reply:
        """The model's reply.

        Raises:
            InputError: No request can succeed, as with a wrong key.
            UnreachedError: This one has failed too often, or the asking was stopped.
        """
        import openai

        options, failures = dict(self.options), 0
        while failures < ATTEMPTS:
            self._wait()
            try:
                response = self._client.chat.completions.with_raw_response.create(
                    model=self.model, messages=messages, **options
                )
            except openai.APIStatusError as error:
                said, status = self._cleaned(_message_of(error.body)), error.status_code
                self._refuse_hopeless(status, said, str(error.code))
                if (unknown := self._unknown_option(status, said, options)) is not None:
                    del options[unknown]
                    continue
                if problem := self._problem(status, f"{error.code} {said}"):
                    return Reply(said, problem)
                failure, asked = f"status {status}: {said}", _retry_after(error.response.headers)
            except openai.APIConnectionError as error:
                failure, asked = self._cleaned(str(error.__cause__ or error)), None
                if not self.works and not failures:
                    raise self._error(
                        f"no reply ({failure}). Check the address, and that the server runs."
                    ) from None
            else:
                reply = self._reply(response.text)
                if not self.works:
                    self.options, self.works = options, True
                return reply
            failures += 1
            self._pause(asked, failures)
        raise UnreachedError(failure)

    def _wait(self) -> None:
        while (seconds := self._resume_at - time.monotonic()) > 0 and not self._stop.wait(seconds):
            pass
        if self._stop.is_set():
            raise UnreachedError("stopped")

    def _pause(self, asked: float | None, failures: int) -> None:
        if asked is not None and asked > MAX_PAUSE_SECONDS:
            raise self._error(f"the server asks to wait {asked / 60:,.0f} minutes. Ask again then.")
        if asked is not None or failures < ATTEMPTS:
            seconds = FIRST_PAUSE_SECONDS * 2 ** (failures - 1) if asked is None else asked
            self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    def _refuse_hopeless(self, status: int, said: str, code: str) -> None:
        words = f"{code} {said}".casefold()
        if status in (401, 403, 407) or (status == 400 and _NO_KEY.search(words)):
            if self.works and _FILTERED.search(words):
                return
            fix = (
                f"Check {self._variable}" if self._variable else f"Set {KEY_VARIABLES[0]} to a key"
            )
            raise self._error(f"the server refuses the key ({said}). {fix}.")
        if status == 402 or code == "insufficient_quota":
            raise self._error(f"the account has no credit left ({said}).")
        if status in (404, 405) or (not self.works and _NO_MODEL.search(words)):
            raise self._error(f"{self._missing()} The server says: {said}")
        if status < 400:
            raise self._error("the server redirects, which is not followed. Give the new address.")

    def _missing(self) -> str:
        """Whether it is the address or the model that is wrong."""
        import openai

        with suppress(openai.OpenAIError, AttributeError, TypeError, ValueError):
            listed = self._client.models.list(timeout=CONNECT_SECONDS).data
            names = self._cleaned(", ".join(sorted(str(model.id) for model in listed))) or "none"
            return f"there is no model {self.model!r}. Choose one that it has: {names}."
        return (
            f"the model {self.model!r} was not found there. Check its name, and the address, "
            "which usually ends in /v1."
        )

    def _unknown_option(self, status: int, said: str, options: dict[str, Any]) -> str | None:
        """The option to try without: one that the server names or, at first, the likeliest."""
        if status not in (400, 422, 500, 501):
            return None
        words = said.casefold()
        named = next((name for name in options if re.search(_OPTIONAL[name], words)), None)
        explained = status == 500 or _TOO_LONG.search(words) or _FILTERED.search(words)
        return named or (None if self.works or explained else next(iter(options), None))

    def _problem(self, status: int, said: str) -> str | None:
        """Why this record gets no answer, or None if it is worth sending again."""
        if status in (408, 409, 429):
            return None
        if status == 413 or (status <= 500 and _TOO_LONG.search(said.casefold())):
            return TOO_LONG
        if status >= 500:
            return None
        if _FILTERED.search(said.casefold()):
            return REFUSED
        if not self.works:
            raise UnreachedError(f"status {status}: {said.removeprefix('None ')}")
        return REJECTED

    def _reply(self, body: str) -> Reply:
        try:
            completion = _Completion.model_validate_json(body)
        except ValidationError:
            raise UnreachedError(
                "what it sent is no chat completion; the address usually ends in /v1"
            ) from None
        choice, usage = completion.choices[0], completion.usage or _Usage()
        text = choice.message.refusal or choice.message.text
        problem = {"length": CUT_OFF, "content_filter": REFUSED}.get(choice.finish_reason or "")
        return Reply(
            self._without_key(text),
            REFUSED if choice.message.refusal else problem,
            (usage.prompt_tokens or 0, usage.completion_tokens or 0),
            self._cleaned(completion.model or ""),
        )

    def _without_key(self, text: str) -> str:
        """Servers quote the key that they got. A few letters are a stand-in, and no secret."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def _cleaned(self, text: str) -> str:
        """A server's words as one short line, which can do nothing to a terminal."""
        line = " ".join(self._without_key(text)[:2000].split())
        return "".join(filter(str.isprintable, line))[:300]

    def _error(self, problem: str) -> InputError:
        return InputError(f"{self.address.url}: {problem}")


def _message_of(body: object) -> str:
    if isinstance(body, dict):
        return str(body.get("message") or body.get("detail") or body)
    return str(body or "no message")


def _retry_after(headers: Any) -> float | None:
    """The seconds that `Retry-After` asks for, as a number or as a date (RFC 9110, 10.2.3)."""
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    return None
