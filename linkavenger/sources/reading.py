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
    key: str | None = None
    """The column of a table that has its ids."""
    sheet: str | None = None
    split: str | None = None
    contexts: Sequence[str] = ()
    row_base: str | None = None
    """What stands in for a missing base, where no link is to be made."""

    @classmethod
    def of(cls, side: str, settings: Settings) -> Reading:
        """Take the `source` or `target` settings."""
        classes, syntax, base, graph, where, key, sheet, split = (
            getattr(settings, f"{side}_{n}")
            for n in ("class", "format", "base", "graph", "where", "id", "sheet", "split")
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
            key,
            sheet,
            split,
            settings.context,
        )


@dataclass(frozen=True)
class Fetching:
    """Where to keep what comes over the network, and whom to tell of progress."""

    cache: Cache = field(default_factory=dict[str, bytes])
    downloads: Path | None = None
    advance: Advance = unwatched
