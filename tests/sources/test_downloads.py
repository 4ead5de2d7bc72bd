"""Archives, folders and JSON as they are published."""

import gzip
import io
import json
import resource
import subprocess
import sys
import tarfile
import zipfile

import pytest

from linkavenger import Settings, ShapesError, SourceError, link, publish
from linkavenger.sources import Reading, read
from tests.support import CONCERTS, LIBRARY, people, records

SCHEMA = "http://schema.org/"


def statement(k):
    return f'<http://a.example/{k}> <http://a.example/p> _:b .\n_:b <http://a.example/q> "{k}" .\n'.encode()


def tarred(files, mode="w"):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            (entry := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return out.getvalue()


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def saved(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return folder / name


FILES = {
    "./d/1.nt": statement(1),
    "d/2.turtle": statement(2),
    "d/3.nt.gz": gzip.compress(statement(3)),
    "d/more.zip": zipped({"4.ntriples": statement(4), "5.nt": b"bad line\n" + statement(5)}),
    "d/6.txt": statement(6),
    "d/codes.csv": b"id,name\n1,x\n",
    "d/meta.json": b'{"made": 2020}',
    "d/._1.nt": b"\0",
}


@pytest.mark.parametrize(
    "name", ["d.tar", "d.tar.gz", "d.tgz", "d.tar.bz2", "d.tar.xz", "d.tar.zst", "d.zip", "d"]
)
def test_all_is_read_or_named_and_blank_nodes_stay_apart(tmp_path, name):
    if name == "d":
        (tmp_path / name).mkdir()
        for file, content in FILES.items():
            saved(tmp_path, file, content)
    else:
        mode = "w:" + name.rpartition(".")[2].replace("tar", "").replace("tgz", "gz")
        saved(tmp_path, name, zipped(FILES) if name == "d.zip" else tarred(FILES, mode))
    found = read(tmp_path / name)
    assert (len(found.frame), found.frame["subject"].n_unique(), found.origin.skipped_lines) == (10, 10, 1)
    assert found.origin.notes[0].endswith("statements: 6.txt, codes.csv, meta.json.")


def test_tables_in_an_archive_are_one_if_their_columns_are(tmp_path):
    parts = {"1.csv": "id,name\n5,a\n", "2.csv": "id,name\n6,b\n", "README": "", "datapackage.json": "{}"}
    how = Reading(base="http://a.example/")
    found = read(saved(tmp_path, "t.zip", zipped(parts)), how)
    assert (found.frame["object"].to_list(), "README" in found.origin.notes[0]) == (["a", "b"], True)
    for other, message in (
        ("id,name\n5,b\n", "Row 2 of 2.csv .* row 2 of 1.csv"),
        ("id,x\n6,b\n", "different columns"),
    ):
        with pytest.raises(SourceError, match=message):
            read(saved(tmp_path, "t.zip", zipped(parts | {"2.csv": other})), how)


PLAIN = tarred({f"{k}.nt": statement(k) for k in range(3)})
REFUSED = {
    "between.tar": (PLAIN[:1024], "cut short"),
    "header.tar": (PLAIN[:1100], "cut short"),
    "within.tar": (PLAIN[:1560], "cut short"),
    "end.tgz": (gzip.compress(PLAIN)[:-5], "cut short"),
    "deep.zip": (zipped({"a.zip": zipped({"b.tar": tarred({"c.zip": zipped(FILES)})})}), "limit of 2 others"),
    "other.zip": (zipped({"a.pdf": b"x"}), "Its files are: a.pdf"),
    "line.jsonl": (b'{"@id": "a:a"}\n\n{"@id": \n', "line 3"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_faulty_download_is_refused(tmp_path, name):
    with pytest.raises(SourceError, match=REFUSED[name][1]):
        read(saved(tmp_path, name, REFUSED[name][0]))


def test_the_members_of_an_archive_share_its_limit_of_size(tmp_path, monkeypatch):
    monkeypatch.setattr("linkavenger.sources.archives.EXPANDED", 2**20)
    monkeypatch.setattr("linkavenger.sources.archives.EXPANSION", 10)
    part = statement(1) + b"#\n" * 2**18
    assert len(read(saved(tmp_path, "one.zip", zipped({"1.nt": part}))).frame) == 2
    with pytest.raises(SourceError, match="expands"):
        read(saved(tmp_path, "many.zip", zipped({f"{k}.nt": part for k in range(3)})))


@pytest.mark.parametrize("name", ["d.jsonl", "d.jsonld"])
def test_a_record_a_line_with_the_context_of_schema_org(tmp_path, name):
    lines = [
        {
            "@context": "https://schema.org",
            "id": f"http://a.example/{k}",
            "birthPlace": {"@id": "_:b0", "name": "x"},
            "sameAs": "http://b.example/1",
        }
        for k in range(3)
    ]
    frame = read(saved(tmp_path, name, "\n".join(map(json.dumps, lines)).encode())).frame
    assert frame.filter(predicate=SCHEMA + "name")["subject"].n_unique() == 3
    assert frame.filter(predicate=SCHEMA + "sameAs")["literal"].to_list() == [False] * 3


def test_other_contexts_come_from_files(tmp_path):
    inner, outer = "https://x.example/inner", "https://x.example/outer?v=1"
    first = saved(tmp_path, "a.json", {"@context": [inner, {"id": "@id"}]})
    second = saved(tmp_path, "b.json", {"@context": {"id": "@id", "title": SCHEMA + "name"}})
    record = {"id": "http://a.example/1", "title": "x"}
    file = saved(tmp_path, "d.jsonld", {"@context": outer} | record)
    with pytest.raises(SourceError, match=r"x\.example/inner.* --context"):
        read(file, Reading(contexts=[f"{outer}={first}"]))
    for source, contexts in (
        (file, [str(second)]),
        (file, [f"{outer}={first}", f"{inner}={second}"]),
        (saved(tmp_path, "plain.json", [record]), [str(second)]),
    ):
        assert read(source, Reading(contexts=contexts)).frame["predicate"].to_list() == [SCHEMA + "name"]


def test_one_file_as_both_sides_points_to_dedupe(command):
    assert "linkavenger dedupe" in command("link", CONCERTS, CONCERTS, "-o", "run").stderr


@pytest.mark.parametrize(
    ("room", "flags"), [(100, []), (5000, ["--source-class", "schema:Person"]), (9000, []), (25_000, [])]
)
def test_a_full_disk_is_an_error_that_loses_nothing(tmp_path, room, flags):
    link(CONCERTS, LIBRARY, Settings(source_class="schema:Person"), output=tmp_path)
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    done = subprocess.run(
        [sys.executable, "-m", "linkavenger", "link", CONCERTS, LIBRARY, "-o", tmp_path, *flags],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, len(done.stderr.splitlines()), "File too large" in done.stderr) == (
        1,
        1,
        True,
    ), done.stderr
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


def test_shapes_that_never_finish_are_stopped(tmp_path):
    link(records("a", people(50, 1)), records("b", people(50, 1)), output=tmp_path / "run")
    shapes = """PREFIX sh: <http://www.w3.org/ns/shacl#>
        <urn:s> sh:targetSubjectsOf <http://www.w3.org/2002/07/owl#sameAs> ; sh:sparql [ sh:select '''
            SELECT $this WHERE { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l .
            FILTER(CONCAT(STR(?c), STR(?f), STR(?i), STR(?l)) = STR($this)) }''' ] ."""
    with pytest.raises(ShapesError, match="did not finish in 2 seconds"):
        publish(
            tmp_path / "run",
            tmp_path / "site",
            license="https://licence.example/",
            shapes=saved(tmp_path, "s.ttl", shapes.encode()),
            shapes_timeout=2,
        )
    assert not (tmp_path / "site").exists()


WRITTEN = {
    '{"@context": {"@vocab": "a:"}, "@id": "a:1", "p": "_:x", "p": 1e400}': {"_:x", "1.0E400"},
    '{"@context": {"@vocab": "a:", "@propagate": false}, "@id": "a:1", "p": "x"}': {"x"},
    '{"results": [{"@context": {"@vocab": "a:"}, "@id": "a:1", "p": "x"}]}': {"x"},
    '{"@context": {"@vocab": "a:"}, "type": "Feature", "geometry": null, "p": "x"}': {"x"},
}


@pytest.mark.parametrize("text", WRITTEN)
def test_a_document_with_its_own_context_is_parsed_as_written(tmp_path, text):
    frame = read(saved(tmp_path, "d.jsonld", text.encode())).frame
    assert set(frame.filter(predicate="a:p")["object"]) == WRITTEN[text]


def test_a_record_that_lacks_the_context_of_the_others_is_reported(tmp_path):
    lines = b'{"@context": "https://schema.org", "id": "a:1", "name": "x"}\n{"id": "a:2", "name": "y"}'
    skipped = read(saved(tmp_path, "d.jsonl", lines)).origin.skipped
    assert skipped == ("d.jsonl, record 2: it has no JSON-LD context",)
