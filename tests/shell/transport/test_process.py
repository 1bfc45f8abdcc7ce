"""Whole processes, with the default effects, sealed in with the stand-in."""

import subprocess
import sys
from pathlib import Path

from tests.support.standin import DUMMY_KEY

ROOT = Path(__file__).parents[3]
CALL = """
import shell, shell.effects, threading
jev = {"enabled": True, "capabilities": ["evidence_triage"]}
def call(**options):
    return shell.run(
        "evidence_triage",
        {"claim": "It is ready.", "observation": "It started."},
        config={"llm_allow_api": True, "jev": jev},
        allow_export=True,
        **options,
    )
"""


def python(sealed, script):
    done = sealed.run([sys.executable, "-X", "dev", "-c", CALL + script], cwd=ROOT, timeout=30)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_the_defaults_reach_the_endpoint_and_exit_cleanly(sealed):
    sealed.behave(answers={"relation": "contradicts"})
    script = "for _ in range(2): print(call().answers['relation'].choice)"
    assert python(sealed, script) == ["contradicts"] * 2
    first, second = sealed.requests
    assert first.connection == second.connection
    assert first.headers["authorization"] == f"Bearer {DUMMY_KEY}"


def test_a_host_may_patch_ssl_after_our_first_call(sealed):
    script = (
        "call(); import truststore; truststore.inject_into_ssl(); shell.transport.SHARED.close();"
        "print(call().reason)"
    )
    assert python(sealed, script) == ["validated"]


def test_the_first_call_connects_while_urllib3_is_imported(sealed):
    script = """
import sys
connecting = threading.Event()
def watch(event, arguments):
    if event == "socket.connect":
        connecting.set()
    elif event == "import" and arguments[0] == "urllib3.poolmanager":
        print(connecting.wait(20))
sys.addaudithook(watch)
print(call().reason)
"""
    assert python(sealed, script) == ["True", "validated"]


def test_a_first_call_that_fails_leaves_no_import_half_done(sealed):
    script = """
import sys
print(call(effects=shell.effects.Effects(resolver=lambda *_: [])).reason)
print("Connection" in vars(sys.modules["shell.transport.connection"]))
"""
    assert python(sealed, script) == ["dns_failed", "True"]


def test_a_hung_lookup_does_not_hold_the_exit(sealed):
    effects = "shell.effects.Effects(resolver=lambda *_: threading.Event().wait())"
    assert python(sealed, f"print(call(effects={effects}, timeout_seconds=0.5).reason)") == [
        "timeout"
    ]


def test_the_sealed_command_has_only_loopback_and_none_of_our_environment(sealed, monkeypatch):
    monkeypatch.setenv("OUTSIDE", "1")
    script = (
        "import os, socket;"
        "print(socket.gethostbyname('api.typesafe.ai'), os.getenv('OUTSIDE'),"
        "os.listdir(os.environ['HOME']), list(open('/proc/net/route'))[1:]); raise SystemExit(7)"
    )
    command = [sys.executable, "-m", "tests.support.sealed", sys.executable, "-c", script]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (7, "127.0.0.1 None [] []\n")


def test_under_an_address_cap_a_burst_has_enough_threads_and_leaves_the_program_room(sealed):
    script = """
import asyncio, resource
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
release = threading.Event()
def source():
    release.wait()
    return {"claim": "It is ready.", "observation": "It started."}
async def burst():
    jev["timeout_seconds"] = 25
    on = dict(config={"llm_allow_api": True, "jev": jev}, allow_export=True)
    calls = asyncio.gather(*(shell.run_async("evidence_triage", source, **on) for _ in range(500)))
    await asyncio.sleep(0)
    print(threading.active_count() - 1, len(bytes(2**25)))
    release.set()
    print(*{each.reason for each in await calls})
asyncio.run(burst(), debug=False)
"""
    # glibc's limit on two cores. Each arena reserves 64 MiB.
    sealed.env["MALLOC_ARENA_MAX"] = "16"
    threads, _, *reasons = python(sealed, script)
    # Five rounds of 730 ms fit the default deadline.
    assert 5 * int(threads) >= 500
    assert reasons == ["validated"]
