"""All that the rest of the program knows about an agent host.

A record is loaded even while Jev is off, so its code is imported only when it is called for.
"""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

if TYPE_CHECKING:
    from core.guards import Trigger


class Ability(Struct, frozen=True):
    """What a guard can enforce on a host. docs/hosts.md holds each one, word for word."""

    reach: Literal["enforces", "partly", "warns"]
    note: str


class Host(Struct, frozen=True, kw_only=True):
    title: str
    abilities: "Mapping[Trigger, Ability]"
    installer: Callable[[], Any]


def lazy(module: str, name: str) -> Callable[[], Any]:
    return lambda: getattr(import_module(module), name)
