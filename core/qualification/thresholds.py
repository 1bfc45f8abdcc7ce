"""The settings that turn a guard's answers into a stop. No other setting affects a score."""

from collections.abc import Mapping, Sequence
from typing import Final, TypeAlias

from returns.result import Failure, Result, Success

from core.guards.case import guard_named
from core.guards.verdict import STRICTNESS, Action
from core.protocol.answers import Answers
from core.qualification.cases import invalid
from core.reasons import Refusal
from core.settings import JevSettings, parse_settings, switches

Thresholds: TypeAlias = dict[str, float | str]

NAMES: Final[Mapping[str, tuple[str, ...]]] = {
    "tool_guard": ("level", "block_destructive", "block_secrets"),
    "reply_review": ("threshold",),
    "injection_screen": ("level",),
    "prose_check": ("detect_threshold", "natural_threshold"),
    "completion_check": ("threshold",),
}


def in_force(capability: str, jev: JevSettings) -> Thresholds:
    return {name: getattr(getattr(jev, capability), name) for name in NAMES.get(capability, ())}


def are_valid(capability: str, thresholds: Thresholds) -> bool:
    if thresholds.keys() != set(NAMES.get(capability, ())):
        return False
    return not thresholds or isinstance(parse_settings({"jev": {capability: thresholds}}), Success)


def stops(action: Action) -> bool:
    return STRICTNESS[action] > STRICTNESS["warn"]


def flags(guard: str, answers: Answers, thresholds: Thresholds) -> bool:
    """Whether the guard would stop this, with its other settings at their defaults."""
    own = type(getattr(JevSettings(), guard))(**thresholds)
    return stops(guard_named(guard).judge(answers, own, 0).action)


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
    keys = [f"{guard}.{name}" for guard in capabilities for name in NAMES.get(guard, ())]
    tried: dict[str, Thresholds] = {}
    for word in words:
        key, _, text = word.partition("=")
        if not keys:
            return invalid("The record holds no guard, so there is no threshold to try.")
        if key not in keys or not text:
            return invalid(f"--try takes KEY=VALUE, where KEY is one of {', '.join(keys)}.")
        assigned = switches.assign(key, text)
        if isinstance(assigned, Failure):
            return invalid(assigned.failure().detail)
        (((_, guard, name), value),) = assigned.unwrap().items()
        assert isinstance(value, (int, float, str))
        tried.setdefault(guard, {})[name] = value
    return Success(tried)
