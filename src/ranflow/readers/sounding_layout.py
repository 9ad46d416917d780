"""What the user declares about a sounding file, where the file cannot say it."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class Layout(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    variable: str | None = None
    delay_axis: int | None = None
    """Or the subcarriers' axis. Counted from 0, without axes of length 1."""
    snapshot_axis: int | None = None
    """Needed when there are antenna axes too."""
    bin_ns: float | None = Field(None, gt=0)
    subcarrier_khz: float | None = Field(None, gt=0)
    values: Literal["amplitude", "power", "db"] | None = None
    """What real numbers in a response stand for."""

    @model_validator(mode="after")
    def _one_domain(self) -> Self:
        if self.bin_ns and self.subcarrier_khz:
            raise ValueError("give bin_ns or subcarrier_khz, not both")
        return self


def declare(*keys: str) -> str:
    """How to give one of these keys of a `Layout`, as a message's fix."""
    options = " or ".join(f"--{key.replace('_', '-')}" for key in keys)
    return (
        f"Give {options} to `ranflow channel stats`, or set {' or '.join(keys)} under "
        "channel.files in params.yaml."
    )
