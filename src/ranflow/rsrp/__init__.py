"""Received power: how strong is this cell's signal at this point, and how sure is that?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ranflow.rsrp.predictor import DataWarning, Predictor, fit

__all__ = ["DataWarning", "Predictor", "fit"]


def __getattr__(name: str) -> Any:
    """Loaded on first use, because every command reads this package's params."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.predictor"), name)
