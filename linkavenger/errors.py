"""The errors that linkavenger raises on purpose. Each message names the cause in one line."""


class LinkavengerError(Exception):
    """Base of every error that a caller can mend."""


class SettingsError(LinkavengerError):
    """A setting is unknown, has a wrong value, or names something that the data lacks."""


class SourceError(LinkavengerError):
    """An input is missing, empty, cut short or not in the format that its name says."""


class ModelError(LinkavengerError):
    """An embedder or a language model cannot be loaded or reached."""


class RunFolderError(LinkavengerError):
    """A run folder cannot be read, or cannot be written without losing something."""
