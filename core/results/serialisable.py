"""Lets a web framework return a result as it is. Neither pydantic nor FastAPI is imported."""

from collections.abc import Iterator
from typing import Any


class Serialisable:
    """To `dict`, pydantic and FastAPI, a result is its `to_dict()` and holds nothing more."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    # What FastAPI tries on a value of a type that it does not know.
    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return iter(self.to_dict().items())

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> dict[str, Any]:
        written = {
            "type": "function-plain",
            "function": lambda result: result.to_dict(),
            "return_schema": {"type": "dict"},
        }
        return {"type": "is-instance", "cls": cls, "serialization": written}
