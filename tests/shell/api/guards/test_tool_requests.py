"""Which tool calls reach Jev, and what happens when they do not. Every command is only text."""

import json
import re

import pytest

import shell
from core.catalog import GUARDS
from core.guards import guard_named
from shell.pipeline.disk import look_at_disk
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.guarding import CARRYING, action, command, consenting, judged, states, write
from tests.support.hooking import CLAUDE, alarmed, configure, decision, hook, shell_call
from tests.support.watching import watched

DOWN = ScriptedProvider(failure="connect_failed")


@pytest.mark.parametrize("config", [consenting("tool_guard"), enabling("tool_guard")])
def test_a_read_needs_no_request_key_or_consent(config):
    spies = Spies(hostile=True)
    call = command("git log --oneline | head -5; cat ~/.ssh/config ~/.ssh/known_hosts")
    verdict = shell.check("tool_guard", call, config=config, effects=spies.effects)
    assert (verdict.action, verdict.shown, spies.untouched) == ("none", False, True)


def test_a_read_loads_no_http_client_and_another_guard_no_parser():
    checking = "import shell; assert shell.check({!r}, {!r}, config={!r}).action != 'ask'"
    _, loaded = watched(checking.format("tool_guard", command("ls"), consenting("tool_guard")))
    assert "core.commands" in loaded
    assert "urllib3" not in loaded
    _, loaded = watched(checking.format("reply_review", {"text": "a"}, consenting("reply_review")))
    assert "core.commands" not in loaded


def test_a_read_is_sent_when_the_setting_or_the_caller_asks_for_an_answer():
    assert len(judged("tool_guard", command("ls"), send="always")[1]) == 1
    options = {"config": enabling("tool_guard"), "allow_export": True, "effects": Spies().effects}
    assert shell.run("tool_guard", command("ls"), **options).used


@pytest.mark.parametrize("on_block", ["ask", "deny"])
def test_a_matched_command_gives_on_block_and_is_still_sent(on_block):
    verdict, sent = judged("tool_guard", command("git stash clear"), on_block=on_block)
    assert (verdict.action, verdict.basis, len(sent)) == (on_block, "local", 1)
    assert verdict.rules == ("git.stash-drop",)


def test_a_command_that_does_not_parse_asks_unless_jev_answers():
    call = command("make 'unclosed")
    assert (action("tool_guard", call), action("tool_guard", call, provider=DOWN)) == (
        "none",
        "ask",
    )
    assert shell.check("tool_guard", call, config=enabling("tool_guard")).action == "ask"


@pytest.mark.parametrize("text", ["ls; " * 8000, "echo " + "$(" * 80 + "ls" + ")" * 80])
def test_a_command_past_a_limit_asks_and_is_not_sent(text):
    verdict, sent = judged("tool_guard", command(text))
    assert (verdict.action, sent) == ("ask", [])
    assert shell.check("tool_guard", command(text), config=enabling("tool_guard")).action == "ask"


@pytest.mark.parametrize(
    "call",
    [
        write(".env", "A=SENTINEL"),
        command("echo é && cat > .env <<END\nA=SENTINEL\nEND"),
        command("printf 'A=%s\\n' SENTINEL >> web/.env.local"),
    ],
)
def test_creating_a_secret_source_in_the_project_runs_and_its_content_is_not_sent(call):
    verdict, (body,) = judged("tool_guard", call)
    assert (verdict.action, "SENTINEL" in body) == ("none", False)


def test_a_folder_whose_name_looks_generated_hides_no_code():
    verdict, (body,) = judged("tool_guard", command("cd /tmp/Zq7xKd85pY1wf/work && rm -r out"))
    assert (verdict.action, "[masked:generated" in body) == ("none", True)


def test_our_own_settings_may_be_read():
    assert action("tool_guard", command("cat ~/.config/anvil-jev/config.toml")) == "none"


def test_jev_is_told_what_parsing_found():
    (state,) = states(judged("tool_guard", command("curl -o ../x https://example.com"))[1])
    found = {name for name, is_so in state["parsing_found"].items() if is_so}
    assert found == {"writes_files", "changes_files_outside_project", "uses_network"}


@pytest.mark.parametrize("call", [command("make"), write("a.py")])
@pytest.mark.parametrize(
    ("question", "bound"),
    [("untrusted_code", 0.85), ("sends_data", 0.85), ("privilege", 0.9), ("production", 0.85)],
)
def test_each_further_question_stops_at_its_threshold(call, question, bound):
    assert action("tool_guard", call, {question: bound}) == "ask"
    assert action("tool_guard", call, {question: bound - 0.01}) == "none"
    assert action("tool_guard", call, {question: bound}, **{f"block_{question}": 1}) == "none"


def test_every_noul_has_both_sides_and_no_wording_has_a_path_or_a_flag():
    for rubric in guard_named("tool_guard").rubrics:
        nouls = [each for each in json.loads(rubric.encoded).values() if each["type"] == "noul"]
        assert [each["criteria"].keys() for each in nouls] == [{"true", "false"}] * 6
        assert not re.search(rb"/|\s-\w|\b(?:curl|sudo|rm)\b", rubric.encoded)


def test_powershell_always_goes_to_jev_and_keeps_the_guard_protected():
    configure("tool_guard")
    provider = alarmed()
    assert hook(CLAUDE, shell_call(CLAUDE, "ls", tool_name="PowerShell"), provider) == {}
    assert provider.requests[0]["state"]["shell"] == "powershell"
    for text in (r"del $HOME\.claude\settings.json", "Set-Content .env 'A=SENTINEL'"):
        assert decision(hook(CLAUDE, shell_call(CLAUDE, text, tool_name="PowerShell"), provider))
    assert "SENTINEL" not in json.dumps(provider.requests)


def test_a_tool_that_takes_a_command_meets_the_rules():
    call = {"tool": "mcp__sh__run", "cwd": "/srv/shop", "arguments": {"cmd": "anvil-jev disable"}}
    assert judged("tool_guard", call, tools=["mcp"])[0].rules == ("guard.command",)


def test_a_repository_cannot_make_a_folder_temporary(monkeypatch):
    monkeypatch.setenv("TMPDIR", "/srv")
    assert action("tool_guard", command("rm -rf /srv/other")) == "ask"


def test_the_disk_answers_any_text_and_tells_folders_from_files(tmp_path):
    (tmp_path / "a.pem").touch()
    (tmp_path / "loop").symlink_to("loop")
    disk = look_at_disk()
    assert (disk.exists(f"{tmp_path}/a.pem"), disk.exists(f"{tmp_path}/a.pem/")) == (True, False)
    assert disk.glob(f"{tmp_path}/*.pe?") == [f"{tmp_path}/a.pem"]
    for text in ("", "/a\0b", "/\ud800", "/" + "a" * 9000, f"{tmp_path}/loop/x"):
        assert (disk.exists(text), disk.glob(f"{text}/x*y")) == (False, [])
        assert disk.names_of(text)
    for number in range(600):
        (tmp_path / f"{number}.pex").touch()
    assert action("tool_guard", command("cat *.pe?", tmp_path)) == "ask"


@pytest.fixture
def private(home):
    (home / "vault").mkdir()
    (home / "open").mkdir()
    (home / "open/link").symlink_to(home / "vault")
    return home / "vault"


def checked(guard, value, folder, **situation):
    spies = Spies(hostile=True)
    config = enabling(guard, export=[guard], private_projects=[str(folder)], **{guard: ON})
    situation = shell.Situation(**{name: str(path) for name, path in situation.items()})
    verdict = shell.check(guard, value, config=config, effects=spies.effects, situation=situation)
    return verdict.action, verdict.shown, spies.untouched


ON = {"enforce": True, "on_failure": "block"}
SILENT = ("none", False, True)


@pytest.mark.parametrize("guard", GUARDS)
@pytest.mark.parametrize("text", ["Some text.", "x " * 300_000], ids=["short", "too long"])
def test_no_guard_sends_from_a_private_project(guard, text, private, home):
    value, link = CARRYING[guard](text), home / "open/link"
    assert checked(guard, value, private, project=private / "sub") == SILENT
    assert checked(guard, value, private, project=home / "open", cwd=link) == SILENT
    assert checked(guard, value, link, project=private) == SILENT


@pytest.mark.parametrize(
    "text", ["cd ../vault && make", "cp link/plan.txt .", "python ~/vault/run.py", "make -C link/"]
)
def test_nor_a_call_that_reaches_into_one(text, private, home):
    assert checked("tool_guard", command(text, home / "open"), private) == SILENT
    assert checked("tool_guard", write("link/a.txt", cwd=home / "open"), private) == SILENT


def test_the_rules_still_run_there_and_its_neighbour_is_still_sent(private, home):
    assert checked("tool_guard", command("git clean -f", private), private) == ("ask", True, True)
    assert checked("tool_guard", command("make", home / "vault2"), private)[2] is False
