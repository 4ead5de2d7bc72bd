"""The model as `model.json`: by the names of fields, so that it can be read and used on other data."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import polars as pl
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from linkavenger.assignment import Pairs
from linkavenger.errors import SettingsError
from linkavenger.matching.alignment import ALIGNED, Alignment, FieldPair
from linkavenger.matching.cells import LEVELS
from linkavenger.matching.evidence import MEANING, NEIGHBOURS, UNALIGNED, Comparer
from linkavenger.matching.model import FEATURES, OVERALL, Model, SideModel
from linkavenger.profiles.profile import Profile, Profiles
from linkavenger.settings import Cardinality
from linkavenger.values.kinds import Kind

SIDES = "source", "target"
WIDTH = 110
type Shares = Annotated[
    list[Annotated[float, Field(gt=0, le=1)]], Field(min_length=LEVELS, max_length=LEVELS)
]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class _Aligned(_Part):
    source: str
    target: str
    compared_as: Kind
    strength: float


class _Row(_Part):
    paths: list[str] = []
    must_agree: bool = False
    levels: Shares
    conflicts: Shares
    namesakes: float = Field(default=0, ge=0)
    against_siblings: dict[
        Literal["evidence", "equal", "agreement", "codes", "elsewhere", "missing"], float
    ] = {}


class _Siblings(_Part):
    differ_in: list[str]
    share: float = Field(gt=0)


class _Filled(_Part):
    fields: list[str]
    weight: float


class _Side(_Part):
    matched: float = Field(gt=0, lt=1)
    copies: float = Field(ge=0)
    fields: dict[str, _Row]
    siblings: list[_Siblings] = []
    telling_words: list[str] = []
    filled: list[_Filled] = []

    @property
    def rows(self) -> list[list[str]]:
        return [row.paths for row in self.fields.values() if row.paths]

    @property
    def further(self) -> list[str]:
        return list(self.fields)[len(self.rows) :]


class ModelFile(_Part):
    """The manual's page on the model explains each key."""

    linkavenger_model: Literal[1]
    searching: Literal["source", "target"]
    cardinality: Cardinality
    aligned: list[_Aligned] = Field(max_length=ALIGNED)
    source: _Side
    target: _Side
    classes: list[tuple[str, str, float]] = []
    against_siblings: dict[Literal["base", "similarity", "siblings", "classes", "isolation"], float]

    @property
    def sides(self) -> tuple[_Side, _Side]:
        return self.source, self.target

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        ends = [[UNALIGNED, *more] for more in ([], [NEIGHBOURS], [MEANING], [NEIGHBOURS, MEANING])]
        for name, side in zip(SIDES, self.sides, strict=True):
            if sorted({getattr(pair, name) for pair in self.aligned}) != sorted(
                p for row in side.rows for p in row
            ):
                raise ValueError(f"the {name}'s fields are not those that are aligned")
            if side.further not in ends or side.further != self.source.further:
                raise ValueError(f"the {name}'s fields do not end as a model's do")
            named = {
                *(n for s in side.siblings for n in s.differ_in),
                *(n for f in side.filled for n in f.fields),
            }
            if unknown := named - side.fields.keys():
                raise ValueError(f"the {name} has no field {min(unknown)}")
        return self

    @classmethod
    def read(cls, path: str | Path) -> ModelFile:
        try:
            return cls.model_validate_json(Path(path).read_text("utf-8-sig"))
        except ValidationError as error:
            first = error.errors()[0]
            where = " ".join(map(str, first["loc"]))
            raise SettingsError(
                f"{path} is not a model.json. {where and f'At {where}: '}{first['msg']}."
            ) from None
        except (OSError, ValueError) as error:
            raise SettingsError(f"Cannot read the model in {path}: {error}") from error

    def text(self) -> str:
        return _laid_out(self.model_dump(mode="json", exclude_defaults=True), "") + "\n"

    @classmethod
    def of(cls, model: Model, comparer: Comparer, pairs: Pairs) -> ModelFile:
        """Describe a trained model, with every number rounded for reading."""
        paths = [side.fields["path"] for side in comparer.sides]
        overall = zip((*OVERALL, "isolation"), (*model.overall, model.isolation), strict=True)
        content = {
            "linkavenger_model": 1,
            "searching": SIDES[pairs.asking],
            "cardinality": pairs.cardinality,
            "aligned": [
                {
                    "source": paths[0][f.source],
                    "target": paths[1][f.target],
                    "compared_as": f.kind,
                    "strength": f.lift,
                }
                for f in model.alignment.pairs
            ],
            **{name: _described(model.sides[k], comparer, k) for k, name in enumerate(SIDES)},
            "classes": [(*names, round(weight, 2)) for names, weight in model.classes.items()],
            "against_siblings": {name: round(weight, 2) for name, weight in overall},
        }
        return cls.model_validate(content)

    def restored(self, profiles: Profiles) -> tuple[Model, Profiles]:
        """The model for these profiles, and the profiles with an empty field for each that they lack."""
        wanted = [[path for row in side.rows for path in row] for side in self.sides]
        if profiles.alone:
            ours = theirs = _with_fields(profiles.source, [*wanted[0], *wanted[1]])
        else:
            ours, theirs = _with_fields(profiles.source, wanted[0]), _with_fields(profiles.target, wanted[1])
        a, b = ({path: k for k, path in enumerate(side.fields["path"])} for side in (ours, theirs))
        alignment = Alignment(
            [FieldPair(a[f.source], b[f.target], f.strength, f.compared_as) for f in self.aligned],
            [
                [[ids[path] for path in row] for row in side.rows]
                for ids, side in zip((a, b), self.sides, strict=True)
            ],
        )
        overall: dict[Any, float] = self.against_siblings
        model = Model(
            alignment,
            (_restored(self.source), _restored(self.target)),
            np.array([overall.get(name, 0) for name in OVERALL]),
            {(x, y): weight for x, y, weight in self.classes},
            overall.get("isolation", 0),
        )
        return model, replace(profiles, source=ours, target=theirs)


def _described(side: SideModel, comparer: Comparer, k: int) -> dict[str, Any]:
    names, paths = np.array(comparer.names(k)), comparer.sides[k].fields["path"]
    fields = {
        str(name): {
            "paths": [
                paths[field] for fields in comparer.alignment.rows[k][row : row + 1] for field in fields
            ],
            "must_agree": bool(side.required[row]),
            "levels": list(map(_rounded, side.rates[row])),
            "conflicts": list(map(_rounded, side.conflicts[row])),
            "namesakes": round(side.namesakes[row], 3),
            "against_siblings": {
                f: w for f, w in zip(FEATURES, side.weights[row].round(2), strict=True) if w
            },
        }
        for row, name in enumerate(names)
    }
    return {
        "matched": min(_rounded(side.matched, 4), 0.9999),
        "copies": _rounded(side.copies),
        "fields": fields,
        "siblings": [
            {"differ_in": names[rows].tolist(), "share": _rounded(share)}
            for rows, share in zip(side.patterns, side.siblings, strict=True)
        ],
        "telling_words": side.telling,
        "filled": [
            {"fields": names[bits >> np.arange(len(names)) & 1 > 0].tolist(), "weight": round(weight, 2)}
            for bits, weight in side.shapes.items()
            if round(weight, 1)
        ],
    }


def _restored(side: _Side) -> SideModel:
    names, rows = list(side.fields), side.fields.values()
    weights: list[dict[Any, float]] = [row.against_siblings for row in rows]
    return SideModel(
        np.array([row.levels for row in rows]),
        np.array([row.conflicts for row in rows]),
        np.array([[row.get(feature, 0) for feature in FEATURES] for row in weights]),
        np.array([row.namesakes for row in rows]),
        np.array([row.must_agree for row in rows]),
        np.array([np.isin(names, kind.differ_in) for kind in side.siblings], bool).reshape(-1, len(names)),
        np.array([kind.share for kind in side.siblings]),
        side.matched,
        side.copies,
        side.telling_words,
        {sum(1 << names.index(name) for name in set(shape.fields)): shape.weight for shape in side.filled},
    )


def _with_fields(side: Profile, paths: Sequence[str]) -> Profile:
    absent = pl.DataFrame({"path": sorted(set(paths).difference(side.fields["path"]))}, {"path": pl.String})
    blank = absent.with_columns(
        name="path", distinctness=1.0, length=1.0, weight=1.0, is_key=False, is_name=False
    )
    fields = pl.concat([side.fields, blank], how="diagonal_relaxed")
    return replace(side, fields=fields.with_columns(pl.col("role").fill_null("other")))


def _rounded(number: float, digits: int = 3) -> float:
    return float(f"{number:.{digits}g}")


def _laid_out(value: object, indent: str) -> str:
    """JSON with whatever fits a line on one."""
    line, inner = json.dumps(value, ensure_ascii=False), indent + "  "
    if len(inner + line) <= WIDTH or not isinstance(value, dict | list):
        return line
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _laid_out(item, inner) for item in value) + f"\n{indent}]"
    items = (
        f"{inner}{json.dumps(key, ensure_ascii=False)}: {_laid_out(item, inner)}"
        for key, item in value.items()
    )
    return "{\n" + ",\n".join(items) + f"\n{indent}}}"
