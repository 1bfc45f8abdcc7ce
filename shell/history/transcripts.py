"""Reads agents' stored transcripts a line at a time, so that no file or line is too long."""

import os
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from io import BufferedReader, FileIO
from itertools import chain, islice
from pathlib import Path
from typing import Final

from msgspec import Struct
from returns.result import Result, Success

from core import limits
from core.hosts import all_hosts
from core.hosts.archive import Archive, Damaged, PastCall
from core.reasons import Refusal, bad_input, collect
from shell.storage.environment import current_environment
from shell.storage.lines import is_cut, read_line

_BUFFER_BYTES: Final = 1024 * limits.KIB
# A file in which no host's row comes this early is not a transcript.
_OPENING_LINES: Final = 200
_DATABASE: Final = b"SQLite format 3\0"


class Gaps(Struct):
    """What was passed over."""

    damaged_lines: int = 0
    oversized_lines: int = 0
    malformed_calls: int = 0
    # Why, by path.
    skipped_files: dict[str, str] = {}


def archives() -> dict[str, Archive]:
    return {name: host.archive() for name, host in all_hosts().items() if host.archive}


def folders_of(archive: Archive) -> tuple[str, ...]:
    return archive.folders(current_environment())


def files_under(folders: Sequence[str]) -> list[str]:
    found = (
        os.path.join(parent, name)
        for folder in folders
        for parent, _, names in os.walk(folder)
        for name in names
        if name.endswith(".jsonl")
    )
    # Opening a FIFO would block.
    return sorted(filter(os.path.isfile, chain(folders, found)))


def files_named(paths: Sequence[str]) -> Result[list[str], Refusal]:
    """Each file once. A folder stands for the transcripts under it."""

    def expanded(path: str) -> Result[list[str], Refusal]:
        try:
            os.stat(path)
        except OSError as error:
            return bad_input(f"{path} cannot be read: {error.strerror}.")
        return Success(files_under([path]) if os.path.isdir(path) else [path])

    return collect(map(expanded, paths)).map(
        lambda found: [*{os.path.realpath(path): path for path in chain(*found)}.values()]
    )


def size_of(path: str) -> int:
    with suppress(OSError):
        return os.path.getsize(path)
    return 0


def calls_in(
    path: str, gaps: Gaps, advance: Callable[[int], object] = lambda _bytes: None
) -> Iterator[tuple[str, PastCall]]:
    """Each call with its host's name, which is told from the content."""
    lines, known, unknown = _lines(path, gaps, advance), archives(), 0
    try:
        for line in islice(filter(bytes.strip, lines), _OPENING_LINES):
            likeness = {name: archive.likeness(line) for name, archive in known.items()}
            if likeness[host := max(likeness, key=likeness.__getitem__)]:
                gaps.damaged_lines += unknown
                for call in known[host].read_calls(chain([line], lines), os.path.abspath(path)):
                    if isinstance(call, Damaged):
                        gaps.damaged_lines += 1
                    else:
                        yield host, call
                return
            unknown += 1
    except OSError as error:
        gaps.skipped_files[path] = f"cannot be read: {error.strerror}"
        return
    if unknown:
        gaps.skipped_files[path] = "is not a transcript of a known host, as JSON Lines in UTF-8"


def _lines(path: str, gaps: Gaps, advance: Callable[[int], object]) -> Iterator[bytes]:
    with BufferedReader(FileIO(path), _BUFFER_BYTES) as file:
        if file.peek().startswith(_DATABASE):
            yield from _database_lines(path, gaps)
            advance(size_of(path))
            return
        line, untold = read_line(file).removeprefix(BOM_UTF8), 0
        while line:
            if is_cut(line):
                gaps.oversized_lines += 1
            else:
                yield line
            untold += len(line)
            if untold >= _BUFFER_BYTES:
                advance(untold)
                untold = 0
            line = read_line(file)
        advance(untold)


def _database_lines(path: str, gaps: Gaps) -> Iterator[bytes]:
    """Read-only, and safe beside a host that is writing to it."""
    import sqlite3

    fault = None
    for query in filter(None, (each.query for each in archives().values())):
        try:
            address = f"{Path(path).absolute().as_uri()}?mode=ro"
            with closing(sqlite3.connect(address, uri=True)) as database:
                database.text_factory = bytes
                yield from (line for (line,) in database.execute(query))
            return
        except sqlite3.Error as error:
            fault = error
    gaps.skipped_files[path] = f"cannot be read as a host's database: {fault}"


def files_of_session(archive: Archive, session: str) -> Iterator[str]:
    """The session's own transcript comes before any file that must be opened to tell."""
    files = files_under(folders_of(archive))
    yield from (path for path in files if session in path or archive.query)
    if archive.has_session_header:
        yield from (path for path in files if session not in path and _opens_with(path, session))


def _opens_with(path: str, session: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return session.encode() in file.readline(4 * limits.KIB)
    return False
