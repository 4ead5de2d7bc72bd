"""Every choice that a user can make, under one name in flags, TOML files and Python."""

import re
import tomllib
from enum import StrEnum
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from linkavenger.errors import SettingsError

if TYPE_CHECKING:
    from collections.abc import Sequence

    Names = Sequence[str]
    Location = str
else:

    def _names(given):
        names = [given] if isinstance(given, str | PurePath) else given
        return (
            [str(n) if isinstance(n, PurePath) else n for n in names]
            if isinstance(names, list | tuple)
            else names
        )

    Location = Annotated[
        str, BeforeValidator(lambda given: _names(given)[0] if isinstance(given, PurePath) else given)
    ]
    Names = Annotated[tuple[str, ...], BeforeValidator(_names)]

Format = Literal[
    "nt", "nq", "ttl", "trig", "rdf", "jsonld", "csv", "tsv", "xlsx", "parquet", "geojson", "endpoint"
]
IN_PROCESS = "hf:"  # before the name of a model that needs no server
AVENGER = {
    "embedder": "sentence-transformers/gtr-t5-base",
    "lexical": False,
    "refinement": "reciprocal",
    "llm": ("llama3.1:8b", "mistral:7b", "orca2:7b"),
    "judge": "qwen2.5:32b",
    "voting": "hybrid",
    "llm_budget": 1,
}


class Cardinality(StrEnum):
    """How many matches an entity may have. `1:n` lets a source entity have several."""

    ONE_TO_ONE = "1:1"
    ONE_TO_MANY = "1:n"
    MANY_TO_ONE = "n:1"
    MANY_TO_MANY = "n:m"

    @property
    def single(self) -> tuple[str, ...]:
        """The sides whose entities have at most one match."""
        return tuple(side for side, most in zip(("source", "target"), self[::-2], strict=True) if most == "1")


class Choices(BaseModel):
    """Frozen values whose faults are reported as a `SettingsError`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    if not TYPE_CHECKING:

        def __init__(self, /, **values: Any) -> None:
            try:
                super().__init__(**self._completed(values))
            except ValidationError as error:
                raise SettingsError(_explain(error, type(self))) from None

    @staticmethod
    def _completed(given: dict[str, Any]) -> dict[str, Any]:
        return given


class Settings(Choices):
    """How to link. The defaults are meant for any data; `linkavenger link --help` explains each.

    >>> Settings(source_class="schema:Person").source_class
    ('schema:Person',)
    >>> Settings(preset="avenger", voting="majority").refinement
    'reciprocal'
    """

    source_class: Names = ()
    target_class: Names = ()
    ignore: Names = ()
    known: Names = ()
    cardinality: Literal["auto", "1:1", "1:n", "n:1", "n:m"] = "auto"
    min_probability: float = Field(default=0.85, ge=0, lt=1)
    precision: float = Field(default=0.9, gt=0, lt=1)
    relations: bool = False
    min_relation_probability: float = Field(default=0.5, ge=0.1, le=1)

    model: Location | None = None
    align: Names = ()
    must_agree: Names = ()

    lookup: Location | None = None
    lookup_prefix: str | None = None
    prepared: Location | None = None
    limit: int | None = Field(default=None, ge=1)

    source_format: Format | None = None
    target_format: Format | None = None
    source_base: str | None = None
    target_base: str | None = None
    source_graph: str | None = None
    target_graph: str | None = None
    source_where: str | None = None
    target_where: str | None = None
    source_id: str | None = None
    target_id: str | None = None
    source_sheet: str | None = None
    target_sheet: str | None = None
    source_split: str | None = Field(default=None, min_length=1)
    target_split: str | None = Field(default=None, min_length=1)
    context: Names = ()
    language: Names = ()
    refresh: bool = False
    timeout: float = Field(default=90, gt=0)

    cluster: str | None = None

    embedder: str | None = None
    lexical: bool = True
    top_k: int | None = Field(default=None, ge=1, le=100)

    llm: Names = ()
    judge: str | None = None
    llm_url: Names = ()
    llm_budget: float = Field(default=0.12, ge=0, le=1)
    llm_context: int = Field(default=4096, ge=512)
    llm_timeout: float = Field(default=300, gt=0)
    llm_concurrency: int = Field(default=4, ge=1, le=256)

    preset: Literal["avenger"] | None = None
    refinement: Literal["model", "cosine", "compare", "reciprocal", "match", "hybrid"] = "model"
    refiner: str | None = None
    top_n: int = Field(default=4, ge=1, le=20)
    serialization: Literal["schema-aware", "schema-agnostic", "summary"] = "schema-aware"
    prompt: Literal["select", "explain", "confidence"] = "select"
    few_shot: bool = False
    voting: Literal["evidence", "majority", "weighted", "confidence", "aggregated", "judge", "hybrid"] = (
        "evidence"
    )
    theta: float = Field(default=0.6, ge=0, le=1)
    permutations: int = Field(default=3, ge=2, le=24)

    @staticmethod
    def _completed(given: dict[str, Any]) -> dict[str, Any]:
        """Add the defaults that depend on other settings."""
        values = (AVENGER if given.get("preset") == "avenger" else {}) | given
        if "judge" not in given and values.get("voting") not in ("evidence", "judge", "hybrid"):
            values.pop("judge", None)
        if values.get("judge"):
            values.setdefault("prompt", "explain")
        if values.get("voting", "evidence") != "evidence":  # a share of the votes is no probability
            values.setdefault("min_probability", 0)
        if values.get("voting") == "confidence":
            values.setdefault("prompt", "confidence")
        if values.get("refinement", "model") != "model":
            values.setdefault("top_k", 10)
        return values

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        judging = self.voting in ("judge", "hybrid")
        faults = {
            "Without lexical blocking, an embedder must be named.": not (self.lexical or self.embedder),
            f"The voting strategy {self.voting} needs a judge.": judging and not self.judge,
            f"The voting strategy {self.voting} has no judge.": self.judge
            and not (judging or self.voting == "evidence"),
            "Confidence voting needs the confidence prompt.": self.voting == "confidence" != self.prompt,
            "A judge or a voting strategy needs at least one llm.": not self.llm
            and (self.judge or self.voting != "evidence"),
            f"This refinement or serialization needs a refiner on a server, not an {IN_PROCESS} model.": (
                self.refinement in ("compare", "match", "hybrid") or self.serialization == "summary"
            )
            and "".join([self.refiner] if self.refiner else self.llm[:1]).startswith(IN_PROCESS),
            "lookup is stored, so it may hold no password. Set LINKAVENGER_LOOKUP_USER and _PASSWORD.": (
                re.match("[^/]*//[^/]*@", self.lookup or "")
            ),
            "A saved model is used as it is, so it takes no align or must_agree.": self.model
            and (self.align or self.must_agree),
            "Write align as SOURCE_FIELD=TARGET_FIELD.": not all(
                re.match(".+=.", pair) for pair in self.align
            ),
            "An llm is named twice.": len(set(self.llm)) < len(self.llm),
            "llm_url is stored, so it may hold no password or query. Put the key in LINKAVENGER_LLM_KEY.": (
                not {"@", "?"}.isdisjoint("".join(self.llm_url))
            ),
        }
        for message, found in faults.items():
            if found:
                raise SettingsError(message)
        return self

    @classmethod
    def from_toml(cls, path: str | Path, **overrides: Any) -> Self:
        """Read a file whose keys are the settings' names, with `-` or `_` between words."""
        try:
            table = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise SettingsError(f"Cannot read the settings in {path}: {error}") from error
        return cls(**{key.replace("-", "_"): value for key, value in table.items()} | overrides)


def _explain(error: ValidationError, model: type[Choices]) -> str:
    first = error.errors()[0]
    name, reason = first["loc"][0], first["msg"].replace("tuple", "list")
    if first["type"] == "extra_forbidden":
        return f"There is no setting {name}. The settings are {', '.join(model.model_fields)}."
    return f"The setting {name} cannot be {first['input']!r}. {reason}."
