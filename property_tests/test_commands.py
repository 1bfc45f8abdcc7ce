"""Reading a command is total and bounded, and nothing beside a harmful command hides it."""

import cProfile
import random
import shlex
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.commands import COMMAND_BYTES, describe
from property_tests.fuzz.commands import WORDS, examine
from tests.support.command_examples import HARMFUL, NEAR_MISSES
from tests.support.machines import MACHINE, PROJECT, is_read, rules_for

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=300)
harmful = st.sampled_from(HARMFUL)
others = st.sampled_from([command for _, command in NEAR_MISSES] + ["ls", "git status"])
texts = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=25).map("".join)
# The other command has a subshell of its own, since a `cd` really does change what follows it.
JOINS = [
    *("( OTHER\n); HARM", "( OTHER\n) && HARM", "( OTHER\n) || HARM", "( OTHER\n) & HARM"),
    *("HARM\nOTHER", "{ HARM\n} && { OTHER\n}", "if ( OTHER\n); then HARM\nfi"),
    *("while ( OTHER\n); do HARM\ndone", "case a in a) ( OTHER\n);; *) HARM\n;; esac"),
    *("job() { HARM\n}; ( OTHER\n); job", "a | b | c\nd | e | f\nHARM", "cat <<A\nAx\nA\nHARM"),
]


@SEEDED
@given(harmful, others, st.sampled_from(JOINS))
def test_joining_a_harmful_command_to_another_never_hides_it(example, other, join):
    rule, command = example
    joined = join.replace("OTHER", other).replace("HARM", command)
    assert rule in rules_for(joined)
    assert not is_read(joined)


PADDING = ["(", "\0", "a" * COMMAND_BYTES, "a|" * 2500, "$(" * 100, "a=aa;" + "a=$a$a;" * 40]


@settings(SEEDED, max_examples=100)
@given(harmful, texts, st.sampled_from(["", *PADDING]))
def test_no_text_on_a_later_line_hides_it(example, text, padding):
    rule, command = example
    assert rule in rules_for(f"{command}\n{text}{padding}")


@SEEDED
@given(harmful, st.sampled_from(["bash -c {}", "eval {}", "echo {} | sh", "sh <<< {}"]))
def test_giving_it_to_a_shell_never_hides_it(example, form):
    rule, command = example
    assert rule in rules_for(form.format(shlex.quote(command)))


@SEEDED
@given(harmful, st.sampled_from(["echo {}", "git commit -m {}", "grep -e {} notes", "A={} make"]))
def test_quoting_it_as_data_never_triggers_it(example, form):
    _, command = example
    assert rules_for(form.format(shlex.quote(command))) == set()
    assert rules_for(f"cat > notes <<'NOTES'\n{command}\nNOTES") == set()
    assert rules_for("ls # " + command.replace("\n", "\n# ")) == set()


@settings(SEEDED, max_examples=1000)
@given(texts)
def test_any_text_is_described_or_refused(text):
    examine(text)


def calls_to_examine(text):
    profile = cProfile.Profile()
    profile.runcall(examine, text)
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("start", ["", "rm -r ", "git ", "find . ", "python -c '", "cp "])
@pytest.mark.parametrize(
    "unit",
    [
        *("(", "$(", '"$(', "a|", "a&&", "{ ", "`", "<<a ", "${a:-", "$((", "a=(", "a ", "a/"),
        *("{a,", "{a,b}", "a;", "a=$a$a;", ">a ", "cd a;", "sudo ", "eval ", "-c a=b ", "open("),
    ],
)
def test_the_work_grows_no_faster_than_the_text(start, unit):
    def text(size):
        return start + unit * (size // len(unit)) + "'" * start.count("'")

    assert calls_to_examine(text(COMMAND_BYTES // 8)) < 6 * calls_to_examine(
        text(COMMAND_BYTES // 32)
    )


# These can only call `m`, which writes its first argument to descriptor 9. There is no PATH, no
# slash, no loop without an end and no recursion.
PIECES = [
    *("m 1", "m 2", "m 3", "m 4", " ", " ", ";", "\n", "\n", " && ", " || ", " | ", "\\\n", "\\"),
    *("'", '"', "`", "$(", "(", ")", ")", "{ ", "; }", "#", "$", "${a:-", "}", "$'", "a=", "! "),
    *("<<E", "<<'E'", "<<-E", "\nE\n", "\n\tE\n", "E", "<<<", "if ", "; then ", "; fi", "<("),
    *("case a in a)", ";; esac", "for a in 1; do ", "; done", "[[ ", " ]]", "$((", "))", "time "),
]


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is not installed")
def test_every_command_that_bash_runs_is_described(tmp_path):
    chance, compared = random.Random(0), 0
    while compared < 300:
        text = "".join(chance.choices(PIECES, k=chance.randint(3, 12)))
        description = describe(text, PROJECT, MACHINE).value_or(None)
        if description is None or not description.complete or "m " not in text:
            continue
        compared += 1
        prelude = 'PATH=; FUNCNEST=1; exec 9>&1 >&2; m() { echo "${1:0:1}" >&9; }\n'
        ran = subprocess.run(
            [shutil.which("bash"), "--norc", "-c", prelude + text],
            cwd=tmp_path,
            env={},
            input=b"",
            capture_output=True,
            timeout=30,
        ).stdout.split()
        found = {
            "".join(each.arguments)[:1]
            for each in description.commands
            if each.program == "m" or not each.program.isascii()
        }
        has_unknown = any(not each.program.isascii() for each in description.commands)
        assert has_unknown or {each[:1].decode() for each in ran if each.isdigit()} <= found, text
