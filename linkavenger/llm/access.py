"""A model server's address and key, and its failures in words that never show the key."""

import os

import httpx

from linkavenger.errors import ModelError

KEY = "LINKAVENGER_LLM_KEY"
OLLAMA_PORT = 11434
CONNECT_SECONDS = 10


def address_of(url: str | None) -> httpx.URL:
    """The server that a setting names, or else the one that Ollama's own command would use."""
    url = url or os.environ.get("OLLAMA_HOST") or "127.0.0.1"
    try:
        address = httpx.URL(url if "://" in url else f"http://{url}")
    except httpx.InvalidURL as error:
        raise ModelError(f"The model server's address is no URL: {error}") from None
    return address if "://" in url or address.port else address.copy_with(port=OLLAMA_PORT)


def is_ollama(address: httpx.URL) -> bool:
    """An address whose path has `/v1` is OpenAI-compatible. Any other is Ollama's."""
    return "/v1" not in address.path


def authorize(request: httpx.Request) -> httpx.Request:
    """Send our key and no other. The `ollama` client would give OLLAMA_API_KEY to any server."""
    request.headers.pop("Authorization", None)
    if key := _key():
        request.headers["Authorization"] = f"Bearer {key}"
    return request


def describe(error: Exception) -> str:
    """A failure in one line. A server may quote the key that it refused, so that is taken out."""
    text = str(error) or type(error).__name__
    if isinstance(error, httpx.HTTPStatusError):
        text = f"status {error.response.status_code}: {error.response.text}"
    text = "".join(c if c.isprintable() else " " for c in (text.replace(_key(), "***") if _key() else text))
    return " ".join(text.split())[:200]


def _key() -> str:
    return os.environ.get(KEY, "").strip()
