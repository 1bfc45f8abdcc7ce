import json

import pytest

import shell
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.changes import CHANGES, World
from tests.support.cli import cli
from tests.support.samples import SAMPLES, sample

NAME = "evidence_triage"


@pytest.fixture
def world(tmp_path, monkeypatch):
    return World(tmp_path, monkeypatch)


@pytest.fixture
def held(world):
    return shell.run(NAME, sample(NAME), **world.arguments, effects=Spies().effects)


def verify(world, annotation, source=None):
    source = source or sample(NAME)
    return shell.verify(annotation, source, config=world.config, generation=lambda: world.turn)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_new_annotation_is_current_held_or_saved(name):
    config = enabling(name, timeout_seconds=30)
    made = shell.run(name, sample(name), config=config, allow_export=True, effects=Spies().effects)
    assert shell.verify(made, sample(name), config=config)
    assert shell.verify(json.loads(json.dumps(made.to_dict())), sample(name), config=config)


@pytest.mark.parametrize("change", CHANGES)
def test_a_held_annotation_is_not_current_after_any_change(world, held, change):
    assert verify(world, held)
    getattr(world, change)()
    assert not verify(world, held)


@pytest.mark.parametrize(
    ("change", "mismatches"),
    [
        ("switch_off", ["enabled"]),
        ("disable_the_capability", ["enabled"]),
        ("revoke_api_permission", ["enabled"]),
        ("set_the_override", ["enabled"]),
        ("pin_another_model", ["model"]),
        ("switch_off_and_on", []),
    ],
)
def test_a_saved_annotation_is_compared_with_what_is_in_force(world, held, change, mismatches):
    getattr(world, change)()
    assert verify(world, held.to_dict()).mismatches == mismatches


def test_another_input_is_a_mismatch(world, held):
    assert verify(world, held, sample(NAME, claim="Other.")).mismatches == ["input"]


@pytest.mark.parametrize(
    ("edit", "mismatch"),
    [
        ({"rubric_digest": "0" * 64}, "rubric"),
        ({"answers": {}}, "rubric"),
        ({"answers": {"relation": {"type": "noul", "noul": 1.0}}}, "rubric"),
        ({"capability": "proof_contracts"}, "rubric"),
        ({"capability": "approve"}, "completed"),
        ({"used": False}, "completed"),
        ({"status": "unavailable"}, "completed"),
    ],
)
def test_an_edited_annotation_is_historical(world, held, edit, mismatch):
    assert mismatch in verify(world, held.to_dict() | edit).mismatches


def test_a_failed_call_is_never_current(world):
    effects = Spies(ScriptedProvider(status=429)).effects
    failed = shell.run(NAME, sample(NAME), **world.arguments, effects=effects)
    assert verify(world, failed).mismatches == ["completed"]


def test_an_item_of_an_audit_can_be_verified(world):
    items = [{"id": "a", "capability": NAME, "input": sample(NAME)}]
    (item,) = shell.audit(items, **world.arguments, effects=Spies().effects).items
    assert verify(world, item.annotation)
    world.switch_off_and_on()
    assert verify(world, item.annotation).mismatches == ["settings"]


@pytest.fixture
def command(world, tmp_path):
    """Runs `verify` on what `evaluate --json` printed."""
    given, saved = tmp_path / "input.json", tmp_path / "saved.json"
    given.write_text(json.dumps(sample(NAME)))
    common = ("--input", given, "--config", world.config)
    evaluated = cli("evaluate", NAME, *common, "--allow-export", "--json", effects=Spies().effects)
    saved.write_text(evaluated.out)

    def run(*words):
        spies = Spies(hostile=True)
        ran = cli("verify", "--annotation", saved, *common, *words, effects=spies.effects)
        assert spies.untouched
        return ran

    return run


def test_the_command_exits_0_when_current_and_3_when_historical(world, command):
    assert (command().code, command("--json").data["state"]) == (0, "current")
    world.switch_off()
    ran = command()
    assert (ran.code, command("--json").data["state"]) == (3, "historical")
    assert "Jev advisory | historical" in ran.out
    assert "now off" in ran.out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_and_laid_out_again_are_current(tmp_path, command, encoding):
    for path in (tmp_path / "input.json", tmp_path / "saved.json"):
        path.write_text(
            json.dumps(json.loads(path.read_text()), indent=2), encoding, newline="\r\n"
        )
    assert command().code == 0


@pytest.mark.parametrize("text", ["{", "[]", '{"used": true}'])
def test_a_file_that_is_no_annotation_is_an_error_that_says_so(tmp_path, command, text):
    (tmp_path / "saved.json").write_text(text)
    ran = command("--json")
    assert (ran.code, ran.json["error"]["code"]) == (1, "invalid_input")
    assert "annotation" in ran.json["error"]["message"]


def test_a_missing_input_is_an_error_and_not_historical(tmp_path, command):
    (tmp_path / "input.json").unlink()
    ran = command()
    assert ran.code == 1
    assert "cannot be read" in ran.err
