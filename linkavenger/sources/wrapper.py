"""Take an endpoint's address, graphs and credentials from a SPARQLWrapper object.

Its requests still go through httpx, since urllib would follow a redirect with the credentials.
"""

from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

if TYPE_CHECKING:
    from linkavenger.web import Access


@runtime_checkable
class Wrapper(Protocol):
    """What is read of a `SPARQLWrapper`, which is therefore not imported."""

    endpoint: str
    parameters: dict[str, list[str]]
    user: str | None
    passwd: str | None
    http_auth: str
    customHttpHeaders: dict[str, str]  # noqa: N815
    timeout: Any


def access_of(wrapper: Wrapper) -> Access | None:
    """Its credentials and headers, or None if the environment is to give them."""
    from linkavenger.web import Access  # most runs need no HTTP client

    found = Access(
        wrapper.user or "",
        wrapper.passwd or "",
        wrapper.http_auth.lower() == "digest",
        dict(wrapper.customHttpHeaders),
    )
    return found if found.user or found.headers else None
