"""`hook`: one event from standard input. It exits 0 with the host's JSON or nothing, always.

To a host, exit 2 blocks the call or continues the turn, and a stray line voids a denial.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Final

from core.catalog import GUARDS
from core.hosts import FAILED, HOSTS, host_named, hosts_with_hooks
from core.limits import EVENT_BYTES
from shell.effects import Effects
from shell.hosts import codex_daemon, standby
from shell.hosts.enabled import load_enabled_guards
from shell.settings import fallback

_MOST_MIB_DISCARDED: Final = 256


def serve(words: Sequence[str], effects: Effects) -> int:
    reply: Mapping[str, object]
    try:
        reply = _answer(words, effects)
    except (Exception, KeyboardInterrupt):
        reply = {"systemMessage": FAILED}
    if reply:
        name, _, _ = _arguments(words)
        lines = host_named(name).printed(reply) if name else [reply]
        # The host may have gone. Unbuffered, so that Python has nothing to flush at exit.
        with suppress(OSError, AttributeError):
            stream = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)
            data = memoryview("".join(json.dumps(line) + "\n" for line in lines).encode())
            while data:
                data = data[stream.write(data) :]
    return 0


def _answer(words: Sequence[str], effects: Effects) -> Mapping[str, object]:
    if "--help" in words or "-h" in words:
        _print_usage()
        return {}
    name, named, recorded = _arguments(words)
    config, effects = codex_daemon.allow_for(fallback.choose(named, recorded), recorded, effects)
    enabled = load_enabled_guards(config, GUARDS)
    if name is None or not (host := host_named(name)).dialect:
        warning = (
            f"anvil-jev: The hook names no known host, so nothing was judged. {_print_usage()}"
        )
        return {"systemMessage": warning} if enabled.has_work else {}

    raw = _read_event()
    standby.forget_at_start(raw)
    if not enabled.has_work:
        return {}

    from core.hosts.dialect import from_json, reply_to
    from shell.hosts.responder import Responder

    dialect, responder = host.dialect(), Responder(host, config, effects, resident=False)
    event = from_json(dialect, raw)
    return reply_to(dialect, event, responder.decide(event, enabled))


def _print_usage() -> str:
    usage = f"usage: anvil-jev hook {{{','.join(hosts_with_hooks())}}} [--config FILE] < EVENT"
    print(usage, file=sys.stderr)
    return usage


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
        elif word in HOSTS:
            host = word
    return host, files["--config"], files[fallback.OPTION]
