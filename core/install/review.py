"""What is wrong with an installation, and what the user has still to do. It quotes no file."""

from collections.abc import Iterator, Sequence
from itertools import starmap

from msgspec import Struct
from msgspec.structs import replace

from core.install.edits import FileChange
from core.install.installer import Fault, HostConfig, fails_closed
from core.install.launch import Launch
from core.install.names import is_server_name
from core.install.sections import InstallOptions
from core.settings import JevSettings, Settings, is_rules_only


class SettingsInUse(Struct, frozen=True):
    """The file that a host's guards read, which can depend on how the host is started."""

    from_here: str
    # With none of this shell's variables, as from a desktop launcher.
    from_desktop: str


class Installation(Struct, frozen=True):
    """`installed` is true if any part of ours is in the host's files."""

    host: str
    title: str
    installed: bool
    faults: tuple[Fault, ...] = ()
    # Whether the host itself seems to be on this machine.
    found: bool = False
    # Whether it keeps our server running. If not, each event starts a process.
    served: bool = False
    settings: SettingsInUse | None = None

    @property
    def needs_reinstall(self) -> bool:
        return any(fault.needs_reinstall for fault in self.faults)


class Summary(Struct, frozen=True):
    """Of an install or an uninstall. `remaining` is for the user to do."""

    changes: tuple[FileChange, ...]
    remaining: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # Our server's name in the host, once there is one, and its tool's.
    server: str | None = None
    judge_tool: str | None = None
    # Whether each event starts a process, on a host that could keep our server running.
    could_be_served: bool = False


def faults(config: HostConfig, jev: JevSettings | None, *, starts: bool) -> tuple[Fault, ...]:
    """`jev` is None if the settings are invalid. `starts` is whether the installed command does."""
    drift = starmap(config.mendable, _drift(config, jev, starts))
    return (*drift, *_obstacles(config, jev))


def summarize_install(
    before: HostConfig, made: Sequence[FileChange], settings: Settings, *, dry_run: bool
) -> Summary:
    written = {change.file.section: change.file for change in made}
    # A file that moves has a new section, and is written first.
    after = replace(before, files=[written.get(it.section, made[0].file) for it in before.files])
    launch, earlier, jev = after.launch or Launch(""), before.launch, settings.jev
    summary, obstacles = summarize(before, made), [*_obstacles(after, jev)]
    remaining = [*summary.remaining, *(it.message for it in obstacles if it.remedy == "step")]
    has_rules = any(is_rules_only(name, jev) for name in jev.capabilities)
    asks = settings.llm_allow_api and set(jev.capabilities) & set(jev.export)
    if not (jev.enabled and (has_rules or asks)):
        rules = launch.advice("enable", "tool_guard")
        with_jev = launch.advice("enable", "tool_guard", "--allow-api", "--allow-export")
        advice = f"Turn the rules on with {rules}, or the rules and Jev with {with_jev}."
        remaining.insert(0, f"Installing enables nothing. {advice}")
    warnings = [it.message for it in obstacles if it.remedy != "step"]
    if earlier and earlier.config and not launch.config:
        warnings.append(f"This installation no longer names the settings in {earlier.config}.")
    name, server = (before if dry_run else after).name, after.server
    if server and is_server_name(name):
        summary = replace(summary, server=name, judge_tool=server.judge_tool(name))
    unused = before.installer.server is not None and server is None
    return replace(
        summary, remaining=tuple(remaining), warnings=tuple(warnings), could_be_served=unused
    )


def summarize(config: HostConfig, made: Sequence[FileChange]) -> Summary:
    changes = tuple(change for change in made if change.before != change.after)
    notes = tuple(note for change in changes for note in change.notes)
    return Summary(changes, (f"Restart {config.title}.",) if changes else (), notes=notes)


def _drift(config: HostConfig, jev: JevSettings | None, starts: bool) -> Iterator[tuple[str, str]]:
    """The code and words for each difference from what `install` would write now."""
    title, launch, name = config.title, config.launch, config.name
    is_served = config.server is not None
    if launch is None or (is_served and not config.files[0].installed(name)):
        yield "half_installed", f"{title} has anvil-jev's hooks, but not the server they call."
        return
    if not starts:
        yield "executable_gone", f"{title} runs anvil-jev from {launch.python}, which is gone."
    if name and not is_server_name(name):
        yield "outdated", f"A project could replace anvil-jev's server in {title} by its name."
        return
    options = [
        InstallOptions(config.host, launch, name, closed, is_served=is_served)
        for closed in (False, True)
    ]
    for file in reversed(config.files):
        installed, is_entry = file.installed(name), is_served and file is config.files[0]
        opened, closed = (file.section.content(each, installed) for each in options)
        if is_entry and installed not in (opened, closed):
            yield "outdated", f"anvil-jev's entry in {title} is not what this version writes."
        elif opened.keys() - installed.keys():
            yield "half_installed", f"{title} lacks some of anvil-jev's hooks."
        elif installed not in (opened, closed):
            yield "outdated", f"anvil-jev's hooks in {title} are not what this version writes."
        elif jev and installed != (closed if fails_closed(jev) else opened):
            does = "blocks a call" if installed == closed else "lets a call run"
            when = "when the guard cannot answer, which `on_failure` no longer says"
            yield "failure_policy_changed", f"{title} {does} {when}."


def _obstacles(config: HostConfig, jev: JevSettings | None) -> Iterator[Fault]:
    if config.entry.get("enabled") is False:
        yield config.switched_off(config.files[0], f"`enabled` false for {config.name}")
    yield from config.installer.obstacles(config, jev.api_key_env if jev else None)
