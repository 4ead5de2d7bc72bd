"""What a user has stated about the two sides, for the model to start from."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from linkavenger.errors import SettingsError
from linkavenger.matching.alignment import ALIGNED
from linkavenger.namespaces import column_iri, expand
from linkavenger.profiles.profile import Profiles
from linkavenger.settings import Settings

# The further matches presumed of a matched entity, by what the cardinality allows it.
COPIES = {"1": 0.0, "unstated": 0.02, "n": 0.5, "m": 0.5}


@dataclass(frozen=True)
class Statements:
    """Each sequence but `corresponding` has an entry for the source and one for the target."""

    copies: Sequence[float]
    corresponding: Sequence[tuple[int, int]]
    """Pairs of fields that hold the same fact."""
    agreeing: dict[str, list[set[int]]]
    """For each name of a field that must agree, the fields that it stands for."""

    @classmethod
    def of(cls, settings: Settings, profiles: Profiles) -> Statements:
        limits = (
            ["unstated"] * 2
            if settings.cardinality == "auto" or profiles.alone
            else settings.cardinality[::-2]
        )
        corresponding = [
            (p, q)
            for ours, _, theirs in (statement.partition("=") for statement in settings.align)
            for p in sorted(_fields(profiles, ours, 0)[0])
            for q in sorted(_fields(profiles, theirs, 1)[1])
        ]
        if len(corresponding) > ALIGNED:
            raise SettingsError(f"At most {ALIGNED} pairs of fields can be aligned.")
        agreeing = {name: _fields(profiles, name, 0, 1) for name in settings.must_agree}
        return cls([COPIES[limit] for limit in limits], corresponding, agreeing)


def _fields(profiles: Profiles, name: str, *wanted: int) -> list[set[int]]:
    """The fields of each side that a name stands for. A `wanted` side must have one."""
    name, sides = name.strip(), (profiles.source.fields, profiles.target.fields)
    meant = {name, column_iri(name)} | expand(name, {})
    found = [
        {
            k
            for k, names in enumerate(side.select("path", "name", "words").rows())
            if not meant.isdisjoint(names)
        }
        for side in sides
    ]
    # A search may have found nothing yet that has the field.
    if not any(found[k] for k in wanted) and not (profiles.pooled and 1 in wanted):
        nearest = ", ".join(get_close_matches(name, {n for k in wanted for n in sides[k]["name"]}, cutoff=0))
        where = " or the ".join(("source", "target")[k] for k in wanted)
        raise SettingsError(f"No entity of the {where} has the field {name}. Nearest: {nearest}")
    return found
