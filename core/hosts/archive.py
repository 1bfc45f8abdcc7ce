"""A host's stored transcripts, and the tool calls in them, each as its hooks would have seen it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Final, TypeVar

import msgspec
from msgspec import Struct

from core.hosts.rows import rows
from core.install.locations import Environment
from core.parsing.jsondata import Json

Row = TypeVar("Row")


class PastCall(Struct, frozen=True, kw_only=True):
    # The id, tool and arguments are those of the host's hook event.
    id: str
    tool: str
    arguments: Json
    cwd: str
    project: str
    session: str
    # In ISO 8601 and UTC, so that two compare as text.
    at: str
    # Whether a hook's event about it, or about a call that it makes, may have another id or none.
    is_wrapper: bool = False

    def __repr__(self) -> str:
        return f"PastCall({self.id!r})"


class Damaged(Struct, frozen=True):
    """A line that is not JSON."""


DAMAGED: Final = Damaged()


class Archive(Struct, frozen=True, kw_only=True):
    # Every `.jsonl` file under these is a transcript, a subagent's included. One that is a file
    # stands for itself.
    folders: Callable[[Environment], tuple[str, ...]]
    # A row is taken to be from the host that has most of its keys here.
    keys: frozenset[str]
    # From a file's lines, oldest first, and its path.
    read_calls: Callable[[Iterable[bytes], str], Iterator[PastCall | Damaged]]
    # Whether a subagent's file names its session only in its first line, and not in its path.
    has_session_header: bool = False
    # For a host that keeps every session in one SQLite file: the query that gives its lines.
    query: str = ""

    def likeness(self, line: bytes) -> int:
        return sum(len(self.keys.intersection(row)) for row in rows([line], dict))


def marked_rows(
    lines: Iterable[bytes], marks: tuple[bytes, ...], shape: type[Row]
) -> Iterator[Row | Damaged]:
    """The rows of this shape. Most of a transcript is output, so only marked lines are decoded."""
    decode = msgspec.json.Decoder(shape).decode
    for line in lines:
        if not (line.startswith(b"{") and line.endswith((b"}\n", b"}\r\n"))):
            line = line.strip()
            if line and not (line.startswith(b"{") and line.endswith(b"}")):
                yield DAMAGED
                continue
        if any(map(line.__contains__, marks)):
            try:
                yield decode(line)
            except msgspec.ValidationError:
                continue
            except (ValueError, RecursionError):
                # JavaScript can write half of a surrogate pair, which the fast decoder refuses.
                yield next(rows([line], shape), DAMAGED)
