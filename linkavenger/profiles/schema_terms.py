"""The subjects that belong to a source's vocabulary rather than to its data."""

import polars as pl

from linkavenger.namespaces import OBO, OWL, RDF, RDFS, TYPE

CLASS_TYPES = [RDFS + "Class", OWL + "Class", OWL + "DeprecatedClass"]
PROPERTIES = (
    "Object Datatype Annotation Ontology Deprecated Functional InverseFunctional Symmetric Transitive"
)
OTHER_TYPES = [
    *(RDF + "Property", RDFS + "Datatype", OWL + "Ontology", OWL + "Restriction"),
    *(f"{OWL}{kind}Property" for kind in PROPERTIES.split()),
]
CLASS_AXIOMS = [RDFS + "subClassOf", OWL + "equivalentClass", OWL + "disjointWith"]
PROPERTY_AXIOMS = [RDFS + "subPropertyOf", OWL + "equivalentProperty", OWL + "inverseOf"]
SIGNATURES = [RDFS + "domain", RDFS + "range"]
LITERAL_FORM = "http://www.w3.org/2008/05/skos-xl#literalForm"
BUILT_IN = rf"^(?:http://www\.w3\.org/|{OBO})"

PREDICATE, OBJECT = pl.col("predicate"), pl.col("object")


def schema_terms(frame: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """The source's classes; and its properties, ontologies and the nodes that only hold a label."""
    typed, predicates = frame.filter(PREDICATE == TYPE), frame["predicate"].unique()

    def stated(wanted: list[str] | pl.Series, *ends: str) -> list[pl.Series]:
        found = frame.head(len(frame) * predicates.is_in(list(wanted)).any()).filter(
            PREDICATE.is_in(list(wanted))
        )
        return [found[end] for end in ends]

    classes = [
        *(typed.filter(OBJECT.is_in(CLASS_TYPES))["subject"], typed["object"]),
        *(*stated(CLASS_AXIOMS, "subject", "object"), *stated(SIGNATURES, "object")),
    ]
    others = [
        *(typed.filter(OBJECT.is_in(OTHER_TYPES))["subject"], predicates),
        *(*stated(PROPERTY_AXIOMS, "subject", "object"), *stated([*SIGNATURES, LITERAL_FORM], "subject")),
        *stated(
            predicates.filter(predicates.str.contains(f"^{OBO}has.*(?:Synonym|Definition|DbXref)$")), "object"
        ),
    ]
    own, rest = (
        pl.concat([column.unique().alias("iri") for column in columns]) for columns in (classes, others)
    )
    built_in = own.str.contains(BUILT_IN)
    return own.filter(~built_in), pl.concat([rest, own.filter(built_in)])
