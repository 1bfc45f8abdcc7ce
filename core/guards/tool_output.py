"""A tool's output as a guard's input, with what is known of where it came from."""

from typing import Literal, TypeAlias

from core.parsing.shapes import Exact

CallState: TypeAlias = Literal["finished", "running", "refused"]


class Source(Exact, frozen=True, kw_only=True):
    """The file that a call named, or the command that it ran."""

    path: str | None = None
    command: str | None = None
    cwd: str | None = None
    shell: Literal["bash", "powershell"] = "bash"


Sources: TypeAlias = tuple[Source | None, ...]
"""None stands for a call of which nothing is known."""


class ToolOutput(Source, frozen=True, kw_only=True):
    tool: str
    text: str
    # Other calls whose output it may repeat.
    also_from: Sources = ()
