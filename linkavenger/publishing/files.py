"""Write one linkset in every format, with its provenance."""

from pathlib import Path

import polars as pl

from linkavenger.publishing import formats
from linkavenger.publishing.mappings import IS_RELATION, last_verdicts
from linkavenger.publishing.provenance import Provenance
from linkavenger.publishing.publishable import Publishable
from linkavenger.publishing.site import LINKS, PROVENANCE
from linkavenger.resolution.verdicts import SIDES

TURTLE = "links.ttl"


def write_linkset(
    folder: Path, iri: str, links: pl.DataFrame, run: Publishable, provenance: Provenance, today: str
) -> None:
    """`links` are those of the run that passed the gate, each with the date when it was first `issued`."""
    chosen, lines = run.options, formats.statements(links)
    about = {"mapping_set_id": iri, "license": chosen.license, "mapping_tool": "linkavenger"}
    about |= {"mapping_tool_version": provenance.record["linkavenger"], "publication_date": today}
    stated = links.select(*SIDES, predicate=pl.when(IS_RELATION).then("predicate"))
    verdicts = last_verdicts(run.stored.linkset).join(
        stated, on=stated.columns, how="semi", nulls_equal=True, maintain_order="left"
    )
    folder.mkdir(exist_ok=True)
    formats.write_lines(folder / LINKS, lines)
    formats.write_lines(folder / TURTLE, lines)
    formats.write_lines(folder / "links.nq", formats.statements(links, chosen.graph or iri))
    formats.write_json_ld(folder / "links.jsonld", links)
    formats.write_sssom(folder / "links.sssom.tsv", links, about)
    formats.write_alignment(folder / "alignment.rdf", links, run.cardinality)
    formats.write_csv(folder / "links.csv", links)
    formats.write_lines(
        folder / PROVENANCE,
        provenance.of_links(links),
        provenance.of_run(),
        provenance.of_verdicts(verdicts, chosen.name_reviewers),
    )
