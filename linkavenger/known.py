"""Links that the user already has, as verdicts."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from linkavenger.errors import SourceError
from linkavenger.evaluation.references import read_links
from linkavenger.profiles.profile import Profiles
from linkavenger.resolution.verdicts import (
    COLUMNS,
    NO_VERDICTS,
    SIDES,
    VIA,
    Verdict,
    Via,
    in_force,
    latest,
    located,
)
from linkavenger.runs.log import read_log


def read_known(files: Sequence[str]) -> pl.DataFrame:
    """Files of links, or logs of verdicts. They have no time, so any verdict in the run outranks them."""
    parts = [NO_VERDICTS]
    for file in map(Path, files):
        if file.suffix.lower() == ".jsonl":
            rows = latest(in_force(read_log(file))).select(*SIDES, "verdict")
        else:
            found = read_links(file)
            kinds = (found.same, Verdict.ACCEPT), (found.different, Verdict.REJECT)
            said = [(*pair, verdict.value) for pairs, verdict in kinds for pair in sorted(pairs)]
            rows = pl.DataFrame(said, dict.fromkeys((*SIDES, "verdict"), pl.String), orient="row")
        if rows.is_empty():
            raise SourceError(f"{file} holds no links or verdicts.")
        given = {"reviewer": file.name, "time": None, "via": Via.KNOWN.value, "of": None}
        parts.append(
            rows.with_columns(**{k: pl.lit(v, pl.String) for k, v in given.items()}).select(*COLUMNS)
        )
    return pl.concat(parts)


def check_known(verdicts: pl.DataFrame, profiles: Profiles, pilot: bool) -> list[str]:
    """Notes on the pairs that have an end outside the run. A file with no others is a slip."""
    notes, iris = [], [side.entities["iri"] for side in (profiles.source, profiles.target)]
    for rows in (
        *verdicts.filter(VIA == Via.KNOWN).partition_by("reviewer"),
        latest(verdicts.filter(VIA != Via.KNOWN)),
    ):
        found = located(rows.with_row_index(), iris, profiles.alone)
        lost = rows.with_row_index().join(found, on="index", how="anti", maintain_order="left")
        name = "verdicts" if lost["time"].count() else f"links in {lost['reviewer'].first()!s}"
        if len(lost) and found.is_empty() and name != "verdicts" and not pilot:
            raise SourceError(f"None of the {name} joins an entity of the source to one of the target.")
        notes += [
            f"{len(lost):,} of the {name} have an end that is not in this run, such as {example}."
            for example in lost.head(1).select(pl.concat_str(SIDES, separator=" = ", ignore_nulls=True))[
                "source"
            ]
        ]
    return notes
