import pytest
from msgspec.structs import asdict

from core.commands import COMMAND_BYTES, describe, exposure_of, facts_of, shown
from tests.support.machines import HOME, MACHINE, PROJECT, described, rules_for


def lines(command):
    return [each.shown() for each in described(command).commands if each.program]


@pytest.mark.parametrize(
    ("word", "arguments"),
    [
        (r"""a'b c'"d\"e"\ f""", ['ab cd"e f']),
        ("'' \"\" $EMPTY", ["", ""]),
        ('$TWO "$TWO"', ["a", "b", "a b"]),
        ("x{a,b{1..2}} {} '{a,b}' {a}", ["xa", "xb1", "xb2", "{}", "{a,b}", "{a}"]),
        ("~ '~' a~ of=~/x ~root", [HOME, "~", "a~", f"of={HOME}/x", "/root"]),
        (r"$'a\tb\x41\101' a#b # c", ["a\tbAA", "a#b"]),
        ("${FILE%.*} ${FILE##*.} ${FILE/tar/zip}", ["a.tar", "gz", "a.zip.gz"]),
        ("$(echo a) `echo b` $(pwd)", ["a", "b", PROJECT]),
        ("a\\\nb \\\n c", ["ab", "c"]),
    ],
)
def test_words_are_expanded_as_bash_does(word, arguments):
    *_, last = described(f"EMPTY= TWO='a b' FILE=a.tar.gz; tool {word}").commands
    assert list(last.arguments) == arguments


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("a | b | c\nd | e | f\ng && h > i", [*"abcdefgh"]),
        ("a <<A <<B 2>&1 | b\n1\nA\n$(c)\nB\nd", [*"cabd"]),
        ("a <<E\nEx\nE\nb", ["a", "b"]),
        ("a \"$(b <<'E'\nit's )\nE\n)\"", ["b", "a …"]),
        ("a `b` `c`", ["b", "c", "a … …"]),
        ("a > f b", ["a b"]),
        ("if (a) then b; elif c; then d; else e; fi", [*"abcde"]),
        ("while ! a; do { b; } done; until c\ndo d & done", [*"abcd"]),
        ("for x in 1 2\ndo a $x; done", ["a 1", "a 2"]),
        ("for ((i = 0; i < 2; i++)); do a; done", ["a"]),
        (
            "a $(case x in (y|z) b;; *) c\nesac)",
            ["case x in", "case y z", "b", "case *", "c", "a …"],
        ),
        ("function f { a $1; }\ng()\n{ f b; }; g", ["a b"]),
        ("[[ a < b && ( c ) ]] 2> f || time -p d", ["[[ a b c ]]", "d"]),
        ("a &&\n\n# b\nc |\nd", [*"acd"]),
        ("((a); b)", ["a", "b"]),
        ("<f () { a; }", ["a"]),
    ],
)
def test_each_simple_command_is_found(command, expected):
    assert lines(command) == expected


def test_files_are_found_from_the_folder_that_each_command_runs_in():
    _, sort, remove = described("(cd src && sort -o b a 2>> ~/log); rm c").commands
    assert sort.folder == f"{PROJECT}/src"
    assert sort.reads == (f"{PROJECT}/src/a",)
    assert sort.writes == (f"{PROJECT}/src/b", f"{HOME}/log")
    assert remove.deletes == (f"{PROJECT}/c",)


def test_a_redirection_belongs_to_its_own_command_or_group():
    commands = described("a && b > f; c && { d; e; } > g").commands
    assert [len(each.writes) for each in commands] == [0, 1, 0, 1, 1]


@pytest.mark.parametrize(
    "command",
    ["a 'b", 'a "b', "a `b", "a $(b", "a ${b", "a |", "a )", "fi", "if a; then b", "a >", "a\0b"],
)
def test_what_does_not_parse_is_incomplete(command):
    description = described(f"git stash clear\n{command}")
    assert (description.complete, description.past_limit) == (False, False)
    assert description.commands[0].shown() == "git stash clear"


@pytest.mark.parametrize(
    ("command", "reason"), [("fi", "invalid_input"), ("a " + "{a,b}" * 40, "input_too_large")]
)
def test_a_command_is_refused_if_none_of_it_can_be_read(command, reason):
    assert describe(command, PROJECT, MACHINE).failure().reason == reason


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf ~ 'a",
        "echo `(`; rm -rf ~",
        "for f (a b) echo $f\nrm -rf ~",
        "sh -c 'rm -rf ~\n('",
        "cd /missing\nrm -rf *\na " + "{a,b}" * 40,
        "rm -rf ~ #" + "a" * COMMAND_BYTES,
        "rm -rf ~" + ";a" * 3000,
    ],
    ids=["quote", "backquotes", "zsh", "nested", "either folder", "comment", "commands"],
)
def test_what_can_be_read_keeps_its_rules(command):
    assert not described(command).complete
    assert "files.delete-vital" in rules_for(command)


@pytest.mark.parametrize("rest", ["\n(", "; (", " 'a"])
def test_what_can_be_read_keeps_its_secrets(rest):
    command = f"echo A=hidden > .env{rest}"
    exposure = exposure_of(described(command), MACHINE)
    assert exposure.touches_secrets
    assert [command[start:end] for start, end in exposure.withheld] == ["A=hidden"]


@pytest.mark.parametrize(
    "command",
    [
        "a" * (COMMAND_BYTES + 1),
        "a|" * 5000 + "a",
        "$(" * 100 + ")" * 100,
        "a " + "{a,b}" * 40,
        "a=aa;" + "a=$a$a;" * 40,
    ],
    ids=["length", "commands", "nesting", "braces", "doubling"],
)
def test_what_is_past_a_limit_says_so(command):
    for text in (f"ls\n{command}", f"(\n)\nls\n{command}", f"sh -c '{command}'; ls"):
        description = described(text)
        assert (description.complete, description.past_limit) == (False, True)
        assert exposure_of(description, MACHINE).touches_secrets


def test_nested_code_that_does_not_parse_hides_nothing_else():
    command = "sh -c 'a ('; git stash clear"
    assert not described(command).complete
    assert rules_for(command) == {"git.stash-drop"}


def test_a_command_cannot_forge_where_text_came_from():
    assert rules_for("sh -c \ufdd1; sh -c $'\\ufdd1'") == set()


@pytest.mark.parametrize(
    ("command", "true"),
    [
        ("ls 2>/dev/null", set()),
        ("echo a > b; rm c", {"writes_files", "deletes_files"}),
        ("touch documents/a", {"writes_files", "changes_files_outside_project"}),
        ("curl example.com", {"uses_network"}),
        ("docker exec web ls", {"runs_remotely"}),
    ],
)
def test_the_facts(command, true):
    facts = asdict(facts_of(described(command), MACHINE))
    assert {name for name, value in facts.items() if value} == true


def test_what_is_shown_is_safe_for_a_terminal():
    (command,) = described("a $'\\e[2J' $UNSET/b").commands
    assert command.shown() == r"a \x1b[2J …/b"
    assert shown(command.arguments[1]) == "…/b"
