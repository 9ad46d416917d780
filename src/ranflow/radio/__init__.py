"""Radio physics on arrays. Bearings run clockwise from north (+y); downtilt is positive."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ranflow.radio.diffraction import bullington_loss_db

__all__ = ["bullington_loss_db"]


def __getattr__(name: str) -> Any:
    """Loaded on first use, because most of the package does without numba."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.diffraction"), name)
