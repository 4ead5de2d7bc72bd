"""Measure what verdicts earn with the reference as the reviewer, or with --latency the page's speed."""

import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
from score import read_pairs, score
from thin import thin

from linkavenger import link, refit
from linkavenger.publishing.results import current
from linkavenger.resolution.verdicts import Verdict
from linkavenger.review.cases import shown_pairs
from linkavenger.review.conflicts import Answer
from linkavenger.review.session import Review, Said

VERDICTS = 100
KEYS_A_SECOND = 5
# From the key going down to the frame after the next case is in place.
WATCH = """() => {
  window.waits = [];
  addEventListener("keydown", (event) => {
    const shown = () => document.querySelector("#case > [data-key]")?.dataset.key, before = shown();
    const look = () => shown() && shown() !== before
      ? setTimeout(() => waits.push(performance.now() - event.timeStamp)) : requestAnimationFrame(look);
    requestAnimationFrame(look);
  }, true);
}"""


def answer(task: Path, run: Path, at_random: bool) -> float:
    """Judged F1 after so many key presses. The reviewer is unsure where the task knows neither end."""
    true = {(a[1:-1], b[1:-1]) for a, b in read_pairs(task / "reference.nt.gz")}
    orphans = {x[1:-1] for x in (task / "orphans.txt").read_text().split()}
    review, matched, visited = Review(run, "the reference"), {end for pair in true for end in pair}, set()
    anyone = sorted(set(review.stored.linkset.table["source_id"]))
    random.Random(0).shuffle(anyone)
    for _ in range(VERDICTS):
        now = review.snapshot()
        waiting = anyone if at_random else now.cases.filter("open")["entity"]
        if (entity := next((entity for entity in waiting if entity not in visited), None)) is None:
            break
        visited.add(entity)
        pairs = now.run.linkset.named(shown_pairs(now.run.linkset, entity))
        iri, shown = pairs["source"][0], pairs["target"].to_list()
        if matches := [other for other in shown if (iri, other) in true]:
            said = Said(iri, matches[0], Verdict.ACCEPT)
        elif iri in orphans or iri in matched:  # the reviewer does not search for a match that is not shown
            said = Said(iri, None, Verdict.REJECT)
        elif shown[0] in orphans or shown[0] in matched:
            said = Said(iri, shown[0], Verdict.REJECT)
        else:
            said = Said(iri, None, Verdict.UNSURE)
        review.decide([said], answer=Answer.OVERRULE)
    return judged(task, run)


def judged(task: Path, run: Path) -> float:
    current(run)
    return score(task, run / "links.nt")["judged"]["f1"]


def gains(task: Path, scratch: Path, salt: str) -> list[float]:
    thin(task, scratch, 0.67, salt)
    run, other = scratch / "run", scratch / "random"
    link(scratch / "source.nt.gz", scratch / "target.nt.gz", output=run)
    before = judged(scratch, run)
    answer(scratch, shutil.copytree(run, other), True)
    queued = answer(scratch, run, False)
    for folder in run, other:
        refit(folder).apply()
    return [before, queued, judged(scratch, run), judged(scratch, other)]


def latency(task: Path, run: Path) -> dict[str, float]:
    """In a browser, from each key to the next case, and from the last key until all is saved and counted."""
    from playwright.sync_api import sync_playwright

    link(task / "source.nt.gz", task / "target.nt.gz", output=run)
    call, start = [sys.executable, "-m", "linkavenger", "review", str(run)], time.perf_counter()
    with subprocess.Popen(call, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(server.stdout.readline().split()[-1])
        page.wait_for_selector("#case > [data-key]")
        opening = time.perf_counter() - start
        page.evaluate(WATCH)
        for _ in range(VERDICTS):
            time.sleep(1 / KEYS_A_SECOND)
            page.keyboard.press("n")
        start = time.perf_counter()
        page.wait_for_selector(f"#counts :text('{VERDICTS} verdicts')")
        counted, waits = time.perf_counter() - start, page.evaluate("waits")
        server.terminate()
    found = {"median ms": statistics.median(waits), "slowest ms": max(waits), "counted ms": 1000 * counted}
    return {
        name: round(value) for name, value in (found | {"keys": len(waits), "opening s": opening}).items()
    }


@click.command(help=__doc__)
@click.argument("tasks", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--latency", "timed", is_flag=True)
@click.option("--salt", default="1", help="For the thinning.")
def main(tasks: tuple[Path, ...], timed: bool, salt: str):
    rows = {}
    for task in tasks:
        with tempfile.TemporaryDirectory() as scratch:
            if timed:
                click.echo(json.dumps(latency(task, Path(scratch, "run"))))
            else:
                rows[task.name] = gains(task, Path(scratch), salt)
    if rows:
        click.echo("| task | no verdicts | the queue | and a refit | random cases and a refit |")
        click.echo("|---|---|---|---|---|")
        for name, row in (
            rows | {"mean": list(map(statistics.mean, zip(*rows.values(), strict=True)))}
        ).items():
            click.echo(f"| {name} | {' | '.join(f'{f1:.3f}' for f1 in row)} |")


if __name__ == "__main__":
    main()
