"""Where each link came from, in PROV-O and the project's own vocabulary."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

import polars as pl

from linkavenger.ensemble.consultation import DECIDERS
from linkavenger.namespaces import OWL, PROV, RDF, RDFS, XSD
from linkavenger.publishing.terms import DCT, VOCABULARY, literal, node
from linkavenger.resolution.pairs import KNOWN, REVIEWER

AGENTS = dict(
    zip(DECIDERS, ("run:model", "run:model, run:ensemble", "run:ensemble", "run:judge"), strict=True)
) | {REVIEWER: "run:reviewers", KNOWN: "run:known"}
PRIVATE = (
    "_url",
    "_graph",
    "_where",
    "_base",
    "known",
    "context",
    "model",
    "lookup",
    "_prefix",
    "cluster",
)  # settings that may tell of private servers or data
# `earlier` reads the dates back by the order of these lines.
LINK = """
run:link-{} a {}, rdf:Statement, prov:Entity ;
  rdf:subject {} ; rdf:predicate {} ; rdf:object {} ;{}
  lav:probability {} ; prov:wasAttributedTo {} ; prov:wasGeneratedBy run:activity{} ."""


@dataclass(frozen=True)
class Provenance:
    """Writes Turtle about a run, from its record. Nothing in it tells a local path or a server."""

    record: Mapping[str, Any]
    namespace: str

    def of_run(self) -> str:
        """The prefixes, the run, its inputs, its agents and its aligned fields."""
        record, settings = self.record, self._public_settings()
        prefixes = {
            "rdf": RDF,
            "rdfs": RDFS,
            "owl": OWL,
            "xsd": XSD,
            "prov": PROV,
            "dct": DCT,
            "lav": VOCABULARY,
            "run": self.namespace,
        }
        text = "".join(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in prefixes.items())
        text += f"""
run:activity a lav:Run, prov:Activity ;
  prov:startedAtTime "{record["started"]}"^^xsd:dateTime ;
  prov:endedAtTime "{record["ended"]}"^^xsd:dateTime ;
  prov:wasAssociatedWith run:model ;
  lav:version {literal(record["linkavenger"])} ;
  lav:cardinality "{record["cardinality"]}" ;
  lav:settings {literal(json.dumps(settings))} .

"""
        agents = {
            "model": "linkavenger's local model",
            "ensemble": ", ".join(settings["llm"]),
            "judge": settings["judge"],
        }
        agents |= {f"voter-{k}": name for k, name in enumerate(settings["llm"], 1)}
        text += "".join(
            f"run:{key} a prov:SoftwareAgent ; rdfs:label {literal(name)} .\n"
            for key, name in agents.items()
            if name
        )
        on_relations = (record.get("relations") or {}).get("verdicts", {})
        if any(record["verdicts"].values()) or any(on_relations.values()):
            text += 'run:reviewers a prov:Agent ; rdfs:label "the reviewers" .\n'
        if record["settings"]["known"]:
            text += 'run:known a prov:Agent ; rdfs:label "the makers of the known links" .\n'
        if audit := record["audit"]:
            text += f"""
run:activity lav:audit run:audit .
run:audit a lav:Audit ; lav:sampleSize {audit["right"] + audit["wrong"] + audit["unsure"]} ;
  lav:precision {audit["precision"]:.4f} ;
  lav:lowerBound {audit["low"]:.4f} ; lav:upperBound {audit["high"]:.4f} .
"""
        for side, origin in record["inputs"].items():
            text += f"""
run:activity prov:used run:{side} ; lav:{side} run:{side} .
run:{side} a prov:Entity ; rdfs:label {literal(origin["name"])} ;
  lav:sha256 "{origin["sha256"]}" .
"""
        for k, fields in enumerate(record["aligned"], 1):
            text += f"""
run:fields-{k} a lav:AlignedFields ; rdfs:label {literal(fields["name"])} ;
  lav:sourcePath {literal(fields["source_path"])} ;
  lav:targetPath {literal(fields["target_path"])} .
"""
        return text

    def of_links(self, links: pl.DataFrame) -> pl.Series:
        """Each link or relation, by its `number`, as a reified statement, which every RDF tool can load.

        In a publication, each has the date on which it was first `issued`.
        """
        issued = pl.format('\n  dct:issued "{}"^^xsd:date ;', "issued") if "issued" in links else pl.lit("")
        nodes = {
            f["name"]: f" ;\n  lav:agreedOn run:fields-{k}" for k, f in enumerate(self.record["aligned"], 1)
        }
        agreed = pl.col("agreed").list.eval(pl.element().replace(nodes)).list.join("")
        evidence = pl.when(pl.col("evidence") != "").then(pl.format(' ;\n  lav:evidence "{}"', "evidence"))
        kind = pl.when("is_relation").then(pl.lit("lav:Relation")).otherwise(pl.lit("lav:Link"))
        ends = node(pl.col("source")), pl.format("<{}>", "predicate"), node(pl.col("target"))
        probability, agent = (
            pl.col("probability").cast(pl.Decimal(8, 4), strict=False),
            pl.col("decided_by").replace(AGENTS),
        )
        return (
            links.select(
                pl.format(
                    LINK,
                    "number",
                    kind,
                    *ends,
                    issued,
                    probability,
                    agent,
                    pl.coalesce(agreed, evidence, pl.lit("")),
                )
            )
            .to_series()
            .drop_nulls()
        )

    def of_votes(self, votes: pl.DataFrame) -> str:
        """Each vote and ruling. Explanations may quote any field, so these are never published."""
        members, parts = (
            {name: f"run:voter-{k}" for k, name in enumerate(self.record["settings"]["llm"], 1)},
            [],
        )
        for k, vote in enumerate(votes.filter(control=False).iter_rows(named=True), 1):
            kind, agent = (
                ("lav:Ruling", "run:judge")
                if vote["role"] == "judge"
                else ("lav:Vote", members[vote["voter"]])
            )
            said = [
                f"lav:{name} {literal(vote[name])}"
                for name in ("confidence", "reason", "error")
                if vote[name]
            ]
            if not vote["error"]:
                said.append(f"lav:chose <{vote['choice']}>" if vote["choice"] else "lav:chose lav:None")
            parts.append(f"""
run:vote-{k} a {kind}, prov:Entity ; prov:wasAttributedTo {agent} ; prov:wasGeneratedBy run:activity ;
  lav:about <{vote["entity"]}> ; {" ; ".join(said)} .
""")
        return "".join(parts)

    def of_verdicts(self, verdicts: pl.DataFrame, named: bool) -> str:
        """Each of the `last_verdicts`, with its time, and with its reviewer's name or only a number."""
        reviewers = {
            name: f"run:reviewer-{k}"
            for k, name in enumerate(verdicts["reviewer"].unique(maintain_order=True), 1)
        }
        parts = [
            f"\n{agent} a prov:Person ; prov:actedOnBehalfOf run:reviewers .\n"
            + f"{agent} rdfs:label {literal(name)} .\n" * named
            for name, agent in reviewers.items()
        ]
        parts += [
            f"""
run:verdict-{k} a lav:Verdict, prov:Entity ; lav:about <{row["source"] or row["target"]}> ;
  lav:decision "{row["verdict"]}" ; prov:wasAttributedTo {reviewers[row["reviewer"]]} ;
  prov:generatedAtTime {literal(row["time"])}^^xsd:dateTime .
"""
            + f"run:verdict-{k} lav:candidate <{row['target']}> .\n" * bool(row["source"] and row["target"])
            + (f"run:verdict-{k} lav:relation <{row['predicate']}> .\n" if row["predicate"] else "")
            for k, row in enumerate(verdicts.iter_rows(named=True), 1)
        ]
        return "".join(parts)

    def _public_settings(self) -> dict[str, Any]:
        """A model may be named by its folder, so only the last part of each name is given."""
        settings = {
            name: value
            for name, value in self.record["settings"].items()
            if name == "llm_context" or not name.endswith(PRIVATE)
        }
        settings["llm"] = [PureWindowsPath(name).name for name in settings["llm"]]
        return settings | {
            key: PureWindowsPath(settings[key]).name
            for key in ("embedder", "judge", "refiner")
            if settings[key]
        }
