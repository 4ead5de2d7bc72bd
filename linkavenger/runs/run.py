"""Everything that is known about one run."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from linkavenger.profiles.profile import Profiles
from linkavenger.profiles.scope import Scope
from linkavenger.resolution.linkset import Linkset
from linkavenger.runs.folder import FORMAT
from linkavenger.settings import Settings
from linkavenger.sources import Origin
from linkavenger.version import __version__


@dataclass(frozen=True)
class Run:
    """A linkset with the inputs and settings that gave it."""

    linkset: Linkset
    scope: Scope
    profiles: Profiles
    origins: Mapping[str, Origin]
    """Under `source`, and `target` unless one source was deduplicated."""
    settings: Settings
    started: datetime
    ended: datetime
    seconds: Mapping[str, float]

    def record(self) -> dict[str, Any]:
        """The content of `run.json`."""
        entities = {"source": self.linkset.source_entities, "target": self.linkset.target_entities}
        return {
            "format": FORMAT,
            "linkavenger": __version__,
            "started": self.started.isoformat(timespec="seconds"),
            "pilot": self.settings.limit is not None,
            "ended": self.ended.isoformat(timespec="seconds"),
            "inputs": {
                side: {
                    "name": o.name,
                    "location": o.location,
                    "sha256": o.sha256,
                    "skipped_lines": o.skipped_lines,
                    "skipped": o.skipped,
                    "statements": len(getattr(self.scope, side).triples.frame),
                    "entities": entities[side],
                }
                for side, o in self.origins.items()
            },
            "settings": self.settings.model_dump(mode="json"),
            "counts": {name.replace(" ", "_"): count for name, count in self.linkset.counts.items()},
            "links": len(self.linkset.to_polars()),
            "estimated_precision": self.linkset.estimated_precision,
            "cardinality": self.linkset.cardinality,
            "cardinality_inferred": self.linkset.cardinality_inferred,
            "llm_host": self.linkset.llm_host,
            "voters": [asdict(voter) for voter in self.linkset.voters],
            "aligned": [fields._asdict() for fields in self.linkset.aligned],
            "notes": self.linkset.notes,
            "seconds": dict(self.seconds),
        }
