"""Link up to 2,500 source entities of a task through real local services, beside a full load.

python -m benchmarks.lookup TASK NAME_PREDICATE MIN_PROBABILITY

NAME_PREDICATE is the one that the services index in the target.
"""

import gzip
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

from benchmarks.score import measures, read_pairs
from linkavenger import Settings, link
from linkavenger.sources import read
from tests.servers import reconciliation, virtuoso

ENTITIES = 2500
QUERY = "SELECT ?entity ?name WHERE { ?entity <%s> ?name . ?name bif:contains {{name}} } LIMIT 500"


def main(task: Path, predicate: str, least: float) -> None:
    source = task / "source.nt.gz"
    asked = set(read(source).frame["subject"].unique().sort().head(ENTITIES))
    reference = {(a[1:-1], b[1:-1]) for a, b in read_pairs(task / "reference.nt.gz")}
    known, reference = {end for pair in reference for end in pair}, {p for p in reference if p[0] in asked}
    print("| target | through | judged F1 | entities linked | fetched | seconds |\n|---|---|---|---|---|---|")
    for name, removed in (("whole", set()), ("without the matches", {f"<{b}>" for _, b in reference})):
        with tempfile.TemporaryDirectory() as scratch, gzip.open(task / "target.nt.gz", "rt") as lines:
            folder, target = Path(scratch), Path(scratch, "target.nt")
            target.write_text("".join(line for line in lines if line.split(" ", 1)[0] not in removed))
            (folder / "query.rq").write_text(QUERY % predicate)
            (folder / "names").mkdir()
            names = (
                read(target).frame.filter(pl.col("predicate") == predicate).select("subject", "object").rows()
            )
            with (
                virtuoso(folder, {"http://big.example/": target}, 10_000, text_index=True) as endpoint,
                reconciliation(folder / "names", names, "http://big.example/") as service,
            ):
                ways = {"a full load": None, "reconciliation": service, "bif:contains": folder / "query.rq"}
                for way, lookup in ways.items():
                    settings = Settings(limit=ENTITIES, lookup=lookup, min_probability=least)
                    start = time.perf_counter()
                    found = link(source, endpoint if lookup else target, settings)
                    judged = {x[:2] for x in found.links if not known.isdisjoint(x[:2])}
                    f1 = "" if removed else f"{measures(judged, reference)['f1']:.3f}"
                    counts = f"{found.counts['linked'] / len(asked):.1%} | {found.target_entities:,}"
                    print(
                        f"| {name} | {way} | {f1} | {counts} | {time.perf_counter() - start:.0f} |",
                        flush=True,
                    )
                    assert not found.counts["error"], found.notes


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3])) if len(sys.argv) == 4 else sys.exit(__doc__)
