"""What holds for both stores: they are private, hold no text, and never get in a result's way."""

import json
import os
import re
import stat
from pathlib import Path

import pytest

from core.protocol.answers import NoulAnswer
from core.protocol.questions import Noul, rubric_of
from core.protocol.request import Request
from shell.storage import cache, history, locations
from shell.testing import ScriptedProvider
from tests.support import fake_secrets
from tests.support.cli import cli
from tests.support.guarding import CARRYING, command
from tests.support.records import record, verdict
from tests.support.stores import (
    bound_by_modes,
    files_in,
    in_namespace,
    locked,
    output_of,
    posix_only,
    sql,
    with_real_cache,
)

STORES = (history.STORE, cache.STORE)
SETTINGS = 'llm_allow_api = true\n[jev]\nenabled = true\ncapabilities = ["tool_guard"]\n'


@pytest.fixture
def settings():
    path = Path(locations.config_file())
    path.parent.mkdir(parents=True)
    path.write_text(SETTINGS)
    yield path
    assert files_in(path.parent) == {path: SETTINGS.encode()}


def guarded(text="make clean"):
    """What a dangerous command gets, through the command that uses both stores."""
    effects = with_real_cache(ScriptedProvider({"destructive": 0.9}))
    words = ("check", "tool_guard", "--input", "-", "--allow-export", "--json")
    ran = cli(*words, stdin=command(text), effects=effects)
    return [
        ran.code,
        ran.data["action"],
        ran.data["basis"],
        re.sub(r"warning: Calls to Jev are not being recorded: .*\n", "", ran.err),
    ]


JUDGED = [3, "ask", "jev", ""]
IN_A_CHILD = "import json, os, sys\nfrom tests.shell.storage.test_store import *\n"


def modes(folder):
    return {stat.S_IMODE(path.stat().st_mode) for path in Path(folder).iterdir()}


@posix_only
@pytest.mark.parametrize("umask", [0o000, 0o022, 0o277])
def test_every_file_is_owner_only_whatever_the_umask(settings, umask):
    previous = os.umask(umask)
    try:
        guarded()
        with locked(history.STORE):
            history.append(record())
        for store in STORES:
            folder = Path(store.path).parent

            def during_a_write(connection, store=store, folder=folder):
                connection.execute("PRAGMA application_id = 1")
                return os.path.exists(f"{store.path}-journal"), modes(folder)

            assert store.write(during_a_write, 1).unwrap() == (True, {0o600})
            assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    finally:
        os.umask(previous)


@posix_only
def test_loosened_modes_are_tightened_by_the_next_write(settings):
    guarded()
    for store in STORES:
        os.chmod(store.path, 0o666)
        os.chmod(os.path.dirname(store.path), 0o755)
    guarded()
    assert [store.is_private() for store in STORES] == [True, True]


def test_no_text_or_secret_reaches_any_file(home):
    marker, token = "zebra-crossing", fake_secrets.github_token()
    text = f"{marker} {token}"
    inputs = {guard: carry(text) for guard, carry in CARRYING.items()}
    inputs["tool_guard"] = command(f"touch {text}", cwd=f"/srv/{marker}")
    labels = {"type": "choice", "instructions": text, "criteria": {marker: None, "other": None}}
    inputs["judge"] = {"state": text, "questions": {marker: labels}}
    inputs["skill_suggestion"] = {
        "intent": text,
        "candidates": [{"id": marker, "description": "x"}],
    }
    cli("enable", *inputs, "--allow-api")
    for provider in (ScriptedProvider(status=422, body=text.encode()), ScriptedProvider()):
        for name, value in inputs.items():
            words = ("check" if name in CARRYING else "evaluate", name, "--allow-export")
            cli(*words, "--input", "-", stdin=value, effects=with_real_cache(provider))
        assert len(provider.requests) == len(inputs)

    assert history.STORE.count("calls").unwrap() == 2 * len(inputs)
    assert cache.STORE.count("answers").unwrap() == len(CARRYING)
    kept = b"".join(files_in(home).values())
    for private in (marker, token, "dummy-key-of-a-spy"):
        assert private.encode() not in kept


def test_a_held_lock_changes_no_result(settings):
    guarded()
    with locked(history.STORE), locked(cache.STORE):
        assert guarded() == JUDGED
    assert len(history.recent(5)) == 2


def test_corrupt_stores_change_no_result(settings):
    guarded()
    for store in STORES:
        store.close()
        Path(store.path).write_bytes(b"\xff" * 9000)
    assert guarded() == JUDGED


@posix_only
@pytest.mark.parametrize("make", [os.mkdir, getattr(os, "mkfifo", None)], ids=["folder", "FIFO"])
def test_something_else_in_a_stores_place_changes_no_result(settings, make):
    for store in STORES:
        os.makedirs(os.path.dirname(store.path))
        make(store.path)
    assert guarded() == JUDGED
    assert "Not a regular file" in cli("stats").err


def test_a_file_in_the_folders_place_changes_no_result(settings, home):
    (home / ".local").write_text("mine")
    (home / ".cache").write_text("mine")
    assert guarded() == JUDGED
    assert (home / ".cache").read_text() == "mine"


@posix_only
def test_read_only_stores_change_no_result_and_can_still_be_read(settings, home):
    guarded()
    for store in STORES:
        os.chmod(store.path, 0o400)
        os.chmod(os.path.dirname(store.path), 0o500)
    before = files_in(home)
    script = IN_A_CHILD + (
        "checks = cli('doctor', '--json').data['checks']\n"
        "failed = [each['name'] for each in checks if 'Read-only' in each['finding']]\n"
        "result = guarded('new')\n"
        "print(json.dumps([result, len(history.recent(5)), cli('dismiss', 1).code, failed]))"
    )
    seen = json.loads(output_of(script, under=bound_by_modes()))
    assert seen == [JUDGED, 1, 1, ["history", "cache"]]
    assert files_in(home) == before


FULL_DISK = """
import contextlib, subprocess
disk = os.environ["XDG_STATE_HOME"] = os.environ["XDG_CACHE_HOME"] = sys.argv[1]
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=128k", "none", disk], check=True)
for number in range(int(sys.argv[2])):
    guarded(f"before {number}")
with contextlib.suppress(OSError), open(f"{disk}/ballast", "wb") as ballast:
    ballast.write(bytes(200_000))
meanwhile = guarded("while full")
os.unlink(f"{disk}/ballast")
guarded("after")
print(json.dumps([meanwhile, len(history.recent(9)), history.STORE.damaged_copies()]))
"""


@pytest.mark.parametrize("earlier", [0, 3])
def test_a_full_disk_changes_no_result_and_costs_no_earlier_row(settings, tmp_path, earlier):
    under = in_namespace("--map-root-user", "--mount")
    seen = json.loads(output_of(IN_A_CHILD + FULL_DISK, tmp_path, earlier, under=under))
    assert seen == [JUDGED, earlier + 1, []]


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_newer_versions_stores_are_left_untouched(settings, home, journal):
    guarded()
    for store in STORES:
        sql(store, f"PRAGMA journal_mode = {journal}")
        sql(store, "PRAGMA user_version = 99")
    before = files_in(home)
    assert guarded() == JUDGED
    for words in (["history"], ["stats"], ["dismiss", 1], ["cache", "clear"]):
        refused = cli(*words)
        assert (refused.code, "newer anvil-jev" in refused.err) == (1, True)
    assert {path: data for path, data in files_in(home).items() if data} == before


# Format 1, as it was first written. Every later version must still open it: never edit these.
HISTORY_1 = (
    "CREATE TABLE calls (id INTEGER PRIMARY KEY, capability TEXT, is_verdict INTEGER NOT NULL,"
    " dismissed INTEGER NOT NULL DEFAULT 0, waited_as TEXT, record TEXT NOT NULL)",
    "CREATE UNIQUE INDEX taken_in ON calls (waited_as) WHERE waited_as IS NOT NULL",
    """INSERT INTO calls VALUES (41, 'tool_guard', 1, 1, NULL, '{"at":1768478400.0,
    "capability":"tool_guard","model":"jev-1.13.0","status":"completed","reason":"validated",
    "requests":1,"bytes_sent":1200,"masked":{"jwt":1},"input_tokens":300,"output_tokens":30,
    "elapsed_ms":200,"input_digest":null,"rubric_digest":null,"abstained":false,"cached":false,
    "decision":{"action":"none","observed":"ask","basis":"jev","figures":{"secrets":0.9}}}')""",
    "PRAGMA user_version = 1",
)
CACHE_1 = (
    "CREATE TABLE answers (id INTEGER PRIMARY KEY, request_digest TEXT NOT NULL UNIQUE,"
    " at REAL NOT NULL, answers TEXT NOT NULL)",
    """INSERT INTO answers VALUES (1,
    '44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a',
    strftime('%s', 'now') - 60, '{"q":{"type":"noul","noul":0.25}}')""",
    "PRAGMA user_version = 1",
)


def build(store, statements):
    os.makedirs(os.path.dirname(store.path), 0o700)
    Path(store.path).touch(0o600)
    for statement in statements:
        sql(store, statement)


def test_a_history_of_format_1_opens():
    build(history.STORE, HISTORY_1)
    history.append(record())
    new, old = history.recent(5)
    assert (new.id, old.id, old.dismissed) == (42, 41, True)
    facts = {"masked": {"jwt": 1}, "input_digest": None, "rubric_digest": None}
    assert old.record == verdict("none", "ask", figures={"secrets": 0.9}, **facts)


def test_a_cache_of_format_1_opens():
    build(cache.STORE, CACHE_1)
    rubric = rubric_of({"q": Noul(instructions="Is it?")})
    old, new = (Request("jev-1.13.0", rubric, body) for body in (b"{}", b"[]"))
    cache.put(new, {"q": NoulAnswer(0.5)})
    assert [cache.get(old), cache.get(new)] == [{"q": NoulAnswer(0.25)}, {"q": NoulAnswer(0.5)}]
