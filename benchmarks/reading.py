"""Time the readers beside rdflib and SPARQLWrapper, and measure the memory of picking a class.

Run it from the project's folder as `python -m benchmarks.reading`. It needs Virtuoso and SPARQLWrapper.
"""

import gzip
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import rdflib
from SPARQLWrapper import JSON, SPARQLWrapper

from benchmarks.grow import grow
from linkavenger.sources import Reading, read
from tests.servers import virtuoso

GRAPH, CAP = "http://graph.example/", 10_000
PICK = """
import re, sys, time
from linkavenger import Settings, link
start = time.perf_counter()
found = link(sys.argv[1], sys.argv[2], Settings(source_class="http://e.example/Rare"))
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) // 1024
print(f"Picked {found.source_entities:,} entities: {time.perf_counter() - start:.0f} s, {peak} MB")
"""


def compare(name: str, ours, theirs) -> None:
    results = []
    for work in (ours, theirs):
        start = time.perf_counter()
        results.append((work(), time.perf_counter() - start))
    (found, seconds), (expected, peer) = results
    print(
        f"{name}: {found:,} triples in {seconds:.1f} s; "
        f"the peer {expected:,} in {peer:.1f} s; {peer / seconds:.1f} times"
    )


def paged(url: str) -> int:
    graph, client = rdflib.Graph(), SPARQLWrapper(url, returnFormat=JSON)
    for offset in range(0, 10**9, CAP):
        client.setQuery(f"SELECT ?s ?p ?o FROM <{GRAPH}> WHERE {{ ?s ?p ?o }} LIMIT {CAP} OFFSET {offset}")
        rows = client.queryAndConvert()["results"]["bindings"]
        graph += (tuple(term(row[name]) for name in "spo") for row in rows)
        if len(rows) < CAP:
            break
    return len(graph)


def term(value: dict[str, str]):
    if value["type"] == "uri":
        return rdflib.URIRef(value["value"])
    return rdflib.Literal(value["value"], value.get("xml:lang"), value.get("datatype"))


def write_large(path: Path) -> None:
    with gzip.open(path, "wt", 1) as file:
        for k in range(4_000_000):
            subject = f"<http://e.example/{k}>"
            file.write(
                f"{subject} <{rdflib.RDF.type}> <http://e.example/{'Common' if k % 400 else 'Rare'}> .\n"
            )
            file.write(
                "".join(f'{subject} <http://e.example/{p}> "{p} of thing {k * 7919:x}" .\n' for p in "abcd")
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        grow(folder, 100_000, 7)
        (data := folder / "source.nt").write_bytes(gzip.decompress((folder / "source.nt.gz").read_bytes()))
        compare("N-Triples", lambda: len(read(data).frame), lambda: len(rdflib.Graph().parse(data)))
        with virtuoso(folder, {GRAPH: data}, CAP) as url:
            compare("Virtuoso", lambda: len(read(url, Reading(graph=GRAPH)).frame), lambda: paged(url))
        write_large(folder / "large.nt.gz")
        subprocess.run(
            [sys.executable, "-c", PICK, folder / "large.nt.gz", "samples/library.ttl"], check=True
        )
