"""SELECT prompts with their answers, from a stored run and what is known to be true of it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from linkavenger.cache import key_of
from linkavenger.ensemble.ballots import NONE, Question
from linkavenger.ensemble.panel import shuffled
from linkavenger.ensemble.planning import SURE
from linkavenger.ensemble.prompts import Prompts, position, room_for
from linkavenger.errors import SourceError
from linkavenger.evaluation.references import read_reference
from linkavenger.progress import LOG
from linkavenger.resolution.pairs import REVIEWER
from linkavenger.resolution.verdicts import SIDES
from linkavenger.runs.stored import StoredRun
from linkavenger.settings import Settings

MATCHED, UNMATCHED, SHUFFLES = 300, 100, 3  # the paper's numbers, for each pair of sources
PROBABILITY, TRUE = pl.col("probability"), pl.col("true")


@dataclass(frozen=True)
class Example:
    """One prompt. An entity has `SHUFFLES` of them."""

    entity: str
    options: tuple[str, ...]
    prompt: str
    answer: int
    """The place of the match among the options, from 1, or 0 for none."""


def given_links(run: StoredRun, file: Path) -> pl.DataFrame:
    """The links of a file, in either direction, whose ends are entities of the run."""
    stated = read_reference(file).same
    links = run.linkset.located(pl.DataFrame(list(stated), SIDES, orient="row")).select(SIDES)
    if links.is_empty():
        raise SourceError(f"No link in {file} joins an entity of the source to one of the target.")
    if lost := stated - {(min(pair), max(pair)) for pair in links.iter_rows()}:
        LOG.warning(
            f"Note: {len(lost):,} of the {len(stated):,} links in {file} have an end that is not in the "
            f"sources, such as {' = '.join(min(lost))}. They are left out."
        )
    return links


def surest_links(run: StoredRun) -> pl.DataFrame:
    """What a run can vouch for: the links that a reviewer accepted, and those that it is sure of."""
    return run.linkset.to_polars().filter(PROBABILITY >= SURE).select(SIDES)


def examples_of(run: StoredRun, links: pl.DataFrame, settings: Settings) -> list[Example]:
    """Entities with their match among the candidates, and others without, each in several orders."""
    sides = [run.records(side) for side in SIDES]
    names = [side.entities["iri"] for side in sides]
    pairs = run.linkset.named(run.linkset.table).join(links.with_columns(true=True), on=SIDES, how="left")
    pairs = pairs.with_columns(
        TRUE.fill_null(False), linked=pl.col("source").is_in(links["source"].implode())
    )
    questions = _questions(pairs.with_columns(reviewed=pl.col("decided_by") == REVIEWER), settings.top_n)
    prompts, room = Prompts(sides[0], sides[1], settings), room_for(settings.llm_context)
    prompts.load(questions)
    return [
        Example(
            names[0][q.entity],
            tuple(names[1].gather(list(q.options))),
            prompts.select(q, room),
            position(q, q.expected),
        )
        for q in (shuffled(question, names, turn) for question in questions for turn in range(SHUFFLES))
    ]


def _questions(pairs: pl.DataFrame, width: int) -> list[Question]:
    """Links are seldom complete, so an entity without one is "none" only if the local model agrees."""
    ranked = pairs.sort("source_id", -PROBABILITY, -pl.col("model_odds"), "target_id")
    views = ranked.group_by("source_id", maintain_order=True).agg(
        pl.col("source", "linked").first(),
        pl.col("reviewed").any(),
        rivals=pl.col("target_id").filter(~TRUE).head(width),
        match=pl.col("target_id").filter(TRUE).first(),
        best=PROBABILITY.max(),
    )
    draw = pl.Series([key_of(iri) for iri in views["source"]], dtype=pl.String)
    views = views.sort(~pl.col("reviewed"), pl.lit(draw)).filter(pl.col("rivals").list.len() > 0)
    known = views.drop_nulls("match")
    wanted = min(UNMATCHED, len(known) * UNMATCHED // MATCHED)
    absent = views.filter(~pl.col("linked"), pl.col("best") <= 1 - SURE).head(wanted // 2)
    # A match taken off its list leaves the hardest kind of "none".
    withheld = known.tail(min(wanted - len(absent), len(known) * UNMATCHED // (MATCHED + UNMATCHED)))
    matched = known.head(min(MATCHED, len(known) - len(withheld)))
    return [
        *(
            Question(entity, (match, *rivals[: width - 1]), match)
            for entity, match, rivals in matched.select("source_id", "match", "rivals").iter_rows()
        ),
        *(
            Question(entity, tuple(rivals), NONE)
            for entity, rivals in pl.concat([absent, withheld]).select("source_id", "rivals").iter_rows()
        ),
    ]


def write_examples(path: Path, splits: dict[str, Sequence[Example]]) -> None:
    """JSON Lines in the conversational prompt-completion form that trainers take."""
    with path.open("w", encoding="utf-8") as file:
        for split, examples in splits.items():
            for example in examples:
                line = {
                    "prompt": [{"role": "user", "content": example.prompt}],
                    "completion": [{"role": "assistant", "content": f"[{example.answer}]"}],
                    "entity": example.entity,
                    "split": split,
                }
                file.write(json.dumps(line, ensure_ascii=False) + "\n")
