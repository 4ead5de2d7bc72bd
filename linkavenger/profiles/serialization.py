"""An entity as one line of text, for embedders and language models."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from linkavenger.profiles.profile import Records
from linkavenger.values.roles import Role

RECORD_LIMIT = 400  # tokens of one record: more slows a model, and seldom changes its answer
VALUES = 8  # of one field
LETTERS = 600  # of one value
# Brackets mark fields and answers, and angle brackets a model's own control tokens.
HARMLESS = str.maketrans("[]<>", "()‹›")
TOKEN = re.compile(r" ?[a-z]{1,3}|.", re.DOTALL)


class Fact(NamedTuple):
    """One value, under a readable name."""

    field: str
    text: str


def harmless(text: str) -> str:
    """The text on one line, with nothing that could pass for the structure of a prompt."""
    return " ".join(text.translate(HARMLESS).split())


def tokens(text: str) -> int:
    """More tokens than a model's tokenizer makes of real text: three letters, or any other byte."""
    return len(TOKEN.findall(text)) + len(text.encode()) - len(text)


def facts(side: Records, entities: Iterable[int], own_text: bool = False) -> dict[int, list[Fact]]:
    """What is known of each entity, the most telling first.

    With `own_text`, an entity that has text of its own is given without references and numbers.
    """
    found: dict[int, list[Fact]] = {int(entity): [] for entity in entities}
    telling = pl.col("weight") + 2 * (pl.col("role") == Role.NAME) + (pl.col("role") != Role.OTHER) / 2
    fields = side.fields.select("role", "weight", telling=telling).with_row_index("field")
    values = side.values.filter(pl.col("entity").is_in(list(found)), pl.col("text") != "").join(
        fields, on="field"
    )
    if own_text:
        own = pl.col("iri").is_null() & pl.col("low").is_null() & (pl.col("weight") > 0)
        values = values.filter(own | ~own.any().over("entity"))
    values = values.sort("entity", "field", "text").with_columns(
        nth=pl.int_range(pl.len()).over("entity", "field")
    )
    values = values.filter(pl.col("nth") < VALUES).sort(
        "entity", pl.col("nth") / 4 - pl.col("telling"), "field", "nth"
    )
    names = [_readable(words) for words in side.fields["words"]]
    for entity, field, text in values.select("entity", "field", pl.col("text").str.head(LETTERS)).iter_rows():
        found[entity].append(Fact(names[field], harmless(text)))
    return found


def serialize(known: list[Fact], budget: int, with_fields: bool) -> str:
    """`[COL] field [VAL] value ...`, or the values alone, in at most `budget` tokens.

    The least telling facts go first. The one that does not fit whole is cut to the room that is left.
    """
    parts = []
    for field, text in known:
        head = f"[COL] {field} [VAL] " if with_fields else ""
        room, fitting = budget - tokens(head) - 1, text
        while fitting and (size := tokens(fitting)) > room:
            fitting = fitting[: max(0, len(fitting) * room // size)]
        if fitting:
            parts.append(head + fitting)
            budget = room - tokens(fitting)
        if fitting != text:
            break
    return (" " if with_fields else "; ").join(parts)


def _readable(words: str) -> str:
    """`P102_has_title` reads as `has title`, and `birthPlace` as `birth place`."""
    names = (re.sub(r"^[A-Z]\d+i?_", "", step) for step in words.split("/")[-2:])
    return harmless(" / ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower() for name in names))[:60]
