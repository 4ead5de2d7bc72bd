"""Fetch a dump from its URL."""

from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

import httpx
import tenacity

from linkavenger.cache import key_of
from linkavenger.errors import SourceError
from linkavenger.sources.archives import reading
from linkavenger.sources.endpoint import age_note
from linkavenger.sources.reading import Reading
from linkavenger.web import Service, pause


def download(url: str, how: Reading, folder: Path) -> tuple[Path, tuple[str, ...]]:
    """The file, from `folder` if it was fetched before, and then a note of its age."""
    service = Service(url, how.side, how.timeout)
    file = folder / key_of(url)[:16] / (PurePosixPath(service.url.path).name.strip(".") or "dump")
    if file.exists() and not how.refresh:
        return file, (age_note(service, datetime.fromtimestamp(file.stat().st_mtime, UTC)),)
    try:
        _fetch(service, file)
    except httpx.HTTPError as error:
        cause = (
            str(error)
            if isinstance(error, httpx.HTTPStatusError)
            else f"Cannot fetch {service}: {type(error).__name__}."
        )
        raise SourceError(cause) from None
    return file, ()


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(httpx.HTTPError),
    stop=tenacity.stop_after_attempt(4),
    wait=pause,
    reraise=True,
)
def _fetch(service: Service, file: Path) -> None:
    with service.request("GET", {}) as response, reading(file):
        if response.status_code == 429 or response.is_server_error:
            raise httpx.HTTPStatusError(
                service.refusal(response), request=response.request, response=response
            )
        if response.status_code != 200:
            raise SourceError(service.refusal(response))
        file.parent.mkdir(parents=True, exist_ok=True)
        with (partial := file.with_name(".partial")).open("wb") as out:
            out.writelines(response.iter_bytes())
        partial.replace(file)
