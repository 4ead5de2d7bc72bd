"""Compare the links from a shortlist with those from the whole target.

    python benchmarks/shortlist.py TASK...

Real tasks are too small to be shortlisted, so it is forced on their first 500 source entities, with a
sample of 2,000.
"""

import json
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from score import score

from linkavenger import Settings, link
from linkavenger.shortlist import target

SOURCE, SAMPLE = 500, 2000


def linked(task: Path, run: Path) -> tuple[set[str], str]:
    about = json.loads((task / "task.json").read_text()) if (task / "task.json").exists() else {}
    settings = Settings(limit=SOURCE, **{key: about[key] for key in about if key.endswith("_class")})
    linkset = link(task / "source.nt.gz", task / "target.nt.gz", settings, output=run)
    links = set((run / "links.nt").read_text().splitlines())
    wrong = score(task, run / "links.nt")["judged"]["wrong"]
    return links, f"{linkset.target_entities:,} | {len(links)} | {wrong}"


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print("| task | entities | links | wrong | shortlisted | links | wrong | lost | gained |")
    for task in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as scratch:
            whole, first = linked(task, Path(scratch, "whole"))
            with patch.multiple(target, LARGE=0, LARGER=0, SAMPLE=SAMPLE, SHARE=0.5):
                short, second = linked(task, Path(scratch, "short"))
        print(
            f"| {task.name} | {first} | {second} | {len(whole - short)} | {len(short - whole)} |", flush=True
        )
