"""The base of every group of settings, whether it comes from Python, YAML or `--config`."""

import inspect
import json
import textwrap
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, Self
from unicodedata import normalize

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from tanglebank.errors import InputError, require_known


def split_names(value: Any) -> Any:
    if isinstance(value, str):
        # As `errors.setting` spells a list.
        if value.startswith('["') and value.endswith('"]'):
            return json.loads(value)
        return [name.strip() for name in value.split(",") if name.strip()]
    return [value] if isinstance(value, int | float) else value


def _composed(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(normalize("NFC", name) for name in names)


# A list of names, or one string of them joined by commas as the command line gives it.
Names = Annotated[tuple[str, ...], BeforeValidator(split_names), AfterValidator(_composed)]


class Settings(BaseModel):
    """Frozen, typed settings that coerce strings such as 'false' and refuse unknown keys."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        arbitrary_types_allowed=True,
        defer_build=True,
    )

    @classmethod
    def parse(cls, values: Mapping[str, Any], owner: str, variables: Collection[str] = ()) -> Self:
        """Validate `values`, or raise an InputError that names `owner` and the setting.

        The data's `variables` help to read any file of names. As a mapping, they also rename.
        """
        require_known(map(str, values), cls.model_fields, f"{owner} has no setting")
        try:
            return cls.model_validate(dict(values), context=variables)
        except ValidationError as error:
            fault = error.errors()[0]
            name = ".".join(map(str, fault["loc"]))
            if isinstance(cause := fault.get("ctx", {}).get("error"), InputError):
                raise cause from None
            reason = fault["msg"].removeprefix("Value error, ")
            if name:
                given = "" if fault["type"] == "missing" else f"={fault['input']!r}"
                reason = f"{name}{given}: {reason}"
            raise InputError(f"{owner}: {reason}") from None


def takes_settings[Function: Callable[..., Any]](
    model: type[Settings],
) -> Callable[[Function], Function]:
    """Shows the model's fields to `help` and `inspect.signature`, in place of `**settings`.

    Each field's meaning is the docstring under it.
    """

    def describe(function: Function) -> Function:
        signature = inspect.signature(function)
        *parameters, _ = signature.parameters.values()
        lines = [inspect.cleandoc(function.__doc__ or ""), "", "Settings:"]
        for name, field in model.model_fields.items():
            keyword = inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
            parameters.append(keyword)
            meaning = f"{name}: {' '.join((field.description or '').split())}"
            lines += textwrap.wrap(meaning, 88, initial_indent=" " * 4, subsequent_indent=" " * 8)
        function.__dict__["__signature__"] = signature.replace(parameters=parameters)
        function.__doc__ = "\n".join(lines)
        return function

    return describe
