"""Real Anvil and this package in one environment, where the only network is the stand-in."""

import json

import pytest

from core.catalog import ANVIL_CAPABILITIES
from tests.support.cli import ROOT
from tests.support.environments import anvil_beside_us
from tests.support.samples import sample

pytestmark = pytest.mark.end_to_end

NAME = "evidence_triage"
# A host: it has Anvil loaded, and hands us the project's config.
HOST = """
import json, pathlib, subprocess, sys
import anvil.config, shell

config, calls, meanwhile = pathlib.Path(sys.argv[1]), json.load(sys.stdin), sys.argv[2:]
anvil.config.load_merged_config(config)

def transport(*arguments):
    exchange = shell.Effects().transport(*arguments)
    for command in meanwhile:
        subprocess.run(json.loads(command), check=True, capture_output=True)
    return exchange

effects = shell.Effects(transport=transport) if meanwhile else None
print(json.dumps([
    shell.run(name, value, config=config, allow_export=True, effects=effects).to_dict()
    for name, value in calls
]))
"""


@pytest.fixture(scope="module")
def programs(sealed_namespace, tmp_path_factory):
    return anvil_beside_us(tmp_path_factory.getbasetemp())


class Project:
    def __init__(self, programs, sealed, folder):
        self.programs, self.sealed, self.folder = programs, sealed, folder
        self.anvil("init", "--with-sample")
        (self.config,) = sealed.home.rglob("config.yaml")

    def output_of(self, *argv, **options):
        done = self.sealed.run(argv, cwd=self.folder, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def anvil(self, *words, **options):
        return self.output_of(self.programs / "anvil", *words, **options)

    def files(self):
        paths = [*self.sealed.home.rglob("*"), *self.folder.rglob("*")]
        return {
            path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in paths
        }

    def ask(self, *calls, meanwhile=()):
        """`shell.run` for each (capability, input). Only Anvil may change a file."""
        commands = [json.dumps([str(self.programs / "anvil"), *words]) for words in meanwhile]
        before = self.files()
        argv = (self.programs / "python", "-c", HOST, self.config, *commands)
        annotations = json.loads(self.output_of(*argv, input=json.dumps(calls)))
        assert meanwhile or self.files() == before
        return annotations

    def reasons(self, *names):
        return [each["reason"] for each in self.ask(*((name, sample(name)) for name in names))]


@pytest.fixture
def project(programs, sealed, tmp_path):
    return Project(programs, sealed, tmp_path)


def test_run_obeys_what_anvil_writes_and_leaves_its_files_byte_identical(project, sealed):
    other = "incident_triage"
    assert {path.name for path in project.files()} >= {"state.db", "events.jsonl", "prd.md"}
    assert project.reasons(NAME) == ["disabled"]
    project.anvil("jev", "enable", NAME, "--allow-api")
    assert project.reasons(NAME, other) == ["validated", "capability_disabled"]
    project.anvil("jev", "enable", other)
    project.anvil("jev", "disable", NAME)
    assert project.reasons(NAME, other) == ["capability_disabled", "validated"]
    permitted = project.config.read_text()
    project.config.write_text(permitted.replace("llm_allow_api: true", "llm_allow_api: false"))
    assert project.reasons(other) == ["api_permission_required"]
    project.config.write_text(permitted)
    project.anvil("jev", "disable")
    assert project.reasons(NAME, other) == ["disabled", "disabled"]
    assert [request.json["state"] for request in sealed.requests] == [sample(NAME), sample(other)]


def test_anvil_switching_off_and_on_during_a_call_drops_the_answer(project):
    project.anvil("jev", "enable", NAME, "--allow-api")
    off_and_on = [("jev", "disable"), ("jev", "enable", NAME)]
    (late,) = project.ask((NAME, sample(NAME)), meanwhile=off_and_on)
    assert (late["reason"], late["request_started"], late["answers"]) == (
        "policy_changed",
        True,
        {},
    )


def test_anvils_config_object_brings_its_global_settings(project, sealed):
    host = """
import json, pathlib, sys
import anvil.config, shell

everywhere = anvil.config.global_config_path()
everywhere.parent.mkdir(parents=True, exist_ok=True)
everywhere.write_text("{llm_allow_api: true, jev: {enabled: true, capabilities: [voice_intent]}}")
config = anvil.config.load_merged_config(pathlib.Path(sys.argv[1]))
for name in ("voice_intent", "incident_triage"):
    print(shell.run(name, {"text": "Hello."}, config=config, allow_export=True).reason)
"""
    project.config.write_text("{project_name: p, project_id: p}")
    reasons = project.output_of(project.programs / "python", "-c", host, project.config)
    assert reasons.split() == ["validated", "capability_disabled"]


def reworded(value):
    """With its keys reversed, and text that JSON writers spell in different ways."""
    if isinstance(value, list):
        return list(map(reworded, value))
    if isinstance(value, dict):
        return {key: reworded(value[key]) for key in reversed(value)}
    return f' {value} "é" \\ 語 🙂 </ ' if isinstance(value, str) and " " in value else value


def test_input_digests_equal_anvils_on_all_eight_capabilities(project):
    calls = [(name, form(sample(name))) for name in ANVIL_CAPABILITIES for form in (dict, reworded)]
    settings = {"llm_allow_api": True, "jev": {"enabled": True, "capabilities": ANVIL_CAPABILITIES}}
    project.config.write_text(json.dumps({"project_name": "p", "project_id": "p", **settings}))
    selection = project.folder / "audit.json"
    items = [
        {"id": f"i{index}", "capability": name, "input": value}
        for index, (name, value) in enumerate(calls)
    ]
    selection.write_text(json.dumps(items))
    # Anvil takes the digest before it looks for a key, so it need not send anything.
    words = ("jev", "audit", "--input", selection, "--allow-export", "--json")
    audited = json.loads(project.anvil(*words, env={"TYPESAFE_API_KEY": ""}))["data"]["items"]
    theirs = [item["annotation"]["input_digest"] for item in audited]
    assert len(set(theirs) - {None}) == 16
    assert [annotation["input_digest"] for annotation in project.ask(*calls)] == theirs


def test_the_example_host_runs_beside_anvil(programs, sealed, tmp_path):
    done = sealed.run([programs / "python", ROOT / "docs/examples/release_gate.py"], cwd=tmp_path)
    assert done.stdout.startswith("May ship: False\nScripted advice, not Jev's")
    assert sealed.requests == []
