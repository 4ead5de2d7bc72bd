"""Narrow an entity's candidates to the options that voters are shown."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import polars as pl

from linkavenger.ensemble import replies
from linkavenger.ensemble.ballots import Question
from linkavenger.ensemble.prompts import SHORT_REPLY, Prompts, answer_schema
from linkavenger.llm.model import Failure, Model, Request
from linkavenger.settings import Settings

BY_MODEL = ("compare", "match", "hybrid")
YES_OR_NO = {"type": "string", "enum": ["yes", "no"]}
EITHER = range(1, 3)


def listed(pairs: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """The pairs (entity, option, similarity, probability) that survive before any model is asked."""
    top_k = settings.top_k or settings.top_n

    def rank(by: str, within: str) -> pl.Expr:
        return pl.col(by).rank("ordinal", descending=True).over(within)

    rules = {
        "model": rank("probability", "entity") <= settings.top_n,
        "cosine": rank("similarity", "entity") <= settings.top_n,
        "reciprocal": (rank("similarity", "entity") <= top_k) & (rank("similarity", "option") <= top_k),
    }
    return pairs.filter(rules.get(settings.refinement, rank("similarity", "entity") <= top_k))


def refine(questions: Sequence[Question], model: Model, prompts: Prompts) -> list[Question]:
    """Let a model rank or filter the options. A call that fails never costs an option its place."""
    strategy, top_n = prompts.settings.refinement, prompts.settings.top_n
    if strategy not in BY_MODEL:
        return list(questions)
    score = _wins(questions, model, prompts) if strategy == "compare" else _yes(questions, model, prompts)
    refined = []
    for q in questions:
        ranked = sorted(q.options, key=lambda option: -score[q.entity, option])
        kept = [option for option in ranked if strategy == "compare" or score[q.entity, option] > 0.5]
        kept = kept if strategy == "match" else kept[:top_n]
        refined.append(replace(q, options=tuple(option for option in q.options if option in kept)))
    return refined


def _yes(questions: Sequence[Question], model: Model, prompts: Prompts) -> dict[tuple[int, int], float]:
    pairs = [(q.entity, option) for q in questions for option in q.options]
    requests = [
        Request(partial(prompts.match, Question(e, (o,))), YES_OR_NO, SHORT_REPLY, replies.yes)
        for e, o in pairs
    ]
    return {
        pair: 1 if isinstance(p, Failure) else p for pair, p in zip(pairs, model.ask(requests), strict=True)
    }


def _wins(questions: Sequence[Question], model: Model, prompts: Prompts) -> dict[tuple[int, int], float]:
    duels = [Question(q.entity, two) for q in questions for two in combinations(q.options, 2)]
    read = partial(replies.number, allowed=EITHER)
    requests = [
        Request(partial(prompts.compare, duel), answer_schema(EITHER), SHORT_REPLY, read) for duel in duels
    ]
    wins: Counter[tuple[int, int]] = Counter()
    for duel, answer in zip(duels, model.ask(requests), strict=True):
        winners = duel.options if isinstance(answer, Failure) else [duel.options[answer - 1]]
        wins.update((duel.entity, option) for option in winners)
    return {(q.entity, option): wins[q.entity, option] for q in questions for option in q.options}
