"""The limits are lowered, so that a target of a few thousand entities counts as large."""

import csv
import random
import shutil
from pathlib import Path

import polars as pl
import pytest
from rdflib import OWL, RDF, SKOS

from linkavenger import RunFolderError, Settings, SettingsError, SourceError, link, update
from linkavenger.review.rescoring import Scorer
from linkavenger.runs.stored import StoredRun
from linkavenger.sources.dump import Dump
from tests.support import diagonal, ends, people, records, words

B, XL = "http://b.example/", "http://www.w3.org/2008/05/skos-xl#"
THEIRS = people(4000, 1)
OURS = [*THEIRS[:60], *people(30, 2)]
SHAPES = {
    "flat": '<{B}{k}> <{B}name> "{name}" .\n<{B}{k}> <{B}born> "{born}" .\n<{B}{k}> <{B}town> "{town}" .\n',
    "blank nodes": '<{B}{k}> <{B}called> _:a{k} .\n_:a{k} <{B}form> _:b{k} .\n_:b{k} <{B}name> "{name}" .\n'
    '<{B}{k}> <{B}birth> _:c{k} .\n_:c{k} <{B}date> "{born}" .\n',
    "labels": '<{B}{k}> <{XL}prefLabel> <{B}a{k}> .\n<{B}a{k}> <{XL}literalForm> "{name}" .\n'
    '<{B}{k}> <{B}born> "{born}" .\n',
    "named nodes": "<{B}{k}> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <{B}Person> .\n"
    '<{B}{k}> <{B}called> <{B}a{k}> .\n<{B}a{k}> <{B}text> "{name}" .\n<{B}{k}> <{B}born> "{born}" .\n',
}


@pytest.fixture(autouse=True)
def small_limits(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name, value in {
        "shortlist.target.LARGE": 5000,
        "shortlist.target.SAMPLE": 300,
        "shortlist.target.SHARE": 0.5,
        "shortlist.index.SHARD": 10_000,
        "sources.neighbourhood.FILE": 3000,
        "sources.lines.CHUNK": 2**17,
    }.items():
        monkeypatch.setattr(f"linkavenger.{name}", value)


def dump(rows=THEIRS, shape="flat"):
    """With its statements in no order."""
    lines = "".join(SHAPES[shape].format(B=B, XL=XL, k=k, **row) for k, row in enumerate(rows)).splitlines(
        True
    )
    random.Random(0).shuffle(lines)
    Path("big.nt").write_text("".join(lines))
    return "big.nt"


def unreadable(monkeypatch):
    monkeypatch.setattr(Dump, "batches", lambda *_: pytest.fail("the dump was parsed again"))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shortlist_gives_the_links_of_the_whole_target(shape, monkeypatch):
    settings = Settings(target_class=[B + "Person"] * (shape == "named nodes"))
    short = link(records("a", OURS), dump(shape=shape), settings)
    monkeypatch.setattr("linkavenger.shortlist.target.LARGE", 10**9)
    whole = link(records("a", OURS), "big.nt", settings)
    assert ends(short.links) == ends(whole.links) == diagonal(60)
    assert short.target_entities < 1200 < whole.target_entities == 4000
    assert any("has 4,000 entities" in note for note in short.notes)
    assert [path.name for path in Path().iterdir()] == ["big.nt"]


def test_the_order_of_the_statements_changes_nothing():
    first = link(records("a", OURS), dump(shape="blank nodes"))
    Path("big.nt").write_text("".join(sorted(Path("big.nt").read_text().splitlines(True))))
    assert link(records("a", OURS), "big.nt").to_polars(None).equals(first.to_polars(None))


def test_a_place_with_another_name_is_found_by_its_position():
    rng = random.Random(0)
    places = [
        {"name": name, "at": f"{rng.uniform(35, 60):.5f} {rng.uniform(1, 30):.5f}"} for name in words(4000, 1)
    ]
    records("b", places).serialize("big.nt", "nt", encoding="utf-8")
    ours = [
        {"name": name, "at": place["at"][:-1].replace(" ", "1 ") + "0"}
        for name, place in zip(words(40, 2), places, strict=False)
    ]
    found = link(records("a", ours), "big.nt").entities[1]["iri"]
    assert len(found) < 1000
    assert {f"{B}{k}" for k in range(40)} <= set(found)


def test_entities_that_refer_to_one_another_do_not_bring_in_the_whole_target():
    with Path(dump()).open("a") as file:
        file.writelines(
            f"<{B}{k}> <{B}knows> <{B}{(k * step + 1) % 4000}> .\n" for k in range(4000) for step in (7, 13)
        )
    assert ends(link(records("a", OURS), "big.nt", output="run").links) == diagonal(60)
    run = StoredRun.load(Path("run"), "target-statements", "target-fields", "target-values")
    assert len(run.tables["target-statements"].filter(predicate=B + "born")) == run.linkset.target_entities
    assert run.tables["target-fields"]["name"].sort().to_list() == ["born", "knows", "name", "town"]
    assert set(run.tables["target-values"].drop_nulls("iri")["text"]) <= {row["name"] for row in THEIRS}


def test_a_table_is_shortlisted_too():
    with Path("big.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [["id", *THEIRS[0]], *([k, *row.values()] for k, row in enumerate(THEIRS))]
        )
    linkset = link(records("a", OURS), "big.csv", Settings(target_base=B))
    assert (ends(linkset.links), linkset.target_entities < 1200) == (diagonal(60), True)


def test_words_are_as_common_as_in_the_whole_target(monkeypatch):
    def rarity(run):
        lexicon = Scorer.load(Path(run)).profiles.lexicon
        return pl.DataFrame({"word": lexicon.words, run: lexicon.idf})

    link(records("a", OURS), dump(), output="short")
    monkeypatch.setattr("linkavenger.shortlist.target.LARGE", 10**9)
    link(records("a", OURS), "big.nt", output="whole")
    ours = [word.lower() for row in OURS for word in (*row["name"].split(), row["town"])]
    both = rarity("short").join(rarity("whole"), on="word").filter(pl.col("word").is_in(ours))
    assert len(both) > 100
    assert (both["short"] - both["whole"]).abs().max() < 0.02


def test_the_odds_are_among_all_entities_and_no_surer_than_from_the_whole(monkeypatch, command):
    def odds(run):
        linkset = link(records("a", OURS), "big.nt", output=run)
        assert "among 4,000 entities" in command("explain", run, "http://a.example/1").stdout
        pairs = linkset.table.filter(outcome="linked")
        sums = Scorer.load(Path(run)).sums(pairs.select("source_id", "target_id"))
        return sum(term.weight for own in sums for term in next(iter(own.against.values()))) / len(sums)

    dump()
    short = odds("short")
    monkeypatch.setattr("linkavenger.shortlist.target.LARGE", 10**9)
    assert 0 <= odds("whole") - short < 6  # a sample cannot show that a value is unique


def test_a_common_name_finds_its_namesakes_and_no_link():
    name = f"{THEIRS[1]['name'].split()[0]} {THEIRS[2]['name'].split()[1]}"
    theirs = [row | {"name": name} if k % 8 == 7 and k > 60 else row for k, row in enumerate(THEIRS)]
    linkset = link(records("a", [*OURS, name]), dump(theirs))
    assert ends(linkset.links) == diagonal(60)
    assert name in linkset.to_polars(None).filter(source_label=name)["target_label"]


def test_a_known_link_is_kept_however_unlike_its_ends_are():
    Path("known.nt").write_text(f"<http://a.example/70> <http://www.w3.org/2002/07/owl#sameAs> <{B}3333> .\n")
    assert (70, 3333) in ends(link(records("a", OURS), dump(), Settings(known="known.nt")).links)


def test_what_either_side_says_of_the_others_entities_is_on_the_shortlist():
    with Path(dump()).open("a") as file:
        file.writelines(f"<{B}{3000 + k}> <{OWL.sameAs}> <http://a.example/{k}> .\n" for k in range(10))
    ours = records("a", OURS) + records("b", [{}] * 2222 + [THEIRS[70]])
    linkset = link(ours, "big.nt", output="run")
    assert len(StoredRun.load(Path("run")).tables["identities"]) == 10
    assert (2222, 70) not in ends(linkset.links)


def test_a_class_or_a_predicate_is_refused_only_if_the_whole_target_lacks_it():
    with Path(dump(shape="named nodes")).open("a") as file:
        file.write(f'<{B}odd> <{RDF.type}> <{B}Firm> .\n<{B}odd> <{B}rare> "x" .\n')
    settings = Settings(target_class=[B + "Person", B + "Firm"], ignore=B + "rare")
    assert ends(link(records("a", OURS), "big.nt", settings).links) == diagonal(60)
    with pytest.raises(SettingsError, match="Nearest"):
        link(records("a", OURS), "big.nt", Settings(ignore=B + "bron"))


def test_a_vocabulary_keeps_the_whole_target_for_its_neighbours():
    ours = records("a", OURS)
    ours += [(concept, RDF.type, SKOS.Concept) for concept in set(ours.subjects())]
    assert link(ours, dump()).target_entities == 4000


def test_nothing_is_prepared_in_the_folder_of_another_run_or_within_the_target():
    link(records("a", OURS), records("b", OURS), output="run")
    with pytest.raises(RunFolderError):
        link(records("a", OURS), dump(), output="run")
    assert not Path("run/state/prepared").exists()
    with pytest.raises(SettingsError, match="outside it"):
        link(records("a", OURS), ".", Settings(prepared="shelf"))


def test_the_report_and_an_explanation_know_of_the_rest(command):
    listed = link(records("a", OURS), dump(), output="run").entities[1]["iri"]
    assert "has 4,000." in Path("run/report.html").read_text()
    unlisted = next(iri for k in range(4000) if (iri := f"{B}{k}") not in listed)
    assert "nor on the shortlist" in command("explain", "run", unlisted).stderr


def test_an_ignored_field_finds_nothing():
    ours = records("a", [{"name": row["name"]} for row in THEIRS[:60]])
    linkset = link(ours, dump(), Settings(ignore=B + "name"))
    assert linkset.entities[1]["iri"].is_in([f"{B}{k}" for k in range(60)]).sum() < 20


def test_a_prepared_target_serves_other_runs_until_it_changes(monkeypatch):
    settings = Settings(prepared="shelf")
    first = link(records("a", OURS), dump(), settings, output="run")
    with monkeypatch.context() as patch:
        unreadable(patch)
        assert link(records("a", OURS), "big.nt", settings).links == first.links
        assert ends(link(records("a", THEIRS[100:130]), "big.nt", settings).links) == {
            (k, 100 + k) for k in range(30)
        }
        assert link(records("a", THEIRS[:2000]), "big.nt", settings).target_entities == 4000
    dump([THEIRS[-1], *THEIRS[1:-1], THEIRS[0]])
    assert (0, 3999) in ends(link(records("a", OURS), "big.nt", settings).links)
    assert len([path for path in Path("shelf").iterdir() if path.is_dir()]) == 1


def test_an_update_reads_the_target_no_more_and_counts_nothing_in_it_as_new(monkeypatch):
    link(records("a", OURS), dump(), output="run")
    unreadable(monkeypatch)
    done = update("run", records("a", [*OURS, THEIRS[500]]))
    assert ends(done.linkset.links) == diagonal(60) | {(90, 500)}
    assert (len(done.changes), set(done.entities["target"].values())) == (1, {0})


@pytest.mark.parametrize("lost", ["prepared.json", "statements-000001.parquet", "index-*", "index-*/000-*"])
def test_an_unfinished_or_damaged_form_is_made_again(lost):
    first = link(records("a", OURS), dump(), output="run")
    path = next(Path("run/state/prepared/target").glob(lost))
    shutil.rmtree(path) if path.is_dir() else path.write_bytes(path.read_bytes()[:40])
    assert link(records("a", OURS), "big.nt", output="run").links == first.links


def test_a_dump_that_is_cut_short_is_never_kept_as_whole():
    Path(dump()).write_text(Path("big.nt").read_text()[:-20])
    for _ in range(2):
        with pytest.raises(SourceError, match="the last"):
            link(records("a", OURS), "big.nt", output="run")
    assert ends(link(records("a", OURS), dump(), output="run").links) == diagonal(60)


def test_a_lack_of_room_is_named_before_the_index_is_made(monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: shutil._ntuple_diskusage(1, 1, 1000))
    with pytest.raises(SourceError, match=r"needs about .* --prepared"):
        link(records("a", OURS), dump(), output="run")


def test_a_source_that_shares_nothing_or_a_wrong_class_is_no_crash():
    assert link(records("a", words(5, "strangers")), dump(shape="named nodes")).counts["no match"] == 5
    with pytest.raises(SettingsError, match=r"Person \(4,000\)"):
        link(records("a", OURS), "big.nt", Settings(target_class=B + "Persons"))


def test_a_run_that_cannot_fit_says_so_before_it_profiles(monkeypatch, caplog):
    monkeypatch.setattr("linkavenger.inputs.BYTES", 2**40)
    caplog.set_level("INFO", "linkavenger")
    link(records("a", OURS), records("b", OURS))
    assert "of memory, and this machine has" in caplog.text


def test_a_source_without_a_word_is_no_crash():
    Path("bare.nt").write_text(f"<http://a.example/1> <{RDF.type}> <http://a.example/Thing> .\n")
    assert link("bare.nt", dump()).counts["no match"] == 1
