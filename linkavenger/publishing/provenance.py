"""Where each link came from, in PROV-O and the project's own vocabulary."""

import json
import uuid
from pathlib import Path

import polars as pl

from linkavenger.namespaces import OWL, PROV, RDF, RDFS, XSD
from linkavenger.publishing.links import write_lines
from linkavenger.runs.run import Run
from linkavenger.version import __version__

VOCABULARY = "https://w3id.org/linkavenger/vocab#"
LINK = """
run:link-{} a lav:Link, rdf:Statement, prov:Entity ;
  rdf:subject <{}> ; rdf:predicate owl:sameAs ; rdf:object <{}> ;
  lav:probability {} ; prov:wasAttributedTo run:model ; prov:wasGeneratedBy run:activity{} ."""


def write_provenance(run: Run, path: Path) -> None:
    """Describe the run, then each link as a reified statement, which every RDF tool can load."""
    path.write_text(_describe_run(run), encoding="utf-8")
    nodes = {
        fields.name: f" ;\n  lav:agreedOn run:fields-{k}" for k, fields in enumerate(run.linkset.aligned, 1)
    }
    agreed = pl.col("agreed").list.eval(pl.element().replace(nodes)).list.join("")
    probability = pl.col("probability").cast(pl.Decimal(5, 4))
    links = run.linkset.to_polars().with_row_index(offset=1)
    write_lines(
        links.select(pl.format(LINK, "index", "source", "target", probability, agreed)).to_series(), path
    )


def _describe_run(run: Run) -> str:
    prefixes = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD, "prov": PROV, "lav": VOCABULARY}
    prefixes["run"] = f"{uuid.uuid4().urn}#"
    text = "".join(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in prefixes.items())
    text += f"""
run:activity a lav:Run, prov:Activity ;
  prov:startedAtTime "{run.started.isoformat(timespec="seconds")}"^^xsd:dateTime ;
  prov:endedAtTime "{run.ended.isoformat(timespec="seconds")}"^^xsd:dateTime ;
  prov:used run:source, run:target ; lav:source run:source ; lav:target run:target ;
  prov:wasAssociatedWith run:model ;
  lav:version {_literal(__version__)} ;
  lav:settings {_literal(run.settings.model_dump_json())} .

run:model a prov:SoftwareAgent ; rdfs:label "linkavenger's local model" .
"""
    for side, origin in run.origins.items():
        text += f"\nrun:{side} a prov:Entity ; rdfs:label {_literal(origin.name)} ;\n"
        text += f'  lav:sha256 "{origin.sha256}" .\n'
    for k, fields in enumerate(run.linkset.aligned, 1):
        text += f"""
run:fields-{k} a lav:AlignedFields ; rdfs:label {_literal(fields.name)} ;
  lav:sourcePath {_literal(fields.source_path)} ;
  lav:targetPath {_literal(fields.target_path)} .
"""
    return text


def _literal(text: str) -> str:
    """A JSON string is also a Turtle string."""
    return json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)
