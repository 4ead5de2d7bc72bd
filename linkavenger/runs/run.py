"""Everything that is known about one run."""

import uuid
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

from linkavenger.matching.model_file import ModelFile
from linkavenger.profiles.profile import Profiles
from linkavenger.profiles.scope import Scope
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.relations import standing
from linkavenger.resolution.verdicts import ANSWERS, SIDES, VIA, Via, latest
from linkavenger.runs.changes import Account
from linkavenger.runs.folder import FORMAT
from linkavenger.settings import Settings
from linkavenger.sources import Origin
from linkavenger.version import __version__

LISTED = 1000  # distinct values that were set aside


@dataclass(frozen=True)
class Run:
    """A linkset with the inputs and settings that gave it."""

    linkset: Linkset
    scope: Scope
    profiles: Profiles
    model: ModelFile
    neighbours: pl.DataFrame
    """The links that spoke for their neighbours."""
    origins: Mapping[str, Origin]
    """Under `source`, and `target` unless one source was deduplicated."""
    settings: Settings
    started: datetime
    ended: datetime
    seconds: Mapping[str, float]
    verdicts_sha256: str
    """Of the log as it was read for this run."""
    account: Account | None = None
    """What has changed, if it is an update."""

    def record(self) -> dict[str, Any]:
        """The part of `run.json` that verdicts leave alone."""
        entities = {"source": self.linkset.source_entities, "target": self.linkset.target_entities}
        rows, census = self.linkset.rows, self.scope.target.triples.census
        return {
            "format": FORMAT,
            "linkavenger": __version__,
            "id": uuid.uuid4().urn,
            "started": self.started.isoformat(timespec="seconds"),
            "pilot": self.settings.limit is not None,
            "ended": self.ended.isoformat(timespec="seconds"),
            "inputs": {
                side: {
                    "name": o.name,
                    "location": o.location,
                    "had_query": o.had_query,
                    "sha256": o.sha256,
                    "searched": o.searched,
                    "skipped_lines": o.skipped_lines,
                    "skipped": o.skipped,
                    "statements": o.statements,
                    "entities": entities[side],
                    "set_aside": getattr(self.profiles, side).set_aside.head(LISTED).to_dicts(),
                    "left_out": dict(
                        getattr(self.scope, side).excluded["reason"].value_counts().sort("reason").rows()
                    ),
                }
                for side, o in self.origins.items()
            },
            # The query of a service's address may hold a key.
            "settings": self.settings.model_dump(mode="json")
            | {"lookup": self.settings.lookup and self.settings.lookup.partition("?")[0]},
            "lookup_had_query": "?" in (self.settings.lookup or ""),
            **fit_of(self.linkset),
            "cardinality_inferred": self.linkset.cardinality_inferred,
            "llm_hosts": self.linkset.llm_hosts,
            "voters": [asdict(voter) for voter in self.linkset.voters],
            "table": rows and {"side": SIDES[rows[0]], "separator": rows[1].separator},
            "shortlist": census and {"unlisted": census.unlisted},
            "notes": self.linkset.notes,
            "seconds": dict(self.seconds),
            "verdicts_sha256": self.verdicts_sha256,
            "directory": str(Path.cwd()),  # where the settings' relative paths start
            **(self.account.record() if self.account else {}),
        }


def fit_of(linkset: Linkset) -> dict[str, Any]:
    """The part of `run.json` that a refit changes."""
    return {
        "cardinality": linkset.cardinality,
        "aligned": [fields._asdict() for fields in linkset.aligned],
        "aligned_edges": [edges._asdict() for edges in linkset.aligned_edges],
    }


def results_of(linkset: Linkset) -> dict[str, Any]:
    """The part of `run.json` that verdicts change."""
    said = latest(linkset.verdicts.filter(VIA != Via.KNOWN))["verdict"]
    return {
        "counts": {name.replace(" ", "_"): count for name, count in linkset.counts.items()},
        "links": int((linkset.table["outcome"] == "linked").sum()),
        "estimated_precision": linkset.estimated_precision,
        "verdicts": {kind: int((said == kind).sum()) for kind in ANSWERS},
        "audit": asdict(linkset.audit) if linkset.audit else None,
        "relations": _relations(linkset),
    }


def _relations(linkset: Linkset) -> dict[str, Any] | None:
    if not linkset.proposals:
        return None
    said = standing(linkset.proposals.verdicts)["verdict"]
    return {**linkset.relation_counts, "verdicts": {kind: int((said == kind).sum()) for kind in ANSWERS}}
