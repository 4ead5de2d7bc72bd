"""The models that an Ollama server holds: listed, inspected, pulled and created with its own client."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import httpx

from linkavenger.errors import ModelError
from linkavenger.llm.access import CONNECT_SECONDS, KEY, address_of, authorize, describe, is_ollama
from linkavenger.progress import Advance, unwatched
from linkavenger.settings import IN_PROCESS, Settings

if TYPE_CHECKING:
    import ollama

START = "Start it with `ollama serve`, or name it in --llm-url (with /v1 if it is not Ollama)."


class Library:
    """One server's models."""

    def __init__(self, address: httpx.URL, timeout: float) -> None:
        self.address, self.host, self.timeout = address, address.netloc.decode(), timeout

    def digest(self, model: str) -> str | None:
        """What tells a model's weights from others, or None if the server lacks it."""
        with self._client("Cannot use the model server", START, self.timeout) as client:
            digests = {(m.model or m.get("name") or "").lower(): m.digest for m in client.list().models}
        return digests.get(model.lower()) or digests.get(f"{model.lower()}:latest")

    def inspect(self, model: str) -> tuple[str | None, Sequence[str]]:
        """A model's family and capabilities, if the server tells. A proxy may pass on only chats."""
        try:
            with self._client(f"Cannot inspect {model}", "", self.timeout) as client:
                shown = client.show(model)
        except ModelError:
            return None, ()
        return shown.details.family if shown.details else None, shown.capabilities or ()

    def pull(self, model: str, advance: Advance) -> None:
        """Have the server download a model. It keeps the parts that it has, so a repeat resumes."""
        advice = "Check the model's name, and that the server can reach its registry."
        with self._client(f"Cannot pull {model} to Ollama", advice, None) as client:
            _follow(client.pull(model, stream=True), advance)

    def create(self, model: str, files: Sequence[Path], template: str, stop: str, advance: Advance) -> None:
        """Send the files of a model from transformers, and have the server convert them."""
        advice = "Ollama imports only the architectures that it knows."
        with self._client(f"Cannot create {model} in Ollama", advice, None) as client:
            digests = {}
            for file in files:
                digests[file.name] = client.create_blob(file)
                advance(len(digests) / (len(files) + 1))
            parameters = {"stop": [stop]}
            _follow(
                client.create(model, files=digests, template=template, parameters=parameters, stream=True)
            )

    @contextmanager
    def _client(self, failure: str, advice: str, timeout: float | None) -> Iterator[ollama.Client]:
        """A client whose every failure is a `ModelError`."""
        try:
            import ollama
        except ValueError as error:  # it reads the variable as it is imported
            raise ModelError(f"OLLAMA_HOST is no address: {error}") from None
        limits = httpx.Timeout(timeout, connect=CONNECT_SECONDS)
        try:
            with ollama.Client(
                str(self.address), timeout=limits, auth=authorize, follow_redirects=False
            ) as c:
                yield c
        except (ollama.ResponseError, httpx.HTTPError, ConnectionError) as error:
            cause = describe(error).removesuffix(" (status code: -1)")
            if isinstance(error, ollama.ResponseError) and error.status_code in (401, 403):
                advice = f"Put its key in {KEY}."
            elif isinstance(error, httpx.ConnectError) or type(error) is ConnectionError:
                cause, advice = "no connection", START
            raise ModelError(f"{failure} at {self.host} ({cause}). {advice}") from None
        except ValueError, TypeError, AttributeError:
            raise ModelError(f"What answers at {self.host} is not a model server. {START}") from None


def libraries(settings: Settings) -> list[Library]:
    """Those of the settings' servers that speak Ollama's own API."""
    addresses = [address_of(url) for url in settings.llm_url or [""]]
    return [Library(address, settings.llm_timeout) for address in addresses if is_ollama(address)]


def missing(settings: Settings) -> list[tuple[Library, str]]:
    """Each model that the settings name, with each Ollama server that lacks it."""
    names = dict.fromkeys(filter(None, (*settings.llm, settings.judge, settings.refiner)))
    return [
        (library, name)
        for name in names
        if not name.startswith(IN_PROCESS)
        for library in libraries(settings)
        if not library.digest(name)
    ]


def _follow(reports: Iterable[ollama.ProgressResponse], advance: Advance = unwatched) -> None:
    """Tell the share of the bytes that has arrived, over all of a model's layers."""
    done: dict[str | None, int] = {}
    sizes: dict[str | None, int] = {}
    status = None
    for report in reports:
        status = report.status
        if report.total:
            done[report.digest], sizes[report.digest] = report.completed or 0, report.total
            advance(sum(done.values()) / sum(sizes.values()))
    if status != "success":
        raise httpx.RemoteProtocolError("the server stopped before it was done")
