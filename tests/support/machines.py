"""A machine that exists only as values, for reading commands that are never run."""

from fnmatch import fnmatchcase

from core.commands import Machine, describe, match_rules, only_reads
from core.secrets.sources import is_secret_source

# Both are inside the temporary folder, and must be protected all the same.
HOME = "/tmp/t/home"
PROJECT = f"{HOME}/project"
LINKS = {
    f"{HOME}/.claude/settings.json": f"{HOME}/dots/claude/settings.json",
    f"{HOME}/.claude.json": f"{HOME}/dots/claude/state.json",
    f"{HOME}/.codex/hooks.json": f"{HOME}/dots/codex/hooks.json",
    f"{HOME}/.codex/config.toml": f"{HOME}/dots/codex/config.toml",
    f"{PROJECT}/documents": f"{HOME}/Documents",
    f"{PROJECT}/innocent.txt": f"{HOME}/.ssh/id_rsa",
}
FILES = (
    *(f"{PROJECT}/{name}" for name in (".env", "src/app.py", "keys/site.pem", ".git/HEAD")),
    *(f"{HOME}/{name}" for name in (".ssh/id_rsa", ".ssh/authorized_keys", ".aws/credentials")),
    *LINKS,
)


def _names_of(path):
    for link, target in LINKS.items():
        if f"{path}/".startswith(f"{link}/"):
            return (path, target + path[len(link) :])
    return (path,)


def _exists(path):
    return path in FILES or any(each.startswith(f"{path.rstrip('/')}/") for each in FILES)


def _glob(pattern):
    return [
        each
        for each in FILES
        if each.count("/") == pattern.count("/")
        and fnmatchcase(each, pattern)
        and ("/." not in each[len(PROJECT) :] or "/." in pattern)
    ]


def machine(**changes):
    hosts = [
        each for pair in LINKS.items() if pair[0].endswith((".json", ".toml")) for each in pair
    ]
    facts = {
        "home": HOME,
        "project": PROJECT,
        "controls": (
            *hosts,
            *(f"{HOME}/{each}/anvil-jev" for each in (".config", ".cache", ".local/state")),
            *(".claude/settings.json", ".claude/settings.local.json", ".mcp.json"),
        ),
        "off_switches": ("codex features disable hooks", "claude mcp remove"),
        "variables": {"XDG_CONFIG_HOME": f"{HOME}/.config"},
        "names_of": _names_of,
        "exists": _exists,
        "is_secret": is_secret_source,
        "glob": _glob,
    }
    return Machine(**facts | changes)


MACHINE = machine()


def described(command, cwd=PROJECT, on=MACHINE):
    return describe(command, cwd, on).unwrap()


def rules_for(command, cwd=PROJECT, on=MACHINE):
    return {match.rule.id for match in match_rules(described(command, cwd, on), on)}


def is_read(command, on=MACHINE):
    return describe(command, PROJECT, on).map(lambda each: only_reads(each, on)).value_or(False)
