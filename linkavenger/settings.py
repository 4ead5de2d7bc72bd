"""Every choice that a user can make, under one name in flags, TOML files and Python."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from linkavenger.errors import SettingsError

if TYPE_CHECKING:
    from collections.abc import Sequence

    Names = Sequence[str]
else:
    Names = Annotated[tuple[str, ...], BeforeValidator(lambda x: (x,) if isinstance(x, str) else x)]


class Settings(BaseModel):
    """How to link. The defaults are meant for any data.

    >>> Settings(source_class="schema:Person").source_class
    ('schema:Person',)
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    source_class: Names = ()
    """Link only the source's members of these classes: IRIs or prefixed names."""
    target_class: Names = ()
    """The same for the target."""
    ignore: Names = ()
    """Predicates to leave out, on both sides."""

    if not TYPE_CHECKING:

        def __init__(self, /, **values: Any) -> None:
            try:
                super().__init__(**values)
            except ValidationError as error:
                raise SettingsError(_explain(error)) from None

    @classmethod
    def from_toml(cls, path: str | Path, **overrides: Any) -> Self:
        """Read a file whose keys are the settings' names, with `-` or `_` between words."""
        try:
            table = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise SettingsError(f"Cannot read the settings in {path}: {error}") from error
        return cls(**{key.replace("-", "_"): value for key, value in table.items()} | overrides)


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "extra_forbidden":
        return f"There is no setting {first['loc'][0]}. The settings are {', '.join(Settings.model_fields)}."
    reason = first["msg"].replace("tuple", "list")
    return f"The setting {first['loc'][0]} cannot be {first['input']!r}. {reason}."
