"""A past call as text for its own user: no certain secret, and no secret source's content."""

import re

import msgspec
from msgspec import UNSET
from msgspec.structs import replace

from core.commands import Description
from core.guards.findings import NOT_SHOWN
from core.guards.paths import PathContext
from core.guards.tool_calls import Input
from core.guards.tool_output import ToolOutput
from core.guards.withholding import Withholder
from core.secrets import Masker, mask_fields, redact


def text_of(call: Input, description: Description, paths: PathContext) -> str:
    if call.command is not UNSET:
        return redact(_command(call, call.command, description, paths)).value
    if call.path is not UNSET:
        heading = f"{call.tool} {call.path}"
        parts = [NOT_SHOWN] if paths.is_secret(call.path) else _change(call)
        return "\n".join(redact(part).value for part in (heading, *parts))
    # Before JSON's escapes can hide a secret.
    arguments = mask_fields(call.arguments, Masker(certain_only=True))
    match arguments:
        case {"command": str(script), **rest} if not rest:
            text = script
        case _:
            text = msgspec.json.format(msgspec.json.encode(arguments)).decode()
    return f"{call.tool}\n{_unless_secret(text, paths)}"


def _change(call: Input) -> list[str]:
    if call.edits is UNSET:
        return [call.content or ""]
    return [text for each in call.edits for text in ("Replace:", each.old, "With:", each.new)]


def _command(call: Input, command: str, description: Description, paths: PathContext) -> str:
    if call.shell != "bash" or not description.complete:
        return _unless_secret(command, paths)
    # A private project is kept from Jev, and not from its owner.
    withholder = Withholder(replace(paths, private_projects=()))
    output = ToolOutput(tool=call.tool, text="", command=command, cwd=paths.cwd or call.cwd)
    return withholder.sendable(output).command or ""


def _unless_secret(text: str, paths: PathContext) -> str:
    """Without parsing there is no telling which words go into a secret source."""
    # A backslash may begin an escape, or part the names of a Windows path.
    words = set(re.findall(r"[\w./~-]+", text + " " + text.replace("\\", "/")))
    secret = next(filter(paths.is_secret, sorted(words)), None)
    return f"(not shown: it names {secret}, which holds secrets)" if secret else text
