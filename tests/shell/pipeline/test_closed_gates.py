"""Behind a closed gate nothing is read, looked up, opened or even imported."""

import json
import os

import pytest

import shell
from shell.testing import Spies, enabling
from tests.support.asking import SENTINEL, ask, everything_shown
from tests.support.cli import cli
from tests.support.samples import sample
from tests.support.watching import watched

ON = 'llm_allow_api = true\n[jev]\nenabled = true\ncapabilities = ["judge"]\n'
# Reason -> the settings file and the flags that lead to it.
CLOSED = {
    "disabled": (ON, ["--allow-export", "--no-jev"]),
    "invalid_configuration": (ON + "model = 'jev-latest'\n", ["--allow-export"]),
    "capability_disabled": (ON.replace("judge", "voice_intent"), ["--allow-export"]),
    "api_permission_required": (ON.replace("true", "false", 1), ["--allow-export"]),
    "export_permission_required": (ON + "export = ['judge']\n", []),
}
needs_fifos = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs FIFOs")


def evaluating(folder, name, settings, flags):
    path = folder / f"{name}.toml"
    path.write_text(settings + f"api_key_file = '{folder / 'the-key'}'\n")
    source = folder / "the-input.json"
    return ["evaluate", "judge", "--input", str(source), "--config", str(path), "--json", *flags]


def test_importing_does_no_io_and_loads_nothing():
    events, modules = watched("import shell")
    assert events == []
    assert not modules & {"core.reasons", "msgspec", "returns"}
    assert watched("import shell; [getattr(shell, name) for name in shell.__all__]")[0] == []


def test_a_real_process_opens_only_its_settings(tmp_path):
    (tmp_path / "the-input.json").write_text(json.dumps(sample("judge")))
    (tmp_path / "the-key").write_text("not a key")
    (tmp_path / "the-key").chmod(0o600)
    run = "from shell.cli.main import main\nfor words in {!r}: assert main(words) == 0".format
    events, modules = watched(run([evaluating(tmp_path, why, *CLOSED[why]) for why in CLOSED]))
    assert not [each for each in events if each[0].startswith(("socket", "subprocess", "_thread"))]
    assert not [each for each in events if each[1].endswith(("the-input.json", "the-key"))]
    assert not modules & {"urllib3", "ssl", "socket", "rich", "shell.pipeline.sending"}

    # With every gate open the same watch sees both. The key is unusable, so nothing is sent.
    events, _ = watched(run([evaluating(tmp_path, "open", ON, ["--allow-export"])]))
    assert {("open", str(tmp_path / name)) for name in ("the-input.json", "the-key")} <= set(events)


@needs_fifos
@pytest.mark.parametrize("reason", CLOSED)
def test_fifos_for_the_input_and_the_key_are_never_reached(tmp_path, reason):
    os.mkfifo(tmp_path / "the-input.json")
    os.mkfifo(tmp_path / "the-key")
    words, spies = evaluating(tmp_path, reason, *CLOSED[reason]), Spies(hostile=True)
    assert cli(*words, effects=spies.effects).data["reason"] == reason
    assert spies.untouched
    assert cli(*words).data["reason"] == reason


def test_a_source_function_and_a_generation_are_not_called():
    calls = []
    for options in ({"config": {}}, {"allow_export": False}, {"disabled": True}):
        ask("judge", lambda: calls.append(1), generation=lambda: calls.append(2), **options)
    assert calls == []


def test_as_installed_it_is_off_and_writes_nothing(home, tmp_path, monkeypatch):
    for name in ("config.toml", "anvil-jev/config.toml", ".config/anvil-jev/config.toml"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(ON)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", ".")
    spies = Spies(hostile=True)
    ran = cli(
        "evaluate", "judge", "--input", "-", "--allow-export", "--json", effects=spies.effects
    )
    assert ran.data["reason"] == "disabled"
    assert spies.untouched
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("source", [{}, sample("judge", state="x" * 40_000)], ids=["wrong", "long"])
def test_a_refused_input_reaches_no_key_or_network(source):
    spies = Spies(hostile=True)
    assert ask("judge", source, effects=spies.effects).status == "blocked"
    assert spies.untouched


def explode(*_):
    raise RuntimeError(SENTINEL)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"config": explode}, "invalid_configuration"),
        ({"config": 7}, "invalid_configuration"),
        ({"source": explode}, "invalid_input"),
        ({"capability": [SENTINEL], "config": enabling("judge")}, "unsupported_capability"),
        ({"effects": shell.Effects(credentials=explode)}, "invalid_credentials"),
        ({"effects": Spies(explode).effects}, "transport_error"),
        ({"timeout_seconds": "1"}, "invalid_configuration"),
    ],
)
def test_a_callers_fault_is_an_annotation_without_its_text(options, reason):
    annotation = ask(**{"capability": "judge", "source": sample("judge")} | options)
    assert annotation.reason == reason
    assert SENTINEL not in everything_shown(annotation)


@pytest.mark.parametrize(
    ("capability", "asked", "seconds"),
    [("judge", None, 9), ("judge", 2, 2), ("judge", 60, 9), ("voice_intent", 5, 1)],
)
def test_a_deadline_can_only_be_shortened(capability, asked, seconds):
    spies = Spies()
    effects = shell.Effects(credentials=spies.credentials, transport=spies.transport, clock=float)
    config = enabling(capability, timeout_seconds=9)
    ask(capability, sample(capability), config=config, timeout_seconds=asked, effects=effects)
    assert spies.transport.calls[0][-1].remaining() == seconds
