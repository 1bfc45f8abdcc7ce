"""The part of the plugin that keeps our process running, under Node.js with no agent host."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import pinned_hosts
from tests.support.hooking import configure
from tests.support.host_homes import install
from tests.support.plugins import PI
from tests.support.terminals import wait_for

NODE = shutil.which("node", path=pinned_hosts.search_path())
pytestmark = pytest.mark.skipif(
    not NODE or sys.platform != "linux", reason="needs Node.js on Linux"
)

PRELUDE = """
const guard = connect(process.cwd());
const run = (command) => guard.send("PreToolUse", { tool_name: "bash", tool_input: { command } });
const { readFileSync } = await import("node:fs");
const child = () => +readFileSync(`/proc/self/task/${process.pid}/children`, "utf8");
const print = (...values) => console.log(JSON.stringify(values));
"""


@pytest.fixture
def node(home):
    """Runs statements after the installed plugin, with the rules on and nothing to send."""

    def run(statements, on_failure="warn", **options):
        path = configure("tool_guard", export=[], tool_guard={"on_failure": on_failure})
        config = path.rename(path.with_name('a "b" `c` \\ é\'.toml'))
        (change,) = install(PI, config=config, **options).unwrap().changes
        (script := home / "host.mjs").write_text(change.after + PRELUDE + statements)
        ran = subprocess.run([NODE, script], cwd=home, capture_output=True, timeout=60)
        assert ran.stderr == b""
        return json.loads(ran.stdout)

    return run


def has_ended(process):
    status = Path(f"/proc/{process}/stat")
    return not status.exists() or ") Z " in status.read_text()


def test_overlapping_events_get_their_own_replies_from_one_process_that_ends_with_the_host(node):
    replies, process = node("""
        const commands = Array.from({ length: 40 }, (_, at) => at % 2 ? "git reset --hard" : "ls");
        print(await Promise.all(commands.map(run)), child());
    """)
    assert ["block" in reply for reply in replies] == [False, True] * 20
    wait_for(lambda: has_ended(process))


@pytest.mark.parametrize("signal", ["SIGKILL", "SIGSTOP"])
def test_a_process_that_dies_or_hangs_is_replaced_and_no_event_is_lost(node, signal):
    first, reply, second = node(f"""
        await run("ls");
        const first = child();
        process.kill(first, "{signal}");
        SETUP.timeout = 200;
        const pending = run("git reset --hard");
        SETUP.timeout = 20000;
        print(first, await pending, child());
    """)
    assert "rule git." in reply["block"]
    assert first != second


@pytest.mark.parametrize("python", ["/nowhere/python", "/bin/false", "/etc/passwd/python"])
@pytest.mark.parametrize(("policy", "blocks"), [("warn", False), ("block", True)])
def test_without_a_process_the_user_is_told_once_and_the_policy_holds(node, python, policy, blocks):
    first, second = node("print(await run('ls'), await run('ls'));", policy, python=python)
    assert "`anvil-jev install pi`" in first["notice"]
    assert "notice" not in second
    assert ("block" in first, "block" in second) == (blocks, blocks)
