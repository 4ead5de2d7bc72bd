"""The errors that linkavenger raises on purpose. Each message names the cause in one line."""


class LinkavengerError(Exception):
    """Base of every error that a caller can mend."""


class SettingsError(LinkavengerError):
    """A setting is unknown, has a wrong value, or names something that the data lacks."""


class SourceError(LinkavengerError):
    """An input is missing, empty, cut short or not in the format that its name says."""


class ModelError(LinkavengerError):
    """An embedder or a language model cannot be loaded or reached."""


class ClusterError(LinkavengerError):
    """A Dask cluster cannot be reached, or cannot do the work."""


class RunFolderError(LinkavengerError):
    """A run folder cannot be read, or cannot be written without losing something."""


class MisfitError(LinkavengerError):
    """New data lacks what a run's model compares, so it cannot be updated without a refit."""


class PublishError(LinkavengerError):
    """A run cannot be published, or its destination cannot be written without losing something."""


class ShapesError(PublishError):
    """A file of shapes is broken, is beyond the engine, or selects nothing."""


class ViolationError(PublishError):
    """Some links are unsound. `summary` lists each shape with its results."""

    def __init__(self, message: str, summary: str = "") -> None:
        super().__init__(message)
        self.summary = summary


class WithdrawalError(PublishError):
    """Too many published links would be withdrawn. `causes` counts them, and `summary` gives examples."""

    def __init__(self, message: str, summary: str = "", causes: dict[str, int] | None = None) -> None:
        super().__init__(message)
        self.summary, self.causes = summary, causes or {}
