"""`explain`, `rule`, and the rules alone. Every command given to the guard is only text."""

import shlex
from pathlib import Path

import pytest

from shell.storage import locations
from shell.testing import Spies
from tests.support.cli import cli
from tests.support.fake_secrets import github_token
from tests.support.hooking import CLAUDE, alarmed, configure, decision, hook, shell_call


@pytest.fixture(autouse=True)
def project(home, monkeypatch):
    (home / "my 'shop").mkdir()
    monkeypatch.chdir(home / "my 'shop")
    return home / "my 'shop"


def explained(text, *options):
    data = cli("explain", text, *options, "--json").data
    return data["action"], data["rules"], data["sends"]


def add(*words):
    assert cli("rule", "add", *words).code == 0


def refusal(*words):
    return cli("rule", *words, "--json").json["error"]["message"]


def listed():
    return [(it["action"], it["pattern"]) for it in cli("rule", "list", "--json").data["rules"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("git diff .claude/", ("none", [], False)),
        ("make", ("none", [], True)),
        ("ls && git reset --hard", ("ask", ["git.reset-hard"], True)),
        ("anvil-jev rule add quiet '*'", ("ask", ["guard.command"], True)),
        ("make 'unclosed", ("ask", [], True)),
        ("ls; " * 8000, ("ask", [], False)),
    ],
    ids=lambda each: str(each)[:30],
)
def test_explain_needs_no_set_up_and_touches_nothing(text, expected, home, project):
    spies = Spies(hostile=True)
    assert cli("explain", text, effects=spies.effects).code == 0
    assert (explained(text), spies.untouched, [*home.iterdir()]) == (expected, True, [project])


def test_explain_shows_no_control_character_and_knows_the_host():
    assert "\x1b" not in cli("explain", "git clean -f '\x1b[2J' > '\x1b[H'").out
    assert explained("python", "--host", "codex")[1] == ["code.interactive"]
    assert explained("ls", "--powershell") == ("none", [], True)


@pytest.mark.parametrize(
    "text",
    [
        "cd src && git clean -fdx",
        """git branch -D "it's; \\$(odd)" """,
        'rm -rf "$DIR"',
        "sudo rm -r /srv/old/*",
        "cat .env",
        "./deploy.sh 'a b'",
        "./deploy.sh 'a | b' '&&'",
        f"git push --force https://{github_token()}@example.com/x",
    ],
    ids=range(8),
)
def test_the_rule_that_explain_offers_does_quieten_it(text):
    (offer,) = cli("explain", text, "--json").data["quieten"]
    assert offer in cli("explain", text).out
    assert "ghp_" not in offer
    assert cli(*shlex.split(offer)[1:]).code == 0
    assert explained(text) == ("none", [], False)


def test_quiet_says_and_sends_nothing_and_never_covers_a_neighbour():
    configure("tool_guard")
    add("quiet", "git clean *")
    provider = alarmed("tool_guard")
    assert hook(CLAUDE, shell_call(CLAUDE, "git clean -fd && git status"), provider) == {}
    assert provider.requests == []
    assert explained("git clean -fd; git reset --hard") == ("ask", ["git.reset-hard"], True)
    assert explained("git clean -fd $(git stash clear)") == ("ask", ["git.stash-drop"], True)
    assert explained("git clean -fd && make") == ("none", [], True)
    assert explained("git clean -fd\nmake 'unclosed") == ("ask", [], True)


def test_a_stop_by_the_rules_alone_is_not_recorded_as_a_failure_to_ask_jev():
    assert cli("enable", "tool_guard").code == 0
    assert hook(CLAUDE, shell_call(CLAUDE, "git clean -fd"), alarmed("tool_guard"))
    (entry,) = cli("history", "--json").data["entries"]
    assert (entry["status"], entry["rules"]) == ("not_asked", ["git.clean"])
    assert "There was no answer" not in cli("history", entry["id"]).out


def test_a_quiet_id_leaves_the_commands_other_rules():
    add("quiet", "files.delete-outside")
    assert explained("rm -r /srv/old") == ("none", [], False)
    assert explained("rm -r /srv/old/.git")[:2] == ("ask", ["git.repository"])


def test_nothing_quietens_the_rules_that_protect_the_guard():
    assert "cannot be silenced" in refusal("add", "quiet", "guard.command")
    for pattern in ("*", "anvil-jev *", ".mcp.json"):
        add("quiet", pattern)
    assert explained("anvil-jev disable") == ("ask", ["guard.command"], True)
    assert explained("rm .mcp.json") == ("ask", ["guard.files"], True)
    assert cli("explain", "anvil-jev disable", "--json").data["quieten"] == []


def test_ask_and_deny_win_over_quiet_and_reach_reads():
    add("quiet", "npm *")
    add("deny", "npm publish *")
    add("ask", "./plans")
    assert explained("make && sudo npm publish")[:2] == ("deny", ["user.deny"])
    assert explained("npm publish")[0] == "deny"
    assert explained("cat plans/a.md") == ("ask", ["user.ask"], False)


def test_a_projects_quiet_rule_ends_where_the_command_leaves_it(home):
    add("quiet", "git.clean", "--project", ".")
    assert explained("git clean -f")[0] == "none"
    assert explained("git clean -f", "--cwd", str(home))[0] == "ask"
    assert explained("cd .. && git clean -f")[0] == explained("git -C .. clean -f")[0] == "ask"


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["git.rest-hard"], "Did you mean `git.reset-hard`?"),
        (["gti.clean"], "Did you mean `git.clean`?"),
        (["curl * | sh"], "A pattern names one command"),
        (["cd src && git clean -f"], "A pattern names one command"),
        (["git.*"], "There is no rule"),
        ([" "], "a rule's id, a path or a command's words"),
        (["a\nb"], "in one line"),
        (["make", "--project", "missing"], "There is no folder"),
    ],
)
def test_a_bad_rule_is_refused_and_writes_nothing(words, told, home, project):
    assert told in refusal("add", "quiet", *words)
    assert [*home.iterdir()] == [project]


def test_a_rule_is_replaced_listed_and_removed():
    for words in (("quiet", "make *"), ("ask", "git.clean"), ("deny", "make *")):
        add(*words)
    assert listed() == [("ask", "git.clean"), ("deny", "make *")]
    assert "no such rule" in refusal("remove", "quiet", "make *")
    assert cli("rule", "remove", "make *").code == 0
    assert cli("rule", "remove", "ask", "git.clean").code == 0
    assert listed() == []


@pytest.mark.parametrize(
    ("old", "new"), [("project = ", "projct = "), ("project = ", "project "), ('ct = "/', 'ct = "')]
)
def test_rules_survive_invalid_settings_and_none_grows_quieter(old, new, home):
    cli("enable", "tool_guard")
    add("deny", "make *")
    add("quiet", "git.stash-drop")
    add("quiet", "git.clean", "--project", ".")
    path = Path(locations.config_file())
    path.write_text(path.read_text().replace(old, new))
    assert "invalid" in cli("explain", "ls").out
    assert decision(hook(CLAUDE, shell_call(CLAUDE, "make all"))) == "deny"
    assert explained("git stash clear")[0] == "none"
    assert explained("git clean -f", "--cwd", str(home))[0] == "ask"


def test_the_rules_alone_are_a_choice():
    enabled = cli("enable", "tool_guard")
    assert (enabled.code, "Jev is not being asked" in enabled.out) == (0, True)
    assert "warning" not in enabled.out
    status = cli("status", "--json").data
    assert (status["allow_api"], status["rules_only"]) == (False, ["tool_guard"])
    doctor = cli("doctor")
    assert (doctor.code, "warn" in doctor.out) == (0, False)
    assert decision(hook(CLAUDE, shell_call(CLAUDE, "git stash clear"), hostile=True)) == "ask"
    assert [cli("disable").code, cli("enable").code] == [0, 0]
    assert cli("enable", "tool_guard", "--allow-export").code == 1


def test_private_projects_are_kept_absolute_and_a_missing_one_is_pointed_out(home, project):
    data = cli("set", "private_projects", ".,~/gone", "--json").data
    assert data["private_projects"] == [str(project), str(home / "gone")]
    assert ["gone" in each for each in data["warnings"]] == [True]
    assert explained("git clean -f") == ("ask", ["git.clean"], False)
    assert cli("set", "private_projects", "", "--json").data["private_projects"] == []
