"""The input that a caller selected: a value, a path, a function, or a stream."""

import os
from collections.abc import Callable
from functools import partial
from typing import TypeAlias, cast

from returns.result import Failure, Result, Success

from core import limits
from core.parsing import jsondata
from core.parsing.jsondata import Json
from core.parsing.text import decode_text
from core.reasons import Refusal, bad_input, require
from core.settings import Settings
from shell.storage.input_files import read_source
from shell.storage.input_streams import read_stream, redirected_file

Content: TypeAlias = "bytes | Json"
"""A file's bytes, or a copy of a caller's value. Equal contents are the same input."""

FileReader: TypeAlias = Callable[[str], Result[bytes, Refusal]]


class Deferred:
    """A source that is made when first asked for, only once, and can say why it was not."""

    def __init__(self, make: Callable[[], Result[Json, Refusal]]) -> None:
        self._make = make
        self._made: Result[Content, Refusal] | None = None

    def content(self, read_file: FileReader, limit: int) -> Result[Content, Refusal]:
        if self._made is None:
            self._made = self._read(read_file, limit)
        return self._made

    def _read(self, _read_file: FileReader, limit: int) -> Result[Content, Refusal]:
        return self._make().bind(partial(jsondata.snapshot, limit=limit))


class Stream(Deferred):
    """A descriptor that the command was started with. The library makes none, so never waits."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._made = None

    def _read(self, read_file: FileReader, limit: int) -> Result[Content, Refusal]:
        # `< .env` is refused as `.env` is. That its name cannot be opened again is no obstacle.
        match (path := redirected_file(self._descriptor)) and read_file(path):
            case Failure(Refusal(reason="sensitive_source") as refusal):
                return Failure(refusal)
        return read_stream(self._descriptor, limit)


class _TextState(Deferred):
    """The input of `judge`, whose state is the text of a file or a stream."""

    def __init__(self, text: "os.PathLike[str] | Stream", questions: object) -> None:
        self._text = text
        self._questions = questions

    def content(self, read_file: FileReader, limit: int) -> Result[Content, Refusal]:
        # Never kept, so that a file that changes during the call is seen to.
        return Result.do(
            content
            for raw in read_bytes(self._text, read_file, limit)
            for text in decode_text(raw)
            # Most likely the command before the pipe failed, which an answer would hide.
            for _ in require(text.strip(), Refusal("invalid_input", "The input is empty."))
            for content in jsondata.snapshot(judge_input(text, self._questions), limit)
        )


def judge_input(state: object, questions: object) -> object:
    """A source for `judge`. Nothing of `state` is touched until that is fetched."""
    if isinstance(state, os.PathLike | Stream):
        return _TextState(state, questions)
    if callable(state):
        return lambda: {"state": state(), "questions": questions}
    return {"state": state, "questions": questions}


def read_bytes(
    source: "os.PathLike[str] | Stream", read_file: FileReader, limit: int = limits.INPUT_BYTES
) -> Result[bytes, Refusal]:
    return cast(Result[bytes, Refusal], fetch(source, read_file, limit))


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
            return source.content(read_file, limit)
        return jsondata.snapshot(source() if callable(source) else source, limit)
    except Exception:
        # A caller's own function or mapping may raise anything, with any text in it.
        return bad_input("Reading the input raised an exception.")


def as_json(content: Content, limit: int = limits.INPUT_BYTES) -> Result[Json, Refusal]:
    if isinstance(content, bytes):
        return jsondata.parse_file(content).bind(partial(jsondata.snapshot, limit=limit))
    return Success(content)


def fetch_locally(
    source: object, settings: Settings, limit: int = limits.INPUT_BYTES
) -> Result[Content, Refusal]:
    """For whatever looks at an input and sends nothing, such as `preview` and a local rule."""
    return fetch(source, partial(read_source, settings=settings, limit=limit), limit)


def read_locally(
    source: object, settings: Settings, limit: int = limits.INPUT_BYTES
) -> Result[Json, Refusal]:
    return fetch_locally(source, settings, limit).bind(partial(as_json, limit=limit))
