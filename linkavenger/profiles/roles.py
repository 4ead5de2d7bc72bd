"""The few fields whose meaning is known from their predicate, before any data is seen."""

import re
from enum import StrEnum

from linkavenger.namespaces import EQUATING, TYPE
from linkavenger.profiles.descriptions import OWN_IRI, OWN_NAME
from linkavenger.profiles.headings import BORN, DIED
from linkavenger.profiles.kinds import Kind
from linkavenger.profiles.names import NAMING

GIVEN_NAME = r"(given|first|fore|christian)[_-]?names?|vornamen?|pr[eé]noms?|voornaam|nombredepila"


class Role(StrEnum):
    """What a field is for. Two fields of one role are expected to agree on a match."""

    NAME = "name"
    GIVEN = "given name"
    BIRTH = "birth"
    DEATH = "death"
    POSITION = "position"
    PLACE = "place"
    IDENTITY = "identity"
    CLASS = "class"
    OTHER = "other"


# Such fields correspond by their meaning. If they never agree, the pairs are namesakes.
DECISIVE = Role.BIRTH, Role.DEATH, Role.POSITION


def role_of(path: str, words: str, kind: str) -> Role:
    """The role of a field, from the predicates that lead to it and the kind of its values."""
    steps = words.lower().replace(" ", "").split("/")
    tests = {
        Role.CLASS: path == TYPE,
        Role.IDENTITY: path in (*EQUATING, OWN_IRI)
        or re.fullmatch(r"doi|isbn(-?1[03])?|(viaf(cluster)?|isni|orcid)(id)?", " ".join(steps)),
        Role.NAME: path == OWN_NAME or (kind == Kind.TEXT and all(step.startswith(NAMING) for step in steps)),
        Role.GIVEN: kind == Kind.TEXT and re.fullmatch(GIVEN_NAME, steps[-1]),
        Role.BIRTH: kind == Kind.DATE and (steps[-1] == BORN or re.search("birth|born", steps[0])),
        Role.DEATH: kind == Kind.DATE and (steps[-1] == DIED or re.search("death|died", steps[0])),
        Role.POSITION: kind == Kind.POINT,
        Role.PLACE: kind == Kind.TEXT and re.search("(birthplace|placeofbirth|country|location)$", steps[0]),
    }
    return next((role for role, passed in tests.items() if passed), Role.OTHER)
