"""Describe a linkset in VoID, and say how far it goes toward the LOD Cloud."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import polars as pl

from linkavenger.namespaces import PROV, RDFS, XSD, is_iri
from linkavenger.publishing.options import PublishOptions, uri_space
from linkavenger.publishing.terms import literal

VOID, DCT = "http://rdfs.org/ns/void#", "http://purl.org/dc/terms/"
LOD_LINKS, LOD_TRIPLES = 50, 1000


def describe_linkset(links: pl.DataFrame, options: PublishOptions, run: str, today: date) -> str:
    """`void.ttl`. `run` is the IRI of the activity that made the links."""
    prefixes = {
        "void": VOID,
        "dct": DCT,
        "prov": PROV,
        "rdfs": RDFS,
        "xsd": XSD,
        "here": options.namespace("void.ttl", links),
    }
    text = "".join(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in prefixes.items())
    named = {"source": options.source_dataset, "target": options.target_dataset}
    source, target = datasets = [f"<{iri}>" if iri else f"here:{end}-dataset" for end, iri in named.items()]
    spaces = [uri_space(links[end]) for end in named]
    between = f"void:target {source}, {target} ; void:subjectsTarget {source} ; void:objectsTarget {target}"
    # A linkset has one predicate, so several are described as subsets.
    parts = {
        f"here:linkset-{k}": (f"void:linkPredicate <{predicate}>", count)
        for k, (predicate, count) in enumerate(links["predicate"].value_counts().sort("predicate").rows(), 1)
    }
    facts = [
        f"dct:title {literal(f'Links from {spaces[0]} to {spaces[1]}')}",
        between,
        f"void:subset {', '.join(parts)}" if len(parts) > 1 else parts["here:linkset-1"][0],
        f"void:triples {len(links)}",
        f"void:distinctSubjects {links['source'].n_unique()}",
        f"void:distinctObjects {links['target'].n_unique()}",
        f"dct:license <{options.license}>",
        f'dct:issued "{today}"^^xsd:date',
        f"prov:wasGeneratedBy <{run}>",
    ]
    if options.base:
        facts += [
            f"void:dataDump <{options.address('links.nt.gz')}>",
            f"rdfs:seeAlso <{options.address('provenance.ttl')}>",
        ]
    if options.creator and is_iri(options.creator):
        facts.append(f"dct:creator <{options.creator}>")
    elif options.creator:
        facts.append("dct:creator here:creator")
        text += f"\nhere:creator a dct:Agent ; rdfs:label {literal(options.creator)} .\n"
    text += "\nhere:linkset a void:Linkset ;\n  " + " ;\n  ".join(facts) + " .\n"
    for name, (predicate, count) in parts.items() if len(parts) > 1 else ():
        text += f"\n{name} a void:Linkset ;\n  {between} ;\n  {predicate} ; void:triples {count} .\n"
    return text + "".join(
        f"\n{d} a void:Dataset ; void:uriSpace {literal(s)} .\n"
        for d, s in zip(datasets, spaces, strict=True)
    )


def lod_criteria(
    links: pl.DataFrame, inputs: Mapping[str, Any], options: PublishOptions
) -> Mapping[str, bool | None]:
    """What the LOD Cloud asks of the source data set. None where a linkset cannot tell."""
    on_the_web = links["source"].str.contains("^https?://").all()
    return {
        f"at least {LOD_LINKS} links to another data set": "target" in inputs and len(links) >= LOD_LINKS,
        f"at least {LOD_TRIPLES:,} triples in the source": inputs["source"]["statements"] >= LOD_TRIPLES,
        "the source's IRIs are http or https": on_the_web,
        "the links have a dump address": bool(options.base),
        "the source's IRIs resolve to RDF": None if on_the_web else False,
        "the whole source can be fetched": None,
        "the target is in the LOD Cloud": None,
    }
