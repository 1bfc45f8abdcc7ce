"""Anvil's own commands, on its engine and on the example that replaces it, side by side."""

import json
import subprocess
from contextlib import ExitStack

import pytest

from core.catalog import ANVIL_CAPABILITIES
from tests.support.cli import ROOT
from tests.support.environments import anvil_beside_us
from tests.support.samples import sample
from tests.support.sealed import Sealed, why_unavailable
from tests.support.standin import DUMMY_KEY

pytestmark = pytest.mark.end_to_end

EXAMPLE = ROOT / "docs/examples/anvil_engine.py"
NAME = "proof_contracts"
JEV = {"enabled": True, "capabilities": ANVIL_CAPABILITIES, "timeout_seconds": 30}
# Anvil takes seconds to start, so one process runs a command for each line that it reads.
COMMANDS = """
import json, runpy, sys
import anvil.cli
from typer.testing import CliRunner

for example in sys.argv[1:]:
    runpy.run_path(example)["install"]()
for line in sys.stdin:
    ran = CliRunner().invoke(anvil.cli.app, catch_exceptions=False, **json.loads(line))
    print(json.dumps([ran.exit_code, ran.stdout]), flush=True)
"""


class Pair:
    """One project, and a process for each engine."""

    def __init__(self, sealed, python, folder, stack):
        self.sealed, self.python, self.folder = sealed, python, folder
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": folder}
        self.engines = [
            stack.enter_context(sealed.popen([python, "-c", COMMANDS, *example], **pipes))
            for example in ([], [EXAMPLE])
        ]
        self._run(self.engines[0], ["init", "--with-sample"])
        (self.config,) = sealed.home.rglob("config.yaml")

    def configure(self, allow_api=True, **jev):
        settings = {"llm_allow_api": allow_api, "jev": JEV | jev}
        self.config.write_text(json.dumps({"project_name": "p", "project_id": "p", **settings}))

    def file(self, value):
        (path := self.folder / "input.json").write_text(json.dumps(value))
        return path

    def _run(self, engine, words, **options):
        print(json.dumps({"args": [*map(str, words)], **options}), file=engine.stdin, flush=True)
        code, out = json.loads(engine.stdout.readline())
        assert code == 0, out
        return out

    def results(self, *words, **options):
        """For Anvil's engine and then ours: the output, and the requests with their key order."""
        for engine in self.engines:
            before = len(self.sealed.requests)
            out = self._run(engine, ["jev", *words, "--json"], **options)
            requests = [
                (each.headers["authorization"], {k: json.dumps(v) for k, v in each.json.items()})
                for each in self.sealed.requests[before:]
            ]
            yield json.loads(out, object_hook=untimed)["data"], requests

    def same(self, *words, **options):
        theirs, ours = self.results(*words, **options)
        assert ours == theirs
        return ours

    def evaluating(self, name=NAME, given=None):
        return "evaluate", name, "--input", self.file(given or sample(name)), "--allow-export"


def untimed(members):
    return {key: value for key, value in members.items() if key != "elapsed_ms"}


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    if reason := why_unavailable():
        pytest.skip(reason)
    programs = anvil_beside_us(tmp_path_factory.getbasetemp())
    (bundle,) = programs.parent.glob("lib/*/site-packages/certifi/cacert.pem")
    with Sealed(trust=[bundle]) as sealed, ExitStack() as stack:
        yield Pair(sealed, programs / "python", tmp_path_factory.mktemp("project"), stack)


@pytest.fixture
def pair(started):
    started.sealed.behave()
    started.configure()
    return started


def test_audit_sends_and_reports_the_same_on_all_eight_capabilities(pair):
    items = [{"id": name, "capability": name, "input": sample(name)} for name in ANVIL_CAPABILITIES]
    data, requests = pair.same("audit", "--input", pair.file(items), "--allow-export")
    assert [item["annotation"]["reason"] for item in data["items"]] == ["validated"] * 8
    assert len(requests) == 8


def test_assess_is_the_same(pair):
    prd = pair.folder / "draft.md"
    criteria = (
        "\n## Acceptance Criteria\n\n- A saved draft shows « Enregistré » 🙂.\n\n## Requirements"
    )
    text = next(pair.sealed.home.rglob("prd.md")).read_text()
    prd.write_text(text.replace("\n## Requirements", criteria, 1))
    data, _ = pair.same("assess", "--file", prd, "--allow-export")
    assert data["jev"]["used"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({}, "validated"),
        ({"jev": {}}, "disabled"),
        ({"capability": "voice_intent"}, "capability_disabled"),
        ({"allow_api": False}, "api_permission_required"),
        ({"allow_export": False}, "export_permission_required"),
        ({"input": {"claim": " "}}, "invalid_or_sensitive_input"),
    ],
)
def test_the_bridge_is_the_same_at_every_gate(pair, change, reason):
    envelope = {"allow_api": True, "allow_export": True, "capability": NAME, "input": sample(NAME)}
    envelope |= {"jev": JEV | {"capabilities": [NAME]}} | change
    data, requests = pair.same("bridge", input=json.dumps(envelope))
    assert (data["reason"], len(requests)) == (reason, reason == "validated")


def test_the_key_is_found_where_anvil_looks(pair):
    without = {"env": {"TYPESAFE_API_KEY": None}}
    assert pair.same(*pair.evaluating(), **without)[0]["reason"] == "missing_credentials"
    (pair.folder / ".env").write_text(f"TYPESAFE_API_KEY={DUMMY_KEY}1\n")
    _, [(authorization, _)] = pair.same(*pair.evaluating(), **without)
    (pair.folder / ".env").unlink()
    assert authorization == f"Bearer {DUMMY_KEY}1"


COUNTS = {"input_tokens": 7, "output_tokens": 3}
REFUSED = "invalid_response"
VOICE = ["conversation", "read_only_information", "operational_change_request", "unsupported"]


def reply(**fields):
    return {"body": json.dumps({"model": "jev-1.13.0", "answers": {}, "usage": COUNTS, **fields})}


# The stand-in's behaviour, Anvil's reason, ours, and the receipt of both.
FAULTS = [
    ({"status": 401}, "authentication_failed", "authentication_failed", "not_received"),
    ({"status": 403, "body": "<p>"}, "authentication_failed", "content_rejected", "not_received"),
    ({"status": 429}, "http_error", "rate_limited", "not_received"),
    ({"status": 500}, "http_error", "provider_error", "not_received"),
    ({"status": 302}, "redirect_rejected", "redirect_rejected", "not_received"),
    ({"close": "mid_body"}, "transport_error", "transport_error", "not_received"),
    ({"gzip": True}, "unexpected_encoding", "unexpected_encoding", "not_received"),
    (reply(padding="x" * 2**18), "response_limit", "response_limit", "not_received"),
    ({"body": "[]"}, REFUSED, "malformed_response", "not_received"),
    ({"body": '{"usage": 1, "usage": 1}'}, REFUSED, "malformed_response", "not_received"),
    ({"body": "{}"}, REFUSED, "malformed_response", "invalid"),
    (reply(usage=COUNTS | {"input_tokens": -1}), REFUSED, "invalid_number", "invalid"),
    (reply(model="jev-9.0.0"), REFUSED, "model_mismatch", "validated"),
    (reply(), REFUSED, "answer_mismatch", "validated"),
]


@pytest.mark.parametrize(("behaviour", "anvils", "own", "receipt"), FAULTS, ids=range(len(FAULTS)))
def test_a_fault_differs_only_as_the_manual_says(pair, behaviour, anvils, own, receipt):
    pair.sealed.behave(**behaviour)
    (theirs, asked), ours = pair.results(*pair.evaluating())
    assert (theirs["reason"], theirs["usage_receipt"]["state"]) == (anvils, receipt)
    billed = COUNTS if receipt == "validated" else {}
    assert ours == (theirs | {"reason": own, "usage": billed}, asked)
    assert f"`{own}`" in (ROOT / "docs/tutorials/anvil.md").read_text("utf-8") or own == anvils


def test_a_timeout_is_the_same(pair):
    pair.configure(timeout_seconds=1)
    pair.sealed.behave(think_ms=3000)
    (theirs, _), (ours, _) = pair.results(*pair.evaluating())
    # Anvil's deadline includes starting a process, which a busy machine may not finish.
    assert ours == theirs | {"reason": "timeout", "request_started": True}
    assert theirs["reason"] == "timeout"


@pytest.mark.parametrize(
    ("choice", "usage", "used"),
    [("conversation", COUNTS, [True, False]), ("unclear", COUNTS | {"cached": 0}, [False, True])],
    ids=["a choice against its probabilities", "a further count"],
)
def test_the_replies_that_only_one_engine_accepts(pair, choice, usage, used):
    shares = dict.fromkeys(VOICE, 0) | {"unclear": 1}
    answer = {"type": "choice", "choice": choice, "confidence": 1, "probabilities": shares}
    pair.sealed.behave(**reply(answers={"intent": answer}, usage=usage))
    assert [data["used"] for data, _ in pair.results(*pair.evaluating("voice_intent"))] == used


def test_a_secret_that_anvil_would_send_is_masked(pair):
    password = "hunter" + "2x9Qz"
    given = {"claim": f"It connects to postgres://app:{password}@db.example/shop."}
    (theirs, sent), (ours, masked) = pair.results(*pair.evaluating(given=given))
    assert (password in repr(sent), password in repr(masked)) == (True, False)
    assert (ours["used"], ours["input_digest"]) == (True, theirs["input_digest"])


def test_the_example_runs_as_a_program_and_obeys_our_off_switch(pair):
    argv = [pair.python, EXAMPLE, "jev", *pair.evaluating(), "--json"]
    for off, reason in (("0", "validated"), ("1", "disabled")):
        done = pair.sealed.run(argv, cwd=pair.folder, env={"ANVIL_JEV_OFF": off})
        assert json.loads(done.stdout)["data"]["reason"] == reason, done.stderr
