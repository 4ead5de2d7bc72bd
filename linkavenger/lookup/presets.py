"""What is particular to one big target, as data."""

import json
import re
import tomllib
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from linkavenger.errors import SettingsError
from linkavenger.settings import Choices, Settings
from linkavenger.sources import is_url

TARGETS = files("linkavenger.lookup") / "targets"


class Preset(Choices):
    """`search` is a whole query. The others are patterns for ?s ?p ?o, in which {{values}} lists terms."""

    search: str = ""
    wikibase: str | None = None
    """The address of a Wikibase's api.php, whose search box adds to what `search` finds."""
    reconciliation: str | None = None
    """The address of a reconciliation service, in place of `search`."""
    type: str | None = None
    id_prefix: str | None = None
    """The type of entity to ask that service for, and what turns its ids into IRIs."""
    prefixes: str = ""
    join: str | None = None
    """Statements whose object is one of the identifiers."""
    redirects: str | None = None
    """From an old IRI to its new one."""
    describe: str | None = None
    """In place of an entity's whole neighbourhood."""
    label: str | None = None
    """For the predicates and values in those descriptions."""
    names_at_once: int = Field(default=10, ge=1)
    entities_at_once: int = Field(default=1000, ge=1)
    queries_at_once: int = Field(default=2, ge=1, le=8)

    @field_validator("join", "redirects", "describe", "label")
    @classmethod
    def _is_whole(cls, pattern: str | None) -> str | None:
        """A row that lacks a variable would look like a statement that the server has cut."""
        if pattern and not all(
            re.search(part, pattern) for part in (r"\?s\b", r"\?p\b", r"\?o\b", "{{values}}")
        ):
            raise ValueError("a pattern needs ?s, ?p, ?o and {{values}}")
        return pattern


def names() -> list[str]:
    """Those of the presets that come with linkavenger."""
    return sorted(file.name.removesuffix(".toml") for file in TARGETS.iterdir())


def languages_of(settings: Settings) -> list[str]:
    """The first is the one to search in."""
    return [re.sub("[^a-z0-9-]", "", tag.lower()) for tag in settings.language] or ["en"]


def read_preset(settings: Settings) -> Preset:
    """A preset by name, a TOML file like it, a file with just the query, or a reconciliation service."""
    name, languages = settings.lookup or "", languages_of(settings)
    if is_url(name):
        return Preset(reconciliation=name)

    def read(file: Path | Traversable) -> dict[str, Any]:
        text = file.read_text(encoding="utf-8-sig").replace("{{tag}}", languages[0])
        text = text.replace(
            "{{languages}}", ", ".join(map(json.dumps, dict.fromkeys([*languages, "en", "mul"])))
        )
        own = tomllib.loads(text) if file.name.endswith(".toml") else {"search": text}
        base = own.pop("extends", None)
        if base and base not in names():
            raise ValueError(f"it extends {base}, which is no preset")
        return (read(TARGETS / f"{base}.toml") if base else {}) | own

    try:
        return Preset(**read(TARGETS / f"{name}.toml" if name in names() else Path(name)))
    except (OSError, ValueError) as error:
        raise SettingsError(
            f"Cannot read the lookup {name}: {getattr(error, 'strerror', None) or error}. "
            f"Give a reconciliation service's URL, a query file, or one of {', '.join(names())}."
        ) from error
