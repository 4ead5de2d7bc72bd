"""`update`: link again only what has changed."""

import glob
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from linkavenger.errors import SettingsError
from linkavenger.pipeline import updated
from linkavenger.progress import Steps, Watcher, unwatched
from linkavenger.resolution.linkset import Linkset
from linkavenger.runs.changes import Change
from linkavenger.settings import Settings
from linkavenger.sources import Source, is_url
from linkavenger.updating.earlier import Earlier


@dataclass(frozen=True)
class Update:
    """What an update did."""

    linkset: Linkset
    changes: pl.DataFrame
    """change, source, target, source_label, target_label, why."""
    entities: Mapping[str, Mapping[str, int]]
    """For each side, how many are `new`, `changed` and `gone`."""
    misfits: tuple[str, ...]
    """How the data has grown unlike that from which the model learned. If it has, a refit is due."""

    @property
    def counts(self) -> Mapping[str, int]:
        """How many changes there are of each kind."""
        return {kind.value: int((self.changes["change"] == kind).sum()) for kind in Change}


def update(
    run: str | PathLike[str],
    source: Source | None = None,
    target: Source | None = None,
    *,
    refit: bool = False,
    refresh: bool = False,
    progress: Watcher = unwatched,
) -> Update:
    """Read a run's inputs again, or new ones, and decide only the changed entities and their rivals.

    With `refit`, train a new model and decide everything. A target that is looked up is asked only about new
    names, unless it is to be `refresh`ed.
    """
    folder = Path(run)
    earlier = Earlier.load(folder, refit)
    record, given = earlier.run.record, {"source": source, "target": target}
    if target is not None and "target" not in record["inputs"]:
        raise SettingsError(f"{folder} holds the duplicates of one source, so it takes no target.")
    if record.get("lookup_had_query"):
        raise SettingsError(
            "The lookup's address had a query, which is not kept since it may hold a key. Write "
            'reconciliation = "ADDRESS" in a file my.toml, and link once with --lookup my.toml.'
        )
    sources = {
        side: _as_before(side, origin) if (new := given[side]) is None else new
        for side, origin in record["inputs"].items()
    }
    settings = _settings(record, refresh or (target is not None and bool(record["settings"]["lookup"])))
    linkset, about = updated(earlier, sources, settings, Steps(progress))
    own = about.changes.filter(time=about.time).drop("time").with_columns(pl.col("change").cast(pl.String))
    return Update(linkset, own, about.entities, tuple(about.misfits))


def _as_before(side: str, origin: Mapping[str, Any]) -> Source:
    location: str | None = origin["location"]
    if not location or origin.get("had_query"):
        cause = (
            "Its address had a query or credentials, which are not kept"
            if location
            else f"It was {origin['name']}"
        )
        raise SettingsError(f"The {side} cannot be read again. {cause}, so give it with --{side}.")
    if is_url(location):
        return location
    paths = [location] if Path(location).exists() else location.split(", ")
    if missing := [path for path in paths if not (Path(path).exists() or glob.glob(path))]:  # noqa: PTH207
        raise SettingsError(f"The {side} is no longer at {missing[0]}. Say where it is now with --{side}.")
    return paths


def _settings(record: Mapping[str, Any], refresh: bool) -> Settings:
    """The run's own. The files that they name are where they were, wherever this is started from."""
    home, given = Path(record.get("directory", "")), record["settings"] | {"refresh": refresh, "model": None}

    def found(name: str) -> str:
        address, sign, file = name.rpartition("=") if is_url(name) else ("", "", name)
        return address + sign + str(home / file) if (home / file).exists() else name

    given |= {key: list(map(found, given.get(key, ()))) for key in ("known", "context")}
    given |= {key: given[key] and found(given[key]) for key in ("lookup", "embedder")}
    given["prepared"] = given.get("prepared") and str(home / given["prepared"])
    return Settings(**given)
