import bz2
import gzip
import io
import json
import lzma

import polars as pl
import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from linkavenger import SourceError
from linkavenger.sources import read
from linkavenger.sources.lines import Lines
from tests.support import CONCERTS

TRIPLES = [quad.triple for quad in ox.parse(path=CONCERTS)]
XML = """<?xml version="1.0" encoding="{encoding}"?><!DOCTYPE rdf:RDF [<!ENTITY e {entity}>]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:a="http://a.example/">
<rdf:Description rdf:about="http://a.example/1">
<a:name>Fauré <!-- note --><![CDATA[]]>&e;</a:name></rdf:Description></rdf:RDF>"""


def rows(source):
    return read(source).frame.sort(pl.all()).rows()


def serialized(extension):
    syntax = ox.RdfFormat.from_extension(extension)
    graph = ox.NamedNode("http://g.example/") if syntax.supports_datasets else ox.DefaultGraph()
    return ox.serialize([ox.Quad(*triple, graph) for triple in TRIPLES], format=syntax)


@pytest.mark.parametrize("compression", ["", ".gz", ".bz2", ".xz", ".zst"])
@pytest.mark.parametrize("extension", ["nt", "nq", "ttl", "trig", "rdf", "jsonld"])
def test_every_format_gives_the_same_columns(tmp_path, extension, compression):
    path = tmp_path / f"data.{extension}{compression}"
    with xopen(path, "wb", threads=0) as file:
        file.write(serialized(extension))
    assert rows(path) == rows(CONCERTS)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "DATA.TTL"
    path.write_text(CONCERTS.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    assert rows(path) == rows(CONCERTS)


@given(st.text(), st.sampled_from([None, "en", "zh-hant"]))
def test_any_literal_survives(tmp_path_factory, text, language):
    path, node = tmp_path_factory.mktemp("literal") / "data.nq", ox.NamedNode("http://a.example/")
    path.write_bytes(f"{ox.Quad(node, node, ox.Literal(text, language=language), node)} .".encode())
    assert rows(path) == [(node.value, node.value, text, True, language, None)]


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16"])
def test_xml_may_use_any_legal_encoding_and_entities(tmp_path, encoding):
    (tmp_path / "a.rdf").write_text(XML.format(encoding=encoding, entity="'père'"), encoding=encoding)
    assert rows(tmp_path / "a.rdf")[0][2] == "Fauré père"


def test_an_external_entity_is_never_read(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    document = XML.format(encoding="UTF-8", entity=f'SYSTEM "{(tmp_path / "secret").as_uri()}"')
    (tmp_path / "a.rdf").write_text(document, encoding="utf-8")
    with pytest.raises(SourceError, match="Entity 'e'"):
        read(tmp_path / "a.rdf")


BAD = {
    "empty.nt": (b"", "is empty"),
    "cut.nt": (serialized("nt")[:-20], "cut short"),
    "cut.ttl": (serialized("ttl")[:-20], "cut short"),
    "cut.rdf": (serialized("rdf").removesuffix(b"</rdf:RDF>"), "cut short"),
    "cut.jsonld": (serialized("jsonld")[:-2], "cut short"),
    "cut.nt.gz": (gzip.compress(serialized("nt"))[:-8], "cut short"),
    "cut.rdf.gz": (gzip.compress(serialized("rdf"))[:-8], "cut short"),
    "cut.nt.bz2": (bz2.compress(serialized("nt"))[:-8], "cut short"),
    "cut.nt.xz": (lzma.compress(serialized("nt"))[:-8], "cut short"),
    "page.ttl": (b"<!DOCTYPE html>\n<html><body>Not found</body></html>", "not valid Turtle"),
    "table.doc": (b"name,born\n", "Cannot tell the format"),
    "plain.json": (b'[{"name": "x"}]', "--context FILE"),
    "broken.ttl": (b"<a:a> <a:b> 1 .\n<a:a> <a:b> 2\n<a:a> <a:b> 3 .", "line 3 .* missing dot"),
    "control.nt": (b'<a:a> <a:b> "x"^^<a:\\u000A> .', "control character"),
    "latin.nt": ('<a:a> <a:b> "é" .'.encode("latin-1"), "not UTF-8"),
    "remote.jsonld": (b'{"@context": "http://127.0.0.1:9/", "name": "x"}', "remote JSON-LD context"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_names_the_cause_in_one_line(tmp_path, name):
    content, cause = BAD[name]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=cause) as caught:
        read(tmp_path / name)
    assert name in str(caught.value)
    assert "\n" not in str(caught.value)


TEXTS = st.text(st.sampled_from('ab "\\\n\t<>@^.é\x7f\u2028'), max_size=6)
ENDINGS = st.sampled_from(["", "@en-gb", "^^<a:t>", "^^<http://www.w3.org/2001/XMLSchema#string>"])


@given(st.lists(st.tuples(TEXTS, ENDINGS, st.sampled_from(["", " <a:g>"]), st.booleans()), min_size=1))
def test_canonical_lines_read_as_the_parser_reads_them(rows):
    text = "".join(
        f"_:b1 <a:p> {json.dumps(t, ensure_ascii=plain)}{end}{graph} .\n" for t, end, graph, plain in rows
    )
    quick, parsed = (pl.concat(Lines(io.BytesIO((head + text).encode()))) for head in ("", "# a comment\n"))
    assert quick.rows() == parsed.rows()
    assert quick["object"].to_list() == [row[0] for row in rows]
