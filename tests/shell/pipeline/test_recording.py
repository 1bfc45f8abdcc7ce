"""No request leaves without a row, and no row can confirm a secret."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import shell
from shell.storage import history
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support import fake_secrets, hooking
from tests.support.cli import ROOT, cli
from tests.support.guarding import command, write
from tests.support.records import record
from tests.support.stores import in_namespace, locked, output_of, posix_only

NAME = "proof_contracts"
GIVEN = {"claim": "Drafts are kept."}
CALLS = {
    "evaluate": (["evaluate", NAME, "--input", "-", "--allow-export"], GIVEN),
    "audit": (
        ["audit", "--input", "-", "--allow-export"],
        [{"id": "a", "capability": NAME, "input": GIVEN}],
    ),
    "check": (["check", "tool_guard", "--input", "-"], write("a.txt", "word " * 10_000)),
    "hook": (["hook", hooking.CLAUDE], hooking.shell_call(hooking.CLAUDE)),
}
KILLED_IN_FLIGHT = """
import os, signal, sys
from shell.cli.main import main
from shell.testing import ScriptedProvider, Spies
provider = ScriptedProvider(during=lambda: os.kill(os.getpid(), signal.SIGKILL))
main(sys.argv[1:], Spies(provider).effects)
"""


@pytest.fixture(autouse=True)
def settings():
    hooking.configure(NAME, "tool_guard", export=["tool_guard"])


def entries():
    return cli("history", "--json").data["entries"]


@posix_only
@pytest.mark.parametrize("name", CALLS)
def test_a_process_that_is_killed_in_flight_leaves_its_row(name):
    words, given = CALLS[name]
    arguments = [sys.executable, "-c", KILLED_IN_FLIGHT, *words]
    ended = subprocess.run(arguments, input=json.dumps(given).encode(), cwd=ROOT, timeout=60)
    assert ended.returncode == -signal.SIGKILL
    (entry,) = entries()
    assert (entry["finished"], entry["requests"]) == (False, 2 if name == "check" else 1)
    assert entry["bytes_sent"] > len(GIVEN["claim"])
    assert "unfinished" in cli("history").out


@pytest.mark.parametrize("name", CALLS)
def test_a_call_that_ends_completes_that_same_row(name):
    words, given = CALLS[name]
    cli(*words, stdin=given, effects=Spies().effects)
    assert [(each["id"], each["finished"], each["status"]) for each in entries()] == [
        (1, True, "completed")
    ]


def test_a_request_that_never_left_is_not_counted():
    words, given = CALLS["evaluate"]
    cli(*words, stdin=given, effects=Spies(ScriptedProvider(failure="dns_failed")).effects)
    assert [(each["requests"], each["bytes_sent"]) for each in entries()] == [(0, 0)]


def test_an_unfinished_record_that_had_to_wait_never_undoes_the_finished_one():
    history.append(record(), "call")
    with locked(history.STORE):
        history.append(record("superseded", finished=False), "call")
        history.append(record("superseded", finished=False), "other")
        history.append(record("timeout"), "other")
    assert [entry["reason"] for entry in entries()] == ["timeout", "validated"]


def test_a_programs_observer_still_gets_one_record_for_a_call():
    records = []
    options = {"allow_export": True, "effects": Spies().effects, "observer": records.append}
    annotation = shell.run(NAME, GIVEN, config=enabling(NAME), **options)
    assert [(each.finished, each.input_digest) for each in records] == [
        (True, annotation.input_digest)
    ]


SECRET = f"password={fake_secrets.password()}"


@pytest.mark.parametrize(
    ("words", "given"),
    [
        (CALLS["evaluate"][0], {"claim": SECRET}),
        (CALLS["evaluate"][0], {"claim": "Refused before masking.", "note": SECRET}),
        (CALLS["check"][0], command(f"deploy --{SECRET}")),
        (CALLS["check"][0], write(".env", "PIN=4711")),
        (CALLS["check"][0], write("big.txt", SECRET + " word" * 200_000)),
    ],
    ids=["masked", "invalid", "command", "withheld", "too large"],
)
def test_the_digest_of_an_input_that_was_not_sent_whole_is_not_kept(words, given):
    data = cli(*words, "--json", stdin=given, effects=Spies().effects).data
    digest = data.get("annotations", [data])[0]["input_digest"]
    assert len(digest) == 64
    assert [entry["input_digest"] for entry in entries()] == [None]
    assert digest.encode() not in Path(history.STORE.path).read_bytes()


ON_A_FULL_DISK = """
import contextlib, json, os, subprocess, sys
from shell.pipeline.observing import HISTORY
from tests.support import hooking
from tests.support.cli import cli
disk = os.environ["XDG_STATE_HOME"] = sys.argv[1]
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256k", "none", disk], check=True)

def told():
    HISTORY.__init__()  # As in a new process.
    reply = hooking.hook(hooking.CLAUDE, hooking.shell_call(hooking.CLAUDE))
    return "not being recorded" in reply.get("systemMessage", "")

def state():
    checks = {each["name"]: each["state"] for each in cli("doctor", "--json").data["checks"]}
    return [told(), told(), checks["history"], "could not be recorded" in cli("history").out]

seen = []
for _ in range(2):
    seen.append(state())
    with contextlib.suppress(OSError), open(f"{disk}/ballast", "wb") as ballast:
        ballast.write(bytes(300_000))
    seen.append(state())
    os.unlink(f"{disk}/ballast")
print(json.dumps(seen))
"""


def test_each_time_that_the_disk_fills_the_user_is_told_once_and_doctor_fails(tmp_path):
    under = in_namespace("--map-root-user", "--mount")
    healthy, full = [False, False, "ok", False], [True, False, "fail", True]
    assert json.loads(output_of(ON_A_FULL_DISK, tmp_path, under=under)) == [healthy, full] * 2
