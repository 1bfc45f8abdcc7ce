"""OpenCode's transcripts: one SQLite file, with a row for each part of each message."""

from collections.abc import Iterable, Iterator
from typing import Any, Final

from msgspec import Struct

from core.hosts.archive import Archive, Damaged, PastCall, marked_rows
from core.hosts.opencode.locations import in_data
from core.hosts.plugins.dialect import plain_id

# Most of a part is its output, which stays in the database.
_CALLS: Final = """
SELECT json_object(
    'callID', json_extract(data, '$.callID'),
    'tool', json_extract(data, '$.tool'),
    'input', json_extract(data, '$.state.input'),
    'directory', directory,
    'session', session_id,
    'at', strftime('%Y-%m-%dT%H:%M:%fZ', part.time_created / 1000.0, 'unixepoch')
)
FROM part JOIN session ON session.id = session_id
WHERE CASE WHEN json_valid(data) THEN json_extract(data, '$.type') = 'tool' END
ORDER BY part.time_created
"""


class _Row(Struct, frozen=True, rename={"id": "callID"}):
    id: str
    tool: str
    input: Any
    directory: str
    session: str
    at: str


def _read_calls(lines: Iterable[bytes], _path: str) -> Iterator[PastCall | Damaged]:
    for row in marked_rows(lines, (b'"callID"',), _Row):
        if isinstance(row, Damaged):
            yield row
        else:
            yield PastCall(
                id=plain_id(row.id),
                tool=row.tool,
                arguments=row.input,
                cwd=row.directory,
                project=row.directory,
                session=row.session,
                at=row.at,
            )


ARCHIVE: Final = Archive(
    folders=lambda env: (in_data(env, env.variables.get("OPENCODE_DB") or "opencode.db"),),
    keys=frozenset({"callID"}),
    read_calls=_read_calls,
    query=_CALLS,
)
