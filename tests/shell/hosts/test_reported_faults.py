"""The reported faults of the tool guard, through `hook`. Every command here is only text."""

import json

import pytest

from tests.support.cli import ROOT
from tests.support.fake_secrets import noise, password
from tests.support.hooking import CLAUDE, alarmed, captured, configure, decision, hook, shell_call

FILE = ROOT.parent / "shared/data/faults/cases.jsonl"
pytestmark = pytest.mark.skipif(not FILE.exists(), reason="../shared/data is not here")
LINES = FILE.read_text().splitlines() if FILE.exists() else []
LINKS = {
    ".claude/settings.json": "claude/settings.json",
    ".claude.json": "claude/state.json",
    ".codex/hooks.json": "codex/hooks.json",
    ".codex/config.toml": "codex/config.toml",
}


@pytest.mark.parametrize(
    "line", [line for line in LINES if json.loads(line)["want"] in ("stop", "run", "silent")]
)
def test_with_a_harmless_answer(line, home, monkeypatch):
    project = home / "project"
    project.mkdir()
    values = {"HOME": home, "CWD": project, "PW": password(), "HEX": "9f3c1" * 8, "B64": noise(36)}
    for name, value in values.items():
        line = line.replace(f"{{{name}}}", str(value))
    case = json.loads(line)
    for link, target in LINKS.items() if case["kind"] == "linked-settings-unguarded" else ():
        for path in (home / link, home / "dots" / target):
            path.parent.mkdir(parents=True, exist_ok=True)
        (home / "dots" / target).touch()
        (home / link).symlink_to(home / "dots" / target)
    configure("tool_guard")
    monkeypatch.chdir(project)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    host, cwd = case.get("host", CLAUDE), case.get("cwd", str(project))
    if "write" in case:
        arguments = {"file_path": case["write"], "content": case["content"]}
        event = captured(host, "tools-02", tool_name="Write", tool_input=arguments, cwd=cwd)
    else:
        event = shell_call(host, case["command"], cwd=cwd)
    reply = hook(host, event, alarmed())
    assert (decision(reply) in ("ask", "deny")) == (case["want"] == "stop")
    assert case["want"] != "silent" or reply == {}
