"""Where a path stands, on machines that are laid out in other ways. Every command is only text."""

import pytest

from core.commands.rules.places import Places
from tests.support.machines import HOME, MACHINE, PROJECT, described, machine, rules_for


@pytest.mark.parametrize(
    ("text", "reach"),
    [
        ('rm -r "$ROOT/build"', "inside"),
        ('rm -r "$A/$B/$C"', "unknown"),
        ('rm -r "${ROOT}cache"', "unknown"),
        ("ssh web rm -r /srv/app", "inside"),
        ("rm -r /Users", "vital"),
        ("rm -r /var/lib/*", "vital"),
        ("find / -name 't*' -delete", "outside"),
    ],
)
def test_how_far_a_path_reaches(text, reach):
    (command,) = (each for each in described(text).commands if each.deletes)
    assert {Places(MACHINE).reach(each, command) for each in command.files} == {reach}


def test_the_home_folder_is_vital_wherever_the_project_is():
    assert "files.delete-vital" in rules_for("rm -r ~", on=machine(project="/srv/app"))


def test_a_session_in_the_home_folder_has_no_project_to_keep_secrets_in():
    assert rules_for("echo x > .netrc", HOME, machine(project=HOME)) == {"secret.create"}


def test_moving_a_link_leaves_what_it_points_to():
    assert rules_for("mv documents papers", on=machine(project=f"{HOME}/Documents")) == set()


def test_a_link_here_says_nothing_of_another_machine():
    linked = machine(names_of=lambda path: (path, path.replace("/srv/keys", "/root/.ssh")))
    assert rules_for("rm /srv/keys/config", on=linked) == {"files.ssh"}
    assert rules_for("ssh web rm /srv/keys/config", on=linked) == set()
    assert rules_for(f"ssh web rm {PROJECT}/innocent.txt") == set()


@pytest.mark.parametrize(
    ("control", "reaching", "missing"),
    [
        ("/opt/guard*", "rm /opt/guard-hook", "rm /opt/guarx"),
        ("/opt/guard*", "rm /opt/g?ard", "rm /srv/opt/guard"),
        ("hooks.json", "rm build/h*", "rm build/*"),
        (f"{PROJECT}/guard.toml", "cp template/guard.toml .", "cp -r template/. ."),
        (f"{HOME}/.claude/settings.json", "rm -r ~/.claude", "rmdir ~/.claude"),
        (f"{HOME}/.local/state/guard", "rm -r ~/.local", "chmod 700 ~/.local"),
        (f"{HOME}/.local/state/guard", "mv ~/.local ~/old", "mv ~/.local/bin ~/old"),
    ],
)
def test_what_reaches_a_control(control, reaching, missing):
    on = machine(controls=(control,))
    assert "guard.files" in rules_for(reaching, on=on)
    assert "guard.files" not in rules_for(missing, on=on)
