"""Small thesauri, whose concepts are known by their labels."""

from urllib.parse import quote

import rdflib
from rdflib import RDF, SKOS

from linkavenger import Settings, link
from tests.support import words

SHARED = words(40, "concepts")
BROAD, NARROW = "skos:broadMatch", "skos:narrowMatch"


def iri(side, label):
    return f"http://{side}.example/{quote(label, safe='')}"


def thesaurus(side, lines):
    """A line is a label, or `child < parent`. Every thesaurus also has the `SHARED` concepts."""
    graph = rdflib.Graph()
    for line in (*lines, *SHARED):
        labels = line.split(" < ")
        nodes = [rdflib.URIRef(iri(side, label)) for label in labels]
        for node, label in zip(nodes, labels, strict=True):
            graph.add((node, RDF.type, SKOS.Concept))
            graph.add((node, SKOS.prefLabel, rdflib.Literal(label)))
        if len(nodes) > 1:
            graph.add((nodes[0], SKOS.broader, nodes[1]))
    return graph


def relate(ours, theirs, output=None, **settings):
    settings = Settings(**{"relations": True, "cardinality": "1:1"} | settings)
    return link(thesaurus("a", ours), thesaurus("b", theirs), settings, output=output)


def stated(linkset):
    return {(found.source_label, found.relation, found.target_label) for found in linkset.relations}


def typed(path, *rows):
    """A table of verdicts. A row has a label, perhaps a relation, a label and a verdict."""
    heading = "source,relation,target,verdict" if len(rows[0]) == 4 else "source,target,verdict"
    lines = [",".join([iri("a", row[0]), *row[1:-2], iri("b", row[-2]), row[-1]]) for row in rows]
    path.write_text("\n".join([heading, *lines]))
    return path
