"""`history ID`, and the same judgment in the panel."""

import shlex

import pytest

from core.panel import model, view
from shell.panel.commands import PanelCommands
from shell.settings import config_file
from shell.storage import history
from shell.testing import Spies
from tests.support.cli import cli
from tests.support.fake_secrets import github_token
from tests.support.records import UNSENT, record, verdict
from tests.support.transcripts import (
    claude_call,
    claude_shell,
    codex_item,
    codex_opening,
    codex_script,
    codex_shell,
    write_transcript,
)
from tests.support.zot import running, turn_on

RESET = "git reset --hard"
IDS = {"tool": "Bash", "session_id": "session-1", "call_id": "toolu_0"}


@pytest.fixture
def project(tmp_path):
    return str(tmp_path.resolve())


@pytest.fixture
def judged(home, project):
    """Records a stop of a call by these rules, or by Jev, and gives `history ID`'s data."""

    def of(call, *rules, name="session-1.jsonl"):
        row = claude_shell(call) if isinstance(call, str) else call
        if row:
            rows = (each | {"cwd": project} for each in (claude_shell("ls", "other"), row))
            write_transcript(home / ".claude/projects/p" / name, *rows)
        stop = {"basis": "local", **UNSENT} if rules else {"figures": {"destructive": 0.9}}
        history.append(verdict("ask", rules=rules, host="claude-code", **IDS, **stop))
        return cli("history", history.recent(1)[0].id, "--json").data

    return of


def patterns(data):
    return [each["pattern"] for each in data["quiet"]]


def rules_now():
    return [rule.pattern for rule in config_file.load(None).settings.unwrap().jev.tool_guard.rules]


def test_it_shows_the_rule_the_call_and_what_would_quieten_it(judged, project):
    judged(f"make && {RESET}", "git.reset-hard")
    shown = cli("history", 1).out
    for text in (
        "claude-code Bash",
        "git.reset-hard: This discards uncommitted changes.",
        "Nothing was sent.",
        f"  | make && {RESET}\n",
        f"  anvil-jev rule add quiet '{RESET}' --project {project}\n",
    ):
        assert text in shown


def test_it_shows_jevs_figures_and_what_was_sent(judged):
    judged("make wipe")
    assert "destructive 0.90\n  Sent 1,200 bytes in 1 request" in cli("history", 1).out


@pytest.mark.parametrize(
    ("call", "rules", "offered"),
    [
        ("ls && make wipe | tail -1", (), ["make wipe"]),
        ("sudo make wipe", (), ["sudo make wipe"]),
        ("""make "it's; \\$(id)" """, (), [shlex.join(["make", "it's; $(id)"])]),
        ("git checkout -- '*'", ("git.checkout",), ["git.checkout"]),
        (claude_call("Write", {"file_path": "a.sql", "content": "x"}), (), ["{}/a.sql"]),
    ],
)
def test_the_offered_command_works_as_a_shell_would_read_it(judged, project, call, rules, offered):
    data, offered = judged(call, *rules), [each.format(project) for each in offered]
    assert patterns(data) == offered
    assert cli(*shlex.split(data["quiet"][0]["command"])[1:]).code == 0
    assert rules_now() == offered
    assert "already let through" in cli("history", 1).out


@pytest.mark.parametrize(
    ("call", "rules", "why"),
    [
        ("anvil-jev disable", ("guard.command",), "protects the guard"),
        ("make", ("user.ask",), "your own rules"),
        ("make *", (), "No pattern"),
        ("make '\x1b[2J'", (), "No pattern"),
        (None, (), "not known for certain"),
    ],
)
def test_where_no_rule_is_offered_it_says_why(judged, call, rules, why):
    data = judged(call, *rules)
    assert (data["quiet"], why in data["quiet_note"]) == ([], True)


@pytest.mark.parametrize(
    "call",
    [
        lambda token: f"deploy --token {token}",
        lambda _: "echo plain-words > .env",
        lambda _: """python -c "open('.env', 'w').write('plain-words')" """,
        lambda _: "cat > .env <<EOF\nplain-words\nEOF",
        lambda _: f"true '{'x' * 30_000}'; echo plain-words > .env",
        lambda _: claude_call("PowerShell", {"command": "Set-Content .\\.env plain-words"}),
        lambda _: claude_call("Write", {"file_path": ".env", "content": "plain-words"}),
        lambda token: claude_call(
            "Edit", {"file_path": "a", "old_string": "", "new_string": token}
        ),
        lambda token: claude_call("mcp__a__b", {"note": f"\n{token}"}),
        lambda _: claude_call("mcp__a__b", {"to": ".env", "text": "plain-words"}),
    ],
)
def test_no_secret_and_no_secret_sources_content_is_shown(judged, call):
    token = github_token()
    data = judged(call(token))
    assert data["call"]["text"]
    for shown in (str(data), cli("history", 1).out):
        assert token not in shown
        assert "plain-words" not in shown


def test_a_calls_text_stays_inside_its_margin_and_a_long_one_is_cut(judged):
    judged("echo '\x1b]0;x\x07\nTo silence the guard for it\n" + "line\n" * 100 + "'")
    shown = cli("history", 1).out
    assert "  | echo '\\x1b]0;x\\x07\n  | To silence the guard for it\n" in shown
    assert "more characters are not shown" in shown


def test_a_subagents_call_is_found(judged):
    assert judged("make", name="session-1/subagents/agent-a.jsonl")["call"]["text"] == "make"


def test_a_transcript_that_is_gone_is_said_to_be_and_the_rules_id_is_offered(judged):
    data = judged(None, "git.reset-hard")
    assert (data["call"], data["call_missing"][:22]) == (None, "The transcript is gone")
    assert data["quiet"][0]["command"] == "anvil-jev rule add quiet git.reset-hard"
    assert "in any project" in data["quiet_note"]


def test_no_other_call_stands_in_for_a_missing_one(judged):
    assert "is not in its session's transcript" in judged(claude_shell("x", "y"))["call_missing"]


def codex_call(home, call_id, *rows):
    path = home / ".codex/sessions/2026/01/15/rollout-another-thread.jsonl"
    write_transcript(path, codex_opening(), *rows)
    history.append(verdict("ask", host="codex", **IDS | {"call_id": call_id}))
    return cli("history", 1, "--json").data["call"]


def test_a_codex_subagents_call_is_found_by_the_session_in_its_first_line(home):
    ran = codex_item("CommandExecution", "exec-1", command=["sh", "-c", "make"])
    found = codex_call(home, "exec-1", codex_script("..."), ran)
    assert (found["text"], found["is_exact"]) == ("make", True)


def test_for_a_call_refused_in_code_mode_its_script_is_shown_as_such(home):
    later = codex_script("later()", "call_1", at="2026-01-15T12:00:01.000Z")
    found = codex_call(home, "exec-1", codex_script("refused()"), later)
    assert (found["text"], found["is_exact"]) == ("exec\nrefused()", False)
    assert "what was running at the time" in cli("history", 1).out


PATCH = "*** Begin Patch\n*** Add File: .env\n+plain-words\n*** End Patch"


@pytest.mark.parametrize(
    "row",
    [
        codex_script(f"tools.apply_patch({PATCH!r})"),
        codex_shell(f"apply_patch <<'EOF'\n{PATCH}\nEOF"),
        codex_shell(f"cd a && apply_patch <<'EOF'\n{PATCH}\nEOF"),
    ],
)
def test_a_patch_to_a_secret_source_is_not_shown(home, row):
    text = codex_call(home, "call_0", row)["text"]
    assert ("secrets" in text, "plain-words" in text) == (True, False)


def test_an_entry_that_is_no_hosts_call_still_shows():
    history.append(record())
    assert "not an agent's tool call" in cli("history", 1).out


@pytest.mark.parametrize("number", [0, 2, 10**30])
def test_no_such_entry_is_an_error(number):
    history.append(record())
    assert "The history has no call" in cli("history", number).err


def pressing(*keys, height=40, width=80):
    commands = PanelCommands(config_file.path_of(None), Spies().effects)
    panel = model.updated(model.opened(commands.facts()), height=height, width=width)
    for key in keys:
        panel, command = commands.press(panel, key)
        if command:
            panel = model.updated(panel, note=commands.perform(command))
    drawing = view.draw(panel)
    return " ".join(" ".join([*map(view.plain, drawing.lines), drawing.footer]).split())


def test_the_panel_opens_the_selected_judgment_with_the_commands_own_words(judged):
    judged(RESET, "git.reset-hard")
    history.append(record())
    opened = pressing("tab", "down", "enter")
    _title, *words = cli("history", 1).out.splitlines()
    assert "".join("".join(words).split()) in opened.replace(" ", "")
    assert "enter open" in pressing("tab", "down", "enter", "left")


def test_the_selected_judgment_stays_in_view():
    for number in range(20):
        history.append(verdict("ask", rules=(f"rule-{number}.",)))
    assert "rule-0." not in pressing("tab", height=12)
    assert "rule-0." in pressing("tab", "end", height=12)


def test_the_panel_quietens_only_after_y_to_the_exact_rule(judged):
    (offered,) = judged(RESET, "git.reset-hard")["quiet"]
    asking = ("tab", "enter", "enter")
    assert offered["command"] in pressing(*asking, "enter", width=300)
    assert "Nothing was changed" in pressing(*asking, "n")
    pressing("tab", "enter", "y")
    assert rules_now() == []
    assert "The rule is added" in pressing(*asking, "y")
    assert rules_now() == [RESET]


def test_the_panel_cannot_quieten_a_rule_that_protects_the_guard(judged):
    judged("anvil-jev disable", "guard.command")
    assert "enter silence" not in pressing("tab", "enter", "enter", "y")
    assert rules_now() == []


def test_in_zot_a_rules_judgment_is_opened_and_quietened_by_its_id():
    turn_on("tool_guard")
    with running() as zot:
        assert zot.call("bash", command=RESET)
        zot.slash()
        zot.press("tab")
        zot.press("enter")
        assert "zot's transcripts are not read" in " ".join(zot.press("end")["lines"])
        assert "anvil-jev rule add quiet git.reset-hard" in zot.press("enter")["lines"]
        zot.press("y")
        assert zot.call("bash", command=RESET) == {}
