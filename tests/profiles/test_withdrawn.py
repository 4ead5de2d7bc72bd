import pytest

from linkavenger import Settings, SourceError, link
from tests.support import ends, records, turtle, words

TERMS = words(30, 1)
DCT = "http://purl.org/dc/terms/"


def target(statements):
    return records("b", TERMS) + turtle(statements)


@pytest.mark.parametrize(
    "statements",
    [
        f"b:old <{DCT}isReplacedBy> b:new .",
        f"b:new <{DCT}replaces> b:old .",
        "b:old <https://schema.org/supersededBy> b:new .",
        f"b:old <{DCT}isReplacedBy> b:between . b:between <{DCT}isReplacedBy> b:new .",
    ],
)
def test_a_withdrawn_record_lends_its_name_to_its_replacement(statements):
    linkset = link(
        records("a", [*TERMS, "Ceylon"]),
        target('b:old b:name "Ceylon" . b:new b:name "Sri Lanka" .' + statements),
    )
    assert [(pair.target, pair.target_label) for pair in linkset.links if pair.source.endswith("/30")] == [
        ("http://b.example/new", "Sri Lanka")
    ]
    assert any("withdrawn" in note for note in linkset.notes)


@pytest.mark.parametrize(
    ("statement", "linked"),
    [
        ("owl:deprecated true", False),
        ("a <http://www.loc.gov/mads/rdf/v1#DeprecatedAuthority>", False),
        ("<http://www.w3.org/ns/adms#status> <http://purl.org/adms/status/Withdrawn>", False),
        (f"<{DCT}isReplacedBy> b:loop . b:loop <{DCT}isReplacedBy> b:old", False),
        ("owl:deprecated false", True),
    ],
)
def test_a_withdrawn_record_is_no_link_end(statement, linked):
    linkset = link(records("a", [*TERMS, "Ceylon"]), target(f'b:old b:name "Ceylon" ; {statement} .'))
    assert ((30, "old") in ends(linkset.links)) == linked


def test_an_ignored_predicate_withdraws_nothing():
    theirs = target(f'b:old b:name "Ceylon" . b:new b:name "Sri Lanka" ; <{DCT}replaces> b:old .')
    assert (30, "old") in ends(
        link(records("a", [*TERMS, "Ceylon"]), theirs, Settings(ignore="dct:replaces")).links
    )


def test_a_source_of_withdrawn_records_alone_is_refused():
    with pytest.raises(SourceError, match="withdrawn"):
        link(records("a", TERMS), turtle('b:old b:name "Ceylon" ; owl:deprecated true .'))
