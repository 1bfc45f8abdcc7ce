"""`hook`: one event from standard input. It exits 0 with the host's JSON or nothing, always.

To a host, exit 2 blocks the call or continues the turn, and a stray line voids a denial.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Final

from core.catalog import GUARDS
from core.hosts.wiring import EVENT_BYTES, HOOKS
from shell.effects import Effects
from shell.hosts import codex_daemon, standby
from shell.hosts.enabled import load_enabled_guards
from shell.settings import fallback

_USAGE: Final = f"usage: anvil-jev hook {{{','.join(HOOKS)}}} [--config FILE] < EVENT"
_FAILED: Final = "Jev guard: anvil-jev failed, so nothing was judged. Run `anvil-jev doctor`."
_MOST_MIB_DISCARDED: Final = 256


def serve(words: Sequence[str], effects: Effects) -> int:
    reply: Mapping[str, object]
    try:
        reply = _answer(words, effects)
    except (Exception, KeyboardInterrupt):
        reply = {"systemMessage": _FAILED}
    if reply:
        # The host may have gone. Unbuffered, so that Python has nothing to flush at exit.
        with suppress(OSError, AttributeError):
            stream = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)
            data = memoryview(json.dumps(reply).encode() + b"\n")
            while data:
                data = data[stream.write(data) :]
    return 0


def _answer(words: Sequence[str], effects: Effects) -> Mapping[str, object]:
    if "--help" in words or "-h" in words:
        print(_USAGE, file=sys.stderr)
        return {}
    host, named, recorded = _arguments(words)
    config, effects = codex_daemon.allow_for(fallback.choose(named, recorded), recorded, effects)
    standing = load_enabled_guards(config, GUARDS)
    if host is None:
        print(_USAGE, file=sys.stderr)
        warning = f"Jev guard: the hook names no known host, so nothing was judged. {_USAGE}"
        return {"systemMessage": warning} if standing.has_work else {}

    raw = _read_event()
    standby.forget_at_start(raw)
    if not standing.has_work:
        return {}

    from core.hosts import events
    from core.hosts.replies import reply_to
    from shell.hosts.responder import Responder

    event, responder = events.from_json(raw), Responder(host, config, effects, resident=False)
    return reply_to(responder.host, event, responder.rule(event, standing))


def _read_event() -> bytes:
    """Even when off or over the limit: a host whose write fails may ignore the reply."""
    raw = sys.stdin.buffer.read(EVENT_BYTES + 1)
    for _ in range(_MOST_MIB_DISCARDED if len(raw) > EVENT_BYTES else 0):
        if not sys.stdin.buffer.read(1 << 20):
            break
    return raw


def _arguments(words: Sequence[str]) -> tuple[str | None, str | None, str | None]:
    """The host and both settings files. Any other word is ignored: guarding matters more."""
    host = None
    files: dict[str, str | None] = {"--config": None, fallback.OPTION: None}
    remaining = iter(words)
    for word in remaining:
        option, equals, value = word.partition("=")
        if option in files:
            files[option] = value if equals else next(remaining, None)
        elif word in HOOKS:
            host = word
    return host, files["--config"], files[fallback.OPTION]
