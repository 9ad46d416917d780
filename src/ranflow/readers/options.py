"""What the user declares about their files, where the files cannot say it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class InputOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    columns: dict[str, str | list[str]] = {}
    """ranflow's name for a column → its header in the files. A list of headers is added up."""
    date_order: Literal["day_first", "month_first"] | None = None
    decimal: Literal[".", ","] | None = None
