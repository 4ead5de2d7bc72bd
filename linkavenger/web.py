"""Talk to one web service politely, and keep its credentials to it."""

import os
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
import tenacity

from linkavenger.errors import SettingsError
from linkavenger.refusals import reason_in
from linkavenger.version import __version__

USER_AGENT = (
    f"linkavenger/{__version__} (finds owl:sameAs links between RDF sources) httpx/{httpx.__version__}"
)
REDIRECTS = 5
QUOTED = 300  # characters of a server's reason
SHORT = 5  # characters of a value in an address, up to which it is taken for no key
LONGEST_WAIT = 900  # seconds of Retry-After that are obeyed


@dataclass(frozen=True)
class Access:
    """Credentials, and headers that may hold more of them."""

    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    digest: bool = False
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def in_variables(cls, start: str) -> Access:
        user, password, token, scheme = (
            os.environ.get(start + n, "") for n in ("USER", "PASSWORD", "TOKEN", "AUTH")
        )
        return cls(
            user,
            password,
            scheme.lower() == "digest",
            {"Authorization": f"Bearer {token.strip()}"} if token else {},
        )


class Service:
    """A client that obeys proxy variables. Credentials that `access` lacks are in LINKAVENGER_`role`_*."""

    def __init__(self, url: str | httpx.URL, role: str, timeout: float, access: Access | None = None) -> None:
        self.url, self._given = _address(url, role), (role, timeout, access)
        access, self.variables = access or Access(), ""
        if not (access.user or "authorization" in map(str.lower, access.headers)):
            self.variables = f"LINKAVENGER_{role.upper()}_"
            found = Access.in_variables(self.variables)
            access = replace(found, headers={**access.headers, **found.headers})
        self.access = access
        self.auth = (
            (httpx.DigestAuth if access.digest else httpx.BasicAuth)(access.user, access.password)
            if access.user
            else None
        )
        agent = " ".join([USER_AGENT, *os.environ.get("LINKAVENGER_CONTACT", "").split()])
        self.client = httpx.Client(headers={b"User-Agent": agent.encode()}, timeout=timeout)
        weakref.finalize(self, self.client.close)

    @property
    def host(self) -> str:
        return self.url.netloc.decode()

    def at(self, route: str) -> Service:
        """The same service, under a further step of its path."""
        url = self.url.copy_with(path=f"{self.url.path.rstrip('/')}/{route}")
        return Service(url, *self._given)

    def __str__(self) -> str:
        """The address without its query, which may hold a key."""
        return str(self.url.copy_with(query=None))

    @contextmanager
    def request(self, method: str, headers: dict[str, str], **body: Any) -> Iterator[httpx.Response]:
        """Follow redirects with the same method and body, but with credentials only to the same origin."""
        url = self.url.copy_merge_params(body.pop("params")) if "params" in body else self.url
        for _ in range(REDIRECTS):
            upgraded = (self.url.scheme, url.scheme, url.port, self.url.port) == ("http", "https", None, None)
            trusted = url.host == self.url.host and (
                upgraded or (url.scheme, url.port) == (self.url.scheme, self.url.port)
            )
            sent = headers | dict(self.access.headers) if trusted else headers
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
        said = reason_in(response.read().decode(errors="replace"), response.headers.get("Content-Type", ""))
        headers = response.request.headers.get("Authorization", ""), *self.access.headers.values()
        keys = [value for value in self.url.params.values() if len(value) > SHORT]
        secrets = [*(header.rpartition(" ")[2] for header in headers), self.access.password, *keys]
        for secret in sorted(filter(None, secrets), key=len, reverse=True):  # one may be part of another
            said = said.replace(secret, "***")
        status, said = response.status_code, f' It said: "{said[:QUOTED]}"' * bool(said)
        if status in (401, 403):
            cause = "asks for credentials" if status == 401 else "forbids access"
            return f"{self} {cause} ({status}).{said} {self._advice(response)}"
        return f"{self} answered with status {status}.{said}"

    def _advice(self, response: httpx.Response) -> str:
        schemes, start = response.headers.get("WWW-Authenticate", "").lower(), self.variables
        sent = not start or self.access.user or "Authorization" in self.access.headers
        if response.status_code == 403 and sent:
            return "The credentials that were sent may not do this. Ask its operator for the right."
        if response.status_code == 403:
            return (
                "A public service does that to what it takes for a robot. Put an address at which you can be "
                f"reached in LINKAVENGER_CONTACT, and try later. A private one may need {start}TOKEN."
            )
        if "digest" in schemes and "basic" not in schemes and not self.access.digest:
            how = f"Set {start}AUTH=digest, with _USER and _PASSWORD" if start else "Use setHTTPAuth(DIGEST)"
            return f"It wants digest authentication. {how}."
        if sent:
            return f"It did not accept those in {f'{start}*' if start else 'the SPARQLWrapper'}."
        return f"Set {start}" + (
            "TOKEN." if schemes.startswith("bearer") else "USER and _PASSWORD, or _TOKEN."
        )


def _address(url: str | httpx.URL, role: str) -> httpx.URL:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL as error:  # its message may quote a password that it took for a port
        raise SettingsError(f"The {role} address is not a valid URL. Check its host and port.") from error
    if address.userinfo:
        raise SettingsError(f"A URL may hold no password. Set LINKAVENGER_{role.upper()}_USER and _PASSWORD.")
    return address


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
