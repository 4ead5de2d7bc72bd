"""Tables and folders as sources.

python benchmarks/tables.py same TASK_DIR    a flat task's links from each format, against those from RDF
python benchmarks/tables.py read [ROWS]      time and memory of reading, against the same as N-Triples
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

from linkavenger import Settings, link
from linkavenger.namespaces import TYPE, local_name
from linkavenger.sources import read

SPLIT, FILES = " || ", 2000
WRITERS = {
    "csv": pl.DataFrame.write_csv,
    "tsv": lambda table, path: table.write_csv(path, separator="\t"),
    "xlsx": pl.DataFrame.write_excel,
    "parquet": pl.DataFrame.write_parquet,
}
READER = """
import json, sys, time
from linkavenger.sources import Reading, read
start = time.perf_counter()
size = len(read(sys.argv[1], Reading(base="https://a.example/person/")).frame)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(json.dumps([time.perf_counter() - start, int(peak.split()[1]) >> 10, size]))
"""


def as_table(file: Path) -> tuple[pl.DataFrame, str]:
    """A row for each subject, and the base of their ids."""
    frame = read(file).frame.filter(pl.col("predicate") != TYPE)
    base = frame["subject"][0].rpartition("/")[0] + "/"
    cells = frame.group_by("subject", "predicate", maintain_order=True).agg(pl.col("object").str.join(SPLIT))
    table = cells.pivot("predicate", index="subject").rename(local_name).rename({"subject": "id"})
    return table.with_columns(pl.col("id").str.strip_prefix(base)), base


def same(task: Path, scratch: Path) -> None:
    files = [task / f"{side}.nt.gz" for side in ("source", "target")]
    wanted = {found[:2] for found in link(*files).links}
    (ours, a), (theirs, b) = map(as_table, files)
    settings = Settings(source_base=a, target_base=b, source_split=SPLIT, target_split=SPLIT)
    sources = {"Polars": (ours, theirs)}
    for kind, write in WRITERS.items():
        sources[kind] = scratch / f"source.{kind}", scratch / f"target.{kind}"
        for table, path in zip((ours, theirs), sources[kind], strict=True):
            write(table, path)
    for kind, sides in sources.items():
        found = {one[:2] for one in link(*sides, settings).links}
        print(f"{kind}: {len(found):,} links, {len(found ^ wanted)} differences from RDF")


def timed(rows: int, scratch: Path) -> None:
    k = pl.int_range(rows)
    table = pl.select(
        id=k * 7 + 1,
        name=pl.format("Given{} Fámily{}, the {}", k.hash(1) % 5000, k.hash(2) % 90_000, k % 9),
        born=pl.date(1800, 1, 1) + pl.duration(days=k.hash(3) % 70_000),
        town=pl.format("Town {}", k.hash(4) % 20_000),
        trade=pl.format("maker of item {}", k.hash(5) % 300),
        height=(k.hash(6) % 900 + 1100) / 1000,
    ).cast(pl.String)
    line = pl.format('<https://a.example/person/{}> <https://a.example/{}> "{}" .', "id", "variable", "value")
    lines = table.unpivot(index="id").sort("id", maintain_order=True).select(line)
    plain = {"include_header": False, "quote_style": "never"}
    lines.write_csv(scratch / "rows.nt", **plain)
    for kind in "csv", "parquet", "xlsx":
        WRITERS[kind](table, scratch / f"rows.{kind}")
    for kind in "nt", "ttl":
        (scratch / f"many-{kind}").mkdir()
        lines.head(100 * FILES).write_csv(scratch / f"one.{kind}", **plain)
        for number, part in enumerate(lines.head(100 * FILES).iter_slices(100)):
            part.write_csv(scratch / f"many-{kind}/{number}.{kind}", **plain)
    for name in (
        "rows.nt",
        "rows.csv",
        "rows.parquet",
        "rows.xlsx",
        "one.nt",
        "many-nt",
        "one.ttl",
        "many-ttl",
    ):
        call = [sys.executable, "-c", READER, scratch / name]
        seconds, peak, size = sorted(json.loads(subprocess.check_output(call)) for _ in range(3))[1]
        print(f"{name}: {size:,} statements, {seconds:.2f} s, {peak:,} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        match sys.argv[1:]:
            case ["same", task]:
                same(Path(task), Path(folder))
            case ["read", *rows]:
                timed(int(rows[0]) if rows else 10**6, Path(folder))
            case _:
                sys.exit(__doc__)
