"""The authorities whose identifiers are known in all their spellings."""

import re
from typing import NamedTuple

from linkavenger.values.predicates import phrase


class Scheme(NamedTuple):
    """One authority's identifiers."""

    name: str
    called: str
    """A pattern for what stands before the number, in an IRI or a prefix, or in the name of a predicate."""
    shape: str = "0*([0-9]+)"
    """A pattern for the number in small letters, without spaces and idle hyphens. Its group counts."""
    checked_by: str = ""
    """The module of python-stdnum that knows its check digit."""
    identifies: bool = True
    """Whether a record that has one is the thing that it numbers. An article has its journal's ISSN."""


# `p214` and the like are Wikidata's properties; `de-588`, `ocolc` and `dlc` are MARC's organisation codes.
SCHEMES = (
    Scheme("doi", "doi|p356", r"(10\.[0-9]{4,9}/.+)"),
    Scheme("isbn", "e?isbn(?: ?-?1[03])?|p212|p957", "((?:97[89])?[0-9]{9}[0-9x])", "isbn"),
    Scheme("issn", "[ep]?issn|p236", "([0-9]{7}[0-9x])", "issn", identifies=False),
    Scheme("orcid", "orcid(?:id)?|p496", "([0-9]{15}[0-9x])", "isni"),
    Scheme("isni", "isni|p213", "([0-9]{15}[0-9x])", "isni"),
    Scheme("oclc", "oclc(?:num)?|ocolc|ocn|p243", "(?:ocm|ocn|on|ocl7)?0*([0-9]+)"),
    Scheme(
        "lccn",
        r"lccn|dlc|lcnaf|lcsh|naf|id\.loc\.gov/(?:authorities|rwo)|library of congress(?: authority)?|p244"
        r"|p1144",
        "([a-z]{0,3}[0-9]{8,10})",
    ),
    Scheme("viaf", "viaf(?:id)?|p214"),
    Scheme("gnd", "gnd(?:id)?|de-588|p227", "([0-9]{1,9}-?[0-9x])"),
    Scheme("wikidata", "wikidata(?:id)?|wd|qid", "(q[0-9]+)"),
    Scheme("geonames", "geo ?names?(?:id)?|p1566"),
    Scheme("ulan", "ulan(?:id)?|p245"),
    Scheme("aat", "aat|p1014"),
    Scheme("tgn", "tgn|p1667"),
    Scheme("bnf", "bnf|p268", "(?:cb|frbnf)?([0-9]{8})[0-9a-z]?"),
    Scheme("idref", "idref|p269", "([0-9]{8}[0-9x])"),
    Scheme("pmid", "pmid|pubmed|p698"),
    Scheme("ror", "ror|p6782", "(0[0-9a-z]{6}[0-9]{2})"),
    Scheme("lei", "lei|p1278", "([0-9a-z]{18}[0-9]{2})", "lei"),
)
NUMBER = "(?: (?:cluster|control|id|identifier|number|nummer|num|no|nr|code|uri|url|link))*"


def names_own_scheme(words: str) -> bool:
    """Whether a field is named after a scheme and nothing else: `orcidId`, but not `authorOrcid`."""
    return any(re.fullmatch(f"(?:{s.called}){NUMBER}", phrase(words)) for s in SCHEMES if s.identifies)
