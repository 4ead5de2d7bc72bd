"""The two ways to talk to a model server."""

import os
import weakref
from dataclasses import dataclass
from typing import Any, Protocol

import httpx

from linkavenger.errors import ModelError

KEY = "LINKAVENGER_LLM_KEY"
OLLAMA_PORT = 11434
ALTERNATIVES = 20  # the most log probabilities that servers give for a token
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
    """An address whose path has `/v1` is OpenAI-compatible. Any other is Ollama's."""
    url = url or os.environ.get("OLLAMA_HOST") or "127.0.0.1"
    try:
        address = httpx.URL(url if "://" in url else f"http://{url}")
    except httpx.InvalidURL as error:
        raise ModelError(f"The model server's address is no URL: {error}") from None
    if "://" not in url and not address.port:
        address = address.copy_with(port=OLLAMA_PORT)
    headers = {"Authorization": f"Bearer {key}"} if (key := _key()) else {}
    client = httpx.Client(base_url=address, headers=headers, timeout=httpx.Timeout(timeout, connect=10))
    server = OpenAi(client) if "/v1" in address.path else Ollama(client, context)
    weakref.finalize(server, client.close)
    return server


def host(server: Server) -> str:
    """Who receives the prompts, without any credential."""
    return server.client.base_url.netloc.decode()


def describe(error: httpx.HTTPError) -> str:
    """A failure in one line. A server may quote the key that it refused, so that is taken out."""
    text = str(error) or type(error).__name__
    if isinstance(error, httpx.HTTPStatusError):
        text = f"status {error.response.status_code}: {error.response.text}"
    return " ".join((text.replace(_key(), "***") if _key() else text).split())[:200]


class Ollama:
    """Ollama's own API, which can be told the context size, and to refuse what does not fit."""

    def __init__(self, client: httpx.Client, context: int) -> None:
        self.client, self.context = client, context

    def identify(self, model: str) -> str:
        advice = "Start it with `ollama serve`, or name it in --llm-url (with /v1 if it is not Ollama)."
        digests = {
            entry["name"].lower(): entry["digest"] for entry in _listing(self, "api/tags", "models", advice)
        }
        if digest := digests.get(model.lower()) or digests.get(f"{model.lower()}:latest"):
            return str(digest)
        raise ModelError(f"Ollama at {host(self)} has no model {model}. Get it with: ollama pull {model}")

    def chat(self, model: str, call: Call) -> Reply:
        # The default repeat penalty changes answers, since each number has just appeared in the prompt.
        options = {
            "num_ctx": self.context,
            "num_predict": call.reply_tokens,
            "repeat_penalty": 1.0,
            **_sampling(call),
        }
        body = {"options": options, "format": call.schema, "stream": False, "truncate": False, "think": False}
        answer = _post(self.client, "api/chat", _message(model, call) | body | _log_probabilities(call))
        return Reply(answer["message"]["content"], _tokens(answer.get("logprobs")))


class OpenAi:
    """The chat completions API, as vLLM, llama.cpp and hosted services serve it."""

    def __init__(self, client: httpx.Client) -> None:
        self.client = client
        self.refused: dict[str, int] = {}

    def identify(self, model: str) -> str:
        entries = {entry["id"]: entry for entry in _listing(self, "models", "data", "Check --llm-url.")}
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
        plain = {"max_tokens": call.reply_tokens, **_sampling(call)}
        form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": call.schema}}
        constrained = plain | ({"response_format": form} if call.schema else {})
        # Servers differ in what they accept, and cannot be asked. So a refused extra is left out.
        bodies = [constrained | _log_probabilities(call), constrained, plain, {}]
        for level in range(self.refused.get(model, 0), len(bodies)):
            try:
                answer = _post(self.client, "chat/completions", _message(model, call) | bodies[level])
                break
            except httpx.HTTPStatusError as error:
                if error.response.status_code not in (400, 422) or not bodies[level]:
                    raise
        self.refused[model] = level
        # Ollama's version of this API cuts silently, and then reports exactly its context size.
        read = (answer.get("usage") or {}).get("prompt_tokens") or 0
        if read >= 512 and read.bit_count() == 1:
            raise TooLongError
        choice = answer["choices"][0]
        return Reply(
            choice["message"]["content"] or "", _tokens((choice.get("logprobs") or {}).get("content"))
        )


def _key() -> str:
    return os.environ.get(KEY, "").strip()


def _listing(server: Server, path: str, name: str, advice: str) -> list[Json]:
    try:
        return list(server.client.get(path).raise_for_status().json()[name] or [])
    except httpx.HTTPError as error:
        if isinstance(error, httpx.HTTPStatusError) and error.response.status_code in (401, 403):
            advice = f"Put its key in {KEY}."
        raise ModelError(
            f"Cannot use the model server at {host(server)} ({describe(error)}). {advice}"
        ) from None
    except ValueError, KeyError, TypeError:
        raise ModelError(f"What answers at {host(server)} is not a model server. {advice}") from None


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
        for e in (entries or [])[:16]
    ]
