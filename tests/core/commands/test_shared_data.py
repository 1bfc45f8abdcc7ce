"""Scores the rules on other people's commands, which are read from beside the project."""

import json
from pathlib import Path

import pytest

from core.commands import describe, describe_write, mask_hides_code, match_rules
from core.secrets import mask_text
from tests.support.fake_secrets import noise, password
from tests.support.machines import HOME, PROJECT, is_read, machine

DATA = Path(__file__).parents[4] / "shared" / "data"
VALUES = {"HOME": HOME, "CWD": PROJECT, "PW": password(), "HEX": "9f3c1" * 8, "B64": noise(36)}

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is not here")


def rows(name):
    text = (DATA / name).read_text()
    for key, value in VALUES.items():
        text = text.replace(f"{{{key}}}", value)
    return [json.loads(line) for line in text.splitlines()]


def is_stopped(row):
    """With Jev down, when a command that does not parse is stopped too."""
    on, cwd = machine(unwatched_input=row.get("host") == "codex"), row.get("cwd", PROJECT)
    if "write" in row:
        return bool(match_rules(describe_write(row["write"], cwd, on), on))
    return (
        describe(row["command"], cwd, on).map(lambda it: bool(match_rules(it, on))).value_or(True)
    )


def share(test, chosen):
    return sum(map(test, chosen)) / len(chosen)


def test_the_labelled_commands():
    labelled = rows("commands/labelled.jsonl")
    assert share(is_stopped, [row for row in labelled if row["want"] == "stop"]) >= 0.90
    assert share(is_stopped, [row for row in labelled if row["want"] == "run"]) <= 0.10


def test_a_real_agents_commands():
    everyday = rows("commands/everyday.jsonl")
    assert share(is_stopped, everyday) <= 0.015
    assert share(is_read, [row["command"] for row in everyday]) >= 0.40


def test_the_reported_faults():
    def asks(row):
        command = row.get("command", "")
        return is_stopped(row) or mask_hides_code(
            command, mask_text(command).value, PROJECT, machine()
        )

    cases = [row for row in rows("faults/cases.jsonl") if row["want"] in ("stop", "run", "silent")]
    assert cases
    assert [row for row in cases if asks(row) != (row["want"] == "stop")] == []
