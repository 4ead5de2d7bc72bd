from pathlib import Path

import pyshacl
import pytest
import rdflib
from rdflib import RDF, SH, Graph

from linkavenger import ShapesError
from linkavenger.publishing.gate.check import Findings
from linkavenger.publishing.gate.report import standard_report
from linkavenger.publishing.gate.shapes import Shapes
from linkavenger.publishing.terms import VOCABULARY, joined, ntriples
from linkavenger.sources import read
from tests.support import PREFIXES

HEAD = f"{PREFIXES} @prefix sh: <{SH}> . @prefix lav: <{VOCABULARY}> ."
HEAD += f" @prefix rdf: <{RDF}> . @prefix prov: <{rdflib.PROV}> .\n"
SHT = rdflib.Namespace("http://www.w3.org/ns/shacl-test#")


def essence(report):
    """Each result's focus, value, kind, severity and path, with blank nodes made alike."""
    parts = SH.focusNode, SH.value, SH.sourceConstraintComponent, SH.resultSeverity, SH.resultPath

    def plain(term):
        return (
            "_"
            if isinstance(term, rdflib.BNode)
            else str(term).rsplit("/", 1)[-1].removeprefix("urn:x-relative:")
        )

    return sorted(
        [plain(report.value(result, part)) for part in parts] for result in report.objects(None, SH.result)
    )


def test_the_w3c_core_tests_pass(shared):
    failed, count = {}, 0
    for file in sorted((shared / "standards" / "w3c-shacl-tests" / "core").rglob("*.ttl")):
        manifest = Graph().parse(file)
        for action in manifest.subjects(SHT.dataGraph):
            data, shapes = (
                file.parent / Path(manifest.value(action, role)).name
                for role in (SHT.dataGraph, SHT.shapesGraph)
            )
            count += 1
            try:
                results = Shapes.read(shapes).validate(joined(ntriples(read(data).frame)))
                if essence(Graph().parse(data=standard_report(Findings(results, {}, None)))) != essence(
                    manifest
                ):
                    failed[file.stem] = "other results"
            except ShapesError as error:
                failed[file.stem] = str(error)
    assert count > 90
    assert failed == {}


def sound(name, source, target, probability="0.9"):
    return f"""{source} owl:sameAs {target} . x:{name} a lav:Link; rdf:subject {source}; rdf:object {target};
        lav:probability {probability}; prov:wasAttributedTo x:model; prov:wasGeneratedBy x:run . """


@pytest.mark.parametrize(
    ("planted", "shape"),
    [
        ("", None),
        (sound("l", "a:2", '"text"'), "EndsAreIris"),
        (sound("l", "_:a", "b:2"), "EndsAreIris"),
        (sound("l", "a:2", "a:2"), "NoSelfLink"),
        (sound("l", "a:1", "b:2"), "OneTargetEach"),
        (sound("l", "a:2", "b:1"), "OneSourceEach"),
        ("a:2 owl:sameAs b:2 .", "EveryLinkHasProvenance"),
        (sound("l", "a:2", "b:2", "1.2"), "SoundProvenance"),
        (sound("l", "a:2", "b:2").replace("prov:wasAttributedTo", "x:by"), "SoundProvenance"),
    ],
)
def test_each_default_shape_catches_its_fault_and_pyshacl_agrees(planted, shape):
    shapes, data = (
        Shapes.default(str(rdflib.OWL.sameAs), "1:1"),
        HEAD + sound("first", "a:1", "b:1") + planted,
    )
    assert {result.shape for result in shapes.validate(data)} == ({f"lav:{shape}"} if shape else set())
    assert pyshacl.validate(Graph().parse(data=data), shacl_graph=shapes.graph)[0] == (shape is None)


def test_the_cardinality_chooses_the_shapes():
    data = HEAD + sound("first", "a:1", "b:1") + sound("second", "a:1", "b:2")
    assert [
        bool(Shapes.default(str(rdflib.OWL.sameAs), kind).validate(data)) for kind in ("1:n", "n:1", "n:m")
    ] == [False, True, False]


@pytest.mark.parametrize(
    ("constraint", "cause"),
    [
        ("sh:property [", "not valid Turtle"),
        ('sh:property [ sh:path a:p; sh:minCount "one" ]', "whole number"),
        ("sh:property [ sh:path a:p; sh:mincount 1 ]", "sh:mincount is not part of"),
        ("sh:property [ sh:minCount 1 ]", "without sh:path"),
        ('sh:pattern "("', "regex"),
        ("sh:in a:thing", "a list"),
        ("sh:node x:Elsewhere", "a shape that the file defines"),
        ('sh:js [ sh:jsFunctionName "f" ]', "sh:js"),
        ("owl:imports x:more", "not followed"),
        ('sh:sparql [ sh:select "SELECT $this WHERE {" ]', "fails to parse"),
        (
            'sh:sparql [ sh:select "SELECT $this WHERE { $this ?p ?o MINUS { $this ?p 1 } }" ]',
            "cannot be used",
        ),
        (
            'sh:sparql [ sh:select "SELECT $this WHERE { SERVICE <http://127.0.0.1:9/> { $this ?p ?o } }" ]',
            "SERVICE",
        ),
    ],
)
def test_broken_shapes_are_an_error_and_never_a_pass(tmp_path, constraint, cause):
    (tmp_path / "s.ttl").write_text(f"{HEAD} x:S sh:targetNode a:1; {constraint} .")
    with pytest.raises(ShapesError, match=cause):
        Shapes.read(tmp_path / "s.ttl").validate(HEAD + "a:1 a:p 1 .")
