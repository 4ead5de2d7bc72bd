"""Each publication has a name of its own, so that the next one can point to it."""

import hashlib
import re
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime

import polars as pl

from linkavenger.namespaces import PROV
from linkavenger.publishing.terms import DCT, VOCABULARY, joined


@dataclass(frozen=True)
class Edition:
    """One publication. The IRI of a linkset stands for all of them."""

    iri: str
    time: str
    """In UTC. Version 0.1.0 gave only the date."""
    sha256: str
    """Of all its links, as sorted N-Triples."""

    @classmethod
    def new(cls, namespace: str, lines: pl.Series) -> Edition:
        now = datetime.now(UTC)
        iri = f"{namespace}publication-{now.date()}-{uuid.uuid4().hex[:8]}"
        return cls(iri, now.isoformat(timespec="microseconds"), _sha256(lines))

    @classmethod
    def described_in(cls, void: pl.DataFrame, lines: pl.Series) -> Edition | None:
        """The publication that these statements are from. None if they give it no date."""
        own = void.filter(predicate=PROV + "specializationOf")["subject"]
        times = void.filter(pl.col("subject").is_in(own.implode()), predicate=PROV + "generatedAtTime")
        dates = void.filter(pl.col("subject").str.ends_with("#linkset"), predicate=DCT + "issued")
        for iri, time in pl.concat([times, dates]).select("subject", "object").rows():
            if re.fullmatch(r"\d{4}-\d\d-\d\d[\dTZ:.+]*", time):
                return cls(re.sub("#linkset$", f"#publication-{time}", iri), time, _sha256(lines))
        return None

    @property
    def issued(self) -> str:
        return self.time[:10]

    def turtle(self, of: str, previous: Edition | None) -> str:
        """For `void.ttl`, whose prefixes it uses. `of` is the data set that is published."""
        facts = f' ;\n  prov:specializationOf {of} ; prov:generatedAtTime "{self.time}"^^xsd:dateTime'
        if previous is None:
            return f"{self._described()}{facts} .\n"
        facts += f" ;\n  prov:wasRevisionOf <{previous.iri}>"
        return f"{self._described()}{facts} .\n{previous._described()} .\n"

    def _described(self) -> str:
        return (
            f'\n<{self.iri}> a prov:Entity ; dct:issued "{self.issued}"^^xsd:date ;\n'
            f'  <{VOCABULARY}sha256> "{self.sha256}"'
        )


def _sha256(lines: pl.Series) -> str:
    return hashlib.sha256(joined(lines).encode()).hexdigest()
