"""Find which entities in two RDF sources are the same thing."""

from importlib import import_module
from typing import TYPE_CHECKING

from linkavenger.errors import (
    ClusterError,
    LinkavengerError,
    MisfitError,
    ModelError,
    PublishError,
    RunFolderError,
    SettingsError,
    ShapesError,
    SourceError,
    ViolationError,
    WithdrawalError,
)
from linkavenger.version import __version__

if TYPE_CHECKING:
    from linkavenger.pipeline import dedupe, link
    from linkavenger.publishing.publication import Publication, publish
    from linkavenger.resolution.linkset import Link, Linkset
    from linkavenger.resolution.relations import Relation
    from linkavenger.review.imports import import_verdicts
    from linkavenger.review.refitting import Refit, refit
    from linkavenger.settings import Settings
    from linkavenger.training.finetuning import finetune, select_examples
    from linkavenger.updates import Update, update

__all__ = [
    "ClusterError",
    "Link",
    "LinkavengerError",
    "Linkset",
    "MisfitError",
    "ModelError",
    "Publication",
    "PublishError",
    "Refit",
    "Relation",
    "RunFolderError",
    "Settings",
    "SettingsError",
    "ShapesError",
    "SourceError",
    "Update",
    "ViolationError",
    "WithdrawalError",
    "__version__",
    "dedupe",
    "finetune",
    "import_verdicts",
    "link",
    "publish",
    "refit",
    "select_examples",
    "update",
]

# Imported on first use, so that `linkavenger --help` does not wait for Polars and SciPy.
_HOMES = {
    "link": "pipeline",
    "publish": "publishing.publication",
    "Publication": "publishing.publication",
    "dedupe": "pipeline",
    "Link": "resolution.linkset",
    "Linkset": "resolution.linkset",
    "Relation": "resolution.relations",
    "Settings": "settings",
    "import_verdicts": "review.imports",
    "Update": "updates",
    "update": "updates",
    "Refit": "review.refitting",
    "refit": "review.refitting",
    "finetune": "training.finetuning",
    "select_examples": "training.finetuning",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
