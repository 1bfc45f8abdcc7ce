"""Events captured from Claude Code and Codex, and ways to put one to `hook` or to the server."""

import json
from pathlib import Path

import tomlkit

from core.catalog import GUARDS
from core.hosts import host_named
from core.hosts.dialect import from_fields, reply_to
from shell.hosts.enabled import load_enabled_guards
from shell.hosts.responder import Responder
from shell.storage import locations
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.captured_events import all_captured as all_captured
from tests.support.captured_events import captured, folder_of
from tests.support.cli import cli
from tests.support.guarding import ALARMING, CALM
from tests.support.hook_tables import HOOKS

CLAUDE, CODEX = HOSTS = ("claude-code", "codex")
CAPTURED = {host: folder_of(host) for host in HOSTS}


def shell_call(host, command="touch marker", **changes):
    return captured(host, "tools-02", tool_input={"command": command}, **changes)


def patch_call(*sections):
    patch = "\n".join(["*** Begin Patch", *sections, "*** End Patch"])
    return captured(CODEX, "tools-06", tool_input={"command": patch})


def stop(host, prefix="stop-00", **changes):
    transcript = CAPTURED[host] / f"transcript-{prefix.partition('-')[0]}.jsonl"
    return captured(host, prefix, **{"transcript_path": str(transcript), **changes})


def batch(index, delta, final=False):
    return captured(CLAUDE, "streamed-00", index=index, delta=delta, final=final)


def templated(host, event):
    """The arguments that the host's `mcp_tool` hook sends for `event`."""
    (hook,) = (each for each in HOOKS[host] if each.event == event["hook_event_name"])
    if host == CODEX:
        return {name: event[name] for name in hook.input}
    values = {name: event.get(name, "") for name in hook.input}
    return {
        name: each if isinstance(each, str) else json.dumps(each) for name, each in values.items()
    }


def configure(*capabilities, **settings):
    """Write the user's settings, with consent, and with every guard enforcing."""
    tables = {guard: {"enforce": True, **settings.pop(guard, {})} for guard in GUARDS}
    config = enabling(*capabilities, **{"export": list(capabilities), **tables, **settings})
    path = Path(locations.config_file())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(tomlkit.dumps(config))
    return path


def alarmed(*guards, **options):
    """A provider whose answers make `guards` act, and no other."""
    alarms = {name: value for guard in guards for name, value in ALARMING[guard][0].items()}
    return ScriptedProvider(CALM | alarms, **options)


def states(provider):
    return [request["state"] for request in provider.requests]


def hook(host, event, provider=None, **spying):
    """The reply of the `hook` command, which must have exited cleanly."""
    ran = cli("hook", host, stdin=event, effects=Spies(provider or alarmed(), **spying).effects)
    assert (ran.code, ran.err) == (0, "")
    return ran.json if ran.out else {}


def dialect_of(host):
    return host_named(host).dialect()


def event_of(host, fields):
    return from_fields(dialect_of(host), fields)


def resident(host, provider, **options):
    """A function from an event to its reply, with the memory that the server has."""
    responder = Responder(host_named(host), None, Spies(provider).effects, resident=True, **options)

    def answer(fields):
        event = event_of(host, templated(host, fields))
        return reply_to(
            dialect_of(host), event, responder.decide(event, load_enabled_guards(None, GUARDS))
        )

    return answer


def specific(reply, key):
    return reply.get("hookSpecificOutput", {}).get(key)


def decision(reply):
    return specific(reply, "permissionDecision")


def reason(reply):
    return specific(reply, "permissionDecisionReason")
