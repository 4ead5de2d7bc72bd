"""What `update` keeps, how good its links stay, and how long it takes.

python benchmarks/updating.py links TASK_DIR...   5% more of the source at once, and 2% in each of 12 months
python benchmarks/updating.py time TASK_DIR       1% of the source changed or new, against a fresh run
"""

import gzip
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from score import score
from thin import draw

from linkavenger import link, update

MONTHS, MONTHLY = 12, 0.02


def part(task: Path, share: float, out: Path, edited: float = 0) -> Path:
    """That share of the source's subjects. Of the share `edited`, each name gets a further word."""
    with (
        gzip.open(task / "source.nt.gz", "rt", encoding="utf-8") as lines,
        gzip.open(out, "wt", 1, encoding="utf-8") as file,
    ):
        for line in lines:
            if (lot := draw(line.split(" ", 1)[0])) < share:
                file.write(
                    line.replace('" .\n', ' x" .\n') if lot < edited and "name" in line.lower() else line
                )
    return out


def f1(task: Path, run: Path) -> float:
    return score(task, run / "links.nt")["judged"]["f1"]


def links(task: Path, scratch: Path) -> None:
    target, run, export = task / "target.nt.gz", scratch / "run", scratch / "export.nt.gz"
    link(task / "source.nt.gz", target, output=scratch / "fresh")
    before = link(part(task, 1 / 1.05, export), target, output=run)
    done = update(run, task / "source.nt.gz")
    old = set(before.entities[0]["iri"])
    others = done.changes.filter(done.changes["source"].is_in(old))
    pairs = done.linkset.to_polars(None)
    contested = set(pairs.filter(~pairs["source"].is_in(old))["target"])
    rivalled = set(pairs.filter(pairs["target"].is_in(contested))["source"])
    fresh = f1(task, scratch / "fresh")
    print(
        f"{task.name}: 5% more changed {len(others)} links of old entities, "
        f"{len(set(others['source']) - rivalled)} of them without a new rival. "
        f"F1 {f1(task, run):.4f}, fresh {fresh:.4f}."
    )
    link(part(task, 1 - MONTHS * MONTHLY, export), target, output=(run := scratch / "monthly"))
    gaps = []
    for month in range(MONTHS - 1, -1, -1):
        part(task, 1 - month * MONTHLY, export)
        misfits = update(run).misfits
        link(export, target, output=scratch / "same")
        gaps.append(f1(task, run) - f1(task, scratch / "same"))
    print(
        f"{task.name}: after {MONTHS} updates F1 {f1(task, run):.4f}; "
        f"the widest gap to a fresh run was {max(gaps, key=abs):+.4f}.",
        *misfits,
    )


def timed(task: Path, scratch: Path) -> None:
    def seconds(*arguments: object) -> float:
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "linkavenger", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL
        )
        return time.perf_counter() - start

    export, target = scratch / "export.nt.gz", task / "target.nt.gz"
    seconds("link", part(task, 0.995, export), target, "-o", scratch / "run")
    fresh = seconds("link", part(task, 1, export, 0.005), target, "-o", scratch / "fresh")
    updating = seconds("update", scratch / "run")
    print(f"update {updating:.1f} s, fresh {fresh:.1f} s, ratio {updating / fresh:.2f}", end="; ")
    print(f"F1 {f1(task, scratch / 'run'):.4f}, fresh {f1(task, scratch / 'fresh'):.4f}")


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("links", "time"):
        sys.exit(__doc__)
    for name in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as folder:
            (links if sys.argv[1] == "links" else timed)(Path(name), Path(folder))
