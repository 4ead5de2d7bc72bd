"""Records that their source has withdrawn, and what it has put in their place."""

import polars as pl

from linkavenger.namespaces import OBO, OWL, TYPE

DCT, MADS = "http://purl.org/dc/terms/", "http://www.loc.gov/mads/rdf/v1#"
REPLACED_BY = [
    DCT + "isReplacedBy",
    MADS + "useInstead",
    "http://schema.org/supersededBy",
    "https://schema.org/supersededBy",
    "http://purl.obolibrary.org/obo/IAO_0100001",  # term replaced by
]
REPLACES = DCT + "replaces"
CLASSES = [
    MADS + "DeprecatedAuthority",
    "http://vocab.getty.edu/ontology#ObsoleteSubject",
    OBO + "ObsoleteClass",
    OWL + "DeprecatedClass",
]
STATUS = [
    "http://www.w3.org/ns/adms#status",
    "http://publications.europa.eu/ontology/euvoc#status",
    "http://purl.org/iso25964/skos-thes#status",
    "http://www.w3.org/2003/06/sw-vocab-status/ns#term_status",
    "http://purl.org/linked-data/registry#status",
]
ENDED = r"(?i)(?:^|[/#]|status)(?:deprecated|withdrawn|obsolete|retired|superseded)$"
CHAIN = 20  # replacements of replacements that are followed

SUBJECT, PREDICATE, OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")


def withdrawals(frame: pl.DataFrame) -> pl.DataFrame:
    """old, new: each withdrawn IRI, with each current one that takes its place or else with null."""
    stated = frame.filter(PREDICATE.is_in([*REPLACED_BY, REPLACES, OWL + "deprecated", *STATUS]))
    moves = (
        pl.concat(
            [
                stated.filter(PREDICATE.is_in(REPLACED_BY), ~pl.col("literal")).select(
                    old=SUBJECT, new=OBJECT
                ),
                stated.filter(PREDICATE == REPLACES, ~pl.col("literal")).select(old=OBJECT, new=SUBJECT),
            ]
        )
        .filter(pl.col("old") != pl.col("new"))
        .unique()
    )
    flagged = stated.filter(
        ((PREDICATE == OWL + "deprecated") & OBJECT.str.contains(r"(?i)^\s*(?:true|1)\s*$"))
        | (PREDICATE.is_in(STATUS) & OBJECT.str.contains(ENDED))
    )["subject"]
    typed = frame.filter(PREDICATE == TYPE, OBJECT.is_in(CLASSES))["subject"]
    old = pl.concat([moves["old"], flagged, typed]).unique().alias("old")
    reached, is_old, current = moves, pl.col("new").is_in(old.implode()), []
    for _ in range(CHAIN if len(moves) else 1):
        current.append(reached.filter(~is_old))
        reached = reached.join(moves, left_on="new", right_on="old").select("old", new="new_right").unique()
    return old.to_frame().join(pl.concat(current).unique(), on="old", how="left")
