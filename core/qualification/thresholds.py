"""The settings that turn a guard's answers into a stop. No other setting affects a score."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from returns.result import Result

from core.catalog import GUARDS
from core.guards import guard_named
from core.guards.findings import stops
from core.protocol.answers import Answers
from core.reasons import Refusal, bad_input, collect, is_successful
from core.settings import JevSettings, parse_settings, switches

Thresholds: TypeAlias = dict[str, float | str]


def _names(capability: str) -> tuple[str, ...]:
    return guard_named(capability).thresholds if capability in GUARDS else ()


def in_force(capability: str, jev: JevSettings) -> Thresholds:
    return {name: getattr(getattr(jev, capability), name) for name in _names(capability)}


def are_valid(capability: str, thresholds: Thresholds) -> bool:
    # A record holds those that the guard had when it was made.
    names = set(_names(capability))
    if not thresholds.keys() <= names or (names and not thresholds):
        return False
    return not thresholds or is_successful(parse_settings({"jev": {capability: thresholds}}))


def flags(name: str, answers: Answers, thresholds: Thresholds) -> bool:
    """Whether the guard would stop this, with its other settings at their defaults."""
    guard = guard_named(name)
    return stops(guard.judge(answers, guard.settings_type(**thresholds), 0).action)


def changes(before: Thresholds, after: Thresholds) -> list[str]:
    return [
        f"{name} from {value} to {after[name]}"
        for name, value in before.items()
        if after[name] != value
    ]


def parse_tried(
    words: Sequence[str], capabilities: Sequence[str]
) -> Result[Mapping[str, Thresholds], Refusal]:
    """Each word is `GUARD.NAME=VALUE`, and takes the values that `set` does."""
    keys = [f"{guard}.{name}" for guard in capabilities for name in _names(guard)]
    if words and not keys:
        return bad_input("The record holds no guard, so there is no threshold to try.")

    def parse(word: str) -> Result[switches.Changes, Refusal]:
        key, _, text = word.partition("=")
        if key not in keys or not text:
            return bad_input(f"--try takes KEY=VALUE, where KEY is one of {', '.join(keys)}.")
        return switches.assign(key, text).lash(lambda refusal: bad_input(refusal.detail))

    return collect(map(parse, words)).map(_by_guard)


def _by_guard(assigned: Sequence[switches.Changes]) -> dict[str, Thresholds]:
    tried: dict[str, Thresholds] = {}
    for each in assigned:
        for (_, guard, name), value in each.items():
            assert isinstance(value, (int, float, str))
            tried.setdefault(guard, {})[name] = value
    return tried
