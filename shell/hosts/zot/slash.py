"""Serves `/jev` and its panel. What the user lets through is kept in memory alone."""

import threading
from collections.abc import Callable, Sequence
from typing import Final

from core.hosts.bounded import keep
from core.hosts.zot import replies, slash
from core.hosts.zot.frames import Intercept, Invoked, PanelClose, PanelKey, PanelResize, UserFrame
from core.hosts.zot.replies import Outgoing, Send
from core.hosts.zot.slash import SPARE_ROWS, SWITCHES
from core.panel import consent, judgments, model, view
from core.panel.state import Close, Disable, Enable, Lift, Panel, Question
from shell.panel.commands import PanelCommands

_MOST_REFUSALS: Final = 16


class Refusals:
    """The calls that wait for the user, and those that the user has let through."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[str, Intercept] = {}
        self._lifted: set[str] = set()

    def spend_or_wait(self, call: Intercept, *, asks: bool) -> bool:
        """Whether the user let this call through. That counts once, even if it is not needed."""
        mark = slash.fingerprint(call) if asks or self._lifted else None
        if mark is None:
            return False
        with self._lock:
            self._waiting.pop(mark, None)
            if mark in self._lifted:
                self._lifted.remove(mark)
                return True
            if asks:
                keep(self._waiting, mark, call, _MOST_REFUSALS)
        return False

    def latest(self) -> Question | None:
        with self._lock:
            waiting = list(self._waiting.items())
        return slash.question_about(waiting[-1][1], waiting[-1][0]) if waiting else None

    def lift(self, mark: str) -> None:
        with self._lock:
            self._waiting.pop(mark, None)
            self._lifted.add(mark)

    def forget(self) -> None:
        with self._lock:
            self._waiting.clear()
            self._lifted.clear()


class Slash:
    """Call it from one thread, in zot's order."""

    def __init__(
        self,
        commands: PanelCommands,
        refusals: Refusals,
        send: Send,
        shortfalls: Callable[[], list[str]],
        has_judge: Callable[[], bool],
    ) -> None:
        self._commands = commands
        self._refusals = refusals
        self._send = send
        self._shortfalls = shortfalls
        self._has_judge = has_judge
        self._panel: Panel | None = None
        # Opened for one question, the panel closes with its answer.
        self._only_asking = False

    def handle(self, frame: UserFrame) -> None:
        match frame:
            case Invoked():
                self._send([self._invoke(frame.id, frame.args.strip())])
            case PanelClose(panel_id=slash.PANEL_ID):
                self._panel = None
            case PanelResize(panel_id=slash.PANEL_ID) if self._panel:
                width, height = max(1, frame.width), max(1, frame.height - SPARE_ROWS)
                self._show(model.updated(self._panel, width=width, height=height))
            case PanelKey(panel_id=slash.PANEL_ID) if self._panel:
                self._press(self._panel, frame)

    def refresh(self) -> None:
        if self._panel is None:
            return
        fresh = self._commands.refreshed(self._panel)
        if view.draw(fresh) != view.draw(self._panel):
            self._show(fresh)

    def _invoke(self, command_id: str, text: str) -> Outgoing:
        facts = self._commands.facts()
        panel = model.opened(facts)
        panel = model.updated(panel, height=panel.height - SPARE_ROWS)
        match text.lower().split():
            case []:
                return self._open(command_id, panel)
            case ["status"]:
                lines = [*view.status_lines(facts), *self._shortfalls()]
            case ["history"]:
                lines = [view.plain(line) for line in judgments.judgment_lines(facts, panel.width)]
            case ["on"]:
                kept = facts.settings.map(consent.resumed).value_or(())
                return self._offer(command_id, panel, [*dict.fromkeys((*kept, *SWITCHES.values()))])
            case ["off"]:
                lines = [self._commands.perform(Disable())[0]]
            case [word, "on"] if word in SWITCHES:
                return self._offer(command_id, panel, [SWITCHES[word]])
            case [word, "off"] if word in SWITCHES:
                lines = [self._commands.perform(Disable((SWITCHES[word],)))[0]]
            case ["ask", _, *_] if self._has_judge():
                return slash.asking(command_id, text.split(maxsplit=1)[1])
            case ["ask", _, *_]:
                lines = ["That needs jev_judge: turn on judge in /jev, then type /reload-ext."]
            case ["allow"] if question := self._refusals.latest():
                return self._open(command_id, model.updated(panel, page=question))
            case ["allow"]:
                lines = ["No refused call is waiting for your decision."]
            case _:
                lines = [slash.USAGE]
        return slash.display(command_id, *lines)

    def _offer(self, command_id: str, panel: Panel, names: Sequence[str]) -> Outgoing:
        asked = model.ask_to_enable(panel, names)
        if asked.note:
            return slash.display(command_id, asked.note[0])
        return self._open(command_id, asked)

    def _open(self, command_id: str, panel: Panel) -> Outgoing:
        self._panel, self._only_asking = panel, isinstance(panel.page, Question)
        return slash.opening(command_id, panel)

    def _press(self, panel: Panel, frame: PanelKey) -> None:
        key = frame.text if frame.key == "rune" else frame.key
        panel, command = self._commands.press(panel, key)
        note = panel.note
        if isinstance(command, Lift):
            self._refusals.lift(command.fingerprint)
            note = "That call may run once. Tell the agent to make it again.", "good"
        elif command is not None and not isinstance(command, Close):
            note = self._commands.perform(command)
        if isinstance(command, Enable):
            self._send([replies.note(text) for text in self._shortfalls()])
        answered = self._only_asking and not isinstance(panel.page, Question)
        if not (answered or isinstance(command, Close)):
            self._show(model.updated(panel, facts=self._commands.facts(), note=note))
            return
        self._panel = None
        level = "warn" if note and note[1] in ("caution", "bad") else "info"
        self._send([slash.closing(), *([replies.note(note[0], level)] if note else [])])

    def _show(self, panel: Panel) -> None:
        self._panel = panel
        self._send([slash.rendering(panel)])
