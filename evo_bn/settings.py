"""The base of every group of settings."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from evo_bn.errors import InputError, unknown


class Settings(BaseModel):
    """Frozen and checked on creation: an unknown or bad setting is an `InputError`."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, arbitrary_types_allowed=True, validate_default=True
    )

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise self._explain(error) from None

    @classmethod
    def _explain(cls, error: ValidationError) -> InputError:
        problem = error.errors()[0]
        cause = problem.get("ctx", {}).get("error")
        if isinstance(cause, InputError):
            return cause
        name = problem["loc"][0] if problem["loc"] else cls.__name__
        if problem["type"] == "extra_forbidden":
            return unknown(f"{cls.__name__} setting", name, cls.model_fields)
        if problem["type"] == "missing":
            return InputError(f"{cls.__name__} needs the setting {name!r}.")
        return InputError(f"Bad value {problem['input']!r} for {name!r}: {problem['msg']}.")
