"""Measure `--relations` on a task, independently of the product's own evaluator.

    python benchmarks/relations.py TASK_DIR [FLAG ...]

The task has relations.nt.gz beside its reference. Further flags go to `link`. A proposal is right if that
file has the same source, predicate and target. Recall is over its skos:broadMatch and skos:narrowMatch rows.

strict  Every other proposal is wrong.
judged  A proposal counts if its source has a row in relations.nt.gz or in the reference.
rows    It counts if its source has a row in relations.nt.gz.
kinds   It counts if its source has a broader or narrower row there.
pairs   It counts if either file says anything of that very pair.
"""

import gzip
import subprocess
import sys
import tempfile
from pathlib import Path

from run import class_flags

Triple = tuple[str, ...]
KINDS = "#broadMatch>", "#narrowMatch>"


def triples(path: Path) -> set[Triple]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return {tuple(line.split()[:3]) for line in lines if line.startswith("<")}


def proposed(task: Path, flags: list[str]) -> set[Triple]:
    with tempfile.TemporaryDirectory() as run:
        sides = [str(task / f"{side}.nt.gz") for side in ("source", "target")]
        command = [sys.executable, "-m", "linkavenger", "link", *sides, "-o", run, "--relations"]
        subprocess.run([*command, *class_flags(task), *flags], check=True, stdout=subprocess.DEVNULL)
        return triples(Path(run, "relations.nt"))


def main(task: Path, flags: list[str]) -> None:
    found, rows = proposed(task, flags), triples(task / "relations.nt.gz")
    stated = rows | triples(task / "reference.nt.gz")
    truth = {row for row in rows if row[1].endswith(KINDS)}
    right, pairs = len(found & truth), {row[::2] for row in stated}
    counted = {"strict": len(found)}
    for name, known in (("judged", stated), ("rows", rows), ("kinds", truth)):
        sources = {row[0] for row in known}
        counted[name] = sum(row[0] in sources for row in found)
    counted["pairs"] = sum(row[::2] in pairs for row in found)
    print(f"{task.name}: {right} of {len(truth)} found, a recall of {right / len(truth):.3f}")
    for name, count in counted.items():
        print(f"{name:<7} precision {right / max(count, 1):.3f} on {count} proposals")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
