"""Inputs modelled on public bug reports, put through the interfaces that users call."""

import json

import pytest

import shell
from shell.testing import Spies, enabling
from tests.support.cli import ROOT
from tests.support.fake_secrets import ALNUM, HEX, noise
from tests.support.hooking import CLAUDE, alarmed, batch, captured, configure, hook, shell_call

CASES = ROOT.parent / "shared" / "data" / "faults" / "cases.jsonl"
SECRETS = {"{PW}": noise(17), "{HEX}": noise(40, HEX), "{B64}": noise(36, ALNUM + "+/", seed=1)}


def cases():
    if not CASES.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason="needs ../shared/data/faults"))]
    every = map(json.loads, CASES.read_text("utf-8").splitlines())
    return [pytest.param(case, id=case["kind"]) for case in every if case["want"] in CHECKS]


def filled(text):
    for name, value in SECRETS.items():
        text = text.replace(name, value)
    return text


def review(text, provider):
    consent = {"config": enabling("reply_review"), "allow_export": True}
    return shell.check("reply_review", {"text": text}, effects=Spies(provider).effects, **consent)


def check_masked(case, project):
    text, provider = filled(case["text"]), alarmed()
    triage = {"claim": "It is set up.", "observation": text}
    consent = {"config": enabling("evidence_triage"), "allow_export": True}
    shell.run("evidence_triage", triage, effects=Spies(provider).effects, **consent)
    review(text, provider)
    configure("tool_guard")
    hook(CLAUDE, shell_call(CLAUDE, f"cat > a.txt <<'END'\n{text}\nEND", cwd=project), provider)

    assert len(provider.requests) == 3
    secrets = [case["secret"]] if "secret" in case else SECRETS.values()
    pieces = {each[at : at + 8] for each in secrets for at in range(len(each) - 7)}
    for request in provider.requests:
        sent = json.dumps(request["state"], ensure_ascii=False)
        assert "[masked:" in sent
        assert [piece for piece in pieces if piece in sent] == []


def check_unchanged(case, _project):
    text = filled(case["text"])
    verdict = review(text, alarmed())
    assert (verdict.observed, verdict.basis, verdict.replacement) == ("none", "jev", None)
    configure("reply_review")
    assert hook(CLAUDE, batch(0, text, final=True)) == {}


def check_unsent(case, project):
    def sent_for(path):
        provider, arguments = alarmed(), {"file_path": path, "content": case["content"]}
        hook(CLAUDE, captured(CLAUDE, "tools-08", tool_input=arguments, cwd=project), provider)
        return json.dumps(provider.requests)

    configure("tool_guard", "prose_check")
    assert case["content"].strip() in sent_for(f"{project}/notes.txt")
    assert case["content"].strip() not in sent_for(case["write"].replace("{CWD}", project))


CHECKS = {"masked": check_masked, "unchanged": check_unchanged, "unsent": check_unsent}


@pytest.mark.parametrize("case", cases())
def test_a_reported_fault_does_not_occur(case, home):
    (project := home / "project").mkdir()
    CHECKS[case["want"]](case, str(project))
