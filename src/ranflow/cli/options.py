"""Lays a command's options over the params."""

from collections.abc import Mapping
from functools import reduce
from operator import getitem
from typing import TYPE_CHECKING, TypeVar

from ranflow.errors import InputError

if TYPE_CHECKING:
    from pydantic import BaseModel

Model = TypeVar("Model", bound="BaseModel")


def overridden(params: Model, options: Mapping[str, object], **keys: str) -> Model:
    """An option that is None changes nothing. `keys` has the dotted key of any not named for it."""
    from pydantic import ValidationError

    values = params.model_dump()
    for option, value in options.items():
        *sections, name = keys.get(option, option).split(".")
        if value is not None:
            reduce(getitem, sections, values)[name] = value
    try:
        return params.model_validate(values)
    except ValidationError as failure:
        error = failure.errors()[-1]
        place = ".".join(map(str, error["loc"]))
        named = (one for one in options if f"{place}.".startswith(f"{keys.get(one, one)}."))
        where = next((f"--{one}".replace("_", "-") for one in named), "the options")
        cause = error["msg"].removeprefix("Value error, ").replace("Input", "the value")
        raise InputError(where, cause, "See --help.") from failure
