"""The two ways to talk to a model server."""

import re
import weakref
from dataclasses import dataclass, replace
from typing import Any, Protocol

import httpx

from linkavenger.errors import ModelError
from linkavenger.llm.access import CONNECT_SECONDS, KEY, address_of, authorize, describe, is_ollama
from linkavenger.llm.library import Library

ALTERNATIVES = 20  # the most log probabilities that servers give for a token
THINKING = 4096  # tokens more for a model that thinks first: answers lost against time spent on one
THINKS_ALWAYS = ("gptoss", "gpt-oss")  # families that ignore `think: false`, and take only a level
# What an OpenAI-compatible server may refuse, in the order of giving up when it does not say which.
OPTIONAL = (
    "reasoning_effort",
    "logprobs",
    "response_format",
    "max_tokens",
    "max_completion_tokens",
    "seed",
    "temperature",
)
Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """One prompt, and the form of its answer."""

    prompt: str
    schema: Json | None
    reply_tokens: int
    attempt: int = 0
    """A repeat is sampled, since at temperature zero it would fail the same way."""


@dataclass(frozen=True)
class Reply:
    """A model's text, with the log probabilities of each token's alternatives if the server gave them."""

    text: str
    tokens: list[tuple[str, dict[str, float]]]


class TooLongError(Exception):
    """The prompt did not fit the model's context."""


class Server(Protocol):
    """A model server."""

    client: httpx.Client

    def identify(self, model: str) -> str:
        """What tells this model's weights from others. Raises `ModelError` if the server lacks it."""

    def chat(self, model: str, call: Call) -> Reply:
        """Raises `TooLongError` rather than let a prompt be cut."""


def connect(url: str | None, context: int, timeout: float) -> Server:
    """The server at an address. Nothing is sent yet."""
    address, limits = address_of(url), httpx.Timeout(timeout, connect=CONNECT_SECONDS)
    client = httpx.Client(base_url=address, auth=authorize, timeout=limits)
    server = Ollama(client, Library(address, timeout), context) if is_ollama(address) else OpenAi(client)
    weakref.finalize(server, client.close)
    return server


def host(server: Server) -> str:
    """Who receives the prompts, without any credential."""
    return server.client.base_url.netloc.decode()


class Ollama:
    """Ollama's own API, which can be told the context size, and to refuse what does not fit."""

    def __init__(self, client: httpx.Client, library: Library, context: int) -> None:
        self.client, self.library, self.context = client, library, context
        self.thinkers: dict[str, str | bool] = {}
        """The models that think whatever they are told, each with the `think` that makes it briefest."""

    def identify(self, model: str) -> str:
        if not (digest := self.library.digest(model)):
            raise ModelError(f"Ollama at {host(self)} has no model {model}. Get it with: ollama pull {model}")
        family, capabilities = self.library.inspect(model)
        if capabilities and "completion" not in capabilities:
            raise ModelError(
                f"The model {model} cannot answer prompts: Ollama has it for {', '.join(capabilities)}. "
                "Give --llm a chat model."
            )
        if family in THINKS_ALWAYS:
            self.thinkers[model] = "low"
        return digest

    def chat(self, model: str, call: Call) -> Reply:
        thinking = THINKING * (model in self.thinkers)
        # The default repeat penalty changes answers, since each number has just appeared in the prompt.
        options = {
            "num_ctx": self.context + thinking,
            "num_predict": call.reply_tokens + thinking,
            "repeat_penalty": 1.0,
            **_sampling(call),
        }
        # The `ollama` client cannot send `truncate`, without which a long prompt silently loses its start.
        body: dict[str, Any] = {"options": options, "format": call.schema, "stream": False, "truncate": False}
        body |= {"think": self.thinkers.get(model, False), **_log_probabilities(call)}
        answer = _post(self.client, "api/chat", _message(model, call) | body)
        if answer.get("done_reason") == "length" and _thought(answer["message"]):
            if thinking:
                raise _unfinished()
            self.thinkers[model] = False
            return self.chat(model, call)
        return Reply(answer["message"]["content"], _tokens(answer.get("logprobs")))


class OpenAi:
    """The chat completions API, as vLLM, llama.cpp and hosted services serve it."""

    def __init__(self, client: httpx.Client) -> None:
        self.client = client
        self.refused: dict[str, set[str]] = {}
        self.thinkers: set[str] = set()
        self.cut_at: dict[tuple[str, int], bool] = {}

    def identify(self, model: str) -> str:
        entries = self._models()
        entry = entries.get(model) or entries.get(f"{model}:latest")
        if entry is None:
            raise ModelError(
                f"The server at {host(self)} has no model {model}. "
                f"Give --llm one of: {', '.join(list(entries)[:20])}"
            )
        # No digest is given. Ollama dates each model's weights; other servers give their start time.
        return (
            f"{host(self)} {entry['id']} {entry.get('created') if entry.get('owned_by') == 'library' else ''}"
        )

    def chat(self, model: str, call: Call) -> Reply:
        thinks = model in self.thinkers
        answer = self._complete(model, call, thinks)
        if self._was_cut(model, call, thinks, _prompt_tokens(answer)):
            raise TooLongError
        choice = answer["choices"][0]
        if choice.get("finish_reason") == "length" and _thought(choice["message"]):
            if thinks:
                raise _unfinished()
            self.thinkers.add(model)
            return self.chat(model, call)
        return Reply(
            choice["message"]["content"] or "", _tokens((choice.get("logprobs") or {}).get("content"))
        )

    def _models(self) -> dict[str, Json]:
        advice = "Check --llm-url."
        try:
            return {e["id"]: e for e in self.client.get("models").raise_for_status().json()["data"] or []}
        except httpx.HTTPError as error:
            if isinstance(error, httpx.HTTPStatusError) and error.response.status_code in (401, 403):
                advice = f"Put its key in {KEY}."
            raise ModelError(
                f"Cannot use the model server at {host(self)} ({describe(error)}). {advice}"
            ) from None
        except ValueError, KeyError, TypeError:
            raise ModelError(f"What answers at {host(self)} is not a model server. {advice}") from None

    def _complete(self, model: str, call: Call, thinks: bool) -> Json:
        """Servers differ in what they accept, and cannot be asked. So what one refuses is left out."""
        limit = call.reply_tokens + THINKING * thinks
        # OpenAI's reasoning models refuse the first name, and Ollama 0.24 silently ignores the second.
        wanted = {"max_tokens": limit, "max_completion_tokens": limit, **_sampling(call)}
        wanted |= {"reasoning_effort": "low"} if thinks else {}
        wanted |= _log_probabilities(call) | _response_format(call.schema)
        refused = set(self.refused.get(model, ()))
        while True:
            # `top_logprobs` goes with `logprobs`.
            body = {key: value for key, value in wanted.items() if key.removeprefix("top_") not in refused}
            try:
                answer = _post(self.client, "chat/completions", _message(model, call) | body)
            except httpx.HTTPStatusError as error:
                sent = [key for key in OPTIONAL if key in body]
                if error.response.status_code not in (400, 422) or not sent:
                    raise
                refused.add(next((key for key in sent if key in error.response.text), sent[0]))
            else:
                self.refused.setdefault(model, set()).update(refused)
                return answer

    def _was_cut(self, model: str, call: Call, thinks: bool, read: int) -> bool:
        """Ollama's version of this API cuts silently, and then reports its context size: a round number.

        A whole prompt can have that length too. But only a cut one counts no more when words are added.
        """
        if read < 512 or (read % 256 and read % 500):
            return False
        if (model, read) not in self.cut_at:
            longer = replace(call, prompt="Read all of this. " + call.prompt)
            self.cut_at[model, read] = _prompt_tokens(self._complete(model, longer, thinks)) == read
        return self.cut_at[model, read]


def _response_format(schema: Json | None) -> Json:
    """OpenAI takes only a schema whose root is an object, so `[4]` is asked for as `{"answer": [4]}`."""
    if not schema:
        return {}
    if schema.get("type") != "object":
        properties = {"answer": schema}
        schema = {
            "type": "object",
            "properties": properties,
            "required": ["answer"],
            "additionalProperties": False,
        }
    form = {"name": "answer", "schema": schema, "strict": True}
    return {"response_format": {"type": "json_schema", "json_schema": form}}


def _prompt_tokens(answer: Json) -> int:
    return int((answer.get("usage") or {}).get("prompt_tokens") or 0)


def _thought(message: Json) -> bool:
    """Whether a reply that ran out of tokens spent them on thinking, which a server may show or hide."""
    text = message.get("content")
    shown = any(message.get(key) for key in ("thinking", "reasoning", "reasoning_content"))
    return shown or not text or bool(re.search("</?think>", text))


def _unfinished() -> ValueError:
    return ValueError(f"the model was still thinking after {THINKING:,} tokens")


def _post(client: httpx.Client, path: str, body: Json) -> Json:
    response = client.post(path, json=body)
    if response.status_code in (400, 413) and any(
        f"context {x}" in response.text for x in ("length", "size", "window")
    ):
        raise TooLongError
    return dict(response.raise_for_status().json())


def _message(model: str, call: Call) -> Json:
    return {"model": model, "messages": [{"role": "user", "content": call.prompt}]}


def _sampling(call: Call) -> Json:
    return {"temperature": 0.5 if call.attempt else 0, "seed": call.attempt}


def _log_probabilities(call: Call) -> Json:
    return {"logprobs": True, "top_logprobs": ALTERNATIVES} if call.schema else {}


def _tokens(entries: list[Json] | None) -> list[tuple[str, dict[str, float]]]:
    """Only the first tokens are kept: every answer starts with its choice."""
    return [
        (e["token"], {a["token"]: a["logprob"] for a in e.get("top_logprobs") or []})
        for e in (entries or [])[:24]
    ]
