import json
import shutil
import subprocess
import sys

import pytest

from tests.support.cli import ROOT

pytestmark = pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("bash"), reason="needs bash and /dev/fd"
)
MAIN = "import sys; from shell.cli.main import main; sys.exit(main(sys.argv[1:]))"


@pytest.fixture
def bash(tmp_path):
    for name in ("in.json", ".env"):
        (tmp_path / name).write_text('{"text": "Lights on"}')

    def run(words):
        script = f'cd "$1"; PYTHONPATH="$2" "$0" -c "{MAIN}" preview voice_intent --json {words}'
        command = ["bash", "-c", script, sys.executable, tmp_path, ROOT]
        return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout

    return run


@pytest.mark.parametrize(
    "words",
    [
        "--input /dev/stdin < in.json",
        "--input /dev/stdin < <(cat in.json)",
        "--input <(cat in.json)",
        '--input /dev/fd/0 <<< "$(cat in.json)"',
    ],
)
def test_a_stream_is_read_as_its_file_is(bash, words):
    assert "Lights on" in bash(words)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--input /dev/stdin < .env", "secret source"),
        ("--input - < .env", "secret source"),
        ("--input /dev/fd/7 7< .env", "secret source"),
        ("--input /dev/stdin < /dev/zero", "device"),
        ("--input /dev/stdin < /dev/null", "is empty"),
        ("--input <(yes)", "1 MiB"),
        ("--input /dev/fd/77", "cannot be read"),
    ],
)
def test_a_stream_that_cannot_be_used_is_told_why(bash, words, cause):
    assert cause in json.loads(bash(words))["error"]["message"]
