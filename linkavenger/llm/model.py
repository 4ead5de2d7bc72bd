"""Ask one model many things: concurrently, with retries, and never the same thing twice."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from multiprocessing.pool import ThreadPool

import httpx
import tenacity

from linkavenger.cache import Cache, key_of
from linkavenger.errors import ModelError
from linkavenger.llm.access import describe
from linkavenger.llm.fleet import Fleet
from linkavenger.llm.servers import Call, Json, Reply, TooLongError
from linkavenger.progress import Steps
from linkavenger.settings import Settings
from linkavenger.web import pause

ATTEMPTS = 3
TEMPLATE = 100  # tokens that a chat template may add
GIVE_UP = 20  # failures before any success, after which the model itself is at fault


@dataclass(frozen=True)
class Request[Answer]:
    """Something to ask."""

    write: Callable[[int], str]
    """The prompt, within a number of tokens."""
    schema: Json | None
    reply_tokens: int
    read: Callable[[Reply], Answer]
    """Raises `ValueError` if the reply is no answer."""


@dataclass(frozen=True)
class Failure:
    """Why a request got no answer. It is not stored, so the next run asks again."""

    cause: str


class Model:
    """A model that a server is known to have."""

    def __init__(self, server: Fleet, name: str, settings: Settings, cache: Cache, step: Steps) -> None:
        self.server, self.name, self.settings, self.cache, self.step = server, name, settings, cache, step
        self.failures: list[Failure] = []
        self.identity = server.identify(name)

    def ask[Answer](self, requests: Sequence[Request[Answer]]) -> list[Answer | Failure]:
        """The answer to each request. Each reply is stored as it arrives."""
        keys = [key_of(self.identity, r.write(self._room(r)), r.schema, r.reply_tokens) for r in requests]
        missing = {key: r for key, r in zip(keys, requests, strict=True) if self._stored(key, r) is None}
        failures = self._fetch(missing, proven=len(missing) < len(set(keys))) if missing else {}
        return [
            failures.get(key) or request.read(Reply(*json.loads(self.cache.get(key) or b"")))
            for key, request in zip(keys, requests, strict=True)
        ]

    def _stored[Answer](self, key: str, request: Request[Answer]) -> Answer | None:
        """None also for a reply that an earlier version took for an answer, and that is none."""
        try:
            return request.read(Reply(*json.loads(self.cache.get(key) or b"")))
        except ValueError:
            return None

    def _fetch[Answer](self, requests: dict[str, Request[Answer]], proven: bool) -> dict[str, Failure]:
        failures, workers, start = (
            {},
            self.settings.llm_concurrency * len(self.server.hosts),
            time.monotonic(),
        )
        self.step.tell(f"Calls to {self.name}: {len(requests):,}.")
        # This pool's threads are daemons, so an interrupt need not wait for a slow reply.
        with self.step(f"asking {self.name}") as advance, ThreadPool(workers) as pool:
            results = pool.imap_unordered(lambda item: (item[0], self._store(*item)), requests.items())
            for done, (key, failure) in enumerate(results, 1):
                if failure:
                    failures[key] = failure
                    if done == len(failures) == GIVE_UP and not proven:
                        raise ModelError(
                            f"The first {GIVE_UP} calls to {self.name} all failed: {failure.cause}"
                        )
                if done == 2 * workers < len(requests):
                    minutes = (time.monotonic() - start) / done * (len(requests) - done) / 60
                    self.step.tell(f"{self.name} needs about {minutes:,.1f} more minutes.")
                advance(done / len(requests))
        self.failures += failures.values()
        return failures

    def _store[Answer](self, key: str, request: Request[Answer]) -> Failure | None:
        room = self._room(request)
        retry = tenacity.retry_if_exception(_may_pass)
        try:
            for attempt in tenacity.Retrying(
                stop=tenacity.stop_after_attempt(ATTEMPTS), wait=pause, retry=retry, reraise=True
            ):
                with attempt:
                    number = attempt.retry_state.attempt_number - 1
                    try:
                        reply = self.server.chat(
                            self.name, Call(request.write(room), request.schema, request.reply_tokens, number)
                        )
                    except TooLongError:
                        room //= 3
                        raise
                    request.read(reply)
        except httpx.HTTPError as error:
            if isinstance(error, httpx.ConnectError) or not _may_pass(error):
                raise ModelError(
                    f"The model server at {', '.join(self.server.hosts)} failed ({describe(error)}). "
                    "Mend that and run again: a run folder keeps the replies so far."
                ) from None
            return Failure("time-out" if isinstance(error, httpx.TimeoutException) else describe(error))
        except TooLongError:
            return Failure("the prompt does not fit the model's context")
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return Failure(str(error) if isinstance(error, ValueError) else "the server's reply is malformed")
        self.cache.update({key: json.dumps(astuple(reply)).encode()})
        return None

    def _room[Answer](self, request: Request[Answer]) -> int:
        return self.settings.llm_context - request.reply_tokens - TEMPLATE


def _may_pass(error: BaseException) -> bool:
    """Whether a fault may be one call's alone. A refused key or a lost model is every call's."""
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code not in (401, 403, 404) and not error.response.is_redirect
    return isinstance(error, Exception)
