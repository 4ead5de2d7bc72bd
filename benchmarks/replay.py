"""Replay recorded answers of real language models through linkavenger's own voting code.

VOTES holds TASK.jsonl.gz for each task in TASKS: a line for each answer, with the model, the query,
its candidates and the candidate chosen. The recorded lists and the recorded query side are used.
"""

import gzip
import json
import random
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import polars as pl
from score import SAME_AS, score

from linkavenger import Settings, scoring
from linkavenger.blocking.lexical import lexical_blocker
from linkavenger.ensemble.ballots import NONE, Question, Vote
from linkavenger.ensemble.panel import Panel, as_table, consult
from linkavenger.ensemble.planning import Agenda
from linkavenger.profiles.profile import build_profiles
from linkavenger.profiles.scope import choose
from linkavenger.progress import Steps, unwatched
from linkavenger.resolution.resolve import resolve
from linkavenger.sources import read

LLAMA, QWEN = "llama3.1:8b", "qwen2.5:32b"  # the two that answered every query
ALONE = {"llm_budget": 1, "top_k": 10}
SETUPS = {
    "local model": {"llm": [LLAMA], "llm_budget": 0},
    "cascade: Llama, Qwen": {"llm": [LLAMA, QWEN]},
    "cascade: Llama, Qwen as judge": {"llm": [LLAMA], "judge": QWEN},
    "cascade: Qwen": {"llm": [QWEN]},
    "cascade: Llama": {"llm": [LLAMA]},
    "cascade: a random voter": {"llm": ["random"]},
    "cascade: always [1]": {"llm": ["first"]},
    "majority: Llama": {"llm": [LLAMA], "voting": "majority", **ALONE},
    "majority: Qwen": {"llm": [QWEN], "voting": "majority", **ALONE},
    "majority: Llama, Qwen": {"llm": [LLAMA, QWEN], "voting": "majority", **ALONE},
    "weighted: Llama, Qwen": {"llm": [LLAMA, QWEN], "voting": "weighted", **ALONE},
    "hybrid: Llama, Qwen; Qwen as judge": {"llm": [LLAMA, QWEN], "judge": QWEN, "voting": "hybrid", **ALONE},
}


@dataclass
class RuleVoter:
    """A voter that follows a rule."""

    name: str
    choose: Callable[[Question], int | None]

    def vote(self, questions: Sequence[Question]) -> list[Vote]:
        return [Vote(self.name, question, self.choose(question)) for question in questions]


class Replay:
    """One task with its recordings."""

    def __init__(self, task: Path, recordings: Path) -> None:
        with gzip.open(recordings, "rt") as lines:
            rows = [row for row in map(json.loads, lines) if row["model"] in (LLAMA, QWEN)]
        sides = [read(task / f"{side}.nt.gz") for side in ("source", "target")]
        self.task, self.turned = task, rows[0]["query"] not in sides[0].frame["subject"]
        self.profiles = build_profiles(choose(*(sides[::-1] if self.turned else sides), Settings()))
        self.blocker, self.scores = lexical_blocker(self.profiles), {}
        self.names = [side.entities["iri"] for side in (self.profiles.source, self.profiles.target)]
        ours, theirs = ({iri: k for k, iri in enumerate(names)} for names in self.names)
        answers, lists = defaultdict(dict), {}
        for row in rows:
            if row["query"] in ours:
                entity = ours[row["query"]]
                lists[entity] = [theirs[iri] for iri in row["candidates"] if iri in theirs]
                answers[row["model"]][entity] = theirs.get(row["answer"], NONE) if row["parsed"] else None
        self.lists = pl.DataFrame(
            [(e, o) for e, options in lists.items() for o in options], ["entity", "option"], orient="row"
        )
        self.rules = {name: lambda q, said=said: said.get(q.entity) for name, said in answers.items()}
        self.rules["random"] = lambda q: random.Random(q.entity).choice([NONE, *q.options])
        self.rules["first"] = lambda q: q.options[0]

    def measure(self, settings: Settings) -> tuple[float, float, int]:
        """Strict F1, judged F1 and the number of calls."""
        top_k = settings.top_k or 0
        if top_k not in self.scores:
            self.scores[top_k] = scoring.score(
                self.profiles,
                [self.blocker],
                Settings(cardinality="1:1", top_k=settings.top_k),
                Steps(unwatched),
            ).scores
        pairs = as_table(self.scores[top_k], self.profiles.target.vectors)
        listed = self.lists.join(pairs, on=["entity", "option"], how="left").fill_null(0)
        voter = {name: RuleVoter(name, rule) for name, rule in self.rules.items()}
        panel = Panel([voter[name] for name in settings.llm], voter.get(settings.judge))
        result = consult(
            self.scores[top_k], Agenda(pairs, listed, can_withhold=False), panel, settings, self.names
        )
        links = [
            link[1::-1] if self.turned else link[:2]
            for link in resolve(self.profiles, result, settings).links
        ]
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "links.nt")
            file.write_text("".join(f"<{a}> {SAME_AS} <{b}> .\n" for a, b in links), encoding="utf-8")
            measured = score(self.task, file)
        return measured["strict"]["f1"], measured["judged"]["f1"], len(result.votes)


@click.command(help=__doc__)
@click.argument("tasks", type=click.Path(exists=True, path_type=Path))
@click.argument("votes", type=click.Path(exists=True, path_type=Path))
def main(tasks: Path, votes: Path):
    replays = [Replay(tasks / file.name.split(".")[0], file) for file in sorted(votes.glob("*.jsonl.gz"))]
    click.echo("| voting | strict F1 | judged F1 | calls |\n|---|---|---|---|")
    for name, values in SETUPS.items():
        strict, judged, calls = zip(*(replay.measure(Settings(**values)) for replay in replays), strict=True)
        click.echo(
            f"| {name} | {statistics.mean(strict):.4f} | {statistics.mean(judged):.4f} | {sum(calls):,} |"
        )


if __name__ == "__main__":
    main()
