"""The manual's Python passes `mypy --strict` and strict pyright, and its misuse does not."""

import json
import re

import pytest

from tests.support.cli import ROOT
from tests.support.frameworks import WITH_US, application_python
from tests.support.manual import PAGES, framework_examples, name_of, program_of

pytestmark = pytest.mark.end_to_end

IN_ANVIL = ROOT / "docs/examples/anvil_engine.py"
MISUSE = """\
from enum import Enum
from typing import Literal, assert_type

import shell

class Team(Enum):
    BILLING = 1
    OTHER = 2

class Triage(shell.Questions):
    team: shell.Choice[Team] = shell.question("Which team?")
    mood: shell.Score[Literal["calm", "cross"]] = shell.question("How upset?")
    urgent: shell.YesNo = shell.question("Is it urgent?")

async def main() -> None:
    assert_type(await shell.ask_async(Triage, ""), shell.Asked[Triage])

result = shell.ask(Triage, "")
print(result.answers.team)  # wrong
if triage := result.answers:
    assert_type(triage.team.choice, Team)
    assert_type(triage.team.probabilities, dict[Team, float])
    assert_type(triage.mood.level, Literal["calm", "cross"])
    assert_type(triage.urgent.probability, float)
    print(triage.taem)  # wrong
    print(triage.mood.level == "angry")  # wrong
    print(triage.mood.probabilities["angry"])  # wrong
    triage.urgent = shell.YesNo(True, 1.0)  # wrong
shell.ask(dict, "")  # wrong
shell.run("evidence_trage", {})  # wrong
shell.check("judge", {})  # wrong
assert_type(shell.run("judge", {}).scores["a"], shell.ScoreAnswer)
"""


def write(folder, sources):
    for name, source in sources.items():
        (folder / (re.sub(r"\W", "_", name) + ".py")).write_text(source, "utf-8")


def mypy(sealed, folder, python):
    """Each error as its file, line and message, with the packages that `python` has."""
    words = ["-m", "mypy", "--strict", "--output=json", "--python-executable", python, "."]
    ran = sealed.run([application_python(), *words], cwd=folder, env=WITH_US, timeout=600)
    assert ran.stderr == ""
    found = [json.loads(line) for line in ran.stdout.splitlines() if line]
    return [(it["file"], it["line"], it["message"]) for it in found if it["severity"] == "error"]


def pyright(sealed, folder, python):
    (folder / "pyrightconfig.json").write_text('{"typeCheckingMode": "strict"}')
    words = ["-m", "pyright", "--outputjson", "--pythonpath", python]
    ran = sealed.run([application_python(), *words], cwd=folder, env=WITH_US, timeout=600)
    return [
        (it["file"].rpartition("/")[2], it["range"]["start"]["line"] + 1, it["message"])
        for it in json.loads(ran.stdout)["generalDiagnostics"]
    ]


@pytest.mark.parametrize("checker", [mypy, pyright])
def test_every_example_passes_and_every_misuse_is_caught(checker, sealed, tmp_path):
    files = set(ROOT.glob("docs/examples/*.py")) - {IN_ANVIL}
    write(tmp_path, {path.stem: path.read_text("utf-8") for path in files})
    write(tmp_path, {name_of(page): program for page in PAGES if (program := program_of(page))})
    write(tmp_path, {f"with_{name}": example for name, example in framework_examples().items()})
    write(tmp_path, {"misuse": MISUSE})
    errors = checker(sealed, tmp_path, application_python())
    assert [each for each in errors if each[0] != "misuse.py"] == []
    wrong = {number for number, line in enumerate(MISUSE.splitlines(), 1) if "# wrong" in line}
    assert {line for _, line, _ in errors} == wrong, errors


@pytest.mark.parametrize("checker", [mypy, pyright])
def test_the_example_for_anvil_passes_beside_anvil(checker, sealed, tmp_path):
    """In an environment of its own, since Anvil pins an older `mcp` than the others have."""
    write(tmp_path, {IN_ANVIL.stem: IN_ANVIL.read_text("utf-8")})
    assert checker(sealed, tmp_path, application_python(["anvil-state==0.6.16"])) == []
