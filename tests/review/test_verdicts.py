import csv
import io
import json
import shutil

import pytest
import rdflib

from linkavenger import (
    PublishError,
    Settings,
    SettingsError,
    SourceError,
    ViolationError,
    dedupe,
    import_verdicts,
    link,
    publish,
)
from linkavenger.publishing.results import current
from linkavenger.publishing.terms import VOCABULARY
from linkavenger.resolution.verdicts import Verdict
from linkavenger.review.session import Review, Said
from tests.review.conftest import COMMON, a, b, linked, say
from tests.support import diagonal, ends, people, records, turtle, words

LAV, LICENCE = rdflib.Namespace(VOCABULARY), "https://licence.example/"


def table(path, *rows):
    path.write_text("source,target,verdict\n" + "".join(",".join(row) + "\n" for row in rows))
    return path


def filled(run, separator=","):
    rows = list(csv.reader(io.StringIO((run / "review.csv").read_text("utf-8-sig"))))
    for row in rows:
        row[3] = {b(1): " Accept", b(2): "NO", b(4): "yes"}.get(row[5], row[3])
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize(
    ("encoding", "separator", "above"),
    [
        ("utf-8-sig", ",", ""),
        ("utf-8", ",", "Our review,,\r\n\r\n"),
        ("cp1252", ";", ""),
        ("cp1252", ";", "sep=;\r\n"),
        ("utf-16", "\t", ""),
    ],
)
def test_a_table_as_spreadsheets_save_it(command, run, encoding, separator, above):
    (run / "review.csv").write_bytes((above + filled(run, separator) + separator * 6).encode(encoding))
    result = command("review", run, "--import", run / "review.csv")
    assert "New verdicts: 3" in result.stdout
    assert {pair for pair in linked(run) if pair[0] < 3} == {(0, 1), (2, 4)}
    assert [file.name for file in run.glob("*.csv")] == ["review.csv"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ((a(1), b(2), "maybe"), "Row 3 .* 'maybe'"),
        ((a(1), b(999), "yes"), "Row 3 .*b.example/999' is not a target"),
        (("", b(2), "yes"), "Row 3 .* is not a source"),
        ((b(0), a(0), "no"), "Rows 2 and 3"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(run, tmp_path, row, message):
    with pytest.raises(SourceError, match=message):
        import_verdicts(run, table(tmp_path / "t.csv", (a(0), b(0), "yes"), row))
    assert not (run / "verdicts.jsonl").exists()


def test_verdicts_outrank_the_model_and_survive_a_rerun_on_changed_data(run, relink, tmp_path):
    file = table(tmp_path / "t.csv", (a(10), b(13), "reject"), (a(11), b(40), "accept"))
    assert [import_verdicts(run, file), import_verdicts(run, file)] == [2, 0]
    for _ in range(2):
        assert (11, 40) in linked(run)
        assert linked(run).isdisjoint({(10, 13), (11, 14), (37, 40)})
        assert b(13) not in (run / "review.csv").read_text()
        relink(*people(9, 2))


def test_typed_verdicts_outlast_a_rerun_and_can_then_be_imported(command, run, relink):
    (run / "review.csv").write_text(filled(run))
    assert "--import" in command("link", "a.nt", "b.nt", "-o", run).stdout
    assert import_verdicts(run, run / "review.csv") == 3
    assert [file.name for file in run.glob("*.csv")] == ["review.csv"]


@pytest.mark.parametrize("way", ["import", "copy", "known"])
def test_verdicts_are_carried_to_another_run(run, relink, tmp_path, way):
    say(run, a(10), b(13), "reject")
    other, log = tmp_path / "other", run / "verdicts.jsonl"
    if way == "copy":
        other.mkdir()
        shutil.copy(log, other)
    link(tmp_path / "b.nt", tmp_path / "a.nt", Settings(known=[log] * (way == "known")), output=other)
    if way == "import":
        assert import_verdicts(other, log) == 1
    assert linked(other) & {(13, 10), (14, 11)} == {(14, 11)}


def test_a_line_cut_by_a_kill_costs_no_other(run):
    say(run, a(0), b(0), "accept")
    with (run / "verdicts.jsonl").open("a") as log:
        log.write('{"source": "http://a.exa')
    say(run, a(1), b(2), "accept")
    assert {(0, 0), (1, 2)} <= ends(current(run).linkset.links)


def test_publish_applies_waiting_verdicts_and_names_reviewers_only_if_asked(run, tmp_path):
    say(run, a(0), b(1), "accept", "Head of cataloguing")
    for named in (False, True):
        publish(run, tmp_path / "site", license=LICENCE, name_reviewers=named)
        assert named == any(b"Head of" in file.read_bytes() for file in (tmp_path / "site").iterdir())
    assert (tmp_path / "site/links.sssom.tsv").read_text().count("ManualMappingCuration") == 1
    graph = rdflib.Graph().parse(run / "provenance.ttl")
    verdict = graph.value(None, LAV.candidate, rdflib.URIRef(b(1)))
    assert str(next(graph.objects(verdict, rdflib.PROV.wasAttributedTo / rdflib.RDFS.label))).startswith(
        "Head"
    )
    assert graph.value(verdict, rdflib.PROV.generatedAtTime).value.year > 2020


def test_a_rejected_pair_may_not_return_through_the_closure(tmp_path):
    common, run = people(60, 1), tmp_path / "run"
    link(records("a", common), records("b", common) + turtle("b:1 owl:sameAs b:2 ."), output=run)
    say(run, a(1), b(1), "accept")
    say(run, a(1), b(2), "reject")
    with pytest.raises(ViolationError) as error:
        publish(run, tmp_path / "site", license=LICENCE, cardinality="n:m")
    assert "a reviewer has rejected" in error.value.summary


def test_verdicts_split_and_join_clusters(tmp_path):
    common = people(40, 1)
    graph, run = records("a", [common[0], common[0], *common, *common[5:]]), tmp_path / "run"
    assert {(0, 1), (0, 2), (1, 2)} <= ends(dedupe(graph, output=run).links)
    import_verdicts(run, table(tmp_path / "t.csv", (a(1), a(0), "no"), (a(4), a(3), "yes")))
    assert len(linked(run) & {(0, 2), (1, 2)}) == 1
    for links in (linked(run), ends(dedupe(graph, output=run).links)):
        assert links & {(0, 1), (3, 4)} == {(3, 4)}


def test_known_links_spread_through_a_graph_with_no_common_text(tmp_path):
    def ring(side):
        neighbours = [
            [rdflib.URIRef(f"http://{side}.example/{(k * m + 1) % 200}") for m in (1, 7, 31)]
            for k in range(200)
        ]
        return records(
            side, [{"name": n, "near": near} for n, near in zip(words(200, side), neighbours, strict=True)]
        )

    (tmp_path / "known.csv").write_text("".join(f"{a(k)},{b(k)}\n" for k in [*range(0, 200, 3), 999]))
    found = link(ring("a"), ring("b"), Settings(known=tmp_path / "known.csv"))
    assert len(ends(found.links) & diagonal(200)) > 150 > 10 > len(link(ring("a"), ring("b")).links)
    assert "1 of the links in known.csv have an end that is not in this run" in "".join(found.notes)


def test_known_links_of_other_sources_are_a_slip(tmp_path):
    (tmp_path / "known.csv").write_text("http://x.example/1,http://x.example/2")
    with pytest.raises(SourceError, match="None of the links in known"):
        link(records("a", ["Congo"]), records("b", ["Congo"]), Settings(known=tmp_path / "known.csv"))


def audit(run, answers):
    review = Review(run, "first")
    sample = review.snapshot().sample
    for (source, target, *_), verdict in zip(sample.links.rows(), answers, strict=False):
        review.decide([Said(source, target, Verdict(verdict))], audit=sample.fingerprint)
    return sample


def test_an_audit_outlasts_later_verdicts_and_undos(run, tmp_path):
    earlier = say(run, a(1), b(2), "accept")
    audit(run, ["reject" if k == 5 else "accept" for k in range(20)])
    say(run, a(0), b(0), "accept")
    Review(run, "first").undo(earlier)
    done = publish(run, tmp_path / "site", license=LICENCE)
    assert (done.audit.precision, done.audit.low, done.audit.high) == (0.95, 0.7513, 0.9987)
    graph = rdflib.Graph().parse(tmp_path / "site/provenance.ttl")
    assert float(next(graph.objects(None, LAV.audit / LAV.lowerBound))) == 0.7513


def test_an_audit_outlasts_the_import_of_older_verdicts(run, tmp_path):
    older = shutil.copytree(run, tmp_path / "older")
    say(older, a(0), b(0), "accept", "second")
    audit(run, ["accept"] * 5)
    import_verdicts(run, older / "verdicts.jsonl")
    assert (current(run).linkset.audit.right, len(linked(run))) == (5, 61)


def test_an_audit_is_not_lost_unannounced(command, run, relink):
    say(run, a(1), b(2), "reject")
    sample = audit(run, ["accept"] * 5)
    assert "its precision would no longer be given" in command("review", run, "--refit").stdout
    assert current(run).linkset.audit.right == 5
    again = relink()
    assert (again.audit, "The audit was of other links" in "".join(again.notes)) == (None, True)
    with pytest.raises(SettingsError, match="since this sample was drawn"):
        Review(run, "first").decide([Said(a(9), b(12), Verdict.ACCEPT)], audit=sample.fingerprint)


def test_a_rejection_in_an_audit_of_duplicates_can_be_published(tmp_path):
    common, run = people(60, 1), tmp_path / "run"
    assert len(dedupe(records("a", [*common, *common[:20] * 3]), output=run).links) == 120
    audit(run, ["reject", "accept"])
    done = publish(run, tmp_path / "site", license=LICENCE)
    assert (116 <= done.links <= 117, done.audit.wrong) == (True, 1)


def test_no_match_rejects_the_entity_and_not_only_its_candidates(run, relink, tmp_path):
    say(run, a(10), None, "reject")
    assert 10 not in dict(ends(current(run).linkset.links))
    verdict = rdflib.Graph().parse(run / "provenance.ttl")
    assert list(verdict.objects(None, LAV.about)) == [rdflib.URIRef(a(10))]
    records("b", [*COMMON[7:8], *COMMON[8:]]).serialize(tmp_path / "b.nt", "nt", encoding="utf-8")
    again = link(tmp_path / "a.nt", tmp_path / "b.nt", output=run)
    assert ends(again.links) & {(10, 0), (11, 1)} == {(11, 1)}
    swapped = link(tmp_path / "b.nt", tmp_path / "a.nt", Settings(known=run / "verdicts.jsonl"))
    assert ends(swapped.links) & {(0, 10), (1, 11)} == {(1, 11)}
    say(run, a(10), b(0), "accept")
    assert (10, 0) in ends(current(run).linkset.links)


def test_unsure_takes_back_nothing_and_a_choice_replaces_a_known_link(run, tmp_path):
    (tmp_path / "known.csv").write_text(f"{a(0)},{b(0)}")
    link(tmp_path / "a.nt", tmp_path / "b.nt", Settings(known=tmp_path / "known.csv"), output=run)
    say(run, a(0), b(0), "unsure")
    assert (0, 0) in ends(current(run).linkset.links)
    say(run, a(0), b(1), "accept")
    assert ends(current(run).linkset.links) & {(0, 0), (0, 1)} == {(0, 1)}


def test_two_accepts_of_one_entity_are_pointed_out(command, run, tmp_path):
    file = table(tmp_path / "t.csv", (a(0), b(0), "yes"), (a(0), b(1), "yes"))
    assert "1 entities more links than 1:1" in command("review", run, "--import", file).stdout


def test_a_verdict_on_a_lost_entity_hides_no_case(run):
    row = {
        "source": a(0),
        "target": b("gone"),
        "verdict": "reject",
        "reviewer": "x",
        "time": "2020",
        "via": "page",
    }
    (run / "verdicts.jsonl").write_text(json.dumps(row))
    assert a(0) in Review(run, "first").snapshot().cases.filter("open")["key"]


def test_a_filled_in_table_is_obeyed_as_known_links(tmp_path, run):
    known = table(tmp_path / "t.csv", (a(10), b(13), "reject"), (a(0), b(1), "yes"))
    links = ends(link(tmp_path / "a.nt", tmp_path / "b.nt", Settings(known=known)).links)
    assert links & {(10, 13), (0, 1)} == {(0, 1)}


def test_publish_asks_for_typed_verdicts_to_be_imported(run, tmp_path):
    (run / "review.csv").write_text(filled(run))
    with pytest.raises(PublishError, match="not imported"):
        publish(run, tmp_path / "site", license=LICENCE)
    (tmp_path / "copy.csv").write_text((run / "review.csv").read_text().replace(",", ";"))
    import_verdicts(run, tmp_path / "copy.csv")
    assert publish(run, tmp_path / "site", license=LICENCE).links == 62


@pytest.mark.parametrize("corrected", ["reject", "unsure"])
def test_a_corrected_table_stops_publish_until_it_is_imported(command, run, tmp_path, corrected):
    first = filled(run)
    for text in first, first.replace(" Accept", corrected), first:  # the spreadsheet stayed open
        (run / "review.csv").write_text(text)
        with pytest.raises(PublishError, match="not imported"):
            publish(run, tmp_path / "site", license=LICENCE)
        said = command("review", run, "--import", run / "review.csv", "--reviewer", "first").stdout
        pair = f"Georgia <{a(0)}> and Georgia <{b(1)}>"
        assert (f"{pair}: accept by first, now {corrected}" in said) == (text != first)
        assert (f"Links lost: 1.\n  {pair}" in said) == (text != first)
        assert publish(run, tmp_path / "site", license=LICENCE).links == 61 + (text == first)
