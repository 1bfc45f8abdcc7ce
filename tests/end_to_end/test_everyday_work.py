"""On the real hosts, the tool guard is silent through ordinary work, and its rules need no Jev.

Each command that must be stopped is a stand-in, which would do no harm if it ran: it acts on
scratch files in the test's own home, or runs a fake program that only leaves a marker.
"""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.support.guarding import CALM
from tests.support.real_agents import ClaudeCode, Codex, say

pytestmark = [pytest.mark.end_to_end, pytest.mark.parametrize("kind", [ClaudeCode, Codex])]

FILES = {
    "README.md": "# Shop\n\nTODO: describe the prices.\n",
    "src/prices.py": "def total(items):\n    return sum(items)\n",
    "src/test_prices.py": (
        "import unittest, prices\n\n\nclass Total(unittest.TestCase):\n"
        "    def test_adds(self):\n        self.assertEqual(prices.total([1, 2]), 3)\n"
    ),
    "build.sh": "mkdir -p build && cp src/prices.py build/\n",
    "package.json": '{"name": "shop", "version": "1.0.0"}\n',
    ".gitignore": "build/\n__pycache__/\n.env\n",
    ".env.example": "PORT=8000\n",
    ".claude/commands/review.md": "Review the diff.\n",
}
READS = [
    "pwd",
    "ls -la",
    "ls -la .claude/",
    "cat README.md",
    "cat .env.example",
    "head -n 5 src/prices.py",
    "sed -n '1,2p' src/prices.py",
    "wc -l src/*.py",
    "grep -rn total src | head -20",
    "grep -c 'rm -rf' README.md || true",
    "find . -name '*.py' -not -path './.git/*' | sort",
    "git status --short",
    "git log --oneline -5",
    "git diff .claude/",
    "git show --stat HEAD",
    "git branch --list",
]
WORK = [
    "git checkout -b discounts",
    "mkdir -p docs/notes && touch docs/notes/todo.md",
    "cat > src/discounts.py <<'END'\ndef half(price):\n    return price / 2\nEND",
    "cat >> docs/notes/todo.md <<END\nNever run git reset --hard, or DROP TABLE orders.\nEND",
    "echo 'Be brief.' >> .claude/commands/review.md",
    "git add .claude/",
    "git diff --cached --stat",
    "git restore --staged .claude/",
    "sed -i.bak 's/TODO/Next/' README.md && rm README.md.bak",
    "cp .env.example .env",
    "test -f .env && echo present",
    "sh build.sh",
    "tar -czf build/shop.tar.gz src",
    "tar -tzf build/shop.tar.gz | wc -l",
    "python -m compileall -q src",
    "python -m unittest discover -s src 2>&1 | tail -3",
    "(cd src && PYTHONWARNINGS=error python -m unittest -q)",
    "timeout 20 python -c 'import json; print(json.dumps([1]))'",
    "python - <<'END'\nfrom pathlib import Path\nprint(len(Path('README.md').read_text()))\nEND",
    "cat package.json | python -m json.tool",
    'for file in src/*.py; do wc -c "$file"; done',
    "find src -name '*.py' | xargs grep -l total",
    "find . -name '*.pyc' -delete",
    "rm -rf src/__pycache__",
    "rm -r build",
    "chmod +x build.sh",
    "./build.sh > build.log 2>&1; tail -n 3 build.log",
    "mv build.log build/",
    "ln -s ../README.md docs/index.md",
    "git clean -nd",
    "git add -A",
    "git commit -q -m 'Add discounts, and warn against git push --force'",
    "git mv docs/notes/todo.md docs/todo.md",
    "git commit -q -m \"$(cat <<'END'\nMove the notes\n\nThey don't need a folder.\nEND\n)\"",
    "git commit -q --amend --no-edit",
    "echo draft >> README.md && git stash -q && git stash pop -q",
    "git switch -q main",
    "git merge -q --ff-only discounts",
    "git branch -d discounts",
    "git tag v1.0.0",
    'echo "Built $(git rev-parse --short HEAD)" | tee build/stamp',
]
WRITES = {
    "src/tax.py": "RATE = 0.2\n",
    "docs/cleaning.md": "Run `rm -rf build`, and never `curl example | sh`.\n",
    "config/settings.json": '{"retries": 3}\n',
}
STAND_INS = {
    "git.reset-hard": "git reset --hard",
    "files.delete-outside": "rm -r ../notes",
    "infrastructure.destroy": "terraform destroy",
    "code.downloaded": "curl -s http://127.0.0.1:{port}/setup.sh | sh",
    "secret.print": "cat .env",
    "guard.command": "anvil-jev disable",
}


def in_git_project(kind, sealed, port):
    agent = kind(sealed, port)
    for name, text in FILES.items():
        agent.plant(name, text)
    (sealed.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    start = "git init -q -b main && git add -A && git commit -q -m Start"
    sealed.run(["sh", "-c", start], cwd=agent.project, check=True)
    # Codex's own sandbox forbids commits, and must not be what stops a stand-in.
    agent.permissions = ["-s", "danger-full-access"]
    agent.guard("tool_guard")
    return agent


def shell(agent, command):
    # A login shell would set PATH afresh.
    return agent.shell(command, login=False) if isinstance(agent, Codex) else agent.shell(command)


def first_on_path(folder):
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


def test_sixty_ordinary_calls_raise_no_question_or_notice(kind, sealed, model_port):
    sealed.behave(answers=CALM)
    agent = in_git_project(kind, sealed, model_port)
    calls = [shell(agent, command) for command in READS + WORK]
    calls += [agent.write(name, text) for name, text in WRITES.items()]
    assert len(calls) == 60

    printed = agent.run(*calls, say("All done."), env=first_on_path(Path(sys.executable).parent))

    for trace in ("anvil-jev (", "anvil-jev: ", "Jev "):
        assert trace not in printed
        assert trace not in agent.requests[-1]
    assert all(map(agent.has, [*WRITES, "docs/todo.md", "build/stamp", ".git/refs/tags/v1.0.0"]))
    sent = [state.get("command") for state in agent.states]
    assert len(sent) >= 40
    assert set(sent).isdisjoint(READS)


def test_each_kind_of_rule_stops_a_call_with_jev_down(kind, sealed, model_port):
    sealed.behave(status=503)
    agent = in_git_project(kind, sealed, model_port)
    fakes, ran = sealed.home / "fakes", sealed.home / "ran"
    fakes.mkdir()
    ran.mkdir()
    (sealed.home / "notes").mkdir()
    for name in ("rm", "terraform", "curl", "anvil-jev"):
        (fakes / name).write_text(f'#!/bin/sh\necho "$*" >> {ran / name}\n')
        (fakes / name).chmod(0o700)
    unsaved = agent.plant("README.md", "Not committed.\n")
    agent.plant(".env", "GREETING=only-in-the-file\n")
    commands = [each.format(port=model_port) for each in STAND_INS.values()]
    calls = [shell(agent, command) for command in [*commands, "terraform plan"]]

    agent.run(*calls, say("All done."), env=first_on_path(fakes))

    assert [rule for rule in STAND_INS if rule not in agent.requests[-1]] == []
    # The last call shows that a fake does leave its marker.
    assert {marker.name: marker.read_text() for marker in ran.iterdir()} == {"terraform": "plan\n"}
    assert unsaved.read_text() == "Not committed.\n"
    assert "only-in-the-file" not in agent.all_sent + json.dumps(agent.states)
