"""Reads the input that a caller selected. A secret source is refused before it is opened."""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from returns.result import Failure, Result, Success

from core import limits
from core.parsing import jsondata
from core.parsing.jsondata import Json
from core.reasons import Refusal
from core.settings import Settings
from shell.storage import locations
from shell.storage.files import NotRegularError, TooLargeError, names_of, read_regular

Content: TypeAlias = "bytes | Json"
"""A file's bytes, or a copy of a caller's value. Equal contents are the same input."""

FileReader: TypeAlias = Callable[[str], Result[bytes, Refusal]]


class Deferred:
    """A source that is made when first asked for, only once, and can say why it was not."""

    def __init__(self, make: Callable[[], Result[Json, Refusal]]) -> None:
        self._make = make
        self._made: Result[Content, Refusal] | None = None

    def content(self, limit: int) -> Result[Content, Refusal]:
        if self._made is None:
            self._made = self.read(limit)
        return self._made

    def read(self, limit: int) -> Result[Content, Refusal]:
        return self._make().bind(partial(jsondata.snapshot, limit=limit))


class StandardInput(Deferred):
    def __init__(self) -> None:
        self._made = None

    def read(self, limit: int) -> Result[bytes, Refusal]:
        if sys.stdin is None:
            return Failure(Refusal("invalid_input", "Standard input is closed."))
        data = sys.stdin.buffer.read(limit + 1)
        return Success(data) if len(data) <= limit else Failure(jsondata.too_large(limit))


def fetch(
    source: object, read_file: FileReader, limit: int = limits.INPUT_BYTES
) -> Result[Content, Refusal]:
    """The content of a value, a path, a function or a `Deferred`. It never raises."""
    try:
        if isinstance(source, dict):
            return jsondata.snapshot(source, limit)
        if isinstance(source, os.PathLike):
            return read_file(os.fsdecode(source))
        if isinstance(source, Deferred):
            return source.content(limit)
        return jsondata.snapshot(source() if callable(source) else source, limit)
    except Exception:
        # A caller's own function or mapping may raise anything, with any text in it.
        return Failure(Refusal("invalid_input", "Reading the input raised an exception."))


def as_json(content: Content, limit: int = limits.INPUT_BYTES) -> Result[Json, Refusal]:
    if isinstance(content, bytes):
        return jsondata.parse_file(content).bind(partial(jsondata.snapshot, limit=limit))
    return Success(content)


def read_locally(
    source: object, settings: Settings, limit: int = limits.INPUT_BYTES
) -> Result[Json, Refusal]:
    """For whatever looks at an input and sends nothing, such as `preview` and a local rule."""
    content = fetch(source, partial(read_source, settings=settings, limit=limit), limit)
    return content.bind(partial(as_json, limit=limit))


def private_files(settings: Settings) -> list[str]:
    """The settings file in force, the user's own and the key file, whatever they are called."""
    named = filter(None, (settings.file, locations.config_file(), settings.jev.api_key_file))
    return [os.path.realpath(os.path.expanduser(path)) for path in named]


def read_source(
    path: str, settings: Settings, limit: int = limits.INPUT_BYTES
) -> Result[bytes, Refusal]:
    from core.secrets.sources import is_secret_source

    try:
        names = names_of(path)
        # macOS and Windows ignore case.
        is_ours = names[-1].lower() in map(str.lower, private_files(settings))
        if is_ours or any(map(is_secret_source, names)):
            return _sensitive("is a secret source, or a link to one")
        status = os.stat(path)
        if status.st_nlink > 1 and os.path.isfile(path):
            return _sensitive("has a hard link, which could be a secret source's")
        return Success(read_regular(path, limit).data)
    except NotRegularError:
        return _sensitive("is a device, a socket or a FIFO (`--input -` reads a pipe)")
    except TooLargeError:
        return Failure(jsondata.too_large(limit))
    except OSError as error:
        return Failure(Refusal("invalid_input", f"The file cannot be read: {error.strerror}."))


def _sensitive(why: str) -> Failure[Refusal]:
    return Failure(Refusal("sensitive_source", f"The file {why}, so it was not read."))
