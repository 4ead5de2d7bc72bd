"""The forms of a name to search under, from the likeliest to the loosest."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from enum import StrEnum

import polars as pl

from linkavenger.profiles.profile import Records
from linkavenger.values.roles import Role

LETTERS = 200  # of a name that are sent
PERSONAL = 4  # words up to which a name may be a person's
KEY_WORDS = 3  # of each half of a long title
YEAR = r"(?:(?:ca|b|d|fl|born|died|active|approximately)\.? ?)?\d{3,4}\??"
DATES = rf"(?i)(?:,? ?\([^()]*\)|,? {YEAR} ?[-–] ?(?:{YEAR})?|, ?-?{YEAR})[., ]*$"
OTHER_NAME = r"(?i)^(alt ?label|alternat|variant)"
PARTS = r"(?i)^(given|first|fore)[ _]?name$", r"(?i)^(family|last|sur)[ _]?name$"


class Form(StrEnum):
    """In the order of asking. An entity is searched under the next only while it has no sure match."""

    PLAIN = "the plain name"
    HEADING = "the name as a heading"
    OTHER = "another name"
    INITIAL = "the last name with an initial"
    END = "the end of the name"
    START = "the start of the name"

    @property
    def is_loose(self) -> bool:
        """Whether most of what it finds will be strangers."""
        return self in (Form.INITIAL, Form.END, Form.START)


def words(text: str) -> list[str]:
    """Without anything that a text index could take for an operator."""
    return [
        word for word in re.split(r"[\s!-/:-@\[-`{-~\u2010-\u205e«»]+", text) if any(map(str.isalnum, word))
    ]


def plain(name: str) -> str:
    """In natural order, without a catalogue's dates, qualifiers and punctuation.

    >>> plain("Lee, Dick, 1956-"), plain("Eliot, T. S. (Thomas Stearns), 1888-1965."), plain("Apollo 13 /")
    ('Dick Lee', 'T. S. Eliot', 'Apollo 13')
    """
    bare = _undated(name)
    parts = [part.strip() for part in bare.split(",")]
    is_heading = len(parts) in (2, 3) and len(words(" ".join(parts[:2]))) <= PERSONAL + 1
    return f"{parts[1]} {parts[0]}".strip() if is_heading else bare


def forms_of(side: Records) -> dict[str, dict[Form, str]]:
    """For each entity's IRI, the distinct texts to search for. Only its own names are used."""
    names = names_of(side)
    frequency = Counter(word.lower() for found in names.values() for word in set(words(found[0])))
    return {iri: _forms(found, frequency) for iri, found in names.items()}


def _undated(name: str) -> str:
    bare = name = " ".join(name[:LETTERS].split())
    for _ in range(2):
        bare = re.sub(DATES, "", bare)
    return re.sub(r"(?:[\s,;:/]|(?<=\w\w)\.)+$", "", bare) or name


def _forms(names: list[str], frequency: Mapping[str, int]) -> dict[Form, str]:
    name = plain(names[0])
    parts, others = words(name), [other for other in map(plain, names[1:]) if other != name]
    found = {Form.PLAIN: name, Form.HEADING: _undated(names[0]), Form.OTHER: "".join(others[:1])}
    if 2 <= len(parts) <= PERSONAL:
        heading = (
            found[Form.HEADING] if "," in found[Form.HEADING] else "{2}, {0}".format(*name.rpartition(" "))
        )
        found |= {Form.HEADING: heading.strip(", "), Form.INITIAL: f"{parts[0][0]}. {parts[-1]}"}
        found |= {
            form: word for form, word in ((Form.END, parts[-1]), (Form.START, parts[0])) if len(word) > 2
        }
    elif len(parts) > PERSONAL:
        for form, half in ((Form.END, parts[len(parts) // 2 :]), (Form.START, parts[: len(parts) // 2])):
            rarest = sorted(half, key=lambda word: (len(word) < 4, frequency.get(word.lower(), 0)))[
                :KEY_WORDS
            ]
            found[form] = " ".join(word for word in half if word in rarest)
    first = {text: form for form, text in reversed(found.items()) if words(text)}
    return {form: text for text, form in first.items()}


def names_of(side: Records) -> dict[str, list[str]]:
    """An entity's label, or else its given and family name; and then its other names."""
    fields = side.fields.with_row_index("field")

    def values(test: pl.Expr) -> dict[int, list[str]]:
        rows, found = (
            side.values.join(fields.filter(test), on="field", maintain_order="left"),
            defaultdict(list),
        )
        for entity, text in rows.filter(pl.col("iri").is_null()).select("entity", "text").iter_rows():
            found[entity].append(text)
        return found

    given, family = (values(pl.col("words").str.contains(part)) for part in PARTS)
    others = values((pl.col("role") == Role.NAME) | pl.col("words").str.contains(OTHER_NAME))
    names = {}
    for k, (iri, label, named) in enumerate(side.entities.select("iri", "label", "named").iter_rows()):
        joined = " ".join(given[k][:1] + family[k][:1])
        if name := (label if named else joined or label):
            names[iri] = [name, *others[k], *filter(None, [joined])]
    return names
