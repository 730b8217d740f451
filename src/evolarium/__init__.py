"""An evolution laboratory: watch behaviour evolve, then prove that it did.

The names in `__all__` here and in `evolarium.kit` are the public API.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evolarium.api import load, make
    from evolarium.errors import EvolariumError, InputError
    from evolarium.evidence import verify
    from evolarium.reports.exports import export
    from evolarium.reports.reporting import report
    from evolarium.runs.simulation import Simulation
    from evolarium.studies.scoring import assay
    from evolarium.sweeps.compare import compare
    from evolarium.sweeps.sweep import sweep

__all__ = [
    "EvolariumError",
    "InputError",
    "Simulation",
    "assay",
    "compare",
    "export",
    "load",
    "make",
    "report",
    "sweep",
    "verify",
]

# Imported on first use, so that `evolarium --help` need not wait for Numba.
_HOMES = {
    "EvolariumError": "errors",
    "InputError": "errors",
    "Simulation": "runs.simulation",
    "load": "api",
    "make": "api",
    "assay": "studies.scoring",
    "compare": "sweeps.compare",
    "export": "reports.exports",
    "report": "reports.reporting",
    "sweep": "sweeps.sweep",
    "verify": "evidence",
}


def __getattr__(name: str) -> Any:
    if name == "kit":
        return import_module("evolarium.kit")
    if name == "__version__":
        return import_module("importlib.metadata").version("evolarium")
    if name not in _HOMES:
        raise AttributeError(f"module 'evolarium' has no attribute {name!r}")
    return getattr(import_module(f"evolarium.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "kit", "__version__"]
