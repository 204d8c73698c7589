"""The exceptions and the warning category of the package. The native module sets their attributes."""

from collections.abc import Sequence
from pathlib import Path


class TeemError(Exception):
    """The base class of the package's exceptions."""


class InputError(TeemError, ValueError):
    """An invalid model, option, array or file. The `teem` command exits with 2 for these."""


class ModelError(InputError):
    """An error in a manifest or shader. `line` and `column` start at 1, and are None if it has no single location."""

    path: Path | None = None
    line: int | None = None
    column: int | None = None
    hints: Sequence[str] = ()


class UnknownNameError(InputError):
    """A `name` of a parameter, preset, population, member, field or data that is not among the model's `choices`."""

    name: str
    choices: Sequence[str]


class ParameterError(InputError):
    """A value of the wrong type for the parameter `name`, or outside its range."""

    name: str


class DataError(InputError):
    """Data that does not match the manifest's declaration of `name`."""

    name: str


class ReadError(InputError):
    """A file or directory at `path` that could not be read or parsed."""

    path: Path


class LimitError(InputError):
    """A request that exceeds a limit of the adapter or of main memory."""


class GpuError(TeemError, RuntimeError):
    """A missing adapter, a lost device or a driver failure."""


class OutputError(TeemError, OSError):
    """A failure while an output was written."""


class TeemWarning(UserWarning):
    """Something was clamped, refused or left out. Each simulation issues each message once."""
