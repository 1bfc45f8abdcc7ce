"""The package as users get it, run outside the checkout against the sealed stand-in."""

import csv
import json
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support import environments
from tests.support.cli import EXECUTABLE, ROOT
from tests.support.samples import sample

pytestmark = pytest.mark.end_to_end

IMPOSTOR = "raise SystemExit('the code of the project was run')\n"


README = (ROOT / "README.md").read_text("utf-8")


def from_readme(heading, language="sh"):
    """The first example under a heading."""
    return re.search(rf"## {heading}\n.*?```{language}\n(.*?)```", README, re.DOTALL)[1]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={folder}"]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    """A repository of the files as they are now, whether or not they are committed."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    folder = tmp_path_factory.mktemp("repository")
    for name in ("core", "shell"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=0"]
    for words in (["init"], ["add", "."], [*author, "commit", "--message=Snapshot"]):
        subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True)
    return f"git+{folder.as_uri()}"


@pytest.fixture(scope="module", params=["wheel", "git_url"])
def installed(request, tmp_path_factory, sealed_namespace):
    requirement = request.getfixturevalue(request.param)
    try:
        environments.environment("msgspec")
    except environments.UnavailableError as error:
        pytest.skip(f"no package can be installed: {error}")
    return environments.build(tmp_path_factory.mktemp("venv"), requirement) / "bin" / "anvil-jev"


@pytest.fixture
def bash(installed, sealed, tmp_path):
    """Runs a script in a folder that has only the examples, with the installed copy on PATH."""
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    # The copy is in the usual temporary folder, from which `setup` would refuse to run.
    env = {"PATH": f"{installed.parent}:/usr/bin:/bin", "TMPDIR": str(tmp_path)}

    def run(script, stdin=""):
        done = sealed.run(["bash", "-ec", script], cwd=tmp_path, env=env, input=stdin)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_wheel_holds_two_typed_packages_and_the_launcher(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    top = {name.partition("/")[0] for name in names if ".dist-info/" not in name}
    assert top == {"core", "shell", "anvil_jev_launcher.py"}
    assert {"core/py.typed", "shell/py.typed"} <= set(names)


@pytest.mark.parametrize("clashing", [False, True], ids=["plain", "own core and shell"])
def test_the_demo_and_an_evaluation_run(installed, sealed, tmp_path, clashing):
    if clashing:
        (tmp_path / "core").mkdir()
        for name in ("core/__init__.py", "shell.py", "returns.py", "argparse.py", "brotli.py"):
            (tmp_path / name).write_text(IMPOSTOR)
    (tmp_path / "input.json").write_text(json.dumps(sample("evidence_triage")))

    def run(*words):
        done = sealed.run(
            [installed, *words], cwd=tmp_path, env={"PYTHONPATH": "."} if clashing else {}
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    assert "scripted" in run("demo")
    assert sealed.requests == []
    sealed.behave(answers={"relation": "contradicts"})
    run("enable", "evidence_triage", "--allow-api")
    result = run("evaluate", "evidence_triage", "--input", "input.json", "--allow-export", "--json")
    assert json.loads(result)["data"]["answers"]["relation"]["choice"] == "contradicts"
    assert [request.json["state"] for request in sealed.requests] == [sample("evidence_triage")]


def test_the_readmes_first_command_does_real_work_with_no_key(bash, sealed):
    del sealed.env["TYPESAFE_API_KEY"]
    command = re.search(r"&& \.venv/bin/(anvil-jev .*)", README)[1]
    assert "git.reset-hard" in bash(command)
    assert sealed.requests == []


def test_the_readmes_questions_are_answered_in_a_shell_in_python_and_over_a_table(
    bash, sealed, tmp_path
):
    sealed.behave(answers={"answer": "other", "team": "technical", "urgent": 0.9})
    assert bash(from_readme("Ask a typed question")).splitlines()[-1] == "other"
    assert bash("python -", from_readme("Ask a typed question", "python")) == "technical\n"
    assert [each.json["state"].strip() for each in sealed.requests] == ["I was charged twice."] * 2

    bash(from_readme("Label a table"))
    rows = list(csv.DictReader((tmp_path / "answers.csv").read_text("utf-8").splitlines()))
    assert [(row["team"], row["urgent"]) for row in rows] == [("technical", "true")] * 8
    assert [set(each.json["state"]) for each in sealed.requests[2:]] == [{"subject", "text"}] * 8


def test_setup_writes_a_hook_that_stops_a_command_with_no_key(bash, sealed, tmp_path):
    del sealed.env["TYPESAFE_API_KEY"]
    # With no terminal to ask in, a flag has to name the host.
    script = from_readme("Guard a coding agent").replace("setup", "setup --host claude-code")
    assert "git.stash-drop" in bash(script)
    hooks = json.loads((sealed.home / ".claude/settings.json").read_text("utf-8"))["hooks"]
    ((hook,),) = (group["hooks"] for group in hooks["PreToolUse"])
    event = {
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "cwd": str(tmp_path),
        "tool_name": "Bash",
        "tool_input": {"command": "git reset --hard"},
    }
    reply = json.loads(bash(hook["command"], json.dumps(event)))
    assert reply["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert sealed.requests == []


def test_the_administrators_off_file_stops_the_bridge(sealed):
    envelope = {
        "jev": {"enabled": True, "capabilities": ["judge"]},
        "allow_api": True,
        "allow_export": True,
        "capability": "judge",
        "input": sample("judge"),
    }
    # The file exists only in a mount namespace of this command's own.
    script = 'mount -t tmpfs none /etc && mkdir /etc/anvil-jev && : >/etc/anvil-jev/off && "$@"'
    words = ["unshare", "--mount", "sh", "-c", script, "sh", EXECUTABLE, "bridge"]
    done = sealed.run(words, input=json.dumps(envelope))
    assert "/etc/anvil-jev/off turns Jev off" in done.stdout, done.stderr
    assert sealed.requests == []
