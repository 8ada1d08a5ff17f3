"""The building blocks of what recipes and model files hold."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from numpy.typing import NDArray
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    SerializationInfo,
    ValidationInfo,
    model_validator,
)

from desktop_app.engine.errors import nearest

Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class Settings(BaseModel):
    """A section of a recipe."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: object) -> object:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                hint = nearest(key, cls.model_fields) or f"The keys are: {', '.join(cls.model_fields)}."
                raise ValueError(f"'{key}' is not a known key. {hint}")
        return given


@dataclass
class Shelf:
    """The arrays of a document. Its JSON holds their names."""

    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)


def _shelve(array: NDArray[Any], info: SerializationInfo) -> str:
    assert isinstance(info.context, Shelf)
    name = f"arrays/{len(info.context.arrays)}.npy"
    info.context.arrays[name] = array
    return name


def _fetch(name: object, info: ValidationInfo) -> NDArray[Any]:
    assert isinstance(info.context, Shelf)
    if not isinstance(name, str) or name not in info.context.arrays:
        raise ValueError("an array is missing")
    return info.context.arrays[name]


Array = Annotated[NDArray[Any], PlainValidator(_fetch), PlainSerializer(_shelve)]
