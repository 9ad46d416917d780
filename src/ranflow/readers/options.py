"""What the user declares about their files, where the files cannot say it."""

import re
from typing import Annotated, Literal
from zoneinfo import available_timezones

from pydantic import AfterValidator, BaseModel, ConfigDict


def _known_zone(name: str) -> str:
    if name not in available_timezones():
        raise ValueError(f"'{name}' is no time zone; write it like Asia/Shanghai")
    return name


def _known_crs(name: str) -> str:
    plain = re.sub(r"[\s_-]", "", name.lower())
    if not re.fullmatch(r"wgs84|gcj02|bd09|epsg:\d+", plain):
        raise ValueError(f"'{name}' is not wgs84, gcj02, bd09 or a code like EPSG:32650")
    return plain


class InputOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    columns: dict[str, str | list[str]] = {}
    """ranflow's name for a column → its header in the files. A list of headers is added up."""
    date_order: Literal["day_first", "month_first"] | None = None
    decimal: Literal[".", ","] | None = None
    percent: Literal["0-1", "0-100"] | None = None
    timezone: Annotated[str, AfterValidator(_known_zone)] | None = None
    crs: dict[str, Annotated[str, AfterValidator(_known_crs)]] = {}
    """A folder or a pattern of file names → the coordinate system of those files."""
    private_columns: list[str] = []
    """Headers of subscriber identifiers, beyond those that ranflow knows."""
