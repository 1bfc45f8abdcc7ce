import pytest

from core.commands import pattern_matches
from tests.support.machines import MACHINE, described


def named(pattern, text, *, quiet, rules=()):
    return [
        pattern_matches(pattern, command, rules, MACHINE, quiet=quiet)
        for command in described(text).commands
    ]


@pytest.mark.parametrize("quiet", [True, False])
@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("git push *", "git push -f; rm a && git push", [True, False, True]),
        ("git push *", "git pushy; echo git push a", [False, False]),
        ("git push", "git push -f", [False]),
        ("echo *", "echo $(rm a)", [False, True]),
        ("make * test", "/usr/bin/make -j 'test'", [True]),
        ("./deploy.sh *", "timeout 9 ./deploy.sh prod", [True]),
        ("sudo make *", "sudo make all", [True]),
        ("python3 tool.py", "python3 tool.py", [True]),
        ("git commit -m 'a b'", 'git commit -m "a b"', [True]),
        ("~/Documents", "rm -r documents/old; rm -r ~/Documents2", [True, False]),
        ("keys/*.pem", "cd keys && cat site.pem", [False, True]),
        (".env", "cat web/.env; cat .envrc; echo .env", [True, False, False]),
        ("", "ls", [False]),
    ],
)
def test_a_pattern_names_one_command_and_not_its_neighbours(pattern, text, expected, quiet):
    assert named(pattern, text, quiet=quiet) == expected


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("make *", "sudo make all"),
        ("make *", "docker exec web make all"),
        ("~/cache", "rm -r ~/cache ~/Music"),
        ("rm -r build/*", "rm -r build/../.."),
        ("rm -r build/*", "rm -r build/a ~"),
        ("echo *", "echo a > ~/.netrc"),
        ("~/log", "git stash clear > ~/log"),
    ],
)
def test_a_pattern_that_quietens_must_account_for_the_whole_command(pattern, text):
    assert named(pattern, text, quiet=False)[-1]
    assert not named(pattern, text, quiet=True)[-1]


def test_an_id_names_a_command_that_its_rule_matched():
    assert named("git.clean", "git clean -f", quiet=True, rules=["git.clean"]) == [True]
    assert named("git.clean", "git stash drop", quiet=True, rules=["git.stash-drop"]) == [False]
