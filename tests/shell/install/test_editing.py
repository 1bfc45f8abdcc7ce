import json
import os
import shlex
import sys
import tomllib

import pytest

from core import limits
from tests.support.cli import cli
from tests.support.hook_tables import HOOKS
from tests.support.host_homes import (
    CLAUDE_HOOKS,
    CLAUDE_SERVERS,
    CODEX_CONFIG,
    CODEX_HOOKS,
    HOSTS,
    every_file,
    install,
    read,
    read_json,
    server_of,
    uninstall,
    users_hook,
    write,
    zot_manifest,
)

START = ["-E", "-P", "-m", "anvil_jev_launcher"]
HOOK_FILES = [("claude-code", CLAUDE_HOOKS), ("codex", CODEX_HOOKS)]
THEIRS = {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [users_hook("lint é")]}]}}
HOOK_TEXTS = [
    "",
    "\n",
    "{}",
    "{ }\n",
    '{"hooks": {}}',
    '{\n  "hooks": {\n  }\n}\n',
    '{"hooks":{"Stop":[]}}',
    '{"n": 1.50, "big": 1e400, "s": "\\u00e9\\ud800\\/"}',
    json.dumps(THEIRS),
    json.dumps(THEIRS, indent="\t", ensure_ascii=False),
    "\ufeff" + json.dumps(THEIRS, indent=4).replace("\n", "\r\n") + "\r\n",
]
TOML_TEXTS = [
    "",
    "\ufeff",
    "\n\n",
    'model = "m"',
    "# only a comment",
    '\ufeffmodel = "m"\r\n\r\n[mcp_servers.docs]  # mine\r\ncommand = "d"\r\n# the end\r\n',
    'a = 1\r\nb = nan\n[mcp_servers]\ndocs = { command = "d" }\n',
    'mcp_servers.docs.command = "d"\n',
    "note = '''\n[mcp_servers.anvil-jev]\nargs = []\n'''\nrows = [\n  [1], # ]\n]\n[[t]]\n[[t]]\n",
]


@pytest.mark.parametrize(
    ("host", "name", "text"),
    [
        *((host, name, text) for host, name in HOOK_FILES for text in HOOK_TEXTS),
        *(("codex", CODEX_CONFIG, text) for text in TOML_TEXTS),
        ("claude-code", CLAUDE_SERVERS, '{\n  "mcpServers": {},\n  "projects": {}\n}'),
        ("claude-code", CLAUDE_SERVERS, '{"mcpServers":{"docs":{"command":"d"}}}'),
    ],
)
def test_uninstall_gives_back_every_byte(host, name, text):
    write(name, text)
    before = every_file()
    install(host).unwrap()
    assert "anvil-jev" in read(name)
    assert read(name).startswith("\ufeff") == text.startswith("\ufeff")
    uninstall(host).unwrap()
    assert every_file() == before


@pytest.mark.parametrize("host", HOSTS)
def test_each_is_idempotent_and_leaves_no_file_behind(host, home):
    assert not uninstall(host).unwrap().changes
    assert not list(home.iterdir())
    changed = install(host).unwrap().changes
    assert {str(path) for path in every_file()} == {change.path for change in changed}
    stamps = {path: path.stat().st_ino for path in every_file()}
    assert not install(host).unwrap().changes
    assert {path: path.stat().st_ino for path in every_file()} == stamps
    uninstall(host).unwrap()
    assert not every_file()
    assert not (home / zot_manifest()).parent.exists()


def test_new_lines_take_the_files_indentation_and_line_ends():
    def styled(value):
        return json.dumps(value, indent="\t").replace("\n", "\r\n")

    write(CLAUDE_HOOKS, styled(THEIRS))
    install("claude-code").unwrap()
    assert read(CLAUDE_HOOKS) == styled(read_json(CLAUDE_HOOKS))


def test_what_each_host_is_told_to_run(home):
    python, config = "/opt/my tools/it's/python", home / "my settings.toml"
    for host in HOSTS:
        install(host, python=python, config=config).unwrap()
    options = ["--config", str(config)]
    assert read_json(CLAUDE_SERVERS)["mcpServers"][server_of("claude-code")] == {
        "type": "stdio",
        "command": python,
        "args": [*START, "mcp", "--host", "claude-code", *options],
        "alwaysLoad": True,
    }
    codex = tomllib.loads(read(CODEX_CONFIG))["mcp_servers"][server_of("codex")]
    assert [codex["command"], *codex["args"]] == [
        python,
        *START,
        "mcp",
        "--host",
        "codex",
        *options,
    ]
    assert codex["tool_timeout_sec"] > limits.ASK_SECONDS
    assert codex["startup_timeout_sec"] == 60
    assert set(codex["env_vars"]) >= {
        "TYPESAFE_API_KEY",
        "ANVIL_JEV_OFF",
        "ANVIL_JEV_CONFIG",
        "SSL_CERT_FILE",
        "XDG_CONFIG_HOME",
        "XDG_STATE_HOME",
        "XDG_CACHE_HOME",
    }
    assert read_json(zot_manifest()) == {
        "name": server_of("zot"),
        "exec": python,
        "args": [*START, "zot", *options],
    }
    (group,) = read_json(CLAUDE_HOOKS)["hooks"]["SessionStart"]
    assert shlex.split(group["hooks"][0]["command"]) == [
        python,
        *START,
        "hook",
        "claude-code",
        *options,
    ]
    assert not config.exists()


@pytest.mark.parametrize(("host", "name"), HOOK_FILES)
@pytest.mark.parametrize(
    ("settings", "closed"),
    [
        ("", False),
        ('tool_guard.on_failure = "ask"', True),
        ('tool_guard.on_failure = "block"', True),
        ('prose_check.on_failure = "block"', True),
        ('tool_guard = { on_failure = "block", enforce = false }', False),
        ('completion_check = { on_failure = "block", enforce = true }', False),
        ('reply_review.on_failure = "block"', False),
    ],
)
def test_only_a_strict_guard_before_a_tool_fails_closed(host, name, settings, closed):
    install(host, config=write("jev.toml", f"[jev]\n{settings}")).unwrap()
    events = read_json(name)["hooks"]
    assert list(events) == [hook.event for hook in HOOKS[host]]
    for event, (group,) in events.items():
        is_closed = closed and event in ("PreToolUse", "PreSkillShellCommand")
        assert {"onFailure" in handler for handler in group["hooks"]} == {is_closed}


@pytest.mark.parametrize(("host", "name"), HOOK_FILES)
def test_ours_is_updated_in_place_and_taken_out_of_a_shared_group(host, name):
    install(host).unwrap()
    document = read_json(name)
    ours = document["hooks"]["PreToolUse"][0]["hooks"]
    first, second = users_hook("first"), users_hook("second")
    wrapped = users_hook(f"X=1 {shlex.join([sys.executable, *START, 'hook', host])} | tee log")
    document["hooks"]["PreToolUse"] = [
        {"matcher": "Bash", "hooks": [first, *ours, second]},
        {"hooks": ours * 2},
        {"hooks": [wrapped]},
    ]
    document["hooks"]["Retired"] = [{"hooks": ours}]
    write(name, document)

    cli("set", "tool_guard.on_failure", "block")
    install(host).unwrap()
    assert "Retired" not in read_json(name)["hooks"]
    assert read_json(name)["hooks"]["PreToolUse"] == [
        {
            "matcher": "Bash",
            "hooks": [first, *(each | {"onFailure": "block"} for each in ours), second],
        },
        {"hooks": [wrapped]},
    ]
    uninstall(host).unwrap()
    assert read_json(name) == {
        "hooks": {
            "PreToolUse": [{"matcher": "Bash", "hooks": [first, second]}, {"hooks": [wrapped]}]
        }
    }


def test_what_the_user_added_around_codexs_entry_is_kept():
    install("codex").unwrap()
    added = read(CODEX_CONFIG).replace("env_vars = [", 'env_vars = [{name = "MINE"}, ')
    after = '\n# About docs.\n[mcp_servers.docs]\ncommand = "d"\n'
    added = added.replace("startup_timeout_sec = 60", "startup_timeout_sec = 300")
    variables = f'[mcp_servers."{server_of("codex")}".env]\nA = "b"\n'
    write(
        CODEX_CONFIG,
        added.replace("\n[features]", f"required = true\n\n{variables}\n[features]") + after,
    )
    cli("set", "api_key_env", "OTHER_KEY")
    install("codex").unwrap()
    entry = tomllib.loads(read(CODEX_CONFIG))["mcp_servers"][server_of("codex")]
    assert (entry["required"], entry["env"]) == (True, {"A": "b"})
    assert entry["startup_timeout_sec"] == 300
    assert (entry["env_vars"][0], entry["env_vars"][-1]) == ({"name": "MINE"}, "OTHER_KEY")
    uninstall("codex").unwrap()
    assert read(CODEX_CONFIG) == after


@pytest.mark.parametrize(
    ("host", "name", "content", "cause"),
    [
        ("claude-code", CLAUDE_HOOKS, '{"private": 1,}', "not JSON"),
        ("claude-code", CLAUDE_HOOKS, "// private\n{}", "line 1, column 1"),
        ("claude-code", CLAUDE_HOOKS, '{"hooks": {}, "hooks": {}}', "same key twice"),
        ("claude-code", CLAUDE_HOOKS, "[]", "not a JSON object"),
        ("claude-code", CLAUDE_HOOKS, "[" * 100_000, "nested"),
        ("claude-code", CLAUDE_HOOKS, '{"hooks": null}', "`hooks` is not an object"),
        ("claude-code", CLAUDE_SERVERS, '{"mcpServers": []}', "`mcpServers`"),
        ("claude-code", CLAUDE_SERVERS, "{}".encode("utf-16"), "not UTF-8"),
        ("codex", CODEX_HOOKS, '{"hooks": {"Stop": {}}}', "not a list"),
        ("codex", CODEX_HOOKS, '{"hooks": {"Stop": [{"hooks": ["private"]}]}}', "not a list"),
        ("codex", CODEX_CONFIG, "[private]\n[private]\n", "line 2"),
        ("codex", CODEX_CONFIG, "mcp_servers = 1", "`mcp_servers`"),
        ("codex", CODEX_CONFIG, "mcp_servers = {}", "inline"),
        ("codex", CODEX_CONFIG, "a = " + "[" * 100_000, "nested"),
        ("codex", CODEX_CONFIG, "a = " + "1" * 5000, "too long"),
        (
            "zot",
            "zot/extensions/anvil-jev-00000000/extension.json",
            '{"name": "anvil-jev", "exec": "private"}',
            "did not write",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unfit_file_is_named_and_nothing_is_written(host, name, content, cause):
    path = write(name, content)
    before = every_file()
    detail = install(host).failure().detail
    assert detail.startswith(f"{path}: ")
    assert cause in detail
    assert "private" not in detail.removeprefix(str(path))
    uninstall(host)
    assert every_file() == before


@pytest.mark.parametrize(
    ("host", "variable", "names"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", {".claude.json", "settings.json"}),
        ("codex", "CODEX_HOME", {"config.toml", "hooks.json"}),
        ("zot", "ZOT_HOME", {"extensions/NAME/extension.json"}),
        ("zot", "XDG_STATE_HOME", {"zot/extensions/NAME/extension.json"}),
    ],
)
def test_a_hosts_variable_moves_its_files(host, variable, names, home, monkeypatch):
    monkeypatch.delenv("ZOT_HOME")
    monkeypatch.setenv(variable, str(home / "else where"))
    install(host).unwrap()
    names = {name.replace("NAME", server_of(host)) for name in names}
    assert set(every_file()) == {home / "else where" / name for name in names}


def test_claude_codes_older_file_is_used_where_it_exists(home):
    write(".claude/.config.json", "{}")
    install("claude-code").unwrap()
    assert list(read_json(".claude/.config.json")["mcpServers"]) == [server_of("claude-code")]
    assert not (home / CLAUDE_SERVERS).exists()


@pytest.mark.skipif(os.name != "posix", reason="needs modes and links")
def test_a_link_and_its_files_mode_are_kept(home):
    real = write("dotfiles/claude.json", '{"a": 1}')
    real.chmod(0o640)
    (home / CLAUDE_SERVERS).symlink_to(real)
    install("claude-code").unwrap()
    assert (home / CLAUDE_SERVERS).is_symlink()
    assert "anvil-jev" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640
    assert list(real.parent.iterdir()) == [real]
