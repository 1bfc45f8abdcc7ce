"""The limits on size and time that the hooks, and whatever answers them, must agree on."""

from typing import Final

EVENT_BYTES: Final = 8 * 1024 * 1024
# At a hook's timeout Codex runs the command, so an unanswered question is denied well before.
ASK_SECONDS: Final = 100
ASKING_HOOK_SECONDS: Final = 120
# How long an event's guards may take, masking included, before we answer without them.
ANSWER_SECONDS: Final = 10
