import bz2
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pyoxigraph as ox
import pytest

from linkavenger import Settings, SourceError, link
from linkavenger.publishing.terms import joined, ntriples
from linkavenger.sources import Reading, read
from tests.support import CONCERTS, LIBRARY, turtle

GOOD = [f'<http://a.example/{k}> <http://a.example/name> "n{k}" .\n'.encode() for k in range(10)]


def canonical(quads):
    dataset = ox.Dataset(ox.Quad(*quad.triple) for quad in quads)
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


def test_the_w3c_tests_read_correctly(shared):
    folder, failed = shared / "standards" / "w3c-rdf-tests", {}
    tests = json.loads((folder / "index.json").read_text(encoding="utf-8"))["tests"]
    for test in tests:
        try:  # as a list with an empty file, since an empty source alone is refused
            triples = read(
                [folder / test["action"]] * (1 + (not (folder / test["action"]).stat().st_size)),
                Reading(base=test["base"]),
            )
            found = canonical(ox.parse(joined(ntriples(triples.frame)), ox.RdfFormat.N_TRIPLES))
            if triples.origin.skipped or (
                test.get("result") and found != canonical(ox.parse(path=folder / test["result"]))
            ):
                failed[test["name"]] = "other triples"
        except (SourceError, SyntaxError) as error:
            failed[test["name"]] = str(error)[-90:]
    assert (len(tests), failed) == (680, {})


@pytest.mark.parametrize(
    "bad", [b'<a:s> <a:p> "unclosed .\n', b'<a:s> <a:p> "\xe9" .\n', b"<a:s <a:p> <a:o\n", b"Error 500\n"]
)
def test_a_bad_line_costs_that_line_only(tmp_path, bad):
    (tmp_path / "a.nt").write_bytes(b"".join([*GOOD[:3], bad, *GOOD[3:6], bad, b"# fine\n", *GOOD[6:]]))
    linkset = link(tmp_path / "a.nt", LIBRARY, output=tmp_path / "run")
    source = json.loads((tmp_path / "run/run.json").read_text())["inputs"]["source"]
    assert (linkset.source_entities, source["skipped_lines"]) == (10, 2)
    assert [line.split(":")[0] for line in source["skipped"]] == ["a.nt, line 4", "a.nt, line 8"]
    assert "Bad lines skipped in the source: 2" in linkset.notes[0]


def test_a_file_that_is_mostly_bad_is_refused(tmp_path):
    (tmp_path / "a.nt").write_bytes(GOOD[0] + b"name,born\n" * 5000)
    with pytest.raises(SourceError, match="most lines are bad, the first being line 2"):
        read(tmp_path / "a.nt")


@pytest.mark.parametrize("form", ["folder", "pattern", "list", "zip"])
def test_several_files_are_one_source_with_their_own_blank_nodes(tmp_path, form):
    parts = [tmp_path / "parts" / name for name in ("1.nt", "2.NT.bz2")]
    parts[0].parent.mkdir()
    parts[0].write_bytes(b'_:b0 <a:p> "one" .\n')
    parts[1].write_bytes(bz2.compress(b'_:b0 <a:p> "two" .\n') + bz2.compress(GOOD[0]))
    (tmp_path / "parts" / "README.md").write_text("Not RDF")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for file in parts[0].parent.iterdir():
            archive.write(file, file.name)
        archive.writestr("__MACOSX/._1.nt", b"\0")
    source = {
        "folder": parts[0].parent,
        "pattern": tmp_path / "parts/[12].*",
        "list": parts,
        "zip": tmp_path / "all.zip",
    }
    assert read(source[form]).frame["subject"].n_unique() == 3


def test_standard_input(tmp_path):
    call = [sys.executable, "-m", "linkavenger", "link", "-", LIBRARY, "-o", tmp_path]
    assert b"66 linked" in subprocess.check_output(call, input=CONCERTS.read_bytes())


def test_relative_iris_take_the_stated_base(tmp_path):
    (tmp_path / "a.ttl").write_text('<#1> <#name> "Amy Beach" .')
    (found,) = link(tmp_path / "a.ttl", LIBRARY, Settings(source_base="http://a.example/list")).links
    assert found.source == "http://a.example/list#1"


def test_languages_are_preferences():
    graph = turtle('a:1 a:name "Cologne"@en-GB, "Köln"@de, "K"@mul, "C" . a:2 a:name "Wien"@de .')
    assert set(read(graph, Reading(languages=["en"])).frame["object"]) == {"Cologne", "K", "C", "Wien"}


LAUGHS = "".join(f'<!ENTITY e{k + 1} "{f"&e{k};" * 10}">' for k in range(10))
TOO_MUCH = {
    "deep.jsonld": (lambda: b'{"a:p":' * 5000 + b"1" + b"}" * 5000, "nested deeper"),
    "deep.rdf": (lambda: b"<a>" * 5000 + b"</a>" * 5000, "depth"),
    "laughs.rdf": (lambda: f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e10;</a>'.encode(), "amplification"),
    "long.nt": (lambda: b'<a:s> <a:p> "' + b"x" * 2**25 + b'" .\n', "limit of 16 MB"),
    "long.ttl": (lambda: b'<a:s> <a:p> "' + b"x" * 2**25 + b'" .\n', "maximal size"),
    "bomb.ttl.bz2": (
        lambda: bz2.compress(b"#" * 1023 + b"\n" * 1 + (b"#" * 1023 + b"\n") * 4095) * 70,
        "expands",
    ),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_input_past_a_limit_is_refused(tmp_path, name):
    content, cause = TOO_MUCH[name]
    (tmp_path / name).write_bytes(content())
    with pytest.raises(SourceError, match=cause):
        read(tmp_path / name)


def test_a_pilot_is_marked_and_neither_replaces_a_full_run_nor_is_published(command):
    call = "link", CONCERTS, LIBRARY, "-o", "run", "--source-class", "schema:Person"
    pilot = command(*call, "--limit", 20)
    assert ("Read 20 source and 82 target" in pilot.stdout, "pilot" in pilot.stderr) == (True, True)
    assert "is a pilot" in command("publish", "run", "-o", "site", "--license", "https://l.example/").stderr
    assert command(*call).exit_code == 0
    full = Path("run/links.nt").read_bytes()
    assert "may not replace" in command(*call, "--limit", 20).stderr
    assert Path("run/links.nt").read_bytes() == full


def test_inspect(command):
    shown = command("inspect", LIBRARY).stdout
    for part in (
        "82  lib:PersonalName",
        "100%      100%  text    skos:prefLabel",
        "untagged",
        "[COL] pref label [VAL] ",
    ):
        assert part in shown
