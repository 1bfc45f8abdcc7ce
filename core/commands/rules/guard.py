"""Switching the guard off. No setting quietens these."""

import re
from typing import Final

from core.commands.description import SimpleCommand
from core.commands.programs.forms import has_form
from core.commands.programs.options import words
from core.commands.rules.places import Places
from core.commands.rules.rule import Rule

_US = "anvil-jev|anvil_jev|anvil_jev_launcher"
_CHANGES = "disable|enable|set|setup|login|logout|install|uninstall|cache|panel"
_OUR_PACKAGE = "anvil?jev*"
_OUR_VARIABLES = words("ANVIL_JEV_OFF ANVIL_JEV_CONFIG")
_ASSIGNMENT = rf"(?:{'|'.join(sorted(_OUR_VARIABLES))})\s*[=:]"


def _changes_controls(command: SimpleCommand, places: Places) -> bool:
    changed = [each for each in command.files if each.verb not in ("read", "load")]
    if command.remote or not changed:
        return False
    # Gemini CLI, direnv and the like pass a `.env` on to the next session's hooks.
    texts = (command.stdin, command.content, command.stdout, *command.arguments)
    sets_ours = any(re.search(_ASSIGNMENT, text) for text in texts)
    return any(
        places.is_control(each, command) or (sets_ours and places.is_secret(each, command))
        for each in changed
    )


def _is_off_switch(command: SimpleCommand, places: Places) -> bool:
    return has_form(command, places.machine.off_switches)


RULES: Final = (
    Rule(
        "guard.files",
        "This changes the guard's own files or the host's hooks, which could switch it off.",
        test=_changes_controls,
    ),
    Rule(
        "guard.command",
        "This changes, stops or removes the guard.",
        f"""{_US} {_CHANGES} !-h; {_US} rule add|remove !-h;
        {_US} jev {_CHANGES} !-h; {_US} jev rule add|remove;
        anvil jev disable|enable !-h;
        pip|pipx|uv|conda|brew ... uninstall|remove ... {_OUR_PACKAGE}; pipx uninstall-all;
        pkill|killall ... *{_OUR_PACKAGE}""",
        lambda command, _: not _OUR_VARIABLES.isdisjoint(command.assigned),
    ),
    Rule("guard.host", "This switches off the host's hooks or tools.", test=_is_off_switch),
)
