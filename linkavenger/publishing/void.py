"""Describe linksets in VoID, and say how far they go toward the LOD Cloud."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from linkavenger.namespaces import PROV, RDFS, XSD, is_iri
from linkavenger.publishing.editions import Edition
from linkavenger.publishing.formats import STATEMENT
from linkavenger.publishing.options import PublishOptions, host, uri_space
from linkavenger.publishing.site import LINKS, PROVENANCE
from linkavenger.publishing.terms import DCT, VOID, literal

LOD_LINKS, LOD_TRIPLES = 50, 1000


@dataclass(frozen=True)
class Described:
    """One run's linkset."""

    name: str
    """Empty if the site has no other."""
    links: pl.DataFrame
    options: PublishOptions
    activity: str
    """The IRI of the run that made the links."""

    def local(self, node: str) -> str:
        """The local name of one of its nodes in `void.ttl`."""
        return f"{self.name}-{node}" if self.name else node

    def address(self, file: str) -> str | None:
        return self.options.address(f"{self.name}/{file}" if self.name else file)


def describe(
    linksets: Sequence[Described], namespace: str, edition: Edition, previous: Edition | None
) -> str:
    """`void.ttl`. Several linksets are the subsets of one data set."""
    prefixes = {"void": VOID, "dct": DCT, "prov": PROV, "rdfs": RDFS, "xsd": XSD, "here": namespace}
    text = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in prefixes.items())
    options = linksets[0].options
    common = [f"dct:license <{options.license}>", f'dct:issued "{edition.issued}"^^xsd:date']
    if options.creator and is_iri(options.creator):
        common.append(f"dct:creator <{options.creator}>")
    elif options.creator:
        common.append("dct:creator here:creator")
        text += f"\nhere:creator a dct:Agent ; rdfs:label {literal(options.creator)} .\n"
    whole = "here:linkset"
    if len(linksets) > 1:
        whole, links = "here:linksets", pl.concat(linkset.links.select(STATEMENT) for linkset in linksets)
        space = uri_space(links["source"])
        facts = [
            f"dct:title {literal(f'Links from {space}' if host(links['source']) in space else 'Links')}",
            f"void:subset {', '.join(f'here:{linkset.local("linkset")}' for linkset in linksets)}",
            f"void:triples {links.n_unique()}",
            *common,
            *[f"void:dataDump <{options.address(LINKS)}>"] * bool(options.base),
        ]
        text += _node(whole, "void:Dataset", facts)
    one_source = len(linksets) == 1 or len({host(linkset.links["source"]) for linkset in linksets}) == 1
    datasets: dict[str, list[pl.Series]] = {}
    for linkset in linksets:
        own = "source-dataset" if one_source else linkset.local("source-dataset")
        named = linkset.options.source_dataset, linkset.options.target_dataset
        source, target = (
            f"<{iri}>" if iri else f"here:{local}"
            for iri, local in zip(named, (own, linkset.local("target-dataset")), strict=True)
        )
        datasets.setdefault(source, []).append(linkset.links["source"])
        datasets.setdefault(target, []).append(linkset.links["target"])
        text += _linkset(linkset, source, target, common)
    for dataset, iris in datasets.items():
        text += f"\n{dataset} a void:Dataset ; void:uriSpace {literal(uri_space(pl.concat(iris)))} .\n"
    return text + edition.turtle(whole, previous)


def _linkset(linkset: Described, source: str, target: str, common: Sequence[str]) -> str:
    links, node = linkset.links, f"here:{linkset.local('linkset')}"
    between = f"void:target {source}, {target} ; void:subjectsTarget {source} ; void:objectsTarget {target}"
    # A linkset has one predicate, so several are described as subsets.
    parts = {
        f"{node}-{k}": (f"void:linkPredicate <{predicate}>", count)
        for k, (predicate, count) in enumerate(links["predicate"].value_counts().sort("predicate").rows(), 1)
    }
    facts = [
        f"dct:title {literal(f'Links from {uri_space(links["source"])} to {uri_space(links["target"])}')}",
        between,
        f"void:subset {', '.join(parts)}" if len(parts) > 1 else parts[f"{node}-1"][0],
        f"void:triples {len(links)}",
        f"void:distinctSubjects {links['source'].n_unique()}",
        f"void:distinctObjects {links['target'].n_unique()}",
        *common,
        f"prov:wasGeneratedBy <{linkset.activity}>",
    ]
    if linkset.options.base:
        facts += [
            f"void:dataDump <{linkset.address(LINKS)}>",
            f"rdfs:seeAlso <{linkset.address(PROVENANCE)}>",
        ]
    text = _node(node, "void:Linkset", facts)
    for name, (predicate, count) in parts.items() if len(parts) > 1 else ():
        text += _node(name, "void:Linkset", [between, f"{predicate} ; void:triples {count}"])
    return text


def _node(name: str, kind: str, facts: Sequence[str]) -> str:
    return f"\n{name} a {kind} ;\n  " + " ;\n  ".join(facts) + " .\n"


def lod_criteria(
    linksets: Sequence[Described], inputs: Sequence[Mapping[str, Any]]
) -> Mapping[str, bool | None]:
    """What the LOD Cloud asks of the source data set. None where a linkset cannot tell."""
    on_the_web = all(linkset.links["source"].str.contains("^https?://").all() for linkset in linksets)
    return {
        f"at least {LOD_LINKS} links to another data set": any(
            "target" in read and len(linkset.links) >= LOD_LINKS
            for linkset, read in zip(linksets, inputs, strict=True)
        ),
        f"at least {LOD_TRIPLES:,} triples in the source": all(
            read["source"]["statements"] >= LOD_TRIPLES for read in inputs
        ),
        "the source's IRIs are http or https": on_the_web,
        "the links have a dump address": bool(linksets[0].options.base),
        "the source's IRIs resolve to RDF": None if on_the_web else False,
        "the whole source can be fetched": None,
        "the target is in the LOD Cloud": None,
    }
