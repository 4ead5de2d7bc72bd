"""How one side is to be read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from linkavenger.cache import Cache
from linkavenger.progress import Advance, unwatched
from linkavenger.settings import Settings


@dataclass(frozen=True)
class Reading:
    """The settings that concern one side."""

    side: str = "source"
    classes: Sequence[str] = ()
    format: str | None = None
    base: str | None = None
    graph: str | None = None
    where: str | None = None
    languages: Sequence[str] = ()
    limit: int | None = None
    refresh: bool = False
    timeout: float = 90

    @classmethod
    def of(cls, side: str, settings: Settings) -> Reading:
        """Take the `source` or `target` settings."""
        classes, syntax, base, graph, where = (
            getattr(settings, f"{side}_{n}") for n in ("class", "format", "base", "graph", "where")
        )
        limit = settings.limit if side == "source" else None
        return cls(
            side,
            classes,
            syntax,
            base,
            graph,
            where,
            settings.language,
            limit,
            settings.refresh,
            settings.timeout,
        )


@dataclass(frozen=True)
class Fetching:
    """Where to keep what comes over the network, and whom to tell of progress."""

    cache: Cache = field(default_factory=dict[str, bytes])
    downloads: Path | None = None
    advance: Advance = unwatched
