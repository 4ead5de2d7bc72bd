"""The made-up cases, each with one kind of trouble that catalogues have."""

import json
import subprocess
import sys

import pytest

from linkavenger import link
from tests.support import ROOT


def faults(case):
    expected = json.loads((case / "expected.json").read_text("utf-8"))
    linkset = link(*(next(case.glob(f"{side}.*")) for side in ("source", "target")))
    links, doubtful = (
        {(pair.source, pair.target) for pair in pairs} for pairs in (linkset.links, linkset.doubtful)
    )
    true, traps = ({tuple(pair) for pair in expected[key]} for key in ("must_link", "must_not_link"))
    tests = {
        "a trap is linked": links & traps,
        "wrong links": len(links - true) > expected["most_wrong"],
        "too few links": len(links & true) < expected["least_linked"] * len(true),
        "lost pairs": len(true - links - doubtful) > 0.02 * len(true),
    }
    return [f"{case.name}: {fault}" for fault, found in tests.items() if found]


@pytest.mark.parametrize("case", sorted((ROOT / "tests" / "cases").iterdir()), ids=lambda case: case.name)
def test_a_written_case_passes(case):
    assert faults(case) == []


@pytest.mark.parametrize(("maker", "count"), [("traps.py", 20), ("variations", 64)])
def test_the_generated_cases_pass(tmp_path, maker, count):
    subprocess.run([sys.executable, ROOT / "benchmarks" / maker, tmp_path, "7"], check=True)
    found = [faults(case) for case in tmp_path.iterdir()]
    assert (len(found), [fault for faults in found for fault in faults]) == (count, [])
