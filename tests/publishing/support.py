import gzip

from rdflib import DCTERMS, RDF, Graph

from linkavenger import Settings, link
from tests.support import people, records, turtle

CC0 = "https://creativecommons.org/publicdomain/zero/1.0/"
WEB = {"license": CC0, "base": "https://data.example/links", "creator": 'The "Hall"'}
PEOPLE = people(60, 1)


def contents(folder):
    return {f.relative_to(folder).as_posix(): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def published(folder):
    return Graph().parse(data=gzip.decompress((folder / "links.nt.gz").read_bytes()), format="nt")


def run_of(folder, target="b", ours=PEOPLE, theirs=PEOPLE, more="", **settings):
    """Link people of a.example to those of another host, which may state `more`."""
    link(records("a", ours), records(target, theirs) + turtle(more), Settings(**settings), output=folder)
    return folder


def first_dates(graph):
    """By the number of each link's source."""
    return {
        int(source.rsplit("/", 1)[1]): str(graph.value(node, DCTERMS.issued))
        for node, source in graph.subject_objects(RDF.subject)
    }
