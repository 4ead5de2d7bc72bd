"""A finished run as its folder keeps it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from linkavenger.ensemble.reliability import Reliability
from linkavenger.errors import RunFolderError
from linkavenger.profiles.profile import Records, declared_apart
from linkavenger.resolution.fit import fit_as_stored
from linkavenger.resolution.linkset import AlignedFields, Linkset
from linkavenger.resolution.pairs import COPIES, Rules
from linkavenger.resolution.relations import Proposals
from linkavenger.resolution.verdicts import SIDES
from linkavenger.runs.changes import NO_CHANGES
from linkavenger.runs.folder import RunFolder
from linkavenger.settings import Cardinality
from linkavenger.sources.triples import Census, Rows

CENSUS = "sample", "holders"
PARTS = "entities", "fields", "values"
DESCRIPTIONS = [f"{side}-{part}" for side in SIDES for part in PARTS] + ["cells"]
"""All that it takes to write a run's results again."""


@dataclass(frozen=True)
class StoredRun:
    """The record, the linkset and some of the tables under `state/`, all from the same run."""

    record: dict[str, Any]
    linkset: Linkset
    tables: dict[str, pl.DataFrame]

    @classmethod
    def load(cls, folder: Path, *names: str) -> StoredRun:
        """Read the linkset, and the named tables."""
        wanted = {"pairs", "votes", "verdicts", "identities", *(f"{side}-entities" for side in SIDES), *names}
        with RunFolder(folder).reading() as record:
            wanted |= {"proposals", "relation-verdicts"} if record.get("relations") else set()
            wanted |= {"changes"} if record.get("update") else set()
            wanted |= {"cells", "row-iris"} if record.get("table") and "cells" in names else set()
            wanted -= set() if record.get("table") else {"cells"}
            wanted -= set() if record.get("shortlist") else set(CENSUS)
            try:
                tables = {n: pl.read_parquet(folder / "state" / f"{n}.parquet", glob=False) for n in wanted}
            except pl.exceptions.PolarsError as error:
                raise RunFolderError(f"The state of {folder} is damaged. Run the linking again.") from error
        return cls.of(record, tables)

    @classmethod
    def of(cls, record: dict[str, Any], tables: dict[str, pl.DataFrame]) -> StoredRun:
        return cls(record, _linkset(record, tables), tables)

    @property
    def changes(self) -> pl.DataFrame:
        """What updates have done to its links."""
        return self.tables.get("changes", NO_CHANGES)

    @property
    def fit(self) -> str:
        return fit_id(self.record)

    @property
    def census(self) -> Census | None:
        """If the target was shortlisted, and the tables of `CENSUS` were loaded."""
        about = self.record.get("shortlist")
        return (
            Census(about["unlisted"], self.tables["sample"]["iri"], self.tables["holders"]) if about else None
        )

    def records(self, side: str) -> Records:
        """One side's descriptions, if they were loaded."""
        return Records(*(self.tables[f"{side}-{part}"] for part in PARTS))


def _rows(record: dict[str, Any], tables: dict[str, pl.DataFrame]) -> tuple[int, Rows] | None:
    if "cells" not in tables:
        return None
    rows = Rows(tables["cells"], tables["row-iris"].to_series(), record["table"]["separator"])
    return SIDES.index(record["table"]["side"]), rows


def fit_id(record: dict[str, Any]) -> str:
    """Tells a run's present model from the one before any rerun or refit."""
    return " ".join([record["id"], *(refit["time"] for refit in record.get("refits", ()))])


def _linkset(record: dict[str, Any], tables: dict[str, pl.DataFrame]) -> Linkset:
    entities = tables["source-entities"], tables["target-entities"]
    shape, alone = (len(entities[0]), len(entities[1])), "target" not in record["inputs"]
    cardinality, settings, pairs = Cardinality(record["cardinality"]), record["settings"], tables["pairs"]
    if record["format"] == 1:  # it had no floor, and one cardinality for all entities
        shares = (pl.lit(side not in cardinality.single, pl.Float32) for side in SIDES)
        settings, pairs = (
            settings | {"min_probability": 0},
            pairs.with_columns(**dict(zip(COPIES, shares, strict=True))),
        )
    apart = declared_apart(tables["identities"], *entities)
    rules = Rules(shape, cardinality, settings["precision"], settings["min_probability"], alone, apart)
    return Linkset(
        pairs if "fitted_link" in pairs else fit_as_stored(pairs, tables["verdicts"], rules),
        entities,
        tables["votes"],
        tables["verdicts"],
        rules,
        record["cardinality_inferred"],
        tuple(AlignedFields(**fields) for fields in record["aligned"]),
        tuple(Reliability(**voter) for voter in record["voters"]),
        tuple(record["llm_hosts"]),
        tuple(record["notes"]),
        Proposals(tables["proposals"], tables["relation-verdicts"], settings["min_relation_probability"])
        if record.get("relations")
        else None,
        tuple(AlignedFields(**edges) for edges in record.get("aligned_edges", ())),
        _rows(record, tables),
    )
