"""Time the same small jobs in stores of two sizes: `python -m benchmarks.endpoints FOLDER [SERVER...]`.

The servers are those of the tests. A query that goes through the whole store shows as a ratio near ten.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import polars as pl

from linkavenger.sources import Fetching, Reading, read
from linkavenger.sources.endpoint import Endpoint
from linkavenger.sources.neighbourhood import neighbourhood
from tests.servers import KINDS, store_of

SIZES = 500_000, 5_000_000
BASE, TYPE = "http://big.example/", "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
ROUNDS = 5


def write(file: Path, statements: int) -> None:
    """People of five statements each, one of which comes from an event that points at them."""
    with file.open("w") as out:
        for k in range(statements // 5):
            person = f"<{BASE}p{k}>"
            out.write(
                f'{person} {TYPE} <{BASE}Person> .\n{person} <{BASE}name> "Person {k}" .\n'
                f'{person} <{BASE}born> "{1700 + k % 300}" .\n{person} <{BASE}town> <{BASE}t{k % 1000}> .\n'
                f"<{BASE}e{k}> <{BASE}about> {person} .\n"
            )


def seconds(job: Callable[[int], object]) -> float:
    """The median, after two rounds that warm the server."""
    times = []
    for turn in range(ROUNDS + 2):
        start = time.perf_counter()
        job(turn)
        times.append(time.perf_counter() - start)
    return median(times[2:])


def measure(url: str) -> dict[str, float]:
    def describe(turn: int) -> None:
        some = pl.Series([f"{BASE}p{k * 499 + turn}" for k in range(200)])
        assert len(neighbourhood(Endpoint(url, Reading(), Fetching()), some)) == 1000

    return {
        "describe 200": seconds(describe),
        "inspect's sample": seconds(lambda _: read(url, Reading(limit=200))),
        "inspect's counts": seconds(lambda _: Endpoint(url, Reading(), Fetching()).classes()),
    }


if __name__ == "__main__":
    for kind in sys.argv[2:] or KINDS:
        found = []
        for size in SIZES:
            with tempfile.TemporaryDirectory(dir=sys.argv[1]) as name:
                write(file := Path(name).resolve() / "data.nt", size)
                with store_of(kind, file.parent, {"": file}) as url:
                    found.append(measure(url))
        for job, small in found[0].items():
            large = found[1][job]
            print(f"{kind:10}{job:20}{small:8.2f} s{large:8.2f} s{large / small:6.1f} times", flush=True)
