"""Reads the panel's facts and carries out its commands, the same for the terminal and for zot.

Each edit is worked out from the file as it is then, never from what the panel last showed.
"""

import time
from functools import partial

from msgspec.structs import replace
from returns.result import Failure, Result

from core.panel import consent, model
from core.panel.state import (
    JUDGMENTS,
    Assign,
    ClearCache,
    Disable,
    Enable,
    Facts,
    Panel,
    ReloadKey,
    Span,
    Tone,
)
from core.reasons import Refusal
from core.results import notices
from core.settings import Settings
from shell.effects import Effects
from shell.pipeline.admission import permit_key
from shell.settings import config_editor, config_file, overrides, switching
from shell.settings.config_editor import WriteFailure
from shell.storage import cache, history

_VARIABLE_IS_FIXED = (
    "A running program cannot see a variable change: restart it, or use "
    "`anvil-jev set api_key_file PATH`, which is read on every call."
)


class PanelCommands:
    def __init__(self, path: str, effects: Effects) -> None:
        self._path = path
        self._effects = effects
        self._for_user = path == config_file.path_of(None)

    def facts(self) -> Facts:
        configured, override = config_file.load(self._path).settings, overrides.active_override()
        if override == overrides.USER and self._for_user:
            # The panel's own main switch lifts this one.
            configured, override = configured.map(_switched_off), None
        return Facts(
            settings=configured.failure()
            if isinstance(configured, Failure)
            else configured.unwrap(),
            file=self._path,
            read_only=config_file.is_anvils(self._path),
            override=override.name if override else None,
            judgments=tuple(entry.record for entry in history.recent(JUDGMENTS)),
            now=time.time(),
        )

    def refreshed(self, panel: Panel) -> Panel:
        facts = self.facts()
        # A note about settings that have since changed would mislead.
        note = panel.note if facts.settings == panel.facts.settings else None
        return model.updated(panel, facts=facts, note=note)

    def perform(self, command: Enable | Disable | Assign | ReloadKey | ClearCache) -> Span:
        """What came of it, as a note for the user."""
        match command:
            case Enable(names):
                decide = partial(consent.changes, command)
                edited = switching.turn_on(self._path, decide, for_user=self._for_user)
                note = _reported(edited, f"Turned on: {', '.join(names)}.")
                key, tone = note if isinstance(edited, Failure) else self._key_state()
                return (f"Turned on. {key}", "caution") if tone == "caution" else note
            case Disable(names):
                scope = "" if self._for_user else " under these settings"
                done = (
                    f"Turned off: {', '.join(names)}."
                    if names
                    else f"Jev is off. Nothing is sent{scope}."
                )
                return _reported(
                    switching.turn_off(self._path, names, for_user=self._for_user), done
                )
            case Assign(key, text):
                edited = config_editor.assign(self._path, key, text)
                if key == "tool_guard.on_failure" and (advice := _reinstall_advice()):
                    return _reported(edited, f"Saved. {advice}", "caution")
                return _reported(edited, f"Saved: {key} is {text}, from the next call on.")
            case ReloadKey():
                return self._key_state()
            case ClearCache():
                cleared = cache.clear()
                if isinstance(cleared, Failure):
                    return f"The cache was not cleared. {cleared.failure().finding}", "bad"
                return f"The cache is empty. Answers removed: {cleared.unwrap()}.", "good"

    def _key_state(self) -> Span:
        grant = permit_key(self._path).value_or(None)
        if grant is None:
            return "The key is read only while Jev is on and API calls are permitted.", "plain"
        key, in_file = self._effects.credentials(grant), grant.settings.jev.api_key_file
        if not isinstance(key, Failure):
            remark = "It is read again on every call." if in_file else _VARIABLE_IS_FIXED
            return f"A key is there, not yet tried. {remark}", "good"
        remedy = notices.remedy(key.failure(), None) if in_file else _VARIABLE_IS_FIXED
        return f"{notices.cause(key.failure())} {remedy}", "caution"


def _switched_off(settings: Settings) -> Settings:
    return replace(settings, jev=replace(settings.jev, enabled=False))


def _reinstall_advice() -> str:
    """Whether a host fails closed is written into its own files when it is installed."""
    from shell.install.inspection import installations

    stale = [
        f"`anvil-jev install {each.host}`"
        for each in installations()
        if any(fault.code == "failure_policy_changed" for fault in each.faults)
    ]
    return f"For the host itself to follow it, run {' and '.join(stale)} again." if stale else ""


def _reported(
    edited: Result[object, Refusal | WriteFailure], done: str, tone: Tone = "good"
) -> Span:
    if not isinstance(edited, Failure):
        return done, tone
    failure = edited.failure()
    if isinstance(failure, WriteFailure) and failure.whole:
        return failure.detail, "bad"
    why = (
        failure.detail or notices.cause(failure) if isinstance(failure, Refusal) else failure.detail
    )
    return f"The settings file was not changed. {why}", "bad"
