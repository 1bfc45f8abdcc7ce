"""Standard input and output for the MCP SDK. Nothing but the protocol reaches the output."""

import asyncio
import io
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Final

from anyio import AsyncFile
from mcp.types import jsonrpc_message_adapter

from core.hosts import mcp_calls
from shell.storage.lines import read_line

# More than any guard can judge. The SDK takes about 200 bytes for each.
_MOST_VALUES: Final = 512 * 1024
# The first two branches step over an escaped backslash and a whole pair.
_LONE_SURROGATE: Final = re.compile(
    r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(?P<lone>ud[89a-f]..))", re.IGNORECASE
)


class _Requests(AsyncFile[str]):
    """Read by a thread of their own, which need not be woken for each."""

    def __init__(self) -> None:
        super().__init__(sys.stdin)
        self._lines: asyncio.Queue[str] = asyncio.Queue()
        self._loop = asyncio.get_running_loop()
        threading.Thread(target=self._read_all, daemon=True).start()

    async def readline(self) -> str:
        return await self._lines.get()

    def _read_all(self) -> None:
        try:
            for line in iter(_read_request, ""):
                self._loop.call_soon_threadsafe(self._lines.put_nowait, line)
        finally:
            self._loop.call_soon_threadsafe(self._lines.put_nowait, "")


def _read_request() -> str:
    line = read_line(sys.stdin.buffer).decode(errors="replace")
    if "\\ud" in line or "\\uD" in line:
        # The SDK rejects a lone surrogate, which is text that an agent can really write.
        line = _LONE_SURROGATE.sub(lambda found: r"\ufffd" if found["lone"] else found[0], line)
    return line if _can_parse(line) else mcp_calls.stand_in(line) or line


def _can_parse(line: str) -> bool:
    if sum(map(line.count, ",[{")) > _MOST_VALUES:
        return False
    try:
        jsonrpc_message_adapter.validate_json(line)
    except (ValueError, MemoryError):
        return False
    return True


class _Responses(AsyncFile[str]):
    """Writes at once. A host is always reading, and each turn on a thread costs time."""

    async def write(self, b: str) -> int:
        return self.wrapped.write(b)

    async def flush(self) -> None:
        self.wrapped.flush()


@contextmanager
def claimed() -> Iterator[tuple[AsyncFile[str], AsyncFile[str]]]:
    responses = io.TextIOWrapper(sys.stdout.buffer, "utf-8", newline="\n")
    with responses, redirect_stdout(sys.stderr):
        yield _Requests(), _Responses(responses)
