"""What a predicate's name says, word by word."""

import re
from functools import cache

from anyascii import anyascii

from linkavenger.namespaces import EQUATING

OWN_NAME, OWN_IRI = "IRI-name", "IRI"  # the fields that hold what an entity's own IRI says

SHORTENED = "shortened"  # the last step of a field that holds names less their qualifiers
NAME = r"(?:names?|naam|nom|nombre|nome|navn|namn|nazwa|nazev|nimi|bezeichnung|benennung|denomination)"
TITLE = r"(?:titles?|titel|titre|titulo|titolo|tytul)"
NAMING = (  # best first
    *("pref ?label", "authoritative label", "labels?", NAME, TITLE, "main ?title", "heading", "literal form"),
    rf"(?:pref|preferred|official|legal|display|primary) ?(?:{NAME}|{TITLE}|label|term)",
    "full ?name",
)
# What may follow without changing the meaning: `preferredNameForThePerson`, `titleProper`, `label_en`.
ADDITION = (
    r"(?: (?:of|for|in) .*| (?:proper|text|string|value|full|display|eng|ger|fre|[0-9]+|(?!id|no)[a-z]{2}))*"
)
OTHER_NAME = (
    rf"(?:alt|alternate|alternative|variant|other|hidden|parallel|original) ?(?:{NAME}|{TITLE}|label)"
)
ANOTHER = (
    rf"(?:{OTHER_NAME}{ADDITION}|alternative|alias(?:es)?|(?:exact |related )?synonyms?|iao 0000118)"
    "(?:/literal form)?"
)
IDENTIFIER = (
    r"(?:\w+ )?(?:identifiers?|identified by|ids?|(?:close|exact) match|same ?as)(?:/(?:value|label))?"
)


@cache
def phrase(words: str) -> str:
    """A field's name in small letters with spaces, less what only makes it a predicate.

    >>> phrase("P102_has_title/VIAFClusterID"), phrase("studiedSince"), phrase("décès")
    ('title/viaf cluster id', 'studied since', 'deces')
    """
    spaced = re.sub(
        r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[^A-Za-z0-9/]+", " ", anyascii(words)
    )
    return re.sub(r"(?:^|(?<=/))(?:[a-z][0-9]+i? (?=\w))?(?:has )?", "", spaced.strip().lower())


def says(words: str, pattern: str) -> bool:
    """Whether a field's name has the pattern as whole words."""
    return bool(re.search(rf"\b(?:{pattern})\b", phrase(words)))


@cache
def naming_rank(step: str) -> int | None:
    """How good a label the predicate of this local name gives, from 0, or None if it gives no name."""
    return next((k for k, noun in enumerate(NAMING) if re.fullmatch(noun + ADDITION, phrase(step))), None)


def gives_name(path: str, words: str) -> bool:
    """Whether a field holds what the entity itself is called."""
    return path == OWN_NAME or all(naming_rank(step) is not None for step in words.split("/"))


def gives_any_name(path: str, words: str) -> bool:
    """The same, or another name for it."""
    return (
        gives_name(path, words)
        or path.endswith(f" {SHORTENED}")
        or bool(re.fullmatch(ANOTHER, phrase(words)))
    )


def gives_identifier(path: str, words: str) -> bool:
    """Whether a field is meant for identifiers of any scheme."""
    return path in (*EQUATING, OWN_IRI) or bool(re.fullmatch(IDENTIFIER, phrase(words)))
