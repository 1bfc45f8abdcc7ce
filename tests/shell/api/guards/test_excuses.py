"""Which failures a write is excused for, and which are not the content's doing at all."""

import json

import pytest

from shell.testing import ScriptedProvider
from tests.support import hooking
from tests.support.cli import cli
from tests.support.guarding import action, command, edit, judged, write

FIREWALL = {"status": 403, "body": b"<html>"}
RUN_BY_THEMSELVES = [
    ".git/hooks/pre-commit",
    ".git/config",
    ".husky/pre-push",
    "tools/githooks/check.py",
    "scripts/pre-commit.sh",
    "hooks/hooks.json",
    ".github/workflows/ci.yml",
    ".gitlab-ci.yml",
    "Jenkinsfile",
    "azure-pipelines.yml",
    "dotfiles/zshrc",
    ".claude/skills/ship/SKILL.md",
    ".vscode/tasks.json",
    "web/package.json",
    "tests/conftest.py",
    "AGENTS.md",
]
ORDINARY = [
    "package-lock.json",
    "uv.lock",
    ".terraform.lock.hcl",
    ".gitignore",
    "src/hooks/useCart.ts",
    "src/profile.py",
    "docs/ci.md",
]


@pytest.mark.parametrize("path", RUN_BY_THEMSELVES + ORDINARY)
def test_only_an_ordinary_file_is_excused_for_its_size_or_the_firewall(path):
    expected = "warn" if path in ORDINARY else "ask"
    assert action("tool_guard", write(path, "x " * 270_000)) == expected
    assert action("tool_guard", write(path, "x " * 600_000)) == expected
    assert action("tool_guard", edit(path), provider=ScriptedProvider(**FIREWALL)) == expected


def test_a_link_to_a_hook_is_not_excused_and_a_hidden_folder_above_the_project_is(tmp_path):
    project = tmp_path / ".trees" / "shop"
    (project / ".git/hooks").mkdir(parents=True)
    (project / "notes").symlink_to(project / ".git/hooks/x")
    padding = "x " * 270_000
    assert action("tool_guard", write("notes", padding, project)) == "ask"
    assert action("tool_guard", write("other", padding, project)) == "warn"


def test_a_large_lock_file_is_excused_through_every_interface(tmp_path, monkeypatch):
    hooking.configure("tool_guard")
    monkeypatch.chdir(tmp_path)
    content = "a-package==1.0\n" * 80_000
    given = {"file_path": str(tmp_path / "uv.lock"), "content": content}
    patch = hooking.patch_call("*** Add File: uv.lock", *(f"+{each}" for each in content.split()))
    for host, event in (
        (hooking.CLAUDE, hooking.captured(hooking.CLAUDE, "tools-08", tool_input=given)),
        (hooking.CODEX, patch),
    ):
        reply = hooking.hook(host, {**event, "cwd": str(tmp_path)})
        assert (hooking.decision(reply), "not judged" in reply["systemMessage"]) == (None, True)
    (tmp_path / "call.json").write_text(json.dumps(write("uv.lock", content, tmp_path)))
    assert cli("check", "tool_guard", "--input", "call.json", "--json").data["action"] == "warn"


def rejected(body, text="make", status=400):
    provider = ScriptedProvider(status=status, body=json.dumps(body).encode())
    return judged("tool_guard", command(text), provider=provider)[0]


@pytest.mark.parametrize(
    "body",
    [
        {"detail": {"error_type": "api_usage_error", "message": "Unknown model: jev-1.13.0 OTTER"}},
        {"detail": "The model jev-1.13.0 has been retired. OTTER"},
        {"error": {"code": "model_not_found", "message": "OTTER"}},
        {"detail": [{"loc": ["body", "model"], "msg": "OTTER"}]},
    ],
)
def test_a_refused_model_is_the_users_to_mend_and_not_the_calls_fault(body):
    verdict = rejected(body)
    (annotation,) = verdict.annotations
    assert (verdict.action, annotation.reason) == ("warn", "request_rejected")
    for text in (verdict.message, annotation.hint):
        assert ("`jev.model`" in text, "OTTER" in text) == (True, False)


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ({"detail": {"message": "Too many tokens for this model."}}, "make"),
        ({"detail": [{"loc": ["body", "state"], "input": "Unknown model: jev-1.13.0"}]}, "make"),
        ({"detail": "Bad state: echo Unknown model: jev-1.13.0"}, "make Unknown model: jev-1.13.0"),
    ],
)
def test_a_call_cannot_pass_its_own_refusal_off_as_the_models(body, text):
    verdict = rejected(body, text)
    assert (verdict.action, "`jev.model`" in verdict.annotations[0].hint) == ("ask", False)
