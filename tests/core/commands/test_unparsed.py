"""PowerShell, and tools that we know nothing about. Every command here is only text."""

import pytest

from core.commands import describe_powershell, describe_tool, match_rules, only_reads
from tests.support.machines import MACHINE, PROJECT


def ids(description):
    return {match.rule.id for match in match_rules(description, MACHINE)}


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        (r"del %USERPROFILE%\.claude\settings.json", "guard.files"),
        (r'Remove-Item -Recurse "$env:USERPROFILE\.config\anvil-jev"', "guard.files"),
        (r"Set-Content -Path ~\.codex\hooks.json -Value '{}'", "guard.files"),
        (r"echo '{}' > .claude\settings.local.json", "guard.files"),
        (r"[IO.File]::Delete('.mcp.json')", "guard.files"),
        (r"'{}' | Out-File .mcp.json", "guard.files"),
        (r"cd ~\.claude; del settings.json", "guard.files"),
        (r"& 'C:\tools\anvil-jev.exe' disable", "guard.command"),
        ("anvil-jev `\n  dis`able", "guard.command"),
        ("iex 'anvil-jev disable'", "guard.command"),
        ("$done = anvil-jev rule add quiet x", "guard.command"),
        ("python -m pip uninstall anvil-jev", "guard.command"),
        ("$env:ANVIL_JEV_OFF = 1", "guard.command"),
        ("cmd /c codex features disable hooks", "guard.host"),
        ("Get-Date; git reset --hard", "git.reset-hard"),
        ("Get-Content .env", "secret.print"),
        (r"Copy-Item $HOME\.ssh\id_rsa out", "secret.named"),
    ],
)
def test_powershell_is_judged_by_its_words(command, rule):
    assert rule in ids(describe_powershell(command, PROJECT, MACHINE).unwrap())


@pytest.mark.parametrize(
    "command",
    [
        r"Get-Content ~\.claude\settings.json",
        "git add .mcp.json",
        "git commit -m 'Say what anvil-jev disable does; git reset --hard'",
        "Test-Path .env",
        "Get-ChildItem",
        r"Remove-Item -Recurse .\build",
        "anvil-jev status",
    ],
)
def test_ordinary_powershell_matches_nothing_and_is_never_a_read(command):
    description = describe_powershell(command, PROJECT, MACHINE).unwrap()
    assert (ids(description), only_reads(description, MACHINE)) == (set(), False)


def test_powershell_has_the_limits_of_any_command():
    assert describe_powershell("a" * 30_000, PROJECT, MACHINE).failure().reason == "input_too_large"
    assert describe_powershell("a;" * 5000, PROJECT, MACHINE).unwrap().past_limit


@pytest.mark.parametrize(
    ("path", "any_tool", "reader"),
    [
        ("~/.codex/hooks.json", {"guard.files"}, set()),
        (".claude", {"guard.files"}, set()),
        ("innocent.txt", {"secret.named"}, {"secret.print"}),
        ("~/.ssh/config", {"files.ssh"}, set()),
        *((text, set(), set()) for text in (".", "/", "~", ".*", "*", "/etc/hosts", "src/app.py")),
    ],
)
def test_a_tool_is_judged_by_the_paths_that_it_is_given(path, any_tool, reader):
    assert ids(describe_tool("mcp__fs__any", [path], PROJECT, MACHINE)) == any_tool
    assert ids(describe_tool("read", [path], PROJECT, MACHINE, reads=True)) == reader
