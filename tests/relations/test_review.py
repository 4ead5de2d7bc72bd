import json

import pytest

from linkavenger import PublishError, Settings, SourceError, import_verdicts, link, publish
from linkavenger.publishing.results import current
from tests.relations.conftest import HOSTILE, OURS, THEIRS
from tests.relations.support import BROAD, NARROW, iri, relate, stated, thesaurus, typed
from tests.review.conftest import client_of

SUNGRAZERS = "Sungrazers", BROAD, "Comets"


def now_stated(run):
    linkset = current(run).linkset
    assert len((run / "relations.nt").read_text().splitlines()) == len(linkset.relations)
    return stated(linkset)


def reject_in_the_worksheet(run):
    lines = (run / "relations.csv").read_text().splitlines()
    edited = [line.replace(",,", ",reject,", 1) if line.startswith("Sungrazers") else line for line in lines]
    (run / "relations.csv").write_text("\n".join(edited))


def test_the_summary_the_report_and_the_record_count_relations(command, files, tmp_path):
    assert "2 skos:broadMatch" in command("link", *files, "-o", "run", "--relations").stdout
    assert json.loads((tmp_path / "run/run.json").read_text())["relations"][NARROW] == 2
    report = (tmp_path / "run/report.html").read_text()
    assert ("2 skos:narrowMatch" in report, "<img" in report, "&lt;img" in report) == (True, False, True)
    assert f"'{HOSTILE},is narrower than,Comets" in (tmp_path / "run/relations.csv").read_text()


def test_a_rejection_in_the_worksheet_lasts_and_leaves_the_links_alone(run):
    links = (run / "links.nt").read_text()
    reject_in_the_worksheet(run)
    assert import_verdicts(run, run / "relations.csv") == 1
    assert SUNGRAZERS not in now_stated(run)
    again = relate(OURS, THEIRS, run)
    assert (SUNGRAZERS in stated(again), len(again.relations)) == (False, 3)
    assert (len(again.verdicts), (run / "links.nt").read_text()) == (0, links)


def test_an_edited_worksheet_is_kept_and_must_be_imported_before_publishing(run, tmp_path):
    reject_in_the_worksheet(run)
    relate(OURS, THEIRS, run)
    assert ("reject" in (run / "relations.csv").read_text(), (run / "relations-2.csv").exists()) == (
        True,
        True,
    )
    with pytest.raises(PublishError, match=r"relations\.csv has changes"):
        publish(run, tmp_path / "site", license="https://licence.example/")


def test_accepting_a_relation_rules_out_its_inverse_and_makes_no_link(run, tmp_path):
    table = typed(tmp_path / "t.csv", ("Sungrazers", "narrowmatch", "Comets", "yes"))
    assert (import_verdicts(run, table), import_verdicts(run, table)) == (1, 0)
    linkset = current(run).linkset
    [found] = [found for found in linkset.relations if found.source_label == "Sungrazers"]
    assert (found.relation, found.probability, found.decided_by) == (NARROW, 1, "reviewer")
    assert "Sungrazers" not in {link.source_label for link in linkset.links}


def test_rejecting_a_pair_as_a_link_does_not_reject_it_as_a_relation(run, tmp_path):
    import_verdicts(run, typed(tmp_path / "t.csv", ("Sungrazers", "Comets", "reject")))
    assert SUNGRAZERS in now_stated(run)


def test_relations_follow_the_verdicts_on_links(run, tmp_path):
    rows = ("Comets", "Comets", "reject"), ("Craters", "Hollows", "accept")
    import_verdicts(run, typed(tmp_path / "t.csv", *rows))
    assert now_stated(run) == set()


def test_a_log_carried_to_the_opposite_run_inverts_its_relations(run, tmp_path):
    import_verdicts(run, typed(tmp_path / "t.csv", ("Craters", BROAD, "Comets", "accept")))
    link(thesaurus("b", THEIRS), thesaurus("a", OURS), Settings(relations=True), output=tmp_path / "back")
    assert import_verdicts(tmp_path / "back", run / "verdicts.jsonl") == 1
    assert ("Comets", NARROW, "Craters") in now_stated(tmp_path / "back")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("Craters", "broader", "Comets", "yes")], "row 2 .* neither skos:broadMatch nor"),
        ([("Craters", "", "Comets", "yes")], "row 2 .* neither"),
        ([("Craters", BROAD, "Moons", "yes")], "Row 2 .* is not a target entity"),
        ([("Craters", BROAD, "Comets", "yes"), ("Craters", NARROW, "Comets", "yes")], "Rows 2 and 3"),
    ],
)
def test_a_faulty_table_names_its_row_and_imports_nothing(run, tmp_path, rows, message):
    with pytest.raises(SourceError, match=message):
        import_verdicts(run, typed(tmp_path / "t.csv", *rows))
    assert not (run / "verdicts.jsonl").exists()


def test_linking_again_without_relations_leaves_none_behind(run, tmp_path):
    relate(OURS, THEIRS, run, relations=False)
    assert not list(run.glob("relations*"))
    with pytest.raises(SourceError, match="--relations"):
        import_verdicts(run, typed(tmp_path / "t.csv", (*SUNGRAZERS, "yes")))


def test_the_page_saves_and_undoes_a_verdict(run):
    client = client_of(run)

    def waiting():
        return [
            screen["html"] for screen in client.post("/cases", json={"show": "relations"}).json["screens"]
        ]

    comets = iri("b", "Comets")

    def say(verdict, target=comets):
        return client.post("/verdict", json={"said": [[iri("a", "Sungrazers"), target, verdict, BROAD]]})

    assert (len(waiting()), "<img" in "".join(waiting())) == (4, False)
    assert [say("undo").status_code, say("reject", "x").status_code, say("reject", None).status_code] == [
        400
    ] * 3
    time = say("reject").json["time"]
    assert (len(waiting()), SUNGRAZERS in now_stated(run), say("accept").status_code) == (3, False, 409)
    client.post(f"/undo/{time}")
    assert (len(waiting()), SUNGRAZERS in now_stated(run)) == (4, True)
