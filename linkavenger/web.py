"""Talk to one web service politely, and keep its credentials to it."""

import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
import tenacity

from linkavenger.version import __version__

USER_AGENT = (
    f"linkavenger/{__version__} (finds owl:sameAs links between RDF sources) httpx/{httpx.__version__}"
)
REDIRECTS = 5
LONGEST_WAIT = 900  # seconds of Retry-After that are obeyed


class Service:
    """A client whose credentials are in the variables LINKAVENGER_`role`_*. It obeys proxy variables."""

    def __init__(self, url: str | httpx.URL, role: str, timeout: float) -> None:
        self.url, self.variables = httpx.URL(url), f"LINKAVENGER_{role.upper()}_"
        user, password, token, scheme = (
            os.environ.get(self.variables + n, "") for n in ("USER", "PASSWORD", "TOKEN", "AUTH")
        )
        self.auth = (
            (httpx.DigestAuth if scheme.lower() == "digest" else httpx.BasicAuth)(user, password)
            if user
            else None
        )
        self.bearer = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        self.secrets = [secret for secret in (password, token.strip()) if secret]
        agent = " ".join([USER_AGENT, *os.environ.get("LINKAVENGER_CONTACT", "").split()])
        self.client = httpx.Client(headers={b"User-Agent": agent.encode()}, timeout=timeout)
        weakref.finalize(self, self.client.close)

    def __str__(self) -> str:
        """The address without its query, which may hold a key."""
        return str(self.url.copy_with(query=None))

    @contextmanager
    def request(self, method: str, headers: dict[str, str], **body: Any) -> Iterator[httpx.Response]:
        """Follow redirects with the same method and body, but with credentials only to the same origin."""
        url = self.url
        for _ in range(REDIRECTS):
            upgraded = (self.url.scheme, url.scheme, url.port, self.url.port) == ("http", "https", None, None)
            trusted = url.host == self.url.host and (
                upgraded or (url.scheme, url.port) == (self.url.scheme, self.url.port)
            )
            sent = headers | self.bearer if trusted else headers
            with self.client.stream(
                method, url, headers=sent, auth=self.auth if trusted else None, **body
            ) as response:
                if not response.has_redirect_location:
                    yield response
                    return
                url = url.join(response.headers["Location"])
        raise httpx.TooManyRedirects("it redirects without end")

    def refusal(self, response: httpx.Response) -> str:
        """What a failed status means, with what the server said of it."""
        if response.status_code in (401, 403):
            cause = "asks for credentials" if response.status_code == 401 else "forbids access"
            return (
                f"{self} {cause} ({response.status_code}). Set {self.variables}USER and _PASSWORD, or _TOKEN."
            )
        said = (
            response.read().decode(errors="replace")
            if "html" not in response.headers.get("Content-Type", "")
            else ""
        )
        for secret in self.secrets:
            said = said.replace(secret, "***")
        return f"{self} answered with status {response.status_code}. {' '.join(said.split())[:160]}".strip()


def pause(state: tenacity.RetryCallState) -> float:
    """The seconds before another attempt: what a server in trouble asks for, or more each time."""
    error = state.outcome.exception() if state.outcome else None
    if not isinstance(error, httpx.HTTPError):
        return 0
    asked = retry_after(error.response) if isinstance(error, httpx.HTTPStatusError) else None
    return float(0.25 * 4 ** (state.attempt_number - 1) if asked is None else min(asked, LONGEST_WAIT))


def retry_after(response: httpx.Response) -> float | None:
    """The seconds that a server asks for, whether as a number or as a date."""
    asked = response.headers.get("Retry-After", "")
    try:
        return (
            float(asked)
            if asked.isdecimal()
            else max((parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds(), 0)
        )
    except ValueError, TypeError:
        return None
