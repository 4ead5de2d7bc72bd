import pytest

from linkavenger import RunFolderError, Settings, SettingsError, dedupe, link, refit
from linkavenger.publishing.results import current
from linkavenger.resolution.verdicts import Verdict, known_pairs
from linkavenger.review.session import Review, Said
from tests.review.conftest import a, b, linked, say
from tests.servers import MODELS
from tests.support import diagonal, ends, people, records


def test_verdicts_teach_the_model_only_when_asked(tmp_path):
    common = people(300, 1)
    moved = [person | {"town": "Elsewhere"} for person in common[:60]]
    link(records("a", common), records("b", moved + common[60:]), output=tmp_path)
    review = Review(tmp_path, "first")
    for k in range(20):
        review.decide([Said(a(k), b(k), Verdict.REJECT)])
        review.decide([Said(a(100 + k), b(100 + k), Verdict.ACCEPT)])
    found = refit(tmp_path)
    assert linked(tmp_path) == diagonal(300) - diagonal(20)
    assert (ends(found.lost), found.gained) == (diagonal(60) - diagonal(20), ())
    found.apply()
    assert linked(tmp_path) == diagonal(300) - diagonal(60)


def test_a_refit_gives_what_linking_again_gives(run, relink):
    say(run, a(0), b(0), "reject")
    say(run, a(1), b(2), "accept")
    refitted, model = refit(run).apply(), (run / "model.json").read_text()
    assert (0, 1) in ends(refitted.links)
    assert (relink().links, (run / "model.json").read_text()) == (refitted.links, model)
    assert not list(run.glob("state/before-refit*"))


def test_refits_are_undone_in_turn_and_keep_every_verdict(command, run):
    model = (run / "model.json").read_text()
    for k in 0, 1:
        say(run, a(k), b(2 * k), "reject")
        said = command("review", run, "--refit").stdout
        assert "Links that would be gained: 1.\n  G" in said
        assert ("Nothing was changed" in said, (k, 2 * k + 1) in linked(run)) == (True, False)
        command("review", run, "--refit", "--yes")
    say(run, a(2), b(4), "accept")
    for left in {(0, 1), (2, 4)}, {(2, 4)}:
        assert "Links that would be lost: 1." in command("review", run, "--undo-refit", "--yes").stdout
        assert {pair for pair in linked(run) if pair[0] < 3} == left
    assert (run / "model.json").read_text() == model
    assert "none to undo" in command("review", run, "--undo-refit").stderr


@pytest.mark.parametrize("voting", ["evidence", "majority"])
def test_a_refit_keeps_the_votes_and_asks_nobody_again(run, tmp_path, server, voting):
    server.reply = lambda model, prompt, body: "[1]"
    settings = Settings(llm=[MODELS[0]], llm_url=server.url, llm_budget=1, voting=voting, cardinality="1:1")
    voted = link(tmp_path / "a.nt", tmp_path / "b.nt", settings, output=run)
    say(run, a(10), b(13), "accept")
    calls, refitted = len(server.calls), refit(run).apply()
    before, after = (x.to_polars(None).filter(source=a(0)) for x in (voted, refitted))
    assert (len(server.calls), after["decided_by"].to_list()) == (calls, before["decided_by"].to_list())
    assert "local model" not in after["decided_by"]
    assert after["probability"].to_list() == pytest.approx(before["probability"].to_list(), abs=0.01)


def test_a_preview_of_an_older_model_is_not_applied(run, relink):
    with pytest.raises(SettingsError, match="no verdicts to learn from"):
        refit(run)
    say(run, a(0), b(0), "reject")
    found = refit(run)
    relink(*people(3, 2))
    with pytest.raises(RunFolderError, match="another model"):
        found.apply()


def test_one_look_at_a_group_teaches_as_one_verdict_of_each_kind(tmp_path):
    common = people(60, 1)
    dedupe(records("a", [common[0]] * 6 + common[1:]), output=tmp_path)
    Review(tmp_path, "first").decide([Said(a(0), a(k), Verdict.REJECT) for k in range(1, 6)])
    known = known_pairs(current(tmp_path).linkset.verdicts, alone=True)
    assert (len(known), known["asked"].sum()) == (5, 1)


def test_a_refit_of_duplicates_obeys_the_verdicts(tmp_path):
    common = people(60, 1)
    before = ends(dedupe(records("a", [*common, *common[:20]]), Settings(), output=tmp_path).links)
    say(tmp_path, a(0), a(60), "reject")
    refit(tmp_path).apply()
    assert ends(current(tmp_path).linkset.links) == before - {(0, 60)} != before
