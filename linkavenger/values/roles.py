"""The few fields whose meaning is known from their predicate and their values, before any pair is seen."""

import re
from dataclasses import replace
from enum import StrEnum

import polars as pl

from linkavenger.namespaces import EQUATING, TYPE
from linkavenger.values.headings import BORN, DIED
from linkavenger.values.kinds import Kind
from linkavenger.values.legal_forms import LEGAL_FORM
from linkavenger.values.predicates import OWN_IRI, gives_identifier, gives_name, phrase, says
from linkavenger.values.schemes import SCHEMES, names_own_scheme
from linkavenger.values.table import Table

# The codes are those of Wikidata and of RDA.
BIRTH = (
    r"birth(?:date|day|year)?|born|dob|p569|p50121|geboren|geburts(?:datum|jahr|tag)|geboorte(?:datum|jaar)?"
    r"|naissance|nacimiento|nascita|nascimento|urodzenia|narozeni|fodd|fodt|fodelse(?:datum|ar)"
)
DEATH = (
    r"death(?:date|year)?|died|dod|deceased|p570|p50120|gestorben|(?:sterbe|todes)(?:datum|jahr|tag)|overleden"
    r"|(?:overlijdens|sterf)(?:datum|jaar)|deces|mort|morte|muerte|fall?ecimi?ento|defuncion|smierci|umrti"
)
GIVEN_NAME = (
    r"(given|first|fore|christian) ?names?|vornamen?|prenoms?|voorna(am|men)|nombre de pila|imie|fornamn"
)
PLACE = r"(birth ?place|place of birth|country|location|p19|p17|geburtsort|geboorteplaats|lieu de naissance)$"


class Role(StrEnum):
    """What a field is for. Two fields of one role are expected to agree on a match."""

    NAME = "name"
    GIVEN = "given name"
    LEGAL_FORM = "legal form"
    BIRTH = "birth"
    DEATH = "death"
    POSITION = "position"
    PLACE = "place"
    IDENTITY = "identity"
    CLASS = "class"
    EDGE = "edge"
    OTHER = "other"


# Such fields correspond by their meaning. If they never agree, the pairs are namesakes.
DECISIVE = Role.BIRTH, Role.DEATH, Role.POSITION


def with_roles(table: Table) -> Table:
    """Give each field its role, once its kind is known."""
    identifying = table.share(pl.col("scheme").is_in([s.name for s in SCHEMES if s.identifies])) >= 0.5
    about = zip(table.fields.select("path", "words", "kind").rows(), identifying, strict=True)
    roles = [role_of(path, words, kind, known) for (path, words, kind), known in about]
    role = pl.Series("role", roles, pl.Enum(Role)).scatter(
        table.fields["is_edge"].arg_true(), Role.EDGE.value
    )
    return replace(table, fields=table.fields.with_columns(role))


def role_of(path: str, words: str, kind: str, identifying: bool = False) -> Role:
    """The role of a field. It is `identifying` if most of its values are identifiers of known schemes."""
    first, last, is_text = words.split("/")[0], words.split("/")[-1], kind == Kind.TEXT
    tests = {
        Role.CLASS: path == TYPE,
        Role.IDENTITY: path in (*EQUATING, OWN_IRI)
        or names_own_scheme(words)
        or (identifying and gives_identifier(path, words)),
        Role.LEGAL_FORM: last == LEGAL_FORM,
        Role.NAME: is_text and gives_name(path, words),
        Role.GIVEN: is_text and re.fullmatch(GIVEN_NAME, phrase(last)),
        Role.BIRTH: kind == Kind.DATE and (last == BORN or says(first, BIRTH)),
        Role.DEATH: kind == Kind.DATE and (last == DIED or says(first, DEATH)),
        Role.POSITION: kind == Kind.POINT,
        Role.PLACE: is_text and says(first, PLACE),
    }
    return next((role for role, passed in tests.items() if passed), Role.OTHER)
