"""Link small samples of a source to the whole target, as most users do, and test the stated precision.

    python benchmarks/trust.py COMMAND SALT TASK_DIR...

For flat tasks with a one-to-one reference. A sample is drawn from the linked source entities.
Three in ten keep their match in the target, and that of the others is deleted. So every link can be
judged. Each task gives twelve samples of 1 entity, six of 10, two of 100 and one of 300. Prints each
size's and each task's pooled precision, recall and stated precision, then all as one JSON object.
"""

import gzip
import json
import random
import shlex
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

SAMPLES = {1: 12, 10: 6, 100: 2, 300: 1}
MATCHED = 0.3


def triples(path: Path) -> list[tuple[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [(line.split(" ", 1)[0], line) for line in lines]


def trials(command: list[str], salt: str, task: Path):
    source, target = triples(task / "source.nt.gz"), triples(task / "target.nt.gz")
    partner = {subject: line.split()[2] for subject, line in triples(task / "reference.nt.gz")}
    shared = Counter(partner.values())
    linked = sorted(entity for entity, match in partner.items() if shared[match] == 1)
    for size, count in SAMPLES.items():
        for k in range(count):
            draw = random.Random(f"{salt} {task.name} {size} {k}")
            chosen = set(draw.sample(linked, min(size, len(linked))))
            true = {(entity, partner[entity]) for entity in sorted(chosen) if draw.random() < MATCHED}
            deleted = {partner[entity] for entity in chosen} - {match for _, match in true}
            with tempfile.TemporaryDirectory() as scratch:
                a, b, run = (Path(scratch) / name for name in ("source.nt", "target.nt", "run"))
                a.write_text("".join(line for subject, line in source if subject in chosen), "utf-8")
                b.write_text("".join(line for subject, line in target if subject not in deleted), "utf-8")
                subprocess.run([*command, "link", a, b, "-o", run], check=True, capture_output=True)
                links = {
                    tuple(line.split()[0:3:2]) for line in (run / "links.nt").read_text("utf-8").splitlines()
                }
                stated = json.loads((run / "run.json").read_text("utf-8"))["estimated_precision"] or 0
            yield (
                size,
                Counter(
                    links=len(links), right=len(links & true), true=len(true), stated=stated * len(links)
                ),
            )


def measures(counts: Counter) -> dict[str, float]:
    links = max(counts["links"], 1)
    shares = {
        "precision": counts["right"] / links,
        "stated": counts["stated"] / links,
        "recall": counts["right"] / max(counts["true"], 1),
    }
    return {name: round(share, 3) for name, share in shares.items()} | {
        "wrong": counts["links"] - counts["right"]
    }


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    totals: dict[str, Counter] = defaultdict(Counter)
    for task in map(Path, sys.argv[3:]):
        for size, counts in trials(shlex.split(sys.argv[1]), sys.argv[2], task):
            for group in (f"size {size}", task.name, "all"):
                totals[group].update(counts)
    result = {group: measures(totals[group]) for group in sorted(totals)}
    for group, figures in result.items():
        print(f"{group:28}", *(f"{name} {value}" for name, value in figures.items()), sep="  ")
    print(json.dumps(result))
