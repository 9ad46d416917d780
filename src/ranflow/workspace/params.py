"""`params.yaml` as a whole, checked before any work starts."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.representer import RoundTripRepresenter, SafeRepresenter

from ranflow.channel.params import ChannelParams
from ranflow.coverage.params import CoverageParams
from ranflow.errors import InputError
from ranflow.pipeline.files import replacing
from ranflow.pipeline.params import SharedParams
from ranflow.poi.params import PoiParams
from ranflow.rsrp.params import RsrpParams

PARAMS, PIPELINE = Path("params.yaml"), Path("dvc.yaml")


class Params(SharedParams):
    poi: PoiParams = PoiParams()
    rsrp: RsrpParams = RsrpParams()
    channel: ChannelParams = ChannelParams()
    coverage: CoverageParams = CoverageParams()


def read_yaml(path: Path) -> Any:
    """As YAML 1.2, which is how DVC reads it."""
    try:
        return YAML(typ="safe").load(path)
    except FileNotFoundError as error:
        raise InputError(
            path.resolve(), "there is no such file", "Go to a workspace, or run `ranflow init DIR`."
        ) from error
    except (YAMLError, ValueError) as error:
        raise InputError(path, " ".join(str(error).split()), "Mend the YAML.") from error


def load_params(path: Path = PARAMS) -> Params:
    try:
        return Params.model_validate(read_yaml(path) or {})
    except ValidationError as failure:
        raise _explained(path, failure) from failure


class _NullsSpeltOut(RoundTripRepresenter):
    """ruamel keeps representers on the class, which DVC uses too, so this is one of its own."""


_NullsSpeltOut.add_representer(type(None), SafeRepresenter.represent_none)


def write_param(path: Path, section: str, key: str, value: dict[str, Any]) -> None:
    """Sets one key to a small mapping. Comments and the other keys stay as the user has them."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 100
    yaml.Representer = _NullsSpeltOut
    document = yaml.load(path)
    document[section][key].update(value)
    with replacing(path) as draft:
        yaml.dump(document, draft)


def params_here() -> Params:
    """This folder's, or outside a workspace those that a new one would have."""
    return load_params(PARAMS if PARAMS.exists() else Path(__file__).parent / "template" / PARAMS)


def _explained(path: Path, failure: ValidationError) -> InputError:
    # A misspelt key also shows as the right one missing, which says less.
    error = min(failure.errors(), key=lambda one: one["type"] != "extra_forbidden")
    keys, model = _followed(error["loc"])
    where = f"{path}, {'.'.join(keys)}"
    if error["type"] == "extra_forbidden":
        known = list(model.model_fields)
        near = get_close_matches(keys[-1], known, n=1)
        fix = f"Did you mean {near[0]}?" if near else f"The keys here are {', '.join(known)}."
        return InputError(where, "there is no such key", fix)
    wanted = [
        one["msg"].removeprefix("Value error, ").removeprefix("Input ")
        for one in failure.errors()
        if _followed(one["loc"])[0] == keys
    ]
    found = (
        ""
        if isinstance(error["input"], dict) or error["type"] == "value_error"
        else f"{error['input']!r} "
    )
    return InputError(where, found + ", or ".join(wanted), "See docs/params.md.")


def _followed(location: tuple[int | str, ...]) -> tuple[list[str], type[BaseModel]]:
    """The keys that lead to an error, less pydantic's own labels, and the section that has it."""
    keys: list[str] = []
    section: type[BaseModel] = Params
    kind: Any = Params
    for key in map(str, location):
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            section, field = kind, kind.model_fields.get(key)
            kind = field and field.annotation
        elif get_origin(kind) in {list, dict}:
            kind = get_args(kind)[-1]
        else:
            break
        keys += [key] * (key != "[key]")
    return keys, section
