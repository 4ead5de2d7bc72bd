"""Well-known vocabularies, and the way between IRIs and the prefixed names that people type."""

import re
import unicodedata
from collections.abc import Mapping

import pyoxigraph as ox

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
PROV = "http://www.w3.org/ns/prov#"
OBO = "http://www.geneontology.org/formats/oboInOwl#"
COLUMN = "urn:x-column:"  # before the heading of a table's column
TYPE = RDF + "type"
SAME_AS = OWL + "sameAs"
EQUATING = [SAME_AS, SKOS + "exactMatch", "http://schema.org/sameAs", "https://schema.org/sameAs"]

# Pairs rather than a mapping: data in the wild spells some namespaces in two ways.
WELL_KNOWN = (
    ("rdf", RDF),
    ("rdfs", RDFS),
    ("owl", OWL),
    ("xsd", XSD),
    ("skos", SKOS),
    ("prov", PROV),
    ("skosxl", "http://www.w3.org/2008/05/skos-xl#"),
    ("schema", "http://schema.org/"),
    ("schema", "https://schema.org/"),
    ("foaf", "http://xmlns.com/foaf/0.1/"),
    ("dc", "http://purl.org/dc/elements/1.1/"),
    ("dct", "http://purl.org/dc/terms/"),
    ("dcterms", "http://purl.org/dc/terms/"),
    ("bibo", "http://purl.org/ontology/bibo/"),
    ("bf", "http://id.loc.gov/ontologies/bibframe/"),
    ("madsrdf", "http://www.loc.gov/mads/rdf/v1#"),
    ("gndo", "https://d-nb.info/standards/elementset/gnd#"),
    ("crm", "http://www.cidoc-crm.org/cidoc-crm/"),
    ("edm", "http://www.europeana.eu/schemas/edm/"),
    ("geo", "http://www.w3.org/2003/01/geo/wgs84_pos#"),
    ("gn", "http://www.geonames.org/ontology#"),
    ("org", "http://www.w3.org/ns/org#"),
    ("dbo", "http://dbpedia.org/ontology/"),
    ("dbp", "http://dbpedia.org/property/"),
    ("wd", "http://www.wikidata.org/entity/"),
    ("wdt", "http://www.wikidata.org/prop/direct/"),
)


def expand(name: str, declared: Mapping[str, str]) -> set[str]:
    """Every IRI that a name can mean, given the prefixes that a source declares."""
    prefix, _, local = name.partition(":")
    known = (*declared.items(), *WELL_KNOWN)
    return {name.strip("<>")} | {namespace + local for key, namespace in known if key == prefix}


def column_iri(heading: str) -> str:
    """The predicate for a table's column. A heading may be an IRI itself, or a well-known prefixed name.

    >>> column_iri("Date of birth"), column_iri("foaf:name")
    ('urn:x-column:Date_of_birth', 'http://xmlns.com/foaf/0.1/name')
    """
    meant = min(expand(heading, {}), key=lambda iri: (iri == heading, iri))
    plain = re.sub(r"[^\w.-]+", "_", unicodedata.normalize("NFC", heading)).strip("_")
    return meant if re.match("https?://", meant) and is_iri(meant) else COLUMN + (plain or "_")


def shorten(iri: str, declared: Mapping[str, str]) -> str:
    """The prefixed name of an IRI, or the IRI where no prefix fits."""
    if iri.startswith(COLUMN):
        return iri.removeprefix(COLUMN)
    for prefix, namespace in (*sorted(declared.items()), *WELL_KNOWN):
        if iri.startswith(namespace) and re.fullmatch(r"[\w.-]+", iri[len(namespace) :]):
            return f"{prefix}:{iri[len(namespace) :]}"
    return iri


def local_name(iri: str) -> str:
    """What follows the namespace."""
    return re.split("[/#:]", iri.rstrip("/#"))[-1]


def is_iri(text: str) -> bool:
    """Whether the text is a valid, absolute IRI."""
    try:
        ox.NamedNode(text)
    except ValueError:
        return False
    return True
