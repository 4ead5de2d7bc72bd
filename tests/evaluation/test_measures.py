import pytest

from linkavenger import SourceError, link
from linkavenger.evaluation.measures import Measures, evaluate
from linkavenger.evaluation.references import read_links
from tests.support import PREFIXES, records

A, B = "http://a.example/Paris,_Texas", "http://b.example/x;y"
ALIGNMENT = """<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment{}"
xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><Alignment>
<map><Cell cid="1"><entity1 rdf:resource="{}"/><entity2 rdf:resource="{}"/><relation>=</relation></Cell></map>
<map><Cell><entity1 rdf:resource="a:1"/><entity2 rdf:resource="b:1"/><relation>&gt;</relation></Cell></map>
</Alignment></rdf:RDF>"""
REFERENCES = {
    "links.nt": f"<{B}> <http://www.w3.org/2002/07/owl#sameAs> <{A}> .",
    "hash.rdf": ALIGNMENT.format("#", A, B),
    "bare.xml": ALIGNMENT.format("", A, B),
    "plain.csv": f'"{A}",{B}\n',
    "excel.csv": f'\ufeffMy links;\r\nsource;target\r\n{A};"{B}"\r\n;\r\n',
    "tabs.tsv": f"<{A}>\t<{B}>\n",
}


@pytest.mark.parametrize("name", REFERENCES)
def test_every_kind_of_reference_gives_the_same_pair(tmp_path, name):
    (tmp_path / name).write_text(REFERENCES[name], encoding="utf-8", newline="")
    assert read_links(tmp_path / name).same == {(A, B)}


def test_a_row_that_is_no_pair_is_named(tmp_path):
    (tmp_path / "r.csv").write_text("a:1,b:1\na:2,\n")
    with pytest.raises(SourceError, match="Line 2"):
        read_links(tmp_path / "r.csv")


def test_judged_measures_leave_out_what_the_reference_cannot_know(tmp_path):
    links, reference, unmatched = (
        tmp_path / name for name in ("links.ttl", "reference.ttl", "unmatched.txt")
    )
    links.write_text(
        PREFIXES + "".join(f"a:{a} owl:sameAs b:{b} . " for a, b in ("11", "29", "55", "66", "77"))
    )
    reference.write_text(PREFIXES + "a:1 owl:sameAs b:1 . a:2 owl:sameAs b:2 . a:5 owl:differentFrom b:5 .")
    unmatched.write_text("<http://b.example/6>\n")
    result = evaluate(links, reference, unmatched)
    assert result.strict == Measures(1 / 5, 1 / 2, 2 / 7, 4)
    assert result.judged == Measures(1 / 4, 1 / 2, 2 / 6, 3)
    assert result.blocking_recall is None


def test_blocking_recall_counts_pairs_that_were_compared_but_not_linked(tmp_path):
    link(
        records("a", ["Congo", "Burma"]), records("b", ["Congo", "Myanmar", "Congo"]), output=tmp_path / "run"
    )
    (tmp_path / "r.ttl").write_text(PREFIXES + "a:0 owl:sameAs b:0 . a:1 owl:sameAs b:1 .")
    result = evaluate(tmp_path / "run", tmp_path / "r.ttl")
    assert (result.strict.recall, result.blocking_recall) == (0, 0.5)
