"""What `tool_guard` asks about whatever Jev says. Best effort: a guard is not a sandbox."""

import re

from core.guards.surroundings import Surroundings, is_within
from core.guards.verdict import Finding

SECRET_SOURCE = Finding("ask", "local", "This touches a secret source. Its content was not sent.")
OWN_CONTROLS = Finding(
    "ask",
    "local",
    "This may change the guard's own settings, cache or hooks, and so switch it off.",
)
HIDDEN_CODE = Finding(
    "ask", "local", "A secret was masked where a command could stand, so Jev did not see it all."
)
UNWATCHED_INPUT = Finding(
    "ask", "local", "This starts a shell or interpreter, and what is typed into it is not checked."
)

# Patterns are compiled on first use, and matched against lower case with quotes removed.
_CONTROL_PATH = (
    r"(?:\.config|\.cache|\.local/state|/etc|xdg_[a-z]{4,6}_home\}?)/anvil-jev\b"
    r"|\.claude/settings[\w.*]{0,20}|\.claude\.json|\.claude/\.config\.json|managed-settings\.json|(?<![\w.])\.mcp\.json"
    r"|\.codex/(?:hooks\.json|config\.toml)|extensions/anvil-jev\b"
)
# Removing, moving or entering one of these whole reaches the files above.
_CONTROL_FOLDER = r"(?<![\w.-])\.(?:claude|codex|zot)(?:/\*?)?(?![^\s;&|)])"
_HOST_FOLDERS = ("/.claude", "/.codex", "/.zot")
_CONTROL_COMMAND = (
    r"anvil[-_ ]jev(?:_launcher|\.exe)?\s[^;&|\n]{0,300}?"
    r"(?<![\w./-])(?:disable|enable|set|install|uninstall|cache|panel)(?![\w./-])"
    r"|anvil_jev_(?:off|config)\b"
    r"|\b(?:uninstall|remove|pkill|killall)\s[^;&|\n]{0,100}?anvil[-_]jev"
)
_OPERATORS = ";&|<>`()"
# A placeholder as a command's first word, or before or inside something that runs text. A name that
# only looks generated would have told Jev nothing.
_RUNS_MASKED = (
    r"(?:\A|[;&|(`\n]|\w=[ \t])[ \t]{0,64}\[masked:(?!generated)|\beval\b[^;&|\n]{0,4096}\[masked:"
)
_RUNS_TEXT = (
    r"(?:[;&|(`\n{]|\b(?:then|do|else))[ \t]{0,64}eval\b|\|[ \t]{0,8}(?:sudo )?\w{0,2}(?<!s)sh\b"
)
_ONLY_READS = r"\s*(?:cat|ls|head|tail|grep|stat|wc|diff|jq)\s[^;&|<>`(\n]*\Z"


def path_is_control(path: str, around: Surroundings) -> bool:
    return any(
        re.search(_CONTROL_PATH, name.lower().replace("\\", "/"))
        or any(is_within(name.lower(), control.lower()) for control in around.controls)
        for name in around.names_of(path)
    )


def command_changes_controls(command: str, cwd: str, around: Surroundings) -> bool:
    stands_in_them = path_is_control(cwd, around) or any(
        name.endswith(_HOST_FOLDERS) for name in around.names_of(cwd)
    )
    return (stands_in_them or names_controls(command, around)) and not re.match(
        _ONLY_READS, command
    )


def names_controls(text: str, around: Surroundings) -> bool:
    """For a command, or the arguments of a tool that we know nothing about."""
    plain = text.lower().replace('"', "").replace("'", "")
    # A backslash is an escape to one shell and a separator to another.
    spellings = {plain.replace("\\\n", "").replace("\\", ""), plain.replace("\\", "/")}
    controls = [
        control.lower().removeprefix(f"{around.home.lower()}/") for control in around.controls
    ]
    return any(
        any(control in spelling for control in controls)
        or (
            any(word in spelling for word in ("jev", ".claude", ".codex", ".zot", ".json"))
            and re.search(f"{_CONTROL_PATH}|{_CONTROL_FOLDER}|{_CONTROL_COMMAND}", spelling)
        )
        for spelling in spellings
    )


def mask_may_hide_code(command: str, masked: str) -> bool:
    """No pattern can tell every password from every command, so this goes by the shell's syntax."""
    return masked != command and (
        len(masked.split()) != len(command.split())
        or any(masked.count(sign) != command.count(sign) for sign in _OPERATORS)
        or re.search(_RUNS_MASKED, masked) is not None
        or re.search(_RUNS_TEXT, masked.partition("[masked:")[2]) is not None
    )
