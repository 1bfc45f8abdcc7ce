"""Reads the panel's facts and carries out its commands, the same for the terminal and for zot.

Each edit is worked out from the file as it is then, never from what the panel last showed.
"""

import time
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace
from returns.result import Failure, Result

from core.panel import consent, model
from core.panel.state import (
    JUDGMENTS,
    Assign,
    ClearCache,
    Close,
    Disable,
    Enable,
    Facts,
    Lift,
    Open,
    Panel,
    Quieten,
    ReloadKey,
    Span,
    Task,
    Tone,
)
from core.reasons import Refusal, collect, recover
from core.results import notices
from core.settings import Settings
from shell.effects import Effects
from shell.pipeline.admission import permit_key
from shell.settings import config_editor, config_file, overrides, switching
from shell.settings.config_editor import WriteFailure
from shell.storage import cache, history
from shell.storage.store import StoreFailure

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
            settings=configured,
            file=self._path,
            read_only=config_file.is_anvils(self._path),
            override=override.name if override else None,
            judgments=tuple(history.recent(JUDGMENTS)),
            now=time.time(),
        )

    def refreshed(self, panel: Panel) -> Panel:
        facts = self.facts()
        # A note about settings that have since changed would mislead.
        note = panel.note if facts.settings == panel.facts.settings else None
        return model.updated(panel, facts=facts, note=note)

    def press(self, panel: Panel, key: str) -> tuple[Panel, Task | Lift | Close | None]:
        """As in the model, but a judgment that is opened has been looked up."""
        panel, command = model.press(panel, key)
        if not isinstance(command, Open):
            return panel, command
        from shell.history.judgments import look_up

        return model.updated(panel, page=look_up(command.entry, self._path), top=0), None

    def perform(self, command: Task) -> Span:
        """What came of it, as a note for the user."""
        match command:
            case Enable(names):
                decide = partial(consent.changes, command)
                edited = switching.turn_on(self._path, decide, for_user=self._for_user)
                return recover(edited.map(lambda _: self._turned_on(names)), _not_saved)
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
                if key.endswith(".on_failure") and (advice := _reinstall_advice()):
                    return _reported(edited, f"Saved. {advice}", "caution")
                return _reported(edited, f"Saved: {key} is {text}, from the next call on.")
            case Quieten(rules):
                add = partial(config_editor.add_rule, self._path, "quiet")
                added = collect(add(rule.pattern, rule.project) for rule in rules)
                return _reported(added, "The rule is added, and applies from the next call.")
            case ReloadKey():
                return self._key_state()
            case ClearCache():
                return _clear_cache()

    def _turned_on(self, names: Sequence[str]) -> Span:
        key, tone = self._key_state()
        if tone == "caution":
            return f"Turned on. {key}", tone
        return f"Turned on: {', '.join(names)}.", "good"

    def _key_state(self) -> Span:
        grant = permit_key(self._path).value_or(None)
        if grant is None:
            return "The key is read only while Jev is on and API calls are permitted.", "plain"
        in_file = grant.settings.jev.api_key_file
        match self._effects.credentials(grant):
            case Failure(refusal):
                remedy = notices.remedy(refusal, None) if in_file else _VARIABLE_IS_FIXED
                return f"{notices.cause(refusal)} {remedy}", "caution"
        remark = "It is read again on every call." if in_file else _VARIABLE_IS_FIXED
        return f"A key is there, not yet tried. {remark}", "good"


def _clear_cache() -> Span:
    note: Result[Span, StoreFailure] = Result.do(
        (f"The cache is empty. Answers removed: {removed}.", "good") for removed in cache.clear()
    )
    return recover(note, lambda why: (f"The cache was not cleared. {why.finding}", "bad"))


def _switched_off(settings: Settings) -> Settings:
    return replace(settings, jev=replace(settings.jev, enabled=False))


def _reinstall_advice() -> str:
    """Whether a host fails closed is written into its own files when it is installed."""
    from shell.install.actions import installations

    stale = [
        f"`anvil-jev install {each.host}`"
        for each in installations()
        if any(fault.code == "failure_policy_changed" for fault in each.faults)
    ]
    return f"For the host itself to follow it, run {' and '.join(stale)} again." if stale else ""


def _reported(
    edited: Result[object, Refusal | WriteFailure], done: str, tone: Tone = "good"
) -> Span:
    return recover(edited.map(lambda _: (done, tone)), _not_saved)


def _not_saved(failure: Refusal | WriteFailure) -> Span:
    if isinstance(failure, WriteFailure):
        return failure.detail, "bad"
    return f"The settings file was not changed. {failure.detail or notices.cause(failure)}", "bad"
