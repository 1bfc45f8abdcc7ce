"""Builds the records of qualification runs. No answer in them is Jev's."""

import msgspec

from core import __version__
from core.protocol.answers import Answers
from core.qualification.manifest import CapabilityCases, CasesManifest, RecordedCase
from core.qualification.record import Attempt, RunStart, encode_line, parse_record
from core.qualification.thresholds import in_force
from core.reasons import Refusal
from core.results.annotation import WireAnnotation, blank
from core.settings import DEFAULT_MODEL, JevSettings

START = RunStart(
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


def attempt(capability, case, outcome, *, by="public_address", model=DEFAULT_MODEL, ms=100):
    """`outcome` is the answers, or the reason for a failure."""
    annotation = blank(model, capability, requested=True)
    if isinstance(outcome, str):
        annotation = annotation.refused(Refusal(outcome))
    else:
        annotation = annotation.completed(msgspec.convert(outcome, Answers), None)
    wire = annotation.to_dict() | {"request_started": True, "elapsed_ms": ms}
    annotation = msgspec.convert(wire, WireAnnotation)
    return Attempt(capability=capability, case=case, answered_by=by, annotation=annotation)


def record(capability, rows, *, split="tuning", model=DEFAULT_MODEL, text=None, **how):
    """`rows` maps a case's id to what it expects and its outcome, which is None if it is unrun."""
    listed = CapabilityCases(
        cases_digest="c" * 64,
        rubric_digest="d" * 64,
        thresholds=in_force(capability, JevSettings()),
        cases=tuple(
            RecordedCase(id=name, tags=(), expected=expected, stopped_locally=False, text=text)
            for name, (expected, _) in rows.items()
        ),
    )
    manifest = CasesManifest(
        model=model, split=split, labels="model-labelled", capabilities={capability: listed}
    )
    attempts = [
        attempt(capability, name, outcome, model=model, **how)
        for name, (_, outcome) in rows.items()
        if outcome is not None
    ]
    return record_of(manifest, START, *attempts)


def record_of(*lines):
    return parse_record(list(map(encode_line, lines))).unwrap()
