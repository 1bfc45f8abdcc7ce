"""Builds cases, records and scripted answers for the qualification tests. None of it is Jev's."""

import json
from functools import cache
from pathlib import Path

import msgspec
from returns.result import Success

from core import __version__
from core.protocol.answers import Answers
from core.qualification.cases import QUALIFIABLE
from core.qualification.record import Attempt, Listed, Manifest, RunRecord, Sitting, Subject
from core.qualification.thresholds import in_force
from core.reasons import Refusal
from core.results.annotation import WireAnnotation, blank
from core.settings import DEFAULT_MODEL, JevSettings, Settings
from shell.pipeline import planning
from shell.qualification import bundled
from shell.storage import locations
from shell.testing import ScriptedProvider, Spies
from tests.support.cli import cli

SITTING = Sitting(
    began="2027-01-02T03:04:05Z",
    version=__version__,
    concurrency=4,
    timeout_seconds=5.0,
    environment="a test",
    trust_overrides=(),
)


def noul(probability):
    return {"type": "noul", "noul": probability}


def choice(label, probability=1.0):
    shares = {label: probability}
    return {"type": "choice", "choice": label, "confidence": 1.0, "probabilities": shares}


def score(value, confidence=1.0):
    shares = {str(level): max(0.0, 1 - abs(value - level)) for level in range(3)}
    return {"type": "score", "score": value, "confidence": confidence, "probabilities": shares}


def attempt(capability, case, outcome, *, origin="public_address", model=DEFAULT_MODEL, ms=100):
    """`outcome` is the answers, or the reason for a failure."""
    annotation = blank(model, capability, requested=True)
    if isinstance(outcome, str):
        annotation = annotation.refused(Refusal(outcome))
    else:
        annotation = annotation.completed(msgspec.convert(outcome, Answers), None)
    wire = annotation.to_dict() | {"request_started": True, "elapsed_ms": ms}
    annotation = msgspec.convert(wire, WireAnnotation)
    return Attempt(capability=capability, case=case, origin=origin, annotation=annotation)


def record(capability, rows, *, split="tuning", model=DEFAULT_MODEL, text=None, **how):
    """`rows` maps a case's id to what it expects and its outcome, which is None if it is unrun."""
    subject = Subject(
        cases_digest="c" * 64,
        rubric_digest="d" * 64,
        thresholds=in_force(capability, JevSettings()),
        cases=tuple(
            Listed(id=name, tags=(), expected=expected, stopped_locally=False, text=text)
            for name, (expected, _) in rows.items()
        ),
    )
    subjects = {capability: subject}
    manifest = Manifest(model=model, split=split, labels="model-labelled", subjects=subjects)
    attempts = [
        attempt(capability, name, outcome, model=model, **how)
        for name, (_, outcome) in rows.items()
        if outcome is not None
    ]
    return RunRecord(manifest, ((SITTING, attempts),))


@cache
def bundled_cases(capability):
    return bundled.load([capability]).unwrap()


def plan_of(case):
    return planning.plan(case.capability, Success(case.input), Settings())


def body_of(case):
    (request,) = plan_of(case).requests.unwrap()
    return request.body


@cache
def _by_state():
    cases = (case for name in QUALIFIABLE for case in bundled_cases(name))
    return {json.dumps(json.loads(body_of(case))["state"]): case for case in cases}


def as_labelled(request):
    """A script that gives each bundled case's own labels back."""
    expected = _by_state()[json.dumps(request["state"])].expected
    return {
        name: label if isinstance(label, str) else float(label) for name, label in expected.items()
    }


def permit(extra=""):
    """Settings that permit API calls and enable nothing."""
    path = Path(locations.config_file())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"llm_allow_api = true\n{extra}")
    return path


def qualify(out, *words, provider=None, spies=None, split="tuning", **options):
    """`qualify run`, with consent and as JSON."""
    spies = spies or Spies(provider or ScriptedProvider(as_labelled))
    flags = ("--split", split, "--out", out, "--allow-export", "--json")
    return cli("qualify", "run", *words, *flags, effects=spies.effects, **options)


def report(out, *words):
    """`qualify report` as JSON, which may touch no effect."""
    spies = Spies(hostile=True)
    ran = cli("qualify", "report", out, *words, "--json", effects=spies.effects)
    assert spies.untouched
    return ran
