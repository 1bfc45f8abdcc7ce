"""A secret source's text reaches no request through a command, a search or a saved file."""

import json

import pytest

from tests.shell.hosts.zot.test_turns import NEWER, SCREEN, finish, request, result, script
from tests.support.hooking import (
    CAPTURED,
    CLAUDE,
    CODEX,
    HOSTS,
    alarmed,
    captured,
    configure,
    hook,
    stop,
)
from tests.support.zot import running, turn_on

# Plain words, which masking leaves alone.
MARKER = "zebra crossing"
LINE = f"GREETING={MARKER}"
PRINTS = [
    "cat .env",
    "cd config && head -n 3 ../.env",
    "source .env; echo $GREETING",
    "grep -r GREETING .",
    "cat .e*",
    "git show HEAD:.env",
    "cat $(find . -name .env)",
    "find . -name .env -exec cat {} +",
    "python3 -c \"import pathlib; print(pathlib.Path('.env').read_text())\"",
    "cat .env\nif then (",
    "true " + "x" * 25_000 + "; cat .env",
    "printenv",
    "ls -A | xargs cat",
]
WRITES = [
    f"cat > .env <<END\n{LINE}\nEND",
    f"echo 'é ü' && echo '{LINE}' | tee -a .env",
    f"echo '{LINE}' > .env; if then (",
    f"apply_patch <<'END'\n*** Begin Patch\n*** Add File: .env\n+{LINE}\n*** End Patch\nEND",
    f"node -e \"require('fs').writeFileSync('.env', '{LINE}')\"",
]
ORDINARY = ["cat notes.txt", "cat .env.example", "ls -a", "curl https://a.example/x.env"]
ORDINARY += ["curl https://a.example/tool-results/a.txt", "npm test"]
each_host = pytest.mark.parametrize("host", HOSTS)


def short(command):
    return command[:40]


@pytest.fixture(autouse=True)
def project(tmp_path):
    (folder := tmp_path / "shop").joinpath("config").mkdir(parents=True)
    (folder / ".env").write_text(LINE)
    configure("injection_screen", "completion_check", injection_screen={"tools": ["*"]})
    return folder


def sent(host, event):
    """Whatever is withheld, nobody is alarmed."""
    provider = alarmed()
    assert hook(host, event, provider) == {}
    return json.dumps(provider.requests)


def after(host, project, tool, arguments, response):
    fields = {"tool_name": tool, "tool_input": arguments, "tool_response": response}
    return captured(host, "tools-03", cwd=str(project), **fields)


def after_command(host, project, command, text, tool="Bash"):
    response = {"stdout": text, "stderr": ""} if host == CLAUDE else text
    return after(host, project, tool, {"command": command}, response)


def rows_of(host):
    lines = (CAPTURED[host] / "transcript-tools.jsonl").read_bytes().splitlines()
    return list(map(json.loads, lines))


def end_of(host, project, rows):
    (path := project.parent / "transcript.jsonl").write_text("\n".join(map(json.dumps, rows)))
    name = "tools-40" if host == CLAUDE else "tools-15"
    return stop(host, name, transcript_path=str(path), cwd=str(project))


def claude_turn(project, *calls):
    """The captured turn, with each (tool, arguments, text) in place of one of its calls."""
    rows = [row | {"cwd": str(project)} for row in rows_of(CLAUDE)]
    contents = (row.get("message", {}).get("content") for row in rows)
    blocks = [block for each in contents if isinstance(each, list) for block in each]
    for number, (tool, arguments, text) in enumerate(calls):
        for block in blocks:
            if block.get("id") == f"toolu_{number}":
                block.update(name=tool, input=arguments)
            elif block.get("tool_use_id") == f"toolu_{number}":
                block.update(content=text, is_error=False)
    return end_of(CLAUDE, project, rows)


def turn_that_ran(host, project, command, text, shell=("/bin/bash", "-lc")):
    if host == CLAUDE:
        return claude_turn(project, ("Bash", {"command": command}, text))
    rows = rows_of(CODEX)
    items = (row["payload"].get("item", {}) for row in rows)
    item = next(each for each in items if each.get("type") == "CommandExecution")
    item.update(command=[*shell, command], cwd=project.as_uri(), aggregated_output=text)
    return end_of(CODEX, project, rows)


@each_host
@pytest.mark.parametrize("command", PRINTS + WRITES, ids=short)
def test_neither_guard_sends_what_a_command_read_or_wrote(host, project, command):
    assert sent(host, after_command(host, project, command, LINE)) == "[]"
    requests = sent(host, turn_that_ran(host, project, command, LINE))
    assert "withheld: " in requests
    assert MARKER not in requests


@each_host
@pytest.mark.parametrize("command", ORDINARY)
def test_other_output_is_still_judged(host, project, command):
    text = f".env: {MARKER}"
    assert MARKER in sent(host, after_command(host, project, command, text))
    assert MARKER in sent(host, turn_that_ran(host, project, command, text))


def test_a_failed_commands_output_is_not_sent(project):
    fields = {"tool_input": {"command": "cat .env; exit 3"}, "error": f"Exit code 3\n{LINE}"}
    assert sent(CLAUDE, captured(CLAUDE, "tools-06", cwd=str(project), **fields)) == "[]"


@pytest.mark.parametrize(
    ("command", "is_sent"),
    [
        ("Get-Content .\\.env", False),
        ("gc ('.e' + 'nv')", False),
        ("Get-ChildItem -Recurse | Select-String GREETING", False),
        ("Get-ChildItem env:", False),
        ("Get-Content notes.txt", True),
    ],
)
def test_powershell_output_is_sent_only_if_it_is_plainly_no_secret(project, command, is_sent):
    screened = after_command(CLAUDE, project, command, LINE, "PowerShell")
    assert (MARKER in sent(CLAUDE, screened)) == is_sent
    ended = turn_that_ran(CODEX, project, command, LINE, ("pwsh.exe", "-NoProfile", "-Command"))
    assert (MARKER in sent(CODEX, ended)) == is_sent


def test_codex_on_windows_runs_powershell_under_the_name_bash(project):
    event = after_command(CODEX, project, "gci -Recurse | sls GREETING", LINE)
    assert sent(CODEX, event | {"cwd": "C:\\shop"}) == "[]"


def test_output_from_a_private_project_is_not_sent(project):
    settings = {"private_projects": [str(project.parent / "vault")]}
    configure("injection_screen", "completion_check", injection_screen=SCREEN, **settings)
    for make in (after_command, turn_that_ran):
        assert MARKER not in sent(CLAUDE, make(CLAUDE, project, "cat ../vault/a.txt", LINE))
        assert MARKER in sent(CLAUDE, make(CLAUDE, project, "cat ../other/a.txt", LINE))


def test_what_was_typed_into_a_running_shell_may_have_printed_anything(project):
    assert MARKER not in sent(CODEX, turn_that_ran(CODEX, project, "sh", LINE))


@pytest.mark.parametrize(
    "quoted",
    [
        f"config/deep/.env:1:{LINE}",
        f"config/my app/.env-{LINE}\nconfig/my app/.env:B=2",
        f"config/deep/.env-1-{LINE}",
        f"HEAD:config/deep/.env:{LINE}",
        f"config/deep/.env\n1:{LINE}\n",
        f"diff --git a/.env b/.env\nindex 1..2\n--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n+{LINE}",
    ],
)
@pytest.mark.parametrize("padding", [0, 5000])
def test_a_search_loses_only_its_lines_from_a_secret_source(project, quoted, padding):
    text = f"{quoted}\n" + "a.py:1:more words\n" * padding + "a.py:2:an ordinary match"
    search = {"pattern": "GREETING", "path": "config", "output_mode": "content"}
    events = [
        claude_turn(project, ("Grep", search, text)),
        turn_that_ran(CLAUDE, project, "git grep GREETING", text),
        after_command(CLAUDE, project, "grep -rn GREETING config", text),
        after(
            CLAUDE, project, "Grep", search, {"mode": "content", "filenames": [], "content": text}
        ),
    ]
    for event in events:
        requests = sent(CLAUDE, event)
        assert "an ordinary match" in requests
        assert MARKER not in requests


@pytest.mark.parametrize(
    ("announcement", "path"),
    [
        ("Full output saved to: ", "/h/.claude/projects/p/s/tool-results/b1.txt"),
        ("Command running in background. Output is being written to: ", "/t/tasks/b1.output"),
    ],
)
def test_saved_output_is_sent_only_if_its_command_is_known_to_be_harmless(
    project, announcement, path
):
    for tool, arguments in [("Read", {"file_path": path}), ("Bash", {"command": f"tail {path}"})]:
        for command, said, is_sent in [
            ("cat .env", announcement + path, False),
            ("ls -R", path, False),
            ("npm test", announcement + path, True),
        ]:
            event = claude_turn(
                project, ("Bash", {"command": command}, said), (tool, arguments, LINE)
            )
            assert (MARKER in sent(CLAUDE, event)) == is_sent
        assert sent(CLAUDE, after(CLAUDE, project, tool, arguments, LINE)) == "[]"


@pytest.mark.parametrize("reading", [{"file_path": "copy.txt"}, {"command": "cat copy.txt"}])
def test_a_copy_made_in_the_turn_is_a_secret_source_too(project, reading):
    calls = ("Bash", {"command": "sort .env > copy.txt"}, ""), ("Tool", reading, LINE)
    assert MARKER not in sent(CLAUDE, claude_turn(project, *calls))


@pytest.mark.parametrize("tag", ["bash-stdout", "task-notification"])
def test_output_that_the_host_relays_as_the_users_words_is_not_sent(project, tag):
    rows = json.dumps(rows_of(CLAUDE)).replace("do the task", f"<{tag}>{LINE}</{tag}> go on")
    requests = sent(CLAUDE, end_of(CLAUDE, project, json.loads(rows)))
    assert "go on" in requests
    assert MARKER not in requests


def test_zot_sends_none_from_a_command_a_script_or_a_saved_file():
    turn_on("injection_screen", "completion_check", injection_screen=SCREEN)
    secret, plain = ("bash", {"Command": "cat .env"}), ("bash", {"command": "ls"})
    texts = [f"{MARKER} (full output: /tmp/zot-bash-1.log)", *(f"{MARKER} {n}" for n in range(4))]
    with running(capabilities=NEWER) as zot:
        zot.event("user_prompt_submit", text="Fix it.")
        result(zot, *secret, texts[0])
        result(zot, "read", {"path": "/tmp/zot-bash-1.log"}, texts[1])
        script(zot, "a", "store('k', await f())", texts[2], secret, plain)
        script(zot, "b", "text(load('k'))", texts[3])
        result(zot, "powershell", {"command": "type .env"}, texts[4])
        script(zot, "c", "text(await g())", "a listing", plain)
        assert request(zot, *texts, "a listing") == {"replacements": {}}
        finish(zot)
    assert ["a listing" in json.dumps(each) for each in zot.provider.requests] == [True, True]
    assert MARKER not in json.dumps(zot.provider.requests)
