"""Worlds of millions of agents on any GPU."""

import importlib
from typing import TYPE_CHECKING

from teem._native import list_models
from teem.errors import (
    DataError,
    GpuError,
    InputError,
    LimitError,
    ModelError,
    OutputError,
    ParameterError,
    ReadError,
    TeemError,
    TeemWarning,
    UnknownNameError,
)

__all__ = [
    "DataError",
    "GpuError",
    "InputError",
    "LimitError",
    "Model",
    "ModelError",
    "OutputError",
    "ParameterError",
    "ReadError",
    "Simulation",
    "TeemError",
    "TeemWarning",
    "UnknownNameError",
    "list_models",
    "run_sweep",
]

if TYPE_CHECKING:
    from teem._simulation import Simulation
    from teem._source import Model
    from teem._sweep import run_sweep
else:
    # These load on first use, so that the `teem` command starts without importing numpy and pandas.
    _LAZY_MODULES = {"Model": "teem._source", "Simulation": "teem._simulation", "run_sweep": "teem._sweep"}

    def __getattr__(name: str) -> object:
        if name not in _LAZY_MODULES:
            raise AttributeError(f"module 'teem' has no attribute {name!r}")
        return getattr(importlib.import_module(_LAZY_MODULES[name]), name)

    def __dir__() -> list[str]:
        return __all__
