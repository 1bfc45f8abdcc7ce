"""Turning something on. The user sees all that would be sent, and agrees to exactly that."""

from collections.abc import Mapping, Sequence
from typing import Any

from returns.result import Result

from core.catalog import AGENT_CAPABILITIES, CATALOG, GUARDS
from core.guards import guard_named
from core.panel.state import Enable, Question, Span, switches_of
from core.reasons import Refusal, require
from core.settings import Settings, parse_settings, switches
from core.settings.switches import Changes

_OVERTAKEN = Refusal("policy_changed", "Another command changed the switches. Look, and try again.")


def resumed(settings: Settings) -> tuple[str, ...]:
    """What the main switch turns on."""
    return settings.jev.capabilities or tuple(
        name for name in GUARDS if guard_named(name).recommended
    )


def question(settings: Settings, names: Sequence[str]) -> Question:
    jev = settings.jev
    others = [name for name in jev.capabilities if name not in names]
    # Permitting API calls also releases whatever was on but blocked.
    released = others if jev.enabled and not settings.llm_allow_api else []
    paragraphs: list[Span] = [("This permits calls to TypeSafe's cloud API.", "plain")]
    for name in (*names, *released):
        standing = name in AGENT_CAPABILITIES and (name in names or name in jev.export)
        when = (
            "from now on, without asking, whenever an agent uses it"
            if standing
            else "when a call has --allow-export"
        )
        paragraphs.append((f"{name} sends TypeSafe {CATALOG[name].sends}, {when}.", "caution"))
    if others and not jev.enabled:
        paragraphs.append((f"These stay off, and lose any consent: {', '.join(others)}.", "plain"))
    paragraphs += [
        ("Known secrets are masked first. What is sent cannot be recalled.", "plain"),
        ("It applies to every agent and program that uses these settings.", "plain"),
        (f"The same as: anvil-jev enable {' '.join(names)} --allow-api --allow-export", "quiet"),
    ]
    command = Enable(tuple(names), switches_of(settings))
    return Question("Send this to TypeSafe?", tuple(paragraphs), "consent and turn on", command)


def changes(command: Enable, values: Mapping[str, Any]) -> Result[Changes, Refusal]:
    """What `enable` would change, unless a `disable` or another `enable` came in between."""
    return Result.do(
        changed
        for settings in parse_settings(values)
        for _ in require(switches_of(settings) == command.seen, _OVERTAKEN)
        for changed in switches.enable(values, command.names, allow_api=True, allow_export=True)
    )
