"""Run `COMMAND link` on small cases, and compare with each one's expected.json.

    python benchmarks/check.py COMMAND CASE_DIR...

`must_link` lists every true pair. A case passes if no pair of `must_not_link` is linked, there are at most
`most_wrong` wrong links, the share `least_linked` of the true pairs is linked, and at
most 2% of them are neither linked nor doubtful. Sending a trap to review is always allowed.
"""

import csv
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path


def check(command: list[str], case: Path, run: Path) -> tuple[bool, str]:
    expected = json.loads((case / "expected.json").read_text("utf-8"))
    sides = [next(case.glob(f"{side}.*")) for side in ("source", "target")]
    done = subprocess.run(
        [*command, "link", *sides, "-o", run, *expected["flags"]], capture_output=True, text=True
    )
    if done.returncode:
        return False, f"exit {done.returncode}: {done.stderr.strip()[-200:]}"
    triples = map(str.split, (run / "links.nt").read_text("utf-8").splitlines())
    links = {(triple[0][1:-1], triple[2][1:-1]) for triple in triples if triple}
    with (run / "review.csv").open(encoding="utf-8-sig", newline="") as file:
        doubtful = {(row["source"], row["target"]) for row in csv.DictReader(file)}
    true, traps = ({tuple(pair) for pair in expected[key]} for key in ("must_link", "must_not_link"))
    right, wrong, lost = links & true, links - true, true - links - doubtful
    holds = (
        not wrong & traps
        and len(wrong) <= expected["most_wrong"]
        and len(right) >= expected["least_linked"] * len(true)
        and len(lost) <= 0.02 * len(true)
    )
    return holds, f"{len(right)} of {len(true)} linked, {len(lost)} lost, {len(wrong)} wrong"


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    cases, passed = [Path(path) for path in sys.argv[2:]], 0
    for case in cases:
        with tempfile.TemporaryDirectory() as scratch:
            holds, counts = check(shlex.split(sys.argv[1]), case, Path(scratch) / "run")
        passed += holds
        print(f"{'pass' if holds else 'FAIL'}  {case.name:26} {counts}", flush=True)
    print(f"{passed} of {len(cases)} pass")
    sys.exit(passed < len(cases))
