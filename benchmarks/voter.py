"""Let real language models vote in the cascade on TASK, and compare their answers with the reference.

FLAGS go to `linkavenger link`, and name the models. RUN keeps the replies, so a repeat asks nothing.
Accuracy is on the doubtful entities that the reference covers, and an answer is right if it is their match.
It is given beside that of the likeliest candidate of the local model, which shows how hard they are.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import click
import polars as pl

from benchmarks.score import read_pairs, score
from linkavenger.runs.stored import StoredRun


def linked(task: Path, folder: Path, title: str, *flags: str) -> StoredRun:
    inputs = [task / f"{side}.nt.gz" for side in ("source", "target")]
    call = [sys.executable, "-m", "linkavenger", "link", *inputs, "-o", folder, *flags]
    subprocess.run(call, check=True, stdout=subprocess.DEVNULL)
    click.echo(f"{title}: {score(task, folder / 'links.nt')}")
    return StoredRun.load(folder)


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.argument("task", type=click.Path(exists=True, path_type=Path))
@click.argument("run", type=click.Path(path_type=Path))
@click.argument("flags", nargs=-1, required=True)
def main(task: Path, run: Path, flags: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        pairs = linked(task, Path(scratch), "without votes").linkset.to_polars(None)
    likeliest = dict(pairs.sort("probability", "target").select("source", "target").iter_rows())
    linkset = linked(task, run, "with votes", *flags).linkset
    true = {f"{s[1:-1]} {t[1:-1]}" for s, t in read_pairs(task / "reference.nt.gz")}
    covered = {pair.split()[0] for pair in true}
    for voter in linkset.voters:
        votes = linkset.votes.filter(voter=voter.voter)
        asked = votes.filter(~pl.col("control"), pl.col("entity").is_in(covered))
        right = sum(f"{entity} {choice}" in true for entity, choice in asked["entity", "choice"].rows())
        local = sum(f"{entity} {likeliest[entity]}" in true for entity in asked["entity"])
        positions = dict(sorted(votes["position"].drop_nulls().value_counts().rows()))
        click.echo(f"{voter}\n{len(votes)} questions, {votes['error'].count()} errors, answers {positions}")
        click.echo(f"Of {len(asked)} doubtful entities, it found {right} matches, the local model {local}.")


if __name__ == "__main__":
    main()
