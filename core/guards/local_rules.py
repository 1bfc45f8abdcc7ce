"""What `tool_guard` asks about whatever Jev says. Best effort: a guard is not a sandbox."""

import re
from collections.abc import Iterable

from core.guards.findings import Finding
from core.guards.paths import PathContext, is_within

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
_OUR_FOLDER = r"(?:\.config|\.cache|\.local/state|/etc|xdg_[a-z]{4,6}_home\}?)NAME\b"
# Removing, moving or entering a host's folder whole reaches the controls in it.
_WHOLE_FOLDER = r"(?<![\w.-])NAME(?:/\*?)?(?![^\s;&|)])"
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


def path_is_control(path: str, paths: PathContext) -> bool:
    absolute, relative = _controls(paths)
    return any(
        _has_control(name.replace("\\", "/"), relative)
        or any(is_within(name, it) or (it[-1] == "*" and it[:-1] in name) for it in absolute)
        for name in map(str.lower, paths.names_of(path))
    )


def command_changes_controls(command: str, cwd: str, paths: PathContext) -> bool:
    folders = {name.rpartition("/")[2] for name in paths.names_of(cwd)}
    stands_in_them = path_is_control(cwd, paths) or bool(folders & _host_folders(paths))
    return (stands_in_them or names_controls(command, paths)) and not re.match(_ONLY_READS, command)


def names_controls(text: str, paths: PathContext) -> bool:
    """For a command, or the arguments of a tool that we know nothing about."""
    plain = text.lower().replace('"', "").replace("'", "")
    # A backslash is an escape to one shell and a separator to another.
    spellings = {plain.replace("\\\n", "").replace("\\", ""), plain.replace("\\", "/")}
    (absolute, relative), home = _controls(paths), f"{paths.home.lower()}/"
    named = [it.removeprefix(home).removesuffix("*") for it in (*absolute, *paths.off_switches)]
    return any(
        any(each in spelling for each in named)
        or _has_control(spelling, relative)
        or _has(spelling, _host_folders(paths), _WHOLE_FOLDER)
        or ("jev" in spelling and re.search(_CONTROL_COMMAND, spelling))
        for spelling in spellings
    )


def _controls(paths: PathContext) -> tuple[list[str], list[str]]:
    """The absolute ones, and the relative ones."""
    every = [control.lower() for control in paths.controls]
    absolute = [each for each in every if each[0] == "/" or each[1:2] == ":"]
    return absolute, [each.removesuffix("*") for each in every if each not in absolute]


def _host_folders(paths: PathContext) -> set[str]:
    return {each.partition("/")[0] for each in paths.controls if each[0] == "." and "/" in each}


def _has_control(text: str, relative: list[str]) -> bool:
    return _has(text, ["/anvil-jev"], _OUR_FOLDER) or _has(text, relative, r"(?<![\w.])NAME")


def _has(text: str, names: Iterable[str], pattern: str) -> bool:
    present = (re.escape(name) for name in names if name in text)
    return any(re.search(pattern.replace("NAME", name), text) for name in present)


def mask_may_hide_code(command: str, masked: str) -> bool:
    """No pattern can tell every password from every command, so this goes by the shell's syntax."""
    return masked != command and (
        len(masked.split()) != len(command.split())
        or any(masked.count(sign) != command.count(sign) for sign in _OPERATORS)
        or re.search(_RUNS_MASKED, masked) is not None
        or re.search(_RUNS_TEXT, masked.partition("[masked:")[2]) is not None
    )


_SHELL = r"(?:(?:ba|da|z|k|c|tc|fi|a|pw)?sh|powershell)"
_INTERPRETER = rf"(?:{_SHELL}|i?python[\d.]{{0,6}}|node|deno|irb|ruby|perl|php|lua|su)"
_CLIENT = r"(?:ssh|psql|mysql|sqlite3|mongosh|redis-cli)"
_FOLDER = r"(?:\S{0,200}/)?"
_WRAPPER = rf"(?:{_FOLDER}(?:sudo|exec|env|nohup|time)|uv run|\w{{1,64}}=\S{{0,200}}|-\w{{1,16}})"
# One that prints and exits does not count.
_FLAGS = r"(?:\s+(?!-v\b|--version|-h\b|--help|--test)-[\w-]{0,20}){0,8}"

_FORMS = (
    rf"{_INTERPRETER}{_FLAGS}\Z",
    rf"{_INTERPRETER}(?<!perl)(?<!ruby)\s+-i\s",
    rf"{_CLIENT}{_FLAGS}(?:\s+[^-\s]\S*)?\Z",
    r"sudo\s+-[is]\Z",
    rf"(?:docker|podman|kubectl)\s.{{0,300}}\s{_FOLDER}{_SHELL}\Z",
)
_WAITS = rf"(?:(?:{_WRAPPER}|{_FOLDER}{_SHELL}\s+-l?c)\s+){{0,8}}{_FOLDER}(?:{'|'.join(_FORMS)})"
# Input that is piped in from anything but `cat` comes from the command itself, and is judged.
_STAGE_END = r"[;&\n()]|\|\||\bcat(?:\s+-)?\s{0,8}\|"


def waits_for_input(command: str) -> bool:
    """Whether it starts something that goes on to run whatever is typed into it."""
    plain = command.lower().replace('"', "").replace("'", "")
    return any(re.match(_WAITS, stage.strip()) for stage in re.split(_STAGE_END, plain))
