import pytest

from core.commands import exposure_of, mask_hides_code
from tests.support.machines import MACHINE, PROJECT, described


def exposure(command):
    return exposure_of(described(command), MACHINE)


def sent(command):
    for start, end in reversed(exposure(command).withheld):
        command = f"{command[:start]}_{command[end:]}"
    return command


@pytest.mark.parametrize(
    "command",
    [
        *("cat .env", "cat innocent.txt", "source .env && make", "echo A=1 > web/.env", "env"),
        *("printenv GH_TOKEN", 'echo "$DB_PASSWORD"', "export -p", "tool --config=.env", "set"),
        *("ssh web cat .env", "sh -c 'head ~/.aws/credentials'", "gh auth token"),
        *(
            "tool innocent.txt",
            "tool .env > out",
            "grep -r KEY .",
            "python -c 'import os; print(os.environ)'",
        ),
    ],
)
def test_what_touches_secrets(command):
    assert exposure(command).touches_secrets


@pytest.mark.parametrize(
    "command",
    [
        *("cat .env.example", "ls -l .env", "echo .env >> .gitignore", "echo $HOME", "set -e"),
        *("git commit -m 'Ignore .env'", "env A=1 make", "printenv PATH", "echo $MAX_TOKENS"),
    ],
)
def test_what_does_not(command):
    assert not exposure(command).touches_secrets
    assert sent(command) == command


@pytest.mark.parametrize(
    "command",
    [
        "cat > .env <<END\nA=zqx\nB=$HOME zqx\nEND",
        "cat <<'END' | sudo tee -a .env\né zqx\nEND",
        "echo é A=zqx >> .env",
        "printf '%s\\n' \"A=zqx\" $'zqx' > .env",
        "tee .env <<< A=zqx",
        "{ echo A=zqx; echo B=zqx; } > .env",
        "V=zqx; echo A=$V > .env",
        "for v in zqx; do echo A=$v >> .env; done",
        "put() { echo $1 >> .env; }; put A=zqx",
        'echo "A=$(echo zqx)" > .env',
        "echo A=`echo \\$\\$\\$\\$ zqx` > .env",
        "echo A=${V:-zqx} > .env",
        "echo A=zqx > draft; mv draft .env",
        "sed -i s/old/zqx/ .env",
        "sh -c 'echo A=zqx > .env'",
        "bash <<END\necho A=zqx > .env\nEND",
        """python -c 'open(".env", "w").write("A=zqx")'""",
    ],
)
def test_text_that_goes_into_a_secret_source_is_withheld(command):
    assert not {*"zqx"} & {*sent(command)}


@pytest.mark.parametrize(
    ("command", "hides"),
    [
        ("echo A=1 | tee -a web/.env", False),
        ("cat base - > web/.env <<END\nA=1\nEND", False),
        ("echo make | sh; echo A=1 > web/.env", True),
    ],
)
def test_withholding_is_checked_as_masking_is(command, hides):
    assert sent(command) != command
    assert mask_hides_code(command, sent(command), PROJECT, MACHINE) == hides


def test_the_rest_of_the_command_is_not_withheld():
    command = "echo hi; cat > .env <<END && make all\nA=1\nEND\necho B=$(date) >> .env; cp a .env"
    assert sent(command) == (
        "echo hi; cat > .env <<END && make all\n_\nEND\necho _$(date) >> .env; cp a .env"
    )


@pytest.mark.parametrize(
    ("command", "secret", "hides"),
    [
        ("TOKEN=abc python run.py --mode eval", "abc", False),
        ('eval "$(pyenv init -)" && TOKEN=abc make', "abc", False),
        ("tool --password 'a b;c' | sh", "a b;c", False),
        ("sh -c 'tool --password abc'", "abc", False),
        ("""python -c 'login(password="a b")'""", "a b", False),
        ("cat > f <<END\npassword: a; b\nEND", "a; b", False),
        ("curl -O https://sam:abc@example.com/f", "abc", False),
        ("PASSWORD=a;make", "a;make", True),
        ("PASSWORD= make", "make", True),
        ("PASSWORD=$(make)", "$(make)", True),
        ("PASSWORD='make'; $PASSWORD", "make", True),
        ("PASSWORD='a;make'; eval $PASSWORD", "a;make", True),
        ("echo password=a>f", "a>f", True),
        ("tool --password a --force", "a --force", True),
        ("PASSWORD=/srv; rm -r $PASSWORD", "/srv", True),
        ("""python -c 'password=wipe()'""", "wipe()", True),
        ("""PASSWORD='wipe()'; python -c "exec('$PASSWORD')" """, "wipe()", True),
        ("tool --password 'abc", "abc", True),
    ],
)
def test_whether_a_mask_hides_code(command, secret, hides):
    masked = command.replace(secret, "[masked:password]")
    assert mask_hides_code(command, masked, PROJECT, MACHINE) == hides
