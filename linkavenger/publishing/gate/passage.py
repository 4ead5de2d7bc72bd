"""Take the runs of one publication through the gate together."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from linkavenger.errors import ShapesError
from linkavenger.publishing.gate.check import NOT_TRANSITIVE, Findings, Gate
from linkavenger.publishing.gate.closure import Closure
from linkavenger.publishing.mappings import IS_RELATION
from linkavenger.resolution.verdicts import COLUMNS, SIDES


@dataclass(frozen=True)
class Passage:
    """How one run's links fared."""

    sound: pl.DataFrame
    """What is left to publish, if `passed`."""
    held: pl.DataFrame
    """The links at fault, each with a reason."""
    findings: Findings
    """On all the links, before any was held back."""
    passed: bool


def through(gates: Sequence[Gate], links: Sequence[pl.DataFrame], drop: bool) -> list[Passage]:
    """Check each run's links. With `drop`, those at fault are held back and the rest checked again."""
    first = latest = _check(gates, links, first=True)
    for k, shapes in enumerate(gates[0].users):
        if not any(found.selected[k] for found in first):
            raise ShapesError(f"The shapes in {shapes.name} select no node. Check their targets.")
    held = [[rows.join(found.faulty, on="number")] for rows, found in zip(links, first, strict=True)]
    while drop and any(len(found.faulty) for found in latest):
        links = [
            rows.join(found.faulty, on="number", how="anti", maintain_order="left")
            for rows, found in zip(links, latest, strict=True)
        ]
        if any(rows.is_empty() for rows in links):
            break
        latest = _check(gates, links, first=False)
        for parts, rows, found in zip(held, links, latest, strict=True):
            parts.append(rows.join(found.faulty, on="number"))
    return [
        Passage(rows, pl.concat(parts).sort("number"), found, not last.violations)
        for rows, parts, found, last in zip(links, held, first, latest, strict=True)
    ]


def _check(gates: Sequence[Gate], links: Sequence[pl.DataFrame], first: bool) -> list[Findings]:
    equal = pl.concat(
        rows.filter(~IS_RELATION).select("number", "predicate", *SIDES, run=pl.lit(k))
        for k, rows in enumerate(links)
    )
    identities = pl.concat(gate.tables["identities"] for gate in gates)
    verdicts = pl.concat(gate.tables["verdicts"].select(*COLUMNS) for gate in gates)
    clustered = [equal.clear().with_columns(cluster=pl.lit(0, pl.Int64), merge=pl.lit(None, pl.String))]
    for (transitive,), rows in equal.group_by(~pl.col("predicate").is_in(NOT_TRANSITIVE)):
        closure = Closure(rows, identities, verdicts)
        faults = closure.faults(_kept_apart(gates, rows)) if transitive else {}
        rows = rows.with_columns(cluster=closure.of_links.cast(pl.Int64))
        merges = pl.DataFrame(list(faults.items()), {"cluster": pl.Int64, "merge": pl.String}, orient="row")
        clustered.append(rows.join(merges, on="cluster", how="left"))
    found = pl.concat(clustered).select("run", "number", "cluster", "merge")
    return [
        gate.check(
            rows.join(found.filter(run=k).drop("run"), on="number", how="left", maintain_order="left"), first
        )
        for k, (gate, rows) in enumerate(zip(gates, links, strict=True))
    ]


def _kept_apart(gates: Sequence[Gate], links: pl.DataFrame) -> list[tuple[str, pl.Series]]:
    """Each side whose entities a cardinality keeps distinct, with those entities."""
    inputs: dict[tuple[str, str], list[pl.Series]] = {}
    duplicates = [links["source"].clear()]
    for k, gate in enumerate(gates):
        rows, read = links.filter(run=k), gate.provenance.record["inputs"]
        for side, other, limit in zip(SIDES, SIDES[::-1], gate.cardinality[::2], strict=True):
            if limit == "1":
                # Two runs may each take one class of the same input.
                key = side, read.get(side, read["source"])["sha256"]
                inputs.setdefault(key, []).append(gate.tables[f"{side}-entities"]["iri"])
            elif "target" in read:
                later = pl.col(side) != pl.col(side).min().over(other)
                duplicates.append(rows.filter(later)[side])
            else:
                duplicates.append(rows["target"])
    # What one run publishes as duplicates is no fault of another. The first of each group stands for it.
    stated = pl.concat(duplicates)
    apart = ((side, pl.concat(found)) for (side, _), found in sorted(inputs.items()))
    return [(side, iris.filter(~iris.is_in(stated.implode()))) for side, iris in apart]
