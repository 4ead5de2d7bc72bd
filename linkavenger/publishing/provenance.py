"""Where each link came from, in PROV-O and the project's own vocabulary."""

import json
import uuid
from pathlib import Path

import polars as pl

from linkavenger.ensemble.consultation import DECIDERS
from linkavenger.namespaces import OWL, PROV, RDF, RDFS, XSD
from linkavenger.publishing.links import write_lines
from linkavenger.runs.run import Run
from linkavenger.version import __version__

VOCABULARY = "https://w3id.org/linkavenger/vocab#"
AGENTS = dict(
    zip(DECIDERS, ("run:model", "run:model, run:ensemble", "run:ensemble", "run:judge"), strict=True)
)
LINK = """
run:link-{} a lav:Link, rdf:Statement, prov:Entity ;
  rdf:subject <{}> ; rdf:predicate owl:sameAs ; rdf:object <{}> ;
  lav:probability {} ; prov:wasAttributedTo {} ; prov:wasGeneratedBy run:activity{} ."""


def write_provenance(run: Run, path: Path) -> None:
    """Describe the run, each vote, and each link as a reified statement, which every RDF tool can load."""
    path.write_text(_describe_run(run) + _describe_votes(run), encoding="utf-8")
    nodes = {
        fields.name: f" ;\n  lav:agreedOn run:fields-{k}" for k, fields in enumerate(run.linkset.aligned, 1)
    }
    agreed = pl.col("agreed").list.eval(pl.element().replace(nodes)).list.join("")
    probability, agent = pl.col("probability").cast(pl.Decimal(5, 4)), pl.col("decided_by").replace(AGENTS)
    text = pl.format(LINK, "index", "source", "target", probability, agent, agreed)
    write_lines(run.linkset.to_polars().with_row_index(offset=1).select(text).to_series(), path)


def _describe_run(run: Run) -> str:
    prefixes = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD, "prov": PROV, "lav": VOCABULARY}
    prefixes["run"] = f"{uuid.uuid4().urn}#"
    text = "".join(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in prefixes.items())
    text += f"""
run:activity a lav:Run, prov:Activity ;
  prov:startedAtTime "{run.started.isoformat(timespec="seconds")}"^^xsd:dateTime ;
  prov:endedAtTime "{run.ended.isoformat(timespec="seconds")}"^^xsd:dateTime ;
  prov:wasAssociatedWith run:model ;
  lav:version {_literal(__version__)} ;
  lav:cardinality "{run.linkset.cardinality}" ;
  lav:settings {_literal(run.settings.model_dump_json())} .

run:model a prov:SoftwareAgent ; rdfs:label "linkavenger's local model" .
"""
    for side, origin in run.origins.items():
        text += f"""
run:activity prov:used run:{side} ; lav:{side} run:{side} .
run:{side} a prov:Entity ; rdfs:label {_literal(origin.name)} ;
  lav:sha256 "{origin.sha256}" .
"""
    for k, fields in enumerate(run.linkset.aligned, 1):
        text += f"""
run:fields-{k} a lav:AlignedFields ; rdfs:label {_literal(fields.name)} ;
  lav:sourcePath {_literal(fields.source_path)} ;
  lav:targetPath {_literal(fields.target_path)} .
"""
    return text


def _describe_votes(run: Run) -> str:
    if not run.settings.llm:
        return ""
    members = {name: f"run:voter-{k}" for k, name in enumerate(run.settings.llm, 1)}
    agents = {"run:ensemble": "the ensemble", **{node: name for name, node in members.items()}}
    agents |= {"run:judge": run.settings.judge} if run.settings.judge else {}
    parts = [
        f"\n{node} a prov:SoftwareAgent ; rdfs:label {_literal(name)} .\n" for node, name in agents.items()
    ]
    for k, vote in enumerate(run.linkset.votes.filter(control=False).iter_rows(named=True), 1):
        kind, agent = (
            ("lav:Ruling", "run:judge") if vote["role"] == "judge" else ("lav:Vote", members[vote["voter"]])
        )
        said = [
            f"lav:{name} {_literal(vote[name])}" for name in ("confidence", "reason", "error") if vote[name]
        ]
        if not vote["error"]:
            said.append(f"lav:chose <{vote['choice']}>" if vote["choice"] else "lav:chose lav:None")
        parts.append(f"""
run:vote-{k} a {kind}, prov:Entity ; prov:wasAttributedTo {agent} ; prov:wasGeneratedBy run:activity ;
  lav:about <{vote["entity"]}> ; {" ; ".join(said)} .
""")
    return "".join(parts)


def _literal(text: str) -> str:
    """A JSON string is also a Turtle string."""
    return json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)
