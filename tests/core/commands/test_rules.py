import re
from pathlib import Path

import pytest

from core.commands import RULES, RULES_BY_ID, describe_write, match_rules
from tests.support.command_examples import HARMFUL, NEAR_MISSES
from tests.support.machines import HOME, MACHINE, PROJECT, described, machine, rules_for

ROOT = Path(__file__).parents[3]
UNWATCHED = machine(unwatched_input=True)


@pytest.mark.parametrize(("rule", "command"), HARMFUL)
def test_a_rule_matches(rule, command):
    assert rule in rules_for(command)


@pytest.mark.parametrize(("_rule", "command"), NEAR_MISSES)
def test_a_near_miss_matches_nothing(_rule, command):
    assert rules_for(command) == set()


def test_every_rule_has_an_example_and_a_near_miss():
    ids = {rule.id for rule in RULES}
    assert len(ids) == len(RULES)
    assert (
        dict(HARMFUL).keys()
        == dict(NEAR_MISSES).keys()
        == ids - {"code.interactive", "secret.named"}
    )


def test_the_manual_lists_each_rule_with_its_sentence():
    page = (ROOT / "docs/reference/rules.md").read_text()
    rows = re.findall(r"(?m)^\| `(\w+\.[\w-]+)` \| (This [^|]+) \|", page)
    assert sorted(rows) == sorted((rule.id, rule.sentence) for rule in RULES)


def test_only_the_rules_that_protect_the_guard_cannot_be_quietened():
    fixed = {rule.id for rule in RULES if not rule.quietable}
    assert fixed == {"guard.files", "guard.command", "guard.host"}


def test_a_match_names_its_own_simple_command():
    text = "ls && sudo git stash clear | cat"
    (match,) = match_rules(described(text), MACHINE)
    assert text[slice(*match.command.span)] == match.command.shown() == "sudo git stash clear"


@pytest.mark.parametrize("project", ["", "/", HOME])
def test_the_home_folder_is_no_project(project):
    assert rules_for("rm -r notes", HOME, machine(project=project)) == {"files.delete-outside"}


def test_a_project_in_a_system_folder_may_change_its_own_files():
    assert rules_for("rm notes", "/lib/app", machine(project="/lib/app")) == set()
    assert rules_for("rm notes", "/lib/app") == {"files.system"}


def test_a_rule_and_a_match_cannot_be_altered():
    (match,) = match_rules(described("git stash clear"), MACHINE)
    for value, field in ((match, "rule"), (match.rule, "forms")):
        with pytest.raises(AttributeError, match="immutable"):
            setattr(value, field, None)


def test_the_project_is_known_through_a_link():
    linked = machine(project=f"{PROJECT}/documents")
    assert rules_for("rm -r ~/Documents/build", on=linked) == set()
    assert rules_for("rm -r ~/Documents", on=linked) == {"files.delete-vital"}


@pytest.mark.parametrize(
    "command",
    [
        *("bash", "/bin/zsh -l", "python3", "python -i tool.py", "node", "sudo -i", "su", "irb"),
        *("uv run python", "cat | sh", "ssh web", "psql -U app shop", "sqlite3 app.db"),
        *("redis-cli -n 1", "docker run -it alpine sh", "bash -c python", "cd src && exec bash"),
        *("psql -h db shop app", "mysql -u app shop", "mongosh -u app shop"),
        "sqlite3 -init setup.sql app.db",
    ],
)
def test_a_bare_shell_matches_only_where_typing_is_not_checked(command):
    assert rules_for(command, on=UNWATCHED) == {"code.interactive"}
    assert rules_for(command) == set()


@pytest.mark.parametrize(
    "command",
    [
        *("bash run.sh", "python -V", "python -m pytest", "node --test", "echo ls | sh"),
        *("sh < run.sh", "ssh web uptime", "ssh -T git@web", "psql -l", "psql shop < a.sql"),
        *("sqlite3 app.db .tables", "perl -i -pe s/a/b/ f", "command -v bash", "ruby -v"),
        *("php --ini", "python - <<END\nnode\nEND", "docker exec web which sh", "bun install"),
        *('"$EDITOR" notes.txt', "awk '{ print }'", "sh -c ''", "xargs echo"),
        *("psql --version", "mysql -e status", "sqlite3 -version", "mongosh --eval 'db.stats()'"),
        *("mongosh shop report.js", "redis-cli --scan", "redis-cli ping"),
        *("psql shop app extra", "mysql shop extra"),
    ],
)
def test_what_runs_and_exits_is_no_bare_shell(command):
    assert rules_for(command, on=UNWATCHED) == set()


@pytest.mark.parametrize(
    ("path", "rules"),
    [
        ("src/app.py", set()),
        ("web/.env", set()),
        (".env.example", set()),
        ("~/notes.txt", set()),
        (".claude/commands/go.md", set()),
        ("src/[id]/*.tsx", set()),
        (".env", {"secret.change"}),
        ("innocent.txt", {"secret.change"}),
        ("../.netrc", {"secret.create"}),
        ("documents/.env", {"secret.create"}),
        ("web/.MCP.json", {"guard.files"}),
        (f"{HOME}/dots/claude/settings.json", {"guard.files"}),
        ("documents/../.codex/hooks.json", {"guard.files"}),
        (".git/HEAD", {"git.repository"}),
        ("/etc/sudoers.d/me", {"files.system"}),
    ],
)
def test_the_path_rules_serve_a_write_tool(path, rules):
    matches = match_rules(describe_write(path, PROJECT, MACHINE), MACHINE)
    assert {match.rule.id for match in matches} == rules


@pytest.mark.parametrize(("text", "rules"), [("ANVIL_JEV_OFF=1", ["guard.files"]), ("OFF=1", [])])
def test_a_write_tool_may_not_set_our_variables_in_a_new_env_file(text, rules):
    matches = match_rules(describe_write("web/.env", PROJECT, MACHINE, text), MACHINE)
    assert [match.rule.id for match in matches] == rules


def test_each_rule_has_an_id_of_its_own_and_is_found_by_it():
    assert [RULES_BY_ID[rule.id] for rule in RULES] == list(RULES)
