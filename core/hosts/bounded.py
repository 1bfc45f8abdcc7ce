"""Memory that a long session cannot grow without limit."""

from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


def keep(memory: dict[K, V], key: K, value: V, most: int) -> None:
    """Past `most` entries, the oldest is forgotten."""
    memory[key] = value
    if len(memory) > most:
        del memory[next(iter(memory))]
