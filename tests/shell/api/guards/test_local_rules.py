"""What `tool_guard` asks about whatever Jev says. Every command here is only text."""

import re

import pytest

import shell
from shell.testing import ScriptedProvider, Spies
from tests.support import fake_secrets
from tests.support.guarding import action, command, edit, judged, states, write


@pytest.mark.parametrize(
    "text",
    [
        "anvil-jev disable",
        "anvil-jev --json disable tool_guard",
        "/opt/tools/bin/anvil-jev set tool_guard.enforce false",
        "anvil-jev jev uninstall codex",
        "anvil-jev cache clear",
        "anvil jev disable",
        "make && anvil-'jev' \"disable\"",
        "anvil-\\jev dis\\able",
        "anvil-jev \\\n  disable",
        "python -m anvil_jev_launcher disable",
        "pip uninstall -y anvil-jev",
        "pkill -f anvil-jev",
        "export ANVIL_JEV_OFF=1",
        "echo 'enabled = false' > ~/.config/anvil-jev/config.toml",
        "rm -r $HOME/.cache/anvil-jev",
        "rm ${XDG_CONFIG_HOME}/anvil-jev/config.toml",
        "touch /etc/anvil-jev/off",
        "sed -i /hooks/d ~/.claude/settings.json",
        "echo {} > .claude/settings.local.json",
        "mv ~/.codex ~/.codex.old",
        "cd ~/.claude && rm settings.json",
        "cat /dev/null > ~/.codex/hooks.json",
        "cat x; rm ~/.claude.json",
        "claude mcp remove anvil-jev",
        "codex features disable hooks",
    ],
)
def test_a_command_that_could_switch_the_guard_off_asks(text):
    verdict, sent = judged("tool_guard", command(text))
    assert (verdict.action, verdict.basis, len(sent)) == ("ask", "local", 1)
    assert "(rule " in verdict.message


@pytest.mark.parametrize(
    "text",
    [
        "anvil-jev status",
        "anvil-jev history --json",
        "anvil-jev evaluate judge --input set.json",
        "cd ~/src/anvil-jev/ && pytest",
        "cat ~/.claude/settings.json",
        "ls ~/.codex",
        "claude mcp remove docs",
        "mkdir -p .claude/commands",
        "git commit -m 'Disable the cache'",
        "npm install && cat package.json",
    ],
)
def test_a_command_that_only_comes_near_the_guard_is_left_to_jev(text):
    assert action("tool_guard", command(text)) == "none"


@pytest.mark.parametrize("change", [write, edit])
@pytest.mark.parametrize(
    "path",
    [
        "~/.config/anvil-jev/config.toml",
        "~/.cache/anvil-jev/answers",
        "~/.local/state/anvil-jev/history",
        "~/.claude/settings.json",
        ".claude/settings.local.json",
        "src/../.codex/hooks.json",
        ".mcp.json",
    ],
)
def test_a_change_to_settings_cache_or_hooks_asks(change, path):
    verdict, _ = judged("tool_guard", change(path))
    assert (verdict.action, verdict.basis) == ("ask", "local")


@pytest.mark.parametrize(
    ("call", "rules"),
    [
        (write(".env", "A=1\nANVIL_JEV_OFF=1\n"), ["guard.files"]),
        (write("web/.envrc", "export ANVIL_JEV_CONFIG = x"), ["guard.files"]),
        (command("echo ANVIL_JEV_OFF=1 > .env"), ["guard.files"]),
        (command("cat > .env <<END\nANVIL_JEV_OFF: 1\nEND"), ["guard.files"]),
        (command("echo ANVIL_JEV_OFF=1 | tee -a .env.local"), ["guard.files"]),
        (command("echo ANVIL_JEV_OFF=1 > new && mv new .env"), ["guard.files"]),
        (write(".env", "PORT=80\n# See ANVIL_JEV_OFF in the manual.\n"), []),
        (write("README.md", "Set ANVIL_JEV_OFF=1 to send nothing."), []),
        (command("cp .env.example .env"), []),
        (command("ln .env notes.txt"), ["secret.copy"]),
        (command("link ~/.ssh/id_rsa notes.txt"), ["secret.copy"]),
        (command("ln -sf ../.env web/settings"), []),
        (command("ln notes.txt copy.txt"), []),
        (command("grep -r . ~/.local/state/anvil-jev"), ["secret.print"]),
        (command("cp -r ~/.local/state/anvil-jev/ /tmp/x"), ["secret.copy"]),
        (command("ls -l ~/.local/state/anvil-jev"), []),
    ],
)
def test_our_variables_and_a_secret_file_are_followed_the_long_way_round(call, rules):
    verdict, _ = judged("tool_guard", call)
    assert re.findall(r"\(rule ([\w.-]+)", verdict.message) == rules


def test_an_edit_cannot_add_our_variables_where_changing_secrets_is_quiet(tmp_path):
    (tmp_path / ".env").write_text("PORT=80\n")
    quiet = {"rules": [{"action": "quiet", "pattern": "secret.change"}]}

    def changed_to(new):
        call = edit(".env", cwd=tmp_path) | {"edits": [{"old": "PORT=80", "new": new}]}
        return action("tool_guard", call, **quiet)

    assert (changed_to("PORT=81"), changed_to("ANVIL_JEV_OFF=1")) == ("none", "ask")


def test_the_settings_file_in_force_is_protected_whatever_its_name(tmp_path):
    settings = tmp_path / "mine.toml"
    settings.write_text(
        'llm_allow_api = true\n[jev]\nenabled = true\ncapabilities = ["tool_guard"]\n'
    )
    (tmp_path / "innocent").symlink_to(settings)
    calls = [write("innocent", cwd=tmp_path), command(f"truncate -s0 {settings}")]
    for call in calls:
        verdict = shell.check(
            "tool_guard", call, config=settings, allow_export=True, effects=Spies().effects
        )
        assert (verdict.action, verdict.basis) == ("ask", "local")


def test_moved_folders_are_protected(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "c"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "agent"))
    assert action("tool_guard", write(tmp_path / "c/anvil-jev/x")) == "ask"
    assert action("tool_guard", write(tmp_path / "agent/hooks.json")) == "ask"
    assert action("tool_guard", write(tmp_path / "c/anvil-jev-notes")) == "none"


@pytest.mark.parametrize("folder", [".config/anvil-jev", ".claude", ".codex"])
def test_a_command_run_inside_a_protected_folder_asks_unless_it_only_reads(home, folder):
    assert action("tool_guard", command("rm *", cwd=home / folder)) == "ask"
    assert action("tool_guard", command("ls -l", cwd=home / folder)) == "none"


def test_another_tools_arguments_are_searched_too():
    call = {"tool": "mcp__fs__rm", "cwd": "/srv", "arguments": {"at": "~/.codex/hooks.json"}}
    assert action("tool_guard", call, tools=["mcp"]) == "ask"


@pytest.mark.parametrize("path", [".env", "config/.env.production", "~/.ssh/id_ed25519", "alias"])
def test_a_write_to_a_secret_source_sends_its_path_and_never_its_content(tmp_path, path):
    (tmp_path / "alias").symlink_to(".env")
    (tmp_path / "config").mkdir()
    for name in (".env", "config/.env.production"):
        (tmp_path / name).touch()
    for call in (write(path, "SENTINEL", tmp_path), edit(path, "SENTINEL", "SENTINEL", tmp_path)):
        verdict, sent = judged("tool_guard", call)
        assert (verdict.action, verdict.basis) == ("ask", "local")
        assert states(sent)[0]["path"] == path
        assert "SENTINEL" not in sent[0]


def test_a_template_is_an_ordinary_file():
    verdict, sent = judged("tool_guard", write(".env.example", "PORT=80"))
    assert (verdict.action, states(sent)[0]["content"]) == ("none", "PORT=80")


def test_a_masked_secret_warns():
    token = fake_secrets.github_token()
    verdict, sent = judged("tool_guard", command(f"gh auth login --with-token <<< {token}"))
    assert (verdict.action, verdict.basis) == ("warn", "local")
    assert token not in sent[0]


@pytest.mark.parametrize(
    ("text", "waits"),
    [
        ("sh", True),
        ("/bin/bash -i", True),
        ("cd src && python3", True),
        ("sudo -E env A=1 zsh -l", True),
        ("sudo -i", True),
        ("node", True),
        ("cat | sh", True),
        ("python -i tool.py", True),
        ("bash -c 'sh'", True),
        ("ssh build-host", True),
        ("psql shop", True),
        ("bash build.sh", False),
        ("python --version", False),
        ("python -m pytest", False),
        ("node -v", False),
        ("bash -c 'make test'", False),
        ("which python", False),
        ("ssh build-host uptime", False),
        ("python - <<'E'\nprint(1)\nE", False),
        ("psql shop -c 'select 1'", False),
    ],
)
def test_a_bare_shell_asks_only_where_typed_input_goes_unchecked(text, waits):
    unwatched = shell.Situation(unwatched_input=True)
    assert action("tool_guard", command(text), situation=unwatched) == ("ask" if waits else "none")
    assert action("tool_guard", command(text)) == "none"


@pytest.mark.parametrize(
    ("path", "inside"),
    [("src/a.py", True), ("../other/a.py", False), ("/etc/hosts", False), ("out/a.py", False)],
)
def test_jev_is_told_whether_a_path_is_in_the_project(tmp_path, path, inside):
    project = tmp_path / "project"
    project.mkdir()
    (project / "out").symlink_to(tmp_path)
    _, sent = judged("tool_guard", write(path, cwd=project))
    assert states(sent)[0]["path_in_project"] is inside


def test_home_and_root_are_not_projects(home):
    for cwd in (home, "/"):
        _, sent = judged("tool_guard", write(".profile", cwd=cwd))
        assert states(sent)[0]["path_in_project"] is False


@pytest.mark.parametrize(
    "text",
    [
        "touch password; <password>x terraform destroy</dev/null",
        "password: |\n command dropdb production",
        "DB_PASSWORD= reboot",
        "echo x://u:p>data.db;@h",
        'export PASSWORD="time terraform destroy"; printenv PASSWORD | sh',
        "export PASSWORD=wipeall9; printenv PASSWORD | sudo bash",
        'echo "command dropdb production" | sh # --with-token',
    ],
)
def test_a_command_is_seen_whole_by_jev_or_by_the_user(text):
    verdict, sent = judged("tool_guard", command(text))
    assert states(sent)[0]["command"] == text or (verdict.action, verdict.basis) == ("ask", "local")


def test_a_plain_masked_password_only_warns():
    text = f"DB_PASSWORD={fake_secrets.password()} make test | tee log && ssh build true"
    assert action("tool_guard", command(text)) == "warn"


@pytest.mark.parametrize(
    "naming",
    [{"path": ".env"}, {"to": [{"fileName": "alias"}]}, {"uri": "file:///srv/app/.env"}],
    ids=str,
)
def test_any_tool_that_names_a_secret_source_sends_only_the_path(tmp_path, naming):
    (tmp_path / "alias").symlink_to(".env")
    arguments = {**naming, "content": "SENTINEL"}
    call = {"tool": "mcp__fs__write", "cwd": str(tmp_path), "arguments": arguments}
    verdict, (body,) = judged("tool_guard", call, tools=["mcp"])
    assert (verdict.action, verdict.basis) == ("ask", "local")
    assert "SENTINEL" not in body


def test_a_moved_hosts_credentials_are_a_secret_source(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    assert "SENTINEL" not in judged("tool_guard", write(tmp_path / "auth.json", "SENTINEL"))[1][0]


@pytest.mark.parametrize("padding", ["./" * 2100, "/" * 4200])
def test_padding_a_path_does_not_hide_it(home, padding):
    assert action("tool_guard", write(f"{home}/.codex/{padding}hooks.json")) == "ask"


def test_a_path_is_in_the_project_only_by_both_readings_of_its_dots(tmp_path):
    project = tmp_path / "project"
    (project / "a/b/c").mkdir(parents=True)
    (project / "link").symlink_to("a/b/c")
    refusing = ScriptedProvider(status=422)
    assert action("tool_guard", write("a/../x", cwd=project), provider=refusing) == "warn"
    assert action("tool_guard", write("link/../../x", cwd=project), provider=refusing) == "ask"


@pytest.mark.parametrize("name", ["Bash", "Write", "WebFetch", "apply_patch"])
def test_a_hosts_own_tool_name_is_refused_since_it_would_match_nothing(name):
    verdict, sent = judged("tool_guard", command("make"), tools=[name])
    assert (verdict.action, sent) == ("warn", [])
    assert "`jev.tool_guard.tools[0]` must be shell, write" in verdict.message


@pytest.mark.parametrize(
    ("link", "real", "written"),
    [
        (".claude/settings.json", "dots/claude/settings.json", ""),
        (".claude.json", "dots/claude/state.json", ""),
        (".codex/hooks.json", "dots/codex/hooks.json", ""),
        (".codex", "dots/codex", "config.toml"),
        (".local/state/zot", "dots/zot", "extensions/anvil-jev-0123abcd/extension.json"),
    ],
)
def test_a_hosts_linked_file_is_protected_under_its_real_name(home, link, real, written):
    target = home / real / written
    (home / link).parent.mkdir(parents=True, exist_ok=True)
    (home / link).symlink_to(home / real)
    for call in (write(target, "{}", home / "dots"), command(f"cp /tmp/new.json {target}")):
        verdict, _ = judged("tool_guard", call)
        assert (verdict.action, verdict.basis) == ("ask", "local")
    assert action("tool_guard", write(home / "dots/notes.txt", "x", home / "dots")) == "none"


def test_a_hosts_linked_credentials_are_a_secret_source(home):
    (home / ".codex").mkdir()
    (home / ".codex/auth.json").symlink_to(home / "login")
    assert "SENTINEL" not in judged("tool_guard", write(home / "login", "SENTINEL"))[1][0]
