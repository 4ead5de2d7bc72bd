"""Where a stage keeps what was costly to get. The pipeline hands it one."""

import hashlib
import json
from collections.abc import Mapping
from typing import Protocol


class Cache(Protocol):
    """Bytes by key, safe to use from several threads. A `dict` is one."""

    def get(self, key: str, /) -> bytes | None: ...

    def update(self, entries: Mapping[str, bytes], /) -> None: ...


def key_of(*parts: object) -> str:
    """A key for everything that a cached result depends on."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
