"""Take an endpoint's address, graphs and credentials from a SPARQLWrapper object.

Its requests still go through httpx, since urllib would follow a redirect with the credentials.
"""

from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable
from urllib.parse import urlencode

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


def taken_apart(wrapper: Wrapper) -> tuple[str, dict[str, list[str]], Access]:
    """Its address, its graphs and its credentials. Other parameters may be keys, so they join the address."""
    from linkavenger.web import Access  # most runs need no HTTP client

    graphs = {name: values for name, values in wrapper.parameters.items() if name.endswith("graph-uri")}
    query = urlencode(
        {name: values for name, values in wrapper.parameters.items() if name not in graphs}, True
    )
    address = wrapper.endpoint + ("&" if "?" in wrapper.endpoint else "?") * bool(query) + query
    digest = wrapper.http_auth.lower() == "digest"
    return (
        address,
        graphs,
        Access(wrapper.user or "", wrapper.passwd or "", digest, dict(wrapper.customHttpHeaders)),
    )
