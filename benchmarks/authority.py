"""Time a small source against a large target, and again once that is prepared.

    python benchmarks/authority.py GROWN_TASK SOURCE_ENTITIES

The source is the start of a task from grow.py. The yardstick is to decompress and parse the target.
"""

import gzip
import sys
import tempfile
import time
from collections import deque
from itertools import islice
from pathlib import Path

import pyoxigraph as ox
from run import timed
from score import score
from xopen import xopen

STATEMENTS = 6  # of each source entity


def cut(task: Path, size: int, out: Path) -> None:
    with gzip.open(task / "source.nt.gz", "rb") as source:
        lines = list(islice(source, STATEMENTS * size))
    subjects = {line.split()[0] for line in lines}
    with gzip.open(task / "reference.nt.gz", "rb") as reference:
        links = [line for line in reference if line.split()[0] in subjects]
    for name, kept in ("source", lines), ("reference", links):
        (out / f"{name}.nt.gz").write_bytes(gzip.compress(b"".join(kept)))
    (out / "target.nt.gz").symlink_to((task / "target.nt.gz").resolve())


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        cut(Path(sys.argv[1]), int(sys.argv[2]), task := Path(scratch))
        source, target, start = task / "source.nt.gz", task / "target.nt.gz", time.perf_counter()
        deque(ox.parse(xopen(target, "rb", threads=0), ox.RdfFormat.N_TRIPLES, lenient=True), 0)
        print(f"parsing alone: {time.perf_counter() - start:.1f} s")
        for name in "first", "prepared":
            call = ["link", source, target, "-o", task / name, "--prepared", task / "shelf"]
            seconds, memory = timed([sys.executable, "-m", "linkavenger", *map(str, call)], task / "out")
            found = score(task, task / name / "links.nt")["strict"]
            print(
                f"{name}: {seconds:.1f} s, {memory:,.0f} MB, F1 {found['f1']:.4f}, precision {found['p']:.4f}"
            )
