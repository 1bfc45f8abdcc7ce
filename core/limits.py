"""The product's limits. Input past one is refused, never cut short."""

from typing import Final

KIB: Final = 1024

REQUEST_BYTES: Final = 32 * KIB
REPLY_BYTES: Final = 256 * KIB
INPUT_BYTES: Final = 1024 * KIB
# A tool call is read this far, so that the path of a large write is still known.
TOOL_CALL_BYTES: Final = 8 * 1024 * KIB
SETTINGS_BYTES: Final = 1024 * KIB
ENVELOPE_BYTES: Final = 64 * KIB
KEY_BYTES: Final = 4 * KIB
QUESTIONS: Final = 32
NESTING: Final = 64
AUDIT_ITEMS: Final = 16
EVENT_BYTES: Final = 8 * 1024 * KIB
# At a hook's timeout Codex runs the command, so an unanswered question is denied well before.
ASK_SECONDS: Final = 100
ASKING_HOOK_SECONDS: Final = 120
# How long an event's guards may take, masking included, before we answer without them.
ANSWER_SECONDS: Final = 10


def size_name(size: int) -> str:
    """A limit as the docs write it, such as `32 KiB`."""
    for unit, name in ((KIB * KIB, "MiB"), (KIB, "KiB")):
        if size % unit == 0:
            return f"{size // unit} {name}"
    return f"{size:,} bytes"
